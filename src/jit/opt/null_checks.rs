//! Drops a null check when the next thing that can be noticed is an access through the same
//! pointer, since that faults in its place.

use smallvec::{SmallVec, smallvec};

use crate::jit::ir::{Arith, BlockId, Callee, Flags, Graph, LocalId, Op, Ty};
use crate::listing::NodeId;
use crate::target::object;

/// How many statements after a check are searched.
const LOOK_AHEAD: usize = 8;

/// The locals that hold the checked pointer, each plus so many bytes.
type Pointers = SmallVec<[(LocalId, i64); 4]>;

pub(super) fn run(graph: &mut Graph) {
    for block in graph.order.clone() {
        let mut statements = std::mem::take(&mut graph[block].statements);
        let mut kept = 0;
        for index in 0..statements.len() {
            let check = statements[index];
            if !hand_over(graph, block, check, &statements[index + 1..]) {
                statements[kept] = check;
                kept += 1;
            }
        }
        statements.truncate(kept);
        graph[block].statements = statements;
    }
}

/// Gives whether `check` is a null check that an access in the `later` statements has taken over.
fn hand_over(graph: &mut Graph, block: BlockId, check: NodeId, later: &[NodeId]) -> bool {
    if graph[check].op != Op::NullCheck {
        return false;
    }
    let operand = graph.operand(check, 0);
    let Some(pointer) = graph.as_local(operand).filter(|&it| !graph[it].address_taken) else {
        return false;
    };
    let mut pointers: Pointers = smallvec![(pointer, 0)];
    for &statement in later.iter().take(LOOK_AHEAD) {
        if let Some(access) = first_effect(graph, statement, &pointers) {
            if !faults_on_null(graph, access, &pointers) {
                return false;
            }
            graph[access].flags -= Flags::NON_FAULTING;
            graph.rewrite(statement, &mut |_, node| node);
            graph.discard(check, "the access after it faults in its place", Some(access));
            return true;
        }
        let Some(stored) = graph[statement].op.stored_local() else { continue };
        // A handler can tell whether a store came before the throw.
        if graph.is_protected(block) {
            return false;
        }
        let distance = distance(graph, graph.operand(statement, 0), &pointers);
        pointers.retain(|(local, _)| *local != stored);
        if graph[statement].op == Op::StoreLclVar(stored) {
            pointers.extend(distance.map(|distance| (stored, distance)));
        }
    }
    false
}

/// The first node of a tree that has an effect, or that counts on an earlier check to have none.
fn first_effect(graph: &Graph, root: NodeId, pointers: &Pointers) -> Option<NodeId> {
    let mut first = None;
    graph.walk(root, &mut |id, node| {
        let matters = !graph.own_effects(id).is_empty() || node.flags.contains(Flags::NON_FAULTING);
        if matters && (faults_on_null(graph, id, pointers) || !is_harmless_read(graph, id)) {
            first.get_or_insert(id);
        }
    });
    first
}

/// A read of a local, or one that can't fault near the start of an object. If that object is the
/// checked one under another name, the read throws just as the check would have.
fn is_harmless_read(graph: &Graph, id: NodeId) -> bool {
    let node = &graph[id];
    let is_near_an_object = |mut address: NodeId| {
        if let Op::FieldAddr(_, offset) = graph[address].op
            && i64::from(offset) < object::NULL_AREA / 2
        {
            address = graph.operand(address, 0);
        }
        graph[address].ty == Ty::Ref && graph.as_local(address).is_some()
    };
    !graph.own_effects(id).intersects(Flags::SIDE_EFFECTS)
        && match node.op {
            Op::LclVar(_) | Op::LclFld(..) => true,
            Op::Ind | Op::ArrLength => is_near_an_object(node.operands[0]),
            _ => false,
        }
}

/// A struct is left out, because it is read only when its user is ready.
fn faults_on_null(graph: &Graph, access: NodeId, pointers: &Pointers) -> bool {
    let node = &graph[access];
    if let Some(call) = graph.as_call(access) {
        // Dispatch begins by reading the receiver's MethodTable.
        return matches!(call.callee, Callee::Virtual { .. })
            && distance(graph, node.operands[0], pointers) == Some(0);
    }
    matches!(node.op, Op::Ind | Op::StoreInd | Op::ArrLength)
        && !node.ty.is_aggregate()
        && distance(graph, node.operands[0], pointers).is_some()
}

/// How far an address is from the checked pointer, if it is near enough to fault when that is null.
fn distance(graph: &Graph, address: NodeId, pointers: &Pointers) -> Option<i64> {
    let step = match graph[address].op {
        Op::LclVar(local) => return pointers.iter().find(|it| it.0 == local).map(|it| it.1),
        Op::FieldAddr(_, offset) => offset.into(),
        Op::Binary(Arith::Add) => graph.as_int(graph.operand(address, 1))?,
        _ => return None,
    };
    let sum = distance(graph, graph.operand(address, 0), pointers)?.checked_add(step)?;
    (0..object::NULL_AREA / 2).contains(&sum).then_some(sum)
}
