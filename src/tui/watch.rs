//! Tells when any of a set of files is saved.
//!
//! Editors write in place, rename a new file over the old, or delete and create. A folder on the way
//! may be renamed, or a link pointed elsewhere. A watch on the file itself survives only the first,
//! so each folder that the path passes through is watched instead.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, SystemTime};

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Config, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::project::may_join_build;

const POLL_INTERVAL: Duration = Duration::from_millis(300);
/// As many as Linux follows.
const MOST_LINKS: usize = 40;
/// File systems that send no event for a change made from another machine, or from Windows under WSL.
const SILENT: [&str; 8] = ["9p", "drvfs", "nfs", "nfs4", "cifs", "smb3", "vboxsf", "fuse.sshfs"];

/// What a file is watched for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Project,
    Theme,
}

#[derive(Clone, Copy)]
pub(super) enum Change {
    Begun(Role),
    /// A file was closed or renamed into place. Not every system tells.
    Ended,
}

struct Watched {
    role: Role,
    path: PathBuf,
    /// Each folder, link and file that the path leads through, as events spell it.
    trail: Vec<PathBuf>,
    /// Whether it is a project's folder, where a new source file counts too.
    is_folder: bool,
    /// `Some` if it is polled: how it was when last looked at.
    stamp: Option<Stamp>,
}

/// Where a path leads, and that file's time and size.
type Stamp = Option<(PathBuf, SystemTime, u64)>;

type OnChange = Arc<dyn Fn(Change) + Send + Sync>;

pub(super) struct FileWatch {
    watcher: RecommendedWatcher,
    files: Arc<Mutex<Vec<Watched>>>,
    folders: BTreeSet<PathBuf>,
    /// The folders under which files are polled.
    polled: Vec<PathBuf>,
    /// Taken when the first file needs polling, so that an idle screen otherwise has no timer.
    idle_poller: Option<OnChange>,
}

impl FileWatch {
    pub fn new(
        always_polls: bool,
        on_change: impl Fn(Change) + Send + Sync + 'static,
    ) -> notify::Result<FileWatch> {
        let on_change: OnChange = Arc::new(on_change);
        let files = Arc::<Mutex<Vec<Watched>>>::default();
        let (watched, report) = (files.clone(), on_change.clone());
        let hear = move |event: notify::Result<notify::Event>| {
            let Ok(event) = event else { return };
            let concerns = |file: &&Watched| {
                let mut gains_source = false;
                let places = match event.kind {
                    EventKind::Access(_) => &[],
                    // A folder or a link counts only when it comes or goes.
                    EventKind::Create(_)
                    | EventKind::Remove(_)
                    | EventKind::Modify(ModifyKind::Name(_)) => {
                        let is_inside =
                            |path: &&PathBuf| path.parent() == file.trail.last().map(|it| &**it);
                        gains_source = file.is_folder
                            && event.paths.iter().filter(is_inside).any(|it| may_join_build(it));
                        &file.trail[..]
                    }
                    _ => &file.trail[file.trail.len().saturating_sub(1)..],
                };
                event.need_rescan()
                    || gains_source
                    || event.paths.iter().any(|path| places.contains(path))
            };
            let files = lock(&watched);
            let roles: BTreeSet<Role> = files.iter().filter(concerns).map(|it| it.role).collect();
            roles.into_iter().map(Change::Begun).for_each(&*report);
            let ends_a_save = matches!(
                event.kind,
                EventKind::Access(AccessKind::Close(AccessMode::Write))
                    | EventKind::Modify(ModifyKind::Name(RenameMode::To))
            );
            let is_target = |file: &Watched| file.trail.last() == event.paths.last();
            if ends_a_save && files.iter().any(is_target) {
                report(Change::Ended);
            }
        };
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let watcher = RecommendedWatcher::new(hear, Config::default().with_event_kinds(kinds))?;
        let polled = if always_polls { vec![PathBuf::new()] } else { silent_mounts() };
        Ok(FileWatch {
            watcher,
            files,
            folders: BTreeSet::new(),
            polled,
            idle_poller: Some(on_change),
        })
    }

    /// Watches `paths` and no others. They need not exist.
    pub fn set(&mut self, paths: impl IntoIterator<Item = (PathBuf, Role)>) -> notify::Result<()> {
        let mut files = lock(&self.files);
        let earlier = std::mem::take(&mut *files);
        for (path, role) in paths {
            let trail = trail(&path);
            let is_polled =
                trail.iter().any(|it| self.polled.iter().any(|root| it.starts_with(root)));
            // A save since the last look must still be noticed.
            let known = earlier.iter().find(|it| it.path == path).and_then(|it| it.stamp.clone());
            let stamp = is_polled.then(|| known.unwrap_or_else(|| stamp(&path)));
            files.push(Watched { role, is_folder: path.is_dir(), path, trail, stamp });
        }
        let folder_of =
            |place: &PathBuf| place.parent().filter(|it| it.is_dir()).map(Path::to_owned);
        let mut folders: BTreeSet<_> =
            files.iter().flat_map(|it| &it.trail).filter_map(folder_of).collect();
        folders.extend(
            files.iter().filter(|it| it.is_folder).filter_map(|it| it.trail.last().cloned()),
        );
        let by_events = files.iter().filter(|it| it.stamp.is_none());
        let nearest: BTreeSet<_> =
            by_events.filter_map(|it| it.trail.iter().rev().find_map(folder_of)).collect();
        let needs_polling = files.iter().any(|it| it.stamp.is_some());
        drop(files);

        if let Some(report) = self.idle_poller.take_if(|_| needs_polling) {
            let files = Arc::downgrade(&self.files);
            std::thread::Builder::new()
                .name("poller".into())
                .spawn(move || poll(&files, &report))?;
        }
        for folder in self.folders.difference(&folders) {
            // This fails if the folder is gone, and then so is its watch.
            self.watcher.unwatch(folder).ok();
        }
        self.folders = folders;
        // A folder that was replaced has the same path and needs a new watch, so all are renewed.
        for folder in &self.folders {
            let outcome = self.watcher.watch(folder, RecursiveMode::NonRecursive);
            // One further up may be closed to us, which costs only its renaming.
            if nearest.contains(folder) {
                outcome?;
            }
        }
        Ok(())
    }
}

fn lock(files: &Mutex<Vec<Watched>>) -> MutexGuard<'_, Vec<Watched>> {
    files.lock().unwrap_or_else(PoisonError::into_inner)
}

fn trail(path: &Path) -> Vec<PathBuf> {
    let mut trail = Vec::new();
    let mut reached = PathBuf::new();
    let mut rest = std::path::absolute(path).unwrap_or_default();
    let mut links = 0;
    loop {
        let mut components = rest.components();
        let Some(next) = components.next() else { return trail };
        let mut after = components.as_path().to_owned();
        match next {
            Component::ParentDir => _ = reached.pop(),
            Component::Normal(name) => {
                reached.push(name);
                trail.push(reached.clone());
                if let Some(target) = reached.read_link().ok().filter(|_| links < MOST_LINKS) {
                    links += 1;
                    reached.pop();
                    after = target.join(after);
                }
            }
            Component::CurDir => {}
            root => reached.push(root),
        }
        rest = after;
    }
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((path.canonicalize().ok()?, metadata.modified().ok()?, metadata.len()))
}

fn poll(files: &Weak<Mutex<Vec<Watched>>>, report: &OnChange) {
    while let Some(files) = files.upgrade() {
        let mut roles = BTreeSet::new();
        for file in lock(&files).iter_mut().filter(|it| it.stamp.is_some()) {
            let now = Some(stamp(&file.path));
            roles.extend(
                (std::mem::replace(&mut file.stamp, now) != file.stamp).then_some(file.role),
            );
        }
        roles.into_iter().map(Change::Begun).for_each(&**report);
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// Only Linux lists its mounts in a file. Elsewhere the user asks for polling.
fn silent_mounts() -> Vec<PathBuf> {
    let mounts = std::fs::read_to_string("/proc/self/mounts").unwrap_or_default();
    let folder = |line: &str| {
        let [_, folder, kind, ..] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
        SILENT.contains(&kind).then(|| folder.replace("\\040", " ").into())
    };
    mounts.lines().filter_map(folder).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;
    use std::sync::mpsc::channel;

    use super::*;

    /// Whether `change` is noticed, for a file at `link/inner/a.il`.
    fn notices(by_polling: bool, change: fn(&Path) -> std::io::Result<()>) {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        for version in ["one", "two"] {
            fs::create_dir_all(root.join(version).join("inner")).unwrap();
            fs::write(root.join(version).join("inner/a.il"), version).unwrap();
        }
        symlink("one", root.join("link")).unwrap();
        let (sender, changes) = channel();
        let mut watch = FileWatch::new(by_polling, move |_| _ = sender.send(())).unwrap();
        watch.set([(root.join("link/inner/a.il"), Role::Project)]).unwrap();
        if by_polling {
            watch.folders.iter().for_each(|it| watch.watcher.unwatch(it).unwrap());
        }
        change(root).unwrap();
        changes.recv_timeout(Duration::from_secs(60)).unwrap();
    }

    #[test]
    fn a_save_a_renamed_folder_and_a_retargeted_link_are_noticed() {
        for by_polling in [false, true] {
            notices(by_polling, |root| fs::write(root.join("one/inner/a.il"), "longer"));
            notices(by_polling, |root| fs::rename(root.join("one"), root.join("three")));
            notices(by_polling, |root| {
                symlink("two", root.join("new"))?;
                fs::rename(root.join("new"), root.join("link"))
            });
        }
    }
}
