//! ECMA-335 images: a lazy reader, a writer and signatures.
//!
//! Knows nothing of IL text or of type layout.

mod blob;
mod body;
pub(crate) mod flags;
mod image;
mod rows;
mod schema;
mod signature;

pub(crate) use blob::BlobReader;
pub(crate) use body::{Clause, ClauseKind, MethodBody};
pub(crate) use image::Image;
pub(crate) use rows::PInvokeRow;
pub(crate) use schema::{Table, Token};
pub(crate) use signature::{CallingConvention, MethodSig, Primitive, TypeSig};

/// Why some bytes are not a well-formed image.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum MetadataError {
    #[error("not a PE file: {0}")]
    NotPe(String),
    #[error("a native file: it has no .NET metadata, so there is no IL to show")]
    Native,
    #[error("the {0} is cut short")]
    Truncated(&'static str),
    #[error("malformed {0}")]
    Malformed(&'static str),
}

pub(crate) type Result<T> = std::result::Result<T, MetadataError>;
