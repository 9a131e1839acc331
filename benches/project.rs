//! A save in a project of 200 files, to RyuJIT's code on the screen, beside `dotnet build` after
//! the same kind of save: `cargo bench --bench project`. It needs an SDK in `DOTNET_ROOT`.

#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "../tests/suite/terminal.rs"]
mod terminal;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use terminal::{Terminal, jitview};

const FILES: usize = 200;
/// These are not counted: the compiler server, which both sides use, is still being compiled.
const WARM_UPS: usize = 5;
const ROUNDS: usize = 11;
/// Time for the next driver to start, as there is between a person's saves.
const PAUSE: Duration = Duration::from_millis(600);
const PROJECT: &str = r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
    <TargetFramework>net10.0</TargetFramework><ImplicitUsings>enable</ImplicitUsings>
    <Nullable>enable</Nullable></PropertyGroup></Project>"#;

fn main() {
    let Some(root) = env::var_os("DOTNET_ROOT") else { return println!("set DOTNET_ROOT") };
    let scratch = tempfile::tempdir().unwrap();
    let [ours, theirs] = ["ours", "theirs"].map(|it| scratch.path().join(it));
    for folder in [&ours, &theirs] {
        fs::create_dir(folder).unwrap();
        fs::write(folder.join("Ledger.csproj"), PROJECT).unwrap();
        (0..FILES).for_each(|number| save(folder, number, 101));
    }
    let mut command = jitview(&ours, &[".", "-m", "Account7:Fee"]);
    command.env("JITVIEW_CACHE", scratch.path().join("cache"));
    let start = Instant::now();
    let mut inspector = Terminal::start(command, 200, 50);
    inspector.wait_for("amount * 101");
    println!("first screen: {:.2?}", start.elapsed());

    let mut build = Command::new(Path::new(&root).join("dotnet"));
    build.current_dir(&theirs).args(["build", "-c", "Release"]);
    let (mut saves, mut builds) = (Vec::new(), Vec::new());
    for factor in (2103..).step_by(10).take(WARM_UPS + ROUNDS) {
        thread::sleep(PAUSE);
        let start = Instant::now();
        save(&ours, 7, factor);
        inspector.wait_for(&format!("; eax = amount * {factor}"));
        saves.push(start.elapsed());

        thread::sleep(PAUSE);
        let start = Instant::now();
        save(&theirs, 7, factor);
        assert!(build.output().unwrap().status.success());
        builds.push(start.elapsed());
    }
    let [save, build] = [saves, builds].map(|mut times| {
        times[WARM_UPS..].sort();
        times[WARM_UPS + ROUNDS / 2]
    });
    let ratio = build.div_duration_f64(save);
    println!(
        "medians: save to screen {save:.2?}; dotnet build {build:.2?}; {ratio:.1} times as fast"
    );
    assert!(ratio >= 4.0, "a save is not four times as fast as dotnet build");
}

/// A class with a little of what everyday code has, which uses the one before it.
fn save(folder: &Path, number: usize, factor: usize) {
    let earlier = number.saturating_sub(1);
    let text = format!(
        r#"namespace Ledger;

public sealed class Account{number}(string owner)
{{
    private readonly List<int> entries = [];

    public string Owner {{ get; }} = owner;

    public static int Fee(int amount) => amount * {factor};

    public void Post(int amount)
    {{
        if (amount == 0)
            throw new ArgumentException($"nothing to post for {{Owner}}", nameof(amount));
        entries.Add(amount - Account{earlier}.Fee(amount));
    }}

    public int Balance()
    {{
        var total = 0;
        foreach (var entry in entries)
            total += entry;
        return total;
    }}

    public int[] Debits() => entries.Where(it => it < 0).Select(it => -it).ToArray();
}}
"#
    );
    fs::write(folder.join(format!("Account{number}.cs")), text).unwrap();
}
