//! Whole listings, held as text files under `tests/golden`. After a change that is meant, refresh
//! them with `INSTA_UPDATE=always cargo test --test suite golden`, and read the difference.

use std::path::Path;

use crate::support::{files_under, in_checkout, jitview, stdout_of};

#[track_caller]
fn hold(input: &Path, variant: &str, output: &str) {
    let name = format!("{}.{variant}", input.file_stem().unwrap().display());
    insta::with_settings!(
        { snapshot_path => "../golden", prepend_module_to_snapshot => false, omit_expression => true },
        { insta::assert_snapshot!(name, output) }
    );
}

#[test]
fn the_samples_on_both_targets() {
    for sample in files_under(&in_checkout("samples"), "il") {
        for target in ["x64", "arm64"] {
            let mut dump = jitview();
            dump.arg("dump").arg(&sample).args(["--show", "asm", "--comments", "short"]);
            hold(&sample, target, &stdout_of(dump.args(["--target", target, "--os", "linux"])));
        }
    }
}

#[test]
fn the_first_sample_with_every_section_and_explanation() {
    let sample = in_checkout("samples/method.il");
    for opt in ["min", "full"] {
        let mut dump = jitview();
        dump.arg("dump").arg(&sample).args(["--target", "x64", "--os", "linux", "--opt", opt]);
        hold(&sample, opt, &stdout_of(&mut dump));
    }
}

/// These are what .NET 10 printed for the samples, and for a tiered run of the Shapes kernel.
#[test]
fn real_listings() {
    for listing in files_under(&in_checkout("tests/golden/real"), "asm") {
        hold(&listing, "annotated", &stdout_of(jitview().arg("annotate").arg(&listing)));
    }
}
