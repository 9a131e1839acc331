//! With a real .NET: it runs what we assemble, compiles C# for us, and lends its framework.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{
    Folder, Outcome, check_each, dotnet, dotnet_root, files_under, jitview, run, shared, stdout_of,
};

const CSHARP: &str = "class C {
    static int Sum(int[] values) {
        // X64-NOT: nonsense
        int total = 0;
        foreach (var value in values) total += value;
        return total;
        // X64: ret
    }
    static async Task<int> Later(int x) { await Task.Yield(); return x; }
}
";

pub fn on_dotnet(il: &Path, arguments: &[&str]) -> Outcome {
    let folder = Folder::with(&[]);
    stdout_of(folder.jitview().arg("assemble").arg(il).args(["-o", "program.dll"]));
    run(dotnet().arg(folder.path("program.dll")).args(arguments))
}

fn framework() -> Vec<PathBuf> {
    files_under(&dotnet_root().join("shared/Microsoft.NETCore.App"), "dll")
}

#[test]
#[ignore = "needs JITVIEW_SHARED and .NET"]
fn assembled_programs_print_their_recorded_output() {
    let dialects =
        ["dialects/ikdasm-Cases.il", "dialects/monodis-Cases.il", "programs/Cases.il"].map(shared);
    check_each(&[files_under(&shared("kernels"), "il"), dialects.into()].concat(), |file| {
        let recorded = fs::read_to_string(file.with_extension("out"))
            .or_else(|_| fs::read_to_string(shared("programs/Cases.out")));
        let outcome = on_dotnet(file, &["2"]);
        (outcome.stdout == recorded.unwrap()).then_some(()).ok_or(format!("{outcome:?}"))
    });
}

#[test]
#[ignore = "needs JITVIEW_SHARED and .NET"]
fn assembled_tests_exit_with_100() {
    let sample = files_under(&shared("conformance"), "il").into_iter().step_by(5);
    let files: Vec<_> = sample.chain(files_under(&shared("dialects/reported"), "il")).collect();
    check_each(&files, |file| {
        let outcome = on_dotnet(file, &[]);
        (outcome.status == Some(100)).then_some(()).ok_or(format!("{outcome:?}"))
    });
}

#[test]
#[ignore = "needs .NET"]
fn csharp_shows_its_lines_and_names_and_holds_checks() {
    let folder = Folder::with(&[("a.cs", CSHARP)]);
    let il = stdout_of(folder.jitview().args(["dump", "a.cs", "-m", "Sum Later", "--show", "il"]));
    for expected in
        ["// 4: int total = 0;", "V_0, //total", "The code is in C+<Later>d__1:MoveNext()"]
    {
        assert!(il.contains(expected), "{expected}\n{il}");
    }
    assert!(
        stdout_of(folder.jitview().args(["check", "a.cs", "--target", "x64"]))
            .contains("2 disassembly checks passed")
    );
}

#[test]
#[ignore = "needs .NET"]
fn csharp_may_be_top_level_statements_and_its_errors_show_at_their_lines() {
    let folder = Folder::with(&[
        ("top.cs", "Console.WriteLine(1);"),
        ("bad.cs", "class C {\n  int x = y;\n}"),
    ]);
    assert!(stdout_of(folder.jitview().args(["list", "top.cs"])).starts_with("Program:<Main>$("));
    let outcome = run(folder.jitview().args(["list", "bad.cs"]));
    assert!(
        outcome.status == Some(1) && outcome.stderr.starts_with("bad.cs:2:11: error: "),
        "{outcome:?}"
    );
}

#[test]
#[ignore = "needs .NET"]
fn a_pdb_beside_an_assembly_gives_source_lines_only_while_they_are_true() {
    let folder = Folder::with(&[("a.cs", &format!("using System.Threading.Tasks; {CSHARP}"))]);
    let compiler = files_under(&dotnet_root().join("sdk"), "dll")
        .into_iter()
        .find(|file| file.ends_with("bincore/csc.dll"))
        .unwrap();
    let core =
        framework().into_iter().find(|file| file.ends_with("System.Private.CoreLib.dll")).unwrap();
    let options = ["-noconfig", "-optimize", "-debug:portable", "-target:library", "a.cs"];
    stdout_of(
        dotnet()
            .current_dir(folder.path(""))
            .arg(compiler)
            .args(options)
            .arg(format!("-r:{}", core.display())),
    );
    let il = || stdout_of(folder.jitview().args(["dump", "a.dll", "-m", "Sum", "--show", "il"]));
    assert!(il().contains("// 4: int total = 0;") && il().contains("//total"), "{}", il());
    fs::write(folder.path("a.cs"), format!("\n{CSHARP}")).unwrap();
    assert!(il().contains("// a.cs:4\n"), "{}", il());
}

#[test]
#[ignore = "needs .NET"]
fn il_text_borrows_the_installed_core_only_for_a_method_that_needs_it() {
    let text = ".method static int32 Size() { sizeof [System.Runtime]System.DateTimeOffset ret }";
    let folder = Folder::with(&[("a.il", text)]);
    assert_eq!(run(folder.jitview().args(["dump", "a.il", "--core", "builtin"])).status, Some(1));
    assert!(
        stdout_of(folder.jitview().args(["dump", "a.il", "--target", "x64"])).contains("eax, 16")
    );
}

#[test]
#[ignore = "needs .NET"]
fn the_framework_is_valid_and_nearly_all_of_it_compiles() {
    assert!(
        stdout_of(jitview().arg("check").args(framework())).ends_with(" 0 errors, 0 warnings\n")
    );
    let outcome = run(jitview()
        .args(["survey", "--verify", "--format", "json", "--target", "x64"])
        .args(framework()));
    let tally: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert!(
        tally["compiled"].as_u64().unwrap() * 100 >= tally["methods"].as_u64().unwrap() * 99,
        "{tally}"
    );
    assert!(!outcome.stdout.contains("internal error"), "{tally}");
}
