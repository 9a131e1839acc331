//! What the branches and checks on the way here say about values.

use super::table::{Meaning, Table, Value};
use crate::il::{Condition, Relation};
use crate::jit::ir::{Arith, Op, Ty};
use crate::jit::opt::fold::holds;

/// Only the latest facts about a value are searched, which keeps the pass linear.
const RECALLED: usize = 8;
/// No array or string is longer.
const MAX_LENGTH: i64 = 0x7FFF_FFC7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fact {
    /// The value stands in this relation to another.
    Is(Condition, Value),
    Dereferenced,
    /// An array was made with this length.
    IsLength,
}

/// Whether `a ? b` being true makes `a ? b` true for the second condition too.
fn implies(known: Condition, asked: Condition) -> bool {
    use Relation::*;
    let same_sign = known.unsigned == asked.unsigned;
    match (known.relation, asked.relation) {
        (Eq, Eq | Le | Ge) | (Ne | Lt | Gt, Ne) => true,
        (Lt, Lt | Le) | (Gt, Gt | Ge) | (Le, Le) | (Ge, Ge) => same_sign,
        _ => false,
    }
}

impl Table {
    pub fn facts(&self, value: Value) -> impl Iterator<Item = Fact> {
        self.all_facts(value).take(RECALLED)
    }

    pub fn relations(&self, value: Value) -> impl Iterator<Item = (Condition, Value)> {
        self.facts(value).filter_map(|fact| match fact {
            Fact::Is(condition, other) => Some((condition, other)),
            _ => None,
        })
    }

    pub fn learn(&mut self, condition: Condition, left: Value, right: Value) {
        for (value, fact) in
            [(left, Fact::Is(condition, right)), (right, Fact::Is(condition.swapped(), left))]
        {
            if self.as_constant(value).is_none() {
                self.add_fact(value, fact);
            }
        }
    }

    pub fn knows(&self, condition: Condition, left: Value, right: Value) -> bool {
        self.relations(left).any(|(known, other)| other == right && implies(known, condition))
    }

    /// The outcome of a comparison of integers, if it is known.
    pub fn decide(&self, condition: Condition, left: Value, right: Value) -> Option<bool> {
        let is_equality = matches!(condition.relation, Relation::Eq | Relation::Ne);
        if left == right {
            return Some(holds(condition, Ty::Long, 0, 0));
        }
        if is_equality && self.as_int(right) == Some(0) && self.non_null_proof(left).is_some() {
            return Some(condition.relation == Relation::Ne);
        }
        [true, false].into_iter().find(|&outcome| {
            self.knows(if outcome { condition } else { condition.negated(false) }, left, right)
        })
    }

    /// The outcome of comparing an int32 with a constant, if all that it can be agree.
    pub fn decide_by_range(&self, condition: Condition, left: Value, right: Value) -> Option<bool> {
        let (constant, (least, most)) = (self.as_int(right)?, self.range(left));
        let [low, high] = [least, most].map(|end| holds(condition, Ty::Int, end, constant));
        let is_steady = match condition.relation {
            Relation::Eq | Relation::Ne => least == most || !(least..=most).contains(&constant),
            _ => least >= 0 || !condition.unsigned,
        };
        (least <= most && is_steady && low == high).then_some(low)
    }

    /// C# tests `a.Length` for zero as a native int, but it is the int32 that checks ask about.
    pub fn narrow_zero_test(
        &mut self,
        condition: Condition,
        left: Value,
        right: Value,
    ) -> (Value, Value) {
        let ignores_sign =
            condition.unsigned || matches!(condition.relation, Relation::Eq | Relation::Ne);
        match self[left].meaning {
            Meaning::Widened(narrow) if ignores_sign && self.as_int(right) == Some(0) => {
                (narrow, self.constant(Op::Int(0), Ty::Int))
            }
            _ => (left, right),
        }
    }

    fn object_of(&self, mut pointer: Value) -> Value {
        while let Meaning::Inside(outer) = self[pointer].meaning {
            pointer = outer;
        }
        pointer
    }

    pub fn dereferenced(&mut self, pointer: Value) {
        self.add_fact(self.object_of(pointer), Fact::Dereferenced);
    }

    /// Why the pointer is not null, if that is known.
    pub fn non_null_proof(&self, pointer: Value) -> Option<&'static str> {
        let object = self.object_of(pointer);
        if let Meaning::NonNull(reason) = self[object].meaning {
            return Some(reason);
        }
        self.facts(object).find_map(|fact| match fact {
            Fact::Dereferenced => Some("an earlier access would have thrown"),
            Fact::Is(condition, other)
                if self.as_int(other) == Some(0)
                    && implies(condition, Condition::signed(Relation::Ne)) =>
            {
                Some("it was compared with null on the way here")
            }
            _ => None,
        })
    }

    pub fn is_length(&self, value: Value) -> bool {
        matches!(self[value].meaning, Meaning::Length)
            || self.facts(value).any(|fact| fact == Fact::IsLength)
    }

    /// The least and the most that an int32 can be, leaving other values' facts aside.
    fn own_range(&self, value: Value) -> (i64, i64) {
        match self[value].meaning {
            Meaning::Constant(..) => {
                self.as_int(value).map_or((i64::MIN, i64::MAX), |constant| (constant, constant))
            }
            Meaning::UpTo(most) => (0, most),
            _ if self.is_length(value) => (0, MAX_LENGTH),
            _ => (i32::MIN.into(), i32::MAX.into()),
        }
    }

    /// The least and the most that an int32 can be here.
    pub fn range(&self, value: Value) -> (i64, i64) {
        self.narrow(value, self.own_range(value))
    }

    /// The least that a length can be here, if it is not negative.
    pub fn least_length(&self, length: Value) -> i64 {
        let (least, most) = self.own_range(length);
        self.narrow(length, (least.max(0), most)).0
    }

    fn narrow(&self, value: Value, (mut least, mut most): (i64, i64)) -> (i64, i64) {
        for (Condition { relation, unsigned }, other) in self.relations(value) {
            let (other_least, other_most) = self.own_range(other);
            match relation {
                Relation::Eq => (least, most) = (least.max(other_least), most.min(other_most)),
                Relation::Ne if (other_least, other_most) == (least, least) => least += 1,
                Relation::Lt | Relation::Le if !unsigned || other_least >= 0 => {
                    most = most.min(other_most - i64::from(relation == Relation::Lt));
                    least = if unsigned { least.max(0) } else { least };
                }
                Relation::Gt | Relation::Ge if !unsigned || least >= 0 => {
                    least = least.max(other_least + i64::from(relation == Relation::Gt));
                }
                _ => {}
            }
        }
        (least, most)
    }

    /// What the result of arithmetic is known to be, given what holds here.
    pub fn meaning_of(&self, op: Arith, ty: Ty, left: Value, right: Value) -> Meaning {
        let constant = self.as_int(right);
        match (op, constant) {
            (Arith::Add, Some(0..0x800)) if ty == Ty::ByRef => Meaning::Inside(left),
            _ if ty != Ty::Int => Meaning::Opaque,
            (Arith::Add | Arith::Sub, Some(constant)) => {
                let (step, (least, most)) =
                    (if op == Arith::Add { constant } else { -constant }, self.range(left));
                let wraps =
                    i32::try_from(least + step).is_err() || i32::try_from(most + step).is_err();
                if wraps {
                    Meaning::WrappingOffset(left, step)
                } else {
                    Meaning::Offset(left, step)
                }
            }
            (Arith::And, Some(mask @ 0..)) => Meaning::UpTo(mask),
            (Arith::Rsz, Some(shift @ 1..32)) => Meaning::UpTo((u32::MAX >> shift).into()),
            (Arith::UMod, Some(divisor @ 1..)) => Meaning::UpTo(divisor - 1),
            (Arith::UMod, None) => Meaning::RemainderOf(right),
            _ => Meaning::Opaque,
        }
    }
}
