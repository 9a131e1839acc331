//! The boxes that lie over the panes, and the method picker.

use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Widget};

use super::bars::tier_and_size;
use super::layout::take_top;
use super::{Canvas, Hit};
use crate::project::Relation;
use crate::project::Versions;
use crate::tui::picker::{Picker, Scorer};
use crate::tui::text;
use crate::view::names::shortened;

const PICKER_SIZE: (u16, u16) = (120, 30);

impl Canvas<'_> {
    /// Draws an empty box in the middle of `body`, and returns its inside and its right border.
    pub(super) fn dialog(&mut self, body: Rect, title: &str, size: (u16, u16)) -> (Rect, Rect) {
        let area = body.centered(Constraint::Length(size.0), Constraint::Length(size.1));
        self.clear(area, self.theme.panel);
        self.mark(area, Hit::Overlay);
        let title = Span::styled(format!(" {} ", text::printable(title)), self.theme.accent);
        let border = Block::bordered().border_type(BorderType::Rounded);
        border.border_style(self.theme.faint).title(title).render(area, self.buffer);
        let inside = area.inner(Margin::new(1, 1));
        self.regions.page = inside.height.into();
        (inside.inner(Margin::new(1, 0)), Rect { x: inside.right(), width: 1, ..inside })
    }

    pub(super) fn picker(&mut self, body: Rect, picker: &mut Picker) {
        let theme = self.theme;
        let (ranked, methods) = (&picker.matches.ranked, &picker.matches.query.methods.list);
        let longest = methods.iter().map(|method| method.name.len()).max().unwrap_or(0);
        let width = (longest + if methods.iter().any(|it| it.extent.is_some()) { 64 } else { 28 })
            .min(PICKER_SIZE.0.min(body.width.saturating_sub(4)).into()) as u16;
        let count =
            (0..methods.len()).filter(|&it| picker.matches.query.methods.is_leading(it)).count();
        let height = (count + 3).clamp(5, PICKER_SIZE.1.into()) as u16;
        let (mut area, track) = self.dialog(body, "Methods", (width, height));

        let found = if picker.is_current() { ranked.len().to_string() } else { "…".into() };
        let tally = Span::styled(format!(" {found}/{count}"), theme.faint);
        let prompt = text::put_right(self.buffer, take_top(&mut area, 1), &tally.into());
        self.prompt(prompt, "› ", &picker.query);
        if ranked.is_empty() {
            text::put(self.buffer, area, &Span::styled("  no method matches", theme.faint).into());
        }

        let height = usize::from(area.height);
        picker.top = picker.top.max((picker.cursor + 1).saturating_sub(height)).min(picker.cursor);
        self.scrollbar(track, picker.top..picker.top + height, ranked.len());
        let mut scorer = Scorer::new(&picker.matches.query.text);
        for (row, (index, &method)) in area.rows().zip(ranked.iter().enumerate().skip(picker.top)) {
            let method = &methods[method];
            let role = method
                .relation
                .map(Relation::name)
                .or(method.is_entry_point.then_some("entry point"));
            let place = method.extent.as_ref().map(|it| format!("{}:{}", it.file, it.first_line));
            let facts = role.into_iter().chain(place.as_deref().filter(|_| row.width >= 60));
            let role: String = facts.map(|it| format!("{it}, ")).collect();
            let size = match &method.versions {
                Some(versions) => {
                    format!("  {}{}", tier_and_size(versions), share_of_time(versions))
                }
                None => format!("  {role}{} B", method.il_size),
            };
            let rest = text::put_right(self.buffer, row, &Span::styled(size, theme.faint).into());

            let faults = self.faults.iter().filter(|it| it.method.as_ref() == Some(&method.name));
            let fault = self.fault_mark(faults).unwrap_or(Span::raw(" "));
            let name = shortened(&method.name, usize::from(rest.width).saturating_sub(2));
            let matched = scorer.positions(&name);
            let signature = name.find('(').unwrap_or(name.len());
            let styled = name.char_indices().zip(0..).map(|((byte, character), position)| {
                let plain = if byte < signature { Style::new() } else { theme.faint };
                let style =
                    if matched.contains(&position) { theme.accent.underlined() } else { plain };
                Span::styled(character.to_string(), style)
            });
            let is_selected = index == picker.cursor;
            let cursor = Span::styled(if is_selected { "▌" } else { " " }, theme.accent);
            let mut line = Line::from(vec![cursor, fault]);
            line.extend(styled);
            text::put(self.buffer, rest, &line);
            if is_selected {
                self.buffer.set_style(row, theme.cursor);
            }
            self.mark(row, Hit::Choice(index));
        }
    }
}

/// Of all the method's versions, as a column. Empty without samples.
fn share_of_time(versions: &Versions) -> String {
    match versions.time {
        Some(time) if time.of_method == 0 => " ".repeat(8),
        Some(time) => format!("{:7.1}%", 100.0 * time.of_method as f64 / time.of_recording as f64),
        None => String::new(),
    }
}
