//! Plain data for one compiled method: IL, nodes, instructions, the links between them, and
//! comments. Knows nothing of how it was made.

mod access;
pub(crate) mod comment;
mod diff;
mod json;
mod model;
mod options;
mod text;

pub use access::NodeSummary;
pub(crate) use comment::{Comment, CommentKind};
pub(crate) use json::JSON_SCHEMA;
pub(crate) use model::*;
pub use model::{Listing, MethodKey, NodeId};
pub(crate) use options::Compiler;
pub use options::{CommentLevel, Opt, Phase};

pub use crate::target::Target;
pub(crate) use text::Page;
pub use text::Section;
