//! One pane: its heading, the gutter of marks, jump arrows, and the rows in its window.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::layout::take_left;
use super::rows::{RowWriter, stack_types};
use super::{Canvas, Hit, tree};
use crate::diagnostic::Severity;
use crate::listing::{Heat, Phase, file_name};
use crate::tui::survey::Fault;
use crate::tui::text;
use crate::tui::view::View;
use crate::view::document::{Change, Link, Pane};

/// A share of the samples, and a space.
pub(super) const HEAT_WIDTH: u16 = 5;

/// A line of the window.
pub(super) struct WindowLine {
    pub row: usize,
    /// False for the source line above a row, and for the further lines of its comments.
    pub is_first: bool,
    pub is_heading: bool,
    pub text: Line<'static>,
}

impl Canvas<'_> {
    pub(super) fn pane(&mut self, mut area: Rect, view: &mut View, pane: Pane) {
        self.mark(area, Hit::Pane(pane));
        let (title, remark) = self.pane_heading(view, pane, area.width.into());
        self.heading(&mut area, title, remark);
        let track = self.track(&mut area);
        if pane == view.focus {
            self.regions.page = usize::from(area.height).saturating_sub(1).max(1);
        }

        let document = view.document.clone();
        let outline = &document.outlines[pane];
        if let Some(error) = document.listing.error.as_ref().filter(|_| pane == Pane::Code) {
            return self.no_code(area, error);
        }

        let mut body = area;
        let gutter = take_left(&mut body, 2);
        let heat = document.listing.heat().filter(|_| document.has_heat(pane));
        let shares = take_left(&mut body, if heat.is_some() { HEAT_WIDTH } else { 0 });
        let arrows = take_left(&mut body, outline.arrows.width() as u16);
        let (theme, display, width) = (self.theme, self.display, body.width.into());
        let may_cut = view.panes[pane].left == 0;
        let writer = RowWriter { document: &document, theme, display, width, may_cut };
        let height = usize::from(area.height);
        view.panes[pane].settle(outline, height, |row| writer.height(&outline.rows[row]));

        let scroll = &view.panes[pane];
        let lines_of = |row: usize| {
            let mut lines = writer.lines(&outline.rows[row]);
            if scroll.is_folded(row) {
                let hidden = outline.rows[row].end - row - 1;
                lines[0].push_span(Span::styled(format!(" ⋯ {hidden} more"), theme.faint));
            }
            let heading = writer.source_heading(outline.rows[row].item);
            let heading =
                heading.map(|text| WindowLine { row, is_first: false, is_heading: true, text });
            let line = move |(index, text)| WindowLine {
                row,
                is_first: index == 0,
                is_heading: false,
                text,
            };
            heading.into_iter().chain(lines.into_iter().enumerate().map(line))
        };
        let window: Vec<_> =
            scroll.downward(outline, scroll.top).flat_map(lines_of).take(height).collect();
        let widest = window.iter().map(|line| text::line_width(&line.text)).max().unwrap_or(0);
        let end = window.last().map_or(0, |line| scroll.after(outline, line.row));
        self.scrollbar(track, scroll.top..end, outline.rows.len());
        view.panes[pane].left = scroll.left.min(widest.saturating_sub(width / 2));

        let scroll = &view.panes[pane];
        let placed = |fault| Some((Fault::row_in(fault, &document)?, fault));
        let has_lines = matches!(pane, Pane::Source | Pane::Il);
        let faults: Vec<_> = self.faults.iter().filter(|_| has_lines).filter_map(placed).collect();
        if pane == Pane::Tree {
            tree::draw(self.buffer, body, outline, scroll, &window, theme);
        }
        for (line, y) in window.iter().zip(area.y..) {
            let on_line = |area: Rect| Rect { y, height: 1, ..area };
            let mut text_area = on_line(body);
            self.mark(on_line(area), Hit::Row(pane, line.row));
            if has_lines {
                self.mark(on_line(gutter), Hit::Gutter(pane, line.row));
            }
            if pane == Pane::Tree {
                let indent = tree::indent(outline.rows[line.row].depth, body.width);
                let margin = take_left(&mut text_area, indent);
                if outline.has_children(line.row) {
                    self.mark(margin, Hit::Fold(pane, line.row));
                }
            } else {
                text::put(self.buffer, text_area, &text::clip(&line.text, scroll.left, width));
            }

            let after = scroll.after(outline, line.row);
            let rows = match (line.is_heading, line.is_first) {
                (true, _) => line.row..line.row,
                (_, true) => line.row..after,
                _ => after..after,
            };
            if let Some(heat) = heat {
                let share = self.heat(heat, document.samples_in(pane, rows.clone()));
                text::put(self.buffer, on_line(shares), &share.into());
            }
            let cursor = view.own_row(pane).and(Some(scroll.cursor));
            let margin = outline.arrows.margin(rows, cursor).into_iter().map(|cell| {
                Span::styled(
                    cell.symbol(),
                    if cell.is_selected { theme.accent } else { theme.faint },
                )
            });
            text::put(self.buffer, on_line(arrows), &margin.collect());

            let band = outline.rows[line.row].band.map(|it| theme.band(it));
            self.buffer.set_style(on_line(area), band.unwrap_or_default());
            if line.is_heading {
                continue;
            }
            let (mut marks, background) = self.row_marks(view, pane, line);
            let here = faults.iter().filter(|(row, _)| *row == (pane, line.row) && line.is_first);
            if let Some(mark) = self.fault_mark(here.map(|&(_, fault)| fault)) {
                marks.spans[1] = mark;
            }
            if line.is_first
                && let Some(condition) = self.stepping_marks(view, (pane, line.row), &mut marks)
            {
                let width = usize::from(text_area.width);
                let room = width.saturating_sub(text::line_width(&line.text)).max(width / 2);
                text::put_right(self.buffer, text_area, &text::clip(&condition, 0, room));
            }
            text::put(self.buffer, on_line(gutter), &marks);
            self.buffer.set_style(on_line(area), background);
            self.highlight(self.search, text_area, &line.text, scroll.left);
        }
    }

    pub(super) fn heat(&self, heat: &Heat, samples: u64) -> Span<'static> {
        let style = match samples.saturating_mul(100) / heat.sum.max(1) {
            20.. => self.theme.error.bold(),
            5.. => self.theme.altered,
            _ => self.theme.faint,
        };
        Span::styled(format!("{:>4} ", heat.percent(samples)), style)
    }

    /// The mark for the worst of them.
    pub(super) fn fault_mark<'f>(
        &self,
        faults: impl Iterator<Item = &'f Fault>,
    ) -> Option<Span<'static>> {
        Some(match faults.map(|it| it.diagnostic.severity).max()? {
            Severity::Error => Span::styled("✗", self.theme.error),
            Severity::Warning => Span::styled("!", self.theme.altered),
        })
    }

    pub(super) fn no_code(&mut self, mut area: Rect, reason: &str) {
        take_left(&mut area, 2);
        let lines = text::wrap(&format!("No machine code: {reason}"), area.width.into());
        let lines = lines.into_iter().map(|line| Span::styled(line, self.theme.error).into());
        text::put_lines(self.buffer, area, lines);
    }

    fn pane_heading(
        &self,
        view: &View,
        pane: Pane,
        width: usize,
    ) -> (Span<'static>, Line<'static>) {
        let document = &view.document;
        let (title, remark) = match pane {
            Pane::Source => {
                let file =
                    document.listing.source_text.excerpts.first().map(|it| file_name(&it.file));
                (
                    "Source",
                    Span::styled(file.unwrap_or_default().to_owned(), self.theme.faint).into(),
                )
            }
            Pane::Il => {
                let selected = view.own_row(pane).and_then(|row| document.il_instruction(row.item));
                let remark = selected.map(|instruction| {
                    // The top of the stack matters most, so it is the bottom that gets cut.
                    let types = Line::from(stack_types(instruction));
                    let room = width.saturating_sub("- IL  stack: … -".chars().count());
                    let cut = text::line_width(&types).saturating_sub(room);
                    let label = if cut > 0 { "stack: …" } else { "stack: " };
                    let mut remark = Line::from(Span::styled(label, self.theme.faint));
                    remark.extend(text::clip(&types, cut, room));
                    remark
                });
                ("IL", remark.unwrap_or_default())
            }
            Pane::Tree => {
                let listing = &document.listing;
                let phases = Phase::all(listing.opt);
                let is_asked = document.options.phase == Some(listing.phase);
                let index = phases.iter().position(|&it| it == listing.phase).filter(|_| is_asked);
                let remark = index.map(|index| {
                    let (count, changed) = (phases.len(), listing.changed.len());
                    let place = format!(" {}/{count}, {changed} changed", index + 1);
                    let name = Span::styled(listing.phase.name(), self.theme.accent);
                    Line::from(vec![name, Span::styled(place, self.theme.faint)])
                });
                ("Trees", remark.unwrap_or_default())
            }
            Pane::Ir => {
                let size = text::count(document.listing.ir.len(), "instruction");
                ("Interpreter IR", Span::styled(size, self.theme.faint).into())
            }
            Pane::Code if document.listing.error.is_some() => ("Machine code", Line::default()),
            Pane::Code => {
                let size = size(document.listing.instructions.len(), document.code_size);
                let mut remark = Line::from(Span::styled(size, self.theme.faint));
                if let Some(heat) = document.listing.heat() {
                    remark.push_span(Span::styled(
                        format!(", {}", text::count(heat.sum as usize, "sample")),
                        self.theme.faint,
                    ));
                }
                if let Some(reason) =
                    document.listing.run.as_ref().and_then(|it| it.why_not_hot.as_ref())
                {
                    remark.spans.insert(
                        0,
                        Span::styled(format!("not Tier-1: {reason:.60}  "), self.theme.altered),
                    );
                }
                // The header says so too, but it scrolls away.
                if document.listing.is_software_fallback {
                    let key = self.keymap.key(crate::tui::keys::Action::Compiler);
                    let advice = key.map(|key| format!(" ({key} shows RyuJIT's code)"));
                    let notice = format!("software fallback{}  ", advice.unwrap_or_default());
                    remark.spans.insert(0, Span::styled(notice, self.theme.altered));
                }
                ("Machine code", remark)
            }
        };
        let has_focus = pane == view.focus && self.has_code_focus;
        let style = if has_focus { self.theme.badge } else { Style::new().bold() };
        (Span::styled(title, style), remark)
    }

    /// The gutter and the background of a line. The gutter alone tells all, for when there is no
    /// colour.
    fn row_marks(&self, view: &View, pane: Pane, line: &WindowLine) -> (Line<'static>, Style) {
        let theme = self.theme;
        let rows = line.row..view.panes[pane].after(view.outline(pane), line.row);
        let is_cursor = (pane, line.row) == (view.focus, view.cursor());
        let (link, background) = match view.links.strongest(pane, rows.clone()) {
            _ if is_cursor && line.is_first => ("▌", theme.cursor),
            Link::Own => ("▌", theme.own),
            Link::Subtree => ("╎", theme.subtree),
            Link::User => ("◦", theme.subtree),
            Link::None => (" ", Style::new()),
        };
        let change = rows.into_iter().find_map(|row| view.changes.mark(pane, row));
        let change = match change.filter(|_| line.is_first) {
            Some(Change::Added) => Span::styled("+", theme.added),
            Some(Change::Altered) => Span::styled("~", theme.altered),
            Some(Change::AfterRemoval) => Span::styled("‾", theme.error),
            None if view.outline(pane).rows[line.row].is_new_in_phase => {
                Span::styled("*", theme.altered)
            }
            None => Span::raw(" "),
        };
        (vec![Span::styled(link, theme.accent), change].into(), background)
    }

    pub(super) fn highlight(&mut self, search: &str, area: Rect, line: &Line, left: usize) {
        if search.is_empty() {
            return;
        }
        let plain = line.to_string();
        let column = |byte| text::width(&plain[..byte]).saturating_sub(left).min(area.width.into());
        for found in text::find_all(&plain, search) {
            let (start, end) = (column(found.start) as u16, column(found.end) as u16);
            let area = Rect { x: area.x + start, width: end.saturating_sub(start), ..area };
            self.buffer.set_style(area, self.theme.found);
        }
    }
}

/// A listing of the real JIT may not give its bytes.
pub(super) fn size(instructions: usize, bytes: usize) -> String {
    let instructions = text::count(instructions, "instruction");
    if bytes == 0 {
        instructions
    } else {
        format!("{instructions}, {}", text::count(bytes, "byte"))
    }
}
