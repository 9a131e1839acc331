//! Runs each form of each modelled instruction on a processor, and compares with the model.

mod forms;
mod harness;
mod intrinsics;
mod model;
mod state;

use std::collections::BTreeSet;

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::InstDecoder;

use self::harness::Harness;
use self::model::Model;
use super::{instruction, is_fallback};
use crate::asm::{Effects, Operand, arm64, effects, x64};
use crate::target::Isa;

/// Seeded states, of which each form takes a run.
const STATES: usize = 7 * 64;

fn effects_of(isa: Isa, text: &str) -> Vec<Effects> {
    text.split(';').map(|line| effects(isa, &instruction(line))).collect()
}

#[test]
fn every_modelled_mnemonic_has_a_form() {
    let arm64 = arm64::SCALAR_RULES.keys().chain(arm64::VECTOR_RULES.keys());
    let x64: BTreeSet<&String> = x64::RULES.keys().collect();
    for (isa, mut missing) in [(Isa::X64, x64), (Isa::Arm64, arm64.collect())] {
        let mut unexpected = Vec::new();
        for form in forms::all(isa) {
            let last = instruction(form.modelled.rsplit(';').next().unwrap());
            if is_fallback(&effects(isa, &last)) != form.expects_fallback {
                unexpected.push(form.modelled);
            }
            missing.remove(&last.mnemonic);
        }
        let not_run = forms::not_run(isa);
        missing.retain(|mnemonic| !not_run.contains(&mnemonic.as_str()));
        assert!(
            missing.is_empty() && unexpected.is_empty(),
            "no form: {missing:?}\nmodelled or not, unexpectedly: {unexpected:?}"
        );
    }
}

#[test]
#[ignore = "needs gcc"]
fn x64_agrees_with_the_processor() {
    check(Isa::X64);
}

#[test]
#[ignore = "needs aarch64-linux-gnu-gcc and qemu"]
fn arm64_agrees_with_qemu() {
    check(Isa::Arm64);
}

fn check(isa: Isa) {
    let forms = forms::all(isa);
    let harness = Harness::build(isa, &forms);
    let encodings = if isa == Isa::Arm64 { harness.encodings() } else { Vec::new() };
    let states: Vec<_> = (0..STATES).map(|seed| state::seeded(isa, seed as u64)).collect();

    // A vector holds many cases at once.
    let cases = |form: &forms::Form| {
        if form.modelled.contains("mm") || form.modelled.contains(" v") { 14 } else { 42 }
    };
    let mut before = Vec::new();
    for (number, form) in forms.iter().enumerate() {
        for case in 0..cases(form) {
            let start = before.len();
            before.extend_from_slice(&states[(13 * number + case) % STATES]);
            state::set_word(&mut before[start..], state::FORM, number as u64);
        }
    }
    let after = harness.run(&before);
    assert_eq!(after.len(), before.len());

    let mut runs = before.chunks(state::SIZE).zip(after.chunks(state::SIZE));
    let mut lacking = Vec::new();
    let mut faults = Vec::new();
    let mut compared = 0;
    let mut decoded_forms = 0;
    for (number, form) in forms.iter().enumerate() {
        let runs: Vec<_> = runs.by_ref().take(cases(form)).collect();
        if state::word(runs[0].1, state::SIGNAL) == libc::SIGILL as u64 {
            lacking.push(&form.modelled);
            continue;
        }
        let modelled = effects_of(isa, &form.modelled);
        match compare(isa, &modelled, &runs) {
            Ok(0) if !form.expects_fallback => {
                faults.push(format!("{}: the model gave no value", form.modelled))
            }
            Ok(count) => compared += count,
            Err(difference) => faults.push(format!("{}: {difference}", form.modelled)),
        }
        // The built-in compiler's code comes by way of this decoder, which has aliases of its own.
        let Some(encoding) = encodings.chunks(4).nth(number) else { continue };
        let Ok(decoded) = InstDecoder::default().decode(&mut U8Reader::new(encoding)) else {
            continue;
        };
        let text = decoded.to_string();
        let decoded = instruction(&text);
        let mut sequence = modelled.clone();
        *sequence.last_mut().unwrap() = effects(isa, &decoded);
        decoded_forms += 1;
        if decoded.operands.contains(&Operand::Unknown) {
            faults.push(format!("{text}: an operand is not understood"));
        } else if sequence != modelled {
            if is_fallback(sequence.last().unwrap()) && !form.expects_fallback {
                faults.push(format!("{text}: not modelled, though {} is", form.modelled));
            }
            faults.extend(
                compare(isa, &sequence, &runs)
                    .err()
                    .map(|it| format!("{text}, decoded from {}: {it}", form.modelled)),
            );
        }
    }
    println!(
        "{isa:?}: {} forms ({decoded_forms} also as decoded), {compared} cases with a value, {} disagreements",
        forms.len() - lacking.len(),
        faults.len()
    );
    println!("not run, by design: {}", forms::not_run(isa).join(" "));
    let names: BTreeSet<_> = lacking.iter().filter_map(|form| form.split(' ').next()).collect();
    println!("not run, as this processor lacks them: {} forms of {names:?}", lacking.len());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The number of runs for which the model had a value.
fn compare(
    isa: Isa,
    sequence: &[Effects],
    runs: &[(&[u8], &[u8])],
) -> Result<usize, model::Difference> {
    let mut complete = 0;
    for (before, after) in runs {
        let mut model = Model::new(isa, before);
        sequence.iter().for_each(|effects| model.step(effects));
        model.compare(after)?;
        complete += usize::from(model.has_value);
    }
    Ok(complete)
}
