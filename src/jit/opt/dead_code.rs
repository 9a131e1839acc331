//! Removes stores that nothing reads, and moves a value that is read once into its reader.

use crate::jit::ir::{BlockId, Flags, Graph, LocalId, Node, Op};
use crate::jit::locals::LiveAtEdges;
use crate::listing::NodeId;

/// Removing a store can leave a store in an earlier block unread, so the pass repeats.
const MAX_ROUNDS: usize = 3;
const MAX_HEIGHT: u8 = 24;

/// Gives what was live at the edges before the last round, which covers what is after it.
pub(super) fn run(graph: &mut Graph) -> LiveAtEdges {
    let mut rounds = 0;
    loop {
        rounds += 1;
        let live = graph.live_locals();
        let at_edges = graph.live_at_edges(&live);
        let mut always_live = at_edges.shared_with_handlers.clone();
        for (always, local) in always_live.iter_mut().zip(&graph.locals) {
            *always |= local.address_taken || local.in_memory.is_some();
        }
        let count = graph.locals.len();
        let mut crosses_blocks = vec![false; count];
        live.exposed().for_each(|local| crosses_blocks[local] = true);
        let mut sweep = Sweep {
            graph,
            always_live,
            crosses_blocks,
            live_in_block: vec![None; count],
            last_read: vec![None; count],
            removed: false,
        };
        for index in 0..sweep.graph.order.len() {
            let block = sweep.graph.order[index];
            live.each_live_out(block.index(), |local| sweep.live_in_block[local] = Some(block));
            sweep.block(block);
        }
        if !sweep.removed || rounds == MAX_ROUNDS || graph.order.len() == 1 {
            return at_edges;
        }
    }
}

/// Goes backward through each block.
struct Sweep<'g, 'a> {
    graph: &'g mut Graph<'a>,
    always_live: Vec<bool>,
    crosses_blocks: Vec<bool>,
    /// By local: the current block, if it is live at the current point.
    live_in_block: Vec<Option<BlockId>>,
    /// By local: the nearest later statement that reads it, and whether it does so once and is the
    /// last to.
    last_read: Vec<Option<(NodeId, bool)>>,
    /// Whether a read of a value from another block went.
    removed: bool,
}

impl Sweep<'_, '_> {
    fn block(&mut self, block: BlockId) {
        let mut statements = std::mem::take(&mut self.graph[block].statements);
        // Those that stay are gathered at the end, from here on.
        let mut kept = statements.len();
        for position in (0..statements.len()).rev() {
            let mut statement = statements[position];
            if let Some(local) = self.graph[statement]
                .op
                .stored_local()
                .filter(|local| !self.always_live[local.index()])
            {
                let (value, next) =
                    (self.graph.operand(statement, 0), statements.get(kept).copied());
                let is_whole = matches!(self.graph[statement].op, Op::StoreLclVar(_));
                if is_whole && self.graph.as_local(value) == Some(local) {
                    self.graph.discard(statement, "it would store a local to itself", None);
                    continue;
                }
                if self.live_in_block[local.index()] != Some(block) {
                    if self.graph.is_pure(value) {
                        let reads_from_above = |node: &Node| {
                            node.op.local().is_some_and(|read| self.crosses_blocks[read.index()])
                        };
                        self.removed |= self.graph.any(value, &reads_from_above);
                        self.graph.discard(
                            statement,
                            "nothing reads the value that it stores",
                            None,
                        );
                        continue;
                    }
                    if self.graph.as_call(value).is_some() {
                        statement =
                            self.graph.replace(statement, value, "nothing reads the call's result");
                    }
                } else if is_whole {
                    self.live_in_block[local.index()] = None;
                    if let Some(reader) =
                        next.filter(|&next| self.substitute(block, statement, local, next))
                    {
                        self.note_reads(block, value, reader);
                        continue;
                    }
                }
            }
            for index in 0..self.graph[statement].operands.len() {
                self.note_reads(block, self.graph.operand(statement, index), statement);
            }
            kept -= 1;
            statements[kept] = statement;
        }
        statements.drain(..kept);
        self.graph[block].statements = statements;
    }

    fn note_reads(&mut self, block: BlockId, tree: NodeId, statement: NodeId) {
        self.graph.walk(tree, &mut |_, node| {
            if let Some(local) = node.op.local() {
                let was_live = self.live_in_block[local.index()].replace(block) == Some(block);
                self.last_read[local.index()] = Some((statement, !was_live));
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
        if !may_move
            || self.last_read[local.index()] != Some((reader, true))
            || graph[value].height + graph[reader].height > MAX_HEIGHT
        {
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
