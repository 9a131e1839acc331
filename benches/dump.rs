//! How long `jitview dump` takes as a whole process: `cargo bench --bench dump`.
//!
//! With `JITVIEW_SHARED` set it also times a kernel, and with `DOTNET_ROOT` the core library.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

const RUNS: usize = 50;

fn main() {
    let folder = |variable| env::var_os(variable).map(PathBuf::from);
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/method.il");
    let kernel = folder("JITVIEW_SHARED").map(|shared| shared.join("kernels/Sieve.il"));
    let core = folder("DOTNET_ROOT").and_then(|root| {
        let version = fs::read_dir(root.join("shared/Microsoft.NETCore.App")).ok()?.next()?.ok()?;
        Some(version.path().join("System.Private.CoreLib.dll"))
    });
    for (file, pattern) in [(Some(sample), "*"), (kernel, "Main"), (core, "List<int>:Add")] {
        let Some(file) = file else { continue };
        let mut times: Vec<_> = (0..RUNS).map(|_| milliseconds(&file, pattern)).collect();
        times.sort_by(f64::total_cmp);
        let (name, median) = (file.file_name().unwrap_or_default().display(), times[RUNS / 2]);
        println!(
            "dump {name} -m {pattern}: median {median:.1} ms, slowest {:.1} ms",
            times[RUNS - 1]
        );
    }
}

fn milliseconds(file: &Path, pattern: &str) -> f64 {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jitview"));
    command.arg("dump").arg(file).args(["-m", pattern]).stdout(Stdio::null());
    let start = Instant::now();
    assert!(command.status().is_ok_and(|status| status.success()), "{command:?}");
    start.elapsed().as_secs_f64() * 1e3
}
