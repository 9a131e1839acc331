//! Nodes that give a value in a register, and the comparisons that feed jumps.

use super::calls::Destination;
use super::{Contained, Lowering};
use crate::il::{Condition, Relation};
use crate::jit::ir::{Arith, Flags, Function, Op, Ty};
use crate::jit::machine::{
    Address, Anchor, Base, Home, Inst, Operand, Overflow, StepId, Test, TestKind, Unary, VReg,
};
use crate::listing::NodeId;
use crate::listing::comment::{CheckNote, Thrown, ZeroingNote};

impl Lowering<'_, '_> {
    /// A register that holds the node's value. It may be a local's own, so it must not be changed.
    pub(super) fn value(&mut self, node: NodeId) -> VReg {
        let register = match self.graph[node].op {
            Op::Box => self.value(self.graph.operand(node, 0)),
            _ => match self.register_local(node) {
                Some(register) => register,
                None => {
                    let dst = self.on(node, |this| this.fresh(this.graph[node].ty));
                    self.value_into(node, dst);
                    dst
                }
            },
        };
        self.record_register(node, register);
        register
    }

    fn record_register(&mut self, node: NodeId, register: VReg) {
        if self.graph.notes.is_some() {
            self.fates.registers.insert(node, register);
        }
    }

    pub(super) fn register_local(&self, node: NodeId) -> Option<VReg> {
        match self.home(self.graph.as_local(node)?) {
            Home::Register(register) => Some(register),
            _ => None,
        }
    }

    /// Only the last step writes `dst`, so the tree may read it.
    pub(super) fn value_into(&mut self, node: NodeId, dst: VReg) {
        self.record_register(node, dst);
        self.on(node, |this| this.compute(node, dst));
    }

    fn compute(&mut self, node: NodeId, dst: VReg) {
        let (op, ty) = (self.graph[node].op, self.graph[node].ty);
        let first = self.graph[node].operands.first().copied().unwrap_or(node);
        let inst = match op {
            Op::LclVar(_) if self.register_local(node).is_some() => {
                Inst::Move { ty, dst, src: self.value(node) }
            }
            Op::Box => return self.value_into(first, dst),
            Op::LclFld(local, offset) if self.is_field_of_result(node) => {
                self.field_of_result(local, offset, ty, dst)
            }
            Op::LclVar(_) | Op::LclFld(..) | Op::Ind | Op::ArrLength => {
                let (ty, address) = (self.memory_type(node), self.place(node));
                return self.access(node, address, |address| Inst::Load { ty, dst, address });
            }
            Op::LclAddr(..) | Op::FieldAddr(..) | Op::IndexAddr(_) => {
                let address = self.address_mode(node);
                return self.load_address(ty, dst, address);
            }
            Op::Int(value) => Inst::Const { ty, dst, value },
            Op::Float(bits) => Inst::Const { ty, dst, value: float_bits(ty, f64::from_bits(bits)) },
            Op::Handle(symbol) => Inst::LoadSymbol { dst, symbol },
            Op::Binary(Arith::Add) if self.is_scaled_sum(node) => {
                Inst::Lea { ty, dst, address: self.address_mode(node) }
            }
            Op::Binary(op) if self.divide_by_constant(node, op, dst) => return,
            Op::Binary(op) => return self.arithmetic(node, op, None, dst),
            Op::Checked { op, unsigned } => return self.arithmetic(node, op, Some(unsigned), dst),
            Op::Neg => Inst::Unary { op: Unary::Neg, ty, dst, src: self.value(first) },
            Op::Not => Inst::Unary { op: Unary::Not, ty, dst, src: self.value(first) },
            Op::Intrinsic(Function::PopCount) if self.traits.counts_bits_in_vectors => {
                Inst::Move { ty, dst, src: self.count_in_vector(first, ty) }
            }
            Op::Intrinsic(which) => {
                Inst::Unary { op: Unary::Intrinsic(which), ty, dst, src: self.value(first) }
            }
            Op::Atomic { op, bytes } => Inst::Move { ty, dst, src: self.atomic(node, op, bytes) },
            Op::Cast(cast) => return self.cast(first, cast, dst),
            Op::CkFinite => Inst::Move { ty, dst, src: self.check_finite(first) },
            Op::Compare(_) => Inst::Set { test: self.test(node), dst },
            Op::Select => {
                let test = self.test(first);
                let [if_true, if_false] =
                    [1, 2].map(|index| self.value(self.graph.operand(node, index)));
                Inst::Select { test, ty, dst, if_true, if_false }
            }
            Op::Call(_) => match (self.as_exact_cast(node), self.as_unbox(node)) {
                (Some((class, throws)), _) => {
                    Inst::Move { ty, dst, src: self.exact_cast(node, class, throws) }
                }
                (_, Some(boxed)) => Inst::Lea { ty, dst, address: self.unbox(node, boxed) },
                _ => return self.call(node, Destination::Register(dst)),
            },
            Op::CatchArg => {
                let src = self.convention.integer_arguments[0];
                Inst::Move { ty, dst, src: src.into() }
            }
            Op::LclHeap => {
                let (size, buffer) = (self.value(first), self.fresh(ty));
                self.explained(Inst::LocalAlloc { dst: buffer, size }, |_| ZeroingNote::LocalAlloc);
                Inst::Move { ty, dst, src: buffer }
            }
            _ => unreachable!("{op:?} has no value"),
        };
        self.emit(inst);
    }

    fn count_in_vector(&mut self, operand: NodeId, integer: Ty) -> VReg {
        let ty = if integer.is_wide() { Ty::Double } else { Ty::Float };
        let (src, bits, count) = (self.value(operand), self.fresh(ty), self.fresh(ty));
        self.emit(Inst::Move { ty, dst: bits, src });
        self.emit(Inst::Unary {
            op: Unary::Intrinsic(Function::PopCount),
            ty,
            dst: count,
            src: bits,
        });
        count
    }

    pub(super) fn load_address(&mut self, ty: Ty, dst: VReg, address: Address) {
        match address.as_register() {
            Some(src) => self.emit(Inst::Move { ty, dst, src }),
            None => {
                self.emit(Inst::Lea { ty, dst, address: Address { may_fault: false, ..address } })
            }
        };
    }

    pub(super) fn constant(&mut self, ty: Ty, value: i64) -> VReg {
        let dst = self.fresh(ty);
        self.emit(Inst::Const { ty, dst, value });
        dst
    }

    pub(super) fn immediate_or_register(&mut self, ty: Ty, value: i64) -> Operand {
        i32::try_from(value).map_or_else(|_| Operand::Reg(self.constant(ty, value)), Operand::Imm)
    }

    pub(super) fn immediate(&self, node: NodeId) -> Option<i32> {
        self.graph.as_int(node)?.try_into().ok()
    }

    /// The node as an immediate if it can be one, or else in a register.
    pub(super) fn register_or_immediate(&mut self, node: NodeId) -> Operand {
        match self.immediate(node) {
            Some(value) => {
                self.contain(node, Contained::Immediate);
                Operand::Imm(value)
            }
            None => Operand::Reg(self.value(node)),
        }
    }

    /// Whether the node is a load that an instruction working on `ty` could make itself.
    pub(super) fn can_be_memory_operand(&self, node: NodeId, ty: Ty) -> bool {
        self.traits.memory_operands
            && self.is_in_memory(node)
            && self.memory_type(node).scalar_size() == ty.scalar_size()
            && !self.graph[node].flags.contains(Flags::VOLATILE)
    }

    fn memory_operand(&mut self, node: NodeId) -> Operand {
        self.contain(node, Contained::MemoryOperand);
        Operand::Mem(self.place(node))
    }

    /// For the operand that is evaluated last.
    fn any_operand(&mut self, node: NodeId, ty: Ty) -> Operand {
        match self.graph[node].op {
            Op::Float(bits) if self.traits.memory_operands => {
                self.contain(node, Contained::MemoryOperand);
                Operand::Mem(Address::of(Base::Constant(
                    float_bits(ty, f64::from_bits(bits)) as u64
                )))
            }
            _ if self.can_be_memory_operand(node, ty) => self.memory_operand(node),
            _ => self.register_or_immediate(node),
        }
    }

    /// Whether evaluating the node takes no step, so that nothing minds which side of it it is on.
    pub(super) fn is_free(&self, node: NodeId) -> bool {
        self.immediate(node).is_some() || self.register_local(node).is_some()
    }

    fn arithmetic(&mut self, node: NodeId, op: Arith, checked: Option<bool>, dst: VReg) {
        let ty = self.graph[node].ty;
        let [mut left, mut right] = [0, 1].map(|index| self.graph.operand(node, index));
        if checked.is_none() && self.combine_with_shift(op, ty, [left, right], dst) {
            return;
        }
        let is_constant = |node: NodeId| matches!(self.graph[node].op, Op::Int(_) | Op::Float(_));
        let loads_left =
            self.can_be_memory_operand(left, ty) && self.register_local(right).is_some();
        if op.is_commutative() && (is_constant(left) || loads_left) {
            (left, right) = (right, left);
        }
        let first = self.value(left);
        let needs_register = op.is_division()
            || matches!(op, Arith::MulHi | Arith::UMulHi)
            || op == Arith::Mul && checked == Some(true);
        let second = match () {
            () if op.is_shift() => self.register_or_immediate(right),
            () if needs_register && !ty.is_float() => Operand::Reg(self.value(right)),
            () => self.any_operand(right, ty),
        };
        let may_fault = op.is_division()
            && !ty.is_float()
            && !self.graph[node].flags.contains(Flags::NON_FAULTING);
        if may_fault && !self.traits.division_faults {
            self.check_division(op, ty, first, second, self.graph.as_int(right));
        }
        let overflow = checked
            .map(|unsigned| Overflow { unsigned, handler: self.throw_label(Thrown::Overflow) });
        let step = self.binary(op, ty, dst, first, second, overflow);
        if may_fault && self.traits.division_faults {
            self.graph.note(node, |_| CheckNote::HardwareDivision {
                signed: matches!(op, Arith::Div | Arith::Mod),
            });
        }
        if let Some(unsigned) = checked {
            self.note(step, Anchor::Main, |_| overflow_note(op, ty, unsigned));
            self.note(step, Anchor::Last, |_| CheckNote::JumpToThrow(Thrown::Overflow));
        }
    }

    /// Gives whether one of the operands is a shift that the operation has taken in.
    fn combine_with_shift(&mut self, op: Arith, ty: Ty, operands: [NodeId; 2], dst: VReg) -> bool {
        let takes_one = matches!(op, Arith::Add | Arith::Sub | Arith::And | Arith::Or | Arith::Xor);
        if !self.traits.shifted_operands || !self.optimise || !takes_one {
            return false;
        }
        let [left, right] = operands;
        let (first, second) = match (self.constant_shift(left), self.constant_shift(right)) {
            (_, Some(shift)) => (self.value(left), self.shifted(right, shift)),
            // A constant is better off as an immediate.
            (Some(shift), None) if op.is_commutative() && self.immediate(right).is_none() => {
                let shifted = self.shifted(left, shift);
                (self.value(right), shifted)
            }
            _ => return false,
        };
        self.binary(op, ty, dst, first, second, None);
        true
    }

    fn constant_shift(&self, node: NodeId) -> Option<(Arith, u8)> {
        let Op::Binary(shift @ (Arith::Lsh | Arith::Rsh | Arith::Rsz)) = self.graph[node].op else {
            return None;
        };
        let count = self.graph.as_int(self.graph.operand(node, 1))?;
        let width = 8 * i64::from(self.graph[node].ty.scalar_size());
        (1..width).contains(&count).then_some((shift, count as u8))
    }

    fn shifted(&mut self, node: NodeId, (shift, count): (Arith, u8)) -> Operand {
        self.contain(node, Contained::ShiftedOperand);
        self.contain(self.graph.operand(node, 1), Contained::ShiftedOperand);
        Operand::Shifted(self.value(self.graph.operand(node, 0)), shift, count)
    }

    /// Keeps the promise that [`Inst::Binary`] makes about `dst`.
    pub(super) fn binary(
        &mut self,
        op: Arith,
        ty: Ty,
        dst: VReg,
        mut left: VReg,
        mut right: Operand,
        overflow: Option<Overflow>,
    ) -> StepId {
        if right == Operand::Reg(dst) && op.is_commutative() {
            (left, right) = (dst, Operand::Reg(left));
        }
        // A fixed register could be one that the expansion needs for itself.
        if dst.physical().is_none() && (!right.mentions(dst) || left == dst && !op.is_division()) {
            return self.emit(Inst::Binary { op, ty, dst, left, right, overflow });
        }
        let result = self.fresh(ty);
        let step = self.emit(Inst::Binary { op, ty, dst: result, left, right, overflow });
        self.emit(Inst::Move { ty, dst, src: result });
        step
    }

    /// `left op right`, in a new register.
    pub(super) fn calculate(&mut self, op: Arith, ty: Ty, left: VReg, right: Operand) -> VReg {
        let dst = self.fresh(ty);
        self.binary(op, ty, dst, left, right, None);
        dst
    }

    fn check_division(
        &mut self,
        op: Arith,
        ty: Ty,
        dividend: VReg,
        divisor: Operand,
        constant: Option<i64>,
    ) {
        let (equal, differs) = (Condition::signed(Relation::Eq), Condition::signed(Relation::Ne));
        if constant.is_none_or(|divisor| divisor == 0) {
            let test = self.compare(equal, ty, divisor, Operand::Imm(0));
            let step = self.throw_if(test, Thrown::DivideByZero);
            self.note(step, Anchor::Main, |_| CheckNote::DivisorZero);
        }
        if matches!(op, Arith::Div | Arith::Mod) && constant.is_none_or(|divisor| divisor == -1) {
            let fine = self.label();
            let test = self.compare(differs, ty, divisor, Operand::Imm(-1));
            self.explained(Inst::Branch { test, target: fine }, |_| CheckNote::DivisionOverflow);
            let least = self.constant(ty, ty.wrap(1 << (8 * ty.scalar_size() - 1)));
            let test = self.compare(equal, ty, Operand::Reg(dividend), Operand::Reg(least));
            self.throw_if(test, Thrown::Overflow);
            self.emit(Inst::Label(fine));
        }
    }

    pub(super) fn compare(
        &self,
        condition: Condition,
        ty: Ty,
        left: Operand,
        right: Operand,
    ) -> Test {
        Test { kind: TestKind::Compare(condition), ty, left, right, node: self.node }
    }

    /// The operands of a comparison, evaluated, for a jump or a select to use.
    pub(super) fn test(&mut self, node: NodeId) -> Test {
        let Op::Compare(condition) = self.graph[node].op else {
            unreachable!("a condition is a comparison")
        };
        let [left, right] = [0, 1].map(|index| self.graph.operand(node, index));
        let tests_bits = matches!(condition.relation, Relation::Eq | Relation::Ne)
            && self.graph[left].op == Op::Binary(Arith::And)
            && self.graph.as_int(right) == Some(0);
        if !tests_bits {
            return self.on(node, |this| this.compare_nodes(condition, left, right));
        }
        self.contain(left, Contained::BitTest);
        self.contain(right, Contained::BitTest);
        let value = Operand::Reg(self.value(self.graph.operand(left, 0)));
        let mask = self.register_or_immediate(self.graph.operand(left, 1));
        let kind = TestKind::Bits { any: condition.relation == Relation::Ne };
        Test { kind, ty: self.graph[left].ty, left: value, right: mask, node }
    }

    pub(super) fn compare_nodes(
        &mut self,
        mut condition: Condition,
        mut left: NodeId,
        mut right: NodeId,
    ) -> Test {
        if self.immediate(left).is_some() {
            (left, right, condition) = (right, left, condition.swapped());
        }
        let ty = self.graph[left].ty.widened();
        let (first, second) = if ty.is_float() {
            (Operand::Reg(self.value(left)), Operand::Reg(self.value(right)))
        } else if self.can_be_memory_operand(left, ty) && self.is_free(right) {
            (self.memory_operand(left), self.register_or_immediate(right))
        } else {
            (Operand::Reg(self.value(left)), self.any_operand(right, ty))
        };
        self.compare(condition, ty, first, second)
    }
}

/// The bits that a register of type `ty` holds for this value.
pub(super) fn float_bits(ty: Ty, value: f64) -> i64 {
    if ty == Ty::Float { (value as f32).to_bits().into() } else { value.to_bits() as i64 }
}

fn overflow_note(op: Arith, ty: Ty, unsigned: bool) -> CheckNote {
    let operation = match op {
        Arith::Add => "addition",
        Arith::Sub => "subtraction",
        _ => "multiplication",
    };
    let ty = match (ty == Ty::Int, unsigned) {
        (true, false) => "int",
        (true, true) => "uint",
        (false, false) => "long",
        (false, true) => "ulong",
    };
    CheckNote::Overflow { operation, ty }
}
