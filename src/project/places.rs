//! Methods by where they stand in the source: `Program.cs:12`, or all of a file.

use std::path::{Path, PathBuf};

use super::files::has_extension;
use super::members::Member;
use super::{Project, outline};
use crate::diagnostic::Location;
use crate::ilasm::SourceMap;
use crate::listing::MethodKey;
use crate::metadata::Token;
use crate::types::Def;

const SOURCE_EXTENSIONS: &[&str] = &["cs", "fs", "vb", "il", "razor", "cshtml"];

/// A file's name with as much of its path as the user likes, and perhaps a line.
#[derive(Debug, PartialEq)]
pub(crate) struct Place {
    pub file: PathBuf,
    pub line: Option<u32>,
}

/// The lines from a method's first statement to its last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    /// Without its folder.
    pub file: Box<str>,
    pub first_line: u32,
    pub last_line: u32,
}

impl Place {
    /// A column after the line, as compilers print it, is passed over.
    pub fn parse(text: &str) -> Option<Place> {
        let (mut file, mut line) = (text, None);
        for _ in 0..2 {
            if let Some((before, Ok(number))) = file.rsplit_once(':').map(|it| (it.0, it.1.parse()))
            {
                (file, line) = (before, Some(number));
            }
        }
        let is_file = line.is_some() || has_extension(Path::new(file), SOURCE_EXTENSIONS);
        is_file.then(|| Place { file: file.replace('\\', "/").into(), line })
    }

    pub fn is_in(&self, file: &Path) -> bool {
        // A PDB may come from another system.
        let portable = PathBuf::from(file.to_string_lossy().replace('\\', "/"));
        let is_same =
            || self.file.canonicalize().is_ok_and(|it| Some(it) == file.canonicalize().ok());
        portable.ends_with(&self.file) || file.file_name() == self.file.file_name() && is_same()
    }
}

impl Project {
    /// The innermost method that holds the line, in each file of that name. Without a line, all.
    pub(super) fn methods_at(&self, member: Member, place: &Place) -> Vec<Def> {
        let tokens = match self.opened.source_map() {
            Some(map) => in_il(map, member, place),
            None => in_compiled_source(member, place),
        };
        tokens.into_iter().map(|token| Def { module: member.module, token }).collect()
    }

    /// The method that a diagnostic points into.
    pub(crate) fn method_at(&self, location: &Location) -> Option<MethodKey> {
        let place = Place { file: location.file.clone(), line: Some(location.line) };
        let first = self.members().find_map(|member| self.methods_at(member, &place).pop());
        first.map(|def| self.key_for(def))
    }

    /// Why a pattern that is a place has no method.
    pub(super) fn why_none_at(&self, place: &Place) -> String {
        let whole = Place { file: place.file.clone(), line: None };
        let file = place.file.display();
        let has_source =
            |it: Member| it.symbols.is_none_or(|symbols| symbols.source_files(it.image).is_some());
        match place.line {
            _ if !self.members().any(has_source) => "the input has no portable PDB".into(),
            Some(line) if self.members().any(|it| !self.methods_at(it, &whole).is_empty()) => {
                format!("line {line} of {file} is in no method")
            }
            _ => format!("no method was compiled from a file {file}"),
        }
    }
}

fn in_il(map: &SourceMap, member: Member, place: &Place) -> Vec<Token> {
    let mut found = Vec::new();
    for (method, def) in map.methods.iter().zip(member.methods()) {
        let start = map.sources.location(method.span.start);
        let lines = start.line..=map.sources.line(method.span.end);
        if place.line.is_none_or(|it| lines.contains(&it)) && place.is_in(&start.file) {
            found.push(def.token);
        }
    }
    found
}

fn in_compiled_source(member: Member, place: &Place) -> Vec<Token> {
    let Some(symbols) = member.symbols else { return Vec::new() };
    let mut found = Vec::new();
    for (file, statements) in symbols.source_files(member.image).unwrap_or_default() {
        if !place.is_in(&file.path) {
            continue;
        }
        match place.line {
            None => found.extend(statements.iter().map(|it| it.1)),
            Some(line) if has_extension(&file.path, &["cs"]) && !file.lines.is_empty() => {
                found.extend(outline::method_at(&file.lines.join("\n"), &statements, line));
            }
            Some(line) => {
                // Without the text, a method reaches from its first statement to its last.
                let extents = statements.chunk_by(|a, b| a.1 == b.1).filter_map(|all| {
                    let first = all.iter().map(|it| it.0.line).min()?;
                    let last = all.iter().map(|it| it.0.last_line).max()?;
                    (first..=last).contains(&line).then_some((last - first, all[0].1))
                });
                found.extend(extents.min_by_key(|it| it.0).map(|it| it.1));
            }
        }
    }
    found.dedup();
    found
}
