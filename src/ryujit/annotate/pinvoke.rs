//! The inlined P/Invoke sequence.
//!
//! The Thread's offsets differ between versions, so its fields are told by what is stored in them.
//! The InlinedCallFrame's are too, but for `m_Next` and `m_Datum`, which in every version are the
//! two words after the address that `INIT_PINVOKE_FRAME` is given.

use super::flow::Slot;
use super::{Origin, Reading};
use crate::listing::comment::PInvokeStep;
use crate::ryujit::parse::{Isa, Operand};

/// The InlinedCallFrame ends within this many words of its address.
const FRAME_WORDS: i64 = 8;

impl Reading<'_> {
    pub(super) fn explain_pinvokes(&mut self) {
        let inits: Vec<_> = (0..self.code.len())
            .filter(|&at| self.helper(at) == Some("INIT_PINVOKE_FRAME"))
            .collect();
        for at in 0..self.code.len() {
            if self.is_thread_store(at, 1) || !inits.is_empty() && self.is_mode_store_by_shape(at) {
                self.explain_transition(at);
            }
        }
        for &init in inits.iter().take(4) {
            self.note(init, PInvokeStep::InitFrame);
            let address = self.preceding(init).find_map(|at| {
                let to = self.code[at].register(0)?.id;
                let is_argument =
                    self.abi.isa == Isa::X86 || self.abi.arguments.is_none_or(|it| it[0] == to);
                Some((at, self.abi.slot_addressed(&self.code[at]).filter(|_| is_argument)?))
            });
            if let Some((at, frame)) = address {
                self.note(at, PInvokeStep::FrameAddress);
                (init + 1..self.code.len()).for_each(|at| self.explain_frame_access(at, frame));
            }
        }
        for at in 0..self.code.len() {
            let it = &self.code[at];
            let is_thread = |register: crate::ryujit::parse::Register| {
                self.flow.is_thread(self.flow.origin(at, register.id))
            };
            if it.is_copy() && it.stored_register().or(it.register(1)).is_some_and(is_thread) {
                self.note(at, PInvokeStep::KeepThread);
            } else if it.is_copy()
                && it.stored().is_none()
                && self.flow.is_thread(self.flow.reloaded(at))
            {
                self.note(at, PInvokeStep::LoadThread);
            }
        }
    }

    fn stores_byte(&self, at: usize, value: i64) -> bool {
        let it = &self.code[at];
        let stored = match it.stored() {
            Some(Operand::Immediate(value)) => Some(*value),
            Some(Operand::Zero(_)) => Some(0),
            Some(Operand::Register(register)) => self
                .flow
                .maker(at, register.id)
                .filter(|(_, it)| it.is(&["mov"]))
                .and_then(|(_, it)| it.immediate()),
            _ => None,
        };
        it.bytes_written() == Some(1) && stored == Some(value)
    }

    fn is_thread_store(&self, at: usize, value: i64) -> bool {
        let base = self.code[at].memory().and_then(|it| it.base);
        self.stores_byte(at, value)
            && base.is_some_and(|it| self.flow.is_thread(self.flow.origin(at, it)))
    }

    /// Where the Thread could not be followed: a store of 1, then a branch over `STOP_FOR_GC`.
    fn is_mode_store_by_shape(&self, at: usize) -> bool {
        let branch =
            self.following(at).take(6).last().filter(|&it| self.code[it].is_conditional_jump());
        let call = || self.first_call_from(branch? + 1);
        self.stores_byte(at, 1) && call().is_some_and(|it| self.helper(it) == Some("STOP_FOR_GC"))
    }

    /// From the store that ends preemptive mode: back to the one that began it, on to the trap.
    fn explain_transition(&mut self, cooperative: usize) {
        let code = self.code;
        self.note(cooperative, PInvokeStep::Cooperative);
        let field = |at: usize| code[at].memory().map(|it| it.displacement);
        let mut earlier =
            (0..cooperative).rev().take_while(|&at| !code[at + 1].follows_gap).take(32);
        if let Some(call) = earlier.find(|&at| code[at].is_call()) {
            self.note(call, PInvokeStep::Call { import: None });
            if let Some(at) = earlier
                .take_while(|&at| !code[at].is_call())
                .find(|&at| self.stores_byte(at, 0) && field(at) == field(cooperative))
            {
                self.note(at, PInvokeStep::Preemptive);
            }
        }
        let Some(branch) =
            self.following(cooperative).last().filter(|&it| code[it].is_conditional_jump())
        else {
            return;
        };
        if let Some(test) = (cooperative + 1..branch)
            .rfind(|&at| code[at].memory().is_some_and(|it| self.abi.slot(it).is_none()))
        {
            self.note(test, PInvokeStep::TrapCheck);
        }
        if code[branch].is(&["je", "beq", "cbz"]) {
            self.note(branch, PInvokeStep::SkipTrap);
            self.first_call_from(branch + 1)
                .into_iter()
                .for_each(|at| self.note(at, PInvokeStep::StopForGc));
        }
    }

    fn explain_frame_access(&mut self, at: usize, frame: Slot) {
        let (it, word) = (&self.code[at], self.abi.isa.word());
        let Some(memory) = it.memory().filter(|_| it.is_copy()) else { return };
        let field_of = |slot: Option<Slot>| {
            let (_, offset) = slot.filter(|it| it.0 == frame.0)?;
            Some((offset - frame.1) / word)
                .filter(|_| (0..FRAME_WORDS * word).contains(&(offset - frame.1)))
        };
        let (slot, value) = (self.abi.slot(memory), it.stored_register());
        let maker = value.and_then(|it| self.flow.maker(at, it.id));
        let source = maker
            .map_or(value.map(|it| it.id), |(_, it)| it.source_base().filter(|_| it.is(&["mov"])));
        let (step, preparation) = match field_of(slot) {
            Some(1) if it.stored().is_none() => (PInvokeStep::LoadNext, None),
            _ if it.stored().is_none() => return,
            Some(2) => {
                let call = self.following(at).last().filter(|&it| self.code[it].is_call());
                let method = call.and_then(|it| self.flow.callee(it)).map(Into::into);
                // For calli, x86 keeps the size of the arguments here.
                if method.is_none() && self.abi.isa == Isa::X86 {
                    return;
                }
                let is_constant = maker.is_some_and(|(_, it)| it.immediate().is_some());
                (
                    PInvokeStep::Datum { method: method.clone() },
                    is_constant.then_some(PInvokeStep::LoadDatum { method }),
                )
            }
            Some(3..) if source == Some(self.abi.stack_pointer) => {
                (PInvokeStep::CallSiteSp, Some(PInvokeStep::LoadStackPointer))
            }
            Some(3..) if source.is_some() && source == self.abi.frame_pointer => {
                (PInvokeStep::CalleeSavedFp, Some(PInvokeStep::LoadFramePointer))
            }
            Some(3..) if maker.is_some_and(|(_, it)| it.label().is_some()) => {
                (PInvokeStep::ReturnAddress, Some(PInvokeStep::LoadReturnAddress))
            }
            _ if slot.is_some() => return,
            _ if maker.is_some_and(|(_, it)| field_of(self.abi.slot_addressed(it)) == Some(0))
                && self.may_be_thread(at) =>
            {
                (PInvokeStep::LinkFrame, Some(PInvokeStep::FrameAddress))
            }
            _ if maker.is_some_and(|(_, it)| {
                it.is_copy() && field_of(it.memory().and_then(|it| self.abi.slot(it))) == Some(1)
            }) =>
            {
                (PInvokeStep::UnlinkFrame, None)
            }
            _ => return,
        };
        self.note(at, step);
        if let Some(((maker, _), step)) = maker.zip(preparation) {
            self.note(maker, step);
        }
    }

    fn may_be_thread(&self, at: usize) -> bool {
        let origin =
            self.code[at].memory().and_then(|it| it.base).map(|it| self.flow.origin(at, it));
        origin.is_some_and(|it| !matches!(it, Origin::Entry(_)))
    }
}
