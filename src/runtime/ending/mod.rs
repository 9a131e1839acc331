//! The ways that a program ends, among them the faults that no handler may catch.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod host;

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::{Runtime, StackFrame};
use crate::printable::printable_lines;

/// What a shell reports for a .NET process that aborted.
const ABORTED: i32 = 134;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Ending {
    /// The entry point returned, or the program called `Environment.Exit`.
    Exited(i32),
    /// The chosen method returned this, in words. `None` for `void`.
    Returned(Option<String>),
    /// An unhandled exception, a stack overflow or a fault: the message and the stack trace.
    Failed(String),
}

pub(super) type Report<'a> = &'a dyn Fn(&Runtime, &Ending);

impl Ending {
    /// As if SIGPIPE had ended the process.
    pub const BROKEN_PIPE: Ending = Ending::Exited(141);

    pub fn print(&self) {
        // Nobody is left to tell that a stream is closed.
        let _ = match self {
            Ending::Returned(Some(result)) => writeln!(io::stdout(), "{result}"),
            Ending::Failed(message) => writeln!(io::stderr(), "{}", printable_lines(message)),
            _ => Ok(()),
        };
    }

    pub fn status(&self) -> i32 {
        match *self {
            Ending::Exited(status) => status,
            Ending::Returned(_) => 0,
            Ending::Failed(_) => ABORTED,
        }
    }
}

pub(super) fn access_violation(address: usize) -> String {
    format!("System.AccessViolationException: no memory may be used at {address:#x}.")
}

impl<'a> Runtime<'a> {
    /// Replaces [`Ending::print`].
    pub fn report_ending_to(&self, report: Report<'a>) {
        self.report_ending.set(report);
    }

    /// Reports the ending and ends the process.
    pub fn end(&self, ending: Ending) -> ! {
        let _ = io::stdout().flush();
        self.report_ending.get()(self, &ending);
        std::process::exit(ending.status())
    }

    /// Ends the process with a message and the stack of running methods.
    pub fn fatal(&self, message: &str) -> ! {
        self.fatal_in(message, &self.engine.backtrace())
    }

    fn fatal_in(&self, message: &str, frames: &[StackFrame]) -> ! {
        self.end(Ending::Failed(format!("Fatal error. {message}\n{}", self.format_trace(frames))))
    }

    pub fn stack_overflow(&self) -> ! {
        self.fatal("Stack overflow.")
    }

    /// For a fault at an address that is not near null. The innermost frame's position is stale,
    /// since the interpreter does not note it before each access.
    pub fn wild_pointer(&self, address: usize) -> ! {
        let mut frames = self.engine.backtrace();
        if let Some(innermost) = frames.first_mut() {
            *innermost = StackFrame::new(innermost.method, None);
        }
        self.fatal_in(&access_violation(address), &frames)
    }

    /// Runs `work` so that a memory fault in it ends in [`Self::wild_pointer`].
    pub fn catching_faults<T>(&self, work: impl FnOnce() -> T) -> T {
        let _handler = host::Handler::install(self);
        work()
    }
}
