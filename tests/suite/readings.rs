//! Readings, findings and verdicts on real C# and real listings.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Folder, check_all, files_under, jitview, shared, stdout_of};

const BUILTIN: &[&str] = &["--target", "x64"];
const ARM64: &[&str] = &["--target", "arm64"];
const RYUJIT: &[&str] = &["--compiler", "ryujit"];

fn dump(file: &Path, options: &[&str]) -> Command {
    let mut command = jitview();
    command.arg("dump").arg(file).args(["--show", "asm"]).args(options);
    command
}

fn methods(command: &mut Command) -> Vec<Value> {
    let json = stdout_of(command.args(["--format", "json"]));
    serde_json::from_value(serde_json::from_str::<Value>(&json).unwrap()["methods"].take()).unwrap()
}

fn all<'a>(method: &'a Value, field: &str) -> impl Iterator<Item = &'a Value> {
    method[field].as_array().unwrap().iter()
}

/// Text after `!` must be absent.
fn holds(output: &str, expected: &[&str]) -> Result<(), String> {
    let is_met = |words: &&&str| match words.strip_prefix('!') {
        Some(absent) => !output.contains(absent),
        None => output.contains(**words),
    };
    let unmet: Vec<_> = expected.iter().filter(|it| !is_met(it)).collect();
    if unmet.is_empty() { Ok(()) } else { Err(format!("{unmet:?} in\n{output}")) }
}

#[test]
#[ignore = "needs JITVIEW_SHARED and .NET"]
fn loops_read_like_their_source() {
    let cases: &[(&str, &str, &[&str], &[&str])] = &[
        ("Student.cs", "SumEven", BUILTIN, &["; sum += a[i] / 3", "; if i < a.Length, repeat"]),
        ("Student.cs", "SumEven", ARM64, &["// sum += a[i] / 3", "// i++"]),
        ("Student.cs", "SumEven", RYUJIT, &["; sum += a[i] / 3", "; return sum"]),
        ("Cases.cs", "Sum", RYUJIT, &["; sum += values[i]", "= &values[i + 1]", "skip the loop"]),
        ("Slow.cs", "ArrGather", RYUJIT, &["loop, the fast copy", "loop, the checked copy"]),
    ];
    check_all(cases, |&(file, method, options, expected)| {
        let file = shared("programs").join(file);
        holds(&stdout_of(dump(&file, options).args(["-m", method])), expected)
    });
}

#[test]
#[ignore = "needs JITVIEW_SHARED and .NET"]
fn each_slow_method_has_the_finding_that_its_name_suggests() {
    let expected = [
        ("SpanGather", "bounds check: src[idx[i]]", 8),
        ("ArrGather", "bounds check: src[idx[i]]", 12),
        ("Defensive", "defensive copy: this._big, 64 bytes", 17),
        ("Boxing", "box of Key", 23),
        ("Iface", "interface call: loc1.MoveNext()", 28),
        ("Spill", "spill: s goes through the frame", 36),
        ("Covariant", "covariant store, with a type check: a[i]", 41),
    ];
    // ARM64 keeps doubles in callee-saved registers, so it has no spill to find.
    for options in [BUILTIN, RYUJIT] {
        let methods = methods(&mut dump(&shared("programs/Slow.cs"), options));
        for (name, text, line) in expected {
            let is_named =
                |it: &&Value| it["name"].as_str().unwrap().contains(&format!(":{name}("));
            let method = methods.iter().find(is_named).unwrap();
            let is_it = |it: &Value| {
                it["text"] == text && it["in_loop"] == true && it["source"]["line"] == line
            };
            assert!(
                all(method, "findings").any(is_it),
                "{options:?} {name}: {}",
                method["findings"]
            );
        }
    }
}

#[test]
#[ignore = "needs JITVIEW_SHARED and .NET"]
fn ryujits_code_gets_no_wrong_comment() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("false-checked.cs", "M", &["a[k]: checked", "b[i]: unchecked"]),
        ("verdict-on-list.cs", "Mixed", &["a[i]: unchecked", "!_items[i]: "]),
        ("late-devirtualisation.cs", "M", &["no call is left: B:F", "!not inlined"]),
        ("not-inlined-but-expanded.cs", "M", &["no call is left: ", "!not inlined"]),
        ("stale-name.cs", "M", &["this.pos = loc0 + 1", "= a[loc0]", "!a[this.pos]"]),
        ("struct-as-its-field.cs", "M", &["bounds check: p.X < a.Length", "= a[p.X]"]),
        ("null-null.cs", "M", &["indirect call: f(...)", "!<null>"]),
        ("gs-cookie.cs", "M", &["store the GS cookie", "stackalloc or fixed", "!localloc"]),
        ("generic-context.cs", "M<string>", &["store the generic context, for the runtime"]),
        ("likely-static.cs", "M", &["+ [0x700000001000]", "!ikely"]),
    ];
    check_all(cases, |&(file, method, expected)| {
        let file = shared("faults/comments").join(file);
        holds(&stdout_of(dump(&file, RYUJIT).args(["-m", method])), expected)
    });
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn listings_of_other_tiers_are_explained() {
    let cases: &[(&str, &[&str])] = &[
        (
            "osr.asm",
            &[
                "fetch the caller's frame pointer",
                "the Tier-0 frame too",
                "!stand in for",
                "!skip the loop",
            ],
        ),
        ("pgo-guard.asm", &["guard on the object's class", "rax = the MethodTable of rdi"]),
        ("debug-bounds-check.asm", &["bounds check: index < length"]),
    ];
    check_all(cases, |&(file, expected)| {
        let file = shared("faults/comments").join(file);
        holds(&stdout_of(jitview().arg("annotate").arg(file)), expected)
    });
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn whole_listings_of_every_platform_are_read() {
    let mut files = files_under(&shared("platform-listings"), "asm");
    files.retain(|it| !it.ends_with("threads-mixed.asm"));
    check_all(&files, |file| {
        let methods = methods(jitview().arg("annotate").arg(file));
        let instructions = || methods.iter().flat_map(|it| all(it, "instructions"));
        let body: Vec<_> = instructions().filter(|it| it["part"] == "body").collect();
        let unread: Vec<_> =
            body.iter().filter(|it| it["reading"].is_null()).map(|it| &it["text"]).collect();
        if let Some(crowded) = instructions().find(|it| all(it, "comments").count() > 4) {
            return Err(format!("more than four comments: {crowded}"));
        }
        if unread.len() * 50 < body.len() { Ok(()) } else { Err(format!("no reading: {unread:?}")) }
    });
}

#[test]
fn an_inlined_methods_variables_have_their_names() {
    let source = "
        .method static int32 Triangle(int32 n) aggressiveinlining {
            .locals init (int32 sum, int32 i)
            br test
          turn: ldloc sum  ldloc i  add  stloc sum  ldloc i  ldc.i4.1  add  stloc i
          test: ldloc i  ldarg n  blt turn
            ldloc sum  ret
        }
        .method static int32 Caller(int32 i) {
            ldarg i  ldc.i4.3  mul  call int32 Triangle(int32)  ldarg i  xor  ret
        }";
    let folder = Folder::with(&[("inlined.il", source)]);
    for target in [BUILTIN, ARM64] {
        let code = stdout_of(dump(&folder.path("inlined.il"), target).args(["-m", "Caller"]));
        let expected = ["sum += i@Triangle", "i@Triangle++", "if i@Triangle < n, repeat"];
        holds(&code, &expected).unwrap();
    }
}

#[test]
#[ignore = "needs .NET"]
fn a_finding_has_its_own_line_where_ryujit_merges_two_statements() {
    let source = "class Order { public int Price; public IDiscount Discount; }
        interface IDiscount { int Apply(int price); }
        class C { static long Total(IList<Order> orders, int parts) {
            long total = 0;
            for (int i = 0; i < orders.Count; i++) {
                var order = orders[i];
                total += order.Discount.Apply(order.Price) / parts;
            }
            return total; } }";
    let folder = Folder::with(&[("c.cs", source)]);
    let arguments = ["dump", "c.cs", "-m", "Total", "--compiler", "ryujit"];
    let listing = stdout_of(folder.jitview().args(arguments));
    assert!(listing.contains("/ parts (line 7)"), "{listing}");
}

#[test]
#[ignore = "needs .NET"]
fn a_thread_static_has_its_name_after_ryujits_quick_way() {
    let source = "class C { [ThreadStatic] static object cache, spare;
        static object Get() => cache;
        static void Drop() => spare = null; }";
    let folder = Folder::with(&[("c.cs", source)]);
    let listing = stdout_of(&mut dump(&folder.path("c.cs"), RYUJIT));
    holds(&listing, &["return C.cache", "C.spare = null"]).unwrap();
}
