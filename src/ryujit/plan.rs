//! What the recorder is asked for, and how it fails. These exist on every system; it does not.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::Recording;
use super::events::inlinees::Definition;
use crate::types::{Def, Types};

/// The hidden subcommand that runs the keeper.
pub(crate) const KEEPER_SUBCOMMAND: &str = "record-keeper";

/// A command to record to its end, with jitview's own input and output.
pub(crate) struct Plan {
    pub command: Vec<OsString>,
    /// Which methods to list. None stands for the user's assemblies.
    pub patterns: Vec<String>,
    pub sampler: SamplerChoice,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SamplerChoice {
    /// perf, or ptrace where that is refused.
    Auto,
    Perf,
    Ptrace,
    None,
}

/// A program to run out of sight, and only until some methods have their final code.
pub(crate) struct Trial {
    pub command: Vec<OsString>,
    pub methods: Vec<Awaited>,
    pub patience: Duration,
}

#[derive(Clone)]
pub(crate) struct Awaited {
    pub(super) definition: Definition,
    /// With its namespace and without type arguments.
    pub(super) class: String,
    pub(super) name: String,
}

pub(crate) struct Tried {
    /// It holds no assemblies.
    pub recording: Recording,
    /// The start of what the program wrote to standard error.
    pub errors: String,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum RecordError {
    #[cfg(not(any(target_os = "linux", windows)))]
    #[error("a program can be recorded only on Linux and Windows; a recording opens on any system")]
    Unsupported,
    #[error("--run needs Linux; here, use `jitview record -- COMMAND` and open the recording")]
    NoTrial,
    #[error("cannot run {}: {cause}", program.display())]
    CannotRun { program: OsString, cause: io::Error },
    #[error("cannot open a port in the temporary folder {}: {cause}", folder.display())]
    NoPort { folder: PathBuf, cause: io::Error },
    #[error("cannot start the recorder: {0}")]
    Setup(#[from] io::Error),
}

impl Awaited {
    pub fn of(types: &Types, method: Def) -> Awaited {
        let image = types.image(method.module);
        let owner = Def { token: image.owner_of(method.token), ..method };
        Awaited {
            definition: Definition { assembly: image.assembly_name().into(), token: method.token },
            class: types.definition_name(owner),
            name: image.name_of(method.token).into(),
        }
    }
}

#[cfg(not(any(target_os = "linux", windows)))]
pub(crate) mod unsupported {
    use super::*;

    pub fn record(_: &Plan) -> Result<Recording, RecordError> {
        Err(RecordError::Unsupported)
    }

    pub fn try_out(_: &Trial) -> Result<Tried, RecordError> {
        Err(RecordError::Unsupported)
    }

    pub fn keep(_: &[OsString]) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
