//! Two listings of one method side by side, aligned by IL statement.
//!
//! A statement is the IL from one empty stack to the next. Its machine code is gathered from
//! wherever the compiler put it, so a different block order does not upset the alignment.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use similar::DiffTag;

use super::changes::diff;
use super::{Document, Item, Pane};

/// What the shown listing is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rival {
    OtherOpt,
    OtherTarget,
    OtherCompiler,
    OtherSystem,
    BeforeSave,
    /// An index into the method's versions.
    Version(usize),
}

#[derive(Debug)]
pub(crate) struct Comparison {
    pub rival: Rival,
    pub sides: [Arc<Document>; 2],
    pub rows: Vec<ComparisonRow>,
}

#[derive(Debug)]
pub(crate) enum ComparisonRow {
    Heading([Option<Statement>; 2]),
    Code { instructions: [Option<usize>; 2], differs: bool },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Statement {
    pub title: String,
    /// Empty for the code that no IL asked for.
    pub il_offsets: Range<u32>,
    pub instructions: Vec<usize>,
    identity: String,
}

impl Comparison {
    pub fn new(rival: Rival, sides: [Arc<Document>; 2]) -> Comparison {
        let statements = sides.each_ref().map(|side| statements(side));
        let identities = statements
            .each_ref()
            .map(|side| side.iter().map(|it| Cow::from(&it.identity)).collect());
        let mut rows = Vec::new();
        for (pair, _) in align(identities) {
            let pair = [0, 1].map(|side| pair[side].map(|index| &statements[side][index]));
            let code = pair.map(|statement| statement.map_or(&[][..], |it| &it.instructions));
            if code.iter().all(|side| side.is_empty()) && pair[0].is_some_and(Statement::is_frame) {
                continue;
            }
            rows.push(ComparisonRow::Heading(pair.map(Option::<&_>::cloned)));
            let texts = [0, 1].map(|side| {
                code[side].iter().map(|&it| sides[side].identity(Item::Instruction(it))).collect()
            });
            rows.extend(align(texts).into_iter().map(|(pair, differs)| ComparisonRow::Code {
                instructions: [0, 1].map(|side| pair[side].map(|index| code[side][index])),
                differs,
            }));
        }
        Comparison { rival, sides, rows }
    }

    /// The heading of the statement that holds `il_offset` on the right side.
    pub fn row_of(&self, il_offset: u32) -> Option<usize> {
        self.rows.iter().position(|row| {
            matches!(row, ComparisonRow::Heading([_, Some(it)]) if it.il_offsets.contains(&il_offset))
        })
    }
}

impl Statement {
    fn frame(title: &str) -> Statement {
        Statement { title: title.into(), identity: title.into(), ..Statement::default() }
    }

    fn is_frame(&self) -> bool {
        self.il_offsets.is_empty()
    }
}

/// Pairs up the indices of two sequences, and says of each pair whether it differs.
fn align([left, right]: [Vec<Cow<str>>; 2]) -> Vec<([Option<usize>; 2], bool)> {
    let mut pairs = Vec::new();
    for step in diff(&left, &right) {
        let (tag, mut left, mut right) = step.as_tag_tuple();
        for _ in 0..left.len().max(right.len()) {
            pairs.push(([left.next(), right.next()], tag != DiffTag::Equal));
        }
    }
    pairs
}

fn statements(document: &Document) -> Vec<Statement> {
    let mut statements =
        vec![Statement::frame(if document.is_code_only() { "code" } else { "prolog" })];
    for row in &document.outlines[Pane::Il].rows {
        let Some(instruction) = document.il_instruction(row.item) else { continue };
        let offset = instruction.offset;
        let text = document.identity(row.item);
        let words: Vec<_> = text.split_whitespace().filter(|&word| word != "//").collect();
        let text = words.join(" ");
        let continues = instruction.stack.as_ref().is_some_and(|stack| !stack.is_empty());
        match statements.last_mut().filter(|last| continues && !last.is_frame()) {
            Some(last) => {
                last.title.extend(["; ", &text]);
                last.identity.push_str(&text);
                last.il_offsets.end = offset + 1;
            }
            None => statements.push(Statement {
                title: format!("IL_{offset:04x}: {text}"),
                il_offsets: offset..offset + 1,
                instructions: Vec::new(),
                identity: text,
            }),
        }
    }

    let mut rest = Statement::frame("other code");
    let mut in_prolog = true;
    for (index, instruction) in document.listing.instructions.iter().enumerate() {
        in_prolog &= instruction.il_offset.is_none();
        let statement = match instruction.il_offset {
            Some(offset) => {
                let next = statements.partition_point(|it| it.il_offsets.start <= offset);
                &mut statements[next - 1]
            }
            None if in_prolog => &mut statements[0],
            None => &mut rest,
        };
        statement.instructions.push(index);
    }
    statements.push(rest);
    statements
}
