//! The stages of tiered compilation.

use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tier {
    /// As RyuJIT's title spells it: `FullOpts`, `Instrumented Tier0`.
    pub title: Arc<str>,
    pub stage: Stage,
    /// Whether the code gathers a profile.
    pub is_instrumented: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stage {
    /// Unoptimised for good: debuggable code, or a method that is too large.
    MinOpts,
    /// Unoptimised until it proves hot.
    Tier0,
    /// Optimised, and entered in the middle of a loop that Tier-0 code began.
    Osr,
    /// Optimised after it proved hot.
    Tier1,
    /// Optimised from the first.
    FullOpts,
}

impl Stage {
    pub fn is_optimised(self) -> bool {
        !matches!(self, Stage::MinOpts | Stage::Tier0)
    }
}
