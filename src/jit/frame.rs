//! The part of frame layout that all targets share: where each slot lies among the locals.
//!
//! A back end places that area, the saved registers and the outgoing arguments.

use std::ops::Range;

use super::CompileError;
use super::backend::Traits;
use super::machine::{Code, SlotId, SlotKind};
use crate::listing::comment::{FramePointerReason, ZeroingMethod};
use crate::target::convention::{Convention, RegSet};

/// A frame of this size or more is probed, so that it cannot step over the guard page.
pub(super) const PAGE: u32 = 0x1000;
/// Keeps every offset in 32 bits.
const MAX_FRAME_BYTES: u64 = 1 << 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// From the lowest address of the locals.
    Locals(i32),
    Outgoing(i32),
    Incoming(i32),
}

pub(super) struct Frame {
    pub convention: &'static Convention,
    places: Vec<Place>,
    /// A multiple of eight, like the next.
    pub locals_bytes: u32,
    /// It includes any shadow space.
    pub outgoing_bytes: u32,
    /// The locals from the lowest address up to here are zeroed in the prolog.
    pub zeroed_bytes: u32,
    /// The callee-saved registers that the method changes, without the frame pointer.
    pub saved: RegSet,
    pub frame_pointer: Option<FramePointerReason>,
    pub makes_calls: bool,
    pub has_local_alloc: bool,
    pub has_pinvoke: bool,
}

impl Frame {
    pub fn new(code: &Code, used: RegSet, traits: &Traits) -> Result<Frame, CompileError> {
        let mut places = vec![Place::Locals(0); code.slots.len()];
        let (mut size, mut zeroed) = (0u64, 0);
        // As in RyuJIT, the first local has the highest address.
        for kind in [SlotKind::Zeroed, SlotKind::Save, SlotKind::Plain, SlotKind::GsCookie] {
            for (place, slot) in places.iter_mut().zip(&code.slots).rev() {
                if slot.kind == kind {
                    *place = Place::Locals(size as i32);
                    size += u64::from(slot.size);
                } else if let SlotKind::Incoming(offset) = slot.kind {
                    *place = Place::Incoming(offset as i32);
                }
            }
            zeroed = if kind == SlotKind::Zeroed { size } else { zeroed };
        }
        if size + u64::from(code.outgoing_bytes) > MAX_FRAME_BYTES {
            return Err(CompileError::FrameTooLarge);
        }
        let convention = traits.convention;
        let frame_pointer = code.frame_pointer.map(|_| convention.frame_pointer);
        let candidates = convention.callee_saved.without(RegSet::of(frame_pointer.as_slice()));
        let shadow = if code.makes_calls { convention.shadow_bytes() } else { 0 };
        let integers = RegSet(u32::MAX.into());
        Ok(Frame {
            convention,
            places,
            locals_bytes: size as u32,
            outgoing_bytes: code.outgoing_bytes.max(shadow),
            zeroed_bytes: zeroed as u32,
            saved: candidates.intersection(if code.has_pinvoke {
                used.union(integers)
            } else {
                used
            }),
            frame_pointer: code.frame_pointer,
            makes_calls: code.makes_calls,
            has_local_alloc: code.has_local_alloc,
            has_pinvoke: code.has_pinvoke,
        })
    }

    pub fn place(&self, slot: SlotId) -> Place {
        self.places[slot.0 as usize]
    }

    /// `for_few` is how the target zeroes so little that a vector register would not pay.
    pub fn zeroing_method(&self, for_few: ZeroingMethod) -> Option<ZeroingMethod> {
        match self.zeroed_bytes {
            0 => None,
            1..=16 => Some(for_few),
            17..=192 => Some(ZeroingMethod::VectorStores),
            _ => Some(ZeroingMethod::Loop),
        }
    }

    /// The zeroed slots that overlap a range of the locals, the first local first.
    pub fn zeroed_within(&self, code: &Code, bytes: Range<u32>) -> impl Iterator<Item = SlotId> {
        (0..code.slots.len() as u32).map(SlotId).filter(move |&id| {
            let (slot, Place::Locals(start)) = (code.slot(id), self.place(id)) else {
                return false;
            };
            slot.kind == SlotKind::Zeroed
                && (start as u32) < bytes.end
                && bytes.start < start as u32 + slot.size
        })
    }
}
