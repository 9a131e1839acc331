//! Looking into the optimiser: the trees after each phase, and its verdicts.

use super::{App, Overlay};
use crate::listing::{Compiler, Phase};
use crate::view::document::Pane;

impl App {
    pub(super) fn step_phase(&mut self, step: isize) {
        let Some(view) = &self.view else { return };
        let listing = &view.document.listing;
        if listing.compiler != Compiler::Builtin {
            return self.note("only the built-in compiler shows its phases");
        }
        let phases = Phase::all(listing.opt);
        let last = phases.len() - 1;
        let current = phases.iter().position(|&phase| Some(phase) == self.options.phase);
        // Past the last phase come the same trees without the marks of what it changed.
        let next = current.unwrap_or(last).saturating_add_signed(step);
        self.options.phase = phases.get(next).copied();
        self.show_trees();
        self.request();
    }

    pub(super) fn open_verdicts(&mut self) {
        let Some(view) = &self.view else { return };
        let verdicts = &view.document.listing.verdicts;
        if verdicts.is_empty() {
            return self.note("the optimiser has no verdicts on this method");
        }
        let here = view.row(Pane::Il).and_then(|row| row.il_offset);
        let cursor = verdicts.iter().position(|it| it.il_offset == here).unwrap_or(0);
        self.overlay = Some(Overlay::Verdicts { cursor });
    }

    /// Selects the node of a verdict, or else its IL.
    pub(super) fn go_to_verdict(&mut self, index: usize) {
        self.overlay = None;
        let Some(document) = self.view.as_ref().map(|view| view.document.clone()) else { return };
        let Some(verdict) = document.listing.verdicts.get(index) else { return };
        let node = verdict.node.and_then(|node| document.node_row(node));
        let il = verdict.il_offset.and_then(|offset| document.il_row(offset));
        let place = node.map(|row| (Pane::Tree, row)).or(il.map(|row| (Pane::Il, row)));
        let Some((pane, row)) = place else { return self.note("it is about the whole method") };
        self.close_comparison();
        self.show_trees();
        self.remember_place();
        self.with_view(|view| view.jump_to(pane, row));
    }

    fn show_trees(&mut self) {
        if self.middle_pane != Pane::Tree {
            self.swap_middle_pane();
        }
    }
}
