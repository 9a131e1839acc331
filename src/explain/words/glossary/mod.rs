//! What an opcode, a node, a mnemonic or a register is, for a reader who has not met it.
//!
//! Each text file has one entry to a line: names, ` = `, and the words. Names may be written as
//! `asm`'s tables have them, so `(|v)add(ss|sd)` stands for four.

mod registers;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub(crate) use self::registers::about_register;

use crate::asm::expand;
use crate::target::Isa;

type Entries = LazyLock<FxHashMap<String, &'static str>>;

static OPCODES: Entries = LazyLock::new(|| entries(include_str!("il.txt")));
static NODES: Entries = LazyLock::new(|| entries(include_str!("nodes.txt")));
static X64: Entries = LazyLock::new(|| entries(include_str!("x64.txt")));
static ARM64: Entries = LazyLock::new(|| entries(include_str!("arm64.txt")));

fn entries(text: &'static str) -> FxHashMap<String, &'static str> {
    let mut entries = FxHashMap::default();
    for (names, words) in text.lines().filter_map(|line| line.split_once(" = ")) {
        for name in names.split(' ').flat_map(expand) {
            let earlier = entries.insert(name, words);
            debug_assert!(earlier.is_none(), "two entries for one of {names}");
        }
    }
    entries
}

/// It ends with the opcode's effect on the stack.
pub(crate) fn about_opcode(name: &str) -> Option<&'static str> {
    OPCODES.get(name).copied()
}

pub(crate) fn about_node(op: &str) -> Option<&'static str> {
    NODES.get(op).copied()
}

pub(crate) fn about_mnemonic(isa: Isa, mnemonic: &str) -> Option<&'static str> {
    let entries = if isa == Isa::Arm64 { &ARM64 } else { &X64 };
    entries.get(mnemonic).copied()
}
