//! The errors and warnings that MSBuild and its compilers print, as diagnostics.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::files;
use crate::diagnostic::{Diagnostic, Location, Severity};

pub(super) struct Message {
    /// The file or the tool that it is about.
    pub origin: PathBuf,
    /// `CS1002`, or empty.
    pub code: String,
    pub diagnostic: Diagnostic,
}

/// Each message once, in the order of their places. Paths may be relative to `folder`.
pub(super) fn read(printed: &str, folder: &Path) -> Vec<Message> {
    let mut messages: Vec<_> = printed.lines().filter_map(|it| parse(it, folder)).collect();
    let mut seen = FxHashSet::default();
    messages.retain(|it| seen.insert(it.diagnostic.headline()));
    messages.sort_by(|a, b| a.diagnostic.location.cmp(&b.diagnostic.location));

    let mut texts = FxHashMap::default();
    for Message { origin, diagnostic, .. } in &mut messages {
        let Some(at) = &diagnostic.location else { continue };
        let read = || files::decode(&files::read_regular(origin).unwrap_or_default());
        let text = texts.entry(origin.clone()).or_insert_with(read);
        diagnostic.excerpt =
            files::lines(text).nth(at.line.saturating_sub(1) as usize).map(str::to_owned);
    }
    messages
}

/// Reads `path(line,column): error CS1002: ; expected [project]`. Any part before the word, the
/// code and the project may be missing.
fn parse(line: &str, folder: &Path) -> Option<Message> {
    let line = format!(": {}", line.trim());
    let kinds = [(": error ", Severity::Error), (": warning ", Severity::Warning)];
    let found = kinds.map(|(word, severity)| Some((line.find(word)?, word, severity)));
    let (at, word, severity) = found.into_iter().flatten().min()?;
    let (code, text) = line[at + word.len()..].split_once(':')?;
    if code.contains(' ') {
        return None;
    }
    let (origin, position) = split_position(line[..at].trim_start_matches(": ").trim());
    let origin = folder.join(origin);
    let file = files::shown(&origin);

    let mut message = without_project(text.trim()).to_owned();
    if !code.is_empty() {
        message += &format!(" [{code}]");
    }
    if position.is_none() && origin.is_file() {
        message = format!("{}: {message}", file.display());
    }
    let location = position.map(|(line, column)| Location { file, line, column });
    let diagnostic = Diagnostic { location, ..Diagnostic::new(severity, message) };
    Some(Message { origin, code: code.into(), diagnostic })
}

/// `a.cs(2,6)`, `a.fs(2,6,2,9)` or `a.vb(2)`.
fn split_position(origin: &str) -> (&str, Option<(u32, u32)>) {
    let split = || {
        let (path, position) = origin.strip_suffix(')')?.rsplit_once('(')?;
        let mut numbers = position.split([',', '-']).map(|it| it.parse().ok());
        Some((path, Some((numbers.next()??, numbers.next().flatten().unwrap_or(1)))))
    };
    split().unwrap_or((origin, None))
}

fn without_project(text: &str) -> &str {
    let bracketed = text.strip_suffix(']').and_then(|it| it.rsplit_once(" ["));
    bracketed.filter(|(_, project)| Path::new(project).has_root()).map_or(text, |it| it.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_message_gives_its_place_and_its_code() {
        let printed = "
            /a (b)/x.cs(2,6): error CS1002: ; expected [/a (b)/A.csproj::TargetFramework=net10.0]
            /a (b)/x.cs(2,6): error CS1002: ; expected [/a (b)/A.csproj]
            y.fs(3,1,3,9): warning FS0025: not: error here: int[]
            MSBUILD : error MSB1009: Project file does not exist.
            error CS5001: no Main
            /a/T.targets(7): error : it broke
            note: error in the line above: none
                0 Error(s)";
        let found = read(printed, Path::new("/src"));
        let headlines: Vec<_> = found.iter().map(|it| it.diagnostic.headline()).collect();
        assert_eq!(
            headlines,
            [
                "error: Project file does not exist. [MSB1009]",
                "error: no Main [CS5001]",
                "/a/T.targets:7:1: error: it broke",
                "/a (b)/x.cs:2:6: error: ; expected [CS1002]",
                "/src/y.fs:3:1: warning: not: error here: int[] [FS0025]",
            ]
        );
    }
}
