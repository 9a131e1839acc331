//! Stepping through a program that runs in a child process.
//!
//! The parent holds a [`Session`]; the child runs [`serve`]. They exchange the plain data of
//! [`protocol`] over the child's standard streams, as [`channel`] says. The child keeps all that is
//! known of the run, and sends only the rows that are to be shown.
//!
//! The child sees the program only as an [`Observer`](crate::interp::Observer) does, through
//! checked reads of its memory, so no value that the program holds can make it fault.

mod breakpoints;
mod channel;
mod controller;
mod expression;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod inspection;
mod memory;
mod protocol;
mod scope;
mod session;
mod spelling;
mod trace;
mod tree;
mod watches;

pub(crate) use crate::runtime::Ending;
pub(crate) use controller::serve;
pub(crate) use expression::{Mistake, check_condition};
pub(crate) use protocol::*;
pub(crate) use session::{SUBCOMMAND, Session};
pub(crate) use trace::tracing_interpreter;
