//! Turns the state into a frame, and records where things are for the mouse.

mod bars;
mod comparison;
mod explanation;
mod frame;
mod layout;
mod lesson;
mod overlays;
mod palette;
mod pane;
mod rows;
mod state;
mod tree;
mod values;
mod verdicts;

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::app::{App, Display, Overlay, Zoom};
use super::keys::{Action, Keymap};
use super::stepping::{Breakpoints, Part};
use super::style::Theme;
use super::survey::Fault;
use super::text;
use crate::view::document::Pane;
use crate::view::frame::Moment;

/// What is at a place on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Hit {
    Pane(Pane),
    Row(Pane, usize),
    /// The marker that folds a row.
    Fold(Pane, usize),
    /// The marks beside a row of IL or of the source.
    Gutter(Pane, usize),
    Explanation,
    /// A row of the call stack.
    Call(usize),
    /// A program's values or output.
    State(Part),
    /// A row of the tree of values.
    Value(usize),
    Action(Action),
    Overlay,
    /// An entry of a list in a box.
    Choice(usize),
}

#[derive(Default)]
pub(super) struct Regions {
    /// Later ones lie on top.
    hits: Vec<(Rect, Hit)>,
    /// The rows that a page key moves.
    pub page: usize,
    /// The height of the part of a program's state that has the focus, and of its output.
    pub state_page: usize,
    pub output_height: usize,
}

impl Regions {
    pub fn hit(&self, position: Position) -> Option<Hit> {
        self.hits.iter().rev().find(|(area, _)| area.contains(position)).map(|(_, hit)| *hit)
    }
}

/// What every part of the screen draws on and with.
struct Canvas<'a> {
    buffer: &'a mut Buffer,
    theme: &'a Theme,
    keymap: &'a Keymap,
    display: Display,
    search: &'a str,
    breakpoints: &'a Breakpoints,
    program_offset: Option<u32>,
    /// False while a program's values or output have the focus.
    has_code_focus: bool,
    faults: &'a [Fault],
    regions: Regions,
    caret: Option<Position>,
    /// The vertical rules drawn so far.
    dividers: Vec<Rect>,
}

pub(super) fn draw(frame: &mut Frame, app: &mut App) {
    let screen = frame.area();
    let panes = app.panes();
    let shows_frame = app.shows_frame();
    let mut canvas = Canvas {
        buffer: frame.buffer_mut(),
        theme: &app.theme,
        keymap: &app.keymap,
        display: app.display,
        search: &app.search,
        breakpoints: &app.breakpoints,
        program_offset: app.program_offset(),
        has_code_focus: true,
        faults: &app.faults,
        regions: Regions::default(),
        caret: None,
        dividers: Vec::new(),
    };
    canvas.buffer.set_style(screen, app.theme.text);

    let mut body = screen;
    canvas.title_bar(layout::take_top(&mut body, 1), app);
    canvas.status_bar(layout::take_bottom(&mut body, 1), app);
    let between_bars = body;
    canvas.problems(&mut body, app);
    canvas.lesson(&mut body, app);

    match (&mut app.comparison, &mut app.view) {
        (Some((comparison, top)), _) => canvas.comparison(body, comparison, top),
        (_, Some(view)) if app.zoom == Some(Zoom::Explanation) => canvas.explanation(body, view),
        (_, Some(view)) => match &mut app.run {
            Some(run) => {
                let (panes, arrangement, zoom) = (&panes, &app.arrangement, app.zoom);
                canvas.stepping(body, view, run, state::Setting { panes, arrangement, zoom });
            }
            None => {
                let shown = if app.zoom.is_some() { &[view.focus][..] } else { &panes };
                let listing = &view.document.listing;
                let wanted = layout::Wanted {
                    panes: shown,
                    view,
                    arrangement: &app.arrangement,
                    frame_width: if shows_frame { frame::width(listing) } else { 0 },
                };
                let areas = layout::arrange(body, &wanted);
                canvas.frame(areas.frame, listing, view.moment().unwrap_or(Moment::Whole(0)));
                for (pane, area) in areas.panes {
                    canvas.pane(area, view, pane);
                }
                canvas.explanation(areas.below, view);
            }
        },
        (_, None) => {}
    }

    canvas.join_rules();

    match &mut app.overlay {
        Some(Overlay::Picker(picker)) => canvas.picker(body, picker),
        Some(Overlay::Palette(palette)) => canvas.palette(between_bars, palette),
        Some(Overlay::Prompt(prompt)) => {
            canvas.stepping_prompt(body, prompt, app.run.as_ref(), app.message.as_ref());
        }
        Some(Overlay::Verdicts { cursor }) => {
            if let Some(view) = &app.view {
                canvas.verdicts(body, &view.document, cursor);
            }
        }
        Some(Overlay::Search(_)) | None => {}
    }
    canvas.theme.keep_readable(canvas.buffer);
    let Canvas { regions, caret, .. } = canvas;
    app.regions = regions;
    if let Some(caret) = caret {
        frame.set_cursor_position(caret);
    }
}

impl Canvas<'_> {
    fn mark(&mut self, area: Rect, hit: Hit) {
        self.regions.hits.push((area, hit));
    }

    fn fill(&mut self, area: Rect, symbol: &str, style: Style) {
        for position in area.positions() {
            self.buffer[position].set_symbol(symbol).set_style(style);
        }
    }

    /// Draws a rule across the top of `area` with a title and a remark, and takes it off `area`.
    fn heading(&mut self, area: &mut Rect, title: Span, remark: Line) {
        let mut rule = layout::take_top(area, 1);
        self.fill(rule, "─", self.theme.rule);
        layout::take_left(&mut rule, 1);
        layout::take_right(&mut rule, 1);
        let mut line = Line::from(Span::styled(format!(" {} ", title.content), title.style));
        if text::line_width(&remark) > 0 {
            line.extend([Span::raw(" ")].into_iter().chain(remark).chain([Span::raw(" ")]));
        }
        let width = text::line_width(&line).min(rule.width.into()) as u16;
        self.clear(Rect { width, ..rule }, self.theme.text);
        text::put(self.buffer, rule, &line);
    }

    /// Takes the last column of `area` for a scrollbar. Before a neighbour it is also a rule.
    fn track(&mut self, area: &mut Rect) -> Rect {
        let track = layout::take_right(area, 1);
        if track.right() < self.buffer.area.right() && !track.is_empty() {
            self.fill(track, "│", self.theme.rule);
            self.dividers.push(track);
        }
        track
    }

    /// Draws a junction wherever a vertical rule meets a horizontal one.
    fn join_rules(&mut self) {
        let is_divider = |x, y| self.dividers.iter().any(|it| it.contains(Position::new(x, y)));
        for divider in &self.dividers {
            let x = divider.x;
            for y in [divider.y.saturating_sub(1), divider.bottom()] {
                let is_rule = |x| self.buffer.cell((x, y)).is_some_and(|cell| cell.symbol() == "─");
                let (up, down) = (is_divider(x, y.wrapping_sub(1)), is_divider(x, y + 1));
                let junction = match (up, down, is_rule(x + 1)) {
                    _ if !is_rule(x) => continue,
                    (true, true, true) => "┼",
                    (true, true, false) => "┤",
                    (true, false, _) => "┴",
                    (false, ..) => "┬",
                };
                self.buffer[(x, y)].set_symbol(junction);
            }
        }
    }

    fn clear(&mut self, area: Rect, style: Style) {
        self.fill(area, " ", Style::reset().patch(style));
    }

    /// Draws a one-column `track`, with a thumb for the `shown` rows if they are not all `total`.
    fn scrollbar(&mut self, track: Rect, shown: std::ops::Range<usize>, total: usize) {
        if shown.len() >= total || track.is_empty() {
            return;
        }
        let lines = usize::from(track.height);
        let height = (shown.len() * lines / total).max(1);
        let y = (shown.start * (lines - height)).div_ceil(total - shown.len()).min(lines - height);
        let thumb = Rect { y: track.y + y as u16, height: height as u16, ..track };
        self.fill(thumb, "┃", self.theme.faint);
    }

    /// Draws a line that is being typed, with the caret at its end.
    fn prompt(&mut self, area: Rect, label: &str, typed: &str) {
        let line = Line::from(vec![Span::styled(label, self.theme.accent), Span::raw(typed)]);
        let overflow = (text::line_width(&line) + 1).saturating_sub(area.width.into());
        let width = text::put(self.buffer, area, &text::clip(&line, overflow, area.width.into()));
        self.caret = Some(Position::new(area.x + width, area.y)).filter(|_| !area.is_empty());
    }
}
