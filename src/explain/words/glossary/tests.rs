use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::*;
use crate::asm::Register;
use crate::il::Opcode;
use crate::listing::{Listing, Target};
use crate::project::{Input, Project, ViewOptions};
use crate::target::{Platform, System};

fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let within = |it: PathBuf| if it.is_dir() { files_under(&it, extension) } else { vec![it] };
    entries.flat_map(within).filter(|it| it.extension().is_some_and(|it| it == extension)).collect()
}

fn unknown_mnemonics(files: Vec<PathBuf>, targets: &[Target]) -> BTreeSet<String> {
    let mut unknown = BTreeSet::new();
    for file in files {
        let project = Project::load(&Input::File(file), &Default::default()).unwrap();
        for (key, &target) in project.keys().flat_map(|key| targets.iter().map(move |it| (key, it)))
        {
            let Listing { instructions, platform, traits, .. } =
                project.listing(key, &ViewOptions { target, ..Default::default() });
            let mnemonics = instructions.into_iter().map(|it| it.asm.mnemonic.to_string());
            unknown.extend(
                mnemonics
                    .filter(|it| !traits.is_mixed && about_mnemonic(platform.isa, it).is_none()),
            );
        }
    }
    unknown
}

#[test]
fn every_opcode_has_words_and_a_stack_effect() {
    for opcode in Opcode::ALL {
        let words = about_opcode(opcode.name());
        assert!(words.is_some_and(|it| it.contains(" Stack: ")), "{}", opcode.name());
    }
}

/// A node's name is a literal in capitals, in the files that label and make nodes.
#[test]
fn every_node_has_words() {
    let literal = fancy_regex::Regex::new(r#"(?:=> |&|\(&?|\{ )"([A-Z][A-Z_]+)"[,) ]"#).unwrap();
    let mut names = BTreeSet::new();
    for file in files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/jit"), "rs") {
        let text = std::fs::read_to_string(&file).unwrap();
        let makes_nodes = |line: &&str| file.ends_with("labels.rs") || line.contains("&\"");
        for line in text.lines().filter(makes_nodes) {
            names.extend(literal.captures_iter(line).map(|it| it.unwrap()[1].to_owned()));
        }
    }
    assert!(names.len() > 80, "{names:?}");
    names.retain(|it| about_node(it).is_none());
    assert_eq!(names, BTreeSet::new());
}

#[test]
fn every_mnemonic_of_the_samples_has_words() {
    let samples = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("samples"), "il");
    assert_eq!(unknown_mnemonics(samples, &[Target::X64, Target::Arm64]), BTreeSet::new());
}

#[test]
#[ignore = "needs JITVIEW_SHARED"]
fn every_mnemonic_of_real_listings_has_words() {
    let shared =
        PathBuf::from(std::env::var_os("JITVIEW_SHARED").expect("this test needs JITVIEW_SHARED"));
    let files = ["platform-listings", "listings"].map(|it| files_under(&shared.join(it), "asm"));
    assert_eq!(unknown_mnemonics(files.concat(), &[Target::X64]), BTreeSet::new());
}

#[test]
fn a_registers_role_is_its_systems() {
    let about = |isa, system, name| {
        about_register(Platform { isa, system }, Register::named(name).unwrap(), false)
    };
    let (linux, windows) = (Some(System::Linux), Some(System::Windows));
    assert!(
        about(Isa::X64, linux, "dl")
            .starts_with("The low 8 bits of rdx. Carries the third integer")
    );
    assert!(about(Isa::X64, windows, "dl").contains("the second integer argument"));
    assert!(about(Isa::X64, windows, "rsi").starts_with("Callee-saved:"));
    assert!(about(Isa::X64, None, "rsi").starts_with("Callee-saved on Windows"));
    assert!(about(Isa::X64, linux, "rbp").starts_with("Callee-saved:"));
    assert!(about(Isa::Arm64, linux, "w0").contains("the first integer argument and the result"));
}
