//! Generic instances: those that the input uses, and what to say of one that .NET would refuse.

use rustc_hash::{FxHashMap, FxHashSet};

use super::compile::Analysed;
use super::{Project, guarded};
use crate::il::{self, Op};
use crate::listing::MethodKey;
use crate::types::{MethodId, ModuleId, TypeId, Types};

/// How deeply an instance's type arguments may nest. `F<T>` may call `F<List<T>>` without end.
const MAX_NESTING: usize = 4;

impl Project {
    /// For each of `keys` that is an open generic method, the instances that the input's code uses.
    pub(crate) fn used_instances(
        &self,
        keys: &[MethodKey],
    ) -> FxHashMap<MethodKey, Vec<MethodKey>> {
        let is_open = |key: &MethodKey| self.method_id(*key).0 != key.0;
        let open: FxHashSet<_> = keys.iter().copied().filter(is_open).collect();
        let mut instances = FxHashMap::<_, Vec<_>>::default();
        if open.is_empty() {
            return instances;
        }
        let mut search = Search::new(&self.types, &self.own_modules);
        for key in self.keys().filter(|&key| self.has_body(key)) {
            // A method that cannot be analysed is reported when it is compiled.
            guarded(|| search.look_into(self.method_id(key))).ok();
        }
        let mut next = 0;
        while let Some(&instance) = search.found.get(next) {
            next += 1;
            guarded(|| search.look_into(instance)).ok();
            let key = MethodKey(instance.0);
            if open.contains(&self.declared(key)) {
                instances.entry(self.declared(key)).or_default().push(key);
            }
        }
        instances
    }
}

/// Gathers the instances of the input's generic methods, and of its generic types' methods.
struct Search<'a> {
    types: &'a Types,
    own_modules: &'a [ModuleId],
    found: Vec<MethodId>,
    seen_methods: FxHashSet<MethodId>,
    seen_types: FxHashSet<TypeId>,
}

impl<'a> Search<'a> {
    fn new(types: &'a Types, own_modules: &'a [ModuleId]) -> Self {
        Search {
            types,
            own_modules,
            found: Vec::new(),
            seen_methods: FxHashSet::default(),
            seen_types: FxHashSet::default(),
        }
    }

    fn look_into(&mut self, method: MethodId) {
        let outcome = il::analyze(self.types, method);
        let Some(body) = outcome.map_or_else(|invalid| invalid.partial.map(|it| *it), Some) else {
            return;
        };
        for (_, instruction) in body.reachable() {
            if let Some(method) = instruction.op.method() {
                self.add_method(method);
            } else if let Some(field) = instruction.op.field() {
                self.add_type(self.types.field(field).owner);
            } else if let Op::Box(ty) | Op::InitObject(ty) = instruction.op {
                self.add_type(ty);
            }
        }
    }

    fn add_method(&mut self, id: MethodId) {
        let types = self.types;
        let method = types.method(id);
        let arguments = [types.type_arguments(method.owner), &method.arguments].concat();
        let is_usable = |&ty: &TypeId| self.is_shallow(ty, MAX_NESTING) && types.is_fully_known(ty);
        if arguments.is_empty() || !arguments.iter().all(is_usable) || !self.seen_methods.insert(id)
        {
            return;
        }
        let own = method.def().filter(|it| self.own_modules.contains(&it.module));
        if own.is_some_and(|def| types.image(def.module).has_il(def.token)) {
            self.found.push(id);
        }
        self.add_type(method.owner);
        arguments.into_iter().for_each(|ty| self.add_type(ty));
    }

    /// No IL names the overrides that a virtual call reaches, nor a static constructor.
    fn add_type(&mut self, ty: TypeId) {
        let types = self.types;
        let Some(def) = types.def(ty).filter(|it| self.own_modules.contains(&it.module)) else {
            return;
        };
        if types.type_arguments(ty).is_empty() || !self.seen_types.insert(ty) {
            return;
        }
        let image = types.image(def.module);
        for token in image.methods_of(def.token).filter(|&it| image.generic_params(it).len() == 0) {
            let method = types.method_of(ty, token);
            if types.method(method).is_virtual() || types.static_constructor(ty) == Some(method) {
                self.add_method(method);
            }
        }
    }

    fn is_shallow(&self, ty: TypeId, levels: usize) -> bool {
        let mut parts = self.types.type_arguments(ty).iter().copied().chain(self.types.element(ty));
        parts.all(|part| levels > 0 && self.is_shallow(part, levels - 1))
    }
}

pub(super) struct UnmetConstraints {
    /// Which parameters they are, and how to choose an instance.
    pub advice: String,
    /// Whether it takes a struct. Each struct gets code of its own, so no stand-in's code is real.
    pub has_no_code: bool,
}

impl UnmetConstraints {
    pub fn of(&Analysed { types, method, .. }: &Analysed) -> Option<UnmetConstraints> {
        let unmet = types.unmet_constraints(method);
        if unmet.is_empty() {
            return None;
        }
        let def = types.method(method).def()?;
        let image = types.image(def.module);
        let with_parameters = |declaration, of_method: bool| {
            let name = image.name_of(declaration).split('`').next().unwrap_or_default();
            if !unmet.iter().any(|it| it.of_method == of_method) {
                return name.to_owned();
            }
            let parameters: Vec<_> = image.generic_params(declaration).map(|it| it.name).collect();
            format!("{name}<{}>", parameters.join(","))
        };
        let class = with_parameters(image.owner_of(def.token), false);
        let pattern = format!("{class}:{}", with_parameters(def.token, true));
        let names: Vec<_> = unmet.iter().map(|it| it.name).collect();
        let advice = format!(
            "the constraints on {} are not met; choose types that meet them, in place of the \
            parameters in -m '{pattern}'",
            names.join(", ")
        );
        Some(UnmetConstraints { advice, has_no_code: unmet.iter().any(|it| it.needs_value_type) })
    }
}
