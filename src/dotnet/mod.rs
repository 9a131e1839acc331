//! Finding an installed .NET: its host, its shared framework and its SDK.

mod dependencies;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{env, fs};

pub(crate) use dependencies::Dependencies;

pub(crate) const CORE_LIBRARY_FILE: &str = "System.Private.CoreLib.dll";
const FRAMEWORK: &str = "shared/Microsoft.NETCore.App";
const OTHER_FRAMEWORKS: [&str; 2] = ["Microsoft.AspNetCore.App", "Microsoft.WindowsDesktop.App"];

const USUAL_PLACES: &[&str] = &[
    "/usr/share/dotnet",
    "/usr/lib/dotnet",
    "/usr/lib64/dotnet",
    "/usr/local/share/dotnet",
    "/opt/homebrew/opt/dotnet/libexec",
    "/snap/dotnet-sdk/current",
];

/// The versions of .NET whose private layouts are known. With any other, jitview goes without
/// what those layouts give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Release {
    Net8,
    Net9,
    Net10,
}

impl Release {
    /// From a version such as `10.0.12`. A preview may have any layout.
    pub fn of(version: &str) -> Option<Release> {
        if version.contains('-') {
            return None;
        }
        match version.split('.').next()? {
            "8" => Some(Release::Net8),
            "9" => Some(Release::Net9),
            "10" => Some(Release::Net10),
            _ => None,
        }
    }
}

pub(crate) struct Installation {
    root: PathBuf,
    /// The folder of the newest shared framework.
    pub framework: PathBuf,
    /// That framework's: `10.0.12`, `11.0.0-preview.1`.
    pub version: String,
}

impl Installation {
    /// By `DOTNET_ROOT`, then `PATH`, then the usual places. It is looked for once.
    pub fn find() -> Option<&'static Installation> {
        static FOUND: LazyLock<Option<Installation>> =
            LazyLock::new(|| roots().find_map(Installation::at));
        FOUND.as_ref()
    }

    /// The newest of one major version, among the frameworks beside the one that is found.
    pub fn of_major_version(major: u32) -> Option<&'static Installation> {
        static ALL: LazyLock<Vec<Installation>> = LazyLock::new(|| {
            let Some(Installation { root, .. }) = Installation::find() else { return Vec::new() };
            let versions = versions_with(&root.join(FRAMEWORK), CORE_LIBRARY_FILE);
            versions.into_iter().map(|it| Installation::new(root.clone(), it)).collect()
        });
        let mut newest_first = Installation::find().into_iter().chain(ALL.iter().rev());
        newest_first.find(|it| it.major_version() == major)
    }

    fn new(root: PathBuf, version: String) -> Installation {
        Installation { framework: root.join(FRAMEWORK).join(&version), version, root }
    }

    /// Like the host, it takes a preview only if there is no release, or if the user asks for one.
    pub fn at(root: PathBuf) -> Option<Installation> {
        let takes_previews =
            env::var("DOTNET_ROLL_FORWARD_TO_PRERELEASE").is_ok_and(|it| it == "1");
        let versions = versions_with(&root.join(FRAMEWORK), CORE_LIBRARY_FILE);
        let preferred = versions.iter().rfind(|it| takes_previews || !it.contains('-'));
        let version = preferred.or(versions.last())?.clone();
        Some(Installation::new(root, version))
    }

    pub fn release(&self) -> Option<Release> {
        Release::of(&self.version)
    }

    pub fn major_version(&self) -> u32 {
        major_of(&self.version)
    }

    /// The bytes of one of the framework's own files; `None` for any other path. They are mapped,
    /// since reading the core library whole takes longer than all else that a dump does.
    pub fn framework_file(&self, path: &Path) -> Option<&'static [u8]> {
        static MAPPED: Mutex<BTreeMap<PathBuf, &[u8]>> = Mutex::new(BTreeMap::new());
        let path = path.canonicalize().ok().filter(|path| path.is_file())?;
        (path.parent()? == self.framework.canonicalize().ok()?).then_some(())?;
        let mut mapped = MAPPED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(bytes) = mapped.get(&path) {
            return Some(bytes);
        }
        #[allow(unsafe_code)]
        // SAFETY: a mapped file must not be rewritten. No build writes here, and an update of .NET
        // goes to a new folder.
        let map = unsafe { memmap2::Mmap::map(&fs::File::open(&path).ok()?) }.ok()?;
        Some(*mapped.entry(path).or_insert(Box::leak(Box::new(map))))
    }

    /// The `dotnet` program.
    pub fn host(&self) -> PathBuf {
        host_in(&self.root)
    }

    /// The folders of ASP.NET Core and of the desktop frameworks, for this version of .NET.
    pub fn other_frameworks(&self) -> Vec<PathBuf> {
        let newest = |name| {
            let parent = self.root.join("shared").join(name);
            let versions = versions_with(&parent, "");
            Some(parent.join(versions.iter().rfind(|it| major_of(it) == self.major_version())?))
        };
        OTHER_FRAMEWORKS.into_iter().filter_map(newest).collect()
    }
}

/// An installation that can compile. It need not be the one whose runtime is used.
pub(crate) struct Sdk {
    root: PathBuf,
    /// `csc.dll` of the newest version.
    pub csharp_compiler: PathBuf,
}

/// What C# is compiled against.
pub(crate) struct ReferencePack {
    pub major_version: u32,
    /// Both are folders.
    pub assemblies: PathBuf,
    pub generators: PathBuf,
}

impl Sdk {
    /// In the same places as the runtime. It is looked for once.
    pub fn find() -> Option<&'static Sdk> {
        static FOUND: LazyLock<Option<Sdk>> = LazyLock::new(|| roots().find_map(Sdk::at));
        FOUND.as_ref()
    }

    fn at(root: PathBuf) -> Option<Sdk> {
        const COMPILER: &str = "Roslyn/bincore/csc.dll";
        let version = versions_with(&root.join("sdk"), COMPILER).pop()?;
        Some(Sdk { csharp_compiler: root.join("sdk").join(version).join(COMPILER), root })
    }

    /// Its `dotnet`, set to print what can be read back, and nothing else.
    pub fn command(&self) -> Command {
        let mut command = Command::new(host_in(&self.root));
        // The SDK's own programs find their runtime by this.
        command.env("DOTNET_ROOT", &self.root);
        command.envs([("DOTNET_CLI_UI_LANGUAGE", "en"), ("DOTNET_NOLOGO", "1")]);
        command
    }

    /// That of the runtime's version if there is one, and else the newest.
    pub fn reference_pack(&self) -> Option<ReferencePack> {
        let packs = self.root.join("packs/Microsoft.NETCore.App.Ref");
        let versions = versions_with(&packs, "ref");
        let wanted = Installation::find().map(Installation::major_version);
        let version =
            versions.iter().rfind(|it| Some(major_of(it)) == wanted).or(versions.last())?;
        let pack = packs.join(version);
        Some(ReferencePack {
            major_version: major_of(version),
            assemblies: fs::read_dir(pack.join("ref")).ok()?.flatten().next()?.path(),
            generators: pack.join("analyzers/dotnet/cs"),
        })
    }
}

/// The folders that .NET may be in, the likeliest first. Each is worked out only if it is reached.
fn roots() -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let on_path = folders.into_iter().filter_map(|it| root_of(&host_in(&it)));
    let in_home = env::home_dir().map(|home| home.join(".dotnet"));
    let in_programs = env::var_os("ProgramFiles").map(|it| Path::new(&it).join("dotnet"));
    let chosen = env::var_os("DOTNET_ROOT").filter(|it| !it.is_empty());
    let chosen = chosen.and_then(|it| std::path::absolute(it).ok());
    let usual =
        in_home.into_iter().chain(in_programs).chain(USUAL_PLACES.iter().map(PathBuf::from));
    chosen.into_iter().chain(on_path).chain(usual)
}

/// The installation that a `dotnet` on the path starts. It may be a link, or a wrapper such as
/// version managers and Homebrew put there.
fn root_of(host: &Path) -> Option<PathBuf> {
    let has_framework = |root: &&Path| root.join(FRAMEWORK).is_dir();
    // .NET's tools cannot take the verbatim paths that `Path::canonicalize` makes on Windows.
    let resolved = dunce::canonicalize(host).ok().filter(|_| host.is_absolute())?;
    if let Some(root) = [host, &resolved].into_iter().filter_map(Path::parent).find(has_framework) {
        return Some(root.to_owned());
    }
    // Each line is like `Microsoft.NETCore.App 10.0.12 [ROOT/shared/Microsoft.NETCore.App]`.
    let output = Command::new(host).arg("--list-runtimes").stdin(Stdio::null()).output().ok()?;
    let listed = String::from_utf8_lossy(&output.stdout);
    let folder =
        listed.lines().find_map(|it| it.trim_end().split_once(" [")?.1.strip_suffix(']'))?;
    Some(Path::new(folder).parent()?.parent()?.to_owned())
}

fn host_in(folder: &Path) -> PathBuf {
    folder.join("dotnet").with_extension(env::consts::EXE_EXTENSION)
}

fn major_of(version: &str) -> u32 {
    version_order(version).0.first().copied().unwrap_or(0)
}

/// The names of the folders under `parent` that have `content`, oldest first.
fn versions_with(parent: &Path, content: &str) -> Vec<String> {
    let folders = fs::read_dir(parent).into_iter().flatten().flatten();
    let having = folders.filter(|folder| folder.path().join(content).exists());
    let mut versions: Vec<_> = having.filter_map(|it| it.file_name().into_string().ok()).collect();
    versions.sort_by_cached_key(|version| version_order(version));
    versions
}

/// A release comes after its previews.
fn version_order(version: &str) -> (Vec<u32>, bool, String) {
    let (numbers, preview) = version.split_once('-').unwrap_or((version, ""));
    (
        numbers.split('.').filter_map(|part| part.parse().ok()).collect(),
        preview.is_empty(),
        preview.into(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn previews_and_other_versions_are_unknown() {
        let releases =
            ["8.0.15", "10.0.12", "10.0.0-preview.3", "11.0.0", "7.0.1"].map(Release::of);
        assert_eq!(releases, [Some(Release::Net8), Some(Release::Net10), None, None, None]);
    }

    #[test]
    fn versions_are_ordered_by_number_with_previews_first() {
        let mut versions = ["10.0.2", "9.0.11", "10.0.12", "10.0.12-rc.1"];
        versions.sort_by_key(|version| version_order(version));
        assert_eq!(versions, ["9.0.11", "10.0.2", "10.0.12-rc.1", "10.0.12"]);
    }
}
