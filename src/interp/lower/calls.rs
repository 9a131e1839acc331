//! Calls, `newobj` and returns.

use super::stack::{Family, Place, Value, widening};
use super::{Lowerer, halves};
use crate::il::{Call, StackType, Var};
use crate::interp::code::stack_size;
use crate::interp::ir::Ir::*;
use crate::metadata::CallingConvention;
use crate::runtime::{NativeCall, host_function, is_callback, is_delegate_invoke, string_factory};
use crate::target::{Symbol, object};
use crate::types::{Constrained, MethodId, MethodSource, Signature, TypeId};

#[derive(Clone, Copy)]
enum Callee {
    Direct {
        method: MethodId,
        checks_null: bool,
    },
    Virtual(MethodId),
    Delegate,
    /// The entry point is in this slot.
    Pointer(u32),
}

/// Where a call's arguments are, and whether any is the address of part of this frame.
#[derive(Clone, Copy)]
struct Arguments {
    start: u32,
    end: u32,
    points_into_frame: bool,
}

impl Lowerer<'_> {
    /// Pops a call's arguments and lays them out, `shift` bytes above their homes.
    fn arguments(&mut self, params: &[TypeId], has_this: bool, shift: u32) -> Arguments {
        let end = self.top() + shift;
        let values = self.stack.split_off(self.stack.len() - params.len() - usize::from(has_this));
        let types = params.iter().rev().map(Some).chain([None]);
        for (&value, ty) in values.iter().rev().zip(types) {
            let value = ty.map_or(value, |&ty| self.coerce(value, ty));
            self.move_to(value.home + shift, value);
        }
        self.settle_exposed();
        self.reserve(end);
        self.last_result = None;
        let points_into_frame = values.iter().any(|value| matches!(value.place, Place::Address(_)));
        Arguments { start: self.top() + shift, end, points_into_frame }
    }

    pub(super) fn call(&mut self, call: &Call) {
        let (types, signature) = (self.types, self.types.signature(call.method));
        let is_direct = !call.is_virtual || !types.method(call.method).is_virtual();
        if self.expand_intrinsic(call)
            || self.expand_array_accessor(call.method)
            || is_direct && self.expand_trivial_call(call.method, call.is_virtual)
        {
            return;
        }
        let params = [&signature.params[..], &call.extra_arguments].concat();
        let mut arguments = self.arguments(&params, signature.has_this, 0);
        let (this, mut method, mut is_virtual) = (arguments.start, call.method, call.is_virtual);
        if let Some(ty) = self.instruction().prefixes.constrained {
            arguments.points_into_frame |= signature.has_this && types.is_value_type(ty);
            match types.resolve_constrained(ty, method) {
                Constrained::Direct(target) => (method, is_virtual) = (target, false),
                Constrained::Box => self.emit_linked(box_at, &[this, this], Symbol::Type(ty)),
                Constrained::Dereference => self.emit(ldfld_o, &[this, this, 0]),
            }
        }
        let called = types.method(method);
        let callee = match is_virtual && called.is_virtual() && !types.is_value_type(called.owner) {
            _ if is_delegate_invoke(types, method) => Callee::Delegate,
            true => Callee::Virtual(method),
            false => Callee::Direct { method, checks_null: is_virtual },
        };
        self.finish_call(callee, arguments, signature);
    }

    pub(super) fn call_indirect(&mut self, signature: &Signature) {
        let pointer = self.pop();
        // Its home lies above the arguments, where laying those out does not disturb it.
        self.copy_to(pointer.home, pointer);
        let arguments = self.arguments(&signature.params, signature.has_this, 0);
        if matches!(signature.convention, CallingConvention::Managed | CallingConvention::Vararg) {
            return self.finish_call(Callee::Pointer(pointer.home), arguments, signature);
        }
        self.emit(call_native, &[arguments.start, pointer.home, self.native_calls.len() as u32]);
        self.native_calls.push(NativeCall::new(self.types, signature));
        if self.types.returns_value(signature) {
            self.push_from_memory(signature.result);
        }
    }

    /// Pushes a result that was written to its home as memory would hold it.
    fn push_from_memory(&mut self, ty: TypeId) {
        if let Some(widen) = widening(self.types.storage(ty)) {
            self.emit(widen, &[self.top(), self.top()]);
        }
        self.push_result();
    }

    fn finish_call(&mut self, callee: Callee, arguments: Arguments, signature: &Signature) {
        let types = self.types;
        // A result that needs converting leaves work for this frame.
        let (theirs, ours) = (types.storage(signature.result), types.storage(self.body.result));
        let needs_no_conversion = theirs == ours
            || theirs.size() >= Some(4) && ours.size() >= theirs.size() && !ours.is_float();
        match self.instruction().prefixes.tail
            && needs_no_conversion
            && !arguments.points_into_frame
        {
            true => self.emit_tail_call(callee, arguments),
            false => self.emit_call(callee, arguments),
        }
        if types.returns_value(signature) {
            self.push_result();
            self.note_fit(theirs);
        }
    }

    fn emit_call(&mut self, callee: Callee, Arguments { start, end, .. }: Arguments) {
        let types = self.types;
        match callee {
            Callee::Direct { method, checks_null } => match host_function(types, method) {
                Some(host) => {
                    let [low, high] = halves(host.function as usize as u64);
                    self.emit(call_host, &[start, method.0, (end - start) / 8, low, high]);
                }
                None => {
                    let opcode = if checks_null { call_instance } else { call_script };
                    self.emit_linked(opcode, &[start], Symbol::EntryPoint(method));
                }
            },
            Callee::Virtual(method) => {
                let called = types.method(method);
                let in_vtable = !types.is_interface(called.owner) && called.arguments.is_empty();
                match types.slot(method).filter(|_| in_vtable).map(object::vtable_offsets) {
                    Some((chunk, slot)) => {
                        self.emit(call_virtual, &[start, method.0, chunk as u32, slot as u32])
                    }
                    None => self.emit(call_interface, &[start, method.0, 0, 0, 0, 0]),
                }
            }
            Callee::Delegate => self.emit(call_delegate, &[start]),
            Callee::Pointer(pointer) => self.emit(calli, &[start, pointer]),
        }
        self.keep_lent_variables();
    }

    fn emit_tail_call(&mut self, callee: Callee, Arguments { start, end, .. }: Arguments) {
        let pointer = if let Callee::Pointer(pointer) = callee { pointer } else { end };
        match callee {
            Callee::Direct { method, checks_null } => {
                if checks_null {
                    self.emit(nullcheck, &[start]);
                }
                self.emit_linked(ldftn, &[pointer], Symbol::EntryPoint(method));
            }
            Callee::Virtual(method) => self.emit(ldvirtftn, &[pointer, start, method.0]),
            Callee::Delegate => {
                self.emit(ldfld_i8, &[pointer, start, object::DELEGATE_METHOD_PTR as u32]);
                self.emit(ldfld_o, &[start, start, object::DELEGATE_TARGET as u32]);
            }
            Callee::Pointer(_) => {}
        }
        self.epilog();
        self.emit(tail_calli, &[start, pointer, end - start]);
    }

    pub(super) fn jmp(&mut self, method: MethodId) {
        (0..self.body.args.len()).for_each(|index| self.load_variable(Var::Arg(index as u16)));
        let arguments = self.arguments(&self.types.argument_types(method), false, 0);
        self.emit_tail_call(Callee::Direct { method, checks_null: false }, arguments);
    }

    pub(super) fn function_pointer(&mut self, method: MethodId) {
        let constrained = self.instruction().prefixes.constrained;
        let method =
            constrained.and_then(|ty| self.types.resolve_virtual(ty, method)).unwrap_or(method);
        if is_callback(self.types, method) {
            return self.produce(ldftn, &halves(self.linker.callback(method)));
        }
        self.produce_linked(ldftn, &[], Symbol::EntryPoint(method));
    }

    pub(super) fn new_object(&mut self, constructor: MethodId) {
        if self.expand_trivial_constructor(constructor) {
            return;
        }
        let (types, method) = (self.types, self.types.method(constructor));
        let (owner, params) = (method.owner, &types.signature(constructor).params);
        let direct = |method| Callee::Direct { method, checks_null: false };
        if let MethodSource::Array(_) = method.source {
            let Arguments { start, .. } = self.arguments(params, false, 0);
            self.emit_linked(newarr_md, &[start, params.len() as u32], Symbol::Type(owner));
        } else if let Some(factory) = string_factory(types, constructor) {
            let arguments = self.arguments(params, false, 0);
            self.emit_call(direct(factory), arguments);
        } else {
            // The result comes first, then `this`, then the other arguments.
            let size = stack_size(types, StackType::of(types, owner));
            let arguments = self.arguments(params, false, size + 8);
            let (result, this) = (self.top(), self.top() + size);
            if types.is_value_type(owner) {
                self.emit(zero_vt, &[result, size]);
                self.emit(lea, &[this, result]);
            } else {
                self.emit_linked(newobj, &[result], Symbol::Type(owner));
                self.emit(mov_o, &[this, result]);
            }
            self.emit_call(direct(constructor), Arguments { start: this, ..arguments });
        }
        self.push_from_memory(owner);
    }

    fn epilog(&mut self) {
        if let Some(mark) = self.layout.localloc_mark {
            self.emit(free_localloc, &[mark]);
        }
    }

    pub(super) fn ret(&mut self) {
        let result = self.stack.pop().map(|value| self.coerce(value, self.body.result));
        self.epilog();
        match result {
            None => self.emit(ret_void, &[]),
            Some(value @ Value { ty: StackType::Struct(ty), .. }) => {
                let source = self.slot(value);
                self.emit(ret_vt, &[source, self.types.size_of(ty)]);
            }
            Some(value) => {
                let source = self.slot(value);
                self.emit(
                    [ret_i4, ret_i8, ret_r4, ret_r8, ret_o][Family::of(value.ty) as usize],
                    &[source],
                );
            }
        }
    }
}
