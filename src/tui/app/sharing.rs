//! Taking a listing out of the inspector: as text, as Markdown or as a page.

use super::{App, Effect};
use crate::tui::text;
use crate::view::Section;
use crate::view::document::Pane;
use crate::view::html;

impl App {
    /// The sections that stand for a pane, as it is shown now.
    fn sections_of(&self, pane: Pane) -> &'static [Section] {
        match pane {
            Pane::Il => &[Section::Il],
            Pane::Tree => &[Section::Tree],
            Pane::Ir => &[Section::Ir],
            Pane::Code if !self.display.source => &[Section::Asm],
            Pane::Code | Pane::Source => &[Section::Source],
        }
    }

    pub(super) fn copy(&mut self) {
        let Some(view) = &self.view else { return };
        let name = match view.focus {
            Pane::Source => "source with its code",
            Pane::Il => "IL",
            Pane::Tree => "trees",
            Pane::Ir => "IR",
            Pane::Code => "machine code",
        };
        let text =
            view.document.listing.to_text(self.sections_of(view.focus), self.display.comments);
        self.note(format!("copied the {name}: {}", text::count(text.lines().count(), "line")));
        self.effects.push(Effect::Copy(text));
    }

    pub(super) fn copy_markdown(&mut self) {
        let Some(view) = &self.view else { return };
        let mut sections: Vec<_> =
            self.panes().into_iter().flat_map(|it| self.sections_of(it)).copied().collect();
        sections.extend(self.shows_frame().then_some(Section::Frame));
        let text = view.document.listing.to_markdown(&sections, self.display.comments);
        self.note(format!("copied as Markdown: {}", text::count(text.lines().count(), "line")));
        self.effects.push(Effect::Copy(text));
    }

    pub(super) fn write_page(&mut self) {
        let Some(view) = &self.view else { return };
        let name = view.document.listing.name.split('(').next().unwrap_or_default();
        let words =
            name.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty());
        let words: Vec<_> = words.collect();
        let stem: String =
            words[words.len().saturating_sub(2)..].join(".").chars().take(60).collect();
        let page = html::opening(name)
            + &html::method(&view.document, self.display.comments)
            + html::CLOSING;
        self.effects
            .push(Effect::WritePage(if stem.is_empty() { "method".into() } else { stem }, page));
    }
}
