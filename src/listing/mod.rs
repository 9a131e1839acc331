//! Plain data for one compiled method: IL, nodes, instructions, the links between them, and
//! comments. Knows nothing of how it was made.

mod access;
mod code;
pub(crate) mod comment;
mod frame;
mod model;
mod name;
mod numbers;
mod options;
mod origins;
mod reading;
mod run;
mod source;
mod structure;
mod term;
mod tier;

pub use access::NodeSummary;
pub(crate) use code::*;
pub(crate) use comment::{Comment, CommentKind};
pub(crate) use frame::*;
pub(crate) use model::*;
pub use model::{Listing, MethodKey, NodeId};
pub(crate) use name::*;
pub(crate) use numbers::*;
pub use options::{CommentLevel, Opt, Phase};
pub(crate) use options::{Compiler, IsaLimit};
pub(crate) use origins::*;
pub(crate) use reading::*;
pub(crate) use run::*;
pub(crate) use source::*;
pub(crate) use structure::*;
pub(crate) use term::*;
pub(crate) use tier::*;

pub use crate::target::Target;
