//! What a ThisPtrRetBufPrecode adds to a delegate call, in jitview and in .NET 10, in one run.
//!
//! Each figure is the best of many short rounds, which a busy machine disturbs least. Needs `DOTNET_ROOT`.

use std::env;
use std::path::Path;
use std::process::Command;

const PROGRAM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/delegates.il");
const CALLS: u32 = 200_000;
const RUNS: usize = 7;

fn main() {
    let Some(dotnet_root) = env::var_os("DOTNET_ROOT") else {
        return println!("set DOTNET_ROOT to a .NET 10 installation");
    };
    let folder = tempfile::tempdir().unwrap();
    let (jitview, assembly) = (env!("CARGO_BIN_EXE_jitview"), folder.path().join("delegates.dll"));
    numbers_from(Command::new(jitview).args(["assemble", PROGRAM, "-o"]).arg(&assembly));

    let mut ours = Command::new(jitview);
    ours.args(["run", PROGRAM, "--engine", "jit", "--", &CALLS.to_string()]);
    // With tiers, a profile would let .NET inline the delegate's method.
    let mut theirs = Command::new(Path::new(&dotnet_root).join("dotnet"));
    theirs.arg(&assembly).arg(CALLS.to_string()).env("DOTNET_TieredCompilation", "0");

    let mut rows = [("jitview", ours, [f64::MAX; 2]), (".NET 10", theirs, [f64::MAX; 2])];
    for _ in 0..RUNS {
        for (_, command, best) in &mut rows {
            for (kind, nanoseconds) in (0..2).cycle().zip(numbers_from(command)) {
                best[kind] = best[kind].min(nanoseconds / f64::from(CALLS));
            }
        }
    }
    println!("{:10}{:>16}{:>22}", "ns a call", "plain delegate", "ThisPtrRetBufPrecode");
    for (name, _, [plain, swapped]) in rows {
        println!("{name:10}{plain:16.2}{swapped:22.2}");
    }
}

fn numbers_from(command: &mut Command) -> Vec<f64> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{output:?}");
    String::from_utf8_lossy(&output.stdout).lines().flat_map(str::parse).collect()
}
