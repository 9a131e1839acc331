//! `diff` passes nothing that differs, and nothing but that fails it.

use serde_json::{Value, json};

use crate::support::{Folder, Outcome, run, shared};

const RYUJIT: [&str; 2] = ["--compiler", "ryujit"];

fn diff(extension: &str, old: &str, new: &str, options: &[&str]) -> Outcome {
    let names = ["old", "new"].map(|it| format!("{it}.{extension}"));
    let folder = Folder::with(&[(&names[0], old), (&names[1], new)]);
    let outcome = run(folder.jitview().arg("diff").args(&names).args(options));
    assert_eq!(outcome.stderr, "");
    outcome
}

#[track_caller]
fn assert_same(outcome: &Outcome) {
    assert!(
        outcome.status == Some(0) && outcome.stdout.starts_with("0 changed"),
        "{}",
        outcome.stdout
    );
}

#[track_caller]
fn assert_shows(outcome: &Outcome, texts: &[&str]) {
    assert_eq!(outcome.status, Some(1), "{}", outcome.stdout);
    for text in texts {
        assert!(outcome.stdout.contains(text), "no `{text}` in\n{}", outcome.stdout);
    }
}

fn listing(tier: &str, code: &[&str]) -> String {
    let line =
        |it: &&str| if it.ends_with(':') { format!("{it}\n") } else { format!("       {it}\n") };
    format!(
        "; Assembly listing for method K:Run(int):int ({tier})\n\nG_M000_IG01:\n{}       ret      \n\n\
        ; Total bytes of code {}\n\n",
        code.iter().map(line).collect::<String>(),
        code.len() + 1
    )
}

fn diff_code(old: &[&str], new: &[&str]) -> Outcome {
    diff("asm", &listing("FullOpts", old), &listing("FullOpts", new), &[])
}

#[test]
fn addresses_in_listings_are_alike_and_constants_are_not() {
    let one = |old, new| diff_code(&[old], &[new]);
    assert_same(&one("mov      rax, 0x7F950D48A7A0", "mov      rax, 0x7FE99B08A7A0"));
    assert_same(&one("mov      rax, 0x7F950D48A7A0", "mov      rax, 0xD1FFAB1E"));
    assert_same(&one(
        "inc      dword ptr [(reloc 0x7f950d48a7a0)]",
        "inc      dword ptr [(reloc)]",
    ));
    assert_shows(
        &one("mov      rcx, 0x1000193A7B5", "mov      rcx, 0x1000193A7B7"),
        &["0x1000193A7B7"],
    );
    assert_shows(
        &one(
            "mov      dword ptr [(reloc 0x7f950d48a7a0)], 0x123456",
            "mov      dword ptr [(reloc 0x7f950d48a7a0)], 0x123457",
        ),
        &["+    mov      dword ptr [(reloc <address>)], 0x123457"],
    );
    assert_shows(
        &one("mov      rax, 0xD1FFAB1E ; 'on'", "mov      rax, 0xD1FFAB1E ; 'off'"),
        &["'off'"],
    );
}

#[test]
fn an_arm64_address_is_one_line_however_many_parts_it_has() {
    let whole =
        ["movz    x0, #0xA7A0", "movk    x0, #0xD48 LSL #16", "movk    x0, #0xFF95 LSL #32"];
    assert_same(&diff_code(&whole, &["movz    x0, #0x1238", "movk    x0, #0xFE71 LSL #32"]));
    let constant = |top| [whole[0], whole[1], whole[2], top];
    assert_shows(
        &diff_code(&constant("movk    x0, #1 LSL #48"), &constant("movk    x0, #2 LSL #48")),
        &["+    movk     x0, #2 LSL #48"],
    );
}

#[test]
fn labels_keep_their_names_and_go_by_where_they_lead() {
    let version = |[first, second]: [u32; 2], target: u32, extra: &str| {
        let code = [
            format!("G_M000_IG{first:02}:"),
            format!("add      eax, {extra}"),
            format!("G_M000_IG{second:02}:"),
            format!("jo       G_M000_IG{first:02}"),
            format!("js       G_M000_IG{second:02}"),
            format!("jne      G_M000_IG{target:02}"),
        ];
        listing("FullOpts", &code.each_ref().map(String::as_str))
    };
    let old = version([2, 3], 2, "1");
    assert_same(&diff("asm", &old, &version([5, 8], 5, "1"), &[]));
    // The jump shows although something else has changed too.
    let outcome = diff("asm", &old, &version([5, 8], 8, "2"), &[]);
    assert_shows(&outcome, &["\n G_M000_IG08:", "\n     jo  ", "\n+    jne      G_M000_IG08"]);
}

#[test]
fn like_tiers_are_paired() {
    let first = listing("Tier0", &["mov      eax, dword ptr [rbp-0x04]"]);
    let osr = listing("Tier1-OSR", &["mov      eax, dword ptr [rbp+0x34]"]);
    let last = |tier| listing(tier, &["lea      eax, [rdi+0x01]"]);
    let old = first.clone() + &last("Tier1");
    assert_shows(
        &diff("asm", &old, &[first.as_str(), &osr, &last("Tier1")].concat(), &[]),
        &["0 changed, 1 added, 0 removed, 2 the same", "K:Run(int):int (Tier1-OSR)"],
    );
    assert_shows(
        &diff("asm", &old, &last("FullOpts"), &[]),
        &["0 changed, 0 added, 1 removed, 1 the same"],
    );
}

#[test]
fn what_an_address_stands_for_is_compared_in_full() {
    let long =
        |end| format!(".method static string F() {{ ldstr \"{}{end}\" ret }}", "x".repeat(90));
    let data = |value| {
        format!(
            ".data D = int32({value})\n.class C {{ .field static int32 f at D\n\
            .method static int32& F() {{ ldsflda int32 C::f ret }} }}"
        )
    };
    for target in ["x64", "arm64"] {
        let options = ["--target", target];
        assert_shows(&diff("il", &long('a'), &long('b'), &options), &["<address>", "xb\""]);
        assert_shows(&diff("il", &data(1), &data(2), &options), &["&C:f, data "]);
    }
}

#[test]
fn the_instances_that_the_input_uses_are_compared() {
    // `Inner` is reached only through another instance, and only its code for `uint8` differs.
    let version = |value| {
        format!(
            ".class C {{ .method static int32 Inner<T>() noinlining {{\n\
            sizeof !!T ldc.i4.1 beq one ldc.i4.0 ret one: ldc.i4 {value} ret }}\n\
            .method static int32 Outer<T>() noinlining {{ call int32 C::Inner<!!T>() ret }}\n\
            .method static void Endless<T>() noinlining {{ call void C::Endless<!!T[]>() ret }}\n\
            .method static int32 Use() {{ call int32 C::Outer<uint8>() ret }} }}"
        )
    };
    for options in [&[][..], &["-m", "Inner"]] {
        assert_shows(
            &diff("il", &version(5), &version(6), options),
            &["1 changed, 0 added", "--- C:Inner[byte]"],
        );
    }
}

#[test]
fn a_hunk_has_its_source_line_in_every_format() {
    let version =
        |value| format!(".method static int32 'a|`<b>'() {{\n  ldc.i4 {value} ret // ```\n}}");
    let with =
        |format| diff("il", &version(7), &version(9), &["--target", "x64", "--format", format]);
    assert_shows(&with("text"), &["@@ line 1 @@ new.il:2: ldc.i4 9 ret // ```\n"]);
    assert_shows(&with("markdown"), &["a\\|`<b>():int `` |\n", "\n````diff\n@@ ", "\n````\n"]);
    let report: Value = serde_json::from_str(&with("json").stdout).unwrap();
    assert_eq!(json!([report["schema"], report["changed"], report["same"]]), json!([1, 1, 0]));
    let hunk = &report["methods"][0]["hunks"][0];
    assert_eq!(hunk["source"], json!({"file": "new.il", "line": 2, "text": "ldc.i4 9 ret // ```"}));
    assert_eq!(hunk["lines"][1], json!({"kind": "added", "text": "    mov      eax, 9"}));
}

#[test]
#[ignore = "needs .NET"]
fn ryujits_addresses_are_told_from_constants_and_from_each_other() {
    let old = r#"public class K {
        static int a, b;
        static long Seed() => 0x7F3A_91C4_5D28;
        static string Word() => "left";
        public static long Own(long x) => x * 0x7E12_3456_789C;
        public static long Inlined(long x) => x ^ Seed();
        public static long Folded() => Seed() + 8;
        public static int Order() => a - b;
        public static int Repeat() => a * b + a;
        public static string Text() => Word();
        public static Type Kind() => typeof(Uri);
        public static int Guarded(int n) { Span<byte> s = stackalloc byte[n]; return s[1]; }
        public static void Fail() => throw new Exception("steady");
        public static void Reworded() => throw new Exception("before");
        public static object Steady(IComparable c) => new List<int> { c.CompareTo("x"), a };
    }"#;
    assert_same(&diff("cs", old, old, &RYUJIT));
    let edits = [
        ("5D28", "5D30"),
        ("789C", "7890"),
        ("a - b", "b - a"),
        ("b + a", "b + b"),
        ("left", "right"),
        ("Uri", "Random"),
        ("before", "behind"),
    ];
    let new = edits.iter().fold(old.to_owned(), |text, (from, to)| text.replace(from, to));
    let changed = ["Own", "Inlined", "Folded", "Order", "Repeat", "Text", "Kind", "Reworded"]
        .map(|it| format!("--- K:{it}("));
    let outcome = diff("cs", old, &new, &RYUJIT);
    assert_shows(&outcome, &changed.each_ref().map(String::as_str));
    assert_shows(&outcome, &["10 changed, 0 added", "@@ new.cs:5: public static long Own"]);
}

#[test]
#[ignore = "needs .NET and JITVIEW_SHARED"]
fn the_known_differences_are_found() {
    for (name, extension, expected) in [
        ("checks/generic", "cs", "--- D:G[byte]"),
        ("checks/prime", "cs", "1 changed"),
        ("listings/tiers", "asm", "0 changed, 1 added, 0 removed, 2 the same"),
    ] {
        let [old, new] = ["old", "new"].map(|side| {
            std::fs::read_to_string(shared(&format!("faults/{name}-{side}.{extension}"))).unwrap()
        });
        assert_shows(&diff(extension, &old, &new, &RYUJIT), &[expected]);
    }
}
