//! Atomic operations, as ARMv8.0 has them: an exclusive load and store in a loop.

use super::assembler::{ADDRESS_SCRATCH, Assembler, VALUE_SCRATCH};
use super::encode::{Cond, integer, word};
use crate::il::intrinsics::Atomic;
use crate::jit::ir::Ty;
use crate::jit::machine::Address;
use crate::listing::comment::{ObjectNote, ThreadNote};
use crate::target::convention::Reg;

impl Assembler<'_, '_, '_> {
    pub(super) fn atomic(
        &mut self,
        op: Atomic,
        ty: Ty,
        dst: Reg,
        pointer: Reg,
        mut value: Reg,
        comparand: Option<Reg>,
    ) {
        let place = Address::at(pointer, 0).faulting();
        let again = self.emitter.new_label();
        let done = self.emitter.new_label();
        self.emitter.bind(again);
        self.emitter.touches(&place, ty);
        self.emit(match ty.scalar_size() {
            1 => word!(ldaxrb W(dst), [XSP(pointer)]),
            2 => word!(ldaxrh W(dst), [XSP(pointer)]),
            4 => word!(ldaxr W(dst), [XSP(pointer)]),
            _ => word!(ldaxr X(dst), [XSP(pointer)]),
        });
        if let Some(comparand) = comparand {
            self.emit(integer!(ty; cmp dst, comparand));
            self.emitter.jump(Cond::Ne.branch(), done);
        }
        if op == Atomic::Add {
            self.emit(integer!(ty; add VALUE_SCRATCH, dst, value));
            value = VALUE_SCRATCH;
        }
        let failed = ADDRESS_SCRATCH;
        self.emitter.touches(&place, ty);
        self.emit(match ty.scalar_size() {
            1 => word!(stlxrb W(failed), W(value), [XSP(pointer)]),
            2 => word!(stlxrh W(failed), W(value), [XSP(pointer)]),
            4 => word!(stlxr W(failed), W(value), [XSP(pointer)]),
            _ => word!(stlxr W(failed), X(value), [XSP(pointer)]),
        });
        self.emitter.note(|_| ObjectNote::Thread(ThreadNote::Retry));
        self.emitter.jump(word!(cbnz W(failed), 0), again);
        self.emitter.bind(done);
    }
}
