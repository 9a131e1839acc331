//! Disassembly checks: comments in the manner of LLVM's FileCheck, held against a listing.
//!
//! Only `checker` knows where the comments and the listing come from.

mod checker;
mod directive;
mod pattern;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use checker::{Checker, platform_name};
pub(crate) use directive::{Check, is_check};

use self::directive::Kind;
use self::pattern::{Variables, squeeze};
use super::masked::masked;
use crate::diagnostic::Diagnostic;
use crate::explain::{Addresses, DIFFABLE_ADDRESS};
use crate::listing::comment::CallNote::CodeFor;
use crate::listing::{Comment, GroupId, Listing};

/// Runs one method's checks in order. Returns the first that fails, by index, with the reason.
pub(crate) fn first_failure(
    checks: &[Check],
    listing: &Listing,
    addresses: &Addresses,
) -> Option<(usize, Diagnostic)> {
    first_failure_in(checks, &code_lines(listing, addresses))
}

fn first_failure_in(checks: &[Check], lines: &[String]) -> Option<(usize, Diagnostic)> {
    let code = lines.iter().map(|line| squeeze(line) + "\n").collect();
    Run { checks, code, position: 0, variables: Variables::default() }.all().err()
}

/// What checks see: labels, instructions and data, with no header or offset, and each address as
/// JitDisasm's diffable mode prints it. The one comment among them is ARM64's `// code for`, which
/// RyuJIT prints too.
fn code_lines(listing: &Listing, addresses: &Addresses) -> Vec<String> {
    let mask = format!("0x{DIFFABLE_ADDRESS:X}");
    let mut lines = Vec::new();
    for (id, group) in (0..).map(GroupId).zip(&listing.groups) {
        lines.push(format!("{}:", group.label));
        for at in listing.span(id) {
            let instruction = &listing.instructions[at];
            let mut line = instruction.line(listing.target());
            if let Some(address) = addresses.held.get(&at) {
                line = masked(&line, address, &mask);
            }
            let mut targets = instruction.comments.iter();
            if let Some(target) = targets.find(|it| matches!(it, Comment::Call(CodeFor { .. }))) {
                line += &format!(" // {}", target.text());
            }
            lines.push(line);
        }
    }
    lines.extend(listing.data.lines.iter().cloned());
    lines
}

type Outcome<T> = Result<T, (usize, Diagnostic)>;

struct Run<'a> {
    checks: &'a [Check],
    code: String,
    /// The end of the last match.
    position: usize,
    variables: Variables,
}

impl Run<'_> {
    fn all(&mut self) -> Outcome<()> {
        let (mut index, mut forbidden) = (0, Vec::new());
        while let Some(check) = self.checks.get(index) {
            let (matched, count) = match check.kind {
                Kind::Not => {
                    forbidden.push(index);
                    index += 1;
                    continue;
                }
                Kind::AnyOrder => {
                    let count = self.checks[index..]
                        .iter()
                        .take_while(|it| it.kind == Kind::AnyOrder)
                        .count();
                    (self.in_any_order(index..index + count)?, count)
                }
                Kind::Later | Kind::NextLine | Kind::SameLine => (self.in_order(index)?, 1),
            };
            forbidden
                .drain(..)
                .try_for_each(|not| self.absent(not, self.position..matched.start))?;
            (self.position, index) = (matched.end, index + count);
        }
        forbidden.into_iter().try_for_each(|not| self.absent(not, self.position..self.code.len()))
    }

    fn search(&mut self, index: usize, within: Range<usize>) -> Outcome<Option<Range<usize>>> {
        let found = self.checks[index].pattern.find(
            &self.code[..within.end],
            within.start,
            &mut self.variables,
        );
        found.map_err(|reason| (index, Diagnostic::error(reason.to_string())))
    }

    fn line_around(&self, position: usize) -> Range<usize> {
        let start = self.code[..position].rfind('\n').map_or(0, |end| end + 1);
        start..self.code[position..].find('\n').map_or(self.code.len(), |length| position + length)
    }

    fn quote(&self, lead: &str, position: usize) -> String {
        format!("{lead}: {}", &self.code[self.line_around(position)])
    }

    fn in_order(&mut self, index: usize) -> Outcome<Range<usize>> {
        let line_end = self.line_around(self.position).end;
        let next_line = self.line_around((line_end + 1).min(self.code.len()));
        let (within, place) = match self.checks[index].kind {
            Kind::Later => (self.position..self.code.len(), None),
            _ if index == 0 => {
                return Err((index, Diagnostic::error("no check comes before this one to follow")));
            }
            Kind::SameLine => (self.position..line_end, Some("the same line")),
            _ => (next_line, Some("the next line")),
        };
        let start = within.start;
        self.search(index, within)?.ok_or_else(|| match place {
            None => self.not_found(index),
            Some(place) => {
                let fault = Diagnostic::error(format!(
                    "`{}` is not on {place}",
                    self.checks[index].pattern
                ));
                let fault = fault.with_note(self.quote("the previous match is on", self.position));
                (index, fault.with_note(self.quote(&format!("{place} is"), start)))
            }
        })
    }

    /// The span of all the matches, no two of which may overlap.
    fn in_any_order(&mut self, group: Range<usize>) -> Outcome<Range<usize>> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for index in group {
            let mut from = self.position;
            loop {
                let found = self
                    .search(index, from..self.code.len())?
                    .ok_or_else(|| self.not_found(index))?;
                match taken.iter().find(|it| it.start < found.end && found.start < it.end) {
                    Some(overlapped) => from = overlapped.end,
                    None => break taken.push(found),
                }
            }
        }
        Ok(taken.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0))
    }

    fn absent(&mut self, index: usize, within: Range<usize>) -> Outcome<()> {
        let Some(found) = self.search(index, within)? else { return Ok(()) };
        let fault = Diagnostic::error(format!(
            "`{}` is in the code, where it must not be",
            self.checks[index].pattern
        ));
        Err((index, fault.with_note(self.quote("found on", found.start))))
    }

    fn not_found(&self, index: usize) -> (usize, Diagnostic) {
        let pattern = &self.checks[index].pattern;
        let after = if self.position == 0 { "" } else { " after the previous match" };
        let mut fault = Diagnostic::error(format!("`{pattern}` is not in the code{after}"));
        if self.position > 0 {
            fault.notes.push(self.quote("the previous match is on", self.position));
        }
        let wanted = pattern.plain_text(&self.variables);
        let likeness = |line: &str| strsim::jaro_winkler(&wanted, line);
        let nearest = self.code.lines().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        fault.notes.extend(nearest.map(|line| format!("the nearest line is: {line}")));
        (index, fault)
    }
}
