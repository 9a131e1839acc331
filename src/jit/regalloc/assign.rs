//! Chooses a register for each value.

use std::ops::Range;

use super::intervals::{CallPoint, Interval, Intervals, POINTS};
use crate::jit::CompileError;
use crate::jit::backend::Traits;
use crate::jit::machine::{Code, VReg};
use crate::listing::comment::InMemory;
use crate::target::convention::{Reg, RegSet};

/// What the prolog and the epilog pay to let the method use a callee-saved register.
const CALLEE_SAVE_COST: f32 = 2.0;
/// In points.
const STRETCH: u32 = 96;

#[derive(Default)]
pub(super) struct Assignment {
    pub registers: Vec<Option<Reg>>,
    pub spills: Vec<(VReg, InMemory)>,
    /// The index of a call's step, and a value to save round it.
    pub saves: Vec<(usize, VReg)>,
}

pub(super) fn assign(
    code: &Code,
    intervals: &Intervals,
    traits: &Traits,
    allowed: RegSet,
) -> Result<Assignment, CompileError> {
    let interval = |value: VReg| &intervals[value];
    let live = |spans_blocks| {
        let all = (VReg::FIRST as u32..).map(VReg).zip(&intervals.values);
        all.filter(move |(_, it)| it.spans_blocks == spans_blocks && !it.ranges.is_empty())
            .map(|(value, _)| value)
    };

    // When long-lived values choose first, the short ones can fall in with them and few copies
    // are left. That fails only if they leave no room.
    let mut order = Vec::with_capacity(code.values.len());
    order.extend(live(true));
    order.sort_by(|&a, &b| interval(b).weight.total_cmp(&interval(a).weight));
    order.extend(live(false));
    let crowded_out = |assignment: &Assignment| {
        let mut spills = assignment.spills.iter();
        spills
            .any(|&(value, reason)| reason == InMemory::NoRegister && !interval(value).spans_blocks)
    };
    let assignment = Assigner::new(code, intervals, traits, allowed).run(&order);
    if !crowded_out(&assignment) {
        return Ok(assignment);
    }

    let density = |value| match code.value(value).is_reload {
        true => f32::INFINITY,
        false => {
            let length: u32 =
                interval(value).ranges.iter().map(|range| range.end - range.start).sum();
            // A value that is used at once is as short as spilling could make it.
            if length <= 3 { f32::MAX } else { (interval(value).weight + 0.01) / length as f32 }
        }
    };
    order.sort_by(|&a, &b| density(b).total_cmp(&density(a)));
    let assignment = Assigner::new(code, intervals, traits, allowed).run(&order);
    if assignment.spills.iter().any(|&(value, _)| code.value(value).is_reload) {
        return Err(CompileError::OutOfRegisters);
    }
    Ok(assignment)
}

#[derive(Clone, Copy)]
enum Choice {
    Safe(Reg),
    /// Some call would destroy it, and must have it saved.
    Exposed(Reg),
}

struct Assigner<'a> {
    code: &'a Code,
    intervals: &'a Intervals,
    traits: &'a Traits,
    /// The integer and the vector registers that may be given out.
    files: [RegSet; 2],
    /// By point: the registers that are taken.
    busy: Vec<RegSet>,
    used: RegSet,
    /// Registers in which a long-lived value that has yet to choose arrives or leaves.
    spoken_for: RegSet,
    assignment: Assignment,
}

impl<'a> Assigner<'a> {
    fn new(code: &'a Code, intervals: &'a Intervals, traits: &'a Traits, allowed: RegSet) -> Self {
        let all = RegSet::of(traits.allocation_order).intersection(allowed);
        let vectors = RegSet::span(Reg::vector(0), Reg::vector(31));
        let long_lived = intervals.values.iter().filter(|interval| interval.spans_blocks);
        let mut spoken_for = RegSet::EMPTY;
        for (partner, _) in long_lived.flat_map(|interval| &interval.partners) {
            partner.physical().into_iter().for_each(|reg| spoken_for.insert(reg));
        }
        Assigner {
            code,
            intervals,
            traits,
            files: [all.without(vectors), all.intersection(vectors)],
            busy: intervals.fixed.clone(),
            used: RegSet::EMPTY,
            spoken_for,
            assignment: Assignment {
                registers: vec![None; VReg::FIRST + intervals.values.len()],
                ..Assignment::default()
            },
        }
    }

    fn run(mut self, order: &[VReg]) -> Assignment {
        for &value in order {
            let interval = &self.intervals[value];
            match self.choose(value, interval) {
                Ok(choice) => self.give(value, interval, choice),
                Err(reason) => self.assignment.spills.push((value, reason)),
            }
        }
        self.assignment
    }

    fn calls_in(&self, range: &Range<u32>) -> impl Iterator<Item = &'a CallPoint> + use<'a> {
        let end = range.end;
        self.calls_from(range).iter().take_while(move |call| call.point < end)
    }

    /// Begins with the calls in the range, and may go on past it.
    fn calls_from(&self, range: &Range<u32>) -> &'a [CallPoint] {
        let calls = &self.intervals.calls;
        // Most values live only from one step to the next, with no room for a call.
        let first = match range.len() {
            0..=2 if range.start % POINTS == POINTS - 1 => calls.len(),
            _ => calls.partition_point(|call| call.point < range.start),
        };
        &calls[first..]
    }

    fn choose(&self, value: VReg, interval: &'a Interval) -> Result<Choice, InMemory> {
        let ty = self.code.value(value).ty;
        let mut free = self.files[usize::from(ty.in_vector_register())];
        let (mut clobbered, mut save_cost) = (RegSet::EMPTY, 0.0);
        for range in &interval.ranges {
            let (mut calls, mut end) = (self.calls_from(range), range.start);
            // In stretches, so that a long range in crowded code gives up early.
            while end < range.end {
                let start = end;
                end = range.end.min(start + STRETCH);
                let points = &self.busy[start as usize..end as usize];
                free = points.iter().fold(free, |free, &busy| free.without(busy));
                while let [call, later @ ..] = calls
                    && call.point < end
                {
                    calls = later;
                    if call.is_native && ty.is_gc() {
                        return Err(InMemory::AcrossPInvoke);
                    }
                    // Only the lower halves of vector registers are ever preserved.
                    clobbered = if ty.scalar_size() > 8 {
                        RegSet::ALL
                    } else {
                        clobbered.union(call.clobbers)
                    };
                    save_cost += 2.0 * call.weight;
                }
                if free.is_empty()
                    || free.without(clobbered).is_empty() && save_cost >= interval.weight
                {
                    return Err(self.why_crowded(interval));
                }
            }
        }
        let safe = self.best(interval, free.without(clobbered));
        let costs_a_save =
            |reg| self.traits.convention.callee_saved.contains(reg) && !self.used.contains(reg);
        let exposed = Some(free.intersection(clobbered))
            .filter(|exposed| !exposed.is_empty() && ty.scalar_size() <= 8)
            .and_then(|exposed| self.best(interval, exposed));
        match (safe, exposed) {
            (Some(safe), Some(exposed))
                if costs_a_save(safe) && save_cost < CALLEE_SAVE_COST / 2.0 =>
            {
                Ok(Choice::Exposed(exposed))
            }
            (Some(safe), _) => Ok(Choice::Safe(safe)),
            (None, Some(exposed)) if save_cost < interval.weight => Ok(Choice::Exposed(exposed)),
            _ => Err(self.why_crowded(interval)),
        }
    }

    fn why_crowded(&self, interval: &'a Interval) -> InMemory {
        let crosses_call =
            interval.ranges.iter().any(|range| self.calls_in(range).next().is_some());
        if crosses_call { InMemory::AcrossCalls } else { InMemory::NoRegister }
    }

    fn register_of(&self, value: VReg) -> Option<Reg> {
        value.physical().or(self.assignment.registers[value.index()])
    }

    /// The register among `choices` that saves the most copying.
    fn best(&self, interval: &Interval, choices: RegSet) -> Option<Reg> {
        const FOLLOWED: usize = 4;
        if choices.is_empty() {
            return None;
        }
        let mut best = None::<(Reg, f32)>;
        let mut consider = |value, weight: f32| {
            let reg = self.register_of(value).filter(|&reg| choices.contains(reg));
            if let Some(reg) = reg.filter(|_| best.is_none_or(|best| weight > best.1)) {
                best = Some((reg, weight));
            }
        };
        for &(partner, weight) in &interval.partners {
            consider(partner, weight);
            if self.register_of(partner).is_none() {
                let further = self.intervals[partner].partners.iter().take(FOLLOWED);
                further
                    .for_each(|&(next, next_weight)| consider(next, weight.min(next_weight) / 2.0));
            }
        }
        let first_of = |set: RegSet| {
            self.traits.allocation_order.iter().copied().find(|&reg| set.contains(reg))
        };
        if let Some((reg, _)) = best {
            return Some(reg);
        }
        let volatile = choices.without(self.traits.convention.callee_saved);
        let unclaimed =
            if interval.spans_blocks { volatile.without(self.spoken_for) } else { volatile };
        let fallbacks = [unclaimed, volatile, choices.intersection(self.used), choices];
        fallbacks.into_iter().find(|set| !set.is_empty()).and_then(first_of)
    }

    fn give(&mut self, value: VReg, interval: &'a Interval, choice: Choice) {
        let (Choice::Safe(reg) | Choice::Exposed(reg)) = choice;
        for range in &interval.ranges {
            self.busy[range.start as usize..range.end as usize]
                .iter_mut()
                .for_each(|busy| busy.insert(reg));
            if let Choice::Exposed(_) = choice {
                let exposed = self.calls_in(range).filter(|call| call.clobbers.contains(reg));
                self.assignment.saves.extend(exposed.map(|call| (call.step(), value)));
            }
        }
        self.assignment.registers[value.index()] = Some(reg);
        self.used.insert(reg);
    }
}
