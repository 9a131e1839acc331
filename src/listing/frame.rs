//! The stack frame, and what the registers hold.
//!
//! An offset counts from where the stack pointer stood on entry, to the method or to the funclet.

use std::ops::Range;

use smallvec::SmallVec;

use super::Term;
use super::comment::Name;
use crate::target::convention::Reg;

/// All that is known of a method's use of the stack. Empty if the text lacks the method's start.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stack {
    /// The method's own, and then its funclets' in address order.
    pub frames: Vec<Frame>,
    /// By instruction.
    pub steps: Vec<StackStep>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    /// The index of the first instruction that runs in it.
    pub start: usize,
    /// Where the stack pointer stands once the prolog is over.
    pub bottom: i32,
    /// From the highest address down. They do not overlap.
    pub slots: Vec<FrameSlot>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FrameSlot {
    pub offset: i32,
    pub size: u32,
    pub holds: Holds,
    /// No instruction of a lower [`StackStep::turn`] can have written it.
    pub filled_from: u32,
}

impl FrameSlot {
    pub fn bytes(&self) -> Range<i32> {
        self.offset..self.offset.saturating_add_unsigned(self.size)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Holds {
    ReturnAddress,
    /// The caller's value of this register.
    Saved(&'static str),
    /// A variable, or something of the runtime's.
    Named(Term),
    /// One of the built-in compiler's own, as its table of locals has it.
    Temporary(Name),
    Spill(Option<Term>),
    /// An argument that has no name, by the register that brought it.
    Homed(&'static str),
    /// An argument that the caller put on the stack.
    Incoming(Option<Term>),
    Outgoing,
    /// Room that Windows has a caller leave for the arguments in registers. Above the return
    /// address it is the caller's gift, and at the bottom it is this method's.
    Shadow,
    /// Of the Tier-0 frame that OSR code goes on top of.
    Tier0,
    /// The code reads or writes it, and nothing says as what.
    Unnamed,
    /// The code takes its address. It may be more than one thing.
    Exposed,
    /// No instruction names it, though a pointer into the frame may reach it.
    Unseen,
    Padding,
}

/// What one instruction does with the stack.
#[derive(Clone, Debug, Default)]
pub(crate) struct StackStep {
    /// An index into [`Stack::frames`]: the one that it runs in.
    pub frame: u32,
    /// Its place in an order in which it follows all that lead to it, other than round a loop.
    pub turn: u32,
    /// Where the frame pointer points after it, in the method's own frame.
    pub frame_pointer: Option<i32>,
    pub accesses: SmallVec<[FrameAccess; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FrameAccess {
    pub frame: u32,
    pub offset: i32,
    pub size: u32,
    pub kind: AccessKind,
}

impl FrameAccess {
    pub fn bytes(&self) -> Range<i32> {
        self.offset..self.offset.saturating_add_unsigned(self.size)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum AccessKind {
    TakesAddress,
    Reads,
    Writes,
}

/// A part of the frame as the built-in compiler laid it out.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ReportedSlot {
    /// The stack pointer or the frame pointer, as the prolog leaves it.
    pub base: Reg,
    pub offset: i32,
    pub size: u32,
    /// A variable's slot says `Temporary` too, since its home names it.
    pub holds: Holds,
}

/// What a register holds just before each of a run of instructions.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Holding {
    pub register: Reg,
    /// At the width of the value.
    pub name: &'static str,
    pub instructions: Range<usize>,
    pub value: Term,
}
