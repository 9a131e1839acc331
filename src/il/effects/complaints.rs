//! The two commonest flaws, with what the instruction wanted.

use super::*;
use crate::il::flaw::{Destination, Need, Remedy};

impl Effect<'_> {
    pub(super) fn underflow(&self) -> Flaw {
        let arguments = |method, has_this: bool| Need::Arguments {
            method: self.method_name(method),
            count: self.types.signature(method).params.len() + usize::from(has_this),
            has_this,
        };
        let need = match self.instruction.op {
            Op::Call(ref call) if call.extra_arguments.is_empty() => {
                arguments(call.method, self.types.signature(call.method).has_this)
            }
            Op::NewObject(constructor) => arguments(constructor, false),
            Op::Return => Need::Result(self.types.il_name(self.body.result).clone()),
            Op::Binary(_)
            | Op::Compare(_)
            | Op::BranchCompare(..)
            | Op::StoreField(_)
            | Op::StoreIndirect(_)
            | Op::LoadElement(_)
            | Op::ElementAddress(_)
            | Op::CopyObject(_) => Need::Operands(2),
            Op::StoreElement(_) | Op::CopyBlock | Op::InitBlock => Need::Operands(3),
            _ => Need::More,
        };
        let held = self.instruction.stack.map_or(0, |stack| self.body.stacks.depth(stack));
        Flaw::Underflow { held, need }
    }

    pub(super) fn mismatch(&self, value: StackType, wanted: TypeId) -> Flaw {
        let op = &self.instruction.op;
        let destination = match (op, op.method(), op.field()) {
            (Op::Return, ..) => Destination::Result,
            (&Op::Store(var), ..) => Destination::Variable(var),
            (_, Some(method), _) => Destination::ArgumentOf(self.method_name(method)),
            (.., Some(field)) => Destination::Field(self.types.field_name(field).clone()),
            _ => Destination::Other,
        };
        let remedy = match (value, StackType::of(self.types, wanted)) {
            (Int32 | Int64 | Float32 | Float64 | Struct(_), Object(_)) => Remedy::Box,
            (Int32 | Int64 | Float32 | Float64, Int32 | Int64 | Float32 | Float64) => {
                Remedy::Convert
            }
            _ => Remedy::Unknown,
        };
        let expected = self.types.il_name(wanted).clone();
        Flaw::Mismatch { expected, found: self.name(value), destination, remedy }
    }
}
