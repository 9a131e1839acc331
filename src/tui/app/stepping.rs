//! The actions of stepping, and the events of the program that is stepped through.

use super::{App, Effect, Message, Overlay, Zoom};
use crate::debug::{self, Command, Motion, Question, Reason};
use crate::tui::stepping::{Phase, Run, Start};
use crate::view::document::Pane;

#[allow(non_upper_case_globals, reason = "the key table names motions so")]
impl Command {
    pub(super) const StepInto: Command = Command::Resume(Motion::Into);
    pub(super) const StepOver: Command = Command::Resume(Motion::Over);
    pub(super) const StepOut: Command = Command::Resume(Motion::Out);
    pub(super) const Continue: Command = Command::Resume(Motion::Continue);
}

impl App {
    /// Steps or continues. With no program under way, starts one.
    pub(super) fn resume(&mut self, command: Command) {
        let Command::Resume(motion) = command else { return };
        match &mut self.run {
            Some(run) if !run.has_ended() => {
                self.effects.extend(run.resume(motion).map(Command::Resume).map(Effect::Command));
            }
            // A step key that is held down must not run past the end and start again.
            Some(_) if motion.is_step() => self.note("the program has ended"),
            _ => self.choose_start(motion),
        }
    }

    /// Stepping starts the shown method. Running starts the entry point, if there is one.
    fn choose_start(&mut self, motion: Motion) {
        let Some(view) = &self.view else { return };
        let name = view.document.method.name.to_string();
        let entry_point = self.methods.list.iter().find(|method| method.is_entry_point);
        let mut start = Start { motion, ..Start::default() };
        if entry_point.is_some_and(|it| !start.motion.is_step() || *it.name == name) {
            return self.start(start);
        }
        let signature = view.document.listing.method.as_ref();
        if signature.is_some_and(|it| it.has_this) {
            let text = "only a static method can be started; set a breakpoint here and run one";
            self.message = Some(Message::Error(text.into()));
            return;
        }
        let has_parameters = signature.is_some_and(|it| it.parameter_count > 0);
        start.method = Some(name);
        if !has_parameters {
            return self.start(start);
        }
        if self.last_start.method == start.method {
            start.arguments = self.last_start.arguments.clone();
        }
        self.overlay = Some(Overlay::Arguments(start));
    }

    pub(super) fn start(&mut self, start: Start) {
        self.runs += 1;
        let run = Run::new(self.runs, start.clone());
        let mut request = self.program.clone();
        (request.method, request.arguments) = (start.method.clone(), start.arguments.clone());
        (request.motion, request.stop_at_throw) = (start.motion.clone(), self.stops_at_throw);
        request.breakpoints = self.breakpoints.for_program();
        self.effects.push(Effect::Start(run.id, request, run.output.clone()));
        (self.run, self.last_start) = (Some(run), start);
        self.close_comparison();
    }

    pub(super) fn restart(&mut self) {
        match self.runs {
            0 => self.choose_start(Motion::Into),
            _ => self.start(self.last_start.clone()),
        }
    }

    pub(super) fn end_run(&mut self) {
        self.run = None;
        self.zoom.take_if(|zoom| *zoom == Zoom::State);
        self.effects.push(Effect::Stop);
    }

    pub(super) fn pause(&mut self) {
        if self
            .run
            .as_ref()
            .is_some_and(|run| matches!(run.phase, Phase::Running | Phase::Stepping))
        {
            self.effects.push(Effect::Command(Command::Pause));
        }
    }

    pub(super) fn toggle_breakpoint(&mut self) {
        let Some(view) = &self.view else { return };
        let Some(offset) = view.own_row(Pane::Il).and_then(|row| row.il_offset) else {
            return self.note("a breakpoint needs an IL instruction; select one");
        };
        self.breakpoints.toggle(&view.document, offset);
        // A stale program has other offsets.
        if self.run.as_ref().is_some_and(|run| !run.is_stale) {
            let command = Command::SetBreakpoints(self.breakpoints.for_program());
            self.effects.push(Effect::Command(command));
        }
        // An answer that is on its way would bring the old breakpoints back.
        if self.is_loading() {
            self.request();
        }
    }

    pub(super) fn toggle_stop_at_throw(&mut self) {
        self.stops_at_throw ^= true;
        self.effects.push(Effect::Command(Command::StopAtThrow(self.stops_at_throw)));
        self.note(match self.stops_at_throw {
            true => "stopping at every throw",
            false => "stopping only at an unhandled exception",
        });
    }

    fn ask(&mut self, question: Question) {
        self.effects.push(Effect::Command(Command::Ask(question)));
    }

    pub(super) fn look(&mut self, steps: i64) {
        self.ask(Question::Look(steps));
    }

    /// Shows the call that `choose` gives for the shown one, counted from the innermost.
    pub(super) fn show_call(&mut self, choose: impl FnOnce(usize) -> usize) {
        if let Some(step) = self.run.as_ref().and_then(Run::step) {
            self.ask(Question::ShowCall(choose(step.call)));
        }
    }

    pub(super) fn hear_program(&mut self, id: u64, event: debug::Event) {
        let Some(run) = self.run.as_mut().filter(|run| run.id == id) else { return };
        match event {
            debug::Event::Stopped(Reason::Input, _) => {
                return self.effects.push(Effect::Command(Command::Input(None)));
            }
            debug::Event::Stopped(reason, step) => {
                self.effects
                    .extend(run.stop(reason, step).map(Command::Resume).map(Effect::Command));
            }
            debug::Event::Shown(step) => run.show(step),
            debug::Event::Declined(reason) => self.message = Some(Message::Error(reason)),
            debug::Event::Output(_) => return run.output.acknowledge(),
            debug::Event::Ended(ending) => run.end(ending),
            debug::Event::Refused(reason) => {
                let start = run.start.clone();
                self.end_run();
                self.message = Some(Message::Error(reason));
                if start.method.as_ref().is_some_and(|name| !name.contains("()")) {
                    self.overlay = Some(Overlay::Arguments(start));
                }
            }
        }
        self.follow_run();
    }

    /// The IL offset that the program is at, if it is in the method on the screen.
    pub(in crate::tui) fn program_offset(&self) -> Option<u32> {
        let call = self.run.as_ref().filter(|run| !run.is_stale)?.shown_call()?;
        let shown = &*self.view.as_ref()?.document.method.name;
        (shown == call.method || shown == call.definition).then_some(call.il_offset)
    }

    /// Selects the instruction that the program is at, first asking for its method if need be.
    pub(super) fn follow_run(&mut self) {
        let run = self.run.as_ref().filter(|run| !run.is_stale);
        let Some(call) = run.and_then(Run::shown_call) else { return };
        let index = self.methods.list.iter().position(|it| *it.name == call.definition);
        let method = index.and_then(|index| self.methods.get(index));
        let offset = self.program_offset();
        if method.is_none() && offset.is_none() {
            return self.note(format!("the program is in {}, in another assembly", call.method));
        }
        if let Some(offset) = offset {
            self.with_view(|view| view.select_il(offset));
        }
        let shown = self.view.as_ref().map(|view| view.document.method.clone());
        let wanted = if offset.is_some() { shown } else { method };
        if self.wanted != wanted {
            (self.wanted, self.follows_run) = (wanted, true);
            self.request();
        }
    }
}
