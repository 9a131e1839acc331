//! The screen while a program is stepped through: the code that runs, with its stack and calls
//! beside it, over its variables and output.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::bars::Hint;
use super::layout::{share, take_bottom, take_left, take_right, take_top};
use super::{Canvas, Hit};
use crate::debug::{Ending, Reason};
use crate::tui::app::{Message, Zoom};
use crate::tui::arrangement::Arrangement;
use crate::tui::keys::Action;
use crate::tui::stepping::{Part, Phase, Prompt, Purpose, Run, instructions_of, row_at};
use crate::tui::text;
use crate::tui::view::View;
use crate::view::document::Pane;

/// There is a column of code for each so much width.
const PANE_WIDTH: u16 = 44;
/// Below this width, the stack and the calls lie under the code and not beside it.
const NARROWEST_FOR_SIDEBAR: u16 = 64;
const PROMPT_WIDTH: u16 = 76;

/// What the stepping screen is made from, besides the view and the run.
pub(super) struct Setting<'a> {
    /// Those that are not hidden.
    pub panes: &'a [Pane],
    pub arrangement: &'a Arrangement,
    pub zoom: Option<Zoom>,
}

impl Canvas<'_> {
    pub(super) fn stepping(
        &mut self,
        mut body: Rect,
        view: &mut View,
        run: &mut Run,
        setting: Setting,
    ) {
        let (width, height) = (body.width, body.height);
        let bar = take_bottom(&mut body, 1);
        self.run_bar(bar, &mut body, run);
        let side_width = share(32, width).clamp(24, 48);
        if setting.zoom == Some(Zoom::State) && run.focus.is_some() {
            if run.focus == Some(Part::Output) {
                return self.output(body, run);
            }
            let stack_height = share(25, body.height).max(3);
            self.evaluation_stack(take_top(&mut body, stack_height), run);
            return self.variables(body, run);
        }

        let mut below =
            take_bottom(&mut body, if height < 8 { 0 } else { share(40, height).min(24) });
        if width >= NARROWEST_FOR_SIDEBAR {
            let mut side = take_right(&mut body, side_width);
            let calls_height = share(45, side.height);
            self.calls(take_bottom(&mut side, calls_height), run);
            self.evaluation_stack(side, run);
            self.output(take_right(&mut below, side_width), run);
        } else {
            let mut side = take_right(&mut below, width / 2);
            let output_height = side.height / 2;
            self.output(take_bottom(&mut side, output_height), run);
            self.evaluation_stack(side, run);
        }
        if run.step().is_none() && matches!(run.phase, Phase::Running | Phase::Ended(_)) {
            // With no values to show, the output takes their room.
            let whole = Rect { width, ..below };
            self.dividers.retain(|divider| !divider.intersects(whole));
            self.clear(whole, self.theme.text);
            self.output(whole, run);
        } else {
            self.variables(below, run);
        }

        let count =
            if setting.zoom == Some(Zoom::Focus) { 1 } else { (body.width / PANE_WIDTH).max(1) };
        let shown = panes_for_stepping(setting.panes, view.focus, count.into());
        let weight =
            |&pane: &Pane| Constraint::Fill((setting.arrangement.weight(pane) * 100.0) as u16);
        let columns = Layout::horizontal(shown.iter().map(weight)).split(body);
        self.has_code_focus = run.focus.is_none();
        for (&pane, &area) in shown.iter().zip(columns.iter()) {
            self.pane(area, view, pane);
        }
    }

    /// Draws the bar, and above it what went wrong, whose rows it takes from `body`.
    fn run_bar(&mut self, mut bar: Rect, body: &mut Rect, run: &Run) {
        let theme = self.theme;
        let step = run.step().map(|step| format!("step {}", step.step)).unwrap_or_default();
        let (title, detail, trouble) = match (&run.phase, run.steps_back()) {
            (_, Some(back)) => ("Looking back", format!("{step}, {back} ago; read-only"), None),
            (Phase::Running, _) => ("Running", String::new(), None),
            (Phase::Stepping, _) => ("Stepping", step, None),
            (Phase::Stopped(reason), _) => match reason {
                Reason::Step => ("Stopped", step, None),
                Reason::Breakpoint => ("Breakpoint", step, None),
                Reason::BadCondition(why) => ("Breakpoint", step, Some(why)),
                Reason::Changed(what) => ("Changed", format!("{step}: {what}"), None),
                Reason::Paused => ("Paused", step, None),
                Reason::Input => ("Waiting for input", step, None),
                Reason::Thrown(what) => ("Thrown", step, Some(what)),
                Reason::Unhandled(what) => ("Unhandled", step, Some(what)),
            },
            (Phase::Ended(Ending::Exited(status)), _) => {
                ("Ended", format!("exit status {status}"), None)
            }
            (Phase::Ended(Ending::Returned(result)), _) => {
                ("Ended", format!("returned {}", result.as_deref().unwrap_or("nothing")), None)
            }
            (Phase::Ended(Ending::Failed(why)), _) => ("Failed", String::new(), Some(why)),
        };

        let lines = trouble.map(|it| text::wrap(it, usize::from(body.width).saturating_sub(2)));
        let lines = lines.unwrap_or_default();
        let height = lines.len().min(usize::from(body.height) / 3) as u16;
        let mut rows = take_bottom(body, height).union(bar);
        bar = take_top(&mut rows, bar.height);
        take_left(&mut rows, 2);
        text::put_lines(
            self.buffer,
            rows,
            lines.into_iter().map(|it| Span::styled(it, theme.error).into()),
        );

        self.clear(bar, theme.panel);
        if run.is_stale {
            let key = self.keymap.key(Action::Restart).map(|key| format!(": {key} restarts"));
            let notice = format!(" stale since the save{} ", key.unwrap_or_default());
            bar = text::put_right(self.buffer, bar, &Span::styled(notice, theme.altered).into());
        }
        let title = Span::styled(format!(" {title} "), theme.badge);
        text::put(self.buffer, bar, &vec![" ".into(), title, format!(" {detail}").into()].into());
    }

    /// Draws a column's heading and its rule, and returns its inside and its track.
    pub(super) fn column(
        &mut self,
        mut area: Rect,
        title: &str,
        remark: &str,
        has_focus: bool,
    ) -> (Rect, Rect) {
        let style = if has_focus { self.theme.badge } else { Style::new().bold() };
        self.heading(
            &mut area,
            Span::styled(title, style),
            Span::styled(remark, self.theme.faint).into(),
        );
        let track = self.track(&mut area);
        (area, track)
    }

    fn calls(&mut self, area: Rect, run: &Run) {
        let depth = run.step().map(|step| format!("{} deep", step.depth)).unwrap_or_default();
        let (area, _) = self.column(area, "Calls", &depth, false);
        let Some(step) = run.step() else { return };
        let first = (step.call + 1).saturating_sub(area.height.into());
        for (row, (index, call)) in area.rows().zip(step.calls.iter().enumerate().skip(first)) {
            let name = call.method.split('(').next().unwrap_or_default();
            let mark =
                Span::styled(if index == step.call { "▶ " } else { "  " }, self.theme.accent);
            let offset = Span::styled(format!(" IL_{:04x}", call.il_offset), self.theme.faint);
            let rest = text::put_right(self.buffer, row, &offset.into());
            // The method says more than its class.
            let fits = text::width(name) + 2 <= rest.width.into();
            let name = if fits { name } else { name.rsplit(':').next().unwrap_or(name) };
            text::put(self.buffer, rest, &vec![mark, name.into()].into());
            self.mark(row, Hit::Call(index));
        }
    }

    fn output(&mut self, area: Rect, run: &Run) {
        self.mark(area, Hit::State(Part::Output));
        let has_focus = run.focus == Some(Part::Output);
        let remark = if run.console.is_scrolled() { "scrolled" } else { "" };
        let (mut area, _) = self.column(area, "Output", remark, has_focus);
        take_left(&mut area, 2);
        let height = usize::from(area.height);
        self.regions.output_height = height;
        if has_focus {
            self.regions.state_page = height;
        }
        let end = run.console.window_end(&run.output, run.written(), height);
        let tail = run.output.tail(end, area.area() as usize * 4).replace('\t', "    ");
        let lines = text::wrap(&tail, area.width.into());
        for (row, line) in area.rows().zip(&lines[lines.len().saturating_sub(height)..]) {
            let line = Line::from(line.as_str());
            text::put(self.buffer, row, &line);
            self.highlight(&run.console.search, row, &line, 0);
        }
    }

    /// Puts the program's place and the breakpoints into the two marks beside a row. Returns the
    /// condition of the breakpoint there, as it is written after the row.
    pub(super) fn stepping_marks(
        &self,
        view: &View,
        (pane, row): (Pane, usize),
        marks: &mut Line<'static>,
    ) -> Option<Line<'static>> {
        let document = &view.document;
        if self.program_offset.is_some_and(|offset| row_at(document, pane, offset) == Some(row)) {
            marks.spans[0] = Span::styled("▶", self.theme.altered);
        }
        if self.breakpoints.is_empty() {
            return None;
        }
        let (_, condition) =
            self.breakpoints.among(&document.method, &instructions_of(document, pane, row))?;
        marks.spans[1] =
            Span::styled(if condition.is_some() { "◆" } else { "●" }, self.theme.error);
        Some(Span::styled(format!(" when {}", condition?), self.theme.error).into())
    }

    pub(super) fn stepping_prompt(
        &mut self,
        body: Rect,
        prompt: &Prompt,
        run: Option<&Run>,
        refusal: Option<&Message>,
    ) {
        let width = PROMPT_WIDTH.min(body.width);
        let (remark, style) = match refusal {
            Some(Message::Error(reason)) => (reason.as_str(), self.theme.error),
            _ => (prompt.purpose.help(), self.theme.faint),
        };
        let inside = usize::from(width).saturating_sub(4);
        let remark = text::wrap(remark, inside);
        // What the program printed last is most likely its question.
        let asked = run.filter(|_| matches!(prompt.purpose, Purpose::Input));
        let asked = asked.map(|run| text::wrap(&run.output.tail(u64::MAX, 4 * inside), inside));
        let asked = asked.and_then(|lines| lines.into_iter().rfind(|line| !line.trim().is_empty()));
        let height = remark.len().min(8) as u16 + 3 + u16::from(asked.is_some());
        let (mut area, _) = self.dialog(body, &prompt.title, (width, height));
        if let Some(asked) = asked {
            text::put(self.buffer, take_top(&mut area, 1), &asked.into());
        }
        self.prompt(take_top(&mut area, 1), "› ", &prompt.line);
        text::put_lines(
            self.buffer,
            area,
            remark.into_iter().map(|it| Span::styled(it, style).into()),
        );
    }
}

/// As many as fit, in their usual order: the one with the focus, and then what runs before what
/// is only there to be read.
fn panes_for_stepping(panes: &[Pane], focus: Pane, count: usize) -> Vec<Pane> {
    let mut by_worth = vec![focus];
    let others = [Pane::Source, Pane::Il, Pane::Ir, Pane::Code, Pane::Tree];
    by_worth.extend(others.into_iter().filter(|pane| *pane != focus && panes.contains(pane)));
    by_worth.truncate(count);
    Pane::ALL.into_iter().filter(|pane| by_worth.contains(pane)).collect()
}

/// The keys that matter now, most useful first.
pub(super) fn run_hints(run: &Run, has_source: bool) -> Vec<Hint> {
    let (back, restart, stop) =
        ((Action::LookBack, "back"), (Action::Restart, "restart"), (Action::Stop, "end"));
    let (values, output) = ((Action::Values, "values"), (Action::Output, "output"));
    let (origin, leave) = ((Action::Origin, "last write"), (Action::Cancel, "code"));
    let earlier = (Action::PreviousBreakpoint, "breakpoint");
    match (run.focus, &run.phase) {
        (Some(Part::Values), _) if run.step().is_some() => vec![
            (Action::Fold, "open"),
            (Action::Index, "index"),
            origin,
            (Action::Change, "change"),
            (Action::Watch, "watch"),
            (Action::Hex, "hex"),
            (Action::Zoom, "zoom"),
            leave,
        ],
        (Some(Part::Output), _) => {
            vec![
                (Action::Search, "search"),
                (Action::NextMatch, "next"),
                (Action::Zoom, "zoom"),
                leave,
            ]
        }
        _ if run.steps_back().is_some() => vec![
            back,
            (Action::LookForward, "forward"),
            earlier,
            values,
            (Action::LookFarBack, "100 back"),
            (Action::LookFarForward, "100 forward"),
            restart,
            stop,
        ],
        (_, Phase::Running) => vec![(Action::Pause, "pause"), output, restart, stop],
        (_, Phase::Ended(_)) => vec![restart, back, earlier, output, (Action::Stop, "close")],
        _ if run.wants_input() => {
            vec![(Action::Continue, "type the line"), back, values, output, stop]
        }
        _ => {
            let lines = [(Action::StepOverLine, "line"), (Action::StepIntoLine, "line into")];
            let steps = [(Action::StepInto, "into"), (Action::StepOver, "over")];
            let (first, later) = if has_source { (lines, steps) } else { (steps, lines) };
            let common = [
                (Action::StepOut, "out"),
                (Action::Continue, "run"),
                (Action::Breakpoint, "break"),
                back,
                values,
            ];
            let more = [
                stop,
                (Action::Condition, "condition"),
                (Action::RunToCursor, "to cursor"),
                output,
                restart,
            ];
            [&first[..], &common, &more, &later].concat()
        }
    }
}
