//! Running `dotnet build` with jitview's hooks, and reading what it prints.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::folder::{BuildFolder, short_hash};
use super::unit::Unit;
use super::{BuildOptions, Entry};
use crate::diagnostic::Diagnostic;
use crate::dotnet::{Installation, Sdk};
use crate::project::messages::{self, Message};
use crate::project::roslyn::SERVER_SETTINGS;
use crate::project::running::shell_word;
use crate::project::{Progress, tool};

/// With any option that only MSBuild knows, `dotnet build` takes a `.cs` file for a project file.
const OPTIONS: &[&str] = &[
    "--verbosity=minimal",
    "-property:ProvideCommandLineArgs=true",
    // Analyzers only warn. Generators still run.
    "-property:RunAnalyzers=false",
    // A library's packages are otherwise left out of its folder.
    "-property:CopyLocalLockFileAssemblies=true",
    "-property:GeneratePackageOnBuild=false",
];

pub(super) struct Outcome {
    /// Those that were built, in order, and after a failure those that were only begun.
    pub units: Vec<Unit>,
    pub errors: Vec<Diagnostic>,
}

pub(super) fn build(
    sdk: &Sdk,
    entry: &Entry,
    options: &BuildOptions,
    folder: &BuildFolder,
    progress: Progress,
) -> Outcome {
    progress(&format!("restoring {}", entry.shown().display()));
    let (mut begun, mut built) = (Vec::<PathBuf>::new(), Vec::<PathBuf>::new());
    let mut command = command(sdk, entry, options, folder);
    let finished = tool::run(&mut command, |line| match line.trim().split_once(": ") {
        Some(("jitview-began", folder)) => begun.push(folder.into()),
        Some(("jitview-built", folder)) => built.push(folder.into()),
        Some(("jitview-compiling", name)) => progress(&format!("compiling {name}")),
        _ => {}
    });
    let errors = match finished {
        Ok(it) if it.status.success() => Vec::new(),
        Ok(it) => errors_in(&it, entry),
        Err(error) => vec![Diagnostic::error(format!("cannot run `dotnet build`: {error}"))],
    };
    begun.retain(|it| !errors.is_empty() && !built.contains(it));
    let units = built.iter().chain(&begun).filter_map(|it| Unit::read(it).ok()).collect();
    Outcome { units, errors }
}

fn command(sdk: &Sdk, entry: &Entry, options: &BuildOptions, folder: &BuildFolder) -> Command {
    let mut command = sdk.command();
    // The folder decides which global.json chooses the SDK.
    command.current_dir(entry.folder()).arg("build").arg(&entry.path).args(OPTIONS);
    let configuration = options.configuration.as_deref().unwrap_or("Release");
    command.arg(format!("-property:Configuration={}", escaped(configuration)));
    if entry.is_file_based() {
        // By default it would need the AOT compiler's package, which changes none of its IL.
        command.arg("-property:PublishAot=false");
    }
    command.envs([("MSBUILDTERMINALLOGGER", "off"), ("MSBUILDDISABLENODEREUSE", "1")]);
    // As variables, since the SDK adds to the first, and could not add to a global property.
    let hook = escaped(&folder.first_hook().to_string_lossy());
    command.env("CustomAfterDirectoryBuildProps", hook);
    // A server's name is that of a socket among everyone's temporary files.
    let server = format!("jitview-{}", short_hash(&std::env::home_dir()));
    command.env("JitviewServer", server).envs(SERVER_SETTINGS);
    command.env("JitviewFrameworks", frameworks(options).join(";"));
    command
}

/// Those that can run here, with the best last.
fn frameworks(options: &BuildOptions) -> Vec<String> {
    let older = ["netstandard2.0", "netstandard2.1", "netcoreapp3.1"].map(String::from);
    let newest = Installation::find().map_or(0, Installation::major_version);
    let newer = (5..=newest).map(|major| format!("net{major}.0"));
    older.into_iter().chain(newer).chain(options.framework.as_deref().map(escaped)).collect()
}

/// As MSBuild wants a property's value.
fn escaped(text: &str) -> String {
    let escape =
        |it: char| if "%$@';?*,".contains(it) { format!("%{:02X}", it as u8) } else { it.into() };
    text.chars().map(escape).collect()
}

fn errors_in(finished: &tool::Finished, entry: &Entry) -> Vec<Diagnostic> {
    let mut found = messages::read(&finished.printed, entry.folder());
    found.retain(|it| it.diagnostic.is_error());
    if found.is_empty() {
        return vec![finished.failure(&format!("`dotnet build` of {}", entry.shown().display()))];
    }
    let is_of_restore =
        |it: &Message| it.code.starts_with("NU") || it.origin.ends_with("NuGet.targets");
    if let Some(first) = found.iter_mut().find(|it| is_of_restore(it)) {
        first.diagnostic.notes.push(restore_advice(&entry.shown()));
    }
    found.into_iter().map(|it| it.diagnostic).collect()
}

fn restore_advice(entry: &Path) -> String {
    format!(
        "the restore failed: run `dotnet restore {}`, with --interactive if a feed wants a sign-in",
        shell_word(entry)
    )
}
