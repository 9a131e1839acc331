//! Calls of every kind, and the choice of how each reaches its target.

use smallvec::SmallVec;

use super::Importer;
use crate::il::{self, RegionKind, StackType, Var};
use crate::jit::ir::{Call, Callee, Exit, Flags, Op, Tail, Ty};
use crate::listing::NodeId;
use crate::listing::comment::{CallNote, HandleKind, NoTailCall, PInvokeStep, StubReason};
use crate::metadata::{CallingConvention, flags};
use crate::target::{Helper, Symbol};
use crate::types::{Constrained, MethodId, Signature, TypeId};

const SET_LAST_ERROR: u16 = 0x40;

type Arguments = SmallVec<[NodeId; 8]>;

impl Importer<'_, '_> {
    pub(super) fn call(&mut self, site: &il::Call) {
        let (types, mut method) = (self.types, site.method);
        let signature = types.signature(method);
        let receiver_depth = signature.params.len() + site.extra_arguments.len();
        let mut is_virtual = site.is_virtual;
        if let Some(target) = self.unboxed_callee.take() {
            (method, is_virtual) = (target, false);
        } else if let Some(ty) = self.current().prefixes.constrained {
            match types.resolve_constrained(ty, method) {
                Constrained::Direct(target) => (method, is_virtual) = (target, false),
                how => self.adjust_receiver(receiver_depth, ty, how),
            }
        }
        if self.intrinsic(method) {
            return;
        }
        let (callee, proof) = match is_virtual {
            true => self.dispatch(method, receiver_depth),
            false => (self.direct_callee(method), None),
        };
        let null_check = is_virtual && matches!(callee, Callee::Direct(_));
        if callee == Callee::Pointer(Some(method)) {
            let receiver =
                self.stabilise(receiver_depth, "holds the receiver of a generic virtual call");
            let receiver = self.reuse(receiver);
            let target = self.look_up_virtual(receiver, method);
            self.push(target);
        }
        let call = Call { has_this: signature.has_this, null_check, ..Call::to(callee) };
        let node = self.finish_call(call, types.signature(method), &site.extra_arguments, None);
        if let Some(sealed) = proof {
            self.graph.note(node, |graph| CallNote::Devirtualised {
                method: graph.types.method_name(callee.method().unwrap_or(method)).clone(),
                sealed: sealed.into(),
            });
        }
    }

    /// `this`, if given, goes before the arguments on the stack.
    pub(super) fn call_direct(&mut self, method: MethodId, this: Option<NodeId>) {
        let call = Call { has_this: this.is_some(), ..Call::to(Callee::Direct(method)) };
        self.finish_call(call, self.types.signature(method), &[], this);
    }

    /// Turns the address that `constrained.` was given into an object.
    fn adjust_receiver(&mut self, depth: usize, ty: TypeId, how: Constrained) {
        let arguments = self.set_aside(depth);
        self.load_indirect(ty);
        if how == Constrained::Box {
            self.box_value(ty);
        }
        self.stack.extend(arguments);
    }

    /// How a `callvirt` reaches its target, and why it need not dispatch if it need not.
    fn dispatch(&mut self, id: MethodId, receiver_depth: usize) -> (Callee, Option<&'static str>) {
        let (types, method) = (self.types, self.types.method(id));
        if types.is_delegate(method.owner) && &*method.name == "Invoke" {
            return (Callee::Delegate(id), None);
        }
        if !method.is_virtual() {
            return (self.direct_callee(id), None);
        }
        if !types.is_interface(method.owner) && (method.is_final() || types.is_sealed(method.owner))
        {
            return (Callee::Direct(id), Some("the method cannot be overridden"));
        }
        let receiver = self.stack_type(receiver_depth).filter(|_| self.optimise);
        if let Some(StackType::Object(class)) = receiver
            && types.is_exact(class)
            && types.is_assignable(class, method.owner)
            && let Some(target) = types.resolve_virtual(class, id)
            && !types.is_value_type(types.method(target).owner)
        {
            return (Callee::Direct(target), Some("the receiver's class is sealed"));
        }
        let callee = match types.slot(id) {
            _ if !method.arguments.is_empty() => Callee::Pointer(Some(id)),
            _ if types.is_interface(method.owner) => Callee::Interface(id),
            Some(slot) => Callee::Virtual { method: id, slot },
            None => Callee::Direct(id),
        };
        (callee, None)
    }

    fn direct_callee(&self, method: MethodId) -> Callee {
        let is_invoke = &*self.types.method(method).name == "Invoke";
        match self.types.pinvoke(method) {
            Some(_) if self.stub_reason(method).is_none() => Callee::PInvoke(method),
            None if is_invoke && self.types.is_delegate(self.types.method(method).owner) => {
                Callee::Delegate(method)
            }
            _ => Callee::Direct(method),
        }
    }

    /// Why a call to a P/Invoke method cannot have its transition inlined here.
    fn stub_reason(&self, method: MethodId) -> Option<StubReason> {
        let (types, regions) = (self.types, &self.graph.body.regions);
        let (import, signature) = (types.pinvoke(method)?, types.signature(method));
        let mut around = regions.outward(self.graph[self.block].region);
        if !signature
            .params
            .iter()
            .chain([&signature.result])
            .all(|&ty| types.is_blittable(ty, false))
        {
            Some(StubReason::Marshalling)
        } else if import.flags & SET_LAST_ERROR != 0 {
            Some(StubReason::SetLastError)
        } else if around.clone().any(|region| region.kind != RegionKind::Try) {
            Some(StubReason::InsideHandler)
        } else {
            around
                .any(|region| regions[region.clause].kind.catches())
                .then_some(StubReason::InsideTryCatch)
        }
    }

    pub(super) fn call_indirect(&mut self, signature: &Signature) {
        let callee = if signature.convention.is_unmanaged() {
            Callee::NativePointer
        } else {
            Callee::Pointer(None)
        };
        self.finish_call(
            Call { has_this: signature.has_this, ..Call::to(callee) },
            signature,
            &[],
            None,
        );
    }

    /// A struct argument is copied only when all the arguments have been evaluated, so one that
    /// a later argument could change is put aside first.
    fn protect_struct_arguments(&mut self, count: usize) {
        let mut later = Flags::empty();
        for index in (self.stack.len() - count..self.stack.len()).rev() {
            let node = &self.graph[self.stack[index]];
            let effects = node.flags;
            if node.ty.is_aggregate()
                && (effects.conflicts_with(later) || matches!(node.op, Op::Call(_)))
            {
                self.spill(index, "holds a struct argument");
            }
            later |= effects & Flags::EFFECTS;
        }
    }

    fn pop_arguments(
        &mut self,
        call: &Call,
        signature: &Signature,
        extra: &[TypeId],
        this: Option<NodeId>,
    ) -> Arguments {
        let has_address = call.callee.takes_address();
        self.protect_struct_arguments(
            signature.params.len() + extra.len() + usize::from(has_address),
        );
        let mut arguments = Arguments::new();
        if has_address {
            arguments.push(self.pop_address());
        }
        if let Some(method) =
            call.callee.method().filter(|_| signature.convention == CallingConvention::Vararg)
        {
            let cookie = self.handle(Symbol::Method(method), HandleKind::VarargCookie);
            arguments.extend(extra.iter().rev().map(|&ty| self.pop_as(Ty::of(self.types, ty))));
            arguments.push(cookie);
        }
        arguments
            .extend(signature.params.iter().rev().map(|&ty| self.pop_as(Ty::of(self.types, ty))));
        if call.has_this {
            arguments.push(this.unwrap_or_else(|| self.pop_address()));
        }
        arguments.reverse();
        arguments
    }

    fn finish_call(
        &mut self,
        mut call: Call,
        signature: &Signature,
        extra: &[TypeId],
        this: Option<NodeId>,
    ) -> NodeId {
        let arguments = self.pop_arguments(&call, signature, extra, this);
        let (callee, ty) = (call.callee, Ty::of(self.types, signature.result));
        let declared = signature.params.iter().map(|&ty| Ty::of(self.types, ty));
        let positions = usize::from(call.has_this)..;
        call.narrow = positions.zip(declared).filter(|(_, ty)| ty.is_small()).collect();
        call.null_check = call.null_check && !self.graph.is_never_null(arguments[0]);
        let wants_tail = self.current().prefixes.tail && self.inline.is_none();
        let obstacle = wants_tail.then(|| self.tail_obstacle(callee, ty)).flatten();
        call.tail = (wants_tail && obstacle.is_none()).then_some(Tail::Explicit);
        let is_tail = call.tail.is_some();
        let is_native = matches!(callee, Callee::PInvoke(_) | Callee::NativePointer);
        let node = self.graph.call(call, if is_native { ty.widened() } else { ty }, &arguments);
        if let Some(obstacle) = obstacle {
            self.graph.note(node, |_| CallNote::NoTailCall(obstacle));
        }
        if let Callee::Direct(method) = callee
            && let Some(reason) = self.stub_reason(method)
        {
            self.graph.note(node, |_| PInvokeStep::ThroughStub(reason));
        }
        if is_tail {
            self.spill_effects(self.stack.len());
            self.close(node, Exit::Return);
        } else if ty == Ty::Void {
            self.append(node);
        } else {
            // Native code need not widen a small result.
            let result = if is_native { self.coerce(node, ty) } else { node };
            self.push(result);
            self.root_call_if_needed(callee, ty);
        }
        node
    }

    /// A struct result needs a place to go, and the inliner works on whole statements.
    fn root_call_if_needed(&mut self, callee: Callee, ty: Ty) {
        let may_inline = self.optimise
            && matches!(callee, Callee::Direct(_) | Callee::Virtual { .. } | Callee::Interface(_));
        let goes_to_root = match self.peek() {
            Some(il::Op::Pop) => true,
            // A callee must not see its return buffer change, nor a handler see it half written.
            Some(&il::Op::Store(var)) => match self.variable(var) {
                super::Variable::Local(local) => {
                    self.graph[local].ty == ty
                        && !self.graph[local].address_taken
                        && !self.graph.is_protected(self.block)
                }
                super::Variable::Leaf(_) => false,
            },
            _ => false,
        };
        let top = self.stack.len() - 1;
        let is_waiting = matches!(self.graph[self.stack[top]].op, Op::Call(_));
        if is_waiting && !goes_to_root && (ty.is_aggregate() || may_inline) {
            let temp = self.spill(top, "holds a call's result");
            self.graph[temp].ty = ty;
        }
    }

    fn tail_obstacle(&self, callee: Callee, result: Ty) -> Option<NoTailCall> {
        let (types, body) = (self.types, self.body);
        let own = Ty::of(types, body.result);
        if own != result
            && !(own.is_wide() && result.is_wide())
            && !(own == Ty::Int && result.is_small())
        {
            Some(NoTailCall::ResultConversion)
        } else if types.method(body.method).impl_flags & flags::method_impl::SYNCHRONIZED != 0 {
            Some(NoTailCall::Synchronized)
        } else if callee == Callee::NativePointer || body.calls_native_code(types) {
            Some(NoTailCall::PInvoke)
        } else {
            None
        }
    }

    pub(super) fn jmp(&mut self, method: MethodId) {
        let count = self.body.args.len();
        (0..count).for_each(|index| self.load_variable(Var::Arg(index as u16)));
        let arguments = self.stack.split_off(0);
        self.settled = 0;
        let has_this = self.types.signature(method).has_this;
        let call = Call { has_this, tail: Some(Tail::Jmp), ..Call::to(Callee::Direct(method)) };
        let node = self.graph.call(call, Ty::of(self.types, self.body.result), &arguments);
        self.close(node, Exit::Return);
    }

    pub(super) fn function_pointer(&mut self, method: MethodId) {
        let constrained = self.current().prefixes.constrained;
        let method =
            constrained.and_then(|ty| self.types.resolve_virtual(ty, method)).unwrap_or(method);
        let address = self.handle(Symbol::EntryPoint(method), HandleKind::EntryPoint);
        self.push(address);
    }

    fn look_up_virtual(&mut self, object: NodeId, method: MethodId) -> NodeId {
        let owner = self.type_handle(self.types.method(method).owner);
        let handle = self.handle(Symbol::Method(method), HandleKind::Method);
        self.helper(Helper::VirtualFunctionPointer, Ty::Long, &[object, owner, handle])
    }

    pub(super) fn virtual_function_pointer(&mut self, method: MethodId) {
        let object = self.pop();
        let address = self.look_up_virtual(object, method);
        self.push(address);
    }
}
