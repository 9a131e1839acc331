//! What a build for Windows does with that system: native calls, faults, its .NET and recording.
#![cfg(windows)]

use std::fs;

use crate::support::{Folder, dotnet_root, in_checkout, jitview, run, shared, stdout_of};

const NATIVE: &str = r#".assembly extern mscorlib {}
.assembly native {}
.class sealed sequential Point extends [mscorlib]System.ValueType { .field public int32 x .field public int32 y }
.method static pinvokeimpl("msvcrt" cdecl) float64 ldexp(float64, int32) preservesig {}
.method static pinvokeimpl("msvcrt" cdecl) valuetype Point 'div'(int32, int32) preservesig {}
.method static pinvokeimpl("msvcrt" ansi cdecl) int32 sprintf(void*, string, float64, int32, int32, int32) preservesig {}
.method static pinvokeimpl("msvcrt" cdecl) int32 strlen(native int) preservesig {}
.method static pinvokeimpl("msvcrt" cdecl) void qsort(void*, native int, native int, void*) preservesig {}
.method static pinvokeimpl("kernel32.dll" unicode) int32 lstrlenW(string) preservesig {}
.method static int32 Order(int32* a, int32* b) {
    .custom instance void [mscorlib]System.Runtime.InteropServices.UnmanagedCallersOnlyAttribute::.ctor()
    ldarg a ldind.i4 ldarg b ldind.i4 sub ret
}
.method static float64 Scaled() { ldc.r8 1.5 ldc.i4.3 call float64 ldexp(float64, int32) ret }
.method static int32 Rest() { ldc.i4 17 ldc.i4.5 call valuetype Point 'div'(int32, int32) ldfld int32 Point::y ret }
.method static int32 Wide() { ldstr "naïve" call int32 lstrlenW(string) ret }
.method static int32 Printed() {
    ldc.i4 64 localloc ldstr "%.1f %d %d %d" ldc.r8 1234.5 ldc.i4.1 ldc.i4 22 ldc.i4 333
    call int32 sprintf(void*, string, float64, int32, int32, int32) ret
}
.method static int32 Least() {
    .locals init (int64 pair)
    ldc.i8 0x0000000400000009 stloc pair
    ldloca pair conv.u ldc.i4.2 conv.i ldc.i4.4 conv.i ldftn int32 Order(int32*, int32*)
    call void qsort(void*, native int, native int, void*) ldloc pair conv.i4 ret
}
.method static int32 Wild() { ldc.i8 0x123400005678 conv.u ldind.i4 ret }
.method static int32 WildInside() { ldc.i8 0x123400005678 conv.u call int32 strlen(native int) ret }"#;

#[test]
fn native_functions_are_called_and_call_back() {
    let folder = Folder::with(&[("a.il", NATIVE)]);
    for (method, result) in
        [("Scaled", "12"), ("Rest", "2"), ("Wide", "5"), ("Printed", "15"), ("Least", "4")]
    {
        assert_eq!(stdout_of(folder.jitview().args(["run", "a.il", "-m", method])).trim(), result);
    }
}

#[test]
fn a_wild_pointer_is_reported_with_its_method() {
    for method in ["Wild", "WildInside"] {
        let outcome =
            run(Folder::with(&[("a.il", NATIVE)]).jitview().args(["run", "a.il", "-m", method]));
        assert_eq!(outcome.status, Some(134), "{outcome:?}");
        let said = &outcome.stderr;
        assert!(said.contains("may be used at 0x123400005678") && said.contains(method), "{said}");
    }
}

#[test]
fn native_execution_says_that_it_is_linuxs() {
    let outcome =
        run(jitview().args(["run", "--engine", "jit"]).arg(in_checkout("samples/stepping.il")));
    assert!(outcome.status == Some(1) && outcome.stderr.contains("runs on Linux"), "{outcome:?}");
}

/// With single spaces.
fn real_code(folder: &Folder, method: &str) -> String {
    let mut dump = folder.jitview();
    dump.arg("dump").arg(in_checkout("samples/systems.il")).args([
        "--compiler",
        "ryujit",
        "-m",
        method,
    ]);
    // It finds .NET on the path, and keeps its folders here.
    dump.env_remove("DOTNET_ROOT").env("PATH", dotnet_root()).env("TMP", folder.path(""));
    stdout_of(&mut dump).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "needs .NET"]
fn ryujits_code_has_its_arguments_names_and_homes() {
    let folder = Folder::with(&[]);
    let five = real_code(&folder, "Five");
    assert!(five.contains("on Windows") && five.contains("-> rcx \"a\""), "{five}");
    assert!(five.contains("; return a + e"), "{five}");
    let width = real_code(&folder, "Width");
    assert!(width.contains("[rcx+0x08] ; rax = extent.End"), "{width}");
}

#[test]
#[ignore = "needs .NET"]
fn only_the_folders_that_a_killed_jitview_left_are_removed() {
    let folder = Folder::with(&[]);
    for (name, file) in [("jitview-left", "jitview-is-using-this"), ("jitview-notes", "notes.txt")]
    {
        fs::create_dir(folder.path(name)).unwrap();
        fs::write(folder.path(name).join(file), "").unwrap();
    }
    real_code(&folder, "Five");
    let left: Vec<_> =
        fs::read_dir(folder.path("")).unwrap().map(|it| it.unwrap().file_name()).collect();
    assert_eq!(left, ["jitview-notes"]);
}

#[test]
#[ignore = "needs .NET and JITVIEW_SHARED"]
fn a_recording_has_the_tiers_and_the_samples_of_a_csharp_program() {
    let folder = Folder::with(&[]);
    stdout_of(
        folder.jitview().arg("assemble").arg(shared("programs/Heat.cs")).args(["-o", "Heat.dll"]),
    );
    let mut record = folder.jitview();
    record.args(["record", "--"]).arg(dotnet_root().join("dotnet.exe")).arg("Heat.dll");
    let outcome = run(&mut record);
    assert_eq!(outcome.status, Some(0), "{outcome:?}");
    let hottest = outcome.stderr.lines().find(|it| it.contains('%')).unwrap_or_default();
    assert!(hottest.contains("Heat:"), "{}", outcome.stderr);
    let options = ["dump", "Heat.jitrec", "--tier", "all", "--format", "json"];
    let dumped: serde_json::Value =
        serde_json::from_str(&stdout_of(folder.jitview().args(options))).unwrap();
    let methods = dumped["methods"].as_array().unwrap();
    assert!(methods.iter().all(|it| it["os"] == "windows" && it["error"].is_null()));
    let instructions = methods.iter().flat_map(|it| it["instructions"].as_array().unwrap());
    let samples: u64 = instructions.filter_map(|it| it["samples"].as_u64()).sum();
    assert!(samples > 50, "{samples}\n{}", outcome.stderr);
}
