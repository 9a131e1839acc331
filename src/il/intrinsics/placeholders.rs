//! IL that only holds a place: it throws or calls itself, and the real code comes from elsewhere.

use super::is_instruction_set;
use crate::il::{self, Op};
use crate::types::{MethodId, Types};

/// What stands behind a placeholder body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Placeholder {
    /// An instruction that RyuJIT emits.
    Hardware,
    /// Code that RyuJIT or the runtime makes.
    Runtime,
    /// The assembly that a reference assembly describes.
    Reference,
}

/// Why a method's IL says nothing of what it does, if that is so.
pub(crate) fn placeholder(types: &Types, id: MethodId) -> Option<Placeholder> {
    let method = types.method(id);
    let def = method.def()?;
    if il::is_synthetic(types, id) {
        return None;
    }
    if types.image(def.module).is_reference_assembly() {
        return Some(Placeholder::Reference);
    }
    if is_instruction_set(types, method.owner) && is_hollow(types, id) {
        return Some(Placeholder::Hardware);
    }
    (is_marked(types, id) && is_hollow(types, id)).then_some(Placeholder::Runtime)
}

/// Whether the core library says that RyuJIT may replace the method. Most such have real IL too.
pub(crate) fn is_marked(types: &Types, id: MethodId) -> bool {
    let method = types.method(id);
    let is_core = method.def().is_some_and(|def| def.module == types.core_module());
    is_core
        && (types.method_has_attribute(id, "IntrinsicAttribute")
            || is_instruction_set(types, method.owner))
}

/// Whether its IL never returns, or calls the method itself.
fn is_hollow(types: &Types, id: MethodId) -> bool {
    let Ok(body) = il::analyze(types, id) else { return false };
    let calls_itself = |op: &Op| match op {
        Op::Call(call) => !call.is_virtual && call.method == id,
        _ => false,
    };
    body.reachable().all(|(_, it)| it.op != Op::Return)
        || body.reachable().any(|(_, it)| calls_itself(&it.op))
}
