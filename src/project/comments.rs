//! The `//` comments of the source text, each with the method that it stands in.

use std::path::{Path, PathBuf};

use super::open::InputKind;
use super::symbols::Statements;
use super::{Project, files, outline};
use crate::diagnostic::{Diagnostic, Location};
use crate::ilasm::SourceMap;
use crate::listing::MethodKey;
use crate::metadata::Table;
use crate::types::{Def, ModuleId, Types};

pub(crate) struct SourceComment {
    /// Without the slashes.
    pub text: String,
    pub method: Option<MethodKey>,
    location: Option<Location>,
    line: Option<String>,
}

/// Why an assembly's comments, or some of them, could not be read.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unread {
    #[error("it has no portable PDB")]
    NoPdb,
    #[error("{} is missing or has changed since the build", .0.display())]
    NoSource(PathBuf),
    #[error("{} is not C#", .0.display())]
    OtherLanguage(PathBuf),
}

#[derive(Default)]
pub(crate) struct SourceComments {
    /// In order.
    pub found: Vec<SourceComment>,
    /// The first reason why there may be more.
    pub unread: Option<Unread>,
}

impl SourceComment {
    /// Makes a diagnostic point at this comment.
    pub fn place(&self, diagnostic: Diagnostic) -> Diagnostic {
        Diagnostic { location: self.location.clone(), excerpt: self.line.clone(), ..diagnostic }
    }
}

impl Project {
    /// The comments whose text `is_wanted` accepts. An assembly's are found through its PDB.
    pub(crate) fn source_comments(&self, is_wanted: fn(&str) -> bool) -> SourceComments {
        let found = match (&self.opened.kind, self.opened.symbols()) {
            (InputKind::Il(map), _) => self.il_comments(map, is_wanted),
            (InputKind::CSharp { symbols, text, .. }, _) => {
                let files = symbols.source_files(&self.opened.image).unwrap_or_default();
                // The others are generated.
                let own = |file: &Path| file.file_name() == self.opened.name.file_name();
                let files = files.into_iter().filter(|(file, _)| own(&file.path));
                let statements = files.flat_map(|(_, it)| it).collect();
                self.csharp_comments(Types::MAIN, &self.opened.name, text, &statements, is_wanted)
            }
            (_, Some(_)) => return self.assembly_comments(is_wanted),
            (_, None) => Vec::new(),
        };
        SourceComments { found, unread: None }
    }

    fn assembly_comments(&self, is_wanted: fn(&str) -> bool) -> SourceComments {
        let mut comments = SourceComments::default();
        let is_in_focus = |file: &Path| self.opened.focus.as_ref().is_none_or(|it| it.is_in(file));
        for member in self.members().filter(|it| it.is_listed) {
            let Some(files) = member.symbols.and_then(|it| it.source_files(member.image)) else {
                comments.unread.get_or_insert(Unread::NoPdb);
                continue;
            };
            for (file, statements) in files.into_iter().filter(|it| is_in_focus(&it.0.path)) {
                let path = files::shown(&file.path);
                if file.lines.is_empty() {
                    comments.unread.get_or_insert(Unread::NoSource(path));
                } else if !files::has_extension(&path, &["cs"]) {
                    comments.unread.get_or_insert(Unread::OtherLanguage(path));
                } else {
                    let text = file.lines.join("\n");
                    let found =
                        self.csharp_comments(member.module, &path, &text, &statements, is_wanted);
                    comments.found.extend(found);
                }
            }
        }
        comments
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
        module: ModuleId,
        file: &Path,
        text: &str,
        statements: &Statements,
        is_wanted: fn(&str) -> bool,
    ) -> Vec<SourceComment> {
        let lines: Vec<_> = text.lines().collect();
        // Most files have none, and need no outline.
        if !lines.iter().any(|line| line.split("//").skip(1).any(is_wanted)) {
            return Vec::new();
        }
        let mut comments = outline::comments(text, statements);
        comments.retain(|it| is_wanted(it.text));
        let placed = comments.into_iter().map(|outline::Comment { line, start, text, method }| {
            let whole = lines[line as usize - 1];
            let blanks = text.len() - text.trim_start().len();
            let column = whole[..start + 2 + blanks].chars().count() as u32 + 1;
            SourceComment {
                text: text.into(),
                method: method.map(|token| self.key_for(Def { module, token })),
                location: Some(Location { file: file.to_owned(), line, column }),
                line: Some(whole.into()),
            }
        });
        placed.collect()
    }
}
