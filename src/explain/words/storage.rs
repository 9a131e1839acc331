//! Where values are kept: frame slots, spills and reloads.

use crate::listing::comment::*;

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
            Self::Local { local, reason } => {
                format!("{local} lives in the frame\nIt is there because {}.", reason.clause())
            }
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
