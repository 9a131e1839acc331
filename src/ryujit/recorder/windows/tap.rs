//! Takes a process's listings from the file that the JIT prints them to.
//!
//! The C library buffers that, so the last few thousand bytes come only when the process exits, and
//! a crash loses them.

use std::fs::File;
use std::io::{self, Read};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use windows_sys::Win32::Storage::FileSystem::FILE_SHARE_READ;

use super::unmix::{Tapped, Unmixer};

/// How long a process may take to exit after its last event.
const EXIT_PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Tap {
    path: PathBuf,
    file: File,
    unmixer: Unmixer,
}

impl Tap {
    pub fn open(path: &Path) -> io::Result<Tap> {
        File::create_new(path)?;
        Ok(Tap { path: path.to_owned(), file: File::open(path)?, unmixer: Unmixer::default() })
    }

    /// Those that have ended since the last call.
    pub fn take(&mut self) -> impl Iterator<Item = Tapped> + use<> {
        let (mut bytes, mut found) = (Vec::new(), Vec::new());
        self.file.read_to_end(&mut bytes).ok();
        bytes.retain(|&byte| byte != b'\r');
        // Nothing says how long a listing has lain in the buffer.
        self.unmixer.read(&bytes, &mut |printed| found.push(Tapped { printed, not_before: 0 }));
        found.into_iter()
    }

    /// The rest, once the JIT has closed the file.
    pub fn close(mut self) -> impl Iterator<Item = Tapped> {
        let has_writer =
            || File::options().read(true).share_mode(FILE_SHARE_READ).open(&self.path).is_err();
        let start = Instant::now();
        while has_writer() && start.elapsed() < EXIT_PATIENCE {
            thread::sleep(Duration::from_millis(5));
        }
        let mut found: Vec<_> = self.take().collect();
        self.unmixer.finish(&mut |printed| found.push(Tapped { printed, not_before: 0 }));
        found.into_iter()
    }
}
