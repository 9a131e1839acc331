//! Proves an allocation right, without trusting the live ranges that it was made from.
//!
//! It follows which value each machine register holds along every path, and demands that each use
//! finds its own value there, unless nothing has defined that value yet.

use std::collections::BTreeSet;

use super::intervals::find_blocks;
use crate::jit::backend::Backend;
use crate::jit::machine::{Access, Code, Inst, VReg};
use crate::target::convention::{Reg, RegSet};

/// The values that were defined and whose registers have been overwritten since, on some path.
#[derive(Clone, Default, PartialEq)]
struct State {
    held: BTreeSet<VReg>,
    lost: BTreeSet<VReg>,
}

pub(in crate::jit) fn check(
    code: &Code,
    backend: &dyn Backend,
    registers: &[Option<Reg>],
) -> Result<(), String> {
    let blocks = find_blocks(code);
    let mut exits = vec![State::default(); blocks.steps.len()];
    let register_of = |value: VReg| value.physical().or(registers[value.index()]);
    loop {
        let mut changed = false;
        for (block, range) in blocks.steps.iter().enumerate() {
            let mut state = State::default();
            for &before in blocks.predecessors.iter(block) {
                state.held.extend(&exits[before as usize].held);
                state.lost.extend(&exits[before as usize].lost);
            }
            for step in &code.steps[range.clone()] {
                apply(&mut state, step.inst, backend, register_of).map_err(|value| {
                    format!("the allocator lost {value:?} before {:?}", step.inst)
                })?;
            }
            changed |= std::mem::replace(&mut exits[block], state) != exits[block];
        }
        if !changed {
            return Ok(());
        }
    }
}

fn apply(
    state: &mut State,
    mut inst: Inst,
    backend: &dyn Backend,
    register_of: impl Fn(VReg) -> Option<Reg>,
) -> Result<(), VReg> {
    let overwrite = |state: &mut State, registers: RegSet| {
        let hit = |value: &VReg| register_of(*value).is_some_and(|reg| registers.contains(reg));
        state.lost.extend(state.held.extract_if(.., hit));
    };
    let mut operands = Vec::new();
    inst.visit(|register, access| operands.push((*register, access)));
    let dst = operands.iter().find(|operand| operand.1 == Access::Def).map(|operand| operand.0);
    let read = |state: &State, late_only: bool| {
        let uses = operands.iter().filter(|(value, access)| match late_only {
            true => *access == Access::Use && Some(*value) != dst,
            false => *access != Access::Def,
        });
        uses.map(|operand| operand.0).find(|value| state.lost.contains(value)).map_or(Ok(()), Err)
    };
    read(state, false)?;
    let constraints = backend.constraints(&inst);
    overwrite(state, constraints.clobbers.union(inst.implicit().1));
    if let Inst::Call { clobbers, .. } = inst {
        overwrite(state, clobbers);
    }
    overwrite(state, RegSet::of(dst.and_then(&register_of).as_slice()));
    if constraints.late_uses {
        read(state, true)?;
    }
    if let Some(dst) = dst.filter(|dst| dst.physical().is_none()) {
        state.lost.remove(&dst);
        state.held.insert(dst);
    }
    Ok(())
}
