//! Division by a constant, as a multiplication by its scaled reciprocal.
//!
//! The multipliers are those of Granlund and Montgomery, "Division by Invariant Integers using
//! Multiplication" (1994), taken from their formulas for any divisor rather than the shortest.

use super::{Contained, Lowering};
use crate::jit::ir::{Arith, Ty};
use crate::jit::machine::{Inst, Operand, VReg};
use crate::listing::NodeId;
use crate::listing::comment::OptNote;
use crate::types::Storage;

/// The least `n` with `divisor <= 2^n`.
fn log2_ceiling(divisor: u64) -> u32 {
    64 - (divisor - 1).leading_zeros()
}

impl Lowering<'_, '_> {
    /// Whether it has dealt with the node.
    pub(super) fn divide_by_constant(&mut self, node: NodeId, op: Arith, dst: VReg) -> bool {
        let (ty, [left, right]) =
            (self.graph[node].ty, [0, 1].map(|index| self.graph.operand(node, index)));
        let Some(divisor @ 2..) =
            self.graph.as_int(right).filter(|_| self.optimise && op.is_division())
        else {
            return false;
        };
        let is_signed = matches!(op, Arith::Div | Arith::Mod);
        let by_shifts = is_signed && divisor.count_ones() == 1;
        self.contain(right, Contained::Immediate);
        self.graph.verdict(node, |_| OptNote::ConstantDivisor { divisor, by_shifts });
        let dividend = self.value(left);
        let quotient = match (is_signed, ty == Ty::Int) {
            _ if by_shifts => self.divide_by_power(ty, dividend, divisor.trailing_zeros()),
            (true, true) => self.divide_int(dividend, divisor as u64),
            (true, false) => self.divide_long(dividend, divisor as u64),
            (false, true) => self.divide_uint(dividend, divisor as u64),
            (false, false) => self.divide_ulong(dividend, divisor as u64),
        };
        if matches!(op, Arith::Div | Arith::UDiv) {
            self.emit(Inst::Move { ty, dst, src: quotient });
            return true;
        }
        let product = match by_shifts {
            true => self.shift(Arith::Lsh, ty, quotient, divisor.trailing_zeros()),
            false => self.multiply(ty, quotient, divisor),
        };
        self.binary(Arith::Sub, ty, dst, dividend, Operand::Reg(product), None);
        true
    }

    fn shift(&mut self, op: Arith, ty: Ty, value: VReg, count: u32) -> VReg {
        if count == 0 { value } else { self.calculate(op, ty, value, Operand::Imm(count as i32)) }
    }

    fn multiply(&mut self, ty: Ty, value: VReg, factor: i64) -> VReg {
        let factor = self.immediate_or_register(ty, factor);
        self.calculate(Arith::Mul, ty, value, factor)
    }

    fn high_product(&mut self, op: Arith, value: VReg, factor: u64) -> VReg {
        let factor = self.constant(Ty::Long, factor as i64);
        self.calculate(op, Ty::Long, factor, Operand::Reg(value))
    }

    fn widened(&mut self, src: VReg, from: Storage) -> VReg {
        let dst = self.fresh(Ty::Long);
        self.emit(Inst::Convert { from, to: Storage::I64, dst, src });
        dst
    }

    /// A shift rounds down, so a negative quotient comes out one too low.
    fn toward_zero(&mut self, ty: Ty, floor: VReg, dividend: VReg) -> VReg {
        let sign = self.shift(Arith::Rsz, ty, dividend, 8 * ty.scalar_size() - 1);
        self.calculate(Arith::Add, ty, floor, Operand::Reg(sign))
    }

    fn divide_by_power(&mut self, ty: Ty, dividend: VReg, power: u32) -> VReg {
        let bits = 8 * ty.scalar_size();
        let signs =
            if power == 1 { dividend } else { self.shift(Arith::Rsh, ty, dividend, bits - 1) };
        let bias = self.shift(Arith::Rsz, ty, signs, bits - power);
        let biased = self.calculate(Arith::Add, ty, bias, Operand::Reg(dividend));
        self.shift(Arith::Rsh, ty, biased, power)
    }

    /// The multiplier is below 2^32, so the product fits 64 bits.
    fn divide_int(&mut self, dividend: VReg, divisor: u64) -> VReg {
        let scale = 31 + log2_ceiling(divisor);
        let wide = self.widened(dividend, Storage::I32);
        let product = self.multiply(Ty::Long, wide, ((1u64 << scale) / divisor + 1) as i64);
        let floor = self.shift(Arith::Rsh, Ty::Long, product, scale);
        self.toward_zero(Ty::Int, floor, dividend)
    }

    /// The multiplier has its top bit set, so it multiplies as 2^64 less than it is.
    fn divide_long(&mut self, dividend: VReg, divisor: u64) -> VReg {
        let log = log2_ceiling(divisor);
        let high = self.high_product(
            Arith::MulHi,
            dividend,
            ((1u128 << (63 + log)) / u128::from(divisor) + 1) as u64,
        );
        let corrected = self.calculate(Arith::Add, Ty::Long, high, Operand::Reg(dividend));
        let floor = self.shift(Arith::Rsh, Ty::Long, corrected, log - 1);
        self.toward_zero(Ty::Long, floor, dividend)
    }

    fn divide_uint(&mut self, dividend: VReg, divisor: u64) -> VReg {
        let wide = self.widened(dividend, Storage::U32);
        self.high_product(Arith::UMulHi, wide, u64::MAX / divisor + 1)
    }

    /// The multiplier has 65 bits; adding the dividend stands for the top one.
    fn divide_ulong(&mut self, dividend: VReg, divisor: u64) -> VReg {
        let (log, wide) = (log2_ceiling(divisor), u128::from(divisor));
        let high = self.high_product(
            Arith::UMulHi,
            dividend,
            (((1u128 << 64) * ((1 << log) - wide)) / wide + 1) as u64,
        );
        let rest = self.calculate(Arith::Sub, Ty::Long, dividend, Operand::Reg(high));
        let half = self.shift(Arith::Rsz, Ty::Long, rest, 1);
        let sum = self.calculate(Arith::Add, Ty::Long, half, Operand::Reg(high));
        self.shift(Arith::Rsz, Ty::Long, sum, log - 1)
    }
}
