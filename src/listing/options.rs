//! The choices that a listing is made and shown under.

use serde::Serialize;

/// How hard the compiler works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Opt {
    /// Locals stay in the frame, as in Tier-0 code.
    Min,
    /// Locals get registers, and the code is optimised.
    #[default]
    Full,
}

impl Opt {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Opt::Min => "min",
            Opt::Full => "full",
        }
    }
}

/// How much of each comment is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CommentLevel {
    /// None.
    Off,
    /// The label that fits beside the instruction.
    Short,
    /// The label and the explanation under it.
    #[default]
    Full,
}

/// Who made the machine code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Compiler {
    #[default]
    Builtin,
    RyuJit,
}

/// The most that RyuJIT may use of x64's extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum IsaLimit {
    Sse4,
    Avx2,
    Avx512,
}

impl IsaLimit {
    pub fn name(self) -> &'static str {
        match self {
            IsaLimit::Sse4 => "SSE4",
            IsaLimit::Avx2 => "AVX2",
            IsaLimit::Avx512 => "AVX-512",
        }
    }
}

/// A point in the compiler at which the trees can be shown. `--opt min` has only the first and
/// the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Phase {
    /// The IL as trees.
    Import,
    /// After inlining, devirtualisation and the copying of finally handlers.
    Inline,
    /// After small structs have become one local per field.
    Promote,
    /// After value numbering: constants, copies, common subexpressions and checks.
    Propagate,
    /// After loop inversion and hoisting.
    Loops,
    /// After dead stores are gone and single uses have been substituted.
    DeadCode,
    /// After conditional moves, tail calls and block layout.
    Layout,
    /// As the machine code was made from them: lowered, with registers.
    #[default]
    Lir,
}

impl Phase {
    /// The phases that the compiler goes through, in order.
    pub(crate) fn all(opt: Opt) -> &'static [Phase] {
        use Phase::*;
        match opt {
            Opt::Min => &[Import, Lir],
            Opt::Full => &[Import, Inline, Promote, Propagate, Loops, DeadCode, Layout, Lir],
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Phase::Import => "import",
            Phase::Inline => "inline",
            Phase::Promote => "promote",
            Phase::Propagate => "propagate",
            Phase::Loops => "loops",
            Phase::DeadCode => "dead-code",
            Phase::Layout => "layout",
            Phase::Lir => "lir",
        }
    }
}
