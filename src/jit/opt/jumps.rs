//! Simplifies the control flow, and turns loops round so that they test at the bottom.

use super::analyse;
use super::fold::holds;
use crate::jit::flow::{Flow, order_blocks};
use crate::jit::ir::{BlockId, Exit, Graph, Op, Role};
use crate::listing::NodeId;
use crate::listing::comment::OptNote;

/// A larger loop test is not worth having twice.
const MAX_TEST_NODES: usize = 30;
/// How many empty blocks a jump is followed through. It also ends an empty endless loop.
const MAX_HOPS: usize = 8;

impl Graph<'_> {
    /// Replaces a block's terminator, which must have no side effect, with a plain jump.
    pub(super) fn redirect(&mut self, block: BlockId, target: BlockId, reason: &'static str) {
        if let Some(old) = self[block].statements.pop() {
            self.stamp_like(old);
            self.discard(old, reason, None);
        }
        let jump = self.plain_jump();
        self[block].statements.push(jump);
        self[block].exit = Exit::Goto(target);
    }
}

pub(super) fn simplify(graph: &mut Graph) {
    if graph.order.len() == 1 && graph[graph.order[0]].exit.leads_nowhere() {
        return;
    }
    for index in 0..graph.order.len() {
        fold_exit(graph, graph.order[index]);
    }
    skip_empty_blocks(graph);
    let mut entries = count_entries(graph);
    for index in 0..graph.order.len() {
        let block = graph.order[index];
        while let Exit::Goto(next) = graph[block].exit
            && entries[block.index()] > 0
            && entries[next.index()] == 1
            && next != block
            && graph[next].region == graph[block].region
        {
            entries[next.index()] = 0;
            absorb(graph, block, next);
        }
    }
    graph.keep_blocks(|block| entries[block.index()] > 0);
}

pub(super) fn fold_exit(graph: &mut Graph, block: BlockId) {
    let (Exit::Branch { .. } | Exit::Switch { .. }, Some(&jump)) =
        (&graph[block].exit, graph[block].statements.last())
    else {
        return;
    };
    let Some(constant) = graph[jump].operands.first().and_then(|&value| graph.as_int(value)) else {
        return;
    };
    let target = match graph[block].exit {
        Exit::Branch { taken, otherwise } => {
            graph.verdict(jump, |_| OptNote::BranchFolded { taken: constant != 0 });
            if constant != 0 { taken } else { otherwise }
        }
        Exit::Switch { ref cases, default } => usize::try_from(constant)
            .ok()
            .and_then(|case| cases.get(case))
            .copied()
            .unwrap_or(default),
        _ => return,
    };
    graph.redirect(block, target, "which way it goes is known at compile time");
}

/// By block: how many reachable edges lead to it. An entry counts as one more.
fn count_entries(graph: &Graph) -> Vec<u32> {
    let mut entries = vec![0; graph.blocks.len()];
    let handlers = graph.order.iter().copied().filter(|&block| graph[block].handles.is_some());
    let mut pending = Vec::with_capacity(graph.order.len());
    pending.extend(handlers.chain([graph.order[0]]));
    while let Some(block) = pending.pop() {
        entries[block.index()] += 1;
        if entries[block.index()] == 1 {
            pending.extend(graph[block].exit.successors());
        }
    }
    entries
}

fn skip_empty_blocks(graph: &mut Graph) {
    for index in 0..graph.order.len() {
        let block = graph.order[index];
        let mut exit = std::mem::replace(&mut graph[block].exit, Exit::Throw);
        let hop = |&target: &BlockId| match graph[target].exit {
            Exit::Goto(next) if graph[target].statements.len() == 1 => Some(next),
            _ => None,
        };
        exit.retarget(|target| {
            std::iter::successors(Some(target), hop).take(MAX_HOPS).last().unwrap_or(target)
        });
        graph[block].exit = exit;
        if let Exit::Branch { taken, otherwise } = graph[block].exit
            && taken == otherwise
            && graph[block].statements.last().is_some_and(|&jump| graph.is_pure(jump))
        {
            graph.redirect(block, taken, "both ways lead to the same place");
        }
    }
}

fn absorb(graph: &mut Graph, block: BlockId, next: BlockId) {
    let statements = std::mem::take(&mut graph[next].statements);
    if let Some(jump) = graph[block].statements.pop() {
        graph.discard(jump, "its target comes next, so control falls through", None);
    }
    graph[block].statements.extend(statements);
    graph[block].exit = std::mem::replace(&mut graph[next].exit, Exit::Throw);
    graph[block].il = match (graph[block].il.take(), graph[next].il.take()) {
        (Some(first), Some(second)) => {
            Some(first.start.min(second.start)..first.end.max(second.end))
        }
        (first, second) => first.or(second),
    };
}

/// An inlined predicate leaves its answer in a temporary on each of its paths, and then the caller
/// tests that. Each path gets the test for itself, where the answer is at hand. Gives whether any did.
pub(super) fn thread_tests(graph: &mut Graph) -> bool {
    let mut has_changed = false;
    for index in 0..graph.order.len() {
        let block = graph.order[index];
        let (&Exit::Goto(join), &[.., store, _]) =
            (&graph[block].exit, &graph[block].statements[..])
        else {
            continue;
        };
        let (&Exit::Branch { taken, otherwise }, &[branch]) =
            (&graph[join].exit, &graph[join].statements[..])
        else {
            continue;
        };
        let (test, Op::StoreLclVar(answer)) = (graph.operand(branch, 0), graph[store].op) else {
            continue;
        };
        let Op::Compare(condition) = graph[test].op else { continue };
        let Some(expected) = graph.as_int(graph.operand(test, 1)) else { continue };
        if graph.as_local(graph.operand(test, 0)) != Some(answer)
            || !matches!(graph[answer].role, Role::Temp(_))
            || graph[join].region != graph[block].region
        {
            continue;
        }
        match graph[graph.operand(store, 0)].op {
            Op::Int(actual) => {
                let is_taken = holds(condition, graph[answer].ty.widened(), actual, expected);
                graph[block].exit = Exit::Goto(if is_taken { taken } else { otherwise });
            }
            Op::Compare(_) => {
                copy_test(graph, block, join, "the jump to a test became a copy of that test");
            }
            _ => continue,
        }
        has_changed = true;
    }
    has_changed
}

/// Puts a copy of the block `test` in the place of the jump to it, and gives the copy's branch.
fn copy_test(graph: &mut Graph, block: BlockId, test: BlockId, reason: &'static str) -> NodeId {
    let copies: Vec<_> =
        graph[test].statements.clone().into_iter().map(|root| graph.copy_tree(root)).collect();
    let branch = copies[copies.len() - 1];
    if let Some(jump) = graph[block].statements.pop() {
        graph.replace(jump, branch, reason);
    }
    graph[block].statements.extend(copies);
    graph[block].exit = graph[test].exit.clone();
    branch
}

/// A jump to a loop's test becomes a copy of that test. Gives the flow that results.
pub(super) fn invert_loops(graph: &mut Graph) -> Option<Flow> {
    let flow = analyse(graph);
    let mut inverted = vec![false; graph.blocks.len()];
    for index in 0..graph.order.len() {
        let block = graph.order[index];
        let Exit::Goto(test) = graph[block].exit else { continue };
        let Exit::Branch { taken, otherwise } = graph[test].exit else { continue };
        let Some(of_loop) =
            flow.loops_around(test).next().filter(|&id| flow.loops[id].header == test)
        else {
            continue;
        };
        let is_inside = |block| flow.loops_around(block).any(|id| id == of_loop);
        let size: usize = graph[test].statements.iter().map(|&root| graph.size_of_tree(root)).sum();
        if graph.order.get(index + 1) == Some(&test)
            || is_inside(taken) == is_inside(otherwise)
            || graph[test].region != graph[block].region
            || size > MAX_TEST_NODES
            || std::mem::replace(&mut inverted[test.index()], true)
        {
            continue;
        }
        let reason = "the jump to the loop's test became a copy of that test";
        let guard = copy_test(graph, block, test, reason);
        graph.verdict(guard, |_| OptNote::LoopInverted);
    }
    order_blocks(graph, Flow::of_loops)
}
