//! The whole numbers and fixed addresses that the code has.

use std::ops::Range;

use super::Listing;
use crate::asm::{self, Anchor, Operand, Shift};

/// What JitDisasm's diffable mode prints for an address.
pub(crate) const DIFFABLE_ADDRESS: u64 = 0xD1FF_AB1E;

/// A number in the code. ARM64 builds a wide one in several instructions.
pub(crate) struct Number {
    pub value: u64,
    pub instructions: Range<usize>,
    /// Whether it is the whole of a memory operand.
    pub is_place: bool,
}

impl Number {
    /// As much of it as one of its instructions has.
    pub fn part_in(&self, instruction: &asm::Instruction) -> i64 {
        written(instruction, self.is_place).unwrap_or(0)
    }
}

impl Listing {
    pub(crate) fn numbers(&self) -> Vec<Number> {
        let code = &self.instructions;
        let mut numbers = Vec::new();
        let mut at = 0;
        while let Some(first) = code.get(at).map(|it| &it.asm) {
            let start = at;
            at += 1;
            if let Some(place) = written(first, true) {
                numbers.push(Number {
                    value: place as u64,
                    instructions: start..at,
                    is_place: true,
                });
            }
            let Some(immediate) = written(first, false) else { continue };
            let mut value = (immediate as u64).wrapping_shl(shift(first));
            if first.is(&["movn"]) {
                value = !value;
            }
            while let Some(next) = code.get(at).map(|it| &it.asm)
                && next.is(&["movk"])
                && first.is(&["mov", "movz", "movn"])
                && next.register(0) == first.register(0)
                && let Some(part) = written(next, false)
            {
                value &= !0xFFFF_u64.wrapping_shl(shift(next));
                value |= (part as u64).wrapping_shl(shift(next));
                at += 1;
            }
            // The diffable mode prints its placeholder for every part.
            if immediate as u64 == DIFFABLE_ADDRESS {
                value = DIFFABLE_ADDRESS;
            }
            numbers.push(Number { value, instructions: start..at, is_place: false });
        }
        numbers
    }
}

/// An instruction's immediate or, for `is_place`, the fixed address that it reads or writes.
fn written(instruction: &asm::Instruction, is_place: bool) -> Option<i64> {
    instruction.operands.iter().find_map(|operand| match operand {
        Operand::Immediate(value) if !is_place => Some(*value),
        Operand::Memory(memory) if is_place => {
            let is_fixed =
                memory.anchor == Anchor::Zero && memory.base.is_none() && memory.index.is_none();
            // What is lower is a field of null.
            (is_fixed && memory.displacement > 0xFFFF).then_some(memory.displacement)
        }
        _ => None,
    })
}

fn shift(instruction: &asm::Instruction) -> u32 {
    match instruction.operands.last() {
        Some(Operand::Shift(Shift::Left, bits)) => (*bits).into(),
        _ => 0,
    }
}
