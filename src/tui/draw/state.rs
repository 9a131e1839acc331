//! The state of the program being stepped through: its stack, variables, calls and output.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::layout::{take_bottom, take_left, take_top};
use super::{Canvas, Hit};
use crate::debug::{Ending, Reason, Root, Value};
use crate::tui::keys::Action;
use crate::tui::stepping::{Phase, Run};
use crate::tui::style::Theme;
use crate::tui::text;

/// From this width on, the calls and the output each have a column.
const FOUR_COLUMNS: u16 = 140;

impl Canvas<'_> {
    /// `top` scrolls the variables. Zoomed, they show all their fields whether they fit or not.
    pub(super) fn state(&mut self, mut area: Rect, run: &Run, top: &mut usize, _is_zoomed: bool) {
        self.mark(area, Hit::Explanation);
        self.run_bar(&mut area, run);
        if run.step().is_none() {
            return self.output(area, run);
        }
        let weights: &[u16] = if area.width >= FOUR_COLUMNS { &[5, 7, 5, 5] } else { &[7, 9, 8] };
        let columns =
            Layout::horizontal(weights.iter().map(|&it| Constraint::Fill(it))).split(area);
        let mut calls = columns[2];
        let output = columns.get(3).copied().unwrap_or_else(|| {
            let height = calls.height / 2;
            take_bottom(&mut calls, height)
        });
        self.evaluation_stack(columns[0], run);
        self.variables(columns[1], run, top);
        self.calls(calls, run);
        self.output(output, run);
    }

    fn run_bar(&mut self, area: &mut Rect, run: &Run) {
        let theme = self.theme;
        let step = run.step().map(|step| format!("step {}", step.step)).unwrap_or_default();
        let (title, detail, trouble) = match (&run.phase, run.steps_back()) {
            (_, Some(back)) => ("Looking back", format!("{step}, {back} ago; read-only"), None),
            (Phase::Running, _) => ("Running", String::new(), None),
            (Phase::Stepping, _) => ("Stepping", step, None),
            (Phase::Stopped(Reason::Step), _) => ("Stopped", step, None),
            (Phase::Stopped(Reason::Breakpoint), _) => ("Breakpoint", step, None),
            (Phase::Stopped(Reason::BadCondition(why)), _) => {
                ("Breakpoint", step, Some(why.clone()))
            }
            (Phase::Stopped(Reason::Changed(what)), _) => {
                ("Changed", format!("{step}: {what}"), None)
            }
            (Phase::Stopped(Reason::Input), _) => ("Waiting for input", step, None),
            (Phase::Stopped(Reason::Paused), _) => ("Paused", step, None),
            (Phase::Stopped(Reason::Thrown(what)), _) => ("Thrown", step, Some(what.clone())),
            (Phase::Stopped(Reason::Unhandled(what)), _) => ("Unhandled", step, Some(what.clone())),
            (Phase::Ended(Ending::Exited(status)), _) => {
                ("Ended", format!("exit status {status}"), None)
            }
            (Phase::Ended(Ending::Returned(result)), _) => {
                ("Ended", format!("returned {}", result.as_deref().unwrap_or("nothing")), None)
            }
            (Phase::Ended(Ending::Failed(why)), _) => ("Failed", String::new(), Some(why.clone())),
        };

        let mut bar = take_top(area, 1);
        self.clear(bar, theme.panel);
        if run.is_stale {
            let key = self.keymap.key(Action::Restart).map(|key| format!(": {key} restarts"));
            let notice = format!(" stale since the save{} ", key.unwrap_or_default());
            bar = text::put_right(self.buffer, bar, &Span::styled(notice, theme.altered).into());
        }
        let title = Span::styled(format!(" {title} "), theme.badge);
        text::put(self.buffer, bar, &vec![" ".into(), title, format!(" {detail}").into()].into());

        let lines =
            text::wrap(&trouble.unwrap_or_default(), usize::from(area.width).saturating_sub(2));
        let mut rows = take_top(area, lines.len().min(usize::from(area.height) / 2) as u16);
        take_left(&mut rows, 2);
        text::put_lines(
            self.buffer,
            rows,
            lines.into_iter().map(|it| Span::styled(it, theme.error).into()),
        );
    }

    /// Draws a column's heading and its rule, and returns its inside and its track.
    fn column(&mut self, mut area: Rect, title: &str, remark: &str) -> (Rect, Rect) {
        let remark = Span::styled(remark, self.theme.faint).into();
        self.heading(&mut area, Span::styled(title, Style::new().bold()), remark);
        let track = self.track(&mut area);
        (area, track)
    }

    fn evaluation_stack(&mut self, area: Rect, run: &Run) {
        let Some(step) = run.step() else { return };
        let values = step.values.iter().filter(|it| matches!(it.path.root, Root::Stack(_)));
        let remark = match values.clone().count() {
            _ if step.call > 0 => "not kept",
            0 => "empty",
            _ => "top first",
        };
        let (area, _) = self.column(area, "Stack", remark);
        text::put_lines(self.buffer, area, values.map(|value| line_of(value, self.theme)));
    }

    fn variables(&mut self, area: Rect, run: &Run, top: &mut usize) {
        let Some(step) = run.step() else { return };
        let (area, track) = self.column(area, "Arguments, locals", "");
        let values = step
            .values
            .iter()
            .filter(|it| matches!(it.path.root, Root::Argument(_) | Root::Local(_)));
        let (count, height) = (values.clone().count(), usize::from(area.height));
        *top = count.saturating_sub(height).min(*top);
        self.scrollbar(track, *top..*top + height, count);
        text::put_lines(
            self.buffer,
            area,
            values.skip(*top).map(|value| line_of(value, self.theme)),
        );
    }

    fn calls(&mut self, area: Rect, run: &Run) {
        let Some(step) = run.step() else { return };
        let (area, _) = self.column(area, "Calls", &format!("{} deep", step.depth));
        let first = (step.call + 1).saturating_sub(area.height.into());
        for (row, (index, call)) in area.rows().zip(step.calls.iter().enumerate().skip(first)) {
            let offset = Span::styled(format!(" IL_{:04x}", call.il_offset), self.theme.faint);
            let rest = text::put_right(self.buffer, row, &offset.into());
            let mark =
                Span::styled(if index == step.call { "▶ " } else { "  " }, self.theme.accent);
            let name = call.method.split('(').next().unwrap_or_default();
            text::put(self.buffer, rest, &vec![mark, name.into()].into());
            self.mark(row, Hit::Call(index));
        }
    }

    fn output(&mut self, area: Rect, run: &Run) {
        let (mut area, _) = self.column(area, "Output", "");
        take_left(&mut area, 2);
        let written = run.steps_back().and(run.step()).map_or(u64::MAX, |step| step.output_bytes);
        let tail = run.output.tail(written, area.area() as usize * 4).replace('\t', "    ");
        let lines = text::wrap(&tail, area.width.into());
        let hidden = lines.len().saturating_sub(area.height.into());
        text::put_lines(self.buffer, area, lines.into_iter().skip(hidden).map(Line::from));
    }
}

fn line_of(value: &Value, theme: &Theme) -> Line<'static> {
    let Value { name, ty, text, .. } = value;
    let (mark, style) =
        if value.has_changed { ("* ", theme.altered) } else { ("  ", Style::new()) };
    let mut line = Line::from(Span::styled(mark, style));
    line.push_span(Span::styled(format!("{ty} "), theme.faint));
    if !name.is_empty() {
        line.push_span(format!("{name} = "));
    }
    let fields_only = text.strip_prefix(ty.as_str()).filter(|rest| rest.starts_with(" {"));
    line.push_span(Span::styled(fields_only.unwrap_or(text).trim().to_owned(), style.bold()));
    line
}
