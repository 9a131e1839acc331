//! One pane's cursor, folds and window. Rows may take several lines, and only the rows near the
//! window are ever measured.

use std::collections::BTreeSet;

use crate::view::document::Outline;

#[derive(Clone, Debug, Default)]
pub(super) struct Scroll {
    pub cursor: usize,
    /// The first row in the window.
    pub top: usize,
    /// How many columns are scrolled out to the left.
    pub left: usize,
    /// What the next frame must bring into the window. Only a frame knows how much fits.
    pub reveal: Option<Reveal>,
    folded: BTreeSet<usize>,
    /// How many the window had in the latest frame.
    lines: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Reveal {
    Cursor,
    /// The cursor, and as much as fits from the first of these rows to the last.
    Matches(usize, usize),
}

impl Scroll {
    pub fn is_folded(&self, row: usize) -> bool {
        self.folded.contains(&row)
    }

    pub fn toggle_fold(&mut self, row: usize) {
        if !self.folded.remove(&row) {
            self.folded.insert(row);
        }
    }

    pub fn unfold_to(&mut self, outline: &Outline, row: usize) {
        self.folded.retain(|&fold| !(fold < row && row < outline.rows[fold].end));
    }

    /// `row`, or the fold that hides it.
    pub fn shown(&self, outline: &Outline, row: usize) -> usize {
        self.folded.range(..row).copied().find(|&fold| row < outline.rows[fold].end).unwrap_or(row)
    }

    /// The row on screen after `row`, or the number of rows.
    pub fn after(&self, outline: &Outline, row: usize) -> usize {
        if self.is_folded(row) { outline.rows[row].end } else { row + 1 }
    }

    /// The rows on screen from `row` down.
    pub fn downward(&self, outline: &Outline, row: usize) -> impl Iterator<Item = usize> {
        let exists = |row: &usize| *row < outline.rows.len();
        let next = move |&row: &usize| Some(self.after(outline, row)).filter(exists);
        std::iter::successors(Some(row).filter(exists), next)
    }

    /// The rows on screen above `row`, nearest first.
    fn above(&self, outline: &Outline, row: usize) -> impl Iterator<Item = usize> {
        let previous = |&row: &usize| Some(self.shown(outline, row.checked_sub(1)?));
        std::iter::successors(Some(row), previous).skip(1)
    }

    /// The row that is `rows` below `row` on screen, stopping at either end.
    pub fn step(&self, outline: &Outline, row: usize, rows: isize) -> usize {
        let reached = match rows {
            ..0 => self.above(outline, row).take(rows.unsigned_abs()).last(),
            _ => self.downward(outline, row).skip(1).take(rows.unsigned_abs()).last(),
        };
        reached.unwrap_or(row)
    }

    /// This place, in an outline whose rows have moved.
    pub fn moved(&self, outline: &Outline, new_row: impl Fn(usize) -> usize) -> Scroll {
        let folded = self.folded.iter().map(|&row| new_row(row));
        let folded = folded.filter(|&row| row < outline.rows.len() && outline.has_children(row));
        let mut moved = Scroll { folded: folded.collect(), top: new_row(self.top), ..*self };
        moved.cursor = moved.shown(outline, new_row(self.cursor));
        moved
    }

    /// Places a window of `lines` lines, given the lines that each row takes.
    pub fn settle(&mut self, outline: &Outline, lines: usize, height: impl Fn(usize) -> usize) {
        let was_larger = std::mem::replace(&mut self.lines, lines) > lines;
        let reveal = self.reveal.take().or(was_larger.then_some(Reveal::Cursor));
        if outline.rows.is_empty() {
            return;
        }
        // The highest top that leaves at most `room` lines above `row`.
        let top_with = |room: usize, row: usize| {
            let mut used = 0;
            let fits = |&above: &usize| {
                used += height(above);
                used <= room
            };
            self.above(outline, row).take_while(fits).last().unwrap_or(row)
        };
        let margin = (lines / 5).min(3);
        let keep_in_view = |top: usize, row: usize, margin: usize| {
            // A pane that was not drawn may still have rows of an earlier document to reveal.
            let row = self.shown(outline, row.min(outline.rows.len() - 1));
            let lowest = top_with(lines.saturating_sub(margin + height(row)), row);
            top.max(lowest).min(top_with(margin, row))
        };

        let mut top = self.shown(outline, self.top);
        if let Some(Reveal::Matches(first, last)) = reveal {
            top = keep_in_view(keep_in_view(top, last, margin), first, margin);
        }
        if reveal.is_some() {
            top = keep_in_view(top, self.cursor, margin);
        }
        let last_top = top_with(lines, outline.rows.len());
        self.top = top.min(last_top).min(self.shown(outline, outline.rows.len() - 1));
    }
}
