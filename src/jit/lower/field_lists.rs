//! Passes or returns a promoted struct straight from the locals that hold its fields.

use super::Lowering;
use crate::jit::ir::{Arith, Ty};
use crate::jit::machine::{Address, Inst, Operand};
use crate::listing::NodeId;
use crate::target::convention::Piece;
use crate::types::Storage;

impl Lowering<'_, '_> {
    fn fields_of(&self, list: NodeId) -> Vec<(u32, Ty, NodeId)> {
        let scalars = self.graph.scalars(self.graph[list].ty).into_iter();
        scalars
            .zip(&self.graph[list].operands)
            .map(|((offset, ty), &field)| (offset, ty, field))
            .collect()
    }

    pub(super) fn store_fields(&mut self, list: NodeId, to: Address) {
        for (offset, ty, field) in self.fields_of(list) {
            let src = self.register_or_immediate(field);
            self.emit(Inst::Store { ty, address: to.plus(offset as i32), src });
        }
    }

    /// Fields that share a register are packed in an integer one first.
    pub(super) fn pack_fields(&mut self, list: NodeId, piece: &Piece) {
        let mut inside = self.fields_of(list);
        inside.retain(|field| (piece.offset..piece.offset + piece.size).contains(&field.0));
        if let [(offset, ty, field)] = inside[..]
            && offset == piece.offset
        {
            let src = self.value(field);
            self.emit(Inst::Move { ty: ty.widened(), dst: piece.reg.into(), src });
            return;
        }
        let mut packed = None;
        for (offset, ty, field) in inside {
            let (mut bits, wide) = (self.value(field), self.fresh(Ty::Long));
            if ty.is_float() {
                let src = std::mem::replace(&mut bits, self.fresh(Ty::Int));
                self.emit(Inst::Move { ty: Ty::Int, dst: bits, src });
            }
            let from = match ty.scalar_size() {
                1 => Storage::U8,
                2 => Storage::U16,
                _ => Storage::U32,
            };
            self.emit(Inst::Convert { from, to: Storage::I64, dst: wide, src: bits });
            let placed = match 8 * (offset - piece.offset) as i32 {
                0 => wide,
                distance => self.calculate(Arith::Lsh, Ty::Long, wide, Operand::Imm(distance)),
            };
            packed = Some(packed.map_or(placed, |low| {
                self.calculate(Arith::Or, Ty::Long, placed, Operand::Reg(low))
            }));
        }
        let src = packed.unwrap_or_else(|| self.constant(Ty::Long, 0));
        self.emit(Inst::Move { ty: Ty::Long, dst: piece.reg.into(), src });
    }
}
