//! A reader's place in a document: the cursor, scrolling and folds of each pane, and the selection
//! that links them.

use std::sync::Arc;

use super::scroll::{Reveal, Scroll};
use super::text;
use crate::listing::Callee;
use crate::project::ViewOptions;
use crate::view::document::{
    Changes, Document, Item, Link, Links, MethodRef, Outline, Pane, PerPane, Row, matching_step,
};
use crate::view::frame::Moment;

#[derive(Clone)]
pub(super) struct View {
    pub document: Arc<Document>,
    pub panes: PerPane<Scroll>,
    /// The pane whose cursor is the selection.
    pub focus: Pane,
    pub links: Links,
    /// What the latest save changed.
    pub changes: Arc<Changes>,
    /// The method as it was before that save.
    pub before_save: Option<Arc<Document>>,
    /// How many lines of the explanation are scrolled out of sight.
    pub explanation_top: usize,
    /// Whether the next frame must scroll the explanation to the selected instruction's part.
    pub is_selection_new: bool,
}

impl View {
    /// Opens `document` at the first IL instruction whose machine code has something to say.
    pub fn new(document: Arc<Document>, focus: Pane) -> View {
        let code = &document.outlines[Pane::Code].rows;
        let il = &document.outlines[Pane::Il].rows;
        let commented = code.iter().filter(|row| !document.comments(row.item).is_empty());
        let start = commented.filter_map(|row| row.il_offset).min();
        let start = start.or_else(|| code.iter().chain(il).find_map(|row| row.il_offset));
        let first_group = code.iter().position(|row| matches!(row.item, Item::Group(_)));

        let mut view = View {
            document,
            panes: PerPane::default(),
            focus,
            links: Links::default(),
            changes: Arc::default(),
            before_save: None,
            explanation_top: 0,
            is_selection_new: true,
        };
        view.panes[Pane::Code].top = first_group.unwrap_or(0);
        match view.document.is_code_only() {
            true => view.select(Pane::Code, view.panes[Pane::Code].top),
            false => view.select_il(start.unwrap_or(0)),
        }
        view
    }

    /// The same place in a new version of the method.
    pub fn after_save(&self, document: Arc<Document>, changes: Arc<Changes>) -> View {
        let panes = PerPane::from_fn(|pane| {
            self.panes[pane].moved(&document.outlines[pane], |row| changes.new_row(pane, row))
        });
        // Editors often write twice. The second write must not wipe the marks of the first.
        let (changes, before_save) = match changes.any {
            true => (changes, Some(self.document.clone())),
            false => (self.changes.clone(), self.before_save.clone()),
        };
        let links = Links::default();
        let mut view = View { document, panes, changes, before_save, links, ..*self };
        view.focus_on(self.focus);
        view
    }

    /// The same IL instruction or step of the frame, in the method compiled another way.
    pub fn recompiled(&self, document: Arc<Document>) -> View {
        let old = self.document.options;
        let is_other_phase = document.options.phase != old.phase;
        if is_other_phase && (ViewOptions { phase: old.phase, ..document.options }) == old {
            return self.in_other_phase(document);
        }
        let mut view = View::new(document, self.focus);
        if view.outline(Pane::Il).rows.len() == self.outline(Pane::Il).rows.len() {
            view.panes[Pane::Il] = self.panes[Pane::Il].clone();
        }
        let is_on_code = matches!(self.focus, Pane::Code | Pane::Tree);
        let step = match self.moment().filter(|_| is_on_code) {
            Some(Moment::After(at)) => {
                matching_step(&self.document.listing, at, &view.document.listing)
            }
            Some(Moment::Entry(0)) => Some(0),
            _ => None,
        };
        if let Some(row) = step.and_then(|it| view.document.instruction_row(it)) {
            view.jump_to(Pane::Code, row);
            view.focus_on(self.focus);
        } else if let Some(offset) = self.row(Pane::Il).and_then(|row| row.il_offset) {
            view.select_il(offset);
        }
        view
    }

    /// The point in the machine code that the selection stands for.
    pub fn moment(&self) -> Option<Moment> {
        let listing = &self.document.listing;
        let code = self.outline(Pane::Code);
        let instruction_in = |row: &Row| match row.item {
            Item::Instruction(at) => Some(at),
            _ => None,
        };
        if self.focus == Pane::Code && matches!(self.row(Pane::Code)?.item, Item::Group(_)) {
            let first = code.rows[self.cursor()..].iter().find_map(instruction_in)?;
            let entered = listing.stack.frames.iter().position(|it| it.start == first);
            return Some(entered.map_or(Moment::After(first), Moment::Entry));
        }
        let linked = [Link::Own, Link::Subtree, Link::User]
            .into_iter()
            .flat_map(|it| self.links.rows(Pane::Code, it));
        let mut rows =
            self.own_row(Pane::Code).into_iter().chain(linked.map(|row| &code.rows[row]));
        rows.find_map(instruction_in).map(Moment::After)
    }

    /// Only the trees differ. The selection stays on its node if that is there, or else on its IL.
    fn in_other_phase(&self, document: Arc<Document>) -> View {
        let node = self.row(Pane::Tree).and_then(|row| self.document.node(row.item));
        let row = node.and_then(|node| document.node_row(node.id));
        let mut view = View { document, changes: Arc::default(), ..self.clone() };
        view.panes[Pane::Tree] = Scroll::default();
        view.panes[Pane::Tree].top = self.panes[Pane::Tree].top;
        match (self.focus, row) {
            (Pane::Tree, Some(row)) => view.jump_to(Pane::Tree, row),
            (Pane::Tree, None) => view.select_il(node.and_then(|it| it.il_offset).unwrap_or(0)),
            (pane, _) => view.focus_on(pane),
        }
        view
    }

    pub fn outline(&self, pane: Pane) -> &Outline {
        &self.document.outlines[pane]
    }

    /// The row under the cursor of `pane`.
    pub fn row(&self, pane: Pane) -> Option<&Row> {
        self.outline(pane).rows.get(self.panes[pane].cursor)
    }

    /// The first row of `pane` that is the selection or shows it.
    pub fn own_row(&self, pane: Pane) -> Option<&Row> {
        self.row(pane).filter(|_| self.links.get(pane, self.panes[pane].cursor) == Link::Own)
    }

    pub fn cursor(&self) -> usize {
        self.panes[self.focus].cursor
    }

    /// Selects `row` of `pane`, and brings its matches into view in the other panes.
    pub fn select(&mut self, pane: Pane, row: usize) {
        let row = self.outline(pane).past_captions(row);
        self.focus = pane;
        self.links = Links::of(&self.document, pane, row);
        (self.explanation_top, self.is_selection_new) = (0, true);
        self.panes[pane].cursor = row;
        self.panes[pane].reveal = Some(Reveal::Cursor);
        for other in Pane::ALL.into_iter().filter(|&other| other != pane) {
            let outline = &self.document.outlines[other];
            let link = self.links.strongest(other, 0..outline.rows.len());
            if link == Link::None {
                continue;
            }
            let scroll = &mut self.panes[other];
            let (first, last) = {
                let mut rows = self.links.rows(other, link);
                (rows.next().unwrap_or(0), rows.next_back())
            };
            // A cursor that is on a match stays, so that going round the panes moves nothing.
            if self.links.get(other, scroll.cursor) != link {
                scroll.cursor = scroll.shown(outline, outline.past_captions(first));
            }
            let mut subtree = self.links.rows(other, Link::Subtree);
            let ends = [Some(first), last, subtree.next(), subtree.next_back()];
            let ends = || ends.into_iter().flatten();
            scroll.reveal = ends().min().zip(ends().max()).map(|(a, b)| Reveal::Matches(a, b));
        }
    }

    /// Selects a row that may be far away or folded.
    pub fn jump_to(&mut self, pane: Pane, row: usize) {
        self.panes[pane].unfold_to(&self.document.outlines[pane], row);
        self.select(pane, row);
        self.panes[pane].reveal = Some(Reveal::Matches(row, row));
    }

    /// Selects the IL instruction at `offset`, and leaves the focus where it is.
    pub fn select_il(&mut self, offset: u32) {
        let focus = self.focus;
        self.jump_to(Pane::Il, self.document.il_row(offset).unwrap_or(0));
        if self.links.strongest(focus, 0..self.outline(focus).rows.len()) != Link::None {
            let reveal = self.panes[focus].reveal;
            self.focus_on(focus);
            self.panes[focus].reveal = reveal;
        }
    }

    pub fn focus_on(&mut self, pane: Pane) {
        let pane = if self.outline(pane).rows.is_empty() { Pane::Il } else { pane };
        self.select(pane, self.panes[pane].cursor);
    }

    pub fn move_cursor(&mut self, rows: isize) {
        let (scroll, outline) = (&self.panes[self.focus], self.outline(self.focus));
        let mut row = scroll.step(outline, self.cursor(), rows);
        while rows < 0 && row > 0 && outline.is_caption(row) {
            row = scroll.step(outline, row, -1);
        }
        self.select(self.focus, row);
    }

    /// Folds or unfolds the selected row, or else folds the one that encloses it.
    pub fn toggle_fold(&mut self) {
        let Some(row) = self.row(self.focus) else { return };
        let has_children = self.outline(self.focus).has_children(self.cursor());
        if let Some(row) = if has_children { Some(self.cursor()) } else { row.parent } {
            self.panes[self.focus].toggle_fold(row);
            self.select(self.focus, row);
        }
    }

    /// Where the selected branch or call leads.
    pub fn destination(&self) -> Option<Destination> {
        // A node or a line has no targets of its own, so its code stands in.
        let pane =
            if matches!(self.focus, Pane::Tree | Pane::Source) { Pane::Code } else { self.focus };
        let targets = self.outline(pane).arrows.targets_of(self.panes[pane].cursor);
        if let Some(row) = self.own_row(pane).and(targets.min()) {
            return Some(Destination::Row(pane, row));
        }
        // A call that was inlined has no instruction, and only its IL still names the method.
        let callee_in = |pane| self.document.callee(self.own_row(pane)?.item);
        let Callee { name, key, route } = callee_in(pane).or_else(|| callee_in(Pane::Il))?.clone();
        Some(Destination::Method(MethodRef {
            name,
            key,
            load: self.document.method.load,
            stubs: route,
        }))
    }

    /// Selects the next row that matches `query`, going on through the other `panes` and round to
    /// the start. Returns whether there is one.
    pub fn find(&mut self, query: &str, panes: &[Pane], direction: Direction) -> bool {
        let rows_of = |&pane: &Pane| (0..self.outline(pane).rows.len()).map(move |row| (pane, row));
        let mut places: Vec<(Pane, usize)> = panes.iter().flat_map(rows_of).collect();
        if direction == Direction::Backward {
            // The captions of the selection would lead straight back to it.
            let is_selected = |pane, row| self.outline(pane).past_captions(row) == self.cursor();
            places.retain(|&(pane, row)| {
                pane != self.focus || row == self.cursor() || !is_selected(pane, row)
            });
            places.reverse();
        }
        if let Some(here) = places.iter().position(|&it| it == (self.focus, self.cursor())) {
            places.rotate_left(here + usize::from(direction != Direction::FromHere));
        }
        let found = places.into_iter().find(|&(pane, row)| {
            let item = self.outline(pane).rows[row].item;
            let matches = |text: &str| !text::find_all(text, query).is_empty();
            matches(&self.document.text(item))
                || self.document.reading(item).is_some_and(|reading| matches(&reading))
                || self.document.comments(item).iter().any(|comment| matches(&comment.text()))
        });
        found.inspect(|&(pane, row)| self.jump_to(pane, row)).is_some()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    /// Forward, and the selected row counts.
    FromHere,
    Forward,
    Backward,
}

pub(super) enum Destination {
    Row(Pane, usize),
    Method(MethodRef),
}
