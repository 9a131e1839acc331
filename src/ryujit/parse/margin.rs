//! What logs, quotations and diffs put before a listing's lines.

use std::borrow::Cow;

use super::dialect::HEADER;

#[derive(Default)]
pub(super) struct Margin {
    /// What stood before the latest title, such as `web-1  | `. Its numbers may change.
    sample: String,
    /// Whether a second line had it. If none does, it was the program's unfinished output.
    is_confirmed: bool,
}

impl Margin {
    pub fn strip<'a>(&mut self, line: &'a str) -> &'a str {
        let mut line = line.trim_start_matches('\u{FEFF}');
        while let Some(rest) = after_quote(line).or_else(|| after_timestamp(line)) {
            line = rest;
        }
        if !self.sample.is_empty() {
            if let Some(rest) = after_like(&self.sample, line) {
                self.is_confirmed = true;
                return rest;
            }
            if !self.is_confirmed {
                self.sample.clear();
            }
        }
        // A diff's own marks are no margin.
        if let Some(at) = line.find(HEADER)
            && line[..at].ends_with([' ', '\t', '>', '|', ':'])
            && line[..at].contains(|it| !" \t+-".contains(it))
        {
            *self = Margin { sample: line[..at].into(), is_confirmed: false };
            return &line[at..];
        }
        line
    }
}

fn after_quote(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(' ').strip_prefix('>')?;
    Some(rest.strip_prefix(' ').unwrap_or(rest))
}

/// `2026-03-04T05:06:07.89Z`, `2026-03-04 05:06:07,890` or `[05:06:07 INF]`, and one space.
fn after_timestamp(line: &str) -> Option<&str> {
    let has_time = |text: &str| {
        let is_time =
            |it: &[u8]| matches!(it, [b'0'..=b'9', b':', _, b'0'..=b'9', b':', b'0'..=b'9']);
        text.as_bytes().windows(6).any(is_time)
    };
    if !line.starts_with(|it: char| it == '[' || it.is_ascii_digit()) {
        return None;
    }
    let end = if line.starts_with('[') {
        line.find(']')? + 1
    } else {
        let word_end = |from: usize| {
            let rest = &line[from..];
            from + rest
                .find(|it: char| !it.is_ascii_digit() && !"-/:.,+TZ".contains(it))
                .unwrap_or(rest.len())
        };
        let first = word_end(0);
        let is_date = !has_time(&line[..first]) && line[first..].starts_with(' ');
        if is_date { word_end(first + 1) } else { first }
    };
    let (stamp, rest) = line.split_at(end);
    has_time(stamp).then(|| rest.strip_prefix([' ', '\t']).unwrap_or(rest))
}

/// The rest of a line that starts as `sample` does, but for its numbers.
fn after_like<'a>(mut sample: &str, mut line: &'a str) -> Option<&'a str> {
    let is_digit = |it: char| it.is_ascii_digit();
    while let Some(first) = sample.chars().next() {
        if line.is_empty() && sample.trim().is_empty() {
            break;
        }
        if is_digit(first) {
            line = line.strip_prefix(is_digit)?.trim_start_matches(is_digit);
            sample = sample.trim_start_matches(is_digit);
        } else {
            line = line.strip_prefix(first)?;
            sample = &sample[first.len_utf8()..];
        }
    }
    Some(line)
}

/// Without the escapes that `git diff --color` and some logs have.
pub(super) fn without_colours(line: &str) -> Cow<'_, str> {
    if !line.contains('\x1b') {
        return line.into();
    }
    let mut parts = line.split("\x1b[");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|it: char| it.is_ascii_digit() || it == ';');
        plain.push_str(rest.strip_prefix(['m', 'K']).unwrap_or(part));
    }
    plain.into()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    Old,
    New,
}

/// If the line is marked as one side's of a diff: that side, and the line as context would have it.
pub(super) fn side(line: &str) -> Option<(Side, String)> {
    let side = match line.as_bytes().first()? {
        b'-' => Side::Old,
        b'+' => Side::New,
        _ => return None,
    };
    Some((side, format!(" {}", &line[1..])))
}
