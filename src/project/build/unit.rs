//! One project, built for one framework, and compiling it again without MSBuild.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use super::inputs::Stamps;
use crate::diagnostic::Diagnostic;
use crate::dotnet::Sdk;
use crate::project::roslyn::Compiler;
use crate::project::{Progress, files};

/// The facts are those that `jitview.targets` writes.
#[derive(Default)]
pub(super) struct Unit {
    pub project: PathBuf,
    pub framework: String,
    /// With semicolons between them. Empty if it has only the one.
    frameworks: String,
    pub is_program: bool,
    pub is_test: bool,
    pub assembly: PathBuf,
    /// What other projects are compiled against. It stays as it is if only bodies change.
    reference_assembly: Option<PathBuf>,
    /// Where the compiler puts those two.
    compiled: PathBuf,
    compiled_reference: Option<PathBuf>,
    compiler: PathBuf,
    server: String,
    /// `None` if calling the compiler is not enough, or it is not C#'s.
    arguments: Option<String>,
    pub sources: Vec<PathBuf>,
    /// The files that reach the compiler only by way of MSBuild.
    pub settings: Vec<PathBuf>,
    /// The sources, and what it takes from other projects, as they were last compiled.
    inputs: Stamps,
}

#[derive(PartialEq)]
pub(super) enum Recompiled {
    Yes,
    NeedsMsBuild,
}

impl Unit {
    /// From the folder that the hooks named.
    pub fn read(folder: &Path) -> io::Result<Unit> {
        let read = |name| files::read_regular(&folder.join(name)).map(|it| files::decode(&it));
        let mut unit = Unit::default();
        for (name, value) in read("facts")?.lines().filter_map(|it| it.split_once('=')) {
            let path = (!value.is_empty()).then(|| PathBuf::from(value));
            match name {
                "project" => unit.project = value.into(),
                "framework" => unit.framework = value.into(),
                "frameworks" => unit.frameworks = value.into(),
                "kind" => unit.is_program = value.to_lowercase().ends_with("exe"),
                "test" => unit.is_test = value.eq_ignore_ascii_case("true"),
                "assembly" => unit.assembly = value.into(),
                "reference-assembly" => unit.reference_assembly = path,
                "compiled" => unit.compiled = value.into(),
                "compiled-reference" => unit.compiled_reference = path,
                "compiler-targets" => {
                    unit.compiler = Path::new(value).with_file_name("bincore").join("csc.dll");
                }
                "server" => unit.server = value.into(),
                "source" => unit.sources.extend(path),
                "setting" => unit.settings.extend(path.map(|it| unit.project.with_file_name(it))),
                _ => {}
            }
        }
        let arguments = read("arguments").ok().filter(|_| unit.compiler.is_file());
        unit.arguments = arguments.map(|it| without(&it, is_for_sdk_analyzers));
        Ok(unit)
    }

    pub fn frameworks(&self) -> String {
        let all = if self.frameworks.is_empty() { &self.framework } else { &self.frameworks };
        all.trim_matches(';').replace(';', ", ")
    }

    /// Whether it needs the other's assembly to run.
    pub fn uses(&self, other: &Unit) -> bool {
        let is_named = |arguments: &String| {
            let wanted = other.reference_assembly.as_ref().unwrap_or(&other.assembly);
            let mut references = arguments.lines().filter(|it| it.starts_with("/reference:"));
            references.any(|it| it.contains(&*wanted.to_string_lossy()))
        };
        self.project != other.project
            && match &self.arguments {
                Some(arguments) => is_named(arguments),
                None => beside(&self.assembly, &other.assembly).is_file(),
            }
    }

    /// `start` is when the build began.
    pub fn stamp_inputs(&mut self, earlier: &[Unit], start: SystemTime) {
        self.inputs = Stamps::as_of(self.sources.clone(), start);
        let outputs =
            earlier.iter().flat_map(|it| it.reference_assembly.iter().chain([&it.assembly]));
        // The assembly itself is an input if it is a generator, or has no reference assembly.
        let is_input = |output: &&PathBuf| {
            self.arguments.as_ref().is_none_or(|it| it.contains(&*output.to_string_lossy()))
        };
        self.inputs.extend(outputs.filter(is_input).cloned());
    }

    /// Spares the compiler the reference assembly, unless one of `later` is compiled against it.
    pub fn drop_unused_output(&mut self, later: &[Unit]) {
        let is_used =
            |output: &PathBuf| later.iter().any(|it| it.inputs.paths().any(|it| it == output));
        if !self.reference_assembly.as_ref().is_some_and(is_used) {
            self.compiled_reference = None;
            self.arguments =
                self.arguments.as_ref().map(|it| without(it, |line| line.starts_with("/refout:")));
        }
    }

    /// Does nothing if its inputs are as they were. `assemblies` are those of every project.
    pub fn recompile(
        &mut self,
        sdk: &Sdk,
        assemblies: &[PathBuf],
        progress: Progress,
    ) -> Result<Recompiled, Vec<Diagnostic>> {
        if !self.assembly.is_file() {
            return Ok(Recompiled::NeedsMsBuild);
        }
        let inputs = self.inputs.renewed();
        if inputs == self.inputs {
            return Ok(Recompiled::Yes);
        }
        let arguments = self.arguments.as_ref().filter(|_| !self.inputs.has_lost_a_file());
        let Some(arguments) = arguments else { return Ok(Recompiled::NeedsMsBuild) };

        progress(&format!("compiling {}", self.project.file_stem().unwrap_or_default().display()));
        let folder = self.project.parent().unwrap_or(&self.project);
        let compiler = Compiler { sdk, program: &self.compiler, server: Some(&self.server) };
        compiler.compile(folder, arguments).map_err(|mut faults| {
            faults.retain(Diagnostic::is_error);
            faults
        })?;
        self.publish(assemblies).map_err(|error| {
            vec![Diagnostic::error(format!("cannot write {}: {error}", self.assembly.display()))]
        })?;
        self.inputs = inputs;
        Ok(Recompiled::Yes)
    }

    /// Puts what the compiler made where MSBuild would.
    fn publish(&self, assemblies: &[PathBuf]) -> io::Result<()> {
        if let Some((from, to)) =
            self.compiled_reference.as_ref().zip(self.reference_assembly.as_ref())
        {
            replace(to, &fs::read(from)?)?;
        }
        let (old, new) = (fs::read(&self.assembly)?, fs::read(&self.compiled)?);
        let pdb = fs::read(self.compiled.with_extension("pdb")).ok();
        for copy in assemblies.iter().map(|it| beside(it, &self.assembly)) {
            // A file of this name may be the same project's, built for another framework.
            if fs::read(&copy).is_ok_and(|it| it == old) {
                replace(&copy, &new)?;
                pdb.iter().try_for_each(|it| replace(&copy.with_extension("pdb"), it))?;
            }
        }
        Ok(())
    }
}

fn without(arguments: &str, is_unwanted: fn(&str) -> bool) -> String {
    arguments.lines().filter(|it| !is_unwanted(it)).collect::<Vec<_>>().join("\n")
}

/// These are not run and have no generators, but the compiler would read them on every save.
fn is_for_sdk_analyzers(argument: &str) -> bool {
    let name = argument.trim_end_matches('"').rsplit(['/', '\\']).next().unwrap_or_default();
    argument.starts_with("/analyzer")
        && (name.ends_with(".NetAnalyzers.dll") || name.starts_with("analysislevel"))
}

/// Where a copy of `file` would stand in the folder of `neighbour`.
fn beside(neighbour: &Path, file: &Path) -> PathBuf {
    neighbour.with_file_name(file.file_name().unwrap_or_default())
}

/// Leaves an equal file alone. Another is renamed over, since a process may have it mapped.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if fs::read(path).is_ok_and(|it| it == bytes) {
        return Ok(());
    }
    let new = path.with_added_extension("new");
    fs::write(&new, bytes)?;
    fs::rename(new, path)
}
