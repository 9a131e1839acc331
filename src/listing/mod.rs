//! Plain data for one compiled method: IL, nodes, instructions, the links between them, and
//! comments. Knows nothing of how it was made.

mod comment;
mod model;
mod options;

pub(crate) use comment::{Comment, CommentKind};
pub(crate) use model::*;
pub use model::{Listing, MethodKey, NodeId};
pub(crate) use options::Compiler;
pub use options::{CommentLevel, Opt, Target};
