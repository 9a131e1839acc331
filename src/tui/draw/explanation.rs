//! The pane that explains the selection: its reading, its origin and its full comments, or why it has no code.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::layout::{take_left, take_right};
use super::pane::size;
use super::rows::{RowWriter, stack_types};
use super::{Canvas, Hit};
use crate::listing::comment::OptNote;
use crate::listing::{Comment, Compiler, InlineeId, Instruction, Node, file_name};
use crate::tui::keys::Action;
use crate::tui::survey::Fault;
use crate::tui::text;
use crate::tui::view::View;
use crate::view::document::{Item, Link, Pane, Row, split_comment};

/// A whole block may be selected. Past this many rows it is better read in its pane.
const MOST_ROWS: usize = 100;
/// Prose is hard to read in longer lines.
const MEASURE: usize = 130;
/// The instructions after readings up to this long line up.
const READING_WIDTH: usize = 34;
/// The same for the words after a term.
const TERM_WIDTH: usize = 4;
/// The columns of the title and of the hint that there is more.
const HEADING_AND_HINT: usize = 15;

impl Canvas<'_> {
    pub(super) fn explanation(&mut self, mut area: Rect, view: &mut View) {
        if area.is_empty() {
            return;
        }
        self.mark(area, Hit::Explanation);
        let width = usize::from(area.width).saturating_sub(3);
        let (theme, display) = (self.theme, self.display);
        let writer = RowWriter { document: &view.document, theme, display, width, may_cut: false };
        let mut page = Page {
            view,
            writer,
            lines: Vec::new(),
            told: Vec::new(),
            inlinee: None,
            selected: 0..0,
        };
        page.write();
        page.faults(self.faults);
        let Page { lines, selected, .. } = &page;
        let (summary, lines, selected) = (page.summary(), lines.clone(), selected.clone());

        let mut rule = Rect { height: 1, ..area };
        let title = Span::styled("Why", Style::new().bold());
        let is_long = lines.len() >= usize::from(area.height);
        let room = width.saturating_sub(if is_long { HEADING_AND_HINT } else { 0 });
        let summary = text::clip(&Span::styled(summary, theme.faint).into(), 0, room);
        self.heading(&mut area, title, summary);
        let track = self.track(&mut area);
        take_left(&mut area, 2);
        let height = usize::from(area.height);
        if std::mem::take(&mut view.is_selection_new) && selected.end > height {
            view.explanation_top = selected.start;
        }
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
    /// The latest whose chain was named.
    inlinee: Option<InlineeId>,
    /// The lines that are about the selected instruction.
    selected: Range<usize>,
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

    /// Where the selection comes from and what it costs:
    /// `Sum.cs:12 → IL_0004 → IND → 2 instructions, 5 bytes`.
    fn summary(&self) -> String {
        let document = self.writer.document;
        if let Some(Item::Local(_)) = self.view.row(self.view.focus).map(|row| row.item)
            && document.listing.compiler == Compiler::RyuJit
        {
            let count = self.instructions(Link::Subtree).count();
            return format!("it has a home at {}", text::count(count, "instruction"));
        }
        let mut parts = Vec::new();
        let offset = self.view.own_row(Pane::Il).and_then(|row| row.il_offset);
        let selected = self.view.row(self.view.focus).and_then(|row| document.place_of(row));
        parts.extend(selected.map(|(file, line)| format!("{}:{line}", file_name(file))));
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
        if let Item::Local(index) = selected.item
            && document.listing.compiler == Compiler::RyuJit
        {
            return self.reported_local(index);
        }
        let is_instruction = matches!(selected.item, Item::Instruction(_));
        let commented = |row: &&Row| {
            let instruction = document.instruction(row.item);
            instruction.is_some_and(|it| it.reading.is_some() || !it.comments.is_empty())
        };
        // They stay in address order, and the pane scrolls to the selected one.
        let own: Vec<_> = self
            .linked(Pane::Code, Link::Own)
            .filter(|it| it.item == selected.item || commented(it))
            .collect();
        let first = own
            .iter()
            .position(|it| it.item == selected.item)
            .map_or(0, |it| it.saturating_sub(MOST_ROWS / 2));
        for row in own.into_iter().skip(first).take(MOST_ROWS) {
            if row.item != selected.item {
                self.item(row.item);
                continue;
            }
            // What was said of an earlier one may be out of sight.
            self.told.clear();
            self.selected.start = self.lines.len();
            self.item(row.item);
            self.definitions(row.item);
            self.selected.end = self.lines.len();
        }
        if matches!(selected.item, Item::Source(_) | Item::Excerpt(_)) {
            let mut below = self.linked(Pane::Code, Link::Subtree).peekable();
            if self.lines.is_empty() && below.peek().is_none() {
                self.prose("No machine code comes from this line.", 0, Style::new());
            }
            return self.under_it(below);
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
            let uses = text::count(local.uses.unwrap_or(0) as usize, "time");
            self.lines.clear();
            self.item(selected.item);
            self.prose(&format!("Used {uses}. The other panes mark where."), 0, Style::new());
        }

        let mut below = self.linked(Pane::Code, Link::Subtree).filter(commented).peekable();
        if self.lines.is_empty() && below.peek().is_none() {
            self.trail(selected);
        }
        if !is_instruction {
            self.definitions(selected.item);
        }
        self.under_it(below);
    }

    fn under_it(&mut self, rows: impl Iterator<Item = &'a Row>) {
        let mut rows = rows.take(MOST_ROWS).peekable();
        if !self.lines.is_empty() && rows.peek().is_some() {
            self.prose("under it:", 0, self.writer.theme.faint);
        }
        rows.for_each(|row| self.item(row.item));
    }

    /// What the row's opcode, node, mnemonic and registers are.
    fn definitions(&mut self, item: Item) {
        let RowWriter { document, theme, width, .. } = self.writer;
        for definition in document.definitions(item) {
            let indent = text::width(&definition.term).max(TERM_WIDTH) + 2;
            let lines = text::wrap(&definition.words, width.min(MEASURE).saturating_sub(indent));
            for (index, words) in lines.into_iter().enumerate() {
                let term = if index == 0 { definition.term.as_str() } else { "" };
                let term = Span::styled(format!("{term:indent$}"), theme.accent);
                self.lines.push(Line::from(vec![term, Span::styled(words, theme.faint)]));
            }
        }
    }

    /// Those on the selected row go first.
    fn faults(&mut self, faults: &[Fault]) {
        let (view, theme) = (self.view, self.writer.theme);
        let rest = std::mem::take(&mut self.lines);
        let is_selected =
            |it: &&Fault| it.row_in(&view.document) == Some((view.focus, view.cursor()));
        for Fault { diagnostic, .. } in faults.iter().filter(is_selected) {
            let style = if diagnostic.is_error() { theme.error } else { theme.altered };
            self.prose(&format!("{}: {}", diagnostic.severity, diagnostic.message), 0, style);
            diagnostic.notes.iter().for_each(|note| self.prose(note, 2, Style::new()));
        }
        self.lines.extend(rest);
    }

    fn reported_local(&mut self, index: usize) {
        self.item(Item::Local(index));
        let text = if self.writer.document.reported_homes(index).next().is_some() {
            "RyuJIT reports a home for it at the start of each marked instruction. Its value may be \
            in use elsewhere too, as a promoted struct's fields and a rewritten loop counter are."
        } else {
            "RyuJIT reports no home for it: it may be unused, folded into its uses, or rewritten."
        };
        self.prose(text, 0, Style::new());
    }

    /// With nothing to explain, shows the selection in each pane in full, as a pane may cut it.
    fn trail(&mut self, selected: &Row) {
        self.lines.clear();
        self.inlinee = None;
        let mut panes = [Pane::Il, Pane::Tree, Pane::Code];
        if self.instructions(Link::Own).any(|it| it.reading.is_some()) {
            panes.rotate_right(1);
        }
        for pane in panes {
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

        let has_code = self.instructions(Link::Own).next().is_some();
        if self.lines.is_empty() || has_code && reasons.is_empty() && self.told.is_empty() {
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
        if let Some(inlinee) = node.inlinee.as_ref().filter(|_| self.inlinee.is_none()) {
            let origin = format!("Inlined from {inlinee}.");
            if !self.told.contains(&origin) {
                self.prose(&origin, 0, self.writer.theme.faint);
                self.told.push(origin);
            }
        }
    }

    /// A row's reading, its whole text, where it was inlined from, and its comments.
    fn item(&mut self, item: Item) {
        let RowWriter { document, theme, width, .. } = self.writer;
        let instruction = document.instruction(item);
        let bare = self.writer.bare(item);
        let mut line = Line::default();
        if let Some(reading) = instruction.and(document.reading(item)) {
            let column = text::width(&reading).max(READING_WIDTH) + 2;
            if column + text::line_width(&bare) <= width {
                line.push_span(Span::styled(reading, theme.reading));
                text::pad_to(&mut line, column);
            } else {
                self.prose(&reading, 0, theme.reading);
            }
        }
        line.extend(bare);
        if text::line_width(&line) <= width {
            self.lines.push(line);
        } else {
            self.prose(&line.to_string(), 0, Style::new());
        }

        let mut may_join = true;
        if let (Item::Instruction(at), Some(heat)) = (item, document.listing.heat())
            && heat.samples[at] > 0
        {
            let samples = text::count(heat.samples[at] as usize, "sample");
            self.prose(
                &format!("{samples}, which may belong to the instruction before."),
                2,
                theme.altered,
            );
            may_join = false;
        }
        let inlinee = instruction.and_then(|it| it.inlinee);
        if let Some(chain) = document.inlining_of(inlinee).filter(|_| inlinee != self.inlinee) {
            self.prose(&chain, 2, theme.faint);
            self.inlinee = inlinee;
            may_join = false;
        }
        for comment in document.comments(item) {
            let repeats_chain =
                inlinee.is_some() && matches!(comment, Comment::Opt(OptNote::InlinedCode { .. }));
            let repeats_reading = instruction.is_some_and(|it| it.reading.is_some())
                && comment.is_background()
                && split_comment(&comment.text()).1.is_empty();
            if !repeats_chain && !repeats_reading {
                self.comment(comment, std::mem::take(&mut may_join));
            }
        }
    }

    fn comment(&mut self, comment: &Comment, may_join: bool) {
        let text = comment.text();
        let (label, explanation) = split_comment(&text);
        let style = self.writer.theme.comment(comment.kind());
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
