//! What `run` says of things that no assembly defines, and that its advice can be followed.

use crate::support::{Folder, dotnet_root, jitview, run, stdout_of};

/// A program that runs these instructions.
fn program(il: &str) -> String {
    format!(
        ".assembly extern System.Runtime {{}} .assembly extern Lib {{}} .assembly a {{}}
        .method static void Main() {{ .entrypoint {il} ret }}"
    )
}

#[test]
fn each_kind_of_missing_thing_gets_the_advice_that_suits_its_assembly() {
    let uses = [
        "call void [ASSEMBLY]TYPE::Absent()",
        "ldsfld int32 [ASSEMBLY]TYPE::absent pop",
        ".locals init (valuetype [ASSEMBLY]TYPE v) ldloc.0 pop",
    ];
    let on_dotnet = "on .NET itself: jitview assemble a.il -o a.dll && dotnet a.dll\n";
    for (assembly, ty, advice) in [
        ("System.Runtime", "System.Absent", on_dotnet),
        ("System.Runtime", "Microsoft.Win32.Absent", on_dotnet),
        ("Lib", "System.Absent", "Pass Lib.dll with -r.\n"),
    ] {
        for il in uses {
            let il = il.replace("ASSEMBLY", assembly).replace("TYPE", ty);
            let folder = Folder::with(&[("a.il", &program(&il))]);
            let stderr = run(folder.jitview().args(["run", "a.il"])).stderr;
            assert!(stderr.contains(ty) && stderr.contains(advice), "{il}: {stderr}");
        }
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs DOTNET_ROOT"]
fn the_command_that_is_advised_runs_the_program() {
    let source = "Console.WriteLine(new DateTime(2000, 2, 28).AddDays(1).Day);";
    let folder = Folder::with(&[("it's a.cs", source)]);
    let binaries = std::path::Path::new(jitview().get_program()).parent().unwrap().to_owned();
    let path = std::env::join_paths([binaries, dotnet_root()]).unwrap();
    // The first advice makes the assembly that the second is about.
    for input in ["it's a.cs", "it's a.dll"] {
        let stderr = run(folder.jitview().args(["run", input])).stderr;
        let advice = stderr.lines().find_map(|line| line.split_once("on .NET itself: "));
        let mut shell = std::process::Command::new("/bin/sh");
        shell.current_dir(folder.path("")).env("PATH", &path);
        assert_eq!(stdout_of(shell.args(["-c", advice.expect(&stderr).1])), "29\n");
    }
}
