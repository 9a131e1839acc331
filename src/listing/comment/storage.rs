//! Where values are kept: frame slots, spills and reloads.

use super::{CommentKind, Name, offset};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StorageNote {
    /// An operand in the frame, at `offset` within the local.
    Local {
        local: Name,
        offset: i32,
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

impl InMemory {
    /// Completes "It is in the frame because ...".
    pub fn clause(self) -> &'static str {
        match self {
            Self::Unoptimised => "unoptimised code keeps every local there",
            Self::AddressTaken => "its address is taken",
            Self::Struct => "it is a struct that is used whole",
            Self::Handler => "its value passes into or out of an exception handler",
            Self::Pinned => "it pins an object, and the collector must see it",
            Self::PartlyAccessed => "its bytes are read or written as another type",
            Self::Required => "other code looks for it there",
            Self::NoRegister => "the registers went to values that are used more",
            Self::AcrossCalls => {
                "it lives across calls, and no register that they preserve is free"
            }
            Self::AcrossPInvoke => "it is a reference that lives across a native call",
        }
    }
}

impl StorageNote {
    pub(super) fn kind(&self) -> CommentKind {
        CommentKind::Spill
    }

    pub(super) fn text(&self) -> String {
        match self {
            Self::Local { local, offset: at, reason } => format!(
                "[{local}{}]\nIt is in the frame because {}.",
                if *at == 0 { String::new() } else { format!(" {}", offset(*at)) },
                reason.clause()
            ),
            Self::Spill { value, reason } => {
                format!("spill {value}\nIt is in the frame because {}.", reason.clause())
            }
            Self::Reload { value } => format!("reload {value}"),
            Self::SaveAcrossCall { value, register } => format!(
                "spill {value} across the call\nThe call may change {register}. Saving it here is \
                 cheaper than any other home for it."
            ),
            Self::RestoreAfterCall { value } => format!("reload {value} after the call"),
        }
    }
}
