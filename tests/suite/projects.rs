//! Projects and solutions, built by a real SDK with no package feed.

use std::fs;
use std::io::Write;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{Folder, dotnet, files_under, run, stdout_of};
#[cfg(unix)]
use crate::terminal::{self, Terminal};

const SHARED_PROPERTIES: &str = "<Project><PropertyGroup>
    <TargetFramework>net10.0</TargetFramework><ImplicitUsings>enable</ImplicitUsings>
    <DefineConstants Condition=\"'$(Configuration)' == 'Release'\">$(DefineConstants);STEEP</DefineConstants>
    </PropertyGroup></Project>";
const APP: &str = r#"<Project Sdk="Microsoft.NET.Sdk">
    <PropertyGroup><OutputType>Exe</OutputType></PropertyGroup>
    <ItemGroup><ProjectReference Include="../Rates/Rates.csproj" /></ItemGroup></Project>"#;
const LIBRARY: &str = r#"<Project Sdk="Microsoft.NET.Sdk">
    <ItemGroup><PackageReference Include="Coins" Version="1.0.0" /></ItemGroup></Project>"#;
const PROGRAM: &str = r#"using System.Text.RegularExpressions;
return Shop.Price(1);
static partial class Shop {
    public static int Price(int count) {
        // CHECK-NOT: call
        return Rates.Scale(count);
    }
    [GeneratedRegex("a+b")] public static partial Regex Code();
}"#;
const RATES: &str = "public static class Rates {
    public static int Scale(int count) {
        // CHECK: ret
#if STEEP
        return Coins.Round(count * 37);
#else
        return count;
#endif
    }
}";
const COINS: &str = ".assembly Coins {} .assembly extern System.Runtime { .ver 10:0:0:0 .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) }
    .class public Coins extends [System.Runtime]System.Object {
        .method public static int32 Round(int32 a) { ldarg.0 ldc.i4 91 xor ret } }";

/// A program, and a library that uses a package from a folder.
fn solution() -> Folder {
    let folder = Folder::with(&[
        (
            "shop/All.slnx",
            r#"<Solution><Project Path="Rates/Rates.csproj" /><Project Path="App/App.csproj" /></Solution>"#,
        ),
        ("shop/Directory.Build.props", SHARED_PROPERTIES),
        ("shop/App/App.csproj", APP),
        ("shop/App/Program.cs", PROGRAM),
        ("shop/Rates/Rates.csproj", LIBRARY),
        ("shop/Rates/Rates.cs", RATES),
        (
            "nuget.config",
            r#"<configuration><config><add key="globalPackagesFolder" value="packages" /></config>
            <packageSources><clear /><add key="here" value="feed" /></packageSources></configuration>"#,
        ),
        ("Coins.il", COINS),
    ]);
    stdout_of(folder.jitview().args(["assemble", "Coins.il", "-o", "Coins.dll"]));
    let description = "<package><metadata><id>Coins</id><version>1.0.0</version>\
        <authors>-</authors><description>-</description></metadata></package>";
    let library = fs::read(folder.path("Coins.dll")).unwrap();
    fs::create_dir(folder.path("feed")).unwrap();
    let mut package =
        ZipWriter::new(fs::File::create(folder.path("feed/Coins.1.0.0.nupkg")).unwrap());
    for (name, content) in
        [("Coins.nuspec", description.as_bytes()), ("lib/net10.0/Coins.dll", &library)]
    {
        package.start_file(name, SimpleFileOptions::default()).unwrap();
        package.write_all(content).unwrap();
    }
    package.finish().unwrap();
    folder
}

/// One test, since each first build takes seconds.
#[test]
#[cfg(unix)]
#[ignore = "needs .NET"]
fn a_solution_follows_its_saves_and_is_built_as_dotnet_builds_it() {
    let folder = solution();
    let save = |name: &str, text: &str| fs::write(folder.path("shop").join(name), text).unwrap();
    let mut command = terminal::jitview(&folder.path(""), &["shop", "-m", "Program.cs:6"]);
    command.env("JITVIEW_CACHE", folder.path(".cache"));
    let mut inspector = Terminal::start(command, 200, 50);
    inspector.wait_for("(count * 37) ^ 0x5B").wait_for("RyuJIT");

    save("Rates/Rates.cs", &RATES.replace("37", "41"));
    inspector.wait_for("(count * 41) ^ 0x5B");
    save("Rates/Rates.cs", &RATES.replace("37", "steepness"));
    inspector.wait_for("Rates.cs:5:36: error").wait_for("last good view");
    assert!(inspector.text().contains("(count * 41) ^ 0x5B"), "{}", inspector.text());
    save("Rates/Rates.cs", &RATES.replace("37", "43").replace("Scale", "Times"));
    inspector.wait_for("Program.cs:6:22: error");
    save("App/Program.cs", &PROGRAM.replace("Scale", "Times"));
    inspector.wait_for("(count * 43) ^ 0x5B");
    save("Rates/Rates.cs", &RATES.replace("37", "Table.Factor").replace("Scale", "Times"));
    inspector.wait_for("Rates.cs:5:36: error");
    fs::create_dir(folder.path("shop/Rates/Data")).unwrap();
    save("Rates/Data/Table.cs", "static class Table { public const int Factor = 53; }");
    inspector.wait_for("restoring").wait_for("(count * 53) ^ 0x5B");
    save("Rates/Data/Table.cs", "static class Table { public const int Factor = 59; }");
    inspector.wait_for("(count * 59) ^ 0x5B");
    drop(inspector);

    for usual in ["App/obj", "App/bin", "Rates/obj", "Rates/bin"] {
        assert!(!folder.path("shop").join(usual).exists(), "{usual}");
    }
    let build = ["build", "shop", "-c", "Release", "-nodeReuse:false", "-p:RunAnalyzers=false"];
    stdout_of(dotnet().current_dir(folder.path("")).args(build));
    let theirs = folder.path("shop/App/bin/Release/net10.0");
    let ours = files_under(&folder.path(".cache"), "dll");
    for name in ["App.dll", "Rates.dll"] {
        let copies: Vec<_> = ours.iter().filter(|it| it.ends_with(format!("bin/{name}"))).collect();
        let expected = fs::read(theirs.join(name)).unwrap();
        assert!(
            !copies.is_empty() && copies.iter().all(|it| fs::read(it).unwrap() == expected),
            "{name}"
        );
    }

    let summary = stdout_of(folder.jitview().args(["check", "shop/All.slnx"]));
    assert!(
        summary.contains("2 disassembly checks passed") && summary.contains("RyuJIT"),
        "{summary}"
    );
    save("Rates/Rates.cs", &RATES.replace("37", "47").replace("Scale", "Times"));
    let outcome =
        run(folder.jitview().arg("diff").arg(theirs.join("App.dll")).args(["shop", "-m", "Price"]));
    let has_line =
        |mark, end| outcome.stdout.lines().any(|it| it.starts_with(mark) && it.ends_with(end));
    assert!(outcome.status == Some(1) && has_line('-', "59") && has_line('+', "47"), "{outcome:?}");
}

#[test]
#[ignore = "needs .NET"]
fn a_failed_restore_says_what_to_run() {
    let folder = solution();
    fs::remove_file(folder.path("feed/Coins.1.0.0.nupkg")).unwrap();
    let outcome = run(folder.jitview().args(["list", "shop/Rates"]));
    for part in ["Unable to find package Coins", "run `dotnet restore shop/Rates/Rates.csproj`"] {
        assert!(outcome.status == Some(1) && outcome.stderr.contains(part), "{outcome:?}");
    }
}

#[test]
#[ignore = "needs there to be no SDK in the system's usual folders"]
fn without_an_sdk_the_message_says_so() {
    let folder = Folder::with(&[("App.csproj", APP)]);
    let nowhere = ["DOTNET_ROOT", "PATH", "HOME"].map(|it| (it, folder.path("nowhere")));
    let outcome = run(folder.jitview().args(["dump", "."]).envs(nowhere));
    assert!(outcome.stderr.contains("App.csproj: building needs a .NET SDK"), "{outcome:?}");
}

#[test]
fn a_folder_needs_just_one_project() {
    let folder = Folder::with(&[("src/A/A.csproj", ""), ("src/B/B.fsproj", ""), ("docs/a.il", "")]);
    let errors = |input| run(folder.jitview().args(["list", input])).stderr;
    let several = errors(".");
    assert!(several.contains("2 projects") && several.contains("B.fsproj"), "{several}");
    assert!(errors("docs").contains("docs: this folder has no project or solution"));
    let outcome = run(folder.jitview().args(["list", "docs/a.il", "-c", "Debug"]));
    assert!(outcome.stderr.contains("-c and -f are only for a project"), "{outcome:?}");
    assert!(errors("Gone.csproj").starts_with("error: Gone.csproj: "));
}
