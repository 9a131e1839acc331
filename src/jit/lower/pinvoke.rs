//! The inlined transition to native code and back.

use super::Lowering;
use crate::il::{Condition, Relation};
use crate::jit::ir::{LocalId, Op, Origin, Ty};
use crate::jit::machine::{
    Address, Anchor, Base, CallSite, CallTarget, Inst, Operand, StepId, VReg,
};
use crate::listing::NodeId;
use crate::listing::comment::{InMemory, PInvokeStep};
use crate::target::convention::RegSet;
use crate::target::object::{inlined_call_frame as frame, thread};
use crate::target::{Helper, Symbol};

#[derive(Clone, Copy)]
pub(super) struct Transition {
    frame: LocalId,
    thread: LocalId,
}

impl Lowering<'_, '_> {
    /// Sets up the frame that all the method's native calls share. Gives its node.
    pub(super) fn pinvoke_prolog(&mut self) -> Option<NodeId> {
        let is_native = |node: &crate::jit::ir::Node| matches!(node.op, Op::Call(call) if self.is_native_transition(self.graph[call].callee));
        let may_have = self.graph.calls.iter().any(|call| self.is_native_transition(call.callee));
        if !may_have
            || !self.graph.statements().any(|statement| self.graph.any(statement, &is_native))
        {
            return None;
        }
        self.code.has_pinvoke = true;
        let record = self.add_temp(
            Ty::Block(frame::SIZE),
            "records a native call for the runtime",
            Some(InMemory::Required),
        );
        let thread =
            self.add_temp(Ty::Long, "points at the current Thread", self.memory_unless_optimised());
        self.graph[record].name = Some("InlinedCallFrame".into());
        self.graph[thread].name = Some("Thread".into());
        self.pinvoke = Some(Transition { frame: record, thread });
        self.graph.origin = Origin::default();
        self.node = self.step_node(&"INIT_PINVOKE_FRAME");

        let (address, argument) = (self.slot_of(record), self.convention.integer_arguments[0]);
        self.explained(Inst::Lea { ty: Ty::Long, dst: argument.into(), address }, |_| {
            PInvokeStep::FrameAddress
        });
        let call = self.call_helper(Helper::InitPInvokeFrame, &[argument.into()]);
        self.note(call, Anchor::Main, |_| PInvokeStep::InitFrame);
        let keep = self.write_local(thread, self.convention.integer_results[0].into());
        self.note(keep, Anchor::Main, |_| PInvokeStep::KeepThread);
        self.store_stack_pointer(address);
        self.store_field(
            address.plus(frame::CALLEE_SAVED_FP),
            self.convention.frame_pointer.into(),
            PInvokeStep::CalleeSavedFp,
        );
        Some(self.node)
    }

    fn store_stack_pointer(&mut self, record: Address) {
        self.store_field(
            record.plus(frame::CALL_SITE_SP),
            self.convention.stack_pointer.into(),
            PInvokeStep::CallSiteSp,
        );
    }

    fn store_field(&mut self, address: Address, src: VReg, what: PInvokeStep) {
        self.explained(Inst::Store { ty: Ty::Long, address, src: Operand::Reg(src) }, |_| what);
    }

    fn thread(&mut self, transition: Transition) -> VReg {
        let (register, load) = self.read_local(transition.thread);
        load.into_iter()
            .for_each(|step| self.note(step, Anchor::Main, |_| PInvokeStep::LoadThread));
        register
    }

    fn set_gc_mode(&mut self, thread: VReg, cooperative: bool) {
        let address = Address::at(thread, thread::PREEMPTIVE_GC_DISABLED);
        let store = Inst::Store { ty: Ty::UByte, address, src: Operand::Imm(cooperative.into()) };
        self.explained(store, |_| {
            if cooperative { PInvokeStep::Cooperative } else { PInvokeStep::Preemptive }
        });
    }

    /// The arguments are in place. `take_result` runs right after the call.
    pub(super) fn native_call(
        &mut self,
        site: CallSite,
        results: RegSet,
        take_result: impl FnOnce(&mut Self),
    ) {
        let transition = self.pinvoke.expect("the prolog found this call");
        let (record, after_call) = (self.slot_of(transition.frame), self.label());
        let name = self
            .graph
            .notes
            .as_ref()
            .and(site.method)
            .map(|method| self.graph.types.method_name(method).clone());
        self.child(&"PINVOKE_PROLOG", |this| {
            if this.code.has_local_alloc {
                this.store_stack_pointer(record);
            }
            if let Some(method) = site.method {
                let (datum, load) = this.symbol(Symbol::Method(method));
                this.note(load, Anchor::Main, |_| PInvokeStep::LoadDatum { method: name.clone() });
                this.store_field(
                    record.plus(frame::DATUM),
                    datum,
                    PInvokeStep::Datum { method: name },
                );
            }
            let [resume, link] = [(); 2].map(|()| this.fresh(Ty::Long));
            this.explained(Inst::LoadLabel { dst: resume, label: after_call }, |_| {
                PInvokeStep::LoadReturnAddress
            });
            this.store_field(
                record.plus(frame::CALLER_RETURN_ADDRESS),
                resume,
                PInvokeStep::ReturnAddress,
            );
            let thread = this.thread(transition);
            this.explained(Inst::Lea { ty: Ty::Long, dst: link, address: record }, |_| {
                PInvokeStep::FrameAddress
            });
            this.store_field(Address::at(thread, thread::FRAME), link, PInvokeStep::LinkFrame);
            this.set_gc_mode(thread, false);
        });

        let clobbers = RegSet::ALL.without(self.convention.callee_saved);
        let call =
            self.emit(Inst::Call { site, results, clobbers, native_return: Some(after_call) });
        if let Some(method) = site.method.filter(|_| self.traits.names_calls_in_comments) {
            let code_for =
                |graph: &crate::jit::ir::Graph| crate::listing::comment::CallNote::CodeFor {
                    method: graph.types.method_name(method).clone(),
                };
            self.note(call, Anchor::Last, code_for);
        }
        self.note(call, Anchor::Last, |graph| {
            let import = site.method.and_then(|method| graph.types.pinvoke(method));
            PInvokeStep::Call {
                import: import.map(|import| (import.library.into(), import.entry_point.into())),
            }
        });
        let first = self.code.steps.len();
        take_result(self);
        for index in first..self.code.steps.len() {
            self.note(self.code.steps[index].id, Anchor::Main, |_| PInvokeStep::KeepResult);
        }

        self.child(&"RETURNTRAP", |this| {
            let thread = this.thread(transition);
            this.set_gc_mode(thread, true);
            let call = this.trap_check(Helper::StopForGc);
            this.note(call, Anchor::Main, |_| PInvokeStep::StopForGc);
        });
        self.child(&"PINVOKE_EPILOG", |this| {
            let (thread, dst) = (this.thread(transition), this.fresh(Ty::Long));
            this.explained(
                Inst::Load { ty: Ty::Long, dst, address: record.plus(frame::NEXT) },
                |_| PInvokeStep::LoadNext,
            );
            this.store_field(Address::at(thread, thread::FRAME), dst, PInvokeStep::UnlinkFrame);
        });
    }

    pub(super) fn poll_for_gc(&mut self) {
        self.child(&"GC_POLL", |this| {
            let call = this.trap_check(Helper::PollGc);
            this.note(call, Anchor::Main, |_| PInvokeStep::Poll);
        });
    }

    /// Gives the helper's call.
    fn trap_check(&mut self, helper: Helper) -> StepId {
        let (carry_on, first) = (self.label(), self.code.steps.len());
        let (flag, ty) =
            self.flag_operand(Ty::Int, Address::of(Base::Symbol(Symbol::TrapReturningThreads)));
        let test = self.compare(Condition::signed(Relation::Eq), ty, flag, Operand::Imm(0));
        let branch = self.emit(Inst::Branch { test, target: carry_on });
        self.note(self.code.steps[first].id, Anchor::Main, |_| PInvokeStep::TrapCheck);
        self.note(branch, Anchor::Last, |_| PInvokeStep::SkipTrap);
        let site =
            CallSite { target: CallTarget::Helper(helper), method: None, arguments: RegSet::EMPTY };
        self.code.makes_calls = true;
        let call = self.emit(Inst::Call {
            site,
            results: RegSet::EMPTY,
            clobbers: RegSet::EMPTY,
            native_return: None,
        });
        self.emit(Inst::Label(carry_on));
        call
    }
}
