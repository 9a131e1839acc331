//! What both engines run on: the heap, MethodTables, statics, exceptions, stubs and host functions.
//!
//! Objects and MethodTables are real memory, in the layouts of [`crate::target::object`]. The
//! runtime reaches managed code only through an [`Engine`], and knows nothing of how that runs it.
//! A process has one runtime and one managed thread; what the runtime makes lasts until it ends.

#![allow(unsafe_code, reason = "it runs the program; `memory` has the rules")]

mod accessors;
mod allocation;
mod callbacks;
mod casts;
mod ending;
mod exceptions;
mod handles;
mod heap;
mod host;
mod launch;
mod memory;
mod missing;
mod modules;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod native;
mod native_call;
mod native_layout;
mod object;
mod pinvoke;
mod statics;
mod stubs;
mod tables;
mod type_names;
mod witness;

use std::cell::{Cell, RefCell};
use std::error::Error;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, Location};
use crate::il::Body;
use crate::target::{CompiledMethod, Symbol};
use crate::types::{MethodId, TypeId, Types};

pub(crate) use callbacks::is_callback;
pub(crate) use ending::Ending;
pub(crate) use exceptions::{Fault, StackFrame, Thrown};
pub(crate) use host::{Host, HostFunction, format_float, host_function};
pub(crate) use launch::{Start, StartError, split_words};
pub(crate) use memory::{Address, Region};
pub(crate) use modules::module_initializers;
pub(crate) use native_call::NativeCall;
pub(crate) use object::Object;
pub(crate) use stubs::{Implementation, is_delegate_invoke, string_factory};
pub(crate) use tables::{MethodTable, Table};
pub(crate) use witness::{Overwrite, Witness, call_witness};

/// In megabytes, unless the user asks for another.
pub(crate) const DEFAULT_HEAP_LIMIT: usize = 1024;

/// Runs managed code for the runtime.
pub(crate) trait Engine {
    /// What `ldftn` gives and vtables hold. Must be cheap, and the same every time.
    fn entry_point(&self, runtime: &Runtime, method: MethodId) -> usize;

    /// The method that an entry point leads to.
    fn method_at(&self, runtime: &Runtime, entry_point: usize) -> Option<MethodId>;

    /// The entry point for a delegate that passes its target as a static method's first argument,
    /// or its first argument as an instance method's `this`.
    fn closed_static_entry_point(&self, runtime: &Runtime, method: MethodId) -> usize {
        self.entry_point(runtime, method)
    }

    /// A C function that leads to a static method.
    fn callback(&self, runtime: &Runtime, method: MethodId) -> usize {
        runtime.thunk_to(method)
    }

    /// An engine may later put something faster there that leads to the same method.
    ///
    /// # Safety
    /// The slot is a word that is never freed, and is used for nothing else.
    unsafe fn fill_vtable_slot(&self, slot: Address, entry_point: usize) {
        // SAFETY: the caller's promise.
        unsafe { slot.write(entry_point) }
    }

    /// Calls a method, with one slot for each argument, and writes its result to `result`, which has
    /// room for whole slots. An int32 is sign-extended in its slot. A struct takes as many slots
    /// as it fills, but is passed only to an engine that leaves [`Self::callback`] as it is.
    ///
    /// # Safety
    /// The slots hold values of the method's argument types.
    unsafe fn call(
        &self,
        runtime: &Runtime,
        method: MethodId,
        arguments: &[u64],
        result: &mut [u64],
    ) -> Result<(), Thrown>;

    /// Calls `visit` with the memory, saved registers included, where running methods keep
    /// references. Any aligned word there that points into an object keeps that object.
    fn visit_roots(&self, visit: &mut dyn FnMut(Range<usize>));

    /// False if its code follows another system's calling convention than the host's.
    fn can_call_native_code(&self) -> bool {
        true
    }

    /// The words among the roots that are known to hold no reference, by rising address.
    fn words_without_references(&self) -> Vec<usize> {
        Vec::new()
    }

    /// The running methods, innermost first.
    fn backtrace(&self) -> Vec<StackFrame>;

    /// The next line of the program's input, or `None` at its end.
    fn read_line(&self, _: &Runtime) -> Option<String> {
        read_standard_input()
    }
}

pub(crate) fn read_standard_input() -> Option<String> {
    std::io::stdin().lines().next()?.ok()
}

/// Makes machine code for the host's processor.
pub(crate) trait Compiler {
    /// Whose conventions the code follows.
    fn system(&self) -> crate::target::System;

    fn compile(&self, types: &Types, body: &Body) -> Result<CompiledMethod, Box<dyn Error>>;
}

/// The engine that runs a compiler's code, or why this host cannot.
pub(crate) fn native_engine<'a>(
    compiler: impl Compiler + 'a,
) -> Result<Rc<dyn Engine + 'a>, StartError> {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    return Ok(Rc::new(native::Native::new(Box::new(compiler))?));
    #[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
    {
        drop(compiler);
        Err(StartError::NoNativeEngine)
    }
}

/// What the program's source text says about its methods.
pub(crate) trait Sources {
    fn location(&self, method: MethodId, il_offset: u32) -> Option<Location>;

    /// Why the method's text did not assemble, if it did not.
    fn text_error(&self, method: MethodId) -> Option<&Diagnostic>;

    /// What to type to run the program on an installed .NET, if one command will do.
    fn command_for_dotnet(&self) -> Option<String>;
}

pub(crate) struct Runtime<'a> {
    pub types: &'a Types,
    engine: Rc<dyn Engine + 'a>,
    sources: &'a dyn Sources,
    heap: heap::Heap,
    /// Objects that only Rust code refers to. See [`Runtime::holding`].
    held: RefCell<Vec<Object>>,
    handles: handles::Handles,
    permanent: memory::Arena,
    literals: RefCell<FxHashMap<Vec<u16>, Object>>,
    /// The objects that lie outside the heap, by address.
    frozen: RefCell<FxHashMap<Address, Object>>,
    tables: tables::Tables,
    casts: RefCell<FxHashMap<(TypeId, TypeId), bool>>,
    statics: statics::Statics,
    stubs: stubs::Stubs,
    callbacks: callbacks::Callbacks,
    /// The trace of the last thrown object that is no `Exception`, and so cannot carry its own.
    foreign_trace: RefCell<Vec<StackFrame>>,
    exit_code: Cell<i32>,
    output_bytes: Cell<u64>,
    report_ending: Cell<ending::Report<'a>>,
}

impl<'a> Runtime<'a> {
    /// `heap_limit` is in megabytes. Under a cap on address space, the heap takes what it can get.
    ///
    /// # Safety
    /// The program is trusted as native code would be: it may use any pointer and load any library.
    /// The engine serves no other runtime.
    pub unsafe fn new(
        types: &'a Types,
        engine: Rc<dyn Engine + 'a>,
        sources: &'a dyn Sources,
        heap_limit: usize,
    ) -> Result<Self, StartError> {
        let mut halves =
            std::iter::successors(Some(heap_limit), |&size| (size > 64).then_some(size / 2));
        let heap = halves.find_map(|size| heap::Heap::new(size.checked_mul(1 << 20)?));
        Ok(Runtime {
            types,
            engine,
            sources,
            heap: heap.ok_or(StartError::NoHeap(heap_limit))?,
            held: RefCell::default(),
            handles: handles::Handles::default(),
            permanent: memory::Arena::default(),
            literals: RefCell::default(),
            frozen: RefCell::default(),
            tables: tables::Tables::default(),
            casts: RefCell::default(),
            statics: statics::Statics::default(),
            stubs: stubs::Stubs::default(),
            callbacks: callbacks::Callbacks::default(),
            foreign_trace: RefCell::default(),
            exit_code: Cell::new(0),
            report_ending: Cell::new(&|_, ending| ending.print()),
            output_bytes: Cell::new(0),
        })
    }

    pub fn entry_point(&self, method: MethodId) -> usize {
        self.engine.entry_point(self, method)
    }

    /// The address of a symbol that means the same to every engine. `None` for an engine's own:
    /// cells, helpers and the like.
    pub fn address_of(&self, symbol: Symbol) -> Option<usize> {
        Some(match symbol {
            Symbol::Type(ty) => self.table(ty).address(),
            Symbol::TypeObject(ty) => self.type_object(self.table(ty)).address().0,
            Symbol::Method(method) => tables::handle(method.0),
            Symbol::Field(field) => tables::handle(field.0),
            Symbol::EntryPoint(method) => self.entry_point(method),
            Symbol::Static(field) => self.static_address(field).0,
            Symbol::InitFlag(ty) => self.table(ty).class.initialized.as_ptr() as usize,
            Symbol::String(def) => {
                let text = self.types.image(def.module).user_string(def.token);
                self.intern(text.unwrap_or_default()).address().0
            }
            _ => return None,
        })
    }

    /// How much the program has written to the console.
    pub fn output_bytes(&self) -> u64 {
        self.output_bytes.get()
    }

    /// Whether these bytes lie in the heap, among the statics and literals, or in the count of output.
    pub fn owns(&self, start: Address, size: usize) -> bool {
        self.heap.region().contains(start, size)
            || self.permanent.contains(start, size)
            || (start.0, size) == (self.output_bytes.as_ptr() as usize, size_of::<u64>())
    }

    /// The object of the heap that this address points into, if it does.
    pub fn object_around(&self, address: Address) -> Option<Object> {
        self.heap.find(address)
    }

    /// The object that begins at this address, if one does.
    pub fn object_at(&self, address: Address) -> Option<Object> {
        let in_heap = self.heap.find(address).filter(|object| object.address() == address);
        in_heap.or_else(|| self.frozen.borrow().get(&address).copied())
    }
}
