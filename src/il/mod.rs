//! IL: the opcode table, decoding, stack types and validity, and the printer.
//!
//! [`analyze`] is the one analysis that the importer, the interpreter and the diagnostics share.
//! Knows nothing of trees or registers.

mod body;
mod decode;
mod effects;
mod flaw;
mod flow;
pub(crate) mod intrinsics;
mod op;
mod opcode;
mod print;
mod regions;
mod resolve;
mod spelling;
mod stack;
mod synthetic;
#[cfg(test)]
mod tests;

pub(crate) use body::{Body, Instruction, Invalid, Local, Problem};
pub(crate) use decode::{RawOperand, decode};
pub(crate) use flaw::Flaw;
pub(crate) use op::*;
pub(crate) use opcode::{Opcode, OperandKind};
pub(crate) use print::{Annotations, Line, print};
pub(crate) use regions::{Clause, ClauseId, HandlerKind, RegionId, RegionKind, Regions};
pub(crate) use stack::{Stack, StackType, Stacks};
pub(crate) use synthetic::BodyBuilder;

use crate::metadata::MethodBody;
use crate::types::{MethodId, Types};

/// Bounds the time and memory that one method can take. A value on the stack counts as one more
/// instruction at each block that it is carried into, and so does each region that is left.
const MAX_INSTRUCTIONS: usize = 300_000;

/// The method's IL with resolved operands and stack types, or what is wrong with it.
pub(crate) fn analyze(types: &Types, method: MethodId) -> Result<Body, Invalid> {
    if let Some(builder) = synthetic::body_of(types, method) {
        return builder.finish();
    }
    let raw = raw_body(types, method).map_err(|flaw| Problem::new(None, flaw))?;
    flow::run(types, resolve::resolve(types, method, &raw)?)
}

/// Whether [`analyze`] has something to look at: IL in an image, or a synthetic body.
pub(crate) fn has_body(types: &Types, method: MethodId) -> bool {
    let def = types.method(method).def();
    def.is_some_and(|def| types.image(def.module).method_rva(def.token) != 0)
        || is_synthetic(types, method)
}

/// Whether [`analyze`] gives a body other than the one in the image. Its offsets are not IL's.
pub(crate) fn is_synthetic(types: &Types, method: MethodId) -> bool {
    synthetic::body_of(types, method).is_some()
}

pub(crate) fn raw_body(types: &Types, method: MethodId) -> Result<MethodBody<'_>, Flaw> {
    let def = types.method(method).def().ok_or(Flaw::Undefined)?;
    let image = types.image(def.module);
    match image.method_rva(def.token) {
        0 => Err(Flaw::NoBody),
        rva => Ok(image.method_body(rva)?),
    }
}
