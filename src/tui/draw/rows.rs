//! Writes one row of a document as styled lines.

use ratatui::text::{Line, Span};

use super::tree;
use crate::listing::{Caption, Comment, CommentKind, CommentLevel, IlInstruction};
use crate::tui::app::Display;
use crate::tui::style::{Grammar, Theme};
use crate::tui::text;
use crate::view::document::{Document, Item, Row, split_comment};
use crate::view::names::shortened;

/// From this width on, a pane has room for offsets or stack types beside its text.
const ROOMY: usize = 108;
/// Under this width, mnemonics lose their padding.
const TIGHT: usize = 64;
/// Longer instructions push their text to the right.
const ALIGNED_BYTES: usize = 8;
/// An instruction keeps this many columns, however long the readings are.
const SHORTEST_INSTRUCTION: usize = 27;
const SHORTEST_COMMENT: usize = 30;
const DEEPEST_IL_INDENT: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct RowWriter<'a> {
    pub document: &'a Document,
    pub theme: &'a Theme,
    pub display: Display,
    pub width: usize,
    /// Whether a row may be shortened to fit. Not while the reader scrolls sideways to see all of it.
    pub may_cut: bool,
}

impl RowWriter<'_> {
    /// The highlighted text of `item`, with nothing around it.
    pub fn bare(&self, item: Item) -> Line<'static> {
        self.within(item, usize::MAX)
    }

    /// The same, with shorter names if that is what it takes to fit.
    fn within(&self, item: Item, columns: usize) -> Line<'static> {
        let text = self.document.text(item);
        let grammar = match item {
            Item::Source(_) => return self.theme.highlight(Grammar::Source, &text),
            Item::Excerpt(_) => {
                return Span::styled(text.into_owned(), self.theme.faint.italic()).into();
            }
            Item::Il(_) => Grammar::Il,
            Item::Block(_) | Item::Node(_) => Grammar::Tree,
            Item::Ir(_) => Grammar::Ir,
            _ => Grammar::Assembly,
        };
        let is_code = self.document.il_instruction(item).is_some()
            || matches!(item, Item::Node(_) | Item::Instruction(_) | Item::Ir(_));
        let columns = if self.may_cut && is_code { columns } else { usize::MAX };
        let is_tight =
            self.width < TIGHT && matches!(item, Item::Instruction(_)) && columns < usize::MAX;
        let text = match text.split_once(' ').filter(|_| is_tight) {
            Some((mnemonic, operands)) => format!("{mnemonic:4} {}", operands.trim_start()).into(),
            None => text,
        };
        self.theme.highlight(grammar, &shortened(&text, columns))
    }

    /// The line of the source that stands above an instruction, if one does.
    pub fn source_heading(&self, item: Item) -> Option<Line<'static>> {
        let Item::Instruction(at) = item else { return None };
        let heading = self.document.source_heading(at).filter(|_| self.display.source)?;
        let listing = &self.document.listing;
        let (place, text) = listing.source_heading(heading);
        let mut line = Line::from(Span::styled(format!(" {place} "), self.theme.faint));
        line.extend(self.theme.highlight(
            if listing.source_text.is_il { Grammar::Il } else { Grammar::Source },
            text,
        ));
        Some(line)
    }

    /// At least one line. Only an instruction with full comments has more.
    pub fn lines(&self, row: &Row) -> Vec<Line<'static>> {
        let mut line = Line::default();
        match row.item {
            Item::Instruction(index) => return self.instruction(index),
            Item::Source(place) => {
                let text = &self.document.listing.source_text;
                let excerpt = &text.excerpts[place.excerpt];
                let digits = (excerpt.first_line as usize + excerpt.lines.len()).to_string().len();
                let (number, code) = text.line(place);
                line.push_span(Span::styled(format!("{number:>digits$} "), self.theme.faint));
                // The indentation of the method's class is only lost room.
                let margin = indentation(&excerpt.lines[0]).min(indentation(code));
                line.extend(text::clip(&self.bare(row.item), margin, usize::from(u16::MAX)));
                if let Some(profile) = self.document.profile_of(row.item) {
                    // The line gives way to it, as far as half of the pane.
                    let room =
                        self.width.saturating_sub(text::width(&profile) + 4).max(self.width / 2);
                    if self.may_cut {
                        line = text::clip(&line, 0, room);
                    }
                    line.push_span(Span::styled(
                        format!("  ◂ {profile}"),
                        self.theme.comment(CommentKind::Profile),
                    ));
                }
            }
            Item::Il(_) => {
                let instruction = self.document.il_instruction(row.item);
                let digits = self.document.line_number_width;
                if digits > 0 {
                    let number = instruction.and_then(|it| it.source_line).map(|it| it.to_string());
                    line.push_span(Span::styled(
                        format!("{:>digits$} ", number.unwrap_or_default()),
                        self.theme.faint,
                    ));
                }
                line.push_span("  ".repeat(row.depth.min(DEEPEST_IL_INDENT)));
                line.extend(
                    self.within(row.item, self.width.saturating_sub(text::line_width(&line))),
                );
                if let Some(instruction) = instruction.filter(|_| self.width >= ROOMY) {
                    text::pad_to(&mut line, self.width * 3 / 5);
                    line.push_span(Span::styled(stack_types(instruction), self.theme.faint));
                }
            }
            Item::Node(index) => {
                let node = &self.document.listing.nodes[index];
                let indent = tree::indent(row.depth, self.width as u16);
                line = self.within(row.item, self.width.saturating_sub(indent.into()));
                let register = node.register.map(|register| format!(" → {register}"));
                let inlinee =
                    node.inlinee.as_ref().map(|name| format!("  (from {})", shortened(name, 0)));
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
            _ => line = self.within(row.item, self.width),
        }
        vec![line]
    }

    pub fn height(&self, row: &Row) -> usize {
        let Item::Instruction(at) = row.item else { return 1 };
        let has_heading = self.display.source && self.document.source_heading(at).is_some();
        let is_full = self.display.comments == CommentLevel::Full;
        usize::from(has_heading) + if is_full { self.lines(row).len() } else { 1 }
    }

    pub fn instruction(&self, index: usize) -> Vec<Line<'static>> {
        let instruction = &self.document.listing.instructions[index];
        let mut margin = String::from(" ");
        let has_offsets =
            self.document.listing.instructions.iter().take(50).any(|it| it.offset.is_some());
        if has_offsets && (self.display.bytes || self.width >= ROOMY) {
            margin += &instruction.offset.map_or(" ".repeat(5), |it| format!("{it:04X} "));
        }
        if self.display.bytes {
            let hex: String = instruction.bytes.iter().map(|byte| format!("{byte:02X}")).collect();
            margin += &format!("{hex:<0$} ", ALIGNED_BYTES * 2);
        }
        let indent = margin.len() + 1;
        let mut line = Line::from(Span::styled(margin + " ", self.theme.faint));
        let item = Item::Instruction(index);
        let reading = instruction.reading.as_ref().map(ToString::to_string);
        let room = self.width.saturating_sub(indent);
        if instruction.comments.is_empty() && reading.is_none()
            || self.display.comments == CommentLevel::Off
        {
            line.extend(self.within(item, room));
            return vec![line];
        }

        let marker = self.document.listing.target().comment_marker();
        let code_width = self.code_width(room);
        let column = indent + code_width + 1;
        let code = self.within(item, code_width);
        line.extend(if self.may_cut { text::clip(&code, 0, code_width) } else { code });
        text::pad_to(&mut line, column);
        if self.display.comments == CommentLevel::Short {
            if let Some(reading) = &reading {
                line.push_span(Span::styled(format!("{marker} "), self.theme.faint));
                line.push_span(Span::styled(reading.clone(), self.theme.reading));
            }
            let news =
                instruction.comments.iter().filter(|it| reading.is_none() || !it.is_background());
            self.push_labels(&mut line, news, reading.is_none());
            return vec![line];
        }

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

    /// Comments stand in one column. Instructions give way to it until most readings fit.
    fn code_width(&self, room: usize) -> usize {
        let for_comments = self.document.reading_width.max(SHORTEST_COMMENT) + "// ".len() + 1;
        let most = room.saturating_sub(for_comments).max(SHORTEST_INSTRUCTION.min(room / 2));
        self.document.instruction_width.max(SHORTEST_INSTRUCTION).min(most)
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

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// The types on the stack before `instruction`, top last.
pub(super) fn stack_types(instruction: &IlInstruction) -> String {
    match &instruction.stack {
        Some(stack) if stack.is_empty() => "empty".into(),
        Some(stack) => stack.join(", "),
        None => "never reached".into(),
    }
}
