//! Instruction sets and systems, and the roles that each pair gives its registers.

use serde::{Deserialize, Serialize};

use super::convention::{AAPCS64, Convention, Reg, RegSet, WINDOWS_X64, x64};

/// The instruction set to compile for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Target {
    /// x64, which is also called AMD64 and x86-64.
    X64,
    /// ARM64, which is also called AArch64.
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
        Isa::from(self).name()
    }

    /// What begins a comment beside an instruction.
    pub(crate) fn comment_marker(self) -> &'static str {
        match self {
            Target::X64 => ";",
            Target::Arm64 => "//",
        }
    }
}

/// An instruction set whose listings can be read. That is one more than can be compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Isa {
    X64,
    X86,
    Arm64,
}

impl From<Target> for Isa {
    fn from(target: Target) -> Isa {
        match target {
            Target::X64 => Isa::X64,
            Target::Arm64 => Isa::Arm64,
        }
    }
}

impl Isa {
    pub fn name(self) -> &'static str {
        match self {
            Isa::X64 => "x64",
            Isa::X86 => "x86",
            Isa::Arm64 => "arm64",
        }
    }

    /// The size of a pointer.
    pub fn word(self) -> u8 {
        if self == Isa::X86 { 4 } else { 8 }
    }

    /// The target whose syntax its listings have.
    pub fn family(self) -> Target {
        if self == Isa::Arm64 { Target::Arm64 } else { Target::X64 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum System {
    /// RyuJIT says "Unix" for it.
    Linux,
    Windows,
    MacOs,
}

impl System {
    /// Any other Unix is taken for Linux.
    pub const HOST: System = if cfg!(windows) {
        System::Windows
    } else if cfg!(target_vendor = "apple") {
        System::MacOs
    } else {
        System::Linux
    };

    /// As `--os` spells it.
    pub const fn name(self) -> &'static str {
        match self {
            System::Linux => "linux",
            System::Windows => "windows",
            System::MacOs => "macos",
        }
    }
}

impl Default for System {
    fn default() -> Self {
        System::HOST
    }
}

/// What a method's code was made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Platform {
    pub isa: Isa,
    /// `None` if a listing does not say.
    pub system: Option<System>,
}

impl Default for Platform {
    fn default() -> Self {
        Platform::new(Target::default(), System::HOST)
    }
}

#[cfg(test)]
impl From<Target> for Platform {
    /// The same on every host.
    fn from(target: Target) -> Platform {
        Platform::new(target, System::Linux)
    }
}

impl Platform {
    pub fn new(target: Target, system: System) -> Platform {
        Platform { isa: target.into(), system: Some(system) }
    }

    /// The convention, if it is one by which arguments can be laid out.
    pub fn convention(self) -> Option<&'static Convention> {
        let system = self.system.filter(|_| self.isa != Isa::X86)?;
        Some(Convention::of(self.isa.family(), system))
    }

    /// The convention, or else one that has the same stack pointer, results and dispatch cell.
    fn family(self) -> &'static Convention {
        self.convention().unwrap_or(Convention::of(self.isa.family(), System::Linux))
    }

    pub fn stack_pointer(self) -> Reg {
        self.family().stack_pointer
    }

    pub fn frame_pointer(self) -> Reg {
        self.family().frame_pointer
    }

    /// Where an interface call passes its dispatch cell. x86 has it after the call instead.
    pub fn interface_cell(self) -> Option<Reg> {
        (self.isa != Isa::X86).then_some(self.family().interface_cell)
    }

    pub fn integer_results(self) -> &'static [Reg] {
        self.family().integer_results
    }

    pub fn float_results(self) -> &'static [Reg] {
        self.family().float_results
    }

    /// In order. Empty for x64 on an unknown system, since the systems differ.
    pub fn integer_arguments(self) -> &'static [Reg] {
        match self.isa {
            Isa::X86 => &[x64::RCX, x64::RDX],
            Isa::X64 if self.system.is_none() => &[],
            _ => self.family().integer_arguments,
        }
    }

    /// Where the write barrier takes the slot's address and the reference.
    pub fn barrier_arguments(self) -> Option<[Reg; 2]> {
        match self.isa {
            Isa::Arm64 => Some(AAPCS64.barrier_arguments),
            // x86 has a helper for each register that may hold the reference.
            Isa::X86 => None,
            Isa::X64 => self.integer_arguments().first_chunk().copied(),
        }
    }

    /// Where the barrier for a struct's copy takes its destination and its source, and steps both.
    pub fn copying_barrier_arguments(self) -> [Reg; 2] {
        if self.isa == Isa::Arm64 { [Reg(14), Reg(13)] } else { [x64::RDI, x64::RSI] }
    }

    /// What a write barrier may change. On x64 RyuJIT takes it for an ordinary call.
    pub fn barrier_clobbers(self) -> RegSet {
        match self.isa {
            Isa::Arm64 => AAPCS64.barrier_clobbers,
            _ => RegSet::span(Reg(0), Reg(31)).without(self.preserved()),
        }
    }

    /// What a call is sure to leave alone.
    pub fn preserved(self) -> RegSet {
        let saved = self.family().callee_saved.union(RegSet::of(&[self.stack_pointer()]));
        if self.isa == Isa::X86 { saved.union(RegSet::of(&[x64::RSI, x64::RDI])) } else { saved }
    }

    /// What a prolog may have to save: more than [`Self::preserved`] if the system is unknown.
    pub fn may_be_callee_saved(self) -> RegSet {
        match self.isa {
            Isa::Arm64 => self.preserved().union(RegSet::of(&[super::convention::arm64::LR])),
            Isa::X64 if self.system.is_none() => self.preserved().union(WINDOWS_X64.callee_saved),
            _ => self.preserved(),
        }
    }
}
