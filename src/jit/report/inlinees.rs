//! The tree of inlined calls, and each verdict's place in it.

use rustc_hash::FxHashMap;

use crate::jit::ir::{Graph, InlinedCall};
use crate::listing::comment::OptNote;
use crate::listing::{Inlinee, InlineeId, Listing, NodeId};

/// A call's IL offset in its caller, and a rank among what is said of that offset.
type Position = (Option<u32>, u32);

pub(super) fn fill(graph: &Graph, listing: &mut Listing) {
    let Some(notes) = &graph.notes else { return };
    for (&method, &InlinedCall { node, il_offset }) in graph.inlined.iter().zip(&notes.inlined) {
        listing.inlinees.push(Inlinee::of(
            graph.types,
            method,
            graph[node].origin.inlinee,
            il_offset,
        ));
    }
    listing.inlined_variables = notes.inlined_variables.iter().map(|&(_, it)| it).collect();
    for instruction in &mut listing.instructions {
        let Some(origin) = instruction.node.map(|node| graph[node].origin) else { continue };
        instruction.inlinee = origin.inlinee;
        instruction.inlinee_offset = origin.inlinee.map(|_| origin.inlinee_offset);
    }
}

/// By the node of the call.
pub(super) fn by_call(graph: &Graph) -> FxHashMap<NodeId, InlineeId> {
    let calls = graph.notes.iter().flat_map(|notes| &notes.inlined);
    calls.map(|it| it.node).zip((0..).map(InlineeId)).collect()
}

/// Sorting by this puts verdicts in the order of the IL, with those on an inlinee's code just after
/// the verdict that inlined it.
pub(super) fn path_to(
    graph: &Graph,
    listing: &Listing,
    by_call: &FxHashMap<NodeId, InlineeId>,
    subject: NodeId,
    note: &OptNote,
) -> Vec<Position> {
    let origin = graph[subject].origin;
    let own = by_call.get(&subject).copied().filter(|_| matches!(note, OptNote::Inlined { .. }));

    let mut path = Vec::new();
    if own.is_none() {
        path.push(match note {
            OptNote::Devirtualised { .. } | OptNote::NotInlined { .. } => {
                (graph.own_il_offset(subject), 0)
            }
            _ if origin.inlinee.is_none() => (origin.il_offset, u32::MAX),
            // Within an inlinee, its calls come first.
            _ => (Some(u32::MAX), u32::MAX),
        });
    }
    let mut next = own.or(origin.inlinee);
    while let Some(id) = next {
        let inlinee = &listing.inlinees[id.index()];
        path.push((inlinee.il_offset, id.0 + 1));
        next = inlinee.parent;
    }
    path.reverse();
    path
}
