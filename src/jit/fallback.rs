//! Finds where the code is not what .NET would run, because it lacks RyuJIT's intrinsics.

use super::ir::{Graph, Ty};
use crate::il::intrinsics::{self, Placeholder};

/// What a listing must say of that, a line at a time.
pub(super) fn notices(graph: &Graph) -> Vec<String> {
    let mut lines = Vec::new();
    match intrinsics::placeholder(graph.types, graph.method()) {
        Some(Placeholder::Hardware | Placeholder::Runtime) => {
            lines.push("placeholder IL: .NET replaces this method's body with code of its own");
        }
        Some(Placeholder::Reference) | None => {}
    }
    if is_software_fallback(graph) {
        lines.push("software fallback: the built-in compiler has no vector or hardware intrinsics");
        lines.push("for the code that .NET runs, use --compiler ryujit");
    }
    lines.into_iter().map(String::from).collect()
}

pub(super) fn is_software_fallback(graph: &Graph) -> bool {
    graph.asks_for_hardware || uses_vectors(graph)
}

/// Nodes and calls are never dropped from their tables, so this sees what was inlined too.
fn uses_vectors(graph: &Graph) -> bool {
    let types = graph.types;
    let holds_vector = |ty| matches!(ty, Ty::Struct(ty) if intrinsics::is_vector(types, ty));
    let callees = graph.calls.iter().filter_map(|call| call.callee.method());
    let mut owners = callees.chain([graph.method()]).map(|method| types.method(method).owner);
    graph.locals.iter().any(|local| holds_vector(local.ty))
        || graph.nodes.iter().any(|node| holds_vector(node.ty))
        || owners
            .any(|ty| intrinsics::is_vector(types, ty) || intrinsics::is_instruction_set(types, ty))
}
