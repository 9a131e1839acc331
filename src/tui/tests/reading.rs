//! Whether the screen can be read: contrast, columns, order, and what Why says.

use std::path::Path;

use ratatui::style::Color;

use super::{Harness, fixture};
use crate::tui::style::{ColorDepth, ThemeSource, contrast};

fn sample(name: &str) -> Harness {
    let mut ui = Harness::open(&Path::new("samples").join(name), None);
    ui.resize(160, 45);
    ui
}

#[test]
fn all_text_keeps_its_contrast_on_every_highlight() {
    let mut ui = sample("method.il");
    for theme in ThemeSource::built_in() {
        for depth in [ColorDepth::True, ColorDepth::Indexed] {
            ui.app.theme = theme.load(depth).unwrap();
            for keys in [
                "j",
                "tab j",
                "tab g j",
                "F",
                "/ m o v enter",
                "esc F V",
                "esc ?",
                "esc m",
                "esc tab",
            ] {
                let buffer = ui.press(keys).terminal.backend().buffer();
                let is_text =
                    |it: &&ratatui::buffer::Cell| it.symbol().contains(char::is_alphanumeric);
                for cell in buffer.content.iter().filter(is_text).filter(|it| it.fg != Color::Reset)
                {
                    assert!(contrast(cell.fg, cell.bg) >= Some(4.5), "{} {cell:?}", theme.name());
                }
            }
        }
    }
}

#[test]
fn why_says_what_an_opcode_a_node_a_mnemonic_and_a_register_are() {
    let mut ui = sample("method.il");
    ui.press("/ l d l e n enter esc").shows("Stack: …, array → …, native uint.");
    ui.press("/ I N D space i n t enter esc").shows("An indirection: reads memory");
    ui.press("/ m o v space e d i enter esc")
        .shows("The low 32 bits of rdi. Carries the first integer");
}

#[test]
fn why_lists_instructions_in_address_order() {
    let mut ui = Harness::new();
    let screen = ui.resize(120, 60).press("/ m o v space e d i enter e").screen();
    let places = ["cmp ", "mov "].map(|it| screen.find(it));
    assert!(places[0].is_some() && places.is_sorted(), "{screen}");
}

#[test]
fn comments_stay_in_one_column_and_a_name_keeps_its_method() {
    let mut ui = sample("method.il");
    for width in [80, 100, 120, 160] {
        let screen = ui.resize(width, 70).screen();
        let code = screen.split("Machine code").nth(1).unwrap().split("─ Why").next().unwrap();
        let column = |line: &str| line.rfind(" ; ").map(|it| line[..it].chars().count());
        let is_instruction = |line: &&str| {
            ["push ", "xor ", "call ", "add ", "cmp "].iter().any(|it| line.contains(it))
        };
        let mut columns: Vec<_> = code.lines().filter(is_instruction).filter_map(column).collect();
        columns.dedup();
        assert_eq!(columns.len(), 1, "{screen}");
        assert!(code.contains("Console:WriteL"), "{screen}");
    }
}

#[test]
fn a_row_without_an_offset_stays_in_line() {
    let mut listing = fixture::looping("7");
    listing.instructions[3].offset = None;
    let mut ui = Harness::with(vec![listing], ColorDepth::True);
    let screen = ui.resize(100, 50).press("x").screen();
    let column =
        |text| screen.lines().find_map(|line| Some(line[..line.find(text)?].chars().count()));
    assert_eq!(column("add     edi"), column("mov     edi"), "{screen}");
}
