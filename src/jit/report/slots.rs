//! The frame's slots, as they were laid out.

use crate::jit::Compilation;
use crate::jit::frame::Place;
use crate::jit::machine::{Holder, SlotId, SlotKind};
use crate::listing::comment::InMemory;
use crate::listing::{Holds, ReportedSlot, Runtime, Term};

pub(super) fn slots(compilation: &Compilation) -> Vec<ReportedSlot> {
    let Compilation { graph, code, backend, frame, .. } = compilation;
    let mut slots = Vec::new();
    let mut add = |place, size, holds| {
        let (base, offset) = backend.locate(frame, place);
        slots.push(ReportedSlot { base, offset, size, holds });
    };
    for (id, slot) in (0..).map(SlotId).zip(&code.slots) {
        let is_spill = matches!(
            slot.reason,
            InMemory::NoRegister | InMemory::AcrossCalls | InMemory::AcrossPInvoke
        );
        let is_incoming = matches!(slot.kind, SlotKind::Incoming(_));
        let holds = match slot.holder {
            Holder::Local(local) if is_incoming && graph[local].is_argument() => {
                Holds::Incoming(None)
            }
            _ if slot.kind == SlotKind::GsCookie => {
                Holds::Named(Term::Runtime(Runtime::StoredGsCookie))
            }
            Holder::Local(local) if !is_spill => Holds::Temporary(
                graph[local].name.clone().unwrap_or_else(|| graph.local_name(local)),
            ),
            _ => Holds::Spill(None),
        };
        let size = match slot.holder {
            Holder::Local(local) if is_incoming && frame.convention.packs_stack_arguments => {
                graph[local].ty.size(graph.types)
            }
            _ => slot.size,
        };
        add(frame.place(id), size, holds);
    }
    let shadow = frame.convention.shadow_bytes().min(frame.outgoing_bytes);
    if shadow > 0 {
        add(Place::Outgoing(0), shadow, Holds::Shadow);
    }
    if frame.outgoing_bytes > shadow {
        add(Place::Outgoing(shadow as i32), frame.outgoing_bytes - shadow, Holds::Outgoing);
    }
    slots
}
