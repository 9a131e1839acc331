//! A terminal inspector for the machine code that .NET IL becomes.
//!
//! The library opens IL text, C# or an assembly as a [`Project`], and compiles any of its methods
//! to a [`Listing`]: IL, node trees and commented machine code. It never runs the input.
//!
//! ```
//! use jitview::{CommentLevel, Input, LoadOptions, Project, Section, Target, ViewOptions};
//!
//! let text = ".method static int32 Area(int32 w, int32 h) { ldarg w  ldarg h  mul  ret }";
//! let input = Input::Text { name: "area.il".into(), text: text.into() };
//! let project = Project::load(&input, &LoadOptions::default())?;
//!
//! let mut options = ViewOptions::default();
//! options.target = Target::X64;
//! let mut listing = project.listing(project.find("Area")[0], &options);
//!
//! let product = listing.nodes().find(|node| node.op == "MUL").unwrap().id;
//! listing.attach_comment(product, "width times height");
//!
//! let code = listing.to_text(&[Section::Asm], CommentLevel::Short);
//! println!("{code}");
//! assert!(code.contains("; width times height"));
//! # Ok::<(), jitview::LoadFailure>(())
//! ```

#![warn(missing_docs, unsafe_code, clippy::undocumented_unsafe_blocks)]
#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux runs compiled code"))]

mod asm;
mod cli;
mod debug;
mod diagnostic;
mod dotnet;
mod explain;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
mod il;
mod ilasm;
mod interp;
mod jit;
mod listing;
mod metadata;
mod printable;
mod project;
mod runtime;
mod ryujit;
mod scratch;
mod signals;
mod stubs;
mod target;
mod tui;
mod types;
mod view;

#[doc(hidden)]
pub use cli::main;
pub use diagnostic::{Diagnostic, Location, Severity};
pub use listing::{CommentLevel, Listing, MethodKey, NodeId, NodeSummary, Opt, Phase, Target};
pub use project::{Core, Input, LoadFailure, LoadOptions, MethodSummary, Project, ViewOptions};
pub use view::Section;
