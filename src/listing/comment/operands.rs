//! The extra instructions that ARM64 needs for an operand that does not fit.

use super::CommentKind;

/// Made only inside a sequence in which every instruction is explained, and of that kind.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OperandNote {
    pub kind: CommentKind,
    pub step: OperandStep,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum OperandStep {
    Constant(i64),
    MoreBits,
    Global,
    PartialAddress,
    StackPointer,
}
