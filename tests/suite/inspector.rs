//! The inspector, driven through a terminal as a user drives it.

use std::fs;
use std::path::Path;

use base64::Engine;
use portable_pty::PtySize;
use tempfile::TempDir;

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
    wait_for_row(&mut terminal, "▌", &["xor ", ", 11", "; flip some bits"]);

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
    assert!(!terminal.text().contains("error"));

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
