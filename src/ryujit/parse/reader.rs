//! Sorts lines into methods.
//!
//! The JIT and the program share a stream, so the program's output may cut a line in two, and two
//! threads may print at once. The first leaves a gap, which no reasoning crosses. The second is
//! told by the order of headers, groups and footers, and such methods are not explained at all.
//! So a method is held back until every header before it has had its footer.

use std::collections::VecDeque;

use super::dialect::{self, Dialect, FOOTER};
use super::draft::Draft;
use super::line::{self, Code, Setting};
use super::margin::Side;
use super::{Position, name};
use crate::asm::{self, Label, Operand};
use crate::listing::Group;

/// What a line costs to hold and explain, besides its bytes.
const LINE_WEIGHT: usize = 100;
/// The most that a stream holds back: about 15,000 lines.
const MAX_WEIGHT: usize = 2 << 20;
/// So many other lines in a row end a listing that no footer will.
const MAX_STRAYS: usize = 100;
const MAX_UNFINISHED: usize = 256;
const MAX_REMARKS_BEFORE_CODE: usize = 1000;

#[derive(Clone, Default)]
pub(super) struct Reader {
    /// Those not yet taken. A method's number counts from the start of the text.
    methods: VecDeque<Draft>,
    /// The number of the first of them.
    taken: usize,
    /// Whether the last method may go on.
    is_open: bool,
    /// The numbers of the methods whose header has had no footer yet.
    unfinished: Vec<usize>,
    /// The footers of methods before this one are no longer waited for.
    given_up: usize,
    /// A line that is a title if code follows it.
    candidate: Option<Draft>,
    banner: Option<String>,
    /// The dialect of a method that was too long, until its end comes.
    cut_short: Option<Dialect>,
    is_after_gap: bool,
    /// The line of the latest instruction, if nothing follows its operands.
    open_ended_line: Option<usize>,
    /// How many lines of other text have come since the last of a listing.
    strays: usize,
    /// Of all the lines so far.
    weight: usize,
}

impl Reader {
    /// Returns whether the line is part of a listing.
    pub fn read(&mut self, at: Position, line: &str) -> bool {
        self.weight += LINE_WEIGHT + line.len();
        if line.trim().is_empty() {
            return self.is_open && self.strays == 0;
        }
        let is_known = self.read_known(at, line);
        self.strays = if is_known { 0 } else { self.strays + 1 };
        if self.strays == MAX_STRAYS && !self.awaits_footer() {
            self.is_open = false;
        }
        is_known
    }

    fn read_known(&mut self, at: Position, line: &str) -> bool {
        let trimmed = line.trim();
        let title = dialect::title(trimmed);
        if let Some((dialect, title)) = title.filter(|(it, _)| it.has_sure_title()) {
            self.begin_titled(self.titled(at.line, dialect, title));
        } else if let Some(start) = line.find(FOOTER) {
            self.end(line[start + 2..].trim());
        } else if dialect::is_boundary(trimmed) && !self.is_jit_printing() {
            self.end_text();
        } else if let Some(banner) = dialect::banner(trimmed) {
            self.banner = Some(banner.into());
        } else if let Some(group) = group_in(trimmed) {
            self.add_group(at, group);
            for text in line::run_on(trimmed) {
                if let Some(code) = line::code(text, Setting::default()) {
                    self.weight += LINE_WEIGHT;
                    self.add_code(Position { shares_line: true, ..at }, code);
                }
            }
        } else if let Some(method) = self.open_method().filter(|it| is_data(trimmed, it)) {
            method.add_data(line);
        } else if let Some((dialect, title)) = title.filter(|_| !self.awaits_footer()) {
            self.candidate = Some(self.titled(at.line, dialect, title));
            return false;
        } else if let Some(remark) = trimmed.strip_prefix(';') {
            self.add_remark(remark);
        } else if let Some(code) = line::code(line, self.setting()) {
            self.add_code(at, code);
        } else {
            self.pass_over(at.line, line);
            return false;
        }
        true
    }

    /// Whether a line would be part of a listing.
    pub fn knows(&self, line: &str) -> bool {
        let trimmed = line.trim();
        trimmed.starts_with(';')
            || trimmed.starts_with("RWD")
            || group_in(trimmed).is_some()
            || dialect::title(trimmed).is_some()
            || line::code(line, self.setting()).is_some()
    }

    fn setting(&self) -> Setting {
        let open = self.methods.back().filter(|_| self.is_open);
        match self.candidate.as_ref().or(open) {
            Some(method) => method.setting(),
            None => Setting { dialect: self.cut_short.unwrap_or_default(), ..Setting::default() },
        }
    }

    fn open_method(&mut self) -> Option<&mut Draft> {
        self.methods.back_mut().filter(|_| self.is_open)
    }

    /// The number that the next method will have.
    fn count(&self) -> usize {
        self.taken + self.methods.len()
    }

    fn awaits_footer(&self) -> bool {
        self.is_open && self.unfinished.last().is_some_and(|&it| it + 1 == self.count())
    }

    /// Whether threads are known to be mixing their lines, so that no other text ends a listing.
    fn is_jit_printing(&self) -> bool {
        !self.unfinished.is_empty() && self.methods.iter().any(|it| it.listing.traits.is_mixed)
    }

    fn titled(&self, line: usize, dialect: Dialect, title: &str) -> Draft {
        let mut method = Draft::new(line, dialect);
        method.set_title(title);
        if dialect.is_disassembled() {
            method.set_banner(self.banner.as_deref());
        }
        method
    }

    fn begin_titled(&mut self, method: Draft) {
        self.candidate = None;
        self.cut_short = None;
        if method.dialect == Dialect::RyuJit {
            if self.unfinished.len() == MAX_UNFINISHED {
                self.unfinished.remove(0);
            }
            self.unfinished.push(self.count());
        } else {
            // The other tools print one method at a time.
            self.unfinished.clear();
        }
        self.begin(method);
    }

    fn begin(&mut self, mut method: Draft) {
        method.weight_before = self.weight;
        self.methods.push_back(method);
        self.is_open = true;
        self.is_after_gap = false;
    }

    fn begin_fragment(&mut self, line: usize) {
        let mut method = Draft::new(line, self.cut_short.unwrap_or_default());
        method.is_too_long = self.cut_short.is_some();
        self.begin(method);
    }

    /// The method that code on this line belongs to.
    fn current(&mut self, line: usize) -> &mut Draft {
        if let Some(method) = self.candidate.take() {
            self.begin_titled(method);
        } else if !self.is_open {
            self.begin_fragment(line);
        }
        let last = self.methods.len() - 1;
        &mut self.methods[last]
    }

    fn add_remark(&mut self, remark: &str) {
        let open = self.methods.back_mut().filter(|_| self.is_open);
        let Some(method) = self.candidate.as_mut().or(open) else { return };
        let header = &mut method.listing.header;
        let has_room = method.dialect.has_sure_title() || header.len() < MAX_REMARKS_BEFORE_CODE;
        if has_room && method.listing.groups.is_empty() && !remark.starts_with(" BEGIN METHOD") {
            header.push(remark.strip_prefix(' ').unwrap_or(remark).into());
        }
    }

    fn add_code(&mut self, at: Position, mut code: Code) {
        let is_sharplab = code.dialect == Dialect::SharpLab;
        // Such a title is only a name, which the program may have printed too.
        self.candidate.take_if(|it| it.dialect == Dialect::SharpLab && !is_sharplab);
        if is_sharplab && code.instruction.offset == Some(0) && !self.awaits_footer() {
            self.is_open = false;
        }
        self.current(at.line);
        code.instruction.follows_gap = std::mem::replace(&mut self.is_after_gap, code.is_opaque);
        self.open_ended_line = (!code.has_remark).then_some(at.line);
        self.current(at.line).add_code(code, at);
    }

    /// A line that is no part of a listing, or the remains of one that was cut.
    fn pass_over(&mut self, number: usize, line: &str) {
        self.candidate = None;
        let is_elision = line.contains("...") || line.contains('…') || line.starts_with("@@");
        let is_cut = line.starts_with("       ") || line.starts_with("G_M") || line.contains("_IG");
        self.is_after_gap |= is_elision || is_cut;
        // Digits printed straight after a number would have become part of it.
        if !is_elision
            && self.open_ended_line.is_some_and(|it| it + 1 == number)
            && let Some(method) = self.open_method().filter(|it| it.dialect == Dialect::RyuJit)
            && let Some(last) = method.listing.instructions.last_mut()
            && let Some(operand @ Operand::Immediate(_)) = last.asm.operands.last_mut()
        {
            *operand = Operand::Unknown;
        }
    }

    /// In place of a line that is too long to read.
    pub fn leave_gap(&mut self) {
        self.weight += MAX_WEIGHT / 8;
        self.candidate = None;
        self.is_after_gap = true;
    }

    fn add_group(&mut self, at: Position, group: Group) {
        self.candidate.take_if(|it| it.dialect == Dialect::SharpLab);
        self.current(at.line);
        let is_overlapped = self.unfinished.len() > 1;
        let listing = &mut self.current(at.line).listing;
        // Groups that the JIT adds late have high numbers, but none is used twice.
        let is_repeat = listing.groups.iter().rev().take(4096).any(|it| it.number == group.number);
        let restarts = is_repeat || name::is_prolog(&group) && !listing.groups.is_empty();
        listing.traits.is_mixed |= restarts && is_overlapped;
        if restarts && !is_overlapped {
            self.begin_fragment(at.line);
        }
        self.current(at.line).add_group(group, at);
    }

    fn end(&mut self, footer: &str) {
        self.candidate = None;
        self.cut_short = None;
        let is_own = self.awaits_footer();
        if let Some(first) = self.unfinished.pop().filter(|_| !is_own) {
            self.end_interrupted(first);
        }
        self.is_open = false;
        let Some(Draft { listing, .. }) = self.methods.back_mut() else { return };
        let size = footer[FOOTER.len() - 2..].split(',').next().unwrap_or_default();
        listing.size = listing.size.or(size.trim_matches([':', ' ']).parse().ok());
        listing.footer.push(footer.into());
    }

    /// A footer with no header of its own ends a method that others began inside of.
    fn end_interrupted(&mut self, number: usize) {
        let Some(last) = self.methods.back() else { return };
        let index = number.checked_sub(self.taken);
        let first = index.and_then(|it| self.methods.get(it));
        // Unless that one broke off for good, and the last is whole but for its header.
        let is_whole = self.is_open
            && last.listing.groups.first().is_some_and(name::is_prolog)
            && first.is_none_or(|it| !it.listing.groups.is_empty());
        let is_alone = number + 2 == self.count()
            && first.is_some_and(|it| it.listing.footer.is_empty())
            && last.listing.name.is_empty();
        if !is_whole && !is_alone {
            self.mark_mixed(index.unwrap_or(0)..self.methods.len());
        }
    }

    fn mark_mixed(&mut self, indices: std::ops::Range<usize>) {
        for method in self.methods.iter_mut().take(indices.end).skip(indices.start) {
            method.listing.traits.is_mixed = true;
        }
    }

    pub fn end_text(&mut self) {
        self.is_open = false;
        self.unfinished.clear();
        self.candidate = None;
        self.cut_short = None;
    }

    /// The methods that nothing can change any more.
    pub fn take(&mut self) -> Vec<Draft> {
        let closed = self.count() - usize::from(self.is_open);
        let awaited = self.unfinished.iter().copied().find(|&it| it >= self.given_up);
        let count = awaited.map_or(closed, |it| it.min(closed)).saturating_sub(self.taken);
        self.taken += count;
        self.methods.drain(..count).collect()
    }

    pub fn is_idle(&self) -> bool {
        self.methods.is_empty() && self.candidate.is_none()
    }

    pub fn first_pending_line(&self) -> Option<usize> {
        self.methods.iter().find_map(|it| it.first_line_of_code)
    }

    pub fn make_room(&mut self) {
        let weight = self.weight;
        if self.methods.front().is_none_or(|it| weight - it.weight_before <= MAX_WEIGHT) {
            return;
        }
        if let Some(method) =
            self.open_method().filter(|it| weight - it.weight_before > MAX_WEIGHT / 2)
        {
            method.is_too_long = true;
            self.cut_short = Some(method.dialect);
            if self.awaits_footer() {
                self.unfinished.pop();
            }
            self.is_open = false;
        }
        self.give_up();
    }

    pub fn pause(&mut self) {
        if self.strays > 0 && !self.awaits_footer() {
            self.is_open = false;
        }
        if !self.is_open {
            self.give_up();
        }
    }

    /// Stops waiting for the footers of methods that others have followed. Most likely their
    /// process was killed. If it was a thread that stalled, its last lines are in the next method.
    fn give_up(&mut self) {
        let closed = self.count() - usize::from(self.is_open);
        if self.is_jit_printing() {
            self.mark_mixed(0..self.methods.len());
        } else if self.methods.iter().any(|it| !it.listing.footer.is_empty()) {
            for number in self.unfinished.clone() {
                if let Some(index) = number.checked_sub(self.taken).filter(|_| number < closed) {
                    self.mark_mixed(index..index + 2);
                }
            }
        }
        self.given_up = closed;
    }

    /// A reader for the old side of a diff, which so far has the same lines.
    pub fn fork(&self) -> Reader {
        let mut old = self.clone();
        old.methods.iter_mut().for_each(Draft::borrow_lines);
        old
    }

    pub fn mark_as(&mut self, side: Side) {
        if let Some(method) = self.open_method() {
            method.side = Some(side);
        }
    }
}

fn group_in(line: &str) -> Option<Group> {
    let (label, rest) = line.split_once(':')?;
    let jit_label = name::jit_label(label);
    let number = jit_label.or_else(|| name::benchmark_label(label))?;
    let offset = rest.split_once("offset=").or(rest.split_once("offs=")).and_then(|(_, offset)| {
        let digits = offset.split([' ', ',']).next()?;
        asm::number(digits, 10).filter(|_| digits.len() >= 5)?.try_into().ok()
    });
    let name = jit_label.map_or_else(|| label.into(), |Label(number)| format!("IG{number:02}"));
    Some(Group { name, label: label.into(), number: Some(number), offset, ..Group::default() })
}

fn is_data(line: &str, method: &Draft) -> bool {
    let word = line.split_whitespace().next().unwrap_or_default();
    let has_begun = !method.listing.data.lines.is_empty();
    word.starts_with("RWD") || has_begun && matches!(word, "db" | "dw" | "dd" | "dq")
}
