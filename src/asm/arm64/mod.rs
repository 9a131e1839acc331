//! What the instructions of ARM64 do.

mod fallback;
mod float;
mod integer;
mod memory;
mod shuffles;
mod vector;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::build::{address, constant, unknown};
use super::{Effect, Effects, Expr, Instruction, Operand, Register, table};
use crate::target::Isa;

/// Gives `None` for operands that it does not expect.
type Rule = fn(Arm64) -> Option<Effects>;

/// Many mnemonics have a rule in both tables.
pub(super) static SCALAR_RULES: LazyLock<FxHashMap<String, Rule>> =
    LazyLock::new(|| table::by_mnemonic(&[integer::RULES, memory::RULES, float::RULES]));
pub(super) static VECTOR_RULES: LazyLock<FxHashMap<String, Rule>> =
    LazyLock::new(|| table::by_mnemonic(&[vector::RULES, shuffles::RULES]));

pub(super) fn effects(instruction: &Instruction) -> Effects {
    let it = Arm64 { mnemonic: &instruction.mnemonic, operands: &instruction.operands };
    let by = |rules: &FxHashMap<String, Rule>| rules.get(it.mnemonic).and_then(|rule| rule(it));
    let modelled = if it.is_scalable() {
        None
    } else if it.has_lanes() {
        by(&VECTOR_RULES)
    } else {
        // A vector instruction may have a form with one lane.
        by(&SCALAR_RULES).or_else(|| by(&VECTOR_RULES))
    };
    let modelled = modelled.filter(|effects| effects.iter().all(Effect::is_well_sized));
    modelled.unwrap_or_else(|| it.fallback())
}

/// The instruction that is being modelled.
#[derive(Clone, Copy)]
pub(super) struct Arm64<'a> {
    mnemonic: &'a str,
    operands: &'a [Operand],
}

fn resized(register: Register, bytes: u8) -> Register {
    Register::of(Isa::Arm64, register.id, bytes)
}

impl Arm64<'_> {
    /// Whether it is SVE's, whose vectors have a size that the code does not show.
    fn is_scalable(self) -> bool {
        self.operands.iter().filter_map(Operand::register).any(|it| it.name.starts_with(['z', 'p']))
    }

    fn has_lanes(self) -> bool {
        self.operands.iter().any(|it| {
            matches!(it, Operand::Vector { .. } | Operand::Element { .. } | Operand::List { .. })
        })
    }

    fn takes(self, count: usize) -> Option<Self> {
        (self.operands.len() == count).then_some(self)
    }

    fn register(self, position: usize) -> Option<Register> {
        self.operands.get(position)?.register()
    }

    fn immediate(self, position: usize) -> Option<i64> {
        match self.operands.get(position)? {
            Operand::Immediate(value) => Some(*value),
            _ => None,
        }
    }

    fn condition(self, position: usize) -> Option<Expr> {
        match self.operands.get(position)? {
            Operand::Condition(condition) => Some(Expr::Condition(*condition)),
            _ => None,
        }
    }

    /// The size of a scalar register.
    fn size(self, position: usize) -> Option<u8> {
        match self.operands.get(position)? {
            Operand::Register(Register { bytes, .. }) | Operand::Zero { bytes } => Some(*bytes),
            _ => None,
        }
    }

    /// A scalar operand at the size that the instruction reads, which is not always the size of the
    /// name that RyuJIT prints.
    fn read(self, position: usize, bytes: u8) -> Option<Expr> {
        Some(match self.operands.get(position)? {
            Operand::Register(register) => Expr::Register(resized(*register, bytes)),
            Operand::Zero { .. } => constant(bytes, 0),
            Operand::Immediate(value) if bytes <= 8 => constant(bytes, *value),
            Operand::Label(label) => Expr::Label(*label),
            // What a relocation or `adr` refers to.
            Operand::Memory(memory) if memory.base.is_none() => address(Isa::Arm64, memory, bytes),
            Operand::Symbol(_) | Operand::Skip(_) => unknown(bytes),
            _ => return None,
        })
    }

    /// A scalar register at the size of its name.
    fn whole(self, position: usize) -> Option<Expr> {
        self.read(position, self.size(position)?)
    }

    /// The effects of giving a value to a register, which are none for the zero register.
    fn write(self, position: usize, value: Expr) -> Option<Effects> {
        match self.operands.get(position)? {
            Operand::Register(register) => Some(smallvec![Effect::Set(*register, value)]),
            Operand::Vector { register, .. } => {
                Some(smallvec![Effect::Set(resized(*register, register.bytes), value)])
            }
            Operand::Zero { .. } => Some(Effects::new()),
            _ => None,
        }
    }

    fn gives(self, value: Expr) -> Option<Effects> {
        self.write(0, value)
    }
}
