//! The pane that explains the selection: its full comments, or why it has no code.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::layout::{take_left, take_right};
use super::pane::size;
use super::rows::{RowWriter, stack_types};
use super::{Canvas, Hit};
use crate::listing::{Comment, Instruction, Node};
use crate::tui::keys::Action;
use crate::tui::text;
use crate::tui::view::View;
use crate::view::document::{Item, Link, Pane, Row, split_comment};

/// A whole block may be selected. Past this many rows it is better read in its pane.
const MOST_ROWS: usize = 100;
/// Prose is hard to read in longer lines.
const MEASURE: usize = 130;

impl Canvas<'_> {
    pub(super) fn explanation(&mut self, mut area: Rect, view: &mut View) {
        if area.is_empty() {
            return;
        }
        self.mark(area, Hit::Explanation);
        let width = usize::from(area.width).saturating_sub(3);
        let (theme, display) = (self.theme, self.display);
        let writer = RowWriter { document: &view.document, theme, display, width };
        let mut page = Page { view, writer, lines: Vec::new(), told: Vec::new() };
        page.write();
        let (summary, lines) = (page.summary(), page.lines);

        let mut rule = Rect { height: 1, ..area };
        let title = Span::styled("Why", Style::new().bold());
        self.heading(&mut area, title, Span::styled(summary, theme.faint).into());
        let track = take_right(&mut area, 1);
        take_left(&mut area, 2);
        let height = usize::from(area.height);
        let top = view.explanation_top.min(lines.len().saturating_sub(height));
        view.explanation_top = top;
        self.regions.page = if self.regions.page == 0 { height } else { self.regions.page };
        self.scrollbar(track, top..top + height, lines.len());
        if top + height < lines.len() {
            take_right(&mut rule, 1);
            self.hints_at_right(rule, &[(Action::ExplanationDown, "more")], theme.text);
        }
        text::put_lines(self.buffer, area, lines.into_iter().skip(top));
    }
}

struct Page<'a> {
    view: &'a View,
    writer: RowWriter<'a>,
    lines: Vec<Line<'static>>,
    /// The texts of the comments so far, so that none is repeated.
    told: Vec<String>,
}

impl<'a> Page<'a> {
    fn linked(&self, pane: Pane, link: Link) -> impl Iterator<Item = &'a Row> + use<'a> {
        let view = self.view;
        view.links.rows(pane, link).map(move |row| &view.outline(pane).rows[row])
    }

    fn instructions(&self, link: Link) -> impl Iterator<Item = &'a Instruction> + use<'a> {
        let document = self.writer.document;
        self.linked(Pane::Code, link).filter_map(|row| document.instruction(row.item))
    }

    /// Where the selection comes from and what it costs: `IL_0004 → IND → 2 instructions, 5 bytes`.
    fn summary(&self) -> String {
        let document = self.writer.document;
        let mut parts = Vec::new();
        let offset = self.view.own_row(Pane::Il).and_then(|row| row.il_offset);
        parts.extend(offset.map(|offset| format!("IL_{offset:04x}")));
        let node = self.view.own_row(Pane::Tree).and_then(|row| document.node(row.item));
        parts.extend(node.map(|node| node.op.to_owned()));
        let cost = |link| {
            let sizes = self.instructions(link).map(|instruction| instruction.bytes.len());
            sizes.fold((0, 0), |(count, bytes), size| (count + 1, bytes + size))
        };
        parts.extend(match (cost(Link::Own), cost(Link::Subtree)) {
            ((0, _), (0, _)) => None,
            ((0, _), (count, bytes)) => Some(format!("{} under it", size(count, bytes))),
            ((count, bytes), (0, _)) => Some(size(count, bytes)),
            ((count, bytes), (more, _)) => {
                Some(format!("{}; {more} more under it", size(count, bytes)))
            }
        });
        let selected = self.view.own_row(Pane::Code).and_then(|row| document.instruction(row.item));
        let doubt = selected.filter(|it| it.il_offset.is_some()).and_then(|it| it.link.remark());
        parts.join(" → ") + &doubt.map(|remark| format!(" ({remark})")).unwrap_or_default()
    }

    fn write(&mut self) {
        let (view, document) = (self.view, self.writer.document);
        let Some(selected) = view.row(view.focus) else { return };
        let is_instruction = matches!(selected.item, Item::Instruction(_));
        if is_instruction {
            self.item(selected.item);
        }
        let commented = |row: &&Row| !document.comments(row.item).is_empty();
        let others = self.linked(Pane::Code, Link::Own).filter(|row| row.item != selected.item);
        for row in others.filter(commented).take(MOST_ROWS) {
            self.item(row.item);
        }

        for row in self.linked(Pane::Tree, Link::Own).take(MOST_ROWS) {
            if let Some(node) = document.node(row.item) {
                self.node(row.item, node);
            }
        }
        if let Item::Il(_) = selected.item {
            self.il(selected);
        }
        if let Item::Local(index) = selected.item {
            let local = &document.listing.locals[index];
            let uses = local.uses.map(|it| format!("Used {}. ", text::count(it as usize, "time")));
            self.item(selected.item);
            let text = uses.map_or("RyuJIT reports these homes.".into(), |it| {
                it + "The other panes mark where."
            });
            self.prose(&text, 0, Style::new());
        }

        let mut below = self.linked(Pane::Code, Link::Subtree).filter(commented).peekable();
        if self.lines.is_empty() && below.peek().is_none() || self.told.is_empty() && is_instruction
        {
            self.trail(selected);
        }
        if !self.lines.is_empty() && below.peek().is_some() {
            self.prose("under it:", 0, self.writer.theme.faint);
        }
        below.take(MOST_ROWS).for_each(|row| self.item(row.item));
    }

    /// With nothing to explain, shows the selection in each pane in full, as a pane may cut it.
    fn trail(&mut self, selected: &Row) {
        self.lines.clear();
        for pane in [Pane::Il, Pane::Tree, Pane::Code] {
            let rows: Vec<&Row> = match pane == self.view.focus {
                true => vec![selected],
                false => self.linked(pane, Link::Own).take(MOST_ROWS).collect(),
            };
            rows.into_iter().for_each(|row| self.item(row.item));
        }
    }

    fn il(&mut self, row: &Row) {
        let document = self.writer.document;
        let Some(instruction) = document.il_instruction(row.item) else { return };
        let listing = &document.listing;
        let has_node = self.linked(Pane::Tree, Link::Own).next().is_some();
        let removed = listing.removed.iter().filter(|it| it.il_offset == Some(instruction.offset));
        let mut reasons: Vec<String> =
            removed.map(|node| format!("{} is gone: {}", node.op, node.reason)).collect();
        reasons.dedup();
        if has_node && self.instructions(Link::Own).next().is_some() {
            reasons.clear();
        } else if instruction.stack.is_none() {
            reasons = vec!["No code: no path reaches this instruction.".into()];
        } else if !has_node && reasons.is_empty() && listing.error.is_none() {
            reasons
                .push("No node comes from this instruction, so it has no code of its own.".into());
        }
        reasons.iter().for_each(|reason| self.prose(reason, 0, Style::new()));

        if self.lines.is_empty() {
            self.trail(row);
        }
        let stack = format!("stack before it: {}", stack_types(instruction));
        self.prose(&stack, 0, self.writer.theme.faint);
    }

    fn node(&mut self, item: Item, node: &Node) {
        // Beside a node that has code, another that lacks it needs no excuse.
        let needs_excuse =
            self.view.focus == Pane::Tree || self.instructions(Link::Own).next().is_none();
        if let Some(reason) = node.no_code.as_ref().filter(|_| needs_excuse) {
            self.prose(&format!("{} has no code of its own: {reason}", node.op), 0, Style::new());
        }
        if node.comments.iter().any(|comment| !self.told.contains(&comment.text())) {
            self.item(item);
        }
        if let Some(inlinee) = &node.inlinee {
            let origin = format!("Inlined from {inlinee}.");
            if !self.told.contains(&origin) {
                self.prose(&origin, 0, self.writer.theme.faint);
                self.told.push(origin);
            }
        }
    }

    /// A row's whole text, then its comments.
    fn item(&mut self, item: Item) {
        let line = self.writer.bare(item);
        if text::line_width(&line) <= self.writer.width {
            self.lines.push(line);
        } else {
            self.prose(&line.to_string(), 0, Style::new());
        }
        let mut may_join = true;
        for comment in self.writer.document.comments(item) {
            self.comment(comment, std::mem::take(&mut may_join));
        }
    }

    fn comment(&mut self, comment: &Comment, may_join: bool) {
        let text = comment.text();
        let (label, explanation) = split_comment(&text);
        let style = self.writer.theme.comment(comment.kind()).bold();
        let label = format!("{} {label}", self.writer.document.listing.target().comment_marker());
        let fits = |line: &&mut Line| {
            may_join && text::line_width(line) + 2 + text::width(&label) <= self.writer.width
        };
        match self.lines.last_mut().filter(fits) {
            Some(line) => line.extend([Span::raw("  "), Span::styled(label, style)]),
            None => self.prose(&label, 2, style),
        }
        if !self.told.contains(&text) {
            self.prose(explanation, 2, Style::new());
            self.told.push(text);
        }
    }

    fn prose(&mut self, text: &str, indent: usize, style: Style) {
        let lines = text::wrap(text, self.writer.width.min(MEASURE).saturating_sub(indent));
        let styled = |line| Line::from(Span::styled(format!("{:indent$}{line}", ""), style));
        self.lines.extend(lines.into_iter().map(styled));
    }
}
