//! The real loader behind the screen: finding a method again after a save, and what a fault costs.

use std::fs;
use std::path::Path;

use tempfile::NamedTempFile;

use super::Harness;
use crate::view::document::{Link, Pane};

const TWO_METHODS: &str = "
.method static int32 First(int32 a) { ldarg.0 call int32 Second(int32) neg ret }
.method static int32 Second(int32 a) noinlining { ldarg.0 not ret }";

fn open(pattern: &str) -> (NamedTempFile, Harness) {
    let file = NamedTempFile::with_suffix(".il").unwrap();
    fs::write(&file, TWO_METHODS).unwrap();
    let ui = Harness::open(file.path(), Some(pattern));
    (file, ui)
}

fn save(ui: &mut Harness, file: &NamedTempFile, text: &str) {
    fs::write(file, text).unwrap();
    ui.app.reload();
    ui.settle();
}

#[test]
fn a_method_is_found_again_after_it_moves_or_its_signature_changes() {
    let (file, mut ui) = open("Second");
    let moved = format!(".method static void Zeroth() {{ ret }} {TWO_METHODS}");
    save(&mut ui, &file, &moved);
    ui.shows("Second(int):int  3/3");
    save(&mut ui, &file, &moved.replace("Second(int32 a)", "Second(int32 a, bool b)"));
    ui.shows("Second(int,bool):int  3/3");
}

#[test]
fn a_method_that_is_gone_stays_on_screen_until_another_is_chosen() {
    let (file, mut ui) = open("Second");
    save(&mut ui, &file, &TWO_METHODS.replace("Second", "Third"));
    ui.shows("Second(int):int is no longer there");
    ui.shows("IL_0001: not");
    assert!(!ui.press("]").screen().contains("no longer"));
}

#[test]
fn a_fault_in_another_method_takes_one_line_and_shows_in_full_there() {
    let (file, mut ui) = open("First");
    save(&mut ui, &file, &TWO_METHODS.replace("not", "nit").replace("neg", "not"));
    ui.shows("1 error in other methods");
    assert!(ui.screen().contains(": not") && !ui.screen().contains("last good view"));
    ui.press("]").shows("^^^");
}

#[test]
fn coming_back_after_a_save_shows_the_new_code_at_the_old_place() {
    let (file, mut ui) = open("First");
    ui.press("G k k enter").shows("Second(int):int  2/2");
    save(&mut ui, &file, &TWO_METHODS.replace("{ ldarg.0 call", "{ nop ldarg.0 call"));
    assert!(ui.press("backspace").selected().starts_with("IL_0002: call"), "{}", ui.screen());
}

#[test]
fn a_pattern_that_matches_nothing_names_the_nearest_and_leaves_the_picker() {
    let (_file, mut ui) = open("Secnod");
    ui.shows("no method matches `Secnod`");
    ui.shows("nearest: <Module>:Second");
    ui.press("m s e c enter").shows("IL_0001: not");
}

#[test]
fn min_and_full_are_compared_statement_by_statement() {
    let mut ui = Harness::open(Path::new("samples/method.il"), None);
    let screen = ui.resize(120, 90).press("d").screen();
    assert!(screen.contains("─ min ") && screen.contains("─ full "), "{screen}");
    let headings = screen.lines().filter(|line| line.starts_with(" IL_"));
    assert_eq!(
        headings.filter(|line| line.matches(&line[..9]).count() >= 2).count(),
        6,
        "{screen}"
    );
}

#[test]
fn every_instruction_of_every_sample_leads_to_its_node_and_back() {
    for sample in fs::read_dir("samples").unwrap() {
        let mut ui = Harness::open(&sample.unwrap().path(), None);
        for _ in 0..ui.app.methods.list.len() {
            let mut view = ui.press("]").app.view.clone().unwrap();
            let document = view.document.clone();
            assert_eq!((&document.listing.error, &ui.app.problems), (&None, &Vec::new()));
            let rows = document.outlines[Pane::Code].rows.iter().enumerate();
            for (row, _) in rows.filter(|(_, row)| document.instruction(row.item).is_some()) {
                view.select(Pane::Code, row);
                view.focus_on(Pane::Tree);
                assert_eq!(view.links.get(Pane::Code, row), Link::Own, "{}", document.listing.name);
            }
        }
    }
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn every_conformance_program_opens_and_can_be_moved_through() {
    let shared = std::env::var_os("JITVIEW_SHARED").expect("JITVIEW_SHARED names a folder");
    let (mut pending, mut opened) = (vec![Path::new(&shared).join("conformance")], 0);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "il") {
            let mut ui = Harness::open(&path, None);
            let screen = ui.press("esc pgdn tab space tab c pgdn enter d").screen();
            let is_sound = ui.app.comparison.is_some() && !screen.contains("internal error");
            assert!(is_sound, "{}\n{screen}", path.display());
            opened += 1;
        }
    }
    assert!(opened > 0);
}

#[test]
fn following_a_call_in_the_machine_code_passes_through_its_precode() {
    let (_file, mut ui) = open("First");
    ui.resize(120, 60).press("tab tab / c a l l enter enter").shows("FixupPrecode:");
    ui.shows("PrecodeFixupThunk dq");
    ui.press("/ T a r g e t ] enter enter").shows("IL_0001: not");
    ui.press("backspace").shows("FixupPrecode:");
}

#[test]
fn the_selection_stays_on_its_node_through_the_phases() {
    let (_file, mut ui) = open("First");
    ui.resize(120, 30).press("G k tab");
    assert_eq!(ui.press("( ( ( ( ( ( ( (").selected(), "NEG int");
    ui.shows("import 1/");
    ui.press(") ) ) ) ) ) )").shows("lir 8/8");
    assert!(
        ui.screen().lines().any(|line| line.contains('*') && line.contains("PUTARG_REG")),
        "{}",
        ui.screen()
    );
    assert_eq!(ui.press(")").selected(), "NEG int");
    assert!(!ui.screen().contains("changed"), "{}", ui.screen());
}

#[test]
fn a_finding_and_a_verdict_lead_to_their_places() {
    let (_file, mut ui) = open("First");
    ui.press("G V").shows("What costs time");
    assert!(ui.press("enter").selected().starts_with("call [<Module>:Second"), "{}", ui.screen());
    ui.press("backspace V j").shows("What the optimiser decided");
    assert!(
        ui.press("enter").selected().starts_with("CALL int <Module>:Second"),
        "{}",
        ui.screen()
    );
    assert!(ui.press("backspace").selected().ends_with("ret"));
}
