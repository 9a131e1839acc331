//! Input made to be large, deep or endless. `cargo bench --bench limits` says what it costs.

mod shapes;

use std::fs;

use self::shapes::{ACCEPTED, REFUSED, Shape};
use crate::support::{Folder, Outcome, check_all, run, stdout_of};

fn dump(shape: &Shape, size: usize, options: &[&str]) -> Outcome {
    let folder = Folder::with(&[("input.il", &(shape.text)(size))]);
    run(folder.jitview().args(["dump", "input.il"]).args(options))
}

#[test]
fn past_a_limit_the_first_error_names_it() {
    check_all(&Vec::from_iter(0..REFUSED.len()), |&index| {
        let (shape, words) = &REFUSED[index];
        let outcome = dump(shape, shape.size.min(600), &["--show", "asm"]);
        let first = outcome.stderr.lines().next().unwrap_or_default();
        let is_refused = outcome.status == Some(1) && first.starts_with("input.il:");
        (is_refused && first.contains(words))
            .then_some(())
            .ok_or(format!("{}: {first}", shape.name))
    });
}

#[test]
fn within_the_limits_every_shape_compiles() {
    check_all(&Vec::from_iter(0..ACCEPTED.len()), |&index| {
        let shape = &ACCEPTED[index];
        ["x64", "arm64"].into_iter().try_for_each(|target| {
            let outcome = dump(shape, shape.size.min(300), &["--target", target]);
            (outcome.status == Some(0))
                .then_some(())
                .ok_or(format!("{}: {}", shape.name, outcome.stderr))
        })
    });
}

#[test]
fn a_method_too_large_to_optimise_says_so() {
    let nested = ACCEPTED.iter().find(|shape| shape.name == "loops inside loops").unwrap();
    let header = |depth| dump(nested, depth, &["-m", "F", "--show", "asm"]).stdout;
    assert!(header(64).contains("; optimized code\n"));
    assert!(
        header(65).contains("; compiling with minopt, because its loops nest more than 64 deep")
    );
}

#[test]
fn an_image_cut_short_anywhere_is_refused() {
    let folder = Folder::with(&[("a.il", ".method static void F() { ret }")]);
    stdout_of(folder.jitview().args(["assemble", "a.il", "-o", "a.dll"]));
    let whole = fs::read(folder.path("a.dll")).unwrap();
    for length in (0..whole.len()).step_by(61) {
        fs::write(folder.path("cut.dll"), &whole[..length]).unwrap();
        let outcome = run(folder.jitview().args(["dump", "cut.dll"]));
        assert!(
            outcome.status == Some(1) && outcome.stderr.contains("cut.dll: "),
            "{length}: {outcome:?}"
        );
    }
}

#[test]
fn a_method_too_long_to_explain_says_so() {
    let listing = "; Assembly listing for method C:M() (FullOpts)\nG_M000_IG01:\n".to_owned()
        + &"  nop\n".repeat(200_001);
    let folder = Folder::with(&[("long.asm", &listing)]);
    let output = stdout_of(folder.jitview().args(["dump", "long.asm"]));
    assert!(output.contains("; no readings, since it has over 200000 instructions\n"));
}
