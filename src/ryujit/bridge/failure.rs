//! Why the installed RyuJIT gave no listing.

use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use crate::listing::Target;
use crate::target::System;

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum BridgeError {
    #[error(
        "no installed .NET was found for RyuJIT: put `dotnet` on PATH, set DOTNET_ROOT, or use --compiler builtin"
    )]
    NotInstalled,
    #[error("RyuJIT needs .NET 8 or later, and the newest that is installed is {0}")]
    TooOld(String),
    #[error(
        "the installed RyuJIT makes only {} code: for {} use --compiler builtin, or give `jitview annotate` a listing from such a machine",
        Target::default().name(),
        .0.name()
    )]
    OtherTarget(Target),
    #[error(
        "the installed RyuJIT makes code only for {}: for {} use --compiler builtin, or give `jitview annotate` a listing from such a machine",
        System::HOST.name(),
        .0.name()
    )]
    OtherSystem(System),
    #[error("a runtime can compile only its own core library: open {}", .0.display())]
    ForeignCore(PathBuf),
    #[error(
        "cannot be sure that loading {0} would run none of its code: its metadata is laid out as no compiler does it"
    )]
    CannotDisarm(String),

    #[error("it has no IL for RyuJIT to compile")]
    NoIl,
    #[error(
        "it is in a {0} that is not the installed .NET's own, so RyuJIT cannot be asked for it"
    )]
    NotInstalledAssembly(String),
    #[error("RyuJIT is asked only for the input's static constructors; open {0} to see this one")]
    ForeignInitializer(String),
    #[error("the runtime cannot load {0}")]
    UnloadableType(Arc<str>),

    #[error("cannot write to the temporary folder {}: {cause}", folder.display())]
    TemporaryFolder { folder: PathBuf, cause: Arc<io::Error> },
    #[error("cannot start {}: {cause}", host.display())]
    CannotSpawn { host: PathBuf, cause: Arc<io::Error> },
    #[error("the installed .NET {version} could not start: {reason}")]
    DidNotStart { version: String, reason: String },
    #[error("{} was asked for .NET {wanted}, but started .NET {started}", host.display())]
    OtherRuntime { host: PathBuf, wanted: String, started: String },
    #[error("the .NET runtime crashed while compiling it ({0})")]
    Crashed(ExitStatus),
    #[error("the .NET runtime gave no answer for {} s, and was stopped", .0.as_secs())]
    Hung(Duration),
    #[error("the .NET runtime's event trace is missing, cut short or in an unknown format")]
    UnreadableTrace,
    #[error("RyuJIT compiled it, but its listing is missing, cut short or mixed with another")]
    UnreadableListing,

    #[error(".NET cannot load the assembly: {0}")]
    CannotLoad(String),
    #[error("RyuJIT cannot compile it: {0}")]
    Rejected(String),
    #[error("the runtime did not ask RyuJIT for this method: it provides the code itself")]
    ProvidedByRuntime,
}
