//! Comments are typed values, put into words only when shown.

use serde::Serialize;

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

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Comment {
    /// Free text from a `//!` line or from a caller of the library.
    User(String),
}

impl Comment {
    pub fn kind(&self) -> CommentKind {
        match self {
            Comment::User(_) => CommentKind::User,
        }
    }

    /// The first line is a label that fits beside an instruction. The rest explains, in
    /// unwrapped paragraphs.
    pub fn text(&self) -> String {
        match self {
            Comment::User(text) => text.clone(),
        }
    }
}
