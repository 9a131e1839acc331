//! Breakpoints that stay on their instruction when a save moves it.

use std::sync::Arc;

use crate::debug::Breakpoint;
use crate::view::document::{Changes, Document, MethodRef, Pane};

/// For each method that has any: the version that they were set in, and their IL offsets.
#[derive(Clone, Default)]
pub(in crate::tui) struct Breakpoints(Vec<(Arc<Document>, Vec<u32>)>);

impl Breakpoints {
    pub fn toggle(&mut self, document: &Arc<Document>, offset: u32) {
        match self.0.iter_mut().find(|(it, _)| it.method.name == document.method.name) {
            Some((_, offsets)) if offsets.contains(&offset) => offsets.retain(|&it| it != offset),
            Some((_, offsets)) => offsets.push(offset),
            None => self.0.push((document.clone(), vec![offset])),
        }
        self.0.retain(|(_, offsets)| !offsets.is_empty());
    }

    pub fn offsets_in(&self, method: &MethodRef) -> &[u32] {
        let found = self.0.iter().find(|(it, _)| it.method.name == method.name);
        found.map_or(&[], |(_, offsets)| offsets)
    }

    pub fn for_program(&self) -> Vec<Breakpoint> {
        let mut all = Vec::new();
        for (document, offsets) in &self.0 {
            let method = || document.method.name.to_string();
            all.extend(offsets.iter().map(|&il_offset| Breakpoint {
                method: method(),
                il_offset,
                condition: None,
            }));
        }
        all
    }

    /// Moves each to the same instruction in the version that `newer` gives, if it gives one.
    pub fn carry_over(&mut self, newer: impl Fn(&MethodRef) -> Option<Arc<Document>>) {
        for (old, offsets) in &mut self.0 {
            let Some(new) = newer(&old.method) else { continue };
            let changes = Changes::between(old, &new);
            let rows = &new.outlines[Pane::Il].rows;
            let moved = |&offset: &u32| {
                let row = changes.new_row(Pane::Il, old.il_row(offset)?);
                rows[row..].iter().find_map(|row| row.il_offset)
            };
            *offsets = offsets.iter().filter_map(moved).collect();
            *old = new;
        }
    }
}
