//! Methods and fields, each as a member of one instance of its type.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use elsa::FrozenVec;
use rustc_hash::FxHashMap;

use super::{Context, Def, FieldId, MethodId, Storage, TypeId, TypeKind, Types};
use crate::metadata::{
    CallingConvention, MethodSig, PInvokeRow, Primitive, Table, Token, TypeSig, flags,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    /// `this` is not among `params`.
    pub has_this: bool,
    pub convention: CallingConvention,
    pub result: TypeId,
    pub params: Vec<TypeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MethodSource {
    Defined(Def),
    /// A member that the runtime gives every array type.
    Array(ArrayAccessor),
    /// No assembly defines it. This is the member reference that asked for it.
    Unresolved(Def),
    /// Made by [`Types::declare_stub`]; its maker holds its body.
    Stub,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ArrayAccessor {
    Get,
    Set,
    Address,
    /// Takes a length, or a lower bound and a length, for each dimension.
    Constructor {
        arguments: u32,
    },
}

pub(crate) struct Method {
    pub owner: TypeId,
    pub source: MethodSource,
    /// Its own type arguments. Empty for a generic method that is not yet instantiated.
    pub arguments: Box<[TypeId]>,
    pub name: Arc<str>,
    /// [`flags::method`] bits.
    pub flags: u16,
    /// [`flags::method_impl`] bits.
    pub impl_flags: u16,
    signature: OnceCell<Signature>,
    pub(super) full_name: OnceCell<Arc<str>>,
}

impl Method {
    pub fn def(&self) -> Option<Def> {
        match self.source {
            MethodSource::Defined(def) => Some(def),
            _ => None,
        }
    }

    pub fn is_unresolved(&self) -> bool {
        matches!(self.source, MethodSource::Unresolved(_))
    }

    pub fn is_virtual(&self) -> bool {
        self.flags & flags::method::VIRTUAL != 0
    }

    pub fn is_final(&self) -> bool {
        self.flags & flags::method::FINAL != 0
    }

    pub fn is_abstract(&self) -> bool {
        self.flags & flags::method::ABSTRACT != 0
    }

    pub fn is_internal_call(&self) -> bool {
        self.impl_flags & flags::method_impl::INTERNAL_CALL != 0
    }

    /// Declared `runtime managed`, as the members of a delegate are.
    pub fn is_runtime_provided(&self) -> bool {
        self.impl_flags & flags::method_impl::CODE_TYPE_MASK == flags::method_impl::RUNTIME
    }
}

pub(crate) struct Field {
    pub owner: TypeId,
    /// `None` if no assembly defines it.
    pub def: Option<Def>,
    pub name: Arc<str>,
    pub ty: TypeId,
    /// [`flags::field`] bits.
    pub flags: u16,
    /// Its place among the fields of the owner's layout. Set when that is made.
    pub(super) position: Cell<Option<u32>>,
    pub(super) full_name: OnceCell<Arc<str>>,
}

impl Field {
    pub fn is_static(&self) -> bool {
        self.flags & flags::field::STATIC != 0
    }

    pub fn is_literal(&self) -> bool {
        self.flags & flags::field::LITERAL != 0
    }
}

type MethodKey = (TypeId, MethodSource, Box<[TypeId]>);

#[derive(Default)]
pub(super) struct Members {
    methods: FrozenVec<Box<Method>>,
    method_ids: RefCell<FxHashMap<MethodKey, MethodId>>,
    fields: FrozenVec<Box<Field>>,
    field_ids: RefCell<FxHashMap<(TypeId, Token), FieldId>>,
}

impl Types {
    pub fn method(&self, method: MethodId) -> &Method {
        &self.members.methods[method.index()]
    }

    pub fn field(&self, field: FieldId) -> &Field {
        &self.members.fields[field.index()]
    }

    /// The method that row `token` of `owner`'s module defines.
    pub fn method_of(&self, owner: TypeId, token: Token) -> MethodId {
        let module = self.type_context(owner).module;
        self.intern_method((owner, MethodSource::Defined(Def { module, token }), Box::default()))
    }

    pub fn instantiate(&self, generic: MethodId, arguments: &[TypeId]) -> MethodId {
        let generic = self.method(generic);
        self.intern_method((generic.owner, generic.source, arguments.into()))
    }

    pub(super) fn unresolved_method(&self, owner: TypeId, reference: Def) -> MethodId {
        self.intern_method((owner, MethodSource::Unresolved(reference), Box::default()))
    }

    pub(super) fn find_array_accessor(
        &self,
        array: TypeId,
        name: &str,
        arguments: usize,
    ) -> Option<MethodId> {
        self.element(array)?;
        let accessor = match name {
            "Get" => ArrayAccessor::Get,
            "Set" => ArrayAccessor::Set,
            "Address" => ArrayAccessor::Address,
            ".ctor" => ArrayAccessor::Constructor { arguments: arguments as u32 },
            _ => return None,
        };
        Some(self.intern_method((array, MethodSource::Array(accessor), Box::default())))
    }

    /// A new method that is in no image.
    pub fn declare_stub(&self, owner: TypeId, name: &str, signature: Signature) -> MethodId {
        let id = self.add_method((owner, MethodSource::Stub, Box::default()), name, 0, 0);
        self.method(id).signature.get_or_init(|| signature);
        id
    }

    fn intern_method(&self, key: MethodKey) -> MethodId {
        if let Some(&id) = self.members.method_ids.borrow().get(&key) {
            return id;
        }
        let (name, flags, impl_flags) = match key.1 {
            MethodSource::Defined(def) => {
                let row = self.image(def.module).method(def.token);
                (row.name, row.flags, row.impl_flags)
            }
            MethodSource::Unresolved(def) => {
                (self.image(def.module).member_ref(def.token).name, 0, 0)
            }
            MethodSource::Array(ArrayAccessor::Get) => ("Get", 0, 0),
            MethodSource::Array(ArrayAccessor::Set) => ("Set", 0, 0),
            MethodSource::Array(ArrayAccessor::Address) => ("Address", 0, 0),
            MethodSource::Array(ArrayAccessor::Constructor { .. }) => (".ctor", 0, 0),
            MethodSource::Stub => ("IL_STUB", 0, 0),
        };
        let id = self.add_method(key.clone(), name, flags, impl_flags);
        self.members.method_ids.borrow_mut().insert(key, id);
        id
    }

    fn add_method(&self, key: MethodKey, name: &str, flags: u16, impl_flags: u16) -> MethodId {
        let (owner, source, arguments) = key;
        let name = name.into();
        let method = Method {
            owner,
            source,
            arguments,
            name,
            flags,
            impl_flags,
            signature: OnceCell::new(),
            full_name: OnceCell::new(),
        };
        self.members.methods.push(Box::new(method));
        MethodId(self.members.methods.len() as u32 - 1)
    }

    /// With the type arguments of the method and of its owner put in.
    pub fn signature(&self, id: MethodId) -> &Signature {
        let method = self.method(id);
        method.signature.get_or_init(|| {
            let (module, blob) = match method.source {
                MethodSource::Array(accessor) => {
                    return self.array_signature(method.owner, accessor);
                }
                MethodSource::Defined(Def { module, token }) => {
                    (module, self.image(module).method_signature(token))
                }
                MethodSource::Unresolved(Def { module, token }) => {
                    (module, self.image(module).member_ref(token).signature)
                }
                MethodSource::Stub => (Types::MAIN, &[][..]),
            };
            match MethodSig::decode(blob) {
                Ok(raw) => {
                    self.resolve_signature(&raw, Context { module, ..self.method_context(id) })
                }
                Err(error) => Signature {
                    has_this: false,
                    convention: CallingConvention::Managed,
                    result: self.invalid(error),
                    params: Vec::new(),
                },
            }
        })
    }

    fn array_signature(&self, array: TypeId, accessor: ArrayAccessor) -> Signature {
        let (element, rank) = match *self.kind(array) {
            TypeKind::Array { element, rank } => (element, rank),
            _ => (self.element(array).unwrap_or(array), 1),
        };
        let integers = |count: u32| vec![self.primitive(Primitive::Int32); count as usize];
        let void = self.primitive(Primitive::Void);
        let (result, params) = match accessor {
            ArrayAccessor::Get => (element, integers(rank)),
            ArrayAccessor::Set => (void, [integers(rank), vec![element]].concat()),
            ArrayAccessor::Address => (self.byref_to(element), integers(rank)),
            ArrayAccessor::Constructor { arguments } => (void, integers(arguments)),
        };
        Signature { has_this: true, convention: CallingConvention::Managed, result, params }
    }

    /// The type of `this` in an instance method of `owner`.
    pub fn this_type(&self, owner: TypeId) -> TypeId {
        if self.is_value_type(owner) { self.byref_to(owner) } else { owner }
    }

    /// The types of a method's arguments, `this` first.
    pub fn argument_types(&self, method: MethodId) -> Vec<TypeId> {
        let signature = self.signature(method);
        let this = signature.has_this.then(|| self.this_type(self.method(method).owner));
        let mut arguments = Vec::with_capacity(signature.params.len() + 1);
        arguments.extend(this);
        arguments.extend_from_slice(&signature.params);
        arguments
    }

    /// The name of an argument, counted as `ldarg` does.
    pub fn argument_name(&self, method: MethodId, index: usize) -> Option<&str> {
        let sequence = index + 1 - usize::from(self.signature(method).has_this);
        if sequence == 0 {
            return Some("this");
        }
        let def = self.method(method).def()?;
        self.image(def.module).parameter_name(def.token, sequence as u32)
    }

    pub fn returns_value(&self, signature: &Signature) -> bool {
        self.storage(signature.result) != Storage::Void
    }

    /// For an async method that the runtime itself suspends and resumes, what its IL returns: not
    /// the task that the signature names but that task's result, which may be void.
    pub fn runtime_async_result(&self, method: MethodId) -> Option<TypeId> {
        if self.method(method).impl_flags & flags::method_impl::ASYNC == 0 {
            return None;
        }
        let task = self.signature(method).result;
        let name = match self.kind(task) {
            TypeKind::Named { def, .. } => self.definition_name(*def),
            TypeKind::Unresolved { name, .. } => name.to_string(),
            _ => return None,
        };
        match name.strip_prefix("System.Threading.Tasks.")? {
            "Task" | "ValueTask" => Some(self.primitive(Primitive::Void)),
            "Task`1" | "ValueTask`1" => self.type_arguments(task).first().copied(),
            _ => None,
        }
    }

    pub fn pinvoke(&self, method: MethodId) -> Option<PInvokeRow<'_>> {
        let method = self.method(method);
        let def = method.def().filter(|_| method.flags & flags::method::PINVOKE != 0)?;
        self.image(def.module).pinvoke(def.token)
    }

    pub fn method_has_attribute(&self, method: MethodId, attribute: &str) -> bool {
        let def = self.method(method).def();
        def.is_some_and(|def| self.image(def.module).attribute(def.token, attribute).is_some())
    }

    /// The methods that `owner` itself declares with this name.
    pub fn methods_named<'a>(
        &'a self,
        owner: TypeId,
        name: &'a str,
    ) -> impl Iterator<Item = MethodId> {
        let named = move |def| self.members_named(def, Table::MethodDef, name);
        self.def(owner).into_iter().flat_map(named).map(move |token| self.method_of(owner, token))
    }

    pub fn static_constructor(&self, ty: TypeId) -> Option<MethodId> {
        *self.entry(ty).static_constructor.get_or_init(|| self.methods_named(ty, ".cctor").next())
    }

    pub fn is_thread_static(&self, field: FieldId) -> bool {
        self.field(field).def.is_some_and(|def| {
            self.image(def.module).attribute(def.token, "ThreadStaticAttribute").is_some()
        })
    }

    /// The field that row `token` of `owner`'s module defines.
    pub fn field_of(&self, owner: TypeId, token: Token) -> FieldId {
        if let Some(&id) = self.members.field_ids.borrow().get(&(owner, token)) {
            return id;
        }
        let context = self.type_context(owner);
        let row = self.image(context.module).field(token);
        let ty = match TypeSig::decode_field(row.signature) {
            Ok(signature) => self.resolve_sig(&signature, context),
            Err(error) => self.invalid(error),
        };
        let def = Some(Def { module: context.module, token });
        let id = self.add_field(owner, def, row.name.into(), ty, row.flags);
        self.members.field_ids.borrow_mut().insert((owner, token), id);
        id
    }

    pub(super) fn unresolved_field(&self, owner: TypeId, name: Arc<str>, ty: TypeId) -> FieldId {
        self.add_field(owner, None, name, ty, 0)
    }

    fn add_field(
        &self,
        owner: TypeId,
        def: Option<Def>,
        name: Arc<str>,
        ty: TypeId,
        flags: u16,
    ) -> FieldId {
        self.members.fields.push(Box::new(Field {
            owner,
            def,
            name,
            ty,
            flags,
            position: Cell::new(None),
            full_name: OnceCell::new(),
        }));
        FieldId(self.members.fields.len() as u32 - 1)
    }

    /// The fields that `owner` itself declares, static ones included.
    pub fn fields(&self, owner: TypeId) -> impl Iterator<Item = FieldId> {
        let tokens = self.def(owner).map(|def| self.image(def.module).fields_of(def.token));
        tokens.into_iter().flatten().map(move |token| self.field_of(owner, token))
    }

    pub fn fields_named<'a>(
        &'a self,
        owner: TypeId,
        name: &'a str,
    ) -> impl Iterator<Item = FieldId> {
        let named = move |def| self.members_named(def, Table::Field, name);
        self.def(owner).into_iter().flat_map(named).map(move |token| self.field_of(owner, token))
    }

    /// Where in its module's image a static field's data is, if it was declared with `at`.
    pub fn field_rva(&self, field: FieldId) -> Option<u32> {
        let def = self.field(field).def?;
        self.image(def.module).field_rva(def.token)
    }
}
