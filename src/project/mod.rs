//! An opened input: its methods, their listings and its faults. The CLI and the TUI use only this.

mod options;

pub use options::{Core, Input, LoadFailure, LoadOptions, MethodSummary, ViewOptions};
