//! From the path that the user gave to the file that MSBuild gets.

use std::path::{Path, PathBuf};

use super::BuildOptions;
use super::inputs::{Tree, entries_of};
use crate::diagnostic::Diagnostic;
use crate::project::directives;
use crate::project::files::{self, has_extension};

const PROJECTS: &[&str] = &["csproj", "fsproj", "vbproj"];
const SOLUTIONS: &[&str] = &["sln", "slnx", "slnf"];
/// How many of a folder's projects are named when it has several.
const MAX_NAMED: usize = 10;

/// A project, a solution or a file-based app.
pub(in crate::project) struct Entry {
    /// Absolute, and with no link among its folders, as MSBuild will spell it.
    pub path: PathBuf,
    /// The source file that was named, if this is its project.
    pub member: Option<PathBuf>,
}

impl Entry {
    /// `None` if the input is not one that is built.
    pub fn find(input: &Path, options: &BuildOptions) -> Result<Option<Entry>, Diagnostic> {
        let is_source = options.takes_files && has_extension(input, &["cs"]);
        if !is_source && !Entry::is_project(input) {
            return Ok(None);
        }
        let path = input
            .metadata()
            .and_then(|_| files::resolved(input))
            .map_err(|error| Diagnostic::error(format!("{}: {error}", input.display())))?;
        if path.is_dir() {
            return Ok(Some(Entry { path: only_one_in(&path, input)?, member: None }));
        }
        let entry = Entry { path, member: None };
        if !is_source || !entry.directives().is_empty() {
            return Ok(Some(entry));
        }
        for folder in entry.path.ancestors().skip(1) {
            match &files_in(folder, &["csproj"])[..] {
                [] => {}
                [project] => {
                    return Ok(Some(Entry { path: project.clone(), member: Some(entry.path) }));
                }
                several => return Err(ambiguous(&files::shown(folder), several)),
            }
        }
        Ok(Some(entry))
    }

    /// Whether a path is that of a project, a solution or a folder.
    pub fn is_project(path: &Path) -> bool {
        has_extension(path, PROJECTS) || has_extension(path, SOLUTIONS) || path.is_dir()
    }

    pub fn is_solution(&self) -> bool {
        has_extension(&self.path, SOLUTIONS)
    }

    pub fn is_file_based(&self) -> bool {
        has_extension(&self.path, &["cs"])
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn shown(&self) -> PathBuf {
        files::shown(&self.path)
    }

    /// Its `#:` lines, if it is C#.
    pub fn directives(&self) -> Vec<String> {
        if !self.is_file_based() {
            return Vec::new();
        }
        let text = files::decode(&files::read_regular(&self.path).unwrap_or_default());
        directives::lines(&text).map(|(_, line)| line.to_owned()).collect()
    }
}

/// The folder's solution, or else its project. If it has neither, the same from further down.
fn only_one_in(folder: &Path, as_given: &Path) -> Result<PathBuf, Diagnostic> {
    let mut found = files_in(folder, SOLUTIONS);
    if found.is_empty() {
        found = files_in(folder, PROJECTS);
    }
    if found.is_empty() {
        let tree = Tree::read(&[folder], []);
        found = tree.folders().flat_map(|it| files_in(&it, SOLUTIONS)).collect();
        if found.is_empty() {
            found = tree.folders().flat_map(|it| files_in(&it, PROJECTS)).collect();
        }
    }
    match &found[..] {
        [] => {
            let error = format!("{}: this folder has no project or solution", as_given.display());
            Err(Diagnostic::error(error).with_note("name a file: IL text, C# or an assembly"))
        }
        [only] => Ok(only.clone()),
        several => Err(ambiguous(as_given, several)),
    }
}

fn files_in(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let mut files = entries_of(folder).1;
    files.retain(|it| has_extension(it, extensions));
    files
}

fn ambiguous(folder: &Path, found: &[PathBuf]) -> Diagnostic {
    let (folder, count) = (folder.display(), found.len());
    let error = format!("{folder}: this folder has {count} projects or solutions; name one");
    let names = found.iter().take(MAX_NAMED).map(|it| files::shown(it).display().to_string());
    Diagnostic { notes: names.collect(), ..Diagnostic::error(error) }
}
