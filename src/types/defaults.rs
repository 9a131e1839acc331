//! Generic definitions as users meet them: open, for their names, or at a default instance.

use super::constraints::Constraints;
use super::{Def, MethodId, TypeId, TypeKind, Types};
use crate::metadata::Token;

/// A generic parameter whose argument does not meet its constraints.
pub(crate) struct Unmet<'a> {
    pub name: &'a str,
    /// Whether it is the method's own, not its class's.
    pub of_method: bool,
    /// If not, the code that all classes share is still this method's code.
    pub needs_value_type: bool,
}

impl Types {
    /// The method with its generic parameters standing for themselves, as in `List`1[T]:Add(T)`.
    /// Good for its name, not for compiling.
    pub fn open_method(&self, def: Def) -> MethodId {
        let image = self.image(def.module);
        let parameters = |owner, of_method| -> Vec<TypeId> {
            let named = (0..).zip(image.generic_params(owner)).map(|(index, param)| {
                self.intern(TypeKind::Param { of_method, index, name: Some(param.name.into()) })
            });
            named.collect()
        };
        let owner = image.owner_of(def.token);
        self.instance_in(owner, def, &parameters(owner, false), &parameters(def.token, true))
    }

    /// The method at these type arguments of its class and of its own.
    pub fn instance(&self, def: Def, of_type: &[TypeId], of_method: &[TypeId]) -> MethodId {
        self.instance_in(self.image(def.module).owner_of(def.token), def, of_type, of_method)
    }

    fn instance_in(
        &self,
        owner: Token,
        def: Def,
        of_type: &[TypeId],
        of_method: &[TypeId],
    ) -> MethodId {
        let method = self.method_of(self.named(Def { token: owner, ..def }, of_type), def.token);
        if of_method.is_empty() { method } else { self.instantiate(method, of_method) }
    }

    /// The method itself or, if it or its class is generic, an instance that meets the
    /// constraints: over simple types if they do, or else over the input's. Where nothing does, a
    /// class stands in, and [`Types::unmet_constraints`] tells.
    pub fn default_instance(&self, def: Def) -> MethodId {
        let image = self.image(def.module);
        let constraints = Constraints::of(self, def);
        let is_generic = image.generic_params(def.token).len() > 0;
        let declaration = if is_generic { def.token } else { image.owner_of(def.token) };
        let mut known = self.default_arguments.borrow_mut();
        let arguments =
            known.entry(Def { token: declaration, ..def }).or_insert_with(|| constraints.solve());
        let (of_type, of_method) = arguments.split_at(constraints.class_arity);
        self.instance(def, of_type, of_method)
    }

    /// The parameters, of an instance and of its class, that .NET would refuse the arguments for.
    pub fn unmet_constraints(&self, instance: MethodId) -> Vec<Unmet<'_>> {
        let method = self.method(instance);
        let Some(def) = method.def() else { return Vec::new() };
        let image = self.image(def.module);
        let of_type = image.generic_params(image.owner_of(def.token));
        let rows: Vec<_> = of_type.chain(image.generic_params(def.token)).collect();
        let arguments = [self.type_arguments(method.owner), &method.arguments].concat();
        if arguments.len() != rows.len() {
            return Vec::new();
        }
        let constraints = Constraints::of(self, def);
        let describe = |index: usize| Unmet {
            name: rows[index].name,
            of_method: index >= constraints.class_arity,
            needs_value_type: constraints.needs_value_type(index),
        };
        constraints.unmet(&arguments).into_iter().map(describe).collect()
    }
}
