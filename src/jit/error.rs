//! Why valid IL gives no code.

use super::verify::TreeFault;
use crate::listing::{NodeId, Phase};

#[derive(Debug, thiserror::Error)]
pub(crate) enum CompileError {
    #[error("the method's frame would be larger than 256 MB")]
    FrameTooLarge,
    #[error("the method's code is too long for this target's branches")]
    CodeTooLong,
    #[error("one instruction needs more registers than there are")]
    OutOfRegisters,
    #[error(
        "the built-in compiler does not compile runtime-async methods, which the JIT must split at each await"
    )]
    RuntimeAsync,
    /// Found by the tree verifier.
    #[error("internal error after the {} phase: {fault}", phase.name())]
    MalformedTrees { phase: Phase, fault: TreeFault },
    /// Found by the allocation checker.
    #[error(
        "internal error in register allocation: node {} reads a value that was overwritten",
        reader.0
    )]
    LostValue { reader: NodeId },
}
