//! Turns a call that only a return follows into a jump, where RyuJIT would.

use crate::jit::ir::{Callee, Exit, Graph, Op, Tail, Ty};
use crate::metadata::flags::method_impl;

pub(super) fn run(graph: &mut Graph) {
    let (types, method) = (graph.types, graph.types.method(graph.method()));
    let result = Ty::of(types, graph.body.result);
    // A method that is kept out of line, and the entry point, are expected in stack traces.
    let is_entry_point =
        method.def().is_some_and(|def| types.image(def.module).entry_point() == Some(def.token));
    if graph.calls.is_empty()
        || method.impl_flags & (method_impl::NO_INLINING | method_impl::SYNCHRONIZED) != 0
        || is_entry_point
        || result.is_aggregate()
        || graph.locals.iter().any(|local| local.address_taken || local.in_memory.is_some())
        || graph.body.uses_local_alloc()
        || graph
            .calls
            .iter()
            .any(|call| matches!(call.callee, Callee::PInvoke(_) | Callee::NativePointer))
    {
        return;
    }
    for index in 0..graph.order.len() {
        let block = graph.order[index];
        let (node, ret) = match graph[block].statements[..] {
            _ if graph[block].exit != Exit::Return => continue,
            [.., call, ret] if result == Ty::Void && graph[ret].op == Op::Return => (call, ret),
            [.., ret] if result != Ty::Void && graph[ret].op == Op::Return => {
                (graph.operand(ret, 0), ret)
            }
            _ => continue,
        };
        let Op::Call(call) = graph[node].op else { continue };
        // Recursion keeps its frames, so that endless recursion overflows instead of hanging.
        // So does a call that will throw MissingMethodException, so that the trace has the caller.
        let may_jump_to =
            |callee| callee != graph.method() && !graph.types.method(callee).is_unresolved();
        let is_other_method = graph[call].callee.method().is_some_and(may_jump_to);
        let has_structs =
            graph[node].operands.iter().any(|&argument| graph[argument].ty.is_aggregate());
        if is_other_method && !has_structs && graph[node].ty == result {
            graph[call].tail = Some(Tail::Opportunistic);
            graph.replace(ret, node, "the callee returns in this method's place");
            graph[block].statements.retain(|&statement| statement != ret && statement != node);
            graph[block].statements.push(node);
        }
    }
}
