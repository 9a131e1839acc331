//! The choices that a listing is made and shown under.

use serde::Serialize;

/// The instruction set to compile for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Target {
    /// x64 with the System V calling convention.
    X64,
    /// ARM64 with the AAPCS64 calling convention.
    Arm64,
}

impl Default for Target {
    /// The host's instruction set.
    fn default() -> Self {
        if cfg!(target_arch = "aarch64") { Target::Arm64 } else { Target::X64 }
    }
}

impl Target {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Target::X64 => "x64",
            Target::Arm64 => "arm64",
        }
    }

    /// What begins a comment beside an instruction.
    pub(crate) fn comment_marker(self) -> &'static str {
        match self {
            Target::X64 => ";",
            Target::Arm64 => "//",
        }
    }
}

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
