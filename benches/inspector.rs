//! How long the user waits for the inspector, from the outside of a terminal: for a save to show,
//! and, given `DOTNET_ROOT`, for the first screen and each key in the picker on the core library.

#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "../tests/suite/terminal.rs"]
mod terminal;

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use terminal::{Terminal, jitview};

const SIZE: (u16, u16) = (120, 40);

fn main() {
    saves();
    match core_library() {
        Some(path) => large_assembly(path),
        None => println!("set DOTNET_ROOT to measure System.Private.CoreLib.dll too"),
    }
}

fn saves() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("method.il");
    let save = |step: u32| {
        let source = include_str!("../samples/method.il");
        fs::write(&file, source.replace("ldc.i4.1", &format!("ldc.i4 {step}"))).unwrap();
    };
    save(2);
    let mut terminal = Terminal::start(jitview(folder.path(), &["method.il"]), SIZE.0, SIZE.1);
    terminal.wait_for("instructions").settle();
    let time = |step| {
        let start = Instant::now();
        save(step);
        // The constant shows in the machine code, before the comment of its `add`.
        terminal.wait_for(&format!(", {step} "));
        start.elapsed()
    };
    report("save to screen", (100..200).map(time).collect());

    let status = format!("/proc/{}/status", terminal.child.process_id().unwrap());
    let resident = || {
        let status = fs::read_to_string(&status).ok()?;
        Some(status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.trim().to_owned())
    };
    let before = resident();
    for step in (200..300).cycle().take(1000) {
        save(step);
        terminal.wait_for(&format!(", {step} "));
    }
    if let Some((before, after)) = before.zip(resident()) {
        println!("memory before and after 1,000 more saves: {before}, {after}");
    }
}

fn large_assembly(path: PathBuf) {
    let (mut first_screens, mut pickers, mut keys) = (Vec::new(), Vec::new(), Vec::new());
    for query in ["stringindexof", "dictionarytrygetvalue", "spanslice"].repeat(4) {
        let command = jitview(path.parent().unwrap(), &[path.to_str().unwrap()]);
        let start = Instant::now();
        let mut terminal = Terminal::start(command, SIZE.0, SIZE.1);
        terminal.wait_for("instructions");
        first_screens.push(start.elapsed());
        terminal.wait_for("Methods");
        pickers.push(start.elapsed());
        terminal.settle();
        for (index, key) in query.char_indices() {
            let start = Instant::now();
            // The picker's count is `…` until the matches are those of what has been typed.
            let typed = format!("› {} ", &query[..=index]);
            terminal.press(&key.to_string()).wait_until("the matches", |terminal| {
                terminal.text().lines().any(|line| {
                    line.split_once(&typed).is_some_and(|(_, count)| !count.contains("…/"))
                })
            });
            keys.push(start.elapsed());
        }
    }
    report("core library, first screen", first_screens);
    report("core library, picker open", pickers);
    report("core library, key to matches", keys);
}

fn core_library() -> Option<PathBuf> {
    let root = PathBuf::from(std::env::var_os("DOTNET_ROOT")?);
    let versions = fs::read_dir(root.join("shared/Microsoft.NETCore.App")).ok()?;
    versions.flatten().map(|version| version.path().join("System.Private.CoreLib.dll")).max()
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
    println!("{what:<30} median {median:>7.1?}   worst {worst:>7.1?}   of {}", times.len());
}
