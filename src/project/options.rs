//! The plain data that goes into a project and comes out of it.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::build::Entry;
use super::files::has_extension;
use super::{BuildOptions, Extent, Relation, TierChoice, Versions};
use crate::diagnostic::Diagnostic;
use crate::explain::Depth;
use crate::listing::{Compiler, IsaLimit, MethodKey, Opt, Phase, Target};
use crate::target::{Platform, System};

/// What to open.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// IL text, C#, an assembly, a project or a solution, or the folder of one.
    File(PathBuf),
    /// IL text that is not in a file.
    Text {
        /// Stands for the file's name in diagnostics.
        name: String,
        /// The IL.
        text: String,
    },
}

impl Input {
    /// What diagnostics and titles call it.
    pub(crate) fn name(&self) -> &Path {
        match self {
            Input::File(path) => path,
            Input::Text { name, .. } => Path::new(name),
        }
    }

    pub(crate) fn is_csharp(&self) -> bool {
        matches!(self, Input::File(path) if has_extension(path, &["cs"]))
    }

    /// Fails if there is no such file, or a folder has not just one project.
    pub(crate) fn check_name(&self, options: &LoadOptions) -> Result<(), Diagnostic> {
        let Input::File(path) = self else { return Ok(()) };
        path.metadata()
            .map_err(|error| Diagnostic::error(format!("{}: {error}", path.display())))?;
        Entry::find(path, &options.build).map(drop)
    }

    /// Whether opening it runs a build.
    pub(crate) fn is_built(&self, options: &LoadOptions) -> bool {
        matches!(self, Input::File(path) if Entry::is_project(path))
            || self.is_csharp() && options.build.takes_files
    }
}

/// Where `System.Object` and its fellows come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Core {
    /// The small core library inside jitview.
    Builtin,
    /// The shared framework of an installed .NET.
    Installed,
}

/// How references are resolved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Assemblies, or folders of them, searched before the input's own folder.
    pub references: Vec<PathBuf>,
    /// `None` chooses by the kind of input.
    pub core: Option<Core>,
    /// `None` chooses by the kind of input.
    pub(crate) tier: Option<TierChoice>,
    pub(crate) build: BuildOptions,
    /// For the program, when it is run for its code.
    pub(crate) arguments: Vec<OsString>,
}

/// How a method is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ViewOptions {
    /// The instruction set.
    pub target: Target,
    /// Whose conventions the built-in compiler follows.
    pub(crate) system: System,
    /// How hard the compiler works.
    pub opt: Opt,
    pub(crate) compiler: Compiler,
    /// `None` lets RyuJIT use all that the processor has.
    pub(crate) isa: Option<IsaLimit>,
    /// Whether the compiler explains its code. The code is the same either way.
    pub comments: bool,
    /// Shows the trees as this phase left them, marking what it changed, and not the final ones.
    pub phase: Option<Phase>,
    /// Whether the built-in compiler checks its own trees and allocation.
    pub(crate) verify: bool,
    /// Whether to gather what only some views show: the source's text and what the registers hold.
    pub(crate) details: bool,
    /// Whether RyuJIT's optimised code is got by running the program.
    pub(crate) runs: bool,
}

impl ViewOptions {
    /// For when the user named no compiler. RyuJIT gives way to options that it cannot follow.
    pub(crate) fn prefer(&mut self, compiler: Compiler) {
        self.compiler = if self.suits_ryujit() { compiler } else { Compiler::Builtin };
    }

    pub(super) fn suits_ryujit(&self) -> bool {
        !self.verify && self.target == Target::default() && self.system == System::HOST
    }

    pub(super) fn depth(&self) -> Depth {
        match (self.comments, self.details) {
            (false, _) => Depth::Links,
            (true, false) => Depth::Comments,
            (true, true) => Depth::Registers,
        }
    }
}

impl Default for ViewOptions {
    /// Optimised code for the host, with comments.
    fn default() -> Self {
        let (target, system, opt, compiler) = Default::default();
        Self {
            target,
            system,
            opt,
            compiler,
            isa: None,
            comments: true,
            phase: None,
            verify: false,
            details: false,
            runs: false,
        }
    }
}

impl ViewOptions {
    pub(crate) fn platform(&self) -> Platform {
        Platform::new(self.target, self.system)
    }
}

/// One line of a project's list of methods.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MethodSummary {
    /// What to ask the project for.
    pub key: MethodKey,
    /// As JitDisasm spells it: `Cases:PInvoke(int):int`.
    pub name: Arc<str>,
    /// False for an abstract, native or runtime-provided method.
    pub has_body: bool,
    /// The size of its IL in bytes.
    pub il_size: u32,
    /// Whether the program starts here.
    pub is_entry_point: bool,
    pub(crate) versions: Option<Versions>,
    /// As its PDB has it.
    pub(crate) extent: Option<Extent>,
    /// In a list of another method's relations, what it is to that one.
    pub(crate) relation: Option<Relation>,
}

/// Why an input could not be opened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadFailure {
    /// Every fault that was found; at least one is an error.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that were read or looked for: a change to one of them may mend it.
    pub files: Vec<PathBuf>,
}

impl fmt::Display for LoadFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        f.write_str(&texts.join("\n"))
    }
}

impl std::error::Error for LoadFailure {}
