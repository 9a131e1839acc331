//! Boxes that need no object, because of what the next instructions do with them.

use super::Importer;
use crate::il::intrinsics::Intrinsic;
use crate::il::{self, Condition, Relation};
use crate::jit::ir::{Arith, Op, Ty};
use crate::listing::comment::OptNote;
use crate::types::{Constrained, TypeId};

const NEVER_NULL: &str = "it is only compared with null, which a box never is";

impl Importer<'_, '_> {
    /// Gives whether it took the place of boxing the value on top of the stack.
    pub(super) fn avoid_box(&mut self, ty: TypeId) -> bool {
        use il::Op::{BranchCompare, BranchIf, Compare, IsInstance, Null, UnboxAny};
        let (types, mut upcoming) = (self.types, self.upcoming());
        let reason = match (upcoming.next(), upcoming.next()) {
            (Some(&UnboxAny(same)), _) if same == ty => self.unbox_again(ty, 1),
            _ if types.nullable_value(ty).is_some() => return false,
            (Some(BranchIf(..)), _) => self.stand_in(true, NEVER_NULL),
            _ if !self.optimise => return false,
            (Some(Null), Some(Compare(_) | BranchCompare(..))) => self.stand_in(true, NEVER_NULL),
            (Some(&IsInstance(a)), Some(&UnboxAny(b))) if [a, b] == [ty; 2] => {
                self.unbox_again(ty, 2)
            }
            (Some(&IsInstance(class)), Some(BranchIf(..)))
                if types.is_fully_known(ty) && types.is_fully_known(class) =>
            {
                self.skipped = 1;
                let class = types.nullable_value(class).unwrap_or(class);
                self.stand_in(
                    types.is_assignable(ty, class),
                    "only its type is tested, and that is known",
                )
            }
            _ if std::mem::take(&mut self.has_unboxed_flags) => self.test_flags(ty),
            _ if self.leads_to_has_flag(ty) => {
                self.has_unboxed_flags = true;
                let flags = self.pop_as(Ty::of(types, ty));
                self.push(flags);
                return true;
            }
            _ if self.call_on_copy(ty) => "its one use is a call of the struct's own method",
            _ => return false,
        };
        if self.optimise {
            let result = self.stack[self.stack.len() - 1];
            self.graph
                .verdict(result, |_| OptNote::BoxRemoved { ty: types.name(ty).clone(), reason });
        }
        true
    }

    fn unbox_again(&mut self, ty: TypeId, skipped: u8) -> &'static str {
        let value = self.pop_as(Ty::of(self.types, ty));
        self.push(value);
        self.skipped = skipped;
        "the value is unboxed again at once"
    }

    /// Gives the test that follows a constant to look at, in the place of the object or of null.
    fn stand_in(&mut self, is_object: bool, reason: &'static str) -> &'static str {
        self.pop_unused();
        self.push_with(|graph| graph.int(Ty::Int, is_object.into()));
        reason
    }

    /// If the box is the receiver of a coming virtual call that the struct answers itself, puts the
    /// address of a copy in its place.
    fn call_on_copy(&mut self, ty: TypeId) -> bool {
        use il::Op::{Call, Int32, Int64, Load, Null};
        let types = self.types;
        let is_simple = |op: &&il::Op| matches!(op, Load(_) | Int32(_) | Int64(_) | Null);
        let arguments = self.upcoming().take_while(is_simple).count();
        let Some(Call(call)) = self.upcoming().nth(arguments) else { return false };
        let (method, signature) = (types.method(call.method), types.signature(call.method));
        let prefixes = &self.body.instructions[self.at.next().index() + arguments].prefixes;
        let result = Ty::of(types, signature.result);
        // The copy lies in this frame, so nothing may point into it after the call.
        let may_outlive = prefixes.tail
            || result == Ty::ByRef
            || result.is_aggregate() && result.has_references(types);
        let is_receiver = call.is_virtual
            && method.is_virtual()
            && signature.params.len() == arguments
            && call.extra_arguments.is_empty()
            && prefixes.constrained.is_none();
        if !is_receiver
            || may_outlive
            || !types.is_fully_known(ty)
            || !types.is_assignable(ty, method.owner)
        {
            return false;
        }
        let Constrained::Direct(target) = types.resolve_constrained(ty, call.method) else {
            return false;
        };
        let copy =
            self.graph.temp(Ty::of(types, ty), "is a copy of a struct, in the place of its box");
        let (value, address) = (self.pop_as(Ty::of(types, ty)), self.local_address(copy));
        let store = self.graph.store_local(copy, value);
        self.append(store);
        self.push(address);
        self.unboxed_callee = Some(target);
        true
    }

    /// Whether a variable or a constant of the same enum is boxed next, for `Enum.HasFlag`.
    fn leads_to_has_flag(&self, ty: TypeId) -> bool {
        use il::Op::{Box, Call, Convert, Int32, Int64, Load};
        let mut upcoming = self.upcoming().peekable();
        let is_has_flag = |op: &il::Op| match op {
            Call(call) => self.is_intrinsic(call.method, Intrinsic::HasFlag),
            _ => false,
        };
        let is_simple = matches!(upcoming.next(), Some(Load(_) | Int32(_) | Int64(_)));
        upcoming.next_if(|op| matches!(op, Convert(_)));
        is_simple
            && matches!(upcoming.next(), Some(&Box(same)) if same == ty)
            && upcoming.next().is_some_and(is_has_flag)
            && matches!(Ty::of(self.types, ty).widened(), Ty::Int | Ty::Long)
    }

    fn test_flags(&mut self, ty: TypeId) -> &'static str {
        let wanted = self.pop_as(Ty::of(self.types, ty));
        self.push(wanted);
        let wanted = self.stabilise(0, "holds the flags that are tested for");
        let (again, ty) = (self.reuse(wanted), self.graph[wanted].ty.widened());
        let (wanted, flags) = (self.pop(), self.pop());
        self.push_with(|graph| {
            let present = graph.add(Op::Binary(Arith::And), ty, &[flags, wanted]);
            graph.add(Op::Compare(Condition::signed(Relation::Eq)), Ty::Int, &[present, again])
        });
        self.skipped = 1;
        "HasFlag between two values of one enum needs only their bits"
    }
}
