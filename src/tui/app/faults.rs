//! Warnings and errors: going from one to the next, and to the editor.

use super::{App, Effect, Message};
use crate::tui::survey::{Fault, Findings};
use crate::tui::view::View;
use crate::view::document::{Document, Pane};

impl Fault {
    pub(in crate::tui) fn is_in(&self, document: &Document) -> bool {
        self.method.as_ref() == Some(&document.method.name)
    }

    /// The row that it points at, if the document has that.
    pub(in crate::tui) fn row_in(&self, document: &Document) -> Option<(Pane, usize)> {
        let place = self.diagnostic.location.as_ref()?;
        let line = document.source_row_at(&place.file.to_string_lossy(), place.line);
        if document.has_source() {
            return Some((Pane::Source, line?));
        }
        let il = &document.outlines[Pane::Il];
        let is_there = |row: &usize| match line {
            Some(line) => il.rows[*row].source_row == Some(line),
            // A method that does not compile has only its IL.
            None => {
                let instruction = document.il_instruction(il.rows[*row].item);
                self.is_in(document)
                    && instruction.is_some_and(|it| it.source_line == Some(place.line))
            }
        };
        (0..il.rows.len()).find(is_there).map(|row| (Pane::Il, il.past_captions(row)))
    }
}

impl App {
    pub(super) fn receive_findings(&mut self, findings: Findings) {
        if findings.load != self.methods.load {
            return;
        }
        (self.faults, self.latest_fault) = (findings.faults, None);
        match (&mut self.message, findings.changes) {
            (Some(Message::Note(note)), Some(changes)) => *note += &format!("; {changes}"),
            (None, Some(changes)) => self.note(format!("reloaded: {changes}")),
            _ => {}
        }
    }

    pub(super) fn next_fault(&mut self) {
        let shown = self.view.as_ref().map(|view| &view.document);
        let here = self.faults.iter().position(|it| shown.is_some_and(|shown| it.is_in(shown)));
        let next = self.latest_fault.map(|it| it + 1).or(here).unwrap_or(0);
        let Some(index) = next.checked_rem(self.faults.len()) else {
            return self.note("there is no warning and no error");
        };
        self.latest_fault = Some(index);
        self.close_comparison();
        let name = self.faults[index].method.as_ref();
        let position = self.methods.list.iter().position(|it| Some(&it.name) == name);
        let method = position.and_then(|it| self.methods.get(it));
        match method.filter(|it| self.wanted.as_ref() != Some(it)) {
            Some(method) => {
                self.goes_to_fault = true;
                self.visit(method);
            }
            None => self.go_to_latest_fault(),
        }
    }

    pub(super) fn go_to_latest_fault(&mut self) {
        let Some(index) = self.latest_fault else { return };
        let fault = &self.faults[index];
        if let Some(view) = &mut self.view
            && let Some((pane, row)) = fault.row_in(&view.document)
        {
            view.jump_to(pane, row);
        }
        let line = fault.diagnostic.location.as_ref().map(|it| format!(", line {}", it.line));
        let place = format!("{} of {}{}", index + 1, self.faults.len(), line.unwrap_or_default());
        self.message = Some(Message::Error(format!("{place}: {}", fault.diagnostic.message)));
    }

    /// At the error that keeps a save from showing, or else at the selection.
    pub(super) fn edit(&mut self) {
        let visited = self
            .latest_fault
            .map(|it| &self.faults[it])
            .filter(|it| self.view.as_ref().is_none_or(|view| it.row_in(&view.document).is_none()));
        let mut faults = self.problems.iter().chain(visited.map(|it| &it.diagnostic));
        let fault = faults.find_map(|it| it.location.as_ref()).map(|it| (it.file.clone(), it.line));
        let selection =
            || self.view.as_ref().and_then(place_of).map(|(file, line)| (file.into(), line));
        match fault.or_else(selection) {
            Some((file, line)) => self.effects.push(Effect::Edit(file, line)),
            None => self.note("there is no source to edit: that needs IL text, C# or a PDB"),
        }
    }
}

/// A row without a line of its own, as a prolog's is, stands for the method's first.
fn place_of(view: &View) -> Option<(&str, u32)> {
    let document = &view.document;
    let first = || document.outlines[Pane::Il].rows.iter().find_map(|row| document.place_of(row));
    view.row(view.focus).and_then(|row| document.place_of(row)).or_else(first)
}
