//! Calling the C# compiler, through its server.

use std::io;
use std::path::Path;

use super::{files, messages, tool};
use crate::diagnostic::Diagnostic;
use crate::dotnet::Sdk;
use crate::scratch::Scratch;

/// The warnings or, if it made no assembly, the errors too. `arguments` has one on each line.
pub(super) fn compile(
    sdk: &Sdk,
    compiler: &Path,
    folder: &Path,
    arguments: &str,
) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    let finished = run(sdk, compiler, folder, arguments).map_err(cannot_run)?;
    let messages = messages::read(&finished.printed, folder);
    let diagnostics: Vec<_> = messages.into_iter().map(|it| it.diagnostic).collect();
    if finished.status.success() {
        Ok(diagnostics)
    } else if diagnostics.iter().any(Diagnostic::is_error) {
        Err(diagnostics)
    } else {
        Err(vec![finished.failure("the C# compiler")])
    }
}

fn run(sdk: &Sdk, compiler: &Path, folder: &Path, arguments: &str) -> io::Result<tool::Finished> {
    let scratch = Scratch::new()?;
    // In a response file this one is ignored, with a warning.
    let lines: Vec<_> = arguments.lines().filter(|&it| it != "/noconfig").collect();
    scratch.write("arguments.rsp", lines.join("\n").as_bytes())?;
    let mut command = sdk.command();
    command.current_dir(folder).arg(compiler).args(["-shared", "-noconfig", "-nologo"]);
    command.arg(format!("@{}", scratch.path().join("arguments.rsp").display()));
    tool::run(&mut command, |_| ())
}

pub(super) fn cannot_run(error: io::Error) -> Vec<Diagnostic> {
    vec![Diagnostic::error(format!("cannot run the C# compiler: {error}"))]
}

/// `work` is what cannot be done to the input.
pub(super) fn no_sdk(input: &Path, work: &str) -> Diagnostic {
    let input = files::shown(input);
    Diagnostic::error(format!("{}: {work} needs a .NET SDK, and none was found", input.display()))
        .with_note(
            "install the .NET SDK (version 8 or later), and put `dotnet` on PATH or set DOTNET_ROOT",
        )
        .with_note("IL text and assemblies open without it")
}
