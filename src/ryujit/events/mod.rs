//! What a runtime says of its compilations: in events, and in the debug info in its memory.

mod cursor;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
pub(super) mod homes;
pub(super) mod inlinees;
#[cfg(any(target_os = "linux", windows))]
pub(super) mod journal;
pub(super) mod nettrace;
pub(super) mod profile;
pub(super) mod trace;

pub(super) use cursor::Cursor;
