//! Stepping, driven through a terminal.

use std::fs;

use crate::inspector::{folder_with, open, wait_for_row};
use crate::terminal::{Terminal, jitview};

const SAMPLE: &str = include_str!("../../samples/stepping.il");
const LEDGER: &str = include_str!("../../docs/ledger.il");

/// Waits until the program is about to run `instruction`, with these rows in the stack's column.
#[track_caller]
fn expect(terminal: &mut Terminal, instruction: &str, stack: &[&str]) {
    terminal.wait_until(&format!("{instruction} over {stack:?}"), |terminal| {
        let text = terminal.text();
        let rows = text.lines().skip_while(|line| !line.contains("─ Stack")).skip(1);
        let cells = rows.map(|row| row.rsplit(['│', '┃']).next().unwrap_or_default().trim());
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

#[test]
fn a_planted_bug_is_hunted_down_on_a_small_screen() {
    let folder = folder_with(&[("ledger.il", LEDGER)]);
    let mut terminal = Terminal::start(jitview(folder.path(), &["ledger.il"]), 80, 24);
    terminal.wait_for("instructions").press("/ldelem\rBbalance[i] != 100\r");
    terminal.wait_for("nothing here is named `balance`; did you mean `balances`?");
    terminal.press("\x15balances[i] != 100\rr").wait_for("Breakpoint").wait_for("i = 37");
    wait_for_row(&mut terminal, "▶◆", &["ldelem.i4", "when balances[i] != 100"]);
    let rows_of_il = terminal
        .text()
        .lines()
        .filter(|line| line.contains(" IL_00") && line.contains(": "))
        .count();
    assert!(rows_of_il >= 10, "{}", terminal.text());

    terminal.press("v#i\r");
    wait_for_row(&mut terminal, "▌", &["[37] = 0"]);
    terminal.press(";").wait_for("this step wrote balances[37]").wait_for("› Program:Transfer");
    wait_for_row(&mut terminal, "▶", &["stelem.i4"]);
    terminal.wait_for("payer = 37").wait_for("payee = 37");
    terminal.press(";;").wait_for("this step wrote left").press("u").wait_for("partner = 37");

    // Back at present, with the account's money given back before it is added.
    terminal.press(":").wait_for("the past is read-only");
    terminal.press(">>>>>>>>>>").wait_for("Breakpoint").wait_for("› Program:Main");
    terminal.press("Gk").press(&"k".repeat(13));
    wait_for_row(&mut terminal, "▌", &["[37] = 0"]);
    terminal.press(":1.5\r").wait_for("1.5 is not a value of type int32");
    terminal.press("\x15100\r");
    wait_for_row(&mut terminal, "▌", &["[37] = 100"]);
    terminal.press("r").wait_for("exit status 0").wait_for("  5000");
    terminal.press("\x02").wait_for("no breakpoint held");
}

#[test]
fn a_watch_stops_a_run_to_the_cursor_and_the_last_breakpoint_is_found_again() {
    let folder = folder_with(&[("ledger.il", LEDGER)]);
    let mut terminal = open(&folder, &["ledger.il"]);
    terminal.wait_for("instructions").press("/Settle\rZ");
    wait_for_row(&mut terminal, "▶", &["call"]);
    terminal.press("v#37\rD").wait_for("stopping when balances[37] changes");
    terminal.press("r").wait_for("balances[37] was 100, and is 200").wait_for("payer = 36");
    terminal.press("'").wait_for("payer = 0x00000024").press("'v/ldelem\rBpayee == 30\r");
    terminal.press("\x02").wait_for("Looking back").wait_for("payee = 30");
}

#[test]
fn the_program_is_given_lines_and_its_output_is_scrolled_and_searched() {
    let source = r#".method static int32 Main() { .entrypoint .locals init (int32 count)
          ask: ldstr "How many? " call void [mscorlib]System.Console::Write(string)
            call string [mscorlib]System.Console::ReadLine()
            dup brfalse.s done
            call int32 [mscorlib]System.Int32::Parse(string) stloc.0
          more: ldstr "line {0}." ldloc.0 box int32
            call void [mscorlib]System.Console::WriteLine(string, object)
            ldloc.0 ldc.i4.1 sub dup stloc.0 brtrue.s more
            br.s ask
          done: pop ldc.i4.7 ret }"#;
    let folder = folder_with(&[("ask.il", source)]);
    let mut terminal = open(&folder, &["ask.il"]);
    terminal.press("r").wait_for("The program reads a line").wait_for("How many?");
    // As if pasted: the second line must wait for the second read.
    terminal.press("90\r2\r\x04").wait_for("exit status 7").wait_for("How many? 2");
    terminal.press("\"g").wait_for("How many? 90").wait_for("line 89.");
    terminal
        .press("/line 4\r")
        .wait_for("match 11 of 11")
        .press("n")
        .wait_for("match 1 of 11")
        .wait_for("line 49.");
}

#[test]
fn the_ir_follows_the_step() {
    let source = ".method static int32 Seven() { ldc.i4.3 call int32 Next(int32) ldc.i4.3 add ret }
        .method static int32 Next(int32 n) { ldarg.0 ldc.i4.1 add ret }";
    let folder = folder_with(&[("seven.il", source)]);
    let mut terminal = open(&folder, &["seven.il"]);
    terminal.press("i\ts").wait_for("Stopped");
    for instruction in ["ldc_i4", "add_i4_nk", "add_i4_nk", "add_i4_nk", "ret_i4"] {
        terminal.press("s");
        wait_for_row(&mut terminal, "▶", &["IR_", instruction]);
    }
}
