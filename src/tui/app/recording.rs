//! The code of a run: a method's versions, its hot places, and running the program to get it.

use super::App;
use crate::listing::{Compiler, Opt, Target};
use crate::project::{Versions, ViewOptions};
use crate::target::System;
use crate::view::document::Rival;

impl App {
    /// Those of the method on the screen, if it is from a file of listings or from a recording.
    pub fn versions(&self) -> Option<&Versions> {
        let index = self.methods.position(&self.view.as_ref()?.document.method)?;
        self.methods.list[index].versions.as_ref()
    }

    /// The versions to put beside the one that is shown, latest first.
    pub(super) fn other_versions(&self) -> Option<Vec<Rival>> {
        let shown = self.view.as_ref()?.document.method.key;
        let places = self.versions()?.all.iter().enumerate().filter(|(_, key)| **key != shown);
        Some(places.rev().map(|(place, _)| Rival::Version(place)).collect())
    }

    /// Goes to the hottest row of the pane or, from where this key last went, to the next.
    pub(super) fn next_hot_place(&mut self, step: isize) {
        self.close_comparison();
        let Some(view) = &mut self.view else { return };
        let document = view.document.clone();
        let Some(heat) = document.listing.heat() else {
            return self.note("there are no samples: `jitview record` takes them");
        };
        let rows = document.hot_rows(view.focus);
        if rows.is_empty() {
            return self.note("no samples fell in this pane of this version");
        }
        let here = rows.iter().position(|&row| row == view.cursor());
        let rank = match here.filter(|&it| Some(it) == self.latest_hot_place || it == 0) {
            Some(rank) => (rank as isize + step).rem_euclid(rows.len() as isize) as usize,
            None => 0,
        };
        view.jump_to(view.focus, rows[rank]);
        let samples = document.samples_in(view.focus, rows[rank]..rows[rank] + 1);
        self.latest_hot_place = Some(rank);
        self.note(format!(
            "hot place {} of {}: {samples} of {} samples; a sample may belong to the instruction before",
            rank + 1,
            rows.len(),
            heat.sum
        ));
    }

    pub(super) fn toggle_running(&mut self) {
        if self.options.runs {
            self.options.runs = false;
            self.note("the program is no longer run");
            self.request();
        } else {
            self.asks_to_run = true;
        }
    }

    /// Only the installed RyuJIT's own code can be had from a run.
    pub(super) fn begin_running(&mut self) {
        self.options = ViewOptions {
            runs: true,
            compiler: Compiler::RyuJit,
            opt: Opt::Full,
            target: Target::default(),
            system: System::HOST,
            isa: None,
            phase: None,
            ..self.options
        };
        self.request();
    }
}
