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
        let holds = match slot.holder {
            _ if matches!(slot.kind, SlotKind::Incoming(_)) => Holds::Incoming(None),
            _ if slot.kind == SlotKind::GsCookie => {
                Holds::Named(Term::Runtime(Runtime::StoredGsCookie))
            }
            Holder::Local(local) if !is_spill => Holds::Temporary(
                graph[local].name.clone().unwrap_or_else(|| graph.local_name(local)),
            ),
            _ => Holds::Spill(None),
        };
        add(frame.place(id), slot.size, holds);
    }
    if frame.outgoing_bytes > 0 {
        add(Place::Outgoing(0), frame.outgoing_bytes, Holds::Outgoing);
    }
    slots
}
