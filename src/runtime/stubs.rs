//! What runs when a method is called. Where no image has IL for it, the runtime writes some, so
//! that delegates, unboxing and P/Invoke work the same way in both engines.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::exceptions::Refusal;
use super::{Fault, Host, Object, Runtime, Thrown, accessors, host_function};
use crate::il::{self, BinaryOp, Body, BodyBuilder, Condition, Op, Prefixes, Relation, Var};
use crate::metadata::{CallingConvention, Primitive};
use crate::target::object;
use crate::types::{MethodId, MethodSource, Signature, TypeId, Types};

pub(crate) enum Implementation {
    Il(Box<Body>),
    Host(Host),
    /// Calling it throws this exception, with this message.
    Throws(Fault, String),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stub {
    /// Calls a value type's method on the value in a box.
    Unboxing,
    /// For a delegate's Invoke: drops `this`, and calls `_methodPtrAux` with the other arguments.
    Shuffle,
    /// For a delegate's Invoke: calls each delegate of `_invocationList`.
    Multicast,
}

#[derive(Default)]
pub(super) struct Stubs {
    ids: RefCell<FxHashMap<(Stub, MethodId), MethodId>>,
    purposes: RefCell<FxHashMap<MethodId, (Stub, MethodId)>>,
}

/// An engine expands a call of such a method in place: `this = [d+8]; call [d+0x18]`.
pub(crate) fn is_delegate_invoke(types: &Types, id: MethodId) -> bool {
    let method = types.method(id);
    method.is_runtime_provided() && &*method.name == "Invoke" && types.is_delegate(method.owner)
}

/// The static method that `newobj` calls in place of a constructor of `String`.
pub(crate) fn string_factory(types: &Types, constructor: MethodId) -> Option<MethodId> {
    let owner = types.method(constructor).owner;
    let same_parameters = |&factory: &MethodId| {
        types.signature(factory).params == types.signature(constructor).params
    };
    let is_string = types.as_primitive(owner) == Some(Primitive::String);
    is_string.then(|| types.methods_named(owner, "Ctor").find(same_parameters))?
}

pub(super) fn argument(index: usize) -> Op {
    Op::Load(Var::Arg(index as u16))
}

/// Loads the arguments after `this`.
fn parameters(signature: &Signature) -> impl Iterator<Item = Op> + use<> {
    (1..=signature.params.len()).map(argument)
}

impl Runtime<'_> {
    /// Worked out anew each time; an engine asks once, at the method's first call.
    pub fn implementation(&self, id: MethodId) -> Implementation {
        self.implement(id).unwrap_or_else(|(fault, message)| Implementation::Throws(fault, message))
    }

    fn implement(&self, id: MethodId) -> Result<Implementation, Refusal> {
        let types = self.types;
        let analysis = if il::has_body(types, id) {
            il::analyze(types, id)
        } else if let Some(builder) = self.supplied_body(id)? {
            builder.finish()
        } else {
            let host = host_function(types, id).ok_or_else(|| self.missing_method(id))?;
            return Ok(Implementation::Host(host));
        };
        let invalid = |reason: &dyn std::fmt::Display| {
            (Fault::InvalidProgram, format!("{} is invalid: {reason}", types.method_name(id)))
        };
        if let Some(error) = self.sources.text_error(id) {
            return Err(invalid(error));
        }
        let body = analysis.map_err(|problems| {
            self.missing_type(id, &problems).unwrap_or_else(|| invalid(&problems))
        })?;
        if uses_varargs(types, &body) {
            return Err(invalid(&"vararg calls are not supported"));
        }
        if types.runtime_async_result(id).is_some() {
            let name = types.method_name(id);
            let message = format!("{name} is a runtime-async method, which jitview does not run.");
            return Err((Fault::NotSupported, message));
        }
        self.check_fields(&body)?;
        Ok(Implementation::Il(Box::new(body)))
    }

    /// The IL that the runtime writes for a method that has none, if it is of such a kind.
    fn supplied_body(&self, id: MethodId) -> Result<Option<BodyBuilder<'_>>, Refusal> {
        let types = self.types;
        let method = types.method(id);
        let purpose = self.stubs.purposes.borrow().get(&id).copied();
        Ok(if let Some((stub, target)) = purpose {
            Some(self.stub_body(id, stub, target))
        } else if method.source == MethodSource::Stub {
            self.reverse_stub(id)
        } else if types.pinvoke(id).is_some() {
            Some(self.pinvoke_stub(id)?)
        } else if is_delegate_invoke(types, id) {
            Some(self.invoke_body(id))
        } else if types.is_delegate(method.owner) && &*method.name == ".ctor" {
            let construct = Op::call(self.core_method("System", "Delegate", "Construct"));
            let mut builder = BodyBuilder::new(types, id);
            builder.emit([argument(0), argument(1), argument(2), construct, Op::Return]);
            Some(builder)
        } else {
            accessors::body_of(types, id)?
        })
    }

    fn stub(&self, stub: Stub, target: MethodId) -> MethodId {
        *self.stubs.ids.borrow_mut().entry((stub, target)).or_insert_with(|| {
            let (types, method) = (self.types, self.types.method(target));
            let (owner, name) = match stub {
                Stub::Unboxing => (types.object(), format!("IL_STUB_Unbox_{}", method.name)),
                Stub::Shuffle => (method.owner, "IL_STUB_DelegateShuffle".into()),
                Stub::Multicast => (method.owner, "IL_STUB_MulticastDelegate_Invoke".into()),
            };
            let id = types.declare_stub(owner, &name, types.signature(target).clone());
            self.stubs.purposes.borrow_mut().insert(id, (stub, target));
            id
        })
    }

    /// The entry point of an instance method for callers whose `this` is an object reference.
    pub(super) fn entry_point_for_objects(&self, method: MethodId) -> usize {
        if self.types.is_value_type(self.types.method(method).owner) {
            return self.entry_point(self.stub(Stub::Unboxing, method));
        }
        self.entry_point(method)
    }

    fn delegate_field(&self, name: &str) -> [Op; 2] {
        [argument(0), Op::LoadField(self.core_field_id("Delegate", name))]
    }

    /// For when Invoke is itself the target of a delegate or a function pointer.
    fn invoke_body(&self, invoke: MethodId) -> BodyBuilder<'_> {
        let (signature, mut builder) =
            (self.types.signature(invoke), BodyBuilder::new(self.types, invoke));
        builder.emit([argument(0)]).emit(parameters(signature));
        builder.emit([Op::call_virtual(invoke), Op::Return]);
        builder
    }

    fn stub_body(&self, id: MethodId, stub: Stub, target: MethodId) -> BodyBuilder<'_> {
        let (types, signature) = (self.types, self.types.signature(target));
        let mut builder = BodyBuilder::new(types, id);
        let (tail, add) =
            (Prefixes { tail: true, ..Prefixes::default() }, Op::Binary(BinaryOp::Add));
        match stub {
            Stub::Unboxing => {
                let this = Op::Reinterpret(types.byref_to(types.method(target).owner));
                builder.emit([argument(0), this, Op::Int32(object::BOX_VALUE), add]);
                builder.emit(parameters(signature)).emit_prefixed(tail, Op::call(target));
            }
            Stub::Shuffle => {
                let call =
                    Op::CallIndirect(Box::new(Signature { has_this: false, ..signature.clone() }));
                builder.emit(parameters(signature)).emit(self.delegate_field("_methodPtrAux"));
                builder.emit_prefixed(tail, call);
            }
            Stub::Multicast => {
                let (index, next) =
                    (builder.local(types.primitive(Primitive::Int32)), builder.label());
                let result =
                    types.returns_value(signature).then(|| builder.local(signature.result));
                let list = self.delegate_field("_invocationList");
                let more = Condition { relation: Relation::Lt, unsigned: false };
                builder.bind(next);
                builder.emit(list.clone()).emit([Op::Load(index), Op::LoadElement(types.object())]);
                builder.emit(parameters(signature)).emit([Op::call_virtual(target)]);
                builder.emit(result.map(Op::Store));
                builder.emit([
                    Op::Load(index),
                    Op::Int32(1),
                    add,
                    Op::Store(index),
                    Op::Load(index),
                ]);
                builder.emit(list).emit([Op::Length, Op::BranchCompare(more, next)]);
                builder.emit(result.map(Op::Load));
            }
        }
        builder.emit([Op::Return]);
        builder
    }

    pub(super) fn invoke_method(&self, delegate: TypeId) -> Result<MethodId, Thrown> {
        let missing = || self.fault_with(Fault::MissingMethod, "The delegate type has no Invoke.");
        self.types.methods_named(delegate, "Invoke").next().ok_or_else(missing)
    }

    pub(super) fn multicast_entry_point(&self, delegate: Object) -> Result<usize, Thrown> {
        Ok(self.entry_point(self.stub(Stub::Multicast, self.invoke_method(delegate.table().ty)?)))
    }

    /// Fills in a new delegate. The core library's Delegate has a table of the kinds.
    ///
    /// # Safety
    /// The object is a delegate.
    pub(super) unsafe fn construct_delegate(
        &self,
        delegate: Object,
        mut target: Option<Object>,
        entry_point: usize,
    ) -> Result<(), Thrown> {
        let wrong = |message| self.fault_with(Fault::Argument, message);
        let method = self.engine.method_at(self, entry_point);
        let method = method.ok_or_else(|| wrong("A delegate needs the address of a method."))?;
        let (invoke, signature) =
            (self.invoke_method(delegate.table().ty)?, self.types.signature(method));
        let arguments = signature.params.len() + usize::from(signature.has_this);
        let mut aux = None;
        let code = if arguments == self.types.signature(invoke).params.len() {
            target = Some(delegate);
            aux = Some(if signature.has_this {
                self.engine.closed_static_entry_point(self, method)
            } else {
                entry_point
            });
            self.entry_point(self.stub(Stub::Shuffle, invoke))
        } else if !signature.has_this {
            self.engine.closed_static_entry_point(self, method)
        } else if target.is_some() {
            self.entry_point_for_objects(method)
        } else {
            return Err(wrong("Delegate to an instance method cannot have null 'this'."));
        };
        delegate.set_reference(object::DELEGATE_TARGET, target);
        // SAFETY: the caller's promise, and both fields are native ints.
        unsafe {
            delegate.field(object::DELEGATE_METHOD_PTR).write(code);
            if let Some(aux) = aux {
                delegate.field(self.core_offset("Delegate", "_methodPtrAux")).write(aux);
            }
        }
        Ok(())
    }
}

fn uses_varargs(types: &Types, body: &Body) -> bool {
    let called = body.reachable().filter_map(|(_, instruction)| match &instruction.op {
        Op::Call(call) => Some(types.signature(call.method)),
        Op::CallIndirect(signature) => Some(&**signature),
        _ => None,
    });
    called.chain([types.signature(body.method)]).any(|s| s.convention == CallingConvention::Vararg)
}
