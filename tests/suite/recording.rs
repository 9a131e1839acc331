//! `record`, recordings as inputs, and `--run`.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::Value;

use crate::support::{Folder, Outcome, dotnet, dotnet_root, in_checkout, run, shared, stdout_of};
use crate::terminal::{self, Terminal};

/// It says `hot` once `Sum` has had time to reach Tier-1, and then ends as its argument says.
const PROGRAM: &str = include_str!("../recordings/Shop.cs");

fn runtimes() -> Vec<PathBuf> {
    let roots = env::var_os("JITVIEW_RUNTIMES").expect("this test needs JITVIEW_RUNTIMES");
    env::split_paths(&roots).collect()
}

/// Makes `NAME.dll` in a new folder, for .NET 8 and later.
fn built(source: &Path) -> Folder {
    let settings = r#"{"runtimeOptions": {"rollForward": "LatestMajor",
        "framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}}}"#;
    let name = source.file_stem().unwrap().to_str().unwrap();
    let folder = Folder::with(&[(&format!("{name}.runtimeconfig.json"), settings)]);
    let only_in = |folder: PathBuf| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let framework = only_in(runtimes()[0].join("shared/Microsoft.NETCore.App"));
    let mut compiler = dotnet();
    compiler.arg(only_in(dotnet_root().join("sdk")).join("Roslyn/bincore/csc.dll"));
    compiler.args(["-shared", "-optimize", "-unsafe", "-debug:portable"]).arg(source);
    for file in fs::read_dir(framework).unwrap().map(|it| it.unwrap().path()) {
        let name = file.file_name().unwrap().to_str().unwrap();
        if name.starts_with("System") && name.ends_with(".dll") {
            compiler.arg(format!("-r:{}", file.display()));
        }
    }
    stdout_of(compiler.arg(format!("-out:{name}.dll")).current_dir(folder.path("")));
    folder
}

fn shop() -> Folder {
    built(&in_checkout("tests/recordings/Shop.cs"))
}

/// `jitview record -o run.jitrec OPTIONS --`, with a temporary folder of its own.
fn record(folder: &Folder, options: &[&str]) -> Command {
    fs::create_dir_all(folder.path("temp")).unwrap();
    let mut command = folder.jitview();
    command.args(["record", "-o", "run.jitrec"]).args(options).arg("--");
    command.env("TMPDIR", folder.path("temp"));
    command
}

fn host() -> PathBuf {
    dotnet_root().join("dotnet")
}

fn methods(folder: &Folder, arguments: &[&str]) -> Vec<Value> {
    let mut dump = folder.jitview();
    let json = stdout_of(dump.args(["dump", "run.jitrec", "--format", "json"]).args(arguments));
    serde_json::from_str::<Value>(&json).unwrap()["methods"].as_array().unwrap().clone()
}

fn instructions(method: &Value) -> &[Value] {
    method["instructions"].as_array().unwrap()
}

fn dump(folder: &Folder, pattern: &str) -> Outcome {
    run(folder.jitview().args(["dump", "run.jitrec", "-m", pattern]))
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

#[track_caller]
fn wait_until(what: &str, is_done: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_done() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

fn ports(folder: &Folder) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder.path("temp")).unwrap().map(|it| it.unwrap().path());
    entries.filter(|it| it.is_dir() && it.to_string_lossy().contains("/jitview-")).collect()
}

/// In a process group of its own, as a shell would start it. Returns once it has printed a line.
fn started(command: &mut Command) -> Child {
    command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // SAFETY: the closure makes one system call. Tests that run in the background ignore Ctrl-C.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        });
    }
    let mut child = command.spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

#[test]
fn a_command_that_is_not_dotnet_keeps_its_streams_and_status() {
    let folder = Folder::with(&[("input", "given\n")]);
    let mut command = record(&folder, &[]);
    command.args(["sh", "-c", "cat; echo said >&2; exit 7"]);
    let outcome = run(command.stdin(fs::File::open(folder.path("input")).unwrap()));
    assert_eq!((outcome.status, &*outcome.stdout), (Some(7), "given\n"));
    assert_has(&outcome.stderr, &["said\n", "nothing was recorded: sh started no .NET program"]);
    assert!(!folder.path("run.jitrec").exists());
    wait_until("the port is gone", || ports(&folder).is_empty());

    assert_eq!(run(record(&folder, &[]).args(["sh", "-c", "kill -TERM $$"])).status, Some(143));
    let missing = run(record(&folder, &[]).arg("./absent"));
    assert_eq!(missing.status, Some(127));
    assert_has(&missing.stderr, &["cannot run ./absent: No such file"]);
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_the_run() {
    let folder = Folder::with(&[]);
    let outcome = run(folder.jitview().args(["record", "-o", "no/a.jitrec", "--", "touch", "ran"]));
    assert_eq!(outcome.status, Some(1));
    assert_has(&outcome.stderr, &["cannot write no/a.jitrec: No such file"]);
    assert!(!folder.path("ran").exists());
}

#[test]
fn the_port_is_private() {
    let folder = Folder::with(&[]);
    let mut child = started(record(&folder, &[]).args(["sh", "-c", "echo up; cat"]));
    let modes: Vec<_> =
        ports(&folder).iter().map(|it| it.metadata().unwrap().permissions().mode()).collect();
    assert_eq!(modes, [0o40700]);
    assert!(child.wait().unwrap().success());
}

/// The file is never made again: it stands for what users have kept. Its assemblies were taken out.
#[test]
fn a_recording_of_the_first_format_opens() {
    let folder = Folder::with(&[]);
    fs::copy(in_checkout("tests/recordings/version-1.jitrec"), folder.path("run.jitrec")).unwrap();
    let tiers: Vec<_> = methods(&folder, &["-m", "Sum", "--tier", "all"])
        .iter()
        .map(|it| it["tier"].clone())
        .collect();
    assert_eq!(
        tiers.first().zip(tiers.last()),
        Some((&"Instrumented Tier0".into(), &"Tier1".into()))
    );
    assert_has(
        &dump(&folder, "Sum").stdout,
        &["(Tier1)", "guard on the object's class: Book", "samples"],
    );
    let same = run(folder.jitview().args(["diff", "run.jitrec", "run.jitrec"]));
    assert_eq!(same.status, Some(0), "{same:?}");
}

#[test]
fn the_inspector_lists_by_time_finds_the_heat_and_compares_versions() {
    let folder = Folder::with(&[]);
    fs::copy(in_checkout("tests/recordings/version-1.jitrec"), folder.path("run.jitrec")).unwrap();
    let mut screen = Terminal::start(terminal::jitview(&folder.path(""), &["run.jitrec"]), 140, 40);
    screen.wait_for("Shop:Sum(IItem[]):int").wait_for("Tier1, 106 B");
    screen.press("%").wait_for("hot place 1 of 2: 1 of 2 samples").wait_for(" 50% ");
    screen.press("%").wait_for("hot place 2 of 2");
    screen.press("!").wait_for("that needs IL");
    screen.press("m").wait_for("5.8%");
    let rows = screen.text();
    assert!(
        rows.find("5.8%") < rows.find("1.9%") && rows.matches("Tier1, 106 B").count() == 2,
        "{rows}"
    );
    screen.press("\r").wait_until("no picker", |it| !it.text().contains("5.8%"));
    screen.press("d").wait_for("right version").wait_for("Instrumented Tier0");
}

#[test]
fn a_damaged_recording_says_so() {
    let folder = Folder::with(&[]);
    let whole = fs::read(in_checkout("tests/recordings/version-1.jitrec")).unwrap();
    let mut flipped = whole.clone();
    flipped[300] ^= 1;
    for (bytes, message) in [
        (&whole[..whole.len() - 1], "the recording is cut short"),
        (&whole[..whole.len() / 2], "the recording is cut short"),
        (&whole[..9], "the recording is cut short"),
        (&[], "the recording is cut short"),
        (&flipped, "the recording is damaged: run.json"),
        (b"some text of another kind", "it is not a recording"),
    ] {
        fs::write(folder.path("run.jitrec"), bytes).unwrap();
        let outcome = run(folder.jitview().args(["list", "run.jitrec"]));
        assert_eq!(outcome.status, Some(1));
        assert_has(&outcome.stderr, &[&format!("run.jitrec: {message}")]);
    }
}

/// Each version's mnemonics, by its name, tier and place.
fn versions_in(methods: &[Value]) -> BTreeMap<(String, String), Vec<Vec<&str>>> {
    let mut versions = BTreeMap::<_, Vec<_>>::new();
    for method in methods {
        let code = instructions(method)
            .iter()
            .map(|it| it["text"].as_str().unwrap().split(' ').next().unwrap());
        let key = (method["name"].to_string(), method["tier"].to_string());
        versions.entry(key).or_default().push(code.filter(|&it| it != "align").collect());
    }
    versions
}

#[test]
#[ignore = "needs JITVIEW_RUNTIMES and JITVIEW_SHARED"]
fn a_recording_has_what_jit_disasm_prints_and_names_every_guess() {
    let folder = built(&shared("programs/Tiers.cs"));
    let program = ["Tiers.dll", "14", "120"];
    for root in runtimes() {
        // Tiers come by the clock and profiles by chance, so two runs need not agree.
        let agree = |_| {
            fs::remove_file(folder.path("plain.asm")).ok();
            let mut plain = Command::new(root.join("dotnet"));
            plain
                .args(program)
                .current_dir(folder.path(""))
                .env("DOTNET_JitStdOutFile", "plain.asm");
            stdout_of(plain.env(
                "DOTNET_JitDisasm",
                "App:* App+*:* Circle:* Square:* Animal:* Dog:* Bird:* Point:*",
            ));
            stdout_of(
                record(&folder, &[])
                    .arg(root.join("dotnet"))
                    .args(program)
                    .env("SECRET", "swordfish"),
            );
            let json = stdout_of(folder.jitview().args(["dump", "plain.asm", "--format", "json"]));
            let printed: Value = serde_json::from_str(&json).unwrap();
            let recorded = methods(&folder, &["--tier", "all"]);
            let [printed, recorded] =
                [printed["methods"].as_array().unwrap(), &recorded].map(|it| versions_in(it));
            let keys = printed.keys().chain(recorded.keys());
            let different: Vec<_> = keys.filter(|it| printed.get(it) != recorded.get(it)).collect();
            println!("{root:?}: {} tiers of methods; these differ: {different:?}", printed.len());
            printed.len() > 80 && different.is_empty()
        };
        assert!((0..5).any(agree), "{root:?}");

        // It opens with no .NET, and far from the assemblies.
        let elsewhere = Folder::with(&[]);
        fs::copy(folder.path("run.jitrec"), elsewhere.path("run.jitrec")).unwrap();
        let mut all = elsewhere.jitview();
        let all = stdout_of(all.env_clear().args(["dump", "run.jitrec", "--show", "il,source"]));
        assert!(!all.contains("its IL is not in the recording") && !all.contains("swordfish"));
        let guards: Vec<_> = all.lines().filter(|it| it.contains("; guard on the")).collect();
        assert!(guards.len() >= 5, "{guards:?}");
        for guard in guards {
            assert!(guard.contains("class: ") || guard.contains("method: "), "{guard}");
        }
        assert_has(
            &all,
            &[
                "class: Circle, ",
                "class: Dog, 32 of 32 samples",
                "method: App+<>c__",
                "t += s.Area()",
            ],
        );
        assert_has(&all, &["App:Scale is static readonly", "App:Table is static readonly"]);
        let inlinees = stdout_of(elsewhere.jitview().args([
            "dump",
            "run.jitrec",
            "-m",
            "Total",
            "--show",
            "inlinees",
        ]));
        assert_has(&inlinees, &["IL_0016  Circle:Area():double:this, "]);
        let total = dump(&elsewhere, "Total").stdout;
        let seen =
            total.lines().find_map(|it| it.split_once("seen in 32 samples: Circle ×")).unwrap().1;
        let circles: u32 = seen[..2].parse().unwrap();
        assert!((17..=32).contains(&circles), "{seen}");
    }
}

#[test]
#[ignore = "needs JITVIEW_RUNTIMES and JITVIEW_SHARED"]
fn samples_fall_on_the_slow_instruction() {
    let folder = built(&shared("programs/Heat.cs"));
    // ptrace takes fewer samples, so chance moves its shares further.
    for (sampler, percent) in [("auto", 80), ("ptrace", 70)] {
        let outcome = run(record(&folder, &["--sampler", sampler]).arg(host()).arg("Heat.dll"));
        assert_has(
            &outcome.stderr,
            &["Heat:Chase(int[],int):long", "Open it with: jitview run.jitrec"],
        );
        let count = |it: &Value| it["samples"].as_u64().unwrap();
        let mut totals = Vec::new();
        for (name, slow) in [("Divide", "div"), ("Chase", "+4*"), ("Leaf", "div"), ("Caller", "")] {
            let found = methods(&folder, &["-m", name]);
            let code = instructions(&found[0]);
            let is_slow = |at: usize| code[at]["text"].as_str().unwrap().contains(slow);
            let near = (0..code.len()).filter(|&at| is_slow(at) || is_slow(at.saturating_sub(1)));
            let near: u64 = near.map(|at| count(&code[at])).sum();
            let total: u64 = code.iter().map(count).sum();
            println!("{sampler}: {name}: {near} of {total}");
            assert!(near * 100 >= total * percent, "{sampler}: {name}: {near} of {total}");
            totals.push(total);
        }
        assert!(totals[..3].iter().all(|&it| it > totals[3] + 10), "{totals:?}");
    }
}

#[test]
#[ignore = "needs JITVIEW_RUNTIMES and JITVIEW_SHARED"]
fn no_listing_that_threads_mixed_is_shown() {
    let folder = built(&shared("programs/Threads.cs"));
    stdout_of(record(&folder, &["-m", "@user System.Linq.*"]).arg(host()).args([
        "Threads.dll",
        "return",
        "8",
    ]));
    let all = methods(&folder, &["--tier", "all", "--comments", "off"]);
    let mut whole = 0;
    for method in all.iter().filter(|it| !instructions(it).is_empty()) {
        // Text of another thread's would be a line too many, or a line that is no instruction.
        let mut end = 0;
        for it in instructions(method) {
            let offset = it["offset"].as_u64().unwrap();
            assert!((end..end + 16).contains(&offset), "{}: {it}", method["name"]);
            assert!(!it["text"].as_str().unwrap().contains("   "), "{}: {it}", method["name"]);
            end = offset + it["bytes"].as_str().unwrap_or_default().len() as u64 / 2;
        }
        assert_eq!(Some(end), method["size"].as_u64(), "{}", method["name"]);
        whole += 1;
    }
    println!("{whole} of {} are whole", all.len());
    // How many mix depends on the scheduler. Those from before the threads start never do.
    assert!(whole >= 10, "{whole}");
}

#[test]
#[ignore = "needs JITVIEW_RUNTIMES and JITVIEW_SHARED"]
fn dynamic_methods_are_recorded_on_request() {
    let folder = built(&shared("programs/Dyn.cs"));
    for root in runtimes() {
        stdout_of(
            record(&folder, &["-m", "@dynamic", "-m", "Made!*"])
                .arg(root.join("dotnet"))
                .arg("Dyn.dll"),
        );
        let list = stdout_of(folder.jitview().args(["list", "run.jitrec"]));
        assert_has(
            &list,
            &[":Triple(", ":lambda_method1(", ":Named(", ":Regex1_Scan(", "T:Built("],
        );
        assert_has(&dump(&folder, "Triple").stdout, &["* 3", "its IL is not in the recording"]);
    }
}

#[test]
#[ignore = "needs .NET"]
fn dotnet_run_gives_the_program_and_none_of_the_tools() {
    let project = r#"<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>
        <TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>"#;
    let folder = Folder::with(&[("Shop.csproj", project), ("Shop.cs", PROGRAM)]);
    let outcome =
        run(record(&folder, &[]).arg(host()).args(["run", "-c", "Release", "--", "exit"]));
    assert_eq!(outcome.status, Some(3), "{outcome:?}");
    assert_has(&outcome.stderr, &["jitview recorded Shop on .NET 10."]);
    let list = stdout_of(folder.jitview().args(["list", "run.jitrec"]));
    assert!(
        list.lines().all(|it| ["Shop:", "Book:", "Pen:"].iter().any(|class| it.starts_with(class))),
        "{list}"
    );
    assert_has(&dump(&folder, "Sum").stdout, &["(Tier1)", "total += item.Price();"]);
    wait_until("nothing of the build is left", || ports(&folder).is_empty());
}

#[test]
#[ignore = "needs JITVIEW_RUNTIMES"]
fn ctrl_c_or_a_crash_leaves_the_code_and_its_profile() {
    let folder = shop();
    let check = |output: std::process::Output, status| {
        assert_eq!(output.status.code(), Some(status));
        let shown = dump(&folder, "Sum");
        assert_has(&shown.stdout, &["(Tier1)", "samples: Book ×", "class: Book, "]);
        // Before .NET 10, SIGTERM makes an orderly exit.
        if status != 143 {
            assert_has(&String::from_utf8_lossy(&output.stderr), &["Shop: it ended abruptly"]);
            assert_has(&shown.stderr, &["run.jitrec: Shop: it ended abruptly"]);
        }
        fs::remove_file(folder.path("run.jitrec")).unwrap();
    };
    for (root, (send, signal)) in runtimes().into_iter().zip([
        (kill_process_group as fn(_, _) -> _, Signal::INT),
        (kill_process, Signal::TERM),
        (kill_process, Signal::INT),
    ]) {
        let child =
            started(record(&folder, &[]).arg(root.join("dotnet")).args(["Shop.dll", "wait"]));
        send(Pid::from_child(&child), signal).unwrap();
        check(child.wait_with_output().unwrap(), 128 + signal.as_raw());
    }
    check(record(&folder, &[]).arg(host()).args(["Shop.dll", "throw"]).output().unwrap(), 134);
}

#[test]
#[ignore = "needs JITVIEW_RUNTIMES"]
fn a_full_disk_costs_no_earlier_file() {
    let folder = shop();
    fs::write(folder.path("run.jitrec"), "earlier").unwrap();
    // Only jitview has the limit, which makes a write fail part of the way through.
    let script = r#"trap '' XFSZ; ulimit -S -f 64
        exec "$0" record -o run.jitrec -- sh -c 'ulimit -S -f unlimited; exec "$0" Shop.dll' "$1""#;
    let mut limited = Command::new("sh");
    limited.args(["-c", script, env!("CARGO_BIN_EXE_jitview")]).arg(host());
    let names = || fs::read_dir(folder.path("")).unwrap().count();
    let before = names();
    let outcome = run(limited.current_dir(folder.path("")).env("TMPDIR", folder.path("")));
    assert_eq!(outcome.status, Some(1));
    assert_has(&outcome.stderr, &["cannot write run.jitrec: File too large"]);
    assert_eq!(fs::read(folder.path("run.jitrec")).unwrap(), b"earlier");
    wait_until("no draft is left", || names() == before);

    let mut full = folder.jitview();
    full.args(["record", "-o", "/dev/full", "--"]).arg(host()).arg("Shop.dll");
    let outcome = run(full.env("TMPDIR", folder.path("")));
    assert_has(&outcome.stderr, &["No space left on device", "Shop.jitrec instead"]);
    assert_has(&stdout_of(folder.jitview().args(["list", "Shop.jitrec"])), &["Shop:Sum("]);
}

#[test]
#[ignore = "needs JITVIEW_RUNTIMES"]
fn when_jitview_is_killed_nothing_waits_for_it() {
    let folder = shop();
    let script = r#""$0" Shop.dll read; "$0" Shop.dll"#;
    let mut child = started(record(&folder, &[]).args(["sh", "-c", script]).arg(host()));
    child.kill().unwrap();
    child.stdin.take().unwrap().write_all(b"go\n").unwrap();
    // The output ends when both programs have.
    let output = child.wait_with_output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "done\nhot\ndone\n");
    assert!(!folder.path("run.jitrec").exists());
    wait_until("the port is gone", || ports(&folder).is_empty());
}

#[test]
#[ignore = "needs .NET"]
fn only_run_runs_the_program_and_then_only_until_it_is_hot() {
    let source = r#"class P {
        static readonly int Scale = int.Parse("7");
        [System.Runtime.CompilerServices.MethodImpl(8)] static int Hot(int x) => x / Scale;
        static int Once() => 1;
        static void Main(string[] given) {
            File.WriteAllText("ran", Environment.ProcessId.ToString());
            for (int i = Once(); given.Length == 0; i++) Hot(i);
            if (given[0] == "kill") System.Diagnostics.Process.GetCurrentProcess().Kill();
            throw new Exception(given[0]);
        } }"#;
    let folder = Folder::with(&[("p.cs", source)]);
    let dump = |arguments: &[&str]| run(folder.jitview().args(["dump", "p.cs"]).args(arguments));
    assert_has(&dump(&["-m", "Hot", "--compiler", "ryujit"]).stdout, &["--run shows"]);
    assert!(!folder.path("ran").exists());

    assert_has(
        &dump(&["-m", "Hot", "--run"]).stdout,
        &["(Tier1)", "x / 7", "P:Scale is static readonly"],
    );
    let process = format!("/proc/{}", fs::read_to_string(folder.path("ran")).unwrap());
    wait_until("the program is gone", || !Path::new(&process).exists());
    let cold = dump(&["-m", "Once Hot", "--run", "--", "bad luck"]);
    assert_has(&cold.stdout, &["(Tier0)", "did not reach Tier-1", "System.Exception: bad luck"]);
    assert_has(&cold.stderr, &["it was never compiled"]);
    // It dies before the runtime has sent the events of its compilation.
    assert_has(&dump(&["-m", "Once", "--run", "--", "kill"]).stdout, &["(Tier0)", "signal 9"]);

    fs::remove_file(folder.path("ran")).unwrap();
    let mut screen =
        Terminal::start(terminal::jitview(&folder.path(""), &["p.cs", "-m", "Hot"]), 160, 40);
    screen.wait_for("opt full").press("!").wait_for("Run the program");
    assert!(!folder.path("ran").exists());
    screen.press("y").wait_for("x / 7");
    fs::write(folder.path("p.cs"), source.replace("\"7\"", "\"11\"")).unwrap();
    screen.wait_for("x / 11");
}

#[test]
fn annotate_refuses_a_recording_and_says_what_opens_it() {
    let file = in_checkout("tests/recordings/version-1.jitrec");
    let outcome = run(crate::support::jitview().arg("annotate").arg(file));
    assert_eq!((outcome.status, &*outcome.stdout), (Some(1), ""));
    assert_has(&outcome.stderr, &["version-1.jitrec: it is a recording", "jitview dump"]);
}
