//! Sampling by the kernel's timer, through `perf_event_open`. It needs no root, and no hardware counter.

#![allow(unsafe_code)]

use std::io;
use std::os::fd::{FromRawFd, OwnedFd, RawFd};
use std::sync::atomic::{AtomicU64, Ordering};

use memmap2::{MmapOptions, MmapRaw};
use rustix::process::Pid;

use super::Sample;
use crate::ryujit::events::Cursor;

/// A prime, so as not to keep step with a program's own timers.
pub(super) const HERTZ: u32 = 499;
/// Room for 2,000 samples on each processor. A power of two.
const RING_BYTES: usize = 1 << 16;
/// Where the first page of the mapping has the positions of the writer and of the reader.
const HEAD: usize = 1024;
const TAIL: usize = 1032;

/// `struct perf_event_attr`, as of Linux 4.1.
#[repr(C)]
#[derive(Default)]
struct Attributes {
    kind: u32,
    size: u32,
    event: u64,
    period: u64,
    sample_fields: u64,
    read_format: u64,
    flags: u64,
    unused: [u32; 11],
    clock: i32,
    more_unused: [u64; 2],
}

/// An event that threads inherit must be for one processor, so there is one for each.
pub(in crate::ryujit::recorder) struct Counters {
    pid: Pid,
    rings: Vec<Ring>,
}

struct Ring {
    map: MmapRaw,
    page_size: usize,
    _event: OwnedFd,
}

impl Counters {
    pub fn open(pid: Pid) -> io::Result<Counters> {
        // SAFETY: it only reads a number.
        let processors = unsafe { libc::sysconf(libc::_SC_NPROCESSORS_CONF) };
        let mut rings = Vec::new();
        for processor in 0..processors as i32 {
            match Ring::open(pid, processor) {
                Ok(ring) => rings.push(ring),
                Err(offline) if offline.raw_os_error() == Some(libc::ENODEV) => {}
                Err(error) => return Err(error),
            }
        }
        if rings.is_empty() {
            return Err(io::Error::from_raw_os_error(libc::ENODEV));
        }
        Ok(Counters { pid, rings })
    }

    pub fn take(&mut self) -> Vec<Sample> {
        let mut samples = Vec::new();
        for ring in &mut self.rings {
            let records = ring.take();
            let cursor = &mut Cursor::new(&records);
            while read_record(cursor, self.pid, &mut samples).is_some() {}
        }
        samples
    }
}

fn read_record(cursor: &mut Cursor, pid: Pid, samples: &mut Vec<Sample>) -> Option<()> {
    const SAMPLE: u32 = 9;
    let kind = cursor.u32()?;
    let _flags = cursor.u16()?;
    let size = usize::from(cursor.u16()?);
    let mut fields = Cursor::new(cursor.take(size.checked_sub(8)?)?);
    if kind == SAMPLE {
        let address = fields.u64()?;
        // Child processes inherit the event too.
        let is_own = fields.u32()? as i32 == pid.as_raw_nonzero().get();
        let _thread = fields.u32()?;
        let time = fields.u64()?;
        samples.extend(is_own.then_some(Sample { time, address }));
    }
    Some(())
}

impl Ring {
    fn open(pid: Pid, processor: i32) -> io::Result<Ring> {
        const SOFTWARE: u32 = 1;
        const CPU_CLOCK: u64 = 0;
        const ADDRESS_THREAD_AND_TIME: u64 = 0b111;
        const INHERIT: u64 = 1 << 1;
        const ONLY_USER_CODE: u64 = 1 << 5 | 1 << 6;
        const USE_CLOCK: u64 = 1 << 25;
        const CLOSE_ON_EXEC: libc::c_ulong = 8;
        let attributes = Attributes {
            kind: SOFTWARE,
            size: size_of::<Attributes>() as u32,
            event: CPU_CLOCK,
            period: 1_000_000_000 / u64::from(HERTZ),
            sample_fields: ADDRESS_THREAD_AND_TIME,
            flags: INHERIT | ONLY_USER_CODE | USE_CLOCK,
            clock: libc::CLOCK_MONOTONIC,
            ..Attributes::default()
        };
        let pid = pid.as_raw_nonzero().get();
        // SAFETY: the kernel reads as many bytes of the attributes as they say that they have.
        let result = unsafe {
            libc::syscall(libc::SYS_perf_event_open, &attributes, pid, processor, -1, CLOSE_ON_EXEC)
        };
        if result < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the descriptor is new, and nothing else has it.
        let event = unsafe { OwnedFd::from_raw_fd(result as RawFd) };
        let page_size = rustix::param::page_size();
        let map = MmapOptions::new().len(page_size + RING_BYTES.max(page_size)).map_raw(&event)?;
        Ok(Ring { map, page_size, _event: event })
    }

    fn position(&self, offset: usize) -> &AtomicU64 {
        // SAFETY: it is an aligned word of the first page, which lives as long as the mapping.
        unsafe { AtomicU64::from_ptr(self.map.as_mut_ptr().add(offset).cast()) }
    }

    /// The whole records that the kernel has written since the last call.
    fn take(&mut self) -> Vec<u8> {
        let head = self.position(HEAD).load(Ordering::Acquire);
        let tail = self.position(TAIL).load(Ordering::Relaxed);
        let size = (self.map.len() - self.page_size) as u64;
        // SAFETY: the offset is inside the ring, and the kernel leaves the bytes between the tail
        // and the head alone until the tail moves.
        let byte =
            |at: u64| unsafe { *self.map.as_ptr().add(self.page_size + (at % size) as usize) };
        let records = (tail..head).map(byte).collect();
        self.position(TAIL).store(head, Ordering::Release);
        records
    }
}
