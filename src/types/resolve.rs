//! From tokens and signatures to types, methods and fields.

use std::cell::RefCell;
use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    Def, FieldId, MAX_NESTING, MethodId, ModuleId, Signature, TypeError, TypeId, TypeKind, Types,
};
use crate::metadata::{CallingConvention, MethodSig, Table, Token, TypeSig};

/// A reference is compared with each overload of its name.
pub(super) const MAX_OVERLOADS: usize = 1000;

/// Where a token was found: its module, and what `!n` and `!!n` stand for there.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub module: ModuleId,
    pub type_arguments: &'a [TypeId],
    pub method_arguments: &'a [TypeId],
}

impl Context<'_> {
    /// Leaves generic parameters as they are.
    pub fn open(module: ModuleId) -> Self {
        Context { module, type_arguments: &[], method_arguments: &[] }
    }
}

#[derive(Default)]
pub(super) struct TokenCaches {
    types: RefCell<FxHashMap<Def, TypeId>>,
    method_rows: RefCell<FxHashMap<Def, MethodId>>,
    defined_fields: RefCell<FxHashMap<Def, FieldId>>,
    /// By the member reference and the type that its parent turned out to be.
    methods: RefCell<FxHashMap<(Def, TypeId), MethodId>>,
    fields: RefCell<FxHashMap<(Def, TypeId), FieldId>>,
}

fn cached<K: Eq + Hash, V: Copy, E>(
    cache: &RefCell<FxHashMap<K, V>>,
    key: K,
    compute: impl FnOnce() -> Result<V, E>,
) -> Result<V, E> {
    if let Some(&value) = cache.borrow().get(&key) {
        return Ok(value);
    }
    let value = compute()?;
    cache.borrow_mut().insert(key, value);
    Ok(value)
}

/// For a signature's row, which means the same only wherever there are no type arguments.
fn cached_in<V: Copy>(
    context: Context,
    cache: &RefCell<FxHashMap<Def, V>>,
    row: Def,
    compute: impl FnOnce() -> Result<V, TypeError>,
) -> Result<V, TypeError> {
    match (context.type_arguments, context.method_arguments) {
        ([], []) => cached(cache, row, compute),
        _ => compute(),
    }
}

impl Types {
    pub fn type_context(&self, ty: TypeId) -> Context<'_> {
        let module = self.def(ty).map_or(Types::MAIN, |def| def.module);
        Context { module, type_arguments: self.type_arguments(ty), method_arguments: &[] }
    }

    pub fn method_context(&self, method: MethodId) -> Context<'_> {
        let method = self.method(method);
        Context { method_arguments: &method.arguments, ..self.type_context(method.owner) }
    }

    pub fn resolve_type(&self, token: Token, context: Context) -> TypeId {
        let image = self.image(context.module);
        let def = Def { module: context.module, token };
        let resolved = match token.table().filter(|_| image.has_row(token)) {
            Some(Table::TypeDef) => cached(&self.tokens.types, def, || Ok(self.named(def, &[]))),
            Some(Table::TypeRef) => cached(&self.tokens.types, def, || Ok(self.type_ref(def))),
            Some(Table::TypeSpec) => cached_in(context, &self.tokens.types, def, || {
                Ok(self.resolve_sig(&TypeSig::decode(image.type_spec(token))?, context))
            }),
            _ => Err(TypeError::WrongToken { token, expected: "a type" }),
        };
        resolved.unwrap_or_else(|error| self.invalid(error))
    }

    fn type_ref(&self, reference: Def) -> TypeId {
        let image = self.image(reference.module);
        let mut path = vec![image.type_ref(reference.token)];
        while let Some(scope) = path.last().map(|row| row.scope)
            && scope.table() == Some(Table::TypeRef)
        {
            if path.len() == MAX_NESTING as usize {
                return self.invalid(TypeError::NestedInItself);
            }
            path.push(image.type_ref(scope));
        }
        path.reverse();
        let outermost = &path[0];
        let assembly = (outermost.scope.table() == Some(Table::AssemblyRef))
            .then(|| image.assembly_ref_name(outermost.scope));
        let found = self.find_type(reference.module, assembly, outermost.namespace, outermost.name);
        let nested = |outer| {
            path[1..]
                .iter()
                .try_fold(outer, |def, row| self.find_nested_type(def, row.namespace, row.name))
        };
        if let Some(def) = found.and_then(nested) {
            return self.named(def, &[]);
        }
        let names = path.iter().map(|row| super::names::qualified(row.namespace, row.name));
        self.intern(TypeKind::Unresolved {
            name: names.collect::<Vec<_>>().join("+").into(),
            assembly: assembly.unwrap_or_default().into(),
            is_value_type: false,
            arguments: Box::default(),
        })
    }

    pub fn resolve_sig(&self, signature: &TypeSig, context: Context) -> TypeId {
        let inner = |signature| self.resolve_sig(signature, context);
        let parameter = |arguments: &[TypeId], of_method, index: u32| {
            let unbound = || self.intern(TypeKind::Param { of_method, index, name: None });
            arguments.get(index as usize).copied().unwrap_or_else(unbound)
        };
        match signature {
            TypeSig::Primitive(primitive) => self.primitive(*primitive),
            TypeSig::Named { token, .. } if token.table() == Some(Table::TypeSpec) => {
                self.invalid(TypeError::SignatureInSignature)
            }
            TypeSig::Named { token, is_value_type, arguments } => {
                let plain = self.resolve_type(*token, context);
                let arguments: Box<[TypeId]> = arguments.iter().map(inner).collect();
                match self.kind(plain) {
                    TypeKind::Named { def, .. } if !arguments.is_empty() => {
                        match self.arity(plain) {
                            arity if arity == arguments.len() => {
                                self.intern(TypeKind::Named { def: *def, arguments })
                            }
                            arity => self.invalid(TypeError::WrongArity {
                                name: self.il_name(plain).clone(),
                                arity,
                                given: arguments.len(),
                            }),
                        }
                    }
                    TypeKind::Unresolved { name, assembly, .. } => {
                        self.intern(TypeKind::Unresolved {
                            name: name.clone(),
                            assembly: assembly.clone(),
                            is_value_type: *is_value_type,
                            arguments,
                        })
                    }
                    _ => plain,
                }
            }
            TypeSig::Vector(element) => self.vector_of(inner(element)),
            TypeSig::Array { element, rank: rank @ 1..=32, .. } => {
                self.intern(TypeKind::Array { element: inner(element), rank: *rank })
            }
            TypeSig::Array { .. } => self.invalid(TypeError::WrongRank),
            TypeSig::Pointer(pointee) => self.intern(TypeKind::Pointer(inner(pointee))),
            TypeSig::ByRef(pointee) => self.byref_to(inner(pointee)),
            TypeSig::FunctionPointer(_) => self.intern(TypeKind::FunctionPointer),
            TypeSig::TypeParam(index) => parameter(context.type_arguments, false, *index),
            TypeSig::MethodParam(index) => parameter(context.method_arguments, true, *index),
            TypeSig::Modified { inner: plain, .. } | TypeSig::Pinned(plain) => inner(plain),
        }
    }

    /// The extra arguments of a vararg call site are left out.
    pub fn resolve_signature(&self, signature: &MethodSig, context: Context) -> Signature {
        let fixed = &signature.params[..signature.sentinel.unwrap_or(signature.params.len())];
        Signature {
            has_this: signature.has_this && !signature.explicit_this,
            convention: signature.convention,
            result: self.resolve_sig(&signature.result, context),
            params: fixed.iter().map(|param| self.resolve_sig(param, context)).collect(),
        }
    }

    /// The types after the `...` of a call to a vararg method.
    pub fn extra_arguments(&self, token: Token, context: Context) -> Vec<TypeId> {
        let blob = self.image(context.module).member_ref(token).signature;
        match MethodSig::decode(blob) {
            Ok(MethodSig {
                convention: CallingConvention::Vararg,
                sentinel: Some(at),
                params,
                ..
            }) if token.table() == Some(Table::MemberRef) => {
                params[at..].iter().map(|param| self.resolve_sig(param, context)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// A method that no assembly defines resolves too: see [`super::MethodSource::Unresolved`].
    pub fn resolve_method(&self, token: Token, context: Context) -> Result<MethodId, TypeError> {
        let (image, def) = (self.image(context.module), Def { module: context.module, token });
        match token.table().filter(|_| image.has_row(token)) {
            Some(Table::MethodDef) => cached(&self.tokens.method_rows, def, || {
                Ok(self.method_of(self.resolve_type(image.owner_of(token), context), token))
            }),
            Some(Table::MemberRef) => {
                let parent = image.member_parent(token);
                if parent.table() == Some(Table::MethodDef) {
                    return self.resolve_method(parent, context);
                }
                let parent = self.member_parent(parent, context)?;
                cached(&self.tokens.methods, (def, parent), || {
                    let signature = MethodSig::decode(image.member_ref(token).signature)?;
                    self.find_referenced_method(parent, def, &signature)
                })
            }
            Some(Table::MethodSpec) => cached_in(context, &self.tokens.method_rows, def, || {
                let (generic, blob) = image.method_spec(token);
                let arguments = TypeSig::decode_type_arguments(blob)?;
                let arguments: Vec<_> =
                    arguments.iter().map(|argument| self.resolve_sig(argument, context)).collect();
                Ok(self.instantiate(self.resolve_method(generic, context)?, &arguments))
            }),
            _ => Err(TypeError::WrongToken { token, expected: "a method" }),
        }
    }

    fn member_parent(&self, parent: Token, context: Context) -> Result<TypeId, TypeError> {
        let global = Token::new(Table::TypeDef, 1);
        let parent = if parent.table() == Some(Table::ModuleRef) { global } else { parent };
        let ty = self.resolve_type(parent, context);
        match self.kind(ty) {
            TypeKind::Invalid(error) => Err(TypeError::clone(error)),
            _ => Ok(ty),
        }
    }

    fn find_referenced_method(
        &self,
        parent: TypeId,
        reference: Def,
        sig: &MethodSig,
    ) -> Result<MethodId, TypeError> {
        let row = self.image(reference.module).member_ref(reference.token);
        if let Some(accessor) = self.find_array_accessor(parent, row.name, sig.params.len()) {
            return Ok(accessor);
        }
        let wanted = self.resolve_signature(sig, Context::open(reference.module));
        // Constructors are not inherited.
        let depth = if row.name == ".ctor" { 1 } else { usize::MAX };
        let mut generic_view = self.def(parent).map_or(parent, |def| self.named(def, &[]));
        for owner in self.ancestry(parent).take(depth) {
            if let Some(def) = self.def(owner) {
                let image = self.image(def.module);
                // A base class's parameters, in terms of those that the reference uses.
                let context = self.type_context(generic_view);
                let named = self.members_named(def, Table::MethodDef, row.name);
                let named: SmallVec<[_; 16]> = named.take(MAX_OVERLOADS + 1).collect();
                if named.len() > MAX_OVERLOADS {
                    let class = self.il_name(owner).clone();
                    return Err(TypeError::TooManyOverloads { class, method: row.name.into() });
                }
                let matching = named.into_iter().filter(|&method| {
                    MethodSig::decode(image.method_signature(method)).is_ok_and(|candidate| {
                        candidate.generic_arity == sig.generic_arity
                            && candidate.params.len() == wanted.params.len()
                            && self.resolve_signature(&candidate, context) == wanted
                    })
                });
                // Overloads may differ in modifiers alone, which types do not keep.
                let best = matching.min_by_key(|&m| image.method_signature(m) != row.signature);
                if let Some(method) = best {
                    return Ok(self.method_of(owner, method));
                }
            }
            generic_view = self.parent(generic_view).unwrap_or(generic_view);
        }
        Ok(self.unresolved_method(parent, reference))
    }

    pub fn resolve_field(&self, token: Token, context: Context) -> Result<FieldId, TypeError> {
        let image = self.image(context.module);
        match token.table().filter(|_| image.has_row(token)) {
            Some(Table::Field) => {
                cached(&self.tokens.defined_fields, Def { module: context.module, token }, || {
                    Ok(self.field_of(self.resolve_type(image.owner_of(token), context), token))
                })
            }
            Some(Table::MemberRef) => {
                let parent = self.member_parent(image.member_parent(token), context)?;
                let reference = Def { module: context.module, token };
                cached(&self.tokens.fields, (reference, parent), || {
                    let row = image.member_ref(token);
                    let signature = TypeSig::decode_field(row.signature)?;
                    let in_parent = Context { module: context.module, ..self.type_context(parent) };
                    let ty = self.resolve_sig(&signature, in_parent);
                    Ok(self.find_referenced_field(parent, row.name, ty))
                })
            }
            _ => Err(TypeError::WrongToken { token, expected: "a field" }),
        }
    }

    fn find_referenced_field(&self, parent: TypeId, name: &str, ty: TypeId) -> FieldId {
        self.ancestry(parent)
            .flat_map(|owner| self.fields_named(owner, name))
            .find(|&field| self.field(field).ty == ty)
            .unwrap_or_else(|| self.unresolved_field(parent, Arc::from(name), ty))
    }
}
