//! Stepping, driven through a terminal.

use std::fs;

use crate::inspector::{folder_with, open, wait_for_row};
use crate::terminal::Terminal;

const SAMPLE: &str = include_str!("../../samples/stepping.il");

/// Waits until the program is about to run `instruction`, with these rows in the stack's column.
#[track_caller]
fn expect(terminal: &mut Terminal, instruction: &str, stack: &[&str]) {
    terminal.wait_until(&format!("{instruction} over {stack:?}"), |terminal| {
        let text = terminal.text();
        let rows = text.lines().skip_while(|line| !line.starts_with("─ Stack")).skip(1);
        let cells = rows.map(|row| row.split('│').next().unwrap_or_default().trim());
        !text.contains(" Stepping ")
            && text.lines().any(|line| line.starts_with('▶') && line.contains(instruction))
            && cells.take_while(|cell| !cell.is_empty()).eq(stack.iter().copied())
    });
}

#[test]
fn from_a_breakpoint_into_a_call_through_a_throw_and_a_finally_and_back() {
    let folder = folder_with(&[("stepping.il", SAMPLE)]);
    let mut terminal = open(&folder, &["stepping.il"]);
    terminal.press("g/call int32\rb");
    wait_for_row(&mut terminal, "▌●", &["call"]);
    for divisor in ["int32 2", "* int32 1", "* int32 0"] {
        terminal.press("r").wait_for(divisor).wait_for("Breakpoint");
    }

    expect(terminal.press("s"), "ldarg.0", &[]);
    terminal.wait_for("› Program:Divide").wait_for("2 deep").wait_for("dividend = 12");
    expect(terminal.press("ss"), "div", &["* int32 0", "int32 12"]);
    terminal.press("Es").wait_for("Thrown").wait_for("System.DivideByZeroException");
    expect(terminal.press("s"), "ldstr", &[]);
    expect(terminal.press("s"), "call", &["* string \"leaving Divide\""]);
    expect(terminal.press("s"), "endfinally", &[]);
    terminal.press("s").wait_for("› Program:Main");
    wait_for_row(&mut terminal, "▶", &["callvirt"]);

    expect(terminal.press(",,,,"), "div", &["* int32 0", "int32 12"]);
    terminal.wait_for("4 ago; read-only");
    expect(terminal.press(","), "ldarg.1", &["* int32 12"]);
    terminal.press("r").wait_for("exit status 0").wait_for("  18");
    expect(terminal.press(",,"), "call", &["* int32 18"]);
}

#[test]
fn a_method_asks_for_its_arguments_and_a_save_moves_its_breakpoint() {
    let source = |first: &str| {
        format!(
            ".method static int32 Last(int32[] a, int32 i) {{ {first} ldarg.0 ldarg.1 ldelem.i4 ret }}"
        )
    };
    let folder = folder_with(&[("last.il", &source(""))]);
    let mut terminal = open(&folder, &["last.il"]);
    terminal.press("Gbr").wait_for("Arguments for");
    terminal.press("[4,5,6] x\r").wait_for("`x`");
    expect(terminal.press("\x7f2\r"), "IL_0003: ret", &["int32 6"]);

    fs::write(folder.path().join("last.il"), source("nop nop")).unwrap();
    terminal.wait_for("stale since the save: R restarts");
    wait_for_row(&mut terminal, "▌●", &["IL_0005: ret"]);
    expect(terminal.press("R"), "IL_0005: ret", &["int32 6"]);
    terminal.press("s").wait_for("returned 6");
}

#[test]
fn no_misbehaviour_of_the_program_takes_the_screen_down() {
    let source = r#"
        .method static void Chatter() {
            again: ldstr "\033[2Jnoise" call void [mscorlib]System.Console::WriteLine(string) br again
        }
        .method static void Recurse() { call void Recurse() nop ret }
        .method static void Wild() { ldc.i8 0x100000000000 conv.u ldc.i4.1 stind.i4 ret }"#;
    let folder = folder_with(&[("bad.il", source)]);
    let mut terminal = open(&folder, &["bad.il"]);
    terminal.press("r").wait_for("\\u{1b}[2Jnoise").press("p").wait_for("Paused");
    terminal.press("X]").wait_for("Recurse()").press("r").wait_for("Stack overflow");
    terminal.press("X]").wait_for("Wild()").press("r").wait_for("Failed").wait_for("Fatal error");
    assert!(terminal.press("q").child.wait().unwrap().success());
}

#[test]
fn the_ir_pane_is_linked_like_the_others() {
    let source = ".method static int32 Twice(int32 a) { ldarg.0 ldarg.0 mul ret }";
    let folder = folder_with(&[("twice.il", source)]);
    let mut terminal = open(&folder, &["twice.il"]);
    terminal.press("iGk").wait_for("Interpreter IR").wait_for("→ MUL → ");
    terminal.press("\tz").wait_until("one pane", |it| !it.text().contains("Machine code"));
    wait_for_row(&mut terminal, "▌", &["IR_", "mul_i4"]);
}
