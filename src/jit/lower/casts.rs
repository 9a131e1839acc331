//! Unboxing, and casts and type tests for a sealed class, which need one comparison and no helper.
//!
//! As in RyuJIT, they stay helper calls in the trees and are expanded late.

use super::Lowering;
use crate::il::{Condition, Relation};
use crate::jit::ir::{Callee, Graph, Op, Ty};
use crate::jit::machine::{Address, Anchor, Inst, Operand, VReg};
use crate::listing::comment::{CallNote, ExactCastStep, ObjectNote, UnboxStep};
use crate::listing::{Comment, NodeId};
use crate::target::{Helper, Symbol, object};
use crate::types::TypeId;

impl Lowering<'_, '_> {
    /// The class that a call casts to or tests for, and whether it throws.
    pub(super) fn as_exact_cast(&self, call: NodeId) -> Option<(TypeId, bool)> {
        let throws = match self.graph.as_call(call)?.callee {
            Callee::Helper(Helper::IsInstanceOfClass) => false,
            Callee::Helper(Helper::CastToClass) => true,
            _ => return None,
        };
        let Op::Handle(Symbol::Type(class)) = self.graph[self.graph.operand(call, 0)].op else {
            return None;
        };
        (self.optimise && self.graph.types.is_exact(class)).then_some((class, throws))
    }

    /// Gives the register with the result.
    pub(super) fn exact_cast(&mut self, call: NodeId, class: TypeId, throws: bool) -> VReg {
        let note = |step| {
            move |graph: &Graph| ObjectNote::ExactCast { ty: graph.types.name(class).clone(), step }
        };
        self.forget_helper_comment(call);
        let (object, done) = (self.value(self.graph.operand(call, 1)), self.label());
        let (equal, result) = (Condition::signed(Relation::Eq), self.fresh(Ty::Ref));
        self.emit(Inst::Move { ty: Ty::Ref, dst: result, src: object });
        let test = self.compare(equal, Ty::Ref, Operand::Reg(result), Operand::Imm(0));
        self.explained(Inst::Branch { test, target: done }, note(ExactCastStep::Null));

        let wanted = self.value(self.graph.operand(call, 0));
        let (actual, _) = self.flag_operand(Ty::Long, Address::at(result, 0));
        let test = self.compare(equal, Ty::Long, actual, Operand::Reg(wanted));
        let comparison = note(ExactCastStep::Compare { throws });
        if throws {
            let target = self.out_of_line(false, |this| {
                let step = this.call_helper(Helper::CastToClass, &[wanted, result]);
                this.note(step, Anchor::Last, note(ExactCastStep::Throw));
                this.explained(Inst::Trap, |_| CallNote::Unreachable);
            });
            self.explained(Inst::Branch { test: test.negated(), target }, comparison);
        } else {
            self.explained(Inst::Branch { test, target: done }, comparison);
            let null = Inst::Const { ty: Ty::Ref, dst: result, value: 0 };
            self.explained(null, note(ExactCastStep::GiveNull));
        }
        self.emit(Inst::Label(done));
        result
    }

    pub(super) fn as_unbox(&self, call: NodeId) -> Option<TypeId> {
        let is_unbox = self.graph.as_call(call)?.callee == Callee::Helper(Helper::Unbox);
        match self.graph[*self.graph[call].operands.first()?].op {
            Op::Handle(Symbol::Type(ty)) if is_unbox && self.optimise => Some(ty),
            _ => None,
        }
    }

    /// Gives the address of the value in the box.
    pub(super) fn unbox(&mut self, call: NodeId, ty: TypeId) -> Address {
        let note = |step| {
            move |graph: &Graph| ObjectNote::UnboxInLine { ty: graph.types.name(ty).clone(), step }
        };
        self.forget_helper_comment(call);
        let [wanted, boxed] = [0, 1].map(|index| self.value(self.graph.operand(call, index)));
        let done = self.label();
        let target = self.out_of_line(false, |this| {
            let step = this.call_helper(Helper::Unbox, &[wanted, boxed]);
            this.note(step, Anchor::Last, note(UnboxStep::OtherType));
            this.emit(Inst::Jump(done));
        });
        let (actual, _) = self.flag_operand(Ty::Long, Address::at(boxed, 0).faulting());
        let test =
            self.compare(Condition::signed(Relation::Ne), Ty::Long, actual, Operand::Reg(wanted));
        self.explained(Inst::Branch { test, target }, note(UnboxStep::Compare));
        self.emit(Inst::Label(done));
        Address::at(boxed, object::BOX_VALUE)
    }

    fn forget_helper_comment(&mut self, call: NodeId) {
        if let Some(comments) = self.graph.notes.as_mut().and_then(|it| it.comments.get_mut(&call))
        {
            comments.retain(|it| {
                !matches!(it, Comment::Object(ObjectNote::Cast { .. } | ObjectNote::Unbox { .. }))
            });
        }
    }
}
