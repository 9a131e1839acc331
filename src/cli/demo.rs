//! The samples that are built into the program.

use clap::builder::PossibleValue;

use crate::project::Input;
use crate::tui::Lesson;

struct Sample {
    name: &'static str,
    teaches: &'static str,
    text: &'static str,
}

macro_rules! samples {
    ($($name:literal $teaches:literal;)*) => {
        &[$(Sample { name: $name, teaches: $teaches, text: include_str!(concat!("../../samples/", $name, ".il")) }),*]
    };
}

const SAMPLES: &[Sample] = samples! {
    "method" "A loop over an array";
    "frames" "Prologs and epilogs";
    "zeroing" "What zeroing locals costs";
    "null-checks" "Why most null checks are free";
    "dispatch" "Direct, virtual, interface and delegate calls";
    "arm64-calls" "How an ARM64 listing names the target of each call";
    "retbuf-delegate" "A delegate call whose registers a precode swaps";
    "exceptions" "Handlers and funclets";
    "pinvoke" "What a call to native code costs";
    "systems" "How Windows and macOS pass arguments";
    "stepping" "A program to step through";
};

pub(super) fn names() -> Vec<PossibleValue> {
    SAMPLES.iter().map(|sample| PossibleValue::new(sample.name).help(sample.teaches)).collect()
}

/// The sample of this name, or all of them as one file, so no two may have a class of one name.
pub(super) fn input(name: Option<&str>) -> Input {
    let chosen = SAMPLES.iter().filter(|sample| name.is_none_or(|name| name == sample.name));
    let mut text: String = chosen.map(|sample| sample.text).collect();
    if name.is_none() {
        // A file may have only one, and the inspector would open there rather than at the first.
        text = text.replace(".entrypoint", "");
    }
    Input::Text { name: format!("{}.il", name.unwrap_or("samples")), text }
}

/// The lessons on the sample of this name, or the whole tour.
pub(super) fn lessons(name: Option<&str>) -> Vec<Lesson> {
    #[derive(serde::Deserialize)]
    struct Tour {
        lessons: Vec<Lesson>,
    }
    let Tour { mut lessons } =
        toml::from_str(include_str!("tour.toml")).expect("the embedded tour");
    lessons.retain(|lesson| name.is_none_or(|name| name == lesson.sample));
    lessons
}
