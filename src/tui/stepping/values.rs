//! The user's place in the tree of values, which lasts as the rows change under it.

use crate::debug::{Fold, Path, Question, Root, Value};

pub(in crate::tui) fn is_stacked(value: &Value) -> bool {
    matches!(value.path.root, Root::Stack(_))
}

#[derive(Default)]
pub(in crate::tui) struct Cursor {
    path: Option<Path>,
    /// The first row in the window of the stack, and in that of the variables.
    pub tops: [usize; 2],
}

impl Cursor {
    /// The selected row: that of the path or of what encloses it, or else the first variable.
    pub fn row(&self, values: &[Value]) -> Option<usize> {
        let mut outward = std::iter::successors(self.path.clone(), |path| Some(path.parent()?.0));
        let found = outward.find_map(|path| values.iter().position(|value| value.path == path));
        let first_variable = || values.iter().position(|value| !is_stacked(value));
        found.or_else(first_variable).or((!values.is_empty()).then_some(0))
    }

    pub fn select(&mut self, path: Path) {
        self.path = Some(path);
    }

    /// Returns what to ask for, if the row stands for members that are not listed yet.
    pub fn select_row(&mut self, value: &Value) -> Option<Question> {
        self.select(value.path.clone());
        let (parent, number) = value.path.parent().filter(|_| value.fold == Fold::Unlisted)?;
        Some(Question::Open(parent, number))
    }

    /// Keeps the selection on its line of the screen when the rows above it come and go.
    pub fn carry_over(&mut self, old: &[Value], new: &[Value]) {
        let place = |values: &[Value]| {
            let row = self.row(values)?;
            let stacked = values.iter().take_while(|value| is_stacked(value)).count();
            Some((values[row].path.clone(), row.checked_sub(stacked)?))
        };
        if let Some(((was, old_row), (is, new_row))) = place(old).zip(place(new)) {
            let top = &mut self.tops[1];
            *top = if was == is { (*top + new_row).saturating_sub(old_row) } else { *top };
        }
    }
}
