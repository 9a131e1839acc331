//! The real RyuJIT: `annotate`, `diff` and `--compiler ryujit`.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Folder, dotnet, dotnet_root, files_under, jitview, run, shared, stdout_of};

const LISTING: &str = "hello
; Assembly listing for method N.C:Twice(int):int (FullOpts)
G_M000_IG01:
       push     rbx
G_M000_IG02:
       pop      rbx
       ret      
; Total bytes of code 3
";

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

fn comments(instruction: &Value) -> &[Value] {
    instruction["comments"].as_array().unwrap()
}

#[track_caller]
fn assert_keeps_every_line(input: &str, output: &str) {
    let mut rest = output.lines();
    for line in input.lines() {
        assert!(rest.any(|it| it.starts_with(line.trim_end())), "lost: {line}");
    }
}

#[test]
fn a_listing_is_annotated_and_opens_as_a_project() {
    let folder = Folder::with(&[("a.asm", &LISTING.repeat(2))]);
    let annotated = stdout_of(
        folder.jitview().arg("annotate").stdin(fs::File::open(folder.path("a.asm")).unwrap()),
    );
    assert_keeps_every_line(LISTING, &annotated);
    assert!(annotated.contains("; save rbx"), "{annotated}");
    assert_eq!(
        stdout_of(folder.jitview().args(["list", "a.asm", "-m", "C::Twice"])),
        "N.C:Twice(int):int\nN.C:Twice(int):int #2\n"
    );
    assert!(stdout_of(folder.jitview().args(["dump", "a.asm"])).contains("; restore rbx"));
}

#[test]
fn diff_reports_changed_added_and_removed_methods() {
    let method =
        |name: &str, body: &str| format!(".method static string {name}() {{ {body} ret }}\n");
    let old =
        [method("Same", "ldstr \"a\""), method("Text", "ldstr \"b\""), method("Gone", "ldnull")]
            .concat();
    let new = [
        method("New", "ldstr \"z\""),
        method("Text", "ldstr \"c\""),
        method("Same", "ldstr \"a\""),
    ]
    .concat();
    let folder = Folder::with(&[("old.il", &old), ("new.il", &new)]);
    for target in ["x64", "arm64"] {
        let outcome = run(folder.jitview().args(["diff", "old.il", "new.il", "--target", target]));
        assert_eq!((outcome.status, outcome.stderr.as_str()), (Some(1), ""));
        assert!(
            outcome.stdout.contains("1 changed, 1 added, 1 removed, 1 the same"),
            "{}",
            outcome.stdout
        );
    }
    assert!(
        stdout_of(folder.jitview().args(["diff", "old.il", "old.il"])).starts_with("0 changed")
    );
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn real_listings_have_their_frames_helpers_and_pinvokes_explained() {
    for file in files_under(&shared("listings"), "asm") {
        assert_keeps_every_line(
            &fs::read_to_string(&file).unwrap(),
            &stdout_of(jitview().arg("annotate").arg(&file)),
        );
        for method in methods(jitview().arg("annotate").arg(&file)) {
            for it in instructions(&method) {
                let is_due = it["group"] == "IG01"
                    || ["push", "pop", "ret", "rsp,", "CORINFO_HELP"]
                        .iter()
                        .any(|word| text(it).contains(word));
                assert!(!is_due || !comments(it).is_empty(), "{}: {it}", file.display());
            }
            let is_pinvoke = |it: &&Value| comments(it).iter().any(|it| it["kind"] == "pinvoke");
            let count = instructions(&method).iter().filter(is_pinvoke).count();
            assert!(
                if method["name"] == "Cases:PInvoke(int):int" { count >= 21 } else { count == 0 },
                "{method}"
            );
        }
    }
    let [plain, diffable] = ["listings/x64-fullopts.asm", "listings/x64-diffable.asm"].map(shared);
    stdout_of(
        jitview().arg("diff").args([plain, diffable]).args(["-m", "Allocate PInvoke Greeting Sum"]),
    );
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn fragments_pasted_in_discussions_are_explained() {
    let documents = files_under(&shared("seeds"), "txt");
    let x86 = fs::read_to_string(&documents[0]).unwrap();
    let stripped: Vec<_> = x86.lines().map(|line| line.split(';').next().unwrap()).collect();
    let folder = Folder::with(&[("x86.asm", &stripped.join("\n"))]);
    let annotated = stdout_of(folder.jitview().args(["annotate", "x86.asm"]));
    let fields = [
        ("IN0019", "m_Datum"),
        ("IN001b", "m_pCallSiteSP"),
        ("IN001d", "m_pCallerReturnAddress"),
        ("IN001e", "GCDisabled = 0"),
        ("IN0020", "GCDisabled = 1"),
        ("IN0021", "g_Trap"),
        ("IN0030", "m_Next"),
        ("IN0031", "m_pFrame"),
    ];
    for (id, field) in fields {
        assert!(
            annotated.lines().any(|line| line.starts_with(id) && line.contains(field)),
            "{id}\n{annotated}"
        );
    }
    let arm64 = methods(jitview().arg("annotate").arg(&documents[1]));
    let explained = |code: &str, words: &str| {
        arm64.iter().flat_map(instructions).any(|it| {
            text(it).starts_with(code) && comments(it).iter().any(|it| text(it).contains(words))
        })
    };
    assert!(explained("blr x1", "code for Program:MutateImplicitByRef"));
    assert!(
        explained("stp", "save fp")
            && explained("ldp", "restore fp")
            && explained("bl CORINFO", "allocate")
    );
}

#[test]
#[ignore = "needs .NET"]
fn the_il_gives_names_links_and_verdicts() {
    let source = r#"class Node { public int Size; public Node Next; public virtual int Depth() => Next.Size; }
        struct Cell<T> : System.IDisposable { public void Dispose() {} T value; public T Get() => value; public U Pick<U>(U other) => other; }
        class C {
            static string Hello() => "hello";
            static int At(int[] values, int index) {
                // CHECK: CORINFO_HELP_RNGCHKFAIL
                return values[index];
            }
            static int All(int[] a) { int s = 0; for (int i = 0; i < a.Length; i++) s += a[i]; return s; }
            static int Some(int[] a, int n) { int s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }
            static int Calls(Node node) => node.Depth() + Hello().Length;
            static object Make() => new Node();
        }"#;
    let folder = Folder::with(&[("c.cs", source)]);
    stdout_of(folder.jitview().args(["assemble", "c.cs", "-o", "c.dll"]));
    let all = real(&folder.path("c.dll"), &[]);
    let expected = [
        ("Depth", "field Node:Next at +0x08"),
        ("Depth", "field Node:Size at +0x10"),
        ("Hello", "'hello'"),
        ("At", "bounds check: index < values.Length"),
        ("At", "values[index]: checked"),
        ("All", "a[i]: unchecked"),
        ("Some", "checked only in a cloned loop's slow copy"),
        ("Calls", "inlined C:Hello"),
        ("Calls", "not inlined (target not direct): Node:Depth"),
        ("Calls", r#""link":"inferred""#),
        ("Some", r#""link":"reported""#),
        ("Make", "MethodTable of Node"),
    ];
    for (name, words) in expected {
        let method = all
            .iter()
            .find(|it| it["name"].as_str().unwrap().contains(&format!(":{name}(")))
            .unwrap();
        assert!(method.to_string().contains(words), "{words}: {method}");
    }
    let instance =
        real(&folder.path("c.dll"), &["-m", "Cell<string>:Pick<double>", "--opt", "min"]);
    assert!(
        instance[0]["header"][0]
            .as_str()
            .unwrap()
            .ends_with("Pick[double](double):double:this (Tier0)"),
        "{}",
        instance[0]
    );
    assert!(
        stdout_of(folder.jitview().args(["check", "c.cs", "--compiler", "ryujit"]))
            .contains("1 disassembly check passed")
    );
    let other = if cfg!(target_arch = "aarch64") { "x64" } else { "arm64" };
    assert!(
        run(folder.jitview().args(["dump", "c.dll", "--compiler", "ryujit", "--target", other]))
            .stderr
            .contains("use --compiler builtin")
    );
}

#[test]
#[ignore = "needs .NET"]
fn thousands_of_framework_methods_lose_no_line() {
    let folder = Folder::with(&[(
        "c.cs",
        "class C { static void Main() { System.Console.WriteLine($\"{1.5}\"); } }",
    )]);
    let compiler = files_under(&dotnet_root().join("sdk"), "dll")
        .into_iter()
        .find(|it| it.ends_with("bincore/csc.dll"));
    let settings = [
        ("DOTNET_JitDisasm", "System.*:*"),
        ("DOTNET_TieredCompilation", "0"),
        ("DOTNET_ReadyToRun", "0"),
    ];
    let core = files_under(&dotnet_root().join("shared/Microsoft.NETCore.App"), "dll")
        .into_iter()
        .find(|it| it.ends_with("System.Private.CoreLib.dll"));
    let mut command = dotnet();
    command
        .arg(compiler.unwrap())
        .args(["-parallel-", "c.cs"])
        .arg(format!("-r:{}", core.unwrap().display()));
    run(command
        .current_dir(folder.path(""))
        .envs(settings)
        .env("DOTNET_JitStdOutFile", folder.path("all.asm")));
    let input = fs::read_to_string(folder.path("all.asm")).unwrap();
    let count = input.matches("; Assembly listing").count();
    assert!(count >= 2000, "only {count} methods");
    let output = stdout_of(folder.jitview().args(["annotate", "all.asm"]));
    assert_keeps_every_line(&input, &output);
    assert!(!output.contains("runtime helper CORINFO_HELP"), "a helper is unknown");
}
