//! The real RyuJIT: reading its listings, explaining them, and driving an installed .NET for them.
//!
//! ```text
//! bridge ----> text -> parse -> annotate -> link -> Listing
//! a file or pipe --^                         ^-- the IL, if the bridge made the text
//! ```
//!
//! Knows nothing of the built-in compiler's back ends.

mod annotate;
mod bridge;
mod link;
mod parse;
#[cfg(test)]
mod tests;
mod transcript;

#[cfg(any(test, fuzzing))]
pub(crate) use bridge::read_every_way as read_runtime_records;
pub(crate) use bridge::{Bridge, BridgeError, Job, KeepWarm, Outcome};
pub(crate) use link::{Source, listing};
pub(crate) use transcript::Transcript;
