//! Sequences that compute one thing: a division or a remainder by a constant, and a saturating cast.
//!
//! Each compiler, instruction set and divisor has a sequence of its own, so divisions are not
//! matched by shape. If a value depends on just one other, it is run on the inputs where such
//! sequences go wrong, and is a division if it gives a division's results.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::asm::{Domain, Op};
use crate::explain::flow::{Kind, ValueId, Values, sign_extended};

const MAX_STEPS: usize = 18;

#[derive(Clone, Copy, Debug)]
pub(in crate::explain) enum Idiom {
    Division {
        dividend: ValueId,
        divisor: u64,
        is_signed: bool,
        is_remainder: bool,
    },
    /// Of a float to a signed integer.
    Cast(ValueId),
}

#[derive(Default)]
pub(in crate::explain) struct Idioms {
    /// By the result.
    pub results: FxHashMap<ValueId, Idiom>,
    /// The values on the way, each with the result that it leads to.
    pub steps: FxHashMap<ValueId, ValueId>,
}

impl Idioms {
    pub fn of(values: &Values) -> Idioms {
        let mut idioms = Idioms::default();
        // Whether a wide product or a signed shift lies a few steps below: it must, in a division.
        let mut hope = vec![0u8; values.len()];
        for value in values.ids() {
            let Some((op, operands)) = values.operation(value) else { continue };
            let is_large = |&it: &ValueId| values.constant(it).is_some_and(|it| it > 0xFF);
            let is_telling =
                matches!(op, Op::MulHigh { .. } | Op::ShiftRight { signed: true } | Op::Select)
                    || op == Op::Mul && operands.iter().any(is_large);
            let inherited = operands.iter().map(|it| hope[it.index()]).max().unwrap_or(0);
            hope[value.index()] = if is_telling { 8 } else { inherited.saturating_sub(1) };
            let may_end =
                matches!(op, Op::Add | Op::Sub | Op::ShiftRight { .. } | Op::MulHigh { .. });
            let found = match op {
                Op::Select => saturating_cast(values, value),
                _ if may_end && hope[value.index()] > 0 => idioms.division(values, value),
                _ => None,
            };
            if let Some((idiom, steps)) = found {
                let on_the_way =
                    steps.into_iter().filter(|it| *it != value && !idioms.results.contains_key(it));
                for step in on_the_way.collect::<Vec<_>>() {
                    idioms.steps.entry(step).or_insert(value);
                }
                idioms.results.insert(value, idiom);
            }
        }
        idioms
    }

    /// Walks down from the result. Wherever all that is left is one value, that may be the dividend.
    fn division(&self, values: &Values, result: ValueId) -> Option<(Idiom, Vec<ValueId>)> {
        let mut frontier = BTreeSet::from([result]);
        let mut steps = Vec::new();
        while steps.len() < MAX_STEPS {
            let value = frontier.pop_last()?;
            let (_, operands) = values.operation(value).filter(|_| values[value].bytes <= 8)?;
            steps.push(value);
            frontier.extend(operands.iter().filter(|&&it| values.constant(it).is_none()));
            let Some(&dividend) = frontier.first().filter(|_| frontier.len() == 1) else {
                continue;
            };
            let is_widened = matches!(values.operation(dividend), Some((Op::Extend { .. }, _)));
            let function = Function { values, steps: &steps, input: dividend };
            if !(is_widened && values[dividend].bytes == 8)
                && let Some(idiom) = function.as_division(self)
            {
                let operands =
                    steps.iter().flat_map(|&it| values.operation(it)).flat_map(|(_, all)| all);
                let is_magic = |it: &&ValueId| values.constant(**it).is_some_and(|it| it > 0xFFFF);
                let magic: Vec<_> =
                    operands.filter(is_magic).map(|&it| values.origin(it)).collect();
                steps.extend(magic);
                return Some((idiom, steps));
            }
        }
        None
    }
}

/// A value as a function of one other.
struct Function<'a> {
    values: &'a Values,
    /// From the result down.
    steps: &'a [ValueId],
    input: ValueId,
}

impl Function<'_> {
    fn bits(&self) -> u32 {
        8 * u32::from(self.values[self.input].bytes)
    }

    fn at(&self, input: i128, is_signed: bool) -> Option<i128> {
        let mut known = SmallVec::<[(ValueId, u64); MAX_STEPS + 1]>::new();
        known.push((self.input, input as u64 & u64::MAX >> (64 - self.bits())));
        for &step in self.steps.iter().rev() {
            let (op, operands) = self.values.operation(step)?;
            let operand = |&it: &ValueId| {
                let bits = known.iter().find(|(value, _)| *value == it).map(|&(_, bits)| bits);
                Some((bits.or_else(|| self.values.constant(it))?, self.values[it].bytes))
            };
            let operands: SmallVec<[_; 3]> = operands.iter().map(operand).collect::<Option<_>>()?;
            known.push((step, op.evaluate(self.values[step].bytes, &operands)?));
        }
        let &(result, bits) = known.last()?;
        Some(if is_signed {
            sign_extended(bits, self.values[result].bytes).into()
        } else {
            bits.into()
        })
    }

    fn as_division(&self, known: &Idioms) -> Option<Idiom> {
        let works = |&&it: &&ValueId| {
            !matches!(self.values.operation(it), Some((Op::Extend { .. } | Op::Truncate, _)))
        };
        let is_mere_shift = self.steps.iter().filter(works).count() == 1
            && matches!(self.values.operation(self.steps[0]), Some((Op::ShiftRight { .. }, _)));
        if self.bits() > 64 || is_mere_shift || self.at(0, false)? != 0 {
            return None;
        }
        let is_remainder = match self.at(1, false)? {
            0 => false,
            1 => true,
            _ => return None,
        };
        let divisors =
            if is_remainder { self.likely_moduli(known) } else { vec![self.first_nonzero()?] };
        for divisor in divisors.into_iter().filter(|&it| it > 1) {
            if let Some(is_signed) =
                [true, false].into_iter().find(|&it| self.divides(divisor, it, is_remainder))
            {
                return Some(Idiom::Division {
                    dividend: self.input,
                    divisor,
                    is_signed,
                    is_remainder,
                });
            }
        }
        None
    }

    /// A quotient first leaves zero at its divisor.
    fn first_nonzero(&self) -> Option<u64> {
        let mut range = 1..(1i128 << (self.bits() - 1)) - 1;
        while range.end - range.start > 1 {
            let middle = range.start.midpoint(range.end);
            if self.at(middle, false)? == 0 { range.start = middle } else { range.end = middle }
        }
        Some(range.end as u64)
    }

    /// A remainder is made from a quotient, or from a mask that shows the power of two.
    fn likely_moduli(&self, known: &Idioms) -> Vec<u64> {
        let mut moduli = Vec::new();
        for &step in self.steps {
            if let Some(Idiom::Division { divisor, .. }) = known.results.get(&step) {
                moduli.push(*divisor);
            } else if let Some((Op::And, &[_, mask])) = self.values.operation(step) {
                let mask = self.values.signed_constant(mask).unwrap_or(0);
                moduli.push(if mask < 0 { mask.unsigned_abs() } else { mask as u64 + 1 });
            }
        }
        moduli
    }

    fn divides(&self, divisor: u64, is_signed: bool, is_remainder: bool) -> bool {
        let divisor = i128::from(divisor);
        let lowest = if is_signed { -(1i128 << (self.bits() - 1)) } else { 0 };
        let highest = lowest + (1i128 << self.bits()) - 1;
        // Errors grow with the input, and show first on either side of a multiple.
        let multiples =
            [0, 1, 2, -1, -2, 1000, highest / divisor / 3, highest / divisor, lowest / divisor];
        let near = multiples.into_iter().flat_map(|it| [-1, 0, 1].map(|step| it * divisor + step));
        let mut inputs =
            [lowest, highest].into_iter().chain(near).filter(|it| (lowest..=highest).contains(it));
        let right = |input: i128| if is_remainder { input % divisor } else { input / divisor };
        divisor <= highest / 2
            && inputs.all(|input| self.at(input, is_signed) == Some(right(input)))
    }
}

/// x64's conversion gives the least integer for NaN and for all that is out of range. RyuJIT masks
/// NaN to zero, converts, and then selects the greatest integer if the float is too large.
fn saturating_cast(values: &Values, result: ValueId) -> Option<(Idiom, Vec<ValueId>)> {
    let (_, &[test, first, second]) = values.operation(result)? else { return None };
    let (Op::Compare(_, Domain::Float | Domain::FloatOrUnordered), &[float, _]) =
        values.operation(test)?
    else {
        return None;
    };
    let greatest = u64::MAX >> (65 - 8 * u32::from(values[result].bytes.clamp(1, 8)));
    let (limit, converted) =
        if values.constant(first).is_some() { (first, second) } else { (second, first) };
    let (Op::IntegerFromFloat { signed: true, .. }, &[masked]) = values.operation(converted)?
    else {
        return None;
    };
    let masked = values.origin(masked);
    let (Op::And, operands) = values.operation(masked)? else { return None };
    let mask =
        operands.iter().map(|&it| values.origin(it)).find(|&it| it != values.origin(float))?;
    let is_masked = operands.iter().any(|&it| values.origin(it) == values.origin(float));
    let is_made = matches!(values[mask].kind, Kind::Apply(..));
    (values.constant(limit) == Some(greatest) && is_masked && is_made)
        .then(|| (Idiom::Cast(float), vec![mask, masked, converted, values.origin(limit)]))
}
