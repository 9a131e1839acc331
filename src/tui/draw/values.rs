//! A program's evaluation stack and variables, as two windows on one tree.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{Canvas, Hit};
use crate::debug::{Fold, Value};
use crate::tui::stepping::{Part, Run, is_stacked};
use crate::tui::style::Theme;
use crate::tui::text;

impl Canvas<'_> {
    pub(super) fn evaluation_stack(&mut self, area: Rect, run: &mut Run) {
        let count = run.values().iter().take_while(|value| is_stacked(value)).count();
        let remark = match run.step() {
            None => "",
            Some(step) if step.call > 0 => "not kept",
            Some(_) if count == 0 => "empty",
            Some(_) => "top first",
        };
        self.value_window(area, run, 0, 0..count, ("Stack", remark));
    }

    pub(super) fn variables(&mut self, area: Rect, run: &mut Run) {
        let first = run.values().iter().take_while(|value| is_stacked(value)).count();
        let remark = if run.step().is_some_and(|step| step.is_hex) { "hex" } else { "" };
        self.value_window(area, run, 1, first..run.values().len(), ("Variables", remark));
    }

    /// Draws these rows of the tree, scrolled by the cursor's top of this index.
    fn value_window(
        &mut self,
        area: Rect,
        run: &mut Run,
        window: usize,
        rows: std::ops::Range<usize>,
        (title, remark): (&str, &str),
    ) {
        self.mark(area, Hit::State(Part::Values));
        let selected = run.cursor.row(run.values()).filter(|_| run.focus == Some(Part::Values));
        let selected = selected.filter(|row| rows.contains(row));
        let (area, track) = self.column(area, title, remark, selected.is_some());
        let height = usize::from(area.height);
        if selected.is_some() {
            self.regions.state_page = height;
        }

        // Without the focus, a change that is out of sight would be missed.
        let changed = || rows.clone().rfind(|&row| run.values()[row].has_changed && window > 0);
        let wanted = selected.or_else(changed).map(|row| row - rows.start);
        let mut top = run.cursor.tops[window].min(rows.len().saturating_sub(height));
        if let Some(row) = wanted {
            top = top.max((row + 1).saturating_sub(height)).min(row);
        }
        run.cursor.tops[window] = top;

        self.scrollbar(track, top..top + height, rows.len());
        for (line, row) in area.rows().zip(rows.skip(top)) {
            let is_selected = selected == Some(row);
            let value = &run.values()[row];
            text::put(
                self.buffer,
                line,
                &line_of(value, is_selected, line.width.into(), self.theme),
            );
            if is_selected {
                self.buffer.set_style(line, self.theme.cursor);
            }
            self.mark(line, Hit::Value(row));
        }
    }
}

/// The value matters most, so its type gives way where both do not fit.
fn line_of(value: &Value, is_selected: bool, width: usize, theme: &Theme) -> Line<'static> {
    let Value { name, ty, text, .. } = value;
    let style = if value.has_changed { theme.altered } else { Style::new() };
    let mut line = Line::from(Span::styled(if is_selected { "▌" } else { " " }, theme.accent));
    line.push_span(match (value.has_changed, value.is_watched) {
        (true, _) => Span::styled("*", style),
        (_, true) => Span::styled("◆", theme.error),
        _ => Span::raw(" "),
    });
    let fold = match value.fold {
        Fold::Closed => "▸",
        Fold::Open => "▾",
        Fold::Leaf | Fold::Unlisted => " ",
    };
    line.push_span(Span::styled(
        format!("{}{fold}", "  ".repeat(value.path.members.len())),
        theme.faint,
    ));
    if value.fold == Fold::Unlisted {
        line.push_span(Span::styled(text.clone(), theme.faint));
        return line;
    }

    let mut rest = Line::default();
    if !name.is_empty() {
        rest.push_span(if text.is_empty() { name.clone() } else { format!("{name} = ") });
    }
    // The type is not said twice.
    let fields = text.strip_prefix(ty.as_str()).filter(|rest| rest.starts_with(" {"));
    let target = value.target.as_ref().map(|target| format!("→ {target}: "));
    let shown = text.strip_prefix('&').filter(|_| target.is_some()).or(fields).unwrap_or(text);
    rest.extend(target.map(|target| Span::styled(target, theme.accent)));
    let essential = text::line_width(&line) + text::line_width(&rest) + text::width(shown).min(12);
    rest.push_span(Span::styled(shown.trim().to_owned(), style.bold()));
    if !ty.is_empty() {
        let room = width.saturating_sub(essential + 1).max(6);
        line.extend(text::clip(&Span::styled(ty.clone(), theme.faint).into(), 0, room));
        line.push_span(" ");
    }
    line.extend(rest);
    line
}
