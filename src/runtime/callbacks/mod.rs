//! Calls from native code: to an `UnmanagedCallersOnly` method, or to a delegate.
//!
//! Compiled code can be called as it is. For the interpreter, C is given one of the [`thunks`],
//! which saves the argument registers and comes here to have them sorted into slots.

mod thunks;

use std::cell::{Cell, RefCell};
use std::io::Write;
use std::marker::PhantomData;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::exceptions::Refusal;
use super::handles::Strength;
use super::pinvoke::convert;
use super::stubs::argument;
use super::{Address, Ending, Fault, Object, Runtime};
use crate::il::{BodyBuilder, Op};
use crate::target::convention::{CallLayout, Convention, Location, Returning};
use crate::target::object::{DELEGATE_METHOD_PTR, DELEGATE_TARGET};
use crate::types::{MethodId, Signature, Storage, TypeKind, Types};
use thunks::Registers;

thread_local! {
    /// The address of the runtime whose program is running on this thread, or zero.
    static SERVING: Cell<usize> = const { Cell::new(0) };
}

/// While it lives, thunks that are called on this thread lead into its runtime.
pub(super) struct Serving<'a> {
    _runtime: PhantomData<&'a ()>,
}

#[derive(Default)]
pub(super) struct Callbacks {
    /// By the number of the thunk.
    thunks: RefCell<Vec<Rc<Callback>>>,
    /// The stub for each delegate that C has been given, by what makes two delegates equal.
    stubs: RefCell<FxHashMap<DelegateKey, MethodId>>,
    /// For each of those stubs, the handle that holds its delegate, and the delegate's Invoke.
    delegates: RefCell<FxHashMap<MethodId, (usize, MethodId)>>,
}

/// A delegate's target, and then its MethodTable and its two code pointers.
type DelegateKey = (Option<Object>, [usize; 3]);

struct Callback {
    method: MethodId,
    layout: CallLayout,
}

pub(crate) fn is_callback(types: &Types, method: MethodId) -> bool {
    types.method_has_attribute(method, "UnmanagedCallersOnlyAttribute")
}

impl Serving<'_> {
    pub fn start<'a>(runtime: &'a Runtime) -> Serving<'a> {
        SERVING.set(std::ptr::from_ref(runtime) as usize);
        Serving { _runtime: PhantomData }
    }
}

impl Drop for Serving<'_> {
    fn drop(&mut self) {
        SERVING.set(0);
    }
}

impl Runtime<'_> {
    /// An exception that leaves such a method ends the program.
    pub fn is_called_by_native_code(&self, method: MethodId) -> bool {
        is_callback(self.types, method) || self.callbacks.delegates.borrow().contains_key(&method)
    }

    /// A C function that calls a static method through [`super::Engine::call`].
    pub fn thunk_to(&self, method: MethodId) -> usize {
        let mut callbacks = self.callbacks.thunks.borrow_mut();
        let known = callbacks.iter().position(|callback| callback.method == method);
        let number = known.unwrap_or_else(|| {
            let Signature { params, result, .. } = self.types.signature(method);
            let layout = Convention::host().lay_out(self.types, false, params, *result);
            callbacks.push(Rc::new(Callback { method, layout }));
            callbacks.len() - 1
        });
        thunks::address(number).unwrap_or_else(|| {
            self.fatal(&format!(
                "The interpreter has {} callbacks for native code on this system.",
                thunks::COUNT
            ))
        })
    }

    /// A C function that invokes a delegate, which from now on is never collected.
    pub(super) fn function_pointer(
        &self,
        delegate: Object,
        invoke: MethodId,
    ) -> Result<usize, Refusal> {
        let types = self.types;
        let signature = Signature { has_this: false, ..types.signature(invoke).clone() };
        for &ty in signature.params.iter().chain([&signature.result]) {
            let passed = if let TypeKind::ByRef(pointee) = *types.kind(ty) { pointee } else { ty };
            if !types.is_blittable(passed, false) {
                let message = format!(
                    "jitview cannot marshal {}, which {} needs.",
                    types.il_name(ty),
                    types.method_name(invoke)
                );
                return Err((Fault::NotSupported, message));
            }
        }
        // A delegate to a static method is its own target, and has the method in `_methodPtrAux`.
        let aux = delegate.number(self.core_offset("Delegate", "_methodPtrAux"));
        let target =
            delegate.reference(DELEGATE_TARGET).filter(|&target| target != delegate || aux == 0);
        let key = (target, [delegate.table().address(), delegate.number(DELEGATE_METHOD_PTR), aux]);
        let stub = *self.callbacks.stubs.borrow_mut().entry(key).or_insert_with(|| {
            let stub = types.declare_stub(types.object(), "IL_STUB_ReversePInvoke", signature);
            let handle = self.handles.create(Some(delegate), Strength::Strong);
            self.callbacks.delegates.borrow_mut().insert(stub, (handle, invoke));
            stub
        });
        Ok(self.engine.callback(self, stub))
    }

    /// The body of a stub that [`Self::function_pointer`] declared.
    pub(super) fn reverse_stub(&self, stub: MethodId) -> Option<BodyBuilder<'_>> {
        let types = self.types;
        let (handle, invoke) = *self.callbacks.delegates.borrow().get(&stub)?;
        let get = self.core_method("System.Runtime.InteropServices", "GCHandle", "Get");
        let mut builder = BodyBuilder::new(types, stub);
        builder.emit([Op::Int32(handle as i32), convert(Storage::NativeInt), Op::call(get)]);
        builder.emit([Op::Reinterpret(types.method(invoke).owner)]);
        builder.emit((0..types.signature(stub).params.len()).map(argument));
        // Not a tail call: the stub's frame must stay, to stop exceptions.
        let keep_alive = Op::call(self.core_method("System", "GC", "KeepAlive"));
        builder.emit([Op::call_virtual(invoke), Op::Null, keep_alive, Op::Return]);
        Some(builder)
    }

    /// # Safety
    /// C has called the method with these registers, and with its stack arguments at `stack`.
    #[allow(unsafe_op_in_unsafe_fn, reason = "each copy is of a part that the signature describes")]
    unsafe fn call_back(
        &self,
        Callback { method, layout }: &Callback,
        registers: &mut Registers,
        stack: Address,
    ) {
        let types = self.types;
        let signature = types.signature(*method);
        let mut slots = Vec::new();
        for (passing, &ty) in layout.arguments.iter().zip(&signature.params) {
            let size = types.size_of(ty) as usize;
            let mut value = vec![0u64; size.div_ceil(8)];
            let place = Address::of(&mut value[..]);
            match &passing.location {
                Location::Registers(pieces) if passing.by_reference => {
                    place.copy_from(registers.slot(pieces[0].reg).read(), size);
                }
                Location::Registers(pieces) => {
                    for piece in pieces {
                        let from = registers.slot(piece.reg);
                        place.plus(piece.offset as usize).copy_from(from, piece.size as usize);
                    }
                }
                &Location::Stack(offset) => {
                    let from = stack.plus(offset as usize);
                    place.copy_from(if passing.by_reference { from.read() } else { from }, size);
                }
            }
            value[0] = widen(value[0], types.storage(ty));
            slots.extend(value);
        }

        let size = types.size_of(signature.result) as usize;
        let mut result = vec![0u64; size / 8 + 1];
        if let Err(thrown) = self.engine.call(self, *method, &slots, &mut result) {
            self.end(self.unhandled(thrown));
        }
        // C may write to the same stream next.
        let _ = std::io::stdout().flush();
        let result = Address::of(&mut result[..]);
        match &layout.result {
            Returning::Registers(pieces) => {
                for piece in pieces {
                    // A whole slot, so that a small integer arrives widened.
                    let size = if piece.reg.is_vector() { piece.size as usize } else { 8 };
                    registers.slot(piece.reg).copy_from(result.plus(piece.offset as usize), size);
                }
            }
            &Returning::Buffer(register) => {
                let buffer: Address = registers.slot(register).read();
                buffer.copy_from(result, size);
                registers.slot(Convention::host().integer_results[0]).write(buffer);
            }
        }
    }
}

/// An integer as the evaluation stack holds it.
fn widen(bits: u64, storage: Storage) -> u64 {
    match storage {
        Storage::I8 => bits as i8 as u64,
        Storage::I16 => bits as i16 as u64,
        Storage::I32 | Storage::U32 => bits as i32 as u64,
        _ => bits,
    }
}

/// Where every thunk leads.
///
/// # Safety
/// As for [`Runtime::call_back`].
unsafe extern "C" fn on_call(thunk: usize, registers: &mut Registers, stack: Address) {
    // SAFETY: a `Serving` borrows the runtime for as long as its address is there.
    let Some(runtime) = (unsafe { (SERVING.get() as *const Runtime).as_ref() }) else {
        let message =
            "Fatal error. Native code called back from another thread; jitview runs only one.";
        let ending = Ending::Failed(message.into());
        ending.print();
        std::process::exit(ending.status());
    };
    let callback = runtime.callbacks.thunks.borrow()[thunks::number(thunk)].clone();
    // SAFETY: the caller's promise.
    unsafe { runtime.call_back(&callback, registers, stack) }
}
