//! The real RyuJIT: reading its listings, driving an installed .NET for them, and recording a run.
//!
//! ```text
//! bridge -----------------\
//! recorder -> recording ---+-> text -> parse -> Listing, with what the runtime's events add
//! a file or pipe ---------/
//! ```
//!
//! Knows nothing of wording, or of the built-in compiler's back ends.

mod bridge;
mod compiled;
mod events;
mod parse;

mod plan;
#[cfg(any(target_os = "linux", windows))]
mod recorder;
mod recording;

pub(crate) use bridge::{Bridge, BridgeError, Job, KeepWarm, Outcome};
#[cfg(any(test, fuzzing))]
pub(crate) use events::fuzzing;
pub(crate) use parse::{Doubt, Found, Piece, Position, Scanner, Splitter, listings_in, warnings};
#[cfg(not(any(target_os = "linux", windows)))]
pub(crate) use plan::unsupported::{keep, record, try_out};
pub(crate) use plan::{Awaited, KEEPER_SUBCOMMAND, Plan, RecordError, SamplerChoice, Trial, Tried};
#[cfg(any(target_os = "linux", windows))]
pub(crate) use recorder::{keep, record, try_out};
pub(crate) use recording::{BadRecording, Hotspot, Recorded, Recording, format};
