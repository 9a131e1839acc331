//! Copies a small finally handler into the normal path, which then need not call the funclet, and
//! removes an empty one.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::il::{ClauseId, HandlerKind, RegionKind};
use crate::jit::ir::{BlockId, Exit, Graph};
use crate::listing::comment::{HandlerNote, OptNote};

const MAX_NODES: usize = 60;
/// A try block with more exits keeps calling its funclet at the rest.
const MAX_COPIES: usize = 2;

pub(super) fn clone_finallys(graph: &mut Graph) {
    if graph.body.regions.clauses.is_empty() {
        return;
    }
    let mut handlers = FxHashMap::<ClauseId, (Vec<BlockId>, usize)>::default();
    for &block in &graph.order {
        let around = graph.body.regions.outward(graph[block].region).enumerate();
        for (depth, region) in around.filter(|(_, region)| region.kind == RegionKind::Handler) {
            let (blocks, cost) = handlers.entry(region.clause).or_default();
            let size: usize =
                graph[block].statements.iter().map(|&root| graph.size_of_tree(root)).sum();
            blocks.push(block);
            // A region inside the handler would need clauses of its own for the copy.
            *cost += if depth == 0 { size } else { MAX_NODES + 1 };
        }
    }
    let mut copies = FxHashMap::<ClauseId, usize>::default();
    for block in std::mem::take(&mut graph.order) {
        graph.order.push(block);
        if let Exit::CallFinally { clause, next } = graph[block].exit
            && let Some((blocks, ..=MAX_NODES)) = handlers.get(&clause)
            && *copies.entry(clause).and_modify(|count| *count += 1).or_insert(1) <= MAX_COPIES
        {
            copy_handler(graph, block, blocks, next);
        }
    }
}

/// `handler` begins with its entry.
fn copy_handler(graph: &mut Graph, caller: BlockId, handler: &[BlockId], next: BlockId) {
    let copies: FxHashMap<_, _> =
        handler.iter().map(|&block| (block, graph.add_block(graph[caller].region))).collect();
    for &block in handler {
        let mut copy = graph[block].clone();
        copy.statements.iter_mut().for_each(|statement| *statement = graph.copy_tree(*statement));
        copy.exit.retarget(|target| copies[&target]);
        (copy.region, copy.handles) = (graph[caller].region, None);
        if block == handler[0] {
            graph.note(copy.statements[0], |_| HandlerNote::ClonedFinally);
        }
        let returns = copy.exit == Exit::FuncletReturn;
        graph[copies[&block]] = copy;
        graph.order.push(copies[&block]);
        if returns {
            graph.redirect(copies[&block], next, "the copy of the finally runs straight on");
        }
    }
    graph.redirect(caller, copies[&handler[0]], "the finally was copied into the normal path");
}

/// A `foreach` leaves one where the enumerator's `Dispose` does nothing. Gives whether any went.
pub(super) fn remove_empty(graph: &mut Graph) -> bool {
    let mut removed = FxHashSet::default();
    for index in 0..graph.order.len() {
        let block = graph.order[index];
        if let Some((clause, RegionKind::Handler)) = graph[block].handles
            && let HandlerKind::Finally | HandlerKind::Fault = graph.body.regions[clause].kind
            && let ([end], Exit::FuncletReturn) = (&graph[block].statements[..], &graph[block].exit)
        {
            graph.verdict(*end, |_| OptNote::EmptyHandlerRemoved);
            graph[block].handles = None;
            removed.insert(clause);
        }
    }
    if removed.is_empty() {
        return false;
    }
    for block in graph.order.clone() {
        if let Exit::CallFinally { clause, next } = graph[block].exit
            && removed.contains(&clause)
        {
            graph.redirect(block, next, "the finally handler does nothing");
        }
    }
    true
}
