//! Diagnostics on standard error, and the count of errors that decides the exit status.

use std::io::{self, IsTerminal, Write};

use clap::ColorChoice;

use super::Failure;
use crate::diagnostic::Diagnostic;

const RED: &str = "\x1b[1;31m";
const YELLOW: &str = "\x1b[1;33m";
const RESET: &str = "\x1b[0m";

pub(super) struct Reporter {
    color: ColorChoice,
    errors: usize,
    warnings: usize,
    has_failed: bool,
}

impl Reporter {
    pub fn new(color: ColorChoice) -> Self {
        Self { color, errors: 0, warnings: 0, has_failed: false }
    }

    /// Makes the exit status 1 without an error, as a difference does.
    pub fn fail(&mut self) {
        self.has_failed = true;
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed || self.errors > 0
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    pub fn warnings(&self) -> usize {
        self.warnings
    }

    pub fn uses_color(&self, stream: &impl IsTerminal) -> bool {
        match self.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => {
                stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty())
            }
        }
    }

    pub fn report(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        for diagnostic in diagnostics {
            let (count, color) = match diagnostic.is_error() {
                true => (&mut self.errors, RED),
                false => (&mut self.warnings, YELLOW),
            };
            *count += 1;
            let mut text = format!("{diagnostic}\n");
            if self.uses_color(&io::stderr()) {
                let word = format!("{}: ", diagnostic.severity);
                text = text.replacen(&word, &format!("{color}{word}{RESET}"), 1);
            }
            // With standard error gone there is nobody to tell; the exit status still says it.
            io::stderr().write_all(text.as_bytes()).ok();
        }
    }

    pub fn report_errors(&mut self, diagnostics: Vec<Diagnostic>) {
        self.report(diagnostics.into_iter().filter(Diagnostic::is_error));
    }

    /// Reports a failure, unless it is only that the reader of the output has had enough.
    pub fn recover<T>(&mut self, outcome: Result<T, Failure>) -> Option<T> {
        let report = |failure| match failure {
            Failure::Faults(diagnostics) => self.report(diagnostics),
            Failure::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
            Failure::Output(error) => {
                self.report([Diagnostic::error(format!("cannot write the output: {error}"))])
            }
        };
        outcome.map_err(report).ok()
    }
}
