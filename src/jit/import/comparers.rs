//! `EqualityComparer<T>.Default` and `Comparer<T>.Default` of primitives, with no comparer object.
//!
//! The comparer is asked for before the values are evaluated, so the importer looks ahead for the
//! call that uses it. If that can do without, a null holds the comparer's place on the stack.

use super::Importer;
use crate::il::intrinsics::Intrinsic;
use crate::il::{self, Condition, InstrId, Relation};
use crate::jit::ir::{Op, Ty};
use crate::listing::NodeId;
use crate::listing::comment::OptNote;
use crate::types::{MethodId, Storage, TypeId};

/// How many instructions may stand between the comparer and its use.
const LOOK_AHEAD: usize = 32;

enum Shortcut {
    CompareBits,
    /// The first value's own method.
    Call(MethodId),
}

impl Importer<'_, '_> {
    pub(super) fn skip_default_comparer(&mut self, getter: MethodId) -> Option<NodeId> {
        let types = self.types;
        let user = self.user_as_receiver()?;
        let il::Op::Call(call) = &self.body[user].op else { return None };
        let Intrinsic::ComparerCall(name) = Intrinsic::of(types, call.method)? else { return None };
        if types.method(call.method).owner != types.method(getter).owner
            || self.body[user].prefixes != il::Prefixes::default()
        {
            return None;
        }
        self.shortcut(call.method, name)?;
        self.without_comparer.push(user);
        Some(self.graph.int(Ty::Ref, 0))
    }

    /// The `callvirt`, later in this block, whose receiver is what the current instruction pushes.
    fn user_as_receiver(&self) -> Option<InstrId> {
        let depth_before = |id: InstrId| {
            let stack = self.body.instructions.get(id.index())?.stack?;
            Some(self.body.stacks.depth(stack) as usize)
        };
        let own_depth = self.stack.len() + 1;
        let mut id = self.at;
        for op in self.upcoming().take(LOOK_AHEAD) {
            id = id.next();
            let depth = depth_before(id)?;
            if let il::Op::Call(call) = op
                && call.is_virtual
                && depth == own_depth + self.types.signature(call.method).params.len()
            {
                return Some(id);
            }
            let pushes = usize::from(self.body[id].pushed.is_some());
            let is_copied = *op == il::Op::Dup && depth == own_depth;
            if is_copied || depth_before(id.next())? < own_depth + pushes {
                return None;
            }
        }
        None
    }

    fn element_type(&self, comparer_method: MethodId) -> Option<TypeId> {
        self.types.type_arguments(self.types.method(comparer_method).owner).first().copied()
    }

    fn shortcut(&self, method: MethodId, name: &str) -> Option<Shortcut> {
        let types = self.types;
        let element = self.element_type(method)?;
        let storage = types.storage(element);
        if types.underlying(element).is_none() || matches!(storage, Storage::Ref | Storage::Struct)
        {
            return None;
        }
        let signature = types.signature(method);
        let others = signature.params.get(1..)?;
        if name == "Equals" && others == [element] && !storage.is_float() {
            return Some(Shortcut::CompareBits);
        }
        let is_alike = |&own: &MethodId| {
            let own = types.signature(own);
            own.has_this && own.params == others && own.result == signature.result
        };
        types.methods_named(element, name).find(is_alike).map(Shortcut::Call)
    }

    /// Gives whether this call's comparer was skipped, and so whether it took the call's place.
    pub(super) fn call_without_comparer(&mut self, method: MethodId, name: &str) -> bool {
        if self.without_comparer.pop_if(|user| *user == self.at).is_none() {
            return false;
        }
        let (Some(element), Some(shortcut)) =
            (self.element_type(method), self.shortcut(method, name))
        else {
            unreachable!("the comparer was skipped only because there is a shortcut")
        };
        let ty = Ty::of(self.types, element);
        match shortcut {
            Shortcut::CompareBits => {
                let right = self.pop_as(ty);
                let left = self.pop_as(ty);
                self.pop_unused();
                let equal = Op::Compare(Condition::signed(Relation::Eq));
                self.push_with(|graph| graph.add(equal, Ty::Int, &[left, right]));
            }
            Shortcut::Call(own) => {
                let others = self.set_aside(self.types.signature(own).params.len());
                let value = self.pop_as(ty);
                self.pop_unused();
                let receiver = self.graph.temp(ty, "holds the value that a comparer asks");
                let store = self.graph.store_local(receiver, value);
                self.append(store);
                self.stack.extend(others);
                let address = self.local_address(receiver);
                self.call_direct(own, Some(address));
            }
        }
        let result = self.stack[self.stack.len() - 1];
        self.graph.verdict(result, |graph| OptNote::ComparerRemoved {
            ty: graph.types.name(element).clone(),
        });
        true
    }
}
