//! When each value is live, how much it is used, and which registers it would like to share.

use std::ops::{Index, IndexMut, Range};

use smallvec::SmallVec;

use crate::jit::backend::{Backend, Constraints};
use crate::jit::defaults;
use crate::jit::liveness::{Edges, Liveness};
use crate::jit::machine::{Access, Code, Inst, VReg};
use crate::target::convention::RegSet;

/// Each step has three points: it reads, then destroys what it clobbers, then writes.
pub(super) const POINTS: u32 = 3;

#[derive(Default)]
pub(super) struct Interval {
    /// Of points, from the last to the first.
    pub ranges: SmallVec<[Range<u32>; 2]>,
    /// Its uses and definitions, each counted by how often its block runs.
    pub weight: f32,
    pub spans_blocks: bool,
    /// Registers that it is copied to or from, with the weight of the copy.
    pub partners: SmallVec<[(VReg, f32); 2]>,
}

#[derive(Clone, Copy)]
pub(super) struct CallPoint {
    pub point: u32,
    pub clobbers: RegSet,
    pub weight: f32,
    pub is_native: bool,
}

impl CallPoint {
    pub fn step(&self) -> usize {
        (self.point / POINTS) as usize
    }
}

pub(super) struct Intervals {
    /// As [`Code::values`].
    pub values: Vec<Interval>,
    /// By point: the machine registers that fixed uses have taken.
    pub fixed: Vec<RegSet>,
    /// By rising point.
    pub calls: Vec<CallPoint>,
}

impl Index<VReg> for Intervals {
    type Output = Interval;

    fn index(&self, value: VReg) -> &Interval {
        &self.values[value.index() - VReg::FIRST]
    }
}

impl IndexMut<VReg> for Intervals {
    fn index_mut(&mut self, value: VReg) -> &mut Interval {
        &mut self.values[value.index() - VReg::FIRST]
    }
}

pub(super) struct Blocks {
    pub steps: Vec<Range<usize>>,
    pub weights: Vec<f32>,
    pub predecessors: Edges,
}

pub(super) fn find_blocks(code: &Code) -> Blocks {
    let ends_block = |inst: &Inst| match *inst {
        Inst::Branch { target, .. } => !code.label(target).never_returns,
        _ => !inst.falls_through(),
    };
    let mut steps = Vec::<Range<usize>>::with_capacity(code.labels.len());
    let mut weights = Vec::with_capacity(code.labels.len());
    let (mut block_of_label, mut weight, mut open) = (vec![0; code.labels.len()], 1.0, false);
    for (index, step) in code.steps.iter().enumerate() {
        if let Inst::Label(label) = step.inst {
            block_of_label[label.0 as usize] = steps.len();
            (weight, open) = (code.label(label).weight, false);
        }
        match steps.last_mut().filter(|_| open) {
            Some(current) => current.end += 1,
            None => {
                steps.push(index..index + 1);
                weights.push(weight);
            }
        }
        open = !ends_block(&step.inst);
    }
    let mut predecessors = Edges::new(steps.len());
    for (block, range) in steps.iter().enumerate() {
        let last = &code.steps[range.end - 1].inst;
        let targets = match last {
            Inst::Branch { target, .. } | Inst::Jump(target) => std::slice::from_ref(target),
            Inst::JumpRegister { table, .. } => &code.tables[table.0 as usize],
            _ => &[],
        };
        let next = (last.falls_through() && block + 1 < steps.len()).then_some(block + 1);
        for successor in targets.iter().map(|label| block_of_label[label.0 as usize]).chain(next) {
            predecessors.push(successor, block as u32);
        }
    }
    Blocks { steps, weights, predecessors }
}

pub(super) fn build(code: &mut Code, backend: &dyn Backend) -> Intervals {
    let (blocks, count) = (find_blocks(code), VReg::FIRST + code.values.len());
    let mut liveness = Liveness::new(count);
    // The registers that the steps name, end to end, and where each step's begin.
    let mut operands = Vec::with_capacity(2 * code.steps.len());
    let mut starts = Vec::with_capacity(code.steps.len());
    for (block, range) in (0..).zip(&blocks.steps) {
        for step in &mut code.steps[range.clone()] {
            starts.push(operands.len() as u32);
            step.inst.visit(|&mut register, access| operands.push((register, access)));
        }
        for &(register, access) in &operands[starts[range.start] as usize..] {
            match access {
                _ if register.physical().is_some() => {}
                Access::Def => liveness.defined(register.0, block),
                _ => liveness.used(register.0, block),
            }
        }
    }
    let live = liveness.solve(&blocks.predecessors);
    let mut builder = Builder {
        intervals: Intervals {
            values: defaults(code.values.len()),
            fixed: vec![RegSet::EMPTY; code.steps.len() * POINTS as usize],
            calls: Vec::with_capacity(code.steps.len() / 4),
        },
        live_until: vec![0; count],
        live_fixed: RegSet::EMPTY,
    };
    for (block, range) in blocks.steps.iter().enumerate().rev() {
        live.each_live_out(block, |value| {
            builder.live_until[value] = range.end as u32 * POINTS;
            builder.intervals[VReg(value as u32)].spans_blocks = true;
        });
        for index in range.clone().rev() {
            let (inst, start) = (&code.steps[index].inst, starts[index] as usize);
            let (read, weight) = (index as u32 * POINTS, blocks.weights[block]);
            match *inst {
                Inst::Label(_) | Inst::Jump(_) | Inst::Trap => builder.pass(read),
                // Nearly half of all steps, and no back end constrains one.
                Inst::Move { dst, src, .. } => {
                    let named = [(src, Access::UseFirst), (dst, Access::Def)];
                    builder.step(inst, &named, Constraints::default(), read, weight);
                }
                _ => {
                    builder.step(inst, &operands[start..], backend.constraints(inst), read, weight)
                }
            }
            operands.truncate(start);
        }
        live.each_live_in(block, |value| {
            builder.begins(VReg(value as u32), range.start as u32 * POINTS)
        });
        // A machine register is live into a block only where an argument or a result arrives.
        builder.live_fixed = RegSet::EMPTY;
    }
    builder.intervals.calls.reverse();
    builder.intervals
}

/// Walks the steps backward.
struct Builder {
    intervals: Intervals,
    /// Where each value's current range ends; zero if it is not live.
    live_until: Vec<u32>,
    live_fixed: RegSet,
}

impl Builder {
    fn begins(&mut self, register: VReg, point: u32) {
        let end = std::mem::take(&mut self.live_until[register.index()]).max(point + 1);
        let ranges = &mut self.intervals[register].ranges;
        match ranges.last_mut() {
            Some(later) if later.start <= end => later.start = point,
            _ => ranges.push(point..end),
        }
    }

    fn partner(&mut self, a: VReg, b: VReg, weight: f32) {
        for (value, other) in [(a, b), (b, a)] {
            if value.physical().is_none() && value != other {
                self.intervals[value].partners.push((other, weight));
            }
        }
    }

    /// For a step that touches no register.
    fn pass(&mut self, read: u32) {
        self.intervals.fixed[read as usize..][..POINTS as usize].fill(self.live_fixed);
    }

    /// `operands` are as [`Inst::visit`] gives them.
    #[inline(always)]
    fn step(
        &mut self,
        inst: &Inst,
        operands: &[(VReg, Access)],
        constraints: Constraints,
        read: u32,
        weight: f32,
    ) {
        let (clobber, write) = (read + 1, read + 2);
        let (mut fixed_uses, mut fixed_defs) = inst.implicit();
        let (mut first, mut dst) = (None, None);
        for &(register, access) in operands.iter().rev() {
            match access {
                Access::UseFirst => first = Some(register),
                Access::Def => dst = Some(register),
                Access::Use => {}
            }
            match (register.physical(), access) {
                (Some(reg), Access::Def) => fixed_defs.insert(reg),
                (Some(reg), _) => fixed_uses.insert(reg),
                (None, Access::Def) => self.begins(register, write),
                (None, _) => {
                    let is_late =
                        constraints.late_uses && access == Access::Use && Some(register) != dst;
                    let until = &mut self.live_until[register.index()];
                    *until = (*until).max(if is_late { write + 1 } else { read + 1 });
                }
            }
            if register.physical().is_none() {
                self.intervals[register].weight += weight;
            }
        }
        let through = self.live_fixed.without(fixed_defs);
        let fixed = &mut self.intervals.fixed;
        fixed[write as usize] = self.live_fixed.union(fixed_defs);
        fixed[clobber as usize] = through.union(constraints.clobbers);
        self.live_fixed = through.union(fixed_uses);
        fixed[read as usize] = self.live_fixed;

        let is_copy = matches!(inst, Inst::Move { .. });
        if let (Some(first), Some(dst), true) = (first, dst, is_copy || constraints.two_address) {
            self.partner(first, dst, if is_copy { weight } else { 0.75 * weight });
        }
        for (value, hint) in [(first, constraints.first_hint), (dst, constraints.result_hint)] {
            value
                .zip(hint)
                .into_iter()
                .for_each(|(value, hint)| self.partner(value, hint.into(), weight));
        }
        if let Inst::Call { clobbers, native_return, .. } = *inst
            && !clobbers.is_empty()
        {
            self.intervals.calls.push(CallPoint {
                point: clobber,
                clobbers,
                weight,
                is_native: native_return.is_some(),
            });
        }
    }
}
