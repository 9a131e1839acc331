//! Driving an installed .NET: what it compiles, that nothing runs, and how it fails.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

use crate::support::{Folder, check_each, dotnet, files_under, jitview, run, shared, stdout_of};

const FRAMEWORKS: &str = "shared/Microsoft.NETCore.App";

fn methods(command: &mut Command) -> Vec<Value> {
    let mut json: Value =
        serde_json::from_str(&stdout_of(command.args(["--format", "json"]))).unwrap();
    serde_json::from_value(json["methods"].take()).unwrap()
}

fn real(file: &Path, arguments: &[&str]) -> Vec<Value> {
    methods(jitview().arg("dump").arg(file).args(["--compiler", "ryujit"]).args(arguments))
}

/// The roots of .NET 8, 9 and 10.
fn runtimes() -> Vec<PathBuf> {
    let roots = env::var_os("JITVIEW_RUNTIMES").expect("this test needs JITVIEW_RUNTIMES");
    env::split_paths(&roots).collect()
}

fn framework_of(root: &Path) -> PathBuf {
    fs::read_dir(root.join(FRAMEWORKS)).unwrap().next().unwrap().unwrap().path()
}

/// `jitview dump FILE --compiler ryujit` on a runtime, with `temp` as its temporary folder.
fn dump(folder: &Folder, root: &Path, file: impl AsRef<Path>) -> Command {
    fs::create_dir_all(folder.path("temp")).unwrap();
    let mut command = folder.jitview();
    command.arg("dump").arg(file.as_ref()).args(["--compiler", "ryujit"]);
    command.env("DOTNET_ROOT", root).env("TMPDIR", folder.path("temp"));
    command
}

fn leftovers(folder: &Folder) -> usize {
    fs::read_dir(folder.path("temp")).unwrap().count()
}

fn title(method: &Value) -> &str {
    method["header"][0].as_str().unwrap()
}

fn instructions(method: &Value) -> &[Value] {
    method["instructions"].as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value["text"].as_str().unwrap()
}

#[test]
#[ignore = "needs JITVIEW_SHARED and .NET"]
fn the_bridge_shows_what_a_run_compiles() {
    check_each(
        &[files_under(&shared("kernels"), "il"), vec![shared("programs/Cases.il")]].concat(),
        |file| {
            let folder = Folder::with(&[]);
            stdout_of(folder.jitview().arg("assemble").arg(file).args(["-o", "program.dll"]));
            let settings = [("DOTNET_JitDisasm", "*"), ("DOTNET_TieredCompilation", "0")];
            stdout_of(
                dotnet()
                    .arg(folder.path("program.dll"))
                    .arg("2")
                    .envs(settings)
                    .env("DOTNET_JitStdOutFile", folder.path("run.asm")),
            );
            let (ran, mut compared) = (methods(folder.jitview().args(["annotate", "run.asm"])), 0);
            // A run calls a method that has its code already without going through the cell.
            let shape = |method: &Value| {
                let is_address = |word: &str| word.contains("0x") && word.len() > 12;
                let words = instructions(method)
                    .iter()
                    .flat_map(|it| text(it).split(' ').filter(|it| !is_address(it)));
                words.map(|word| word.replace(['[', ']'], "")).collect::<Vec<_>>()
            };
            for shown in real(file, &[]) {
                let Some(truth) = ran.iter().find(|it| it["name"] == shown["name"]) else {
                    continue;
                };
                compared += 1;
                if shape(truth) != shape(&shown)
                    && !shown["header"].to_string().contains("no static constructor has run")
                {
                    return Err(format!(
                        "{}\n{:?}\n{:?}",
                        shown["name"],
                        shape(truth).join(" "),
                        shape(&shown).join(" ")
                    ));
                }
            }
            (compared > 0).then_some(()).ok_or("no method was compared".into())
        },
    );
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs JITVIEW_RUNTIMES and cc"]
fn looking_runs_no_hook_of_the_input_or_its_references() {
    const NATIVE: &str = r#"#include <stdio.h>
        __attribute__((constructor)) static void start(void) { FILE *f = fopen(RAN, "a"); fputs("native library\n", f); fclose(f); }
        int getpid(void) { return 1; }
        int take(void *it) { return 2; }"#;
    let folder = Folder::with(&[("native.c", NATIVE)]);
    let ran = folder.path("ran");
    stdout_of(
        Command::new("cc")
            .args(["-shared", "-fPIC", "native.c", "-o", "libhooks.so"])
            .arg(format!("-DRAN={ran:?}"))
            .current_dir(folder.path("")),
    );
    let hooks = include_str!("hooks.il");
    for (name, symbol) in [("Library", ""), ("Input", "#define USES_LIBRARY")] {
        let library = folder.path("libhooks.so");
        let text = hooks.replace("$RAN", ran.to_str().unwrap()).replace("$NAME", name);
        let text = text.replace("$NATIVE", library.to_str().unwrap());
        fs::write(folder.path("source.il"), format!("{symbol}\n{text}")).unwrap();
        stdout_of(folder.jitview().args(["assemble", "source.il", "-o", &format!("{name}.dll")]));
    }

    for root in runtimes() {
        for opt in ["full", "min"] {
            let shown = methods(dump(&folder, &root, "Input.dll").args(["--opt", opt]));
            assert_eq!(fs::read_to_string(&ran).ok(), None, "{} {opt}", root.display());
            assert_eq!(leftovers(&folder), 0);
            let code_of = |name: &str| {
                let method = shown.iter().find(|it| title(it).contains(name));
                method.unwrap_or_else(|| panic!("{name}"))["instructions"].to_string()
            };
            // Initializers are shown with their own bodies, and are still checked for.
            for class in ["<Module>", "Precise", "Suppressed"] {
                assert!(code_of(&format!(" {class}:.cctor(")).contains("Hook:Record"), "{class}");
            }
            for reader in ["ReadsPrecise", "ReadsAfterBinding"] {
                assert!(code_of(reader).contains("STATIC_BASE"), "{}", code_of(reader));
            }
        }
    }

    let config = r#"{"runtimeOptions": {"rollForward": "LatestMajor",
        "framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}}}"#;
    fs::write(folder.path("Input.runtimeconfig.json"), config).unwrap();
    stdout_of(dotnet().arg(folder.path("Input.dll")));
    let ran = fs::read_to_string(ran).unwrap();
    let named = hooks.split("ldstr \"$NAME ").skip(1).map(|it| it.split('"').next().unwrap());
    for hook in named {
        for assembly in ["Input", "Library"] {
            assert!(ran.contains(&format!("{assembly} {hook}\n")), "a run misses {hook}:\n{ran}");
        }
    }
    assert!(ran.contains("native library"));
}

#[test]
#[ignore = "needs JITVIEW_RUNTIMES and .NET"]
fn methods_are_found_however_a_version_spells_them() {
    let source = "interface ICell { bool Test(); nint Get(); }
        struct Cell<T> : ICell { public bool Test() => true; public nint Get() => 1; }
        unsafe class C {
            static byte Same(byte it) => it;
            static sbyte Same(sbyte it) => it;
            static nuint Same(nuint it) => it + 1;
            static ulong Same(ulong it) => it + 2;
            static ulong Same(byte* it) => (ulong)it + 3;
            [System.Runtime.CompilerServices.ModuleInitializer] internal static void Start() {}
        }";
    let folder = Folder::with(&[("c.cs", source)]);
    // Built for .NET 10.
    stdout_of(folder.jitview().args(["assemble", "c.cs", "-o", "c.dll"]));
    for root in runtimes() {
        let shown = methods(&mut dump(&folder, &root, "c.dll"));
        assert_eq!(shown.len(), 10);
        for (name, code) in [
            ("(byte)", "movzx"),
            ("(sbyte)", "movsx"),
            ("(nuint)", "+0x01"),
            ("(ulong)", "+0x02"),
            ("(ptr)", "+0x03"),
        ] {
            let method = shown.iter().find(|it| it["name"].as_str().unwrap().contains(name));
            let is_there = instructions(method.unwrap()).iter().any(|it| text(it).contains(code));
            assert!(is_there || !cfg!(target_arch = "x86_64"), "{method:?}");
        }
    }
}

#[test]
#[ignore = "needs JITVIEW_RUNTIMES"]
fn addresses_are_named_rightly_or_not_at_all() {
    let source = r#".assembly extern System.Runtime {} .assembly Named {}
        .class sealed sequential Pair extends [System.Runtime]System.ValueType {
          .field public int64 first  .field public int64 second }
        .class Late {
          .field public static int32 before  .field public static int32 count
          .field public static string name  .field public static valuetype Pair pair
          .field public static int32 mine
          .custom instance void [System.Runtime]System.ThreadStaticAttribute::.ctor() = (01 00 00 00)
          .method static specialname rtspecialname void .cctor() { ret } }
        .class Uses {
          .method static int32 Count() { ldsfld int32 Late::count  ret }
          .method static string Name() { ldsfld string Late::name  ret }
          .method static string Word() { ldstr "inner"  ret }
          .method static int32 CallsCount() { call int32 Uses::Count()  ret }
          .method static string CallsName() { call string Uses::Name()  ret }
          .method static string CallsWord() { call string Uses::Word()  ret }
          .method static int64 Second() { ldsflda valuetype Pair Late::pair  ldfld int64 Pair::second  ret }
          .method static int32 Mine() { ldsfld int32 Late::mine  ret }
          .method static object Kind() {
            ldtoken Pair
            call class [System.Runtime]System.Type [System.Runtime]System.Type::GetTypeFromHandle(
              valuetype [System.Runtime]System.RuntimeTypeHandle)
            ret } }"#;
    let folder = Folder::with(&[("named.il", source)]);
    for (root, has_statics) in runtimes().iter().zip([false, true, true]) {
        let all = methods(&mut dump(&folder, root, "named.il"));
        let said_of = |name: &str| {
            let method =
                all.iter().find(|it| title(it).contains(&format!("Uses:{name}("))).unwrap();
            let readings = instructions(method).iter().filter_map(|it| it["reading"].as_str());
            let findings = method["findings"].as_array().unwrap().iter().map(text);
            readings.chain(findings).collect::<Vec<_>>().join("\n")
        };
        let expected = [
            ("CallsWord", "= \"inner\"", true),
            ("Kind", "= typeof(Pair)", true),
            ("CallsCount", "= Late.count", has_statics),
            ("CallsCount", "static constructor of Late", has_statics),
            ("CallsName", "= Late.name", has_statics),
            ("Second", "= Late.pair.second", has_statics),
            ("CallsCount", "before", false),
            ("Mine", "before", false),
        ];
        for (name, words, is_said) in expected {
            let said = said_of(name);
            assert_eq!(said.contains(words), is_said, "{}: {words}\n{said}", root.display());
        }
    }
}

#[test]
#[ignore = "needs JITVIEW_RUNTIMES"]
fn the_framework_itself_is_compiled_at_any_instance() {
    let folder = Folder::with(&[]);
    for root in runtimes() {
        let framework = framework_of(&root);
        let linq = methods(
            dump(&folder, &root, framework.join("System.Linq.dll"))
                .args(["-m", "Enumerable:Range"]),
        );
        assert!(title(&linq[0]).contains("Enumerable:Range(int,int)"));
        // The runtime has compiled some of these for itself, at other instances too.
        let patterns = "Dictionary<string,int>:Initialize Span<char>:Clear List<string>:get_Count";
        let core = framework.join("System.Private.CoreLib.dll");
        let shown = methods(dump(&folder, &root, core).args(["-m", patterns, "--opt", "min"]));
        assert_eq!(shown.len(), 3);
        for instance in ["[System.__Canon,int]:Initialize", "List`1[System.__Canon]:get_Count"] {
            assert!(shown.iter().any(|it| title(it).contains(instance)), "{instance}");
        }
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs JITVIEW_RUNTIMES"]
fn the_runtime_that_is_named_is_the_one_that_compiled() {
    let folder = Folder::with(&[("a.il", ".method static bool F(bool it) { ldarg.0 ret }")]);
    let [eight, nine, ten] = &runtimes()[..] else { panic!("three runtimes are needed") };
    // .NET 8, 9, and 10 under the name of a preview.
    let root = folder.path("root");
    fs::create_dir_all(root.join(FRAMEWORKS)).unwrap();
    fs::copy(ten.join("dotnet"), root.join("dotnet")).unwrap();
    std::os::unix::fs::symlink(ten.join("host"), root.join("host")).unwrap();
    let version =
        |root: &Path| framework_of(root).file_name().unwrap().to_str().unwrap().to_owned();
    for (runtime, name) in
        [(eight, version(eight)), (nine, version(nine)), (ten, "11.0.0-rc.1".into())]
    {
        let framework = root.join(FRAMEWORKS).join(name);
        fs::create_dir(&framework).unwrap();
        for file in fs::read_dir(framework_of(runtime)).unwrap().flatten() {
            let own = framework.join(file.file_name());
            fs::hard_link(file.path(), &own)
                .or_else(|_| fs::copy(file.path(), own).map(drop))
                .unwrap();
        }
    }
    // Only .NET 9 spells `bool` so.
    for (variable, value, named, spelling) in [
        ("DOTNET_ROLL_FORWARD", "Minor", version(nine), "F(ubyte)"),
        ("DOTNET_ROLL_FORWARD_TO_PRERELEASE", "1", "11.0.0-rc.1".into(), "F(bool)"),
    ] {
        let shown = stdout_of(dump(&folder, &root, "a.il").env(variable, value));
        assert!(shown.contains(&format!("RyuJIT of .NET {named}")), "{shown}");
        let title = shown.lines().find(|it| it.contains("Assembly listing")).unwrap();
        assert!(title.contains(spelling), "{shown}");
    }
}

#[cfg(unix)]
mod with_a_host_that_hangs {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::ExitStatusExt;
    use std::time::Duration;

    use super::*;
    use crate::terminal::{self, Terminal};

    /// An input, and an installation whose `dotnet` notes its process id and never answers.
    fn folder() -> Folder {
        let folder = Folder::with(&[("a.il", ".method static void F() { ret }")]);
        let framework = folder.path(FRAMEWORKS).join("10.0.0");
        fs::create_dir_all(&framework).unwrap();
        fs::create_dir(folder.path("temp")).unwrap();
        fs::write(framework.join("System.Private.CoreLib.dll"), "").unwrap();
        let script = format!("#!/bin/sh\necho $$ > {:?}\nexec sleep 600\n", folder.path("pid"));
        fs::write(folder.path("dotnet"), script).unwrap();
        fs::set_permissions(folder.path("dotnet"), fs::Permissions::from_mode(0o755)).unwrap();
        folder
    }

    fn wait_for_host(folder: &Folder) -> String {
        for _ in 0..6000 {
            match fs::read_to_string(folder.path("pid")) {
                Ok(pid) if pid.ends_with('\n') => return pid.trim().into(),
                _ => std::thread::sleep(Duration::from_millis(10)),
            }
        }
        panic!("the host was not started");
    }

    /// Whether there was such a process.
    fn signal(name: &str, pid: &str) -> bool {
        run(Command::new("sh").args(["-c", &format!("kill -{name} {pid}")])).status == Some(0)
    }

    #[test]
    fn a_signal_to_a_command_leaves_no_folder_and_no_process() {
        let folder = folder();
        let mut child = dump(&folder, &folder.path(""), "a.il").spawn().unwrap();
        let host = wait_for_host(&folder);
        // A shell's background job ignores SIGINT; the next test sends that.
        signal("TERM", &child.id().to_string());
        assert_eq!(child.wait().unwrap().signal(), Some(15));
        assert_eq!((leftovers(&folder), signal("0", &host)), (0, false));
    }

    #[test]
    fn ctrl_c_and_q_leave_at_once_and_leave_nothing() {
        const CTRL_C: &str = "\x03";
        for (command, key) in [(&["dump"][..], CTRL_C), (&[], CTRL_C), (&[], "q")] {
            let folder = folder();
            let arguments = [command, &["a.il", "--compiler", "ryujit"]].concat();
            let mut command = terminal::jitview(&folder.path(""), &arguments);
            command.env("DOTNET_ROOT", folder.path(""));
            command.env("TMPDIR", folder.path("temp"));
            let mut terminal = Terminal::start(command, 100, 30);
            let host = wait_for_host(&folder);
            terminal.press(key).child.wait().unwrap();
            assert!(!terminal.settle().text().contains("no answer"));
            assert_eq!((leftovers(&folder), signal("0", &host)), (0, false), "{arguments:?}");
        }
    }

    #[test]
    fn a_temporary_folder_that_cannot_be_written_is_named() {
        let folder = folder();
        let outcome = run(dump(&folder, &folder.path(""), "a.il").env("TMPDIR", "a.il"));
        assert!(
            outcome.stderr.contains("cannot write to the temporary folder a.il"),
            "{outcome:?}"
        );
    }
}
