//! Walking the managed stack, from the tables that come with each method.
//!
//! Besides methods and funclets, two things can lie on it: the frame of the tail call dispatcher,
//! and the record of a running handler, which leads straight to the frame that owns the handler.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::exceptions::RunningHandler;
use super::linking::Code;
use super::routines::{Entry, Service};
use super::{Context, Frame, Native, Stack};
use crate::runtime::StackFrame;
use crate::target::FrameInfo;
use crate::target::convention::{Convention, RegSet};

/// A method or one of its funclets, on the stack.
pub(super) struct Activation {
    pub frame: Frame,
    pub code: Rc<Code>,
    /// The handler that an exception has started for it, if the walk came through one.
    pub running: Option<RunningHandler>,
    /// Whether a funclet that the walk has already met is where the method really is.
    in_funclet: bool,
    /// Which of the method's frames it is, and the stack pointer of its caller.
    frame_index: usize,
    caller_sp: usize,
    convention: &'static Convention,
}

impl Activation {
    /// Does what its epilog would have done for its caller's registers.
    pub fn restore_saved_registers(&self, stack: &Stack, context: &Context) {
        let saved = &self.code.compiled.frames[self.frame_index].saved;
        let keeps =
            self.convention.callee_saved.without(RegSet::of(&[self.convention.frame_pointer]));
        for &(register, offset) in saved.iter().filter(|saved| keeps.contains(saved.0)) {
            let place = self.caller_sp.wrapping_add_signed(offset as isize);
            context[register].set(stack.read(place).unwrap_or(0));
        }
    }

    /// The words of its frame that hold numbers or nothing. A funclet's are not known.
    pub fn words_without_references(&self) -> Vec<usize> {
        let compiled = &self.code.compiled;
        let (0, Some(slots)) = (self.frame_index, &compiled.reference_slots) else {
            return Vec::new();
        };
        let Frame { sp, fp, .. } = self.frame;
        let at = |base: usize, offset: i32| base.wrapping_add_signed(offset as isize);
        let in_slots = slots.iter().flat_map(|(base, offsets)| {
            let base = if *base == self.convention.frame_pointer { fp } else { sp };
            offsets.clone().step_by(8).map(move |offset| at(base, offset))
        });
        let saved = compiled.frames[0].saved.iter().map(|&(_, offset)| at(self.caller_sp, offset));
        let references: FxHashSet<_> = in_slots.chain(saved).collect();
        (sp..self.caller_sp).step_by(8).filter(|word| !references.contains(word)).collect()
    }

    pub fn is_funclet(&self) -> bool {
        self.frame_index != 0
    }

    /// Of a byte in the instruction that it is waiting at.
    pub fn offset(&self) -> u32 {
        (self.frame.pc - 1 - self.code.start) as u32
    }

    /// Its line in a stack trace, unless a funclet has given that.
    pub fn describe(&self) -> Option<StackFrame> {
        let map = &self.code.compiled.il_map;
        let before = &map[..map.partition_point(|&(start, _)| start <= self.offset())];
        let il_offset = before.last().map(|&(_, il_offset)| il_offset);
        (!self.in_funclet).then(|| StackFrame::new(self.code.method, il_offset))
    }
}

/// Goes outward until it meets code that is not managed.
pub(super) struct Walk<'a> {
    native: &'a Native<'a>,
    next: Frame,
    in_funclet: bool,
}

impl Walk<'_> {
    /// Whether it stopped at the call from Rust, rather than in native code or at a broken frame.
    pub fn is_complete(&self) -> bool {
        self.next.pc == self.native.routines.service(Service::Returned)
    }

    fn caller(&self, frame: Frame, info: &FrameInfo) -> Option<Frame> {
        let (stack, frame_pointer) = (&self.native.stack, self.native.convention.frame_pointer);
        let base = if info.base == frame_pointer { frame.fp } else { frame.sp };
        let sp = base.wrapping_add_signed(info.caller_sp as isize);
        let read = |offset: i32| stack.read(sp.wrapping_add_signed(offset as isize));
        let saved_fp = info.saved.iter().find(|&&(register, _)| register == frame_pointer);
        let fp = saved_fp.map_or(Some(frame.fp), |&(_, offset)| read(offset))?;
        Some(Frame { pc: read(info.return_address)?, sp, fp }).filter(|_| sp > frame.sp)
    }
}

impl Iterator for Walk<'_> {
    type Item = Activation;

    fn next(&mut self) -> Option<Activation> {
        let &Native { ref routines, ref stack, convention, .. } = self.native;
        let mut running = None;
        if routines.contains(self.next.pc) {
            while self.next.pc == routines.address(Entry::TailCallReturn) {
                let [fp, pc] = stack.read(self.next.fp).filter(|_| self.next.fp >= self.next.sp)?;
                self.next = Frame { pc, sp: self.next.fp + 16, fp };
            }
            if self.next.pc == routines.service(Service::HandlerReturned) {
                let handler: RunningHandler = stack.read(self.next.sp)?;
                (self.next, running) = (handler.owner, Some(handler));
            }
        }
        let (frame, in_funclet) = (self.next, self.in_funclet);
        let code = self.native.code_at(frame.pc.checked_sub(1)?)?;
        let (frames, offset) = (&code.compiled.frames, (frame.pc - 1 - code.start) as u32);
        let frame_index = frames.iter().position(|info| info.code.contains(&offset))?;
        self.next = self.caller(frame, &frames[frame_index])?;
        self.in_funclet = frame_index != 0;
        Some(Activation {
            frame,
            code,
            running,
            in_funclet,
            frame_index,
            caller_sp: self.next.sp,
            convention,
        })
    }
}

impl Native<'_> {
    pub(super) fn walk(&self, from: Frame) -> Walk<'_> {
        Walk { native: self, next: from, in_funclet: false }
    }

    /// The methods that wait in these contexts, innermost first.
    pub(super) fn trace_of_contexts(&self, contexts: &[Rc<Context>]) -> Vec<StackFrame> {
        let activations = contexts.iter().rev().flat_map(|context| self.walk(context.frame()));
        activations.filter_map(|activation| activation.describe()).collect()
    }
}
