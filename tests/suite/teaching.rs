//! The frame, the source, the tour and the marks of mistakes, through a terminal.

use std::fs;

use portable_pty::PtySize;

use crate::inspector::{folder_with, open};
use crate::support::{Folder, run, shared, stdout_of};
use crate::terminal::{Terminal, blank_screen, jitview};

fn demo(arguments: &[&str], (columns, rows): (u16, u16)) -> Terminal {
    let command = jitview(&std::env::temp_dir(), &[&["demo"], arguments].concat());
    let mut terminal = Terminal::start(command, columns, rows);
    terminal.wait_for("instructions");
    terminal
}

/// Waits until, for each list of pieces, some line has them in that order.
#[track_caller]
fn wait_for_lines(terminal: &mut Terminal, expected: &[&[&str]]) {
    let has = |line: &str, pieces: &[&str]| {
        pieces.iter().try_fold(line, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
    };
    terminal.wait_until(&format!("{expected:?}"), |terminal| {
        let text = terminal.text();
        expected.iter().all(|pieces| text.lines().any(|line| has(line, pieces)))
    });
}

fn at_saving_prolog(target: &str, size: (u16, u16)) -> Terminal {
    let mut terminal = demo(&["frames", "--target", target], size);
    terminal.press("n").wait_for("2/6");
    terminal.press("n").wait_for("The prolog saves registers");
    terminal
}

#[test]
fn the_frame_follows_the_cursor_through_a_prolog_and_an_epilog_on_x64() {
    let mut terminal = at_saving_prolog("x64", (160, 45));
    let steps: [&[&[&str]]; 4] = [
        &[
            &["+0x00 │ return address"],
            &["* -0x08 │ the caller's r15", "◂ rsp"],
            &["-0x10 ┊ the caller's rbx", "not yet"],
            &["edi", " a"],
        ],
        &[&["  -0x08 │ the caller's r15"], &["* -0x10 │ the caller's rbx", "◂ rsp"]],
        &[&["-0x18 │ padding", "◂ rsp"], &["rbx", "the caller's rbx"]],
        &[&["-0x18 │ padding", "◂ rsp"], &["ebx", " a"]],
    ];
    for step in steps {
        wait_for_lines(&mut terminal, step);
        terminal.press("j");
    }
    terminal.press("n").wait_for("The epilog undoes the prolog");
    wait_for_lines(&mut terminal, &[&["-0x18 ┊ padding", "freed"], &["-0x10 │", "◂ rsp"]]);
    wait_for_lines(terminal.press("j"), &[&["r -0x10 ┊ the caller's rbx", "restored"]]);
    wait_for_lines(terminal.press("jj"), &[&["r +0x00 │ return address", "◂ rsp"]]);
}

#[test]
fn the_frame_follows_the_cursor_through_a_prolog_on_arm64() {
    let mut terminal = at_saving_prolog("arm64", (160, 45));
    let steps: [&[&[&str]]; 3] = [
        &[
            &["-0x10 │ the caller's x19", "unfilled"],
            &["* -0x18 │ return address"],
            &["* -0x20 │ the caller's fp", "◂ sp"],
        ],
        &[&["* -0x08 │ the caller's x20"], &["* -0x10 │ the caller's x19"]],
        &[&["  -0x10 │ the caller's x19"], &["-0x20 │ the caller's fp", "◂ sp fp"]],
    ];
    for step in steps {
        wait_for_lines(&mut terminal, step);
        terminal.press("j");
    }
}

#[test]
fn the_frame_shows_by_itself_only_in_a_prolog_or_an_epilog() {
    let folder = folder_with(&[("method.il", include_str!("../../samples/method.il"))]);
    let mut terminal = open(&folder, &["method.il"]);
    let has_frame = |terminal: &Terminal| terminal.text().contains("─ Frame ");
    assert!(!has_frame(&terminal));
    terminal.press("F").wait_until("the frame", has_frame);
    terminal.press("F").wait_until("no frame", |it| !has_frame(it));
    terminal.press("/push r15\r").wait_until("the frame", has_frame);
}

#[test]
fn another_target_or_level_keeps_the_step_of_the_prolog() {
    let mut terminal = at_saving_prolog("x64", (160, 45));
    wait_for_lines(&mut terminal, &[&["▌", "push", "r15"]]);
    wait_for_lines(terminal.press("t"), &[&["▌", "stp", "x19, x20"]]);
    wait_for_lines(terminal.press("t"), &[&["▌", "push", "r15"]]);
    wait_for_lines(terminal.press("o"), &[&["opt min"], &["▌", "push", "rbp"]]);
}

#[test]
fn every_lesson_of_the_tour_fits_a_projector() {
    let mut terminal = demo(&["--target", "x64"], (100, 28));
    let count = include_str!("../../src/cli/tour.toml").matches("[[lessons]]").count();
    for number in 1..=count {
        terminal.wait_for(&format!(" {number}/{count} ─"));
        terminal.wait_until("its code", |it| !it.text().contains("working…"));
        let screen = terminal.text();
        let text: Vec<_> = screen.lines().skip(2).take_while(|it| !it.starts_with('─')).collect();
        assert!(text.len() <= 3 && text.last().unwrap().trim_end().ends_with('.'), "{screen}");
        assert!(!text.concat().contains(['{', '`']), "{screen}");
        let mut code =
            screen.split("─ Machine code").nth(1).unwrap().split("─ Why").next().unwrap().lines();
        assert!(code.any(|it| it.contains('▌') && it.contains([';', '/'])), "{screen}");
        terminal.press("n");
    }
    terminal.wait_for("that was the last lesson").press("N");
    terminal.wait_for(&format!(" {}/{count} ─", count - 1));
}

#[test]
fn a_key_changes_the_system_and_two_can_be_compared() {
    let mut terminal = demo(&["systems", "--target", "x64"], (160, 40));
    terminal.wait_for("shadow space").wait_for("· windows").press("O");
    terminal.wait_until("a push", |it| it.text().contains("align the stack"));
    terminal.press("O").press("d").press("d").press("d").press("d");
    wait_for_lines(&mut terminal, &[&["windows", "linux"], &["sub", "rsp, 40"]]);
}

#[test]
fn a_smaller_screen_keeps_the_cursor_in_view() {
    let mut terminal = demo(&["pinvoke", "--target", "x64"], (160, 45));
    wait_for_lines(terminal.press("/pop r13\r"), &[&["▌", "pop", "r13"]]);
    terminal.parser = blank_screen(80, 24);
    terminal.pty.resize(PtySize { rows: 24, cols: 80, ..PtySize::default() }).unwrap();
    wait_for_lines(&mut terminal, &[&["▌", "pop", "r13"]]);
}

#[test]
fn side_by_side_has_its_comments_at_100_columns() {
    let folder = folder_with(&[("method.il", include_str!("../../samples/method.il"))]);
    let mut terminal = open(&folder, &["method.il"]);
    wait_for_lines(
        terminal.press("d"),
        &[&["─ min ", "─ full "], &["; edi = sum", "│", "; edi = sum"]],
    );
}

#[test]
fn a_key_after_a_flood_of_wheel_events_is_read() {
    let mut terminal = demo(&[], (100, 28));
    terminal.press(&("\x1b[<65;50;15M".repeat(300) + "q"));
    terminal.wait_until("the normal screen", |it| !it.parser.screen().alternate_screen());
    assert!(terminal.child.wait().unwrap().success());
}

const MISSPELT: &str = "\
.class Account extends [System.Runtime]System.Object { .field public int32 Balance }
.method static int32 Fine() { ldc.i4.1 ret }
.method static int32 Read(class Account account) {
    ldarg.0
    ldfld int32 Account::Balanse
    ret
}
.method static object Make() {
    ldc.i4.1
    newarr Acount
    ret
}
.class Savings extends Accont {}";

#[test]
fn check_warns_of_a_misspelt_class() {
    let folder = Folder::with(&[("bank.il", MISSPELT)]);
    let warnings = run(folder.jitview().args(["check", "bank.il"])).stderr;
    for expected in
        ["bank.il:10:5: warning: no assembly defines the class Acount", "Accont, which Savings"]
    {
        assert!(warnings.contains(expected), "{warnings}");
    }
    let code = stdout_of(folder.jitview().args(["dump", "bank.il", "-m", "Read"]));
    assert!(code.contains("a field or a method that was not found"), "{code}");
}

#[test]
#[cfg(unix)]
fn a_warning_is_marked_found_opened_in_the_editor_and_mended() {
    let mend = "printf '%s' \"$1\" >line; sed s/Balanse/Balance/ \"$2\" >new; mv new \"$2\"";
    let folder = folder_with(&[("bank.il", MISSPELT), ("mend.sh", mend)]);
    let mut command = jitview(folder.path(), &["bank.il", "--target", "x64"]);
    command.env("VISUAL", "sh 'mend.sh'");
    let mut terminal = Terminal::start(command, 120, 30);
    terminal.wait_for("w faults").press("m");
    wait_for_lines(
        &mut terminal,
        &[&["!<Module>:Read"], &["!<Module>:Make"], &["▌ <Module>:Fine"]],
    );
    terminal.press("\x1b").wait_until("no picker", |it| !it.text().contains("Methods"));

    // The first is about the file, and has no line.
    terminal.press("w").wait_for("1 of 3").press("w").wait_for("2 of 3, line 5");
    wait_for_lines(
        &mut terminal,
        &[&["▌!", "5", "ldfld"], &["1 warning"], &["did you mean `Balance`?"]],
    );
    terminal.press("W").wait_for("changed Read");
    assert_eq!(fs::read_to_string(folder.path().join("line")).unwrap(), "+5");
    assert!(!terminal.text().contains("1 warning"));
}

#[test]
fn the_palette_runs_what_is_picked_and_panes_can_be_hidden() {
    let folder = folder_with(&[("method.il", include_str!("../../samples/method.il"))]);
    let mut terminal = open(&folder, &["method.il"]);
    terminal.press("?hide trees").wait_for("▌3 ").press("\r");
    terminal.wait_until("no trees", |it| {
        it.text().contains("─ IL ") && !it.text().contains("─ Trees ")
    });
    let divider =
        |terminal: &Terminal| terminal.text().lines().nth(1)?.chars().position(|it| it == '┬');
    let before = divider(&terminal);
    terminal.press("+").wait_until("a wider IL pane", |it| divider(it) > before);
    terminal.press("P").wait_for("wrote Module.RunningTotal.html");
    terminal.press("P").wait_for("wrote Module.RunningTotal-2.html");
}

#[test]
#[ignore = "needs JITVIEW_SHARED and .NET"]
fn a_line_of_source_lights_its_instructions_in_an_inlinee_too() {
    let source = "static class C\n{\n    [System.Runtime.CompilerServices.MethodImpl(256)] static int Mix(int x)\n    {\n        Last = x * 77;\n        return Last ^ 12345;\n    }\n    \
        public static int Use(int a)\n    {\n        int b = a / 7;\n        return Mix(b) - 9;\n    }\n    static int Last;\n}";
    let folder = folder_with(&[("C.cs", source)]);
    for compiler in ["builtin", "ryujit"] {
        let arguments = ["C.cs", "-m", "Use", "--compiler", compiler];
        let mut terminal = Terminal::start(jitview(folder.path(), &arguments), 180, 50);
        terminal.wait_for("─ Source ").wait_for("C.Mix, inlined from C.cs");
        // RyuJIT moves the division into the inlinee's statement, and reports it there.
        let knows_each_line = compiler == "builtin";
        if knows_each_line {
            terminal.press("/int b = a\r");
            wait_for_lines(&mut terminal, &[&["▌", "10", "int b = a / 7;"], &["▌", "sar"]]);
        }
        terminal.press("/x * 77\r");
        wait_for_lines(&mut terminal, &[&["▌", "5", "Last = x * 77;"], &["▌", "imul", "77"]]);
        terminal.press("a").wait_for("10: int b = a / 7;");

        let mut dump = crate::support::jitview();
        let code = stdout_of(
            dump.current_dir(folder.path()).arg("dump").args(arguments).args(["--show", "source"]),
        );
        assert!(code.contains("; C.Mix, 5: Last = x"), "{code}");
        assert!(!knows_each_line || code.contains("; 10: int b = a / 7;\n"), "{code}");
    }
}

#[test]
#[ignore = "needs JITVIEW_SHARED and .NET"]
fn what_is_said_of_a_constant_and_of_an_address_is_true() {
    let mut dump = crate::support::jitview();
    let json = stdout_of(
        dump.arg("dump")
            .arg(shared("programs/Student.cs"))
            .args(["--target", "x64", "--format", "json"]),
    );
    let dump: serde_json::Value = serde_json::from_str(&json).unwrap();
    let methods = dump["methods"].as_array().unwrap();
    let sum = methods.iter().find(|it| it["name"].as_str().unwrap().contains("SumEven")).unwrap();
    let three = sum["nodes"].as_array().unwrap().iter().find(|it| it["detail"] == "3").unwrap();
    assert!(three["no_code"].as_str().unwrap().contains("in no operand"), "{three}");
    assert!(json.contains("promoted") && !json.contains("never taken"));
}

#[test]
fn an_epilog_belongs_to_its_ret() {
    let mut dump = crate::support::jitview();
    dump.arg("dump").arg(crate::support::in_checkout("samples/pinvoke.il"));
    let json = stdout_of(dump.args(["-m", "Once", "--format", "json"]));
    let method = &serde_json::from_str::<serde_json::Value>(&json).unwrap()["methods"][0];
    let ret = &method["il"].as_array().unwrap().last().unwrap()["offset"];
    let epilog =
        method["instructions"].as_array().unwrap().iter().filter(|it| it["part"] == "epilog");
    let offsets: Vec<_> = epilog.map(|it| &it["il_offset"]).collect();
    assert!(!offsets.is_empty() && offsets.iter().all(|&it| it == ret), "{offsets:?}");
}
