//! The instructions that write the journal, and what a debugger may ask of the code that has them.
//!
//! The `unsafe` functions here have the contract of [`super::dispatch`].

#![allow(unsafe_op_in_unsafe_fn, reason = "see `dispatch`")]

use std::ops::Range;

use super::code::{Code, FrameRef, Pc, Segment};
use super::dispatch::{Flow, Machine, Outcome, Trap};
use super::ir::{Ir, record};
use super::journal::{Attention, Journal, Kind, segment_of_tag};
use super::{Event, Interpreter};
use crate::runtime::{Address, Runtime};

impl Machine<'_, '_, '_> {
    #[inline(always)]
    unsafe fn journal(&self) -> &'static Journal {
        // Only an observed run is lowered with the instructions that come here.
        self.interpreter.journal.unwrap_unchecked()
    }

    #[inline(always)]
    pub unsafe fn record<const SLOTS: usize>(&self) -> Outcome {
        let (journal, pc) = (self.journal(), self.pc);
        if !journal.is_clear(pc.number(record::MARGIN)) {
            return Err(Trap::Rare);
        }
        let slots = (0..SLOTS).map(|index| self.slot(record::SLOTS + index));
        let (tag, steps) = (pc.operand(record::TAG), pc.operand(record::STEPS));
        journal.begin_segment(tag, steps, self.interpreter.top.get(), slots);
        Ok(Flow::Next(record::SLOTS + SLOTS))
    }

    #[inline(always)]
    pub unsafe fn save(&self, opcode: Ir) -> Outcome {
        let (kind, start, size) = self.saved(opcode)?;
        match self.journal().save_quickly(kind, start, size) {
            true => Ok(Flow::Next(opcode.words())),
            false => Err(Trap::Rare),
        }
    }

    #[inline(always)]
    pub unsafe fn save_exit(&self, opcode: Ir, size: usize) -> Outcome {
        match self.journal().save_exit_quickly(self.interpreter.top.get(), self.fp, size) {
            true => Ok(Flow::Next(opcode.words())),
            false => Err(Trap::Rare),
        }
    }

    /// No step can show a frame of the library's unless one was taken while it was there.
    #[inline(always)]
    pub unsafe fn if_under_steps(&self, opcode: Ir, save: impl FnOnce() -> Outcome) -> Outcome {
        match self.journal().has_had_steps_above(self.interpreter.top.get()) {
            true => save(),
            false => Ok(Flow::Next(opcode.words())),
        }
    }

    /// What the `save_*` or `keep_frame` here saves.
    #[inline(always)]
    pub unsafe fn saved(&self, opcode: Ir) -> Result<(Kind, Address, usize), Trap> {
        let size = self.pc.number(opcode.words() - 1);
        Ok(match opcode {
            Ir::save_field => (Kind::Store, self.field(1)?, size),
            Ir::save_element => (Kind::Store, self.element(1, size)?, size),
            Ir::save_static => (Kind::Store, self.pc.operand(1), size),
            Ir::save_frame => (Kind::Store, self.slot(1), size),
            _ => (Kind::Keep, self.slot(1), size),
        })
    }
}

impl Interpreter<'_> {
    pub(super) fn journal(&self) -> &'static Journal {
        self.journal.expect("only an observed run is recorded")
    }

    pub(super) fn segment(&self, id: u32) -> (&'static Code, &'static Segment) {
        self.segments.borrow()[id as usize]
    }

    /// For a `record` that found the journal full, a breakpoint, or attention wanted.
    pub(super) unsafe fn record_slowly(&self, runtime: &Runtime, pc: Pc) -> Pc {
        let (code, segment) = self.segment(segment_of_tag(pc.operand(record::TAG)));
        let is_wanted =
            |stop| pc.operand::<u32>(record::MARGIN) & stop != 0 || self.has_attention();
        if is_wanted(record::STOPS_AT_START)
            && let Some(call) = self.activation_at(self.top.get(), Some(segment.first))
        {
            self.notify(runtime, Event::Step(call));
        }
        // The observer may have changed its mind meanwhile, either way.
        let is_stepwise = is_wanted(record::STOPS_WITHIN);
        self.record_unreported(if is_stepwise { code.step_pc(segment.first) } else { pc })
    }

    /// Does the work of the `record` here, whatever is wanted, and gives the next instruction.
    unsafe fn record_unreported(&self, pc: Pc) -> Pc {
        let (journal, frame, tag) = (self.journal(), self.top.get(), pc.operand(record::TAG));
        let (_, segment) = self.segment(segment_of_tag(tag));
        let slots = segment.slots.iter().map(|&slot| frame.get().fp.plus(slot as usize));
        journal.make_room();
        journal.begin_segment(tag, segment.steps, frame, slots);
        pc.skip(pc.opcode().words())
    }

    /// For a `save_*` that found the journal full, a large value, or one that may be watched.
    pub(super) unsafe fn save_slowly(&self, runtime: &Runtime, pc: Pc, fp: Address) -> Pc {
        let (journal, opcode) = (self.journal(), pc.opcode());
        if let Ok((kind, start, size)) = Machine::new(pc, fp, self, runtime).saved(opcode) {
            // The stop must come right after the store, not at the end of the segment.
            if kind == Kind::Store
                && journal.is_watched(start, size)
                && let Some(again) = self.retry_stepwise(pc)
            {
                return again;
            }
            journal.save(kind, start, size);
        }
        pc.skip(opcode.words())
    }

    /// If `pc` is in the midst of a segment, undoes what that has done. Gives the same segment's
    /// start in the stepwise copy, where all is in its place before each IL instruction.
    pub(super) unsafe fn retry_stepwise(&self, pc: Pc) -> Option<Pc> {
        let (journal, code) = (self.journal?, self.top.get().get().code()?);
        let (steps, word) = (code.steps.as_ref()?, code.word_at(pc));
        let is_repeatable =
            word >= code.prolog.end && steps.is_replayable[code.instruction_at(word)?.index()];
        // A store of a huge struct may have pushed the segment's start out of the journal.
        if !is_repeatable || journal.first_step() == journal.steps.get() {
            return None;
        }
        loop {
            let entry = journal.entry_before(journal.end())?;
            // Native memory too: nothing can have freed it since.
            journal.go_on_at(self.exchange(entry, |_, _| true));
            if entry.kind() == Kind::Segment {
                let (_, segment) = self.segment(entry.segment().0);
                journal.steps.update(|steps| steps - u64::from(segment.steps));
                // Its first step has been reported already, if it was to be.
                return Some(self.record_unreported(code.step_pc(segment.first)));
            }
        }
    }

    /// For bytes that are about to be overwritten by what is not lowered code.
    pub(super) unsafe fn save(&self, kind: Kind, start: Address, size: usize) {
        if let Some(journal) = self.journal {
            journal.save(kind, start, size);
        }
    }

    /// For a frame that ends other than by its own `ret`.
    pub(super) unsafe fn save_exit(&self, frame: FrameRef) {
        if let Some(journal) = self.journal {
            let size = frame.get().code().map_or(0, |code| code.frame_size as usize);
            journal.save_exit(frame, size.min(self.stack.end().0 - frame.get().fp.0));
        }
    }

    /// Nothing tells what native code writes, so all that its arguments point into counts as
    /// written.
    pub(super) unsafe fn save_for_native_code(&self, runtime: &Runtime, arguments: Range<Address>) {
        let Some(journal) = self.journal else { return };
        for slot in (arguments.start.0..arguments.end.0).step_by(size_of::<Address>()) {
            let pointer: Address = Address(slot).read();
            let (kind, end) = if let Some(object) = runtime.object_around(pointer) {
                (Kind::Store, object.address().plus(object.size()))
            } else if self.localloc.contains(pointer, 1) {
                (Kind::Store, self.localloc_top.get())
            } else if self.stack.contains(pointer, 1) {
                // Where the variable ends is not known, and its neighbours are not written.
                let above =
                    self.frames().map(|frame| frame.get().fp).take_while(|&fp| fp > pointer);
                (Kind::Keep, above.last().unwrap_or(arguments.start))
            } else {
                continue;
            };
            let size = end.0.saturating_sub(pointer.0);
            if journal.is_watched(pointer, size) {
                journal.attention.call();
            }
            journal.save(kind, pointer, size);
        }
    }

    /// Takes note of a method's segments, whose ids follow the last one's.
    pub(super) fn adopt_segments(&self, runtime: &Runtime, code: &'static Code) {
        let Some(steps) = &code.steps else { return };
        self.segments.borrow_mut().extend(steps.segments.iter().map(|segment| (code, segment)));
        self.mark_stops_in(runtime, code);
    }

    /// Asks the observer anew where each method is to be reported.
    pub fn mark_stops(&self, runtime: &Runtime) {
        let functions: Vec<_> = self.functions.borrow().values().copied().collect();
        for code in functions.iter().filter_map(|function| function.code.get()) {
            self.mark_stops_in(runtime, code);
        }
    }

    fn mark_stops_in(&self, runtime: &Runtime, code: &'static Code) {
        let (Some(observer), Some(steps), Some(body)) = (&self.observer, &code.steps, &code.body)
        else {
            return;
        };
        let stops = observer.stops_in(runtime, body);
        for segment in &steps.segments {
            let at_start = stops.contains(&segment.first);
            let within = segment.instructions().skip(1).any(|id| stops.contains(&id));
            code.words[segment.word as usize + record::MARGIN].set(
                (u32::from(at_start) * record::STOPS_AT_START)
                    | (u32::from(within) * record::STOPS_WITHIN),
            );
        }
    }

    pub fn has_attention(&self) -> bool {
        self.journal().attention.is_wanted()
    }

    /// While that is called for, every step is reported.
    pub fn attention(&self) -> &'static Attention {
        &self.journal().attention
    }

    /// Lets the program run unreported until attention is called again, which it is when the
    /// program comes back to a call of this depth.
    pub fn release_attention(&self, until_depth: Option<usize>) {
        // A depth leaves out the control stack's first entry, and the callee is what ends.
        let callee = until_depth.map_or(0, |depth| depth + 2);
        self.journal().alarm.set(self.frames.at_depth(callee));
        self.journal().release_attention();
    }

    /// Attention is called by a store to any of these, unless it is to a variable whose address is
    /// never taken. A range is dropped when its frame ends or its object's memory is reused.
    pub fn watch(&self, ranges: Vec<Range<Address>>) {
        self.journal().watch(ranges);
    }

    pub fn is_watching(&self, range: &Range<Address>) -> bool {
        self.journal().is_watched(range.start, range.end.0 - range.start.0)
    }

    /// How many steps have begun.
    pub fn steps(&self) -> u64 {
        self.journal().steps.get()
    }

    /// Fills `bytes` from the program's own memory, if they all lie there.
    #[inline]
    pub fn read(&self, runtime: &Runtime, start: Address, bytes: &mut [u8]) -> bool {
        let is_owned = self.owns(runtime, start, bytes.len());
        if is_owned {
            // SAFETY: that memory is never freed, and any bytes will do.
            bytes.copy_from_slice(unsafe { start.slice(bytes.len()) });
        }
        is_owned
    }

    /// Overwrites the program's own memory, and nothing else, so that it can be undone.
    ///
    /// # Safety
    /// The program can take these bytes there.
    pub unsafe fn edit(&self, runtime: &Runtime, start: Address, bytes: &[u8]) -> bool {
        let is_owned = self.owns(runtime, start, bytes.len());
        if is_owned {
            self.save(Kind::Edit, start, bytes.len());
            start.write_slice(bytes);
        }
        is_owned
    }
}
