//! Numeric conversions and their overflow checks.

use super::values::float_bits;
use super::{Contained, Lowering};
use crate::il::{Condition, Relation};
use crate::jit::ir::{Arith, Cast, Flags, Ty};
use crate::jit::machine::{Anchor, Inst, Operand, StepId, Test, TestKind, VReg};
use crate::listing::NodeId;
use crate::listing::comment::{CheckNote, ConversionStep, ObjectNote, Thrown};
use crate::types::Storage;

const TWO_TO_THE_63: f64 = 9_223_372_036_854_775_808.0;

fn integer_name(storage: Storage) -> &'static str {
    match storage {
        Storage::I8 => "sbyte",
        Storage::U8 => "byte",
        Storage::I16 => "short",
        Storage::U16 => "ushort",
        Storage::I32 => "int",
        Storage::U32 => "uint",
        Storage::I64 => "long",
        _ => "ulong",
    }
}

fn bits_of(storage: Storage) -> u32 {
    8 * storage.size().unwrap_or(8)
}

impl Lowering<'_, '_> {
    pub(super) fn cast(&mut self, operand: NodeId, cast: Cast, dst: VReg) {
        let (source, target) = (self.graph[operand].ty.widened(), Ty::of_storage(cast.to));
        let from = match (source.storage(), cast.from_unsigned) {
            (Storage::I32, true) => Storage::U32,
            (Storage::I64, true) => Storage::U64,
            (signed_or_float, _) => signed_or_float,
        };
        if self.narrows_a_load(operand, cast) {
            self.contain(operand, Contained::MemoryOperand);
            let address = self.place(operand);
            self.emit(Inst::Load { ty: target, dst, address });
            return;
        }
        let src = self.value(operand);
        if cast.checked {
            self.check_range(src, from, cast.to);
        }
        let inst = match (source.is_float(), target.is_float()) {
            (true, false) if !self.traits.full_conversions => {
                Inst::Move { ty: target, dst, src: self.saturate(src, source, cast.to) }
            }
            (false, true) if cast.from_unsigned && !self.traits.full_conversions => {
                Inst::Move { ty: target, dst, src: self.unsigned_to_float(src, from, target) }
            }
            (false, false) if target.is_small() && !cast.checked => {
                Inst::Convert { from: cast.to, to: Storage::I32, dst, src }
            }
            (false, false) if target.is_wide() && !source.is_wide() => {
                Inst::Convert { from, to: Storage::I64, dst, src }
            }
            (false, false) => Inst::Move { ty: target.widened(), dst, src },
            _ => Inst::Convert { from, to: cast.to, dst, src },
        };
        self.emit(inst);
    }

    /// Memory is little-endian, so the low part of a value is at the same address.
    fn narrows_a_load(&self, operand: NodeId, cast: Cast) -> bool {
        let (loaded, target) = (self.memory_type(operand), Ty::of_storage(cast.to));
        self.optimise
            && !cast.checked
            && self.is_in_memory(operand)
            && !self.graph[operand].flags.contains(Flags::VOLATILE)
            && !loaded.is_float()
            && !target.is_float()
            && target.scalar_size() <= loaded.scalar_size()
    }

    fn convert(&mut self, src: VReg, from: Storage, to: Storage) -> (VReg, StepId) {
        let dst = self.fresh(Ty::of_storage(to));
        (dst, self.emit(Inst::Convert { from, to, dst, src }))
    }

    fn check_range(&mut self, src: VReg, from: Storage, to: Storage) {
        let (ty, value) = (Ty::of_storage(from), Operand::Reg(src));
        let test = if bits_of(to) >= bits_of(from) {
            let keeps_sign = from.is_unsigned() == to.is_unsigned();
            if keeps_sign || from.is_unsigned() && bits_of(to) > bits_of(from) {
                return;
            }
            self.compare(Condition::signed(Relation::Lt), ty, value, Operand::Imm(0))
        } else if from.is_unsigned() || to.is_unsigned() {
            let most = (1 << (bits_of(to) - u32::from(!to.is_unsigned()))) - 1;
            let most = self.immediate_or_register(ty, most);
            self.compare(Condition::unsigned(Relation::Gt), ty, value, most)
        } else {
            let (round_trip, _) = self.convert(src, to, from);
            self.compare(Condition::signed(Relation::Ne), ty, value, Operand::Reg(round_trip))
        };
        let step = self.throw_if(test, Thrown::Overflow);
        self.note(step, Anchor::Main, |_| CheckNote::Range { to: integer_name(to) });
    }

    fn select(
        &mut self,
        test: Test,
        ty: Ty,
        if_true: VReg,
        if_false: VReg,
        why: ConversionStep,
    ) -> VReg {
        let dst = self.fresh(ty);
        self.explained(Inst::Select { test, ty, dst, if_true, if_false }, |_| {
            ObjectNote::Conversion(why)
        });
        dst
    }

    fn compare_float(&mut self, src: VReg, ty: Ty, condition: Condition, limit: f64) -> Test {
        let limit = self.constant(ty, float_bits(ty, limit));
        self.compare(condition, ty, Operand::Reg(src), Operand::Reg(limit))
    }

    /// Builds .NET's saturating conversion from one that gives MinValue for all that does not fit.
    fn saturate(&mut self, src: VReg, float: Ty, to: Storage) -> VReg {
        let (ty, at_least) = (Ty::of_storage(to), Condition::signed(Relation::Ge));
        let signed = if to == Storage::I32 { Storage::I32 } else { Storage::I64 };
        let (mut result, step) = self.convert(src, float.storage(), signed);
        self.note(step, Anchor::Main, |_| ObjectNote::Conversion(ConversionStep::Truncate));
        if to == Storage::U64 {
            let test = self.compare_float(src, float, at_least, TWO_TO_THE_63);
            let reduced = self.calculate(Arith::Sub, float, src, test.right);
            let (low_bits, _) = self.convert(reduced, float.storage(), signed);
            // The first conversion gave MinValue, which is just the top bit.
            let upper = self.calculate(Arith::Or, ty, low_bits, Operand::Reg(result));
            result = self.select(test, ty, upper, result, ConversionStep::UpperHalf);
        }
        let value_bits = bits_of(to) - u32::from(!to.is_unsigned());
        let most = self.constant(ty, ty.wrap((u64::MAX >> (64 - value_bits)) as i64));
        let test = self.compare_float(src, float, at_least, 2f64.powi(value_bits as i32));
        result = self.select(test, ty, most, result, ConversionStep::SaturateHigh);
        let test = match to.is_unsigned() {
            true => self.compare_float(src, float, Condition::unsigned(Relation::Le), 0.0),
            false => Test { kind: TestKind::Unordered, right: test.left, ..test },
        };
        let zero = self.constant(ty, 0);
        self.select(test, ty, zero, result, ConversionStep::SaturateLow)
    }

    fn unsigned_to_float(&mut self, src: VReg, from: Storage, float: Ty) -> VReg {
        if from == Storage::U32 {
            let (wide, _) = self.convert(src, from, Storage::I64);
            return self.convert(wide, Storage::I64, float.storage()).0;
        }
        let half = self.calculate(Arith::Rsz, Ty::Long, src, Operand::Imm(1));
        let odd = self.calculate(Arith::And, Ty::Long, src, Operand::Imm(1));
        let half = self.calculate(Arith::Or, Ty::Long, half, Operand::Reg(odd));
        let is_large = self.compare(
            Condition::signed(Relation::Lt),
            Ty::Long,
            Operand::Reg(src),
            Operand::Imm(0),
        );
        let signed = self.select(is_large, Ty::Long, half, src, ConversionStep::Halve);
        let (result, _) = self.convert(signed, Storage::I64, float.storage());
        let done = self.label();
        self.emit(Inst::Branch { test: is_large.negated(), target: done });
        let step = self.binary(Arith::Add, float, result, result, Operand::Reg(result), None);
        self.note(step, Anchor::Main, |_| ObjectNote::Conversion(ConversionStep::Double));
        self.emit(Inst::Label(done));
        result
    }

    pub(super) fn check_finite(&mut self, operand: NodeId) -> VReg {
        let (ty, fraction_bits, exponent) = match self.graph[operand].ty {
            Ty::Float => (Ty::Int, 23, 0xFF),
            _ => (Ty::Long, 52, 0x7FF),
        };
        let (src, bits) = (self.value(operand), self.fresh(ty));
        self.explained(Inst::Move { ty, dst: bits, src }, |_| CheckNote::Finite);
        let shifted = self.calculate(Arith::Rsz, ty, bits, Operand::Imm(fraction_bits));
        let field = self.calculate(Arith::And, Ty::Int, shifted, Operand::Imm(exponent));
        let test = self.compare(
            Condition::signed(Relation::Eq),
            Ty::Int,
            Operand::Reg(field),
            Operand::Imm(exponent),
        );
        self.throw_if(test, Thrown::Overflow);
        src
    }
}
