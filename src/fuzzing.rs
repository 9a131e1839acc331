//! What the targets in `fuzz/` do with an input: all that looking at a stranger's file can do.
//!
//! Bad input may give any error. Each function panics only for a bug in jitview.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::dotnet::Dependencies;
use crate::listing::{CommentLevel, Listing, Opt, Target};
use crate::metadata::{Pdb, Table, Token};
use crate::project::{Core, Input, LoadOptions, Project, TierChoice, ViewOptions};
use crate::view::{self, Format, Output, Section};

/// More would slow the fuzzer down, and it can delete methods to reach the later ones.
const MAX_METHODS: usize = 12;
const MAX_ROWS: u32 = 64;
const SECTIONS: &[Section] = &[
    Section::Il,
    Section::Tree,
    Section::Ir,
    Section::Source,
    Section::Stubs,
    Section::Frame,
    Section::Inlinees,
];
const FORMATS: [Format; 4] = [Format::Text, Format::Json, Format::Html, Format::Markdown];
/// Comes before each member's name and content, in the input of [`recording`].
const MEMBER_MARK: &[u8] = b"\n==> ";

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
    look_at_file("fuzzed.dll", bytes, choice_of(bytes));
}

/// The reader of recordings, and the explainer behind it. A changed archive would fail its
/// checksums, so the input may also be the members, which are packed here with `core.dll`.
pub fn recording(bytes: &[u8]) {
    let packed = if bytes.starts_with(MEMBER_MARK) { packed(bytes).ok() } else { None };
    look_at_file("fuzzed.jitrec", packed.as_deref().unwrap_or(bytes), choice_of(bytes));
}

fn packed(members: &[u8]) -> std::io::Result<Vec<u8>> {
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut rest = members;
    while let Some(member) = rest.strip_prefix(MEMBER_MARK) {
        let end = member.windows(MEMBER_MARK.len()).position(|it| it == MEMBER_MARK);
        let (member, later) = member.split_at(end.unwrap_or(member.len()));
        let mut lines = member.splitn(2, |&it| it == b'\n');
        archive.start_file(String::from_utf8_lossy(lines.next().unwrap_or_default()), stored)?;
        archive.write_all(lines.next().unwrap_or_default())?;
        rest = later;
    }
    archive.start_file("core.dll", stored)?;
    archive.write_all(crate::types::builtin_core().bytes())?;
    Ok(archive.finish()?.into_inner())
}

/// The reader of `.deps.json`.
pub fn dependencies(bytes: &[u8]) {
    let Some(listed) = Dependencies::parse(bytes) else { return };
    listed.own_assemblies();
    for path in listed.packaged().values() {
        assert!(path.is_relative() && path.iter().all(|it| it != ".."), "{path:?}");
    }
}

/// The reader and evaluator of breakpoints' conditions and of new values.
pub fn condition(bytes: &[u8]) {
    if let Err(mistake) = crate::debug::fuzzing::condition(&String::from_utf8_lossy(bytes)) {
        assert!(!mistake.to_string().is_empty());
    }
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

/// The readers of the runtime's event traces.
pub fn events(bytes: &[u8]) {
    crate::ryujit::fuzzing::events(bytes);
}

/// The readers of variables' homes, trees of inlinees and profiles.
pub fn debug_info(bytes: &[u8]) {
    crate::ryujit::fuzzing::debug_info(bytes);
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
    found.into_iter().for_each(|it| show(it.listing, bytes.len()));
}

fn choice_of(bytes: &[u8]) -> usize {
    bytes.iter().map(|&byte| usize::from(byte)).sum()
}

fn look_at_file(name: &str, bytes: &[u8], choice: usize) {
    let folder = tempfile::tempdir().expect("a folder can be made");
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).expect("a file can be written");
    look_at(&Input::File(path), choice);
}

/// `choice` picks the target, the level and the format, so that each input pays for only one of each.
fn look_at(input: &Input, choice: usize) {
    let options = LoadOptions {
        core: Some(Core::Builtin),
        tier: Some(TierChoice::All),
        ..LoadOptions::default()
    };
    let Ok(project) = Project::load(input, &options) else { return };
    let options = ViewOptions {
        target: [Target::X64, Target::Arm64][choice % 2],
        opt: if choice % 8 < 2 { Opt::Min } else { Opt::Full },
        details: true,
        ..ViewOptions::default()
    };
    for key in project.keys().take(MAX_METHODS) {
        project.method_diagnostics(key).iter().for_each(|it| assert_is_no_bug(&it.to_string()));
        let mut listing = project.listing(key, &options);
        project.add_ir(key, &mut listing);
        project.add_stubs(key, &options, &mut listing);
        show(listing, choice / 8);
    }
}

fn show(listing: Listing, choice: usize) {
    assert_is_no_bug(listing.error().unwrap_or_default());
    let output = Output {
        format: FORMATS[choice % FORMATS.len()],
        title: String::new(),
        sections: SECTIONS.to_vec(),
        comments: CommentLevel::Full,
        written: 0,
    };
    let text = output.render(listing).expect("any listing can be shown");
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

#[test]
fn a_recording_opens_from_its_members() {
    let members =
        b"\n==> jitview-recording.json\n{\"version\": 1, \"writer\": \"\"}\n==> run.json\n{}";
    assert!(crate::ryujit::Recording::from_bytes(&packed(members).unwrap()).is_ok());
    recording(include_bytes!("../tests/recordings/version-1.jitrec"));
}
