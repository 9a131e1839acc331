//! The kernels in both of jitview's engines, beside RyuJIT and both of Mono's, in one run.
//!
//! Each figure is the best of several runs, less the best time for zero rounds, which is start-up.
//! All five run the same assembly and must print the same. Needs `JITVIEW_SHARED`, `DOTNET_ROOT`
//! and Mono. Arguments pick kernels by name.

#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use support::{best_of, build, dotnet, folder_from, jitview, output_of};

const RUNS: usize = 5;
const COMPILED_ROUNDS: u32 = 30;
const INTERPRETED_ROUNDS: u32 = 3;

fn main() {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/kernels");
    let shared = folder_from("JITVIEW_SHARED").join("kernels");
    let wanted: Vec<_> = env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    println!("milliseconds a round; the ratios are jit / RyuJIT and interp / Mono interpreter");
    let columns = ["jit", "RyuJIT", "Mono JIT", "interp", "Mono int", "ratio", "ratio"];
    println!("{:12}{}", "kernel", columns.map(|column| format!("{column:>10}")).concat());
    let mixed = [sources(&shared, "il"), sources(&own, "cs")].concat();
    // These have only loops, arrays, calls and switches, so no runtime's library counts.
    let plain = sources(&own.join("plain"), "cs");
    for mut group in [mixed, plain] {
        group.retain(|it| {
            wanted.is_empty() || wanted.iter().any(|name| it.file_stem().unwrap() == &**name)
        });
        if !group.is_empty() {
            report(&group);
        }
    }
}

fn report(group: &[PathBuf]) {
    let folder = tempfile::tempdir().unwrap();
    let assembly = folder.path().join("kernel.exe");
    let mut ratios = Vec::new();
    for source in group {
        let name = source.file_stem().unwrap().to_string_lossy();
        build(source, &assembly);
        let ours = |engine| with(jitview(), &["run", "--engine", engine], &assembly, &["--"]);
        let mono = |options| with(Command::new("mono"), options, &assembly, &[]);
        let engines: [(&dyn Fn() -> Command, u32); 5] = [
            (&|| ours("jit"), COMPILED_ROUNDS),
            (&|| dotnet(&assembly), COMPILED_ROUNDS),
            (&|| mono(&[]), COMPILED_ROUNDS),
            (&|| ours("interp"), INTERPRETED_ROUNDS),
            (&|| mono(&["--interpreter"]), INTERPRETED_ROUNDS),
        ];
        let times = engines.map(|(engine, rounds)| {
            // A kernel prints one line. Mono may put a warning before it.
            let result = |mut command: Command, rounds: u32| {
                output_of(command.arg(rounds.to_string())).lines().last().map(str::to_owned)
            };
            let run = |rounds| result(engine(), rounds);
            let expected = result(dotnet(&assembly), rounds);
            let full = best_of(RUNS, || assert_eq!(run(rounds), expected, "{:?}", engine()));
            (full - best_of(RUNS, || run(0))) / f64::from(rounds)
        });
        let pair = [times[0] / times[1], times[3] / times[4]];
        println!(
            "{name:12}{}",
            times.iter().chain(&pair).map(|figure| format!("{figure:10.2}")).collect::<String>()
        );
        ratios.push(pair);
    }
    let mean = |which: usize| {
        ratios.iter().map(|pair| pair[which]).product::<f64>().powf(1.0 / ratios.len() as f64)
    };
    println!("{:62}{:10.2}{:10.2}", "geometric mean", mean(0), mean(1));
}

fn with(mut command: Command, before: &[&str], assembly: &Path, after: &[&str]) -> Command {
    command.args(before).arg(assembly).args(after);
    command
}

fn sources(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut sources: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|found| found == extension)).collect();
    sources.sort();
    sources
}
