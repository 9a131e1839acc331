//! Checks the trees after each phase, in debug builds and under `--verify`.
//!
//! Well-formed means: each block ends with the terminator that its exit needs and has no other;
//! each edge leads to a block that is in the order; no node is in two places; stores, checks and
//! jumps are roots; the two sides of an operator have one width; no node hides an effect of its
//! operands; and no path ends because the IL of one of the runtime's intrinsics seems to throw.

use std::sync::Arc;

use super::CompileError;
use super::ir::{Exit, Flags, Graph, Node, Op};
use crate::il;
use crate::listing::{NodeId, Phase};

#[derive(Debug, thiserror::Error)]
pub(crate) enum TreeFault {
    #[error("block {0} lacks its terminator")]
    NoTerminator(usize),
    #[error("block {0} leads to a block that is gone")]
    DanglingEdge(usize),
    #[error("{op} {} {fault}", node.0)]
    Node { op: &'static str, node: NodeId, fault: NodeFault },
    #[error("a path is cut short by the placeholder body of {0}")]
    CutShort(Arc<str>),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum NodeFault {
    #[error("is in two places")]
    Repeated,
    #[error("is in the middle of its block")]
    EarlyTerminator,
    #[error("is inside a tree")]
    NestedStatement,
    #[error("has operands of the wrong width")]
    WrongWidth,
    #[error("hides an effect of its operands")]
    HiddenEffect,
}

pub(super) fn verify(graph: &Graph, phase: Phase) -> Result<(), CompileError> {
    check_blocks(graph)
        .and_then(|()| check_nodes(graph))
        .map_err(|fault| CompileError::MalformedTrees { phase, fault })
}

fn check_blocks(graph: &Graph) -> Result<(), TreeFault> {
    let mut is_placed = vec![false; graph.blocks.len()];
    graph.order.iter().for_each(|block| is_placed[block.index()] = true);
    for &block in &graph.order {
        let exit = &graph[block].exit;
        let last = graph[block].statements.last().filter(|&&last| ends(graph, last, exit));
        let &last = last.ok_or(TreeFault::NoTerminator(block.index()))?;
        if exit.successors().any(|next| !is_placed[next.index()]) {
            return Err(TreeFault::DanglingEdge(block.index()));
        }
        // This goes by the runtime's own marks, so it also finds what the table has missed.
        if matches!(exit, Exit::Throw)
            && let Some(callee) = graph.as_call(last).and_then(|call| call.callee.method())
            && il::intrinsics::is_marked(graph.types, callee)
        {
            return Err(TreeFault::CutShort(graph.types.method_name(callee).clone()));
        }
    }
    Ok(())
}

fn check_nodes(graph: &Graph) -> Result<(), TreeFault> {
    let mut seen = vec![false; graph.nodes.len()];
    let mut first = None;
    for &block in &graph.order {
        let statements = &graph[block].statements;
        for (index, &root) in statements.iter().enumerate() {
            graph.walk(root, &mut |id, node| {
                let fault = if std::mem::replace(&mut seen[id.0 as usize], true) {
                    Some(NodeFault::Repeated)
                } else {
                    fault_of(graph, node, id == root, index + 1 == statements.len())
                };
                if let Some(fault) = fault {
                    first.get_or_insert(TreeFault::Node { op: graph.op_name(id), node: id, fault });
                }
            });
        }
    }
    first.map_or(Ok(()), Err)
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

fn fault_of(
    graph: &Graph,
    node: &Node,
    is_root: bool,
    in_last_statement: bool,
) -> Option<NodeFault> {
    let is_terminator =
        matches!(node.op, Op::Jump(_) | Op::JTrue | Op::Switch | Op::Return | Op::RetFilt);
    let is_statement = node.op.stored_local().is_some()
        || matches!(
            node.op,
            Op::StoreInd | Op::NullCheck | Op::BoundsCheck | Op::InitClass(_) | Op::Barrier(_)
        );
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
        (is_terminator && !in_last_statement, NodeFault::EarlyTerminator),
        ((is_terminator || is_statement) && !is_root, NodeFault::NestedStatement),
        (widths_differ, NodeFault::WrongWidth),
        (hides_effect, NodeFault::HiddenEffect),
    ]
    .into_iter()
    .find_map(|(applies, fault)| applies.then_some(fault))
}
