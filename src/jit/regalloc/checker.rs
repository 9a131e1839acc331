//! Proves an allocation right, without trusting the live ranges that it was made from.
//!
//! It follows which value each machine register holds along every path, and demands that each use
//! finds its own value there, unless nothing has defined that value yet.

use std::ops::Range;

use smallvec::SmallVec;

use super::intervals::find_blocks;
use crate::jit::CompileError;
use crate::jit::backend::Backend;
use crate::jit::machine::{Access, Code, Inst, Step, VReg};
use crate::target::convention::{Reg, RegSet};

pub(in crate::jit) fn check(
    code: &Code,
    backend: &dyn Backend,
    registers: &[Option<Reg>],
) -> Result<(), CompileError> {
    let blocks = find_blocks(code);
    let bits = number_values(code, &blocks.steps, registers.len());
    let words = bits.crossing.div_ceil(64);
    let mut exits = vec![Exit { held: Vec::new(), lost: vec![0; words] }; blocks.steps.len()];
    let mut state =
        State { registers, bits: &bits, held: Vec::new(), lost: vec![0; bits.all.div_ceil(64)] };
    loop {
        let mut changed = false;
        for (block, range) in blocks.steps.iter().enumerate() {
            state.enter(words, blocks.predecessors.iter(block).map(|&it| &exits[it as usize]));
            for step in &code.steps[range.clone()] {
                state.apply(step, backend)?;
            }
            let exit = state.leave(words);
            changed |= exit != exits[block];
            exits[block] = exit;
        }
        if !changed {
            return Ok(());
        }
    }
}

/// Each value's place in the sets. Those that some block reads before it defines them come first.
struct Bits {
    by_value: Vec<usize>,
    crossing: usize,
    all: usize,
}

fn number_values(code: &Code, blocks: &[Range<usize>], count: usize) -> Bits {
    let mut defined_in = vec![usize::MAX; count];
    let mut crosses = vec![false; count];
    for (block, range) in blocks.iter().enumerate() {
        for (value, access) in code.steps[range.clone()].iter().flat_map(operands) {
            if access == Access::Def {
                defined_in[value.index()] = block;
            }
            crosses[value.index()] |= defined_in[value.index()] != block;
        }
    }
    let mut order: Vec<_> = (0..count).collect();
    order.sort_by_key(|&value| !crosses[value]);
    let mut by_value = vec![0; count];
    order.into_iter().enumerate().for_each(|(bit, value)| by_value[value] = bit);
    Bits { by_value, crossing: crosses.iter().filter(|&&it| it).count(), all: count }
}

fn operands(step: &Step) -> SmallVec<[(VReg, Access); 6]> {
    let mut operands = SmallVec::new();
    { step.inst }.visit(|register, access| operands.push((*register, access)));
    operands
}

/// What [`State`] says at the end of a block, of the values that cross blocks.
#[derive(Clone, PartialEq)]
struct Exit {
    held: Vec<VReg>,
    lost: Vec<u64>,
}

struct State<'a> {
    registers: &'a [Option<Reg>],
    bits: &'a Bits,
    /// The values that are in their registers, on some path.
    held: Vec<VReg>,
    /// Those that were defined and whose registers have been overwritten since, on some path.
    lost: Vec<u64>,
}

impl State<'_> {
    fn enter<'e>(&mut self, words: usize, predecessors: impl Iterator<Item = &'e Exit>) {
        self.held.clear();
        self.lost[..words].fill(0);
        for exit in predecessors {
            self.held.extend(&exit.held);
            self.lost.iter_mut().zip(&exit.lost).for_each(|(word, theirs)| *word |= theirs);
        }
        self.held.sort_unstable();
        self.held.dedup();
    }

    fn leave(&mut self, words: usize) -> Exit {
        self.held.retain(|value| self.bits.by_value[value.index()] < self.bits.crossing);
        self.held.sort_unstable();
        let mut lost = self.lost[..words].to_vec();
        if let Some(last) = lost.last_mut() {
            *last &= u64::MAX >> (64 * words - self.bits.crossing);
        }
        Exit { held: self.held.clone(), lost }
    }

    /// The word of `lost` that has the value's bit, and the bit.
    fn place(&self, value: VReg) -> (usize, u64) {
        let bit = self.bits.by_value[value.index()];
        (bit / 64, 1 << (bit % 64))
    }

    fn is_lost(&self, value: VReg) -> bool {
        let (word, bit) = self.place(value);
        self.lost[word] & bit != 0
    }

    fn overwrite(&mut self, overwritten: RegSet) {
        let mut held = std::mem::take(&mut self.held);
        let registers = self.registers;
        let is_hit = |value: &mut VReg| {
            registers[value.index()].is_some_and(|reg| overwritten.contains(reg))
        };
        for value in held.extract_if(.., is_hit) {
            let (word, bit) = self.place(value);
            self.lost[word] |= bit;
        }
        self.held = held;
    }

    fn apply(&mut self, step: &Step, backend: &dyn Backend) -> Result<(), CompileError> {
        let operands = operands(step);
        let dst = operands.iter().find(|operand| operand.1 == Access::Def).map(|operand| operand.0);
        let fault = Err(CompileError::LostValue { reader: step.node });
        if operands.iter().any(|&(value, access)| access != Access::Def && self.is_lost(value)) {
            return fault;
        }
        let constraints = backend.constraints(&step.inst);
        let mut overwritten = constraints.clobbers.union(step.inst.implicit().1);
        if let Inst::Call { clobbers, .. } = step.inst {
            overwritten = overwritten.union(clobbers);
        }
        if let Some(reg) = dst.and_then(|dst| dst.physical().or(self.registers[dst.index()])) {
            overwritten.insert(reg);
        }
        self.overwrite(overwritten);
        let is_lost_late = |&(value, access): &(VReg, Access)| {
            access == Access::Use && Some(value) != dst && self.is_lost(value)
        };
        if constraints.late_uses && operands.iter().any(is_lost_late) {
            return fault;
        }
        if let Some(dst) = dst.filter(|dst| dst.physical().is_none()) {
            let (word, bit) = self.place(dst);
            self.lost[word] &= !bit;
            self.held.push(dst);
        }
        Ok(())
    }
}
