//! Generic definitions as users meet them: open, for their names, or at a default instance.

use super::{Context, Def, MethodId, Storage, TypeId, TypeKind, Types};
use crate::metadata::{Token, flags};

/// Tried in this order for each generic parameter. Each is the simplest type that meets some
/// common constraint.
const CANDIDATES: [&str; 8] =
    ["Int32", "Object", "String", "Double", "Char", "Byte", "AttributeTargets", "Action"];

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
    /// constraints. Where no simple type does, the constraint's own type stands in.
    pub fn default_instance(&self, def: Def) -> MethodId {
        let image = self.image(def.module);
        let of_type = image.generic_params(image.owner_of(def.token));
        let type_arity = of_type.len();
        let params: Vec<_> = of_type.chain(image.generic_params(def.token)).collect();
        let mut arguments = vec![self.object(); params.len()];
        // A constraint may mention a later parameter; the second round sees its choice.
        for index in (0..params.len()).chain(0..params.len()) {
            let param = &params[index];
            let mut constraints_at = |candidate| {
                arguments[index] = candidate;
                let (type_arguments, method_arguments) = arguments.split_at(type_arity);
                let context = Context { module: def.module, type_arguments, method_arguments };
                self.constraints(param.token, context)
            };
            let candidates =
                CANDIDATES.iter().filter_map(|name| self.find_core_type("System", name));
            let simple = candidates.map(|def| self.named(def, &[])).find(|&candidate| {
                self.meets_flags(candidate, param.flags)
                    && constraints_at(candidate).iter().all(|&to| self.is_assignable(candidate, to))
            });
            arguments[index] = simple.unwrap_or_else(|| {
                let constraints = constraints_at(self.object());
                let telling = constraints.into_iter().find(|&ty| !self.is_system(ty, "ValueType"));
                telling.unwrap_or_else(|| self.object())
            });
        }
        let (of_type, of_method) = arguments.split_at(type_arity);
        self.instance(def, of_type, of_method)
    }

    fn constraints(&self, param: Token, context: Context) -> Vec<TypeId> {
        let tokens = self.image(context.module).constraints_of(param);
        tokens.map(|token| self.resolve_type(token, context)).collect()
    }

    fn meets_flags(&self, candidate: TypeId, attributes: u16) -> bool {
        use flags::generic_param::{DEFAULT_CONSTRUCTOR, REFERENCE_TYPE, VALUE_TYPE};
        match self.storage(candidate) {
            Storage::Ref if candidate == self.object() => attributes & VALUE_TYPE == 0,
            Storage::Ref => attributes & (VALUE_TYPE | DEFAULT_CONSTRUCTOR) == 0,
            _ => attributes & REFERENCE_TYPE == 0,
        }
    }
}
