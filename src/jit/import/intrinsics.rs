//! The intrinsics that become a node or a constant at the call.

use super::Importer;
use crate::il::intrinsics::{Atomic, Function, Intrinsic};
use crate::il::{self, Condition, Relation, StackType};
use crate::jit::ir::{Arith, Graph, Op, Ty};
use crate::listing::NodeId;
use crate::listing::comment::{HandleKind, ObjectNote, OptNote};
use crate::metadata::Primitive;
use crate::target::Symbol;
use crate::target::object::ARRAY_ELEMENTS;
use crate::types::{FieldId, MethodId, Signature, TypeId, TypeKind};

impl Importer<'_, '_> {
    /// Whether optimised code treats the method as this intrinsic.
    pub(super) fn is_intrinsic(&self, method: MethodId, intrinsic: Intrinsic) -> bool {
        self.optimise && Intrinsic::of(self.types, method) == Some(intrinsic)
    }

    /// The same for a field, which must be an int32 on the stack.
    pub(super) fn is_intrinsic_field(&self, field: FieldId, intrinsic: Intrinsic) -> bool {
        self.optimise
            && Intrinsic::of_field(self.types, field) == Some(intrinsic)
            && Ty::of(self.types, self.types.field(field).ty).widened() == Ty::Int
    }

    /// Gives whether it took the place of the call.
    pub(super) fn intrinsic(&mut self, id: MethodId) -> bool {
        use Intrinsic::*;
        let Some(intrinsic) = Intrinsic::of(self.types, id) else { return false };
        let signature = self.types.signature(id);
        let ty = Ty::of(self.types, signature.result);
        let count = signature.params.len() + usize::from(signature.has_this);
        let node = match (intrinsic, count) {
            // The IL of these calls itself, so unoptimised code expands them too.
            (HasHardware, 0) if ty.widened() == Ty::Int => Some(self.no_hardware(id)),
            (Atomic(_) | AtomicSum | AtomicStep(_), _) => self.atomic(intrinsic, signature),
            (Barrier(kind), 0) if ty == Ty::Void => {
                let barrier = self.graph.add(Op::Barrier(kind), Ty::Void, &[]);
                self.append(barrier);
                return true;
            }
            _ if !self.optimise => None,
            (StringLength, 1) => {
                let string = self.pop();
                Some(self.array_length(string, true))
            }
            (DimensionLength | LowerBound | UpperBound, 2) if ty == Ty::Int => {
                self.array_bound(intrinsic)
            }
            (Function(function), 1) if !signature.has_this => {
                self.function(function, ty, Ty::of(self.types, signature.params[0]))
            }
            (Log2, 1) if ty == Ty::Int && !signature.has_this => {
                self.log2(Ty::of(self.types, signature.params[0]))
            }
            (CompareTypes(relation), 2) => self.compare_types(relation),
            (IsValueType | IsEnum | IsPrimitive, 1) => self.classify_type(intrinsic),
            (DefaultComparer, 0) => self.skip_default_comparer(id),
            (ComparerCall(name), _) => return self.call_without_comparer(id, name),
            _ => None,
        };
        node.map(|node| self.push(node)).is_some()
    }

    fn no_hardware(&mut self, question: MethodId) -> NodeId {
        self.graph.asks_for_hardware = true;
        let no = self.graph.int(Ty::Int, 0);
        self.graph.note(no, |graph| OptNote::NoHardware {
            question: graph.types.method_name(question).clone(),
        })
    }

    /// Only on integers: a reference needs a write barrier, and a float is passed on as its bits.
    fn atomic(&mut self, intrinsic: Intrinsic, signature: &Signature) -> Option<NodeId> {
        let (op, count) = match intrinsic {
            Intrinsic::Atomic(op @ Atomic::CompareExchange) => (op, 3),
            Intrinsic::Atomic(op) => (op, 2),
            Intrinsic::AtomicSum => (Atomic::Add, 2),
            _ => (Atomic::Add, 1),
        };
        let declared = Ty::of(self.types, signature.result);
        let memory = match declared {
            Ty::Byte | Ty::UByte if op != Atomic::Add => Ty::UByte,
            Ty::Short | Ty::UShort if op != Atomic::Add => Ty::UShort,
            Ty::Int | Ty::Long => declared,
            _ => return None,
        };
        if signature.has_this || signature.params.len() != count {
            return None;
        }
        if let Intrinsic::AtomicStep(step) = intrinsic {
            self.push_with(|graph| graph.int(memory, step.into()));
        }
        let addend = (!matches!(intrinsic, Intrinsic::Atomic(_))).then(|| {
            let addend = self.stabilise(0, "holds what is added atomically");
            self.reuse(addend)
        });
        let comparand = (op == Atomic::CompareExchange).then(|| self.pop_as(memory));
        let value = self.pop_as(memory.widened());
        let mut operands = vec![self.pop_address(), value];
        operands.extend(comparand);
        let bytes = memory.scalar_size() as u8;
        let old = self.graph.add(Op::Atomic { op, bytes }, memory.widened(), &operands);
        let Some(addend) = addend else {
            return Some(if declared == memory { old } else { self.coerce(old, declared) });
        };
        let addend = self.coerce(addend, memory);
        Some(self.graph.add(Op::Binary(Arith::Add), memory, &[old, addend]))
    }

    /// Of a constant dimension of an array whose rank is known, and more than one.
    fn array_bound(&mut self, which: Intrinsic) -> Option<NodeId> {
        let Some(StackType::Object(class)) = self.stack_type(1) else { return None };
        let TypeKind::Array { rank: rank @ 2.., .. } = *self.types.kind(class) else { return None };
        let dimension =
            self.graph.as_int(*self.stack.last()?).filter(|it| (0..rank.into()).contains(it))?;
        let constant = self.pop();
        self.graph.discard(constant, "it only chooses a word of the array's header", None);
        let array = self.stabilise(0, "holds an array whose bounds are read");
        self.pop();
        let mut header = |slot: i64| {
            let (array, offset) = (self.reuse(array), i64::from(ARRAY_ELEMENTS) + 4 * slot);
            let offset = self.graph.int(Ty::Long, offset);
            let address = self.graph.add(Op::Binary(Arith::Add), Ty::ByRef, &[array, offset]);
            self.graph.add(Op::Ind, Ty::Int, &[address])
        };
        // The lengths come first, and then the lower bounds.
        let lower = i64::from(rank) + dimension;
        Some(match which {
            Intrinsic::DimensionLength => header(dimension),
            Intrinsic::LowerBound => header(lower),
            _ => {
                let operands = [header(lower), header(dimension)];
                let end = self.graph.add(Op::Binary(Arith::Add), Ty::Int, &operands);
                let back = self.graph.int(Ty::Int, -1);
                self.graph.add(Op::Binary(Arith::Add), Ty::Int, &[end, back])
            }
        })
    }

    fn function(&mut self, function: Function, result: Ty, ty: Ty) -> Option<NodeId> {
        use Function::*;
        let fits = match function {
            PopCount | LeadingZeroCount | TrailingZeroCount => {
                result == Ty::Int && matches!(ty, Ty::Int | Ty::Long)
            }
            _ => result == ty && ty.is_float(),
        };
        if !fits {
            return None;
        }
        let operand = self.pop_as(ty);
        let node = self.graph.add(Op::Intrinsic(function), ty, &[operand]);
        Some(self.coerce(node, result))
    }

    /// The place of the highest one, and 0 for 0.
    fn log2(&mut self, ty: Ty) -> Option<NodeId> {
        if !matches!(ty, Ty::Int | Ty::Long) {
            return None;
        }
        let operand = self.pop_as(ty);
        let graph = &mut *self.graph;
        let with = |graph: &mut Graph, op, value, constant| {
            let constant = graph.int(ty, constant);
            graph.add(Op::Binary(op), ty, &[value, constant])
        };
        let never_zero = with(graph, Arith::Or, operand, 1);
        let zeros = graph.add(Op::Intrinsic(Function::LeadingZeroCount), ty, &[never_zero]);
        let place = with(graph, Arith::Xor, zeros, (8 * ty.scalar_size() - 1).into());
        Some(graph.coerce(place, Ty::Int))
    }

    /// `typeof`: an `ldtoken` and the call after it, as one constant. Gives whether it is that.
    pub(super) fn type_of(&mut self, ty: TypeId) -> bool {
        let Some(il::Op::Call(call)) = self.peek() else { return false };
        let is_tail_call = self.body[self.at.next()].prefixes.tail;
        if is_tail_call || !self.is_intrinsic(call.method, Intrinsic::TypeFromHandle) {
            return false;
        }
        self.skipped = 1;
        self.push_with(|graph| {
            let node = graph.add(Op::Handle(Symbol::TypeObject(ty)), Ty::Ref, &[]);
            graph.note(node, |graph| ObjectNote::Handle {
                kind: HandleKind::TypeObject,
                name: graph.types.name(ty).clone(),
            })
        });
        true
    }

    /// The type whose `typeof` lies `depth` places below the top of the stack.
    fn known_type(&self, depth: usize) -> Option<TypeId> {
        match self.graph[self.stack[self.stack.len() - 1 - depth]].op {
            Op::Handle(Symbol::TypeObject(ty)) if self.types.is_fully_known(ty) => Some(ty),
            _ => None,
        }
    }

    fn classify_type(&mut self, question: Intrinsic) -> Option<NodeId> {
        use Primitive::{Object, String, TypedReference, Void};
        let types = self.types;
        let ty = self.known_type(0)?;
        let is_true = match question {
            Intrinsic::IsEnum => types.is_enum(ty),
            Intrinsic::IsPrimitive => !matches!(
                types.as_primitive(ty),
                None | Some(Void | String | Object | TypedReference)
            ),
            // Pointers are held by value, but are no value types.
            _ => matches!(types.kind(ty), TypeKind::Named { .. }) && types.is_value_type(ty),
        };
        Some(self.answer(1, is_true))
    }

    /// The runtime has one object for each type, so against that only the address matters.
    fn compare_types(&mut self, relation: Relation) -> Option<NodeId> {
        match (self.known_type(1), self.known_type(0)) {
            (None, None) => None,
            (Some(a), Some(b)) => Some(self.answer(2, (a == b) == (relation == Relation::Eq))),
            _ => {
                let right = self.pop_address();
                let left = self.pop_address();
                let comparison = Op::Compare(Condition::signed(relation));
                Some(self.graph.add(comparison, Ty::Int, &[left, right]))
            }
        }
    }

    /// Takes the place of so many `typeof` constants.
    fn answer(&mut self, count: usize, is_true: bool) -> NodeId {
        let constant = self.graph.int(Ty::Int, is_true.into());
        for _ in 0..count {
            let ty = self.pop();
            self.graph.discard(
                ty,
                "the question about the type is answered at compile time",
                Some(constant),
            );
        }
        constant
    }
}
