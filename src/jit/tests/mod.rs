//! Tests of the compiler through its listings. Tests that run the code are beside the runtime.

mod comments;
mod inlining;
mod intrinsics;
mod invariants;
mod placement;
mod verdicts;

use crate::Section;
use crate::listing::{CommentLevel, Listing, Opt, Target};
use crate::project::ViewOptions;
use crate::project::tests::project;

fn options(target: Target, opt: Opt) -> ViewOptions {
    ViewOptions { target, opt, ..ViewOptions::default() }
}

/// The listing of the method called `F`.
#[track_caller]
fn listing_with(il: &str, options: &ViewOptions) -> Listing {
    let project = project(il);
    let listing = project.listing(project.find("F")[0], options);
    assert_eq!(listing.error, None);
    listing
}

#[track_caller]
fn optimised(il: &str) -> Listing {
    listing_with(il, &options(Target::X64, Opt::Full))
}

#[track_caller]
fn decides(il: &str, expected: &[&str]) -> Listing {
    let listing = optimised(il);
    let verdicts: Vec<_> =
        listing.verdicts.iter().map(|verdict| verdict.comment.text().replace('\n', ". ")).collect();
    for parts in expected {
        let says = |verdict: &String| parts.split(" ... ").all(|part| verdict.contains(part));
        assert!(verdicts.iter().any(says), "no `{parts}` in {verdicts:#?}");
    }
    listing
}

/// Each instruction on one line, with all its labels and its reading after it.
fn commented_lines(listing: &Listing) -> Vec<String> {
    let line = |instruction: &crate::listing::Instruction| {
        let labels = instruction
            .comments
            .iter()
            .map(|comment| comment.text().lines().take(1).collect::<String>());
        labels.chain(instruction.reading.as_ref().map(ToString::to_string)).fold(
            format!("{} {}", instruction.asm.mnemonic, instruction.spelling),
            |line, label| format!("{line} ; {label}"),
        )
    };
    listing.instructions.iter().map(line).collect()
}

/// Each expectation is the start of an instruction and a part of one of its labels, in order.
#[track_caller]
fn assert_explained(listing: &Listing, expected: &[(&str, &str)]) {
    let mut lines = commented_lines(listing).into_iter();
    for (code, label) in expected {
        let is_found = lines.any(|line| line.starts_with(code) && line.contains(label));
        assert!(
            is_found,
            "no `{code}` with `{label}` in\n{}",
            listing.to_text(&[Section::Asm], CommentLevel::Short)
        );
    }
}

fn has_instruction(listing: &Listing, start: &str) -> bool {
    commented_lines(listing).iter().any(|line| line.starts_with(start))
}
