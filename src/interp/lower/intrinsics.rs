//! Calls that become an instruction or two.

use super::Lowerer;
use super::memory::Memory;
use crate::il::intrinsics::{Function, Intrinsic};
use crate::il::{Call, Prefixes, StackType};
use crate::interp::ir::Ir::*;
use crate::types::{ArrayAccessor, MethodId, MethodSource, Storage, TypeKind};

impl Lowerer<'_> {
    /// The core library's members that are one instruction here, or none.
    pub(super) fn expand_intrinsic(&mut self, call: &Call) -> bool {
        let types = self.types;
        let method = types.method(call.method);
        let Some(intrinsic) = Intrinsic::of(types, call.method) else { return false };
        let size_of_argument = || method.arguments.first().map_or(0, |&ty| types.size_of(ty));
        match intrinsic {
            _ if self.instruction().prefixes.constrained.is_some() => return false,
            Intrinsic::StringLength | Intrinsic::SpanLength => self.length(),
            Intrinsic::StringChar => {
                let slots = self.pop_slots::<2>();
                self.produce(ldelem_char, &slots);
                self.note_fit(Storage::U16);
            }
            Intrinsic::SpanItem => {
                let &[element] = types.type_arguments(method.owner) else { return false };
                let [span, index] = self.pop_slots();
                self.produce(ldelema_span, &[span, index, types.size_of(element)]);
            }
            Intrinsic::Function(Function::Sqrt)
                if types.storage(types.signature(call.method).result) == Storage::F64 =>
            {
                let value = self.pop();
                let value = self.coerce_to(value, Storage::F64);
                let root = self.transform(sqrt_r8, value, StackType::Float64);
                self.push_as(root);
            }
            Intrinsic::Reinterpret => {
                let value = self.pop();
                self.push_as(value);
            }
            Intrinsic::SizeOf => self.push_constant(size_of_argument().into()),
            Intrinsic::AddElements => {
                let [start, index] = self.pop_slots();
                self.produce(ldelema_ptr, &[start, index, size_of_argument()]);
            }
            _ => return false,
        }
        true
    }

    /// `Get`, `Set` and `Address` of the usual ranks, unless an element's type must be checked.
    pub(super) fn expand_array_accessor(&mut self, method: MethodId) -> bool {
        let (types, method) = (self.types, self.types.method(method));
        let (MethodSource::Array(accessor), &TypeKind::Array { element, rank: rank @ (2 | 3) }) =
            (method.source, types.kind(method.owner))
        else {
            return false;
        };
        let is_plain = match accessor {
            ArrayAccessor::Get => true,
            ArrayAccessor::Set | ArrayAccessor::Address => types.storage(element) != Storage::Ref,
            ArrayAccessor::Constructor { .. } => false,
        };
        if !is_plain || self.instruction().prefixes != Prefixes::default() {
            return false;
        }
        let value = (accessor == ArrayAccessor::Set).then(|| self.pop());
        let (opcode, mut operands) = match rank {
            2 => (ldelema_2d, self.pop_slots::<3>().to_vec()),
            _ => (ldelema_3d, self.pop_slots::<4>().to_vec()),
        };
        operands.push(types.size_of(element));
        if accessor == ArrayAccessor::Address {
            self.produce(opcode, &operands);
            return true;
        }
        let address = self.top();
        self.emit(opcode, &[&[address], &operands[..]].concat());
        self.last_result = None;
        match value {
            Some(value) => self.store(Memory::Pointer(address, 0), element, value),
            None => self.load(Memory::Pointer(address, 0), element),
        }
        true
    }
}
