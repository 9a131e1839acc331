//! The keys and the mouse in a program's values and output.

use super::{App, Message, Zoom};
use crate::debug::{Fold, Question, Value};
use crate::tui::draw::Hit;
use crate::tui::keys::Action;
use crate::tui::stepping::{Part, Purpose, Run};

impl App {
    /// Does what an action means in the values or the output, if one of them has the focus.
    /// Returns whether it means anything there.
    pub(super) fn perform_in_state(&mut self, action: Action) -> bool {
        let is_covered = self.comparison.is_some() || self.zoom == Some(Zoom::Explanation);
        let focus = self.run.as_ref().and_then(|run| run.focus).filter(|_| !is_covered);
        let Some(part) = focus else { return false };
        let page = self.regions.state_page.max(2) as isize - 1;
        match (action, part) {
            (Action::Down, _) => self.move_in(part, 1),
            (Action::Up, _) => self.move_in(part, -1),
            (Action::PageDown, _) => self.move_in(part, page),
            (Action::PageUp, _) => self.move_in(part, -page),
            (Action::First, _) => self.move_in(part, -isize::MAX),
            (Action::Last, _) => self.move_in(part, isize::MAX),
            (Action::Zoom, _) => {
                self.zoom = Some(Zoom::State).filter(|_| self.zoom != Some(Zoom::State))
            }
            (Action::Cancel, _) => self.focus_on_state(None),
            (Action::Fold | Action::Follow, Part::Values) => self.toggle_value(),
            (Action::NextPane, Part::Values) => self.go_into_value(),
            (Action::PreviousPane, Part::Values) => self.go_out_of_value(),
            (Action::Search, Part::Output) => {
                self.prompt(Purpose::SearchOutput, "Search the output".into(), String::new());
            }
            (Action::NextMatch, Part::Output) => self.find_in_output(true),
            (Action::PreviousMatch, Part::Output) => self.find_in_output(false),
            (Action::NextPane | Action::PreviousPane, Part::Output) => self.focus_on_state(None),
            // The search is of the code, so the keys after it must move there.
            (Action::Search, Part::Values) => {
                self.focus_on_state(None);
                return false;
            }
            _ => return false,
        }
        true
    }

    /// `None` gives the focus back to the code.
    fn focus_on_state(&mut self, part: Option<Part>) {
        if let Some(run) = &mut self.run {
            run.focus = part;
        }
        self.zoom.take_if(|zoom| (*zoom == Zoom::State) != part.is_some());
    }

    pub(super) fn toggle_focus(&mut self, part: Part) {
        let Some(run) = &self.run else { return self.note("no program is running") };
        self.focus_on_state(Some(part).filter(|&part| run.focus != Some(part)));
        self.close_comparison();
    }

    pub(super) fn move_in(&mut self, part: Part, rows: isize) {
        let Some(run) = &mut self.run else { return };
        if part == Part::Output {
            return run.console.scroll(
                &run.output,
                run.written(),
                self.regions.output_height,
                rows,
            );
        }
        if let Some(row) = run.cursor.row(run.values()) {
            let last = run.values().len() - 1;
            self.select_value(row.saturating_add_signed(rows).min(last));
        }
    }

    fn select_value(&mut self, row: usize) {
        let Some(run) = &mut self.run else { return };
        let Some(value) = run.values().get(row).cloned() else { return };
        if let Some(question) = run.cursor.select_row(&value) {
            self.ask(question);
        }
    }

    /// A key for a value first takes the focus there, so that the user sees which is meant.
    fn selected_value(&mut self) -> Option<Value> {
        let value = self.run.as_ref().and_then(Run::selected_value).cloned();
        let has_focus = self.run.as_ref().is_some_and(|run| run.focus == Some(Part::Values));
        if value.is_none() {
            self.note("there are no values until a program has stopped");
        } else if !has_focus {
            self.toggle_focus(Part::Values);
            self.note("select a value, and press that key again");
        }
        value.filter(|_| has_focus)
    }

    fn toggle_value(&mut self) {
        match self.selected_value() {
            Some(Value { fold: Fold::Closed, path, .. }) => self.ask(Question::Open(path, 0)),
            _ => self.go_out_of_value(),
        }
    }

    fn go_into_value(&mut self) {
        match self.selected_value() {
            Some(Value { fold: Fold::Closed, path, .. }) => self.ask(Question::Open(path, 0)),
            Some(Value { fold: Fold::Open, .. }) => self.move_in(Part::Values, 1),
            _ => {}
        }
    }

    fn go_out_of_value(&mut self) {
        let Some(value) = self.selected_value() else { return };
        if value.fold == Fold::Open {
            self.ask(Question::Close(value.path));
        } else if let Some(((parent, _), run)) = value.path.parent().zip(self.run.as_mut()) {
            run.cursor.select(parent);
        }
    }

    /// In the selected value, or else the nearest around it that has elements.
    pub(super) fn ask_for_index(&mut self) {
        let Some(selected) = self.selected_value() else { return };
        let values = self.run.as_ref().map_or(&[][..], Run::values);
        let mut outward = std::iter::successors(Some(selected.path), |path| Some(path.parent()?.0));
        match outward.find_map(|path| values.iter().find(|it| it.path == path && it.is_indexed)) {
            Some(Value { path, name, .. }) => {
                let title = format!(
                    "Go to an index {}",
                    if name.is_empty() { "here".into() } else { format!("of {name}") }
                );
                self.prompt(Purpose::Index(path.clone()), title, String::new());
            }
            None => self.note("select an array, a list, a span or a long string"),
        }
    }

    pub(super) fn ask_for_new_value(&mut self) {
        let Some(Value { path, name, ty, text, .. }) = self.selected_value() else { return };
        if self.run.as_ref().is_some_and(|run| run.steps_back().is_some()) {
            return self.note("the past is read-only");
        }
        let subject = format!("{ty} {name}");
        let title = format!("Change {}, which is {text}", subject.trim());
        self.prompt(Purpose::NewValue(path), title, String::new());
    }

    pub(super) fn ask_of_value(&mut self, question: fn(crate::debug::Path) -> Question) {
        if let Some(value) = self.selected_value() {
            self.ask(question(value.path));
        }
    }

    pub(super) fn toggle_hex(&mut self) {
        let Some(run) = self.run.as_ref() else { return self.note("no program is running") };
        self.ask(Question::Hex(!run.step().is_some_and(|step| step.is_hex)));
    }

    pub(super) fn search_output(&mut self, query: String) {
        if let Some(run) = &mut self.run {
            run.console = Default::default();
            run.console.search = query;
            self.find_in_output(false);
        }
    }

    fn find_in_output(&mut self, is_forward: bool) {
        let Some(run) = self.run.as_mut().filter(|run| !run.console.search.is_empty()) else {
            return;
        };
        self.message = Some(match run.console.find(&run.output, run.written(), is_forward) {
            Some((number, count)) => Message::Note(format!("match {number} of {count}")),
            None => Message::Error(format!("no match for {} in the output", run.console.search)),
        });
    }

    /// Moves the focus to where a click fell, and acts on a click on a value.
    pub(super) fn click_state(&mut self, hit: Hit) {
        match hit {
            Hit::State(part) => self.focus_on_state(Some(part)),
            Hit::Value(row) => {
                let run = self.run.as_ref().filter(|run| run.focus == Some(Part::Values));
                if run.is_some_and(|run| run.cursor.row(run.values()) == Some(row)) {
                    return self.toggle_value();
                }
                self.focus_on_state(Some(Part::Values));
                self.select_value(row);
            }
            Hit::Pane(_) | Hit::Row(..) | Hit::Fold(..) | Hit::Gutter(..) => {
                self.focus_on_state(None)
            }
            _ => {}
        }
    }
}
