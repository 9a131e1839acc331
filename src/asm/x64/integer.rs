//! Arithmetic and logic on integer registers.

use smallvec::smallvec;

use super::{RAX, RDX, Rule, X64};
use crate::asm::build::{apply, binary, comparison, constant, flags, unary};
use crate::asm::{Carry, Condition, Effect, Effects, Expr, Flags, Lane, Op, Operand, Operation};

pub(super) const RULES: &[(&str, Rule)] = &[
    ("add", |it| it.arithmetic(Op::Add, it.both()?, Flags::Add(Carry::Below))),
    ("sub", |it| it.arithmetic(Op::Sub, it.both()?, Flags::Subtract(Carry::Below))),
    ("inc", |it| it.arithmetic(Op::Add, it.and_one()?, Flags::Add(Carry::Kept))),
    ("dec", |it| it.arithmetic(Op::Sub, it.and_one()?, Flags::Subtract(Carry::Kept))),
    ("adc", |it| it.with_carry(Op::Add)),
    ("sbb", |it| it.with_carry(Op::Sub)),
    ("neg", |it| {
        let value = it.only()?;
        let inputs = [constant(value.size(), 0), value.clone(), Expr::Result];
        it.gives_with(-value, flags(Flags::Subtract(Carry::Below), inputs))
    }),
    ("not", |it| it.gives(!it.only()?)),
    ("and", |it| it.logic(Op::And)),
    ("or", |it| it.logic(Op::Or)),
    ("xor", |it| it.logic(Op::Xor)),
    ("cmp", |it| it.both().map(|[left, right]| smallvec![comparison(left, right)])),
    ("test", |it| {
        let [left, right] = it.both()?;
        let zero = constant(left.size(), 0);
        let is_one = it.are_same(0, 1);
        Some(smallvec![if is_one {
            comparison(left, zero)
        } else {
            flags(Flags::TestBits, [left, right])
        }])
    }),
    ("shl sal", |it| it.shift(Op::ShiftLeft)),
    ("shr", |it| it.shift(Op::ShiftRight { signed: false })),
    ("sar", |it| it.shift(Op::ShiftRight { signed: true })),
    ("rol", |it| it.shift(Op::RotateLeft)),
    ("ror", |it| it.shift(Op::RotateRight)),
    ("shlx", |it| it.shift_into(Op::ShiftLeft)),
    ("shrx", |it| it.shift_into(Op::ShiftRight { signed: false })),
    ("sarx", |it| it.shift_into(Op::ShiftRight { signed: true })),
    ("rorx", |it| it.shift_into(Op::RotateRight)),
    ("shld", |it| it.shift_pair(Op::ShiftLeft, Op::ShiftRight { signed: false })),
    ("shrd", |it| it.shift_pair(Op::ShiftRight { signed: false }, Op::ShiftLeft)),
    ("imul", |it| it.multiply_wide(true).or_else(|| it.multiply())),
    ("mul", |it| it.multiply_wide(false)),
    ("mulx", |it| it.multiply_into_pair()),
    ("idiv", |it| it.divide(true)),
    ("div", |it| it.divide(false)),
    ("bswap", |it| it.gives(unary(Op::ReverseBytes, it.only()?))),
    ("popcnt", |it| it.of_source(Flags::Zero, |value| unary(Op::PopCount, value))),
    ("lzcnt", |it| it.of_source(Flags::Zero, |value| unary(Op::LeadingZeros, value))),
    ("tzcnt", |it| it.of_source(Flags::Zero, |value| unary(Op::TrailingZeros, value))),
    ("blsi", |it| it.of_source(Flags::Logic, |value| value.clone() & -value)),
    ("blsr", |it| it.of_source(Flags::Logic, |value| value.clone() & less_one(value))),
    ("blsmsk", |it| it.of_source(Flags::Logic, |value| value.clone() ^ less_one(value))),
    ("andn", |it| {
        let bytes = it.takes(3)?.width()?;
        let value = it.read(2, bytes)? & !it.read(1, bytes)?;
        it.gives_with(value, flags(Flags::Logic, [Expr::Result]))
    }),
    ("bsf", |it| it.scan(|value| unary(Op::TrailingZeros, value))),
    ("bsr", |it| {
        it.scan(|value| {
            let top = constant(value.size(), 8 * i64::from(value.size()) - 1);
            unary(Op::LeadingZeros, value) ^ top
        })
    }),
    ("pext", |it| it.gives(it.named(Operation::ParallelBitExtract)?)),
    ("pdep", |it| it.gives(it.named(Operation::ParallelBitDeposit)?)),
    ("bzhi", |it| {
        it.gives_with(it.named(Operation::ZeroHighBits)?, flags(Flags::Logic, [Expr::Result]))
    }),
    ("bextr", |it| {
        it.gives_with(it.named(Operation::BitFieldExtract)?, flags(Flags::Zero, [Expr::Result]))
    }),
    ("crc32", |it| {
        let bytes = it.takes(2)?.integer_size(1)?;
        let operands = [it.read(0, 4)?, it.read(1, bytes)?];
        let sum = Operation::Crc32C.giving(Lane::unsigned(bytes), Lane::unsigned(4), 4, operands);
        it.gives(sum.extend(it.size(0)?, false))
    }),
    ("bt", |it| Some(smallvec![flags(Flags::TestBit, it.value_and_bit()?)])),
    ("bts", |it| it.change_bit(|value, bit| value | bit)),
    ("btr", |it| it.change_bit(|value, bit| value & !bit)),
    ("btc", |it| it.change_bit(|value, bit| value ^ bit)),
];

fn less_one(value: Expr) -> Expr {
    let one = constant(value.size(), 1);
    value - one
}

impl X64<'_> {
    fn only(self) -> Option<Expr> {
        self.takes(1)?.read(0, self.width()?)
    }

    fn both(self) -> Option<[Expr; 2]> {
        let bytes = self.takes(2)?.width()?;
        Some([self.read(0, bytes)?, self.read(1, bytes)?])
    }

    fn and_one(self) -> Option<[Expr; 2]> {
        Some([self.only()?, constant(self.width()?, 1)])
    }

    fn arithmetic(self, op: Op, [left, right]: [Expr; 2], kind: Flags) -> Option<Effects> {
        let value = binary(op, left.clone(), right.clone());
        self.gives_with(value, flags(kind, [left, right, Expr::Result]))
    }

    fn with_carry(self, op: Op) -> Option<Effects> {
        let [left, right] = self.both()?;
        let carry = Expr::Condition(Condition::Below).extend(left.size(), false);
        let value = match op {
            Op::Sub if self.are_same(0, 1) => -carry,
            _ if right.is_zero() => binary(op, left, carry),
            _ => binary(op, binary(op, left, right), carry),
        };
        self.gives_with(value, flags(Flags::ZeroAndSign, [Expr::Result]))
    }

    fn logic(self, op: Op) -> Option<Effects> {
        let [left, right] = self.both()?;
        let is_zero = op == Op::Xor && self.are_same(0, 1);
        let value = if is_zero { constant(left.size(), 0) } else { binary(op, left, right) };
        self.gives_with(value, flags(Flags::Logic, [Expr::Result]))
    }

    fn shift(self, op: Op) -> Option<Effects> {
        let bytes = self.width()?;
        let count =
            if self.operands.len() == 1 { constant(1, 1) } else { self.takes(2)?.read(1, 1)? };
        let is_rotation = matches!(op, Op::RotateLeft | Op::RotateRight);
        let is_within = matches!(count, Expr::Constant { bits, .. } if (1..8 * u64::from(bytes)).contains(&bits));
        let operand = self.read(0, bytes)?;
        // The count is taken modulo 32 for narrower operands too.
        let value = if bytes >= 4 || is_within || is_rotation {
            binary(op, operand, count)
        } else {
            let signed = op == Op::ShiftRight { signed: true };
            binary(op, operand.extend(4, signed), count).truncate(bytes)
        };
        // A count of zero leaves the flags as they were.
        let kind = if is_within && !is_rotation { Flags::ZeroAndSign } else { Flags::Unknown };
        self.gives_with(value, flags(kind, [Expr::Result]))
    }

    fn shift_into(self, op: Op) -> Option<Effects> {
        let bytes = self.takes(3)?.width()?;
        // An `int` is what holds a count, whatever the name that the encoding gives its register.
        self.gives(binary(op, self.read(1, bytes)?, self.read(2, 4)?))
    }

    fn shift_pair(self, op: Op, opposite: Op) -> Option<Effects> {
        let bytes = self.takes(3)?.width()?;
        let count =
            u8::try_from(self.immediate(2)?).ok().filter(|it| (1..8 * bytes).contains(it))?;
        let entering = self.read(1, bytes)?.shifted(opposite, 8 * bytes - count);
        let value = self.read(0, bytes)?.shifted(op, count) | entering;
        self.gives_with(value, flags(Flags::ZeroAndSign, [Expr::Result]))
    }

    fn multiply(self) -> Option<Effects> {
        let bytes = self.width()?;
        let first = if self.operands.len() == 2 { 0 } else { self.takes(3).map(|_| 1)? };
        let factors = [self.read(first, bytes)?, self.read(first + 1, bytes)?];
        let product = apply(Op::Mul, bytes, factors.clone());
        self.gives_with(product, flags(Flags::Multiply { signed: true }, factors))
    }

    /// The accumulator, and the operand that multiplies or divides it.
    fn accumulator_and_operand(self) -> Option<[Expr; 2]> {
        let (position, bytes) = match self.operands {
            [Operand::Accumulator { bytes }, _] => (1, self.integer_size(1).unwrap_or(*bytes)),
            [_] => (0, self.width()?),
            _ => return None,
        };
        let operand = self.read(position, bytes).filter(|_| bytes > 1)?;
        Some([self.read_fixed(RAX, bytes), operand])
    }

    fn multiply_wide(self, signed: bool) -> Option<Effects> {
        let factors = self.accumulator_and_operand()?;
        let bytes = factors[0].size();
        Some(smallvec![
            Effect::Set(
                self.fixed(RDX, bytes),
                apply(Op::MulHigh { signed }, bytes, factors.clone())
            ),
            Effect::Set(self.fixed(RAX, bytes), apply(Op::Mul, bytes, factors.clone())),
            flags(Flags::Multiply { signed }, factors),
        ])
    }

    fn multiply_into_pair(self) -> Option<Effects> {
        let bytes = self.takes(3)?.width()?;
        let factors = [self.read_fixed(RDX, bytes), self.read(2, bytes)?];
        let mut effects =
            self.gives(apply(Op::MulHigh { signed: false }, bytes, factors.clone()))?;
        if !self.are_same(0, 1) {
            effects.push(self.write(1, apply(Op::Mul, bytes, factors))?);
        }
        Some(effects)
    }

    fn divide(self, signed: bool) -> Option<Effects> {
        let operands = self.accumulator_and_operand()?;
        let bytes = operands[0].size();
        Some(smallvec![
            Effect::Set(self.fixed(RAX, bytes), apply(Op::Div { signed }, bytes, operands.clone())),
            Effect::Set(self.fixed(RDX, bytes), apply(Op::Rem { signed }, bytes, operands)),
            flags(Flags::Unknown, []),
        ])
    }

    fn of_source(self, kind: Flags, operation: fn(Expr) -> Expr) -> Option<Effects> {
        let [_, source] = self.both()?;
        self.gives_with(operation(source), flags(kind, [Expr::Result]))
    }

    /// For a source of zero the result is not defined.
    fn scan(self, operation: fn(Expr) -> Expr) -> Option<Effects> {
        let [_, source] = self.both()?;
        self.gives_with(operation(source.clone()), flags(Flags::Zero, [source]))
    }

    fn named(self, operation: Operation) -> Option<Expr> {
        let bytes = self.takes(3)?.width()?;
        Some(operation.of(Lane::unsigned(bytes), [self.read(1, bytes)?, self.read(2, bytes)?]))
    }

    fn value_and_bit(self) -> Option<[Expr; 2]> {
        // In memory, a register may number a bit far beyond the operand.
        self.both().filter(|_| self.memory(0).is_none() || self.immediate(1).is_some())
    }

    fn change_bit(self, change: fn(Expr, Expr) -> Expr) -> Option<Effects> {
        let [value, number] = self.value_and_bit()?;
        let bit = binary(Op::ShiftLeft, constant(value.size(), 1), number.clone());
        self.gives_with(change(value.clone(), bit), flags(Flags::TestBit, [value, number]))
    }
}
