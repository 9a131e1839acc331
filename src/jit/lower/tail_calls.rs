//! Tail calls, in constant stack even when the callee takes more stack arguments than the caller.
//!
//! The usual tail call overwrites this method's own stack arguments, takes the frame down and
//! jumps. If those are too few, the call goes through the dispatcher instead, whose frame has room
//! to spare. A method that finds the dispatcher behind its return address may use that room, so a
//! chain of such calls pays for one dispatcher frame.

use super::Lowering;
use super::calls::{Prepared, Source};
use crate::il::{Condition, Relation};
use crate::jit::ir::{Tail, Ty};
use crate::jit::machine::{Address, Anchor, Base, CallSite, CallTarget, Inst, Operand, SlotKind};
use crate::listing::NodeId;
use crate::listing::comment::{CallNote, FramePointerReason, NoTailCall};
use crate::target::convention::{Location, RegSet};
use crate::target::{Helper, Symbol, TAIL_CALL_AREA};

impl Lowering<'_, '_> {
    pub(super) fn tail_call(&mut self, node: NodeId) {
        let mut prepared = self.prepare(node);
        let copies = prepared
            .layout
            .arguments
            .iter()
            .zip(&prepared.arguments)
            .filter(|(passing, _)| passing.by_reference);
        let copy_bytes: u32 = copies
            .map(|(_, argument)| argument.ty.size(self.graph.types).next_multiple_of(8))
            .sum();
        let needed = prepared.layout.stack_bytes.saturating_add(copy_bytes);
        let fits = needed <= self.own_layout.stack_bytes;
        if needed > self.convention.shadow_bytes() {
            self.detach_arguments(&mut prepared);
        }
        self.check_gs_cookie();
        if fits {
            return self.jump_to_callee(prepared);
        }
        if needed > TAIL_CALL_AREA || prepared.call.tail == Some(Tail::Opportunistic) {
            return self.call_and_return(prepared);
        }
        self.code.frame_pointer = Some(FramePointerReason::TailCall);
        let (expected, step) = self.symbol(Symbol::TailCallReturn);
        self.note(step, Anchor::Main, |_| CallNote::TailCallRoomCheck { bytes: needed });
        let (actual, _) = self.flag_operand(Ty::Long, self.traits.return_address);
        let test =
            self.compare(Condition::signed(Relation::Ne), Ty::Long, actual, Operand::Reg(expected));
        let no_room = self.label();
        self.emit(Inst::Branch { test, target: no_room });
        let (call, layout, arguments) =
            (prepared.call.clone(), prepared.layout.clone(), prepared.arguments.clone());
        self.jump_to_callee(Prepared { call, layout, arguments, ..prepared });
        self.emit(Inst::Label(no_room));
        self.call_dispatcher(prepared);
    }

    /// The stack arguments are about to be overwritten, so nothing may be read from them later.
    fn detach_arguments(&mut self, prepared: &mut Prepared) {
        for (index, argument) in prepared.arguments.iter_mut().enumerate() {
            let source = argument.source;
            let in_memory = prepared.layout.arguments[index].by_reference
                || matches!(prepared.layout.arguments[index].location, Location::Stack(_));
            argument.source =
                self.on(self.graph.operand(prepared.node, index), |this| match source {
                    Source::Late(node) if this.is_in_memory(node) => {
                        Source::Register(this.value(node))
                    }
                    Source::Memory(address)
                        if this.may_be_incoming(address) || in_memory && address.may_fault =>
                    {
                        Source::Memory(this.copy_to_temp(*argument))
                    }
                    unaffected => unaffected,
                });
        }
    }

    fn may_be_incoming(&self, address: Address) -> bool {
        match address.base {
            Base::Slot(slot) => matches!(self.code.slot(slot).kind, SlotKind::Incoming(_)),
            _ => true,
        }
    }

    fn own_buffer(&mut self) -> Option<Address> {
        Some(Address::at(self.read_local(self.return_buffer?).0, 0))
    }

    fn jump_to_callee(&mut self, mut prepared: Prepared) {
        // A copy that goes by reference must outlive this frame, so it goes above the arguments.
        let mut free = prepared.layout.stack_bytes;
        self.copy_by_reference(&mut prepared, |this, argument| {
            let (to, size) =
                (Address::of(Base::Incoming).plus(free as i32), argument.ty.size(this.graph.types));
            free += size.next_multiple_of(8);
            this.write_struct(argument, to);
            to
        });
        self.put_on_stack(&prepared, Base::Incoming);
        let buffer = self.own_buffer();
        let site = self.aim(&prepared, buffer, Some(self.convention.tail_call_arguments[0]));
        let step = self.epilog(RegSet::EMPTY, Some(site));
        self.note_target(step, prepared.node, prepared.call.callee);
        self.note(step, Anchor::Last, |_| CallNote::Tail {
            explicit: prepared.call.tail != Some(Tail::Opportunistic),
        });
    }

    fn call_and_return(&mut self, mut prepared: Prepared) {
        let (buffer, results) = (self.own_buffer(), self.result_registers(&prepared.layout));
        let site = self.set_up(&mut prepared, buffer, None);
        let step = self.emit_call(site, results);
        self.note_target(step, prepared.node, prepared.call.callee);
        if prepared.call.tail != Some(Tail::Opportunistic) {
            self.note(step, Anchor::Last, |_| CallNote::NoTailCall(NoTailCall::TooManyArguments));
        }
        self.epilog(results, None);
    }

    fn call_dispatcher(&mut self, mut prepared: Prepared) {
        let [target, size] = self.convention.tail_call_arguments;
        let (buffer, results) = (self.own_buffer(), self.result_registers(&prepared.layout));
        let site = self.set_up(&mut prepared, buffer, Some(target));
        if let CallTarget::Cell(address) = site.target {
            self.emit(Inst::Load { ty: Ty::Long, dst: target.into(), address });
        }
        self.emit(Inst::Const {
            ty: Ty::Int,
            dst: size.into(),
            value: prepared.layout.stack_bytes.into(),
        });
        let arguments = site.arguments.union(RegSet::of(&[target, size]));
        let dispatcher = CallSite {
            target: CallTarget::Helper(Helper::DispatchTailCall),
            method: None,
            arguments,
        };
        let step = self.emit_call(dispatcher, results);
        self.note(step, Anchor::Last, |_| CallNote::TailCallDispatcher);
        self.epilog(results, None);
    }
}
