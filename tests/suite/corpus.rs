//! IL that other people and other tools wrote.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde_json::Value;

use crate::support::{
    check_each, conformance_sample, files_under, jitview, run, shared, stdout_of,
};

pub fn json_methods(file: &Path, options: &[&str]) -> Result<Vec<Value>, String> {
    let outcome = run(jitview().arg("dump").arg(file).args(["--format", "json"]).args(options));
    let mut document: Value = serde_json::from_str(&outcome.stdout).map_err(|_| outcome.stderr)?;
    serde_json::from_value(document["methods"].take()).map_err(|error| error.to_string())
}

/// Each instruction follows the last with no gap, and has a node of the listing.
pub fn is_whole(method: &Value) -> bool {
    let (nodes, instructions) =
        (method["nodes"].as_array().unwrap(), method["instructions"].as_array().unwrap());
    let ids: std::collections::HashSet<_> = nodes.iter().map(|node| &node["id"]).collect();
    let mut offset = 0;
    !instructions.is_empty()
        && instructions.iter().all(|instruction| {
            let is_next = instruction["offset"] == offset;
            offset += instruction["bytes"].as_str().unwrap().len() / 2;
            is_next && ids.contains(&instruction["node"])
        })
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn nearly_every_conformance_method_has_a_node_for_each_instruction_and_the_rest_a_reason() {
    for opt in ["min", "full"] {
        let (methods, listed) = (AtomicUsize::new(0), AtomicUsize::new(0));
        check_each(&conformance_sample(), |file| {
            json_methods(file, &["--verify", "--target", "x64", "--opt", opt])?.iter().try_for_each(
                |method| {
                    methods.fetch_add(1, Relaxed);
                    match method["error"].as_str() {
                        None if is_whole(method) => _ = listed.fetch_add(1, Relaxed),
                        Some(reason) if !reason.contains("internal error") => {}
                        reason => {
                            return Err(format!(
                                "{}: {}",
                                method["name"],
                                reason.unwrap_or("has a gap")
                            ));
                        }
                    }
                    Ok(())
                },
            )
        });
        let (methods, listed) = (methods.into_inner(), listed.into_inner());
        assert!(listed * 100 >= methods * 99, "--opt {opt}: {listed} of {methods}");
    }
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn check_fails_just_the_conformance_programs_that_are_invalid_on_purpose() {
    let files = files_under(&shared("conformance"), "il");
    let outcome = run(jitview().arg("check").args(&files));
    let errors: Vec<_> = outcome.stderr.lines().filter(|line| line.contains(": error: ")).collect();
    let failed = files
        .iter()
        .filter(|file| errors.iter().any(|line| line.starts_with(file.to_str().unwrap())));
    assert_eq!(failed.count(), 18, "{}", errors.join("\n"));
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn each_invalid_file_is_reported_at_a_marked_line() {
    check_each(&files_under(&shared("invalid-il"), "il"), |file| {
        let (outcome, text) =
            (run(jitview().arg("check").arg(file)), fs::read_to_string(file).unwrap());
        let mut marked = text.lines().zip(1..).filter(|(line, _)| line.contains("<- here"));
        let is_placed = marked.any(|(_, number)| {
            outcome.stderr.starts_with(&format!("{}:{number}:", file.display()))
        });
        (is_placed && outcome.status == Some(1)).then_some(()).ok_or(outcome.stderr)
    });
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn every_dialect_parses_and_none_meets_a_bug() {
    check_each(&files_under(&shared("dialects"), "il"), |file| {
        let (list, dump) =
            (run(jitview().arg("list").arg(file)), run(jitview().arg("dump").arg(file)));
        let is_sound = list.status == Some(0)
            && dump.status.is_some()
            && !dump.stderr.contains("internal error");
        is_sound.then_some(()).ok_or(list.stderr + &dump.stderr)
    });
    stdout_of(jitview().arg("dump").arg(shared("dialects/bare-method.il")));
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn one_program_gives_the_same_code_whichever_tool_printed_it() {
    let code = |file| {
        let methods = json_methods(&shared(file), &["--comments", "off"]).unwrap();
        let mut sizes: Vec<_> = methods
            .iter()
            .map(|it| (it["name"].to_string(), it["instructions"].as_array().unwrap().len()))
            .collect();
        sizes.retain(|(name, _)| name.starts_with("\"Cases:"));
        sizes.sort();
        sizes
    };
    assert!(code("dialects/ikdasm-Cases.il").iter().all(|&(_, size)| size > 0));
    assert_eq!(code("dialects/ikdasm-Cases.il"), code("dialects/monodis-Cases.il"));
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn each_case_carries_the_comments_that_fit_it() {
    let expected: &[(&str, &[&str])] = &[
        ("PInvoke", &["prolog", "pinvoke", "epilog"]),
        ("VirtualCall", &["call", "null-check"]),
        ("InterfaceCall", &["call"]),
        ("Greeting", &["string"]),
        ("Bump", &["static"]),
        ("Allocate", &["alloc", "handle"]),
        ("Befriend", &["barrier", "field"]),
        ("Element", &["bounds-check", "null-check"]),
        ("Checked", &["overflow-check"]),
        ("Fill", &["field"]),
        ("ZeroedLocals", &["zeroing"]),
        ("Finally", &["eh", "static"]),
        ("ClosedStaticDelegate", &["call"]),
    ];
    for (target, opt) in [("x64", "min"), ("x64", "full"), ("arm64", "min"), ("arm64", "full")] {
        let methods =
            json_methods(&shared("programs/Cases.il"), &["--target", target, "--opt", opt])
                .unwrap();
        for (name, kinds) in expected {
            let is_named = |method: &&Value| {
                method["name"].as_str().unwrap().starts_with(&format!("Cases:{name}("))
            };
            let instructions =
                methods.iter().find(is_named).unwrap()["instructions"].as_array().unwrap();
            let comments = instructions.iter().flat_map(|it| it["comments"].as_array().unwrap());
            let found: Vec<_> = comments.map(|comment| comment["kind"].as_str().unwrap()).collect();
            assert!(
                kinds.iter().all(|kind| found.contains(kind)),
                "{name}, {target}, {opt}: {found:?}"
            );
            let is_bare = |it: &&Value| {
                it["comments"] == serde_json::json!([])
                    && !it["text"].as_str().unwrap().starts_with("movk")
            };
            let bare: Vec<_> = instructions.iter().filter(is_bare).map(|it| &it["text"]).collect();
            // At most the `+ 1` and the loads and stores that feed it.
            assert!(*name != "PInvoke" || bare.len() <= 2, "{target}, {opt}: {bare:?}");
        }
    }
}
