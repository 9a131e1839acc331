//! One C# file to an image, compiled as the SDK would compile a console project of it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::directives::Directives;
use super::files::{self, has_extension};
use super::roslyn::{self, Compiler, cannot_run};
use crate::diagnostic::Diagnostic;
use crate::dotnet::{ReferencePack, Sdk};
use crate::metadata::Image;
use crate::scratch::Scratch;

/// Those of a console project.
const IMPLICIT_USINGS: &str = "global using System; global using System.Collections.Generic;
    global using System.IO; global using System.Linq; global using System.Net.Http;
    global using System.Threading; global using System.Threading.Tasks;";

const OPTIONS: &[&str] = &[
    "-nostdlib",
    "-optimize",
    "-unsafe",
    "-deterministic",
    "-debug:embedded",
    "-langversion:latest",
    "-nullable:annotations",
    "-features:FileBasedProgram",
    "-fullpaths",
    "-utf8output",
    "-skipanalyzers",
];

/// The errors by which the compiler says that the file is the other kind: a library or a program.
const WRONG_KIND: [&str; 2] = ["[CS5001]", "[CS8805]"];

/// The image with the compiler's warnings, or the errors. `text` is the content of `source`.
pub(super) fn compile(
    source: &Path,
    text: &str,
    directives: &Directives,
    references: &[PathBuf],
) -> Result<(Vec<u8>, Vec<Diagnostic>), Vec<Diagnostic>> {
    let sdk = Sdk::find().ok_or_else(|| vec![roslyn::no_sdk(source, "compiling C#")])?;
    let scratch = Scratch::new().map_err(cannot_run)?;
    let absolute = std::path::absolute(source).map_err(cannot_run)?;
    let image = scratch.path().join(source.file_name().unwrap_or_default()).with_extension("dll");
    let mut arguments = arguments(sdk, directives, references, &scratch).map_err(cannot_run)?;
    arguments.extend([option("-out:", &image), option("", &absolute)]);
    // The names of generated types depend on the folder of the output.
    let folder = scratch.path().to_string_lossy().replace(',', ",,").replace('=', "==");
    arguments.push(format!("-pathmap:\"{folder}=/generated\""));

    let run = |is_program| {
        let kind = if is_program { "exe" } else { "library" };
        let arguments = format!("{}\n-target:{kind}", arguments.join("\n"));
        Compiler { sdk, program: &sdk.csharp_compiler, server: None }
            .compile(scratch.path(), &arguments)
    };
    let is_wrong_kind = |it: &Diagnostic| WRONG_KIND.iter().any(|code| it.message.ends_with(code));
    let is_program = text.contains("Main");
    let outcome = match run(is_program) {
        Err(errors) if errors.iter().any(is_wrong_kind) => run(!is_program),
        outcome => outcome,
    };
    let as_the_user_named_it = |mut diagnostics: Vec<Diagnostic>| {
        for at in diagnostics.iter_mut().flat_map(|it| &mut it.location) {
            if at.file.file_name() == source.file_name() {
                at.file = source.to_owned();
            }
        }
        diagnostics
    };
    let warnings = outcome.map(as_the_user_named_it).map_err(as_the_user_named_it)?;
    Ok((fs::read(&image).map_err(cannot_run)?, warnings))
}

fn arguments(
    sdk: &Sdk,
    directives: &Directives,
    references: &[PathBuf],
    scratch: &Scratch,
) -> io::Result<Vec<String>> {
    let pack = sdk.reference_pack();
    let ReferencePack { major_version, assemblies, generators } =
        pack.ok_or_else(|| io::Error::other("the SDK lacks the pack Microsoft.NETCore.App.Ref"))?;
    let mut arguments: Vec<_> = OPTIONS.iter().map(|&it| it.to_owned()).collect();
    arguments.push(format!("-define:{}", symbols(major_version).join(",")));
    arguments.extend(directives.options.iter().cloned());
    arguments.extend(libraries_in(&generators).iter().map(|it| option("-analyzer:", it)));

    let mut assemblies = libraries_in(&assemblies);
    for path in references {
        let path = std::path::absolute(path)?;
        if path.is_dir() {
            assemblies.extend(libraries_in(&path).into_iter().filter(|it| is_managed(it)));
        } else {
            assemblies.push(path);
        }
    }
    arguments.extend(assemblies.iter().map(|it| option("-reference:", it)));
    if !directives.drops_implicit_usings {
        scratch.write("usings.cs", IMPLICIT_USINGS.as_bytes())?;
        arguments.push(option("", &scratch.path().join("usings.cs")));
    }
    Ok(arguments)
}

/// What the SDK defines for a Release build for that version of .NET.
fn symbols(major_version: u32) -> Vec<String> {
    let mut symbols = ["RELEASE", "TRACE", "NET", "NETCOREAPP"].map(String::from).to_vec();
    symbols.push(format!("NET{major_version}_0"));
    symbols.extend((5..=major_version).map(|it| format!("NET{it}_0_OR_GREATER")));
    let cores = ["1_0", "1_1", "2_0", "2_1", "2_2", "3_0", "3_1"];
    symbols.extend(cores.map(|it| format!("NETCOREAPP{it}_OR_GREATER")));
    symbols
}

fn libraries_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut libraries: Vec<_> = entries.map(|it| it.path()).collect();
    libraries.retain(|it| has_extension(it, &["dll"]));
    libraries.sort();
    libraries
}

fn is_managed(library: &Path) -> bool {
    files::map_or(library, files::read_regular).is_ok_and(|bytes| Image::parse(bytes).is_ok())
}

/// For a response file, where a backslash before a quote makes it part of the text.
fn option(name: &str, path: &Path) -> String {
    format!("{name}\"{}\"", path.to_string_lossy().replace('"', "\\\""))
}
