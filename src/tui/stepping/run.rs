//! One run of the program: where it is, and which of its steps is on the screen.

use std::collections::VecDeque;

use super::Output;
use crate::debug::{Call, Command, Ending, Reason, View as Step};

/// More steps than this, typed while one is under way, are dropped.
const MOST_QUEUED: usize = 256;

/// What to run.
#[derive(Clone, Default)]
pub(in crate::tui) struct Start {
    /// `None` for the entry point.
    pub method: Option<String>,
    pub arguments: String,
    pub stops_at_entry: bool,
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
    /// Which call is shown, counted from the innermost.
    pub call: usize,
    /// The step where it last stopped.
    present: Moment,
    /// A recorded step that is shown instead.
    past: Option<Moment>,
    /// The recorded step that has been asked for, and the one before it once that has come.
    sought: Option<(u64, Option<Step>)>,
    /// Once it has ended, the number of its last step.
    last_step: Option<u64>,
    queued: VecDeque<Command>,
}

/// A step, and an earlier one to mark the changes from.
#[derive(Default)]
struct Moment {
    step: Option<Step>,
    before: Option<Step>,
}

impl Run {
    pub fn new(id: u64, start: Start) -> Run {
        Run {
            id,
            phase: if start.stops_at_entry { Phase::Stepping } else { Phase::Running },
            start,
            output: Output::default(),
            is_stale: false,
            call: 0,
            present: Moment::default(),
            past: None,
            sought: None,
            last_step: None,
            queued: VecDeque::new(),
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Ended(_))
    }

    fn moment(&self) -> Option<&Moment> {
        let is_present_true = matches!(self.phase, Phase::Stopped(_) | Phase::Stepping);
        self.past.as_ref().or(Some(&self.present).filter(|_| is_present_true))
    }

    /// The step on the screen.
    pub fn step(&self) -> Option<&Step> {
        self.moment()?.step.as_ref()
    }

    pub fn shown_call(&self) -> Option<&Call> {
        self.step()?.calls.get(self.call)
    }

    /// The shown call as it was a step earlier, and whether it was the innermost then.
    pub fn shown_call_before(&self) -> Option<(&Call, bool)> {
        let (step, before) = (self.step()?, self.moment()?.before.as_ref()?);
        let index = (before.depth + self.call).checked_sub(step.depth)?;
        let call = before.calls.get(index)?;
        (call.method == self.shown_call()?.method).then_some((call, index == 0))
    }

    /// The number of the step that the program is at. One that has ended is past its last.
    fn now(&self) -> Option<u64> {
        match self.phase {
            Phase::Stopped(_) => Some(self.present.step.as_ref()?.step),
            Phase::Ended(_) => Some(self.last_step? + 1),
            Phase::Stepping | Phase::Running => None,
        }
    }

    /// How far back the screen is, if it shows a recorded step.
    pub fn steps_back(&self) -> Option<u64> {
        Some(self.now()? - self.past.as_ref()?.step.as_ref()?.step)
    }

    /// Returns the command if the program can take it now. A step that it cannot take is queued.
    pub fn resume(&mut self, command: Command) -> Option<Command> {
        match self.phase {
            Phase::Stopped(_) => {
                (self.past, self.sought) = (None, None);
                let is_step = command != Command::Continue;
                self.phase = if is_step { Phase::Stepping } else { Phase::Running };
                return Some(command);
            }
            Phase::Stepping if self.queued.len() < MOST_QUEUED => self.queued.push_back(command),
            _ => {}
        }
        None
    }

    /// Returns the next queued command. Any surprise drops the queue, so that it is seen.
    pub fn stop(&mut self, reason: Reason, step: Step) -> Option<Command> {
        if reason != Reason::Step {
            self.queued.clear();
        }
        self.present.before = self.present.step.replace(step);
        (self.phase, self.call) = (Phase::Stopped(reason), 0);
        let next = self.queued.pop_front()?;
        self.resume(next)
    }

    pub fn end(&mut self, ending: Ending, last_step: Option<u64>) {
        (self.phase, self.last_step, self.call) = (Phase::Ended(ending), last_step, 0);
    }

    /// Moves through the recorded steps. Returns what to ask the program for.
    pub fn look(&mut self, steps: i64) -> Vec<Command> {
        let Some(now) = self.now() else { return Vec::new() };
        let known = self.past.as_ref().unwrap_or(&self.present).step.as_ref();
        let first = known.map_or(0, |step| step.first_step);
        let here = self.sought.as_ref().map(|(number, _)| *number);
        let here = here.unwrap_or(now - self.steps_back().unwrap_or(0));
        let number = here.saturating_add_signed(steps).max(first);
        if number >= now {
            (self.past, self.sought, self.call) = (None, None, 0);
            return Vec::new();
        }
        self.sought = Some((number, None));
        (number.saturating_sub(1).max(first)..=number).map(Command::Show).collect()
    }

    pub fn receive_recorded(&mut self, step: Step) {
        let Some((number, before)) = &mut self.sought else { return };
        // An answer to an earlier question may bring the right step before the one ahead of it.
        let is_earliest = step.step == step.first_step && *number <= step.step;
        if is_earliest || step.step == *number && before.is_some() {
            self.past = Some(Moment { before: before.take(), step: Some(step) });
            (self.sought, self.call) = (None, 0);
        } else if step.step + 1 == *number {
            *before = Some(step);
        }
    }
}
