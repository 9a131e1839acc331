//! Where values are kept: frame slots, spills and reloads.

use super::Name;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StorageNote {
    /// An operand in the frame.
    Local {
        local: Name,
        reason: InMemory,
    },
    Spill {
        value: Name,
        reason: InMemory,
    },
    Reload {
        value: Name,
    },
    SaveAcrossCall {
        value: Name,
        register: &'static str,
    },
    RestoreAfterCall {
        value: Name,
    },
}

/// Why a local is not in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InMemory {
    Unoptimised,
    AddressTaken,
    Struct,
    Handler,
    Pinned,
    PartlyAccessed,
    /// The runtime or a callee reads it there.
    Required,
    NoRegister,
    AcrossCalls,
    AcrossPInvoke,
}
