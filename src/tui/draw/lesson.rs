//! The text of a lesson, above the panes.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Canvas;
use super::layout::{take_left, take_right, take_top};
use crate::tui::app::App;
use crate::tui::keys::Action;
use crate::tui::text;

/// Prose is hard to read in longer lines.
const MEASURE: usize = 150;
/// Around a key or a piece of code, which stand out.
const KEY_MARK: char = '`';

impl Canvas<'_> {
    /// Takes the rows that it needs from the top of `body`.
    pub(super) fn lesson(&mut self, body: &mut Rect, app: &App) {
        let Some((index, lesson)) = app.lesson().filter(|_| app.run.is_none()) else { return };
        let theme = self.theme;
        let mut words = lesson.text.clone();
        for binding in &self.keymap.bindings {
            let key = binding.keys.first().map_or("no key".into(), ToString::to_string);
            words = words
                .replace(&format!("{{{}}}", binding.name), &format!("{KEY_MARK}{key}{KEY_MARK}"));
        }
        let lines = text::wrap(&words, usize::from(body.width).saturating_sub(2).min(MEASURE));
        let mut area = take_top(body, (lines.len() as u16 + 1).min(body.height / 3));
        if area.is_empty() {
            return;
        }
        let mut rule = Rect { height: 1, ..area };
        let place = Span::styled(format!("{}/{}", index + 1, app.lessons.len()), theme.faint);
        self.heading(&mut area, Span::styled(lesson.title.as_str(), theme.accent), place.into());
        if app.search.is_empty() && index + 1 < app.lessons.len() {
            take_right(&mut rule, 1);
            self.hints_at_right(rule, &[(Action::NextMatch, "next lesson")], theme.text);
        }
        take_left(&mut area, 1);
        let styled = |line: &String| {
            let styles = [Style::new(), theme.accent].into_iter().cycle();
            let pieces = line.split(KEY_MARK).zip(styles);
            pieces.map(|(piece, style)| Span::styled(piece.to_owned(), style)).collect::<Line>()
        };
        text::put_lines(self.buffer, area, lines.iter().map(styled));
    }
}
