//! Carries the comments in the side tables to the instructions that show them.
//!
//! A node's comments go on the instruction that does its work. A node with no instruction lends
//! them to its nearest ancestor that has one, since that is where it was folded. A verdict is never
//! lent: it stands beside code of its own node, or only in the list of verdicts.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::inlinees;
use crate::jit::Compilation;
use crate::jit::emit::{Descriptor, Marks};
use crate::jit::ir::{Arith, Graph, Op, Origin, Role, Ty};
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
    give_tail_calls_their_jumps(compilation, sources, listing, &mut by_node);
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
            let shown =
                node.comments.iter().filter(|it| host.is_own || !matches!(it, Comment::Opt(_)));
            listing.instructions[host.instruction].comments.extend(shown.cloned());
        }
    }
    let mut inlinee = None;
    for (instruction, &source) in listing.instructions.iter_mut().zip(sources) {
        name_local(compilation, &compilation.linked.descriptors[source], &mut instruction.comments);
        let graph = &compilation.graph;
        let origin = instruction.node.and_then(|node| graph.inlinee_of(node));
        if let Some(method) = origin.filter(|_| std::mem::replace(&mut inlinee, origin) != origin) {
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
            CommentKind::Call if matches!(comment, Comment::System(_)) => 4,
            CommentKind::NullCheck | CommentKind::Opt => 2,
            _ => 1,
        });
    }
}

/// A tail call's jump belongs to the epilog that follows the call's node.
fn give_tail_calls_their_jumps(
    compilation: &Compilation,
    sources: &[usize],
    listing: &Listing,
    by_node: &mut FxHashMap<NodeId, usize>,
) {
    let mut waiting = None;
    for node in &listing.nodes {
        if compilation.graph.as_call(node.id).is_some_and(|call| call.tail.is_some()) {
            waiting = Some(node.id);
        } else if let Some(&index) = by_node.get(&node.id)
            && compilation.linked.descriptors[sources[index]].marks.contains(Marks::TAIL_CALL)
            && let Some(call) = waiting.take()
        {
            by_node.insert(call, index);
        }
    }
}

#[derive(Clone, Copy)]
struct Host {
    instruction: usize,
    /// Whether it does the node's work, and is not merely near it.
    is_own: bool,
}

/// For each node of the listing, the instruction that shows its comments.
fn hosts(
    compilation: &Compilation,
    listing: &Listing,
    own: &FxHashMap<NodeId, usize>,
) -> Vec<Option<Host>> {
    let mut inherited = FxHashMap::<NodeId, Option<Host>>::default();
    let mut hosts: Vec<_> = (listing.nodes.iter())
        .map(|node| {
            let above = || *inherited.get(&node.parent?)?;
            // An address may take instructions of its own and still be used in its user's.
            let is_folded = compilation.fates.contained.get(node.id).is_some();
            let host = match own.get(&node.id) {
                _ if is_folded => above(),
                Some(&instruction) => Some(Host { instruction, is_own: true }),
                None => above().map(|host| Host { is_own: false, ..host }),
            };
            inherited.insert(node.id, host);
            host
        })
        .collect();
    // What is left has no code above it. Its operands' code comes next in the list, and failing
    // that the next statement's.
    let mut next = listing.instructions.len().checked_sub(1);
    for host in hosts.iter_mut().rev() {
        *host = host.or(next.map(|instruction| Host { instruction, is_own: false }));
        next = host.map(|host| host.instruction);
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

/// Lists the verdicts, and gives each to its own node if that is still there.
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
    let elements = checked_elements(graph, listing, &verdicts);
    let inlined = inlinees::by_call(graph);
    let mut placed = Vec::new();
    for (subject, note) in verdicts {
        let (il_offset, heir) = (graph[subject].origin.il_offset, standing.get(&subject).copied());
        // In the list a verdict may lead to code nearby, but beside an instruction it has to be
        // about that instruction.
        let host = match note {
            OptNote::BranchFolded { .. } if guards.contains(&subject) => continue,
            OptNote::BranchFolded { .. }
            | OptNote::InMemory { .. }
            | OptNote::BoxRemoved { .. }
            | OptNote::ComparerRemoved { .. }
            | OptNote::EmptyHandlerRemoved => None,
            OptNote::NotInlined { .. } if heir.is_none() && was_removed(graph, subject) => continue,
            OptNote::LoopCloned { .. } => None,
            OptNote::BoundsCheckRemoved { .. } => {
                elements.get(&graph[subject].origin).copied().flatten()
            }
            OptNote::Shared { .. } => heir.filter(|&heir| graph.as_local(heir).is_some()),
            _ => heir.filter(|&heir| heir == subject),
        };
        if let Some(host) = host {
            graph.note(host, |_| note.clone());
        }
        let node = heir.or_else(|| node_at(by_offset, il_offset?));
        let path = inlinees::path_to(graph, listing, &inlined, subject, &note);
        let inlinee = graph[subject].origin.inlinee;
        placed.push((path, Verdict { comment: note.into(), node, il_offset, inlinee }));
    }
    placed.sort_by(|a, b| a.0.cmp(&b.0));
    placed.dedup_by(|a, b| a.0 == b.0 && a.1.comment == b.1.comment);
    listing.verdicts = placed.into_iter().map(|(_, verdict)| verdict).collect();
}

/// By the origin of a bounds check: the address of the element that it was for. `None` where an
/// inlined method had several checks, which share their origin.
fn checked_elements(
    graph: &Graph,
    listing: &Listing,
    verdicts: &[(NodeId, OptNote)],
) -> FxHashMap<Origin, Option<NodeId>> {
    let mut checks = FxHashMap::<Origin, usize>::default();
    for (check, verdict) in verdicts {
        if matches!(verdict, OptNote::BoundsCheckRemoved { .. } | OptNote::BoundsCheckKept { .. }) {
            *checks.entry(graph[*check].origin).or_default() += 1;
        }
    }
    let mut elements = FxHashMap::default();
    for shown in &listing.nodes {
        let node = &graph[shown.id];
        // A span's or a string's indexer makes the address by adding.
        let is_address = matches!(node.op, Op::IndexAddr(_) | Op::Binary(Arith::Add));
        if is_address
            && node.ty == Ty::ByRef
            && let Some(&count) = checks.get(&node.origin)
        {
            let is_sure = count == 1 || node.origin.inlinee.is_none();
            elements.entry(node.origin).or_insert(is_sure.then_some(shown.id));
        }
    }
    elements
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
    let Some((slot, _)) = descriptor.slot else { return };
    let slot = compilation.code.slot(slot);
    let is_named = |comment: &Comment| {
        use CommentKind::*;
        matches!(comment.kind(), Spill | Prolog | Epilog | Pinvoke)
    };
    if slot.kind != SlotKind::Save && !comments.iter().any(is_named) {
        let local = slot.holder.name(&compilation.graph);
        comments.insert(0, StorageNote::Local { local, reason: slot.reason }.into());
    }
}
