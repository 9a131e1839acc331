//! The box that lists a method's findings and then the optimiser's verdicts.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::layout::{take_bottom, take_top};
use super::{Canvas, Hit};
use crate::listing::{Finding, Verdict};
use crate::tui::text;
use crate::view::document::{Document, Entry, Item, split_comment};

const SIZE: (u16, u16) = (120, 30);
/// Under the list: a rule, and the details of the selected entry.
const DETAIL_ROWS: u16 = 5;
const FINDINGS: &str = "What costs time";
const VERDICTS: &str = "What the optimiser decided";
/// Deeper inlinees are indented no further.
const DEEPEST: usize = 12;

impl Canvas<'_> {
    /// `cursor` counts entries. The heading between the findings and the verdicts is none.
    pub(super) fn verdicts(&mut self, body: Rect, document: &Document, cursor: &mut usize) {
        let theme = self.theme;
        let findings = document.listing.findings.len();
        let verdicts = document.listing.verdicts.len();
        *cursor = (findings + verdicts).saturating_sub(1).min(*cursor);
        let has_heading = findings > 0 && verdicts > 0;
        let line_count = findings + verdicts + usize::from(has_heading);

        let width = SIZE.0.min(body.width.saturating_sub(4));
        let height = line_count.min(SIZE.1.into()) as u16 + DETAIL_ROWS + 2;
        let title = if findings > 0 { FINDINGS } else { VERDICTS };
        let (mut area, track) = self.dialog(body, title, (width, height));
        let detail_rows = DETAIL_ROWS.min(area.height.saturating_sub(1));
        let mut details = take_bottom(&mut area, detail_rows);
        self.fill(take_top(&mut details, 1), "─", theme.rule);

        let height = usize::from(area.height);
        let cursor_line = *cursor + usize::from(has_heading && *cursor >= findings);
        let top = cursor_line.saturating_sub(height / 2).min(line_count.saturating_sub(height));
        self.scrollbar(Rect { height: area.height, ..track }, top..top + height, line_count);
        for (row, line) in area.rows().zip(top..) {
            if has_heading && line == findings {
                text::put(self.buffer, row, &Span::styled(VERDICTS, theme.accent).into());
                continue;
            }
            let index = line - usize::from(has_heading && line > findings);
            let Some(entry) = document.entry(index) else { break };
            let mark = if index == *cursor { "▌ " } else { "  " };
            let mut line = Line::from(Span::styled(mark, theme.accent));
            if let Some(heat) = document.listing.heat().filter(|it| it.sum > 0) {
                line.push_span(self.heat(heat, document.samples_of(entry)));
            }
            line.extend(match entry {
                Entry::Finding(finding) => self.finding(document, finding),
                Entry::Verdict(verdict) => self.verdict(document, verdict),
            });
            text::put(self.buffer, row, &line);
            if index == *cursor {
                self.buffer.set_style(row, theme.cursor);
                let paragraphs = details_of(document, entry);
                let lines = paragraphs.iter().flat_map(|it| text::wrap(it, details.width.into()));
                text::put_lines(self.buffer, details, lines.map(Line::from));
            }
            self.mark(row, Hit::Choice(index));
        }
    }

    fn finding(&self, document: &Document, finding: &Finding) -> Vec<Span<'static>> {
        let listing = &document.listing;
        let instruction = &listing.instructions[finding.instruction];
        let group = &listing.groups[instruction.group.index()].name;
        let mut place = format!("{group:9}");
        if !listing.sources.is_empty() {
            let source = instruction.il_offset.and_then(|offset| listing.source_at(offset));
            let line = source.map(|(_, line)| format!("line {line}")).unwrap_or_default();
            place += &format!("{line:9} ");
        }
        let mut spans = vec![Span::styled(place, self.theme.faint)];
        if listing.findings.iter().any(|it| it.depth > 0) {
            let depth = match finding.depth {
                0 => "",
                1 => "in a loop",
                _ => "inner loop",
            };
            spans.push(Span::styled(format!("{depth:12}"), self.theme.altered));
        }
        let is_hot = finding.depth > 0 && finding.only.is_none();
        let style = if is_hot { self.theme.reading } else { Style::new() };
        spans.push(Span::styled(finding.to_string(), style));
        spans
    }

    fn verdict(&self, document: &Document, verdict: &Verdict) -> Vec<Span<'static>> {
        let place = verdict.il_offset.map(|it| format!("IL_{it:04x}")).unwrap_or_default();
        let depth = document.listing.inlinee_chain(verdict.inlinee).take(DEEPEST).count();
        let label = split_comment(&verdict.comment.text()).0.to_owned();
        vec![
            Span::styled(format!("{place:9}"), self.theme.faint),
            Span::styled("│ ".repeat(depth), self.theme.rule),
            Span::styled(label, self.theme.comment(verdict.comment.kind())),
        ]
    }
}

/// Paragraphs, the most telling first.
fn details_of(document: &Document, entry: Entry) -> Vec<String> {
    let mut paragraphs = Vec::new();
    match entry {
        Entry::Finding(finding) => {
            let instruction = &document.listing.instructions[finding.instruction];
            paragraphs.extend(instruction.reading.iter().map(ToString::to_string));
            paragraphs.push(document.text(Item::Instruction(finding.instruction)).into_owned());
            paragraphs.extend(document.inlining_of(instruction.inlinee));
            let comment = instruction.comments.first().map(|comment| comment.text());
            paragraphs.extend(comment.map(|text| split_comment(&text).1.to_owned()));
        }
        Entry::Verdict(verdict) => {
            paragraphs.push(split_comment(&verdict.comment.text()).1.to_owned());
            paragraphs.extend(document.inlining_of(verdict.inlinee));
        }
    }
    paragraphs
}
