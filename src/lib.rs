//! A terminal inspector for the machine code that .NET IL becomes.

mod contract;
mod diagnostic;
mod il;
mod ilasm;
mod listing;
mod metadata;
mod printable;
mod project;
mod types;

pub use diagnostic::{Diagnostic, Location, Severity};
pub use listing::{CommentLevel, Listing, MethodKey, NodeId, Opt, Target};
pub use project::{Core, Input, LoadFailure, LoadOptions, MethodSummary, ViewOptions};
