//! Shows the trees as an earlier phase left them, beside the final machine code.

use rustc_hash::{FxHashMap, FxHashSet};

use super::trees;
use crate::jit::ir::{Graph, JumpKind, Op};
use crate::listing::{Listing, Node, NodeId, Phase};

/// Watches the compiler for the wanted phase and the one before it.
pub(in crate::jit) struct Snapshots {
    wanted: Phase,
    previous: Option<Phase>,
    before: Option<Listing>,
    at: Option<Listing>,
}

impl Snapshots {
    /// `phases` are those that will run. With none, nothing is kept.
    pub fn new(wanted: Phase, phases: &[Phase]) -> Snapshots {
        let wanted = phases.iter().copied().rfind(|&phase| phase <= wanted).unwrap_or(Phase::Lir);
        let previous = phases.iter().copied().rfind(|&phase| phase < wanted);
        Snapshots { wanted, previous, before: None, at: None }
    }

    pub fn after(&mut self, graph: &Graph, phase: Phase) {
        if phase == self.wanted {
            self.at = Some(snapshot(graph));
        } else if Some(phase) == self.previous {
            self.before = Some(snapshot(graph));
        }
    }

    pub(super) fn apply(self, listing: &mut Listing) {
        listing.phase = self.wanted;
        if let Some(earlier) = self.at {
            substitute(listing, earlier);
        }
        if let Some(before) = self.before {
            listing.changed = changed(&before.nodes, &listing.nodes);
        }
    }
}

/// A listing that has trees and nothing else.
pub(in crate::jit) fn snapshot(graph: &Graph) -> Listing {
    let mut listing = Listing::default();
    trees::fill(graph, |root| graph[root].op != Op::Jump(JumpKind::FallThrough), &mut listing);
    if let Some(notes) = &graph.notes {
        for node in &mut listing.nodes {
            node.comments =
                notes.comments.get(&node.id).map_or_else(Vec::new, |comments| comments.to_vec());
        }
    }
    listing
}

/// A node is changed if it is new or reads differently, but not for having moved.
fn changed(before: &[Node], after: &[Node]) -> Vec<NodeId> {
    let before: FxHashMap<_, _> = before.iter().map(|node| (node.id, node)).collect();
    let differs = |node: &&Node| {
        before
            .get(&node.id)
            .is_none_or(|old| (old.op, old.ty, &old.detail) != (node.op, node.ty, &node.detail))
    };
    after.iter().filter(differs).map(|node| node.id).collect()
}

/// An instruction whose node did not exist yet goes to a node that it replaced, or else to its
/// nearest ancestor that did exist, or else to the node of its IL instruction.
fn substitute(listing: &mut Listing, mut earlier: Listing) {
    let existed: FxHashSet<_> = earlier.nodes.iter().map(|node| node.id).collect();
    let mut by_offset = FxHashMap::default();
    for node in earlier.nodes.iter().rev() {
        by_offset.extend(node.il_offset.map(|offset| (offset, node.id)));
    }
    let replaced = listing.removed.iter().filter(|gone| existed.contains(&gone.id));
    let mut stand_ins: FxHashMap<_, _> =
        replaced.filter_map(|gone| Some((gone.successor?, gone.id))).collect();
    for node in &listing.nodes {
        let own =
            Some(node.id).filter(|id| existed.contains(id)).or(stand_ins.get(&node.id).copied());
        let inherited = || stand_ins.get(&node.parent?).copied();
        let stand_in = own.or_else(inherited).or_else(|| by_offset.get(&node.il_offset?).copied());
        stand_ins.extend(stand_in.map(|stand_in| (node.id, stand_in)));
    }
    let translate =
        |node: &mut Option<NodeId>| *node = node.and_then(|id| stand_ins.get(&id).copied());
    listing.instructions.iter_mut().for_each(|instruction| translate(&mut instruction.node));
    listing.verdicts.iter_mut().for_each(|verdict| translate(&mut verdict.node));

    let has_code: FxHashSet<_> =
        listing.instructions.iter().filter_map(|instruction| instruction.node).collect();
    let later_removed = listing
        .removed
        .iter()
        .map(|gone| (gone.id, format!("a later phase removes it: {}", gone.reason)));
    let no_code = listing.nodes.iter().filter_map(|node| Some((node.id, node.no_code.clone()?)));
    let reasons: FxHashMap<_, _> = later_removed.chain(no_code).collect();
    for node in earlier.nodes.iter_mut().filter(|node| !has_code.contains(&node.id)) {
        node.no_code =
            Some(reasons.get(&node.id).map_or("a later phase removes it", String::as_str).into());
    }
    (listing.blocks, listing.nodes, listing.removed) =
        (earlier.blocks, earlier.nodes, earlier.removed);
}
