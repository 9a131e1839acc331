//! Stepping through a program that runs in a child process.
//!
//! The parent holds a [`Session`]; the child runs [`serve`]. They exchange the plain data of
//! [`protocol`], a line of JSON each, over a socket of their own, so nothing that the program
//! prints or reads can disturb them.
//!
//! The child sees the program only as an [`Observer`](crate::interp::Observer) does, through
//! checked copies of its memory, so no value that the program holds can make it fault.

mod controller;
mod protocol;
mod render;
mod session;
mod snapshot;
mod trace;

pub(crate) use crate::runtime::Ending;
pub(crate) use controller::serve;
pub(crate) use protocol::*;
pub(crate) use session::{SUBCOMMAND, Session};
pub(crate) use trace::tracing_interpreter;
