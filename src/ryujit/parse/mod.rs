//! Finds the methods in text that holds RyuJIT listings, whole or in part, among anything else.
//!
//! The JIT and the program share a stream, so the program's output may cut a line in two, and two
//! threads may print at once. The first leaves a gap, which no reasoning crosses. The second is
//! told by the order of headers, groups and footers, and such methods are not explained at all.

mod draft;
mod line;
mod name;

use std::path::Path;

pub(super) use name::without_arguments;

use self::draft::Draft;
use crate::asm::{self, Label, Operand};
use crate::diagnostic::{Diagnostic, Location, Severity};
use crate::listing::{Group, Instruction, Listing};

const HEADER: &str = "; Assembly listing for method ";
const FOOTER: &str = "; Total bytes of code";

/// A listing with machine code only, and where the text has it.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub listing: Listing,
    /// The zero-based line that it starts on.
    pub line: usize,
    /// One for each instruction.
    pub positions: Vec<Position>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Position {
    /// Zero-based.
    pub line: usize,
    /// Whether the instruction is one of several on its line.
    pub shares_line: bool,
}

pub(crate) fn listings_in(text: &str) -> Vec<Found> {
    let mut reader = Reader::default();
    text.lines().enumerate().for_each(|(number, line)| reader.read(number, line));
    let is_method = |it: &Draft| !it.listing.instructions.is_empty() || !it.listing.name.is_empty();
    reader.methods.into_iter().filter(is_method).map(Draft::finish).collect()
}

/// Whether text that might be IL is a listing instead.
pub(crate) fn is_listing(text: &str) -> bool {
    let starts = |prefix| text.lines().any(|line| line.starts_with(prefix));
    (starts(HEADER) || starts("G_M")) && !text.contains(".method")
}

/// One for each run of methods whose lines are mixed.
pub(crate) fn warnings(found: &[Found], file: &Path) -> Vec<Diagnostic> {
    const MESSAGE: &str = "the listings from here are interleaved, so they are left unexplained";
    const ADVICE: &str =
        "two threads compiled at once; narrow DOTNET_JitDisasm, or set DOTNET_TieredCompilation=0";
    let is_mixed = |it: &Found| it.listing.traits.is_mixed;
    let firsts = found.chunk_by(|a, b| is_mixed(a) == is_mixed(b)).map(|run| &run[0]);
    let warn = |first: &Found| Diagnostic {
        location: Some(Location { file: file.into(), line: first.line as u32 + 1, column: 1 }),
        ..Diagnostic::new(Severity::Warning, MESSAGE).with_note(ADVICE)
    };
    firsts.filter(|first| is_mixed(first)).map(warn).collect()
}

#[derive(Default)]
struct Reader {
    methods: Vec<Draft>,
    /// Whether the last method may go on.
    is_open: bool,
    /// The methods whose header has had no footer yet.
    unfinished: Vec<usize>,
    is_after_gap: bool,
}

impl Reader {
    fn read(&mut self, number: usize, line: &str) {
        let trimmed = line.trim();
        if let Some((_, title)) = line.split_once(HEADER) {
            self.unfinished.push(self.methods.len());
            let method = self.begin(number);
            method.set_title(title.trim());
            method.listing.header.push(format!("{}{}", &HEADER[2..], title.trim()));
        } else if let Some(at) = line.find(FOOTER) {
            self.end(line[at + 2..].trim());
        } else if let Some(group) = group_in(trimmed) {
            self.add_group(number, group);
            for instruction in line::run_on(trimmed).into_iter().filter_map(line::instruction) {
                self.add_instruction(instruction, Position { line: number, shares_line: true });
            }
        } else if let Some(remark) = trimmed.strip_prefix(';') {
            let method = self.open_method().filter(|it| it.listing.groups.is_empty());
            if let Some(method) = method.filter(|_| !remark.starts_with(" BEGIN METHOD")) {
                method.listing.header.push(remark.strip_prefix(' ').unwrap_or(remark).into());
            }
        } else if let Some(method) = self.open_method().filter(|it| is_data(trimmed, it)) {
            method.add_data(line);
        } else if let Some(instruction) = line::instruction(line) {
            self.add_instruction(instruction, Position { line: number, shares_line: false });
        } else if !trimmed.is_empty() {
            self.pass_over(number, line);
        }
    }

    fn open_method(&mut self) -> Option<&mut Draft> {
        self.methods.last_mut().filter(|_| self.is_open)
    }

    fn add_instruction(&mut self, mut instruction: Instruction, position: Position) {
        instruction.follows_gap = std::mem::take(&mut self.is_after_gap);
        self.current(position.line).add_instruction(instruction, position);
    }

    /// A line that is no part of a listing, or the remains of one that was cut.
    fn pass_over(&mut self, number: usize, line: &str) {
        let is_elision = line.contains("...") || line.contains('…');
        let is_cut = line.starts_with("       ") || line.starts_with("G_M") || line.contains("_IG");
        self.is_after_gap |= is_elision || is_cut;
        // Digits printed straight after a number would have become part of it.
        if let Some(method) = self.methods.last_mut().filter(|_| !is_elision)
            && method.positions.last().is_some_and(|it| it.line + 1 == number)
            && let Some(last) = method.listing.instructions.last_mut()
            && !last.spelling.contains([';', '/'])
            && let Some(operand @ Operand::Immediate(_)) = last.asm.operands.last_mut()
        {
            *operand = Operand::Unknown;
        }
    }

    fn begin(&mut self, line: usize) -> &mut Draft {
        self.is_open = true;
        self.is_after_gap = false;
        self.methods.push(Draft { line, ..Draft::default() });
        self.current(line)
    }

    fn current(&mut self, line: usize) -> &mut Draft {
        match self.methods.len().checked_sub(1).filter(|_| self.is_open) {
            Some(last) => &mut self.methods[last],
            None => self.begin(line),
        }
    }

    fn add_group(&mut self, line: usize, group: Group) {
        let is_overlapped = self.unfinished.len() > 1;
        let listing = &mut self.current(line).listing;
        // Groups that the JIT adds late have high numbers, but none is used twice.
        let is_repeat = listing.groups.iter().rev().take(4096).any(|it| it.number == group.number);
        let restarts = is_repeat || group.number == Some(Label(1)) && !listing.groups.is_empty();
        listing.traits.is_mixed |= restarts && is_overlapped;
        if restarts && !is_overlapped {
            self.begin(line);
        }
        self.current(line).listing.groups.push(group);
    }

    fn end(&mut self, footer: &str) {
        let Some(last) = self.methods.len().checked_sub(1) else { return };
        // A footer with no header of its own ends a method that others began inside of.
        let first_group = self.methods[last].listing.groups.first().and_then(|it| it.number);
        let is_own = self.is_open
            && (self.unfinished.last() == Some(&last) || first_group == Some(Label(1)));
        if let Some(first) = self.unfinished.pop().filter(|_| !is_own) {
            let is_alone = first + 1 == last
                && self.methods[first].listing.footer.is_empty()
                && self.methods[last].listing.name.is_empty();
            self.methods[first..].iter_mut().for_each(|it| it.listing.traits.is_mixed |= !is_alone);
        }
        let listing = &mut self.methods[last].listing;
        let size = footer[FOOTER.len() - 2..].split(',').next().unwrap_or_default();
        listing.size = listing.size.or(size.trim().parse().ok());
        listing.footer.push(footer.into());
        self.is_open = false;
    }
}

fn group_in(line: &str) -> Option<Group> {
    let (label, rest) = line.split_once(':')?;
    let number = name::label(label)?;
    let offset = rest.split_once("offset=").or(rest.split_once("offs=")).and_then(|(_, offset)| {
        let digits = offset.split([' ', ',']).next()?;
        asm::number(digits, 10).filter(|_| digits.len() >= 5)?.try_into().ok()
    });
    let name = format!("IG{:02}", number.0);
    Some(Group { name, label: label.into(), number: Some(number), offset, ..Group::default() })
}

fn is_data(line: &str, method: &Draft) -> bool {
    let word = line.split_whitespace().next().unwrap_or_default();
    let has_begun = !method.listing.data.lines.is_empty();
    word.starts_with("RWD") || has_begun && matches!(word, "db" | "dw" | "dd" | "dq")
}
