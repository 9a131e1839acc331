//! Makes text from the input safe to print on one line of a terminal.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

/// `text` with control characters, line separators and direction overrides as escapes.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    // Without a branch for each byte, the first test is vectorised.
    let is_plain_ascii = text.bytes().fold(true, |is, byte| is & matches!(byte, b' '..=b'~'));
    if is_plain_ascii || !text.chars().any(needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        match needs_escape(character) {
            true => escaped.extend(character.escape_default()),
            false => escaped.push(character),
        }
    }
    Cow::Owned(escaped)
}

/// The same for text of several lines, which keeps its line ends and tabs.
pub(crate) fn printable_lines(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for piece in text.replace("\r\n", "\n").split_inclusive(['\n', '\t']) {
        let words = piece.trim_end_matches(['\n', '\t']);
        result.extend([&*printable(words), &piece[words.len()..]]);
    }
    result
}

/// The same data, with JSON's own escapes for the characters that JSON lets stand.
pub(crate) fn printable_json(json: String) -> String {
    let is_left_raw = |it: char| it >= '\x7F' && needs_escape(it);
    if !json.contains(is_left_raw) {
        return json;
    }
    let spell = |it| if is_left_raw(it) { format!("\\u{:04x}", it as u32) } else { it.into() };
    json.chars().map(spell).collect()
}

/// The columns that `text` takes once it is escaped.
pub(crate) fn width(text: &str) -> usize {
    let text = printable(text);
    if text.is_ascii() { text.len() } else { text.width() }
}

/// Breaks one paragraph, escaped, into lines of at most `columns`. A longer word is broken only
/// if the lines `must_fit`.
pub(crate) fn wrap(paragraph: &str, columns: usize, must_fit: bool) -> Vec<String> {
    let options = textwrap::Options::new(columns)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(must_fit);
    textwrap::wrap(&printable(paragraph), options).into_iter().map(Cow::into_owned).collect()
}

fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// A literal in RyuJIT's quotes, on one line and short enough for a label.
pub(crate) fn quoted(text: &str) -> String {
    const MOST: usize = 60;
    let start: String = text.chars().take(MOST).collect();
    let rest = if start.len() < text.len() { "..." } else { "" };
    format!("'{}{rest}'", printable(&start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_what_a_terminal_would_obey_and_nothing_else() {
        assert_eq!(printable("a\x1b[2J\n\u{9b}\u{202E}"), r"a\u{1b}[2J\n\u{9b}\u{202e}");
        assert_eq!(printable("naïve \"日本\" \\"), "naïve \"日本\" \\");
    }
}
