//! ARM64: the listings, which every host can make, and the code itself, under qemu.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::corpus::{is_whole, json_methods};
use crate::support::{
    Folder, Outcome, check_each, conformance_sample, files_under, in_checkout, jitview,
    jitview_under_qemu, run, shared,
};

/// The instructions that must have a comment and have none.
fn unexplained(method: &Value) -> Vec<String> {
    let nodes = method["nodes"].as_array().unwrap();
    let nodes: std::collections::HashMap<_, _> = nodes.iter().map(|it| (&it["id"], it)).collect();
    let is_in_sequence = |instruction: &Value| {
        let owner = nodes.get(&instruction["node"]);
        std::iter::successors(owner, |node| nodes.get(&node["parent"])).any(|node| {
            let op = node["op"].as_str().unwrap();
            op.ends_with("LOG") || ["INIT_PINVOKE_FRAME", "RETURNTRAP", "GS_CHECK"].contains(&op)
        })
    };
    let instructions = method["instructions"].as_array().unwrap().iter();
    instructions
        .filter(|it| it["comments"].as_array().unwrap().is_empty())
        .filter(|it| it["text"].as_str().unwrap().starts_with("blr") || is_in_sequence(it))
        .map(|it| format!("{} {}", it["offset"], it["text"]))
        .collect()
}

fn is_explained(file: &Path) -> Result<(), String> {
    for opt in ["min", "full"] {
        for method in json_methods(file, &["--target", "arm64", "--opt", opt])? {
            let fault = match method["error"].as_str() {
                Some(reason) if reason.contains("internal error") => reason.into(),
                Some(_) => continue,
                None if !is_whole(&method) => "has a gap".into(),
                None => unexplained(&method).join(", "),
            };
            if !fault.is_empty() {
                return Err(format!("{} at --opt {opt}: {fault}", method["name"]));
            }
        }
    }
    Ok(())
}

#[test]
fn each_indirect_call_of_the_sample_names_its_target() {
    for opt in ["min", "full"] {
        let sample = in_checkout("samples/arm64-calls.il");
        let outcome = run(jitview().args(["check", "--target", "arm64", "--opt", opt]).arg(sample));
        assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
        assert!(!(outcome.stdout + &outcome.stderr).contains("skipped"));
    }
}

#[test]
fn the_samples_explain_each_blr_prolog_epilog_and_pinvoke() {
    check_each(&files_under(&in_checkout("samples"), "il"), is_explained);
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn the_shared_programs_explain_each_blr_prolog_epilog_and_pinvoke() {
    let [programs, kernels] = ["programs", "kernels"].map(|it| files_under(&shared(it), "il"));
    check_each(&[conformance_sample(), programs, kernels].concat(), is_explained);
}

fn run_compiled(
    file: &Path,
    words: &[&str],
    is_right: impl Fn(&Outcome) -> bool,
) -> Result<(), String> {
    ["min", "full"].into_iter().try_for_each(|opt| {
        let mut command = jitview_under_qemu();
        let outcome = run(command
            .args(["run", "--engine", "jit", "--verify", "--opt", opt])
            .arg(file)
            .arg("--")
            .args(words));
        is_right(&outcome).then_some(()).ok_or(format!("--opt {opt}: {outcome:?}"))
    })
}

#[test]
#[ignore = "needs JITVIEW_SHARED, qemu and JITVIEW_ARM64"]
fn conformance_programs_exit_with_100_under_qemu() {
    let files = conformance_sample();
    check_each(&files, |file| run_compiled(file, &[], |outcome| outcome.status == Some(100)));
}

#[test]
#[ignore = "needs JITVIEW_SHARED, qemu and JITVIEW_ARM64"]
fn programs_print_their_recorded_output_under_qemu() {
    let folders = [shared("programs"), shared("kernels"), in_checkout("tests/programs")];
    check_each(&folders.map(|folder| files_under(&folder, "il")).concat(), |file| {
        let recorded = fs::read_to_string(file.with_extension("out")).unwrap();
        run_compiled(file, &["2"], |outcome| outcome.stdout == recorded)
    });
}

/// Branches, labels and constants that reach further than one instruction can, forward and back.
fn far_program() -> String {
    let filler =
        "ldloc.0 ldc.i4 0x12345 xor stloc.0 ldloc.0 ldc.i4 0x12345 xor stloc.0\n".repeat(30_000);
    format!(
        ".method static int32 Main() {{ .entrypoint .locals init (int32, int32, float64)
          again: .try {{ ldc.r8 0.1 stloc.2 ldloc.1 switch (first, second) first: ldnull throw
            second: leave done }} catch object {{ pop leave resume }}
          resume: ldloc.1 ldc.i4.2 and brtrue done ldloc.1 brtrue done ldloc.1 ldc.i4.5 bgt done
          {filler}
          ldc.i4.1 stloc.1 ldloc.0 ldc.i4.1 and brfalse again
          done: ldloc.2 ldc.r8 990 mul ldc.r8 0.5 add conv.i4 ldloc.1 add ret }}"
    )
}

#[test]
#[ignore = "needs qemu and JITVIEW_ARM64"]
fn a_method_of_over_a_megabyte_runs_under_qemu() {
    let folder = Folder::with(&[("far.il", &far_program())]);
    let mut command = jitview_under_qemu();
    command.args(["run", "--engine", "jit", "--opt", "min"]).arg(folder.path("far.il"));
    let outcome = run(&mut command);
    assert_eq!(outcome.status, Some(100), "{}", outcome.stderr);
}
