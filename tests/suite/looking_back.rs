//! What looking back shows must be what stepping forward showed.
//!
//! One run steps, and so runs each instruction alone. Another continues to the end, which runs the
//! fast code, and then visits the same steps in a random order. `JITVIEW_SEED` chooses other steps.

use std::path::Path;

use fastrand::Rng;
use serde_json::json;

use crate::debuggee::{Debuggee, request};
use crate::random;
use crate::support::{Folder, check_all, check_each, files_under, in_checkout, setting, shared};

const MOST_CALLS: usize = 4;
const MOST_OPENED: usize = 5;

/// The shown step in words: its calls, and the values of the innermost few with some of them opened.
fn survey(debuggee: &mut Debuggee, seed: u64) -> String {
    let (mut rng, mut text) = (Rng::with_seed(seed), String::new());
    for call in 0..MOST_CALLS {
        let mut view = debuggee.ask(json!({"ShowCall": call}))["Shown"].take();
        if view["call"] != call {
            break;
        }
        let mut opened = Vec::new();
        while opened.len() < MOST_OPENED {
            let closed =
                view["values"].as_array().unwrap().iter().filter(|it| it["fold"] == "Closed");
            let Some(value) = rng.choice(closed.collect::<Vec<_>>()) else { break };
            opened.push(value["path"].clone());
            view = debuggee.ask(json!({"Open": [value["path"], 0]}))["Shown"].take();
        }
        text += &format!(
            "step {}, {} printed, in {}\n",
            view["step"], view["output_bytes"], view["calls"]
        );
        for value in view["values"].as_array().unwrap() {
            let parts = ["name", "ty", "text", "target"].map(|part| value[part].to_string());
            text += &format!("{}\n", parts.join(" "));
        }
        opened.into_iter().for_each(|path| drop(debuggee.ask(json!({"Close": path}))));
    }
    text
}

fn run_to_its_end(file: &Path) -> Debuggee {
    let (mut debuggee, _) = Debuggee::start(request(file));
    while debuggee.resume("Continue")["Ended"].is_null() {}
    debuggee
}

fn look_at(debuggee: &mut Debuggee, step: u64) -> String {
    let here = debuggee.ask(json!({"Look": -1}))["Shown"]["step"].as_i64().unwrap();
    debuggee.ask(json!({"Look": step as i64 - here}));
    survey(debuggee, step)
}

/// Compares about `samples` of the first `limit` steps, and says how many.
fn compare(file: &Path, limit: u64, samples: u64) -> Result<usize, String> {
    let mut rng = Rng::with_seed(setting("JITVIEW_SEED").unwrap_or(1));
    let mut continued = run_to_its_end(file);
    let earliest = continued.ask(json!({"Look": -i64::MAX}))["Shown"].take();
    if earliest["step"] != 0 {
        return Ok(0);
    }
    let kept = earliest["ago"].as_u64().unwrap();

    let (mut stepped, mut event) = Debuggee::start(request(file));
    let (mut expected, mut steps) = (Vec::new(), 0);
    while steps < limit && event["Ended"].is_null() {
        if event["Stopped"][0] == "Step" {
            if rng.u64(..kept.min(limit)) < samples {
                expected.push((steps, survey(&mut stepped, steps)));
            }
            steps += 1;
        }
        event = stepped.resume("Into");
    }
    if steps < limit && steps != kept {
        return Err(format!("stepping took {steps} steps, and continuing {kept}"));
    }

    rng.shuffle(&mut expected);
    let mut twin = None;
    for (step, expected) in &expected {
        let same = look_at(&mut stepped, *step);
        if same != *expected {
            return Err(format!("stepping showed\n{expected}\nand looking back shows\n{same}"));
        }
        let fast = look_at(&mut continued, *step);
        if fast == *expected {
            continue;
        }
        // An address, or whatever is made of one, differs in any two processes.
        let other = look_at(twin.get_or_insert_with(|| run_to_its_end(file)), *step);
        let mut lines = expected.lines().zip(fast.lines()).zip(other.lines());
        // An exception's frames hold the ids of methods, which go by what each process has loaded.
        let is_wrong = lines.any(|((expected, fast), other)| {
            fast != expected && fast == other && !expected.contains("_frames")
        });
        if is_wrong || fast.lines().count() != expected.lines().count() {
            return Err(format!("stepping showed\n{expected}\nand after continuing it is\n{fast}"));
        }
    }
    Ok(expected.len())
}

#[test]
fn across_calls_exceptions_and_collections() {
    let compared = compare(&in_checkout("tests/suite/history.il"), 5000, 120);
    assert!(compared.unwrap_or_else(|difference| panic!("{difference}")) > 80);
}

#[test]
fn in_random_programs() {
    let first = setting("JITVIEW_RANDOM_FIRST").unwrap_or(0);
    let seeds: Vec<_> = (first..first + setting("JITVIEW_RANDOM_COUNT").unwrap_or(2)).collect();
    check_all(&seeds, |&seed| {
        let folder = Folder::with(&[("random.il", &random::program_of(seed))]);
        compare(&folder.path("random.il"), 1000, 15).map(|compared| assert!(compared > 0))
    });
}

/// `JITVIEW_LOOK_BACK_EVERY=1` takes them all.
#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn in_conformance_programs() {
    let every = setting("JITVIEW_LOOK_BACK_EVERY").unwrap_or(130) as usize;
    let files: Vec<_> =
        files_under(&shared("conformance"), "il").into_iter().step_by(every).collect();
    check_each(&files, |file| compare(file, 500, 10).map(drop));
}

/// `JITVIEW_LOOK_BACK_EVERY=1` takes them all.
#[test]
#[ignore = "needs .NET"]
fn in_everyday_csharp() {
    let every = setting("JITVIEW_LOOK_BACK_EVERY").unwrap_or(20) as usize;
    let files = files_under(&in_checkout("tests/everyday"), "cs").into_iter();
    // Its delays race by the clock, so a stepped run takes another path than a fast one.
    let files = files.filter(|file| !file.ends_with("tasks.cs")).step_by(every);
    check_each(&files.collect::<Vec<_>>(), |file| compare(file, 3000, 25).map(drop));
}
