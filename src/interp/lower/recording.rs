//! Lowering for a run that a debugger follows.
//!
//! A method of the user's is lowered twice, into one array and for one frame. The *stepwise* copy
//! has every value in its home before each IL instruction. The *fast* copy is lowered as usual
//! within a segment: a run of instructions of which all but the last can be run again to the same
//! effect. Each segment, and each instruction of the stepwise copy, begins with a `record`.
//!
//! Every jump leads into the fast copy, and a `record` there leads into the stepwise one when a step
//! is to be reported. In all methods, a `save_*` comes before each store to memory and each return.

use std::ops::Range;

use smallvec::SmallVec;

use super::Lowerer;
use crate::il::{InstrId, Op, StackType};
use crate::interp::code::{Segment, Steps};
use crate::interp::ir::Ir::{self, *};
use crate::interp::ir::record;
use crate::interp::journal::segment_tag;
use crate::types::Storage;

/// Bounds how much is run again to show one step.
const MAX_SEGMENT_STEPS: u32 = 64;
/// A deeper evaluation stack is saved by an instruction of its own.
const MAX_STACK_SLOTS: u32 = 4;

#[derive(PartialEq)]
pub(in crate::interp) enum Recording {
    Off,
    /// For the core library and stubs, which make no steps.
    Stores,
    Steps {
        /// That of the method's first segment.
        first_id: u32,
        /// Each begins a segment, so that a condition there is tested without leaving the fast copy.
        stops: Vec<InstrId>,
    },
}

/// What lowering a method with steps keeps track of.
#[derive(Default)]
pub(super) struct Segments {
    pub steps: Steps,
    /// The instructions of the latest segment, by their numbers.
    current: Range<u32>,
    /// The tests of loops that a segment ran on into, each with the word that it begins at.
    loop_tests: Vec<(Range<u32>, usize)>,
}

impl Lowerer<'_> {
    pub(super) fn has_steps(&self) -> bool {
        matches!(self.recording, Recording::Steps { .. })
    }

    fn is_stop(&self, id: InstrId) -> bool {
        matches!(&self.recording, Recording::Steps { stops, .. } if stops.contains(&id))
    }

    pub(super) fn lower_stepwise_copy(&mut self) {
        self.segments.steps.starts = vec![0; self.body.instructions.len()];
        self.instructions();
        let replayable =
            (0..self.body.instructions.len() as u32).map(|id| self.can_replay(InstrId(id)));
        self.segments.steps.is_replayable = replayable.collect();
        self.segments.current = 0..0;
    }

    fn is_stepwise(&self) -> bool {
        self.segments.steps.is_replayable.is_empty()
    }

    fn can_replay(&self, id: InstrId) -> bool {
        let (instruction, starts) = (&self.body[id], &self.segments.steps.starts);
        if instruction.stack.is_none() || !instruction.op.falls_through() {
            return false;
        }
        let mut word = starts[id.index()];
        let mut uses_a_pointer = false;
        while word < starts[id.next().index()] {
            let opcode = Ir::of_word(self.words[word as usize]);
            if !opcode.is_replayable() {
                return false;
            }
            uses_a_pointer |= opcode == save_field || opcode.loads_through_a_pointer();
            word += opcode.words() as u32;
        }
        // An unmanaged pointer may lead to native memory, which is not put back.
        let operands = || self.body.stack_before(id).into_iter().rev().take(2);
        !(uses_a_pointer && operands().any(|ty| ty == StackType::NativeInt))
    }

    fn is_in_segment(&self, id: InstrId) -> bool {
        self.segments.current.contains(&id.0)
    }

    /// The instructions before this one may be fused with the one that is being lowered.
    pub(super) fn fusing_end(&self) -> usize {
        match self.has_steps() {
            true => self.segments.current.end as usize,
            false => self.body.instructions.len(),
        }
    }

    /// Whether the segment goes on from this instruction to a branch.
    pub(super) fn is_in_segment_to_a_branch(&self, id: InstrId) -> bool {
        let last = || &self.body[InstrId(self.segments.current.end - 1)].op;
        !self.has_steps() || self.is_in_segment(id) && !last().targets().is_empty()
    }

    /// Whether the whole stack must be in its homes before this instruction: at the start of a
    /// segment, and to be seen if the instruction throws and cannot be tried again.
    pub(super) fn must_settle(&self) -> bool {
        let op = &self.instruction().op;
        let may_throw = *op != Op::Return && op.targets().is_empty();
        !self.is_in_segment(self.at)
            || may_throw && !self.segments.steps.is_replayable[self.at.index()]
    }

    pub(super) fn begin_step(&mut self) {
        let (id, word) = (self.at, self.words.len());
        if self.is_in_segment(id) {
            if self.instruction().starts_block {
                self.segments.loop_tests.push((id.0..self.segments.current.end, word));
            }
            return;
        }
        self.segments.current = if self.is_stepwise() {
            self.segments.steps.starts[id.index()] = word as u32;
            id.0..id.0 + 1
        } else {
            id.0..self.segment_end(id)
        };
        self.emit_record(self.segments.current.clone());
    }

    /// The slot of the variable that an instruction assigns, if its segment's `record` saves that.
    fn assigned_slot(&self, id: u32) -> Option<u32> {
        let Op::Store(variable) = self.body[InstrId(id)].op else { return None };
        let plain = self.plain_variable(variable);
        plain.filter(|&(_, storage)| storage != Storage::Struct).map(|(slot, _)| slot)
    }

    /// The slots that the `record` for these instructions saves, given the stack at their start.
    fn slots_to_save(&self, instructions: Range<u32>) -> SmallVec<[u32; record::MAX_SLOTS]> {
        let mut slots = SmallVec::new();
        if self.top() - self.layout.stack <= 8 * MAX_STACK_SLOTS {
            slots.extend((self.layout.stack..self.top()).step_by(8));
        }
        for slot in instructions.filter_map(|id| self.assigned_slot(id)) {
            if !slots.contains(&slot) {
                slots.push(slot);
            }
        }
        slots
    }

    /// The number of the first instruction after the segment that begins at this one.
    fn segment_end(&self, first: InstrId) -> u32 {
        let fits = |end| self.slots_to_save(first.0..end).len() <= record::MAX_SLOTS;
        let mut end = first.0 + 1;
        while self.segments.steps.is_replayable[end as usize - 1] {
            if self.body[InstrId(end)].starts_block {
                return self.loop_test_end(InstrId(end)).filter(|&end| fits(end)).unwrap_or(end);
            }
            if end - first.0 == MAX_SEGMENT_STEPS || self.is_stop(InstrId(end)) || !fits(end + 1) {
                break;
            }
            end += 1;
        }
        end
    }

    /// If this block is one segment that ends by branching back, where it ends. A segment that falls
    /// into such a block takes it in, so that a turn of a simple loop needs one `record`.
    fn loop_test_end(&self, start: InstrId) -> Option<u32> {
        if !self.body.stack_before(start).is_empty() {
            return None;
        }
        for id in (start.0..start.0 + MAX_SEGMENT_STEPS).map(InstrId) {
            match self.body[id].op {
                _ if id != start && self.body[id].starts_block || self.is_stop(id) => return None,
                Op::BranchIf(_, target) | Op::BranchCompare(_, target) if target < start => {
                    return Some(id.0 + 1);
                }
                _ if !self.segments.steps.is_replayable[id.index()] => return None,
                _ => {}
            }
        }
        None
    }

    /// Gives each of those tests a `record` of its own, for the jumps that lead to it.
    pub(super) fn lower_loop_entries(&mut self) {
        self.stack.clear();
        for (instructions, word) in std::mem::take(&mut self.segments.loop_tests) {
            let first = InstrId(instructions.start);
            self.begin_block(first, false);
            self.positions.push((self.words.len() as u32, first));
            self.emit_record(instructions);
            self.emit(br, &[(word as u32).wrapping_sub(self.words.len() as u32).wrapping_mul(4)]);
        }
    }

    fn emit_record(&mut self, instructions: Range<u32>) {
        let Recording::Steps { first_id, .. } = self.recording else { return };
        let (first, steps) = (InstrId(instructions.start), instructions.len() as u32);
        let (slots, word) = (self.slots_to_save(instructions), self.words.len() as u32);
        let tag = segment_tag(first_id + self.segments.steps.segments.len() as u32);
        self.emit(record::OPCODES[slots.len()], &[&[tag, steps, 0], &slots[..]].concat());
        self.segments.steps.segments.push(Segment { first, steps, word, slots });
        let depth = self.top() - self.layout.stack;
        if depth > 8 * MAX_STACK_SLOTS {
            self.emit(keep_frame, &[self.layout.stack, depth]);
        }
    }

    /// Before a store to a variable that no `record` saves.
    pub(super) fn save_variable(&mut self, slot: u32, size: u32) {
        if self.has_steps() {
            self.emit(save_frame, &[slot, size]);
        }
    }

    /// Emits whatever saves the memory that this instruction is about to overwrite.
    pub(super) fn save_before(&mut self, opcode: Ir, operands: &[u32]) {
        let (save, size) = match opcode {
            stfld_i1 => (save_field, 1),
            stfld_i2 => (save_field, 2),
            stfld_i4 | stfld_r4 => (save_field, 4),
            stfld_i8 | stfld_r8 | stfld_o => (save_field, 8),
            stfld_vt => (save_field, operands[3]),
            stelem_i1 => (save_element, 1),
            stelem_i2 => (save_element, 2),
            stelem_i4 | stelem_r4 => (save_element, 4),
            stelem_i8 | stelem_r8 | stelem_o => (save_element, 8),
            stelem_vt => (save_element, operands[3]),
            stsfld_i4 => (save_static, 4),
            stsfld_i8 | stsfld_r8 | stsfld_o => (save_static, 8),
            initobj => return self.emit(save_field, &[operands[0], 0, operands[1]]),
            ret_i4 | ret_i8 | ret_r4 | ret_r8 | ret_o | ret_vt | ret_void | tail_calli => {
                return match self.has_steps() {
                    true => self.emit(save_exit, &[self.layout.parent]),
                    false => self.emit(save_library_exit, &[]),
                };
            }
            // A filter's variables are found through its `parent`.
            endfilter => return self.emit(save_exit, &[self.layout.parent + 8]),
            _ => return,
        };
        self.emit(save, &[operands[0], operands[1], size]);
    }

    /// After a call, which may have given the user's code a byref into the frame of a method that
    /// records no stores to its own variables.
    pub(super) fn keep_lent_variables(&mut self) {
        if self.recording == Recording::Stores && !self.exposed.is_empty() {
            self.emit(keep_library_frame, &[0, self.layout.parent]);
        }
    }
}
