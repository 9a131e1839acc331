//! Listings as other tools print and wrap them, as a stream, and their versions.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use crate::support::{Folder, jitview, run, stdout_of};

const TWICE: &str = "; Assembly listing for method Pond:Twice(int):int (Tier1)
; Emitting BLENDED_CODE for generic X64 on Unix
G_M000_IG01:                ;; offset=0x0000
       push     rbx
G_M000_IG02:                ;; offset=0x0001
       call     [Pond:Depth():int]
       add      eax, eax
G_M000_IG03:                ;; offset=0x0009
       pop      rbx
       ret
; Total bytes of code 11
";

fn methods_from(folder: &Folder, arguments: &[&str]) -> Vec<Value> {
    let json = stdout_of(folder.jitview().args(arguments).args(["--format", "json"]));
    serde_json::from_str::<Value>(&json).unwrap()["methods"].as_array().unwrap().clone()
}

/// The methods that `annotate` finds. Opening the file, under any name, must give the same.
#[track_caller]
fn methods(text: &str) -> Vec<Value> {
    let folder = Folder::with(&[("a.txt", text), ("a.il", text)]);
    let methods = methods_from(&folder, &["annotate", "a.txt"]);
    assert_eq!(methods, methods_from(&folder, &["dump", "a.txt"]));
    assert_eq!(methods, methods_from(&folder, &["dump", "a.il"]));
    assert_eq!(annotated(text.as_bytes(), &["--comments", "off"]), text.as_bytes());
    methods
}

fn annotated(bytes: &[u8], options: &[&str]) -> Vec<u8> {
    let folder = Folder::with(&[]);
    fs::write(folder.path("a"), bytes).unwrap();
    let output = folder.jitview().args(["annotate", "a"]).args(options).output().unwrap();
    assert!(output.status.success());
    output.stdout
}

fn annotated_text(text: &str) -> String {
    String::from_utf8(annotated(text.as_bytes(), &[])).unwrap()
}

fn code(method: &Value) -> &[Value] {
    method["instructions"].as_array().unwrap()
}

/// Each method's name and number of instructions.
fn outline(methods: &[Value]) -> Vec<(&str, usize)> {
    methods.iter().map(|it| (it["name"].as_str().unwrap(), code(it).len())).collect()
}

fn has_bounds_check(method: &Value) -> bool {
    method["findings"].as_array().unwrap().iter().any(|it| it["kind"] == "bounds-check")
}

#[test]
fn benchmarkdotnet_counts_in_hex_with_or_without_addresses() {
    let lines = [
        ("00", "sub       rsp,38"),
        ("04", "cmp       edx,[rcx+8]"),
        ("07", "jae       near ptr M03_L01"),
        ("0D", "mov       rcx,offset MT_Pair`2[[A, B],[C, D]]"),
        ("17", "add       rsp,38"),
        ("1B", "ret"),
        ("", "M03_L01:"),
        ("1C", "call      qword ptr [7FFA10203040]; CORINFO_HELP_RNGCHKFAIL"),
        ("22", "int       3"),
    ];
    for (has_addresses, frame) in [(false, "38"), (false, "38h"), (true, "38")] {
        let mut text = "## .NET 9.0.2, X64 RyuJIT AVX2\n```assembly\n".to_owned();
        text += "; Farm.Pond.At(Int32[], Int32)\n;     return Check(a[i]);\n";
        for (offset, line) in lines {
            if !offset.is_empty() {
                text += "       ";
                if has_addresses {
                    text += &format!("7FFA112233{offset} ");
                }
            }
            text += &format!("{}\n", line.replace("38", frame));
        }
        text += "; Total bytes of code 35\n```\n";
        let found = methods(&text);
        assert_eq!(outline(&found), [("Farm.Pond.At(Int32[], Int32)", 8)]);
        assert_eq!(found[0]["size"], 35);
        assert_eq!(code(&found[0])[0]["sp"], -0x38);
        assert!(has_bounds_check(&found[0]), "{}", found[0]);
        assert_eq!(code(&found[0])[2]["offset"] == 7, has_addresses);
    }
    let fragment = annotated_text("       sub       rsp,48\n       mov       eax,[rcx+1C]\n");
    assert!(fragment.contains("72 bytes"), "{fragment}");
}

#[test]
fn compiler_explorer_and_disasmo_name_their_methods() {
    let explorer = "Pond:One():int (FullOpts):
       mov      eax, 1
       ret

Pond:At(int[],int):int (FullOpts):
       push     rax
       cmp      esi, dword ptr [rdi+0x08]
       jae      SHORT G_M77_IG04
       pop      rcx
       ret
G_M77_IG04:  ;; offset=0x0008
       call     CORINFO_HELP_RNGCHKFAIL
       int3
";
    let found = methods(explorer);
    assert_eq!(outline(&found), [("Pond:One():int", 2), ("Pond:At(int[],int):int", 7)]);
    assert!(has_bounds_check(&found[1]));

    let disasmo = TWICE.replace("Assembly listing for method", "Method").replace("code ", "code: ");
    let found = methods(&disasmo.repeat(2));
    assert_eq!(outline(&found), [("Pond:Twice(int):int", 5); 2]);
    assert_eq!(found[0]["size"], 11);
    assert_eq!(found[0]["tier"], "Tier1");
}

#[test]
fn sharplab_jumps_to_offsets() {
    let text = "; Core CLR 8.0.1 on x86

Pond..ctor()
    L0000: ret

Pond.Sum(Int32)
    L0000: xor eax, eax
    L0002: add eax, ecx
    L0004: dec ecx
    L0005: jne short L0002
    L0007: ret
";
    let found = methods(text);
    assert_eq!(outline(&found), [("Pond..ctor()", 1), ("Pond.Sum(Int32)", 5)]);
    assert_eq!(code(&found[1])[3]["group"], "L0002");
    assert!(annotated_text(text).contains("; loop"));
}

#[test]
fn margins_and_line_endings_change_nothing() {
    let behind = |margin: &dyn Fn(usize) -> String| -> String {
        TWICE.lines().enumerate().map(|(number, line)| margin(number) + line + "\n").collect()
    };
    let plain = methods(TWICE);
    for text in [
        behind(&|it| format!("2031-01-02T03:04:{it:02}.5Z ")),
        behind(&|it| format!("2031-01-02 03:04:{it:02},123 ")),
        behind(&|it| format!("[03:04:{it:02} INF] ")),
        behind(&|it| format!("Jan  2 03:04:{it:02} host app[{it}]: ")),
        behind(&|_| "> > ".into()),
        behind(&|_| "web-1  | ".into()),
        behind(&|_| "\x1b[32m".into()),
        TWICE.replace('\n', "\r"),
        TWICE.replace('\n', "\r\n"),
    ] {
        assert_eq!(methods(&text), plain, "{text}");
        assert!(annotated_text(&text).contains("; save rbx"), "{text}");
    }
}

#[test]
fn each_side_of_a_diff_is_explained_by_itself() {
    let mut text = "--- a/x.dasm\n+++ b/x.dasm\n@@ -1,11 +1,12 @@\n".to_owned();
    for line in TWICE.lines() {
        if line.contains("rbx") {
            text += &format!("-{line}\n+{}\n", line.replace("rbx", "r15"));
        } else if line.contains("eax, eax") {
            text += &format!(" {line}\n+       inc      eax\n");
        } else {
            text += &format!(" {line}\n");
        }
    }
    assert_eq!(outline(&methods(&text)), [("Pond:Twice(int):int", 5), ("Pond:Twice(int):int", 6)]);
    let output = annotated_text(&text);
    for (mark, comment) in [('-', "; save rbx"), ('+', "; save r15"), ('+', "; restore r15")] {
        assert!(output.lines().any(|it| it.starts_with(mark) && it.contains(comment)), "{output}");
    }
}

#[test]
fn what_is_not_understood_is_kept() {
    let odd = "       frobnicate\n       inc      r21d\n       {nf}    add      r16, r17\n       ptrue    p3.h\n";
    let text = TWICE.replace("       add      eax, eax\n", odd);
    assert_eq!(code(&methods(&text)[0]).len(), 8);
    let folder = Folder::with(&[("a.asm", &text), ("b.asm", &text.replace("p3.h", "p3.d"))]);
    assert!(run(folder.jitview().args(["diff", "a.asm", "b.asm"])).stdout.contains("1 changed"));
}

#[test]
fn precompiled_code_gets_no_claim_about_its_calls() {
    let call = "       lea      r11, [0x420100]\n       call     [r11]\n";
    for kind in ["ReadyToRun", "NativeAOT"] {
        let text = TWICE.replace("on Unix\n", &format!("on Unix\n; {kind} compilation\n"));
        let output = annotated_text(&text.replace("       call     [Pond:Depth():int]\n", call));
        assert!(!output.to_lowercase().contains("interface"), "{output}");
    }
    let cell = "G_M5_IG02:
            adrp    x11, [HIGH RELOC #0x430010]      // function address
            add     x11, x11, [LOW RELOC #0x430010]
            ldr     x2, [x11]
            blr     x2
";
    let named = TWICE.replace("X64", "ARM64").replace(
        "       call     [Pond:Depth():int]\n",
        "            movz    x11, #0x40      // code for IPond:Depth():int:this
            movk    x11, #0x2 LSL #32
            ldr     xip0, [x11]
            blr     xip0\n",
    );
    assert!(!annotated_text(cell).to_lowercase().contains("interface"));
    assert!(!annotated_text(&named).to_lowercase().contains("direct call"));
}

#[test]
fn bytes_pass_through_and_utf16_is_read() {
    let text = [b"na\xEFve \x00\xFF\n", TWICE.as_bytes(), b"\xC3"].concat();
    let output = annotated(&text, &[]);
    assert!(output.starts_with(b"na\xEFve \x00\xFF\n; Assembly") && output.ends_with(b"11\n\xC3"));
    let wide: Vec<_> =
        format!("\u{FEFF}{TWICE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(annotated(&wide, &[]), annotated(TWICE.as_bytes(), &[]));
}

#[test]
fn text_without_a_listing_is_reported() {
    let folder = Folder::with(&[("a.log", "Pond.Fill(3)\n- call me\n+            if (full)\n")]);
    for (command, status) in [("annotate", 0), ("dump", 1)] {
        let outcome = run(folder.jitview().args([command, "a.log"]));
        assert_eq!(outcome.status, Some(status));
        assert!(outcome.stderr.contains("a.log: found no RyuJIT listing"), "{outcome:?}");
    }
}

#[test]
fn a_label_shows_its_caption() {
    let output = annotated_text(TWICE);
    assert!(
        output.lines().any(|it| it.starts_with("G_M000_IG01") && it.contains("prolog")),
        "{output}"
    );
}

/// `annotate` on a pipe that stays open.
struct Stream {
    child: Child,
    lines: Receiver<String>,
}

impl Stream {
    fn start(options: &[&str]) -> Stream {
        let mut command = jitview();
        command.arg("annotate").args(options);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|it| sender.send(it).ok())
        });
        Stream { child, lines }
    }

    /// Returns what came before the awaited line.
    #[track_caller]
    fn send_and_await(&mut self, text: &str, awaited: &str) -> String {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
        let mut before = String::new();
        loop {
            let line = self.lines.recv_timeout(Duration::from_secs(60)).expect(awaited);
            if line.contains(awaited) {
                return before;
            }
            before += &line;
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

#[test]
fn a_method_appears_when_it_ends_and_other_lines_at_once() {
    let mut stream = Stream::start(&[]);
    stream.send_and_await("hello\n", "hello");
    assert!(stream.send_and_await(TWICE, "Total bytes").contains("; save rbx"));
    let (start, end) = TWICE.split_at(TWICE.find("G_M000_IG02").unwrap());
    stream.send_and_await(&format!("{start}listening\n"), "listening");
    assert!(stream.send_and_await(end, "Total bytes").contains("; save rbx"));

    let mixed = stream.send_and_await(&[start, TWICE, end, "done\n"].concat(), "done");
    assert!(mixed.contains("push     rbx") && !mixed.contains("save rbx"), "{mixed}");

    Stream::start(&["--format", "json"]).send_and_await(&TWICE.repeat(2), "Pond:Twice");
}

#[test]
fn an_endless_listing_or_line_is_not_held() {
    let mut stream = Stream::start(&[]);
    let start = &TWICE[..TWICE.find("       call").unwrap()];
    let filler = format!("       nop      ; {}\n", "x".repeat(1000));
    let held = stream.send_and_await(&(start.to_owned() + &filler.repeat(4000)), "nop");
    assert!(!held.contains("save rbx"));

    let line = "y".repeat(1 << 20) + "\r\n";
    let output = annotated_text(&(line.clone() + TWICE));
    assert!(output.starts_with(&line) && output.contains("; save rbx"));
}

fn tiers() -> String {
    let titles = ["Tier0", "Instrumented Tier0", "Tier1-OSR", "Tier1"];
    titles.map(|it| TWICE.replace("Tier1", it)).concat()
        + &TWICE.replace("Twice", "Other").replace("Tier1", "Tier0")
}

#[test]
fn tier_and_number_choose_versions() {
    let folder = Folder::with(&[
        ("a.asm", &tiers()),
        ("b.asm", TWICE),
        ("a.il", ".method static void M() { ret }"),
    ]);
    let list = |options: &[&str]| {
        let names = stdout_of(folder.jitview().args(["list", "a.asm"]).args(options));
        names.replace("Pond:", "").replace("(int):int", "").replace('\n', ",")
    };
    assert_eq!(list(&[]), "Twice,Twice #2,Twice #3,Twice #4,Other,");
    assert_eq!(list(&["--tier", "tier0"]), "Twice,Other,");
    assert_eq!(list(&["--tier", "instrumented"]), "Twice #2,");
    assert_eq!(list(&["--tier", "osr"]), "Twice #3,");
    assert_eq!(list(&["--tier", "last"]), "Twice #4,Other,");
    assert_eq!(list(&["--tier", "tier1", "-m", "Pond:Twice(int):int"]), "Twice #4,");
    for pattern in ["Pond:Twice(int):int #2", "Twice #2", "*#2"] {
        assert_eq!(list(&["-m", pattern]), "Twice #2,");
    }
    for command in ["annotate", "dump"] {
        let last = methods_from(&folder, &[command, "a.asm", "--tier", "last"]);
        assert_eq!(last.iter().map(|it| &it["tier"]).collect::<Vec<_>>(), ["Tier1", "Tier0"]);
    }
    let diff = |tier| run(folder.jitview().args(["diff", "b.asm", "a.asm", "--tier", tier]));
    assert_eq!(diff("tier1").status, Some(0));
    assert!(diff("osr").stdout.contains("1 added"));
    let neither = run(folder.jitview().args(["diff", "b.asm", "b.asm", "--tier", "osr"]));
    assert_eq!(neither.status, Some(1));
    stdout_of(folder.jitview().args(["check", "a.asm"]));
    stdout_of(folder.jitview().args(["dump", "a.asm", "--show", "il,ir,asm,stubs"]));
    for (arguments, words) in [
        (["dump", "b.asm", "--tier", "osr"], "it has: Tier1"),
        (["dump", "a.il", "--tier", "osr"], "only listings have tiers"),
        (["dump", "a.asm", "-m", "Twoce"], "nearest: Pond:Twice"),
        (["run", "a.asm", "-m", "Other"], "nothing to run"),
    ] {
        let outcome = run(folder.jitview().args(arguments));
        assert!(outcome.status == Some(1) && outcome.stderr.contains(words), "{outcome:?}");
    }
}

#[cfg(unix)]
#[test]
fn the_inspector_shows_and_moves_between_versions() {
    let folder = crate::inspector::folder_with(&[("a.asm", &tiers())]);
    let mut terminal = crate::inspector::open(&folder, &["a.asm"]);
    terminal.wait_for("· Tier0, 11 B");
    terminal.press("}").wait_for("· Instrumented Tier0, 11 B");
    terminal.press("{{").wait_for("· Tier1, 11 B");
    terminal.press("m").wait_for("Tier1-OSR, 11 B");
}
