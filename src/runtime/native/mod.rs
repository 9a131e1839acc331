//! The native engine: compiles each method at its first call, and runs those bytes.
//!
//! Managed code has a stack of its own, and runs as a coroutine of this module. When it needs the
//! runtime, a routine saves its registers in a [`Context`] and switches back to Rust, which changes
//! the context as it sees fit and resumes it. So a helper's return, a jump to freshly compiled code
//! and a throw are all edits to a context, and no Rust frame ever lies between two managed ones.

mod context;
mod dispatch;
mod exceptions;
mod faults;
mod frames;
mod helpers;
mod linking;
mod precodes;
mod routines;
mod services;
mod space;
#[cfg(test)]
mod tests;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Address, Compiler, Engine, Runtime, StackFrame, StartError, Thrown};
use crate::listing::Target;
use crate::target::convention::{CallLayout, Convention, Returning};
use crate::types::{MethodId, Types};
use context::{Context, Frame, Thread};
use routines::{Entry, Routines, Service};
use space::{CodeSpace, Stack};

const HOST: Target = if cfg!(target_arch = "aarch64") { Target::Arm64 } else { Target::X64 };
/// How much of Rust's stack static constructors and filters, which nest on it, may use.
const HOST_STACK_SIZE: usize = 4 << 20;

pub(super) struct Native<'a> {
    compiler: Box<dyn Compiler + 'a>,
    /// The compiler's, which may be another system's.
    convention: &'static Convention,
    space: CodeSpace,
    stack: Stack,
    routines: Routines,
    precodes: precodes::Precodes,
    cache: dispatch::Cache,
    /// By rising address.
    code: RefCell<Vec<Rc<linking::Code>>>,
    host_calls: RefCell<FxHashMap<MethodId, &'static services::HostCall>>,
    native_cells: RefCell<FxHashMap<MethodId, Address>>,
    /// One for each call from Rust that has yet to return, outermost first.
    contexts: RefCell<Vec<Rc<Context>>>,
    /// The running methods, when a fault has stopped them where no context was saved.
    wreck: RefCell<Option<Vec<StackFrame>>>,
    /// Whether native code may be writing to the program's streams too.
    calls_native_code: Cell<bool>,
    host_stack_start: usize,
}

impl<'a> Native<'a> {
    pub fn new(compiler: Box<dyn Compiler + 'a>) -> Result<Self, StartError> {
        #[cfg(target_arch = "x86_64")]
        if !(is_x86_feature_detected!("avx") && is_x86_feature_detected!("bmi2")) {
            return Err(StartError::OldProcessor);
        }
        let space = CodeSpace::new().map_err(StartError::NoCodeSpace)?;
        let stack = Stack::new().map_err(StartError::NoCodeSpace)?;
        let convention = Convention::of(HOST, compiler.system());
        let mut native = Native {
            compiler,
            convention,
            routines: Routines::install(&space, convention).map_err(StartError::NoCodeSpace)?,
            precodes: precodes::Precodes::new(),
            cache: dispatch::Cache::new(),
            space,
            stack,
            code: RefCell::default(),
            host_calls: RefCell::default(),
            native_cells: RefCell::default(),
            contexts: RefCell::default(),
            wreck: RefCell::default(),
            calls_native_code: Cell::new(false),
            host_stack_start: 0,
        };
        native.host_stack_start = Address::of(&mut native).0;
        native.thread().start(native.cache.address());
        Ok(native)
    }

    fn layout_of(&self, types: &Types, method: MethodId) -> CallLayout {
        let (signature, arguments) = (types.signature(method), types.argument_types(method));
        self.convention.lay_out(types, signature.has_this, &arguments, signature.result)
    }

    fn thread(&self) -> &Thread {
        self.space.thread()
    }

    /// A context for a new call from Rust, with this much room on the stack above it.
    fn new_context(&self, room: usize) -> Rc<Context> {
        let above =
            self.contexts.borrow().last().map_or(self.stack.top(), |outer| outer.frame().sp);
        let pc = self.routines.address(Entry::Service(Service::Returned));
        let context = Context::new(self.convention);
        context.set_frame(Frame { pc, sp: (above - room) & !15, fp: 0 });
        Rc::new(context)
    }

    /// Calls `code` in a new context, and serves it until it returns or throws.
    ///
    /// # Safety
    /// The code is a method or a filter, and the context holds its arguments.
    unsafe fn run(
        &self,
        runtime: &Runtime,
        context: &Rc<Context>,
        code: usize,
    ) -> Result<(), Thrown> {
        if Address::of(&mut { code }).0.abs_diff(self.host_stack_start) > HOST_STACK_SIZE {
            runtime.stack_overflow();
        }
        self.thread().allocation_runs.set(runtime.heap.runs_address());
        let _handler =
            self.contexts.borrow().is_empty().then(|| faults::Handler::new(self, runtime));
        self.contexts.borrow_mut().push(context.clone());
        context.call(&self.stack, code);
        let resume = self.routines.address(Entry::Resume);
        let outcome = loop {
            // SAFETY: the caller's promise at first, and after that what `serve` has left.
            unsafe { context.resume(resume) };
            let served = match Service::numbered(self.thread().request.get()) {
                Service::Returned => break Ok(()),
                // SAFETY: compiled code has just asked for this service.
                service => unsafe { self.serve(runtime, context, service) },
            };
            if let Err(escaped) = served {
                break Err(escaped);
            }
        };
        self.contexts.borrow_mut().pop();
        outcome
    }
}

impl Engine for Native<'_> {
    fn entry_point(&self, runtime: &Runtime, method: MethodId) -> usize {
        self.fixup_precode(runtime, method).0
    }

    fn method_at(&self, _: &Runtime, entry_point: usize) -> Option<MethodId> {
        self.method_behind(entry_point)
    }

    fn can_call_native_code(&self) -> bool {
        self.convention == Convention::host()
    }

    /// Compiled code follows C's convention, and C runs on its stack.
    fn callback(&self, runtime: &Runtime, method: MethodId) -> usize {
        self.entry_point(runtime, method)
    }

    fn closed_static_entry_point(&self, runtime: &Runtime, method: MethodId) -> usize {
        let has_buffer =
            matches!(self.layout_of(runtime.types, method).result, Returning::Buffer(_));
        match has_buffer && self.convention.return_buffer.is_none() {
            true => self.swapping_precode(runtime, method).0,
            false => self.entry_point(runtime, method),
        }
    }

    unsafe fn fill_vtable_slot(&self, slot: Address, entry_point: usize) {
        // SAFETY: the caller's promise.
        unsafe { self.track_slot(slot, Address(entry_point)) };
    }

    unsafe fn call(
        &self,
        runtime: &Runtime,
        method: MethodId,
        arguments: &[u64],
        result: &mut [u64],
    ) -> Result<(), Thrown> {
        let layout = self.layout_of(runtime.types, method);
        let above_arguments = layout.stack_bytes as usize + 8;
        let context = self.new_context(above_arguments + size_of_val(result));
        let buffer = context.frame().sp + above_arguments;
        // Each takes a word, which may reach into the next if they are packed, or past the last.
        for (passing, &value) in layout.arguments.iter().zip(arguments) {
            context.pass(&self.stack, &passing.location, value as usize);
        }
        if let Returning::Buffer(register) = layout.result {
            context[register].set(buffer);
        }
        // SAFETY: the arguments are in their places, and of the right types by the caller's promise.
        unsafe { self.run(runtime, &context, self.entry_point(runtime, method)) }?;
        match &layout.result {
            Returning::Buffer(_) => {
                for (index, slot) in result.iter_mut().enumerate() {
                    *slot = self.stack.read(buffer + 8 * index).unwrap_or(0);
                }
            }
            Returning::Registers(pieces) => {
                result.fill(0);
                for piece in pieces {
                    let mask = u64::MAX >> (64 - 8 * piece.size.min(8));
                    let bits = context[piece.reg].get() as u64 & mask;
                    result[piece.offset as usize / 8] |= bits << (8 * (piece.offset % 8));
                }
            }
        }
        Ok(())
    }

    fn visit_roots(&self, visit: &mut dyn FnMut(Range<usize>)) {
        let contexts = self.contexts.borrow();
        contexts.iter().for_each(|context| visit(context.registers()));
        if let Some(innermost) = contexts.last() {
            visit(innermost.frame().sp..self.stack.top());
        }
    }

    fn words_without_references(&self) -> Vec<usize> {
        let contexts = self.contexts.borrow();
        let activations = contexts.iter().flat_map(|context| self.walk(context.frame()));
        let mut words: Vec<_> = activations.flat_map(|it| it.words_without_references()).collect();
        words.sort_unstable();
        words.dedup();
        words
    }

    fn backtrace(&self) -> Vec<StackFrame> {
        let saved = || self.trace_of_contexts(&self.contexts.borrow());
        self.wreck.take().unwrap_or_else(saved)
    }
}
