//! Makes text from the input safe to print on one line of a terminal.

use std::borrow::Cow;

/// `text` with control characters, line separators and direction overrides as escapes.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.chars().any(needs_escape) {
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

fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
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
