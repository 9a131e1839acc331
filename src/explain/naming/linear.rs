//! Sums of multiples, which is what addresses are and what compilers make of products.
//!
//! `lea ecx, [rcx+2*rcx]` and then `add ecx, ecx` is `x * 6`. A stepping pointer is its start plus
//! a multiple of the loop's counter.

use smallvec::SmallVec;

use super::induction::{Measure, Start};
use super::{Named, Namer, Want};
use crate::asm::Op;
use crate::explain::flow::{Kind, ValueId};
use crate::listing::{Binary, Runtime, Term, Unary, Variable};

const MAX_TERMS: usize = 6;

#[derive(Clone, Debug, Default)]
pub(super) struct Linear {
    pub terms: SmallVec<[(Measure, i64); 3]>,
    pub constant: i64,
}

/// How far down a sum is taken apart.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// Through every value that has no name.
    Deep,
    /// Only through what one instruction worked out.
    Instruction(Option<u32>),
}

impl Namer<'_> {
    pub(super) fn linear(&self, value: ValueId, reach: Reach, is_address: bool) -> Linear {
        let mut gatherer =
            Gatherer { namer: self, sum: Linear::default(), reach, is_address, steps_left: 24 };
        gatherer.take_apart(value, 1);
        gatherer.sum.terms.retain(|(_, factor)| *factor != 0);
        gatherer.sum
    }

    /// Whether it multiplies by a constant in a way that reads best as a product.
    pub(super) fn is_scaling(&self, value: ValueId) -> bool {
        let values = self.values();
        let Some((op, &[scaled, factor])) = values.operation(value) else { return false };
        let is_product = || {
            let inner = self.linear(scaled, Reach::Deep, false);
            self.variable(scaled).is_none()
                && matches!(inner.terms[..], [(_, 2..)])
                && inner.constant == 0
        };
        values.constant(factor).is_some_and(|it| it <= 0xFFFF) && (op == Op::Mul || is_product())
    }

    /// An addition, a subtraction or a stepping value: as an address if it is one.
    pub(super) fn sum(&self, value: ValueId) -> Option<Named> {
        let bytes = self.values()[value].bytes;
        let is_word = i64::from(bytes) == self.study.code.word();
        if is_word && let Some(address) = self.address(value).filter(|it| it.ty.is_some()) {
            return Some(address);
        }
        let spell = |reach| {
            let sum = self.linear(value, reach, false);
            if sum.terms.iter().any(|&(it, _)| it == Measure::Value(value)) {
                return None;
            }
            self.spell(&sum, bytes, false)
        };
        self.best_of(value, spell, |it| &it.term)
    }

    /// Takes a value apart deeply, unless stopping at its own instruction's operands reads better.
    pub(super) fn best_of<T>(
        &self,
        value: ValueId,
        make: impl Fn(Reach) -> Option<T>,
        term: impl Fn(&T) -> &Term,
    ) -> Option<T> {
        let deep = make(Reach::Deep);
        let flaws = |it: &T| term(it).registers() + 2 * (term(it).width() / 64);
        if deep.as_ref().is_some_and(|it| flaws(it) == 0) {
            return deep;
        }
        let shallow = make(Reach::Instruction(self.values()[value].maker));
        let is_raw = |it: &T| matches!(term(it), Term::Memory(_));
        shallow.into_iter().chain(deep).min_by_key(|it| (flaws(it), is_raw(it)))
    }

    pub(super) fn measure(&self, measure: Measure, is_index: bool) -> Option<Named> {
        match measure {
            Measure::Value(value) if is_index => self.unwidened(value),
            Measure::Value(value) => Some(self.as_integer(self.scalar(value, Want::Number)?)),
            Measure::Variable(var) => self.whole(Variable::Il(var)),
            Measure::Turn => Some(Named::untyped(Term::Runtime(Runtime::Turn))),
        }
    }

    pub(super) fn spell(&self, sum: &Linear, bytes: u8, is_index: bool) -> Option<Named> {
        let mut terms = sum.terms.clone();
        let constant = crate::explain::flow::sign_extended(sum.constant as u64, bytes);
        let number = |value: i64| self.constant(value.unsigned_abs(), 8, Want::Number).term;
        // `n - i` reads better than `-i + n`, and `5 - i` than `-i + 5`.
        if let Some(first) = terms.iter().position(|&(_, factor)| factor > 0) {
            terms[..=first].rotate_right(1);
        }
        let leads_with_constant =
            terms.first().is_none_or(|&(_, factor)| factor < 0 && constant > 0);
        let mut whole =
            leads_with_constant.then(|| self.constant(constant as u64, 8, Want::Number).term);
        let mut ty = None;
        for (measure, factor) in terms {
            let named = self.measure(measure, is_index)?;
            let own = self.promoted(named.own_type());
            let size = |it: Option<_>| self.types().zip(it).map(|(types, ty)| types.size_of(ty));
            ty = if size(own) > size(ty) { own } else { ty };
            let part = match factor.unsigned_abs() {
                1 => named.term,
                _ => Term::binary(Binary::Multiply, named.term, number(factor)),
            };
            whole = Some(match whole {
                None if factor < 0 => Term::Unary(Unary::Negate, Box::new(part)),
                None => part,
                Some(so_far) => plus(so_far, part, factor),
            });
        }
        let mut term = whole?;
        if constant != 0 && !leads_with_constant {
            term = plus(term, number(constant), constant);
        }
        Some(Named { term, ty })
    }
}

fn plus(left: Term, right: Term, sign: i64) -> Term {
    Term::binary(if sign < 0 { Binary::Subtract } else { Binary::Add }, left, right)
}

struct Gatherer<'a> {
    namer: &'a Namer<'a>,
    sum: Linear,
    reach: Reach,
    is_address: bool,
    steps_left: u32,
}

impl Gatherer<'_> {
    fn add(&mut self, value: ValueId, factor: i64) {
        let namer = self.namer;
        let values = namer.values();
        let is_open = match self.reach {
            Reach::Deep => self.steps_left > 0 && self.sum.terms.len() < MAX_TERMS,
            Reach::Instruction(maker) => maker.is_some() && values[value].maker == maker,
        };
        let is_literal = matches!(values[value].kind, Kind::Constant(_))
            && values[value].maker == Some(namer.at as u32);
        let has_name = || {
            namer.variable(value).is_some()
                || namer.study.roles.meanings.contains_key(&values.origin(value))
                || namer.study.idioms.results.contains_key(&value)
        };
        if is_literal || (is_open || values.constant(value).is_some()) && !has_name() {
            self.take_apart(value, factor);
        } else {
            self.add_measure(Measure::Value(value), factor);
        }
    }

    fn take_apart(&mut self, value: ValueId, factor: i64) {
        let values = self.namer.values();
        self.steps_left = self.steps_left.saturating_sub(1);
        // A large constant may be an address, which is then what the rest counts from.
        if let Some(constant) =
            values.signed_constant(value).filter(|it| it.unsigned_abs() >> 32 == 0)
        {
            self.sum.constant = self.sum.constant.wrapping_add(constant.wrapping_mul(factor));
            return;
        }
        let scale =
            |by: ValueId| values.signed_constant(by).filter(|it| it.unsigned_abs() >> 32 == 0);
        match values.operation(value) {
            _ if self.namer.is_relocation(value) => self.add_measure(Measure::Value(value), factor),
            Some((op @ (Op::Add | Op::Sub), &[left, right])) => {
                self.add(left, factor);
                self.add(right, if op == Op::Add { factor } else { factor.wrapping_neg() });
            }
            Some((Op::Neg, &[inner])) => self.add(inner, factor.wrapping_neg()),
            Some((Op::Mul, &[inner, by])) if scale(by).is_some() => {
                self.scale(inner, factor, scale(by).unwrap_or(1))
            }
            Some((Op::ShiftLeft, &[inner, by]))
                if self.is_product(value) && scale(by).is_some_and(|it| (0..31).contains(&it)) =>
            {
                self.scale(inner, factor, 1 << scale(by).unwrap_or(0));
            }
            // RyuJIT takes `i * 3` for a 12-byte element in 32 bits, and widens it afterwards.
            Some((Op::Extend { .. }, &[inner])) if self.is_address && values[inner].bytes == 4 => {
                self.add(inner, factor)
            }
            _ if self.add_as_steps(value, factor) => {}
            _ => self.add_measure(Measure::Value(value), factor),
        }
    }

    /// A shift within an address, or of a product, is a product. Elsewhere the source had a shift.
    fn is_product(&self, shift: ValueId) -> bool {
        let operand = self.namer.values().operation(shift).map(|(_, operands)| operands[0]);
        let is_sum = |it| matches!(self.namer.values().operation(it), Some((Op::Add | Op::Mul, _)));
        self.is_address || operand.is_some_and(|it| is_sum(it) && self.namer.variable(it).is_none())
    }

    /// `(a + b) * 4` is multiplied out only in an address.
    fn scale(&mut self, inner: ValueId, factor: i64, by: i64) {
        let before = std::mem::take(&mut self.sum);
        self.add(inner, factor.wrapping_mul(by));
        let parts = std::mem::replace(&mut self.sum, before);
        if !self.is_address && parts.terms.len() + usize::from(parts.constant != 0) > 1 {
            return self.add_measure(Measure::Value(inner), factor.wrapping_mul(by));
        }
        self.sum.constant = self.sum.constant.wrapping_add(parts.constant);
        parts.terms.into_iter().for_each(|(measure, factor)| self.add_measure(measure, factor));
    }

    /// A stepping value is its start, and so many steps of the loop's counter.
    fn add_as_steps(&mut self, value: ValueId, factor: i64) -> bool {
        let study = self.namer.study;
        let blocks = &study.code.blocks;
        let join = self.namer.values().origin(value);
        let Some(induction) = study.inductions.get(&join).filter(|_| self.reach == Reach::Deep)
        else {
            return false;
        };
        let Some(yardstick) = study.yardsticks[induction.of_loop.0 as usize].get() else {
            return false;
        };
        let here = blocks.holding(self.namer.at);
        let is_clear = match yardstick.measure {
            // A bare counter reads better as its register than as so many turns.
            Measure::Turn => {
                self.is_address && blocks[here].innermost_loop == Some(induction.of_loop)
            }
            measure => measure != Measure::Value(join) && blocks.is_in(here, induction.of_loop),
        };
        if !is_clear
            || induction.counts_down
            || induction.step.checked_rem(yardstick.step) != Some(0)
        {
            return false;
        }
        let ratio = factor.wrapping_mul(induction.step / yardstick.step);
        self.add(induction.start, factor);
        self.add_measure(yardstick.measure, ratio);
        match yardstick.start {
            Start::Constant(start) => {
                self.sum.constant = self.sum.constant.wrapping_sub(start.wrapping_mul(ratio))
            }
            Start::Value(start) => self.add(start, ratio.wrapping_neg()),
        }
        true
    }

    fn add_measure(&mut self, measure: Measure, factor: i64) {
        let values = self.namer.values();
        let is_same = |other: Measure| match (measure, other) {
            (Measure::Value(a), Measure::Value(b)) if self.is_address => {
                values.origin(a) == values.origin(b)
            }
            _ => measure == other,
        };
        match self.sum.terms.iter_mut().find(|(other, _)| is_same(*other)) {
            Some((_, total)) => *total = total.wrapping_add(factor),
            None => self.sum.terms.push((measure, factor)),
        }
    }
}
