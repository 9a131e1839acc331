//! The lessons of `jitview demo`.

use serde::{Deserialize, Deserializer};

use crate::listing::{Part, Target};
use crate::target::System;
use crate::view::document::{Document, Pane};

/// A page of the tour. `cli/tour.toml` has them all.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lesson {
    pub sample: String,
    /// As `Class:Method`, without its signature.
    pub method: String,
    pub title: String,
    /// `{zoom}` stands for the key of the action of that name.
    pub text: String,
    /// Where the cursor starts. Without it, on the method's first instruction.
    start: Option<Start>,
    /// For a lesson that holds on one target only.
    #[serde(default, deserialize_with = "target")]
    pub target: Option<Target>,
    /// Likewise for a system.
    pub system: Option<System>,
    #[serde(default)]
    pub shows_frame: bool,
    #[serde(default)]
    pub needs_trees: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Start {
    Epilog,
    /// The prolog of the first handler.
    Funclet,
    /// The code of the first IL instruction with this opcode.
    Opcode(String),
}

/// `Target` is public, and reading it from text is no part of the library.
fn target<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Target>, D::Error> {
    let name = String::deserialize(from)?;
    Ok([Target::X64, Target::Arm64].into_iter().find(|it| it.name() == name))
}

impl Lesson {
    pub(super) fn is_about(&self, method: &str) -> bool {
        method.strip_prefix(&self.method).is_some_and(|rest| rest.starts_with('('))
    }

    /// Its first instruction's row.
    pub(super) fn first_row(&self, document: &Document) -> Option<usize> {
        let listing = &document.listing;
        let mut instructions = listing.instructions.iter();
        let first = match &self.start {
            None => 0,
            Some(Start::Epilog) => instructions.position(|it| it.part == Part::Epilog)?,
            Some(Start::Funclet) => listing.stack.frames.get(1)?.start,
            Some(Start::Opcode(opcode)) => {
                let mut il = listing.il.iter().filter_map(|line| line.instruction.as_ref());
                let offset = il.find(|it| it.opcode == opcode)?.offset;
                instructions.position(|it| it.il_offset == Some(offset))?
            }
        };
        document.instruction_row(first)
    }

    /// Whether it can do without a pane on a small screen.
    pub(super) fn can_spare(&self, pane: Pane) -> bool {
        match pane {
            Pane::Code => false,
            Pane::Il => self.shows_frame,
            Pane::Source | Pane::Tree | Pane::Ir => !self.needs_trees,
        }
    }
}
