//! ECMA-335 images: a lazy reader, a writer, signatures and portable PDBs.
//!
//! Knows nothing of IL text or of type layout.

mod blob;
mod body;
mod edit;
mod encode;
pub(crate) mod flags;
mod image;
mod pdb;
mod rows;
mod schema;
mod signature;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use blob::BlobReader;
pub(crate) use body::{Clause, ClauseKind, MethodBody};
pub(crate) use encode::{MAX_COMPRESSED, push_compressed};
pub(crate) use image::Image;
pub(crate) use pdb::{Pdb, SequencePoint};
pub(crate) use rows::PInvokeRow;
pub(crate) use schema::{Table, Token};
pub(crate) use signature::{CallingConvention, MAX_SIGNATURE_DEPTH, MethodSig, Primitive, TypeSig};
pub(crate) use writer::{Cell, ImageBuilder};

/// Why some bytes are not a well-formed image.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub(crate) enum MetadataError {
    #[error("not a PE file: {0}")]
    NotPe(String),
    #[error("a native file: it has no .NET metadata, so there is no IL to show")]
    Native,
    #[error(
        "its metadata lists members through pointer tables, as edit-and-continue and some \
         obfuscators leave it, and jitview does not read those"
    )]
    PointerTables,
    #[error("the {0} is cut short")]
    Truncated(&'static str),
    #[error("malformed {0}")]
    Malformed(&'static str),
}

pub(crate) type Result<T> = std::result::Result<T, MetadataError>;

/// Whether an assembly's name is one of those by which compilers refer to the core library.
pub(crate) fn is_core_library_name(name: &str) -> bool {
    matches!(name, "mscorlib" | "netstandard" | "System.Runtime" | "System.Private.CoreLib")
}
