//! Breakpoints that stay on their instruction when a save moves it.

use std::sync::Arc;

use crate::debug::{Breakpoint, Mistake};
use crate::view::document::{Changes, Document, MethodRef, Pane};

#[derive(Clone)]
struct Point {
    /// The version of the method that `offset` is in.
    document: Arc<Document>,
    offset: u32,
    condition: Option<String>,
}

#[derive(Clone, Default)]
pub(in crate::tui) struct Breakpoints {
    points: Vec<Point>,
    /// One whose condition has yet to be checked against its method, which takes the project.
    proposed: Option<Point>,
    verdict: Option<Result<(), Mistake>>,
}

impl Point {
    fn is_at(&self, method: &MethodRef, offset: u32) -> bool {
        self.offset == offset && self.document.method.name == method.name
    }
}

impl Breakpoints {
    /// Clears those at any of these offsets or, if there are none, sets one at the first.
    pub fn toggle(&mut self, document: &Arc<Document>, offsets: &[u32]) {
        let count = self.points.len();
        self.points.retain(|point| !offsets.iter().any(|&it| point.is_at(&document.method, it)));
        if let Some(&offset) = offsets.first().filter(|_| self.points.len() == count) {
            self.points.push(Point { document: document.clone(), offset, condition: None });
        }
    }

    /// The first that is at one of these offsets, with its condition.
    pub fn among(&self, method: &MethodRef, offsets: &[u32]) -> Option<(u32, Option<&str>)> {
        let is_among = |point: &&Point| offsets.iter().any(|&offset| point.is_at(method, offset));
        self.points.iter().find(is_among).map(|point| (point.offset, point.condition.as_deref()))
    }

    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    pub fn for_program(&self) -> Vec<Breakpoint> {
        let breakpoint = |point: &Point| Breakpoint {
            method: point.document.method.name.to_string(),
            il_offset: point.offset,
            condition: point.condition.clone(),
        };
        self.points.iter().map(breakpoint).collect()
    }

    /// It is set, in place of any other there, only once [`Self::check`] has passed it.
    pub fn propose(&mut self, document: &Arc<Document>, offset: u32, condition: &str) {
        let condition = Some(condition.trim().to_owned()).filter(|text| !text.is_empty());
        self.proposed = Some(Point { document: document.clone(), offset, condition });
    }

    pub fn has_proposal(&self) -> bool {
        self.proposed.is_some()
    }

    pub fn check(&mut self, check: impl FnOnce(&MethodRef, &str) -> Result<(), Mistake>) {
        let Some(point) = self.proposed.take() else { return };
        let method = &point.document.method;
        let verdict = point.condition.as_ref().map_or(Ok(()), |text| check(method, text));
        if verdict.is_ok() {
            self.points.retain(|other| !other.is_at(method, point.offset));
            self.points.push(point);
        }
        self.verdict = Some(verdict);
    }

    /// What came of the proposal. One that the loader could not check is dropped.
    pub fn take_verdict(&mut self) -> Option<Result<(), Mistake>> {
        self.proposed = None;
        self.verdict.take()
    }

    /// Moves each to the same instruction in the version that `newer` gives, if it gives one.
    pub fn carry_over(&mut self, newer: impl Fn(&MethodRef) -> Option<Arc<Document>>) {
        self.points.sort_by(|a, b| a.document.method.name.cmp(&b.document.method.name));
        let mut moved = Vec::new();
        for points in self.points.chunk_by(|a, b| a.document.method == b.document.method) {
            let old = &points[0].document;
            let Some(new) = newer(&old.method) else {
                moved.extend_from_slice(points);
                continue;
            };
            let (changes, rows) = (Changes::between(old, &new), &new.outlines[Pane::Il].rows);
            moved.extend(points.iter().filter_map(|point| {
                let row = changes.new_row(Pane::Il, old.il_row(point.offset)?);
                let offset = rows[row..].iter().find_map(|row| row.il_offset)?;
                Some(Point { document: new.clone(), offset, condition: point.condition.clone() })
            }));
        }
        self.points = moved;
    }
}
