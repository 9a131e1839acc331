//! A recording: its format, its file, and the listings that are made from it.

mod archive;
mod counts;
pub(crate) mod format;
mod listing;
mod names;
mod summary;
#[cfg(test)]
mod tests;

pub(crate) use archive::BadRecording;
pub(crate) use format::Recording;
pub(crate) use listing::Recorded;
pub(crate) use summary::Hotspot;
