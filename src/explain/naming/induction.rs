//! Values that step by the same amount on each turn of a loop.
//!
//! An optimiser may turn `values[i]` into a pointer that steps, count the turns down, and drop `i`.
//! All of these are the same count of turns in other units, so any one gives the others.

use rustc_hash::FxHashMap;

use crate::asm::{Op, Relation};
use crate::explain::blocks::LoopId;
use crate::explain::code::Code;
use crate::explain::flow::{Kind, ValueId, Values};
use crate::explain::roles::comparison;
use crate::il::Var;

/// A join at a loop's header.
#[derive(Clone, Copy, Debug)]
pub(in crate::explain) struct Induction {
    pub of_loop: LoopId,
    pub start: ValueId,
    pub step: i64,
    /// What the back edges bring.
    pub next: ValueId,
    /// Whether it steps down to zero, and the loop ends there.
    pub counts_down: bool,
}

/// What a loop's other stepping values are given in terms of.
#[derive(Clone, Copy, Debug)]
pub(super) struct Yardstick {
    pub measure: Measure,
    pub start: Start,
    pub step: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Measure {
    /// A join that a variable holds.
    Value(ValueId),
    /// A variable of the IL that the code does without.
    Variable(Var),
    /// How many turns have been made.
    Turn,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Start {
    Constant(i64),
    Value(ValueId),
}

/// By the join.
pub(super) fn find(code: &Code) -> FxHashMap<ValueId, Induction> {
    let values = code.values();
    let mut inductions = FxHashMap::default();
    for join in values.ids() {
        let Kind::Join(header) = values[join].kind else { continue };
        let Some(of_loop) =
            code.blocks[header].innermost_loop.filter(|&id| code.blocks[id].header == header)
        else {
            continue;
        };
        let only_from = |is_inside: bool| {
            let inputs = values.inputs(join).iter();
            let mut inputs =
                inputs.filter(|(from, _)| code.blocks.is_in(*from, of_loop) == is_inside);
            let &(_, first) = inputs.next()?;
            inputs.all(|&(_, it)| values.origin(it) == values.origin(first)).then_some(first)
        };
        if let Some((start, next)) = only_from(false).zip(only_from(true))
            && let Some(step) = distance(values, next, join).filter(|&it| it != 0)
        {
            let next = values.origin(next);
            let counts_down = step == -1 && ends_at_zero(code, of_loop, next);
            inductions.insert(join, Induction { of_loop, start, step, next, counts_down });
        }
    }
    inductions
}

/// The constant that `value` is more than `from`, if it is made from that by adding constants.
pub(super) fn distance(values: &Values, value: ValueId, from: ValueId) -> Option<i64> {
    let mut value = values.origin(value);
    let mut total = 0i64;
    for _ in 0..8 {
        if value == values.origin(from) {
            return Some(total);
        }
        let (op @ (Op::Add | Op::Sub), &[rest, amount]) = values.operation(value)? else {
            return None;
        };
        let amount = values.signed_constant(amount)?;
        total =
            if op == Op::Add { total.checked_add(amount)? } else { total.checked_sub(amount)? };
        value = values.origin(rest);
    }
    None
}

fn ends_at_zero(code: &Code, id: LoopId, next: ValueId) -> bool {
    let values = code.values();
    let Some(maker) = values.maker(next) else { return false };
    let branch = code.last_of(code.blocks.holding(maker));
    let Some((relation, _, left, right)) = comparison(code, branch, true) else { return false };
    let [taken, passed] = code.ways_from(branch);
    let at_zero = match relation {
        Relation::Equal => taken,
        Relation::NotEqual => passed,
        _ => return false,
    };
    values.origin(left) == next
        && values.constant(right) == Some(0)
        && at_zero.is_some_and(|block| !code.blocks.is_in(block, id))
}
