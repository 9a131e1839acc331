//! Loads and stores: plain ones, pairs, and those that order the accesses around them.

use super::assembler::Assembler;
use super::encode::{self, word};
use crate::jit::ir::Ty;
use crate::jit::machine::{Address, Inst, Manner, Operand};
use crate::target::convention::Reg;

macro_rules! pair {
    ($name:ident, $ty:expr, $first:expr, $second:expr, $base:expr, $offset:expr) => {
        if $ty == Ty::Simd16 {
            word!($name Q($first), Q($second), [XSP($base), $offset])
        } else {
            word!($name X($first), X($second), [XSP($base), $offset])
        }
    };
}

impl Assembler<'_, '_, '_> {
    pub(super) fn load_step(&mut self, ty: Ty, dst: Reg, address: Address) {
        if address.manner == Manner::Ordered {
            return self.acquire(ty, dst, address);
        }
        if let Some(&Inst::Load { ty: next_ty, dst: next, address: after }) = self.emitter.peek()
            && next_ty == ty
            && next.reg() != dst
            && let Some((base, offset)) = self.pair_at(ty, address, after)
        {
            self.emit(pair!(ldp, ty, dst, next.reg(), base, offset));
            return self.emitter.skip();
        }
        self.load(ty, dst, address);
    }

    pub(super) fn store_step(&mut self, ty: Ty, address: Address, src: Operand) {
        let src = self.in_register(ty, src);
        if address.manner == Manner::Ordered {
            return self.release(ty, src, address);
        }
        if let Some(&Inst::Store { ty: next_ty, address: after, src: Operand::Reg(next) }) =
            self.emitter.peek()
            && next_ty == ty
            && let Some((base, offset)) = self.pair_at(ty, address, after)
        {
            self.emit(pair!(stp, ty, src, next.reg(), base, offset));
            return self.emitter.skip();
        }
        let mode = self.mode(ty, address);
        self.emit(encode::store(ty, src, mode));
    }

    /// The base and the offset for one instruction that makes both accesses, which comes next.
    fn pair_at(&mut self, ty: Ty, first: Address, second: Address) -> Option<(Reg, i32)> {
        let size = ty.scalar_size() as i32;
        let are_neighbours = first.manner == Manner::Pairable && second == first.plus(size);
        if !are_neighbours || !matches!(ty, Ty::Simd16 | Ty::Long) || first.index.is_some() {
            return None;
        }
        let (base, offset) = self.base_and_offset(first)?;
        // The offset has seven bits, and counts in the size of one access.
        let fits = offset % size == 0 && (-64..64).contains(&(offset / size));
        fits.then(|| {
            self.emitter.touches(&first, ty);
            (base, offset)
        })
    }

    fn acquire(&mut self, ty: Ty, dst: Reg, address: Address) {
        let base = self.whole_address(ty, address);
        self.emit(match ty.scalar_size() {
            1 => word!(ldarb W(dst), [XSP(base)]),
            2 => word!(ldarh W(dst), [XSP(base)]),
            4 => word!(ldar W(dst), [XSP(base)]),
            _ => word!(ldar X(dst), [XSP(base)]),
        });
        match ty {
            Ty::Byte => self.emit(word!(sxtb W(dst), W(dst))),
            Ty::Short => self.emit(word!(sxth W(dst), W(dst))),
            _ => {}
        }
    }

    fn release(&mut self, ty: Ty, src: Reg, address: Address) {
        let base = self.whole_address(ty, address);
        self.emit(match ty.scalar_size() {
            1 => word!(stlrb W(src), [XSP(base)]),
            2 => word!(stlrh W(src), [XSP(base)]),
            4 => word!(stlr W(src), [XSP(base)]),
            _ => word!(stlr X(src), [XSP(base)]),
        });
    }
}
