//! The shapes of ARM64 frames, each as the list of actions that builds it.
//!
//! From high addresses to low a frame has: stack arguments, saved registers, padding, locals, the
//! saved `fp` and `lr` (where `fp` points), outgoing arguments (where `sp` points). With `localloc`,
//! `fp` and `lr` go above the saved registers instead, so that the GS cookie guards them.
//!
//! A pair of registers can be stored only within 512 bytes of `sp`, which is why a large frame is
//! taken in several steps.

use crate::jit::frame::{Frame, Place};
use crate::target::FrameInfo;
use crate::target::convention::arm64::{FP, LR, SP};
use crate::target::convention::{Reg, RegSet};

/// The bytes of the saved `fp` and `lr`.
const RECORD: u32 = 16;
const PAIR_REACH: u32 = 512;

/// What some newly taken bytes of stack are for. The rest of them is padding.
#[derive(Clone, Copy, Default)]
pub(super) struct Area {
    pub bytes: u32,
    pub saved: u32,
    pub locals: u32,
    pub outgoing: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Allocate(Area),
    /// At this offset from `sp`, or at the bottom of an area that the same instruction takes.
    Save {
        first: Reg,
        second: Option<Reg>,
        offset: u32,
        allocates: Option<Area>,
    },
    /// To this offset from `sp`.
    SetFramePointer(u32),
}

#[derive(Clone, Default)]
pub(super) struct Geometry {
    pub actions: Vec<Action>,
    /// From `sp` to the caller's stack pointer.
    pub total: u32,
    /// A multiple of 16.
    pub outgoing: u32,
    /// Where `fp` points and where the locals begin, from the caller's stack pointer.
    frame_pointer: i32,
    locals: i32,
    /// Where each register is saved, from the caller's stack pointer.
    saved: Vec<(Reg, i32)>,
}

impl Geometry {
    pub fn of(frame: &Frame) -> Geometry {
        let (saved, locals) = (8 * frame.saved.iter().count() as u32, frame.locals_bytes);
        let outgoing = frame.outgoing_bytes.next_multiple_of(16);
        let area = |saved: u32, locals: u32, outgoing: u32| Area {
            bytes: (saved + locals + outgoing).next_multiple_of(16),
            saved,
            locals,
            outgoing,
        };
        let whole = area(RECORD + saved, locals, outgoing);
        let mut shape = Geometry { outgoing, ..Geometry::default() };
        if frame.has_local_alloc {
            shape.allocate(area(RECORD + saved, 0, 0));
            shape.save_all(frame.saved, 0);
            shape.save_record(shape.total - RECORD);
            shape.set_frame_pointer(shape.total - RECORD);
            shape.allocate(area(0, locals, outgoing));
            shape.locals = outgoing as i32 - shape.total as i32;
            return shape;
        }
        if whole.bytes <= PAIR_REACH {
            shape.allocate(whole);
            shape.save_record(outgoing);
            shape.save_all(frame.saved, whole.bytes - saved);
            shape.set_frame_pointer(outgoing);
        } else {
            shape.allocate(area(saved, 0, 0));
            shape.save_all(frame.saved, 0);
            shape.allocate(area(RECORD, locals, 0));
            shape.save_record(0);
            shape.set_frame_pointer(0);
            shape.allocate(area(0, 0, outgoing));
        }
        shape.locals = shape.frame_pointer + RECORD as i32;
        shape
    }

    /// A funclet has no locals of its own, but makes calls as its method does.
    pub fn funclet(&self) -> Geometry {
        let mut shape = Geometry::default();
        shape.allocate(Area { bytes: RECORD, saved: RECORD, ..Area::default() });
        shape.save_record(0);
        shape.allocate(Area { bytes: self.outgoing, outgoing: self.outgoing, ..Area::default() });
        shape
    }

    fn allocate(&mut self, area: Area) {
        if area.bytes > 0 {
            self.total += area.bytes;
            self.actions.push(Action::Allocate(area));
        }
    }

    fn save(&mut self, first: Reg, second: Option<Reg>, offset: u32) {
        let place = offset as i32 - self.total as i32;
        self.saved.extend([(first, place)].into_iter().chain(second.map(|reg| (reg, place + 8))));
        let allocates = match self.actions.last() {
            Some(&Action::Allocate(area)) if offset == 0 && area.bytes < PAIR_REACH => Some(area),
            _ => None,
        };
        self.actions.pop_if(|_| allocates.is_some());
        self.actions.push(Action::Save { first, second, offset, allocates });
    }

    fn save_record(&mut self, offset: u32) {
        self.save(FP, Some(LR), offset);
    }

    /// In pairs, the vector registers lowest.
    fn save_all(&mut self, registers: RegSet, mut offset: u32) {
        let (vectors, integers): (Vec<_>, Vec<_>) =
            registers.iter().partition(|reg| reg.is_vector());
        for pair in vectors.chunks(2).chain(integers.chunks(2)) {
            self.save(pair[0], pair.get(1).copied(), offset);
            offset += 8 * pair.len() as u32;
        }
    }

    fn set_frame_pointer(&mut self, offset: u32) {
        self.frame_pointer = offset as i32 - self.total as i32;
        self.actions.push(Action::SetFramePointer(offset));
    }

    pub fn locate(&self, place: Place) -> (Reg, i32) {
        match place {
            Place::Outgoing(offset) => (SP, offset),
            Place::Incoming(offset) => (FP, offset - self.frame_pointer),
            Place::Locals(offset) => (FP, self.locals + offset - self.frame_pointer),
        }
    }

    pub fn unwinding(&self, stack_pointer_moves: bool) -> FrameInfo {
        let (base, caller_sp) =
            if stack_pointer_moves { (FP, -self.frame_pointer) } else { (SP, self.total as i32) };
        let (link, saved): (Vec<_>, Vec<_>) =
            self.saved.iter().copied().partition(|&(reg, _)| reg == LR);
        FrameInfo { code: 0..0, base, caller_sp, return_address: link[0].1, saved }
    }
}
