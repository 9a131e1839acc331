//! The real RyuJIT: reading its listings, explaining them, and driving an installed .NET for them.
//!
//! ```text
//! bridge ----> text -> parse -> annotate -> Listing
//! a file or pipe --^               ^-- the IL, if the bridge made the text
//! ```
//!
//! Knows nothing of the built-in compiler's back ends.

mod annotate;
mod parse;
#[cfg(test)]
mod tests;
mod transcript;

pub(crate) use transcript::Transcript;
