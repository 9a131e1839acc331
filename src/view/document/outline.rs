//! The rows of each pane, with their nesting and what they link to.

use rustc_hash::FxHashMap;

use super::{Arrows, PerPane};
use crate::listing::{ExcerptLine, Listing, NodeId};

/// What a row shows: an index into one of the listing's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Item {
    /// The heading over an excerpt of the source.
    Excerpt(usize),
    Source(ExcerptLine),
    Il(usize),
    Block(usize),
    Node(usize),
    Ir(usize),
    Header(usize),
    Local(usize),
    Group(usize),
    Instruction(usize),
    Data(usize),
    Footer(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub item: Item,
    pub depth: usize,
    pub parent: Option<usize>,
    /// The row after the last one that is nested in this one.
    pub end: usize,
    pub il_offset: Option<u32>,
    /// The row of the source pane where its statement in the method's own source begins.
    pub source_row: Option<usize>,
    /// Counts the statements, so that the rows of one can have a colour of their own.
    pub band: Option<usize>,
    /// For an instruction, its node's row in the tree pane.
    pub node_row: Option<usize>,
    /// For a node, the first of its own instructions.
    pub first_instruction: Option<usize>,
    /// For a node, whether the phase that is shown made or altered it.
    pub is_new_in_phase: bool,
    is_caption: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Outline {
    pub rows: Vec<Row>,
    pub arrows: Arrows,
}

impl Row {
    pub(super) fn new(item: Item, depth: usize) -> Row {
        Row {
            item,
            depth,
            parent: None,
            end: 0,
            il_offset: None,
            source_row: None,
            band: None,
            node_row: None,
            first_instruction: None,
            is_new_in_phase: false,
            is_caption: false,
        }
    }
}

impl Outline {
    /// Works out each row's parent and end from the depths. A jump is a pair of rows.
    fn new(mut rows: Vec<Row>, jumps: Vec<(usize, usize)>) -> Outline {
        let mut open: Vec<usize> = Vec::new();
        for index in 0..rows.len() {
            while let Some(closed) = open.pop_if(|last| rows[*last].depth >= rows[index].depth) {
                rows[closed].end = index;
            }
            rows[index].parent = open.last().copied();
            rows[index].end = rows.len();
            open.push(index);
        }
        Outline { rows, arrows: Arrows::new(jumps) }
    }

    pub fn has_children(&self, row: usize) -> bool {
        self.rows[row].end > row + 1
    }

    /// Whether `row` is a source line, a label or a `//!` comment over an IL instruction. It lights up with
    /// the instruction, and the cursor passes over it.
    pub fn is_caption(&self, row: usize) -> bool {
        self.rows.get(row).is_some_and(|row| row.is_caption)
    }

    /// `row`, or the instruction that it is a caption of.
    pub fn past_captions(&self, row: usize) -> usize {
        (row..).find(|&row| !self.is_caption(row)).unwrap_or(row)
    }

    /// The rows that enclose `row`, innermost first.
    pub fn ancestors(&self, row: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.rows[row].parent, |&row| self.rows[row].parent)
    }
}

pub(super) fn build(listing: &Listing, source: Vec<Row>) -> PerPane<Outline> {
    let (mut tree, node_rows) = tree(listing);
    for (index, instruction) in listing.instructions.iter().enumerate() {
        if let Some(&row) = instruction.node.and_then(|node| node_rows.get(&node)) {
            tree.rows[row].first_instruction.get_or_insert(index);
        }
    }
    for &row in listing.changed.iter().filter_map(|node| node_rows.get(node)) {
        tree.rows[row].is_new_in_phase = true;
    }
    PerPane([
        Outline::new(source, Vec::new()),
        il(listing),
        tree,
        ir(listing),
        code(listing, &node_rows),
    ])
}

fn il(listing: &Listing) -> Outline {
    let instructions = || {
        let lines = listing.il.iter().enumerate();
        lines.filter_map(|(row, line)| Some((row, line.instruction.as_ref()?)))
    };
    let row_at: FxHashMap<u32, usize> = instructions().map(|(row, it)| (it.offset, row)).collect();
    let mut jumps = Vec::new();
    for (row, instruction) in instructions() {
        jumps.extend(instruction.targets.iter().filter_map(|to| Some((row, *row_at.get(to)?))));
    }
    let rows = listing.il.iter().enumerate().map(|(index, line)| Row {
        il_offset: line.instruction.as_ref().map(|instruction| instruction.offset),
        ..Row::new(Item::Il(index), line.depth.into())
    });
    let mut rows: Vec<Row> = rows.collect();
    for row in (1..rows.len()).rev() {
        if rows[row].il_offset.is_some() && listing.il[row - 1].is_heading {
            (rows[row - 1].il_offset, rows[row - 1].is_caption) = (rows[row].il_offset, true);
        }
    }
    Outline::new(rows, jumps)
}

fn tree(listing: &Listing) -> (Outline, FxHashMap<NodeId, usize>) {
    let index_of: FxHashMap<NodeId, usize> =
        listing.nodes.iter().enumerate().map(|(index, node)| (node.id, index)).collect();
    let mut operands = vec![Vec::new(); listing.nodes.len()];
    for (index, node) in listing.nodes.iter().enumerate() {
        if let Some(&parent) = node.parent.and_then(|parent| index_of.get(&parent)) {
            operands[parent].push(index);
        }
    }

    let mut rows = Vec::new();
    let mut node_rows = FxHashMap::default();
    for (block_index, block) in listing.blocks.iter().enumerate() {
        rows.push(Row::new(Item::Block(block_index), 0));
        let roots = block.roots.iter().rev().filter_map(|root| index_of.get(root));
        let mut pending: Vec<(usize, usize)> = roots.map(|&root| (root, 1)).collect();
        while let Some((index, depth)) = pending.pop() {
            let node = &listing.nodes[index];
            node_rows.insert(node.id, rows.len());
            rows.push(Row { il_offset: node.il_offset, ..Row::new(Item::Node(index), depth) });
            pending.extend(operands[index].iter().rev().map(|&operand| (operand, depth + 1)));
        }
    }
    (Outline::new(rows, Vec::new()), node_rows)
}

fn ir(listing: &Listing) -> Outline {
    let row_at = |position: &u32| listing.ir.binary_search_by_key(position, |it| it.position).ok();
    let (mut rows, mut jumps) = (Vec::new(), Vec::new());
    for (row, line) in listing.ir.iter().enumerate() {
        rows.push(Row { il_offset: line.il_offset, ..Row::new(Item::Ir(row), 0) });
        jumps.extend(line.targets.iter().filter_map(row_at).map(|target| (row, target)));
    }
    Outline::new(rows, jumps)
}

fn code(listing: &Listing, node_rows: &FxHashMap<NodeId, usize>) -> Outline {
    // The header and the table of locals fold under the header's first line.
    let header = (0..listing.header.len()).map(|line| Row::new(Item::Header(line), line.min(1)));
    let locals = (0..listing.locals.len()).map(|local| Row::new(Item::Local(local), 1));
    let mut rows: Vec<Row> = header.chain(locals).collect();

    let mut group_rows = Vec::new();
    let mut jumps = Vec::new();
    let mut instructions = listing.instructions.iter().enumerate().peekable();
    for group in 0..listing.groups.len() {
        group_rows.push(rows.len());
        rows.push(Row::new(Item::Group(group), 0));
        while let Some((index, it)) = instructions.next_if(|(_, it)| it.group.0 as usize <= group) {
            jumps.extend(it.targets.iter().map(|target| (rows.len(), target.0 as usize)));
            rows.push(Row {
                il_offset: it.il_offset,
                node_row: it.node.and_then(|node| node_rows.get(&node).copied()),
                ..Row::new(Item::Instruction(index), 1)
            });
        }
    }
    rows.extend((0..listing.data.lines.len()).map(|line| Row::new(Item::Data(line), 0)));
    rows.extend((0..listing.footer.len()).map(|line| Row::new(Item::Footer(line), 0)));

    let jumps = jumps.into_iter().filter_map(|(row, group)| Some((row, *group_rows.get(group)?)));
    Outline::new(rows, jumps.collect())
}
