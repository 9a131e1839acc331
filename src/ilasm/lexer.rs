//! Splits text into tokens. No word is reserved: the parser knows keywords by their place.

use std::ops::Range;

use super::source::Pos;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// An identifier, keyword or opcode, with any dots inside it.
    Word,
    /// A word that begins with a dot.
    Directive,
    /// Anything that begins with a digit, so also the `1F` of a byte list.
    Number,
    /// `"..."`
    String,
    /// `'...'`
    Quoted,
    Punctuation,
    LineComment,
    /// A string or a block comment that is never closed.
    Unclosed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Lexeme {
    pub kind: Kind,
    pub starts_line: bool,
    /// Where diagnostics point: for a token from a macro, the macro's use.
    pub at: Pos,
    pub start: u32,
    pub end: u32,
}

impl Lexeme {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A position in a range of the text. It borrows nothing, as the text grows with each include.
#[derive(Clone)]
pub(super) struct Lexer {
    position: usize,
    end: usize,
    at_line_start: bool,
}

impl Lexer {
    pub fn new(range: Range<usize>) -> Self {
        Self { position: range.start, end: range.end, at_line_start: true }
    }

    pub fn next(&mut self, text: &str) -> Lexeme {
        loop {
            let rest = &text[self.position..self.end];
            let (kind, length) = scan(rest, self.at_line_start);
            let start = self.position as u32;
            self.position += length;
            match kind {
                None => self.at_line_start |= rest[..length].bytes().any(is_line_end),
                Some(kind) => {
                    let starts_line = std::mem::take(&mut self.at_line_start);
                    let end = self.position as u32;
                    return Lexeme { kind, starts_line, at: Pos(start), start, end };
                }
            }
        }
    }
}

/// The kind and length of what `text` begins with. No kind means that it is skipped.
fn scan(text: &str, at_line_start: bool) -> (Option<Kind>, usize) {
    let bytes = text.as_bytes();
    let line = || bytes.iter().position(|&byte| is_line_end(byte)).unwrap_or(bytes.len());
    let (kind, length) = match *bytes {
        [] => (Kind::End, 0),
        [b' ' | b'\t' | b'\r' | b'\n', ..] => {
            return (None, bytes.iter().take_while(|byte| byte.is_ascii_whitespace()).count());
        }
        // The colours of text that was copied from a terminal.
        [0x1B, b'[', ref codes @ ..] => {
            let length =
                codes.iter().take_while(|&&code| code.is_ascii_digit() || code == b';').count();
            if codes.get(length) == Some(&b'm') {
                return (None, length + 3);
            }
            (Kind::Punctuation, 1)
        }
        // The fence of a Markdown code block.
        [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..] if at_line_start => return (None, line()),
        [b'/', b'/', ..] => (Kind::LineComment, line()),
        [b'/', b'*', ..] => match text[2..].find("*/") {
            Some(inside) => return (None, inside + 4),
            None => (Kind::Unclosed, text.len()),
        },
        [b'"' | b'\'', ..] => quoted(bytes),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number(text)),
        [b'.', b'.', b'.', ..] => (Kind::Punctuation, 3),
        [b':', b':', ..] | [b'!', b'!', ..] => (Kind::Punctuation, 2),
        [b'.', ..] if text[1..].starts_with(is_word_character) => (Kind::Directive, word(text)),
        _ => match text.chars().next().unwrap_or_default() {
            first if is_blank(first) => return (None, first.len_utf8()),
            first if is_word_character(first) => (Kind::Word, word(text)),
            first => (Kind::Punctuation, first.len_utf8()),
        },
    };
    (Some(kind), length)
}

fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// White space, the invisible characters of web pages, and the end-of-file mark of DOS.
fn is_blank(character: char) -> bool {
    character.is_whitespace()
        || matches!(character, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' | '\x1A')
}

fn is_word_character(character: char) -> bool {
    match character {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '$' | '@' | '`' | '?' | '#' => true,
        '\u{300}'..='\u{36F}' => true,
        _ => !character.is_ascii() && character.is_alphanumeric(),
    }
}

fn word(text: &str) -> usize {
    text.find(|character| character != '.' && !is_word_character(character)).unwrap_or(text.len())
}

fn number(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let continues = |&index: &usize| match bytes[index] {
        // `0...` is a bound and an ellipsis.
        b'.' => bytes.get(index + 1) != Some(&b'.'),
        b'+' | b'-' => !is_hex && bytes[index - 1].eq_ignore_ascii_case(&b'e'),
        byte => byte.is_ascii() && is_word_character(byte.into()),
    };
    1 + (1..bytes.len()).take_while(continues).count()
}

fn quoted(bytes: &[u8]) -> (Kind, usize) {
    let mut index = 1;
    loop {
        match bytes[index..] {
            [b'\\', b'\r', b'\n', ..] => index += 3,
            [b'\\', _, ..] => index += 2,
            [] | [b'\r' | b'\n', ..] => return (Kind::Unclosed, index),
            [b'"', ..] if bytes[0] == b'"' => return (Kind::String, index + 1),
            [b'\'', ..] if bytes[0] == b'\'' => return (Kind::Quoted, index + 1),
            _ => index += 1,
        }
    }
}

/// The UTF-16 value of a string or quoted token. An unknown escape stands for its character.
pub(super) fn unescape(token: &str) -> Vec<u16> {
    let mut rest = &token[1..token.len() - 1];
    let mut units = Vec::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let digits = |range: Range<usize>, radix| {
            let digits = escape.get(range).filter(|digits| !digits.starts_with('+'))?;
            u16::from_str_radix(digits, radix).ok()
        };
        let (unit, length) = match (escape.as_bytes()[0], digits(0..3, 8), digits(1..5, 16)) {
            (b'\r' | b'\n', ..) => (None, escape.len() - escape.trim_start().len()),
            (_, Some(octal), _) => (Some(octal), 3),
            (b'u', _, Some(hex)) => (Some(hex), 5),
            (letter, ..) => match b"0abtnvfr\\".iter().position(|&known| known == letter) {
                Some(index) => (Some(b"\0\x07\x08\t\n\x0B\x0C\r\\"[index].into()), 1),
                None => (None, 0),
            },
        };
        units.extend(unit);
        rest = &escape[length..];
    }
    units.extend(rest.encode_utf16());
    units
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        let mut lexer = Lexer::new(0..text.len());
        let lexemes = std::iter::repeat_with(|| lexer.next(text));
        lexemes.take_while(|next| next.kind != Kind::End).map(|next| &text[next.range()]).collect()
    }

    #[test]
    fn dots_belong_to_words_numbers_or_an_ellipsis() {
        assert_eq!(
            split("A.B::.ctor[0...,1.]"),
            ["A.B", "::", ".ctor", "[", "0", "...", ",", "1.", "]"]
        );
        assert_eq!(split("1e-5 .25 0x1E-1"), ["1e-5", ".25", "0x1E", "-", "1"]);
    }

    #[test]
    fn what_a_web_page_adds_is_skipped() {
        assert_eq!(split("```il\r\u{A0}ldc.i4\u{A0}1\u{200B} /* x */\n```"), ["ldc.i4", "1"]);
        assert_eq!(split("\x1b[1;34mret\x1b[0m"), ["ret"]);
    }

    #[test]
    fn escapes() {
        let value = |token| String::from_utf16(&unescape(token)).unwrap();
        assert_eq!(value(r#""a\tb\\\"\101\u00e9\?""#), "a\tb\\\"Aé?");
        assert_eq!(value("\"one \\\n    two\""), "one two");
    }
}
