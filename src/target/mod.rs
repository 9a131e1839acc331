//! What compiled code and the runtime agree on: object layout, helpers, calling conventions, and
//! the tables that come with each compiled method.
//!
//! The compiler and the runtime both depend on this module, and so need not know each other.

mod compiled;
pub(crate) mod convention;
mod helper;
pub(crate) mod object;

pub(crate) use compiled::*;
pub(crate) use helper::{Helper, TAIL_CALL_AREA};
