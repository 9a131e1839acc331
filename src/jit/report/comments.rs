//! Carries the comments in the side tables to the instructions that show them.
//!
//! A node's comments go on the instruction that does its work. A node with no instruction lends
//! them to its nearest ancestor that has one, since that is where it was folded.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::jit::Compilation;
use crate::jit::emit::{Descriptor, Marks};
use crate::jit::machine::{Anchor, SlotKind};
use crate::listing::comment::{CallNote, StorageNote};
use crate::listing::{Comment, CommentKind, Listing, NodeId};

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
    let hosts = hosts(listing, &by_node);
    for (offset, text) in user_notes {
        if let Some(node) = node_for(listing, *offset) {
            compilation.graph.note(node, |_| Comment::User(text.clone()));
        }
    }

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
    for (instruction, &source) in listing.instructions.iter_mut().zip(sources) {
        name_local(compilation, &compilation.linked.descriptors[source], &mut instruction.comments);
        instruction.comments.dedup();
        // The first label is the one that a narrow screen shows.
        instruction.comments.sort_by_key(|comment| match comment.kind() {
            _ if matches!(comment, Comment::Call(CallNote::CodeFor { .. })) => -1,
            CommentKind::User => 0,
            CommentKind::NullCheck | CommentKind::Opt => 2,
            _ => 1,
        });
    }
}

/// For each node of the listing, the instruction that shows its comments.
fn hosts(listing: &Listing, own: &FxHashMap<NodeId, usize>) -> Vec<Option<usize>> {
    let mut inherited = FxHashMap::default();
    let mut hosts: Vec<_> = (listing.nodes.iter())
        .map(|node| {
            let host = own.get(&node.id).copied().or_else(|| *inherited.get(&node.parent?)?);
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

/// The node of an IL instruction: the highest that it made, or else the one that took over its
/// work, or else that of the next instruction that has one.
fn node_for(listing: &Listing, il_offset: u32) -> Option<NodeId> {
    // A store to a temporary, and the copy that replaces its value, borrow that value's offset.
    let is_borrowed =
        |node: &crate::listing::Node| node.detail.contains(" tmp") && node.op.ends_with("LCL_VAR");
    let from_there_on = listing.nodes.iter().filter(|node| node.il_offset >= Some(il_offset));
    let best = from_there_on.min_by_key(|node| {
        (
            node.il_offset,
            node.op.starts_with("PUTARG") || node.op.ends_with("LOG"),
            is_borrowed(node),
            node.inlinee.is_some(),
            Reverse(node.op == "CALL"),
        )
    });
    let mut removed = listing.removed.iter().filter(|node| node.il_offset == Some(il_offset));
    match best {
        Some(node) if node.il_offset == Some(il_offset) => Some(node.id),
        _ => removed
            .find_map(|node| node.successor)
            .or(best.or(listing.nodes.last()).map(|node| node.id)),
    }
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
