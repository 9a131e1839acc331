//! What stepping costs: continuing beside `run` on the kernels, and the wait for a step or a look back
//! to reach the screen. Needs `JITVIEW_SHARED`. Arguments pick kernels by name, or `screen`.

#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "../tests/suite/debuggee.rs"]
mod debuggee;
#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod support;
#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "../tests/suite/terminal.rs"]
mod terminal;

use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use debuggee::{Debuggee, request};
use serde_json::{Value, json};
use support::{best_of, folder_from, jitview, output_of};
use terminal::Terminal;

const RUNS: usize = 5;
const ROUNDS: u32 = 5;

const LOOP: &str = ".method static int64 Main(int32 turns) {
    .locals init (int32[] values, int32 i, int64 sum)
    ldc.i4 1000000 newarr int32 stloc values
    br.s test
  body:
    ldloc values ldloc i ldc.i4 1000000 rem ldloc i stelem.i4
    ldloc sum ldloc i conv.i8 add stloc sum
    ldloc i ldc.i4.1 add stloc i
  test:
    ldloc i ldarg turns blt.s body
    ldloc sum ret
}";

fn main() {
    let wanted: Vec<_> = env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|it| it == name);
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("loop.il"), LOOP).unwrap();
    kernels(is_wanted);
    if is_wanted("conditions") {
        conditions(&folder.path().join("loop.il"));
    }
    if is_wanted("screen") {
        screen(folder.path());
    }
}

/// Continues to the end, and gives what the program printed. Looking back must then work.
fn continue_to_end(mut request: Value) -> String {
    request["motion"] = "Continue".into();
    let (mut debuggee, event) = Debuggee::start(request);
    assert!(event["Ended"].is_object(), "{event}");
    assert_eq!(debuggee.ask(json!({"Look": -1}))["Shown"]["ago"], 1);
    std::mem::take(&mut debuggee.output)
}

fn kernels(is_wanted: impl Fn(&str) -> bool) {
    let files = fs::read_dir(folder_from("JITVIEW_SHARED").join("kernels")).unwrap();
    let mut files: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|it| it == "il"));
    files.sort();
    let folder = tempfile::tempdir().unwrap();
    let mut ratios = Vec::new();
    println!(
        "{:12}{:>10}{:>10}{:>10}   (milliseconds a round)",
        "kernel", "run", "continue", "ratio"
    );
    for source in files {
        let name = source.file_stem().unwrap().to_string_lossy();
        if !is_wanted(&name) {
            continue;
        }
        let file = folder.path().join("kernel.il");
        let unused = "\n.method static void Never() { ret }";
        fs::write(&file, fs::read_to_string(&source).unwrap() + unused).unwrap();
        let run = |rounds: u32| {
            output_of(
                jitview()
                    .args(["run", "--engine", "interp"])
                    .arg(&file)
                    .args(["--", &rounds.to_string()]),
            )
        };
        let step = |rounds: u32| {
            let mut request = request(&file);
            request["arguments"] = rounds.to_string().into();
            request["breakpoints"] = json!([{"method": "<Module>:Never()", "il_offset": 0}]);
            continue_to_end(request)
        };
        assert_eq!(step(1), run(1));
        let [run, step] = [&run as &dyn Fn(u32) -> String, &step].map(|work| {
            (best_of(RUNS, || work(ROUNDS)) - best_of(RUNS, || work(0))) / f64::from(ROUNDS)
        });
        println!("{name:12}{run:10.2}{step:10.2}{:10.2}", step / run);
        ratios.push(step / run);
    }
    let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    println!("{:32}{mean:10.2}", "geometric mean");
}

/// A loop of 20 million turns, whose body has no breakpoint or one whose condition never holds.
fn conditions(file: &Path) {
    const TURNS: &str = "20000000";
    let run = best_of(3, || {
        output_of(
            jitview()
                .args(["run", "--engine", "interp", "-m", "Main"])
                .arg(file)
                .args(["--", TURNS]),
        )
    });
    println!("\na loop of 20 million turns: run {run:.0} ms");
    let tested =
        json!([{"method": "<Module>:Main(int):long", "il_offset": 16, "condition": "i < 0"}]);
    for (what, breakpoints) in [("continue", json!([])), ("with a condition in it", tested)] {
        let mut request = request(file);
        (request["method"], request["arguments"]) = ("Main".into(), TURNS.into());
        request["breakpoints"] = breakpoints;
        if let Some(breakpoint) = request["breakpoints"].get(0) {
            let mut reached = request.clone();
            reached["breakpoints"][0] =
                json!({"method": breakpoint["method"], "il_offset": breakpoint["il_offset"]});
            reached["motion"] = "Continue".into();
            assert_eq!(Debuggee::start(reached).1["Stopped"][0], "Breakpoint");
        }
        let time = best_of(3, || continue_to_end(request.clone()));
        println!("{what:<30}{time:8.0} ms{:8.1} times", time / run);
    }
}

/// With the array of a million elements open, after two million turns.
fn screen(folder: &Path) {
    let mut terminal = Terminal::start(terminal::jitview(folder, &["loop.il"]), 120, 40);
    terminal.wait_for("instructions").press("g/stelem\rB").wait_for("Stop at");
    terminal
        .press("i == 2000000\rr")
        .wait_for("Arguments for")
        .press("3000000\r")
        .wait_for("Breakpoint");
    terminal.press("vj#999999\r").wait_for("[999999] = 1999999").settle();
    let text = terminal.text();
    let number = text.split(" step ").nth(1).and_then(|rest| rest.split_whitespace().next());
    let mut step: i64 = number.unwrap().parse().unwrap();
    println!();
    for (what, key, distance) in
        [("a step", "s", 1), ("a look back", ",", -1), ("100 steps back", "<", -100)]
    {
        let mut time = |_| {
            step += distance;
            let shown = format!("{} step {step}", if distance > 0 { "Stopped " } else { "back " });
            let start = Instant::now();
            terminal.press(key).wait_for(&shown);
            start.elapsed()
        };
        let mut times: Vec<Duration> = (0..200).map(&mut time).collect();
        times.sort();
        println!("{what:<30} median {:>7.1?}   worst {:>7.1?}   of 200", times[100], times[199]);
    }
}
