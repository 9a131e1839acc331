//! Finds where a process spends its time, by stopping each busy thread for a moment. The system's
//! own sampler, ETW, needs an administrator.

#![allow(unsafe_code)]

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use std::{io, thread};

use rustc_hash::FxHashMap;
use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Diagnostics::Debug::{self as debug, CONTEXT, GetThreadContext};
use windows_sys::Win32::System::Performance::QueryPerformanceCounter;
use windows_sys::Win32::System::Threading::{
    GetThreadTimes, PROCESS_SYNCHRONIZE, ResumeThread, SuspendThread, THREAD_GET_CONTEXT,
    THREAD_QUERY_INFORMATION, THREAD_SUSPEND_RESUME,
};

use super::host::process::open_thread;
use super::host::{Pid, is_alive};
use super::tally::Sample;
use crate::ryujit::SamplerChoice;
use crate::ryujit::recording::format::Sampling;

const HERTZ: u32 = 251;
/// Listing threads means listing every process's.
const LISTING_PERIOD: Duration = Duration::from_millis(100);
/// The system counts a thread's time in ticks of about 16 ms. One that has had none for two is idle.
const IDLE_AFTER: Duration = Duration::from_millis(32);

pub(super) struct Sampler {
    samples: Receiver<Sample>,
    /// The sampling thread ends when this goes.
    _life: Arc<()>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum NoSampler {
    #[error("--sampler none was given")]
    NotWanted,
    #[error("perf and ptrace are Linux's; leave out --sampler")]
    NotHere,
    #[error("its threads cannot be reached ({0})")]
    Refused(#[from] io::Error),
}

impl Sampler {
    /// The process must be jitview's own descendant.
    pub fn start(pid: Pid, choice: SamplerChoice) -> Result<Sampler, NoSampler> {
        match choice {
            SamplerChoice::None => return Err(NoSampler::NotWanted),
            SamplerChoice::Perf | SamplerChoice::Ptrace => return Err(NoSampler::NotHere),
            SamplerChoice::Auto => {}
        }
        // While this is open, no other process can get the id.
        let process = pid.open(PROCESS_SYNCHRONIZE)?;
        let (sender, samples) = mpsc::channel();
        let life = Arc::new(());
        let is_wanted = Arc::downgrade(&life);
        thread::Builder::new().name("sampler".into()).spawn(move || {
            sample(pid, &is_wanted, |it| _ = sender.send(it));
            drop(process);
        })?;
        Ok(Sampler { samples, _life: life })
    }

    /// Those since the last call.
    pub fn take(&mut self) -> Vec<Sample> {
        self.samples.try_iter().collect()
    }

    pub fn description(&self) -> Sampling {
        Sampling { sampler: "SuspendThread".into(), hertz: HERTZ }
    }
}

/// In the ticks that the events' times are in.
pub(super) fn now() -> u64 {
    let mut ticks = 0;
    // SAFETY: it writes only the count.
    unsafe { QueryPerformanceCounter(&mut ticks) };
    ticks as u64
}

fn sample(pid: Pid, is_wanted: &Weak<()>, mut deliver: impl FnMut(Sample)) {
    let period = Duration::from_secs(1) / HERTZ;
    let mut threads = FxHashMap::<u32, Thread>::default();
    let mut next_listing = Instant::now();
    while is_wanted.strong_count() > 0 && is_alive(pid) {
        let start = Instant::now();
        if start >= next_listing {
            let ids = pid.threads().unwrap_or_default();
            let known = |id| Some((id, threads.remove(&id).or_else(|| Thread::open(id))?));
            threads = ids.into_iter().filter_map(known).collect();
            next_listing = start + LISTING_PERIOD;
        }
        for thread in threads.values_mut() {
            if thread.is_busy()
                && let Some(address) = thread.position()
            {
                deliver(Sample { time: now(), address });
            }
        }
        thread::sleep(period.saturating_sub(start.elapsed()));
    }
}

struct Thread {
    handle: OwnedHandle,
    /// The low half of its time in user mode, and when that last grew.
    used: u32,
    grew_at: Option<Instant>,
}

impl Thread {
    fn open(id: u32) -> Option<Thread> {
        let access = THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION;
        Some(Thread { handle: open_thread(id, access).ok()?, used: 0, grew_at: None })
    }

    fn is_busy(&mut self) -> bool {
        let [mut created, mut exited, mut kernel, mut user] = [FILETIME::default(); 4];
        // SAFETY: it writes only the four times.
        unsafe {
            GetThreadTimes(
                self.handle.as_raw_handle(),
                &mut created,
                &mut exited,
                &mut kernel,
                &mut user,
            )
        };
        if user.dwLowDateTime != self.used {
            (self.used, self.grew_at) = (user.dwLowDateTime, Some(Instant::now()));
        }
        self.grew_at.is_some_and(|it| it.elapsed() < IDLE_AFTER)
    }

    fn position(&self) -> Option<u64> {
        /// The bindings leave out the alignment that the system needs.
        #[repr(align(16))]
        struct Aligned(CONTEXT);
        let mut registers = Aligned(CONTEXT::default());
        registers.0.ContextFlags = if cfg!(target_arch = "aarch64") {
            debug::CONTEXT_CONTROL_ARM64
        } else {
            debug::CONTEXT_CONTROL_AMD64
        };
        let thread = self.handle.as_raw_handle();
        // SAFETY: it writes only the registers, and the thread is another process's.
        let is_read = unsafe {
            if SuspendThread(thread) == u32::MAX {
                return None;
            }
            let is_read = GetThreadContext(thread, &mut registers.0);
            ResumeThread(thread);
            is_read != 0
        };
        #[cfg(target_arch = "aarch64")]
        return is_read.then_some(registers.0.Pc);
        #[cfg(not(target_arch = "aarch64"))]
        is_read.then_some(registers.0.Rip)
    }
}
