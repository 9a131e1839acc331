//! Listings as they are shown and compared: text, JSON, differences and checks.
//!
//! Knows nothing of the terminal, or of where a listing came from.

pub(crate) mod checks;
mod diff;
mod json;
mod text;
mod transcript;

pub(crate) use json::JSON_SCHEMA;
pub use text::Section;
pub(crate) use transcript::annotated;
