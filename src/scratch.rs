//! Temporary folders, and the processes that work in them. Neither outlives jitview, even if a
//! signal ends it or the thread that owns them is still waiting.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use tempfile::TempDir;

const PREFIX: &str = "jitview-";

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { live: Vec::new(), is_closed: false });

struct Registry {
    live: Vec<Entry>,
    is_closed: bool,
}

struct Entry {
    /// Before the folder, so that it is closed first.
    #[cfg(windows)]
    _claim: std::fs::File,
    folder: TempDir,
    process: Option<Child>,
}

/// A folder, which goes when this does, and with it the process that was started there.
pub(crate) struct Scratch {
    path: PathBuf,
}

impl Scratch {
    pub fn new() -> io::Result<Scratch> {
        static GUARDED: Once = Once::new();
        GUARDED.call_once(|| {
            crate::signals::before_dying(close);
            #[cfg(windows)]
            abandoned::remove(PREFIX);
        });
        let mut registry = registry();
        if registry.is_closed {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir()?;
        let path = folder.path().to_owned();
        registry.live.push(Entry {
            #[cfg(windows)]
            _claim: abandoned::claim(&path)?,
            folder,
            process: None,
        });
        Ok(Scratch { path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Starts the folder's one process, and returns its pipes.
    pub fn spawn(&self, command: &mut Command) -> io::Result<(ChildStdin, ChildStdout)> {
        self.with_entry(|entry| {
            let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
            let process = entry.process.insert(process);
            let pipes = process.stdin.take().zip(process.stdout.take());
            pipes.ok_or(io::ErrorKind::BrokenPipe.into())
        })
    }

    /// How the process ended, if it has.
    pub fn status(&self) -> io::Result<Option<ExitStatus>> {
        self.with_entry(|entry| entry.process.as_mut().map_or(Ok(None), Child::try_wait))
    }

    /// Writes a file. Unlike a write of one's own, it cannot come in the midst of the removal.
    pub fn write(&self, name: &str, content: &[u8]) -> io::Result<()> {
        self.with_entry(|_| std::fs::write(self.path.join(name), content))
    }

    fn with_entry<T>(&self, work: impl FnOnce(&mut Entry) -> io::Result<T>) -> io::Result<T> {
        let mut registry = registry();
        let entry = registry.live.iter_mut().find(|it| it.folder.path() == self.path);
        work(entry.ok_or(io::ErrorKind::Interrupted)?)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        registry().live.retain(|it| it.folder.path() != self.path);
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            process.kill().and_then(|()| process.wait()).ok();
        }
    }
}

/// For when jitview is about to end: removes every folder, and refuses new ones.
pub(crate) fn close() {
    let mut registry = registry();
    registry.is_closed = true;
    registry.live.clear();
}

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// If jitview is killed, a driver on Unix removes its own folder. Windows does not let it, so there
/// the next jitview does.
#[cfg(windows)]
mod abandoned {
    use std::fs::{self, File, OpenOptions};
    use std::io;
    use std::os::windows::fs::OpenOptionsExt;
    use std::path::Path;

    /// Marks a folder as jitview's own. Its owner keeps it open, and shares it with nobody.
    const CLAIM: &str = "jitview-is-using-this";

    fn alone() -> OpenOptions {
        File::options().write(true).share_mode(0).clone()
    }

    pub fn claim(folder: &Path) -> io::Result<File> {
        alone().create_new(true).open(folder.join(CLAIM))
    }

    pub fn remove(prefix: &str) {
        for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
            let is_named_so = entry.file_name().to_string_lossy().starts_with(prefix);
            if is_named_so && alone().open(entry.path().join(CLAIM)).is_ok() {
                fs::remove_dir_all(entry.path()).ok();
            }
        }
    }
}
