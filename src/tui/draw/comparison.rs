//! Two listings side by side.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Canvas;
use super::bars::compiler_name;
use super::layout::take_left;
use super::pane::{HEAT_WIDTH, size};
use super::rows::RowWriter;
use crate::listing::CommentLevel;
use crate::tui::style::Grammar;
use crate::tui::text;
use crate::view::document::{Comparison, ComparisonRow, Rival};

/// Narrower sides have no room for comments.
const COMMENTED_WIDTH: u16 = 44;

impl Canvas<'_> {
    pub(super) fn comparison(&mut self, mut body: Rect, comparison: &Comparison, top: &mut usize) {
        let height = usize::from(body.height).saturating_sub(1);
        *top = comparison.rows.len().saturating_sub(height).min(*top);
        self.regions.page = height;
        let half = body.width / 2;
        for (side, mut area) in [take_left(&mut body, half), body].into_iter().enumerate() {
            self.side_heading(&mut area, comparison, side);
            let track = self.track(&mut area);
            if side == 1 {
                self.scrollbar(track, *top..*top + height, comparison.rows.len());
            }
            if let Some(error) = &comparison.sides[side].listing.error {
                self.no_code(area, error);
                continue;
            }
            for (line, row) in area.rows().zip(&comparison.rows[*top..]) {
                self.side_row(line, comparison, side, row);
            }
        }
    }

    fn side_heading(&mut self, area: &mut Rect, comparison: &Comparison, side: usize) {
        let document = &comparison.sides[side];
        let title = match comparison.rival {
            Rival::OtherOpt => document.listing.opt.name(),
            Rival::OtherTarget => document.listing.target().name(),
            Rival::OtherCompiler => compiler_name(document.listing.compiler),
            Rival::OtherSystem => document.listing.platform.system.unwrap_or_default().name(),
            Rival::BeforeSave => ["before", "after"][side],
            Rival::Version(_) => {
                document.listing.tier.as_ref().map_or("no stated tier", |it| &it.title)
            }
        };
        let mut remark = Line::from(size(document.listing.instructions.len(), document.code_size));
        let growth = document.code_size as isize - comparison.sides[0].code_size as isize;
        if growth != 0 && comparison.sides.iter().all(|side| side.code_size > 0) {
            let style = if growth < 0 { self.theme.added } else { self.theme.altered };
            remark.push_span(Span::styled(format!(" {growth:+}"), style));
        }
        self.heading(area, Span::styled(title.to_owned(), self.theme.badge), remark);
    }

    fn side_row(
        &mut self,
        mut area: Rect,
        comparison: &Comparison,
        side: usize,
        row: &ComparisonRow,
    ) {
        let (theme, document) = (self.theme, &*comparison.sides[side]);
        match row {
            ComparisonRow::Heading(statements) => {
                self.clear(area, theme.panel);
                let Some(statement) = &statements[side] else { return };
                let code =
                    statement.instructions.iter().map(|&it| &document.listing.instructions[it]);
                let bytes: usize = code.map(|instruction| instruction.bytes.len()).sum();
                if document.code_size > 0 {
                    let cost = Span::styled(format!(" {bytes} B "), theme.faint);
                    area = text::put_right(self.buffer, area, &cost.into());
                }
                take_left(&mut area, 1);
                let title = match statement.il_offsets.is_empty() {
                    true => Span::styled(statement.title.as_str(), Style::new().italic()).into(),
                    false => theme.highlight(Grammar::Il, &statement.title),
                };
                text::put(self.buffer, area, &title);
            }
            ComparisonRow::Code { instructions, differs } => {
                let Some(index) = instructions[side] else { return };
                let mark = match (instructions[1 - side], side) {
                    // Two instruction sets differ in every line, so marks would say nothing.
                    _ if !differs || comparison.rival == Rival::OtherTarget => Span::raw(" "),
                    (Some(_), _) => Span::styled("~", theme.altered),
                    (None, 0) => Span::styled("-", theme.error),
                    (None, _) => Span::styled("+", theme.added),
                };
                take_left(&mut area, 1);
                text::put(self.buffer, take_left(&mut area, 1), &mark.into());
                if let Some(heat) = document.listing.heat().filter(|it| it.sum > 0) {
                    let share = self.heat(heat, heat.samples[index].into());
                    text::put(self.buffer, take_left(&mut area, HEAT_WIDTH), &share.into());
                }
                let mut display = self.display;
                display.comments = match display.comments {
                    CommentLevel::Short if area.width < COMMENTED_WIDTH => CommentLevel::Off,
                    CommentLevel::Full => CommentLevel::Short,
                    level => level,
                };
                let writer =
                    RowWriter { document, theme, display, width: area.width.into(), may_cut: true };
                text::put_lines(self.buffer, area, writer.instruction(index));
            }
        }
    }
}
