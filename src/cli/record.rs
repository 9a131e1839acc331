//! `record`: runs a command, and keeps the code that .NET made for it, its profile and its heat.

use std::ffi::OsString;
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueHint};
use tempfile::NamedTempFile;

use super::Reporter;
use super::arguments::one_of;
use crate::diagnostic::{Diagnostic, Severity};
use crate::printable::printable;
use crate::ryujit::format::Run;
use crate::ryujit::{self, Hotspot, Plan, RecordError, Recording, SamplerChoice};

const TABLE_ROWS: usize = 10;
const MAX_GAPS: usize = 8;

pub(super) const HELP: &str = "\
Examples:
  jitview record -- dotnet run -c Release
  jitview record -o new.jitrec -m @user -m 'System.Text.Json!*' -- ./App input.txt

The recording holds the program's assemblies and the source of its recorded methods.

Exit status: the command's; 128 and the number if a signal ended it; 127 if it was not found.";

#[derive(Args)]
pub(super) struct RecordArguments {
    /// The recording to write [default: a new file, named after the program]
    #[arg(short, long, value_name = "FILE.jitrec", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// Which methods: Class:Method, a bare name or Assembly!*, with * and ? as wildcards;
    /// @dynamic for dynamic methods; @user for your own assemblies [default: @user]
    #[arg(short, long, value_name = "PATTERN")]
    method: Vec<String>,
    /// How to sample time; auto is perf, or ptrace where that is refused
    #[arg(long, default_value = "auto", value_parser = one_of(SAMPLERS))]
    sampler: SamplerChoice,
    /// A command that starts .NET 8 or later, with its arguments
    #[arg(required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

const SAMPLERS: &[(&str, SamplerChoice)] = &[
    ("auto", SamplerChoice::Auto),
    ("perf", SamplerChoice::Perf),
    ("ptrace", SamplerChoice::Ptrace),
    ("none", SamplerChoice::None),
];

pub(super) fn run(arguments: RecordArguments, reporter: &mut Reporter) -> ExitCode {
    let RecordArguments { output, method, sampler, command } = arguments;
    let mut fail = |error: Diagnostic, status: u8| {
        reporter.report([error]);
        ExitCode::from(status)
    };
    // A run may take hours, so what can be known to fail is found out before it.
    let place = output.as_deref().unwrap_or(Path::new("./the recording"));
    if let Err(error) = check_writable(place) {
        return fail(cannot_write(output.as_deref(), &error), 1);
    }
    let recording = match ryujit::record(&Plan { command, patterns: method, sampler }) {
        Ok(recording) => recording,
        Err(error) => return fail(Diagnostic::error(error.to_string()), status_for(&error)),
    };
    let run = &recording.run;
    let status = run.exit_code.or(run.signal.map(|it| 128 + it)).unwrap_or(1) as u8;
    reporter.report(warnings(run));
    if run.processes.is_empty() {
        return status.into();
    }
    match save(&recording, output.as_deref()) {
        Ok(path) => {
            io::stderr().write_all(summary(run, &path).as_bytes()).ok();
            status.into()
        }
        Err(error) => {
            reporter.report([error]);
            status.max(1).into()
        }
    }
}

/// As a shell's.
fn status_for(error: &RecordError) -> u8 {
    match error {
        RecordError::CannotRun { cause, .. } if cause.kind() == io::ErrorKind::NotFound => 127,
        RecordError::CannotRun { .. } => 126,
        _ => 1,
    }
}

fn warnings(run: &Run) -> Vec<Diagnostic> {
    let warning = |text: &str| Diagnostic::new(Severity::Warning, text);
    let mut warnings: Vec<_> = run.gaps.iter().take(MAX_GAPS).map(|it| warning(it)).collect();
    if let Some(more @ 1..) = run.gaps.len().checked_sub(MAX_GAPS) {
        warnings.push(warning(&format!("the recording tells of {more} more gaps")));
    }
    let versions = || run.processes.iter().flat_map(|it| &it.versions);
    if run.processes.is_empty() {
        let text = format!("nothing was recorded: {} started no .NET program", run.command);
        warnings.push(warning(&text).with_note(
            "it takes .NET 8 or later, without DOTNET_EnableDiagnostics=0; NativeAOT has no JIT",
        ));
    } else if versions().next().is_none() {
        warnings.push(warning("none of the chosen methods was compiled").with_note(
            "precompiled code is compiled again only once it is hot; -m '*' records every method",
        ));
    } else if versions().all(|it| it.tier() == "MinOpts") {
        warnings.push(warning("none of the code is optimised").with_note(
            "it may be a Debug build: give `dotnet run` and `dotnet test` the option -c Release",
        ));
    }
    warnings
}

fn cannot_write(output: Option<&Path>, error: &io::Error) -> Diagnostic {
    let place = output.map_or("the recording in this folder".into(), |it| it.display().to_string());
    // The temporary file's name is of no use to the user.
    let text = error.to_string();
    Diagnostic::error(format!(
        "cannot write {place}: {}",
        text.split(" at path ").next().unwrap_or(&text)
    ))
}

/// A device or a pipe is written to, where a file is replaced.
fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|it| !it.is_file() && !it.is_dir())
}

fn check_writable(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if is_stream(path) { Ok(()) } else { draft_beside(path).map(drop) }
}

fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.prefix(".jitview-").tempfile_in(path.parent().unwrap_or(Path::new(".")))
}

/// If its place is full, the temporary folder may still save the run.
fn save(recording: &Recording, output: Option<&Path>) -> Result<PathBuf, Diagnostic> {
    let bytes = recording.to_bytes().map_err(|it| cannot_write(output, &it))?;
    let name = &recording.run.processes[0].name;
    let written = match output {
        Some(path) => replace(path, &bytes).map(|()| path.to_owned()),
        None => create(Path::new(""), name, &bytes),
    };
    written.map_err(|error| {
        let error = cannot_write(output, &error);
        match create(&std::env::temp_dir(), name, &bytes) {
            Ok(spare) => error.with_note(format!("it was written to {} instead", spare.display())),
            Err(_) => error,
        }
    })
}

fn finished_draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft = draft_beside(path)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if is_stream(path) {
        return File::options().write(true).open(path)?.write_all(bytes);
    }
    let target = path.canonicalize().unwrap_or(path.to_owned());
    finished_draft(&target, bytes)?.persist(&target)?;
    Ok(())
}

/// `App.jitrec`, or `App.2.jitrec` if that exists: the earlier run is what the next is compared with.
fn create(folder: &Path, program: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    let stem = program.replace(|it: char| !it.is_alphanumeric() && !"._".contains(it), "_");
    let mut path = folder.join(format!("{stem}.{}", Recording::EXTENSION));
    let mut draft = finished_draft(&path, bytes)?;
    for number in 2.. {
        match draft.persist_noclobber(&path) {
            Ok(_) => break,
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => draft = taken.file,
            Err(other) => return Err(other.error),
        }
        path = folder.join(format!("{stem}.{number}.{}", Recording::EXTENSION));
    }
    Ok(path)
}

fn summary(run: &Run, path: &Path) -> String {
    let versions: usize = run.processes.iter().map(|it| it.versions.len()).sum();
    let mut programs: Vec<_> =
        run.processes.iter().map(|it| format!("{} on .NET {}", it.name, it.runtime)).collect();
    programs.dedup();
    let total = run.sample_count();
    let programs = programs.join(", ");
    let mut text = format!(
        "\njitview recorded {}: {versions} versions, {total} samples\n",
        printable(&programs)
    );
    let hotspots = run.hotspots();
    if !hotspots.is_empty() {
        text += "\n   time     CPU  tier                 method\n";
    }
    for Hotspot { name, tier, samples, seconds } in hotspots.iter().take(TABLE_ROWS) {
        let share = 100.0 * *samples as f64 / total as f64;
        let tier = tier.unwrap_or(match *name {
            "libcoreclr.so" => "runtime and GC",
            "libclrjit.so" => "the JIT",
            method if method.contains(':') => "not recorded",
            _ => "",
        });
        let row = format!("{share:6.1}% {seconds:6.2}s  {tier:20} {name:.120}");
        writeln!(text, "{}", printable(&row)).ok();
    }
    writeln!(text, "\nOpen it with: jitview {}", printable(&quoted(path))).ok();
    text
}

/// For a POSIX shell.
fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = if text.starts_with('-') { format!("./{text}") } else { text.into_owned() };
    if text.chars().all(|it| it.is_alphanumeric() || "._-/+".contains(it)) {
        return text;
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
