//! Sampling by stopping each running thread for a moment, for where perf is refused.
//!
//! A thread is traced only while it is looked at, so its signals pass as usual, and nothing is left
//! stopped if jitview is killed.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use std::{fs, io, mem, ptr, thread};

use rustix::process::Pid;

use super::{Sample, now};

pub(super) const HERTZ: u32 = 251;

pub(in crate::ryujit::recorder) struct Tracer {
    samples: Receiver<Sample>,
    /// The tracing thread ends when this goes.
    _life: Arc<()>,
}

impl Tracer {
    pub fn start(pid: Pid) -> io::Result<Tracer> {
        let pid = pid.as_raw_nonzero().get();
        position_of(pid)?;
        let (sender, samples) = mpsc::channel();
        let life = Arc::new(());
        let is_wanted = Arc::downgrade(&life);
        let work = move || trace(pid, &is_wanted, |it| _ = sender.send(it));
        thread::Builder::new().name("sampler".into()).spawn(work)?;
        Ok(Tracer { samples, _life: life })
    }

    pub fn take(&mut self) -> Vec<Sample> {
        self.samples.try_iter().collect()
    }
}

fn trace(pid: i32, is_wanted: &Weak<()>, mut deliver: impl FnMut(Sample)) {
    let period = Duration::from_secs(1) / HERTZ;
    // Listing threads through this never reaches another process that gets the same id.
    let Ok(process) = fs::File::open(format!("/proc/{pid}")) else { return };
    let tasks = format!("/proc/self/fd/{}/task", std::os::fd::AsRawFd::as_raw_fd(&process));
    while is_wanted.strong_count() > 0 {
        let start = Instant::now();
        let Ok(threads) = fs::read_dir(&tasks) else { return };
        for entry in threads.flatten() {
            let status = fs::read_to_string(entry.path().join("stat")).unwrap_or_default();
            let is_running = status.rsplit_once(") ").is_some_and(|(_, it)| it.starts_with('R'));
            let id = entry.file_name().to_str().and_then(|it| it.parse().ok());
            if let Some(Ok(address)) = id.filter(|_| is_running).map(position_of) {
                deliver(Sample { time: now(), address });
            }
        }
        thread::sleep(period.saturating_sub(start.elapsed()));
    }
}

fn position_of(thread: i32) -> io::Result<u64> {
    const GENERAL_REGISTERS: usize = libc::NT_PRSTATUS as usize;
    /// The program counter's place among them.
    const COUNTER: usize = if cfg!(target_arch = "aarch64") { 32 } else { 16 };
    let request = |request, address: usize, data: *mut c_void| {
        // SAFETY: only `GETREGSET` uses its data as a pointer, and that is given a valid buffer.
        let result = unsafe { libc::ptrace(request, thread, address, data) };
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    };
    request(libc::PTRACE_SEIZE, 0, ptr::null_mut())?;
    // If this fails the thread is dying, and must still be waited for.
    request(libc::PTRACE_INTERRUPT, 0, ptr::null_mut()).ok();
    let mut status = 0;
    // SAFETY: it writes only the status.
    while unsafe { libc::waitpid(thread, &mut status, libc::__WALL) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    let mut registers = [0_u64; 40];
    let iov_len = mem::size_of_val(&registers);
    let mut buffer = libc::iovec { iov_base: registers.as_mut_ptr().cast(), iov_len };
    let read = request(libc::PTRACE_GETREGSET, GENERAL_REGISTERS, (&raw mut buffer).cast());
    // It may have stopped for a signal of its own instead, which it must still get.
    let is_for_signal = libc::WIFSTOPPED(status) && status >> 16 == 0;
    let signal = if is_for_signal { libc::WSTOPSIG(status) as usize } else { 0 };
    request(libc::PTRACE_DETACH, 0, ptr::without_provenance_mut(signal))?;
    read.map(|()| registers[COUNTER])
}
