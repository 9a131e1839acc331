//! Loads and stores: through pointers, of fields and statics, and of array elements.

use super::Importer;
use crate::il::intrinsics::Intrinsic;
use crate::il::{self, StackType};
use crate::jit::ir::{Callee, Flags, Graph, Op, Ty};
use crate::listing::NodeId;
use crate::listing::comment::{CheckNote, HandleKind, ObjectNote, ZeroingNote};
use crate::target::{Helper, Symbol, object};
use crate::types::{FieldId, Storage, TypeId};

/// A `cpblk` or `initblk` of a constant size up to this is a struct copy, not a call.
const MAX_CONSTANT_BLOCK: i64 = 128;

impl Graph<'_> {
    /// The local, and the offset in it, that an access of `ty` at `address` stays inside.
    pub(in crate::jit) fn local_access(&self, address: NodeId, ty: Ty) -> Option<Op> {
        let Op::LclAddr(local, offset) = self[address].op else { return None };
        if offset == 0 && ty == self[local].ty {
            return Some(Op::LclVar(local));
        }
        let end = offset.checked_add(ty.size(self.types))?;
        (end <= self[local].ty.size(self.types)).then_some(Op::LclFld(local, offset))
    }

    /// Whether an address cannot be null, nor an offset from null.
    pub(in crate::jit) fn is_never_null(&self, address: NodeId) -> bool {
        match self[address].op {
            Op::LclAddr(..) | Op::Handle(_) | Op::IndexAddr(_) | Op::Box => true,
            Op::FieldAddr(..) => self.is_never_null(self.operand(address, 0)),
            Op::Call(call) => self[call].callee == Callee::Helper(Helper::ThreadStaticAddress),
            _ => false,
        }
    }
}

impl Importer<'_, '_> {
    fn access_flags(&self, address: NodeId) -> Flags {
        let mut flags = Flags::empty();
        flags.set(Flags::NON_FAULTING, self.graph.is_never_null(address));
        flags.set(Flags::VOLATILE, self.current().prefixes.volatile);
        flags.set(Flags::UNALIGNED, self.current().prefixes.unaligned);
        flags
    }

    fn local_access(&self, address: NodeId, ty: Ty) -> Option<Op> {
        self.graph.local_access(address, ty).filter(|_| !self.current().prefixes.volatile)
    }

    pub(super) fn load(&mut self, address: NodeId, ty: Ty) -> NodeId {
        let load = match self.local_access(address, ty) {
            Some(Op::LclVar(local)) => self.graph.load_local(local),
            Some(part) => self.graph.add(part, ty, &[]),
            None => {
                return self.graph.add_with(Op::Ind, ty, &[address], self.access_flags(address));
            }
        };
        self.graph.replace(address, load, "the local is read directly")
    }

    /// Appends the store. `value` may be wider than a small `ty`.
    pub(super) fn store(&mut self, address: NodeId, ty: Ty, value: NodeId) -> NodeId {
        let access = self.local_access(address, ty);
        let value = self
            .coerce(value, if matches!(access, Some(Op::LclVar(_))) { ty } else { ty.widened() });
        let store = match access {
            Some(Op::LclVar(local)) => self.graph.store_local(local, value),
            Some(Op::LclFld(local, offset)) => {
                self.graph.add(Op::StoreLclFld(local, offset), ty, &[value])
            }
            _ => {
                self.graph.add_with(Op::StoreInd, ty, &[address, value], self.access_flags(address))
            }
        };
        if access.is_some() {
            self.graph.replace(address, store, "the local is written directly");
        }
        self.append(store);
        store
    }

    pub(super) fn load_indirect(&mut self, ty: TypeId) {
        let address = self.pop_address();
        let load = self.load(address, Ty::of(self.types, ty));
        self.push(load);
    }

    pub(super) fn store_indirect(&mut self, ty: TypeId) {
        let (value, address) = (self.pop(), self.pop_address());
        self.store(address, Ty::of(self.types, ty), value);
    }

    pub(super) fn init_object(&mut self, ty: TypeId) {
        let address = self.pop_address();
        self.zero(address, ty);
    }

    pub(super) fn zero(&mut self, address: NodeId, ty: TypeId) {
        let kind = Ty::of(self.types, ty);
        let zero = self.graph.zero_of(kind);
        let store = self.store(address, kind, zero);
        if kind.is_aggregate() {
            self.graph.note(store, |graph| ZeroingNote::Struct {
                ty: graph.types.name(ty).clone(),
                bytes: graph.types.size_of(ty),
            });
        }
    }

    pub(super) fn block_operation(&mut self, helper: Helper) {
        let size = self.pop();
        let is_copy = helper == Helper::MemCopy;
        let source = self.pop_as(if is_copy { Ty::Long } else { Ty::Int });
        let destination = self.pop_address();
        let constant =
            self.graph.as_int(size).filter(|size| (1..=MAX_CONSTANT_BLOCK).contains(size));
        if let Some(bytes) = constant.filter(|_| is_copy || self.graph.as_int(source) == Some(0)) {
            let block = Ty::Block(bytes as u32);
            let value = if is_copy { self.load(source, block) } else { source };
            let store = self.store(destination, block, value);
            self.graph.replace(size, store, "a constant size is part of the block store");
            return;
        }
        let size = self.unsigned_native(size);
        let call = self.helper(helper, Ty::Void, &[destination, source, size]);
        self.append(call);
    }

    fn unsigned_native(&mut self, value: NodeId) -> NodeId {
        match self.graph[value].ty.is_wide() {
            true => value,
            false => self.graph.cast(value, Ty::Long, true),
        }
    }

    pub(super) fn local_alloc(&mut self) {
        let size = self.pop();
        let size = self.unsigned_native(size);
        self.push_with(|graph| graph.add(Op::LclHeap, Ty::Long, &[size]));
        // It moves the stack pointer, so it must not run among the arguments of a call.
        self.spill(0, "holds the address of a localloc buffer");
    }

    fn note_field(&mut self, node: NodeId, id: FieldId) {
        self.graph.note(node, |graph| {
            let (types, field) = (graph.types, graph.types.field_name(id).clone());
            let owner = types.field(id).owner;
            match types.field(id).def {
                Some(_) => ObjectNote::Field {
                    field,
                    offset: types.field_offset(id) as i32,
                    in_object: !types.is_value_type(owner),
                },
                None => ObjectNote::UnknownField { field },
            }
        });
    }

    /// Checks the receiver, `depth` places below the top, for null.
    fn null_check(&mut self, depth: usize) {
        if !self.graph.is_never_null(self.stack[self.stack.len() - 1 - depth]) {
            let receiver = self.stabilise(depth, "holds a pointer that is checked for null");
            let copy = self.reuse(receiver);
            let pointer = self.coerce(copy, Ty::Long);
            let check = self.graph.add(Op::NullCheck, Ty::Void, &[pointer]);
            self.append(check);
        }
    }

    /// An access far from a null pointer could land on mapped memory.
    fn null_check_if_far(&mut self, field: FieldId, depth: usize) {
        if i64::from(self.types.field_offset(field)) >= object::NULL_AREA / 2 {
            self.null_check(depth);
        }
    }

    fn offset_by_field(&mut self, base: NodeId, field: FieldId) -> NodeId {
        let offset = self.types.field_offset(field);
        if let Op::LclAddr(local, start) = self.graph[base].op {
            let address =
                self.graph.add(Op::LclAddr(local, start.saturating_add(offset)), Ty::ByRef, &[]);
            return self.graph.replace(
                base,
                address,
                "the field's offset is added at compile time",
            );
        }
        let ty = if self.graph[base].ty.is_gc() { Ty::ByRef } else { Ty::Long };
        self.graph.add(Op::FieldAddr(field, offset), ty, &[base])
    }

    pub(super) fn load_field(&mut self, field: FieldId) {
        if self.types.field(field).is_static() {
            self.pop_unused();
            return self.load_static(field);
        }
        let receiver = self.stack[self.stack.len() - 1];
        // The indexer reads the field, and its check must see the same value that `Length` gives.
        if self.graph[receiver].ty == Ty::Ref
            && self.is_intrinsic_field(field, Intrinsic::StringLength)
        {
            let string = self.pop_address();
            let length = self.array_length(string, true);
            return self.push(length);
        }
        let base = if self.graph[receiver].ty.is_aggregate() {
            self.pop_struct_address()
        } else {
            self.null_check_if_far(field, 0);
            self.pop_address()
        };
        let address = self.offset_by_field(base, field);
        let load = self.load(address, Ty::of(self.types, self.types.field(field).ty));
        self.note_field(load, field);
        self.push(load);
    }

    /// For reading a part of it at once, which does not count as taking a local's address.
    pub(super) fn pop_struct_address(&mut self) -> NodeId {
        let value = self.stack[self.stack.len() - 1];
        let (local, offset) = match self.graph[value].op {
            Op::Ind => {
                self.pop();
                let address = self.graph.operand(value, 0);
                return self.graph.replace(value, address, "only one field of the struct is read");
            }
            Op::LclVar(local) => (local, 0),
            Op::LclFld(local, offset) => (local, offset),
            _ => (self.spill(self.stack.len() - 1, "holds a struct that a field is read from"), 0),
        };
        let value = self.pop();
        let address = self.graph.add(Op::LclAddr(local, offset), Ty::ByRef, &[]);
        self.graph.replace(value, address, "only one field of the struct is read")
    }

    pub(super) fn store_field(&mut self, field: FieldId) {
        if self.types.field(field).is_static() {
            self.store_static(field);
            return self.pop_unused();
        }
        self.null_check_if_far(field, 1);
        let (value, base) = (self.pop(), self.pop_address());
        let address = self.offset_by_field(base, field);
        let store = self.store(address, Ty::of(self.types, self.types.field(field).ty), value);
        self.note_field(store, field);
    }

    pub(super) fn field_address(&mut self, field: FieldId) {
        let address = if self.types.field(field).is_static() {
            self.pop_unused();
            self.static_address(field)
        } else {
            // A load that follows at once faults in its place.
            match self.peek() {
                Some(&il::Op::LoadField(inner)) if !self.types.field(inner).is_static() => {
                    self.null_check_if_far(field, 0);
                }
                _ => self.null_check(0),
            }
            let base = self.pop_address();
            let address = self.offset_by_field(base, field);
            self.note_field(address, field);
            address
        };
        self.push(address);
    }

    pub(super) fn static_address(&mut self, field: FieldId) -> NodeId {
        self.check_class(self.types.field(field).owner);
        if self.types.is_thread_static(field) {
            let handle = self.handle(Symbol::Field(field), HandleKind::Field);
            let address = self.helper(Helper::ThreadStaticAddress, Ty::ByRef, &[handle]);
            return self.graph.note(address, |graph| ObjectNote::ThreadStatic {
                field: graph.types.field_name(field).clone(),
            });
        }
        let address = self.graph.add(Op::Handle(Symbol::Static(field)), Ty::Long, &[]);
        self.graph.note(address, |graph| ObjectNote::Static {
            field: graph.types.field_name(field).clone(),
        })
    }

    pub(super) fn load_static(&mut self, field: FieldId) {
        if self.is_intrinsic_field(field, Intrinsic::IsLittleEndian) {
            return self.push_with(|graph| graph.int(Ty::Int, 1));
        }
        let address = self.static_address(field);
        let load = self.load(address, Ty::of(self.types, self.types.field(field).ty));
        self.push(load);
    }

    pub(super) fn store_static(&mut self, field: FieldId) {
        let address = self.static_address(field);
        let value = self.pop();
        self.store(address, Ty::of(self.types, self.types.field(field).ty), value);
    }

    pub(super) fn array_length(&mut self, array: NodeId, of_string: bool) -> NodeId {
        let length = self.graph.add(Op::ArrLength, Ty::Int, &[array]);
        self.graph.note(length, |_| ObjectNote::Length { of_string })
    }

    pub(super) fn length(&mut self) {
        let array = self.pop();
        let length = self.array_length(array, false);
        self.push_with(|graph| graph.cast(length, Ty::Long, true));
    }

    fn bounds_check(&mut self, index: NodeId, length: NodeId) {
        let (check, block) =
            (self.graph.add(Op::BoundsCheck, Ty::Void, &[index, length]), self.block);
        self.graph.note(check, |graph| CheckNote::Bounds {
            index: graph.describe_index(index, block),
            array: graph.describe_measured(length),
        });
        self.append(check);
    }

    pub(super) fn check_bounds(&mut self) {
        let (length, index) = (self.pop(), self.pop());
        self.bounds_check(index, length);
    }

    /// Checks the index of an access whose array and index lie under `above` other values.
    fn check_index(&mut self, above: usize) {
        let array = self.stabilise(above + 1, "holds the array of a checked access");
        let index = self.stabilise(above, "holds the index of a checked access");
        let (index, array) = (self.reuse(index), self.reuse(array));
        let length = self.graph.add(Op::ArrLength, Ty::Int, &[array]);
        self.bounds_check(index, length);
    }

    fn pop_element_address(&mut self, element: TypeId) -> NodeId {
        let (index, array) = (self.pop(), self.pop());
        let size = self.types.size_of(element);
        let address = self.graph.add(Op::IndexAddr(size), Ty::ByRef, &[array, index]);
        self.graph.note(address, |_| ObjectNote::Element { size })
    }

    pub(super) fn load_element(&mut self, element: TypeId) {
        self.check_index(0);
        let address = self.pop_element_address(element);
        let load = self.load(address, Ty::of(self.types, element));
        self.push(load);
    }

    /// Whether the array, `depth` places below the top, cannot be one of a more derived element.
    fn is_exact_array(&self, depth: usize) -> bool {
        self.optimise
            && matches!(self.stack_type(depth), Some(StackType::Object(array)) if self.types.is_exact(array))
    }

    pub(super) fn store_element(&mut self, element: TypeId) {
        let needs_type_check = self.types.storage(element) == Storage::Ref
            && match (self.stack_type(0), self.stack_type(2)) {
                (Some(StackType::Null), _) => false,
                (Some(StackType::Object(value)), Some(StackType::Object(array))) => {
                    !self.is_exact_array(2) || self.types.element(array) != Some(value)
                }
                _ => true,
            };
        if needs_type_check {
            let (value, index, array) = (self.pop_address(), self.pop_as(Ty::Long), self.pop());
            let call = self.helper(Helper::ArrayStore, Ty::Void, &[array, index, value]);
            self.graph.note(call, |_| ObjectNote::ArrayStore);
            return self.append(call);
        }
        self.check_index(1);
        let value = self.pop();
        let address = self.pop_element_address(element);
        self.store(address, Ty::of(self.types, element), value);
    }

    pub(super) fn element_address(&mut self, element: TypeId) {
        let exact = self.is_exact_array(1) && self.types.is_exact(element);
        let address = if self.types.storage(element) != Storage::Ref
            || self.current().prefixes.readonly
            || exact
        {
            self.check_index(0);
            self.pop_element_address(element)
        } else {
            let (index, array) = (self.pop_as(Ty::Long), self.pop());
            let handle = self.type_handle(element);
            let call = self.helper(Helper::ElementAddress, Ty::ByRef, &[array, index, handle]);
            self.graph.note(call, |graph| ObjectNote::ElementAddress {
                element: graph.types.name(element).clone(),
            })
        };
        self.push(address);
    }
}
