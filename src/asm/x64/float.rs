//! Scalar floats, and the moves and logic that they share with vectors.

use smallvec::smallvec;

use super::{Rule, X64};
use crate::asm::build::{all_ones, apply, binary, constant, flags, unary};
use crate::asm::{Effects, Family, Flags, FloatOp, Op};

pub(super) const RULES: &[(&str, Rule)] = &[
    ("(|v)movs(s|d)", |it| it.move_scalar()),
    ("(|v)mov(d|q)", |it| it.move_bits()),
    ("(|v)adds(s|d)", |it| it.float_arithmetic(FloatOp::Add)),
    ("(|v)subs(s|d)", |it| it.float_arithmetic(FloatOp::Sub)),
    ("(|v)muls(s|d)", |it| it.float_arithmetic(FloatOp::Mul)),
    ("(|v)divs(s|d)", |it| it.float_arithmetic(FloatOp::Div)),
    ("(|v)sqrts(s|d)", |it| {
        it.gives(unary(Op::Float(FloatOp::Sqrt), it.read(it.last_source()?, it.float_bytes())?))
    }),
    ("(|v)(|u)comis(s|d)", |it| {
        let bytes = it.takes(2)?.float_bytes();
        let inputs = [it.read(0, bytes)?, it.read(1, bytes)?];
        Some(smallvec![flags(Flags::CompareFloats(Family::X64), inputs)])
    }),
    ("(|v)cvtss2sd", |it| it.gives(apply(Op::ResizeFloat, 8, [it.read(it.last_source()?, 4)?]))),
    ("(|v)cvtsd2ss", |it| it.gives(apply(Op::ResizeFloat, 4, [it.read(it.last_source()?, 8)?]))),
    ("(|v)cvtsi2s(s|d)", |it| it.convert_integer(true)),
    ("vcvtusi2s(s|d)", |it| it.convert_integer(false)),
    ("(|v)cvtts(s|d)2si", |it| it.convert_float(true)),
    ("vcvtts(s|d)2usi", |it| it.convert_float(false)),
    ("(|v)mov(aps|ups|apd|upd|dqa|dqu) vmovdq(a32|a64|u8|u16|u32|u64)", |it| {
        it.takes(2)?.gives(it.read(1, it.register(0).or(it.register(1))?.bytes)?)
    }),
    ("(|v)(andps|andpd|pand) vpand(d|q)", |it| it.bitwise(Op::And)),
    ("(|v)(orps|orpd|por) vpor(d|q)", |it| it.bitwise(Op::Or)),
    ("(|v)(xorps|xorpd|pxor) vpxor(d|q)", |it| it.bitwise(Op::Xor)),
    ("(|v)pcmpeq(b|w|d|q)", |it| {
        let first = it.first_source(2).filter(|&first| it.are_same(first, first + 1))?;
        it.gives(all_ones(it.size(first)?))
    }),
];

impl X64<'_> {
    /// By the letter that ends `addss` or `addsd`.
    pub(super) fn float_bytes(self) -> u8 {
        if self.mnemonic.ends_with('s') { 4 } else { 8 }
    }

    /// The position of the one source of a scalar operation, after any that gives the upper lanes.
    fn last_source(self) -> Option<usize> {
        matches!(self.operands.len(), 2 | 3).then(|| self.operands.len() - 1)
    }

    fn bitwise(self, op: Op) -> Option<Effects> {
        let first = self.first_source(2)?;
        let bytes = self.size(0)?;
        if op == Op::Xor && self.are_same(first, first + 1) {
            return self.gives(constant(bytes, 0));
        }
        self.gives(binary(op, self.read(first, bytes)?, self.read(first + 1, bytes)?))
    }

    fn move_scalar(self) -> Option<Effects> {
        // `movsd` is also the string instruction.
        if self.mnemonic == "movsd" && self.register(0).or(self.register(1)).is_none() {
            return self.string();
        }
        self.gives(self.read(self.last_source()?, self.float_bytes())?)
    }

    fn move_bits(self) -> Option<Effects> {
        // RyuJIT may print `movd` for both sizes.
        let is_wide = |position| self.takes(2).and_then(|it| it.size(position)) == Some(8);
        let bytes = if self.mnemonic.ends_with('q') || is_wide(0) || is_wide(1) { 8 } else { 4 };
        self.takes(2)?.gives(self.read(1, bytes)?)
    }

    fn float_arithmetic(self, op: FloatOp) -> Option<Effects> {
        let first = self.first_source(2)?;
        let bytes = self.float_bytes();
        self.gives(binary(Op::Float(op), self.read(first, bytes)?, self.read(first + 1, bytes)?))
    }

    fn convert_integer(self, signed: bool) -> Option<Effects> {
        let source = self.last_source()?;
        let integer = self.read(source, self.size(source)?)?;
        self.gives(apply(Op::FloatFromInteger { signed }, self.float_bytes(), [integer]))
    }

    fn convert_float(self, signed: bool) -> Option<Effects> {
        let float = self.takes(2)?.read(1, if self.mnemonic.contains("ss2") { 4 } else { 8 })?;
        self.gives(apply(Op::IntegerFromFloat { signed, saturates: false }, self.size(0)?, [float]))
    }
}
