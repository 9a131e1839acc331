//! One run of the program: where it is, and which of its steps is on the screen.

use std::collections::VecDeque;

use super::Output;
use crate::debug::{Call, Ending, Motion, Reason, View as Step};

/// More steps than this, typed while one is under way, are dropped.
const MOST_QUEUED: usize = 256;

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

pub(in crate::tui) struct Run {
    /// Tells its events from the last ones of an earlier run.
    pub id: u64,
    pub start: Start,
    pub phase: Phase,
    pub output: Output,
    /// Whether the files have been saved since it started.
    pub is_stale: bool,
    /// What the program last showed: where it stopped, or an earlier step.
    shown: Option<Step>,
    queued: VecDeque<Motion>,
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
            shown: None,
            queued: VecDeque::new(),
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Ended(_))
    }

    /// The step on the screen.
    pub fn step(&self) -> Option<&Step> {
        let is_true = !matches!(self.phase, Phase::Running);
        self.shown.as_ref().filter(|step| is_true && !step.calls.is_empty())
    }

    pub fn shown_call(&self) -> Option<&Call> {
        self.step().and_then(|step| step.calls.get(step.call))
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

    pub fn show(&mut self, step: Step) {
        self.shown = Some(step);
    }

    pub fn end(&mut self, ending: Ending) {
        (self.phase, self.shown) = (Phase::Ended(ending), None);
    }
}
