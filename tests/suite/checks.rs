//! Disassembly checks: what they see, and which code they are held against.

use std::fs;

use crate::support::{Folder, Outcome, dotnet, dotnet_root, files_under, run, stdout_of};

fn check(name: &str, text: &str, options: &[&str]) -> Outcome {
    run(Folder::with(&[(name, text)]).jitview().args(["check", name]).args(options))
}

const CONSTANTS: &str = ".method static int64 Kept() {
    // X64: mov rax, 0x7F12345678A0
    // ARM64: #0x7F12 LSL #32
    // CHECK-NOT: 0xD1FFAB1E
    ldc.i8 0x7F12345678A0 ret }
.method static string Hidden() {
    // X64: mov rax, 0xD1FFAB1E
    // ARM64: movk x0, #0xD1FFAB1E LSL #32
    ldstr \"a\" ret }";

#[test]
fn an_address_is_masked_and_a_constant_that_looks_like_one_is_not() {
    for target in ["x64", "arm64"] {
        let outcome = check("a.il", CONSTANTS, &["--target", target]);
        assert_eq!(outcome.status, Some(0), "{outcome:?}");
        assert!(outcome.stdout.ends_with("; compiled by the built-in compiler\n"), "{outcome:?}");
    }
    let wrong = CONSTANTS.replace("rax, 0x7F12345678A0", "rax, 0xD1FFAB1E");
    assert!(check("a.il", &wrong, &["--target", "x64"]).stderr.starts_with("a.il:2:"));
}

#[test]
#[ignore = "needs .NET"]
fn ryujits_constants_are_kept_too() {
    let outcome = check("a.il", CONSTANTS, &["--compiler", "ryujit"]);
    assert!(outcome.status == Some(0) && outcome.stdout.ends_with("by RyuJIT\n"), "{outcome:?}");
}

#[test]
fn a_generic_methods_checks_hold_for_each_instance_in_use() {
    let with = |second: &str| {
        let text = format!(
            ".class C {{ .method static int32 Size<T>() {{\n// X64: mov eax, 8\nsizeof !!T ret }}\n\
            .method static int32 Use() {{ call int32 C::Size<int64>() call int32 C::Size<{second}>() add ret }} }}"
        );
        check("a.il", &text, &["--target", "x64"])
    };
    assert!(with("float64").stdout.contains("0 errors, 0 warnings; 1 disassembly check passed"));
    assert!(with("int16").stderr.contains("in C:Size[short]"), "{:?}", with("int16"));
}

#[test]
fn an_assembly_without_a_pdb_says_that_no_check_was_read() {
    let folder = Folder::with(&[("a.il", CONSTANTS)]);
    stdout_of(folder.jitview().args(["assemble", "a.il", "-o", "a.dll"]));
    let outcome = run(folder.jitview().args(["check", "a.dll"]));
    assert!(outcome.stderr.contains("no disassembly check was read"), "{outcome:?}");
    assert!(outcome.stdout.ends_with(" 0 errors, 0 warnings\n"), "{outcome:?}");
}

/// Each check names a number that only the right method's code has.
const NESTED: &str = r#"public class K {
    int seed = 100;
    public K() {
        // CHECK: 101
        seed += System.Environment.TickCount * 101;
    }
    public static System.Func<int, int> Block() => x => {
        // CHECK: 102
        return x * 102;
        // CHECK: ret
    };
    public static int Outer<T>(int n, out System.Func<int, int> f, out string s) where T : class
    // CHECK-NOT: 104
    {
        [System.Runtime.CompilerServices.MethodImpl(8)] static int Local(int x) {
            // CHECK: 103
            unchecked { return x * 103; }
        }
        s = "} // CHECK: nothing" + '{' + @"\";
        f = x =>
            // CHECK: 104
            x * 104;
        if (n > 0) {
            // CHECK: 105
            return Local(n) * 105;
        }
        return 0;
    }
    public static int Line(int x) { return x * 106; } // CHECK: 106
}"#;

#[test]
#[ignore = "needs .NET"]
fn a_check_belongs_to_the_innermost_function() {
    let outcome = check("a.cs", NESTED, &["--target", "x64"]);
    assert!(outcome.stdout.contains("0 errors, 0 warnings; 8 disassembly checks"), "{outcome:?}");
    let stray = NESTED.replace("    public K()", "    // CHECK: ret\n    public K()");
    assert!(
        check("a.cs", &stray, &[]).stderr.contains("a.cs:3:8: error: this check is not inside")
    );
}

#[test]
#[ignore = "needs .NET"]
fn an_assemblys_checks_are_read_through_its_pdb() {
    let folder = Folder::with(&[("a.cs", &NESTED.replace("CHECK: 102", "CHECK-NOT: 102"))]);
    let find = |root: &str, name: &str| {
        let files = files_under(&dotnet_root().join(root), "dll");
        files.into_iter().rfind(|file| file.ends_with(name)).unwrap()
    };
    let runtime = find("packs/Microsoft.NETCore.App.Ref", "System.Runtime.dll");
    stdout_of(
        dotnet()
            .current_dir(folder.path(""))
            .arg(find("sdk", "bincore/csc.dll"))
            .args(["-shared", "-optimize", "-debug:portable", "-target:library", "a.cs"])
            .arg(format!("-reference:{}", runtime.display())),
    );
    let check = || run(folder.jitview().args(["check", "a.dll", "--target", "x64"]));
    let outcome = check();
    assert!(
        outcome.status == Some(1) && outcome.stderr.contains("a.cs:8:12: error"),
        "{outcome:?}"
    );
    fs::write(folder.path("a.cs"), NESTED).unwrap();
    assert!(check().stderr.contains("a.cs is missing or has changed since the build"));
}
