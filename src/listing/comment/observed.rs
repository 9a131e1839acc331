//! What only real listings need: sequences that the built-in compiler never makes, and plainer
//! forms of its comments for when a listing proves less than a compiler knows.

use super::Name;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ObservedNote {
    /// A frame pointer that need not point at the saved one.
    FrameBase {
        register: &'static str,
    },
    StorePspSym,
    ParentFrame,
    StoreGenericContext,
    OsrCallersFrame,
    OsrEntry,
    OsrExit {
        bytes: u32,
    },
    OsrLoad,
    StackArgument,
    ZeroingSetup,
    ZeroRegister {
        register: &'static str,
    },
    GsCookieIntact,
    FreeFromFramePointer,
    ClearUpperVectorsOnExit,
    TailCall,
    LoadChunk,
    TypeHandle {
        purpose: &'static str,
    },
    InitCheck,
    LoopAlignment,
    /// `reason` is in RyuJIT's own words.
    NotInlined {
        method: Name,
        reason: Name,
    },
    Inlined {
        method: Name,
    },
    /// RyuJIT declined to inline a call, and then did away with it.
    NoCallLeft {
        method: Name,
    },
    /// `access` is like `values[i]`.
    ElementAccess {
        access: Option<Name>,
        verdict: AccessVerdict,
    },
}

/// Whether RyuJIT's code checks the index of an array access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AccessVerdict {
    Checked,
    /// Every check that is left is known to be for something else.
    Unchecked,
    LikelyUnchecked,
    SlowCopyOnly,
    /// Several accesses read alike, and there are fewer checks than that.
    Shared {
        checks: u32,
        accesses: u32,
    },
    Unknown,
}
