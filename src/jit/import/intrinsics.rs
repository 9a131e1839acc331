//! Members of the core library that become one node, or a constant, in optimised code.

use super::Importer;
use crate::il::{self, Condition, Relation};
use crate::jit::ir::{Arith, Graph, Intrinsic, Op, Ty};
use crate::listing::NodeId;
use crate::listing::comment::{HandleKind, ObjectNote};
use crate::target::Symbol;
use crate::types::{FieldId, MethodId, TypeId};

impl<'a> Importer<'_, 'a> {
    /// The class and name of a method in the core library's `System` or `System.Numerics`.
    pub(super) fn system_member(&self, id: MethodId) -> Option<(&'a str, &'a str)> {
        let method = self.types.method(id);
        match self.types.core_name(method.owner) {
            Some(("System" | "System.Numerics", class)) if self.optimise => {
                Some((class, &method.name))
            }
            _ => None,
        }
    }

    /// Whether it is this field of the core library, which must be an int32 on the stack. False in
    /// unoptimised code, which treats no field specially.
    pub(super) fn is_system_field(&self, id: FieldId, class: &str, name: &str) -> bool {
        let field = self.types.field(id);
        self.optimise
            && &*field.name == name
            && self.types.core_name(field.owner) == Some(("System", class))
            && Ty::of(self.types, field.ty).widened() == Ty::Int
    }

    /// Gives whether it took the place of the call.
    pub(super) fn intrinsic(&mut self, id: MethodId) -> bool {
        let Some(member) = self.system_member(id) else { return false };
        let signature = self.types.signature(id);
        let (ty, count) = (
            Ty::of(self.types, signature.result),
            signature.params.len() + usize::from(signature.has_this),
        );
        let node = match (member, count) {
            (("String", "get_Length"), 1) => {
                let string = self.pop();
                Some(self.array_length(string, true))
            }
            (("Math" | "MathF", name), 1) if ty.is_float() => {
                Intrinsic::named(name).map(|function| self.float_function(function, ty))
            }
            (("BitOperations", name), 1) if ty == Ty::Int && !signature.has_this => {
                self.count_bits(name, Ty::of(self.types, signature.params[0]))
            }
            (("Type", "op_Equality"), 2) => self.compare_types(Relation::Eq),
            (("Type", "op_Inequality"), 2) => self.compare_types(Relation::Ne),
            (("Type", "get_IsValueType"), 1) => self.known_type(0).map(|ty| {
                // Pointers are held by value, but are no value types.
                self.answer(1, self.types.def(ty).is_some() && self.types.is_value_type(ty))
            }),
            _ => None,
        };
        node.map(|node| self.push(node)).is_some()
    }

    fn float_function(&mut self, function: Intrinsic, ty: Ty) -> NodeId {
        let operand = self.pop_as(ty);
        self.graph.add(Op::Intrinsic(function), ty, &[operand])
    }

    fn count_bits(&mut self, name: &str, ty: Ty) -> Option<NodeId> {
        let function = match name {
            _ if !matches!(ty, Ty::Int | Ty::Long) => return None,
            "PopCount" => Intrinsic::PopCount,
            "LeadingZeroCount" | "Log2" => Intrinsic::LeadingZeroCount,
            "TrailingZeroCount" => Intrinsic::TrailingZeroCount,
            _ => return None,
        };
        let operand = self.pop_as(ty);
        let graph = &mut *self.graph;
        let with = |graph: &mut Graph, op, value, constant| {
            let constant = graph.int(ty, constant);
            graph.add(Op::Binary(op), ty, &[value, constant])
        };
        let count = if name == "Log2" {
            // The place of the highest one, and 0 for 0.
            let never_zero = with(graph, Arith::Or, operand, 1);
            let zeros = graph.add(Op::Intrinsic(function), ty, &[never_zero]);
            with(graph, Arith::Xor, zeros, (8 * ty.scalar_size() - 1).into())
        } else {
            graph.add(Op::Intrinsic(function), ty, &[operand])
        };
        Some(graph.coerce(count, Ty::Int))
    }

    /// `typeof`: an `ldtoken` and the call after it, as one constant. Gives whether it is that.
    pub(super) fn type_of(&mut self, ty: TypeId) -> bool {
        let Some(il::Op::Call(call)) = self.peek() else { return false };
        let is_tail_call = self.body[self.at.next()].prefixes.tail;
        if is_tail_call || self.system_member(call.method) != Some(("Type", "GetTypeFromHandle")) {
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

    /// The runtime has one object for each type, so against that only the address matters.
    fn compare_types(&mut self, relation: Relation) -> Option<NodeId> {
        match (self.known_type(1), self.known_type(0)) {
            (None, None) => None,
            (Some(a), Some(b)) => Some(self.answer(2, (a == b) == (relation == Relation::Eq))),
            _ => {
                let (right, left) = (self.pop_address(), self.pop_address());
                Some(self.graph.add(
                    Op::Compare(Condition::signed(relation)),
                    Ty::Int,
                    &[left, right],
                ))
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
