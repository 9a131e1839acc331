//! Finds where paths that gave a variable different values meet.

use smallvec::SmallVec;

use crate::jit::flow::Flow;
use crate::jit::ir::{BlockId, Exit, Flags, Graph};

/// The variables are the locals and then, one past the last of them, memory.
pub(super) struct Phis {
    /// By block.
    pub at: Vec<SmallVec<[u32; 4]>>,
    /// What a call of a finally may change.
    pub changed_by_handlers: Vec<u32>,
}

pub(super) fn place(graph: &Graph, flow: &Flow) -> Phis {
    let memory = graph.locals.len() as u32;
    let mut phis =
        Phis { at: vec![SmallVec::new(); graph.blocks.len()], changed_by_handlers: vec![memory] };
    if graph.order.len() == 1 {
        return phis;
    }
    let mut definitions = Vec::new();
    for &block in &graph.order {
        let first = definitions.len();
        let statements = || graph[block].statements.iter().map(|&root| &graph[root]);
        definitions.extend(
            statements().filter_map(|root| root.op.stored_local()).map(|local| (local.0, block)),
        );
        if statements().any(|root| root.flags.contains(Flags::WRITES)) {
            definitions.push((memory, block));
        }
        if graph.funclet_of(block).is_some() {
            phis.changed_by_handlers
                .extend(definitions[first..].iter().map(|definition| definition.0));
        }
    }
    phis.changed_by_handlers.sort_unstable();
    phis.changed_by_handlers.dedup();
    for &block in
        graph.order.iter().filter(|&&block| matches!(graph[block].exit, Exit::CallFinally { .. }))
    {
        definitions.extend(phis.changed_by_handlers.iter().map(|&variable| (variable, block)));
    }
    definitions.sort_unstable();
    definitions.dedup();

    let frontiers = dominance_frontiers(graph, flow);
    let mut pending = Vec::new();
    for (variable, block) in definitions {
        pending.push(block);
        while let Some(block) = pending.pop() {
            for &join in &frontiers[block.index()] {
                if phis.at[join.index()].last() != Some(&variable) {
                    phis.at[join.index()].push(variable);
                    pending.push(join);
                }
            }
        }
    }
    phis
}

/// By block: the joins that it reaches but does not strictly dominate.
fn dominance_frontiers(graph: &Graph, flow: &Flow) -> Vec<SmallVec<[BlockId; 2]>> {
    let mut frontiers = vec![SmallVec::<[BlockId; 2]>::new(); graph.blocks.len()];
    for &join in graph.order.iter().filter(|join| flow.predecessors[join.index()].len() > 1) {
        for &before in &flow.predecessors[join.index()] {
            let mut runner = Some(before);
            while let Some(block) = runner.filter(|&block| Some(block) != flow.dominator(join))
                && frontiers[block.index()].last() != Some(&join)
            {
                frontiers[block.index()].push(join);
                runner = flow.dominator(block);
            }
        }
    }
    frontiers
}
