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
                let receiver = self.pop()?;
                if !receiver.is_word() || receiver.is_integer() {
                    return Err(Flaw::WrongReceiver(self.name(receiver)));
                }
            }
            (true, _) => self.pop_words(&["an object or an address as the receiver"])?,
            (false, true) => {
                return Err(Flaw::StaticMethod {
                    opcode: Opcode::Callvirt,
                    method: self.method_name(call.method),
                });
            }
            (false, false) => {}
        }
        if !call.is_virtual && !constrained && types.method(call.method).is_abstract() {
            return Err(Flaw::AbstractMethod {
                method: self.method_name(call.method),
                needs: Opcode::Callvirt,
            });
        }
        self.result(signature)
    }

    pub(super) fn new_object(&mut self, constructor: MethodId) -> Outcome<StackType> {
        let (types, method) = (self.types, self.types.method(constructor));
        let signature = types.signature(constructor);
        if !signature.has_this {
            return Err(Flaw::StaticMethod {
                opcode: Opcode::Newobj,
                method: self.method_name(constructor),
            });
        }
        if types.is_abstract(method.owner) {
            return Err(Flaw::AbstractClass(types.il_name(method.owner).clone()));
        }
        if !matches!(method.source, MethodSource::Array(_)) {
            types.check_layout(method.owner)?;
        }
        self.arguments(signature)?;
        self.value(method.owner)
    }
}
