//! Which panes show, and which has the focus.

use super::App;
use crate::listing::Part;
use crate::tui::arrangement::FrameShown;
use crate::view::document::Pane;
use crate::view::frame::Moment;

impl App {
    /// Those that the method has, in the order that the focus visits them.
    fn available_panes(&self) -> Vec<Pane> {
        let document = self.view.as_ref().map(|view| &view.document);
        if document.is_some_and(|it| it.is_code_only()) {
            return vec![Pane::Code];
        }
        let source = document.is_some_and(|it| it.has_source()).then_some(Pane::Source);
        source.into_iter().chain([Pane::Il, self.middle_pane, Pane::Code]).collect()
    }

    /// Those of them that are not hidden.
    pub(in crate::tui) fn panes(&self) -> Vec<Pane> {
        let focus = self.view.as_ref().map(|view| view.focus);
        let mut panes = self.available_panes();
        panes.retain(|&pane| Some(pane) == focus || !self.arrangement.hidden[pane]);
        panes
    }

    pub(super) fn move_focus(&mut self, step: isize) {
        let mut panes = self.panes();
        self.with_view(|view| {
            panes.retain(|&pane| pane == view.focus || !view.outline(pane).rows.is_empty());
            let index = panes.iter().position(|&pane| pane == view.focus).unwrap_or(0) as isize;
            view.focus_on(panes[(index + step).rem_euclid(panes.len() as isize) as usize]);
        });
    }

    pub(super) fn swap_middle_pane(&mut self) {
        let old = self.middle_pane;
        self.middle_pane = if old == Pane::Tree { Pane::Ir } else { Pane::Tree };
        self.arrangement.prefers_trees = true;
        if let Some(view) = self.view.as_mut().filter(|view| view.focus == old) {
            view.focus_on(self.middle_pane);
        }
    }

    pub(super) fn toggle_pane(&mut self, pane: Pane) {
        if !self.available_panes().contains(&pane) {
            return self.note(match pane {
                Pane::Source => "there is no source to show: that needs C#, or a PDB and its files",
                _ => "that needs IL, and this is only a listing",
            });
        }
        let is_shown = self.panes().contains(&pane);
        if is_shown && self.view.as_ref().is_some_and(|view| view.focus == pane) {
            self.move_focus(1);
            if self.view.as_ref().is_some_and(|view| view.focus == pane) {
                return self.note("the last pane stays");
            }
        }
        self.arrangement.hidden[pane] = is_shown;
        self.arrangement.spare[pane] = false;
    }

    pub(super) fn grow_pane(&mut self, steps: i32) {
        if let Some(view) = &self.view {
            self.arrangement.grow(view.focus, steps);
        }
    }

    /// Call after any event, since many move the focus.
    pub(super) fn keep_focus_in_sight(&mut self) {
        match self.view.as_ref().map(|view| view.focus) {
            Some(Pane::Source) => self.arrangement.prefers_trees = false,
            Some(Pane::Tree | Pane::Ir) => self.arrangement.prefers_trees = true,
            _ => {}
        }
    }

    /// The key turns it on or off, and a second press leaves it to itself again.
    pub(super) fn toggle_frame(&mut self) {
        let was_shown = self.shows_frame();
        self.arrangement.frame = FrameShown::WhenBuilt;
        if self.shows_frame() == was_shown {
            self.arrangement.frame = if was_shown { FrameShown::Never } else { FrameShown::Always };
        }
    }

    pub(in crate::tui) fn shows_frame(&self) -> bool {
        let Some(view) = &self.view else { return false };
        let listing = &view.document.listing;
        match self.arrangement.frame {
            FrameShown::Always => true,
            FrameShown::Never => false,
            // A `ret` of the IL has an epilog too, but whoever reads the IL did not come for that.
            FrameShown::WhenBuilt if !matches!(view.focus, Pane::Code | Pane::Tree) => false,
            FrameShown::WhenBuilt => match view.moment() {
                Some(Moment::After(at)) => listing.instructions[at].part != Part::Body,
                moment => matches!(moment, Some(Moment::Entry(_))),
            },
        }
    }
}
