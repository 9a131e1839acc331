//! Moves what does not change in a loop to just before it.
//!
//! Arithmetic can move from anywhere in the loop. A load or a check moves only from the start of
//! the loop's first block, where it would have run first anyway.

use super::analyse;
use crate::jit::flow::Flow;
use crate::jit::ir::{BlockId, Exit, Flags, Graph, Op};
use crate::listing::NodeId;
use crate::listing::comment::OptNote;

/// Each hoisted value takes a register for the whole loop.
const MAX_HOISTED: usize = 5;
/// Bounds the work on loops nested very deeply.
const MAX_NESTING: usize = 4;

pub(super) fn run(graph: &mut Graph) {
    let flow = analyse(graph);
    let mut members = vec![Vec::new(); flow.loops.len()];
    for &block in &flow.reverse_postorder {
        flow.loops_around(block).for_each(|id| members[id].push(block));
    }
    let mut preheaders = vec![None; graph.blocks.len()];
    let mut stores = Vec::new();
    for id in 0..flow.loops.len() {
        let header = flow.loops[id].header;
        let runs_finally =
            members[id].iter().any(|&block| matches!(graph[block].exit, Exit::CallFinally { .. }));
        if flow.loops[id].height > MAX_NESTING || runs_finally {
            continue;
        }
        let hoisted = Hoister::new(graph, &members[id], &mut stores).run(header, &members[id]);
        if !hoisted.is_empty() {
            let preheader = add_preheader(graph, &flow, header, hoisted);
            preheaders[header.index()] = Some(preheader);
            flow.loops_around(header).skip(1).for_each(|outer| members[outer].push(preheader));
        }
    }
    let order = std::mem::take(&mut graph.order);
    graph.order = order
        .into_iter()
        .flat_map(|block| preheaders[block.index()].into_iter().chain([block]))
        .collect();
}

fn add_preheader(
    graph: &mut Graph,
    flow: &Flow,
    header: BlockId,
    mut statements: Vec<NodeId>,
) -> BlockId {
    let preheader = graph.add_block(graph[header].region);
    statements.push(graph.plain_jump());
    graph[preheader].weight = graph[header].weight / crate::jit::flow::LOOP_WEIGHT;
    (graph[preheader].statements, graph[preheader].exit) = (statements, Exit::Goto(header));
    for &before in
        flow.predecessors(header).iter().filter(|&&before| !flow.dominates(header, before))
    {
        graph[before].exit.retarget(|target| if target == header { preheader } else { target });
    }
    preheader
}

struct Hoister<'g, 'a> {
    graph: &'g mut Graph<'a>,
    /// By local: how often the loop stores to it.
    stores: &'g mut Vec<u32>,
    writes_memory: bool,
    /// Whether all that would have run before the current node has been hoisted or has no effect.
    is_first: bool,
    hoisted: Vec<NodeId>,
    values: usize,
}

impl<'g, 'a> Hoister<'g, 'a> {
    fn new(graph: &'g mut Graph<'a>, blocks: &[BlockId], stores: &'g mut Vec<u32>) -> Self {
        stores.clear();
        stores.resize(graph.locals.len(), 0);
        let mut writes_memory = false;
        for &statement in blocks.iter().flat_map(|&block| &graph[block].statements) {
            graph[statement]
                .op
                .stored_local()
                .into_iter()
                .for_each(|local| stores[local.index()] += 1);
            writes_memory |= graph[statement].flags.contains(Flags::WRITES);
        }
        Hoister { graph, stores, writes_memory, is_first: true, hoisted: Vec::new(), values: 0 }
    }

    fn run(mut self, header: BlockId, blocks: &[BlockId]) -> Vec<NodeId> {
        for &block in blocks {
            // An inner loop has had its turn, a throw gains nothing, and another region has other
            // handlers.
            if self.graph[block].weight != self.graph[header].weight
                || self.graph[block].region != self.graph[header].region
            {
                continue;
            }
            self.is_first = block == header;
            let mut statements = std::mem::take(&mut self.graph[block].statements);
            statements
                .retain(|&statement| !self.statement(statement, self.graph.is_protected(block)));
            self.graph[block].statements = statements;
        }
        self.hoisted
    }

    /// Whether the whole statement was hoisted.
    fn statement(&mut self, root: NodeId, is_protected: bool) -> bool {
        let moves = match self.graph[root].op {
            Op::InitClass(_) => self.is_first,
            Op::BoundsCheck | Op::NullCheck => self.is_first && self.operands_are_invariant(root),
            // Such a temporary is set once, before all its uses.
            Op::StoreLclVar(local)
                if self.graph[local].is_single_def
                    && !self.graph[local].address_taken
                    && self.stores.get(local.index()) == Some(&1) =>
            {
                self.is_invariant(self.graph.operand(root, 0)) && self.values < MAX_HOISTED
            }
            _ => false,
        };
        if moves {
            let what = match self.graph[root].op.stored_local() {
                Some(local) => {
                    self.stores[local.index()] = 0;
                    self.values += 1;
                    self.graph.operand(root, 0)
                }
                None => root,
            };
            self.graph.verdict(what, |graph| OptNote::Hoisted { what: graph.phrase(what) });
            self.hoisted.push(root);
            return true;
        }
        self.operands(root);
        self.is_first &= !(is_protected && self.graph[root].op.stored_local().is_some());
        false
    }

    fn operands(&mut self, node: NodeId) {
        for index in 0..self.graph[node].operands.len() {
            let operand = self.graph.operand(node, index);
            if self.values < MAX_HOISTED
                && self.is_worth_a_register(operand, node)
                && self.is_invariant(operand)
            {
                self.graph[node].operands[index] = self.hoist(operand);
            } else {
                self.operands(operand);
            }
        }
        self.graph.summarise(node);
        self.is_first &= !self.graph.own_effects(node).intersects(Flags::SIDE_EFFECTS);
    }

    fn is_worth_a_register(&self, id: NodeId, user: NodeId) -> bool {
        let node = &self.graph[id];
        match node.op {
            _ if node.ty.is_aggregate() || self.graph[user].op == Op::FieldList => false,
            Op::Handle(_) => !matches!(self.graph[user].op, Op::Call(_)),
            Op::Ind | Op::ArrLength | Op::Cast(_) | Op::Neg | Op::Not | Op::Intrinsic(_) => true,
            Op::Binary(_) => !node.ty.is_gc(),
            _ => false,
        }
    }

    fn operands_are_invariant(&self, node: NodeId) -> bool {
        self.graph[node].operands.iter().all(|&operand| self.is_invariant(operand))
    }

    fn is_invariant(&self, id: NodeId) -> bool {
        let (node, effects) = (&self.graph[id], self.graph.own_effects(id));
        let is_steady = match node.op {
            Op::LclVar(local) | Op::LclFld(local, _) => {
                self.stores.get(local.index()).is_none_or(|&count| count == 0)
            }
            Op::CatchArg => false,
            // What is known not to fault is known only because of the checks before it.
            Op::Ind | Op::ArrLength | Op::IndexAddr(_) => self.is_first,
            _ => self.is_first || !effects.contains(Flags::THROWS),
        };
        is_steady
            && !effects.contains(Flags::WRITES)
            && !(self.writes_memory && effects.contains(Flags::READS))
            && self.operands_are_invariant(id)
    }

    fn hoist(&mut self, value: NodeId) -> NodeId {
        let graph = &mut *self.graph;
        graph.stamp_like(value);
        graph.verdict(value, |graph| OptNote::Hoisted { what: graph.phrase(value) });
        let same = self.hoisted.iter().find_map(|&store| {
            graph[store]
                .op
                .stored_local()
                .filter(|_| graph.same_tree(graph.operand(store, 0), value))
        });
        let temp = same.unwrap_or_else(|| {
            let temp = graph
                .single_def_temp(graph[value].ty.widened(), "holds a value hoisted out of a loop");
            self.hoisted.push(graph.store_local(temp, value));
            self.values += 1;
            temp
        });
        let read = graph.load_local(temp);
        if same.is_some() {
            graph.discard(value, "the same value was hoisted out of the loop", Some(read));
        }
        read
    }
}
