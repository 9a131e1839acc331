//! Turns a branch between two cheap values into a conditional move.
//!
//! As in RyuJIT, not in loops: there a branch is often predictable, and a conditional move would
//! make each turn wait for the last.

use crate::il::Relation;
use crate::jit::flow::Flow;
use crate::jit::ir::{BlockId, Exit, Flags, Graph, Op, Ty};
use crate::listing::NodeId;
use crate::listing::comment::OptNote;

const MAX_ARM_NODES: usize = 3;

/// Gives whether anything changed.
pub(super) fn run(graph: &mut Graph, flow: &Flow) -> bool {
    let mut changed = false;
    for index in 0..graph.order.len() {
        let block = graph.order[index];
        changed |= graph[block].weight == 1.0 && convert(graph, flow, block).is_some();
    }
    changed
}

/// The one store or return of a block that only `from` leads to, and where the block goes next.
fn arm(
    graph: &Graph,
    flow: &Flow,
    from: BlockId,
    block: BlockId,
) -> Option<(NodeId, Option<BlockId>)> {
    let (root, next) = match (&graph[block].statements[..], &graph[block].exit) {
        (&[root, _], &Exit::Goto(next)) if matches!(graph[root].op, Op::StoreLclVar(_)) => {
            (root, Some(next))
        }
        (&[root], Exit::Return) if graph[root].op == Op::Return => (root, None),
        _ => return None,
    };
    let value = *graph[root].operands.first()?;
    // A division or a load may be safe only because of the branch.
    let is_guarded = |node: &crate::jit::ir::Node| {
        node.flags.contains(Flags::NON_FAULTING) || matches!(node.op, Op::IndexAddr(_))
    };
    let fits = flow.predecessors(block).len() == 1
        && graph[block].region == graph[from].region
        && (graph[root].ty == Ty::Int || graph[root].ty.is_wide())
        && !graph[root].flags.intersects(Flags::EFFECTS)
        && graph.size_of_tree(value) <= MAX_ARM_NODES
        && !graph.any(value, &is_guarded);
    fits.then_some((root, next))
}

fn convert(graph: &mut Graph, flow: &Flow, block: BlockId) -> Option<()> {
    let Exit::Branch { taken, otherwise } = graph[block].exit else { return None };
    let jump = *graph[block].statements.last()?;
    let condition = graph.operand(jump, 0);
    let Op::Compare(test) = graph[condition].op else { return None };
    let of_floats = graph[graph.operand(condition, 0)].ty.is_float();
    if of_floats && matches!(test.relation, Relation::Eq | Relation::Ne)
        || !graph.is_pure(condition)
    {
        return None;
    }
    let value = |graph: &Graph, root| Some(graph.operand(root, 0));
    let (root, next, arms) =
        match (arm(graph, flow, block, taken), arm(graph, flow, block, otherwise)) {
            (Some((a, next)), Some((b, same))) if next == same && graph[a].op == graph[b].op => {
                graph.replace(b, a, "one store serves both sides of the conditional move");
                (a, next, [value(graph, a), value(graph, b)])
            }
            (Some((root, Some(next))), _) if next == otherwise => {
                (root, Some(next), [value(graph, root), None])
            }
            (_, Some((root, Some(next)))) if next == taken => {
                (root, Some(next), [None, value(graph, root)])
            }
            _ => return None,
        };
    graph.stamp_like(jump);
    let unchanged = graph[root].op.stored_local();
    let [if_true, if_false] =
        arms.map(|arm| arm.or_else(|| unchanged.map(|local| graph.load_local(local))));
    let chosen = match (graph.as_int(if_true?), graph.as_int(if_false?), graph[root].ty) {
        (Some(1), Some(0), Ty::Int) => condition,
        (Some(0), Some(1), Ty::Int) => {
            graph[condition].op = Op::Compare(test.negated(of_floats));
            condition
        }
        _ => graph.add(Op::Select, graph[root].ty, &[condition, if_true?, if_false?]),
    };
    graph.replace(jump, chosen, "the branch became a conditional move");
    graph.verdict(chosen, |_| OptNote::Select);
    graph[root].operands[0] = chosen;
    graph.summarise(root);
    for side in [taken, otherwise].into_iter().filter(|&side| Some(side) != next) {
        graph[side].statements.clear();
    }
    graph[block].statements.pop();
    graph[block].statements.push(root);
    graph[block].exit = next.map_or(Exit::Return, Exit::Goto);
    if next.is_some() {
        let jump = graph.plain_jump();
        graph[block].statements.push(jump);
    }
    Some(())
}
