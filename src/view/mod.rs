//! Listings as they are shown and compared: the linked document, text, JSON, pages, differences and checks.
//!
//! Knows nothing of the terminal, or of where a listing came from.

pub(crate) mod checks;
pub(crate) mod diff;
pub(crate) mod document;
mod edits;
pub(crate) mod frame;
mod glossary;
pub(crate) mod html;
mod json;
mod markdown;
mod masked;
pub(crate) mod names;
mod output;
mod text;
mod transcript;

pub(crate) use json::JSON_SCHEMA;
pub(crate) use output::{Format, Output};
pub use text::Section;
pub(crate) use transcript::Transcript;
#[cfg(any(test, fuzzing))]
pub(crate) use transcript::annotated;
