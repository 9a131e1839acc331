//! The messages for the two commonest faults, which say what the instruction wanted.

use super::*;

impl Effect<'_> {
    pub(super) fn underflow(&self) -> String {
        let held = self.instruction.stack.map_or(0, |stack| self.body.stacks.depth(stack));
        let takes = |method, receiver: bool| {
            let count = self.types.signature(method).params.len() + usize::from(receiver);
            let with = if receiver { ", `this` included" } else { "" };
            format!("{} needs {count}{with}", self.types.method_name(method))
        };
        let need = match self.instruction.op {
            Op::Call(ref call) if call.extra_arguments.is_empty() => {
                takes(call.method, self.types.signature(call.method).has_this)
            }
            Op::NewObject(constructor) => takes(constructor, false),
            Op::Return => {
                format!("the method must return {}", self.types.il_name(self.body.result))
            }
            Op::Binary(_)
            | Op::Compare(_)
            | Op::BranchCompare(..)
            | Op::StoreField(_)
            | Op::StoreIndirect(_)
            | Op::LoadElement(_)
            | Op::ElementAddress(_)
            | Op::CopyObject(_) => "the instruction needs 2".into(),
            Op::StoreElement(_) | Op::CopyBlock | Op::InitBlock => "the instruction needs 3".into(),
            _ => "the instruction needs more".into(),
        };
        match held {
            0 => format!("stack underflow: the stack is empty, and {need}"),
            1 => format!("stack underflow: the stack holds 1 value, and {need}"),
            _ => format!("stack underflow: the stack holds {held} values, and {need}"),
        }
    }

    pub(super) fn mismatch(&self, value: StackType, destination: TypeId) -> String {
        let role = match self.instruction.op {
            Op::Return => " as the result".into(),
            Op::Store(Var::Local(slot)) => format!(" for local {slot}"),
            Op::Store(Var::Arg(index)) => format!(" for argument {index}"),
            ref op => op
                .method()
                .map(|method| format!(" as an argument of {}", self.types.method_name(method)))
                .or_else(|| {
                    op.field().map(|field| format!(" for {}", self.types.field_name(field)))
                })
                .unwrap_or_default(),
        };
        let wanted = StackType::of(self.types, destination);
        let advice = match (value, wanted) {
            (Int32 | Int64 | Float32 | Float64 | Struct(_), Object(_)) => "; box it",
            (Int32 | Int64 | Float32 | Float64, Int32 | Int64 | Float32 | Float64) => {
                "; convert it"
            }
            _ => "",
        };
        format!(
            "expected {}{role}, found {}{advice}",
            self.types.il_name(destination),
            self.name(value)
        )
    }
}
