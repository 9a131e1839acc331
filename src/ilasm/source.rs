//! The text of a file and its includes in one buffer, so that a position is one number.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::diagnostic::{Diagnostic, Location, Severity, likely_word};

/// How much of a line an excerpt keeps past the column. Further into a line there is no excerpt.
const EXCERPT_REACH: usize = 1000;

/// A byte offset into [`Sources::text`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pos(pub(super) u32);

#[derive(Default)]
pub(crate) struct Sources {
    pub(super) text: String,
    files: Vec<SourceFile>,
}

struct SourceFile {
    path: PathBuf,
    range: Range<usize>,
    is_ascii: bool,
    line_starts: OnceLock<Vec<usize>>,
}

/// A fault whose place is not yet a line and column.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub at: Pos,
    pub severity: Severity,
    pub message: String,
    pub note: Option<String>,
}

impl Fault {
    pub fn new(at: Pos, message: impl Into<String>) -> Self {
        Self { at, severity: Severity::Error, message: message.into(), note: None }
    }

    pub fn warning(at: Pos, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::new(at, message) }
    }

    pub fn noting(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    pub fn suggesting<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match likely_word(word, candidates) {
            Some(likely) => self.noting(format!("did you mean `{likely}`?")),
            None => self,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Sources {
    pub(super) fn add_file(&mut self, path: &Path, text: &str) -> Range<usize> {
        let range = self.add_text(text);
        let (path, is_ascii, line_starts) = (path.to_owned(), text.is_ascii(), OnceLock::new());
        self.files.push(SourceFile { path, range: range.clone(), is_ascii, line_starts });
        range
    }

    /// Text that belongs to no file: a macro's value.
    pub(super) fn add_text(&mut self, text: &str) -> Range<usize> {
        let start = self.text.len();
        self.text.push_str(text);
        self.text.push('\n');
        start..start + text.len()
    }

    fn file(&self, at: Pos) -> &SourceFile {
        let after = self.files.partition_point(|file| file.range.start <= at.0 as usize);
        &self.files[after - 1]
    }

    pub(super) fn path(&self, at: Pos) -> &Path {
        &self.file(at).path
    }

    /// The number of the line that holds `at`, and the line's start.
    fn find_line(&self, at: Pos) -> (u32, usize) {
        let file = self.file(at);
        let starts = file.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |&index: &usize| match bytes[index] {
                b'\r' => bytes[index + 1] != b'\n',
                other => other == b'\n',
            };
            let later = file.range.clone().filter(ends_line).map(|index| index + 1);
            [file.range.start].into_iter().chain(later).collect()
        });
        let number = starts.partition_point(|&start| start <= at.0 as usize);
        (number as u32, starts[number - 1])
    }

    pub fn line(&self, at: Pos) -> u32 {
        self.find_line(at).0
    }

    pub fn location(&self, at: Pos) -> Location {
        let (line, start) = self.find_line(at);
        let before = &self.text[start..at.0 as usize];
        let column =
            1 + if self.file(at).is_ascii { before.len() } else { before.chars().count() } as u32;
        Location { file: self.path(at).to_owned(), line, column }
    }

    /// Gives a diagnostic its location and excerpt.
    pub fn place(&self, diagnostic: Diagnostic, at: Pos) -> Diagnostic {
        let (start, column) = (self.find_line(at).1, at.0 as usize);
        let tail = &self.text[column..self.text.floor_char_boundary(column + EXCERPT_REACH)];
        let end = column + tail.find(['\r', '\n']).unwrap_or(tail.len());
        let excerpt = (column - start <= EXCERPT_REACH).then(|| self.text[start..end].to_owned());
        Diagnostic { location: Some(self.location(at)), excerpt, ..diagnostic }
    }

    pub(super) fn diagnostic(&self, fault: Fault) -> Diagnostic {
        let mut diagnostic = Diagnostic::new(fault.severity, fault.message);
        diagnostic.notes.extend(fault.note);
        self.place(diagnostic, fault.at)
    }

    /// The text between two positions, from the start of the first one's line.
    pub fn lines_of(&self, span: &Range<Pos>) -> &str {
        let end = (span.end.0 as usize).min(self.file(span.start).range.end);
        self.text.get(self.find_line(span.start).1..end).unwrap_or_default()
    }
}
