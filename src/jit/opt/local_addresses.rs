//! Turns accesses through a local's address into accesses of the local, so that it can be promoted.

use crate::jit::ir::{Arith, Flags, Graph, LocalId, Node, Op, Role};
use crate::listing::NodeId;

/// A temporary that is only ever given a local's address stands for that address, which an
/// access through it then need not take.
pub(super) fn propagate(graph: &mut Graph) {
    let mut stores = vec![0u32; graph.locals.len()];
    graph
        .statements()
        .filter_map(|root| graph[root].op.stored_local())
        .for_each(|local| stores[local.index()] += 1);
    let mut addresses: Vec<Option<Op>> = vec![None; graph.locals.len()];
    for block in graph.order.clone() {
        let mut statements = std::mem::take(&mut graph[block].statements);
        statements.retain_mut(|statement| {
            let is_address = |node: &Node| match node.op {
                Op::LclVar(local) => addresses[local.index()].is_some(),
                op => matches!(op, Op::LclAddr(..)),
            };
            if !graph.any(*statement, &is_address) {
                return true;
            }
            *statement = graph.rewrite(*statement, &mut |graph, node| match graph[node].op {
                Op::LclVar(local) => addresses[local.index()]
                    .map_or(node, |address| graph.make_constant(node, address, "")),
                Op::Ind | Op::StoreInd => access_directly(graph, node),
                Op::FieldAddr(..) | Op::Binary(Arith::Add) => graph.fold(node),
                _ => node,
            });
            let Some(&operand) = graph[*statement].operands.first() else { return true };
            let address @ Op::LclAddr(..) = graph[operand].op else { return true };
            match graph[*statement].op {
                // The importer stores to a temporary in the block where it is first read.
                Op::StoreLclVar(temp)
                    if stores[temp.index()] == 1 && is_expression_temp(graph, temp) =>
                {
                    addresses[temp.index()] = Some(address);
                    true
                }
                Op::NullCheck => {
                    graph.discard(*statement, "a local's address is never null", None);
                    false
                }
                _ => true,
            }
        });
        graph[block].statements = statements;
    }
    if addresses.iter().all(Option::is_none) {
        return;
    }
    let mut is_read = vec![false; graph.locals.len()];
    for root in graph.statements() {
        graph.walk(root, &mut |id, node| {
            node.op
                .local()
                .filter(|_| id != root)
                .into_iter()
                .for_each(|local| is_read[local.index()] = true)
        });
    }
    for block in graph.order.clone() {
        let mut statements = std::mem::take(&mut graph[block].statements);
        statements.retain(|&root| {
            let is_spent = graph[root]
                .op
                .stored_local()
                .is_some_and(|temp| addresses[temp.index()].is_some() && !is_read[temp.index()]);
            if is_spent {
                graph.discard(root, "each use of the address reaches the local directly", None);
            }
            !is_spent
        });
        graph[block].statements = statements;
    }
}

fn is_expression_temp(graph: &Graph, local: LocalId) -> bool {
    matches!(graph[local].role, Role::Temp(_)) && !graph[local].address_taken
}

fn access_directly(graph: &mut Graph, node: NodeId) -> NodeId {
    let (address, ty) = (graph.operand(node, 0), graph[node].ty);
    let Some(access) =
        graph.local_access(address, ty).filter(|_| !graph[node].flags.contains(Flags::VOLATILE))
    else {
        return node;
    };
    graph.replace(address, node, "the local is reached directly");
    graph[node].operands.remove(0);
    graph[node].flags -= Flags::NON_FAULTING;
    graph[node].op = match (graph[node].op, access) {
        (Op::StoreInd, Op::LclVar(local)) => {
            graph.stamp_like(node);
            graph[node].operands[0] = graph.coerce(graph.operand(node, 0), ty);
            Op::StoreLclVar(local)
        }
        (Op::StoreInd, Op::LclFld(local, offset)) => Op::StoreLclFld(local, offset),
        _ => access,
    };
    if matches!(access, Op::LclVar(_)) {
        graph[node].ty = ty.widened();
    }
    graph.summarise(node);
    node
}
