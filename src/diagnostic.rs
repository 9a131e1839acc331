//! Errors and warnings about the user's input, and how they read in a terminal.

use std::fmt;
use std::path::PathBuf;

use unicode_width::UnicodeWidthStr;

use crate::printable::printable;

/// How many characters of a long line are shown on each side of the column.
const EXCERPT_REACH: usize = 80;
/// The similarity, from 0 to 1, that makes one word a likely misspelling of another.
const LIKELY: f64 = 0.6;

/// Whether a [`Diagnostic`] stops a method from compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// The method compiles and runs, though it breaks a rule of ECMA-335.
    Warning,
    /// The method, or the file, cannot be compiled.
    Error,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Location {
    /// The path as it was given, or the name of a text that is not a file.
    pub file: PathBuf,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in characters.
    pub column: u32,
}

/// One fault in the input. `Display` prints it in full, without a final newline.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// `None` if the input has no source text there; the message then names the place.
    pub location: Option<Location>,
    /// The reason, in one line.
    pub message: String,
    /// The source line at `location`, from its start.
    pub excerpt: Option<String>,
    /// Further lines: the stack, the likely word, the way out.
    pub notes: Vec<String>,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self { severity, location: None, message: message.into(), excerpt: None, notes: Vec::new() }
    }

    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    pub(crate) fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The first line of its `Display` form.
    pub(crate) fn headline(&self) -> String {
        let place = self.location.as_ref().map(|at| format!("{at}: ")).unwrap_or_default();
        format!("{place}{}: {}", self.severity, printable(&self.message))
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Warning => "warning",
            Severity::Error => "error",
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", printable(&self.file.to_string_lossy()), self.line, self.column)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline())?;
        let number = self.location.as_ref().map(|at| at.line.to_string()).unwrap_or_default();
        let margin = " ".repeat(number.len());
        if let (Some(at), Some(line)) = (&self.location, &self.excerpt) {
            let (before, after) = around_column(line, at.column);
            let word = after.split_whitespace().next().unwrap_or_default();
            let (indent, carets) = (" ".repeat(before.width()), "^".repeat(word.width().max(1)));
            write!(f, "\n {number} | {before}{after}\n {margin} | {indent}{carets}")?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n {margin} = {}", printable(note)))
    }
}

/// The printable text before a column and from it on, each cut to a readable length.
fn around_column(line: &str, column: u32) -> (String, String) {
    let split = column.saturating_sub(1) as usize;
    let start = split.saturating_sub(EXCERPT_REACH);
    let part = |skip, take| {
        let text: String = line.trim_end().chars().skip(skip).take(take).collect();
        printable(&text.replace('\t', "    ")).into_owned()
    };
    let cut = if start > 0 { "..." } else { "" };
    (format!("{cut}{}", part(start, split - start)), part(split, EXCERPT_REACH))
}

/// The candidate that `word` most likely misspells.
pub(crate) fn likely_word<Word: AsRef<str>>(
    word: &str,
    candidates: impl IntoIterator<Item = Word>,
) -> Option<Word> {
    // A file may have hundreds of faults and a hundred thousand names.
    const MAX_CANDIDATES: usize = 2000;
    const MAX_WORD_BYTES: usize = 80;
    let lowercase = word.to_lowercase();
    let score = |candidate: &str| match candidate.len().abs_diff(word.len()) {
        0..=4 => strsim::normalized_damerau_levenshtein(&lowercase, &candidate.to_lowercase()),
        _ => 0.0,
    };
    candidates
        .into_iter()
        .take(if word.len() <= MAX_WORD_BYTES { MAX_CANDIDATES } else { 0 })
        .filter(|candidate| candidate.as_ref() != word)
        .map(|candidate| (score(candidate.as_ref()), candidate))
        .filter(|&(score, _)| score >= LIKELY)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.as_ref().cmp(a.1.as_ref())))
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caret_stands_under_the_word_past_tabs_and_wide_characters() {
        let diagnostic = Diagnostic {
            location: Some(Location { file: "a.il".into(), line: 12, column: 5 }),
            excerpt: Some("\t日: lcd.i4 1\x1b".into()),
            ..Diagnostic::error("unknown instruction").with_note("did you mean `ldc.i4`?")
        };
        let expected = [
            "a.il:12:5: error: unknown instruction",
            " 12 |     日: lcd.i4 1\\u{1b}",
            "    |         ^^^^^^",
            "    = did you mean `ldc.i4`?",
        ];
        assert_eq!(diagnostic.to_string(), expected.join("\n"));
    }

    #[test]
    fn only_a_near_word_is_suggested() {
        assert_eq!(likely_word("lcd.i4", ["ldc.i8", "ldc.i4", "add"]), Some("ldc.i4"));
        assert_eq!(likely_word("frobnicate", ["ldc.i8", "ldc.i4", "add"]), None);
    }
}
