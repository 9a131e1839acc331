//! A listing's code as lines to compare: each with what must be the same, and what is shown.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Compared;
use crate::asm::{Anchor, Label, Operand};
use crate::explain::Address;
use crate::listing::{DataItem, GroupId, Instruction, Listing, Referent};
use crate::view::masked::masked;

const ADDRESS: &str = "<address>";

#[derive(Default)]
pub(super) struct Line {
    /// Without the number of any label.
    pub key: String,
    /// The label that the line is, or that it names.
    pub label: Option<Label>,
    pub is_label: bool,
    pub text: String,
    pub il_offset: Option<u32>,
}

/// How much of an address is compared.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    /// That it is one. All that two compilers can agree on.
    Presence,
    Meaning,
    /// For those without a meaning: which of them are the same, and what they may stand for.
    Candidates,
}

impl Line {
    fn plain(text: String) -> Line {
        Line { key: text.clone(), text, ..Line::default() }
    }
}

pub(super) fn lines(&Compared { listing, addresses }: &Compared, depth: Depth) -> Vec<Line> {
    let cases = listing.data.items.iter().flat_map(|it| it.cases.iter().copied());
    let named: FxHashSet<_> = listing.instructions.iter().filter_map(label).chain(cases).collect();
    let mut ranks = FxHashMap::default();
    let mut lines = Vec::new();
    for (id, group) in (0..).map(GroupId).zip(&listing.groups) {
        // Groups are cut for many reasons. Only those that the code names matter.
        if group.number.is_some_and(|it| named.contains(&it)) {
            let text = format!("{}:", group.label);
            lines.push(Line { label: group.number, is_label: true, text, ..Line::default() });
        }
        for at in listing.span(id) {
            let instruction = &listing.instructions[at];
            let address = addresses.held.get(&at);
            if instruction.asm.is(&["align"]) || address.is_some_and(|it| it.is_continued) {
                continue;
            }
            let mut line = instruction_line(instruction, address, depth);
            let unnamed = address.filter(|it| it.meaning.is_none() && depth == Depth::Candidates);
            if let Some(address) = unnamed {
                let next = ranks.len() + 1;
                let rank = *ranks.entry(address.value).or_insert(next);
                write!(line.key, " {rank}").ok();
                write!(line.text, "  ; address {rank}").ok();
            }
            lines.push(line);
        }
    }
    for item in &listing.data.items {
        add_data(listing, item, &mut lines);
    }
    if depth == Depth::Candidates {
        let line = |it| Line::plain(format!("    ; an address may be {it}"));
        lines.extend(addresses.candidates.iter().map(line));
    }
    lines.extend(listing.error.iter().map(|error| Line::plain(format!("no code: {error}"))));
    lines
}

fn label(instruction: &Instruction) -> Option<Label> {
    instruction.asm.operands.iter().find_map(|operand| match operand {
        Operand::Label(label) => Some(*label),
        _ => None,
    })
}

fn instruction_line(instruction: &Instruction, address: Option<&Address>, depth: Depth) -> Line {
    let mut asm = instruction.asm.clone();
    let mut spelling = instruction.spelling.clone();
    if let Some(address) = address {
        spelling = masked(&spelling, address, ADDRESS).replace("#<", "<");
        // ARM64 skips the parts of an address that are zero, so the whole sequence is one line.
        if asm.is(&["movz", "movn"]) {
            asm.mnemonic = "mov".into();
            asm.operands.truncate(2);
        }
    }
    let is_address = |number: i64| address.is_some_and(|it| it.written == number);
    for operand in &mut asm.operands {
        match operand {
            Operand::Label(label) => *label = Label(0),
            Operand::Immediate(value) if is_address(*value) => {
                *operand = Operand::Keyword(ADDRESS.into());
            }
            Operand::Memory(memory) if memory.base.is_none() && is_address(memory.displacement) => {
                memory.anchor = Anchor::Hidden;
                memory.displacement = 0;
            }
            _ => {}
        }
    }

    let mut text = format!("    {:8} {spelling}", asm.mnemonic).trim_end().to_owned();
    // What was not understood can be compared only as text.
    let mut key =
        if asm.operands.contains(&Operand::Unknown) { text.clone() } else { asm.to_string() };
    match instruction.referent.as_ref().filter(|_| asm.symbol().is_none()) {
        Some(Referent::Helper(name)) => key.extend([" ", name]),
        Some(Referent::Method(name)) => key.extend([" ", &name.full]),
        None => {}
    }
    if let Some(address) = address.filter(|_| depth != Depth::Presence)
        && let Some(meaning) = address.meaning.as_deref().or(instruction.remark.as_deref())
    {
        key.extend([" ; ", meaning]);
    }
    if let Some(meaning) = address.and_then(|it| it.meaning.as_ref()) {
        text.extend(["  ; ", meaning]);
    }
    Line { key, label: label(instruction), is_label: false, text, il_offset: instruction.il_offset }
}

fn add_data(listing: &Listing, item: &DataItem, lines: &mut Vec<Line>) {
    let name = format!("RWD{:02}", item.offset);
    // A jump table's numbers follow from its labels.
    for (case, &label) in item.cases.iter().enumerate() {
        let group = listing.groups.iter().find(|it| it.number == Some(label));
        let key = format!("    {name:8} case {case}");
        let text = format!("{key}: {}", group.map_or("?", |it| &it.label));
        lines.push(Line { key, label: Some(label), text, ..Line::default() });
    }
    if !item.cases.is_empty() {
        return;
    }
    let (directive, size) = match item.bytes.len() {
        length if length.is_multiple_of(8) => ("dq", 8),
        length if length.is_multiple_of(4) => ("dd", 4),
        _ => ("db", 1),
    };
    for row in item.bytes.chunks(32) {
        let hex = |word: &[u8]| word.iter().rev().map(|it| format!("{it:02X}")).collect::<String>();
        let words: Vec<_> = row.chunks(size).map(hex).collect();
        lines.push(Line::plain(format!("    {name:8} {directive} {}h", words.join("h, "))));
    }
}
