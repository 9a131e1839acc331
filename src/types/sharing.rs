//! Which generic instances share their code under RyuJIT, and how that code learns which it is.
//!
//! The built-in compiler shares nothing, so none of this applies to its code.

use super::{MethodId, Storage, TypeId, Types};

/// Where shared code finds the type arguments that it is running for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GenericContext {
    /// In the MethodTable of `this`.
    This,
    /// In a hidden argument: the MethodTable of the method's class.
    MethodTable,
    /// In a hidden argument: the MethodDesc of the method's instance.
    MethodDesc,
}

impl GenericContext {
    pub fn is_hidden_argument(self) -> bool {
        self != GenericContext::This
    }
}

impl Types {
    /// `None` if the instance has code of its own.
    pub fn generic_context(&self, id: MethodId) -> Option<GenericContext> {
        let method = self.method(id);
        let mut arguments = self.type_arguments(method.owner).iter().chain(&method.arguments);
        if !arguments.any(|&argument| self.is_shared(argument)) {
            return None;
        }
        if !method.arguments.is_empty() {
            return Some(GenericContext::MethodDesc);
        }
        // A struct's `this` has no MethodTable, and an object may have several instances of one
        // interface. An abstract method is only ever called, and through the object.
        let is_told_by_this = self.signature(id).has_this
            && !self.is_value_type(method.owner)
            && (!self.is_interface(method.owner) || method.is_abstract());
        Some(if is_told_by_this { GenericContext::This } else { GenericContext::MethodTable })
    }

    /// Whether, as a type argument, it becomes `__Canon` or a struct over that.
    fn is_shared(&self, ty: TypeId) -> bool {
        self.storage(ty) == Storage::Ref
            || self.type_arguments(ty).iter().any(|&argument| self.is_shared(argument))
    }
}
