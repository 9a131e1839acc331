//! Finding type arguments that meet the constraints of a generic method and of its class.
//!
//! It is a search. A parameter takes each candidate in turn, and a constraint that mentions other
//! parameters settles those too: `TComparer : IComparer<T>` with a comparer of strings makes `T` a
//! string. A parameter that has no argument yet stands for itself.

use rustc_hash::FxHashMap;

use super::{Context, Def, Storage, TypeId, TypeKind, Types};
use crate::metadata::flags::{self, generic_param};
use crate::metadata::{Table, Token};

/// Tried first, in this order. Each is the simplest type that meets some common constraint.
const SIMPLE_TYPES: [&str; 8] =
    ["Int32", "Object", "String", "Double", "Char", "Byte", "AttributeTargets", "Action"];
/// How many candidates one search may try.
const MAX_ATTEMPTS: u32 = 2000;
/// A method with more parameters than this gets stand-ins without a search.
const MAX_PARAMETERS: usize = 200;

/// The input's concrete types, under the definition of each class and interface that they are.
pub(super) type Implementers = FxHashMap<Def, Vec<TypeId>>;

struct Parameter {
    token: Token,
    /// [`generic_param`] bits.
    flags: u16,
    /// The type that stands for it while it has no argument.
    unbound: TypeId,
}

pub(super) struct Constraints<'a> {
    types: &'a Types,
    method: Def,
    /// The class's, then the method's.
    parameters: Vec<Parameter>,
    pub class_arity: usize,
}

impl<'a> Constraints<'a> {
    pub fn of(types: &'a Types, method: Def) -> Self {
        let image = types.image(method.module);
        let class = image.owner_of(method.token);
        let mut parameters = Vec::new();
        for (owner, of_method) in [(class, false), (method.token, true)] {
            for (index, row) in (0..).zip(image.generic_params(owner)) {
                let unbound = types.intern(TypeKind::Param { of_method, index, name: None });
                parameters.push(Parameter { token: row.token, flags: row.flags, unbound });
            }
        }
        Constraints { types, method, parameters, class_arity: image.generic_params(class).len() }
    }

    /// An argument for each parameter. If no choice meets all the constraints, those parameters
    /// that nothing fits get a stand-in.
    pub fn solve(&self) -> Vec<TypeId> {
        if self.parameters.len() > MAX_PARAMETERS {
            return vec![self.stand_in(); self.parameters.len()];
        }
        let mut arguments: Vec<_> = self.parameters.iter().map(|it| it.unbound).collect();
        // Those with constraints go first, since they may settle the others.
        let mut order: Vec<_> = (0..arguments.len()).collect();
        order.sort_by_cached_key(|&index| self.required_of(index, &arguments).is_empty());
        if let Some(solution) = self.search(&order, &arguments, &mut { MAX_ATTEMPTS }) {
            return solution;
        }
        for index in order {
            match self.search(&[index], &arguments, &mut { MAX_ATTEMPTS }) {
                Some(further) => arguments = further,
                None if self.is_bound(index, &arguments) => {}
                None => arguments[index] = self.stand_in(),
            }
        }
        arguments
    }

    /// The parameters, by their place, whose constraints these arguments do not meet.
    pub fn unmet(&self, arguments: &[TypeId]) -> Vec<usize> {
        let is_met = |index: usize| self.bind(index, arguments[index], arguments).is_some();
        (0..self.parameters.len()).filter(|&index| !is_met(index)).collect()
    }

    pub fn needs_value_type(&self, index: usize) -> bool {
        self.parameters[index].flags & generic_param::VALUE_TYPE != 0
    }

    /// The runtime's own name for any class, which it lets pass every constraint.
    fn stand_in(&self) -> TypeId {
        let canon = self.types.find_core_type("System", "__Canon");
        canon.map_or_else(|| self.types.object(), |def| self.types.named(def, &[]))
    }

    /// `arguments`, with those in `pending` chosen too.
    fn search(
        &self,
        pending: &[usize],
        arguments: &[TypeId],
        attempts: &mut u32,
    ) -> Option<Vec<TypeId>> {
        let Some((&index, rest)) = pending.split_first() else { return Some(arguments.to_vec()) };
        let mut attempt = |candidate| {
            *attempts = attempts.checked_sub(1)?;
            self.search(rest, &self.bind(index, candidate, arguments)?, attempts)
        };
        if self.is_bound(index, arguments) {
            return attempt(arguments[index]);
        }
        // The later sources are asked only if need be: indexing the input loads its references.
        (self.simple_types().find_map(&mut attempt))
            .or_else(|| self.input_types(index, arguments).iter().copied().find_map(&mut attempt))
            .or_else(|| self.required_types(index, arguments).into_iter().find_map(&mut attempt))
    }

    fn is_bound(&self, index: usize, arguments: &[TypeId]) -> bool {
        arguments[index] != self.parameters[index].unbound
    }

    fn simple_types(&self) -> impl Iterator<Item = TypeId> {
        let found =
            SIMPLE_TYPES.iter().filter_map(|name| self.types.find_core_type("System", name));
        found.map(|def| self.types.named(def, &[]))
    }

    /// The input's types that might do: those under the constraint that has the fewest.
    fn input_types(&self, index: usize, arguments: &[TypeId]) -> &'a [TypeId] {
        let types = self.types;
        let implementers = types.implementers.get_or_init(|| index_implementers(types));
        let required =
            self.required_of(index, arguments).into_iter().filter_map(|ty| types.def(ty));
        let lists = required.map(|def| implementers.get(&def).map_or(&[][..], Vec::as_slice));
        lists.min_by_key(|list| list.len()).unwrap_or_default()
    }

    /// The constraints themselves, as `Stream` will do for `T : Stream`.
    fn required_types(&self, index: usize, arguments: &[TypeId]) -> Vec<TypeId> {
        let mut closed = arguments.to_vec();
        for (other, parameter) in self.parameters.iter().enumerate() {
            if !self.is_bound(other, arguments) {
                let simple = self.simple_types().find(|&ty| self.is_of_right_kind(parameter, ty));
                closed[other] = simple.unwrap_or_else(|| self.types.object());
            }
        }
        self.required_of(index, &closed)
    }

    /// The classes and interfaces that a parameter's argument must be.
    fn required_of(&self, index: usize, arguments: &[TypeId]) -> Vec<TypeId> {
        let (type_arguments, method_arguments) = arguments.split_at(self.class_arity);
        let context = Context { module: self.method.module, type_arguments, method_arguments };
        let tokens = self.types.image(context.module).constraints_of(self.parameters[index].token);
        tokens.map(|token| self.types.resolve_type(token, context)).collect()
    }

    /// `arguments` with this one and whatever follows from it, if it meets its constraints.
    fn bind(&self, index: usize, candidate: TypeId, arguments: &[TypeId]) -> Option<Vec<TypeId>> {
        let types = self.types;
        if !self.is_of_right_kind(&self.parameters[index], candidate) {
            return None;
        }
        let mut arguments = arguments.to_vec();
        arguments[index] = candidate;
        for required in self.required_of(index, &arguments) {
            if !types.is_assignable(candidate, required) {
                arguments = supertypes(types, candidate).find_map(|actual| {
                    let mut further = arguments.clone();
                    self.unify(required, actual, &mut further).then_some(further)
                })?;
            }
            // Its static abstract members would have no code.
            if types.is_interface(candidate) && has_static_abstract_members(types, required) {
                return None;
            }
        }
        Some(arguments)
    }

    /// Whether `pattern` is `actual`, once the parameters in it get the arguments that this takes.
    fn unify(&self, pattern: TypeId, actual: TypeId, arguments: &mut [TypeId]) -> bool {
        let types = self.types;
        if let Some(index) = self.parameters.iter().position(|it| it.unbound == pattern) {
            if !self.is_bound(index, arguments) {
                arguments[index] = actual;
            }
            return arguments[index] == actual;
        }
        match (types.kind(pattern), types.kind(actual)) {
            (&TypeKind::Vector(pattern), &TypeKind::Vector(actual)) => {
                self.unify(pattern, actual, arguments)
            }
            (
                TypeKind::Named { def, arguments: patterns },
                TypeKind::Named { def: actual_def, arguments: actuals },
            ) if def == actual_def => {
                patterns.iter().zip(actuals).all(|(&it, &actual)| self.unify(it, actual, arguments))
            }
            _ => pattern == actual,
        }
    }

    /// For `class`, `struct`, `new()`, `unmanaged` and `allows ref struct`.
    fn is_of_right_kind(&self, parameter: &Parameter, candidate: TypeId) -> bool {
        let types = self.types;
        let has = |flag| parameter.flags & flag != 0;
        if types.check(candidate).is_err() {
            return false;
        }
        if types.storage(candidate) == Storage::Ref {
            return !has(generic_param::VALUE_TYPE)
                && (!has(generic_param::DEFAULT_CONSTRUCTOR) || can_be_made(types, candidate));
        }
        let has_attribute =
            |def: Def, name| types.image(def.module).attribute(def.token, name).is_some();
        let is_by_ref_like =
            types.def(candidate).is_some_and(|def| has_attribute(def, "IsByRefLikeAttribute"));
        let declaration = Def { token: parameter.token, ..self.method };
        let is_refused = has(generic_param::REFERENCE_TYPE)
            || has(generic_param::VALUE_TYPE) && types.nullable_value(candidate).is_some()
            || is_by_ref_like && !has(generic_param::ALLOW_BY_REF_LIKE)
            || !types.gc_slots(candidate).is_empty()
                && has_attribute(declaration, "IsUnmanagedAttribute");
        !is_refused
    }
}

/// `ty`, its base classes and its interfaces.
fn supertypes(types: &Types, ty: TypeId) -> impl Iterator<Item = TypeId> {
    types.ancestry(ty).chain(types.interfaces(ty).iter().copied())
}

/// Whether a class has a public constructor without parameters.
fn can_be_made(types: &Types, class: TypeId) -> bool {
    let is_default = |constructor| {
        types.method(constructor).flags & flags::method::ACCESS_MASK == flags::method::PUBLIC
            && types.signature(constructor).params.is_empty()
    };
    !types.is_abstract(class) && types.methods_named(class, ".ctor").any(is_default)
}

fn has_static_abstract_members(types: &Types, interface: TypeId) -> bool {
    const STATIC_ABSTRACT: u16 = flags::method::STATIC | flags::method::ABSTRACT;
    supertypes(types, interface).filter_map(|ty| types.def(ty)).any(|def| {
        let image = types.image(def.module);
        let mut methods = image.methods_of(def.token);
        methods.any(|method| image.method_flags(method) & STATIC_ABSTRACT == STATIC_ABSTRACT)
    })
}

fn index_implementers(types: &Types) -> Implementers {
    let image = types.image(Types::MAIN);
    let open = Context::open(Types::MAIN);
    let mut all = Vec::new();
    let mut generic = Vec::new();
    for token in image.tokens(Table::TypeDef) {
        let def = Def { module: Types::MAIN, token };
        let mut parameters = image.generic_params(token);
        let arity = parameters.len();
        let is_free = |token, flags| {
            flags & generic_param::REFERENCE_TYPE == 0 && image.constraints_of(token).count() == 0
        };
        if arity == 0 {
            all.push(types.named(def, &[]));
        } else if parameters.all(|it| is_free(it.token, it.flags)) {
            generic.push(types.named(def, &vec![types.core_type("System", "Int32"); arity]));
        }
    }
    // The instances that the input spells out meet their own constraints, or it would not load.
    let spelt = image.tokens(Table::TypeSpec).map(|token| types.resolve_type(token, open));
    all.extend(spelt.filter(|&ty| types.is_fully_known(ty)));
    all.extend(generic);

    let mut implementers = Implementers::default();
    for ty in all {
        // A name in angle brackets is a compiler's, and means nothing to whoever reads the listing.
        let is_users = types.def(ty).is_some_and(|def| {
            def.module == Types::MAIN && !image.name_of(def.token).starts_with('<')
        });
        if is_users && !types.is_abstract(ty) {
            for def in supertypes(types, ty).filter_map(|it| types.def(it)) {
                implementers.entry(def).or_default().push(ty);
            }
        }
    }
    implementers
}
