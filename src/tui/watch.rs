//! Tells when any of a set of files is saved.
//!
//! Editors write in place, rename a new file over the old, or delete and create. A watch on the
//! file itself survives only the first, so the folders are watched instead.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

/// What a file is watched for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Project,
    Theme,
}

type Files = BTreeSet<(PathBuf, Role)>;

pub(super) struct FileWatch {
    watcher: RecommendedWatcher,
    files: Arc<Mutex<Files>>,
    folders: BTreeSet<PathBuf>,
}

impl FileWatch {
    pub fn new(on_change: impl Fn(Role) + Send + 'static) -> notify::Result<FileWatch> {
        let files = Arc::<Mutex<Files>>::default();
        let watched = files.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let Ok(event) = event else { return };
            let files = watched.lock().unwrap_or_else(PoisonError::into_inner);
            let concerns = |file: &Path, path: &PathBuf| match event.kind {
                EventKind::Access(_) => false,
                // A folder on the way to a file counts when it comes or goes.
                EventKind::Create(_)
                | EventKind::Remove(_)
                | EventKind::Modify(notify::event::ModifyKind::Name(_)) => file.starts_with(path),
                _ => file == path,
            };
            let changed = files.iter().filter(|(file, _)| {
                event.need_rescan() || event.paths.iter().any(|path| concerns(file, path))
            });
            let roles: BTreeSet<Role> = changed.map(|&(_, role)| role).collect();
            roles.into_iter().for_each(&on_change);
        })?;
        Ok(FileWatch { watcher, files, folders: BTreeSet::new() })
    }

    /// Watches `paths` and no others. They need not exist.
    pub fn set(&mut self, paths: impl IntoIterator<Item = (PathBuf, Role)>) -> notify::Result<()> {
        // A link may be pointed elsewhere, or its target may be saved.
        let spellings = |(path, role): (PathBuf, Role)| {
            [resolve_folder(&path), path.canonicalize().ok()].map(|path| Some((path?, role)))
        };
        let files: Files = paths.into_iter().flat_map(spellings).flatten().collect();
        let folders: BTreeSet<PathBuf> = files
            .iter()
            .filter_map(|(file, _)| file.ancestors().skip(1).find(|folder| folder.is_dir()))
            .map(Path::to_owned)
            .collect();
        *self.files.lock().unwrap_or_else(PoisonError::into_inner) = files;

        for folder in self.folders.difference(&folders) {
            // This fails if the folder is gone, and then so is its watch.
            self.watcher.unwatch(folder).ok();
        }
        self.folders = folders;
        // A folder that was replaced has the same path and needs a new watch, so all are renewed.
        self.folders.iter().try_for_each(|it| self.watcher.watch(it, RecursiveMode::NonRecursive))
    }
}

/// `path` with links resolved in those of its folders that exist, as events spell it.
fn resolve_folder(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let mut folders = path.ancestors().skip(1);
    folders.find_map(|it| Some(it.canonicalize().ok()?.join(path.strip_prefix(it).ok()?)))
}
