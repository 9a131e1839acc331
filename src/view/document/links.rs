//! What a selected row has to do with every other row, in all panes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Document, Item, Pane, PerPane};
use crate::listing::Compiler;

/// How a row relates to the selection, weakest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Link {
    #[default]
    None,
    /// The selection has no code, and this row does its work or uses its value.
    User,
    /// It belongs to the subtree under the selection.
    Subtree,
    /// It is the selection, seen in this pane.
    Own,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Links(PerPane<Vec<Link>>);

impl Links {
    pub fn of(document: &Document, pane: Pane, row: usize) -> Links {
        let outlines = &document.outlines;
        let mut links = Links(PerPane::from_fn(|it| vec![Link::None; outlines[it].rows.len()]));
        let Some(selected) = outlines[pane].rows.get(row) else { return links };

        if pane == Pane::Source {
            links.mark_line(document, selected.source_row.unwrap_or(row));
            links.0[pane][row] = Link::Own;
            return links;
        }
        let mut il_offsets: FxHashMap<u32, Link> = FxHashMap::default();
        il_offsets.extend(selected.il_offset.map(|offset| (offset, Link::Own)));
        links.mark_nodes(document, pane, row);
        for (node, &link) in outlines[Pane::Tree].rows.iter().zip(&links.0[Pane::Tree]) {
            if let Some(offset) = node.il_offset.filter(|_| link > Link::User) {
                let known = il_offsets.entry(offset).or_default();
                *known = link.max(*known);
            }
        }

        let of_offset = |offset: Option<u32>| il_offsets.get(&offset?).copied();
        for other in [Pane::Il, Pane::Ir, Pane::Code] {
            for (index, row) in outlines[other].rows.iter().enumerate() {
                links.0[other][index] = match row.node_row {
                    Some(node) => links.0[Pane::Tree][node],
                    None => of_offset(row.il_offset).unwrap_or_default(),
                };
            }
        }
        if let Item::Local(local) = selected.item
            && document.listing.compiler == Compiler::RyuJit
        {
            links.mark_homes(document, local);
        }
        links.0[pane][row] = Link::Own;
        links.mark_source(document);
        links
    }

    /// What a line of the source became. A call's line also has the code that was inlined there.
    fn mark_line(&mut self, document: &Document, line: usize) {
        let outlines = &document.outlines;
        for pane in [Pane::Source, Pane::Il, Pane::Tree, Pane::Ir] {
            let rows = outlines[pane].rows.iter().zip(&mut self.0[pane]);
            rows.filter(|(row, _)| row.source_row == Some(line))
                .for_each(|(_, it)| *it = Link::Own);
        }
        let mut calls = FxHashSet::default();
        for (index, row) in outlines[Pane::Code].rows.iter().enumerate() {
            let Some(depth) = document.source_rows_of(row.item).iter().position(|&it| it == line)
            else {
                continue;
            };
            let link = if depth == 0 { Link::Own } else { Link::Subtree };
            self.0[Pane::Code][index] = link;
            row.node_row.into_iter().for_each(|node| self.0[Pane::Tree][node] = link);
            calls.extend(row.il_offset);
        }
        // An inlinee's line has no IL here but the call.
        for (row, link) in outlines[Pane::Il].rows.iter().zip(&mut self.0[Pane::Il]) {
            if row.il_offset.is_some_and(|it| calls.contains(&it)) {
                *link = Link::User.max(*link);
            }
        }
    }

    /// The lines that the other panes' marked rows come from.
    fn mark_source(&mut self, document: &Document) {
        let mut lines = FxHashMap::<usize, Link>::default();
        for pane in [Pane::Il, Pane::Code] {
            let rows = document.outlines[pane].rows.iter().zip(&self.0[pane]);
            for (row, &link) in rows.filter(|(_, link)| **link > Link::User) {
                for &line in document.source_rows_of(row.item).iter().chain(&row.source_row) {
                    let known = lines.entry(line).or_default();
                    *known = link.max(*known);
                }
            }
        }
        for (row, link) in
            document.outlines[Pane::Source].rows.iter().zip(&mut self.0[Pane::Source])
        {
            *link = row.source_row.and_then(|it| lines.get(&it)).copied().unwrap_or_default();
        }
    }

    /// RyuJIT does not say which instructions use a variable, only where it has a home.
    fn mark_homes(&mut self, document: &Document, local: usize) {
        let homes: Vec<_> = document.reported_homes(local).collect();
        for (row, link) in document.outlines[Pane::Code].rows.iter().zip(&mut self.0[Pane::Code]) {
            let offset = document.instruction(row.item).and_then(|it| it.offset);
            let is_at_home = offset.is_some_and(|at| homes.iter().any(|it| it.range.contains(&at)));
            *link = if is_at_home { Link::Subtree } else { Link::None };
        }
    }

    /// Marks the tree pane, from which the other panes take their links.
    fn mark_nodes(&mut self, document: &Document, pane: Pane, row: usize) {
        let tree = &document.outlines[Pane::Tree];
        let rows = &document.outlines[pane].rows;
        let selected = &rows[row];
        let marks = &mut self.0[Pane::Tree];
        let nodes_where = |wanted: &dyn Fn(usize) -> bool| -> Vec<usize> {
            (0..tree.rows.len()).filter(|&node| wanted(node)).collect()
        };

        if let Some(node) = selected.node_row {
            marks[node] = Link::Own;
            return;
        }
        let own = match selected.item {
            Item::Block(_) | Item::Node(_) => vec![row],
            Item::Group(_) => {
                let nodes = rows[row..selected.end].iter().filter_map(|row| row.node_row);
                return nodes.for_each(|node| marks[node] = Link::Subtree);
            }
            Item::Local(index) => {
                let Some(number) = document.number_in_trees(index) else { return };
                nodes_where(&|node| {
                    let node = document.node(tree.rows[node].item);
                    node.is_some_and(|node| node.detail.split(' ').next() == Some(&number))
                })
            }
            _ if selected.il_offset.is_some() => {
                nodes_where(&|node| tree.rows[node].il_offset == selected.il_offset)
            }
            _ => {
                let inside = rows[row..selected.end].iter().filter_map(|row| row.il_offset);
                let Some((first, last)) = inside.clone().min().zip(inside.max()) else { return };
                let is_inside = |offset| (first..=last).contains(&offset);
                let nodes = nodes_where(&|node| tree.rows[node].il_offset.is_some_and(is_inside));
                return nodes.into_iter().for_each(|node| marks[node] = Link::Subtree);
            }
        };

        let mut covered = 0;
        for &node in &own {
            let end = tree.rows[node].end;
            if end > covered {
                marks[node..end].fill(Link::Subtree);
                covered = end;
            }
            marks[node] = Link::Own;
        }

        let has_code = |&node: &usize| {
            document.node(tree.rows[node].item).is_some_and(|n| n.no_code.is_none())
        };
        if own.iter().any(has_code) {
            return;
        }
        let start = own.first().copied().or_else(|| successor(document, selected.il_offset?));
        let Some(start) = start else { return };
        let user = std::iter::once(start).chain(tree.ancestors(start)).find(has_code);
        for node in [start].into_iter().chain(user) {
            marks[node] = marks[node].max(Link::User);
        }
    }

    pub fn get(&self, pane: Pane, row: usize) -> Link {
        self.0[pane].get(row).copied().unwrap_or_default()
    }

    /// The rows of `pane` that have exactly this link.
    pub fn rows(&self, pane: Pane, link: Link) -> impl DoubleEndedIterator<Item = usize> {
        let rows = self.0[pane].iter().enumerate();
        rows.filter(move |(_, it)| **it == link).map(|(row, _)| row)
    }

    pub fn strongest(&self, pane: Pane, rows: std::ops::Range<usize>) -> Link {
        self.0[pane][rows].iter().copied().max().unwrap_or_default()
    }
}

/// The tree row of the node that took over from one removed at `il_offset`.
fn successor(document: &Document, il_offset: u32) -> Option<usize> {
    let mut removed = document.listing.removed.iter().filter(|it| it.il_offset == Some(il_offset));
    removed.find_map(|node| document.node_row(node.successor?))
}
