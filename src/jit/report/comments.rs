//! Carries the comments in the side tables to the instructions that show them.
//!
//! A node's comments go on the instruction that does its work. A node with no instruction lends
//! them to its nearest ancestor that has one, since that is where it was folded.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::jit::Compilation;
use crate::jit::emit::{Descriptor, Marks};
use crate::jit::ir::{Graph, Role};
use crate::jit::machine::{Anchor, Home, SlotKind};
use crate::listing::comment::{CallNote, OptNote, StorageNote};
use crate::listing::{Comment, CommentKind, Listing, Node, NodeId, Opt, Verdict};

/// How well an instruction stands for its node: a call, then a memory access, then anything but a
/// preparatory move. An access to the frame is more likely to be a spill than the node's work.
fn prominence(descriptor: &Descriptor) -> u8 {
    match descriptor.marks {
        marks if marks.contains(Marks::CALL) => 3,
        marks if marks.contains(Marks::MEMORY) && descriptor.slot.is_none() => 2,
        marks => u8::from(!marks.contains(Marks::SETUP)),
    }
}

/// `sources` gives each instruction's descriptor.
pub(super) fn fill(
    compilation: &mut Compilation,
    sources: &[usize],
    user_notes: &[(u32, String)],
    listing: &mut Listing,
) {
    let descriptors = &compilation.linked.descriptors;
    let mut by_step = FxHashMap::default();
    let mut by_node = FxHashMap::<NodeId, usize>::default();
    for (index, descriptor) in sources.iter().map(|&source| &descriptors[source]).enumerate() {
        let (main, last) = by_step.entry(descriptor.step).or_insert((index, index));
        *last = index;
        if descriptors[sources[*main]].marks.contains(Marks::SETUP) {
            *main = index;
        }
        let best = by_node.entry(descriptor.node).or_insert(index);
        if prominence(descriptor) > prominence(&descriptors[sources[*best]]) {
            *best = index;
        }
    }
    let hosts = hosts(compilation, listing, &by_node);
    let by_offset = nodes_by_offset(listing);
    for (offset, text) in user_notes {
        if let Some(node) = node_at(&by_offset, *offset) {
            compilation.graph.note(node, |_| Comment::User(text.clone()));
        }
    }
    place_verdicts(compilation, &by_offset, listing);

    for (descriptor, comment) in std::mem::take(&mut compilation.linked.notes) {
        listing.instructions[sources.partition_point(|&source| source < descriptor)]
            .comments
            .push(comment);
    }
    for (step, anchor, comment) in std::mem::take(&mut compilation.code.notes) {
        if let Some(&(main, last)) = by_step.get(&step) {
            let index = match anchor {
                Anchor::Main => main,
                Anchor::BeforeLast => last - 1,
                Anchor::Last => last,
            };
            listing.instructions[index].comments.push(comment);
        }
    }
    let mut table = compilation
        .graph
        .notes
        .as_mut()
        .map(|notes| std::mem::take(&mut notes.comments))
        .unwrap_or_default();
    for (node, host) in listing.nodes.iter_mut().zip(hosts) {
        node.comments = table.remove(&node.id).unwrap_or_default().into_vec();
        if let Some(host) = host {
            listing.instructions[host].comments.extend(node.comments.iter().cloned());
        }
    }
    let mut inlinee = None;
    for (instruction, &source) in listing.instructions.iter_mut().zip(sources) {
        name_local(compilation, &compilation.linked.descriptors[source], &mut instruction.comments);
        let graph = &compilation.graph;
        let origin = instruction.node.and_then(|node| graph[node].origin.inlinee);
        let announces =
            |comment: &Comment| matches!(comment, Comment::Opt(OptNote::Inlined { .. }));
        if let Some(method) = origin.filter(|_| std::mem::replace(&mut inlinee, origin) != origin)
            && !instruction.comments.iter().any(announces)
        {
            instruction.comments.push(
                OptNote::InlinedCode { method: graph.types.method_name(method).clone() }.into(),
            );
        }
        inlinee = origin;
        instruction.comments.dedup();
        // The first label is the one that a narrow screen shows.
        instruction.comments.sort_by_key(|comment| match comment.kind() {
            _ if matches!(comment, Comment::Call(CallNote::CodeFor { .. })) => -1,
            CommentKind::User => 0,
            _ if matches!(comment, Comment::Call(CallNote::Argument { .. })) => 3,
            CommentKind::NullCheck | CommentKind::Opt => 2,
            _ => 1,
        });
    }
}

/// For each node of the listing, the instruction that shows its comments.
fn hosts(
    compilation: &Compilation,
    listing: &Listing,
    own: &FxHashMap<NodeId, usize>,
) -> Vec<Option<usize>> {
    let mut inherited = FxHashMap::default();
    let mut hosts: Vec<_> = (listing.nodes.iter())
        .map(|node| {
            let above = || *inherited.get(&node.parent?)?;
            // An address may take instructions of its own and still be used in its user's.
            let is_folded = compilation.fates.contained.get(node.id).is_some();
            let host = own.get(&node.id).copied().filter(|_| !is_folded).or_else(above);
            inherited.insert(node.id, host);
            host
        })
        .collect();
    // What is left has no code above it. Its operands' code comes next in the list, and failing
    // that the next statement's.
    let mut next = listing.instructions.len().checked_sub(1);
    for host in hosts.iter_mut().rev() {
        next = host.or(next);
        *host = next;
    }
    hosts
}

/// The node of each IL instruction that has one: the highest that it made, or else the one that
/// took over its work.
fn nodes_by_offset(listing: &Listing) -> BTreeMap<u32, NodeId> {
    // These borrow the offset of the value or the instruction that they serve.
    let is_servant = |node: &Node| {
        node.op.starts_with("PUTARG")
            || node.op.ends_with("LOG")
            || node.op.ends_with("LCL_VAR") && node.detail.contains(" tmp")
    };
    let successors = listing.removed.iter().filter_map(|gone| gone.il_offset.zip(gone.successor));
    let mut by_offset: BTreeMap<_, _> = successors.collect();
    let mut nodes: Vec<_> = listing.nodes.iter().collect();
    nodes.sort_by_key(|node| (is_servant(node), node.op != "CALL"));
    by_offset.extend(nodes.iter().rev().filter_map(|node| Some((node.il_offset?, node.id))));
    by_offset
}

/// An instruction that left no trace borrows the next one's node.
fn node_at(by_offset: &BTreeMap<u32, NodeId>, il_offset: u32) -> Option<NodeId> {
    by_offset.range(il_offset..).next().or(by_offset.last_key_value()).map(|(_, &node)| node)
}

/// A verdict on a node that is gone goes to what stands for it now.
fn place_verdicts(
    compilation: &mut Compilation,
    by_offset: &BTreeMap<u32, NodeId>,
    listing: &mut Listing,
) {
    let mut verdicts = compilation
        .graph
        .notes
        .as_mut()
        .map(|notes| std::mem::take(&mut notes.verdicts))
        .unwrap_or_default();
    verdicts.extend(locals_in_memory(compilation, listing));
    let graph = &mut compilation.graph;
    let kept = listing.nodes.iter().map(|node| (node.id, node.id));
    let standing: FxHashMap<_, _> = listing
        .removed
        .iter()
        .filter_map(|gone| Some((gone.id, gone.successor?)))
        .chain(kept)
        .collect();
    let was_removed = |graph: &Graph, node| {
        graph.notes.as_ref().is_some_and(|notes| notes.removals.get(node).is_some())
    };
    let inverted = verdicts.iter().filter(|verdict| verdict.1 == OptNote::LoopInverted);
    let guards: FxHashSet<_> = inverted.map(|verdict| verdict.0).collect();
    for (subject, note) in verdicts {
        let (il_offset, heir) = (graph[subject].origin.il_offset, standing.get(&subject).copied());
        let same_place = || by_offset.get(&il_offset?).copied();
        // In the list a verdict may lead to code nearby, but beside an instruction it has to be
        // about that instruction.
        let host = match note {
            OptNote::BranchFolded { .. } if guards.contains(&subject) => continue,
            OptNote::BranchFolded { .. }
            | OptNote::InMemory { .. }
            | OptNote::EmptyHandlerRemoved => None,
            OptNote::NotInlined { .. } if heir.is_none() && was_removed(graph, subject) => continue,
            OptNote::Hoisted { .. } => heir.filter(|&heir| heir == subject),
            OptNote::NotInlined { .. } | OptNote::Shared { .. } => heir,
            _ => heir.or_else(same_place),
        };
        if let Some(host) = host {
            graph.note(host, |_| note.clone());
        }
        let node = heir.or_else(|| node_at(by_offset, il_offset?));
        listing.verdicts.push(Verdict { comment: note.into(), node, il_offset });
    }
    listing.verdicts.sort_by_key(|verdict| verdict.il_offset);
    listing.verdicts.dedup_by(|a, b| (a.il_offset, &a.comment) == (b.il_offset, &b.comment));
}

/// The user's own scalar variables that got no register, each at its first use.
fn locals_in_memory(compilation: &Compilation, listing: &Listing) -> Vec<(NodeId, OptNote)> {
    let Compilation { graph, code, .. } = compilation;
    let mut seen = vec![compilation.opt == Opt::Min; graph.locals.len()];
    let verdict = |node: &Node| {
        let local = graph[node.id]
            .op
            .local()
            .filter(|local| !std::mem::replace(&mut seen[local.index()], true))?;
        let Home::Slot(slot) = code.homes[local.index()] else { return None };
        let is_users =
            !matches!(graph[local].role, Role::Temp(_)) && !graph[local].ty.is_aggregate();
        is_users.then(|| {
            (
                node.id,
                OptNote::InMemory {
                    local: graph.local_name(local),
                    reason: code.slot(slot).reason,
                },
            )
        })
    };
    listing.nodes.iter().filter_map(verdict).collect()
}

fn name_local(compilation: &Compilation, descriptor: &Descriptor, comments: &mut Vec<Comment>) {
    let Some((slot, offset)) = descriptor.slot else { return };
    let slot = compilation.code.slot(slot);
    let is_named = |comment: &Comment| {
        use CommentKind::*;
        matches!(comment.kind(), Spill | Prolog | Epilog | Pinvoke)
    };
    if slot.kind != SlotKind::Save && !comments.iter().any(is_named) {
        let local = slot.holder.name(&compilation.graph);
        comments.insert(0, StorageNote::Local { local, offset, reason: slot.reason }.into());
    }
}
