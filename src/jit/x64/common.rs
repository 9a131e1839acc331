//! The commonest instructions, which have one form each. They are half of all code, and iced's
//! general encoder takes ten times as long over them.

use crate::target::convention::Reg;

const REX: u8 = 0x40;
const WIDE: u8 = 0x08;

/// At most a REX prefix, an opcode and one more byte.
pub(super) struct Short {
    bytes: [u8; 3],
    length: usize,
}

impl Short {
    /// A REX prefix that says nothing is left out.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[usize::from(self.bytes[0] == REX)..self.length]
    }
}

/// The bit of the register's number that goes in the prefix, and the three that do not.
fn split(reg: Reg) -> (u8, u8) {
    (reg.number() >> 3, reg.number() & 7)
}

/// `mov` between integer registers.
pub(super) fn copy(is_wide: bool, dst: Reg, src: Reg) -> Short {
    let ((dst_high, dst), (src_high, src)) = (split(dst), split(src));
    let prefix = REX | if is_wide { WIDE } else { 0 } | dst_high << 2 | src_high;
    Short { bytes: [prefix, 0x8B, 0xC0 | dst << 3 | src], length: 3 }
}

pub(super) fn push(reg: Reg) -> Short {
    let (high, low) = split(reg);
    Short { bytes: [REX | high, 0x50 | low, 0], length: 2 }
}

pub(super) fn pop(reg: Reg) -> Short {
    let (high, low) = split(reg);
    Short { bytes: [REX | high, 0x58 | low, 0], length: 2 }
}

/// `mov dst, 0` with all 64 bits of the zero, from the third byte on.
pub(super) fn load_absolute(dst: Reg) -> [u8; 10] {
    let (high, low) = split(dst);
    [REX | WIDE | high, 0xB8 | low, 0, 0, 0, 0, 0, 0, 0, 0]
}

/// `call` of the next instruction. The distance begins at the second byte.
pub(super) const CALL_RELATIVE: [u8; 5] = [0xE8, 0, 0, 0, 0];
/// `call [rip]`. The distance begins at the third byte.
pub(super) const CALL_CELL: [u8; 6] = [0xFF, 0x15, 0, 0, 0, 0];

#[cfg(test)]
mod tests {
    use iced_x86::Code::*;
    use iced_x86::{Encoder, IcedError, Instruction, MemoryOperand, Register};

    use super::*;
    use crate::jit::ir::Ty;
    use crate::jit::x64::assembler::register;

    /// As if it ended at address zero.
    fn assert_encodes(bytes: &[u8], instruction: Result<Instruction, IcedError>) {
        let mut encoder = Encoder::new(64);
        encoder.encode(&instruction.unwrap(), (bytes.len() as u64).wrapping_neg()).unwrap();
        assert_eq!(bytes, encoder.take_buffer());
    }

    #[test]
    fn agrees_with_iced_on_every_register() {
        for reg in (0..16).map(Reg) {
            let wide = register(reg, Ty::Long);
            assert_encodes(push(reg).bytes(), Instruction::with1(Push_r64, wide));
            assert_encodes(pop(reg).bytes(), Instruction::with1(Pop_r64, wide));
            assert_encodes(&load_absolute(reg), Instruction::with2(Mov_r64_imm64, wide, 0i64));
            for src in (0..16).map(Reg) {
                for (ty, code) in [(Ty::Int, Mov_r32_rm32), (Ty::Long, Mov_r64_rm64)] {
                    let general = Instruction::with2(code, register(reg, ty), register(src, ty));
                    assert_encodes(copy(ty.is_wide(), reg, src).bytes(), general);
                }
            }
        }
        let cell = MemoryOperand::with_base_displ(Register::RIP, 0);
        assert_encodes(&CALL_CELL, Instruction::with1(Call_rm64, cell));
        assert_encodes(&CALL_RELATIVE, Instruction::with_branch(Call_rel32_64, 0));
    }
}
