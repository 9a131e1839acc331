//! The machine and the runtime that code is made for: instruction sets and systems, calling
//! conventions, object layout, helpers, and the tables that come with each compiled method.
//!
//! The compiler, the runtime and the explainer all read it, and so need not know each other.

#[cfg(test)]
mod against_clang;
mod compiled;
pub(crate) mod convention;
mod helper;
pub(crate) mod object;
mod passing;
mod platform;
mod registers;
mod structs;
#[cfg(test)]
mod tests;

pub(crate) use compiled::*;
pub(crate) use helper::{Helper, TAIL_CALL_AREA};
pub use platform::Target;
pub(crate) use platform::{Isa, Platform, System};
