//! Machine instructions as typed values, and what each reads, writes and computes.
//!
//! [`Instruction`] is the syntax: a mnemonic and operands, whoever printed or decoded them.
//! [`effects`] is the meaning, as small expressions that are the same for every instruction set.
//! Knows nothing of .NET.

mod arm64;
mod build;
mod display;
mod evaluate;
mod flags;
mod instruction;
mod intrinsic;
mod model;
mod operand;
mod parse;
mod register;
mod sizes;
mod table;
#[cfg(test)]
mod tests;
mod x64;

pub(crate) use self::table::expand;
pub(crate) use flags::{Carry, Family, Flags, FlagsPurpose};
pub(crate) use instruction::{Control, Instruction};
pub(crate) use intrinsic::*;
pub(crate) use model::*;
pub(crate) use operand::*;
pub(crate) use parse::{Syntax, number, operands};
pub(crate) use register::Register;

use crate::target::Isa;

/// What an instruction does. All its expressions read the state from before it.
///
/// An instruction that is not modelled gives [`Op::Unknown`] to everything that it may write.
pub(crate) fn effects(isa: Isa, instruction: &Instruction) -> Effects {
    match isa {
        Isa::Arm64 => arm64::effects(instruction),
        Isa::X64 | Isa::X86 => x64::effects(isa, instruction),
    }
}
