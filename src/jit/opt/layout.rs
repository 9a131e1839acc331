//! Orders the blocks so that the usual path falls through.

use crate::jit::ir::{BlockId, Exit, Graph};

/// The blocks must have been weighed.
pub(super) fn run(graph: &mut Graph) {
    if graph.order.len() == 1 {
        return;
    }
    let mut order = std::mem::take(&mut graph.order);
    // IL order is the best guess that there is, except for what can only end in a throw.
    for funclet in order.chunk_by_mut(|&a, &b| graph.funclet_of(a) == graph.funclet_of(b)) {
        funclet[1..].sort_by_key(|&block| graph[block].weight == 0.0);
    }
    graph.order = order;
    sink_loop_exits(graph);
}

/// A `return` in the middle of a loop would make every turn jump over it.
fn sink_loop_exits(graph: &mut Graph) {
    let mut waiting: Vec<BlockId> = Vec::new();
    let order = std::mem::take(&mut graph.order);
    for (index, &block) in order.iter().enumerate() {
        let in_loop = |other: Option<&BlockId>| {
            other.is_some_and(|&other| {
                graph[other].weight > 1.0 && graph.funclet_of(other).is_none()
            })
        };
        let is_between = in_loop(graph.order.last()) && in_loop(order.get(index + 1));
        if is_between && graph[block].exit == Exit::Return {
            waiting.push(block);
            continue;
        }
        if graph[block].weight == 0.0 || graph.funclet_of(block).is_some() {
            graph.order.append(&mut waiting);
        }
        graph.order.push(block);
    }
    graph.order.append(&mut waiting);
}
