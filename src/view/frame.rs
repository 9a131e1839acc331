//! The picture of the stack at one instruction, as rows that text, HTML and the terminal all draw.

use std::ops::Range;

use crate::asm::Register;
use crate::listing::{AccessKind, Frame, FrameSlot, Holding, Holds, Listing, Part, Stage};
use crate::target::convention::Reg;

pub(crate) struct FrameRow {
    /// `None` for a row that stands for other methods' frames, or for `stackalloc`'s memory.
    pub offset: Option<i32>,
    pub size: u32,
    pub holds: String,
    pub state: SlotState,
    /// What the instruction does with it.
    pub access: Option<AccessKind>,
    /// The registers that point into it: `rsp rbp`.
    pub pointers: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SlotState {
    Elsewhere,
    NotYetThere,
    NotYetFilled,
    Filled,
    Restored,
    Freed,
}

impl SlotState {
    pub fn remark(self) -> &'static str {
        match self {
            SlotState::Elsewhere | SlotState::Filled => "",
            SlotState::NotYetThere => ", not yet there",
            SlotState::NotYetFilled => ", not yet filled",
            SlotState::Restored => ", restored",
            SlotState::Freed => ", freed",
        }
    }

    /// The same, where there is little room.
    pub fn word(self) -> &'static str {
        match self {
            SlotState::NotYetThere => "not yet",
            SlotState::NotYetFilled => "unfilled",
            other => other.remark().trim_start_matches([',', ' ']),
        }
    }

    /// Whether it lies within the stack, between the stack pointer and the caller's frame.
    pub fn is_allocated(self) -> bool {
        matches!(self, SlotState::NotYetFilled | SlotState::Filled)
    }

    pub fn wall(self) -> &'static str {
        if self.is_allocated() { "│" } else { "┊" }
    }
}

impl FrameRow {
    fn elsewhere(holds: &str, pointers: String) -> FrameRow {
        let state = SlotState::Elsewhere;
        FrameRow { offset: None, size: 0, holds: holds.into(), state, access: None, pointers }
    }

    /// `-0x18`
    pub fn offset_text(&self) -> String {
        let spell =
            |it: i32| format!("{}0x{:02X}", if it < 0 { '-' } else { '+' }, it.unsigned_abs());
        self.offset.map(spell).unwrap_or_default()
    }

    pub fn mark(&self) -> &'static str {
        match self.access {
            Some(AccessKind::Writes) => "*",
            Some(AccessKind::Reads) => "r",
            Some(AccessKind::TakesAddress) => "&",
            None => " ",
        }
    }
}

/// The rows to show if only so many fit: those around what the instruction touches, or else around
/// the stack pointer.
pub(crate) fn window(rows: &[FrameRow], height: usize) -> Range<usize> {
    let touched = rows.iter().position(|it| it.access.is_some());
    let focus = touched.or(rows.iter().rposition(|it| !it.pointers.is_empty())).unwrap_or(0);
    let start = focus.saturating_sub(height / 2).min(rows.len().saturating_sub(height));
    start..rows.len().min(start + height)
}

/// When the picture is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Moment {
    /// Before the first instruction of this frame.
    Entry(usize),
    /// After the instruction of this index.
    After(usize),
    /// With this frame built, and every slot in use.
    Whole(usize),
}

/// How the stack stands.
struct Scene {
    frame: usize,
    stack_pointer: Option<i32>,
    frame_pointer: Option<i32>,
    turn: Option<u32>,
    /// The instructions of an epilog that have run.
    epilog: Range<usize>,
    instruction: Option<usize>,
}

impl Listing {
    /// From the highest address down. Empty if the frame is not known.
    pub(crate) fn frame_rows(&self, moment: Moment) -> Vec<FrameRow> {
        let Some(scene) = self.scene(moment) else { return Vec::new() };
        let is_osr = self.tier.as_ref().is_some_and(|it| it.stage == Stage::Osr);
        let mut rows = Vec::new();
        // A funclet runs on top of whatever threw, and reaches its method's frame through the
        // frame pointer.
        let shown = if scene.frame == 0 { &[0][..] } else { &[0, scene.frame] };
        for &index in shown {
            let frame = &self.stack.frames[index];
            let above = match index {
                0 if is_osr => "the Tier-0 frame",
                0 => "the caller's frame",
                _ => "the funclet's callers",
            };
            let top = frame.slots.first().map_or(0, |it| it.bytes().end);
            rows.push(FrameRow::elsewhere(above, self.pointers(&scene, index, top..i32::MAX)));
            rows.extend(frame.slots.iter().map(|slot| self.slot_row(&scene, index, slot)));
        }
        let bottom = self.stack.frames[scene.frame].bottom;
        if scene.stack_pointer.is_none_or(|it| it < bottom) {
            let stack = self.pointer_name(self.platform.stack_pointer());
            rows.push(FrameRow::elsewhere("what the body has taken", stack.into()));
        }
        rows
    }

    fn scene(&self, moment: Moment) -> Option<Scene> {
        let steps = &self.stack.steps;
        let built = |frame: usize| {
            let Frame { start, bottom, .. } = *self.stack.frames.get(frame)?;
            let is_prolog = |&at: &usize| self.instructions[at].part == Part::Prolog;
            let prolog = (start..steps.len()).take_while(is_prolog);
            Some(Scene {
                frame,
                stack_pointer: Some(bottom),
                frame_pointer: prolog.last().and_then(|at| steps[at].frame_pointer),
                turn: Some(u32::MAX),
                epilog: 0..0,
                instruction: None,
            })
        };
        match moment {
            Moment::Whole(frame) => built(frame),
            Moment::Entry(frame) => {
                let built = built(frame)?;
                let frame_pointer = built.frame_pointer.filter(|_| frame > 0);
                Some(Scene { stack_pointer: Some(0), frame_pointer, turn: None, ..built })
            }
            Moment::After(at) => {
                let step = steps.get(at)?;
                let is_same_epilog = |&it: &usize| {
                    let instruction = &self.instructions[it];
                    instruction.part == Part::Epilog
                        && (it == at || instruction.asm.falls_through())
                };
                let start = (0..=at).rev().take_while(is_same_epilog).last();
                Some(Scene {
                    frame: step.frame as usize,
                    stack_pointer: self.instructions[at].sp,
                    frame_pointer: step.frame_pointer,
                    turn: Some(step.turn),
                    epilog: start.map_or(0..0, |start| start..at + 1),
                    instruction: Some(at),
                })
            }
        }
    }

    fn slot_row(&self, scene: &Scene, frame: usize, slot: &FrameSlot) -> FrameRow {
        let bytes = slot.bytes();
        let access_by = |at: usize| {
            let accesses = self.stack.steps[at].accesses.iter();
            let hits = accesses.filter(|it| {
                it.frame as usize == frame && it.offset < bytes.end && bytes.start < it.bytes().end
            });
            hits.map(|it| it.kind).max()
        };
        let is_own = frame == scene.frame;
        let is_below = is_own && scene.stack_pointer.is_some_and(|it| bytes.end <= it);
        let is_register = matches!(slot.holds, Holds::Saved(_) | Holds::ReturnAddress);
        let is_filled = slot.filled_from == 0 && slot.offset >= 0
            || scene.turn.is_some_and(|turn| turn >= slot.filled_from);
        let was_read_back = scene.epilog.clone().any(|at| access_by(at).is_some());
        let state = if is_register && slot.offset < 0 && was_read_back {
            SlotState::Restored
        } else if is_below && scene.epilog.is_empty() {
            SlotState::NotYetThere
        } else if is_below {
            SlotState::Freed
        } else if is_own && !is_filled {
            SlotState::NotYetFilled
        } else {
            SlotState::Filled
        };
        FrameRow {
            offset: Some(slot.offset),
            size: slot.size,
            holds: slot.holds.to_string(),
            state,
            access: scene.instruction.and_then(access_by),
            pointers: self.pointers(scene, frame, bytes),
        }
    }

    fn pointers(&self, scene: &Scene, frame: usize, bytes: Range<i32>) -> String {
        let stack = scene.stack_pointer.filter(|_| frame == scene.frame);
        let pointers = [
            (self.platform.stack_pointer(), stack),
            (self.platform.frame_pointer(), scene.frame_pointer.filter(|_| frame == 0)),
        ];
        let within = pointers.iter().filter(|(_, at)| at.is_some_and(|it| bytes.contains(&it)));
        within.map(|&(register, _)| self.pointer_name(register)).collect::<Vec<_>>().join(" ")
    }

    fn pointer_name(&self, register: Reg) -> &'static str {
        Register::of(self.platform.isa, register, self.platform.isa.word()).name
    }

    /// What the registers hold, in the order of their numbers.
    pub(crate) fn registers_at(&self, moment: Moment) -> Vec<&Holding> {
        let before = match moment {
            Moment::Whole(_) => return Vec::new(),
            Moment::Entry(frame) => self.stack.frames.get(frame).map_or(0, |it| it.start),
            // A jump or a return changes no register.
            Moment::After(at) => at + usize::from(self.instructions[at].asm.falls_through()),
        };
        let mut held: Vec<_> =
            self.holdings.iter().filter(|it| it.instructions.contains(&before)).collect();
        held.sort_by_key(|it| it.register.0);
        held
    }
}
