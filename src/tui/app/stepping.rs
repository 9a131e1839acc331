//! The actions that start and move a program, and the events of the program that is stepped through.

use super::{App, Effect, Message, Overlay, Zoom};
use crate::debug::{self, Breakpoint, Command, Motion, Question, Reason};
use crate::tui::keys::{Action, Key};
use crate::tui::scroll::Reveal;
use crate::tui::stepping::{Phase, Run, Start, instructions_of, row_at};
use crate::view::document::Pane;

/// More keys than this, typed while an answer is on its way, are dropped.
const MOST_DEFERRED: usize = 1 << 16;

impl App {
    /// Steps or continues. With no program under way, starts one.
    pub(super) fn resume(&mut self, motion: Motion) {
        match &mut self.run {
            Some(run) if run.wants_input() => self.ask_for_input(),
            Some(run) if !run.has_ended() => {
                self.effects.extend(run.resume(motion).map(Command::Resume).map(Effect::Command));
            }
            // A step key that is held down must not run past the end and start again.
            Some(_) if motion.is_step() => self.note("the program has ended"),
            _ => self.choose_start(motion),
        }
    }

    pub(super) fn run_to_cursor(&mut self) {
        let (Some(view), Some(&il_offset)) = (&self.view, self.selected_instructions().first())
        else {
            return self.note("select the instruction or the line to run to");
        };
        if self.run.as_ref().is_some_and(|run| run.is_stale && !run.has_ended()) {
            return self.note("the program has the code from before the save; restart it first");
        }
        let method = view.document.method.name.to_string();
        self.resume(Motion::To(Breakpoint { method, il_offset, condition: None }));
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
        self.ask_for_arguments(start);
    }

    pub(super) fn start(&mut self, start: Start) {
        self.runs += 1;
        let run = Run::new(self.runs, start.clone());
        let mut request = self.program.clone();
        (request.method, request.arguments) = (start.method.clone(), start.arguments.clone());
        (request.motion, request.stop_at_throw) = (start.motion.clone(), self.stops_at_throw);
        request.breakpoints = self.breakpoints.for_program();
        self.effects.push(Effect::Start(run.id, request, run.output.clone()));
        if self.run.is_none() {
            self.focus_on_what_runs(&start.motion);
        }
        (self.run, self.last_start) = (Some(run), start);
        self.zoom.take_if(|zoom| *zoom == Zoom::State);
        self.close_comparison();
    }

    /// The source where there is one, unless the user steps by instruction or has chosen the IR.
    fn focus_on_what_runs(&mut self, motion: &Motion) {
        let by_instruction = matches!(motion, Motion::Into | Motion::Over | Motion::Out);
        let has_source = self.panes().contains(&Pane::Source);
        self.with_view(|view| match view.focus {
            Pane::Ir | Pane::Source => {}
            _ => view.focus_on(if has_source && !by_instruction { Pane::Source } else { Pane::Il }),
        });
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

    /// The offsets of the selected IL instruction, or of all those of the selected line.
    pub(super) fn selected_instructions(&self) -> Vec<u32> {
        let Some(view) = &self.view else { return Vec::new() };
        match view.row(Pane::Source).and_then(|row| row.source_row) {
            Some(line) if view.focus == Pane::Source => {
                instructions_of(&view.document, Pane::Source, line)
            }
            _ => view.own_row(Pane::Il).and_then(|row| row.il_offset).into_iter().collect(),
        }
    }

    pub(super) fn toggle_breakpoint(&mut self) {
        let offsets = self.selected_instructions();
        let Some(view) = self.view.as_ref().filter(|_| !offsets.is_empty()) else {
            return self
                .note("a breakpoint needs an IL instruction or a line with code; select one");
        };
        self.breakpoints.toggle(&view.document, &offsets);
        self.send_breakpoints();
        // An answer that is on its way would bring the old breakpoints back.
        if self.is_loading() {
            self.request();
        }
    }

    pub(super) fn send_breakpoints(&mut self) {
        // A stale program has other offsets.
        if self.run.as_ref().is_some_and(|run| !run.is_stale) {
            let command = Command::SetBreakpoints(self.breakpoints.for_program());
            self.effects.push(Effect::Command(command));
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

    pub(super) fn ask(&mut self, question: Question) {
        let Some(run) = &mut self.run else { return self.note("no program is running") };
        match run.phase {
            Phase::Running | Phase::Stepping => self.note("the program is running; pause it first"),
            _ if run.is_gone => self.note("the program's process is gone, and its steps with it"),
            _ => {
                run.unanswered += 1;
                self.effects.push(Effect::Command(Command::Ask(question)));
            }
        }
    }

    /// Shows the call that `choose` gives for the shown one, counted from the innermost.
    pub(super) fn show_call(&mut self, choose: impl FnOnce(usize) -> usize) {
        if let Some(step) = self.run.as_ref().and_then(Run::step) {
            self.ask(Question::ShowCall(choose(step.call)));
        }
    }

    fn awaits_an_answer(&self) -> bool {
        // The program has stopped in a method that is not on the screen yet.
        let is_behind = self.follows_run && self.is_loading();
        is_behind
            || self.breakpoints.has_proposal()
            || self.run.as_ref().is_some_and(Run::holds_keys)
    }

    /// A key waits while an answer is on its way, since what it does may depend on that.
    pub(super) fn press_in_turn(&mut self, key: Key) {
        if key.character().is_none() && self.keymap.action(key) == Some(Action::Quit) {
            return self.press(key);
        }
        if self.deferred.len() < MOST_DEFERRED {
            self.deferred.push_back(key);
        }
        self.press_deferred();
    }

    pub(super) fn press_deferred(&mut self) {
        while !self.awaits_an_answer()
            && let Some(key) = self.deferred.pop_front()
        {
            self.press(key);
        }
    }

    pub(super) fn hear_program(&mut self, id: u64, event: debug::Event) {
        let Some(run) = self.run.as_mut().filter(|run| run.id == id) else { return };
        let was_at = run.step().map(|step| (step.step, step.ago, step.call));
        match event {
            debug::Event::Stopped(reason, step) => {
                let wants_input = reason == Reason::Input;
                self.effects
                    .extend(run.stop(reason, step).map(Command::Resume).map(Effect::Command));
                if wants_input && self.overlay.is_none() {
                    self.ask_for_input();
                }
                self.follow_run();
            }
            debug::Event::Shown(mut step) => {
                let has_moved = was_at != Some((step.step, step.ago, step.call));
                self.message = step.note.take().map(Message::Note);
                run.unanswered = run.unanswered.saturating_sub(1);
                run.show(step);
                // A new value or an index has been taken.
                self.overlay.take_if(|overlay| matches!(overlay, Overlay::Prompt(_)));
                if has_moved {
                    self.follow_run();
                }
            }
            debug::Event::Declined(reason) => {
                run.unanswered = run.unanswered.saturating_sub(1);
                self.message = Some(Message::Error(reason));
            }
            debug::Event::Output(_) => return run.output.acknowledge(),
            debug::Event::Ended(ending) => run.end(ending),
            debug::Event::Gone => (run.is_gone, run.unanswered) = (true, 0),
            debug::Event::Refused(reason) => {
                let start = run.start.clone();
                self.end_run();
                self.message = Some(Message::Error(reason));
                if start.method.as_ref().is_some_and(|name| !name.contains("()")) {
                    self.ask_for_arguments(start);
                }
            }
        }
        self.press_deferred();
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
        if let Some((offset, view)) = offset.zip(self.view.as_mut()) {
            // The focus stays in its pane, but the selection is the one instruction.
            let focus = view.focus;
            view.jump_to(Pane::Il, view.document.il_row(offset).unwrap_or(0));
            for pane in [Pane::Source, Pane::Ir] {
                if let Some(row) = row_at(&view.document, pane, offset) {
                    (view.panes[pane].cursor, view.panes[pane].reveal) =
                        (row, Some(Reveal::Matches(row, row)));
                }
            }
            if !view.outline(focus).rows.is_empty() {
                view.focus = focus;
            }
        }
        let shown = self.view.as_ref().map(|view| view.document.method.clone());
        let wanted = if offset.is_some() { shown } else { method };
        if self.wanted != wanted {
            (self.wanted, self.follows_run) = (wanted, true);
            self.request();
        }
    }
}
