//! The time and memory that `annotate` takes for 100 MB from a pipe. Needs Linux and GNU time.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const SIZE: usize = 100 << 20;
const MAX_MEGABYTES: f64 = 100.0;

const START: &str = "; Assembly listing for method Bench:Sum(int[],int):int (FullOpts)
; Emitting BLENDED_CODE for generic X64 on Unix
G_M000_IG01:                ;; offset=0x0000
       push     rbp
       mov      rbp, rsp
G_M000_IG02:                ;; offset=0x0004
";
const STEP: &str = "       cmp      esi, dword ptr [rdi+0x08]
       jae      SHORT G_M000_IG04
       add      eax, dword ptr [rdi+4*rsi+0x10]
       inc      esi
";
const END: &str = "G_M000_IG03:                ;; offset=0x0072
       pop      rbp
       ret
G_M000_IG04:                ;; offset=0x0074
       call     CORINFO_HELP_RNGCHKFAIL
       int3
; Total bytes of code 122
";

/// Sends `start`, and then `unit` again and again. Returns whether it stayed within the limit.
fn measure(name: &str, format: &str, start: &str, unit: &str) -> bool {
    let memory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("annotate-memory");
    let mut command = Command::new("time");
    command.args(["-q", "-f", "%M", "-o"]).arg(&memory);
    command.args([env!("CARGO_BIN_EXE_jitview"), "annotate", "--format", format]);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let began = Instant::now();
    let mut child = command.spawn().expect("GNU time is installed");
    let mut input = child.stdin.take().unwrap();
    input.write_all(start.as_bytes()).unwrap();
    let block = unit.repeat((1 << 16) / unit.len());
    for _ in 0..SIZE.div_ceil(block.len()) {
        input.write_all(block.as_bytes()).unwrap();
    }
    drop(input);
    assert!(child.wait().unwrap().success());
    let seconds = began.elapsed().as_secs_f64();
    let kilobytes: f64 = std::fs::read_to_string(memory).unwrap().trim().parse().unwrap();
    println!("{name:26} {format:4} {seconds:6.2} s {:5.0} MB", kilobytes / 1024.0);
    kilobytes / 1024.0 < MAX_MEGABYTES
}

fn main() {
    let method = [START, &STEP.repeat(10), END].concat();
    let are_within = [
        measure("listings", "text", "", &method),
        measure("listings", "json", "", &method),
        measure("a listing that never ends", "text", START, STEP),
        measure("a line that never ends", "text", START, "x"),
    ];
    assert!(!are_within.contains(&false), "annotate took over {MAX_MEGABYTES} MB");
}
