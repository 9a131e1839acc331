//! Comments are typed values, put into words only when shown.
//!
//! Whoever makes one states facts: which register, which local, which method. The sentences live
//! here, so the built-in compiler and the annotator of real listings speak alike.

mod calls;
mod checks;
mod frames;
mod handlers;
mod helpers;
mod objects;
mod observed;
mod operands;
mod pinvoke;
mod storage;
mod stubs;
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
pub(crate) use objects::{
    ConversionStep, ExactCastStep, HandleKind, ObjectNote, UnboxStep, quoted,
};
pub(crate) use observed::{AccessVerdict, ObservedNote};
pub(crate) use operands::{OperandNote, OperandStep};
pub(crate) use pinvoke::{PInvokeStep, StubReason};
pub(crate) use storage::{InMemory, StorageNote};
pub(crate) use stubs::StubNote;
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

        impl Comment {
            pub fn kind(&self) -> CommentKind {
                match self {
                    Comment::User(_) => CommentKind::User,
                    $(Comment::$variant(note) => note.kind(),)*
                }
            }

            /// The first line is a label that fits beside an instruction. The rest explains, in
            /// unwrapped paragraphs.
            pub fn text(&self) -> String {
                match self {
                    Comment::User(text) => text.clone(),
                    $(Comment::$variant(note) => note.text(),)*
                }
            }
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
    Stub(StubNote),
    Operand(OperandNote),
}

/// `a`, `a and b`, `a, b and c`, or with very many `a, b, ... and 9 more`.
fn listed<T: AsRef<str>>(items: &[T]) -> String {
    const MOST: usize = 6;
    let names: Vec<_> = items.iter().take(MOST).map(AsRef::as_ref).collect();
    match names.split_last() {
        None => String::new(),
        Some((only, [])) => (*only).into(),
        Some(_) if items.len() > MOST => {
            format!("{} and {} more", names.join(", "), items.len() - MOST)
        }
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}

/// An offset as listings spell it: `+0x08`.
fn offset(bytes: i32) -> String {
    format!("{}0x{:02X}", if bytes < 0 { '-' } else { '+' }, bytes.unsigned_abs())
}
