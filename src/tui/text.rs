//! Text as the terminal shows it: escaped, measured in columns, cut to fit, wrapped and searched.

use std::borrow::Cow;
use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

pub(super) use crate::printable::{printable, width};

pub(super) fn line_width(line: &Line) -> usize {
    line.spans.iter().map(|span| width(&span.content)).sum()
}

/// Adds spaces up to `column`, and at least one.
pub(super) fn pad_to(line: &mut Line, column: usize) {
    line.push_span(" ".repeat(column.saturating_sub(line_width(line)).max(1)));
}

/// Escapes `line`, drops its first `skip` columns, and ends it with `…` if it exceeds `columns`.
pub(super) fn clip(line: &Line, skip: usize, columns: usize) -> Line<'static> {
    let is_cut = line_width(line) > skip + columns;
    let end = (skip + columns).saturating_sub(usize::from(is_cut));
    let mut clipped = Line::default();
    let mut column = 0;
    for span in &line.spans {
        let escaped = Span::raw(printable(&span.content));
        let mut kept = String::new();
        for grapheme in escaped.styled_graphemes(Style::new()) {
            let start = column;
            column += grapheme.symbol.width();
            if column > end {
                kept.extend(std::iter::repeat_n(' ', end.saturating_sub(start.max(skip))));
                kept.extend((columns > 0).then_some('…'));
                clipped.push_span(Span::styled(kept, span.style));
                return clipped;
            } else if start >= skip {
                kept.push_str(grapheme.symbol);
            } else if column > skip {
                kept.push(' '); // the right half of a wide character
            }
        }
        clipped.push_span(Span::styled(kept, span.style));
    }
    clipped
}

/// Draws `line` on the first row of `area`, and returns the columns that it took.
pub(super) fn put(buffer: &mut Buffer, area: Rect, line: &Line) -> u16 {
    if area.is_empty() {
        return 0;
    }
    let (end, _) = buffer.set_line(area.x, area.y, &clip(line, 0, area.width.into()), area.width);
    end - area.x
}

/// Draws `line` against the right edge of `area`, and returns what is left of `area`.
pub(super) fn put_right(buffer: &mut Buffer, area: Rect, line: &Line) -> Rect {
    let width = line_width(line).min(area.width.into()) as u16;
    put(buffer, Rect { x: area.right() - width, width, ..area }, line);
    Rect { width: area.width - width, ..area }
}

/// Draws one line on each row of `area`.
pub(super) fn put_lines<'a>(
    buffer: &mut Buffer,
    area: Rect,
    lines: impl IntoIterator<Item = Line<'a>>,
) {
    for (row, line) in area.rows().zip(lines) {
        put(buffer, row, &line);
    }
}

/// Breaks each line of `text` into lines of at most `columns`.
pub(super) fn wrap(text: &str, columns: usize) -> Vec<String> {
    text.lines()
        .flat_map(|paragraph| crate::printable::wrap(paragraph, columns.max(8), true))
        .collect()
}

/// `1 byte`, `2 bytes`.
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The byte ranges of `text` that match `query`. Case counts only if the query has a capital, and
/// a space matches any run of spaces, so `mov eax` finds an instruction whose operands are aligned.
pub(super) fn find_all(text: &str, query: &str) -> Vec<Range<usize>> {
    let mut words = query.split_whitespace();
    let Some(first) = words.next() else { return Vec::new() };
    let text = match query.chars().any(char::is_uppercase) {
        true => Cow::Borrowed(text),
        false => Cow::Owned(text.to_ascii_lowercase()),
    };
    let complete = |(start, _): (usize, &str)| {
        let after_first = &text[start + first.len()..];
        let rest = words.clone().try_fold(after_first, |rest, word| {
            rest.strip_prefix(' ')?.trim_start().strip_prefix(word)
        })?;
        Some(start..text.len() - rest.len())
    };
    text.match_indices(first).filter_map(complete).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clipped(text: &str, skip: usize, columns: usize) -> String {
        clip(&Line::from(vec![Span::raw(text)]), skip, columns).to_string()
    }

    #[test]
    fn clipping_counts_columns() {
        assert_eq!(clipped("abcdef", 0, 6), "abcdef");
        assert_eq!(clipped("abcdef", 0, 5), "abcd…");
        assert_eq!(clipped("abcdef", 2, 4), "cdef");
        assert_eq!(clipped("日本語です", 0, 6), "日本 …");
        assert_eq!(clipped("日本語", 1, 6), " 本語");
        assert_eq!(clipped("abc", 0, 0), "");
    }

    #[test]
    fn control_characters_never_reach_the_terminal() {
        let shown = clipped("a\x1b[2Jb\x07", 0, 40);
        assert!(!shown.contains(char::is_control) && shown.contains("[2Jb\\"), "{shown}");
    }

    #[test]
    fn search_ignores_alignment_and_is_smart_about_case() {
        assert_eq!(find_all("mov      eax, 1; mov ecx", "mov e"), [0..10, 17..22]);
        assert_eq!(find_all("LCL_VAR", "var").len(), 1);
        assert_eq!(find_all("lcl_var", "VAR").len(), 0);
        assert_eq!(find_all("moveax", "mov eax").len(), 0);
    }
}
