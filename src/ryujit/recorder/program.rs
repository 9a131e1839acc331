//! What a waiting process is: a tool of the SDK or a program, and which assemblies are its own.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use super::host::{self, Pid};
use crate::dotnet::Dependencies;
use crate::metadata::{Image, Table};

/// The entry assemblies of what `dotnet run`, `test` and `watch` start on the way to the user's code.
const TOOLS: [&str; 12] = [
    "dotnet",
    "dotnet-watch",
    "MSBuild",
    "csc",
    "vbc",
    "fsc",
    "rzc",
    "VBCSCompiler",
    "NuGet.CommandLine.XPlat",
    "vstest.console",
    "datacollector",
    "Microsoft.CodeAnalysis.Workspaces.MSBuild.BuildHost",
];
/// It runs the user's tests, and is no code of theirs.
const TEST_HOST: &str = "testhost";

pub(super) struct Program {
    /// Its entry assembly's.
    pub name: String,
    /// Where its assemblies are.
    folder: PathBuf,
    dependencies: PathBuf,
    /// The folder of the runtime that it has loaded.
    framework: Option<PathBuf>,
}

/// A tool is recorded only if the command names its file.
pub(super) fn is_tool(entry_assembly: &str, command: &[OsString]) -> bool {
    TOOLS.contains(&entry_assembly) && !command.iter().any(|it| is_file_of(it, entry_assembly))
}

fn is_file_of(argument: &OsStr, assembly: &str) -> bool {
    Path::new(argument).file_name().is_some_and(|it| *it == *format!("{assembly}.dll"))
}

/// How a process was started.
#[derive(Default)]
pub(super) struct Launch {
    pub executable: PathBuf,
    /// The one that it works in.
    pub folder: PathBuf,
    pub arguments: Vec<OsString>,
}

/// A stretch of a process's memory that may hold code.
pub(super) struct Mapping {
    pub addresses: std::ops::Range<u64>,
    /// Empty if it is of no file.
    pub file: PathBuf,
}

impl Program {
    pub fn of(pid: Pid, name: String) -> Program {
        let Launch { executable, folder, arguments } = host::launch_of(pid).unwrap_or_default();
        let resolve = |path: &OsStr| dunce::canonicalize(folder.join(path)).ok();
        // `dotnet App.dll`, or a host of its own beside that file.
        let is_dotnet = executable.with_extension("").ends_with("dotnet");
        let is_managed =
            |it: &&OsString| Path::new(it).extension().is_some_and(|it| it == "dll" || it == "exe");
        let given = arguments.iter().skip(1).find(is_managed).filter(|_| is_dotnet);
        let entry = given.and_then(|it| resolve(it));
        let entry = entry.unwrap_or_else(|| executable.with_file_name(format!("{name}.dll")));
        let option = arguments.iter().skip_while(|&it| it != "--depsfile").nth(1);
        let dependencies = option.and_then(|it| resolve(it));
        let dependencies = dependencies.unwrap_or_else(|| entry.with_extension("deps.json"));
        let runtime =
            host::mappings(pid).into_iter().find(|it| it.file.ends_with(host::RUNTIME_LIBRARY));
        Program {
            name,
            folder: dependencies.parent().map(Path::to_owned).unwrap_or_default(),
            dependencies,
            framework: runtime.and_then(|it| it.file.parent().map(Path::to_owned)),
        }
    }

    /// Its own folder, and the framework's.
    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.folder].into_iter().chain(&self.framework)
    }

    pub fn is_in_framework(&self, file: &Path) -> bool {
        self.framework.as_ref().is_some_and(|it| *it != self.folder && file.starts_with(it))
    }

    /// The names of the assemblies that are neither a package's nor the framework's.
    pub fn own_assemblies(&self) -> Vec<String> {
        let mut names = self.listed_assemblies().unwrap_or_else(|| self.assemblies_in_folder());
        if self.name != TEST_HOST && !names.contains(&self.name) {
            names.push(self.name.clone());
        }
        names
    }

    /// By `deps.json`, which says where each library came from.
    fn listed_assemblies(&self) -> Option<Vec<String>> {
        let listed = Dependencies::parse(&read_regular(&self.dependencies)?)?;
        Some(listed.own_assemblies().into_iter().collect())
    }

    /// Those beside it that it refers to, directly or not.
    fn assemblies_in_folder(&self) -> Vec<String> {
        let mut names = vec![self.name.clone()];
        let mut next = 0;
        while let Some(name) = names.get(next) {
            if let Some(image) = read_assembly(&self.folder.join(format!("{name}.dll"))) {
                for reference in image.tokens(Table::AssemblyRef) {
                    let name = image.assembly_ref_name(reference).to_owned();
                    if !names.contains(&name) && self.folder.join(format!("{name}.dll")).is_file() {
                        names.push(name);
                    }
                }
            }
            next += 1;
        }
        names
    }
}

pub(super) fn read_assembly(path: &Path) -> Option<Image> {
    Image::parse(read_regular(path)?).ok()
}

/// A pipe or a device could block for ever.
pub(super) fn read_regular(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| fs::read(path).ok())?
}
