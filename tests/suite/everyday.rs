//! The C# programs of tests/everyday print what .NET prints, in every engine.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{
    Folder, check_each, dotnet, dotnet_root, files_under, in_checkout, jitview, jitview_under_qemu,
    run, stdout_of,
};

const USINGS: &str = "global using System; global using System.Collections.Generic;
    global using System.IO; global using System.Linq;
    global using System.Threading; global using System.Threading.Tasks;";

const RUNTIME_CONFIG: &str =
    r#"{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"}}}"#;

const ENGINES: [&str; 3] =
    ["--engine interp", "--engine jit --verify --opt min", "--engine jit --verify --opt full"];

#[test]
#[ignore = "needs .NET"]
fn programs_print_what_dotnet_prints() {
    compare_with_dotnet(jitview);
}

#[test]
#[ignore = "needs .NET, qemu and JITVIEW_ARM64"]
fn programs_print_what_dotnet_prints_under_qemu() {
    compare_with_dotnet(jitview_under_qemu);
}

fn compare_with_dotnet(binary: fn() -> Command) {
    let mut compilers = files_under(&dotnet_root().join("sdk"), "dll").into_iter();
    let compiler = compilers.rfind(|file| file.ends_with("bincore/csc.dll")).unwrap();
    let pack = files_under(&dotnet_root().join("packs/Microsoft.NETCore.App.Ref"), "dll");
    let references: Vec<_> = (pack.iter())
        .filter(|file| file.parent().unwrap().ends_with("ref/net10.0"))
        .map(|file| format!("-r:{}", file.display()))
        .collect();

    check_each(&files_under(&in_checkout("tests/everyday"), "cs"), |source| {
        let folder = Folder::with(&[("usings.cs", USINGS)]);
        fs::write(folder.path("a.runtimeconfig.json"), RUNTIME_CONFIG).unwrap();
        let mut compile = dotnet();
        compile.current_dir(folder.path("")).arg(&compiler).args(&references).arg(source);
        let options = ["usings.cs", "-shared", "-noconfig", "-optimize", "-unsafe", "-out:a.dll"];
        let compiled = run(compile.args(options));
        if compiled.status != Some(0) {
            return Err(compiled.stdout);
        }
        let expected = on_dotnet(&folder.path("a.dll"));
        ENGINES.iter().try_for_each(|engine| {
            let outcome =
                run(binary().arg("run").arg(folder.path("a.dll")).args(engine.split(' ')));
            if outcome.status == Some(0) && outcome.stdout == expected {
                return Ok(());
            }
            let differing = expected.lines().zip(outcome.stdout.lines()).find(|(a, b)| a != b);
            Err(format!("{engine}: (.NET, ours) {differing:#?}\n{}", outcome.stderr))
        })
    });
}

/// In the invariant culture, whatever the machine's is.
fn on_dotnet(program: &Path) -> String {
    stdout_of(dotnet().arg(program).env("LC_ALL", "C.UTF-8"))
}
