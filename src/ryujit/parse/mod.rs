//! Finds the methods in text that holds listings, whole or in part, among anything else.
//!
//! ```text
//! bytes -> split -> margin -> a reader for each side of a diff -> draft -> Found
//! ```
//!
//! It works a line at a time and gives up each method once nothing can change it, so it serves a
//! pipe as well as a file.

mod dialect;
mod draft;
mod line;
mod margin;
mod name;
mod places;
mod reader;
mod split;
#[cfg(test)]
mod tests;

use std::path::Path;

pub(super) use name::{method, tier, without_arguments};
pub(crate) use split::{Piece, Splitter};

use self::margin::{Margin, Side};
use self::reader::Reader;
use crate::diagnostic::{Diagnostic, Location, Severity};
use crate::listing::Listing;

/// A listing with machine code only, and where the text has it.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub listing: Listing,
    /// The zero-based line that it starts on.
    pub line: usize,
    /// One for each instruction.
    pub positions: Vec<Position>,
    /// One for each group: its label, if that has a line.
    pub labels: Vec<Option<Position>>,
    /// Whether the text names it.
    pub has_title: bool,
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Position {
    /// Zero-based.
    pub line: usize,
    /// Whether the instruction is one of several on its line.
    pub shares_line: bool,
    /// A line that both sides of a diff have is the new side's.
    pub is_borrowed: bool,
}

/// Why a listing must be left unexplained.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    Interleaved,
    /// It is a piece of one that a stream could not hold.
    TooLong,
}

impl Found {
    pub fn warning(&self, file: &Path) -> Option<Diagnostic> {
        let (message, advice) = match self.doubt? {
            Doubt::Interleaved => (
                "the listings from here are interleaved, so they are left unexplained",
                "two threads compiled at once; narrow DOTNET_JitDisasm, or set DOTNET_TieredCompilation=0",
            ),
            Doubt::TooLong => (
                "the listing from here is too long to hold back, so it is left unexplained",
                "`jitview dump` explains much longer listings",
            ),
        };
        let line = u32::try_from(self.line + 1).unwrap_or(u32::MAX);
        Some(Diagnostic {
            location: Some(Location { file: file.into(), line, column: 1 }),
            ..Diagnostic::new(Severity::Warning, message).with_note(advice)
        })
    }
}

/// One for each run of methods that are in doubt.
pub(crate) fn warnings(found: &[Found], file: &Path) -> Vec<Diagnostic> {
    found.chunk_by(|a, b| a.doubt == b.doubt).filter_map(|run| run[0].warning(file)).collect()
}

pub(crate) fn listings_in(text: &str) -> Vec<Found> {
    let mut scanner = Scanner::default();
    let mut found = Vec::new();
    for piece in Splitter::all(text.as_bytes()) {
        scanner.read(&piece);
        // A finished listing takes less memory than its draft.
        found.extend(scanner.take());
    }
    scanner.finish();
    found.extend(scanner.take());
    found.sort_by_key(|it| it.line);
    found
}

/// Takes lines, and gives the listings in them.
#[derive(Default)]
pub(crate) struct Scanner {
    margin: Margin,
    /// Of a diff, it reads the new side.
    reader: Reader,
    /// There is one only while the sides of a diff differ.
    old: Option<Reader>,
}

impl Scanner {
    /// Returns whether the line is part of a listing.
    pub fn read(&mut self, piece: &Piece) -> bool {
        if !piece.is_whole {
            self.readers().for_each(Reader::leave_gap);
            return false;
        }
        let text = String::from_utf8_lossy(piece.content());
        let mut text = margin::without_colours(&text);
        // Text from a web page has non-breaking spaces.
        if text.contains('\u{A0}') {
            text = text.replace('\u{A0}', " ").into();
        }
        let line = self.margin.strip(&text);
        let at = Position { line: piece.line, shares_line: false, is_borrowed: false };
        let changed = margin::side(line).filter(|(_, rest)| self.reader.knows(rest));
        let Some((side, line)) = changed else {
            if let Some(old) = &mut self.old {
                old.read(Position { is_borrowed: true, ..at }, line);
            }
            return self.reader.read(at, line);
        };
        let old = self.old.get_or_insert_with(|| self.reader.fork());
        match side {
            Side::Old => old.read(at, &line),
            Side::New => self.reader.read(at, &line),
        };
        old.mark_as(Side::Old);
        self.reader.mark_as(Side::New);
        true
    }

    /// The listings that have ended, in the order of the text.
    pub fn take(&mut self) -> Vec<Found> {
        let mut drafts = self.old.as_mut().map(Reader::take).unwrap_or_default();
        drafts.retain(|it| it.side.is_some());
        drafts.extend(self.reader.take());
        drafts.sort_by_key(|it| it.line);
        if self.readers().all(|it| it.is_idle()) {
            self.old = None;
        }
        drafts.into_iter().filter_map(draft::Draft::finish).collect()
    }

    /// The first line of code whose listing is yet to be taken.
    pub fn first_pending_line(&self) -> Option<usize> {
        self.old.iter().chain([&self.reader]).filter_map(Reader::first_pending_line).min()
    }

    /// Stops waiting for whatever has come to take too much memory.
    pub fn make_room(&mut self) {
        self.readers().for_each(Reader::make_room);
    }

    /// The input has paused: stops waiting for what is unlikely to come.
    pub fn pause(&mut self) {
        self.readers().for_each(Reader::pause);
    }

    /// The input has ended.
    pub fn finish(&mut self) {
        self.readers().for_each(Reader::end_text);
    }

    fn readers(&mut self) -> impl Iterator<Item = &mut Reader> {
        self.old.iter_mut().chain([&mut self.reader])
    }
}
