//! Arithmetic and conversions.

use super::stack::{Family, Place, Value, widening};
use super::{Lowerer, halves};
use crate::il::{BinaryOp, Conversion, Op, StackType};
use crate::interp::ir::CHECKED_TARGETS;
use crate::interp::ir::Ir::{self, *};
use crate::types::Storage;

/// For 32 and for 64 bits.
fn integer_opcodes(op: BinaryOp) -> [Ir; 2] {
    match op {
        BinaryOp::Add => [add_i4, add_i8],
        BinaryOp::Sub => [sub_i4, sub_i8],
        BinaryOp::Mul => [mul_i4, mul_i8],
        BinaryOp::Div => [div_i4, div_i8],
        BinaryOp::DivUnsigned => [div_un_i4, div_un_i8],
        BinaryOp::Rem => [rem_i4, rem_i8],
        BinaryOp::RemUnsigned => [rem_un_i4, rem_un_i8],
        BinaryOp::And => [and_i4, and_i8],
        BinaryOp::Or => [or_i4, or_i8],
        BinaryOp::Xor => [xor_i4, xor_i8],
        BinaryOp::ShiftLeft => [shl_i4, shl_i8],
        BinaryOp::ShiftRight => [shr_i4, shr_i8],
        BinaryOp::ShiftRightUnsigned => [shr_un_i4, shr_un_i8],
        BinaryOp::AddChecked { unsigned: false } => [add_ovf_i4, add_ovf_i8],
        BinaryOp::AddChecked { unsigned: true } => [add_ovf_un_i4, add_ovf_un_i8],
        BinaryOp::SubChecked { unsigned: false } => [sub_ovf_i4, sub_ovf_i8],
        BinaryOp::SubChecked { unsigned: true } => [sub_ovf_un_i4, sub_ovf_un_i8],
        BinaryOp::MulChecked { unsigned: false } => [mul_ovf_i4, mul_ovf_i8],
        BinaryOp::MulChecked { unsigned: true } => [mul_ovf_un_i4, mul_ovf_un_i8],
    }
}

/// The opcodes, and their immediate, for this constant on the right.
fn immediate_opcodes(op: BinaryOp, constant: i32) -> Option<([Ir; 2], i32)> {
    let power = (constant > 0 && constant.count_ones() == 1).then(|| constant.ilog2() as i32);
    Some(match (op, power) {
        (BinaryOp::Add, _) => ([add_i4_nk, add_i8_nk], constant),
        (BinaryOp::Sub, _) => ([add_i4_nk, add_i8_nk], constant.checked_neg()?),
        (BinaryOp::Mul, _) => ([mul_i4_nk, mul_i8_nk], constant),
        (BinaryOp::Div, Some(power)) => ([div_pow2_i4_nk, div_pow2_i8_nk], power),
        (BinaryOp::Rem, Some(power)) => ([rem_pow2_i4_nk, rem_pow2_i8_nk], power),
        (BinaryOp::Div, _) if constant > 0 => ([div_i4_nk, div_i8_nk], constant),
        (BinaryOp::Rem, _) if constant > 0 => ([rem_i4_nk, rem_i8_nk], constant),
        (BinaryOp::DivUnsigned, Some(power)) => ([shr_un_i4_nk, shr_un_i8_nk], power),
        (BinaryOp::RemUnsigned, Some(_)) => ([and_i4_nk, and_i8_nk], constant - 1),
        (BinaryOp::And, _) => ([and_i4_nk, and_i8_nk], constant),
        (BinaryOp::Or, _) => ([or_i4_nk, or_i8_nk], constant),
        (BinaryOp::Xor, _) => ([xor_i4_nk, xor_i8_nk], constant),
        (BinaryOp::ShiftLeft, _) => ([shl_i4_nk, shl_i8_nk], constant),
        (BinaryOp::ShiftRight, _) => ([shr_i4_nk, shr_i8_nk], constant),
        (BinaryOp::ShiftRightUnsigned, _) => ([shr_un_i4_nk, shr_un_i8_nk], constant),
        _ => return None,
    })
}

/// For float32 and float64: the plain opcodes, and any that take a constant.
fn float_opcodes(op: BinaryOp) -> ([Ir; 2], Option<[Ir; 2]>) {
    match op {
        BinaryOp::Add => ([add_r4, add_r8], Some([add_r4_nk, add_r8_nk])),
        BinaryOp::Sub => ([sub_r4, sub_r8], Some([sub_r4_nk, sub_r8_nk])),
        BinaryOp::Mul => ([mul_r4, mul_r8], Some([mul_r4_nk, mul_r8_nk])),
        BinaryOp::Div => ([div_r4, div_r8], Some([div_r4_nk, div_r8_nk])),
        _ => ([rem_r4, rem_r8], None),
    }
}

impl Lowerer<'_> {
    /// Pops two operands, and gives both the type that the operation works in. An int32 beside a
    /// wider integer is sign-extended already, and is zero-extended if `zero_extends` says so.
    pub(super) fn pop_pair(
        &mut self,
        zero_extends: impl Fn(Value) -> bool,
    ) -> (Value, Value, Family) {
        let (right, left) = (self.pop(), self.pop());
        let family = match (Family::of(left.ty), Family::of(right.ty)) {
            (a, b) if a == b => return (left, right, a),
            (Family::R4 | Family::R8, _) => Family::R8,
            _ => Family::I8,
        };
        let [left, right] = [left, right].map(|value| match family {
            Family::R8 => self.coerce_to(value, Storage::F64),
            _ if zero_extends(value) => self.zero_extend(value),
            _ => value,
        });
        (left, right, family)
    }

    pub(super) fn binary(&mut self, op: BinaryOp) {
        use BinaryOp::*;
        let is_unsigned_checked = matches!(
            op,
            AddChecked { unsigned: true }
                | SubChecked { unsigned: true }
                | MulChecked { unsigned: true }
        );
        let is_constant = |value: Value| matches!(value.place, Place::Constant(_));
        let (mut left, mut right, family) = self.pop_pair(|_| is_unsigned_checked);
        if matches!(op, Add | Mul | And | Or | Xor) && is_constant(left) && !is_constant(right) {
            (left, right) = (right, left);
        }
        let result = self.instruction().pushed;
        let width = usize::from(!matches!(result, Some(StackType::Int32 | StackType::Float32)));
        let source = self.slot(left);
        let (plain, immediate) = match (family, right.place) {
            (Family::R4 | Family::R8, Place::Constant(bits)) => {
                let (plain, immediate) = float_opcodes(op);
                (plain, immediate.map(|opcodes| (opcodes, halves(bits as u64)[..=width].to_vec())))
            }
            (Family::R4 | Family::R8, _) => (float_opcodes(op).0, None),
            _ => {
                let immediate =
                    right.immediate().and_then(|constant| immediate_opcodes(op, constant));
                (
                    integer_opcodes(op),
                    immediate.map(|(opcodes, constant)| (opcodes, vec![constant as u32])),
                )
            }
        };
        let (opcodes, operand) = immediate.unwrap_or_else(|| (plain, vec![self.slot(right)]));
        self.produce(opcodes[width], &[&[source], &operand[..]].concat());
    }

    /// `opcodes` are for int32, any other integer, float32 and float64.
    pub(super) fn unary(&mut self, opcodes: [Ir; 4]) {
        let value = self.pop();
        let (opcode, source) = (opcodes.get(Family::of(value.ty) as usize), self.slot(value));
        self.produce(*opcode.unwrap_or(&opcodes[1]), &[source]);
    }

    pub(super) fn convert(&mut self, Conversion { to, checked, from_unsigned }: Conversion) {
        let mut value = self.pop();
        let is_float = value.ty.is_float();
        if is_float && !to.is_float() {
            value = self.coerce_to(value, Storage::F64);
        } else if from_unsigned || !checked && matches!(to, Storage::U64 | Storage::NativeUInt) {
            value = self.zero_extend(value);
        }
        if let Some(target) =
            CHECKED_TARGETS.iter().position(|&(target, _)| checked && target == to)
        {
            let opcode = if is_float {
                conv_ovf_r8
            } else if from_unsigned {
                conv_ovf_u8
            } else {
                conv_ovf_i8
            };
            let source = self.slot(value);
            return self.produce(opcode, &[source, target as u32]);
        }
        let converted = match (is_float, to) {
            (true, Storage::F32 | Storage::F64) => self.coerce_to(value, to),
            (true, _) => self.float_to_integer(value, to),
            (false, Storage::F32) => self.transform(conv_r4_i8, value, StackType::Float32),
            // `conv.r.un` and `conv.r4` together round once, not twice.
            (false, Storage::F64) if from_unsigned && self.is_next_narrowed() => {
                let single = self.transform(conv_r4_u8, value, StackType::Float32);
                self.coerce_to(single, Storage::F64)
            }
            (false, Storage::F64) => self.transform(
                if from_unsigned { conv_r8_u8 } else { conv_r8_i8 },
                value,
                StackType::Float64,
            ),
            (false, _) => self.coerce_to(value, to),
        };
        self.push_as(converted);
    }

    fn is_next_narrowed(&self) -> bool {
        let next = self.body.instructions.get(self.at.next().index());
        next.is_some_and(|next| matches!(next.op, Op::Convert(Conversion { to: Storage::F32, .. })))
    }

    /// Saturates; for a small type, to int32 first and then truncating.
    fn float_to_integer(&mut self, value: Value, to: Storage) -> Value {
        match to {
            Storage::U32 => self.transform(conv_u4_r8, value, StackType::Int32),
            _ if widening(to).is_some() => {
                let int32 = self.transform(conv_i4_r8, value, StackType::Int32);
                self.coerce_to(int32, to)
            }
            _ => self.transform(
                if to.is_unsigned() { conv_u8_r8 } else { conv_i8_r8 },
                value,
                StackType::Int64,
            ),
        }
    }
}
