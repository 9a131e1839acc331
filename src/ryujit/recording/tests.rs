//! The file and the counts, without a runtime.
