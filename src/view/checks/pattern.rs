//! The part of a check after its colon: text with `{{regex}}`, `[[NAME:regex]]` and `[[NAME]]`.

use std::fmt;
use std::ops::Range;

use fancy_regex::{Regex, escape};
use rustc_hash::FxHashMap;

/// What each name captured last.
pub(super) type Variables = FxHashMap<String, String>;

pub(super) struct Pattern {
    text: String,
    pieces: Vec<Piece>,
    is_full_line: bool,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum PatternError {
    #[error("this check has nothing to look for")]
    Empty,
    #[error("this `{0}` is never closed")]
    Unclosed(String),
    #[error("`{0}` is not a variable's name")]
    BadName(String),
    #[error("no earlier check captures `{0}`")]
    NotCaptured(String),
    #[error("bad regular expression: {0}")]
    BadRegex(Box<fancy_regex::Error>),
}

enum Piece {
    Text(String),
    Regex(String),
    Capture { name: String, regex: String },
    Use(String),
}

/// Without outer blanks, and with each run of blanks as one space.
pub(super) fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Pattern {
    pub fn parse(text: &str, is_full_line: bool) -> Result<Pattern, PatternError> {
        let text = squeeze(text);
        if text.is_empty() {
            return Err(PatternError::Empty);
        }
        let (mut pieces, mut rest) = (Vec::new(), text.as_str());
        // In `[[[BASE]]+8]` the first bracket is the operand's own.
        let opens = |rest: &str| {
            rest.starts_with("{{") || rest.starts_with("[[") && !rest.starts_with("[[[")
        };
        while let Some(start) = rest.char_indices().map(|(at, _)| at).find(|&at| opens(&rest[at..]))
        {
            pieces.push(Piece::Text(rest[..start].into()));
            let (open, inside) = rest[start..].split_at(2);
            let end = if open == "{{" { end_of_regex(inside) } else { end_of_variable(inside) };
            let end = end.ok_or_else(|| PatternError::Unclosed(open.into()))?;
            pieces.push(if open == "{{" {
                Piece::Regex(inside[..end].into())
            } else {
                variable(&inside[..end])?
            });
            rest = &inside[end + 2..];
        }
        pieces.push(Piece::Text(rest.into()));
        Ok(Pattern { text, pieces, is_full_line })
    }

    /// The first match from `from` on, whose captures go into `variables`.
    pub fn find(
        &self,
        code: &str,
        from: usize,
        variables: &mut Variables,
    ) -> Result<Option<Range<usize>>, PatternError> {
        let failed = |error| PatternError::BadRegex(Box::new(error));
        let regex = Regex::new(&self.regex(variables)?).map_err(failed)?;
        let Some(found) = regex.captures_from_pos(code, from).map_err(failed)? else {
            return Ok(None);
        };
        for name in regex.capture_names().flatten() {
            variables.extend(found.name(name).map(|value| (name.into(), value.as_str().into())));
        }
        Ok(found.get(0).map(|whole| whole.range()))
    }

    fn regex(&self, variables: &Variables) -> Result<String, PatternError> {
        let (mut source, mut captured) = (String::new(), Vec::new());
        for piece in &self.pieces {
            source += &match piece {
                Piece::Text(text) => escape(text).into(),
                Piece::Regex(regex) => format!("(?:{regex})"),
                Piece::Capture { name, regex } => {
                    captured.push(name);
                    format!("(?<{name}>{regex})")
                }
                Piece::Use(name) if captured.contains(&name) => format!(r"\k<{name}>"),
                Piece::Use(name) => {
                    let value = variables
                        .get(name)
                        .ok_or_else(|| PatternError::NotCaptured(name.clone()))?;
                    escape(value).into()
                }
            };
        }
        Ok(if self.is_full_line { format!("(?m)^{source}$") } else { format!("(?m){source}") })
    }

    /// As much as is known of the text that would match.
    pub fn plain_text(&self, variables: &Variables) -> String {
        let known = self.pieces.iter().filter_map(|piece| match piece {
            Piece::Text(text) => Some(text.as_str()),
            Piece::Use(name) => variables.get(name).map(String::as_str),
            Piece::Regex(_) | Piece::Capture { .. } => None,
        });
        known.collect()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// In `{{a{2}}}` the last two braces close it.
fn end_of_regex(inside: &str) -> Option<usize> {
    let first = inside.find("}}")?;
    Some(first + inside[first + 2..].bytes().take_while(|&byte| byte == b'}').count())
}

/// The first `]]` outside the regex's own character classes.
fn end_of_variable(inside: &str) -> Option<usize> {
    let (mut depth, mut is_escaped) = (0usize, false);
    inside.bytes().enumerate().position(|(at, byte)| {
        match byte {
            _ if is_escaped => {}
            b']' if depth == 0 => return inside[at..].starts_with("]]"),
            b'[' => depth += 1,
            b']' => depth -= 1,
            _ => {}
        }
        is_escaped = !is_escaped && byte == b'\\';
        false
    })
}

fn variable(inside: &str) -> Result<Piece, PatternError> {
    let (name, regex) =
        inside.split_once(':').map_or((inside, None), |(name, regex)| (name, Some(regex)));
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    match regex {
        _ if !is_name => Err(PatternError::BadName(name.into())),
        Some(regex) => Ok(Piece::Capture { name: name.into(), regex: regex.into() }),
        None => Ok(Piece::Use(name.into())),
    }
}
