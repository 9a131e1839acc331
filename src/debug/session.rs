//! The parent's side: a child process, and threads that wait on it so that the caller need not.

use std::io::{self, BufReader, PipeReader};
use std::process::{self, Child};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;

use super::channel::{receive_events, send_line};
use super::{Command, Ending, Event, Request};

/// The hidden subcommand that makes the binary run [`super::serve`].
pub(crate) const SUBCOMMAND: &str = "debug-child";

/// A program being stepped. Dropping it kills the program; no event comes after that.
pub(crate) struct Session {
    commands: mpsc::Sender<Command>,
    shared: Arc<Shared>,
}

struct Shared {
    child: Mutex<Child>,
    is_dropped: AtomicBool,
    on_event: Box<dyn Fn(Event) + Send + Sync>,
}

impl Session {
    /// `on_event` is called on another thread.
    pub fn start(
        request: Request,
        on_event: impl Fn(Event) + Send + Sync + 'static,
    ) -> io::Result<Session> {
        let ((input, to_child), (from_child, output)) = (io::pipe()?, io::pipe()?);
        let mut command = process::Command::new(std::env::current_exe()?);
        command.arg(SUBCOMMAND).stdin(input).stdout(output.try_clone()?).stderr(output);
        let shared = Arc::new(Shared {
            child: Mutex::new(command.spawn()?),
            is_dropped: AtomicBool::new(false),
            on_event: Box::new(on_event),
        });
        let (commands, queue) = mpsc::channel::<Command>();
        thread::spawn(move || {
            send_line(&to_child, &request)?;
            queue.iter().try_for_each(|command| send_line(&to_child, &command))
        });
        let relay = shared.clone();
        thread::spawn(move || relay.relay_events(from_child));
        Ok(Session { commands, shared })
    }

    /// Never waits. A command for a child that has died is dropped.
    pub fn send(&self, command: Command) {
        let _ = self.commands.send(command);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.shared.is_dropped.store(true, Ordering::SeqCst);
        let _ = self.shared.reap();
    }
}

impl Shared {
    fn report(&self, event: Event) {
        if !self.is_dropped.load(Ordering::SeqCst) {
            (self.on_event)(event);
        }
    }

    fn reap(&self) -> io::Result<process::ExitStatus> {
        let mut child = self.child.lock().unwrap_or_else(PoisonError::into_inner);
        child.kill().and_then(|()| child.wait())
    }

    fn relay_events(&self, from_child: PipeReader) {
        let mut is_over = false;
        // A pipe that fails has ended too.
        let _ = receive_events(BufReader::with_capacity(64 << 10, from_child), |event| {
            is_over |= matches!(event, Event::Ended(_) | Event::Refused(_));
            self.report(event);
        });
        // Native code may exit or abort without a word.
        let ending = match self.reap() {
            _ if is_over => return self.report(Event::Gone),
            Ok(status) => status.code().map_or_else(
                || Ending::Failed(format!("The program died: {status}.")),
                Ending::Exited,
            ),
            Err(error) => Ending::Failed(format!("The program was lost: {error}.")),
        };
        self.report(Event::Ended(ending));
        self.report(Event::Gone);
    }
}
