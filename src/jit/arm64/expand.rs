//! Chooses the instructions for each step.

use super::assembler::{ADDRESS_SCRATCH, Assembler, VALUE_SCRATCH};
use super::encode::{self, Cond, Mode, ZR, float, integer, word};
use crate::jit::emit::{Data, Fixup, Marks, Referent};
use crate::jit::ir::{Arith, Function, Ty};
use crate::jit::machine::{Address, Base, CallSite, CallTarget, Inst, Operand, Overflow, Unary};
use crate::listing::comment::{BitCountStep, CallNote, OptNote, ZeroingNote};
use crate::target::convention::Reg;
use crate::target::convention::arm64::SP;
use crate::target::{RelocationKind, Symbol};
use crate::types::Storage;

impl Assembler<'_, '_, '_> {
    pub(super) fn expand(&mut self, inst: Inst) {
        match inst {
            Inst::Label(_) => {}
            Inst::Move { ty, dst, src } => self.copy(ty, dst.reg(), src.reg()),
            Inst::Const { ty, dst, value } => self.constant(ty, dst.reg(), value),
            Inst::LoadSymbol { dst, symbol } => self.load_symbol(dst.reg(), symbol),
            Inst::LoadLabel { dst, label } => self.load_referent(dst.reg(), Referent::Label(label)),
            Inst::LoadTable { dst, table } => {
                let item = self.emitter.data(Data::Table(table));
                self.load_referent(dst.reg(), item);
            }
            Inst::Lea { ty, dst, address } => self.load_address(ty, dst.reg(), address),
            Inst::Load { ty, dst, address } => self.load_step(ty, dst.reg(), address),
            Inst::Store { ty, address, src } => self.store_step(ty, address, src),
            Inst::Update { .. } => unreachable!("only loads and stores reach memory"),
            Inst::NullCheck(address) => self.load(Ty::Byte, ZR, address),
            Inst::Binary { op, ty, dst, left, right, overflow: None } => {
                self.binary(op, ty, dst.reg(), left.reg(), right);
            }
            Inst::Binary { op, ty, dst, left, right, overflow: Some(overflow) } => {
                self.checked(op, ty, dst.reg(), left.reg(), right, overflow);
            }
            Inst::Unary { op, ty, dst, src } => self.unary(op, ty, dst.reg(), src.reg()),
            Inst::Convert { from, to, dst, src } => {
                self.emit(convert(from, to, dst.reg(), src.reg()));
            }
            Inst::Set { test, dst } => {
                let condition = self.test(test);
                self.emit(condition.set(dst.reg()));
            }
            Inst::Select { test, ty, dst, if_true, if_false } => {
                let condition = self.test(test);
                self.emit(condition.select(ty, dst.reg(), if_true.reg(), if_false.reg()));
            }
            Inst::Branch { test, target } => self.branch(test, target),
            Inst::Jump(target) => self.emitter.jump(word!(b 0), target),
            Inst::JumpRegister { target, table } => {
                self.emitter.fix(Fixup::Switch(table));
                self.emit(word!(br X(target.reg())));
            }
            Inst::Call { site, .. } => self.transfer(site, false),
            Inst::LocalAlloc { dst, size } => self.local_alloc(dst.reg(), size.reg()),
            Inst::Fence { after_load: true } => self.emit(word!(dmb ishld)),
            Inst::Fence { after_load: false } => self.emit(word!(dmb ish)),
            Inst::Atomic { op, ty, dst, pointer, value, comparand } => {
                let comparand = comparand.map(|comparand| comparand.reg());
                self.atomic(op, ty, dst.reg(), pointer.reg(), value.reg(), comparand);
            }
            Inst::Trap => self.emit(word!(brk 0)),
            Inst::Prolog => self.prolog(),
            Inst::Epilog { results, tail } => self.epilog(results, tail),
            Inst::FuncletProlog(clause, kind) => self.funclet_prolog(clause, kind),
            Inst::FuncletEpilog { clause, kind, .. } => self.funclet_epilog(clause, kind),
        }
    }

    pub(super) fn transfer(&mut self, site: CallSite, is_tail: bool) {
        let direct = if is_tail { word!(b 0) } else { word!(bl 0) };
        let indirect =
            |target: Reg| if is_tail { word!(br X(target)) } else { word!(blr X(target)) };
        let word = match site.target {
            CallTarget::Helper(helper) => {
                let (kind, symbol) = (RelocationKind::Branch26, Symbol::Helper(helper));
                self.emitter.fix(Fixup::Symbol { at: 0, kind, symbol });
                direct
            }
            CallTarget::Finally(label) => {
                self.emitter.refer(0, Referent::Label(label));
                direct
            }
            CallTarget::Register(target) => indirect(target.reg()),
            CallTarget::Cell(cell) => indirect(self.load_target(site, cell)),
        };
        self.emitter.calls(site.method);
        self.emitter.mark(if is_tail { Marks::TAIL_CALL } else { Marks::empty() });
        self.emit(word);
    }

    /// The call destroys every volatile register, so the first that holds no argument is free.
    fn load_target(&mut self, site: CallSite, cell: Address) -> Reg {
        let free = (0..16).map(Reg).find(|&reg| !site.arguments.contains(reg));
        let target = free.unwrap_or(VALUE_SCRATCH);
        let (Base::Symbol(symbol), Some(method)) = (cell.base, site.method) else {
            self.load(Ty::Long, target, cell);
            return target;
        };
        let types = self.emitter.graph.types;
        self.emitter.note(|_| CallNote::CodeFor { method: types.method_name(method).clone() });
        self.load_symbol(target, symbol);
        self.emitter.note(|_| CallNote::LoadCell { method: types.method_name(method).clone() });
        self.emit(encode::load(Ty::Long, target, Mode::Scaled(target, 0)));
        target
    }

    fn binary(&mut self, op: Arith, ty: Ty, dst: Reg, left: Reg, right: Operand) {
        if let Operand::Imm(value) = right
            && let Some(word) = with_immediate(op, ty, dst, left, value.into())
        {
            return self.emit(word);
        }
        if let Operand::Shifted(right, shift, count) = right {
            return self.emit(with_shift(op, ty, dst, left, right.reg(), shift, count.into()));
        }
        let right = self.in_register(ty, right);
        let word = match op {
            Arith::Add if ty.is_float() => float!(ty; fadd dst, left, right),
            Arith::Sub if ty.is_float() => float!(ty; fsub dst, left, right),
            Arith::Mul if ty.is_float() => float!(ty; fmul dst, left, right),
            Arith::Div if ty.is_float() => float!(ty; fdiv dst, left, right),
            Arith::Add => integer!(ty; add dst, left, right),
            Arith::Sub => integer!(ty; sub dst, left, right),
            Arith::Mul => integer!(ty; mul dst, left, right),
            Arith::Div => integer!(ty; sdiv dst, left, right),
            Arith::UDiv => integer!(ty; udiv dst, left, right),
            Arith::Mod | Arith::UMod => {
                let quotient = ADDRESS_SCRATCH;
                let divide = if op == Arith::Mod { Arith::Div } else { Arith::UDiv };
                self.binary(divide, ty, quotient, left, Operand::Reg(right.into()));
                integer!(ty; msub dst, quotient, right, left)
            }
            Arith::And => integer!(ty; and dst, left, right),
            Arith::Or => integer!(ty; orr dst, left, right),
            Arith::Xor => integer!(ty; eor dst, left, right),
            Arith::Lsh => integer!(ty; lsl dst, left, right),
            Arith::Rsh => integer!(ty; asr dst, left, right),
            Arith::Rsz => integer!(ty; lsr dst, left, right),
            Arith::Rol => unreachable!("a rotation's count is a constant"),
            Arith::MulHi | Arith::UMulHi => {
                let product = widening_product(ty, op == Arith::UMulHi, dst, left, right);
                if ty.is_wide() {
                    return self.emit(product);
                }
                self.emit(product);
                word!(lsr X(dst), X(dst), 32)
            }
        };
        self.emit(word);
    }

    fn unary(&mut self, op: Unary, ty: Ty, dst: Reg, src: Reg) {
        let word = match op {
            Unary::Intrinsic(Function::Sqrt) => float!(ty; fsqrt dst, src),
            Unary::Intrinsic(Function::Abs) => float!(ty; fabs dst, src),
            Unary::Intrinsic(Function::Floor) => float!(ty; frintm dst, src),
            Unary::Intrinsic(Function::Ceiling) => float!(ty; frintp dst, src),
            Unary::Intrinsic(Function::Truncate) => float!(ty; frintz dst, src),
            Unary::Intrinsic(Function::Round) => float!(ty; frintn dst, src),
            Unary::Intrinsic(Function::LeadingZeroCount) => integer!(ty; clz dst, src),
            Unary::Intrinsic(Function::TrailingZeroCount) => {
                self.emitter.note(|_| OptNote::BitCount(BitCountStep::Reverse));
                self.emit(integer!(ty; rbit dst, src));
                integer!(ty; clz dst, dst)
            }
            Unary::Intrinsic(Function::PopCount) => {
                self.emitter.note(|_| OptNote::BitCount(BitCountStep::EachByte));
                self.emit(word!(cnt V(dst).B8, V(src).B8));
                self.emitter.note(|_| OptNote::BitCount(BitCountStep::AddBytes));
                word!(addv B(dst), V(dst).B8)
            }
            Unary::Neg if ty.is_float() => float!(ty; fneg dst, src),
            Unary::Neg => integer!(ty; neg dst, src),
            Unary::Not => integer!(ty; mvn dst, src),
        };
        self.emit(word);
    }

    fn checked(&mut self, op: Arith, ty: Ty, dst: Reg, left: Reg, right: Operand, how: Overflow) {
        let direct = match (op, right) {
            (Arith::Add, Operand::Imm(value)) => {
                encode::add_immediate(ty, dst, left, value.into(), true)
            }
            (Arith::Sub, Operand::Imm(value)) => {
                encode::sub_immediate(ty, dst, left, value.into(), true)
            }
            _ => None,
        };
        let word = direct.unwrap_or_else(|| match (op, self.in_register(ty, right)) {
            (Arith::Add, right) => integer!(ty; adds dst, left, right),
            (Arith::Sub, right) => integer!(ty; subs dst, left, right),
            (_, right) => self.checked_product(ty, how.unsigned, dst, left, right),
        });
        self.emit(word);
        let overflowed = match (op, how.unsigned) {
            (Arith::Mul, _) => Cond::Ne,
            (Arith::Add, true) => Cond::Hs,
            (_, true) => Cond::Lo,
            (_, false) => Cond::Vs,
        };
        self.emitter.jump(overflowed.branch(), how.handler);
    }

    /// Multiplying sets no flags. Gives the comparison of the product's upper half with what it
    /// would be if the product fitted.
    fn checked_product(&mut self, ty: Ty, unsigned: bool, dst: Reg, left: Reg, right: Reg) -> u32 {
        let upper = if ty.is_wide() { ADDRESS_SCRATCH } else { dst };
        self.emitter.mark(Marks::SETUP);
        self.emit(widening_product(ty, unsigned, upper, left, right));
        if ty.is_wide() {
            self.emitter.mark(Marks::SETUP);
            self.emit(word!(mul X(dst), X(left), X(right)));
        }
        match (ty.is_wide(), unsigned) {
            (true, true) => word!(cmp XSP(upper), 0),
            (true, false) => word!(cmp X(upper), X(dst), ASR 63),
            (false, true) => word!(cmp XSP(dst), W(dst), UXTW 0),
            (false, false) => word!(cmp XSP(dst), W(dst), SXTW 0),
        }
    }

    /// The buffer goes above the area for outgoing arguments, which moves down.
    fn local_alloc(&mut self, dst: Reg, size: Reg) {
        let outgoing = self.geometry.outgoing as i32;
        let (again, done) = (self.emitter.new_label(), self.emitter.new_label());
        if dst != size {
            self.emitter.mark(Marks::SETUP);
            self.emitter.note(|_| ZeroingNote::LocalAllocSize);
            self.copy(Ty::Long, dst, size);
        }
        self.emitter.mark(Marks::SETUP);
        self.emitter.note(|_| ZeroingNote::LocalAllocEmpty);
        self.emitter.jump(word!(cbz X(dst), 0), done);
        self.move_outgoing_area(outgoing);
        self.emitter.bind(again);
        self.emit(word!(stp xzr, xzr, [sp, -16]!));
        self.emitter.note(|_| ZeroingNote::LoopStep);
        self.emit(word!(subs X(dst), XSP(dst), 16));
        self.emitter.note(|_| ZeroingNote::LoopTest);
        self.emitter.jump(Cond::Hi.branch(), again);
        self.emitter.note(|_| ZeroingNote::LocalAllocResult);
        self.copy(Ty::Long, dst, SP);
        self.move_outgoing_area(-outgoing);
        self.emitter.bind(done);
    }

    fn move_outgoing_area(&mut self, distance: i32) {
        if distance != 0 {
            let word = self.displaced(SP, SP, distance);
            self.emitter.mark(Marks::SETUP);
            self.emitter.note(|_| ZeroingNote::LocalAllocOutgoing { gives_back: distance > 0 });
            self.emit(word);
        }
    }
}

fn with_immediate(op: Arith, ty: Ty, dst: Reg, left: Reg, value: i64) -> Option<u32> {
    let count = value as u32 % if ty.is_wide() { 64 } else { 32 };
    let exponent = |power: i64| (power > 0 && power.count_ones() == 1).then(|| power.ilog2());
    match op {
        Arith::Add => encode::add_immediate(ty, dst, left, value, false),
        Arith::Sub => encode::sub_immediate(ty, dst, left, value, false),
        Arith::And | Arith::Or | Arith::Xor => encode::logical_immediate(op, ty, dst, left, value),
        Arith::Lsh => Some(integer!(ty; lsl dst, left; count)),
        Arith::Rsh => Some(integer!(ty; asr dst, left; count)),
        Arith::Rsz => Some(integer!(ty; lsr dst, left; count)),
        Arith::Rol => Some(integer!(ty; ror dst, left; 8 * ty.scalar_size() - count)),
        Arith::Mul => match (exponent(value), exponent(value - 1)) {
            (Some(shift), _) => Some(integer!(ty; lsl dst, left; shift)),
            (_, Some(shift)) => Some(integer!(ty; add dst, left, left; LSL shift)),
            _ => None,
        },
        _ => None,
    }
}

fn with_shift(op: Arith, ty: Ty, dst: Reg, left: Reg, right: Reg, shift: Arith, count: u32) -> u32 {
    let to_the_left = match op {
        Arith::Add => integer!(ty; add dst, left, right; LSL count),
        Arith::Sub => integer!(ty; sub dst, left, right; LSL count),
        Arith::And => integer!(ty; and dst, left, right; LSL count),
        Arith::Or => integer!(ty; orr dst, left, right; LSL count),
        _ => integer!(ty; eor dst, left, right; LSL count),
    };
    // dynasm takes the kind of shift only as a keyword. It is two bits, and zero for `lsl`.
    match shift {
        Arith::Rsz => to_the_left | 1 << 22,
        Arith::Rsh => to_the_left | 2 << 22,
        _ => to_the_left,
    }
}

/// The whole product of two 32-bit values, or the upper half of that of two 64-bit ones.
fn widening_product(ty: Ty, unsigned: bool, dst: Reg, left: Reg, right: Reg) -> u32 {
    match (ty.is_wide(), unsigned) {
        (true, true) => word!(umulh X(dst), X(left), X(right)),
        (true, false) => word!(smulh X(dst), X(left), X(right)),
        (false, true) => word!(umull X(dst), W(left), W(right)),
        (false, false) => word!(smull X(dst), W(left), W(right)),
    }
}

/// A conversion between the register files, in its signed or unsigned form.
macro_rules! across {
    ($unsigned:expr, $signed_name:ident $unsigned_name:ident $($operands:tt)*) => {
        if $unsigned { word!($unsigned_name $($operands)*) } else { word!($signed_name $($operands)*) }
    };
}

/// `fcvtzs` and `fcvtzu` saturate and turn NaN into zero, just as .NET asks.
fn convert(from: Storage, to: Storage, dst: Reg, src: Reg) -> u32 {
    let (source, target) = (Ty::of_storage(from), Ty::of_storage(to));
    let unsigned = if source.is_float() { to.is_unsigned() } else { from.is_unsigned() };
    match (source, target) {
        (Ty::Float, Ty::Double) => word!(fcvt D(dst), S(src)),
        (Ty::Double, Ty::Float) => word!(fcvt S(dst), D(src)),
        (Ty::Float, Ty::Int) => across!(unsigned, fcvtzs fcvtzu W(dst), S(src)),
        (Ty::Float, _) => across!(unsigned, fcvtzs fcvtzu X(dst), S(src)),
        (Ty::Double, Ty::Int) => across!(unsigned, fcvtzs fcvtzu W(dst), D(src)),
        (Ty::Double, _) => across!(unsigned, fcvtzs fcvtzu X(dst), D(src)),
        (Ty::Int, Ty::Float) => across!(unsigned, scvtf ucvtf S(dst), W(src)),
        (_, Ty::Float) => across!(unsigned, scvtf ucvtf S(dst), X(src)),
        (Ty::Int, Ty::Double) => across!(unsigned, scvtf ucvtf D(dst), W(src)),
        (_, Ty::Double) => across!(unsigned, scvtf ucvtf D(dst), X(src)),
        (Ty::Byte, _) if target.is_wide() => word!(sxtb X(dst), W(src)),
        (Ty::Short, _) if target.is_wide() => word!(sxth X(dst), W(src)),
        (Ty::Byte, _) => word!(sxtb W(dst), W(src)),
        (Ty::Short, _) => word!(sxth W(dst), W(src)),
        (Ty::UByte, _) => word!(uxtb W(dst), W(src)),
        (Ty::UShort, _) => word!(uxth W(dst), W(src)),
        _ if unsigned => word!(mov W(dst), W(src)),
        _ => word!(sxtw X(dst), W(src)),
    }
}
