//! Going through the lessons of the tour.

use super::App;
use crate::tui::arrangement::FrameShown;
use crate::tui::tour::Lesson;
use crate::view::document::{Pane, PerPane};

impl App {
    /// The lesson on the method that is shown, with its place in the tour.
    pub(in crate::tui) fn lesson(&self) -> Option<(usize, &Lesson)> {
        let name = &self.view.as_ref()?.document.method.name;
        let mut lessons = self.lessons.iter().enumerate();
        let latest = lessons.clone().nth(self.latest_lesson).filter(|(_, it)| it.is_about(name));
        latest.or_else(|| lessons.find(|(_, it)| it.is_about(name)))
    }

    pub(super) fn step_lesson(&mut self, step: isize) {
        let shown = self.lesson().map(|(index, _)| index).filter(|_| !self.starts_lesson);
        let next = shown.unwrap_or(self.latest_lesson).checked_add_signed(step);
        match next.filter(|&it| it < self.lessons.len()) {
            Some(next) => self.open_lesson(next),
            None if step > 0 => self.note("that was the last lesson; now try a file of your own"),
            None => self.note("this is the first lesson"),
        }
    }

    pub(super) fn open_lesson(&mut self, index: usize) {
        let lesson = &self.lessons[index];
        let position = self.methods.list.iter().position(|it| lesson.is_about(&it.name));
        self.wanted = position.and_then(|it| self.methods.get(it)).or(self.wanted.take());
        // The user's own target and system come back after a lesson that needs another.
        let own_target = self.target_before_lesson.take().unwrap_or(self.options.target);
        self.target_before_lesson = lesson.target.map(|_| own_target);
        self.options.target = lesson.target.unwrap_or(own_target);
        let own_system = self.system_before_lesson.take().unwrap_or(self.options.system);
        self.system_before_lesson = lesson.system.map(|_| own_system);
        self.options.system = lesson.system.unwrap_or(own_system);
        self.arrangement.frame =
            if lesson.shows_frame { FrameShown::Always } else { FrameShown::WhenBuilt };
        self.arrangement.spare = PerPane::from_fn(|pane| lesson.can_spare(pane));
        (self.latest_lesson, self.starts_lesson) = (index, true);
        (self.zoom, self.rival) = (None, None);
        self.request();
    }

    /// Call when a document has arrived.
    pub(super) fn go_to_lessons_start(&mut self) {
        if !std::mem::take(&mut self.starts_lesson) {
            return;
        }
        let Some(view) = &mut self.view else { return };
        if let Some(row) = self.lessons[self.latest_lesson].first_row(&view.document) {
            view.jump_to(Pane::Code, row);
        }
    }
}
