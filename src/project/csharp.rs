//! C# to an image, by the Roslyn compiler of an installed SDK.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use crate::diagnostic::{Diagnostic, Location, Severity};
use crate::dotnet::Installation;

/// Those of a console project.
const IMPLICIT_USINGS: &str = "global using System; global using System.Collections.Generic;
    global using System.IO; global using System.Linq; global using System.Net.Http;
    global using System.Threading; global using System.Threading.Tasks;";

const OPTIONS: &[&str] = &[
    "-shared",
    "-noconfig",
    "-nologo",
    "-nostdlib",
    "-optimize",
    "-unsafe",
    "-deterministic",
    "-debug:embedded",
    "-langversion:latest",
    "-nullable:annotations",
    "-define:RELEASE,TRACE,NET,NETCOREAPP",
    "-features:FileBasedProgram",
    "-fullpaths",
    "-utf8output",
    "-preferreduilang:en-US",
];

/// The errors by which the compiler says that the file is the other kind: a library or a program.
const WRONG_KIND: [&str; 2] = ["CS5001", "CS8805"];

/// The image with its warnings, or the errors. `text` is the content of `source`.
pub(super) fn compile(
    source: &Path,
    text: &str,
    references: &[PathBuf],
) -> Result<(Vec<u8>, Vec<Diagnostic>), Vec<Diagnostic>> {
    let found = Installation::find().and_then(|dotnet| Some((dotnet, dotnet.csharp_compiler()?)));
    let Some((dotnet, compiler)) = found else {
        let refusal = Diagnostic::error(format!("{}: compiling C# needs a .NET SDK, and none was found", source.display()))
            .with_note("install the .NET SDK (version 8 or later), and put `dotnet` on PATH or set DOTNET_ROOT")
            .with_note("IL text and assemblies open without it");
        return Err(vec![refusal]);
    };
    let (image, output) = run_compiler(dotnet, &compiler, source, text, references)
        .map_err(|error| vec![Diagnostic::error(format!("cannot run the C# compiler: {error}"))])?;
    let mut diagnostics: Vec<_> =
        output.lines().filter_map(|line| diagnostic(line, source, text)).collect();
    diagnostics.sort_by(|a, b| a.location.cmp(&b.location));
    match image {
        Some(image) => Ok((image, diagnostics)),
        None if diagnostics.iter().any(Diagnostic::is_error) => Err(diagnostics),
        None => Err(vec![Diagnostic::error(format!("the C# compiler failed: {}", output.trim()))]),
    }
}

/// The image if the compiler made one, and what it printed.
fn run_compiler(
    dotnet: &Installation,
    compiler: &Path,
    source: &Path,
    text: &str,
    references: &[PathBuf],
) -> io::Result<(Option<Vec<u8>>, String)> {
    let scratch = crate::scratch::Scratch::new()?;
    let image = scratch.path().join(source.file_name().unwrap_or_default()).with_extension("dll");
    let (usings, responses) =
        (scratch.path().join("usings.cs"), scratch.path().join("references.rsp"));
    fs::write(&usings, IMPLICIT_USINGS)?;
    let framework = dotnet.reference_assemblies();
    let framework = framework
        .ok_or_else(|| io::Error::other("the SDK lacks the pack Microsoft.NETCore.App.Ref"))?;
    fs::write(&responses, reference_options([&framework].into_iter().chain(references))?)?;

    let option = |name: &str, path: &Path| {
        [name.as_ref(), path.as_os_str()].into_iter().collect::<OsString>()
    };
    let run = |is_program| -> io::Result<_> {
        let mut command = Command::new(dotnet.host());
        command.arg(compiler).args(OPTIONS).arg(if is_program {
            "-target:exe"
        } else {
            "-target:library"
        });
        command.args([option("@", &responses), option("-out:", &image)]);
        let output =
            command.arg(std::path::absolute(source)?).arg(&usings).stdin(Stdio::null()).output()?;
        let printed =
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Ok((output.status.success().then(|| fs::read(&image)).transpose()?, printed))
    };
    let is_program = text.contains("Main");
    match run(is_program)? {
        (None, printed) if WRONG_KIND.iter().any(|code| printed.contains(code)) => run(!is_program),
        outcome => Ok(outcome),
    }
}

/// A line of `-reference:` for each assembly, and for each in a folder.
fn reference_options<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> io::Result<String> {
    let mut assemblies = Vec::new();
    for path in paths {
        if path.is_dir() {
            let inside = fs::read_dir(path)?.flatten().map(|entry| entry.path());
            assemblies.extend(inside.filter(|file| file.extension().is_some_and(|it| it == "dll")));
        } else {
            assemblies.push(path.clone());
        }
    }
    assemblies.sort();
    let option = |path| Ok(format!("-reference:\"{}\"\n", std::path::absolute(path)?.display()));
    assemblies.iter().map(option).collect()
}

/// Reads `path(line,column): error CS1002: ; expected`, where the place may be missing.
fn diagnostic(printed: &str, source: &Path, text: &str) -> Option<Diagnostic> {
    let kinds = [("error CS", Severity::Error), ("warning CS", Severity::Warning)];
    let ((place, rest), severity) =
        kinds.iter().find_map(|&(lead, it)| Some((printed.split_once(lead)?, it)))?;
    let (code, message) = rest.split_once(": ")?;
    let mut diagnostic = Diagnostic::new(severity, format!("{message} [CS{code}]"));
    let position = || {
        let (path, position) = place.strip_suffix("): ")?.rsplit_once('(')?;
        let (line, column) = position.split_once(',')?;
        let is_source = Path::new(path).file_name() == source.file_name();
        Some((line.parse::<u32>().ok()?, column.parse().ok()?)).filter(|_| is_source)
    };
    if let Some((line, column)) = position() {
        diagnostic.location = Some(Location { file: source.to_owned(), line, column });
        diagnostic.excerpt = text.lines().nth(line.saturating_sub(1) as usize).map(str::to_owned);
    }
    Some(diagnostic)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compiler_error_is_placed_in_the_file_as_the_user_named_it() {
        let printed = "/home/a (b)/x.cs(2,6): error CS1002: ; expected";
        let found = diagnostic(printed, Path::new("x.cs"), "int a;\nint b").unwrap();
        assert_eq!(found.headline(), "x.cs:2:6: error: ; expected [CS1002]");
        assert_eq!(found.excerpt.as_deref(), Some("int b"));
    }
}
