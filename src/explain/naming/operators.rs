//! The result of a machine operation, as C#'s operators and functions would give it.

use super::fields::part_of;
use super::idioms::Idiom;
use super::widths::{float_type, integer_type};
use super::{Named, Namer, Want};
use crate::asm::{Checked, FloatOp, Op};
use crate::explain::flow::{Kind, ValueId};
use crate::listing::{Binary, Runtime, Term, Unary};
use crate::metadata::Primitive;
use crate::target::Isa;
use crate::types::Storage;

impl Namer<'_> {
    pub(super) fn applied(
        &self,
        value: ValueId,
        op: Op,
        operands: &[ValueId],
        want: Want,
    ) -> Option<Named> {
        let values = self.values();
        let bytes = values[value].bytes;
        let number = |position: usize| self.scalar(*operands.get(position)?, Want::Number);
        let function = |name: &str| {
            let arguments = (0..operands.len()).map(|position| Some(number(position)?.term));
            Some(Named::untyped(Term::function(name, arguments.collect::<Option<_>>()?)))
        };
        match op {
            _ if self.is_relocation(value) => {
                Some(Named::untyped(Term::Runtime(Runtime::Relocation)))
            }
            Op::Add | Op::Sub | Op::Neg => self.sum(value),
            Op::Mul | Op::ShiftLeft if self.is_scaling(value) => self.sum(value),
            Op::Mul => Some(binary(Binary::Multiply, self.as_wide(operands[0])?, number(1)?)),
            Op::ShiftLeft => Some(binary(
                Binary::ShiftLeft,
                self.as_wide(operands[0])?,
                self.count(operands[1])?,
            )),
            Op::ShiftRight { signed } => self.shift_right(operands, bytes, signed),
            Op::Div { signed } | Op::Rem { signed } => {
                let [left, right] =
                    [number(0)?, number(1)?].map(|it| self.with_sign(it, bytes, signed));
                Some(binary(
                    if op == (Op::Div { signed }) { Binary::Divide } else { Binary::Remainder },
                    left,
                    right,
                ))
            }
            Op::And | Op::Or | Op::Xor => self.bitwise(op, operands, want),
            Op::Not => {
                let inner = self.scalar(operands[0], Want::Bits)?;
                Some(Named {
                    ty: inner.own_type(),
                    term: Term::Unary(Unary::Complement, Box::new(inner.term)),
                })
            }
            Op::Extend { signed } => self.extended(value, operands[0], signed, want),
            Op::Truncate => self.truncated(operands[0], bytes, want),
            Op::Compare(relation, domain) => {
                self.comparison(relation, domain, operands[0], operands[1])
            }
            Op::Overflows { of, signed } => {
                let op = match of {
                    Checked::Add => Binary::Add,
                    Checked::Sub => Binary::Subtract,
                    Checked::Mul => Binary::Multiply,
                };
                let left = self.with_sign(number(0)?, values[operands[0]].bytes, signed);
                let operation = Box::new(binary(op, left, number(1)?).term);
                Some(
                    self.of_type(
                        Term::Overflows { operation, is_negated: false },
                        Primitive::Boolean,
                    ),
                )
            }
            Op::Select => self.selection(
                self.name(operands[0], Want::Number)?.term,
                operands[1],
                operands[2],
                want,
            ),
            Op::Float(op) => self.float(op, operands),
            Op::FloatFromInteger { signed } => {
                let integer = self.with_sign(number(0)?, values[operands[0]].bytes, signed);
                Some(self.cast(integer, float_type(bytes)))
            }
            Op::IntegerFromFloat { signed, .. } => {
                Some(self.cast(self.scalar(operands[0], Want::Float)?, integer_type(bytes, signed)))
            }
            Op::ResizeFloat => {
                Some(self.cast(self.scalar(operands[0], Want::Float)?, float_type(bytes)))
            }
            Op::MulHigh { .. } => function("MultiplyHigh"),
            Op::RotateLeft => function("RotateLeft"),
            Op::RotateRight => function("RotateRight"),
            Op::PopCount => function("PopCount"),
            Op::LeadingZeros => function("LeadingZeroCount"),
            Op::TrailingZeros => function("TrailingZeroCount"),
            Op::ReverseBytes => function("ReverseEndianness"),
            Op::ReverseBits => function("ReverseBits"),
            Op::Insert { shift, bits } => {
                let range = [shift, bits].map(|it| Term::Integer(it.into()));
                let arguments = [number(0)?.term, number(1)?.term].into_iter().chain(range);
                Some(Named::untyped(Term::function("InsertBits", arguments.collect())))
            }
            Op::Intrinsic(intrinsic) => self.intrinsic(intrinsic, operands, want),
            Op::Unknown => None,
        }
    }

    /// Precompiled ARM64 code makes an address from two parts that the listing does not give.
    pub(super) fn is_relocation(&self, value: ValueId) -> bool {
        let is_part = |it| matches!(self.values().operation(it), Some((Op::Unknown, [])));
        let is_whole =
            matches!(self.values().operation(value), Some((Op::Add, &[_, low])) if is_part(low));
        self.study.code.isa() == Isa::Arm64 && (is_part(value) || is_whole)
    }

    /// Of a shift, which uses only its low bits.
    fn count(&self, value: ValueId) -> Option<Named> {
        let values = self.values();
        match values.operation(value) {
            Some((Op::Truncate, &[whole])) if self.variable(value).is_none() => {
                self.variable_within(whole).or_else(|| self.scalar(whole, Want::Number))
            }
            _ => self.scalar(value, Want::Number),
        }
    }

    fn shift_right(&self, operands: &[ValueId], bytes: u8, is_signed: bool) -> Option<Named> {
        let left = self.as_integer(self.scalar(operands[0], Want::Bits)?);
        // The upper field of a struct in a register.
        let is_struct =
            matches!(left.term, Term::Bytes { .. }) || self.storage(&left) == Some(Storage::Struct);
        if let Some((types, bits)) = self.types().zip(self.values().constant(operands[1]))
            && is_struct
            && bits % 8 == 0
            && bits / 8 < bytes.into()
        {
            let offset = bits as u32 / 8;
            return Some(part_of(types, left, offset, Some(u32::from(bytes) - offset)).named);
        }
        let is_unsigned = self.storage(&left).is_some_and(Storage::is_unsigned);
        let op =
            if is_signed || is_unsigned { Binary::ShiftRight } else { Binary::ShiftRightUnsigned };
        let left = if is_signed { self.with_sign(left, bytes, true) } else { left };
        Some(binary(op, left, self.count(operands[1])?))
    }

    /// A constant mask already says which bits are looked at, so the low part of an integer is the whole.
    pub fn under_mask(&self, named: Named, value: ValueId, mask: &Term) -> Named {
        let values = self.values();
        if values[value].bytes >= 4 || !matches!(mask, Term::Bits(_) | Term::Integer(0..)) {
            return named;
        }
        let is_of_integer = self.types().zip(named.ty).is_some_and(|(types, ty)| {
            types.underlying(ty).is_some() && !types.storage(ty).is_float()
        });
        match named.term {
            Term::Cast(_, whole) if matches!(values.operation(value), Some((Op::Truncate, _))) => {
                Named::untyped(*whole)
            }
            Term::Bytes { of, offset: 0, .. } if is_of_integer => Named::untyped(*of),
            _ => named,
        }
    }

    fn bitwise(&self, op: Op, operands: &[ValueId], want: Want) -> Option<Named> {
        let values = self.values();
        if values.origin(operands[0]) == values.origin(operands[1]) && op != Op::Xor {
            return self.name(operands[0], want);
        }
        let lane = (values[operands[0]].bytes > 8).then(|| self.lane_of(operands[0])).flatten();
        let want = if matches!(want, Want::Lanes(_)) {
            want
        } else {
            lane.map_or(Want::Bits, Want::Lanes)
        };
        let mut left = self.scalar(operands[0], want)?;
        let right = self.scalar(operands[1], want)?;
        if op == Op::And {
            left = self.under_mask(left, operands[0], &right.term);
        }
        // A float's sign is cleared or flipped by a mask.
        let is_float = self.storage(&left).is_some_and(Storage::is_float)
            || matches!(values[operands[0]].kind, Kind::Widened(inner) if values[inner].bytes <= 8 && values[operands[0]].bytes == 16);
        let mask = if let Term::EveryLane(lane) = &right.term { &**lane } else { &right.term };
        let ty = left.own_type();
        let is_truth =
            |it: &Named| values[operands[0]].bytes == 1 && super::conditions::is_test(&it.term);
        let op = match (op, mask) {
            (Op::And, Term::Bits(0x7FFF_FFFF | 0x7FFF_FFFF_FFFF_FFFF)) if is_float => {
                return Some(Named { term: Term::function("Math.Abs", vec![left.term]), ty });
            }
            (Op::Xor, Term::Bits(0x8000_0000 | 0x8000_0000_0000_0000)) if is_float => {
                return Some(Named { term: Term::Unary(Unary::Negate, Box::new(left.term)), ty });
            }
            (Op::And, _) if is_truth(&left) && is_truth(&right) => Binary::AndAlso,
            (Op::Or, _) if is_truth(&left) && is_truth(&right) => Binary::OrElse,
            (Op::And, _) => Binary::And,
            (Op::Or, _) => Binary::Or,
            _ => Binary::Xor,
        };
        if values[operands[0]].bytes > 8 {
            return Some(binary(op, left, right));
        }
        Some(binary(op, self.as_integer(left), self.as_integer(right)))
    }

    fn float(&self, op: FloatOp, operands: &[ValueId]) -> Option<Named> {
        let first = self.scalar(operands[0], Want::Float)?;
        let op = match op {
            FloatOp::Add => Binary::Add,
            FloatOp::Sub => Binary::Subtract,
            FloatOp::Mul => Binary::Multiply,
            FloatOp::Div => Binary::Divide,
            FloatOp::Neg => {
                return Some(Named {
                    ty: first.ty,
                    term: Term::Unary(Unary::Negate, Box::new(first.term)),
                });
            }
            FloatOp::Abs => {
                return Some(Named {
                    ty: first.ty,
                    term: Term::function("Math.Abs", vec![first.term]),
                });
            }
            FloatOp::Sqrt => {
                return Some(Named {
                    ty: first.ty,
                    term: Term::function("Math.Sqrt", vec![first.term]),
                });
            }
        };
        let term = Term::binary(op, first.term, self.scalar(*operands.get(1)?, Want::Float)?.term);
        Some(self.of_type(term, float_type(self.values()[operands[0]].bytes).1))
    }

    pub(super) fn idiom(&self, idiom: Idiom, bytes: u8) -> Option<Named> {
        match idiom {
            Idiom::Division { dividend, divisor, is_signed, is_remainder } => {
                let left = self.scalar(dividend, Want::Number)?;
                let left = self.with_sign(left, self.values()[dividend].bytes, is_signed);
                let op = if is_remainder { Binary::Remainder } else { Binary::Divide };
                Some(binary(op, left, Named::untyped(Term::Integer(divisor.into()))))
            }
            Idiom::Cast(float) => {
                Some(self.cast(self.scalar(float, Want::Float)?, integer_type(bytes, true)))
            }
        }
    }
}

/// It has its left operand's type, for want of better.
fn binary(op: Binary, left: Named, right: Named) -> Named {
    let is_flags = matches!(op, Binary::And | Binary::Or | Binary::Xor) && left.ty != right.ty;
    let ty = left
        .own_type()
        .filter(|_| !is_flags || !matches!(right.term, Term::Bits(_) | Term::Integer(_)));
    Named { ty, term: Term::binary(op, left.term, right.term) }
}
