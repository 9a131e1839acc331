//! Takes a process's listings as the JIT prints them.
//!
//! The JIT writes to a pseudo-terminal, since the C library then passes on each line at once, and a
//! crash loses none.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};

use super::sampler::now;
use super::unmix::{Tapped, Unmixer};

pub(super) struct Tap {
    printed: Receiver<Tapped>,
    is_closing: Arc<AtomicBool>,
    reader: JoinHandle<()>,
}

impl Tap {
    /// Makes `link` lead to the terminal.
    pub fn open(link: &Path) -> io::Result<Tap> {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?;
        pty::unlockpt(&master)?;
        let name = pty::ptsname(&master, Vec::new())?;
        // While this is open, reading waits for the JIT rather than failing.
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave: OwnedFd = rustix::fs::open(&name, flags, Mode::empty())?;
        let mut settings = termios::tcgetattr(&slave)?;
        settings.make_raw();
        termios::tcsetattr(&slave, OptionalActions::Now, &settings)?;
        rustix::fs::symlink(&name, link)?;

        let (sender, printed) = mpsc::channel();
        let is_closing = Arc::<AtomicBool>::default();
        let (flag, link) = (is_closing.clone(), link.to_owned());
        let reader = thread::Builder::new().name("listings".into()).spawn(move || {
            let mut master = File::from(master);
            read(&mut master, &flag, |it| drop(sender.send(it)));
            super::keeper::disconnect(&link).ok();
            drop(slave);
        })?;
        Ok(Tap { printed, is_closing, reader })
    }

    /// Those that have ended since the last call.
    pub fn take(&mut self) -> impl Iterator<Item = Tapped> {
        self.printed.try_iter()
    }

    /// The rest, once the JIT has paused.
    pub fn close(self) -> impl Iterator<Item = Tapped> {
        self.is_closing.store(true, Ordering::Relaxed);
        self.reader.join().ok();
        self.printed.into_iter()
    }
}

fn read(master: &mut File, is_closing: &AtomicBool, mut deliver: impl FnMut(Tapped)) {
    const PAUSE: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
    /// More than the terminal can have held back, for a process that runs on.
    const MAX_LAST_BYTES: usize = 1 << 20;
    let mut unmixer = Unmixer::default();
    let mut buffer = [0; 1 << 14];
    let mut last_bytes = 0;
    let mut not_before = 0;
    let is_ready = |master: &File, wait: Timespec| {
        let ask = || poll(&mut [PollFd::new(master, PollFlags::IN)], Some(&wait));
        rustix::io::retry_on_intr(ask).is_ok_and(|it| it > 0)
    };
    while last_bytes < MAX_LAST_BYTES {
        let is_last = is_closing.load(Ordering::Relaxed);
        let time = now();
        if !is_ready(master, Timespec::default()) {
            if is_last {
                break;
            }
            not_before = time;
            // Waking for each line would take the processor from the JIT in mid-listing, and give
            // other threads more chances to mix theirs with it.
            thread::sleep(Duration::from_millis(2));
            is_ready(master, PAUSE);
            continue;
        }
        let Ok(count) = master.read(&mut buffer) else { break };
        unmixer.read(&buffer[..count], &mut |printed| deliver(Tapped { printed, not_before }));
        if is_last {
            last_bytes += count;
        }
    }
    unmixer.finish(&mut |printed| deliver(Tapped { printed, not_before }));
}
