//! Scalar floats.

use smallvec::smallvec;

use super::{Arm64, Rule};
use crate::asm::build::{apply, binary, constant, flags, negated, unary};
use crate::asm::evaluate::float_bits;
use crate::asm::{Effects, Expr, Family, Flags, FloatOp, Lane, Op, Operand, Operation};

pub(super) const RULES: &[(&str, Rule)] = &[
    ("fmov", |it| it.takes(2)?.gives(it.float(1, it.size(0)?)?)),
    ("fadd", |it| it.float_arithmetic(FloatOp::Add)),
    ("fsub", |it| it.float_arithmetic(FloatOp::Sub)),
    ("fmul", |it| it.float_arithmetic(FloatOp::Mul)),
    ("fdiv", |it| it.float_arithmetic(FloatOp::Div)),
    ("fneg", |it| it.gives(unary(Op::Float(FloatOp::Neg), it.takes(2)?.whole(1)?))),
    ("fabs", |it| it.gives(unary(Op::Float(FloatOp::Abs), it.takes(2)?.whole(1)?))),
    ("fsqrt", |it| it.gives(unary(Op::Float(FloatOp::Sqrt), it.takes(2)?.whole(1)?))),
    ("fcmp fcmpe", |it| {
        let inputs = [it.takes(2)?.whole(0)?, it.float(1, it.size(0)?)?];
        Some(smallvec![flags(Flags::CompareFloats(Family::Arm64), inputs)])
    }),
    ("fccmp", |it| it.compare_if(true, it.whole(1)?)),
    ("fcvt", |it| it.convert(Op::ResizeFloat)),
    ("scvtf", |it| it.convert(Op::FloatFromInteger { signed: true })),
    ("ucvtf", |it| it.convert(Op::FloatFromInteger { signed: false })),
    ("fcvtzs", |it| it.convert(Op::IntegerFromFloat { signed: true, saturates: true })),
    ("fcvtzu", |it| it.convert(Op::IntegerFromFloat { signed: false, saturates: true })),
    ("fnmul", |it| {
        let product = binary(Op::Float(FloatOp::Mul), it.takes(3)?.whole(1)?, it.whole(2)?);
        it.gives(unary(Op::Float(FloatOp::Neg), product))
    }),
    ("fmadd", |it| it.fused_multiply_add(false, false)),
    ("fmsub", |it| it.fused_multiply_add(true, false)),
    ("fnmadd", |it| it.fused_multiply_add(true, true)),
    ("fnmsub", |it| it.fused_multiply_add(false, true)),
];

impl Arm64<'_> {
    /// A register or an immediate.
    pub(super) fn float(self, position: usize, bytes: u8) -> Option<Expr> {
        let printed = match self.operands.get(position)? {
            Operand::Float(value) => *value,
            Operand::Immediate(value) => *value as f64,
            _ => return self.whole(position),
        };
        // RyuJIT prints four decimals, too few for 0.1328125. An immediate has five significant bits.
        let dropped = 1 << 47;
        let exact = f64::from_bits(printed.to_bits().wrapping_add(dropped) & !(2 * dropped - 1));
        Some(constant(bytes, float_bits(exact, bytes)? as i64))
    }

    fn float_arithmetic(self, op: FloatOp) -> Option<Effects> {
        self.takes(3)?.gives(binary(Op::Float(op), self.whole(1)?, self.whole(2)?))
    }

    fn fused_multiply_add(self, negates_product: bool, negates_addend: bool) -> Option<Effects> {
        let lane = Lane::float(self.takes(4)?.size(0)?);
        let read = |position, is_negated| {
            self.whole(position).map(|value| if is_negated { negated(lane, value) } else { value })
        };
        let operands = [read(1, negates_product)?, read(2, false)?, read(3, negates_addend)?];
        self.gives(Operation::FusedMultiplyAdd.of(lane, operands))
    }

    fn convert(self, op: Op) -> Option<Effects> {
        self.takes(2)?.gives(apply(op, self.size(0)?, [self.whole(1)?]))
    }
}
