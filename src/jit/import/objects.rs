//! Allocation, boxing, casts, handles and static constructors.

use super::Importer;
use crate::il::Handle;
use crate::jit::ir::{Arith, Call, Callee, Flags, Graph, LocalId, Op, Role, Ty};
use crate::listing::NodeId;
use crate::listing::comment::{HandleKind, ObjectNote};
use crate::metadata::Primitive;
use crate::target::{Helper, Symbol, object};
use crate::types::{MethodId, MethodSource, Storage, TypeId};

/// The header before an object, and the least that an allocation takes.
const OBJECT_HEADER: u32 = 8;
const MIN_OBJECT_SIZE: u32 = 24;

impl Graph<'_> {
    pub(in crate::jit) fn zero_of(&mut self, ty: Ty) -> NodeId {
        match ty {
            Ty::Float | Ty::Double => self.float(ty, 0.0),
            _ if ty.is_aggregate() => self.int(Ty::Int, 0),
            _ => self.int(ty.widened(), 0),
        }
    }
}

impl Importer<'_, '_> {
    pub(super) fn helper(&mut self, helper: Helper, ty: Ty, arguments: &[NodeId]) -> NodeId {
        self.graph.call(Call::to(Callee::Helper(helper)), ty, arguments)
    }

    pub(super) fn handle(&mut self, symbol: Symbol, kind: HandleKind) -> NodeId {
        let node = self.graph.add(Op::Handle(symbol), Ty::Long, &[]);
        self.graph.note(node, |graph| {
            let name = match symbol {
                Symbol::Type(ty) => graph.types.name(ty).clone(),
                Symbol::Method(method) | Symbol::EntryPoint(method) => {
                    graph.types.method_name(method).clone()
                }
                Symbol::Field(field) => graph.types.field_name(field).clone(),
                _ => "".into(),
            };
            ObjectNote::Handle { kind, name }
        })
    }

    pub(super) fn type_handle(&mut self, ty: TypeId) -> NodeId {
        self.handle(Symbol::Type(ty), HandleKind::Type)
    }

    /// Whether entering this method has already run its own class's static constructor.
    fn triggers_own_class(&self) -> bool {
        let (types, method) = (self.types, self.types.method(self.body.method));
        let is_trigger = !types.signature(self.body.method).has_this
            || &*method.name == ".ctor"
            || types.is_value_type(method.owner);
        &*method.name == ".cctor" || is_trigger && !types.is_before_field_init(method.owner)
    }

    pub(super) fn check_own_class(&mut self) {
        let method = self.types.method(self.body.method);
        let is_own_code =
            matches!(method.source, MethodSource::Defined(_)) && &*method.name != ".cctor";
        if is_own_code && self.triggers_own_class() {
            self.init_class(method.owner);
        }
    }

    pub(super) fn check_class(&mut self, class: TypeId) {
        if class != self.types.method(self.body.method).owner || !self.triggers_own_class() {
            self.init_class(class);
        }
    }

    fn init_class(&mut self, class: TypeId) {
        if self.types.static_constructor(class).is_some() {
            let check = self.graph.add(Op::InitClass(class), Ty::Void, &[]);
            self.append(check);
        }
    }

    /// Allocates an object into a new temporary.
    fn allocate(&mut self, class: TypeId, note: impl FnOnce(&Graph) -> ObjectNote) -> LocalId {
        let handle = self.type_handle(class);
        let call = self.helper(Helper::NewObject, Ty::Ref, &[handle]);
        self.graph.note(call, note);
        let temp = self.graph.temp(Ty::Ref, "holds a new object");
        let store = self.graph.store_local(temp, call);
        self.append(store);
        temp
    }

    pub(super) fn new_object(&mut self, constructor: MethodId) {
        let (types, method) = (self.types, self.types.method(constructor));
        let (class, signature) = (method.owner, types.signature(constructor));
        if let MethodSource::Array(_) = method.source {
            return self.new_multi_array(class, signature.params.len());
        }
        // A string's size depends on the arguments, so a static method makes it.
        if types.as_primitive(class) == Some(Primitive::String) {
            let mut makers = types.methods_named(class, "Ctor");
            if let Some(maker) =
                makers.find(|&maker| types.signature(maker).params == signature.params)
            {
                return self.call_direct(maker, None);
            }
        }
        let (temp, this) = if types.is_value_type(class) {
            let temp = self.graph.temp(Ty::of(types, class), "holds a new struct");
            let address = self.graph.add(Op::LclAddr(temp, 0), Ty::ByRef, &[]);
            self.zero(address, class);
            (temp, self.local_address(temp))
        } else {
            let temp = self.allocate(class, |graph| {
                let size = (graph.types.layout(class).size + OBJECT_HEADER).next_multiple_of(8);
                let known = graph.types.ancestry(class).all(|ty| !graph.types.is_unresolved(ty));
                let bytes = known.then_some(size.max(MIN_OBJECT_SIZE));
                ObjectNote::NewObject { class: graph.types.name(class).clone(), bytes }
            });
            (temp, self.graph.load_local(temp))
        };
        self.call_direct(constructor, Some(this));
        if types.returns_value(signature) {
            self.pop_unused();
        }
        // Nothing else has the temporary's address, so it cannot change from here on.
        self.push_with(|graph| graph.load_local(temp));
    }

    fn note_array(&mut self, call: NodeId, array: TypeId) {
        self.graph
            .note(call, |graph| ObjectNote::NewArray { array: graph.types.name(array).clone() });
        self.push(call);
    }

    pub(super) fn new_array(&mut self, element: TypeId) {
        let (array, length) = (self.types.vector_of(element), self.pop_as(Ty::Long));
        let helper = match self.types.storage(element) {
            Storage::Ref => Helper::NewReferenceArray,
            _ => Helper::NewValueArray,
        };
        let handle = self.type_handle(array);
        let call = self.helper(helper, Ty::Ref, &[handle, length]);
        self.note_array(call, array);
    }

    fn new_multi_array(&mut self, array: TypeId, count: usize) {
        self.spill_effects(self.stack.len());
        let bounds =
            self.graph.temp(Ty::Block(4 * count.max(1) as u32), "holds a new array's bounds");
        for index in (0..count as u32).rev() {
            let value = self.pop_as(Ty::Int);
            let store = self.graph.add(Op::StoreLclFld(bounds, 4 * index), Ty::Int, &[value]);
            self.append(store);
        }
        let arguments = [
            self.type_handle(array),
            self.graph.int(Ty::Int, count as i64),
            self.local_address(bounds),
        ];
        let call = self.helper(Helper::NewMultiArray, Ty::Ref, &arguments);
        self.note_array(call, array);
        self.spill(self.stack.len() - 1, "holds a new object");
    }

    pub(super) fn box_value(&mut self, ty: TypeId) {
        let types = self.types;
        let note = |graph: &Graph| ObjectNote::Box { ty: graph.types.name(ty).clone() };
        if types.nullable_value(ty).is_some() {
            let value = self.pop_to_local("holds a Nullable that is boxed");
            let arguments = [self.type_handle(ty), self.local_address(value)];
            let call = self.helper(Helper::BoxNullable, Ty::Ref, &arguments);
            self.graph.note(call, note);
            return self.push(call);
        }
        let boxed = self.allocate(ty, note);
        let value = self.pop();
        let object = self.graph.load_local(boxed);
        let offset = self.graph.int(Ty::Long, object::BOX_VALUE.into());
        let address = self.graph.add(Op::Binary(Arith::Add), Ty::ByRef, &[object, offset]);
        let store = self.store(address, Ty::of(types, ty), value);
        self.graph[store].flags |= Flags::NON_FAULTING;
        self.graph.note(store, |graph| ObjectNote::BoxedValue { ty: graph.types.name(ty).clone() });
        self.push_with(|graph| {
            let object = graph.load_local(boxed);
            graph.add(Op::Box, Ty::Ref, &[object])
        });
    }

    pub(super) fn unbox(&mut self, ty: TypeId) {
        let (object, handle) = (self.pop(), self.type_handle(ty));
        let note = |graph: &Graph| ObjectNote::Unbox { ty: graph.types.name(ty).clone() };
        if self.types.nullable_value(ty).is_none() {
            let call = self.helper(Helper::Unbox, Ty::ByRef, &[handle, object]);
            self.graph.note(call, note);
            return self.push(call);
        }
        let result = self.graph.temp(Ty::Struct(ty), "holds an unboxed Nullable");
        let address = self.local_address(result);
        let call = self.helper(Helper::UnboxNullable, Ty::Void, &[address, handle, object]);
        self.append(call);
        let address = self.local_address(result);
        self.push(address);
    }

    pub(super) fn cast(&mut self, ty: TypeId, throws: bool) {
        let types = self.types;
        let ty = types.nullable_value(ty).unwrap_or(ty);
        let may_vary = !types.type_arguments(ty).is_empty()
            && (types.is_interface(ty) || types.is_delegate(ty));
        let [test, cast] = match () {
            () if types.element(ty).is_some() => [Helper::IsInstanceOfArray, Helper::CastToArray],
            () if may_vary || types.is_unresolved(ty) => {
                [Helper::IsInstanceOfAny, Helper::CastToAny]
            }
            () if types.is_interface(ty) => {
                [Helper::IsInstanceOfInterface, Helper::CastToInterface]
            }
            () => [Helper::IsInstanceOfClass, Helper::CastToClass],
        };
        let (object, handle) = (self.pop(), self.type_handle(ty));
        let call = self.helper(if throws { cast } else { test }, Ty::Ref, &[handle, object]);
        self.graph
            .note(call, |graph| ObjectNote::Cast { ty: graph.types.name(ty).clone(), throws });
        self.push(call);
    }

    /// Pushes the struct that the current instruction gives, made of these eight-byte fields.
    fn push_struct(&mut self, fields: &[NodeId]) {
        let ty = self.current().pushed.map_or(Ty::Long, Ty::of_stack);
        let temp = self.graph.temp(ty, "wraps a handle in its struct");
        for (offset, &value) in (0..).step_by(8).zip(fields) {
            let store =
                self.graph.add(Op::StoreLclFld(temp, offset), self.graph[value].ty, &[value]);
            self.append(store);
        }
        self.push_with(|graph| graph.load_local(temp));
    }

    pub(super) fn token(&mut self, token: Handle) {
        let handle = match token {
            Handle::Type(ty) if self.type_of(ty) => return,
            Handle::Type(ty) => self.type_handle(ty),
            Handle::Method(method) => self.handle(Symbol::Method(method), HandleKind::Method),
            Handle::Field(field) => self.handle(Symbol::Field(field), HandleKind::Field),
        };
        self.push_struct(&[handle]);
    }

    pub(super) fn make_typed_ref(&mut self, ty: TypeId) {
        let fields = [self.pop_address(), self.type_handle(ty)];
        self.push_struct(&fields);
    }

    fn typed_ref_part(&mut self, reference: LocalId, offset: i32, ty: Ty) -> NodeId {
        self.graph.add(Op::LclFld(reference, offset as u32), ty, &[])
    }

    pub(super) fn typed_ref_value(&mut self, ty: TypeId) {
        let reference = self.pop_to_local("holds a typedref");
        let arguments = [
            self.type_handle(ty),
            self.typed_ref_part(reference, 0, Ty::ByRef),
            self.typed_ref_part(reference, object::TYPED_REFERENCE_TYPE, Ty::Long),
        ];
        let call = self.helper(Helper::GetRefAny, Ty::ByRef, &arguments);
        self.graph
            .note(call, |graph| ObjectNote::TypedRefValue { ty: graph.types.name(ty).clone() });
        self.push(call);
    }

    pub(super) fn typed_ref_type(&mut self) {
        let reference = self.pop_to_local("holds a typedref");
        let handle = self.typed_ref_part(reference, object::TYPED_REFERENCE_TYPE, Ty::Long);
        self.push_struct(&[handle]);
    }

    pub(super) fn arg_list(&mut self) {
        let cookie = self.graph.local_ids().find(|&id| self.graph[id].role == Role::VarargCookie);
        let address = self.local_address(cookie.expect("arglist is valid only in a vararg method"));
        self.push_struct(&[address]);
    }
}
