//! ARM64 listings, which every host can make.

use std::path::Path;

use serde_json::Value;

use crate::corpus::{is_whole, json_methods};
use crate::support::{check_each, files_under, in_checkout, jitview, run, shared};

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
    let folders = ["conformance", "programs", "kernels"];
    check_each(&folders.map(|folder| files_under(&shared(folder), "il")).concat(), is_explained);
}
