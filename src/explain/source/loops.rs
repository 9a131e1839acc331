//! The loops of the IL, and the variables that count their turns.

use std::ops::RangeInclusive;

use super::{Il, StatementId};
use crate::il::{BinaryOp, InstrId, Op, Var};

/// A longer loop is not searched for counters, which bounds the work for deep nests.
const MAX_SEARCHED: u32 = 2000;

pub(in crate::explain) struct SourceLoop {
    /// From where it repeats to the last branch back.
    pub statements: RangeInclusive<StatementId>,
    /// 1 for an outermost loop.
    pub depth: usize,
    pub counters: Vec<Counter>,
}

/// A variable that changes by the same amount once on each turn.
#[derive(Clone, Copy, Debug)]
pub(in crate::explain) struct Counter {
    pub var: Var,
    pub step: i64,
    /// Its value on the first turn, if that is a constant.
    pub start: Option<i64>,
}

pub(super) fn find(il: &Il) -> Vec<SourceLoop> {
    let mut spans: Vec<(InstrId, InstrId)> = Vec::new();
    for (id, instruction) in il.body.reachable() {
        spans.extend(instruction.op.targets().iter().filter(|&&to| to <= id).map(|&to| (to, id)));
    }
    spans.sort_unstable_by_key(|&(start, end)| (start, std::cmp::Reverse(end)));
    spans.dedup_by_key(|&mut (start, _)| start);
    let mut loops = Vec::new();
    let mut open: Vec<InstrId> = Vec::new();
    for (start, end) in spans {
        while open.pop_if(|outer_end| *outer_end < start).is_some() {}
        open.push(end);
        loops.push(SourceLoop {
            statements: il.statement_of(start)..=il.statement_of(end),
            depth: open.len(),
            counters: if end.0 - start.0 <= MAX_SEARCHED {
                counters(il, start, end)
            } else {
                Vec::new()
            },
        });
    }
    loops
}

fn counters(il: &Il, start: InstrId, end: InstrId) -> Vec<Counter> {
    let all = || (start.0..=end.0).map(InstrId);
    let statements = il.statement_of(start)..StatementId(il.statement_of(end).0 + 1);
    let mut counters = Vec::new();
    for store in all() {
        let &Op::Store(var) = il.op(store) else { continue };
        let Some(step) = step_of(il, store, var) else { continue };
        // Nothing in the loop may jump over the step, or back to before it but for the next turn.
        let skips_or_repeats = |from: InstrId| {
            let is_wrong = |&to: &InstrId| {
                let repeats = from > store && to > start && to <= store;
                let cuts_turn_short = from < store && to == start;
                from < store && to > store && to <= end || repeats || cuts_turn_short
            };
            il.op(from).targets().iter().any(is_wrong)
        };
        let own = Some(il.statement_of(store));
        if !il.changes_within(var, statements.clone(), own) && !all().any(skips_or_repeats) {
            counters.push(Counter { var, step, start: value_before(il, start, var) });
        }
    }
    counters
}

fn constant(il: &Il, id: InstrId) -> Option<i64> {
    match *il.op(id) {
        Op::Int32(value) => Some(value.into()),
        Op::Int64(value) => Some(value),
        Op::Convert(_) => constant(il, il.operand(id, 0)?).filter(|it| (0..128).contains(it)),
        _ => None,
    }
}

/// `c`, for `var = var + c`.
fn step_of(il: &Il, store: InstrId, var: Var) -> Option<i64> {
    let sum = il.operand(store, 0)?;
    let amount = constant(il, il.operand(sum, 1)?).filter(|&it| it != 0)?;
    match il.op(sum) {
        _ if *il.op(il.operand(sum, 0)?) != Op::Load(var) => None,
        Op::Binary(BinaryOp::Add) => Some(amount),
        Op::Binary(BinaryOp::Sub) => amount.checked_neg(),
        _ => None,
    }
}

/// The constant that the straight code before a loop stores in a variable.
fn value_before(il: &Il, start: InstrId, var: Var) -> Option<i64> {
    for id in (0..start.0).rev().take(64).map(InstrId) {
        match *il.op(id) {
            Op::Store(stored) if stored == var => return constant(il, il.operand(id, 0)?),
            Op::AddressOf(taken) if taken == var => return None,
            _ if il.body[id].starts_block => return None,
            _ => {}
        }
    }
    None
}

impl Il<'_> {
    /// The innermost loop that has all these statements.
    pub fn loop_around(&self, first: StatementId, last: StatementId) -> Option<&SourceLoop> {
        let started =
            &self.loops[..self.loops.partition_point(|it| *it.statements.start() <= first)];
        started.iter().rev().take(256).find(|it| *it.statements.end() >= last)
    }
}
