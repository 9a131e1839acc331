//! Comments are typed values, put into words only when shown.
//!
//! Whoever makes one states facts: which register, which local, which method. The sentences are
//! in `explain::words`, so the built-in compiler and the annotator of real listings speak alike.

mod calls;
mod checks;
mod frames;
mod handlers;
mod objects;
mod observed;
mod operands;
mod pinvoke;
mod profile;
mod storage;
mod stubs;
mod systems;
mod threads;
mod verdicts;

use std::sync::Arc;

use serde::Serialize;

pub(crate) use calls::{CallNote, NoTailCall};
pub(crate) use checks::{CheckNote, Thrown};
pub(crate) use frames::{
    EpilogStep, FramePointerReason, PrologStep, ZeroingMethod, ZeroingNote, ZeroingReason,
};
pub(crate) use handlers::{Funclet, HandlerNote};
pub(crate) use objects::{ConversionStep, ExactCastStep, HandleKind, ObjectNote, UnboxStep};
pub(crate) use observed::{AccessVerdict, ObservedNote};
pub(crate) use operands::{OperandNote, OperandStep};
pub(crate) use pinvoke::{PInvokeStep, StubReason};
pub(crate) use profile::{Guessed, ProfileNote};
pub(crate) use storage::{InMemory, StorageNote};
pub(crate) use stubs::StubNote;
pub(crate) use systems::SystemNote;
pub(crate) use threads::ThreadNote;
pub(crate) use verdicts::{BitCountStep, OptNote};

/// A name as it appears in a comment.
pub(crate) type Name = Arc<str>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum CommentKind {
    Prolog,
    Epilog,
    Zeroing,
    Pinvoke,
    Call,
    NullCheck,
    BoundsCheck,
    OverflowCheck,
    Handle,
    String,
    Static,
    Field,
    Alloc,
    Barrier,
    Cast,
    Spill,
    Eh,
    Stub,
    Opt,
    Guard,
    Profile,
    User,
}

macro_rules! comments {
    ($($variant:ident($note:ty),)*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub(crate) enum Comment {
            /// Free text from a `//!` line or from a caller of the library.
            User(String),
            $($variant($note),)*
        }

        $(impl From<$note> for Comment {
            fn from(note: $note) -> Comment {
                Comment::$variant(note)
            }
        })*
    };
}

comments! {
    Prolog(PrologStep),
    Epilog(EpilogStep),
    Zeroing(ZeroingNote),
    PInvoke(PInvokeStep),
    Call(CallNote),
    Check(CheckNote),
    Object(ObjectNote),
    Storage(StorageNote),
    Handler(HandlerNote),
    Observed(ObservedNote),
    Opt(OptNote),
    Profile(ProfileNote),
    Stub(StubNote),
    System(SystemNote),
    Operand(OperandNote),
}
