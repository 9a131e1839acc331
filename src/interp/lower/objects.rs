//! Arrays, boxes, casts, tokens and typed references.

use super::Lowerer;
use super::memory::{Memory, accessors};
use super::stack::Place;
use crate::il::Handle;
use crate::interp::ir::Ir::{self, *};
use crate::target::Symbol;
use crate::target::object::TYPED_REFERENCE_TYPE;
use crate::types::{Storage, TypeId};

impl Lowerer<'_> {
    /// Emits an instruction that takes the top of the stack and a type.
    pub(super) fn apply_with_type(&mut self, opcode: Ir, ty: TypeId) {
        let [source] = self.pop_slots();
        self.produce_linked(opcode, &[source], Symbol::Type(ty));
    }

    pub(super) fn length(&mut self) {
        let [array] = self.pop_slots();
        self.produce(ldlen, &[array]);
        self.note_fit(Storage::I32);
    }

    pub(super) fn load_element(&mut self, ty: TypeId) {
        let (slots, storage) = (self.pop_slots::<2>(), self.types.storage(ty));
        self.produce(
            accessors(storage).load_element,
            &[&slots[..], &self.struct_size(ty)].concat(),
        );
        self.note_fit(storage);
    }

    pub(super) fn store_element(&mut self, ty: TypeId) {
        let value = self.pop();
        let value = self.for_memory(value, ty);
        self.stack.push(value);
        let operands = [&self.pop_slots::<3>()[..], &self.struct_size(ty)].concat();
        self.emit(accessors(self.types.storage(ty)).store_element, &operands);
    }

    pub(super) fn element_address(&mut self, ty: TypeId) {
        let [array, index] = self.pop_slots();
        match self.types.storage(ty) == Storage::Ref && !self.instruction().prefixes.readonly {
            true => self.produce_linked(ldelema_o, &[array, index], Symbol::Type(ty)),
            false => self.produce(ldelema, &[array, index, self.types.size_of(ty)]),
        }
    }

    pub(super) fn box_value(&mut self, ty: TypeId) {
        let value = self.pop();
        if !self.types.is_value_type(ty) {
            return self.push_as(value);
        }
        let value = self.for_memory(value, ty);
        self.stack.push(value);
        self.apply_with_type(box_vt, ty);
    }

    pub(super) fn unbox_any(&mut self, ty: TypeId) {
        if !self.types.is_value_type(ty) {
            return self.apply_with_type(castclass, ty);
        }
        if self.types.nullable_value(ty).is_some() {
            return self.apply_with_type(unbox_any, ty);
        }
        let ([boxed], home) = (self.pop_slots(), self.top());
        self.emit_linked(unbox, &[home, boxed], Symbol::Type(ty));
        self.load(Memory::Pointer(home, 0), ty);
    }

    pub(super) fn token(&mut self, handle: Handle) {
        let symbol = match handle {
            Handle::Type(ty) => Symbol::Type(ty),
            Handle::Method(method) => Symbol::Method(method),
            Handle::Field(field) => Symbol::Field(field),
        };
        self.produce_linked(ldtoken, &[], symbol);
    }

    pub(super) fn make_typed_reference(&mut self, ty: TypeId) {
        let pointer = self.pop();
        self.copy_to(pointer.home, pointer);
        self.emit_linked(ldtoken, &[pointer.home + TYPED_REFERENCE_TYPE as u32], Symbol::Type(ty));
        self.push_at(Place::Stack(pointer.home));
    }

    pub(super) fn typed_reference_type(&mut self) {
        let [reference] = self.pop_slots();
        self.produce(mov_i8, &[reference + TYPED_REFERENCE_TYPE as u32]);
    }
}
