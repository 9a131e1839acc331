//! The interpreter: lowering IL to a typed register IR, running that, and letting it be observed.
//!
//! A method is lowered at its first call. Lowering resolves every token, slot and offset, so
//! running it never consults the type system. Knows nothing of the compiler in `jit`.

#![allow(unsafe_code, reason = "it runs the program")]

mod code;
mod dispatch;
mod execute;
mod ir;
mod journal;
#[forbid(unsafe_code)]
mod lower;
#[forbid(unsafe_code)]
mod observe;
mod past;
#[forbid(unsafe_code)]
mod print;
mod rare;
mod record;
mod runs;
mod unwind;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::il::Body;
use crate::runtime::{self, Address, Engine, Implementation, Region, Runtime, StackFrame, Thrown};
use crate::target::Symbol;
use crate::types::{MethodId, TypeId};
use code::{Code, ControlStack, Frame, FrameLayout, FrameRef, Function, Pc, Segment};
use ir::Ir;
use journal::Journal;
use lower::Recording;

pub(crate) use observe::{Activation, Event, Observer};
pub(crate) use past::{Origin, Past, Site};
pub(crate) use print::ir_lines;

/// Four times what .NET gives its main thread, since these frames hold what registers would.
const STACK_SIZE: usize = 32 << 20;
const LOCALLOC_SIZE: usize = 16 << 20;
/// How much of Rust's stack static constructors, filters and callbacks, which nest on it, may use.
const NATIVE_STACK_SIZE: usize = if cfg!(windows) { 512 << 10 } else { 4 << 20 };

static EXIT: u32 = Ir::exit.word();

pub(crate) struct Interpreter<'a> {
    top: Cell<FrameRef>,
    stack: Region,
    frames: ControlStack,
    localloc: Region,
    localloc_top: Cell<Address>,
    native_stack_start: usize,
    functions: RefCell<FxHashMap<MethodId, &'static Function>>,
    methods: RefCell<FxHashMap<usize, MethodId>>,
    observer: Option<Rc<dyn Observer + 'a>>,
    /// Whatever is observed is recorded. The runtime writes to it too, so it is never freed.
    journal: Option<&'static Journal>,
    /// By their ids.
    segments: RefCell<Vec<(&'static Code, &'static Segment)>>,
    /// Set while [`past`] runs an instruction again, and cleared if that faults.
    is_replaying: Cell<bool>,
}

impl<'a> Interpreter<'a> {
    pub fn new() -> Self {
        // A call from Rust takes two entries.
        let most_frames = 2 * (STACK_SIZE / FrameLayout::MIN_SIZE as usize + 2);
        let frames = ControlStack::new(most_frames);
        let (stack, localloc) =
            (Region::of_fixed_size(STACK_SIZE), Region::of_fixed_size(LOCALLOC_SIZE));
        frames
            .set(frames.bottom(), Frame { pc: Pc(Address(0)), fp: stack.start(), function: None });
        Interpreter {
            top: Cell::new(frames.bottom()),
            localloc_top: Cell::new(localloc.start()),
            native_stack_start: Address::of(&mut { most_frames }).0,
            stack,
            frames,
            localloc,
            functions: RefCell::default(),
            methods: RefCell::default(),
            observer: None,
            journal: None,
            segments: RefCell::default(),
            is_replaying: Cell::new(false),
        }
    }

    /// An interpreter that records its run, in which each of the user's IL instructions is a step.
    /// It must run on this thread. It reports every step until it is told otherwise.
    pub fn observed_by(observer: Rc<dyn Observer + 'a>) -> Self {
        let plain = Interpreter::new();
        let journal: &Journal = Box::leak(Box::new(Journal::new(plain.frames.bottom())));
        journal.attention.call();
        runtime::call_witness(journal);
        Interpreter { observer: Some(observer), journal: Some(journal), ..plain }
    }

    fn notify(&self, runtime: &Runtime, event: Event) {
        if let Some(observer) = &self.observer {
            observer.notify(runtime, self, event);
        }
    }

    /// Innermost first.
    fn frames(&self) -> impl Iterator<Item = FrameRef> {
        let outward = std::iter::successors(Some(self.top.get()), |frame| Some(frame.caller()));
        outward.take_while(|&frame| frame > self.frames.bottom())
    }

    fn stack_top(&self) -> Address {
        let frame = self.frames.get(self.top.get());
        frame.fp.plus(frame.function.map_or(0, |function| function.frame_size.get()))
    }

    /// Whether a function is lowered, and its frame fits at `fp`.
    #[inline(always)]
    fn fits(&self, function: &Function, fp: Address) -> bool {
        fp.plus(function.frame_size.get()) <= self.stack.end()
    }

    /// Makes that so, or ends the program. Never collects, since the new frame's arguments may not
    /// be among the roots yet.
    fn prepare(&self, runtime: &Runtime, function: &'static Function, fp: Address) {
        let is_new = function.code.get().is_none();
        let code = function.code.get_or_init(|| self.lower(runtime, function.method));
        if is_new {
            self.adopt_segments(runtime, code);
        }
        function.start.set(code.pc(code.prolog.start));
        function.frame_size.set(code.frame_size as usize);
        if !self.fits(function, fp) {
            self.push(function, fp, function.start.get());
            runtime.stack_overflow();
        }
    }

    fn lower(&self, runtime: &Runtime, method: MethodId) -> Code {
        let types = runtime.types;
        let recording = |body: Option<&Body>| match (&self.observer, body) {
            (None, _) => Recording::Off,
            (Some(observer), Some(body)) if lower::is_users(types, method) => Recording::Steps {
                first_id: self.segments.borrow().len() as u32,
                stops: observer.stops_in(runtime, body),
            },
            _ => Recording::Stores,
        };
        match runtime.implementation(method) {
            Implementation::Il(body) => {
                let recording = recording(Some(&body));
                lower::lower(types, runtime, body, recording)
            }
            Implementation::Host(host) => {
                lower::host_method(types, method, host.function, recording(None))
            }
            Implementation::Throws(fault, message) => lower::failing_method(fault, message),
        }
    }

    fn function(&self, method: MethodId) -> &'static Function {
        self.functions.borrow_mut().entry(method).or_insert_with(|| {
            let function = Box::leak(Box::new(Function::new(method)));
            self.methods.borrow_mut().insert(std::ptr::from_ref(function) as usize, method);
            function
        })
    }

    fn push(&self, function: &'static Function, fp: Address, pc: Pc) {
        let frame = self.top.get().callee();
        self.frames.set(frame, Frame { pc, fp, function: Some(function) });
        self.top.set(frame);
    }

    /// Runs a function in a new frame above all others, until it returns or throws. `set_up` fills
    /// the frame, and may choose where to begin. Gives the frame's address, where the result is.
    ///
    /// # Safety
    /// `set_up` leaves the frame as the code that it chooses expects.
    unsafe fn enter(
        &self,
        runtime: &Runtime,
        function: &'static Function,
        set_up: impl FnOnce(Address) -> Option<Pc>,
    ) -> Result<Address, Thrown> {
        let (outer, mut fp) = (self.top.get(), self.stack_top());
        if Address::of(&mut fp).0.abs_diff(self.native_stack_start) > NATIVE_STACK_SIZE {
            runtime.stack_overflow();
        }
        self.prepare(runtime, function, fp);
        let pc = set_up(fp).unwrap_or(function.start.get());
        let exit = Pc(Address(&raw const EXIT as usize));
        self.frames.set(outer.callee(), Frame { pc: exit, fp, function: None });
        self.top.set(outer.callee());
        self.push(function, fp, pc);
        // SAFETY: the frame is the innermost and fits its function, and the caller has filled it.
        let outcome = unsafe { self.run(runtime, pc, fp) };
        // SAFETY: the entry was set above.
        unsafe { self.save_exit(outer.callee()) };
        self.top.set(outer);
        outcome.map(|()| fp)
    }
}

impl Engine for Interpreter<'_> {
    fn entry_point(&self, _: &Runtime, method: MethodId) -> usize {
        std::ptr::from_ref(self.function(method)) as usize
    }

    fn method_at(&self, _: &Runtime, entry_point: usize) -> Option<MethodId> {
        self.methods.borrow().get(&entry_point).copied()
    }

    unsafe fn call(
        &self,
        runtime: &Runtime,
        method: MethodId,
        arguments: &[u64],
        result: &mut [u64],
    ) -> Result<(), Thrown> {
        // SAFETY: a frame begins with its arguments, which the caller vouches for, and then holds
        // the result there.
        unsafe {
            let fp = self.enter(runtime, self.function(method), |fp| {
                fp.write_slice(arguments);
                None
            })?;
            result.copy_from_slice(fp.slice(result.len()));
        }
        Ok(())
    }

    fn visit_roots(&self, visit: &mut dyn FnMut(Range<usize>)) {
        visit(self.stack.start().0..self.stack_top().0);
        visit(self.localloc.start().0..self.localloc_top.get().0);
    }

    fn backtrace(&self) -> Vec<StackFrame> {
        self.frames().filter_map(|frame| self.frames.get(frame).describe()).collect()
    }

    fn read_line(&self, runtime: &Runtime) -> Option<String> {
        match &self.observer {
            Some(observer) => observer.read_line(runtime, self),
            None => runtime::read_standard_input(),
        }
    }
}

impl lower::Linker for Runtime<'_> {
    fn address(&self, symbol: Symbol) -> u64 {
        self.address_of(symbol).unwrap_or(0) as u64
    }

    fn callback(&self, method: MethodId) -> u64 {
        self.thunk_to(method) as u64
    }

    fn is_initialized(&self, ty: TypeId) -> bool {
        self.table(ty).class.initialized.get()
    }
}
