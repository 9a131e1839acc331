//! Decides which locals may have registers, and which something may read before it writes.

use super::flow::Ranked;
use super::ir::{Arith, BlockId, Exit, Flags, Graph, Local, Node, Op, Ty};
use super::liveness::{Edges, LiveSets, Liveness};
use crate::listing::NodeId;
use crate::listing::comment::InMemory;

/// What the trees do with each local.
pub(super) struct Usage {
    pub references: Vec<u32>,
    /// Whether its value on entry may be read.
    pub read_first: Vec<bool>,
    /// Whether it is an int32 whose register would always have its upper half clear.
    pub is_zero_extended: Vec<bool>,
}

/// By local.
pub(super) struct LiveAtEdges {
    pub on_entry: Vec<bool>,
    /// Whether its value passes into or out of a funclet. Registers do not survive that.
    pub shared_with_handlers: Vec<bool>,
}

impl Graph<'_> {
    /// The importer assumed that every `ldloca` lets an address escape. Only those that are still
    /// in the trees do.
    pub(super) fn find_taken_addresses(&mut self) {
        let mut taken = vec![false; self.locals.len()];
        // Scanning the nodes is much cheaper than walking the trees.
        if self.nodes.iter().any(|node| matches!(node.op, Op::LclAddr(..))) {
            for statement in self.statements() {
                self.walk(statement, &mut |_, node| {
                    if let Op::LclAddr(local, _) = node.op {
                        taken[local.index()] = true;
                    }
                });
            }
        }
        let (mut lost, mut gained) = (false, false);
        for (local, taken) in self.locals.iter_mut().zip(taken) {
            let was_taken = std::mem::replace(&mut local.address_taken, taken);
            (lost, gained) = (lost || was_taken && !taken, gained || taken && !was_taken);
        }
        // A tree with no effect has none to lose.
        let is_stale = |&root: &NodeId| gained || self[root].flags.intersects(Flags::EFFECTS);
        if lost || gained {
            for statement in self.statements().filter(is_stale).collect::<Vec<_>>() {
                self.summarise_tree(statement);
            }
        }
    }

    pub(super) fn summarise_tree(&mut self, root: NodeId) {
        for index in 0..self[root].operands.len() {
            self.summarise_tree(self.operand(root, index));
        }
        self.summarise(root);
    }

    /// Blocks go by their ranks, in which order liveness settles soonest. Leaves out the edges that
    /// exceptions take: see [`LiveAtEdges`].
    pub(super) fn live_locals(&self, ranked: &Ranked) -> LiveSets {
        let mut liveness = Liveness::new(self.locals.len());
        let mut predecessors = Edges::new(ranked.blocks.len());
        for (rank, &block) in (0..).zip(&ranked.blocks) {
            for successor in self[block].exit.successors() {
                predecessors.push(ranked.rank(successor), rank);
            }
            for &statement in &self[block].statements {
                self.walk(statement, &mut |_, node| match node.op.local() {
                    Some(local) if self.overwrites(node) => liveness.defined(local.0, rank),
                    Some(local) => liveness.used(local.0, rank),
                    None => {}
                });
            }
        }
        liveness.solve(&predecessors)
    }

    /// Whether the node's last instruction writes a 32-bit register, which on both targets clears
    /// the upper half. An argument, a call's result or a narrowed long may have anything there.
    pub(super) fn clears_upper_half(&self, node: NodeId) -> bool {
        use Arith::*;
        self[node].ty.widened() == Ty::Int
            && matches!(
                self[node].op,
                Op::Int(_) | Op::Ind | Op::ArrLength | Op::Binary(Add | Sub | Mul | And | Or | Xor)
            )
    }

    /// Whether the node is a store that leaves nothing of a local's old value.
    pub(super) fn overwrites(&self, node: &Node) -> bool {
        match node.op {
            Op::StoreLclFld(local, _) => {
                node.ty.size(self.types) == self[local].ty.size(self.types)
            }
            op => matches!(op, Op::StoreLclVar(_)),
        }
    }

    /// The blocks where a funclet begins, or where control comes back from one.
    pub(super) fn funclet_edges(&self) -> impl Iterator<Item = BlockId> {
        self.order.iter().flat_map(|&block| {
            let resumes_at = match self[block].exit {
                Exit::CallFinally { next, .. } | Exit::CatchReturn(next) => Some(next),
                _ => None,
            };
            resumes_at.into_iter().chain(self[block].handles.map(|_| block))
        })
    }
}

/// `live` is `None` for unoptimised code.
pub(super) fn classify(graph: &mut Graph, live: Option<LiveAtEdges>) -> Usage {
    let count = graph.locals.len();
    let (mut references, mut in_parts) = (vec![0; count], vec![false; count]);
    let is_own_int = |local: &Local| local.ty == Ty::Int && !local.is_argument();
    let mut is_zero_extended: Vec<_> = graph.locals.iter().map(is_own_int).collect();
    for statement in graph.statements() {
        if let Some(local) = graph[statement].op.stored_local() {
            is_zero_extended[local.index()] &= graph.clears_upper_half(graph.operand(statement, 0));
        }
        graph.walk(statement, &mut |_, node| {
            if let Some(local) = node.op.local().filter(|&it| !graph[it].is_in_result_registers) {
                references[local.index()] += 1;
                in_parts[local.index()] |= matches!(node.op, Op::LclFld(..) | Op::StoreLclFld(..));
            }
        });
    }
    let Some(LiveAtEdges { on_entry: read_first, shared_with_handlers: shared }) = live else {
        graph.locals.iter_mut().for_each(|local| local.in_memory = Some(InMemory::Unoptimised));
        return Usage { references, read_first: vec![true; count], is_zero_extended };
    };
    for (index, local) in graph.locals.iter_mut().enumerate() {
        let reasons = [
            (local.address_taken, InMemory::AddressTaken),
            (local.ty.is_aggregate(), InMemory::Struct),
            (in_parts[index], InMemory::PartlyAccessed),
            (shared[index], InMemory::Handler),
        ];
        let reason = reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason));
        local.in_memory = local.in_memory.or(reason);
        is_zero_extended[index] &= local.starts_zero || !read_first[index];
    }
    Usage { references, read_first, is_zero_extended }
}
