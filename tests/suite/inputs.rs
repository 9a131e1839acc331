//! What opening makes of C#, of assemblies and their references, and of text as people save it.

use std::fs;

use crate::support::{Folder, dotnet_root, in_checkout, run, stdout_of};
use crate::terminal::{self, Terminal};

const ANSWER: &str = ".method static int32 Main() { .entrypoint ldc.i4 100 ret }";
const GAUGE: &str = ".assembly Gauge {} .class public sealed Dial extends System.ValueType { .field public int64 A .field public int64 B }";
const READER: &str =
    ".assembly Reader {} .method static int32 Size() { sizeof valuetype [Gauge]Dial ret }";

fn assemble(folder: &Folder, text: &str, output: &str) {
    fs::write(folder.path("source.il"), text).unwrap();
    fs::create_dir_all(folder.path(output).parent().unwrap()).unwrap();
    stdout_of(folder.jitview().args(["assemble", "source.il", "-o", output]));
}

#[test]
fn base_needs_no_extends_and_an_attribute_may_be_spelt_as_bytes() {
    let base = ".class Bell { .method specialname instance void .ctor() { ldarg.0 call instance void .base::.ctor() ret }
        .method static int32 Main() { .entrypoint newobj instance void Bell::.ctor() pop ldc.i4 100 ret } }";
    let folder = Folder::with(&[("base.il", base)]);
    assert_eq!(run(folder.jitview().args(["run", "base.il"])).status, Some(100));
    let marked = |value| {
        let attribute = "instance void System.CLSCompliantAttribute::.ctor(bool)";
        assemble(
            &folder,
            &format!(".assembly a {{ .custom {attribute} = {value} }} {ANSWER}"),
            "a.dll",
        );
        fs::read(folder.path("a.dll")).unwrap()
    };
    assert!(marked("{ bytearray(01) }") == marked("( 01 00 01 00 00 )"));
    assert_eq!(run(folder.jitview().args(["run", "a.dll"])).status, Some(100));
}

#[test]
fn bytes_that_are_not_utf8_are_warned_of_at_their_place() {
    let folder = Folder::with(&[("outer.il", "#include \"a.il\"")]);
    fs::write(folder.path("a.il"), [ANSWER.as_bytes(), b"\r\n// gr\xFCn"].concat()).unwrap();
    let warning = ":2:6: warning: the file is not UTF-8 here";
    for (input, name) in [("a.il", "a.il"), ("outer.il", "a.il"), ("-", "stdin")] {
        let piped = fs::File::open(folder.path("a.il")).unwrap();
        let outcome = run(folder.jitview().args(["run", input]).stdin(piped));
        assert_eq!(outcome.status, Some(100));
        assert!(outcome.stderr.starts_with(&format!("{name}{warning}")), "{outcome:?}");
    }
    let unmarked: Vec<_> = ANSWER.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(folder.path("a.il"), unmarked).unwrap();
    for input in ["a.il", "outer.il"] {
        let outcome = run(folder.jitview().args(["list", input]));
        assert!(outcome.stderr.contains("UTF-16 with a byte-order mark"), "{outcome:?}");
    }
}

#[test]
fn a_debug_build_and_a_reference_assembly_say_so() {
    let header = |attribute: &str| {
        let text = format!(".assembly a {{ .custom instance void {attribute} }} {ANSWER}");
        stdout_of(
            Folder::with(&[("a.il", &text)]).jitview().args(["dump", "a.il", "--show", "asm"]),
        )
    };
    let debuggable = |modes| {
        format!(
            "System.Diagnostics.DebuggableAttribute::.ctor(int32) = (01 00 {modes} 00 00 00 00)"
        )
    };
    assert!(header(&debuggable("07 01")).contains("Debug build: .NET will not optimise it"));
    assert!(!header(&debuggable("02 00")).contains("Debug build"));
    let reference = "System.Runtime.CompilerServices.ReferenceAssemblyAttribute::.ctor()";
    assert!(header(reference).contains("reference assembly: its bodies are placeholders"));
}

#[test]
fn a_package_is_found_through_deps_json() {
    let dependencies = r#"{"targets": {"any": {"Gauge/2.1.0": {"runtime": {"lib/net8.0/Gauge.dll": {}}}}},
        "libraries": {"Gauge/2.1.0": {"type": "package", "path": "gauge/2.1.0"}}}"#;
    let folder = Folder::with(&[("bin/Reader.deps.json", dependencies)]);
    assemble(&folder, GAUGE, "packages/gauge/2.1.0/lib/net8.0/Gauge.dll");
    assemble(&folder, READER, "bin/Reader.dll");
    let size = |packages| {
        let arguments = ["run", "bin/Reader.dll", "-m", "Size"];
        run(folder.jitview().args(arguments).env("NUGET_PACKAGES", folder.path(packages))).stdout
    };
    assert_eq!([size("packages"), size("elsewhere")], ["16\n", ""]);
}

#[test]
fn types_in_patterns_are_spelt_as_in_csharp_and_a_line_chooses_its_method() {
    let text = ".class sealed Town.Pin extends System.ValueType { .field int32 X }
        .class Town.Index`1<T> {
            .class nested public Leaf<T> { .method instance !T Read(!T) { ldarg.1 ret } } }
        .class Town.Seek {
            .method static void Near(valuetype Town.Pin) { ret }
            .method static void Near(object) {
                ret }
            .method static void Near(class Town.Index`1<string>, int32&, int64[]) { ret } }";
    let folder = Folder::with(&[("a.il", text)]);
    for (pattern, expected) in [
        ("Index<long>+Leaf:Read", "Town.Index`1+Leaf[long]:Read(long):long:this"),
        ("Town.Index<Pin>.Leaf.Read", "Town.Index`1+Leaf[Town.Pin]:Read(Town.Pin):Town.Pin:this"),
        ("Index<int>.Leaf", "Town.Index`1+Leaf[int]:Read(int):int:this"),
        ("Near(Pin)", "Town.Seek:Near(Town.Pin)"),
        ("Near(object thing)", "Town.Seek:Near(System.Object)"),
        ("a.il:7", "Town.Seek:Near(System.Object)"),
        (
            "Near(Index<string?>, out int n, long[])",
            "Town.Seek:Near(Town.Index`1[System.String],byref,long[])",
        ),
    ] {
        let found = stdout_of(folder.jitview().args(["list", "a.il", "-m", pattern]));
        assert_eq!(found.trim_end(), expected, "{pattern}");
    }
    for pattern in ["Near(in)", "Near(Pi)", "Near(Index<int>, ref int, long[])", "a.il:1", "b.il:7"]
    {
        assert_eq!(
            run(folder.jitview().args(["list", "a.il", "-m", pattern])).status,
            Some(1),
            "{pattern}"
        );
    }
}

#[test]
fn an_app_host_points_to_its_assembly() {
    let folder = Folder::with(&[("Shop.Api", "\x7FELF"), ("Shop.dll", ""), ("Shop.Api.dll", "")]);
    let outcome = run(folder.jitview().args(["list", "Shop.Api"]));
    assert!(outcome.stderr.contains("open Shop.Api.dll"), "{outcome:?}");
    fs::write(folder.path("Shop.Api.exe"), native_library(&folder)).unwrap();
    let outcome = run(folder.jitview().args(["list", "Shop.Api.exe"]));
    assert!(outcome.stderr.contains("open Shop.Api.dll"), "{outcome:?}");
}

/// A PE file with no CLI header.
fn native_library(folder: &Folder) -> Vec<u8> {
    assemble(folder, ANSWER, "made/managed.dll");
    let mut bytes = fs::read(folder.path("made/managed.dll")).unwrap();
    let optional_header = usize::from(bytes[0x3C]) + 24;
    let directories = optional_header + if bytes[optional_header + 1] == 1 { 96 } else { 112 };
    bytes[directories + 14 * 8..][..8].fill(0);
    bytes
}

#[test]
#[ignore = "needs .NET"]
fn a_lone_file_gets_the_sdks_symbols_its_generators_and_its_directives() {
    let program = r#"#:property CheckForOverflowUnderflow=true
#:package Gauge@2.1.0
using System.Runtime.InteropServices;
#if NET8_0_OR_GREATER && NETCOREAPP3_1_OR_GREATER && !NET99_0_OR_GREATER
try { Console.WriteLine(Twice(int.MaxValue)); } catch (OverflowException) { Console.WriteLine(Os.abs(-4)); }
#endif
static int Twice(int n) => n + n;
static partial class Os {
    [LibraryImport("libc")] public static partial int abs(int n);
    [System.Text.RegularExpressions.GeneratedRegex("x+")] private static partial System.Text.RegularExpressions.Regex Xs();
}"#;
    let folder = Folder::with(&[("a.cs", program)]);
    fs::create_dir(folder.path("libs")).unwrap();
    fs::write(folder.path("libs/native.dll"), native_library(&folder)).unwrap();
    let invariant = ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    let outcome = run(folder.jitview().args(["run", "a.cs", "-r", "libs"]).envs([invariant]));
    assert_eq!(outcome.stdout, "4\n", "{outcome:?}");
    assert!(
        outcome.stderr.starts_with("a.cs:2:1: warning: ") && outcome.stderr.contains("--build")
    );
    assert_eq!(outcome.stderr.matches("warning").count(), 1, "{outcome:?}");
}

#[test]
#[ignore = "needs .NET"]
fn methods_are_found_by_their_names_and_lines_in_csharp() {
    let program = "Console.WriteLine(Cubed(2));
        static int Cubed(int n) => n * n * n;

        file class Purse {
            public int Coins { get; set; }
            public Purse(int coins) { Coins = coins; }
            static int Count(List<int> all) => 0;
            [Obsolete]
            static int Count(
                string text) {
                return text.Count(it =>
                    it > 'a');
            }
        }";
    let folder = Folder::with(&[("a.cs", program)]);
    stdout_of(folder.jitview().args(["assemble", "a.cs", "-o", "a.dll"]));
    for (pattern, expected) in [
        ("Main", ":<Main>$("),
        ("Cubed", "g__Cubed|"),
        ("Main.Cubed(int)", "g__Cubed|"),
        ("Purse.Coins.set", ":set_Coins("),
        ("Purse(int)", ":.ctor(int)"),
        ("Purse:Count(List<int>)", ":Count(System.Collections"),
        ("Count(string)", ":Count(System.String)"),
        ("a.cs:1", ":<Main>$("),
        ("a.cs:2:20", "g__Cubed|"),
        ("a.cs:8", ":Count(System.String)"),
        ("./a.cs:11", ":<Count>b__"),
        ("a.cs:13", ":Count(System.String)"),
    ] {
        let found = stdout_of(folder.jitview().args(["list", "a.dll", "-m", pattern]));
        assert!(found.lines().count() == 1 && found.contains(expected), "{pattern}: {found}");
    }
    for line in [4, 99] {
        let outcome = run(folder.jitview().args(["list", "a.dll", "-m", &format!("a.cs:{line}")]));
        assert!(
            outcome.stderr.contains(&format!("line {line} of a.cs is in no method")),
            "{outcome:?}"
        );
    }
    let listings =
        stdout_of(folder.jitview().args(["dump", "a.dll", "-m", "Main Count", "--show", "asm"]));
    let counts = ["; lambda: ", "; local function: "].map(|it| listings.matches(it).count());
    assert_eq!(counts, [1, 1], "{listings}");
}

/// A runtime with no SDK, which has `Gauge` in ASP.NET Core's framework.
#[cfg(unix)]
fn runtime_alone(folder: &Folder) -> std::path::PathBuf {
    let shared = "shared/Microsoft.NETCore.App";
    let version =
        fs::read_dir(dotnet_root().join(shared)).unwrap().next().unwrap().unwrap().file_name();
    let web = format!("runtime/shared/Microsoft.AspNetCore.App/{}/Gauge.dll", version.display());
    assemble(folder, GAUGE, &web);
    assemble(
        folder,
        ".assembly Gauge {}",
        "runtime/shared/Microsoft.AspNetCore.App/99.0.0/Gauge.dll",
    );
    for part in [shared, "dotnet"] {
        std::os::unix::fs::symlink(dotnet_root().join(part), folder.path("runtime").join(part))
            .unwrap();
    }
    folder.path("runtime")
}

#[test]
#[cfg(unix)]
#[ignore = "needs .NET"]
fn aspnet_cores_framework_is_found_for_both_compilers() {
    let folder = Folder::with(&[]);
    let root = runtime_alone(&folder);
    assemble(&folder, READER, "Reader.dll");
    for compiler in ["builtin", "ryujit"] {
        let arguments = ["dump", "Reader.dll", "--compiler", compiler];
        let code = stdout_of(folder.jitview().args(arguments).env("DOTNET_ROOT", &root));
        assert!(code.contains("return 16"), "{code}");
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs .NET"]
fn an_sdk_is_found_behind_a_wrapper_when_the_root_has_only_a_runtime() {
    use std::os::unix::fs::PermissionsExt;

    let wrapper = format!("#!/bin/sh\nexec '{}/dotnet' \"$@\"\n", dotnet_root().display());
    let folder = Folder::with(&[("shims/dotnet", &wrapper), ("a.cs", "class Found { }")]);
    fs::set_permissions(folder.path("shims/dotnet"), fs::Permissions::from_mode(0o755)).unwrap();
    for root in [runtime_alone(&folder), folder.path("nothing")] {
        let mut command = folder.jitview();
        command.args(["dump", "a.cs"]).env("DOTNET_ROOT", root).env("PATH", folder.path("shims"));
        assert!(stdout_of(&mut command).contains("core library: installed .NET"));
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "needs .NET"]
fn ryujit_keeps_to_an_instruction_set_and_diffable_output_never_changes() {
    let text = r#".class C { .field static string last
        .method static float64 Sum(float64 a, float64 b) { ldarg a ldarg b add ret }
        .method static int32 Guarded(int32 n) { ldstr "x" stsfld string C::last ldarg n localloc ldind.i4 ret } }"#;
    let folder = Folder::with(&[("a.il", text)]);
    let dump = |options: &[&str]| stdout_of(folder.jitview().args(["dump", "a.il"]).args(options));
    let old = dump(&["--isa", "sse4"]);
    assert!(old.contains(" addsd ") && !old.contains("VEX"), "{old}");
    let newer = dump(&["--isa", "avx2"]);
    assert_eq!(newer.contains(" vaddsd "), is_x86_feature_detected!("avx2"), "{newer}");
    assert!(!newer.contains("EVEX"), "{newer}");

    for format in ["text", "json"] {
        let [first, second] =
            [(); 2].map(|()| dump(&["--compiler", "ryujit", "--diffable", "--format", format]));
        assert_eq!(first, second);
        assert!(first.contains("0xD1FFAB1E") && !first.contains("0x7F"), "{first}");
    }
}

#[test]
fn settings_and_themes_are_decoded_as_other_text_is() {
    let folder = Folder::with(&[("a.il", ANSWER)]);
    let start = || Terminal::start(terminal::jitview(&folder.path(""), &["a.il"]), 120, 20);
    let save_wide = |name, text: &str| {
        let units = [0xFEFF].into_iter().chain(text.encode_utf16());
        fs::write(folder.path(name), units.flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    };
    save_wide("settings.toml", "target = 'arm64'\r\ntheme = 'mine.tmTheme'");
    save_wide("mine.tmTheme", &fs::read_to_string(in_checkout("themes/light.tmTheme")).unwrap());
    start().wait_for("w0, #100");
    fs::write(folder.path("mine.tmTheme"), b"<plist>\n\n<!-- gr\xFCn -->").unwrap();
    start().wait_for("mine.tmTheme: line 3: the file is not UTF-8");
    fs::write(folder.path("settings.toml"), b"\n# gr\xFCn").unwrap();
    start().wait_for("settings.toml: line 2: the file is not UTF-8");
}

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "needs .NET"]
fn the_inspector_opens_csharp_with_ryujit_and_leads_to_its_parts() {
    let program = "static class Tools {
        static double Sum(double a, double b) => a + b;
        static T Pick<T>(T[] all) => Array.Find(all, it => it != null);
        static long Use(long[] all) => Pick(all);
    }";
    let folder = Folder::with(&[("tools.cs", program)]);
    let start = || Terminal::start(terminal::jitview(&folder.path(""), &["tools.cs"]), 180, 40);
    let mut inspector = start();
    inspector.wait_for("RyuJIT · x64").press("II").wait_for("up to SSE4").wait_for(" addsd ");
    inspector.press("t").wait_for("built-in compiler · arm64").press("t").wait_for("up to SSE4");
    inspector.press("mtools.cs:4\r").wait_for("› Tools:Use(");
    inspector.press("[").wait_for("› Tools:Pick[int]").press("M");
    inspector.wait_for("lambda, tools.cs:3").wait_for("instance in use");
    inspector.press("long\r").wait_for("› Tools:Pick[long]");
    let listing = stdout_of(folder.jitview().args(["dump", "tools.cs", "-m", "Pick"]));
    assert!(listing.contains("; the input uses Tools:Pick[long](long[]):long;"), "{listing}");
    fs::write(folder.path("settings.toml"), "compiler = 'builtin'").unwrap();
    start().wait_for("built-in compiler (C shows RyuJIT's code)");
}
