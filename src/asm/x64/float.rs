//! Scalar floats, and the operations that have one rule for scalars and vectors.

use smallvec::smallvec;

use super::{Rule, X64};
use crate::asm::build::{apply, binary, flags, negated, unary};
use crate::asm::{Effects, Family, Flags, FloatOp, Lane, Op, Operation};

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
    ("(|v)mins(s|d)", |it| it.scalar_operation(Operation::MinNative)),
    ("(|v)maxs(s|d)", |it| it.scalar_operation(Operation::MaxNative)),
    ("(|v)round(s|p)(s|d) vrndscale(s|p)(s|d)", |it| it.round()),
    ("vf(|n)m(add|sub)(132|213|231)(s|p)(s|d)", |it| it.fused_multiply_add()),
    ("vrange(s|p)(s|d)", |it| {
        let (lane, bytes) = it.takes(4)?.float_shape()?;
        let operands = [it.vector(1, bytes)?, it.vector(2, bytes)?, it.control()?];
        it.gives_lanes(lane, Operation::Range.of(lane, operands))
    }),
    ("vfixupimm(s|p)(s|d)", |it| {
        // The immediate only says which faults to report.
        let (lane, bytes) = it.takes(4)?.float_shape()?;
        let operands = [it.vector(0, bytes)?, it.vector(1, bytes)?, it.vector(2, bytes)?];
        it.gives_lanes(lane, Operation::Fixup.of(lane, operands))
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

    /// The lane and the size of the result, by the ending of `addss` or `addpd`.
    pub(super) fn float_shape(self) -> Option<(Lane, u8)> {
        let lane = Lane::float(self.float_bytes());
        let is_scalar = self.mnemonic.ends_with("ss") || self.mnemonic.ends_with("sd");
        Some((lane, if is_scalar { lane.bytes } else { self.vector_bytes()? }))
    }

    fn scalar_operation(self, operation: Operation) -> Option<Effects> {
        let (lane, bytes) = self.float_shape()?;
        self.gives_lanes(lane, operation.of(lane, self.sources(bytes)?))
    }

    fn round(self) -> Option<Effects> {
        let (lane, bytes) = self.float_shape()?;
        let source = self.operands.len().checked_sub(2).filter(|source| matches!(source, 1 | 2))?;
        // Bit 3 silences a fault. Bit 2 asks for the current mode, which .NET never changes.
        let operation = match self.immediate(source + 1)? & !8 {
            0 | 4..8 => Operation::Round,
            1 => Operation::Floor,
            2 => Operation::Ceiling,
            3 => Operation::Truncate,
            _ => return None,
        };
        self.gives_lanes(lane, operation.of(lane, [self.vector(source, bytes)?]))
    }

    fn fused_multiply_add(self) -> Option<Effects> {
        let (lane, bytes) = self.takes(3)?.float_shape()?;
        // The digits number the operands that are the factors and the addend.
        let mut order = self.mnemonic.bytes().filter(u8::is_ascii_digit);
        let mut next = |is_negated| {
            let value = self.vector(usize::from(order.next()? - b'1'), bytes)?;
            Some(if is_negated { negated(lane, value) } else { value })
        };
        let is = |part| self.mnemonic.contains(part);
        let operands = [next(is("fnm"))?, next(false)?, next(is("sub"))?];
        self.gives_lanes(lane, Operation::FusedMultiplyAdd.of(lane, operands))
    }

    fn move_scalar(self) -> Option<Effects> {
        // `movsd` is also the string instruction.
        if self.mnemonic == "movsd" && self.register(0).or(self.register(1)).is_none() {
            return self.string();
        }
        let lane = Lane::float(self.float_bytes());
        self.gives_lanes(lane, self.read(self.last_source()?, lane.bytes)?)
    }

    fn move_bits(self) -> Option<Effects> {
        // RyuJIT may print `movd` for both sizes.
        let is_wide = |position| self.takes(2).and_then(|it| it.size(position)) == Some(8);
        let bytes = if self.mnemonic.ends_with('q') || is_wide(0) || is_wide(1) { 8 } else { 4 };
        self.takes(2)?.gives(self.read(1, bytes)?)
    }

    fn float_arithmetic(self, op: FloatOp) -> Option<Effects> {
        let (lane, bytes) = self.float_shape()?;
        let [left, right] = self.sources(bytes)?;
        self.gives_lanes(lane, binary(Op::Float(op), left, right))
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
