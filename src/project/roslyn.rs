//! Calling the C# compiler, through its server.

use std::io;
use std::path::Path;

use super::{files, messages, tool};
use crate::diagnostic::Diagnostic;
use crate::dotnet::Sdk;
use crate::scratch::Scratch;

/// For the runtime of a server that jitview starts. A server's usual settings, with a profile to
/// gather and a heap for each core, cost the first dozens of saves more than they gain.
pub(super) const SERVER_SETTINGS: [(&str, &str); 4] = [
    ("DOTNET_TieredPGO", "0"),
    ("DOTNET_gcServer", "0"),
    ("DOTNET_gcConcurrent", "0"),
    ("DOTNET_GCgen0size", "8000000"),
];

pub(super) struct Compiler<'a> {
    pub sdk: &'a Sdk,
    /// Its `csc.dll`.
    pub program: &'a Path,
    /// The name of jitview's own server. `None` for the one that the user's builds have too.
    pub server: Option<&'a str>,
}

impl Compiler<'_> {
    /// The warnings or, if it made no assembly, the errors too. `arguments` has one on each line.
    pub fn compile(
        &self,
        folder: &Path,
        arguments: &str,
    ) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
        let finished = self.run(folder, arguments).map_err(cannot_run)?;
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

    fn run(&self, folder: &Path, arguments: &str) -> io::Result<tool::Finished> {
        let scratch = Scratch::new()?;
        // In a response file this one is ignored, with a warning.
        let lines: Vec<_> = arguments.lines().filter(|&it| it != "/noconfig").collect();
        scratch.write("arguments.rsp", lines.join("\n").as_bytes())?;
        let mut command = self.sdk.command();
        command.current_dir(folder).arg(self.program).args(["-noconfig", "-nologo"]);
        match self.server {
            Some(name) => command.arg(format!("-shared:{name}")).envs(SERVER_SETTINGS),
            None => command.arg("-shared"),
        };
        command.arg(format!("@{}", scratch.path().join("arguments.rsp").display()));
        tool::run(&mut command, |_| ())
    }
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
