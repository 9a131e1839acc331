//! What the optimiser decided, and why.

use super::Name;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum OptNote {
    /// Each `reason` and `proof` completes "because ...".
    Inlined {
        method: Name,
        reason: Name,
    },
    NotInlined {
        method: Name,
        reason: Name,
    },
    InlinedCode {
        method: Name,
    },
    Devirtualised {
        method: Name,
        class: Name,
        /// If not, the method allocated the receiver.
        is_declared: bool,
    },
    BoxRemoved {
        ty: Name,
        reason: &'static str,
    },
    ComparerRemoved {
        ty: Name,
    },
    /// `question` is the getter of `IsSupported` or `IsHardwareAccelerated`.
    NoHardware {
        question: Name,
    },
    /// `access` is like `values[i]`.
    BoundsCheckRemoved {
        access: Name,
        proof: &'static str,
    },
    BoundsCheckKept {
        access: Name,
        reason: &'static str,
    },
    NullCheckRemoved {
        subject: Option<Name>,
        proof: &'static str,
    },
    ClassCheckRemoved {
        class: Name,
    },
    BranchFolded {
        taken: bool,
    },
    Shared {
        what: Name,
        holder: Name,
    },
    Hoisted {
        what: Name,
    },
    LoopInverted,
    /// The access has no check in the fast copy.
    LoopCloned {
        access: Name,
    },
    EmptyHandlerRemoved,
    Promoted {
        local: Name,
        fields: u32,
    },
    NotPromoted {
        local: Name,
        reason: &'static str,
    },
    InMemory {
        local: Name,
        reason: super::InMemory,
    },
    ConstantDivisor {
        divisor: i64,
        by_shifts: bool,
    },
    Select,
    BitCount(BitCountStep),
}

/// Parts of the bit counts that take ARM64 more than one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BitCountStep {
    Reverse,
    EachByte,
    AddBytes,
}
