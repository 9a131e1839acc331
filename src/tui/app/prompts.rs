//! Asking for the lines that stepping needs, and acting on them.

use crossterm::event::{KeyCode, KeyModifiers};

use super::input::edit;
use super::{App, Effect, Message, Overlay};
use crate::debug::{Command, Question};
use crate::tui::keys::Key;
use crate::tui::stepping::{Prompt, Purpose, Start};

impl App {
    pub(super) fn prompt(&mut self, purpose: Purpose, title: String, line: String) {
        self.overlay = Some(Overlay::Prompt(Prompt { purpose, title, line }));
    }

    pub(super) fn ask_for_arguments(&mut self, start: Start) {
        let title = format!("Arguments for {}", start.method.as_deref().unwrap_or_default());
        let line = start.arguments.clone();
        self.prompt(Purpose::Arguments(start), title, line);
    }

    pub(super) fn ask_for_input(&mut self) {
        self.prompt(Purpose::Input, "The program reads a line".into(), String::new());
    }

    pub(super) fn ask_for_condition(&mut self) {
        let offsets = self.selected_instructions();
        let (Some(view), Some(&first)) = (&self.view, offsets.first()) else {
            return self
                .note("a breakpoint needs an IL instruction or a line with code; select one");
        };
        let (offset, condition) =
            self.breakpoints.among(&view.document.method, &offsets).unwrap_or((first, None));
        let line = condition.unwrap_or_default().to_owned();
        self.prompt(Purpose::Condition(offset), format!("Stop at IL_{offset:04x} when"), line);
    }

    /// Once the loader has looked at a condition. A bad one stays in its prompt, to be mended.
    pub(super) fn hear_of_condition(&mut self) {
        match self.breakpoints.take_verdict() {
            Some(Ok(())) => {
                self.overlay.take_if(|overlay| matches!(overlay, Overlay::Prompt(_)));
                self.send_breakpoints();
            }
            Some(Err(mistake)) => self.message = Some(Message::Error(mistake.to_string())),
            None => {}
        }
    }

    pub(super) fn type_in_prompt(&mut self, key: Key) {
        let Some(Overlay::Prompt(Prompt { purpose, line, .. })) = &mut self.overlay else { return };
        match (key.code, key.modifiers) {
            _ if edit(line, key) => {}
            (KeyCode::Enter, _) => {
                let (purpose, line) = (purpose.clone(), line.clone());
                self.accept_line(purpose, line);
            }
            (KeyCode::Char('d'), KeyModifiers::CONTROL)
                if matches!(purpose, Purpose::Input) && line.is_empty() =>
            {
                self.give_input(None);
            }
            (KeyCode::Esc, _) => self.overlay = None,
            _ => {}
        }
    }

    /// A prompt whose line may be declined stays open until the answer comes.
    fn accept_line(&mut self, purpose: Purpose, line: String) {
        match purpose {
            Purpose::Arguments(start) => {
                self.overlay = None;
                self.start(Start { arguments: line, ..start });
            }
            Purpose::Condition(offset) => {
                if let Some(view) = &self.view {
                    self.breakpoints.propose(&view.document, offset, &line);
                    self.request();
                }
            }
            Purpose::NewValue(path) => self.ask(Question::Change(path, line)),
            Purpose::Index(path) => self.ask(Question::Reveal(path, line)),
            Purpose::Input => self.give_input(Some(line)),
            Purpose::SearchOutput => {
                self.overlay = None;
                self.search_output(line);
            }
        }
    }

    fn give_input(&mut self, line: Option<String>) {
        self.overlay = None;
        if let Some(run) = self.run.as_mut().filter(|run| run.wants_input()) {
            run.give_input();
            self.effects.push(Effect::Command(Command::Input(line)));
        }
    }
}
