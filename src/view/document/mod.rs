//! A listing arranged in rows for the panes. It is built off the drawing thread and never changes.
//!
//! A row only points into the listing. Its text is made when it is drawn or searched, so the cost
//! of a frame does not depend on the size of the method.

mod arrows;
mod changes;
mod comparison;
mod heat;
mod homes;
mod links;
mod outline;
mod source;
mod steps;

use std::borrow::Cow;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use arrows::Arrows;
pub(crate) use changes::{Change, Changes};
pub(crate) use comparison::{Comparison, ComparisonRow, Rival};
pub(crate) use links::{Link, Links};
pub(crate) use outline::{Item, Outline, Row};
pub(crate) use steps::matching_step;

use self::source::SourceRows;
use crate::listing::{
    Callee, Comment, Finding, IlInstruction, InlineeId, Instruction, Listing, MethodKey, Node,
    NodeId, Route, Verdict, file_name,
};
use crate::project::ViewOptions;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pane {
    Source,
    Il,
    Tree,
    Ir,
    Code,
}

impl Pane {
    pub const ALL: [Pane; 5] = [Pane::Source, Pane::Il, Pane::Tree, Pane::Ir, Pane::Code];
}

/// One value for each pane.
#[derive(Clone, Debug, Default)]
pub(crate) struct PerPane<T>([T; Pane::ALL.len()]);

impl<T> PerPane<T> {
    pub fn from_fn(make: impl FnMut(Pane) -> T) -> Self {
        PerPane(Pane::ALL.map(make))
    }
}

impl<T> Index<Pane> for PerPane<T> {
    type Output = T;

    fn index(&self, pane: Pane) -> &T {
        &self.0[pane as usize]
    }
}

impl<T> IndexMut<Pane> for PerPane<T> {
    fn index_mut(&mut self, pane: Pane) -> &mut T {
        &mut self.0[pane as usize]
    }
}

/// Names a method in a way that outlasts a reload.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MethodRef {
    pub name: Arc<str>,
    pub key: MethodKey,
    /// The load of the project that `key` belongs to. In any other, the name decides.
    pub load: u64,
    /// Stands for the stubs on this way to the method, rather than for its own code.
    pub stubs: Option<Route>,
}

#[derive(Debug)]
pub(crate) struct Document {
    pub listing: Listing,
    pub method: MethodRef,
    /// What was asked for. The listing says what was made.
    pub options: ViewOptions,
    pub outlines: PerPane<Outline>,
    /// A width that most instructions fit in, so that their comments line up.
    pub instruction_width: usize,
    /// The same for readings.
    pub reading_width: usize,
    /// The digits of the IL's highest line number. Zero unless it is from IL text.
    pub line_number_width: usize,
    source_rows: SourceRows,
    /// By row. Empty unless it is from a recording.
    samples: PerPane<Vec<u64>>,
    /// By IL offset: what IL text calls it.
    labels: FxHashMap<u32, Arc<str>>,
    /// A width that most types in the table of locals fit in.
    local_type_width: usize,
    pub code_size: usize,
}

/// One of a method's findings and verdicts, which make one list.
#[derive(Clone, Copy)]
pub(crate) enum Entry<'a> {
    Finding(&'a Finding),
    Verdict(&'a Verdict),
}

/// Mnemonics are padded to this many columns.
const MNEMONIC_WIDTH: usize = 7;
const LONGEST_ALIGNED_TYPE: usize = 24;
const MEASURED_READINGS: usize = 500;

impl Document {
    pub fn new(listing: Listing, method: MethodRef, options: ViewOptions) -> Document {
        // A call spells out a signature, which no column could clear.
        let ordinary = listing.instructions.iter().filter(|it| it.referent.is_none());
        let mut widths: Vec<_> =
            ordinary.map(|it| MNEMONIC_WIDTH + 1 + it.spelling.len()).collect();
        widths.sort_unstable();
        let type_widths = listing.locals.iter().map(|it| it.ty.len());
        let readings = listing.instructions.iter().filter_map(|it| it.reading.as_ref());
        let mut reading_widths: Vec<_> =
            readings.take(MEASURED_READINGS).map(|it| it.to_string().len()).collect();
        reading_widths.sort_unstable();
        let il = || listing.il.iter().filter_map(|line| line.instruction.as_ref());
        let last_line =
            il().filter_map(|it| it.source_line).max().filter(|_| listing.source_text.is_il);
        let (source_rows, source_lines) = SourceRows::new(&listing);
        let mut outlines = outline::build(&listing, source_lines);
        source_rows.link(&listing, &mut outlines);
        let document = Document {
            samples: PerPane::default(),
            reading_width: reading_widths.get(reading_widths.len() * 4 / 5).copied().unwrap_or(0),
            line_number_width: last_line.map_or(0, |it| it.to_string().len()),
            labels: il().filter_map(|it| Some((it.offset, it.label.clone()?))).collect(),
            source_rows,
            local_type_width: type_widths
                .filter(|&it| it <= LONGEST_ALIGNED_TYPE)
                .fold(6, usize::max),
            outlines,
            instruction_width: widths.get(widths.len() * 49 / 50).copied().unwrap_or(0),
            code_size: listing.instructions.iter().map(|it| it.bytes.len()).sum(),
            listing,
            method,
            options,
        };
        Document { samples: document.sum_samples(), ..document }
    }

    /// Whether it was read from a listing's text, and so has no IL and no nodes.
    pub fn is_code_only(&self) -> bool {
        self.listing.il.is_empty() && self.listing.error.is_none()
    }

    /// What a row says, without indentation or comments.
    pub fn text(&self, item: Item) -> Cow<'_, str> {
        let listing = &self.listing;
        let remark = |text: &str| format!("{} {text}", listing.target().comment_marker()).into();
        match item {
            Item::Excerpt(index) => {
                let excerpt = &listing.source_text.excerpts[index];
                let inlinee = excerpt.inlinee.as_ref().map(|it| format!("{it}, inlined from "));
                (inlinee.unwrap_or_default() + file_name(&excerpt.file)).into()
            }
            Item::Source(line) => listing.source_text.line(line).1.into(),
            Item::Il(index) => {
                let line = &listing.il[index];
                let Some(IlInstruction { offset, opcode, targets, .. }) = &line.instruction else {
                    return Cow::from(&line.text);
                };
                let only_target = targets.first().filter(|_| *opcode != "switch");
                match only_target.and_then(|it| self.labels.get(it)) {
                    Some(label) => format!("IL_{offset:04x}: {opcode:<10} {label}").into(),
                    None => format!("IL_{offset:04x}: {}", line.text).into(),
                }
            }
            Item::Block(index) => Cow::from(&listing.blocks[index].title),
            Item::Node(index) => {
                let node = &listing.nodes[index];
                let ty = if node.ty == "void" { "" } else { node.ty };
                let parts = [node.op, ty, &node.detail].into_iter().filter(|part| !part.is_empty());
                parts.collect::<Vec<_>>().join(" ").into()
            }
            Item::Ir(index) => listing.ir[index].text().into(),
            Item::Header(index) => remark(&listing.header[index]),
            Item::Footer(index) => remark(&listing.footer[index]),
            Item::Local(index) => {
                let local = &listing.locals[index];
                let (number, role, ty, home) = (&local.number, &local.role, &local.ty, &local.home);
                let ty_width = self.local_type_width;
                let row =
                    format!("{number} {role:<5} {ty:<ty_width$} -> {home:<11} {}", local.remark);
                remark(row.trim())
            }
            Item::Group(index) => format!("{}:", listing.groups[index].label).into(),
            Item::Instruction(index) => {
                let Instruction { asm, spelling: operands, .. } = &listing.instructions[index];
                let mnemonic = &asm.mnemonic;
                match operands.is_empty() {
                    true => Cow::from(mnemonic),
                    false => format!("{mnemonic:<MNEMONIC_WIDTH$} {operands}").into(),
                }
            }
            Item::Data(index) => Cow::from(&listing.data.lines[index]),
        }
    }

    /// An instruction's reading, or a group's caption.
    pub fn reading(&self, item: Item) -> Option<String> {
        match item {
            Item::Instruction(at) => {
                Some(self.listing.instructions[at].reading.as_ref()?.to_string())
            }
            Item::Group(index) => Some(self.listing.groups[index].caption.as_ref()?.to_string()),
            _ => None,
        }
    }

    /// A sentence that names an inlinee and those that it was inlined into.
    pub fn inlining_of(&self, inlinee: Option<InlineeId>) -> Option<String> {
        // The whole names, with namespaces and signatures, would fill the screen.
        let chain = self.listing.inlinee_chain(inlinee);
        let names: Vec<_> = chain.map(|it| &*it.short_name).collect();
        (!names.is_empty()).then(|| format!("Inlined from {}.", names.join(", within ")))
    }

    /// The findings come first.
    pub fn entry(&self, index: usize) -> Option<Entry<'_>> {
        let Listing { findings, verdicts, .. } = &self.listing;
        match findings.get(index) {
            Some(finding) => Some(Entry::Finding(finding)),
            None => verdicts.get(index - findings.len()).map(Entry::Verdict),
        }
    }

    pub fn comments(&self, item: Item) -> &[Comment] {
        match item {
            Item::Node(index) => &self.listing.nodes[index].comments,
            Item::Instruction(index) => &self.listing.instructions[index].comments,
            _ => &[],
        }
    }

    pub fn il_instruction(&self, item: Item) -> Option<&IlInstruction> {
        let Item::Il(index) = item else { return None };
        self.listing.il[index].instruction.as_ref()
    }

    pub fn node(&self, item: Item) -> Option<&Node> {
        let Item::Node(index) = item else { return None };
        Some(&self.listing.nodes[index])
    }

    pub fn instruction(&self, item: Item) -> Option<&Instruction> {
        let Item::Instruction(index) = item else { return None };
        Some(&self.listing.instructions[index])
    }

    pub fn callee(&self, item: Item) -> Option<&Callee> {
        match self.instruction(item) {
            Some(instruction) => instruction.callee.as_ref(),
            None => self.il_instruction(item)?.callee.as_ref(),
        }
    }

    /// A row's text without the labels and offsets that an edit elsewhere would shift.
    fn identity(&self, item: Item) -> Cow<'_, str> {
        let listing = &self.listing;
        match item {
            Item::Il(index) => {
                let line = &listing.il[index];
                let jumps = line.instruction.as_ref().is_some_and(|it| !it.targets.is_empty());
                Cow::from(line.text.split(' ').next().filter(|_| jumps).unwrap_or(&line.text))
            }
            Item::Instruction(index) if !listing.instructions[index].targets.is_empty() => {
                Cow::from(&listing.instructions[index].asm.mnemonic)
            }
            Item::Ir(index) => {
                let line = &listing.ir[index];
                let operands = if line.targets.is_empty() { &line.operands } else { "" };
                format!("{} {operands}", line.opcode).into()
            }
            Item::Block(_) | Item::Group(_) | Item::Footer(_) => Cow::from(""),
            _ => self.text(item),
        }
    }

    /// The row of the tree pane that holds the node, or the one that does its work now.
    pub fn node_row(&self, id: NodeId) -> Option<usize> {
        let removed = self.listing.removed.iter().find(|node| node.id == id);
        let row_of = |id| {
            let mut rows = self.outlines[Pane::Tree].rows.iter();
            rows.position(|row| self.node(row.item).is_some_and(|node| node.id == id))
        };
        row_of(id).or_else(|| row_of(removed?.successor?))
    }

    /// The row of the machine code's pane that holds an instruction.
    pub fn instruction_row(&self, index: usize) -> Option<usize> {
        self.outlines[Pane::Code].rows.iter().position(|row| row.item == Item::Instruction(index))
    }

    /// The row of the IL pane that holds the instruction at `offset`.
    pub fn il_row(&self, offset: u32) -> Option<usize> {
        self.outlines[Pane::Il].rows.iter().rposition(|row| row.il_offset == Some(offset))
    }
}

/// Splits a comment's text into its label and its explanation.
pub(crate) fn split_comment(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}
