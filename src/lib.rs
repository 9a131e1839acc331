//! A terminal inspector for the machine code that .NET IL becomes.

mod checks;
mod cli;
mod contract;
mod diagnostic;
mod dotnet;
mod il;
mod ilasm;
mod interp;
mod jit;
mod listing;
mod metadata;
mod printable;
mod project;
mod runtime;
mod tui;
mod types;

#[doc(hidden)]
pub use cli::main;
pub use diagnostic::{Diagnostic, Location, Severity};
pub use listing::{CommentLevel, Listing, MethodKey, NodeId, NodeSummary, Opt, Section, Target};
pub use project::{Core, Input, LoadFailure, LoadOptions, MethodSummary, Project, ViewOptions};
