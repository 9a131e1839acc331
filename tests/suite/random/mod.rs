//! Random valid programs must give the same checksums however they are run.
//!
//! `JITVIEW_RANDOM_COUNT` and `JITVIEW_RANDOM_FIRST` choose the seeds of the opt-in tests. A
//! program that shows a difference is kept, alone, in `target/tmp`.

mod expressions;
mod objects;
mod program;
mod records;
mod statements;
mod types;

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use self::program::Copies;
use crate::support::{Folder, Outcome, check_all, jitview, jitview_under_qemu, run, setting};

/// So many programs share one process.
const BATCH: u64 = 50;

type Runner = (&'static str, fn(&Path) -> Outcome);

fn compiled(binary: Command, opt: &str, file: &Path) -> Outcome {
    compiled_for(binary, "linux", opt, file)
}

fn compiled_for(mut binary: Command, os: &str, opt: &str, file: &Path) -> Outcome {
    run(binary.args(["run", "--engine", "jit", "--verify", "--os", os, "--opt", opt]).arg(file))
}

const NATIVE: [Runner; 2] = [
    ("--opt min", |file| compiled(jitview(), "min", file)),
    ("--opt full", |file| compiled(jitview(), "full", file)),
];

const AS_ON_WINDOWS: [Runner; 2] = [
    ("--os windows --opt min", |file| compiled_for(jitview(), "windows", "min", file)),
    ("--os windows --opt full", |file| compiled_for(jitview(), "windows", "full", file)),
];

const UNDER_QEMU: [Runner; 2] = [
    ("ARM64 at --opt min", |file| compiled(jitview_under_qemu(), "min", file)),
    ("ARM64 at --opt full", |file| compiled(jitview_under_qemu(), "full", file)),
];

/// The IL text of one program, for other tests.
pub fn program_of(seed: u64) -> String {
    program::batch(seed..seed + 1, Copies::MayOverlap)
}

fn chosen_seeds(default_count: u64) -> Range<u64> {
    let first = setting("JITVIEW_RANDOM_FIRST").unwrap_or(1000);
    first..first + setting("JITVIEW_RANDOM_COUNT").unwrap_or(default_count)
}

/// Says how a runner's outcome differs from the interpreter's, for the first seed where one does.
fn compare(seeds: Range<u64>, copies: Copies, runners: &[Runner]) -> Result<(), String> {
    let folder = Folder::with(&[("random.il", &program::batch(seeds.clone(), copies))]);
    let file = folder.path("random.il");
    let expected = run(jitview().args(["run", "--engine=interp"]).arg(&file));
    let complaint = |name: &str, actual: &Outcome| {
        let mut wanted = expected.stdout.lines();
        let same = actual.stdout.lines().take_while(|&line| wanted.next() == Some(line)).count();
        let seed = seeds.start + same as u64;
        if seed == seeds.end && actual.status == Some(0) {
            return Ok(());
        }
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random-{seed}.il"));
        fs::write(&kept, program::batch(seed..seed + 1, copies)).unwrap();
        let (line, status) = (actual.stdout.lines().nth(same), actual.status);
        Err(format!(
            "{name} gave {line:?}, status {status:?}: {}\n{}",
            kept.display(),
            actual.stderr
        ))
    };
    complaint("the interpreter", &expected)?;
    runners.iter().try_for_each(|(name, runner)| complaint(name, &runner(&file)))
}

#[track_caller]
fn agree(seeds: Range<u64>, copies: Copies, runners: &[Runner]) {
    let starts = seeds.clone().step_by(BATCH as usize);
    let batches: Vec<_> = starts.map(|start| start..seeds.end.min(start + BATCH)).collect();
    check_all(&batches, |batch| compare(batch.clone(), copies, runners));
}

#[test]
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
fn a_few_programs_give_the_same_in_native_code() {
    agree(0..20, Copies::MayOverlap, &NATIVE);
}

#[test]
#[ignore = "needs Linux, and a release build to be quick"]
fn many_programs_give_the_same_in_native_code() {
    agree(chosen_seeds(1000), Copies::MayOverlap, &NATIVE);
}

#[test]
#[ignore = "needs Linux, and a release build to be quick"]
fn programs_give_the_same_under_the_conventions_of_windows() {
    agree(chosen_seeds(100), Copies::MayOverlap, &AS_ON_WINDOWS);
}

#[test]
#[ignore = "needs .NET"]
fn programs_give_the_same_on_dotnet() {
    agree(
        chosen_seeds(100),
        Copies::Disjoint,
        &[(".NET", |file| crate::dotnet::on_dotnet(file, &[]))],
    );
}

#[test]
#[ignore = "needs qemu and JITVIEW_ARM64"]
fn programs_give_the_same_under_qemu() {
    agree(chosen_seeds(20), Copies::MayOverlap, &UNDER_QEMU);
}
