//! The console, the process, the clock and the collector.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::time::Duration;

use super::{Address, Host, Object, Runtime};
use crate::runtime::Ending;

pub(super) fn find(class: &str, name: &str) -> Option<Host> {
    Some(match (class, name) {
        ("Console", "WriteText") => host!(|rt, text: Option<Object>, is_error: bool| {
            write_text(rt, &text.map(Object::text).unwrap_or_default(), is_error)
        }),
        ("Console", "ReadText") => host!(|rt| {
            let _ = io::stdout().flush();
            rt.engine.read_line(rt)
        }),

        ("Environment", "get_ExitCode") => host!(|rt| rt.exit_code.get()),
        ("Environment", "set_ExitCode") => host!(|rt, code: i32| rt.exit_code.set(code)),
        ("Environment", "Exit") => Host::new(|rt, slots| rt.end(Ending::Exited(slots[0] as i32))),
        ("Environment", "FailFast") => Host::new(|rt, slots| {
            let message = rt.object_at(Address(slots[0] as usize)).map(Object::text);
            rt.fatal(&format!("Process terminated. {}", message.unwrap_or_default()))
        }),
        ("Environment", "GetEnvironmentVariable") => {
            host!(|_, name: Object| std::env::var(name.text()).ok())
        }
        ("OperatingSystem", "get_Name") => host!(|_| Some(std::env::consts::OS.to_owned())),
        ("RuntimeInformation", "get_IsArm64") => host!(|_| cfg!(target_arch = "aarch64")),
        ("Stopwatch", "GetTimestamp") => host!(|_| uptime().as_nanos() as i64),
        // Each RandomState has other keys, which the system's generator seeded.
        ("Guid", "RandomBits") => host!(|_| RandomState::new().hash_one(())),
        ("Scheduler", "Sleep") => host!(|_, milliseconds: i32| {
            let _ = io::stdout().flush();
            std::thread::sleep(Duration::from_millis(milliseconds.max(0) as u64))
        }),

        ("GC", "Collect") => host!(|rt| rt.collect()),
        ("GC", "CollectionCount") => host!(|rt| rt.heap.collections() as i32),
        ("GC", "GetTotalMemory") => host!(|rt, collect_first: bool| {
            if collect_first {
                rt.collect();
            }
            rt.heap.bytes_in_use()
        }),
        _ => return None,
    })
}

/// The clock that .NET reads, which counts from when the system started.
#[cfg(unix)]
fn uptime() -> Duration {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only fills in the structure.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now) };
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}

#[cfg(windows)]
fn uptime() -> Duration {
    use std::sync::LazyLock;
    use std::time::Instant;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn GetTickCount64() -> u64;
    }
    // That clock is coarse, so it gives only the origin.
    static ORIGIN: LazyLock<(u64, Instant)> = LazyLock::new(|| (GetTickCount64(), Instant::now()));
    Duration::from_millis(ORIGIN.0) + ORIGIN.1.elapsed()
}

impl Runtime<'_> {
    /// Adds to the program's output, as a terminal does with what is typed.
    pub fn echo(&self, text: &str) {
        write_text(self, text, false);
    }
}

fn write_text(runtime: &Runtime, text: &str, is_error: bool) {
    // A debugger that looks back undoes the count with the rest of memory.
    // SAFETY: it is the runtime's own field.
    unsafe { Address(runtime.output_bytes.as_ptr() as usize).for_storing(size_of::<u64>()) };
    runtime.output_bytes.update(|count| count + text.len() as u64);
    let written = if is_error {
        io::stdout().flush().and_then(|()| io::stderr().write_all(text.as_bytes()))
    } else {
        io::stdout().write_all(text.as_bytes())
    };
    if written.is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        runtime.end(Ending::BROKEN_PIPE);
    }
}
