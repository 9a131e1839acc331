//! The boxes that lie over the panes: the method picker, the prompt for arguments, and the help.

use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Widget};

use super::bars::tier_and_size;
use super::layout::{take_left, take_top};
use super::{Canvas, Hit};
use crate::tui::app::Message;
use crate::tui::picker::{Picker, Scorer};
use crate::tui::stepping::Start;
use crate::tui::text;

const PICKER_SIZE: (u16, u16) = (120, 30);
const ARGUMENTS_WIDTH: u16 = 76;
const ARGUMENTS_HELP: &str = "For example: 5 -2.5 true \"two words\" [1,2,3] null\n\
    Enter runs the method, with your rights. Esc cancels.";
const HELP_COLUMN: u16 = 38;
const HELP_KEYS: usize = 11;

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
        let width =
            (longest + 28).min(PICKER_SIZE.0.min(body.width.saturating_sub(4)).into()) as u16;
        let height = (methods.len() + 3).clamp(5, PICKER_SIZE.1.into()) as u16;
        let (mut area, track) = self.dialog(body, "Methods", (width, height));

        let found = if picker.is_current() { ranked.len().to_string() } else { "…".into() };
        let tally = Span::styled(format!(" {found}/{}", methods.len()), theme.faint);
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
            let role = if method.is_entry_point { "entry point, " } else { "" };
            let size = match &method.versions {
                Some(versions) => format!("  {}", tier_and_size(versions)),
                None => format!("  {role}{} B", method.il_size),
            };
            let rest = text::put_right(self.buffer, row, &Span::styled(size, theme.faint).into());

            let matched = scorer.positions(&method.name);
            let signature = method.name.find('(').unwrap_or(method.name.len());
            let styled =
                method.name.char_indices().zip(0..).map(|((byte, character), position)| {
                    let plain = if byte < signature { Style::new() } else { theme.faint };
                    let style =
                        if matched.contains(&position) { theme.accent.underlined() } else { plain };
                    Span::styled(character.to_string(), style)
                });
            let is_selected = index == picker.cursor;
            let mut line =
                Line::from(Span::styled(if is_selected { "▌ " } else { "  " }, theme.accent));
            line.extend(styled);
            text::put(self.buffer, rest, &line);
            if is_selected {
                self.buffer.set_style(row, theme.cursor);
            }
            self.mark(row, Hit::Choice(index));
        }
    }

    pub(super) fn arguments(&mut self, body: Rect, start: &Start, refusal: Option<&Message>) {
        let width = ARGUMENTS_WIDTH.min(body.width);
        let (remark, style) = match refusal {
            Some(Message::Error(reason)) => (reason.as_str(), self.theme.error),
            _ => (ARGUMENTS_HELP, self.theme.faint),
        };
        let remark = text::wrap(remark, usize::from(width).saturating_sub(4));
        let title = format!("Arguments for {}", start.method.as_deref().unwrap_or_default());
        let (mut area, _) = self.dialog(body, &title, (width, remark.len().min(8) as u16 + 3));
        self.prompt(take_top(&mut area, 1), "› ", &start.arguments);
        text::put_lines(
            self.buffer,
            area,
            remark.into_iter().map(|it| Span::styled(it, style).into()),
        );
    }

    pub(super) fn help(&mut self, body: Rect, top: &mut usize) {
        let sections = self.help_sections();
        let count = (body.width.saturating_sub(4) / HELP_COLUMN).clamp(1, 3);
        let mut columns: Vec<Vec<Line>> = vec![Vec::new(); count.into()];
        for section in sections {
            if let Some(shortest) = columns.iter_mut().min_by_key(|column| column.len()) {
                shortest.extend(section.into_iter().chain([Line::default()]));
            }
        }
        let total = columns.iter().map(Vec::len).max().unwrap_or(1) - 1;
        let (mut area, track) =
            self.dialog(body, "Help", (count * HELP_COLUMN + 4, total as u16 + 2));
        let height = usize::from(area.height);
        *top = total.saturating_sub(height).min(*top);
        self.scrollbar(track, *top..*top + height, total);
        for column in columns {
            text::put_lines(
                self.buffer,
                take_left(&mut area, HELP_COLUMN),
                column.into_iter().skip(*top),
            );
        }
    }

    fn help_sections(&self) -> Vec<Vec<Line<'static>>> {
        let theme = self.theme;
        let heading = |title| Line::from(Span::styled(title, Style::new().bold().underlined()));
        let entry = |keys: String, style, help: &'static str| {
            let mut line = Line::from(Span::styled(keys, style));
            text::pad_to(&mut line, HELP_KEYS);
            line.push_span(help);
            line
        };

        let mut sections = Vec::new();
        for bindings in self.keymap.bindings.chunk_by(|a, b| a.section == b.section) {
            let mut lines = vec![heading(bindings[0].section)];
            for binding in bindings.iter().filter(|binding| !binding.keys.is_empty()) {
                let mut keys = binding.keys[0].to_string();
                for key in binding.keys[1..].iter().map(|key| format!(" {key}")) {
                    keys.extend((keys.len() + key.len() < HELP_KEYS).then_some(key));
                }
                lines.push(entry(keys, theme.accent, binding.help));
            }
            sections.push(lines);
        }
        let marks = [
            ("▌", theme.accent, "the selection's own code"),
            ("╎", theme.accent, "code of its subtree"),
            ("◦", theme.accent, "code it was folded into"),
            ("+ ~ ‾", theme.altered, "added, changed, removed"),
            ("*", theme.altered, "changed by a phase or step"),
            ("▶ ●", theme.error, "next to run; breakpoint"),
            ("click", theme.accent, "select; again to follow"),
        ];
        let marks = marks.map(|(mark, style, meaning)| entry(mark.into(), style, meaning));
        sections.push([heading("Marks and mouse")].into_iter().chain(marks).collect());
        sections
    }
}
