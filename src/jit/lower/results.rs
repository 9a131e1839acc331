//! Takes a call's result from its registers, and a promoted struct's fields straight from those.

use super::Lowering;
use super::calls::{Destination, piece_type};
use crate::jit::ir::{Arith, LocalId, Op, Ty};
use crate::jit::machine::{Inst, Operand, VReg};
use crate::listing::NodeId;
use crate::target::convention::{CallLayout, Returning};
use crate::types::Storage;

/// Part of a struct that a call has returned.
#[derive(Clone, Copy)]
pub(super) struct ResultPiece {
    of: LocalId,
    offset: u32,
    ty: Ty,
    register: VReg,
}

impl Lowering<'_, '_> {
    pub(super) fn take_result(&mut self, layout: &CallLayout, whole: Ty, destination: Destination) {
        let Returning::Registers(pieces) = &layout.result else { return };
        if let Destination::Pieces(_) = destination {
            self.result_pieces.clear();
        }
        for piece in pieces {
            let (ty, src) = (piece_type(self.graph.types, whole, piece), piece.reg.into());
            match destination {
                Destination::Unused => {}
                Destination::Register(dst) => _ = self.emit(Inst::Move { ty, dst, src }),
                Destination::Memory(address) => {
                    let address = address.plus(piece.offset as i32);
                    self.emit(Inst::Store { ty, address, src: Operand::Reg(src) });
                }
                Destination::Pieces(of) => {
                    let (ty, register) = (ty.widened(), self.fresh(ty));
                    self.emit(Inst::Move { ty, dst: register, src });
                    self.result_pieces.push(ResultPiece { of, offset: piece.offset, ty, register });
                }
            }
        }
    }

    pub(super) fn is_field_of_result(&self, node: NodeId) -> bool {
        matches!(self.graph[node].op, Op::LclFld(local, _) if self.graph[local].is_in_result_registers)
    }

    /// The step that completes the field in `dst`.
    pub(super) fn field_of_result(
        &mut self,
        local: LocalId,
        offset: u32,
        ty: Ty,
        dst: VReg,
    ) -> Inst {
        let holds_it = |it: &&ResultPiece| it.of == local && it.offset <= offset;
        let piece = *(self.result_pieces.iter().rfind(holds_it))
            .expect("a result's fields are read before the next such call returns");
        let mut src = piece.register;
        let integer = if piece.ty == Ty::Int { Ty::Int } else { Ty::Long };
        // The byte of an empty struct has no class, so it may come in a vector register too.
        if piece.ty.is_float() && (offset > piece.offset || ty.is_small()) {
            src = self.fresh(integer);
            self.emit(Inst::Move { ty: integer, dst: src, src: piece.register });
        }
        if offset > piece.offset {
            let distance = Operand::Imm(8 * (offset - piece.offset) as i32);
            src = self.calculate(Arith::Rsz, integer, src, distance);
        }
        if ty.is_small() {
            Inst::Convert { from: ty.storage(), to: Storage::I32, dst, src }
        } else {
            Inst::Move { ty, dst, src }
        }
    }
}
