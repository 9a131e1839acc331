//! Checks the trees after each phase, in tests and debug builds.
//!
//! Well-formed means: each block ends with the terminator that its exit needs and has no other;
//! each edge leads to a block that is in the order; no node is in two places; stores, checks and
//! jumps are roots; the two sides of an operator have one width; and no node hides an effect of
//! its operands.

use super::ir::{Exit, Flags, Graph, Node, Op};
use crate::listing::{NodeId, Phase};

pub(super) fn verify(graph: &Graph, phase: Phase) -> Result<(), String> {
    let mut is_placed = vec![false; graph.blocks.len()];
    graph.order.iter().for_each(|block| is_placed[block.index()] = true);
    let mut seen = vec![false; graph.nodes.len()];
    let mut fault = None;
    for &block in &graph.order {
        let statements = &graph[block].statements;
        if !statements.last().is_some_and(|&last| ends(graph, last, &graph[block].exit)) {
            fault = Some(format!("{block:?} lacks its terminator"));
        }
        if graph[block].exit.successors().any(|next| !is_placed[next.index()]) {
            fault = Some(format!("{block:?} leads to a block that is gone"));
        }
        for (index, &root) in statements.iter().enumerate() {
            graph.walk(root, &mut |id, node| {
                let is_repeated = std::mem::replace(&mut seen[id.0 as usize], true);
                let problem = if is_repeated {
                    Some("is in two places")
                } else {
                    problem(graph, node, id == root, index + 1 == statements.len())
                };
                fault = problem
                    .map(|problem| format!("{} {id:?} {problem}", graph.op_name(id)))
                    .or(fault.take());
            });
        }
    }
    fault.map_or(Ok(()), |fault| {
        Err(format!("internal error after the {} phase: {fault}", phase.name()))
    })
}

fn ends(graph: &Graph, last: NodeId, exit: &Exit) -> bool {
    matches!(
        (graph[last].op, exit),
        (Op::Jump(_), Exit::Goto(_) | Exit::CallFinally { .. } | Exit::CatchReturn(_))
            | (Op::JTrue, Exit::Branch { .. })
            | (Op::Switch, Exit::Switch { .. })
            | (Op::Return | Op::Call(_), Exit::Return)
            | (Op::Call(_), Exit::Throw)
            | (Op::RetFilt, Exit::FuncletReturn)
    )
}

fn problem(
    graph: &Graph,
    node: &Node,
    is_root: bool,
    in_last_statement: bool,
) -> Option<&'static str> {
    let is_terminator =
        matches!(node.op, Op::Jump(_) | Op::JTrue | Op::Switch | Op::Return | Op::RetFilt);
    let is_statement = node.op.stored_local().is_some()
        || matches!(node.op, Op::StoreInd | Op::NullCheck | Op::BoundsCheck | Op::InitClass(_));
    let width = |index: usize| graph[node.operands[index]].ty.widened().storage();
    let widths_differ = match node.op {
        Op::Binary(op) if op.is_shift() => width(0) != node.ty.storage(),
        Op::Binary(_) | Op::Checked { .. } => width(0) != width(1) || width(0) != node.ty.storage(),
        Op::Compare(_) => width(0) != width(1),
        _ => false,
    };
    let hides_effect = node
        .operands
        .iter()
        .any(|&operand| !node.flags.contains(graph[operand].flags & Flags::EFFECTS));
    [
        (is_terminator && !in_last_statement, "is in the middle of its block"),
        ((is_terminator || is_statement) && !is_root, "is inside a tree"),
        (widths_differ, "has operands of the wrong width"),
        (hides_effect, "hides an effect of its operands"),
    ]
    .into_iter()
    .find_map(|(applies, problem)| applies.then_some(problem))
}
