//! Looking into the optimiser: the trees after each phase, its verdicts, and the findings.

use super::{App, Overlay};
use crate::listing::{Compiler, Listing, Phase};
use crate::view::document::{Entry, Item, Pane};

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
        let Listing { findings, verdicts, .. } = &view.document.listing;
        if findings.is_empty() && verdicts.is_empty() {
            return self.note("this method has no findings, and the optimiser no verdicts on it");
        }
        let cursor = if findings.is_empty() {
            let here = view.row(Pane::Il).and_then(|row| row.il_offset);
            verdicts.iter().position(|it| it.il_offset == here)
        } else {
            let here = view.row(view.focus).map(|row| row.item);
            findings.iter().position(|it| Some(Item::Instruction(it.instruction)) == here)
        };
        self.overlay = Some(Overlay::Verdicts { cursor: cursor.unwrap_or(0) });
    }

    /// Selects the instruction of a finding, or the node of a verdict, or else its IL.
    pub(super) fn go_to_entry(&mut self, index: usize) {
        self.overlay = None;
        let Some(document) = self.view.as_ref().map(|view| view.document.clone()) else { return };
        let place = match document.entry(index) {
            Some(Entry::Finding(finding)) => {
                document.instruction_row(finding.instruction).map(|row| (Pane::Code, row))
            }
            Some(Entry::Verdict(verdict)) => {
                let node = verdict.node.and_then(|node| document.node_row(node));
                let il = verdict.il_offset.and_then(|offset| document.il_row(offset));
                node.map(|row| (Pane::Tree, row)).or(il.map(|row| (Pane::Il, row)))
            }
            None => return,
        };
        let Some((pane, row)) = place else { return self.note("it is about the whole method") };
        self.close_comparison();
        if pane == Pane::Tree {
            self.show_trees();
        }
        self.remember_place();
        self.with_view(|view| view.jump_to(pane, row));
    }

    fn show_trees(&mut self) {
        if self.middle_pane != Pane::Tree {
            self.swap_middle_pane();
        }
    }
}
