//! Writes one row of a document as styled lines.

use ratatui::text::{Line, Span};

use crate::listing::{Caption, Comment, CommentLevel, IlInstruction};
use crate::tui::app::Display;
use crate::tui::style::{Grammar, Theme};
use crate::tui::text;
use crate::view::document::{Document, Item, Row, split_comment};

/// From this width on, a pane has room for offsets or stack types beside its text.
const ROOMY: usize = 108;
/// Longer instructions push their text to the right.
const ALIGNED_BYTES: usize = 8;
/// An instruction keeps this many columns, however long its reading is.
const SHORTEST_INSTRUCTION: usize = 22;
const DEEPEST_IL_INDENT: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct RowWriter<'a> {
    pub document: &'a Document,
    pub theme: &'a Theme,
    pub display: Display,
    pub width: usize,
    /// Whether an instruction may lose its end to make room for its reading. Not while the reader
    /// scrolls sideways to see that end.
    pub may_cut: bool,
}

impl RowWriter<'_> {
    /// The highlighted text of `item`, with nothing around it.
    pub fn bare(&self, item: Item) -> Line<'static> {
        let grammar = match item {
            Item::Il(_) => Grammar::Il,
            Item::Block(_) | Item::Node(_) => Grammar::Tree,
            Item::Ir(_) => Grammar::Ir,
            _ => Grammar::Assembly,
        };
        let text = self.document.text(item);
        if text.len() + 2 <= self.width || matches!(item, Item::Instruction(_)) {
            return self.theme.highlight(grammar, &text);
        }
        // Where the text is about to be cut, an operand is worth more than its alignment.
        let (code, string) = text.split_at(text.find(['"', '\'']).unwrap_or(text.len()));
        let mut code: Vec<char> = code.chars().collect();
        code.dedup_by(|a, b| (*a, *b) == (' ', ' '));
        self.theme.highlight(grammar, &(String::from_iter(code) + string))
    }

    /// At least one line. Only an instruction with full comments has more.
    pub fn lines(&self, row: &Row) -> Vec<Line<'static>> {
        let mut line = Line::default();
        match row.item {
            Item::Instruction(index) => return self.instruction(index),
            Item::Il(_) => {
                line.push_span("  ".repeat(row.depth.min(DEEPEST_IL_INDENT)));
                line.extend(self.bare(row.item));
                let instruction = self.document.il_instruction(row.item);
                if let Some(instruction) = instruction.filter(|_| self.width >= ROOMY) {
                    text::pad_to(&mut line, self.width * 3 / 5);
                    line.push_span(Span::styled(stack_types(instruction), self.theme.faint));
                }
            }
            Item::Node(index) => {
                let node = &self.document.listing.nodes[index];
                line = self.bare(row.item);
                let register = node.register.map(|register| format!(" → {register}"));
                let inlinee = node.inlinee.as_ref().map(|name| format!("  (from {name})"));
                let remarks = register.into_iter().chain(inlinee);
                line.extend(remarks.map(|remark| Span::styled(remark, self.theme.faint)));
                // A step of a prolog has no detail, and only its comment tells it from the others.
                let is_bare_step = node.comments.is_empty() && node.parent.is_some();
                let comments = match row.first_instruction.filter(|_| is_bare_step) {
                    Some(first) => self.document.comments(Item::Instruction(first)),
                    None => &node.comments,
                };
                if !comments.is_empty() && (node.detail.is_empty() || self.width >= ROOMY) {
                    line.push_span(" ");
                    self.push_labels(&mut line, comments.iter(), true);
                }
            }
            Item::Group(index) if self.display.comments != CommentLevel::Off => {
                line = self.bare(row.item);
                if let Some(caption) = &self.document.listing.groups[index].caption {
                    let marker = self.document.listing.target().comment_marker();
                    let is_loop = matches!(caption, Caption::Loop { .. });
                    let style = if is_loop { self.theme.accent } else { self.theme.faint };
                    line.push_span(Span::styled(format!("  {marker} {caption}"), style.italic()));
                }
            }
            _ => line = self.bare(row.item),
        }
        vec![line]
    }

    pub fn height(&self, row: &Row) -> usize {
        match (row.item, self.display.comments) {
            (Item::Instruction(_), CommentLevel::Full) => self.lines(row).len(),
            _ => 1,
        }
    }

    pub fn instruction(&self, index: usize) -> Vec<Line<'static>> {
        let instruction = &self.document.listing.instructions[index];
        let mut margin = String::from(" ");
        if let Some(offset) =
            instruction.offset.filter(|_| self.display.bytes || self.width >= ROOMY)
        {
            margin += &format!("{offset:04X} ");
        }
        if self.display.bytes {
            let hex: String = instruction.bytes.iter().map(|byte| format!("{byte:02X}")).collect();
            margin += &format!("{hex:<0$} ", ALIGNED_BYTES * 2);
        }
        let indent = margin.len() + 1;
        let mut line = Line::from(Span::styled(margin + " ", self.theme.faint));
        line.extend(self.bare(Item::Instruction(index)));
        let reading = instruction.reading.as_ref().map(ToString::to_string);
        if instruction.comments.is_empty() && reading.is_none()
            || self.display.comments == CommentLevel::Off
        {
            return vec![line];
        }

        let room = self.width.saturating_sub(indent);
        let column = indent + (self.document.instruction_width + 1).min(room / 2);
        let marker = self.document.listing.target().comment_marker();
        if self.display.comments == CommentLevel::Short {
            match &reading {
                Some(reading) => self.push_reading(&mut line, reading, indent, column),
                None => text::pad_to(&mut line, column),
            }
            let news =
                instruction.comments.iter().filter(|it| reading.is_none() || !it.is_background());
            self.push_labels(&mut line, news, reading.is_none());
            return vec![line];
        }

        text::pad_to(&mut line, column);
        let room = self.width.saturating_sub(column + marker.len() + 1);
        let is_aligned = text::line_width(&line) == column;
        let mut lines = vec![line];
        let write = |piece, style| {
            Line::from(Span::styled(format!("{:column$}{marker} {piece}", ""), style))
        };
        lines.extend(
            reading
                .iter()
                .flat_map(|it| text::wrap(it, room))
                .map(|it| write(it, self.theme.reading)),
        );
        for comment in &instruction.comments {
            let text = comment.text();
            let (label, explanation) = split_comment(&text);
            for (part, style) in
                [(label, self.theme.comment(comment.kind())), (explanation, self.theme.faint)]
            {
                lines.extend(text::wrap(part, room).into_iter().map(|it| write(it, style)));
            }
        }
        if is_aligned && lines.len() > 1 {
            let first = lines.remove(1).spans.remove(0);
            lines[0].push_span(Span::styled(first.content[column..].to_owned(), first.style));
        }
        lines
    }

    /// In a narrow pane the comments are cut first, then the instruction, and the reading last.
    fn push_reading(&self, line: &mut Line<'static>, reading: &str, indent: usize, column: usize) {
        let marker = format!("{} ", self.document.listing.target().comment_marker());
        // One column is for the mark of comments that were cut.
        let latest_start = self.width.saturating_sub(marker.len() + text::width(reading) + 1);
        let latest_start = latest_start.max(indent + SHORTEST_INSTRUCTION + 1);
        if self.may_cut && text::line_width(line) >= latest_start {
            *line = text::clip(line, 0, latest_start - 1);
        }
        text::pad_to(line, column.min(latest_start));
        line.push_span(Span::styled(marker, self.theme.faint));
        line.push_span(Span::styled(reading.to_owned(), self.theme.reading));
    }

    fn push_labels<'c>(
        &self,
        line: &mut Line<'static>,
        comments: impl Iterator<Item = &'c Comment>,
        is_first: bool,
    ) {
        if self.display.comments == CommentLevel::Off {
            return;
        }
        for (index, comment) in comments.enumerate() {
            let lead = if index == 0 && is_first {
                self.document.listing.target().comment_marker()
            } else {
                " ·"
            };
            let label = format!("{lead} {}", split_comment(&comment.text()).0);
            line.push_span(Span::styled(label, self.theme.comment(comment.kind())));
        }
    }
}

/// The types on the stack before `instruction`, top last.
pub(super) fn stack_types(instruction: &IlInstruction) -> String {
    match &instruction.stack {
        Some(stack) if stack.is_empty() => "empty".into(),
        Some(stack) => stack.join(", "),
        None => "never reached".into(),
    }
}
