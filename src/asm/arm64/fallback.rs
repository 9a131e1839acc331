//! What an instruction that is not modelled may do.

use super::{Arm64, resized};
use crate::asm::build::{address, apply, load};
use crate::asm::{Effect, Effects, Expr, Flags, Op, Operand, Register};
use crate::target::Isa;

/// Each that an operand names, at its full size if it is a vector register.
fn registers(operand: &Operand) -> impl Iterator<Item = Register> {
    operand.registers().map(|it| if it.id.is_vector() { resized(it, 16) } else { it })
}

impl Arm64<'_> {
    pub(super) fn fallback(self) -> Effects {
        let starts_with = |all: &[&str]| all.iter().any(|it| self.mnemonic.starts_with(it));
        let memory =
            self.memory().filter(|(_, memory)| memory.base.is_some() || starts_with(&["ld"]));
        let transferred = &self.operands[..memory.map_or(0, |(position, _)| position)];
        let bytes: usize =
            transferred.iter().flat_map(registers).map(|it| usize::from(it.bytes)).sum();
        let bytes = bytes.next_power_of_two().min(128) as u8;

        let mut inputs: Vec<Expr> =
            self.operands.iter().flat_map(registers).map(Expr::Register).collect();
        inputs.extend(memory.map(|(_, memory)| load(bytes, address(Isa::Arm64, memory, 8))));
        let value = |bytes| apply(Op::Unknown, bytes, inputs.clone());
        let set = |register: Register| Effect::Set(register, value(register.bytes));

        let written = if starts_with(&["stx", "stlx"]) {
            1
        } else if starts_with(&["st", "prf", "ptest", "ccm", "fccm", "cb", "tbz", "tbnz"]) {
            0
        } else {
            transferred.len().max(1)
        };
        let written = self.operands.iter().take(written);
        let written = written.filter(|operand| !matches!(operand, Operand::Predicate(_)));
        let mut effects: Effects = written.flat_map(registers).map(set).collect();
        if let Some((position, memory)) = memory {
            const ATOMIC: &[&str] =
                &["ldadd", "ldclr", "ldeor", "ldset", "ldsm", "ldum", "cas", "swp"];
            if starts_with(&["st"]) || starts_with(ATOMIC) {
                let address = address(Isa::Arm64, memory, 8);
                effects.push(Effect::Store { address, value: value(bytes) });
            }
            if memory.writes_back || position + 1 < self.operands.len() {
                effects.extend(memory.base.map(set));
            }
        }
        effects.push(Effect::Flags(Flags::Unknown, inputs.into()));
        effects
    }
}
