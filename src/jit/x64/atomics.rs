//! Locked instructions.

use iced_x86::Code::*;

use super::assembler::{Arg, Assembler, memory, register};
use crate::il::intrinsics::Atomic;
use crate::jit::ir::Ty;
use crate::jit::machine::{Address, VReg};
use crate::target::convention::x64::{RAX, RSP};

impl Assembler<'_, '_, '_> {
    pub(super) fn atomic(
        &mut self,
        op: Atomic,
        ty: Ty,
        dst: VReg,
        pointer: VReg,
        value: VReg,
        comparand: Option<VReg>,
    ) {
        // cmpxchg takes what it expects in rax, and leaves the old value there.
        let old = if comparand.is_some() { RAX } else { dst.reg() };
        self.set_up(ty.widened(), old, comparand.unwrap_or(value).reg());
        let codes = match op {
            Atomic::Exchange => [Xchg_rm8_r8, Xchg_rm16_r16, Xchg_rm32_r32, Xchg_rm64_r64],
            Atomic::Add => [Xadd_rm8_r8, Xadd_rm16_r16, Xadd_rm32_r32, Xadd_rm64_r64],
            Atomic::CompareExchange => {
                [Cmpxchg_rm8_r8, Cmpxchg_rm16_r16, Cmpxchg_rm32_r32, Cmpxchg_rm64_r64]
            }
        };
        let code = codes[ty.scalar_size().ilog2() as usize];
        let source = if comparand.is_some() { value.reg() } else { old };
        let place = self.address(Address::at(pointer, 0).faulting(), ty);
        let operands = [place, Arg::Reg(register(source, ty))];
        // xchg is locked without being asked.
        if op == Atomic::Exchange {
            self.emit(code, &operands);
        } else {
            self.emit_locked(code, &operands);
        }
        if ty.is_small() {
            let widen = if ty == Ty::UByte { Movzx_r32_rm8 } else { Movzx_r32_rm16 };
            let result = Arg::Reg(register(dst.reg(), Ty::Int));
            self.emit(widen, &[result, Arg::Reg(register(old, ty))]);
        } else {
            self.set_up(ty, dst.reg(), old);
        }
    }

    /// Any locked instruction is a full barrier, and this one is cheaper than `mfence`.
    pub(super) fn full_barrier(&mut self) {
        self.emit_locked(Or_rm32_imm8, &[memory(RSP, None, 0), Arg::Imm(0)]);
    }
}
