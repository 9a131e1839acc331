//! Text that holds listings, printed again with comments. Every byte of it is kept.

use std::collections::VecDeque;
use std::io::{self, Write};

use super::text::Page;
use crate::listing::{CommentLevel, GroupId};
use crate::printable::{printable, width};
use crate::ryujit::{Found, Piece, Position};

const MIN_COMMENT_COLUMN: usize = 40;
const MAX_COMMENT_COLUMN: usize = 78;
const TAB_WIDTH: usize = 8;

/// The lines that wait for their comments.
pub(crate) struct Transcript {
    level: CommentLevel,
    page: Page,
    lines: VecDeque<Line>,
    /// How much of the next line has been written ahead of its end.
    written_of_next: usize,
}

struct Line {
    piece: Piece,
    is_listing: bool,
    /// How many of its bytes are out already.
    written: usize,
    /// A line to go above it.
    above: String,
    /// What goes on from its end, as whole lines.
    beside: String,
}

impl Transcript {
    pub fn new(level: CommentLevel) -> Transcript {
        Transcript { level, page: Page::new(level), lines: VecDeque::new(), written_of_next: 0 }
    }

    pub fn hold(&mut self, piece: Piece, is_listing: bool) {
        let written = std::mem::take(&mut self.written_of_next);
        let line = Line { piece, is_listing, written, above: String::new(), beside: String::new() };
        self.lines.push_back(line);
    }

    /// Gives the lines of an explained listing their comments.
    pub fn comment(&mut self, found: &Found) {
        if self.level == CommentLevel::Off {
            return;
        }
        let Found { listing, positions, labels, .. } = found;
        let marker = listing.target().comment_marker();
        let widths = positions
            .iter()
            .filter_map(|&it| self.index(it))
            .map(|it| columns(self.lines[it].piece.content().trim_ascii_end()) + 2);
        let column =
            widths.filter(|&it| it <= MAX_COMMENT_COLUMN).fold(MIN_COMMENT_COLUMN, usize::max);

        for ((group, label), id) in listing.groups.iter().zip(labels).zip(0..) {
            let Some(caption) = &group.caption else { continue };
            let caption = format!("{marker} {}\n", printable(&caption.to_string()));
            if let Some(index) = label.and_then(|it| self.index(it)) {
                let line = &mut self.lines[index];
                let padding = column.saturating_sub(columns(line.piece.content())).max(2);
                line.beside = " ".repeat(padding) + &caption;
            } else if label.is_none()
                && let Some(first) = listing.span(GroupId(id)).next()
                && let Some(index) = self.index(positions[first])
            {
                self.lines[index].above = " ".repeat(column) + &caption;
            }
        }

        for (instruction, &position) in listing.instructions.iter().zip(positions) {
            let has_nothing = instruction.comments.is_empty() && instruction.reading.is_none();
            let Some(index) = self.index(position).filter(|_| !has_nothing) else { continue };
            let line = &mut self.lines[index];
            // Blanks stand in for a line of the input, which is written as the bytes that it was.
            let code = if position.shares_line {
                format!(";   {:8} {}", instruction.asm.mnemonic, instruction.spelling)
            } else {
                " ".repeat(columns(line.piece.content()))
            };
            let reading = instruction.reading.as_ref();
            self.page.commented(&code, reading, &instruction.comments, marker, column);
            let text = self.page.take_text();
            if position.shares_line {
                if line.beside.is_empty() {
                    line.beside.push('\n');
                }
                line.beside.push_str(&text);
            } else {
                line.beside = text.strip_prefix(&code).unwrap_or_default().into();
            }
        }
    }

    fn index(&self, position: Position) -> Option<usize> {
        let index = self.lines.binary_search_by_key(&position.line, |it| it.piece.line).ok();
        index.filter(|_| !position.is_borrowed)
    }

    /// Writes the lines before `pending`, or all.
    pub fn release(&mut self, pending: Option<usize>, out: &mut impl Write) -> io::Result<()> {
        let is_free = |it: &mut Line| pending.is_none_or(|first| it.piece.line < first);
        while let Some(line) = self.lines.pop_front_if(is_free) {
            line.write(out)?;
        }
        Ok(())
    }

    /// Writes the program's own output ahead of a listing that is slow to end, or else the start of
    /// the next line, which may be a prompt.
    pub fn hurry(&mut self, unfinished: &[u8], out: &mut impl Write) -> io::Result<()> {
        for line in self.lines.iter_mut().filter(|it| !it.is_listing && it.piece.is_whole) {
            out.write_all(&line.piece.bytes[line.written..])?;
            line.written = line.piece.bytes.len();
        }
        if self.lines.is_empty() {
            out.write_all(&unfinished[self.written_of_next..])?;
            self.written_of_next = unfinished.len();
        }
        Ok(())
    }
}

impl Line {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let bytes = &self.piece.bytes;
        let (content, ending) = bytes.split_at(self.piece.content().len());
        let ending = if ending.is_empty() { b"\n" } else { ending };
        if self.written == 0 {
            write_lines(&self.above, ending, out)?;
        }
        if self.beside.is_empty() || self.written > content.len() {
            return out.write_all(&bytes[self.written..]);
        }
        out.write_all(&content[self.written..])?;
        write_lines(&self.beside, ending, out)
    }
}

fn write_lines(text: &str, ending: &[u8], out: &mut impl Write) -> io::Result<()> {
    for line in text.lines() {
        out.write_all(line.as_bytes())?;
        out.write_all(ending)?;
    }
    Ok(())
}

/// How far a line reaches on a terminal.
fn columns(line: &[u8]) -> usize {
    let mut columns = 0;
    for (index, part) in String::from_utf8_lossy(line).split('\t').enumerate() {
        if index > 0 {
            columns += TAB_WIDTH - columns % TAB_WIDTH;
        }
        columns += width(part);
    }
    columns
}

/// Every line of `text`, with comments after and under the instructions that were found in it.
#[cfg(any(test, fuzzing))]
pub(crate) fn annotated(text: &str, found: &[Found], level: CommentLevel) -> String {
    let mut transcript = Transcript::new(level);
    crate::ryujit::Splitter::all(text.as_bytes()).for_each(|piece| transcript.hold(piece, true));
    found.iter().for_each(|it| transcript.comment(it));
    let mut out = Vec::new();
    transcript.release(None, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}
