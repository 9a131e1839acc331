//! What an instruction that is not modelled may do.

use super::{RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP, X64};
use crate::asm::build::{apply, load};
use crate::asm::{Effect, Effects, Expr, Flags, Memory, Op, Operand};
use crate::target::convention::Reg;

impl X64<'_> {
    pub(super) fn fallback(self) -> Effects {
        let pointer = self.pointer_bytes();
        let widest = self.operands.iter().filter_map(|it| Some(it.register()?.bytes)).max();
        let size = |memory: &Memory| memory.bytes.or(widest).unwrap_or(pointer);
        let implied = self.implied_registers().iter();
        let implied = implied.map(|&id| self.fixed(id, if id.is_vector() { 16 } else { pointer }));

        let mut inputs: Vec<Expr> = implied.clone().map(Expr::Register).collect();
        for operand in self.operands {
            inputs.extend(operand.register().map(Expr::Register));
            match operand {
                Operand::Masked(_, mask) => inputs.push(Expr::Register(mask.register)),
                Operand::Memory(memory) => {
                    inputs.push(load(size(memory), self.address(memory)));
                    inputs.extend(memory.mask.map(|mask| Expr::Register(mask.register)));
                }
                _ => {}
            }
        }
        let value = |bytes| apply(Op::Unknown, bytes, inputs.clone());

        let mut effects = Effects::new();
        for operand in self.operands.iter().take(self.written_operands()) {
            effects.extend(operand.register().map(|it| Effect::Set(it, value(it.bytes))));
            match operand {
                Operand::Memory(memory) if !self.mnemonic.contains("gather") => {
                    let address = self.address(memory);
                    effects.push(Effect::Store { address, value: value(size(memory)) });
                }
                _ => {}
            }
            // These clear their mask as they go.
            if let Operand::Masked(_, mask) | Operand::Memory(Memory { mask: Some(mask), .. }) =
                operand
                && (self.mnemonic.contains("gather") || self.mnemonic.contains("scatter"))
            {
                effects.push(Effect::Set(mask.register, value(mask.register.bytes)));
            }
        }
        if self.starts_with(&["movs", "stos"]) && widest.is_none()
            || self.mnemonic.contains("maskmovdq")
        {
            effects
                .push(Effect::Store { address: self.read_fixed(RDI, pointer), value: value(16) });
        }
        if self.starts_with(&["push", "enter"]) {
            // APX's `push2` takes two slots.
            let address = self.read_fixed(RSP, pointer).offset(-16);
            effects.push(Effect::Store { address, value: value(16) });
        }
        effects.extend(implied.map(|it| Effect::Set(it, value(it.bytes))));
        effects.push(Effect::Flags(Flags::Unknown, inputs.into()));
        effects
    }

    fn starts_with(self, beginnings: &[&str]) -> bool {
        beginnings.iter().any(|beginning| self.mnemonic.starts_with(beginning))
    }

    /// How many operands, from the first, it may write.
    fn written_operands(self) -> usize {
        if self.starts_with(&["push", "ccmp", "ctest", "fld", "fild", "call", "j"]) {
            0
        } else if self.mnemonic.contains("gather") {
            3
        } else if self.starts_with(&["xchg", "mulx", "pop2"]) || self.mnemonic.ends_with("xadd") {
            2
        } else {
            1
        }
    }

    /// The registers that it uses without naming them.
    fn implied_registers(self) -> &'static [Reg] {
        const XMM0: Reg = Reg::vector(0);
        let names_register = self.operands.iter().any(|it| it.register().is_some());
        match self.mnemonic {
            _ if self.starts_with(&["pcmpestr", "pcmpistr", "vpcmpestr", "vpcmpistr"]) => {
                &[RAX, RCX, RDX, XMM0]
            }
            _ if self.starts_with(&["cmpxchg", "mul", "imul", "div", "idiv"]) => &[RAX, RDX],
            _ if self.starts_with(&["push", "pop", "enter", "leave"]) => &[RSP, RBP],
            _ if self.starts_with(&["loop"]) => &[RCX],
            _ if self.starts_with(&["fld", "fild", "fst"]) => &[],
            // Such as `cpuid`, `rdtsc` and `scasb`.
            _ if !names_register => &[RAX, RCX, RDX, RBX, RSI, RDI],
            _ => &[],
        }
    }
}
