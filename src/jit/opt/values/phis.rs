//! Finds where paths that gave a variable different values meet.

use smallvec::SmallVec;

use crate::jit::defaults;
use crate::jit::flow::Flow;
use crate::jit::ir::{BlockId, Exit, Flags, Graph};
use crate::jit::lists::Lists;

/// Many locals and many joins could need a phi for each pair. Past this many for each node, the
/// remaining locals are left alone.
const MAX_PHIS_PER_NODE: usize = 8;

/// The variables are the locals and then, one past the last of them, memory.
pub(super) struct Phis {
    /// By block: each variable, with its phi's number. Empty if no paths meet.
    by_block: Vec<SmallVec<[(u32, u32); 2]>>,
    pub count: u32,
    /// What a call of a finally may change.
    pub changed_by_handlers: Vec<u32>,
    /// How many locals, from the first, have all their phis.
    pub tracked: usize,
}

impl Phis {
    pub fn at(&self, block: BlockId) -> &[(u32, u32)] {
        self.by_block.get(block.index()).map_or(&[], |phis| phis)
    }
}

pub(super) fn place(graph: &Graph, flow: &Flow) -> Phis {
    let memory = graph.locals.len() as u32;
    let mut phis = Phis {
        by_block: Vec::new(),
        count: 0,
        changed_by_handlers: Vec::new(),
        tracked: graph.locals.len(),
    };
    let has_handlers = !graph.body.regions.clauses.is_empty();
    if !has_handlers && graph.order.iter().all(|&block| flow.predecessors(block).len() < 2) {
        return phis;
    }
    phis.by_block = defaults(graph.blocks.len());
    let calls_finally = |&block: &BlockId| matches!(graph[block].exit, Exit::CallFinally { .. });
    let finally_calls: Vec<_> = graph.order.iter().copied().filter(calls_finally).collect();
    let frontiers = dominance_frontiers(graph, flow);
    let (mut pending, mut budget) = (Vec::new(), MAX_PHIS_PER_NODE * graph.nodes.len() + 10_000);
    for stores in stores(graph).chunk_by(|a, b| a.0 == b.0) {
        let variable = stores[0].0;
        if variable != memory && budget == 0 {
            phis.tracked = phis.tracked.min(variable as usize);
            continue;
        }
        pending.extend(stores.iter().map(|store| store.1));
        if has_handlers && pending.iter().any(|&block| graph.funclet_of(block).is_some()) {
            phis.changed_by_handlers.push(variable);
            pending.extend(&finally_calls);
        }
        while let Some(block) = pending.pop() {
            budget = budget.saturating_sub(1);
            for &join in frontiers.iter(block.index()) {
                let at_join = &mut phis.by_block[join.index()];
                if at_join.last().is_none_or(|last| last.0 != variable) {
                    at_join.push((variable, phis.count));
                    phis.count += 1;
                    pending.push(join);
                }
            }
        }
    }
    phis
}

/// Each variable that may need a phi, with each block that changes it, sorted.
fn stores(graph: &Graph) -> Vec<(u32, BlockId)> {
    let mut stores = Vec::with_capacity(2 * graph.locals.len());
    for &block in &graph.order {
        let mut writes_memory = graph[block].handles.is_some();
        for root in graph[block].statements.iter().map(|&root| &graph[root]) {
            stores.extend(root.op.stored_local().map(|local| (local.0, block)));
            writes_memory |= root.flags.contains(Flags::WRITES);
        }
        stores.extend(writes_memory.then_some((graph.locals.len() as u32, block)));
    }
    let mut counts = vec![0u8; graph.locals.len() + 1];
    for &(variable, _) in &stores {
        counts[variable as usize] = counts[variable as usize].saturating_add(1);
    }
    // A temporary's one store comes before every use, so no use sees two values meet.
    stores.retain(|&(variable, _)| {
        counts[variable as usize] > 1
            || graph.locals.get(variable as usize).is_none_or(|local| !local.is_single_def)
    });
    stores.sort_unstable();
    stores.dedup();
    stores
}

/// By block: the joins that it reaches but does not strictly dominate.
fn dominance_frontiers(graph: &Graph, flow: &Flow) -> Lists<BlockId> {
    let mut frontiers = Lists::new(graph.blocks.len());
    for &join in graph.order.iter().filter(|&&join| flow.predecessors(join).len() > 1) {
        for &before in flow.predecessors(join) {
            let mut runner = Some(before);
            while let Some(block) = runner.filter(|&block| Some(block) != flow.dominator(join))
                && frontiers.latest(block.index()) != Some(&join)
            {
                frontiers.push(block.index(), join);
                runner = flow.dominator(block);
            }
        }
    }
    frontiers
}
