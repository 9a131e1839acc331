//! Driving an installed .NET: what it compiles, that nothing runs, and how it fails.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Folder, check_each, dotnet, files_under, jitview, shared, stdout_of};

fn methods(command: &mut Command) -> Vec<Value> {
    let mut json: Value =
        serde_json::from_str(&stdout_of(command.args(["--format", "json"]))).unwrap();
    serde_json::from_value(json["methods"].take()).unwrap()
}

fn real(file: &Path, arguments: &[&str]) -> Vec<Value> {
    methods(jitview().arg("dump").arg(file).args(["--compiler", "ryujit"]).args(arguments))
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

#[test]
#[ignore = "needs .NET"]
fn looking_runs_no_initializer_and_leaves_nothing_behind() {
    let folder = Folder::with(&[]);
    let marker = folder.path("ran").display().to_string().replace('\\', "/");
    let initializer = format!(
        ".method static specialname rtspecialname void .cctor() {{
            ldstr \"{marker}\" ldstr \"\" call void [System.Runtime]System.IO.File::WriteAllText(string, string) ret }}"
    );
    let library = format!(
        ".assembly Library {{}} {initializer} .class public L {{ .method public static int32 One() {{ ldc.i4.1 ret }} }}"
    );
    let program = format!(
        ".assembly extern Library {{}} .assembly Program {{}} {initializer}
        .class P {{ .field static int32 count  {initializer}
            .method static int32 Main() {{ .entrypoint call int32 [Library]L::One() ldsfld int32 P::count mul ret }} }}"
    );
    for (name, source) in [("Library", library), ("Program", program)] {
        fs::write(folder.path("source.il"), source).unwrap();
        stdout_of(folder.jitview().args(["assemble", "source.il", "-o", &format!("{name}.dll")]));
    }
    fs::create_dir(folder.path("temp")).unwrap();
    let shown = stdout_of(
        folder
            .jitview()
            .args(["dump", "Program.dll", "-m", "Main", "--compiler", "ryujit"])
            .env("TMPDIR", folder.path("temp")),
    );
    assert!(
        shown.contains("inlined L:One") && shown.contains("no static constructor has run"),
        "{shown}"
    );
    assert!(!folder.path("ran").exists());
    assert_eq!(fs::read_dir(folder.path("temp")).unwrap().count(), 0);
    stdout_of(dotnet().arg(folder.path("Program.dll")));
    assert!(folder.path("ran").exists(), "a real run does run the initializers");
}
