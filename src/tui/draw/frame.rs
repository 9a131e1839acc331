//! The picture of the stack frame, and what the registers hold, as the cursor's instruction leaves them.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Canvas;
use super::layout::{take_bottom, take_left};
use crate::listing::{AccessKind, Holding, Listing};
use crate::tui::style::Grammar;
use crate::tui::text;
use crate::view::frame::{FrameRow, Moment, SlotState, window};

/// The columns for a row's mark, for the walls, and for `◂ rsp rbp`.
const MARGINS: usize = 3 + 5 + 10;
const NARROWEST_BOX: usize = 20;
const WIDEST_BOX: usize = 26;
/// Of a large frame, only so many names are measured.
const MEASURED_SLOTS: usize = 64;

/// What it would like, which does not change as the cursor moves.
pub(super) fn width(listing: &Listing) -> u16 {
    let slots = listing.stack.frames.iter().flat_map(|it| &it.slots).take(MEASURED_SLOTS);
    let names = slots.map(|it| text::width(&it.holds.to_string())).max().unwrap_or(0);
    (MARGINS + "-0x00".len() + names.clamp(NARROWEST_BOX, WIDEST_BOX)) as u16
}

impl Canvas<'_> {
    pub(super) fn frame(&mut self, mut area: Rect, listing: &Listing, moment: Moment) {
        if area.is_empty() {
            return;
        }
        let theme = self.theme;
        let title = |text| Span::styled(text, Style::new().bold());
        let rows = listing.frame_rows(moment);
        let held = listing.registers_at(moment);

        // The picture comes first, but a tall one leaves the registers a few rows.
        let spare = usize::from(area.height).saturating_sub(rows.len() + 1);
        let least = if area.height >= 16 { (held.len() + 1).min(5) } else { 0 };
        let height = if held.is_empty() { 0 } else { spare.max(least) as u16 };
        let registers = take_bottom(&mut area, if height > 1 { height } else { 0 });
        let when = match moment {
            Moment::Entry(_) => "on entry",
            Moment::After(_) => "after this instruction",
            Moment::Whole(_) => "as the prolog leaves it",
        };
        self.heading(&mut area, title("Frame"), Span::styled(when, theme.faint).into());
        if rows.is_empty() {
            take_left(&mut area, 1);
            let reason = "It is not known here: that needs the method's code from its start.";
            let lines = text::wrap(reason, area.width.into()).into_iter();
            text::put_lines(
                self.buffer,
                area,
                lines.map(|it| Span::styled(it, theme.faint).into()),
            );
        }
        self.slots(area, &rows);
        self.registers(registers, &held);
    }

    fn slots(&mut self, area: Rect, rows: &[FrameRow]) {
        let theme = self.theme;
        let offset_width = rows.iter().map(|it| it.offset_text().len()).max().unwrap_or(0);
        let room = usize::from(area.width).saturating_sub(MARGINS + offset_width);
        let shown = window(rows, area.height.into());
        for (line_area, (index, row)) in area.rows().zip(shown.clone().zip(&rows[shown.clone()])) {
            let style = match row.state {
                SlotState::Filled if row.access.is_some() => theme.reading,
                SlotState::Filled => Style::new(),
                _ => theme.faint,
            };
            let holds = within(&row.holds, room).to_owned();
            let mark = match row.access {
                None if index == shown.start && index > 0 => "↑",
                None if index + 1 == shown.end && shown.end < rows.len() => "↓",
                _ => row.mark(),
            };
            let mut line = Line::from(vec![
                Span::styled(format!(" {mark} "), theme.altered),
                Span::styled(format!("{:>offset_width$} ", row.offset_text()), theme.faint),
                Span::styled(format!("{} ", row.state.wall()), style),
            ]);
            let end = text::line_width(&line) + room + 1;
            line.extend(text::clip(&Span::styled(holds, style).into(), 0, room));
            text::pad_to(&mut line, end);
            line.push_span(Span::styled(row.state.wall(), style));
            if !row.pointers.is_empty() {
                line.push_span(Span::styled(format!(" ◂ {}", row.pointers), theme.accent));
            } else {
                line.push_span(Span::styled(format!(" {}", row.state.word()), theme.faint));
            }
            text::put(self.buffer, line_area, &line);
            match row.access {
                Some(AccessKind::Writes) => self.buffer.set_style(line_area, theme.own),
                Some(_) => self.buffer.set_style(line_area, theme.subtree),
                None => {}
            }
        }
    }

    fn registers(&mut self, mut area: Rect, held: &[&Holding]) {
        if area.is_empty() {
            return;
        }
        let theme = self.theme;
        let hidden = held.len().saturating_sub(usize::from(area.height) - 1);
        let remark = if hidden > 0 { format!("{hidden} more") } else { String::new() };
        let title = Span::styled("Registers", Style::new().bold());
        self.heading(&mut area, title, Span::styled(remark, theme.faint).into());
        let line = |it: &&Holding| {
            let mut line = Line::from("  ");
            line.extend(theme.highlight(Grammar::Assembly, &format!(" {}", it.name)));
            text::pad_to(&mut line, 9);
            line.push_span(it.value.to_string());
            line
        };
        text::put_lines(self.buffer, area, held.iter().map(line));
    }
}

/// What tells a slot from its neighbours is at the end: a field's own name, or a register's.
fn within(holds: &str, columns: usize) -> &str {
    if text::width(holds) <= columns {
        return holds;
    }
    let field = holds.find('.').map(|dot| &holds[dot..]);
    field.or(holds.strip_prefix("the ")).unwrap_or(holds)
}
