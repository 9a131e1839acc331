//! The box that lists the keys, in columns, and what the marks mean.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::layout::{take_left, take_top};
use super::{Canvas, Hit};
use crate::tui::keys::Binding;
use crate::tui::palette::Palette;
use crate::tui::text;

const COLUMN_WIDTH: u16 = 38;
const MOST_COLUMNS: u16 = 4;
const KEYS_WIDTH: usize = 11;

/// A line, and for an action its place among the matches.
type Entry = (Line<'static>, Option<usize>);

impl Canvas<'_> {
    pub(super) fn palette(&mut self, body: Rect, palette: &mut Palette) {
        let theme = self.theme;
        let matches = palette.matches(self.keymap);
        palette.cursor = palette.cursor.min(matches.len().saturating_sub(1));
        let mut entries = self.actions(&matches);
        if palette.query.is_empty() {
            entries.extend(self.marks());
        }

        // Its size stays as the list narrows.
        let all = self.actions(&Vec::from_iter(&self.keymap.bindings)).len() + self.marks().len();
        let columns = (body.width.saturating_sub(4) / COLUMN_WIDTH).clamp(1, MOST_COLUMNS);
        let size = (columns * COLUMN_WIDTH + 4, all.div_ceil(columns.into()) as u16 + 3);
        let (mut area, track) = self.dialog(body, "Help", size);
        let mut prompt = take_top(&mut area, 1);
        if palette.query.is_empty() {
            let advice = Span::styled("type to search, enter runs it", theme.faint);
            prompt = text::put_right(self.buffer, prompt, &advice.into());
        }
        self.prompt(prompt, "› ", &palette.query);
        if matches.is_empty() {
            text::put(self.buffer, area, &Span::styled("  no action matches", theme.faint).into());
        }

        let height = usize::from(area.height).max(1);
        self.regions.page = height;
        let selected = entries.iter().position(|(_, index)| *index == Some(palette.cursor));
        // At the last action, what follows it comes into view too.
        let is_last = palette.cursor + 1 == matches.len();
        let reach = if is_last { entries.len() - 1 } else { selected.unwrap_or(0) };
        let first_column = (reach / height + 1).saturating_sub(columns.into());
        let first = first_column.min(selected.unwrap_or(0) / height) * height;
        self.scrollbar(track, first..first + height * usize::from(columns), entries.len());
        for column in entries[first..].chunks(height) {
            let cells = take_left(&mut area, COLUMN_WIDTH);
            for (cell, (line, index)) in cells.rows().zip(column) {
                let is_selected = *index == Some(palette.cursor);
                let mark = Span::styled(if is_selected { "▌" } else { " " }, theme.accent);
                text::put(self.buffer, cell, &[mark].into_iter().chain(line.clone()).collect());
                if is_selected {
                    self.buffer.set_style(cell, theme.cursor);
                }
                index.iter().for_each(|&index| self.mark(cell, Hit::Choice(index)));
            }
        }
    }

    fn actions(&self, bindings: &[&Binding]) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (index, binding) in bindings.iter().enumerate() {
            if index == 0 || bindings[index - 1].section != binding.section {
                entries.push(heading(binding.section));
            }
            let mut keys = String::new();
            for key in binding.keys.iter().map(|key| format!("{key} ")) {
                keys.extend(
                    (keys.is_empty() || keys.len() + key.len() <= KEYS_WIDTH).then_some(key),
                );
            }
            entries.push((entry(keys.trim_end(), self.theme.accent, binding.help), Some(index)));
        }
        entries
    }

    fn marks(&self) -> Vec<Entry> {
        let theme = self.theme;
        let marks = [
            ("▌", theme.accent, "the selection's own code"),
            ("╎", theme.accent, "code of its subtree"),
            ("◦", theme.accent, "code it was folded into"),
            ("+ ~ ‾", theme.altered, "added, changed, removed"),
            ("*", theme.altered, "changed by a phase or step"),
            ("* r &", theme.altered, "slot written, read, taken"),
            ("! ✗", theme.error, "a warning; an error"),
            ("▶ ● ◆", theme.error, "next; breakpoint; condition"),
            ("click", theme.accent, "select; again to follow"),
        ];
        let marks = marks.map(|(mark, style, meaning)| (entry(mark, style, meaning), None));
        [heading("Marks and mouse")].into_iter().chain(marks).collect()
    }
}

fn heading(title: &'static str) -> Entry {
    (Span::styled(title, Style::new().bold().underlined()).into(), None)
}

fn entry(keys: &str, style: Style, help: &'static str) -> Line<'static> {
    let mut line = Line::from(Span::styled(keys.to_owned(), style));
    text::pad_to(&mut line, KEYS_WIDTH);
    line.push_span(help);
    line
}
