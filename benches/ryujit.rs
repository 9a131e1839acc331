//! From a save of IL text to RyuJIT's code on the screen, beside `ilasm` and then `dotnet` with
//! `DOTNET_JitDisasm`: `cargo bench --bench ryujit`. It needs `DOTNET_ROOT`, and `ilasm` on `PATH`.

#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "../tests/suite/terminal.rs"]
mod terminal;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use terminal::{Terminal, jitview};

/// Time for the next driver to start, as there is between a person's saves.
const PAUSE: Duration = Duration::from_millis(600);
const RUNTIME_CONFIG: &str = r#"{"runtimeOptions": {"rollForward": "LatestMajor",
    "framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}}}"#;

fn main() {
    let Some(root) = env::var_os("DOTNET_ROOT") else { return println!("set DOTNET_ROOT") };
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let save = |step: u32| {
        let source = format!(
            ".assembly extern mscorlib {{}} .assembly a {{}} .class C {{
                .method static int32 Main() {{ .entrypoint ldc.i4 {step} ret }} }}"
        );
        fs::write(folder.join("a.il"), source).unwrap();
        format!("0x{step:X}")
    };

    let first = save(0x1000);
    let mut terminal = Terminal::start(jitview(folder, &["a.il", "--compiler", "ryujit"]), 160, 40);
    terminal.wait_for(&first);
    let inspector = median(|step| _ = terminal.wait_for(&save(step)));
    terminal.press("q");

    fs::write(folder.join("a.runtimeconfig.json"), RUNTIME_CONFIG).unwrap();
    let by_hand = median(|step| {
        let constant = save(step);
        Command::new("ilasm")
            .args(["a.il", "/output:a.exe"])
            .current_dir(folder)
            .output()
            .expect("ilasm");
        let mut dotnet = Command::new(Path::new(&root).join("dotnet"));
        dotnet.envs([("DOTNET_JitDisasm", "Main"), ("DOTNET_TieredCompilation", "0")]);
        let listing = dotnet.arg(folder.join("a.exe")).output().unwrap().stdout;
        assert!(String::from_utf8_lossy(&listing).contains(&constant));
    });
    let ratio = by_hand.div_duration_f64(inspector);
    println!(
        "save to screen {inspector:.1?}; ilasm and dotnet {by_hand:.1?}; {ratio:.1} times as fast"
    );
}

fn median(mut work: impl FnMut(u32)) -> Duration {
    let time = |step| {
        thread::sleep(PAUSE);
        let start = Instant::now();
        work(step);
        start.elapsed()
    };
    let mut times: Vec<_> = (0x1001..0x1010).map(time).collect();
    times.sort();
    times[times.len() / 2]
}
