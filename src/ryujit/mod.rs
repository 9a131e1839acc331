//! The real RyuJIT: reading its listings, and driving an installed .NET for them.
//!
//! ```text
//! bridge ----> text -> parse -> Listing, with homes and inlinees if the bridge made the text
//! a file or pipe --^
//! ```
//!
//! Knows nothing of wording, or of the built-in compiler's back ends.

mod bridge;
mod compiled;
mod events;
mod parse;

#[cfg(any(test, fuzzing))]
pub(crate) use bridge::read_every_way as read_runtime_records;
pub(crate) use bridge::{Bridge, BridgeError, Job, KeepWarm, Outcome};
pub(crate) use parse::{Doubt, Found, Piece, Position, Scanner, Splitter, listings_in, warnings};
