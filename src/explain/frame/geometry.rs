//! From the data flow's stack addresses to offsets in the method's frame or in a funclet's.

use smallvec::SmallVec;

use crate::asm::Control;
use crate::explain::blocks::Entrance;
use crate::explain::code::Code;
use crate::explain::flow::{Anchor, Done, Slot, ValueId};
use crate::explain::roles::Roles;
use crate::listing::{AccessKind, Frame, FrameAccess, Part};
use crate::target::Isa;
use crate::target::convention::Reg;

pub(in crate::explain) struct Geometry<'a> {
    code: &'a Code<'a>,
    roles: &'a Roles,
    /// Without their slots. Empty if the text lacks the method's start.
    pub frames: Vec<Frame>,
    /// Whether the body moves the stack pointer, as `stackalloc` does.
    has_moving_stack: bool,
}

impl<'a> Geometry<'a> {
    pub fn of(code: &'a Code<'a>, roles: &'a Roles) -> Self {
        let stack = code.platform.stack_pointer();
        let moves_stack = |at: usize| roles.parts[at] == Part::Body && code.step(at).sets(stack);
        let has_moving_stack = code.isa() == Isa::X86 || code.all().any(moves_stack);
        let mut geometry = Geometry { code, roles, frames: Vec::new(), has_moving_stack };
        let first = code.blocks.ids().next();
        if first.is_none_or(|it| code.blocks[it].entrance != Some(Entrance::Method)) {
            return geometry;
        }
        let funclets = roles.funclets.iter().map(|(prolog, _)| prolog.clone());
        for prolog in std::iter::once(0..code.flow.prolog_length).chain(funclets) {
            geometry.frames.push(Frame { start: prolog.start, ..Frame::default() });
            let bottom = prolog.filter_map(|at| geometry.stack_pointer_after(at)).min();
            geometry.frames.last_mut().into_iter().for_each(|it| it.bottom = bottom.unwrap_or(0));
        }
        geometry
    }

    pub fn frame_of(&self, at: usize) -> u32 {
        self.roles.funclet_of(at).map_or(0, |funclet| funclet as u32 + 1)
    }

    fn after(&self, at: usize, register: Reg) -> ValueId {
        let set = self.code.step(at).done.iter().find_map(|done| match *done {
            Done::Set(it, value) if it.id == register => Some(value),
            _ => None,
        });
        set.unwrap_or(self.code.flow.value(at, register))
    }

    pub fn stack_pointer_after(&self, at: usize) -> Option<i32> {
        let value = self.after(at, self.code.platform.stack_pointer());
        self.in_own_frame(at, self.code.values().slot(value)?)
    }

    /// `None` until the prolog has set it, and once the epilog has restored the caller's.
    pub fn frame_pointer_after(&self, at: usize) -> Option<i32> {
        let code = self.code;
        let register = code.flow.frame_pointer?;
        let is_epilog = |&it: &usize| self.roles.parts[it] == Part::Epilog;
        let mut epilog = std::iter::once(at).chain(code.preceding(at)).take_while(is_epilog);
        if epilog.any(|it| code.step(it).sets(register)) {
            return None;
        }
        let is_funclet = self.frame_of(at) > 0;
        let slot = code.values().slot(self.after(at, register));
        self.in_methods_frame(if is_funclet { code.flow.frame_base? } else { slot? })
    }

    pub fn in_methods_frame(&self, slot: Slot) -> Option<i32> {
        (slot.anchor == Anchor::Entry).then(|| slot.offset.try_into().ok())?
    }

    /// Of an address that comes from the stack pointer of the frame that `at` runs in.
    fn in_own_frame(&self, at: usize, slot: Slot) -> Option<i32> {
        let index = self.frame_of(at) as usize;
        let frame = self.frames.get(index)?;
        let offset = i32::try_from(slot.offset).ok()?;
        match slot.anchor {
            Anchor::Entry if index == 0 => Some(offset),
            // After a catch within a funclet, the flow takes the stack pointer for the method's.
            Anchor::Entry => offset.checked_sub(self.frames[0].bottom)?.checked_add(frame.bottom),
            Anchor::StackAt(start) if start as usize == frame.start => Some(offset),
            // Nothing is seen to lead to a case of a switch without its table. But a body leaves
            // the stack pointer where the prolog put it.
            Anchor::StackAt(_) if !self.has_moving_stack && !self.follows_gap(at) => {
                offset.checked_add(frame.bottom)
            }
            Anchor::StackAt(_) | Anchor::FramePointer => None,
        }
    }

    /// Whether the text may lack instructions between the frame's start and this one.
    fn follows_gap(&self, at: usize) -> bool {
        let block = self.code.blocks.holding(at);
        let start = self.code.blocks[block].span.start;
        self.code.instructions[start].follows_gap || !self.code.listing.traits.starts_with_prolog
    }

    pub fn accesses(&self, at: usize) -> SmallVec<[FrameAccess; 2]> {
        let code = self.code;
        let values = code.values();
        let step = code.step(at);
        let uses_stack =
            step.registers_read.iter().any(|it| it.id == code.platform.stack_pointer());
        let mut accesses = SmallVec::new();
        let mut add = |slot: Option<Slot>, size: u32, kind| {
            let Some(slot) = slot else { return };
            let is_own = uses_stack || slot.anchor != Anchor::Entry;
            let (frame, offset) = if is_own {
                (self.frame_of(at), self.in_own_frame(at, slot))
            } else {
                (0, self.in_methods_frame(slot))
            };
            accesses.extend(offset.map(|offset| FrameAccess { frame, offset, size, kind }));
        };
        for load in &step.loads {
            add(values.slot(load.address), values[load.value].bytes.into(), AccessKind::Reads);
        }
        for done in &step.done {
            let count = |it| values.constant(it).and_then(|it| u32::try_from(it).ok()).unwrap_or(1);
            match *done {
                Done::Store(store) => {
                    let size = values[store.value].bytes.into();
                    add(values.slot(store.address), size, AccessKind::Writes);
                }
                Done::Copy { to, from, bytes } => {
                    add(values.slot(from), count(bytes), AccessKind::Reads);
                    add(values.slot(to), count(bytes), AccessKind::Writes);
                }
                Done::Fill { to, value, count: items } => {
                    let size = count(items).saturating_mul(values[value].bytes.into());
                    add(values.slot(to), size, AccessKind::Writes);
                }
                // The addresses that a prolog takes are only for zeroing and probing.
                Done::Set(register, value)
                    if !code.is_frame_register(register.id)
                        && self.roles.parts[at] == Part::Body
                        && step.loads.is_empty() =>
                {
                    add(values.slot(value), 1, AccessKind::TakesAddress);
                }
                _ => {}
            }
        }
        // An element of something in the frame: `[rsp+4*rax+0x20]`.
        if let Some(memory) = code.asm(at).memory().filter(|it| it.index.is_some())
            && let Some(base) = memory.base.filter(|it| code.is_frame_register(it.id))
            && self.roles.parts[at] == Part::Body
        {
            let start = values.slot(code.flow.value(at, base.id));
            add(start.map(|it| it.plus(memory.displacement)), 1, AccessKind::TakesAddress);
        }
        if code.asm(at).control() == Control::Return && code.isa() != Isa::Arm64 {
            let size = code.isa().word().into();
            let top = self.stack_pointer_after(at).filter(|&it| it == 0);
            let frame = self.frame_of(at);
            let kind = AccessKind::Reads;
            accesses.extend(top.map(|offset| FrameAccess { frame, offset, size, kind }));
        }
        accesses
    }
}
