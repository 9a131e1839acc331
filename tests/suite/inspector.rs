//! The inspector, driven through a terminal as a user drives it.

use std::fs;
use std::path::Path;

use base64::Engine;
use portable_pty::PtySize;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Folder, stdout_of};
use crate::terminal::{Terminal, blank_screen, jitview};

/// A method whose constant shows in the IL, and in decimal in the machine code.
fn source(constant: u32) -> String {
    format!(
        ".method static int32 Step(int32[] items) {{
            ldarg.0
            ldlen
            conv.i4
            ldc.i4 {constant}
            xor //! flip some bits
            ret
        }}"
    )
}

pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

pub fn open(folder: &TempDir, arguments: &[&str]) -> Terminal {
    let arguments = [arguments, &["--target", "x64"]].concat();
    let mut terminal = Terminal::start(jitview(folder.path(), &arguments), 100, 30);
    terminal.wait_for("instructions");
    terminal
}

fn open_step() -> (TempDir, Terminal) {
    let folder = folder_with(&[("step.il", &source(11))]);
    let terminal = open(&folder, &["step.il"]);
    (folder, terminal)
}

/// Waits for a line that starts with `marks` in the gutter and holds all of `parts`.
#[track_caller]
pub fn wait_for_row(terminal: &mut Terminal, marks: &str, parts: &[&str]) {
    let is_it = |line: &str| line.starts_with(marks) && parts.iter().all(|it| line.contains(it));
    terminal.wait_until(&format!("{marks} {parts:?}"), |it| it.text().lines().any(is_it));
}

#[track_caller]
fn assert_restored(terminal: &mut Terminal) {
    terminal.wait_until("the normal screen", |terminal| {
        let screen = terminal.parser.screen();
        !screen.alternate_screen() && !screen.hide_cursor()
    });
    assert_eq!(terminal.parser.screen().mouse_protocol_mode(), vt100::MouseProtocolMode::None);
    let modes = format!("{:?}", terminal.pty.get_termios().unwrap().local_flags);
    assert!(modes.contains("ICANON"), "still in raw mode: {modes}");
}

#[test]
fn select_save_break_mend_and_quit() {
    let (folder, mut terminal) = open_step();
    let file = folder.path().join("step.il");
    terminal.wait_for("built-in compiler").wait_for("Trees");
    terminal.press("Gk").wait_for("stack: int32, int32").wait_for("→ XOR → ");
    wait_for_row(&mut terminal, "▌", &["xor ", ", 11", " flip some bits"]);

    fs::write(&file, source(22)).unwrap();
    wait_for_row(&mut terminal, "▌~", &["xor ", ", 22"]);

    fs::write(&file, source(33).replace("ldlen", "ldlne")).unwrap();
    terminal.wait_for("step.il:3:13: error").wait_for("last good view");
    wait_for_row(&mut terminal, "▌~", &["xor ", ", 22"]);

    // This one assembles, but leaves the method invalid.
    fs::write(&file, source(33).replace("ldc.i4 33", "nop")).unwrap();
    terminal.wait_for("step.il:6:13: error").wait_for("last good view");
    wait_for_row(&mut terminal, "▌~", &["xor ", ", 22"]);

    fs::write(&file, source(44)).unwrap();
    wait_for_row(&mut terminal, "▌~", &["xor ", ", 44"]);
    terminal.settle();
    assert!(!terminal.text().contains("error"), "{}", terminal.text());

    assert!(terminal.press("q").child.wait().unwrap().success());
    assert_restored(&mut terminal);
}

#[test]
fn every_way_of_saving_reloads_again_and_again() {
    let folder = folder_with(&[("deep/er/step.il", &source(11))]);
    let mut terminal = open(&folder, &["deep/er/step.il"]);
    let file = folder.path().join("deep/er/step.il");
    let beside = file.with_extension("tmp");
    for (constant, way) in (20..).zip((0..5).cycle().take(10)) {
        let mut written = &file;
        match way {
            0 => {}
            1 => written = &beside,
            2 => fs::rename(&file, file.with_extension("il~")).unwrap(),
            3 => {
                fs::remove_file(&file).unwrap();
                terminal.wait_for("last good view");
            }
            _ => {
                fs::remove_dir_all(folder.path().join("deep")).unwrap();
                terminal.wait_for("last good view");
                fs::create_dir_all(file.parent().unwrap()).unwrap();
            }
        }
        fs::write(written, source(constant)).unwrap();
        if *written != file {
            fs::rename(written, &file).unwrap();
        }
        wait_for_row(&mut terminal, "", &["xor ", &format!(", {constant}")]);
    }
}

#[test]
fn a_thousand_quick_saves_end_on_the_last() {
    let (folder, mut terminal) = open_step();
    for constant in (1000..2000).chain([77]) {
        fs::write(folder.path().join("step.il"), source(constant)).unwrap();
    }
    wait_for_row(&mut terminal, "", &["xor ", ", 77"]);
}

#[test]
fn an_included_file_behind_a_link_is_watched() {
    let folder =
        folder_with(&[("main.il", "#include \"link.il\"\n"), ("lib/step.il", &source(11))]);
    std::os::unix::fs::symlink("lib/step.il", folder.path().join("link.il")).unwrap();
    let mut terminal = open(&folder, &["main.il"]);
    fs::write(folder.path().join("lib/step.il"), source(22)).unwrap();
    wait_for_row(&mut terminal, "", &["xor ", ", 22"]);
}

#[test]
fn a_file_that_starts_broken_opens_once_it_is_mended() {
    let folder = folder_with(&[("step.il", ".klass")]);
    let mut terminal = Terminal::start(jitview(folder.path(), &["step.il"]), 80, 24);
    terminal.wait_for("step.il:1:1: error");
    fs::write(folder.path().join("step.il"), source(11)).unwrap();
    terminal.wait_for("IL_0000: ldarg.0");
}

#[test]
fn a_users_theme_comes_from_the_settings_and_reloads() {
    let theme =
        |background| include_str!("../../themes/dark.tmTheme").replace("#16181D", background);
    let folder = folder_with(&[
        ("step.il", &source(11)),
        ("mine.tmTheme", &theme("#010203")),
        ("settings.toml", "theme = 'mine.tmTheme'\n[keys]\nquit = ['Q']"),
    ]);
    let mut terminal = open(&folder, &["step.il"]);
    let has_background = |r, g, b| {
        move |it: &Terminal| {
            it.parser.screen().cell(1, 0).unwrap().bgcolor() == vt100::Color::Rgb(r, g, b)
        }
    };
    terminal.wait_for("Q quit").wait_until("the user's background", has_background(1, 2, 3));
    fs::write(folder.path().join("mine.tmTheme"), theme("#040506")).unwrap();
    terminal.wait_until("the new background", has_background(4, 5, 6));

    fs::write(folder.path().join("step.il"), ".method static int32 F() { ldc.i4.7 ret }").unwrap();
    terminal.wait_for("ldc.i4.7").press("Gbr").wait_for("Breakpoint");
    fs::write(folder.path().join("mine.tmTheme"), theme("#070809")).unwrap();
    terminal.wait_until("the third background", has_background(7, 8, 9));
    assert!(!terminal.text().contains("stale"), "{}", terminal.text());
}

#[test]
fn colours_are_those_that_the_terminal_has() {
    let colours_with = |variable, value| {
        let mut command = jitview(Path::new(env!("CARGO_MANIFEST_DIR")), &["samples/method.il"]);
        command.env(variable, value);
        let mut terminal = Terminal::start(command, 80, 24);
        let written = String::from_utf8_lossy(&terminal.wait_for("instructions").transcript);
        (written.contains("38;2;"), written.contains("38;5;"))
    };
    assert_eq!(colours_with("COLORTERM", "truecolor"), (true, false));
    assert_eq!(colours_with("COLORTERM", ""), (false, true));
    assert_eq!(colours_with("NO_COLOR", "1"), (false, false));
}

#[test]
fn the_screen_follows_a_resize_down_to_ten_by_three() {
    let (_folder, mut terminal) = open_step();
    for (cols, rows, last_line) in [(10, 3, " tab pane"), (200, 50, "q quit"), (80, 24, "q quit")] {
        terminal.parser = blank_screen(cols, rows);
        terminal.pty.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        terminal.wait_until("a whole screen", |terminal| {
            let text = terminal.text();
            text.contains("built-in") && text.split('\n').next_back().unwrap().contains(last_line)
        });
    }
}

#[test]
fn the_opt_key_recompiles_and_copy_sends_the_listing_to_the_terminal() {
    let (_folder, mut terminal) = open_step();
    terminal.press("Gko").wait_for("opt min").wait_for("→ XOR → ");
    terminal.press("hy").wait_for("copied the machine code");
    let written = String::from_utf8_lossy(&terminal.transcript);
    let encoded = written.split_once("\x1b]52;c;").unwrap().1.split_once('\x07').unwrap().0;
    let copied = base64::engine::general_purpose::STANDARD.decode(encoded).unwrap();
    assert!(String::from_utf8(copied).unwrap().contains("[rbp-0x"));
}

#[test]
fn neither_its_own_reading_nor_a_neighbouring_file_wakes_the_screen() {
    let (folder, mut terminal) = open_step();
    let written = terminal.press("G").wait_for("→ RETURN").settle().transcript.len();
    fs::write(folder.path().join("notes.txt"), "unrelated").unwrap();
    assert_eq!(terminal.settle().transcript.len(), written);
}

#[test]
fn a_signal_restores_the_terminal() {
    let (_folder, mut terminal) = open_step();
    let id = terminal.child.process_id().unwrap();
    // SAFETY: sending a signal to our own child touches no memory.
    assert_eq!(unsafe { libc::kill(id as libc::pid_t, libc::SIGTERM) }, 0);
    assert!(terminal.child.wait().unwrap().signal().is_some());
    assert_restored(&mut terminal);
}

/// `Total` has a bounds check in its loop, from an inlinee two deep, and a division after it.
/// The loop's test is unsigned, so it is not cloned.
const NESTED: &str = ".class Sums {
.method static int32 Total(int32[] items, int32 count) {
  .locals init (int32 sum, int32 i)
  br test
next:
  ldloc sum  ldarg items  ldloc i  call int32 Sums::Outer(int32[], int32)  add  stloc sum
  ldloc i  ldc.i4.1  add  stloc i
test:
  ldloc i  ldarg count  blt.un next
  ldloc sum  ldarg count  div  ret }
.method static int32 Outer(int32[] a, int32 i) aggressiveinlining {
  ldarg a  ldarg i  call int32 Sums::Inner(int32[], int32)
  call int32 Sums::KeptOutOfLineAndGivenAVeryLongNameIndeed(int32)  ret }
.method static int32 Inner(int32[] a, int32 i) { ldarg a  ldarg i  ldelem.i4  ret }
.method static int32 KeptOutOfLineAndGivenAVeryLongNameIndeed(int32 x) noinlining { ldarg x  ret }
}";

fn open_nested() -> (TempDir, Terminal) {
    let folder = folder_with(&[("sums.il", NESTED)]);
    let terminal = open(&folder, &["sums.il", "-m", "Total"]);
    (folder, terminal)
}

/// The row and the column at which `text` first shows.
#[track_caller]
fn place_of(terminal: &Terminal, text: &str) -> (u16, u16) {
    let screen = terminal.text();
    let column = |line: &str| Some(line[..line.find(text)?].chars().count() as u16);
    let place = screen.lines().zip(0..).find_map(|(line, row)| Some((row, column(line)?)));
    place.unwrap_or_else(|| panic!("no `{text}` in\n{screen}"))
}

#[test]
fn the_list_has_findings_in_loops_then_the_others_then_the_tree_of_verdicts() {
    let (_folder, mut terminal) = open_nested();
    terminal.press("V").wait_for("enter goes to its place").settle();
    let order = [
        "What costs time",
        "line 6    in a loop   bounds check: items[i]",
        "line 10               division",
        "What the optimiser decided",
        "  inlined Sums:Outer",
        "  │ inlined Sums:Inner",
        "  │ │ bounds check kept",
        "  │ not inlined: Sums:Kept",
    ];
    let rows = order.map(|text| place_of(&terminal, text).0);
    assert!(rows.is_sorted(), "{}", terminal.text());

    // The line is the inlinee's, and Why is scrolled to the instruction that the cursor is on.
    terminal.press("\r").wait_for("Why  sums.il:14 → IL_0011 → BOUNDS_CHECK");
    wait_for_row(&mut terminal, "▌", &["jae ", "outside items"]);
    terminal.wait_for("\n  if index i is outside items");
    terminal.press(&"K".repeat(20)).wait_for("\n  compare i with items.Length");
    terminal.wait_for("Inlined from Sums.Inner, within Sums.Outer.");
}

#[test]
fn search_finds_a_reading_which_stands_out_in_every_theme() {
    for theme in ["dark", "light", "high-contrast"] {
        let folder = folder_with(&[("sums.il", NESTED)]);
        let mut terminal = open(&folder, &["sums.il", "-m", "Total", "--theme", theme]);
        terminal.press("/i++\r");
        wait_for_row(&mut terminal, "▌", &["inc ", "; i++"]);
        terminal.press("z").wait_for("unzoom").settle();
        let (row, column) = place_of(&terminal, "; compare i with items.Length · ");
        let cell = |offset| terminal.parser.screen().cell(row, column + offset).unwrap();
        let reading = cell(2);
        let comment = cell(34);
        assert!(reading.bold() && !comment.bold(), "{theme}");
        assert_ne!(reading.fgcolor(), comment.fgcolor(), "{theme}");
    }
}

#[test]
fn an_instruction_is_cut_before_its_reading_until_the_pane_is_scrolled() {
    let (_folder, mut terminal) = open_nested();
    terminal.press("hz/call  [\r");
    wait_for_row(&mut terminal, "▌", &["call ", "… ; eax = KeptOutOfLineAndGivenAVeryLong"]);
    terminal.press("L");
    wait_for_row(&mut terminal, "▌", &["VeryLongNameIndeed(int):int]"]);
}

#[test]
fn the_tree_of_inlinees_has_each_calls_offset_in_its_own_caller() {
    let folder = Folder::with(&[("sums.il", NESTED)]);
    let dump = ["dump", "sums.il", "-m", "Total", "--format", "json"];
    let json: Value = serde_json::from_str(&stdout_of(folder.jitview().args(dump))).unwrap();
    let method = &json["methods"][0];
    let expected = json!([
        {"id": 0, "parent": null, "name": "Sums:Outer(int[],int):int", "il_offset": 17},
        {"id": 1, "parent": 0, "name": "Sums:Inner(int[],int):int", "il_offset": 8},
    ]);
    assert_eq!(method["inlinees"], expected);
    let inlinee_of = |start: &str| {
        let mut instructions = method["instructions"].as_array().unwrap().iter();
        let found = instructions.find(|it| it["text"].as_str().unwrap().starts_with(start));
        found.map(|it| it["inlinee"].as_u64())
    };
    if cfg!(target_arch = "x86_64") {
        let found = ["jae", "call", "idiv"].map(inlinee_of);
        assert_eq!(found, [Some(Some(1)), Some(Some(0)), Some(None)]);
    }
}

#[test]
#[ignore = "needs .NET"]
fn enter_follows_ryujits_call_into_the_framework_at_the_instance_called() {
    let source = "public struct Id { public long Value; }
        public static class Table {
            public static bool Has(System.Collections.Generic.Dictionary<Id, short> map, Id id) =>
                map.ContainsKey(id);
        }";
    let folder = folder_with(&[("table.cs", source)]);
    let mut terminal = open(&folder, &["table.cs", "-m", "Has", "--compiler", "ryujit"]);
    terminal.press("\t\t/FindValue\r").wait_for("through the callee's cell");
    terminal.press("\r").wait_for("Dictionary`2[Id,short]:FindValue(Id)");
    terminal.press("/_buckets\r").wait_for("this._buckets");
    assert!(terminal.text().contains("RyuJIT") && !terminal.text().contains("No machine code"));
}

#[test]
#[ignore = "needs .NET"]
fn a_row_of_ryujits_locals_marks_where_the_variable_has_a_home() {
    // The return buffer makes `size` RyuJIT's V01, and the trees' V00.
    let source = "public struct Wide { public long A, B, C; }
        public static class Maker {
            public static Wide Make(long size, long unused) => new Wide { B = size * 5 };
        }";
    let folder = folder_with(&[("maker.cs", source)]);
    let mut terminal = open(&folder, &["maker.cs", "-m", "Make", "--compiler", "ryujit"]);
    terminal.press("hg/V01 arg0\r").wait_for("RyuJIT reports a home for it");
    let is_marked = |line: &str| line.contains('▌') && line.contains("LCL_VAR long V00 arg0");
    terminal.wait_until("the use of size", |it| it.text().lines().any(is_marked));
    terminal.press("z");
    wait_for_row(&mut terminal, "╎", &["lea ", "size * 5"]);
    wait_for_row(&mut terminal, "  ", &[" ret "]);
}

#[test]
#[ignore = "needs .NET"]
fn enter_follows_ryujits_call_into_a_reference() {
    let library = ".assembly extern System.Runtime {} .assembly Library {}
        .class public Library { .method public static int32 Scale(int32 x) noinlining {
          ldarg x  ldc.i4 1234  mul  ret } }";
    let user = ".assembly extern System.Runtime {} .assembly extern Library {} .assembly User {}
        .class public User { .method public static int32 Use(int32 x) {
          ldarg x  call int32 [Library]Library::Scale(int32)  neg  ret } }";
    let folder = folder_with(&[("Library.il", library), ("User.il", user)]);
    for name in ["Library", "User"] {
        let files = [format!("{name}.il"), "-o".into(), format!("{name}.dll")];
        stdout_of(crate::support::jitview().current_dir(&folder).arg("assemble").args(files));
    }
    let mut terminal = open(&folder, &["User.dll", "--compiler", "ryujit"]);
    terminal.press("h/call  [\r\r").wait_for("› Library:Scale(int):int");
    wait_for_row(&mut terminal, "", &["imul ", "x * 1234"]);
    terminal.wait_for("RyuJIT");
}
