//! One run of the program: where it is, and which of its steps is on the screen.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::Output;
use super::console::Console;
use super::values::Cursor;
use crate::debug::{Call, Ending, Motion, Reason, Value, View as Step};

/// More steps than this, typed while one is under way, are dropped.
const MOST_QUEUED: usize = 256;
/// Keys that come this soon after a line of input were pasted with it.
const PASTE_TIME: Duration = Duration::from_millis(100);

/// What to run.
#[derive(Clone, Default)]
pub(in crate::tui) struct Start {
    /// `None` for the entry point.
    pub method: Option<String>,
    pub arguments: String,
    pub motion: Motion,
}

pub(in crate::tui) enum Phase {
    /// It is taking a step, which is usually over within a frame.
    Stepping,
    Running,
    Stopped(Reason),
    Ended(Ending),
}

/// What can have the focus besides the code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::tui) enum Part {
    Values,
    Output,
}

pub(in crate::tui) struct Run {
    /// Tells its events from the last ones of an earlier run.
    pub id: u64,
    pub start: Start,
    pub phase: Phase,
    pub output: Output,
    /// Whether the files have been saved since it started.
    pub is_stale: bool,
    /// Whether its process has ended, and so answers nothing.
    pub is_gone: bool,
    /// How many questions are on their way.
    pub unanswered: usize,
    pub focus: Option<Part>,
    pub cursor: Cursor,
    pub console: Console,
    /// What the program last showed: where it stopped, or an earlier step.
    shown: Option<Step>,
    queued: VecDeque<Motion>,
    last_input: Option<Instant>,
}

impl Phase {
    fn during(motion: &Motion) -> Phase {
        if motion.is_step() { Phase::Stepping } else { Phase::Running }
    }
}

impl Run {
    pub fn new(id: u64, start: Start) -> Run {
        Run {
            id,
            phase: Phase::during(&start.motion),
            start,
            output: Output::default(),
            is_stale: false,
            is_gone: false,
            unanswered: 0,
            focus: None,
            cursor: Cursor::default(),
            console: Console::default(),
            shown: None,
            queued: VecDeque::new(),
            last_input: None,
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Ended(_))
    }

    pub fn wants_input(&self) -> bool {
        matches!(self.phase, Phase::Stopped(Reason::Input))
    }

    pub fn give_input(&mut self) {
        (self.phase, self.last_input) = (Phase::Running, Some(Instant::now()));
    }

    /// Whether the next key should wait for the program: for an answer, or for its next read.
    pub fn holds_keys(&self) -> bool {
        let is_pasting = self.last_input.is_some_and(|at| at.elapsed() < PASTE_TIME);
        self.unanswered > 0 || is_pasting && matches!(self.phase, Phase::Running)
    }

    /// The step on the screen.
    pub fn step(&self) -> Option<&Step> {
        let is_true = !matches!(self.phase, Phase::Running);
        self.shown.as_ref().filter(|step| is_true && !step.calls.is_empty())
    }

    pub fn shown_call(&self) -> Option<&Call> {
        self.step().and_then(|step| step.calls.get(step.call))
    }

    pub fn values(&self) -> &[Value] {
        self.step().map_or(&[], |step| &step.values)
    }

    pub fn selected_value(&self) -> Option<&Value> {
        self.values().get(self.cursor.row(self.values())?)
    }

    /// How much of the output there was at the step on the screen.
    pub fn written(&self) -> u64 {
        self.steps_back().and(self.step()).map_or(u64::MAX, |step| step.output_bytes)
    }

    /// How far back the screen is, if it shows an earlier step.
    pub fn steps_back(&self) -> Option<u64> {
        Some(self.step()?.ago).filter(|&ago| ago > 0)
    }

    /// Returns the motion if the program can take it now. A step that it cannot take is queued.
    pub fn resume(&mut self, motion: Motion) -> Option<Motion> {
        match self.phase {
            Phase::Stopped(_) => {
                self.phase = Phase::during(&motion);
                return Some(motion);
            }
            Phase::Stepping if self.queued.len() < MOST_QUEUED => self.queued.push_back(motion),
            _ => {}
        }
        None
    }

    /// Returns the next queued motion. Any surprise drops the queue, so that it is seen.
    pub fn stop(&mut self, reason: Reason, step: Step) -> Option<Motion> {
        if reason != Reason::Step {
            self.queued.clear();
        }
        self.show(step);
        self.phase = Phase::Stopped(reason);
        let next = self.queued.pop_front()?;
        self.resume(next)
    }

    pub fn show(&mut self, mut step: Step) {
        if let Some(shown) = &self.shown {
            self.cursor.carry_over(&shown.values, &step.values);
        }
        if let Some(path) = step.focus.take() {
            self.cursor.select(path);
        }
        self.shown = Some(step);
    }

    pub fn end(&mut self, ending: Ending) {
        (self.phase, self.shown) = (Phase::Ended(ending), None);
        self.focus.take_if(|part| *part == Part::Values);
    }
}
