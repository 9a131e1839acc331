//! Finding an installed .NET: its host, its shared framework and its SDK.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{env, fs};

pub(crate) const CORE_LIBRARY_FILE: &str = "System.Private.CoreLib.dll";
const FRAMEWORK: &str = "shared/Microsoft.NETCore.App";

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
        static FOUND: LazyLock<Option<Installation>> = LazyLock::new(|| {
            let path = env::var_os("PATH").unwrap_or_default();
            let hosts =
                env::split_paths(&path).filter_map(|folder| host_in(&folder).canonicalize().ok());
            let roots = (env::var_os("DOTNET_ROOT").map(PathBuf::from).into_iter())
                .chain(hosts.filter_map(|host| Some(host.parent()?.to_owned())))
                .chain(env::home_dir().map(|home| home.join(".dotnet")))
                .chain(
                    env::var_os("ProgramFiles").map(|programs| Path::new(&programs).join("dotnet")),
                )
                .chain(USUAL_PLACES.iter().map(PathBuf::from));
            roots.into_iter().find_map(Installation::at)
        });
        FOUND.as_ref()
    }

    /// Like the host, it takes a preview only if there is no release, or if the user asks for one.
    pub fn at(root: PathBuf) -> Option<Installation> {
        let takes_previews =
            env::var("DOTNET_ROLL_FORWARD_TO_PRERELEASE").is_ok_and(|it| it == "1");
        let versions = versions_with(&root.join(FRAMEWORK), CORE_LIBRARY_FILE);
        let preferred = versions.iter().rfind(|it| takes_previews || !it.contains('-'));
        let version = preferred.or(versions.last())?.clone();
        Some(Installation { framework: root.join(FRAMEWORK).join(&version), version, root })
    }

    pub fn release(&self) -> Option<Release> {
        Release::of(&self.version)
    }

    pub fn major_version(&self) -> u32 {
        version_order(&self.version).0.first().copied().unwrap_or(0)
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

    /// `csc.dll` of the newest SDK.
    pub fn csharp_compiler(&self) -> Option<PathBuf> {
        newest(&self.root.join("sdk"), "Roslyn/bincore/csc.dll")
    }

    /// The folder of the reference assemblies that C# is compiled against.
    pub fn reference_assemblies(&self) -> Option<PathBuf> {
        let pack = newest(&self.root.join("packs/Microsoft.NETCore.App.Ref"), "ref")?;
        Some(fs::read_dir(pack).ok()?.flatten().next()?.path())
    }
}

fn host_in(folder: &Path) -> PathBuf {
    folder.join("dotnet").with_extension(env::consts::EXE_EXTENSION)
}

/// `content` inside the highest-numbered folder under `parent` that has it.
fn newest(parent: &Path, content: &str) -> Option<PathBuf> {
    Some(parent.join(versions_with(parent, content).pop()?).join(content))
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
