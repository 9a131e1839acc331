//! What the targets in `fuzz/` do with an input: all that looking at a stranger's file can do.
//!
//! Bad input may give any error. Each function panics only for a bug in jitview.

use crate::listing::{CommentLevel, Listing, Opt, Target};
use crate::metadata::{Pdb, Table, Token};
use crate::project::{Core, Input, LoadOptions, Project, ViewOptions};
use crate::view::{self, Section};

/// More would slow the fuzzer down, and it can delete methods to reach the later ones.
const MAX_METHODS: usize = 12;
const MAX_ROWS: u32 = 64;
const SECTIONS: &[Section] =
    &[Section::Il, Section::Tree, Section::Ir, Section::Asm, Section::Stubs];

/// The assembler, and the compilers behind it.
pub fn il_text(bytes: &[u8]) {
    let text = crate::project::files::decode(bytes);
    // The result must not depend on the files of this machine.
    if !text.contains("#include") {
        look_at(&Input::Text { name: "fuzzed.il".into(), text }, bytes.len());
    }
}

/// The image reader, and the compilers behind it.
pub fn image(bytes: &[u8]) {
    let folder = tempfile::tempdir().expect("a folder can be made");
    let path = folder.path().join("fuzzed.dll");
    std::fs::write(&path, bytes).expect("a file can be written");
    look_at(&Input::File(path), bytes.iter().map(|&byte| usize::from(byte)).sum());
}

/// The reader of portable PDBs.
pub fn pdb(bytes: &[u8]) {
    let Some(pdb) = Pdb::parse(bytes.to_vec()) else { return };
    for row in 0..MAX_ROWS {
        let (method, document) =
            (Token::new(Table::MethodDef, row), Token::new(Table::Document, row));
        let points = pdb.sequence_points(method);
        assert!(points.is_sorted_by_key(|point| point.offset));
        pdb.local_names(method).for_each(drop);
        pdb.document_path(document);
        pdb.was_built_from(document, &pdb.embedded_source(document).unwrap_or_default());
    }
}

/// The readers of the runtime's event traces and debug info.
pub fn trace(bytes: &[u8]) {
    crate::ryujit::read_runtime_records(bytes);
}

/// The parser and annotator of RyuJIT's listings.
pub fn listing(bytes: &[u8]) {
    let text = crate::project::files::decode(bytes);
    let mut found = crate::ryujit::listings_in(&text);
    found.iter_mut().for_each(|it| {
        crate::explain::explain(&mut it.listing, None, crate::explain::Depth::Registers)
    });
    assert_eq!(view::annotated(&text, &found, CommentLevel::Off), text);
    view::annotated(&text, &found, CommentLevel::Full);
    found.iter().for_each(|it| show(&it.listing));
}

/// `choice` picks the target and the level, so that each input pays for only one of each.
fn look_at(input: &Input, choice: usize) {
    let options = LoadOptions { core: Some(Core::Builtin), ..LoadOptions::default() };
    let Ok(project) = Project::load(input, &options) else { return };
    let options = ViewOptions {
        target: [Target::X64, Target::Arm64][choice % 2],
        opt: if choice % 8 < 2 { Opt::Min } else { Opt::Full },
        ..ViewOptions::default()
    };
    for key in project.keys().take(MAX_METHODS) {
        project.method_diagnostics(key).iter().for_each(|it| assert_is_no_bug(&it.to_string()));
        let mut listing = project.listing(key, &options);
        project.add_ir(key, &mut listing);
        project.add_stubs(key, &options, &mut listing);
        show(&listing);
    }
}

fn show(listing: &Listing) {
    assert_is_no_bug(listing.error().unwrap_or_default());
    let text = listing.to_text(SECTIONS, CommentLevel::Full);
    assert!(!text.contains(|it: char| it.is_control() && it != '\n'), "{text:?}");
}

fn assert_is_no_bug(message: &str) {
    assert!(!message.starts_with("internal error"), "{message}");
}

/// The fuzzers start from these, so a failure here would stop them before they begin.
#[test]
fn every_sample_passes_as_text_as_an_image_and_as_a_listing() {
    let samples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("samples");
    for sample in std::fs::read_dir(samples).unwrap().map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(sample).unwrap();
        let project = crate::project::tests::project(&text);
        let key = project.keys().find(|&key| project.has_body(key)).unwrap();
        let code = project.listing(key, &ViewOptions::default());
        il_text(text.as_bytes());
        image(project.built_image().unwrap().bytes());
        listing(code.to_text(&[Section::Asm], CommentLevel::Off).as_bytes());
    }
}
