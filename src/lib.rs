//! A terminal inspector for the machine code that .NET IL becomes.

mod il;
mod listing;
mod metadata;

pub use listing::{CommentLevel, Listing, NodeId, Opt, Target};
