//! Register allocation by priority, over live ranges with holes.
//!
//! A value has one home for its whole life, which is what lets a listing print a table of homes.
//! The most used values choose first. One that finds no register lives in the frame and is
//! reloaded at each use; one that only a few calls would destroy keeps its register and is saved
//! round them. Spilling adds short-lived values, so the whole is repeated until everything fits.

mod assign;
pub(super) mod checker;
mod intervals;
mod spill;

use super::CompileError;
use super::backend::Backend;
use super::ir::Graph;
use super::machine::{Code, VReg};
use crate::target::convention::{Reg, RegSet};

pub(super) struct Allocation {
    /// By virtual register. `None` for one that was spilled or never used.
    pub registers: Vec<Option<Reg>>,
    /// By virtual register: how many steps name it.
    pub references: Vec<u32>,
    pub used: RegSet,
}

impl Allocation {
    pub fn register(&self, register: VReg) -> Option<Reg> {
        self.registers.get(register.index()).copied().flatten()
    }
}

/// Leaves only machine registers in the steps. `allowed` lets tests force spills.
pub(super) fn allocate(
    graph: &Graph,
    code: &mut Code,
    backend: &dyn Backend,
    allowed: RegSet,
    verifies: bool,
) -> Result<Allocation, CompileError> {
    let assignment = loop {
        let intervals = intervals::build(code, backend);
        let assignment = assign::assign(code, &intervals, backend.traits(), allowed)?;
        if assignment.spills.is_empty() {
            break assignment;
        }
        spill::to_frame(graph, code, &assignment.spills, backend.traits().memory_operands);
    };
    spill::round_calls(graph, code, backend, &assignment);
    if verifies {
        checker::check(code, backend, &assignment.registers)?;
    }
    let (mut used, mut references) = (RegSet::EMPTY, vec![0; assignment.registers.len()]);
    for step in &mut code.steps {
        step.inst.visit(|register, _| {
            if let Some(assigned) = assignment.registers[register.index()] {
                used.insert(assigned);
                references[register.index()] += 1;
                *register = assigned.into();
            }
        });
    }
    Ok(Allocation { registers: assignment.registers, references, used })
}
