//! The compiler's own speed and the size of its code, beside RyuJIT's, in one run.
//!
//! Needs `JITVIEW_SHARED`, `DOTNET_ROOT` with an SDK, Mono's `ilasm` and `taskset`.

#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod support;

use std::fs;
use std::path::Path;
use std::process::Command;

use support::{best_of, build, dotnet, folder_from, jitview, long_method, output_of};

const LIBRARY: &str = "System.Linq.Expressions";
const RUNS: usize = 5;
const ROUNDS: usize = 25;

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let versions = folder_from("DOTNET_ROOT").join("shared/Microsoft.NETCore.App");
    let framework = fs::read_dir(versions).unwrap().next().unwrap().unwrap().path();
    throughput(&framework, scratch.path());
    scaling(scratch.path());
    whole_process(&framework, scratch.path());
    code_size(scratch.path());
}

/// Methods a second on one core.
fn our_rate(file: &Path, comments: &[&str]) -> f64 {
    let mut command = Command::new("taskset");
    command.args(["-c", "0"]).arg(jitview().get_program()).args(["survey", "--format", "json"]);
    let report: serde_json::Value =
        serde_json::from_str(&output_of(command.args(comments).arg(file))).unwrap();
    report["compiled"].as_f64().unwrap() / report["seconds"].as_f64().unwrap()
}

/// A row for each round. They take turns, because a shared machine's speed drifts.
fn in_turn<const COUNT: usize>(measures: [&dyn Fn() -> f64; COUNT]) -> Vec<[f64; COUNT]> {
    (0..ROUNDS).map(|_| measures.map(|measure| measure())).collect()
}

fn median<Round>(rounds: &[Round], figure: impl Fn(&Round) -> f64) -> f64 {
    let mut figures: Vec<_> = rounds.iter().map(figure).collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

fn throughput(framework: &Path, scratch: &Path) {
    let (source, driver) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/compile/PrepareAll.cs"),
        scratch.join("prepare.dll"),
    );
    output_of(jitview().arg("assemble").arg(source).arg("-o").arg(&driver));
    let prepare = || {
        let report =
            output_of(dotnet(&driver).arg(LIBRARY).env("DOTNET_ReadyToRunExcludeList", LIBRARY));
        let (methods, seconds) = report.trim().split_once(' ').unwrap();
        methods.parse::<f64>().unwrap() / seconds.parse::<f64>().unwrap()
    };
    let library = framework.join(format!("{LIBRARY}.dll"));
    let rounds =
        in_turn([&prepare, &|| our_rate(&library, &[]), &|| our_rate(&library, &["--comments"])]);
    let [theirs, plain, commented] = [0, 1, 2].map(|which| median(&rounds, |rates| rates[which]));
    println!(
        "{LIBRARY}: {plain:.0} methods a second, RyuJIT {theirs:.0}: {:.2} times as fast",
        median(&rounds, |[theirs, plain, _]| plain / theirs)
    );
    println!(
        "with comments: {commented:.0} methods a second: {:.0}% more time",
        median(&rounds, |[_, plain, commented]| (plain / commented - 1.0) * 100.0)
    );
}

fn scaling(scratch: &Path) {
    let [short, long] = [200, 2000].map(|parts| {
        let file = scratch.join(format!("{parts}.il"));
        fs::write(&file, long_method(parts)).unwrap();
        // The file has two methods.
        move || 2.0 / our_rate(&file, &[])
    });
    let rounds = in_turn([&short, &long]);
    println!(
        "a method of 200 loops: {:.1} ms; of 2,000: {:.1} ms, {:.1} times as long",
        median(&rounds, |[short, _]| short * 1e3),
        median(&rounds, |[_, long]| long * 1e3),
        median(&rounds, |[short, long]| long / short)
    );
}

fn whole_process(framework: &Path, scratch: &Path) {
    let (kernel, assembly) =
        (folder_from("JITVIEW_SHARED").join("kernels/Sieve.il"), scratch.join("sieve.exe"));
    let ours = best_of(4 * RUNS, || output_of(jitview().arg("dump").arg(&kernel)));
    let theirs = best_of(RUNS, || {
        build(&kernel, &assembly);
        output_of(dotnet(&assembly).arg("0").env("DOTNET_JitDisasm", "Sieve:*"))
    });
    println!(
        "IL text to listing: {ours:.1} ms, ilasm and dotnet {theirs:.0} ms: {:.0} times as fast",
        theirs / ours
    );

    let (source, empty) = (scratch.join("empty.il"), scratch.join("empty.exe"));
    fs::write(&source, ".assembly empty {} .method static void Main() { .entrypoint ret }")
        .unwrap();
    build(&source, &empty);
    let core = framework.join("System.Private.CoreLib.dll");
    let ours = best_of(4 * RUNS, || {
        output_of(jitview().arg("dump").arg(&core).args(["-m", "List<int>:Add"]))
    });
    let theirs = best_of(4 * RUNS, || output_of(&mut dotnet(&empty)));
    println!("one method of the core library: {ours:.1} ms, an empty .NET program {theirs:.1} ms");
}

fn code_size(scratch: &Path) {
    let (cases, assembly) =
        (folder_from("JITVIEW_SHARED").join("programs/Cases.il"), scratch.join("cases.exe"));
    let total = |listing: String| -> u32 {
        let sizes = listing.lines().filter_map(|line| line.strip_prefix("; Total bytes of code "));
        sizes.map(|rest| rest.split(',').next().unwrap().parse::<u32>().unwrap()).sum()
    };
    output_of(jitview().arg("assemble").arg(&cases).arg("-o").arg(&assembly));
    let ours = total(output_of(
        jitview()
            .arg("dump")
            .arg(&cases)
            .args(["-m", "Cases:*", "--target", "x64", "--show", "asm"]),
    ));
    let theirs = total(output_of(dotnet(&assembly).env("DOTNET_JitDisasm", "Cases:*")));
    println!(
        "code for Cases: {ours} bytes, RyuJIT {theirs}: {:.2} times",
        f64::from(ours) / f64::from(theirs)
    );
}
