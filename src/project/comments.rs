//! The `//` comments of the source text, each with the method that it stands in.

use std::ops::RangeInclusive;

use super::Project;
use super::open::Origin;
use super::symbols::Symbols;
use crate::diagnostic::{Diagnostic, Location};
use crate::ilasm::SourceMap;
use crate::listing::MethodKey;
use crate::metadata::{Table, Token};

pub(crate) struct SourceComment {
    /// Without the slashes.
    pub text: String,
    pub method: Option<MethodKey>,
    location: Option<Location>,
    line: Option<String>,
}

impl SourceComment {
    /// Makes a diagnostic point at this comment.
    pub fn place(&self, diagnostic: Diagnostic) -> Diagnostic {
        Diagnostic { location: self.location.clone(), excerpt: self.line.clone(), ..diagnostic }
    }
}

impl Project {
    /// The comments whose text `is_wanted` accepts, in order.
    pub(crate) fn source_comments(&self, is_wanted: fn(&str) -> bool) -> Vec<SourceComment> {
        match &self.opened.origin {
            Origin::Il(map) => self.il_comments(map, is_wanted),
            Origin::CSharp { symbols, text, .. } => self.csharp_comments(symbols, text, is_wanted),
            Origin::Assembly(_) | Origin::Listings(_) => Vec::new(),
        }
    }

    fn il_comments(&self, map: &SourceMap, is_wanted: fn(&str) -> bool) -> Vec<SourceComment> {
        let mut methods: Vec<_> =
            map.methods.iter().zip(self.opened.image.tokens(Table::MethodDef)).collect();
        methods.sort_by_key(|(method, _)| method.span.start);
        let comments = map.comments().filter(|(_, text)| is_wanted(text)).map(|(at, text)| {
            let before =
                methods[..methods.partition_point(|(method, _)| method.span.start <= at)].last();
            let around = before.filter(|(method, _)| method.span.contains(&at));
            let Diagnostic { location, excerpt: line, .. } =
                map.sources.place(Diagnostic::error(""), at);
            SourceComment {
                text: text.into(),
                method: around.map(|&(_, token)| self.key_of(token)),
                location,
                line,
            }
        });
        comments.collect()
    }

    fn csharp_comments(
        &self,
        symbols: &Symbols,
        text: &str,
        is_wanted: fn(&str) -> bool,
    ) -> Vec<SourceComment> {
        let (image, lines) = (&self.opened.image, text.lines().collect::<Vec<_>>());
        let spans = image
            .tokens(Table::MethodDef)
            .filter_map(|token| Some((symbols.lines(image, token)?, token)));
        let spans: Vec<_> = spans.collect();
        let comments = lines.iter().zip(1..).filter_map(|(line, number)| {
            let (code, text) = line.split_once("//").filter(|(_, text)| is_wanted(text))?;
            let column = (code.chars().count() + 3 + text.len() - text.trim_start().len()) as u32;
            Some(SourceComment {
                text: text.into(),
                method: method_around(number, &spans, &lines).map(|token| self.key_of(token)),
                location: Some(Location { file: self.opened.name.clone(), line: number, column }),
                line: Some(line.to_string()),
            })
        });
        comments.collect()
    }
}

/// A PDB gives the lines of a method's statements, not of its braces. So a comment between two
/// methods' statements is the second's if a signature comes before it, and else the first's if
/// it comes before a closing brace.
fn method_around(
    line: u32,
    spans: &[(RangeInclusive<u32>, Token)],
    lines: &[&str],
) -> Option<Token> {
    let holding = spans.iter().filter(|(span, _)| span.contains(&line));
    if let Some(&(_, innermost)) = holding.min_by_key(|(span, _)| span.end() - span.start()) {
        return Some(innermost);
    }
    let previous =
        spans.iter().filter(|(span, _)| *span.end() < line).max_by_key(|(span, _)| span.end());
    let next =
        spans.iter().filter(|(span, _)| *span.start() > line).min_by_key(|(span, _)| span.start());
    let code = |index: usize| lines[index].split("//").next().unwrap_or_default().trim();
    let since_previous = previous.map_or(0, |(span, _)| *span.end() as usize)..line as usize;
    let following = (line as usize..lines.len()).map(code).find(|code| !code.is_empty());
    let owner = match since_previous.map(code).any(|code| code.contains('(')) {
        true => next,
        false => previous.filter(|_| following.is_some_and(|code| code.starts_with('}'))),
    };
    owner.map(|&(_, token)| token)
}
