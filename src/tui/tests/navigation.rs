//! Selecting, moving and drawing, on listings made by hand.

use crossterm::event::{MouseButton, MouseEventKind};
use ratatui::style::Color;

use super::{Harness, fixture};
use crate::listing::{self, Compiler};
use crate::tui::keys::Keymap;
use crate::tui::style::ColorDepth;
use crate::view::document::{Link, Pane};

#[test]
fn screens() {
    let mut ui = Harness::new();
    insta::assert_snapshot!("narrow", ui.screen());
    insta::assert_snapshot!("help", ui.press("?").screen());
    insta::assert_snapshot!("full_comments", ui.press("esc c").resize(120, 24).screen());
    insta::assert_snapshot!("tiny", ui.resize(10, 3).screen());
}

#[test]
fn an_il_instruction_lights_its_own_code_apart_from_its_subtree() {
    let mut ui = Harness::new();
    ui.press("j j");
    assert_eq!(ui.selected(), "IL_0005: add");
    assert_eq!(ui.linked(Pane::Tree, Link::Own), "ADD");
    assert_eq!(ui.linked(Pane::Code, Link::Own), "add");
    assert_eq!(ui.linked(Pane::Code, Link::Subtree), "cmp jbe mov");
    assert_eq!(ui.linked(Pane::Il, Link::Subtree), "IL_0000 IL_0001 IL_0002 IL_0003");
    ui.shows("stack: int32, int32");
}

#[test]
fn an_instruction_lights_its_node_and_its_il_and_opens_its_comment() {
    let mut ui = Harness::new();
    ui.press("g").click("cmp ");
    assert_eq!(ui.linked(Pane::Tree, Link::Own), "IND");
    assert_eq!(ui.linked(Pane::Il, Link::Own), "IL_0002");
    ui.shows("The length is at offset 8.");
}

#[test]
fn going_round_the_panes_moves_nothing() {
    let mut ui = Harness::new();
    let start = ui.press("shift-tab j").selected();
    assert_eq!(ui.press("tab tab tab").selected(), start);
}

#[test]
fn what_has_no_code_says_why() {
    let mut ui = Harness::new();
    ui.press("j").shows("CNS_INT has no code of its own: it is part of its user's instruction");
    assert_eq!(ui.linked(Pane::Code, Link::User), "add");
    ui.press("G").shows("no path reaches this instruction");
}

#[test]
fn following_a_branch_and_a_call_can_be_undone() {
    let mut ui = Harness::new();
    assert_eq!(ui.press("G k enter").selected(), "IL_0000: ldarg.0");
    assert_eq!(ui.press("backspace").selected(), "IL_000b: br.s IL_0000");
    ui.press("k tab enter").shows("loop.il › C:Use(int)");
    assert_eq!(ui.press("backspace").selected(), "CALL C:Use(int)");
}

#[test]
fn a_second_click_follows() {
    let mut ui = Harness::new();
    ui.click("jbe ");
    ui.click("jbe ");
    assert_eq!(ui.selected(), "G_M000_IG02:");
}

#[test]
fn a_fold_hides_rows_until_a_search_finds_one() {
    let mut ui = Harness::new();
    ui.press("tab k space").shows("ADD int ⋯ 4 more");
    assert_eq!(ui.press("j").selected(), "JMP");
    assert_eq!(ui.press("/ L C L enter").selected(), "LCL_VAR ref V00 arg0");
    assert!(!ui.screen().contains('⋯'));
}

#[test]
fn search_reads_comments_wraps_round_and_can_be_abandoned() {
    let mut ui = Harness::new();
    let start = ui.selected();
    assert!(ui.press("/ l e n g t h").selected().starts_with("cmp"));
    assert_eq!(ui.press("esc").selected(), start);
    assert_eq!(ui.press("/ a d d enter n n").selected(), "add edi, 7");
    assert_eq!(ui.press("n").selected(), "IL_0005: add");
    assert_eq!(ui.press("N").selected(), "add edi, 7");
    ui.press("/ z z enter n").shows("no match for zz");
}

#[test]
fn enter_in_the_picker_waits_for_the_matches_of_what_was_typed() {
    let mut ui = Harness::new();
    ["m", "u", "s", "e", "enter"].into_iter().for_each(|key| ui.send(key));
    ui.settle();
    ui.shows("loop.il › C:Use(int)");
}

#[test]
fn a_save_keeps_the_selection_and_marks_only_what_changed() {
    let mut ui = Harness::new();
    ui.click("call    [C:Use");
    let mut edited = fixture::looping("9");
    edited.header.push("one more line above the code".into());
    // The second write changes nothing, and must leave the marks of the first.
    ui.save(edited.clone());
    ui.save(edited);
    assert_eq!(ui.selected(), "call [C:Use(int)]");
    ui.shows("1 instruction changed");
    let screen = ui.press("z").screen();
    let marked: Vec<_> = screen.lines().filter(|line| line.contains('~')).collect();
    assert!(marked.len() == 1 && marked[0].contains("add     edi, 9"), "{screen}");
    insta::assert_snapshot!("before_and_after", ui.press("d").screen());
}

#[test]
fn copy_takes_the_pane_with_the_focus() {
    let mut ui = Harness::new();
    assert!(ui.press("y").copied.contains("ldelem.i4") && !ui.copied.contains("jbe"));
    assert!(ui.press("shift-tab y").copied.contains("; bounds check"));
}

#[test]
fn without_colour_no_cell_has_one_and_the_links_still_show() {
    let mut ui = Harness::with(vec![fixture::looping("7")], ColorDepth::None);
    ui.press("j j").shows("╎");
    let cells = &ui.terminal.backend().buffer().content;
    assert!(cells.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
}

#[test]
fn wide_and_control_characters_keep_the_columns_straight() {
    let mut b = fixture::Builder::new("C:\x1b[2J()");
    b.il(0, &format!("ldstr \"\x07{}\"", "日本語".repeat(9)), &[]);
    b.il(5, "ret", &[]);
    let ui = Harness::with(vec![b.listing], ColorDepth::True);
    let screen = ui.screen();
    assert!(!screen.contains(['\x1b', '\x07']), "{screen}");
    let separator = |y: usize| screen.lines().nth(y).unwrap().chars().position(|it| it == '│');
    assert!(separator(2).is_some() && separator(2) == separator(3), "{screen}");
}

#[test]
fn a_tree_fifty_thousand_deep_can_be_read_to_its_end() {
    let mut ui = Harness::with(vec![fixture::chain("C:Deep()", 50_000)], ColorDepth::True);
    ui.press("G").shows("IL_c34f: neg");
    ui.press("tab G").shows("IL_0000: neg");
    ui.shows("└── NEG int");
}

#[test]
fn no_input_at_any_size_brings_the_screen_down() {
    let keymap = Keymap::default();
    let keys: Vec<String> = keymap.bindings.iter().map(|it| it.keys[0].to_string()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut ui = Harness::new();
    for _ in 0..1500 {
        let place = (random.u16(0..60), random.u16(0..20));
        match random.u8(0..20) {
            0 => _ = ui.resize(random.u16(10..200), random.u16(3..50)),
            1 => _ = ui.resize(random.u16(10..20), random.u16(3..8)),
            2 => ui.save(fixture::chain("C:Loop(int[])", random.u32(0..30))),
            3 => ui.save(fixture::looping("8")),
            4 | 5 => ui.mouse(MouseEventKind::Down(MouseButton::Left), place),
            6 => ui.mouse(MouseEventKind::ScrollDown, place),
            _ => _ = ui.press(&keys[random.usize(..keys.len())]),
        }
        ui.shows("built-in");
    }
}

#[test]
fn a_listing_without_il_gets_the_whole_screen() {
    let mut listing = fixture::looping("7");
    (listing.il, listing.nodes, listing.blocks) = Default::default();
    listing.compiler = Compiler::RyuJit;
    listing.instructions[0].link = listing::LinkBasis::Inferred;
    let mut ui = Harness::with(vec![listing], ColorDepth::True);
    assert!(ui.press("tab j").selected().starts_with("cmp"));
    assert!(!ui.screen().contains("Trees") && ui.screen().contains("RyuJIT"));
    ui.resize(120, 24).shows("link inferred");
    ui.press("s").shows("that needs IL");
}
