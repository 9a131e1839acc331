//! The commands that look at an input, and their exit statuses.

use std::fs::{self, File};
use std::io::Read;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Folder, in_checkout, jitview, run, stdout_of};

const PROGRAM: &str = ".class public abstract C {
    .method public static int32 Add(int32 a, int32 b) {
        ldarg.0
        ldarg.1
        add //! the sum
        ret
    }
    .method public abstract virtual instance void Later() {}
}
";
const INVALID: &str = ".method static int32 Bad() {\n  add\n  ret\n}\n";

#[test]
fn list_has_every_method_and_dump_only_those_with_a_body() {
    let folder = Folder::with(&[("a.il", PROGRAM)]);
    assert_eq!(
        stdout_of(folder.jitview().args(["list", "a.il"])),
        "C:Add(int,int):int\nC:Later():this\n"
    );
    let dump = stdout_of(folder.jitview().args(["dump", "a.il"]));
    assert!(
        dump.contains("; Assembly listing for method C:Add(int,int):int")
            && !dump.contains("Later")
    );
    assert_eq!(stdout_of(folder.jitview().arg("a.il")), dump, "without a terminal it is a dump");
}

#[test]
fn json_links_instructions_to_nodes_and_il() {
    let folder = Folder::with(&[("a.il", PROGRAM)]);
    let text =
        stdout_of(folder.jitview().args(["dump", "a.il", "--format", "json", "--target", "x64"]));
    let document: Value = serde_json::from_str(&text).unwrap();
    let method = &document["methods"][0];
    assert_eq!(
        json!([document["schema"], method["compiler"], method["target"], method["opt"]]),
        json!([1, "builtin", "x64", "full"])
    );
    assert_eq!(json!([method["il"][0]["offset"], method["il"][0]["text"]]), json!([0, "ldarg.0"]));
    let note = json!({"kind": "user", "text": "the sum"});
    let noted = |list: &str| {
        let has_note = |item: &&Value| item["comments"].as_array().unwrap().contains(&note);
        method[list].as_array().unwrap().iter().find(has_note).unwrap().clone()
    };
    assert_eq!(json!([noted("nodes")["op"], noted("nodes")["il_offset"]]), json!(["ADD", 2]));
    assert_eq!(noted("instructions")["node"], noted("nodes")["id"]);
}

#[test]
fn a_bad_method_costs_only_itself() {
    let folder = Folder::with(&[("a.il", &format!("{INVALID}{PROGRAM}"))]);
    let dump = run(folder.jitview().args(["dump", "a.il", "--format", "json"]));
    assert_eq!(dump.status, Some(1));
    assert!(dump.stderr.starts_with("a.il:2:3: error: stack underflow"), "{}", dump.stderr);
    let methods = &serde_json::from_str::<Value>(&dump.stdout).unwrap()["methods"];
    assert!(methods[0]["error"].is_string() && methods[0]["instructions"] == json!([]));
    assert!(methods[1].get("error").is_none() && methods[1]["instructions"] != json!([]));
    let status = |arguments: &[&str]| run(folder.jitview().args(arguments)).status;
    assert_eq!(status(&["dump", "a.il", "-m", "Add"]), Some(0));
    assert_eq!(status(&["list", "a.il"]), Some(0));
    assert_eq!(status(&["check", "a.il"]), Some(1));
}

#[test]
fn a_dump_that_threads_share_keeps_its_order_and_its_errors() {
    let method = |index| {
        let body = if index % 100 == 7 { "pop" } else { "nop" };
        format!(".method static void M{index}() {{ {body} ret }}\n")
    };
    let folder = Folder::with(&[("many.il", &(0..333).map(method).collect::<String>())]);
    let outcome = run(folder.jitview().args(["dump", "many.il", "--format", "json"]));
    let dump: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let names = dump["methods"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap());
    assert!(names.eq((0..333).map(|index| format!("<Module>:M{index}()"))));
    let places = outcome.stderr.match_indices("many.il:").map(|(at, _)| &outcome.stderr[at + 8..]);
    let lines: Vec<_> = places.filter_map(|it| it.split(':').next()).collect();
    assert_eq!((outcome.status, lines), (Some(1), vec!["8", "108", "208", "308"]));
}

#[test]
fn a_wrong_call_exits_with_2_and_a_fault_in_the_input_with_1() {
    let folder = Folder::with(&[
        ("a.il", PROGRAM),
        ("empty.il", ""),
        ("cut.dll", "MZ\u{90}"),
        ("native.so", "\x7FELF"),
    ]);
    for (arguments, status, message) in [
        ("dump a.il --target mips", 2, "possible values: x64, arm64"),
        ("dump", 2, "<FILE>"),
        ("dump missing.il", 1, "missing.il: "),
        ("dump a.il -r missing.dll", 1, "missing.dll: "),
        ("dump a.il -m Ad", 1, "nearest: C:Add(int,int):int"),
        ("dump a.il -m Later", 1, "has no IL body"),
        ("list empty.il", 1, "empty.il:1:1: error: there is no IL here"),
        ("list cut.dll", 1, "cut short"),
        ("list native.so", 1, "a native file"),
    ] {
        let outcome = run(folder.jitview().args(arguments.split(' ')));
        assert!(
            outcome.status == Some(status) && outcome.stderr.contains(message),
            "{arguments}: {outcome:?}"
        );
    }
}

#[test]
fn every_encoding_and_standard_input_give_the_same_listing() {
    let folder = Folder::with(&[("a.il", PROGRAM)]);
    let expected = stdout_of(folder.jitview().args(["dump", "a.il"]));
    let from_the_web =
        format!("```il\r\n{}```", PROGRAM.replace("    ", "\u{A0}\u{A0}").replace('\n', "\r\n"));
    let marked = format!("\u{FEFF}{from_the_web}");
    for text in [from_the_web, marked.clone()] {
        let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
        for bytes in [text.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            fs::write(folder.path("a.il"), bytes).unwrap();
            assert_eq!(stdout_of(folder.jitview().args(["dump", "a.il"])), expected);
            let input = File::open(folder.path("a.il")).unwrap();
            assert_eq!(stdout_of(jitview().args(["dump", "-"]).stdin(input)), expected);
        }
    }
}

#[test]
fn control_characters_appear_as_escapes() {
    let folder = Folder::with(&[(
        "a.il",
        ".method static string 'F\\033[2J'() { ldstr \"\\007\" //! \x1b[31m\n ret \x1b }",
    )]);
    fs::write(
        folder.path("b.il"),
        fs::read_to_string(folder.path("a.il")).unwrap().replace("ret \x1b", "ret"),
    )
    .unwrap();
    for arguments in [["list", "b.il"], ["dump", "b.il"], ["dump", "a.il"]] {
        let outcome = run(folder.jitview().args(arguments));
        let printed = outcome.stdout + &outcome.stderr;
        assert!(
            printed.contains(r"F\u{1b}[2J") && !printed.contains(['\x1b', '\x07']),
            "{printed}"
        );
    }
}

#[test]
fn a_name_stays_text_in_a_stack_trace_and_in_every_format() {
    const NAME: &str = "F\x1b[2J\u{9b}\u{202e}\x7f<script>";
    let quoted = NAME.replace('\x1b', "\\033");
    let text = format!(
        ".class '{quoted}' extends [System.Runtime]System.Exception {{
             .method void .ctor() {{ ret }}
             .method static void '{quoted}'() {{
                 .entrypoint newobj instance void '{quoted}'::.ctor() throw }} }}"
    );
    let folder = Folder::with(&[("a.il", &text), ("b.il", ".method static void G() { ret }")]);
    for line in [
        "run a.il",
        "dump a.il --format json",
        "dump a.il --format html",
        "dump a.il --format markdown",
        "diff b.il a.il --format json",
    ] {
        let outcome = run(folder.jitview().args(line.split(' ')));
        let printed = outcome.stdout + &outcome.stderr;
        assert!(printed.contains("[2J"), "{line}: {printed}");
        assert!(!printed.contains(['\x1b', '\u{9b}', '\u{202e}', '\x7f']), "{line}: {printed}");
        assert!(!line.ends_with("html") || !printed.contains("}<script>"), "{printed}");
    }
    let json = stdout_of(folder.jitview().args(["dump", "a.il", "--format", "json"]));
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["methods"][1]["name"], format!("{NAME}:{NAME}()"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let methods: String =
        (0..3000).map(|n| format!(".method static void F{n}() {{ ret }}\n")).collect();
    let folder = Folder::with(&[("a.il", &methods)]);
    let mut child = folder
        .jitview()
        .args(["dump", "a.il"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn assemble_spares_its_input_and_the_last_good_output() {
    let program = ".method static void Main() { .entrypoint ret }";
    let folder = Folder::with(&[
        ("a.il", program),
        ("bad.il", ".method static void F() { bogus }"),
        ("b.runtimeconfig.json", "mine"),
    ]);
    let assemble =
        |input, output| run(folder.jitview().args(["assemble", input, "-o", output])).status;
    let read = |name| fs::read(folder.path(name)).unwrap();
    assert_eq!([assemble("a.il", "a.dll"), assemble("a.il", "b.dll")], [Some(0); 2]);
    assert_eq!([assemble("a.il", "./a.il"), assemble("bad.il", "a.dll")], [Some(1); 2]);
    assert_eq!(
        (read("a.il"), read("a.dll"), read("b.runtimeconfig.json")),
        (program.into(), read("b.dll"), "mine".into())
    );
    assert!(
        serde_json::from_slice::<Value>(&read("a.runtimeconfig.json")).unwrap()["runtimeOptions"]
            .is_object()
    );
    assert_eq!(stdout_of(folder.jitview().args(["list", "a.dll"])), "<Module>:Main()\n");
}

#[test]
fn a_value_type_is_found_beside_the_input_by_reference_or_through_a_forwarder() {
    let folder = Folder::with(&[
        ("geo.il", ".assembly Geo {} .class public value Point { .field public int64 x }"),
        ("old.il", ".assembly Old {} .class extern forwarder Point { .assembly extern Geo }"),
        ("a.il", ".method static int32 F() { sizeof [Old]Point ret }"),
    ]);
    let assemble =
        |input, output| stdout_of(folder.jitview().args(["assemble", input, "-o", output]));
    let missing = run(folder.jitview().args(["dump", "a.il"]));
    assert!(
        missing.status == Some(1) && missing.stderr.contains("pass Old.dll with -r"),
        "{missing:?}"
    );
    assemble("old.il", "Old.dll");
    assemble("geo.il", "elsewhere.dll");
    stdout_of(folder.jitview().args(["dump", "a.il", "-r", "elsewhere.dll"]));
    assemble("geo.il", "Geo.dll");
    stdout_of(folder.jitview().args(["dump", "a.il"]));
}

#[test]
fn survey_counts_each_outcome() {
    let unresolved = ".method static void Calls() { call void [Other]Lib::F() ret }";
    let folder = Folder::with(&[("a.il", PROGRAM), ("b.il", &format!("{INVALID}{unresolved}"))]);
    let outcome = run(folder.jitview().args(["survey", "a.il", "b.il", "--format", "json"]));
    let tally: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(
        json!([tally["schema"], tally["methods"], tally["compiled"], tally["unresolved"]]),
        json!([1, 3, 1, 1])
    );
    assert_eq!(tally["failures"].as_object().unwrap().values().collect::<Vec<_>>(), [1]);
    assert_eq!(outcome.status, Some(1));
}

#[test]
fn disassembly_checks_pass_fail_and_cannot_be_misplaced() {
    let with = |checks: &str| PROGRAM.replace("ldarg.0", &format!("{checks}\nldarg.0"));
    let folder = Folder::with(&[
        (
            "pass.il",
            &with("// X64: {{lea|add}}\n// X64-NOT: call\n// ARM64: nonsense\n// CHECK: ret"),
        ),
        ("fail.il", &with("// X64: retn")),
        ("stray.il", &format!("// X64: ret\n{PROGRAM}")),
    ]);
    let check =
        |file| run(folder.jitview().args(["check", file, "--target", "x64", "--os", "linux"]));
    let summary = "checked 1 method: 0 errors, 0 warnings; 3 disassembly checks passed on x64; 1 check skipped";
    assert!(check("pass.il").stdout.starts_with(summary), "{:?}", check("pass.il"));
    let failure = check("fail.il");
    assert!(
        failure.stderr.starts_with("fail.il:3:12: error: `retn` is not in the code"),
        "{failure:?}"
    );
    assert!(failure.status == Some(1) && failure.stderr.contains("the nearest line is: ret\n"));
    assert!(check("stray.il").stderr.contains("not inside a method"));
}

#[test]
fn completions_and_the_manual_cover_every_command_and_nothing_hidden() {
    let help = stdout_of(jitview().arg("--help"));
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let listed = listed.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with("   "));
    let commands: Vec<_> = listed.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"dump"), "{help}");
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = stdout_of(jitview().args(["completions", shell]));
        assert!(commands.iter().all(|command| script.contains(command)), "{shell}");
        assert!(script.contains("engine") && !script.contains("debug-child"), "{shell}");
    }
    let manual = stdout_of(jitview().arg("man"));
    for command in commands.iter().filter(|&&command| command != "help") {
        assert!(manual.contains(&format!(".SS {command}\n")), "{command}");
    }
    assert!(manual.contains(r"\-\-engine") && manual.contains("with your rights"));
}

#[test]
fn the_demo_has_every_sample() {
    let all = stdout_of(jitview().arg("demo"));
    for sample in crate::support::files_under(&in_checkout("samples"), "il") {
        let alone = stdout_of(jitview().arg("demo").arg(sample.file_stem().unwrap()));
        assert_eq!(alone, stdout_of(jitview().arg("dump").arg(&sample)));
        assert!(all.contains(alone.lines().next().unwrap()), "{}", sample.display());
    }
}
