//! The extra instructions that ARM64 needs for an operand that does not fit.

use crate::listing::comment::*;

impl OperandNote {
    pub(super) fn kind(&self) -> CommentKind {
        self.kind
    }

    pub(super) fn text(&self) -> String {
        match self.step {
            OperandStep::Constant(value) => format!(
                "put {value} in a scratch register\nThe instruction that needs it has no room for \
                 it. xip0 and xip1 are kept free for this."
            ),
            OperandStep::MoreBits => "16 more bits of it\n\
                An instruction holds only 16 bits of a constant. movk sets those and keeps the rest."
                .into(),
            OperandStep::Global => "address of the runtime's variable that is read next".into(),
            OperandStep::PartialAddress => "work out part of the address\n\
                A load or a store can add either an offset or an index, but not both."
                .into(),
            OperandStep::StackPointer => "copy the stack pointer\n\
                A store cannot take sp as its value: there, register 31 means zero."
                .into(),
        }
    }
}
