//! Chooses the instructions for each step.

use iced_x86::Code::{self, *};

use super::assembler::{
    ADD, AND, Alu, Arg, Assembler, CMP, OR, Relative, SUB, TEST, XOR, memory, register, sized,
};
use super::{ALWAYS, fixed_result};
use crate::il::{Condition, Relation};
use crate::jit::emit::{Data, Fixup, Marks, Referent};
use crate::jit::ir::{Arith, Function, Ty};
use crate::jit::machine::{
    Address, Base, CallSite, CallTarget, Inst, Operand, Overflow, Test, TestKind, Unary, VReg,
};
use crate::listing::comment::{ConversionStep, ObjectNote, ZeroingNote};
use crate::target::convention::Reg;
use crate::target::convention::x64::{RAX, RDX, RSP};
use crate::types::Storage;

/// A condition code, by its encoding. The lowest bit negates it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cc {
    Overflow = 0x0,
    Below = 0x2,
    AboveOrEqual = 0x3,
    Equal = 0x4,
    NotEqual = 0x5,
    BelowOrEqual = 0x6,
    Above = 0x7,
    Parity = 0xA,
    NoParity = 0xB,
    Less = 0xC,
    GreaterOrEqual = 0xD,
    LessOrEqual = 0xE,
    Greater = 0xF,
}

/// What a comparison leaves in the flags. With NaN, `ucomisd` sets parity and also says "equal".
#[derive(Clone, Copy)]
enum Outcome {
    Simple(Cc),
    EqualAndOrdered,
    NotEqualOrUnordered,
}

fn reg(value: VReg, ty: Ty) -> Arg {
    Arg::Reg(register(value.reg(), ty))
}

/// iced numbers the forms of `setcc` and `cmovcc` in the order of their condition codes.
fn with_condition(first: Code, stride: usize, condition: u8) -> Code {
    Code::try_from(first as usize + stride * usize::from(condition))
        .expect("a condition code is below 16")
}

fn alu_of(op: Arith) -> &'static Alu {
    match op {
        Arith::Add => &ADD,
        Arith::Sub => &SUB,
        Arith::And => &AND,
        Arith::Or => &OR,
        _ => &XOR,
    }
}

impl Assembler<'_, '_, '_> {
    pub(super) fn expand(&mut self, inst: &Inst) {
        match *inst {
            Inst::Label(_) => {}
            Inst::Move { ty, dst, src } => self.copy(ty, dst.reg(), src.reg()),
            Inst::Const { ty, dst, value } if ty.is_float() && value != 0 => {
                self.load(ty, dst, Address::of(Base::Constant(value as u64)));
            }
            Inst::Const { ty, dst, value } => self.constant(ty, dst.reg(), value),
            Inst::LoadSymbol { dst, symbol } => self.load_symbol(dst.reg(), symbol),
            Inst::LoadLabel { dst, label } => {
                let target = self.rip_relative(Relative::Local(Referent::Label(label)));
                self.emit(Lea_r64_m, &[reg(dst, Ty::Long), target]);
            }
            Inst::LoadTable { dst, table } => {
                let target = self.data(Data::Table(table));
                self.emit(Lea_r64_m, &[reg(dst, Ty::Long), target]);
            }
            Inst::Lea { ty, dst, address } => {
                let in_frame = !matches!(address.base, Base::Reg(_));
                let source = self.address(address, if in_frame { Ty::Long } else { ty });
                self.emit(Lea_r64_m, &[reg(dst, Ty::Long), source]);
            }
            Inst::Load { ty, dst, address } => self.load(ty, dst, address),
            Inst::Store { ty, address, src } => self.store(ty, address, src),
            Inst::Update { op, ty, address, src } => {
                let (target, change) = (self.address(address, ty), self.operand(src, ty));
                self.two_address(op, ty, target, change, false);
            }
            Inst::NullCheck(address) => {
                let ignored = if let Base::Reg(base) = address.base { base } else { RAX.into() };
                let pointer = self.address(address, Ty::UByte);
                self.emit(Cmp_rm8_r8, &[pointer, reg(ignored, Ty::UByte)]);
            }
            Inst::Binary { op, ty, dst, left, right, overflow } => {
                self.binary(op, ty, dst, left, right, overflow)
            }
            Inst::Unary { op, ty, dst, src } => self.unary(op, ty, dst, src),
            Inst::Convert { from, to, dst, src } => self.convert(from, to, dst, src),
            Inst::Set { test, dst } => self.set(test, dst),
            Inst::Select { test, ty, dst, if_true, if_false } => {
                let Outcome::Simple(condition) = self.test(test) else {
                    unreachable!("a select's test is simple")
                };
                let (condition, kept, moved) = match dst == if_true {
                    true => (condition as u8 ^ 1, if_true, if_false),
                    false => (condition as u8, if_false, if_true),
                };
                self.set_up(ty, dst.reg(), kept.reg());
                let first = sized(ty, [Cmovo_r32_rm32, Cmovo_r64_rm64]);
                self.emit(with_condition(first, 3, condition), &[reg(dst, ty), reg(moved, ty)]);
            }
            Inst::Branch { test, target } => match self.test(test) {
                Outcome::Simple(condition) => self.emitter.jump(condition as u32, target),
                Outcome::NotEqualOrUnordered => {
                    self.emitter.jump(Cc::Parity as u32, target);
                    self.emitter.jump(Cc::NotEqual as u32, target);
                }
                Outcome::EqualAndOrdered => {
                    self.skipped_if(Cc::Parity, |this| this.emitter.jump(Cc::Equal as u32, target))
                }
            },
            Inst::Jump(target) => self.emitter.jump(ALWAYS, target),
            Inst::JumpRegister { target, table } => {
                self.emitter.fix(Fixup::Switch(table));
                self.emit(Jmp_rm64, &[reg(target, Ty::Long)]);
            }
            Inst::Call { site, .. } => self.transfer(site, Call_rm64),
            Inst::LocalAlloc { dst, size } => self.local_alloc(dst, size),
            Inst::Fence { .. } => self.full_barrier(),
            Inst::Atomic { op, ty, dst, pointer, value, comparand } => {
                self.atomic(op, ty, dst, pointer, value, comparand)
            }
            Inst::Trap => self.emit(Int3, &[]),
            Inst::Prolog => self.prolog(),
            Inst::Epilog { results, tail } => self.epilog(results, tail),
            Inst::FuncletProlog(clause, kind) => self.funclet_prolog(clause, kind),
            Inst::FuncletEpilog { clause, kind, .. } => self.funclet_epilog(clause, kind),
        }
    }

    fn skipped_if(&mut self, condition: Cc, work: impl FnOnce(&mut Self)) {
        let after = self.emitter.new_label();
        self.emitter.jump(condition as u32, after);
        work(self);
        self.emitter.bind(after);
    }

    /// `indirect` is the instruction for a target in a register or in memory.
    pub(super) fn transfer(&mut self, site: CallSite, indirect: Code) {
        self.emitter.calls(site.method);
        let target = match site.target {
            CallTarget::Helper(helper) => return self.call_helper(helper),
            CallTarget::Finally(label) => return self.call_label(label),
            CallTarget::Cell(address @ Address { base: Base::Symbol(cell), .. })
                if indirect == Call_rm64 =>
            {
                self.emitter.touches(&address, Ty::Long);
                return self.call_cell(cell);
            }
            CallTarget::Cell(address) => self.address(address, Ty::Long),
            CallTarget::Register(target) => reg(target, Ty::Long),
        };
        self.emit(indirect, &[target]);
    }

    fn load(&mut self, ty: Ty, dst: VReg, address: Address) {
        let code = match ty {
            Ty::Byte => Movsx_r32_rm8,
            Ty::UByte => Movzx_r32_rm8,
            Ty::Short => Movsx_r32_rm16,
            Ty::UShort => Movzx_r32_rm16,
            Ty::Float => VEX_Vmovss_xmm_m32,
            Ty::Double => VEX_Vmovsd_xmm_m64,
            Ty::Simd16 => VEX_Vmovdqu_xmm_xmmm128,
            _ => sized(ty, [Mov_r32_rm32, Mov_r64_rm64]),
        };
        let source = self.address(address, ty);
        self.emit(code, &[reg(dst, ty.widened()), source]);
    }

    fn store(&mut self, ty: Ty, address: Address, src: Operand) {
        let (code, src) = match (src, ty) {
            (Operand::Imm(value), _) => {
                let code = match ty.scalar_size() {
                    1 => Mov_rm8_imm8,
                    2 => Mov_rm16_imm16,
                    _ => sized(ty, [Mov_rm32_imm32, Mov_rm64_imm32]),
                };
                (code, Operand::Imm(ty.wrap(value.into()) as i32))
            }
            (_, Ty::Byte | Ty::UByte) => (Mov_rm8_r8, src),
            (_, Ty::Short | Ty::UShort) => (Mov_rm16_r16, src),
            (_, Ty::Float) => (VEX_Vmovss_m32_xmm, src),
            (_, Ty::Double) => (VEX_Vmovsd_m64_xmm, src),
            (_, Ty::Simd16) => (VEX_Vmovdqu_xmmm128_xmm, src),
            _ => (sized(ty, [Mov_rm32_r32, Mov_rm64_r64]), src),
        };
        let operands = [self.address(address, ty), self.operand(src, ty)];
        self.emit(code, &operands);
    }

    /// `inc` and `dec` leave the carry flag alone, so a checked operation cannot use them.
    fn two_address(&mut self, op: Arith, ty: Ty, target: Arg, change: Arg, checked: bool) {
        match (op, change) {
            (Arith::Add, Arg::Imm(1)) | (Arith::Sub, Arg::Imm(-1)) if !checked => {
                self.emit(sized(ty, [Inc_rm32, Inc_rm64]), &[target]);
            }
            (Arith::Add, Arg::Imm(-1)) | (Arith::Sub, Arg::Imm(1)) if !checked => {
                self.emit(sized(ty, [Dec_rm32, Dec_rm64]), &[target]);
            }
            (Arith::Mul, _) => {
                self.emit(sized(ty, [Imul_r32_rm32, Imul_r64_rm64]), &[target, change])
            }
            _ => self.alu(alu_of(op), ty, target, change),
        }
    }

    fn binary(
        &mut self,
        op: Arith,
        ty: Ty,
        dst: VReg,
        left: VReg,
        right: Operand,
        overflow: Option<Overflow>,
    ) {
        let sum = |index: Option<(VReg, u8)>, offset| {
            memory(left.reg(), index.map(|(index, scale)| (index.reg(), scale)), offset)
        };
        let (lea, is_plain) = (sized(ty, [Lea_r32_m, Lea_r64_m]), overflow.is_none());
        let fixed = fixed_result(op, ty, overflow);
        match (op, right) {
            _ if ty.is_float() => {
                let codes = match op {
                    Arith::Add => [VEX_Vaddss_xmm_xmm_xmmm32, VEX_Vaddsd_xmm_xmm_xmmm64],
                    Arith::Sub => [VEX_Vsubss_xmm_xmm_xmmm32, VEX_Vsubsd_xmm_xmm_xmmm64],
                    Arith::Mul => [VEX_Vmulss_xmm_xmm_xmmm32, VEX_Vmulsd_xmm_xmm_xmmm64],
                    _ => [VEX_Vdivss_xmm_xmm_xmmm32, VEX_Vdivsd_xmm_xmm_xmmm64],
                };
                let right = self.operand(right, ty);
                self.emit(sized(ty, codes), &[reg(dst, ty), reg(left, ty), right]);
            }
            _ if fixed.is_some() => {
                self.in_accumulator(op, ty, left, right, (dst, fixed.unwrap_or(RAX)))
            }
            _ if op.is_shift() => self.shift(op, ty, dst, left, right),
            (Arith::Add, Operand::Imm(value)) if is_plain && dst != left => {
                self.emit(lea, &[reg(dst, ty), sum(None, value)])
            }
            (Arith::Sub, Operand::Imm(value)) if is_plain && dst != left && value != i32::MIN => {
                self.emit(lea, &[reg(dst, ty), sum(None, -value)]);
            }
            (Arith::Add, Operand::Reg(other)) if is_plain && dst != left && dst != other => {
                self.emit(lea, &[reg(dst, ty), sum(Some((other, 1)), 0)]);
            }
            (Arith::Mul, Operand::Imm(factor @ (2 | 3 | 5 | 9))) if is_plain => {
                self.emit(lea, &[reg(dst, ty), sum(Some((left, factor as u8 - 1)), 0)]);
            }
            (Arith::Mul, Operand::Imm(factor)) => {
                let codes = match i8::try_from(factor) {
                    Ok(_) => [Imul_r32_rm32_imm8, Imul_r64_rm64_imm8],
                    Err(_) => [Imul_r32_rm32_imm32, Imul_r64_rm64_imm32],
                };
                self.emit(sized(ty, codes), &[reg(dst, ty), reg(left, ty), Arg::Imm(factor)]);
            }
            _ => {
                let (left, right) = match right == Operand::Reg(dst) && op.is_commutative() {
                    true => (dst, Operand::Reg(left)),
                    false => (left, right),
                };
                self.set_up(ty, dst.reg(), left.reg());
                let change = self.operand(right, ty);
                self.two_address(op, ty, reg(dst, ty), change, !is_plain);
            }
        }
        if let Some(Overflow { unsigned, handler }) = overflow {
            self.emitter.jump(if unsigned { Cc::Below } else { Cc::Overflow } as u32, handler);
        }
    }

    fn in_accumulator(
        &mut self,
        op: Arith,
        ty: Ty,
        left: VReg,
        right: Operand,
        (dst, result): (VReg, Reg),
    ) {
        self.set_up(ty, RAX, left.reg());
        if op.is_division() {
            self.emitter.mark(Marks::SETUP);
            self.emitter.note(|_| ObjectNote::Conversion(ConversionStep::Dividend));
            match op {
                Arith::Div | Arith::Mod => self.emit(sized(ty, [Cdq, Cqo]), &[]),
                _ => self.zero(RDX),
            }
            self.emitter.mark(Marks::MAY_FAULT);
        }
        let codes = match op {
            Arith::Div | Arith::Mod => [Idiv_rm32, Idiv_rm64],
            Arith::UDiv | Arith::UMod => [Div_rm32, Div_rm64],
            Arith::MulHi => [Imul_rm32, Imul_rm64],
            _ => [Mul_rm32, Mul_rm64],
        };
        let right = self.operand(right, ty);
        self.emit(sized(ty, codes), &[right]);
        self.set_up(ty, dst.reg(), result);
    }

    fn shift(&mut self, op: Arith, ty: Ty, dst: VReg, value: VReg, count: Operand) {
        if let Operand::Imm(count) = count {
            let (by_one, by_constant) = match op {
                Arith::Lsh => ([Shl_rm32_1, Shl_rm64_1], [Shl_rm32_imm8, Shl_rm64_imm8]),
                Arith::Rsh => ([Sar_rm32_1, Sar_rm64_1], [Sar_rm32_imm8, Sar_rm64_imm8]),
                Arith::Rol => ([Rol_rm32_1, Rol_rm64_1], [Rol_rm32_imm8, Rol_rm64_imm8]),
                _ => ([Shr_rm32_1, Shr_rm64_1], [Shr_rm32_imm8, Shr_rm64_imm8]),
            };
            let count = count & (8 * ty.scalar_size() as i32 - 1);
            self.set_up(ty, dst.reg(), value.reg());
            return self.emit(
                sized(ty, if count == 1 { by_one } else { by_constant }),
                &[reg(dst, ty), Arg::Imm(count)],
            );
        }
        let by_register = match op {
            Arith::Lsh => [VEX_Shlx_r32_rm32_r32, VEX_Shlx_r64_rm64_r64],
            Arith::Rsh => [VEX_Sarx_r32_rm32_r32, VEX_Sarx_r64_rm64_r64],
            Arith::Rsz => [VEX_Shrx_r32_rm32_r32, VEX_Shrx_r64_rm64_r64],
            _ => unreachable!("a rotation's count is a constant"),
        };
        let count = self.operand(count, ty);
        self.emit(sized(ty, by_register), &[reg(dst, ty), reg(value, ty), count]);
    }

    fn unary(&mut self, op: Unary, ty: Ty, dst: VReg, src: VReg) {
        let sign_bits = if ty == Ty::Float { 0x8000_0000_8000_0000 } else { 1 << 63 };
        let (code, last) = match op {
            Unary::Intrinsic(Function::Sqrt) => {
                (sized(ty, [VEX_Vsqrtss_xmm_xmm_xmmm32, VEX_Vsqrtsd_xmm_xmm_xmmm64]), reg(src, ty))
            }
            Unary::Intrinsic(Function::Abs) => {
                (VEX_Vandps_xmm_xmm_xmmm128, self.data(Data::Mask(!sign_bits)))
            }
            Unary::Intrinsic(counted) if !ty.is_float() => {
                let codes = match counted {
                    Function::PopCount => [Popcnt_r32_rm32, Popcnt_r64_rm64],
                    Function::LeadingZeroCount => [Lzcnt_r32_rm32, Lzcnt_r64_rm64],
                    _ => [Tzcnt_r32_rm32, Tzcnt_r64_rm64],
                };
                return self.emit(sized(ty, codes), &[reg(dst, ty), reg(src, ty)]);
            }
            Unary::Intrinsic(rounding) => return self.round(rounding, ty, dst, src),
            Unary::Neg if ty.is_float() => {
                (VEX_Vxorps_xmm_xmm_xmmm128, self.data(Data::Mask(sign_bits)))
            }
            Unary::Neg | Unary::Not => {
                self.set_up(ty, dst.reg(), src.reg());
                let codes =
                    if op == Unary::Neg { [Neg_rm32, Neg_rm64] } else { [Not_rm32, Not_rm64] };
                return self.emit(sized(ty, codes), &[reg(dst, ty)]);
            }
        };
        self.emit(code, &[reg(dst, ty), reg(src, ty), last]);
    }

    /// The modes are the ones that RyuJIT uses.
    fn round(&mut self, rounding: Function, ty: Ty, dst: VReg, src: VReg) {
        let (mode, step) = match rounding {
            Function::Floor => (9, ConversionStep::RoundDown),
            Function::Ceiling => (10, ConversionStep::RoundUp),
            Function::Truncate => (11, ConversionStep::RoundTowardZero),
            _ => (4, ConversionStep::RoundToNearest),
        };
        self.emitter.note(|_| ObjectNote::Conversion(step));
        let codes = [VEX_Vroundss_xmm_xmm_xmmm32_imm8, VEX_Vroundsd_xmm_xmm_xmmm64_imm8];
        self.emit(sized(ty, codes), &[reg(dst, ty), reg(src, ty), reg(src, ty), Arg::Imm(mode)]);
    }

    fn convert(&mut self, from: Storage, to: Storage, dst: VReg, src: VReg) {
        let (source, target) = (Ty::of_storage(from), Ty::of_storage(to));
        let (result, operand) = (reg(dst, target), reg(src, source));
        match (source, target) {
            (Ty::Float, Ty::Double) => {
                self.emit(VEX_Vcvtss2sd_xmm_xmm_xmmm32, &[result, operand, operand])
            }
            (Ty::Double, Ty::Float) => {
                self.emit(VEX_Vcvtsd2ss_xmm_xmm_xmmm64, &[result, operand, operand])
            }
            (Ty::Float, _) => self.emit(
                sized(target, [VEX_Vcvttss2si_r32_xmmm32, VEX_Vcvttss2si_r64_xmmm32]),
                &[result, operand],
            ),
            (Ty::Double, _) => self.emit(
                sized(target, [VEX_Vcvttsd2si_r32_xmmm64, VEX_Vcvttsd2si_r64_xmmm64]),
                &[result, operand],
            ),
            (_, Ty::Float | Ty::Double) => {
                // The conversion keeps the rest of its register, and would wait for its last writer.
                self.emitter.mark(Marks::SETUP);
                self.zero(dst.reg());
                let codes = match target {
                    Ty::Float => [VEX_Vcvtsi2ss_xmm_xmm_rm32, VEX_Vcvtsi2ss_xmm_xmm_rm64],
                    _ => [VEX_Vcvtsi2sd_xmm_xmm_rm32, VEX_Vcvtsi2sd_xmm_xmm_rm64],
                };
                self.emit(sized(source, codes), &[result, result, operand]);
            }
            (Ty::Byte, _) => {
                self.emit(sized(target, [Movsx_r32_rm8, Movsx_r64_rm8]), &[result, operand])
            }
            (Ty::Short, _) => {
                self.emit(sized(target, [Movsx_r32_rm16, Movsx_r64_rm16]), &[result, operand])
            }
            (Ty::UByte, _) => self.emit(Movzx_r32_rm8, &[reg(dst, Ty::Int), operand]),
            (Ty::UShort, _) => self.emit(Movzx_r32_rm16, &[reg(dst, Ty::Int), operand]),
            _ if from == Storage::U32 => self.emit(Mov_r32_rm32, &[reg(dst, Ty::Int), operand]),
            _ if dst.reg() == RAX && src == dst => self.emit(Cdqe, &[]),
            _ => self.emit(Movsxd_r64_rm32, &[result, operand]),
        }
    }

    /// Sets the flags, with an instruction that belongs to the test's own node.
    fn test(&mut self, test: Test) -> Outcome {
        let Test { kind, ty, mut left, mut right, node } = test;
        let user = self.emitter.owner(node);
        let outcome = match kind {
            TestKind::Compare(condition) if ty.is_float() => {
                // "Above" is false for NaN and "below" true, so the operands go round to suit.
                let is_less = matches!(condition.relation, Relation::Lt | Relation::Le);
                if is_less != condition.unsigned
                    && !matches!(condition.relation, Relation::Eq | Relation::Ne)
                {
                    (left, right) = (right, left);
                }
                float_outcome(condition)
            }
            TestKind::Compare(condition) => Outcome::Simple(integer_condition(condition)),
            TestKind::Bits { any } => Outcome::Simple(if any { Cc::NotEqual } else { Cc::Equal }),
            TestKind::Unordered => Outcome::Simple(Cc::Parity),
        };
        match (kind, left, right) {
            (
                TestKind::Bits { .. },
                Operand::Reg(_) | Operand::Mem(_),
                Operand::Imm(mask @ 0..=0xFF),
            ) => {
                let byte = self.operand(left, Ty::UByte);
                self.emit(
                    if left == Operand::Reg(RAX.into()) { Test_AL_imm8 } else { Test_rm8_imm8 },
                    &[byte, Arg::Imm(mask)],
                );
            }
            (TestKind::Compare(_), Operand::Reg(value), Operand::Imm(0)) => {
                self.alu(&TEST, ty, reg(value, ty), reg(value, ty))
            }
            _ => {
                let operands = [self.operand(left, ty), self.operand(right, ty)];
                match kind {
                    _ if ty.is_float() => self.emit(
                        sized(ty, [VEX_Vucomiss_xmm_xmmm32, VEX_Vucomisd_xmm_xmmm64]),
                        &operands,
                    ),
                    TestKind::Bits { .. } => self.alu(&TEST, ty, operands[0], operands[1]),
                    _ => self.alu(&CMP, ty, operands[0], operands[1]),
                }
            }
        }
        self.emitter.owner(user);
        outcome
    }

    fn set(&mut self, test: Test, dst: VReg) {
        let byte = reg(dst, Ty::UByte);
        let set = |this: &mut Self, condition: Cc| {
            this.emit(with_condition(Seto_rm8, 1, condition as u8), &[byte])
        };
        let (if_nan, otherwise) = match self.test(test) {
            Outcome::Simple(condition) => (condition, None),
            Outcome::EqualAndOrdered => (Cc::NoParity, Some(Cc::Equal)),
            Outcome::NotEqualOrUnordered => (Cc::Parity, Some(Cc::NotEqual)),
        };
        set(self, if_nan);
        if let Some(condition) = otherwise {
            self.skipped_if(Cc::Parity, |this| set(this, condition));
        }
        self.emit(Movzx_r32_rm8, &[reg(dst, Ty::Int), byte]);
    }

    /// The buffer goes above the area for outgoing arguments, which moves down.
    fn local_alloc(&mut self, dst: VReg, size: VReg) {
        let (count, stack) = (reg(dst, Ty::Long), reg(RSP.into(), Ty::Long));
        let outgoing = self.emitter.frame.outgoing_bytes.next_multiple_of(16) as i32;
        let step = |this: &mut Self, what, code, operands: &[Arg]| {
            this.emitter.note(|_| ZeroingNote::LocalAllocStep(what));
            this.emitter.mark(Marks::SETUP);
            this.emit(code, operands);
        };
        self.set_up(Ty::Long, dst.reg(), size.reg());
        step(self, "a size of zero gives null", Test_rm64_r64, &[count, count]);
        self.emitter.mark(Marks::SETUP);
        self.skipped_if(Cc::Equal, |this| {
            step(this, "the last byte's offset", Dec_rm64, &[count]);
            step(this, "the 16-byte blocks needed, less one", Shr_rm64_imm8, &[count, Arg::Imm(4)]);
            if outgoing > 0 {
                step(
                    this,
                    "reuse the room for stack arguments",
                    Lea_r64_m,
                    &[stack, memory(RSP, None, outgoing)],
                );
            }
            let again = this.emitter.new_label();
            this.emitter.bind(again);
            (0..2).for_each(|_| this.emit(Pushq_imm8, &[Arg::Imm(0)]));
            step(
                this,
                "count the block, and go on until none are left",
                Sub_rm64_imm8,
                &[count, Arg::Imm(1)],
            );
            this.emitter.jump(Cc::AboveOrEqual as u32, again);
            step(this, "the buffer's address", Mov_r64_rm64, &[count, stack]);
            if outgoing > 0 {
                this.emitter.note(|_| {
                    ZeroingNote::LocalAllocStep("new room for stack arguments, below it")
                });
                this.alu(&SUB, Ty::Long, stack, Arg::Imm(outgoing));
            }
        });
    }
}

fn integer_condition(Condition { relation, unsigned }: Condition) -> Cc {
    match (relation, unsigned) {
        (Relation::Eq, _) => Cc::Equal,
        (Relation::Ne, _) => Cc::NotEqual,
        (Relation::Lt, false) => Cc::Less,
        (Relation::Le, false) => Cc::LessOrEqual,
        (Relation::Ge, false) => Cc::GreaterOrEqual,
        (Relation::Gt, false) => Cc::Greater,
        (Relation::Lt, true) => Cc::Below,
        (Relation::Le, true) => Cc::BelowOrEqual,
        (Relation::Ge, true) => Cc::AboveOrEqual,
        (Relation::Gt, true) => Cc::Above,
    }
}

fn float_outcome(Condition { relation, unsigned: or_unordered }: Condition) -> Outcome {
    Outcome::Simple(match (relation, or_unordered) {
        (Relation::Eq, false) => return Outcome::EqualAndOrdered,
        (Relation::Ne, true) => return Outcome::NotEqualOrUnordered,
        (Relation::Eq, true) => Cc::Equal,
        (Relation::Ne, false) => Cc::NotEqual,
        (Relation::Lt | Relation::Gt, false) => Cc::Above,
        (Relation::Le | Relation::Ge, false) => Cc::AboveOrEqual,
        (Relation::Lt | Relation::Gt, true) => Cc::Below,
        (Relation::Le | Relation::Ge, true) => Cc::BelowOrEqual,
    })
}
