//! The bridge to an installed RyuJIT: `cargo bench --bench ryujit`. It needs `DOTNET_ROOT`.
//!
//! - `scaling`: ten times the methods may take at most 15 times as long.
//! - `framework`: 1,000 random methods of each of three of the framework's assemblies.
//! - `save`: from a save of IL text to the screen, beside `ilasm` and then `dotnet` with
//!   `DOTNET_JitDisasm`. It needs `ilasm` on `PATH`.
//!
//! Names after `--` choose among them.

#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "../tests/suite/terminal.rs"]
mod terminal;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use terminal::{Terminal, jitview};

const JITVIEW: &str = env!("CARGO_BIN_EXE_jitview");
/// Time for the next driver to start, as there is between a person's saves.
const PAUSE: Duration = Duration::from_millis(600);
const RUNTIME_CONFIG: &str = r#"{"runtimeOptions": {"rollForward": "LatestMajor",
    "framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}}}"#;

fn main() {
    let Some(root) = env::var_os("DOTNET_ROOT") else { return println!("set DOTNET_ROOT") };
    let folder = tempfile::tempdir().unwrap();
    let chosen: Vec<_> = env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let is_chosen = |name| chosen.is_empty() || chosen.iter().any(|it| it == name);
    if is_chosen("scaling") {
        scaling(folder.path());
    }
    if is_chosen("framework") {
        framework(Path::new(&root));
    }
    if is_chosen("save") {
        save_to_screen(Path::new(&root), folder.path());
    }
}

fn scaling(folder: &Path) {
    for (shape, class_size) in [("in classes of 20", 20), ("in one class", usize::MAX)] {
        let [few, many] = [1200, 12_000].map(|count| {
            let file = folder.join("methods.il");
            fs::write(&file, methods(count, class_size)).unwrap();
            (0..3).map(|_| time_dump(&file, &[], count)).min().unwrap()
        });
        let ratio = many.div_duration_f64(few);
        println!("{shape}: 1,200 methods {few:.2?}; 12,000 {many:.2?}; {ratio:.1} times as long");
        assert!(ratio <= 15.0, "time does not grow in step with the number of methods");
    }
}

/// Each calls a random other one, and half of them cannot be inlined.
fn methods(count: usize, class_size: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = String::from(".assembly extern System.Runtime {} .assembly methods {}\n");
    for own in 0..count {
        let callee = random.usize(..count);
        let class = own / class_size;
        let flags = if own % 2 == 0 { "noinlining" } else { "" };
        text += &format!(
            ".class C{class} {{ .method static int32 M{own}(int32 x) {flags} {{
                ldarg x  call int32 C{}::M{callee}(int32)  ldc.i4 {own}  mul  ret }} }}\n",
            callee / class_size
        );
    }
    text
}

fn framework(root: &Path) {
    const COUNT: usize = 1000;
    let versions = fs::read_dir(root.join("shared/Microsoft.NETCore.App")).unwrap();
    let framework = versions.flatten().last().unwrap().path();
    for name in ["System.Private.CoreLib", "System.Private.Xml", "System.Text.Json"] {
        let file = framework.join(format!("{name}.dll"));
        let listed = Command::new(JITVIEW).arg("list").arg(&file).output().unwrap().stdout;
        let listed = String::from_utf8(listed).unwrap();
        let is_pattern = |it: &&str| !it.contains([' ', '<', '[']);
        let mut names: Vec<_> = listed.lines().filter(is_pattern).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut names);
        // One argument can hold only 128 KB.
        let short = names[..COUNT].iter().map(|it| it.split('(').next().unwrap());
        let patterns = short.collect::<Vec<_>>().join(" ");
        let [full, min] = ["full", "min"]
            .map(|opt| time_dump(&file, &["-m", &patterns, "--opt", opt], COUNT * 8 / 10));
        println!("{name}: 1,000 names with their overloads, FullOpts {full:.2?}, Tier-0 {min:.2?}");
    }
}

fn time_dump(file: &Path, arguments: &[&str], at_least: usize) -> Duration {
    let mut dump = Command::new(JITVIEW);
    dump.arg("dump").arg(file).args(["--compiler", "ryujit"]).args(arguments);
    let start = Instant::now();
    let output = dump.output().unwrap();
    let time = start.elapsed();
    let listings = String::from_utf8_lossy(&output.stdout).matches("Total bytes of code").count();
    assert!(listings >= at_least, "{listings}: {}", String::from_utf8_lossy(&output.stderr));
    time
}

fn save_to_screen(root: &Path, folder: &Path) {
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
        let mut dotnet = Command::new(root.join("dotnet"));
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
