//! What a save changed in a method: which rows are new, and where each old row went.

use std::borrow::Cow;
use std::time::Duration;

use similar::{DiffOp, DiffTag};

use super::{Document, Pane, PerPane};
use crate::view::edits::edits;

/// After this long the comparison settles for a coarser answer.
const PATIENCE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Added,
    Altered,
    /// Rows were removed just above this one.
    AfterRemoval,
}

#[derive(Debug, Default)]
pub(crate) struct Changes {
    marks: PerPane<Vec<Option<Change>>>,
    new_rows: PerPane<Vec<usize>>,
    /// Whether any row of any pane differs.
    pub any: bool,
}

impl Changes {
    pub fn between(old: &Document, new: &Document) -> Changes {
        let mut changes = Changes::default();
        for pane in Pane::ALL {
            let (before, after) = (identities(old, pane), identities(new, pane));
            let marks = &mut changes.marks[pane];
            marks.resize(after.len(), None);
            for step in diff(&before, &after) {
                let (tag, from, to) = step.as_tag_tuple();
                let last = to.end.saturating_sub(1).max(to.start);
                changes.new_rows[pane].extend((0..from.len()).map(|n| (to.start + n).min(last)));
                changes.any |= tag != DiffTag::Equal;
                match tag {
                    DiffTag::Equal => {}
                    DiffTag::Insert => marks[to].fill(Some(Change::Added)),
                    DiffTag::Replace => marks[to].fill(Some(Change::Altered)),
                    DiffTag::Delete => {
                        if let Some(mark) = marks.get_mut(to.start) {
                            *mark = Some(Change::AfterRemoval);
                        }
                    }
                }
            }
        }
        changes
    }

    pub fn mark(&self, pane: Pane, row: usize) -> Option<Change> {
        self.marks[pane].get(row).copied().flatten()
    }

    /// The row that `old_row` became, or the one that took its place.
    pub fn new_row(&self, pane: Pane, old_row: usize) -> usize {
        let row = self.new_rows[pane].get(old_row).copied().unwrap_or(0);
        row.min(self.marks[pane].len().saturating_sub(1))
    }
}

/// The edits that turn `before` into `after`.
pub(super) fn diff(before: &[Cow<str>], after: &[Cow<str>]) -> Vec<DiffOp> {
    edits(before, after, PATIENCE)
}

fn identities(document: &Document, pane: Pane) -> Vec<Cow<'_, str>> {
    document.outlines[pane].rows.iter().map(|row| document.identity(row.item)).collect()
}
