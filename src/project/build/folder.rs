//! The folder in the user's cache that a build writes to. It lasts, so that the next is incremental.

use std::fmt::Debug;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io};

use super::{BuildOptions, Entry};
use crate::diagnostic::Diagnostic;
use crate::project::Progress;

/// A folder that has not been used for this long is removed.
const SHELF_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const LOCK: &str = "jitview.lock";
const HOOKS: [(&str, &str); 3] = [
    ("jitview.props", include_str!("jitview.props")),
    ("jitview.targets", include_str!("jitview.targets")),
    ("jitview.outer.targets", include_str!("jitview.outer.targets")),
];

/// While this lives, no other jitview builds there.
pub(super) struct BuildFolder {
    path: PathBuf,
    _lock: File,
}

impl BuildFolder {
    pub fn lock(
        entry: &Entry,
        options: &BuildOptions,
        progress: Progress,
    ) -> Result<BuildFolder, Diagnostic> {
        let advice = "set JITVIEW_CACHE to a folder that can be written to";
        let chosen = env::var_os("JITVIEW_CACHE").filter(|it| !it.is_empty());
        let cache = chosen.and_then(|it| std::path::absolute(it).ok());
        let cache = cache.or_else(|| Some(dirs::cache_dir()?.join("jitview")));
        let cache = cache
            .ok_or_else(|| Diagnostic::error("there is no folder to build in").with_note(advice))?;
        let path = cache.join("builds").join(name_for(entry, options));
        let lock = prepare(&path, progress).map_err(|error| {
            Diagnostic::error(format!("cannot build in {}: {error}", path.display()))
                .with_note(advice)
        })?;
        Ok(BuildFolder { path, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The hook that brings in the others.
    pub fn first_hook(&self) -> PathBuf {
        self.path.join(HOOKS[0].0)
    }
}

fn name_for(entry: &Entry, options: &BuildOptions) -> String {
    let stem = entry.path.file_stem().unwrap_or_default().to_string_lossy();
    let stem: String = stem.chars().filter(char::is_ascii_alphanumeric).take(24).collect();
    format!("{stem}-{}", short_hash(&(&entry.path, &options.configuration, &options.framework)))
}

pub(super) fn short_hash(identity: &impl Debug) -> String {
    let hash = hmac_sha256::Hash::hash(format!("{identity:?}").as_bytes());
    hash[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn prepare(path: &Path, progress: Progress) -> io::Result<File> {
    let is_new = !path.exists();
    fs::create_dir_all(path)?;
    let lock = File::create(path.join(LOCK))?;
    lock.set_modified(SystemTime::now())?;
    if let Err(TryLockError::WouldBlock) = lock.try_lock() {
        progress("waiting for another jitview's build");
        lock.lock()?;
    }
    for (name, text) in HOOKS {
        // To MSBuild a newer hook outdates everything.
        if !fs::read(path.join(name)).is_ok_and(|it| it == text.as_bytes()) {
            fs::write(path.join(name), text)?;
        }
    }
    if let Some(builds) = path.parent().filter(|_| is_new) {
        remove_unused(builds);
    }
    Ok(lock)
}

fn remove_unused(builds: &Path) {
    for folder in fs::read_dir(builds).into_iter().flatten().flatten() {
        let used = fs::metadata(folder.path().join(LOCK)).and_then(|it| it.modified());
        if used.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > SHELF_LIFE)) {
            fs::remove_dir_all(folder.path()).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_build_removes_only_builds_that_are_long_unused() {
        let builds = tempfile::tempdir().unwrap();
        let folder = |name| builds.path().join(name);
        let long_ago = SystemTime::now() - SHELF_LIFE * 2;
        prepare(&folder("recent"), &|_| ()).unwrap();
        prepare(&folder("old"), &|_| ()).unwrap().set_modified(long_ago).unwrap();
        fs::create_dir(folder("foreign")).unwrap();
        prepare(&folder("new"), &|_| ()).unwrap();
        let left = ["recent", "old", "foreign", "new"].map(|it| folder(it).exists());
        assert_eq!(left, [true, false, true, true]);
    }
}
