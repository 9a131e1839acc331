//! Homes for the structs in the frame that the compiler reports none for.
//!
//! A callee's signature says what its argument points at. If the IL passes the address of a variable
//! there, the slot is that variable's. Otherwise it is a temporary, which gets a number.

use super::homes::layout_of;
use crate::explain::code::Code;
use crate::explain::flow::Slot;
use crate::explain::only;
use crate::explain::source::Il;
use crate::il::{Op, Var};
use crate::target::convention::{Location, Reg, Returning};
use crate::types::{MethodId, TypeId, TypeKind};

pub(super) struct Sighting {
    pub slot: Slot,
    pub ty: TypeId,
    pub var: Option<Var>,
}

/// The slots whose addresses a call is given.
pub(super) fn seen_at(code: &Code, il: &Il, call: usize, callee: MethodId) -> Vec<Sighting> {
    let types = il.types;
    let Some(layout) = layout_of(code, il, callee) else { return Vec::new() };
    let slot_in = |register: Reg| code.values().slot(code.flow.value(call, register));
    let instruction = &code.instructions[call];
    let statement = instruction
        .il_offset
        .filter(|_| instruction.inlinee.is_none())
        .and_then(|it| il.statement_at(it));
    let is_site = |&id: &_| matches!(il.op(id), Op::Call(it) if it.method == callee);
    let site = statement.and_then(|it| only(il.instructions_of(it).filter(is_site)));
    let mut seen = Vec::new();
    if let Returning::Buffer(register) = layout.result {
        seen.extend(slot_in(register).map(|slot| Sighting {
            slot,
            ty: types.signature(callee).result,
            var: None,
        }));
    }
    for (position, (passing, ty)) in
        layout.arguments.iter().zip(types.argument_types(callee)).enumerate()
    {
        let Location::Registers(pieces) = &passing.location else { continue };
        let ty = match *types.kind(ty) {
            TypeKind::ByRef(pointee) => pointee,
            _ if passing.by_reference => ty,
            _ => continue,
        };
        let var = match site.and_then(|it| il.operand(it, position)).map(|it| il.op(it)) {
            Some(&Op::AddressOf(var)) => Some(var).filter(|&it| il.body.var_type(it) == Some(ty)),
            _ => None,
        };
        seen.extend(pieces.first().and_then(|it| slot_in(it.reg)).map(|slot| Sighting {
            slot,
            ty,
            var,
        }));
    }
    seen
}
