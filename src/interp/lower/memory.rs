//! Variables, fields, and loads and stores through pointers.

use super::stack::{Place, Value, widening};
use super::{Lowerer, halves};
use crate::il::{Body, Op, StackType, Var};
use crate::interp::code::{FrameLayout, is_in_filter};
use crate::interp::ir::Ir::{self, *};
use crate::target::Symbol;
use crate::types::{FieldId, Storage, TypeId};

/// The slots of the variables whose address is taken, or that a filter uses. Such a variable is
/// kept as memory would hold it; any other is kept as the evaluation stack would.
pub(super) fn exposed_variables(body: &Body, layout: &FrameLayout) -> Vec<u32> {
    let exposed = body.reachable().filter_map(|(id, instruction)| match instruction.op {
        Op::AddressOf(var) => Some(var),
        Op::Load(var) | Op::Store(var) if is_in_filter(body, id) => Some(var),
        _ => None,
    });
    let mut slots: Vec<_> = exposed.map(|var| layout.variable(var)).collect();
    slots.sort_unstable();
    slots
}

/// The opcodes that read and write one kind of value.
pub(super) struct Accessors {
    load_field: Ir,
    store_field: Ir,
    pub load_element: Ir,
    pub store_element: Ir,
    /// Those for a static field, if there are any.
    statics: Option<(Ir, Ir)>,
}

pub(super) fn accessors(storage: Storage) -> Accessors {
    let (load_field, store_field, load_element, store_element, statics) = match storage {
        Storage::I8 => (ldfld_i1, stfld_i1, ldelem_i1, stelem_i1, None),
        Storage::U8 => (ldfld_u1, stfld_i1, ldelem_u1, stelem_i1, None),
        Storage::I16 => (ldfld_i2, stfld_i2, ldelem_i2, stelem_i2, None),
        Storage::U16 => (ldfld_u2, stfld_i2, ldelem_u2, stelem_i2, None),
        Storage::I32 | Storage::U32 => {
            (ldfld_i4, stfld_i4, ldelem_i4, stelem_i4, Some((ldsfld_i4, stsfld_i4)))
        }
        Storage::F32 => (ldfld_r4, stfld_r4, ldelem_r4, stelem_r4, None),
        Storage::F64 => (ldfld_r8, stfld_r8, ldelem_r8, stelem_r8, Some((ldsfld_r8, stsfld_r8))),
        Storage::Ref => (ldfld_o, stfld_o, ldelem_o, stelem_o, Some((ldsfld_o, stsfld_o))),
        Storage::Struct => (ldfld_vt, stfld_vt, ldelem_vt, stelem_vt, None),
        _ => (ldfld_i8, stfld_i8, ldelem_i8, stelem_i8, Some((ldsfld_i8, stsfld_i8))),
    };
    Accessors { load_field, store_field, load_element, store_element, statics }
}

#[derive(Clone, Copy)]
pub(super) enum Memory {
    Frame(u32),
    /// At an offset from the pointer in a slot.
    Pointer(u32, u32),
}

impl Memory {
    pub fn plus(self, bytes: u32) -> Memory {
        match self {
            Memory::Frame(slot) => Memory::Frame(slot + bytes),
            Memory::Pointer(pointer, offset) => Memory::Pointer(pointer, offset + bytes),
        }
    }
}

impl Lowerer<'_> {
    /// The slot and the storage of a variable that is not exposed.
    pub(super) fn plain_variable(&self, var: Var) -> Option<(u32, Storage)> {
        let slot = self.layout.variable(var);
        self.exposed
            .binary_search(&slot)
            .is_err()
            .then(|| (slot, self.types.storage(self.type_of(var))))
    }

    fn type_of(&self, var: Var) -> TypeId {
        self.body.var_type(var).expect("the analysis refuses a bad index")
    }

    fn variable_memory(&self, var: Var) -> Memory {
        match is_in_filter(self.body, self.at) {
            true => Memory::Pointer(self.layout.parent, self.layout.variable(var)),
            false => Memory::Frame(self.layout.variable(var)),
        }
    }

    pub(super) fn load_variable(&mut self, var: Var) {
        let ty = self.type_of(var);
        let Some((slot, storage)) = self.plain_variable(var) else {
            return self.load(self.variable_memory(var), ty);
        };
        self.push_typed(StackType::of(self.types, ty), Place::Variable { slot, is_exposed: false });
        self.note_fit(storage);
    }

    pub(super) fn store_variable(&mut self, var: Var) {
        let (value, ty) = (self.pop(), self.type_of(var));
        let Some((start, storage)) = self.plain_variable(var) else {
            return self.store(self.variable_memory(var), ty, value);
        };
        let (value, extent) = (self.coerce(value, ty), start..start + self.types.size_of(ty));
        self.settle(
            |place| matches!(place, Place::Variable { slot, .. } if extent.contains(&slot)),
        );
        if storage == Storage::Struct {
            self.save_variable(start, extent.len() as u32);
        }
        self.move_to(start, value);
    }

    pub(super) fn variable_address(&mut self, var: Var) {
        match self.variable_memory(var) {
            Memory::Frame(slot) => drop(self.push_at(Place::Address(slot))),
            Memory::Pointer(parent, slot) => self.produce(add_i8_nk, &[parent, slot]),
        }
    }

    /// The last operand of a `_vt` instruction; nothing for any other.
    pub(super) fn struct_size(&self, ty: TypeId) -> Vec<u32> {
        Vec::from_iter((self.types.storage(ty) == Storage::Struct).then(|| self.types.size_of(ty)))
    }

    pub(super) fn load(&mut self, memory: Memory, ty: TypeId) {
        let (storage, home) = (self.types.storage(ty), self.top());
        let mut place = Place::Stack(home);
        match (memory, widening(storage)) {
            (Memory::Frame(slot), None) => place = Place::Variable { slot, is_exposed: true },
            (Memory::Frame(slot), Some(widen)) => self.emit(widen, &[home, slot]),
            (Memory::Pointer(pointer, offset), _) => {
                let operands = [vec![home, pointer, offset], self.struct_size(ty)].concat();
                self.emit(accessors(storage).load_field, &operands);
            }
        }
        self.push_typed(StackType::of(self.types, ty), place);
        self.note_fit(storage);
    }

    /// A value that is about to be written to memory, which truncates integers by itself.
    pub(super) fn for_memory(&mut self, value: Value, ty: TypeId) -> Value {
        self.settle_exposed();
        if value.ty.is_float() { self.coerce(value, ty) } else { value }
    }

    pub(super) fn store(&mut self, memory: Memory, ty: TypeId, value: Value) {
        let (storage, value) = (self.types.storage(ty), self.for_memory(value, ty));
        if let Memory::Frame(slot) = memory {
            self.save_variable(slot, self.types.size_of(ty));
        }
        match memory {
            Memory::Frame(slot) if widening(storage).is_none() => self.move_to(slot, value),
            Memory::Frame(slot) => {
                let (opcode, source) = (
                    [mov_b1, mov_b2, mov_b4][self.types.size_of(ty) as usize / 2],
                    self.slot(value),
                );
                self.emit(opcode, &[slot, source]);
            }
            Memory::Pointer(pointer, offset) => {
                let operands =
                    [vec![pointer, offset, self.slot(value)], self.struct_size(ty)].concat();
                self.emit(accessors(storage).store_field, &operands);
            }
        }
    }

    pub(super) fn memory_at(&mut self, pointer: Value, offset: u32) -> Memory {
        match pointer.place {
            Place::Address(slot) => Memory::Frame(slot + offset),
            _ => Memory::Pointer(self.slot(pointer), offset),
        }
    }

    pub(super) fn load_through(&mut self, offset: u32, ty: TypeId) {
        let pointer = self.pop();
        let memory = self.memory_at(pointer, offset);
        self.load(memory, ty);
    }

    pub(super) fn store_through(&mut self, offset: u32, ty: TypeId) {
        let (value, pointer) = (self.pop(), self.pop());
        let memory = self.memory_at(pointer, offset);
        self.store(memory, ty, value);
    }

    pub(super) fn init_object(&mut self, ty: TypeId) {
        let (pointer, size) = (self.pop(), self.types.size_of(ty));
        self.settle_exposed();
        match self.memory_at(pointer, 0) {
            Memory::Frame(slot) => {
                self.save_variable(slot, size);
                self.emit(zero_vt, &[slot, size]);
            }
            Memory::Pointer(pointer, _) => self.emit(initobj, &[pointer, size]),
        }
    }

    pub(super) fn copy_object(&mut self, ty: TypeId) {
        self.push_typed(StackType::Int32, Place::Constant(self.types.size_of(ty).into()));
        self.block_operation(cpblk);
    }

    pub(super) fn block_operation(&mut self, opcode: Ir) {
        let size = self.pop();
        let size = self.zero_extend(size);
        self.stack.push(size);
        self.settle_exposed();
        self.consume::<3>(opcode);
    }

    /// Whether calling this method is what makes its class's static constructor run.
    pub(super) fn entry_initializes_class(&self) -> bool {
        let (types, method) = (self.types, self.types.method(self.body.method));
        let is_first_use = !types.signature(self.body.method).has_this
            || &*method.name == ".ctor"
            || types.is_value_type(method.owner)
            || types.is_interface(method.owner);
        is_first_use && &*method.name != ".cctor" && !types.is_before_field_init(method.owner)
    }

    pub(super) fn initialize_class(&mut self, ty: TypeId) {
        if self.types.static_constructor(ty).is_some() && !self.linker.is_initialized(ty) {
            self.settle_exposed();
            self.emit_linked(init_class, &[], Symbol::Type(ty));
        }
    }

    /// Whether the instruction uses static storage. If so, makes that ready.
    fn prepare_static(&mut self, id: FieldId) -> bool {
        let (field, method) = (self.types.field(id), self.types.method(self.body.method));
        let is_static = field.is_static() || !self.has_receiver();
        let is_done = method.owner == field.owner
            && (&*method.name == ".cctor" || self.entry_initializes_class());
        if is_static && !is_done {
            self.initialize_class(field.owner);
        }
        is_static
    }

    fn has_receiver(&self) -> bool {
        matches!(self.instruction().op, Op::LoadField(_) | Op::StoreField(_) | Op::FieldAddress(_))
    }

    /// `ldfld` and its kin may name a static field, and then ignore their receiver.
    fn drop_receiver(&mut self) {
        if self.has_receiver() {
            self.pop();
        }
    }

    pub(super) fn load_field(&mut self, field: FieldId) {
        let ty = self.types.field(field).ty;
        if self.prepare_static(field) {
            self.drop_receiver();
            if let Some((load, _)) = accessors(self.types.storage(ty)).statics {
                return self.produce_linked(load, &[], Symbol::Static(field));
            }
            self.emit_linked(ldsflda, &[self.top()], Symbol::Static(field));
            return self.load(Memory::Pointer(self.top(), 0), ty);
        }
        let (offset, holder) = (self.types.field_offset(field), self.pop());
        if !holder.ty.is_struct() {
            self.stack.push(holder);
            return self.load_through(offset, ty);
        }
        let slot = self.slot(holder) + offset;
        // The last instruction may have made the whole struct, which must not go where a field does.
        self.last_result = None;
        self.load(Memory::Frame(slot), ty);
        let mut loaded = self.pop();
        match (holder.place, loaded.place) {
            (Place::Variable { is_exposed, .. }, Place::Variable { .. }) => {
                loaded.place = Place::Variable { slot, is_exposed };
            }
            _ => {
                self.copy_to(loaded.home, loaded);
                loaded.place = Place::Stack(loaded.home);
            }
        }
        self.stack.push(loaded);
    }

    pub(super) fn store_field(&mut self, field: FieldId) {
        let ty = self.types.field(field).ty;
        if !self.prepare_static(field) {
            return self.store_through(self.types.field_offset(field), ty);
        }
        let (scratch, value) = (self.top(), self.pop());
        self.drop_receiver();
        match accessors(self.types.storage(ty)).statics {
            Some((_, store)) => {
                let (value, [low, high]) = (
                    self.for_memory(value, ty),
                    halves(self.linker.address(Symbol::Static(field))),
                );
                let source = self.slot(value);
                self.emit(store, &[low, high, source]);
            }
            None => {
                self.emit_linked(ldsflda, &[scratch], Symbol::Static(field));
                self.store(Memory::Pointer(scratch, 0), ty, value);
            }
        }
    }

    pub(super) fn field_address(&mut self, field: FieldId) {
        if self.prepare_static(field) {
            self.drop_receiver();
            return self.produce_linked(ldsflda, &[], Symbol::Static(field));
        }
        let holder = self.pop();
        match self.memory_at(holder, self.types.field_offset(field)) {
            Memory::Frame(slot) => drop(self.push_at(Place::Address(slot))),
            Memory::Pointer(pointer, offset) => self.produce(ldflda, &[pointer, offset]),
        }
    }
}
