//! What calls and constructions take from the stack.

use super::*;

impl Effect<'_> {
    pub(super) fn arguments(&mut self, signature: &Signature) -> Outcome {
        signature.params.iter().rev().try_for_each(|&param| self.pop_into(param))
    }

    pub(super) fn result(&self, signature: &Signature) -> Outcome<Option<StackType>> {
        self.types.returns_value(signature).then(|| self.value(signature.result)).transpose()
    }

    pub(super) fn call(&mut self, call: &Call) -> Outcome<Option<StackType>> {
        let (types, signature) = (self.types, self.types.signature(call.method));
        let constrained = self.instruction.prefixes.constrained.is_some();
        call.extra_arguments.iter().rev().try_for_each(|&extra| self.pop_into(extra))?;
        self.arguments(signature)?;
        let owner = types.method(call.method).owner;
        match (signature.has_this, call.is_virtual) {
            (true, true) if !constrained && !types.is_value_type(owner) => {
                self.pop_where("an object as the receiver", |ty| ty.is_word() && !ty.is_integer())
                    .map_err(|message| {
                        message + "; box it, or pass its address with constrained."
                    })?;
            }
            (true, _) => self.pop_words(&["an object or an address as the receiver"])?,
            (false, true) => {
                return Err(format!(
                    "callvirt of the static method {}",
                    types.method_name(call.method)
                ));
            }
            (false, false) => {}
        }
        if !call.is_virtual && !constrained && types.method(call.method).is_abstract() {
            return Err(format!(
                "{} is abstract, so it needs callvirt",
                types.method_name(call.method)
            ));
        }
        self.result(signature)
    }

    pub(super) fn new_object(&mut self, constructor: MethodId) -> Outcome<StackType> {
        let (types, method) = (self.types, self.types.method(constructor));
        let signature = types.signature(constructor);
        if !signature.has_this {
            return Err(format!("newobj of the static method {}", types.method_name(constructor)));
        }
        if types.is_abstract(method.owner) {
            return Err(format!(
                "{} is abstract, so it cannot be made",
                types.il_name(method.owner)
            ));
        }
        if !matches!(method.source, MethodSource::Array(_)) {
            types.check_layout(method.owner).map_err(|error| error.to_string())?;
        }
        self.arguments(signature)?;
        self.value(method.owner)
    }
}
