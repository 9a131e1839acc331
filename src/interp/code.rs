//! Lowered methods, and the frames that run them.

use std::cell::{Cell, OnceCell};
use std::iter::Map;
use std::ops::Range;

use smallvec::SmallVec;

use super::ir::{Ir, record};
use crate::il::{Body, ClauseId, InstrId, RegionKind, StackType, Var};
use crate::runtime::{Address, Fault, NativeCall, Region, StackFrame};
use crate::types::{MethodId, Types};

/// What a function pointer, a vtable slot and a delegate point to.
pub(super) struct Function {
    pub start: Cell<Pc>,
    /// Too large for any stack until the method is lowered, so one test at a call covers both.
    pub frame_size: Cell<usize>,
    pub method: MethodId,
    pub code: OnceCell<Code>,
}

impl Function {
    pub fn new(method: MethodId) -> Function {
        let (start, frame_size) = (Cell::new(Pc(Address(0))), Cell::new(usize::MAX / 2));
        Function { start, frame_size, method, code: OnceCell::new() }
    }
}

#[derive(Default)]
pub(super) struct Code {
    /// Inline caches change while it runs.
    pub words: Box<[Cell<u32>]>,
    pub frame_size: u32,
    pub layout: FrameLayout,
    /// `None` for a host function, and for a method that cannot run.
    pub body: Option<Box<Body>>,
    /// The first word of each IL instruction that was lowered, rising.
    pub positions: Vec<(u32, InstrId)>,
    /// The words that a call begins at, which belong to no IL instruction.
    pub prolog: Range<u32>,
    /// For each IL instruction that begins a block, the word that jumps to it lead to.
    pub labels: Vec<u32>,
    pub native_calls: Vec<NativeCall>,
    /// What `fail` throws.
    pub failure: Option<(Fault, String)>,
    /// For a method of the user's, in a run that is observed.
    pub steps: Option<Steps>,
}

/// What is known of a method that was lowered twice. The stepwise copy lies before the prolog, and
/// the fast one after it.
#[derive(Default)]
pub(super) struct Steps {
    /// For each IL instruction, its first word in the stepwise copy.
    pub starts: Vec<u32>,
    /// For each, whether all that it was lowered to is [replayable](Ir::is_replayable).
    pub is_replayable: Vec<bool>,
    /// Those of both copies.
    pub segments: Vec<Segment>,
}

/// IL instructions that run one after the other and are recorded as one. All but the last are
/// replayable, so the state before each follows from the state before the first.
pub(super) struct Segment {
    pub first: InstrId,
    pub steps: u32,
    /// Where its `record` is.
    pub word: u32,
    /// What that saves: a short evaluation stack, and the variables that the segment assigns.
    pub slots: SmallVec<[u32; record::MAX_SLOTS]>,
}

impl Segment {
    pub fn instructions(&self) -> Map<Range<u32>, fn(u32) -> InstrId> {
        (self.first.0..self.first.0 + self.steps).map(InstrId)
    }
}

impl Code {
    pub fn pc(&self, word: u32) -> Pc {
        Pc(Address(self.words.as_ptr() as usize)).skip(word as usize)
    }

    /// Where an instruction that begins a block is.
    pub fn pc_of(&self, instruction: InstrId) -> Pc {
        self.pc(self.labels[instruction.index()])
    }

    /// Where an instruction is in the stepwise copy, which the method must have.
    pub fn step_pc(&self, instruction: InstrId) -> Pc {
        let steps = self.steps.as_ref().expect("only a method with steps has segments");
        self.pc(steps.starts[instruction.index()])
    }

    pub fn word_at(&self, pc: Pc) -> u32 {
        (pc.0.0.wrapping_sub(self.pc(0).0.0) / 4) as u32
    }

    pub fn instruction_at(&self, word: u32) -> Option<InstrId> {
        if self.prolog.contains(&word) {
            return None;
        }
        let after = self.positions.partition_point(|&(start, _)| start <= word);
        Some(self.positions.get(after.checked_sub(1)?)?.1)
    }
}

/// A frame holds the arguments, the locals, the interpreter's own slots, and then the evaluation
/// stack. A callee's frame begins at its arguments on that stack, so a call copies nothing.
#[derive(Default)]
pub(super) struct FrameLayout {
    pub arguments: Vec<u32>,
    pub locals: Vec<u32>,
    /// In a filter's frame, the address of the frame whose variables it uses.
    pub parent: u32,
    /// If the method has a `localloc`: how much of that memory was in use on entry.
    pub localloc_mark: Option<u32>,
    pub clauses: u32,
    pub stack: u32,
}

impl FrameLayout {
    /// No callee's frame begins nearer than this to its caller's, which bounds their number.
    pub const MIN_SIZE: u32 = 32;
    /// Each clause has a continuation, and then the exception and where that is bound.
    pub const CLAUSE_SIZE: u32 = 40;
    pub const CLAUSE_EXCEPTION: u32 = 8;

    pub fn variable(&self, var: Var) -> u32 {
        match var {
            Var::Arg(index) => self.arguments[usize::from(index)],
            Var::Local(index) => self.locals[usize::from(index)],
        }
    }

    pub fn clause(&self, clause: ClauseId) -> u32 {
        self.clauses + clause.0 * Self::CLAUSE_SIZE
    }
}

/// How many bytes of the frame a value on the evaluation stack takes.
pub(super) fn stack_size(types: &Types, ty: StackType) -> u32 {
    match ty {
        StackType::Struct(ty) => types.size_of(ty).next_multiple_of(8),
        _ => 8,
    }
}

pub(super) fn is_in_filter(body: &Body, instruction: InstrId) -> bool {
    body.regions.outward(body[instruction].region).any(|region| region.kind == RegionKind::Filter)
}

/// The address of an instruction.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub(super) struct Pc(pub Address);

impl Pc {
    /// # Safety
    /// An instruction begins here.
    #[inline(always)]
    pub unsafe fn opcode(self) -> Ir {
        // SAFETY: the caller's promise.
        unsafe { self.0.read() }
    }

    /// # Safety
    /// As for [`Self::opcode`].
    #[inline(always)]
    pub unsafe fn handler(self) -> usize {
        // SAFETY: the caller's promise.
        usize::from(unsafe { self.0.plus(2).read::<u16>() })
    }

    /// The operand that begins at this word; the opcode is word 0.
    ///
    /// # Safety
    /// The instruction here has such an operand.
    #[inline(always)]
    pub unsafe fn operand<T: Copy>(self, word: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.skip(word).0.read() }
    }

    /// # Safety
    /// As for [`Self::operand`].
    #[inline(always)]
    pub unsafe fn number(self, word: usize) -> usize {
        // SAFETY: the caller's promise.
        unsafe { self.operand::<u32>(word) as usize }
    }

    #[inline(always)]
    pub fn skip(self, words: usize) -> Pc {
        Pc(self.0.plus(4 * words))
    }

    /// Where the target operand at this word leads.
    ///
    /// # Safety
    /// As for [`Self::operand`].
    #[inline(always)]
    pub unsafe fn target(self, word: usize) -> Pc {
        // SAFETY: the caller's promise.
        Pc(self.0.plus(unsafe { self.operand::<i32>(word) } as usize))
    }
}

/// An entry of the control stack, which lies apart from the values.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Frame {
    /// Where a caller goes on. The innermost frame's is set only when someone will look, and then
    /// also to a word after the opcode of the instruction at work.
    pub pc: Pc,
    pub fp: Address,
    /// `None` marks a call from Rust, which no exception is unwound past.
    pub function: Option<&'static Function>,
}

impl Frame {
    pub fn code(&self) -> Option<&'static Code> {
        self.function?.code.get()
    }

    /// The IL instruction at work, and the body that it is in.
    pub fn position(&self) -> Option<(&'static Body, InstrId)> {
        let code = self.code()?;
        let word = code.word_at(self.pc);
        // A frame that has not begun to run is in no instruction.
        let word = Some(word).filter(|&word| word != code.prolog.start)?.checked_sub(1)?;
        Some((code.body.as_deref()?, code.instruction_at(word)?))
    }

    pub fn describe(&self) -> Option<StackFrame> {
        let offset = self.position().map(|(body, instruction)| body[instruction].offset);
        Some(StackFrame::new(self.function?.method, offset))
    }
}

/// The memory of the control stack. Each entry is a valid [`Frame`], as one of zeros is.
pub(super) struct ControlStack(Region);

impl ControlStack {
    pub fn new(entries: usize) -> ControlStack {
        ControlStack(Region::of_fixed_size(entries * size_of::<Frame>()))
    }

    pub fn bottom(&self) -> FrameRef {
        FrameRef(self.0.start())
    }

    pub fn depth(&self, at: FrameRef) -> usize {
        (at.0.0 - self.0.start().0) / size_of::<Frame>()
    }

    pub fn at_depth(&self, depth: usize) -> FrameRef {
        FrameRef(self.0.start().plus(depth * size_of::<Frame>()))
    }

    /// The entry whose address has these low bits. The stack is small enough for them to tell.
    pub fn with_low_half(&self, low: u32) -> FrameRef {
        FrameRef(self.0.start().plus(low.wrapping_sub(self.0.start().0 as u32) as usize))
    }

    pub fn get(&self, at: FrameRef) -> Frame {
        assert!(self.0.contains(at.0, size_of::<Frame>()));
        // SAFETY: it lies in the stack, a whole number of entries from the bottom.
        unsafe { at.get() }
    }

    pub fn set(&self, at: FrameRef, frame: Frame) {
        assert!(self.0.contains(at.0, size_of::<Frame>()));
        // SAFETY: as in `get`.
        unsafe { at.set(frame) }
    }
}

/// The address of a [`Frame`]. Handlers use it unchecked, and all else through [`ControlStack`].
#[derive(Clone, Copy, PartialEq, PartialOrd)]
#[repr(transparent)]
pub(super) struct FrameRef(Address);

impl FrameRef {
    /// # Safety
    /// It lies in the control stack.
    #[inline(always)]
    pub unsafe fn get(self) -> Frame {
        // SAFETY: the caller's promise.
        unsafe { self.0.read() }
    }

    /// # Safety
    /// As for [`Self::get`].
    #[inline(always)]
    pub unsafe fn set(self, frame: Frame) {
        // SAFETY: the caller's promise.
        unsafe { self.0.write(frame) }
    }

    /// # Safety
    /// As for [`Self::get`].
    #[inline(always)]
    pub unsafe fn set_pc(self, pc: Pc) {
        // SAFETY: the caller's promise, and `pc` is a frame's first field.
        unsafe { self.0.write(pc) }
    }

    #[inline(always)]
    pub fn address(self) -> Address {
        self.0
    }

    #[inline(always)]
    pub fn caller(self) -> FrameRef {
        FrameRef(self.0.plus(size_of::<Frame>().wrapping_neg()))
    }

    #[inline(always)]
    pub fn callee(self) -> FrameRef {
        FrameRef(self.0.plus(size_of::<Frame>()))
    }
}
