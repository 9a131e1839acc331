//! Removes stores that nothing reads, and moves a value that is read once into its reader.
//!
//! The sweep goes backward, and passes a block's successors before the block. Only a loop or a
//! handler needs liveness worked out beforehand, so most methods are done in one walk.

use super::live_set::LiveSet;
use crate::jit::flow::Ranked;
use crate::jit::ir::{BlockId, Flags, Graph, LocalId, Node, Op};
use crate::jit::liveness::LiveSets;
use crate::jit::locals::LiveAtEdges;
use crate::listing::NodeId;

/// Removing a store can leave one unread on the way round a loop, so the pass repeats.
const MAX_ROUNDS: usize = 3;
const MAX_HEIGHT: u8 = 24;

pub(super) fn run(graph: &mut Graph) -> LiveAtEdges {
    let ranked = Ranked::of(graph);
    let looks_ahead = !graph.body.regions.clauses.is_empty() || ranked.has_cycle(graph);
    let mut rounds = 0;
    loop {
        rounds += 1;
        let before = looks_ahead.then(|| graph.live_locals(&ranked));
        let mut sweep = Sweep::new(graph, &ranked, before.as_ref());
        for (rank, &block) in ranked.blocks.iter().enumerate().rev() {
            sweep.leave(block, rank, before.as_ref());
            sweep.block(block);
            sweep.live.pass(block);
        }
        if !sweep.removed || rounds == MAX_ROUNDS {
            return sweep.finish();
        }
    }
}

struct Sweep<'g, 'a> {
    graph: &'g mut Graph<'a>,
    live: LiveSet,
    /// By local.
    known: Vec<Known>,
    /// Whether a read went that the liveness from beforehand had counted on.
    removed: bool,
}

#[derive(Clone, Copy, Default)]
struct Known {
    is_shared_with_handlers: bool,
    /// By the liveness from beforehand.
    crosses_blocks: bool,
    /// The nearest later statement that reads it, if that does so once and is the last to.
    only_reader: Option<NodeId>,
}

impl<'g, 'a> Sweep<'g, 'a> {
    fn new(graph: &'g mut Graph<'a>, ranked: &Ranked, before: Option<&LiveSets>) -> Self {
        let mut known = vec![Known::default(); graph.locals.len()];
        if let Some(live) = before {
            live.exposed().for_each(|local| known[local].crosses_blocks = true);
            for entry in graph.funclet_edges() {
                live.each_live_in(ranked.rank(entry), |local| {
                    known[local].is_shared_with_handlers = true
                });
            }
        }
        Sweep { live: LiveSet::new(graph), graph, known, removed: false }
    }

    fn finish(mut self) -> LiveAtEdges {
        self.live.add_live_in(self.graph.order[0]);
        let shared: Vec<_> = self.known.iter().map(|it| it.is_shared_with_handlers).collect();
        let on_entry =
            self.graph.local_ids().map(|id| shared[id.index()] || self.live.contains(id));
        LiveAtEdges { on_entry: on_entry.collect(), shared_with_handlers: shared }
    }

    /// Finds what is live at the end of the block.
    fn leave(&mut self, block: BlockId, rank: usize, before: Option<&LiveSets>) {
        let all_passed =
            self.graph[block].exit.successors().all(|next| self.live.add_live_in(next));
        if let Some(before) = before.filter(|_| !all_passed) {
            before.each_live_out(rank, |local| _ = self.live.insert(LocalId(local as u32)));
        }
    }

    fn is_always_live(&self, local: LocalId) -> bool {
        self.graph[local].address_taken
            || self.graph[local].in_memory.is_some()
            || self.known[local.index()].is_shared_with_handlers
    }

    fn block(&mut self, block: BlockId) {
        let mut statements = std::mem::take(&mut self.graph[block].statements);
        // Those that stay are gathered at the end, from here on.
        let mut kept = statements.len();
        for position in (0..statements.len()).rev() {
            let next = statements.get(kept).copied();
            let Some(statement) = self.statement(block, statements[position], next) else {
                continue;
            };
            for index in 0..self.graph[statement].operands.len() {
                self.note_reads(self.graph.operand(statement, index), statement);
            }
            kept -= 1;
            statements[kept] = statement;
        }
        statements.drain(..kept);
        self.graph[block].statements = statements;
    }

    /// Gives what is left of it.
    fn statement(&mut self, block: BlockId, root: NodeId, next: Option<NodeId>) -> Option<NodeId> {
        let Some(local) = self.graph[root].op.stored_local() else { return Some(root) };
        let (value, is_tracked) = (self.graph.operand(root, 0), !self.is_always_live(local));
        let is_whole = matches!(self.graph[root].op, Op::StoreLclVar(_));
        if is_tracked && is_whole && self.graph.as_local(value) == Some(local) {
            self.graph.discard(root, "it would store a local to itself", None);
            return None;
        }
        if is_tracked && !self.live.contains(local) {
            return self.unread_store(root, value);
        }
        if self.graph.overwrites(&self.graph[root]) {
            self.live.remove(local);
        }
        match next {
            Some(reader)
                if is_tracked && is_whole && self.substitute(block, root, local, reader) =>
            {
                self.note_reads(value, reader);
                None
            }
            _ => Some(root),
        }
    }

    fn unread_store(&mut self, store: NodeId, value: NodeId) -> Option<NodeId> {
        if self.graph.is_pure(value) {
            let reads_from_above = |node: &Node| {
                node.op.local().is_some_and(|read| self.known[read.index()].crosses_blocks)
            };
            self.removed |= self.graph.any(value, &reads_from_above);
            self.graph.discard(store, "nothing reads the value that it stores", None);
            return None;
        }
        Some(match self.graph.as_call(value) {
            Some(_) => self.graph.replace(store, value, "nothing reads the call's result"),
            None => store,
        })
    }

    fn note_reads(&mut self, tree: NodeId, statement: NodeId) {
        self.graph.walk(tree, &mut |_, node| {
            if let Some(local) = node.op.local() {
                self.known[local.index()].only_reader =
                    self.live.insert(local).then_some(statement);
            }
        });
    }

    /// Forward substitution: `t = e; use(t)` becomes `use(e)`.
    fn substitute(
        &mut self,
        block: BlockId,
        store: NodeId,
        local: LocalId,
        reader: NodeId,
    ) -> bool {
        if self.known[local.index()].only_reader != Some(reader) {
            return false;
        }
        let graph = &mut *self.graph;
        let value = graph.operand(store, 0);
        let is_copy = matches!(graph[reader].op, Op::StoreLclVar(target) if !graph[target].address_taken)
            && !graph.is_protected(block);
        let may_move = match graph[value].op {
            Op::CatchArg | Op::LclHeap => false,
            _ if graph[local].ty.is_aggregate() => {
                graph.as_call(value).is_some()
                    && is_copy
                    && graph.as_local(graph.operand(reader, 0)) == Some(local)
            }
            _ => graph[value].ty.widened() == graph[local].ty.widened(),
        };
        if !may_move || graph[value].height + graph[reader].height > MAX_HEIGHT {
            return false;
        }
        let Some((parent, index)) =
            find_read(graph, reader, local, graph[value].flags, &mut Flags::empty())
        else {
            return false;
        };
        let read = std::mem::replace(&mut graph[parent].operands[index], value);
        for gone in [store, read] {
            graph.replace(gone, value, "the value goes straight to its only use");
        }
        // Only comparisons gain from having met; other rules could drop reads that are noted.
        graph.rewrite(reader, &mut |graph, node| {
            if matches!(graph[node].op, Op::Compare(_)) { graph.fold(node) } else { node }
        });
        true
    }
}

/// The place of the local's read, if a value with these effects can be evaluated there instead.
fn find_read(
    graph: &Graph,
    node: NodeId,
    local: LocalId,
    effects: Flags,
    earlier: &mut Flags,
) -> Option<(NodeId, usize)> {
    // The operands of a field list are read late, so they have to stay leaves.
    if graph[node].op != Op::FieldList {
        for (index, &operand) in graph[node].operands.iter().enumerate() {
            if graph.as_local(operand) == Some(local) {
                return (!earlier.must_not_pass(effects)).then_some((node, index));
            }
            if let found @ Some(_) = find_read(graph, operand, local, effects, earlier) {
                return found;
            }
        }
    }
    *earlier |= graph.own_effects(node);
    None
}
