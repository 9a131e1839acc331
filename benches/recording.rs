//! Recording and `--run`: `cargo bench --bench recording`. It needs `DOTNET_ROOT`, with an SDK.
//!
//! - `overhead`: `jitview record` may make a program of about 5 s take at most 15% longer.
//! - `save`: with `--run`, a save must reach the screen as Tier-1 code at least 3 times as fast as
//!   `dotnet build` and a run that prints that code.
//!
//! Names after `--` choose among them.

#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "../tests/suite/terminal.rs"]
mod terminal;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use terminal::Terminal;

const PROJECT: &str = r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>
    <TargetFramework>net10.0</TargetFramework><ImplicitUsings>true</ImplicitUsings>
    </PropertyGroup></Project>"#;
/// It allocates, hashes, sorts and calls through interfaces, for as many rounds as it is told.
const PROGRAM: &str = r#"class App {
    static readonly int Scale = int.Parse("SCALE");
    [System.Runtime.CompilerServices.MethodImpl(8)] static int Hot(int x) => x / Scale;
    static void Main(string[] given) {
        long sum = 0;
        for (int round = 0; round < int.Parse(given[0]); round++) {
            var counts = new Dictionary<string, int>();
            for (int i = 0; i < 20_000; i++) {
                var word = Hot(i * 7919).ToString();
                counts[word] = counts.GetValueOrDefault(word) + 1;
            }
            sum += counts.OrderBy(it => it.Key.Length).ThenBy(it => it.Value).First().Value;
        }
        Console.WriteLine(sum);
    }
}"#;

fn main() {
    let Some(root) = env::var_os("DOTNET_ROOT") else { return println!("set DOTNET_ROOT") };
    let folder = tempfile::tempdir().unwrap();
    let app = App { host: &Path::new(&root).join("dotnet"), folder: folder.path() };
    fs::write(app.folder.join("App.csproj"), PROJECT).unwrap();
    app.save(1000);
    app.build();
    let chosen: Vec<_> = env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let is_chosen = |name| chosen.is_empty() || chosen.iter().any(|it| it == name);
    let is_cheap = !is_chosen("overhead") || app.overhead() <= 1.15;
    let is_quick = !is_chosen("save") || app.save_to_screen() >= 3.0;
    assert!(is_cheap && is_quick, "a goal was missed");
}

struct App<'a> {
    host: &'a Path,
    folder: &'a Path,
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl App<'_> {
    const FILE: &'static str = "bin/Release/net10.0/App.dll";

    fn save(&self, scale: u32) {
        let text = PROGRAM.replace("SCALE", &scale.to_string());
        fs::write(self.folder.join("App.cs"), text).unwrap();
    }

    fn finish(&self, command: &mut Command) {
        let output = command.current_dir(self.folder).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    fn build(&self) {
        self.finish(Command::new(self.host).args(["build", "-c", "Release"]));
    }

    /// Each time is of the whole command, writing the recording included.
    fn overhead(&self) -> f64 {
        let time = |sampler: Option<&str>, rounds: u32| {
            let mut command = Command::new(self.host);
            if let Some(sampler) = sampler {
                command = Command::new(env!("CARGO_BIN_EXE_jitview"));
                command
                    .args(["record", "-o", "a.jitrec", "--sampler", sampler, "--"])
                    .arg(self.host);
            }
            seconds(|| self.finish(command.args([Self::FILE, &rounds.to_string()])))
        };
        let mut rounds = 300;
        for _ in 0..2 {
            rounds = (f64::from(rounds) * 5.0 / time(None, rounds)) as u32;
        }
        let ways = [None, Some("auto"), Some("ptrace")];
        let turns: Vec<_> = (0..5).map(|_| ways.map(|it| time(it, rounds))).collect();
        let [plain, auto, ptrace] =
            [0, 1, 2].map(|way| median(turns.iter().map(|it| it[way]).collect()));
        println!("alone {plain:.2} s; recorded {auto:.2} s, {:.3} times as long", auto / plain);
        println!("with ptrace {ptrace:.2} s, {:.3} times as long", ptrace / plain);
        auto / plain
    }

    fn save_to_screen(&self) -> f64 {
        let by_hand = |scale| {
            seconds(|| {
                self.save(scale);
                self.build();
                self.run_until_hot();
            })
        };
        let by_hand = median((1001..1006).map(by_hand).collect());
        let mut least = f64::INFINITY;
        for input in ["App.cs", "App.csproj"] {
            let arguments = [input, "-m", "Hot", "--run", "--", "100000"];
            self.save(1000);
            let mut screen = Terminal::start(terminal::jitview(self.folder, &arguments), 200, 50);
            screen.wait_for("x / 1000");
            let shown = |scale| {
                thread::sleep(Duration::from_millis(500));
                seconds(|| {
                    self.save(scale);
                    screen.wait_for(&format!("x / {scale}"));
                })
            };
            let shown = median((1011..1018).map(shown).collect());
            let ratio = by_hand / shown;
            println!("{input}: {shown:.2} s; by hand {by_hand:.2} s, {ratio:.1} times as long");
            least = least.min(ratio);
        }
        least
    }

    /// Little longer than it takes to get there.
    fn run_until_hot(&self) {
        let mut command = Command::new(self.host);
        command.args([Self::FILE, "40"]).current_dir(self.folder).env("DOTNET_JitDisasm", "Hot");
        assert!(command.output().unwrap().status.success());
    }
}
