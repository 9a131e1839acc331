//! The type system: resolution across assemblies, generic instances, layout, vtables and casts.
//!
//! Everything is worked out when first asked for and kept, so all methods take `&self`. Types,
//! methods and fields are interned: equal ids mean the same thing, instantiation included.
//!
//! Naming a type never fails. One that is missing or malformed becomes a placeholder, and the
//! reason comes out of [`Types::check`] when somebody needs its size. That keeps one bad
//! reference from costing more than the methods that depend on it.

mod casting;
mod constraints;
mod defaults;
mod error;
mod layout;
mod members;
mod modules;
mod names;
pub(crate) mod object;
mod resolve;
mod sharing;
mod storage;
#[cfg(test)]
pub(crate) mod tests;
mod vtable;

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use elsa::FrozenVec;
use rustc_hash::FxHashMap;

use crate::metadata::{Image, Primitive, Token, flags};

pub(crate) use error::TypeError;
pub(crate) use layout::{Layout, VectorUnit};
pub(crate) use members::{ArrayAccessor, MethodSource, Signature};
#[cfg(test)]
pub(crate) use modules::NoReferences;
pub(crate) use modules::{Resolver, builtin_core};
pub(crate) use resolve::Context;
pub(crate) use sharing::GenericContext;
pub(crate) use storage::Storage;
pub(crate) use vtable::{Constrained, Vtable};

/// The most types that one type's full name may mention. Stops generics that expand for ever.
const MAX_TYPE_WEIGHT: u32 = 2048;
/// The longest chain of base classes, or of value types inside one another.
const MAX_NESTING: u32 = 256;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
ids!(ModuleId, TypeId, MethodId, FieldId);

/// A row that defines a type, a method or a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Def {
    pub module: ModuleId,
    pub token: Token,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TypeKind {
    /// A class, interface or value type, the primitives among them.
    Named {
        def: Def,
        arguments: Box<[TypeId]>,
    },
    /// `T[]`
    Vector(TypeId),
    Array {
        element: TypeId,
        rank: u32,
    },
    Pointer(TypeId),
    ByRef(TypeId),
    FunctionPointer,
    /// A generic parameter that no argument has replaced.
    Param {
        of_method: bool,
        index: u32,
        name: Option<Arc<str>>,
    },
    /// No loaded assembly defines it.
    Unresolved {
        name: Arc<str>,
        assembly: Arc<str>,
        is_value_type: bool,
        arguments: Box<[TypeId]>,
    },
    /// The metadata is wrong, for this reason.
    Invalid(Arc<TypeError>),
}

struct Type {
    kind: TypeKind,
    weight: u32,
    /// [`flags::type_def`] bits.
    flags: u32,
    primitive: Option<Primitive>,
    /// Asked for at nearly every call that is compiled.
    core_name: OnceCell<Option<(Box<str>, Box<str>)>>,
    arity: OnceCell<u32>,
    storage: OnceCell<Storage>,
    parent: OnceCell<Option<TypeId>>,
    name: OnceCell<Arc<str>>,
    il_name: OnceCell<Arc<str>>,
    interfaces: OnceCell<Box<[TypeId]>>,
    /// For each [`VectorUnit`].
    layouts: [OnceCell<Box<Layout>>; VectorUnit::COUNT],
    vtable: OnceCell<Vtable>,
    static_constructor: OnceCell<Option<MethodId>>,
}

pub(crate) struct Types {
    modules: modules::Modules,
    types: FrozenVec<Box<Type>>,
    type_ids: RefCell<FxHashMap<TypeKind, TypeId>>,
    primitives: [OnceCell<TypeId>; 32],
    members: members::Members,
    tokens: resolve::TokenCaches,
    /// The default type arguments of each generic method, and of each class for its other methods.
    default_arguments: RefCell<FxHashMap<Def, Vec<TypeId>>>,
    implementers: OnceCell<constraints::Implementers>,
    vector_unit: Cell<VectorUnit>,
    /// How deep the current recursion over base classes and fields is.
    nesting: Cell<u32>,
}

impl Types {
    /// `core` is ignored if `main` defines `System.Object` itself.
    pub fn new(main: Arc<Image>, core: Arc<Image>, resolver: Box<dyn Resolver>) -> Types {
        Types {
            modules: modules::Modules::new(main, core, resolver),
            types: FrozenVec::new(),
            type_ids: RefCell::default(),
            primitives: Default::default(),
            members: members::Members::default(),
            tokens: resolve::TokenCaches::default(),
            default_arguments: RefCell::default(),
            implementers: OnceCell::new(),
            vector_unit: Cell::new(VectorUnit::USUAL),
            nesting: Cell::new(0),
        }
    }

    fn entry(&self, ty: TypeId) -> &Type {
        &self.types[ty.index()]
    }

    pub fn kind(&self, ty: TypeId) -> &TypeKind {
        &self.entry(ty).kind
    }

    pub fn intern(&self, kind: TypeKind) -> TypeId {
        if let Some(&id) = self.type_ids.borrow().get(&kind) {
            return id;
        }
        let parts = match &kind {
            TypeKind::Named { arguments, .. } | TypeKind::Unresolved { arguments, .. } => arguments,
            TypeKind::Vector(inner)
            | TypeKind::Array { element: inner, .. }
            | TypeKind::Pointer(inner)
            | TypeKind::ByRef(inner) => std::slice::from_ref(inner),
            _ => &[],
        };
        let invalid = parts.iter().find(|&&part| matches!(self.kind(part), TypeKind::Invalid(_)));
        if let Some(&invalid) = invalid {
            return invalid;
        }
        let weight = 1 + parts.iter().map(|&part| self.entry(part).weight).sum::<u32>();
        if weight > MAX_TYPE_WEIGHT {
            return self.invalid(TypeError::TooComplex);
        }
        let (flags, primitive) = match kind {
            TypeKind::Named { def, .. } => {
                let row = self.image(def.module).type_def(def.token);
                let in_system = def.module == self.core_module() && row.namespace == "System";
                (row.flags, in_system.then(|| Primitive::from_system_name(row.name)).flatten())
            }
            _ => (0, None),
        };
        let id = TypeId(self.types.len() as u32);
        self.type_ids.borrow_mut().insert(kind.clone(), id);
        self.types.push(Box::new(Type {
            kind,
            weight,
            flags,
            primitive,
            core_name: OnceCell::new(),
            arity: OnceCell::new(),
            storage: OnceCell::new(),
            parent: OnceCell::new(),
            name: OnceCell::new(),
            il_name: OnceCell::new(),
            interfaces: OnceCell::new(),
            layouts: Default::default(),
            vtable: OnceCell::new(),
            static_constructor: OnceCell::new(),
        }));
        id
    }

    fn invalid(&self, error: impl Into<TypeError>) -> TypeId {
        self.intern(TypeKind::Invalid(Arc::new(error.into())))
    }

    pub fn named(&self, def: Def, arguments: &[TypeId]) -> TypeId {
        self.intern(TypeKind::Named { def, arguments: arguments.into() })
    }

    pub fn vector_of(&self, element: TypeId) -> TypeId {
        self.intern(TypeKind::Vector(element))
    }

    pub fn byref_to(&self, pointee: TypeId) -> TypeId {
        self.intern(TypeKind::ByRef(pointee))
    }

    pub fn primitive(&self, primitive: Primitive) -> TypeId {
        *self.primitives[primitive as usize]
            .get_or_init(|| self.core_type("System", primitive.system_name()))
    }

    pub fn as_primitive(&self, ty: TypeId) -> Option<Primitive> {
        self.entry(ty).primitive
    }

    pub fn object(&self) -> TypeId {
        self.primitive(Primitive::Object)
    }

    pub fn def(&self, ty: TypeId) -> Option<Def> {
        match *self.kind(ty) {
            TypeKind::Named { def, .. } => Some(def),
            _ => None,
        }
    }

    pub fn type_arguments(&self, ty: TypeId) -> &[TypeId] {
        match self.kind(ty) {
            TypeKind::Named { arguments, .. } | TypeKind::Unresolved { arguments, .. } => arguments,
            _ => &[],
        }
    }

    /// How many generic parameters its definition has.
    fn arity(&self, ty: TypeId) -> usize {
        let count = |def: Def| self.image(def.module).generic_params(def.token).len() as u32;
        *self.entry(ty).arity.get_or_init(|| self.def(ty).map_or(0, count)) as usize
    }

    /// The element type of any kind of array.
    pub fn element(&self, ty: TypeId) -> Option<TypeId> {
        match *self.kind(ty) {
            TypeKind::Vector(element) | TypeKind::Array { element, .. } => Some(element),
            _ => None,
        }
    }

    /// The namespace and name of a type that the core library defines.
    pub fn core_name(&self, ty: TypeId) -> Option<(&str, &str)> {
        let read = || {
            let def = self.def(ty).filter(|def| def.module == self.core_module())?;
            let row = self.image(def.module).type_def(def.token);
            Some((row.namespace.into(), row.name.into()))
        };
        self.entry(ty)
            .core_name
            .get_or_init(read)
            .as_ref()
            .map(|(namespace, name)| (&**namespace, &**name))
    }

    /// Whether `ty` is the core library's `System.<name>`, or an instance of it.
    pub fn is_system(&self, ty: TypeId, name: &str) -> bool {
        self.core_name(ty) == Some(("System", name))
    }

    pub fn is_interface(&self, ty: TypeId) -> bool {
        self.entry(ty).flags & flags::type_def::INTERFACE != 0
    }

    pub fn is_abstract(&self, ty: TypeId) -> bool {
        self.entry(ty).flags & flags::type_def::ABSTRACT != 0
    }

    pub fn has_explicit_layout(&self, ty: TypeId) -> bool {
        self.entry(ty).flags & flags::type_def::EXPLICIT_LAYOUT != 0
    }

    pub fn is_sealed(&self, ty: TypeId) -> bool {
        self.entry(ty).flags & flags::type_def::SEALED != 0
    }

    pub fn is_before_field_init(&self, ty: TypeId) -> bool {
        self.entry(ty).flags & flags::type_def::BEFORE_FIELD_INIT != 0
    }

    pub fn is_unresolved(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Unresolved { .. })
    }

    /// Whether it is the same type as another exactly when their ids are equal.
    pub fn is_fully_known(&self, ty: TypeId) -> bool {
        match *self.kind(ty) {
            TypeKind::Named { ref arguments, .. } => {
                arguments.iter().all(|&it| self.is_fully_known(it))
            }
            TypeKind::Vector(inner)
            | TypeKind::Array { element: inner, .. }
            | TypeKind::Pointer(inner)
            | TypeKind::ByRef(inner) => self.is_fully_known(inner),
            _ => false,
        }
    }

    pub fn is_value_type(&self, ty: TypeId) -> bool {
        !matches!(self.storage(ty), Storage::Ref | Storage::ByRef)
    }

    pub fn is_enum(&self, ty: TypeId) -> bool {
        self.parent(ty).is_some_and(|parent| self.is_system(parent, "Enum"))
    }

    pub fn is_delegate(&self, ty: TypeId) -> bool {
        self.parent(ty).is_some_and(|parent| self.is_system(parent, "MulticastDelegate"))
    }

    /// `T`, for `Nullable<T>`.
    pub fn nullable_value(&self, ty: TypeId) -> Option<TypeId> {
        self.type_arguments(ty).first().copied().filter(|_| self.is_system(ty, "Nullable`1"))
    }

    pub fn parent(&self, ty: TypeId) -> Option<TypeId> {
        *self.entry(ty).parent.get_or_init(|| match self.kind(ty) {
            TypeKind::Named { def, .. } => {
                let extends = self.image(def.module).type_def(def.token).extends;
                (!extends.is_nil()).then(|| self.resolve_type(extends, self.type_context(ty)))
            }
            TypeKind::Vector(_) | TypeKind::Array { .. } => Some(self.core_type("System", "Array")),
            TypeKind::Unresolved { .. } if ty != self.object() => Some(self.object()),
            _ => None,
        })
    }

    /// `ty`, then its base classes. Ends even if they form a cycle.
    pub fn ancestry(&self, ty: TypeId) -> impl Iterator<Item = TypeId> {
        std::iter::successors(Some(ty), |&ty| self.parent(ty)).take(MAX_NESTING as usize)
    }

    /// Fills a cell whose value may depend on the same cell of other types, or in bad metadata
    /// on itself, which `OnceCell::get_or_init` does not allow.
    fn nested_once<'a, T>(
        &self,
        cell: &'a OnceCell<T>,
        compute: impl FnOnce() -> T,
        too_deep: impl FnOnce() -> T,
    ) -> &'a T {
        if let Some(value) = cell.get() {
            return value;
        }
        let depth = self.nesting.replace(self.nesting.get() + 1);
        let value = if depth < MAX_NESTING { compute() } else { too_deep() };
        self.nesting.set(depth);
        cell.get_or_init(|| value)
    }
}
