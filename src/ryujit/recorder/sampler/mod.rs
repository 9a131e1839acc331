//! Finds where a process spends its time, by looking often at where its threads are.
//!
//! The runtime's own sampler is not used: it stops threads only at safe points, and so can give
//! none of the time to a method that takes nearly all.

mod perf;
mod ptrace;

use std::io;

use rustix::process::Pid;
use rustix::time::{ClockId, clock_gettime};

use super::tally::Sample;
use crate::ryujit::SamplerChoice;
use crate::ryujit::recording::format::Sampling;

pub(super) enum Sampler {
    Perf(perf::Counters),
    Ptrace(ptrace::Tracer),
}

#[derive(Debug, thiserror::Error)]
pub(super) enum NoSampler {
    #[error("--sampler none was given")]
    NotWanted,
    #[error("perf_event_open was refused ({0}); see /proc/sys/kernel/perf_event_paranoid")]
    Perf(io::Error),
    #[error("ptrace was refused ({0})")]
    Ptrace(io::Error),
    #[error("the system refused both perf_event_open ({0}) and ptrace ({1})")]
    Both(io::Error, io::Error),
}

impl Sampler {
    /// The process must be jitview's own descendant, and yet to start its threads.
    pub fn start(pid: Pid, choice: SamplerChoice) -> Result<Sampler, NoSampler> {
        let perf = || perf::Counters::open(pid).map(Sampler::Perf);
        let ptrace = || ptrace::Tracer::start(pid).map(Sampler::Ptrace);
        match choice {
            SamplerChoice::None => Err(NoSampler::NotWanted),
            SamplerChoice::Perf => perf().map_err(NoSampler::Perf),
            SamplerChoice::Ptrace => ptrace().map_err(NoSampler::Ptrace),
            SamplerChoice::Auto => {
                perf().or_else(|first| ptrace().map_err(|second| NoSampler::Both(first, second)))
            }
        }
    }

    /// Those since the last call.
    pub fn take(&mut self) -> Vec<Sample> {
        match self {
            Sampler::Perf(counters) => counters.take(),
            Sampler::Ptrace(tracer) => tracer.take(),
        }
    }

    pub fn description(&self) -> Sampling {
        let (sampler, hertz) = match self {
            Sampler::Perf(_) => ("perf", perf::HERTZ),
            Sampler::Ptrace(_) => ("ptrace", ptrace::HERTZ),
        };
        Sampling { sampler: sampler.into(), hertz }
    }
}

/// In nanoseconds.
pub(super) fn now() -> u64 {
    let time = clock_gettime(ClockId::Monotonic);
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
