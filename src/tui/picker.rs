//! The fuzzy method picker. Matching runs off the drawing thread, so typing never waits for it.

use std::cmp::Reverse;

use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::loader::Methods;
use crate::project::{MethodSummary, Place};
use crate::view::document::MethodRef;

pub(super) struct Picker {
    pub query: String,
    /// The latest answer. It may be to an earlier query.
    pub matches: Matches,
    pub cursor: usize,
    pub top: usize,
    /// Enter came before the answer to the query did.
    pub is_accepted: bool,
}

#[derive(Clone)]
pub(super) struct Query {
    pub text: String,
    pub methods: Methods,
}

pub(super) struct Matches {
    pub query: Query,
    /// Indices into the query's methods, best first.
    pub ranked: Vec<usize>,
}

impl Picker {
    /// `selected` is an index into the methods.
    pub fn new(methods: Methods, selected: usize) -> Picker {
        let matches = Query { text: String::new(), methods }.answer();
        let cursor = matches.ranked.iter().position(|&it| it == selected).unwrap_or(0);
        Picker { query: String::new(), matches, cursor, top: 0, is_accepted: false }
    }

    pub fn is_current(&self) -> bool {
        self.matches.query.text == self.query
    }

    pub fn move_cursor(&mut self, rows: isize) {
        let last = self.matches.ranked.len().saturating_sub(1);
        self.cursor = self.cursor.saturating_add_signed(rows).min(last);
    }

    pub fn selected(&self) -> Option<MethodRef> {
        self.matches.query.methods.get(*self.matches.ranked.get(self.cursor)?)
    }
}

impl Query {
    pub fn answer(self) -> Matches {
        let list = &self.methods.list;
        let mut ranked: Vec<usize> =
            (0..list.len()).filter(|&it| self.methods.is_leading(it)).collect();
        if let Some(place) = Place::parse(self.text.trim()) {
            ranked = in_file(list, &place);
        } else if !self.text.trim().is_empty() {
            let mut scorer = Scorer::new(&self.text);
            let rank = |index: usize| {
                let name = &list[index].name;
                // Of two equal matches, the shorter name is nearer to what was typed.
                // A method's own name outranks that of its file.
                let score = match scorer.score(name) {
                    Some(score) => (true, score),
                    None => (false, scorer.score(&list[index].extent.as_ref()?.file)?),
                };
                Some((Reverse(score), name.find('(').unwrap_or(name.len()), index))
            };
            let mut scored: Vec<_> = ranked.into_iter().filter_map(rank).collect();
            scored.sort_unstable();
            ranked = scored.into_iter().map(|(_, _, index)| index).collect();
        }
        Matches { query: self, ranked }
    }
}

/// The methods of a file, by their lines. With a line, the innermost that holds it comes first, then
/// those after it: a signature stands above its method's first statement.
fn in_file(list: &[MethodSummary], place: &Place) -> Vec<usize> {
    let name = place.file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let line = place.line.unwrap_or(0);
    let mut found = Vec::new();
    for (index, method) in list.iter().enumerate() {
        if let Some(it) = method.extent.as_ref().filter(|it| it.file.to_lowercase().contains(&name))
        {
            let distance =
                it.first_line.saturating_sub(line).max(line.saturating_sub(it.last_line));
            found.push((it.last_line < line, distance, it.last_line - it.first_line, index));
        }
    }
    found.sort_unstable();
    found.into_iter().map(|it| it.3).collect()
}

pub(super) struct Scorer {
    pattern: Pattern,
    matcher: Matcher,
    characters: Vec<char>,
}

impl Scorer {
    pub fn new(query: &str) -> Scorer {
        let query = query.replace("::", ":");
        let pattern = Pattern::parse(&query, CaseMatching::Ignore, Normalization::Smart);
        Scorer { pattern, matcher: Matcher::new(Config::DEFAULT), characters: Vec::new() }
    }

    fn score(&mut self, name: &str) -> Option<u32> {
        self.pattern.score(Utf32Str::new(name, &mut self.characters), &mut self.matcher)
    }

    /// Which characters of `name` the query matched.
    pub fn positions(&mut self, name: &str) -> Vec<u32> {
        let mut positions = Vec::new();
        let name = Utf32Str::new(name, &mut self.characters);
        self.pattern.indices(name, &mut self.matcher, &mut positions);
        positions
    }
}
