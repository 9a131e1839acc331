//! Layout, argument passing and generic instances, as users meet them. The library's own tests
//! hold the rules themselves against .NET.

use crate::support::{Folder, run, stdout_of};

const TASK: &str = "class [System.Runtime]System.Threading.Tasks.Task`1<int32>";

fn code(folder: &Folder, file: &str, method: &str, options: &[&str]) -> String {
    stdout_of(folder.jitview().args(["dump", file, "-m", method, "--show", "asm"]).args(options))
}

#[test]
fn an_instance_that_misses_its_constraints_says_how_to_choose_one() {
    let text = ".class interface abstract I {}
        .class C { .method static void M<valuetype (I) T>() { ret } }";
    let listing = code(&Folder::with(&[("a.il", text)]), "a.il", "M", &[]);
    assert!(listing.contains("constraints on T are not met"), "{listing}");
    assert!(listing.contains("-m 'C:M<T>'"), "{listing}");
}

#[test]
fn a_runtime_async_method_is_valid_and_is_declined_by_name() {
    let text = format!(".method static {TASK} Seven() async {{ ldc.i4.7 ret }}");
    let folder = Folder::with(&[("a.il", &text)]);
    stdout_of(folder.jitview().args(["check", "a.il"]));
    for command in ["dump", "run"] {
        let outcome = run(folder.jitview().args([command, "a.il", "-m", "Seven"]));
        assert_ne!(outcome.status, Some(0));
        assert!((outcome.stdout + &outcome.stderr).contains("runtime-async"), "{command}");
    }
}

const WIDE: &str = "using System.Numerics; using System.Runtime.Intrinsics;
    struct Padded { public byte Tag; public UInt128 Big; public long First, Second; }
    struct Lanes { public Vector<float> V; public long First, Second, Third, Fourth, Fifth; }
    struct Wide { public byte Tag; public Vector256<int> V; }
    struct Wrapped { public Vector128<int> V; }
    unsafe struct Buffer { public fixed double D[2]; }
    interface IMeasure { int Of(int n); }
    struct Twice : IMeasure { public int Of(int n) => 2 * n; }
    abstract class Node<A, B> where A : Node<A, B> where B : Node<A, B>.Leaf {
        public class Leaf { }
        public int Three() => 3;
    }
    static unsafe class C {
        static long AfterBig(ref Padded p) => p.First;
        static long AfterLanes(ref Lanes l) => l.First;
        static int SizeOfWide() => sizeof(Wide);
        static Wrapped Same(Wrapped w) => w;
        static int AfterVector(Wrapped w, int[] items, int at, int[] more, int to) => items[at] + more[to];
        static int AfterBuffer(Buffer b, int[] items, int at) => items[at];
        static int AfterContext<T>(int[] items, int at) where T : class => items[at];
        static int Measure<T>(T measure, int n) where T : struct, IMeasure => measure.Of(n);
    }";

/// `WIDE`, compiled once.
fn wide() -> Folder {
    let folder = Folder::with(&[("wide.cs", WIDE)]);
    stdout_of(folder.jitview().args(["assemble", "wide.cs", "-o", "wide.dll"]));
    folder
}

#[test]
#[ignore = "needs .NET"]
fn real_listings_name_fields_and_arguments_after_wide_types() {
    let folder = wide();
    for (method, expected) in [
        ("AfterBig", "First"),
        ("AfterLanes", "First"),
        ("AfterVector", "items.Length"),
        ("AfterVector", "more.Length"),
        ("AfterBuffer", "items.Length"),
        ("AfterContext", "items.Length"),
        ("Measure", "Measure[Twice]"),
        ("Three", "__Canon"),
    ] {
        let listing = code(&folder, "wide.dll", method, &["--compiler", "ryujit"]);
        assert!(listing.contains(expected), "{expected}\n{listing}");
    }
}

#[test]
#[ignore = "needs .NET"]
fn the_built_in_compiler_lays_out_vectors_for_its_target() {
    let folder = wide();
    for (method, target, expected) in [
        ("SizeOfWide", "x64", "eax, 64"),
        ("SizeOfWide", "arm64", "w0, #48"),
        ("Same", "arm64", " q0, "),
    ] {
        let listing = code(&folder, "wide.dll", method, &["--target", target]);
        assert!(listing.contains(expected), "{expected}\n{listing}");
    }
}

#[test]
#[ignore = "needs .NET and a C compiler"]
#[cfg(target_os = "linux")]
fn programs_see_dotnets_sizes_and_pass_fixed_buffers_to_c() {
    let library = "typedef struct { float f[3]; } Triple;
        Triple scaled(Triple t, int by) { for (int i = 0; i < 3; i++) t.f[i] *= by; return t; }";
    let program = r#"using System.Runtime.InteropServices;
        unsafe struct Triple { public fixed float F[3]; }
        [StructLayout(LayoutKind.Auto)] struct Five { public int A; public byte B; }
        static unsafe class P {
            [DllImport("./libscaled.so")] static extern Triple scaled(Triple t, int by);
            static void Main() {
                Triple t; t.F[0] = 1; t.F[1] = 2; t.F[2] = 3;
                t = scaled(t, 5);
                Console.Write($"{t.F[0]} {t.F[2]} {sizeof(Five)} {sizeof((byte, int, byte))}");
            }
        }"#;
    let folder = Folder::with(&[("scaled.c", library), ("a.cs", program)]);
    let mut cc = std::process::Command::new("cc");
    stdout_of(
        cc.args(["-shared", "-o"]).args(["libscaled.so", "scaled.c"].map(|it| folder.path(it))),
    );
    stdout_of(folder.jitview().args(["assemble", "a.cs", "-o", "a.dll"]));
    for engine in ["interp", "jit"] {
        let printed = stdout_of(folder.jitview().args(["run", "a.dll", "--engine", engine]));
        assert_eq!(printed, "5 15 8 8", "{engine}");
    }
}
