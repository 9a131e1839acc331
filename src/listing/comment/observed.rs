//! What only real listings need: sequences that the built-in compiler never makes, and plainer
//! forms of its comments for when a listing proves less than a compiler knows.

use super::{CommentKind, Name};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ObservedNote {
    /// A frame pointer that need not point at the saved one.
    FrameBase {
        register: &'static str,
    },
    StorePspSym,
    ParentFrame,
    OsrEntry,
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
    /// A static field, matched by the statement and not by its address.
    LikelyStatic {
        field: Name,
    },
    /// `reason` is in RyuJIT's own words.
    NotInlined {
        method: Name,
        reason: Name,
    },
    Inlined {
        method: Name,
    },
    ArrayAccess(AccessVerdict),
}

/// Whether RyuJIT's code checks the index of an array access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AccessVerdict {
    Checked,
    /// The method has no bounds check at all.
    Unchecked,
    LikelyUnchecked,
    SlowCopyOnly,
    /// The statement has fewer checks than accesses.
    Some {
        checks: u32,
        accesses: u32,
    },
    Unknown,
}

impl AccessVerdict {
    fn text(self) -> String {
        match self {
            Self::Checked => "checked\nIts statement's code has a bounds check for each access.".into(),
            Self::Unchecked => "unchecked\nThe method's code has no bounds check at all.".into(),
            Self::LikelyUnchecked => "likely unchecked\nRyuJIT counts none of the method's bounds checks to this statement.".into(),
            Self::SlowCopyOnly => "checked only in a cloned loop's slow copy\n\
                The loop is there twice. Tests before it choose the copy without checks whenever \
                they show that no index can be out of range.".into(),
            Self::Some { checks, accesses } => format!("its statement has {checks} of {accesses} checks left\nRyuJIT does not report which access each belongs to."),
            Self::Unknown => "no verdict\nIts code is merged with other code that has bounds checks.".into(),
        }
    }
}

impl ObservedNote {
    pub(super) fn kind(&self) -> CommentKind {
        use ObservedNote::*;
        match self {
            FrameBase { .. } | StorePspSym | ParentFrame | OsrEntry | OsrLoad | StackArgument => {
                CommentKind::Prolog
            }
            ZeroingSetup | ZeroRegister { .. } => CommentKind::Zeroing,
            GsCookieIntact | FreeFromFramePointer | ClearUpperVectorsOnExit => CommentKind::Epilog,
            TailCall | LoadChunk => CommentKind::Call,
            TypeHandle { .. } => CommentKind::Handle,
            InitCheck | LikelyStatic { .. } => CommentKind::Static,
            LoopAlignment | NotInlined { .. } | Inlined { .. } | ArrayAccess(_) => CommentKind::Opt,
        }
    }

    pub(super) fn text(&self) -> String {
        match self {
            Self::FrameBase { register } => {
                format!(
                    "set the frame pointer\nFrom here the locals are reached through {register}."
                )
            }
            Self::StorePspSym => "store the PSPSym\n\
                A slot from which a funclet, called by the runtime, finds the method's frame."
                .into(),
            Self::ParentFrame => "find the method's frame\n\
                A funclet has no locals of its own. It uses those of the method that it is part of."
                .into(),
            Self::OsrEntry => "stand in for a call\n\
                On-stack replacement jumps here from a running Tier-0 frame, which stays. The push \
                leaves the stack aligned as a call would."
                .into(),
            Self::OsrLoad => "load from the Tier-0 frame\n\
                On-stack replacement takes over a running method, whose state is in its old frame."
                .into(),
            Self::StackArgument => "load an argument\nThe caller passed it on the stack.".into(),
            Self::ZeroingSetup => "prepare to zero the frame".into(),
            Self::ZeroRegister { register } => format!(
                "zero a local in {register}\nSome path may read it before writing it, and it must \
                 start as zero."
            ),
            Self::GsCookieIntact => "if it is unchanged, carry on".into(),
            Self::FreeFromFramePointer => {
                "free the frame\nThe stack pointer is worked out from the frame pointer.".into()
            }
            Self::ClearUpperVectorsOnExit => "clear the upper halves of the ymm registers\n\
                The caller may use older SSE encodings, which some processors run slowly while \
                those halves are in use."
                .into(),
            Self::TailCall => "tail call\n\
                This frame is already gone, so the callee returns straight to this method's caller."
                .into(),
            Self::LoadChunk => "load a vtable chunk\n\
                Virtual slots are kept in chunks of eight, so that a class can share the chunks it \
                does not change with its base."
                .into(),
            Self::TypeHandle { purpose } => format!("MethodTable of {purpose}"),
            Self::InitCheck => "has the class's static constructor run?\n\
                It had not when this method was compiled, so the code tests a flag. Code compiled \
                after it has run, as Tier-1 code usually is, needs no test."
                .into(),
            Self::LoopAlignment => "padding, to align a loop\n\
                A small hot loop is fetched faster when it spans as few 32-byte blocks as it can."
                .into(),
            Self::NotInlined { method, reason } => {
                format!("not inlined ({reason}): {method}\nThe reason is in RyuJIT's own words.")
            }
            Self::Inlined { method } => format!("inlined {method}"),
            Self::ArrayAccess(verdict) => {
                format!("array access: {}", verdict.text())
            }
            Self::LikelyStatic { field } => format!(
                "likely the data for {field}\nIt is the only static field in this statement's IL."
            ),
        }
    }
}
