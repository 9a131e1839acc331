//! Follows every path through a method, carrying the stack's types until they settle.
//!
//! An error ends its own path and no other, so one run reports each independent mistake. Only
//! code that can be reached is judged, as in .NET.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::effects::Effect;
use super::{
    Body, Flaw, HandlerKind, InstrId, Invalid, MAX_INSTRUCTIONS, Op, Problem, RegionKind, Stack,
    StackType,
};
use crate::types::Types;

/// How many errors, and how many warnings, are kept for one method.
const MAX_PROBLEMS: usize = 100;

pub(super) fn run(types: &Types, mut body: Body) -> Result<Body, Invalid> {
    mark_block_starts(&mut body);
    body.stacks.reserve(body.instructions.len());
    let mut flow = Flow {
        types,
        first_arrival: vec![0; body.instructions.len()],
        size: body.instructions.len(),
        body,
        pending: BinaryHeap::new(),
        errors: BTreeMap::new(),
        warnings: BTreeMap::new(),
    };
    match check_variables(types, &flow.body) {
        Ok(()) => flow.enter(InstrId(0), None),
        Err(flaw) => return Err(Problem::new(None, flaw).into()),
    }
    while let Some(Reverse(start)) = flow.pending.pop() {
        if flow.pending.peek() == Some(&Reverse(start)) {
            continue;
        }
        flow.walk_block(start);
        if flow.size > MAX_INSTRUCTIONS {
            return Err(Problem::new(None, Flaw::TooLarge).into());
        }
    }
    let Flow { mut body, errors, warnings, .. } = flow;
    body.warnings = warnings.into_values().collect();
    if errors.is_empty() {
        return Ok(body);
    }
    Err(Invalid { errors: errors.into_values().collect(), partial: Some(body.into()) })
}

fn check_variables(types: &Types, body: &Body) -> Result<(), Flaw> {
    if body.instructions.is_empty() {
        return Err(Flaw::NoInstructions);
    }
    let locals = body.locals.iter().map(|local| local.ty);
    let mut variables = body.args.iter().copied().chain(locals);
    types.check(body.result)?;
    variables.try_for_each(|ty| super::effects::check_value_type(types, ty))
}

fn mark_block_starts(body: &mut Body) {
    let (instructions, mut follows_jump) = (&mut body.instructions, true);
    for index in 0..instructions.len() {
        instructions[index].starts_block |= follows_jump;
        let op = &instructions[index].op;
        let targets = op.targets().len();
        follows_jump = targets > 0 || !op.falls_through();
        for edge in 0..targets {
            let target = instructions[index].op.targets()[edge];
            instructions[target.index()].starts_block = true;
        }
    }
}

struct Flow<'a> {
    types: &'a Types,
    body: Body,
    /// May hold a block more than once.
    pending: BinaryHeap<Reverse<InstrId>>,
    /// For each block, the offset of the instruction that first led to it.
    first_arrival: Vec<u32>,
    /// As [`MAX_INSTRUCTIONS`] counts it.
    size: usize,
    errors: BTreeMap<InstrId, Problem>,
    warnings: BTreeMap<InstrId, Problem>,
}

impl Flow<'_> {
    /// Starts a path at the method's entry or at a handler's.
    fn enter(&mut self, start: InstrId, exception: Option<StackType>) {
        if self.body[start].stack.is_none() {
            let stack =
                exception.map_or(Stack::EMPTY, |ty| self.body.stacks.push(Stack::EMPTY, ty));
            self.body.instructions[start.index()].stack = Some(stack);
            self.first_arrival[start.index()] = self.body[start].offset;
            self.pending.push(Reverse(start));
        }
    }

    fn enter_handlers_of(&mut self, block: InstrId) {
        let regions = &self.body.regions;
        if self.body[block].region.is_none() {
            return;
        }
        let around = regions.outward(self.body[block].region);
        let tries =
            around.filter(|region| region.kind == RegionKind::Try && region.range.start == block);
        let clauses: Vec<_> = tries.map(|region| regions[region.clause].clone()).collect();
        for clause in clauses {
            let exception = match clause.kind {
                HandlerKind::Catch(ty) => Some(StackType::Object(ty)),
                HandlerKind::Filter(_) => Some(StackType::Object(self.types.object())),
                HandlerKind::Finally | HandlerKind::Fault => None,
            };
            if let HandlerKind::Filter(filter) = clause.kind {
                self.enter(filter, exception);
            }
            self.enter(clause.handler.start, exception);
        }
    }

    fn walk_block(&mut self, start: InstrId) {
        self.enter_handlers_of(start);
        let mut at = start;
        while let Some(after) = self.step(at) {
            let op = &self.body[at].op;
            let falls_through = op.falls_through();
            for index in 0..op.targets().len() {
                self.arrive(at, self.body[at].op.targets()[index], after);
            }
            match self.body.instructions.get_mut(at.next().index()) {
                _ if !falls_through => return,
                None => return self.fail(at, Flaw::RunsPastEnd),
                Some(next) if next.starts_block => return self.arrive(at, at.next(), after),
                Some(next) => next.stack = Some(after),
            }
            at = at.next();
        }
    }

    /// The stack after an instruction, unless the instruction is in error.
    fn step(&mut self, at: InstrId) -> Option<Stack> {
        let mut effect = Effect::new(self.types, &self.body, at);
        let outcome = effect.apply();
        let (remaining, warning) = effect.finish();
        if let Some(flaw) = warning.filter(|_| self.warnings.len() < MAX_PROBLEMS) {
            self.warnings.insert(at, self.problem(at, flaw));
        }
        let pushed = outcome.map_err(|flaw| self.fail(at, flaw)).ok()?;
        self.body.instructions[at.index()].pushed = pushed;
        let after = pushed.map_or(remaining, |ty| self.body.stacks.push(remaining, ty));
        let (depth, limit) = (self.body.stacks.depth(after), self.body.max_stack);
        if depth > limit {
            self.fail(at, Flaw::Overflow { depth, limit });
            return None;
        }
        Some(after)
    }

    fn problem(&self, at: InstrId, flaw: Flaw) -> Problem {
        let stack = Some(self.body.stack_before(at));
        Problem { stack, ..Problem::new(Some(self.body[at].offset), flaw) }
    }

    fn fail(&mut self, at: InstrId, flaw: Flaw) {
        if self.errors.len() < MAX_PROBLEMS {
            self.errors.insert(at, self.problem(at, flaw));
        }
    }

    fn arrive(&mut self, source: InstrId, target: InstrId, stack: Stack) {
        let exited = self.body.regions.exited(self.body[source].region, target).count();
        self.size += self.body.stacks.depth(stack) as usize + exited;
        if self.size > MAX_INSTRUCTIONS {
            return;
        }
        if let Err(flaw) = self.check_regions(source, target, stack) {
            return self.fail(source, flaw);
        }
        let merged = match self.body[target].stack {
            None => {
                self.first_arrival[target.index()] = self.body[source].offset;
                stack
            }
            Some(known) => match self.join(known, stack) {
                Ok(merged) if merged == known => return,
                Ok(merged) => merged,
                Err(_) if self.errors.len() >= MAX_PROBLEMS => return,
                Err(flaw) => {
                    let first =
                        (self.first_arrival[target.index()], self.body.stacks.to_vec(known));
                    let paths =
                        vec![first, (self.body[source].offset, self.body.stacks.to_vec(stack))];
                    let problem = Problem::new(Some(self.body[target].offset), flaw);
                    self.errors.insert(target, Problem { paths, ..problem });
                    return;
                }
            },
        };
        self.body.instructions[target.index()].stack = Some(merged);
        self.pending.push(Reverse(target));
    }

    fn check_regions(&self, source: InstrId, target: InstrId, stack: Stack) -> Result<(), Flaw> {
        let (from, to) = (self.body[source].region, self.body[target].region);
        if from == to {
            return Ok(());
        }
        let regions = &self.body.regions;
        let is_leave = matches!(self.body[source].op, Op::Leave(_));
        regions.check_transfer((source, from), (target, to), is_leave)?;
        if stack != Stack::EMPTY && regions.exited(to, source).next().is_some() {
            return Err(Flaw::StackAtTry);
        }
        Ok(())
    }

    /// Gives `known` itself if nothing changes.
    fn join(&mut self, known: Stack, arriving: Stack) -> Result<Stack, Flaw> {
        let stacks = &mut self.body.stacks;
        let (first, second) = (stacks.depth(known), stacks.depth(arriving));
        if first != second {
            return Err(Flaw::DepthsDiffer(first, second));
        }
        let (mut base, mut other, mut joined, mut changed) = (known, arriving, Vec::new(), false);
        while base != other
            && let (Some((a, below_a)), Some((b, below_b))) = (stacks.pop(base), stacks.pop(other))
        {
            let ty = a
                .join(b, self.types)
                .ok_or_else(|| Flaw::SlotsDiffer(a.name(self.types), b.name(self.types)))?;
            changed |= ty != a;
            joined.push(ty);
            (base, other) = (below_a, below_b);
        }
        Ok(if changed {
            joined.iter().rfold(base, |below, &ty| stacks.push(below, ty))
        } else {
            known
        })
    }
}
