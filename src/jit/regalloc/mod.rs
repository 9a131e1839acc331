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

use std::ops::Range;

use super::CompileError;
use super::backend::Backend;
use super::ir::{Graph, LocalId};
use super::machine::{Code, Holder, VReg};
use crate::target::convention::{Reg, RegSet};

pub(super) struct Allocation {
    /// By virtual register. `None` for one that was spilled or never used.
    pub registers: Vec<Option<Reg>>,
    /// By virtual register: how many steps name it.
    pub references: Vec<u32>,
    pub used: RegSet,
    /// Of the locals that have registers. Stays empty when comments are off.
    pub lives: Vec<Life>,
}

/// A stretch over which a local is in a register.
pub(super) struct Life {
    pub local: LocalId,
    pub register: Reg,
    /// The positions of the steps that find it there. Never empty.
    pub steps: Range<usize>,
    pub dies_in_last: bool,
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
    let lives = graph.notes.as_ref().map(|_| lives(code, backend, &assignment.registers));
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
    Ok(Allocation {
        registers: assignment.registers,
        references,
        used,
        lives: lives.unwrap_or_default(),
    })
}

fn lives(code: &mut Code, backend: &dyn Backend, registers: &[Option<Reg>]) -> Vec<Life> {
    let intervals = intervals::build(code, backend);
    let mut lives = Vec::new();
    for (index, (value, interval)) in code.values.iter().zip(&intervals.values).enumerate() {
        let register = registers[VReg::FIRST + index].filter(|_| !value.is_reload);
        let (Holder::Local(local), Some(register)) = (value.holder, register) else { continue };
        for points in &interval.ranges {
            let step = |point: u32| point.div_ceil(intervals::POINTS) as usize;
            let steps = step(points.start)..step(points.end);
            let dies_in_last = points.end % intervals::POINTS != 0;
            lives.extend((!steps.is_empty()).then_some(Life {
                local,
                register,
                steps,
                dies_in_last,
            }));
        }
    }
    lives
}
