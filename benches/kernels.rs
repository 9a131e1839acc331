//! The kernels of `$JITVIEW_SHARED/kernels` in jitview's interpreter and in Mono's, in one run.
//!
//! Each figure is the best of several runs, less the best time for zero rounds, which is start-up.
//! Needs `mono` and its `ilasm`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

const ROUNDS: &str = "10";
const RUNS: usize = 3;

fn main() {
    let Some(shared) = env::var_os("JITVIEW_SHARED") else {
        return println!("set JITVIEW_SHARED to the folder that holds the kernels");
    };
    let files = fs::read_dir(Path::new(&shared).join("kernels"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut kernels: Vec<PathBuf> =
        files.filter(|file| file.extension() == Some(OsStr::new("il"))).collect();
    kernels.sort();
    let folder = tempfile::tempdir().unwrap();
    let assembly = folder.path().join("kernel.exe");
    println!("{:12}{:>12}{:>12}{:>8}", "kernel", "jitview ms", "Mono ms", "ratio");
    let mut product = 1.0;
    for kernel in &kernels {
        output_of(Command::new("ilasm").arg(format!("/output:{}", assembly.display())).arg(kernel));
        let (ours, our_output) =
            measure(env!("CARGO_BIN_EXE_jitview"), &["run".as_ref(), kernel, "--".as_ref()]);
        let (theirs, their_output) = measure("mono", &["--interpreter".as_ref(), &assembly]);
        assert_eq!(our_output, their_output, "{}", kernel.display());
        let name = kernel.file_stem().unwrap().to_string_lossy();
        println!("{name:12}{ours:12.0}{theirs:12.0}{:8.2}", ours / theirs);
        product *= ours / theirs;
    }
    println!("{:36}{:8.2}", "geometric mean", product.powf(1.0 / kernels.len() as f64));
}

/// Milliseconds without start-up, and the output.
fn measure(program: &str, arguments: &[&Path]) -> (f64, Vec<u8>) {
    let best = |rounds| {
        let timed = |_| {
            let start = Instant::now();
            let output = output_of(Command::new(program).args(arguments).arg(rounds));
            (start.elapsed(), output)
        };
        (0..RUNS).map(timed).min().unwrap()
    };
    let ((full, output), (start_up, _)) = (best(ROUNDS), best("0"));
    (full.saturating_sub(start_up).as_secs_f64() * 1000.0, output)
}

fn output_of(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}
