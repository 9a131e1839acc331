//! Routes keys and the mouse to an overlay, or else to an action.

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::{App, Effect, Overlay};
use crate::tui::draw::Hit;
use crate::tui::keys::{Action, Key};
use crate::tui::picker::Query;
use crate::tui::stepping::Part;
use crate::tui::view::{Direction, View};
use crate::view::document::Pane;

const WHEEL_ROWS: isize = 3;

impl App {
    pub(super) fn handle_input(&mut self, input: Event) {
        match input {
            Event::Key(key) if !key.is_release() => self.press_in_turn(key.into()),
            Event::Mouse(mouse) => self.point(mouse),
            _ => {}
        }
    }

    pub(super) fn press(&mut self, key: Key) {
        use Action::{Down, First, Last, PageDown, PageUp, Quit, Up};

        self.message = None;
        if std::mem::take(&mut self.asks_to_run) {
            if key.character() == Some('y') {
                self.begin_running();
            }
            return;
        }
        let action = self.keymap.action(key);
        let moves = matches!(action, Some(Down | Up | PageDown | PageUp | First | Last));
        let is_control = key.modifiers == KeyModifiers::CONTROL;
        match &mut self.overlay {
            None => action.into_iter().for_each(|action| self.perform(action)),
            Some(_) if is_control && action == Some(Quit) => self.perform(Quit),
            Some(Overlay::Palette(palette)) => match (key.code, palette.cursor) {
                _ if action == Some(Action::Help) && palette.query.is_empty() => {
                    self.overlay = None
                }
                _ if edit(&mut palette.query, key) => palette.cursor = 0,
                (KeyCode::Enter, index) => self.run_from_palette(index),
                (KeyCode::Esc, _) => self.overlay = None,
                _ => action.into_iter().filter(|_| moves).for_each(|action| self.perform(action)),
            },
            Some(Overlay::Verdicts { cursor }) => match (action, *cursor) {
                (Some(action), _) if moves => self.perform(action),
                (Some(Action::Follow), index) => self.go_to_entry(index),
                _ => self.overlay = None,
            },
            Some(Overlay::Picker(picker)) => match key.code {
                _ if edit(&mut picker.query, key) => {
                    let methods = picker.matches.query.methods.clone();
                    let is_related = methods.list.iter().take(1).any(|it| it.relation.is_some());
                    let methods = if is_related { methods } else { self.methods.clone() };
                    let query = Query { text: picker.query.clone(), methods };
                    self.effects.push(Effect::Match(query));
                }
                KeyCode::Enter => self.accept_pick(),
                KeyCode::Esc => self.overlay = None,
                KeyCode::Char('n') if is_control => picker.move_cursor(1),
                KeyCode::Char('p') if is_control => picker.move_cursor(-1),
                _ => action.into_iter().filter(|_| moves).for_each(|action| self.perform(action)),
            },
            Some(Overlay::Prompt(_)) => self.type_in_prompt(key),
            Some(Overlay::Search(start)) => match key.code {
                _ if edit(&mut self.search, key) => {
                    self.view = Some((**start).clone());
                    self.find(Direction::FromHere);
                }
                KeyCode::Enter => self.overlay = None,
                KeyCode::Esc => {
                    self.view = Some((**start).clone());
                    self.search.clear();
                    self.overlay = None;
                }
                _ => {}
            },
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let hit = self.regions.hit(Position::new(mouse.column, mouse.row));
        match mouse.kind {
            MouseEventKind::ScrollDown => self.turn_wheel(hit, WHEEL_ROWS),
            MouseEventKind::ScrollUp => self.turn_wheel(hit, -WHEEL_ROWS),
            MouseEventKind::Down(MouseButton::Left) => {
                self.message = None;
                self.click(hit);
            }
            MouseEventKind::Down(MouseButton::Right) if self.overlay.is_none() => {
                self.perform(Action::Back);
            }
            _ => {}
        }
    }

    fn turn_wheel(&mut self, hit: Option<Hit>, rows: isize) {
        match hit.filter(|_| self.overlay.is_none()) {
            Some(Hit::Pane(pane) | Hit::Row(pane, _) | Hit::Fold(pane, _)) => {
                self.with_view(|view| {
                    let scroll = &view.panes[pane];
                    view.panes[pane].top = scroll.step(view.outline(pane), scroll.top, rows);
                });
            }
            Some(Hit::State(Part::Output)) => self.move_in(Part::Output, rows),
            Some(Hit::State(_) | Hit::Value(_)) => {
                self.click_state(Hit::State(Part::Values));
                self.move_in(Part::Values, rows.signum());
            }
            Some(Hit::Explanation) => self.scroll_explanation(rows.signum()),
            _ => self.move_by(rows),
        }
    }

    fn click_row(&mut self, pane: Pane, row: usize) {
        // The document may have been replaced since the frame that was clicked.
        if let Some(view) = self.view.as_mut().filter(|it| row < it.outline(pane).rows.len()) {
            view.select(pane, row);
            // The row must stay under the pointer for a second click.
            view.panes[pane].reveal = None;
        }
    }

    fn click(&mut self, hit: Option<Hit>) {
        if let Some(hit) = hit.filter(|_| self.overlay.is_none()) {
            self.click_state(hit);
        }
        match (&mut self.overlay, hit) {
            (Some(Overlay::Picker(picker)), Some(Hit::Choice(index))) => {
                picker.cursor = index;
                self.accept_pick();
            }
            (Some(Overlay::Palette(_)), Some(Hit::Choice(index))) => self.run_from_palette(index),
            (Some(Overlay::Picker(_) | Overlay::Prompt(_)), Some(Hit::Overlay)) => {}
            (Some(Overlay::Verdicts { .. }), Some(Hit::Choice(index))) => self.go_to_entry(index),
            (Some(_), _) => self.overlay = None,
            (None, Some(Hit::Action(action))) => self.perform(action),
            (None, Some(Hit::Pane(pane))) => self.with_view(|view| view.focus_on(pane)),
            (None, Some(Hit::Row(pane, row))) => {
                let is_selected = |view: &View| (view.focus, view.cursor()) == (pane, row);
                match self.view.as_ref().is_some_and(is_selected) {
                    true => self.follow(),
                    false => self.click_row(pane, row),
                }
            }
            (None, Some(Hit::Fold(pane, row))) => {
                self.click_row(pane, row);
                self.with_view(View::toggle_fold);
            }
            (None, Some(Hit::Gutter(pane, row))) => {
                self.click_row(pane, row);
                self.toggle_breakpoint();
            }
            (None, Some(Hit::Call(index))) => self.show_call(|_| index),
            (None, _) => {}
        }
    }
}

/// Applies `key` to a line that is being typed. Returns whether it is a key for editing.
pub(super) fn edit(line: &mut String, key: Key) -> bool {
    match (key.character(), key.code, key.modifiers) {
        (Some(character), ..) => line.push(character),
        (_, KeyCode::Backspace, _) => _ = line.pop(),
        (_, KeyCode::Char('u'), KeyModifiers::CONTROL) => line.clear(),
        (_, KeyCode::Char('w'), KeyModifiers::CONTROL) => {
            line.truncate(line.trim_end().rfind(' ').map_or(0, |space| space + 1));
        }
        _ => return false,
    }
    true
}
