//! The console, the process, the clock and the collector.

use std::io::{self, Write};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use super::{Address, Host, Object, Runtime};
use crate::runtime::Ending;

pub(super) fn find(class: &str, name: &str) -> Option<Host> {
    Some(match (class, name) {
        ("Console", "WriteText") => host!(|rt, text: Option<Object>, is_error: bool| {
            write_text(rt, &text.map(Object::text).unwrap_or_default(), is_error)
        }),
        ("Console", "ReadLine") => host!(|_| {
            let _ = io::stdout().flush();
            io::stdin().lines().next().and_then(Result::ok)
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
        ("Stopwatch", "GetTimestamp") => host!(|_| {
            static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
            ORIGIN.elapsed().as_nanos() as i64
        }),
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

fn write_text(runtime: &Runtime, text: &str, is_error: bool) {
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
