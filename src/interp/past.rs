//! Looking back: the program's memory is made what it was at an earlier step, in place.
//!
//! The [`journal`](super::journal) is undone to the start of the segment that holds the step, and
//! the instructions from there to the step are run again, from the stepwise copy of the code. They
//! only compute, load and store, so they do what they did before. Native memory is never put back,
//! since it may have been freed; a step that depends on it cannot be shown.
//!
//! Nothing else runs, collects or is lowered until the [`Past`] is dropped.

use std::ops::Range;

use super::Interpreter;
use super::code::{Code, FrameRef, Pc, Segment};
use super::dispatch::Machine;
use super::ir::Ir;
use super::journal::{Entry, Kind, exit_words, overlaps};
use crate::il::{Body, InstrId, Op};
use crate::runtime::{Address, Runtime};

const WORD: usize = size_of::<u64>();

/// A step, as much of it as is known without going there.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub step: u64,
    pub body: &'static Body,
    pub instruction: InstrId,
    /// As [`Activation::depth`](super::Activation::depth).
    pub depth: usize,
}

/// Where some bytes got their value.
pub(crate) enum Origin {
    /// This step stored it.
    Stored(u64),
    /// The user changed it, just before this step.
    Edited(u64),
    /// Nothing has stored it since its frame began, which was during this step.
    Entered(u64),
    /// Nothing has stored it since its object was made, or since the record begins.
    Unknown,
}

/// A segment, as it ran once.
#[derive(Clone, Copy)]
struct Visit {
    code: &'static Code,
    segment: &'static Segment,
    frame: FrameRef,
}

pub(crate) struct Past<'a, 'i, 'r> {
    interpreter: &'a Interpreter<'i>,
    runtime: &'a Runtime<'r>,
    present_top: FrameRef,
    /// The entries from here on are undone.
    place: Address,
    /// Where each of those ends, the earliest last.
    undone: Vec<Address>,
    /// How many steps began before `place`.
    steps: u64,
    /// The step that memory shows. `None` for the present.
    step: Option<u64>,
    /// What running instructions again has overwritten.
    replaced: Vec<(Address, Vec<u8>)>,
}

impl<'i> Interpreter<'i> {
    /// It begins at the present. There must be no other, and the program waits while it lasts.
    pub fn past<'a, 'r>(&'a self, runtime: &'a Runtime<'r>) -> Past<'a, 'i, 'r> {
        Past {
            interpreter: self,
            runtime,
            present_top: self.top.get(),
            place: self.journal().end(),
            undone: Vec::new(),
            steps: self.steps(),
            step: None,
            replaced: Vec::new(),
        }
    }

    /// The earliest step that can be looked at.
    pub fn first_step(&self) -> u64 {
        self.journal().first_step()
    }

    fn visit(&self, entry: Entry) -> Visit {
        let (id, frame) = entry.segment();
        let (code, segment) = self.segment(id);
        Visit { code, segment, frame: self.frames.with_low_half(frame) }
    }

    fn start_of(&self, entry: Entry) -> Address {
        entry.start(match entry.kind() {
            Kind::Segment => WORD * self.visit(entry).segment.slots.len(),
            _ => entry.size(),
        })
    }

    /// Undoes or redoes an entry, and gives its start.
    ///
    /// # Safety
    /// All later entries are undone, and no earlier one. What `is_usable` accepts can be written.
    pub(super) unsafe fn exchange(
        &self,
        entry: Entry,
        is_usable: impl Fn(Address, usize) -> bool,
    ) -> Address {
        let start = self.start_of(entry);
        let swap = |offset, with: Address, size| {
            // SAFETY: one lies in the journal, and the other in a frame or as the caller promises.
            unsafe {
                std::ptr::swap_nonoverlapping(start.plus(offset).0 as *mut u8, with.0 as _, size)
            }
        };
        match entry.kind() {
            Kind::Segment => {
                let Visit { segment, frame, .. } = self.visit(entry);
                let fp = self.frames.get(frame).fp;
                for (index, &slot) in segment.slots.iter().enumerate() {
                    swap(index * WORD, fp.plus(slot as usize), WORD);
                }
            }
            Kind::Exit => {
                let frame = self.frames.with_low_half(entry.address().0 as u32);
                for (index, word) in exit_words(frame).into_iter().enumerate() {
                    swap(index * WORD, word, WORD);
                }
            }
            _ if is_usable(entry.address(), entry.size()) => swap(0, entry.address(), entry.size()),
            _ => {}
        }
        start
    }
}

impl Drop for Past<'_, '_, '_> {
    fn drop(&mut self) {
        self.go_to_present();
    }
}

impl Past<'_, '_, '_> {
    /// The step that memory shows, unless that is the present.
    pub fn step(&self) -> Option<u64> {
        self.step
    }

    pub fn go_to_present(&mut self) {
        self.restore_replaced();
        while self.redo() {}
        self.interpreter.top.set(self.present_top);
        self.step = None;
    }

    /// Goes to just before a step, or to the present if it has not begun. If the step cannot be
    /// shown, goes to the nearest one before it that can, or else to the first that is kept.
    pub fn go_to(&mut self, step: u64) {
        let step = step.max(self.interpreter.first_step());
        if step >= self.interpreter.steps() {
            return self.go_to_present();
        }
        self.restore_replaced();
        while self.steps > step && self.undo().is_some() {}
        loop {
            match self.next_visit() {
                Some(visit) if step < self.steps + u64::from(visit.segment.steps) => {
                    return self.replay(visit, (step - self.steps) as u32, |_, _, _| {});
                }
                _ if self.redo() => {}
                _ => return self.go_to_present(),
            }
        }
    }

    /// The latest step before the shown one that `is_wanted` accepts. It is asked of each in turn.
    pub fn find_earlier(&self, mut is_wanted: impl FnMut(Site) -> bool) -> Option<Site> {
        let (interpreter, journal) = (self.interpreter, self.interpreter.journal());
        let (mut place, mut step) = (self.place, self.steps);
        let mut shown = self.step.zip(self.next_visit());
        loop {
            let (visit, count) = match shown.take() {
                Some((shown, visit)) => (visit, shown - std::mem::replace(&mut step, shown)),
                None => {
                    let entry = journal.entry_before(place)?;
                    place = interpreter.start_of(entry);
                    if entry.kind() != Kind::Segment {
                        continue;
                    }
                    let visit = interpreter.visit(entry);
                    (visit, visit.segment.steps.into())
                }
            };
            let (body, depth) = (visit.code.body.as_deref()?, interpreter.depth_of(visit.frame));
            for instruction in visit.segment.instructions().take(count as usize).rev() {
                step -= 1;
                let site = Site { step, body, instruction, depth };
                if is_wanted(site) {
                    return Some(site);
                }
            }
        }
    }

    /// Finds the last store to any of these bytes before the shown step. Memory is left at no step
    /// in particular, so the caller then goes to one.
    pub fn find_origin(&mut self, bytes: &Range<Address>) -> Origin {
        let interpreter = self.interpreter;
        let mut frames =
            interpreter.frames().filter(|_| interpreter.stack.contains(bytes.start, 1));
        let owner = frames.find(|&frame| interpreter.frames.get(frame).fp <= bytes.start);
        if let Some((shown, visit)) = self.step.zip(self.next_visit()) {
            let (last, _) = self.stores_to(bytes, visit, (shown - self.steps) as u32);
            if let Some(index) = last {
                return Origin::Stored(self.steps + u64::from(index));
            }
        }
        self.restore_replaced();
        // How many of the current segment's entries are stores to the bytes.
        let mut stores = 0;
        while let Some(entry) = self.undo() {
            let kind = entry.kind();
            if kind != Kind::Segment {
                match kind {
                    _ if !overlaps(bytes, entry.address(), entry.size()) => {}
                    Kind::Store => stores += 1,
                    Kind::Edit => return Origin::Edited(self.steps),
                    Kind::Reuse if stores > 0 => {}
                    Kind::Reuse if owner.is_some() => {
                        return Origin::Entered(self.steps.saturating_sub(1));
                    }
                    Kind::Reuse => break,
                    _ => {}
                }
                continue;
            }
            let visit = interpreter.visit(entry);
            let last = visit.segment.steps - 1;
            if owner.is_some_and(|owner| visit.frame < owner) {
                return Origin::Entered(self.steps + u64::from(last));
            }
            let mut instructions = visit.segment.instructions();
            let assigns = |id| self.assigns(bytes, visit, id);
            if stores > 0 || owner == Some(visit.frame) && instructions.clone().any(assigns) {
                // The last instruction is never run again, so its stores are those left over.
                let is_last = instructions.next_back().is_some_and(assigns);
                let (found, count) = self.stores_to(bytes, visit, last);
                let index = found.filter(|_| !is_last && count >= stores).unwrap_or(last);
                return Origin::Stored(self.steps + u64::from(index));
            }
        }
        Origin::Unknown
    }

    /// Whether an instruction stores to a variable that holds any of these bytes.
    fn assigns(&self, bytes: &Range<Address>, visit: Visit, id: InstrId) -> bool {
        let Some(&Op::Store(variable)) = visit.code.body.as_ref().map(|body| &body[id].op) else {
            return false;
        };
        let fp = self.interpreter.frames.get(visit.frame).fp;
        let slot = visit.code.layout.variable(variable);
        visit.segment.slots.contains(&slot) && overlaps(bytes, fp.plus(slot as usize), WORD)
    }

    /// Of the first `count` instructions of the segment that begins here: the last that stores to
    /// these bytes, and how many entries of the journal such stores account for.
    fn stores_to(
        &mut self,
        bytes: &Range<Address>,
        visit: Visit,
        count: u32,
    ) -> (Option<u32>, u32) {
        let ids = (0..count).zip(visit.segment.instructions());
        let assignments = ids.filter(|&(_, id)| self.assigns(bytes, visit, id));
        let (mut last, mut entries) = (assignments.map(|(index, _)| index).max(), 0);
        self.restore_replaced();
        self.replay(visit, count, |index, start, size| {
            if overlaps(bytes, start, size) {
                last = last.max(Some(index));
                entries += 1;
            }
        });
        (last, entries)
    }

    /// The segment that begins at the earliest entry that is undone, if one does.
    fn next_visit(&self) -> Option<Visit> {
        let entry = self.interpreter.journal().entry_before(*self.undone.last()?)?;
        (entry.kind() == Kind::Segment).then(|| self.interpreter.visit(entry))
    }

    fn undo(&mut self) -> Option<Entry> {
        let entry = self.interpreter.journal().entry_before(self.place)?;
        self.place = self.exchange(entry);
        self.undone.push(entry.end);
        self.steps -= self.steps_in(entry);
        Some(entry)
    }

    fn redo(&mut self) -> bool {
        let journal = self.interpreter.journal();
        let Some(entry) = self.undone.pop().and_then(|end| journal.entry_before(end)) else {
            return false;
        };
        self.exchange(entry);
        self.place = entry.end;
        self.steps += self.steps_in(entry);
        true
    }

    fn steps_in(&self, entry: Entry) -> u64 {
        match entry.kind() {
            Kind::Segment => self.interpreter.visit(entry).segment.steps.into(),
            _ => 0,
        }
    }

    fn owns(&self, start: Address, size: usize) -> bool {
        self.interpreter.owns(self.runtime, start, size)
    }

    fn exchange(&self, entry: Entry) -> Address {
        // SAFETY: entries are undone and redone in order, and the runtime's memory is never freed.
        unsafe { self.interpreter.exchange(entry, |start, size| self.owns(start, size)) }
    }

    /// # Safety
    /// The bytes can be read and written.
    unsafe fn will_replace(&mut self, start: Address, size: usize) {
        // SAFETY: the caller's promise.
        self.replaced.push((start, unsafe { start.slice(size) }.to_vec()));
    }

    fn restore_replaced(&mut self) {
        for (start, bytes) in self.replaced.drain(..).rev() {
            // SAFETY: they came from there.
            unsafe { start.write_slice(&bytes) };
        }
    }

    /// Runs up to `count` instructions of the segment that begins here, and shows the step after
    /// them. `on_store` hears of each store that the journal has, with its instruction's index.
    fn replay(&mut self, visit: Visit, count: u32, mut on_store: impl FnMut(u32, Address, usize)) {
        let Visit { code, segment, frame } = visit;
        let fp = self.interpreter.frames.get(frame).fp;
        // SAFETY: memory is as it was when this segment began in this frame, so each instruction
        // finds what it found then.
        unsafe {
            self.will_replace(fp, code.frame_size as usize);
            self.will_replace(frame.address(), WORD);
            for (index, id) in (0..count).zip(segment.instructions()) {
                let (mut pc, end) = (code.step_pc(id), code.step_pc(id.next()));
                while pc != end {
                    if !self.repeat(pc, fp, |start, size| on_store(index, start, size)) {
                        // Part of the instruction may have run.
                        self.restore_replaced();
                        return self.replay_again(visit, index);
                    }
                    pc = pc.skip(pc.opcode().words());
                }
            }
            frame.set_pc(code.step_pc(InstrId(segment.first.0 + count)).skip(1));
        }
        self.interpreter.top.set(frame);
        self.step = Some(self.steps + u64::from(count));
    }

    fn replay_again(&mut self, visit: Visit, count: u32) {
        fn ignore(_: u32, _: Address, _: usize) {}
        self.replay(visit, count, ignore);
    }

    /// Runs one instruction of the IR, unless it would reach native memory or throw.
    ///
    /// # Safety
    /// It is [replayable](Ir::is_replayable), and the frame at `fp` is as it expects.
    #[allow(unsafe_op_in_unsafe_fn, reason = "each reads the operands that `ir` declares")]
    unsafe fn repeat(
        &mut self,
        pc: Pc,
        fp: Address,
        on_store: impl FnOnce(Address, usize),
    ) -> bool {
        let (interpreter, runtime, opcode) = (self.interpreter, self.runtime, pc.opcode());
        let machine = Machine::new(pc, fp, interpreter, runtime);
        if opcode.saves_a_store() {
            let saved = machine.saved(opcode).ok();
            let Some((_, start, size)) = saved.filter(|&(_, start, size)| self.owns(start, size))
            else {
                return false;
            };
            self.will_replace(start, size);
            on_store(start, size);
        }
        if opcode.records() {
            return true;
        }
        if opcode.loads_through_a_pointer() && !self.owns(machine.get(2), 1) {
            return false;
        }
        // Handlers chain, so the instruction runs from a copy that ends after it.
        let mut words = pc.0.slice::<u32>(opcode.words()).to_vec();
        words[0] = opcode.word();
        words.push(Ir::exit.word());
        interpreter.is_replaying.set(true);
        let outcome = interpreter.run(runtime, Pc(Address::of(&mut words[..])), fp);
        outcome.is_ok() && interpreter.is_replaying.replace(false)
    }
}
