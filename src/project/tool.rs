//! Running one of the SDK's programs to its end. It does not outlive jitview.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::Duration;

use crate::diagnostic::Diagnostic;
use crate::scratch::Scratch;

/// How many lines of a program's output explain a failure that it gave no error for.
const MAX_QUOTED: usize = 12;

pub(super) struct Finished {
    pub status: ExitStatus,
    /// Its output, and then its errors.
    pub printed: String,
}

/// `on_line` gets the output as it comes.
pub(super) fn run(command: &mut Command, mut on_line: impl FnMut(&str)) -> io::Result<Finished> {
    let scratch = Scratch::new()?;
    let errors = scratch.path().join("errors");
    let (_, output) = scratch.spawn(command.stderr(File::create(&errors)?))?;
    let mut printed = String::new();
    for line in BufReader::new(output).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        on_line(&line);
        printed += &line;
        printed.push('\n');
    }
    // It has closed its output, and so has all but ended.
    let status = loop {
        match scratch.status() {
            Ok(Some(status)) => break Ok(status),
            Ok(None) => thread::sleep(Duration::from_millis(1)),
            Err(error) => break Err(error),
        }
    };
    crate::signals::yield_to_signal();
    let status = status?;
    printed += &String::from_utf8_lossy(&fs::read(errors)?);
    Ok(Finished { status, printed })
}

impl Finished {
    /// For a failure that is in none of the forms of an error.
    pub fn failure(&self, what: &str) -> Diagnostic {
        let lines = self.printed.lines().map(str::trim).filter(|it| !it.is_empty());
        let notes = lines.filter(|it| !it.starts_with("jitview-")).take(MAX_QUOTED);
        let error = Diagnostic::error(format!("{what} failed ({})", self.status));
        Diagnostic { notes: notes.map(str::to_owned).collect(), ..error }
    }
}
