//! What the text says that the image cannot: positions, local names, comments and faults.

use std::ops::Range;

use super::source::{Pos, Sources};
use crate::diagnostic::Diagnostic;
use crate::metadata::Token;

pub(crate) struct SourceMap {
    pub sources: Sources,
    /// In the order of the `MethodDef` table.
    pub methods: Vec<MethodSource>,
    /// The warnings that belong to no method.
    pub warnings: Vec<Diagnostic>,
    /// False if some method's body had to be skipped over in part.
    pub parses: bool,
    /// The text of every `//` comment, without the slashes.
    pub(super) comments: Vec<Range<usize>>,
}

#[derive(Default)]
pub(crate) struct MethodSource {
    /// From `.method` to just past the closing brace.
    pub span: Range<Pos>,
    /// Each instruction's IL offset and position, in order.
    pub instructions: Vec<(u32, Pos)>,
    /// By slot. Empty for a local without a name.
    pub local_names: Vec<String>,
    /// Each label with its IL offset, in order.
    pub labels: Vec<(u32, String)>,
    /// The text of each `//!` comment, with the IL offset that it belongs to.
    pub notes: Vec<(u32, String)>,
    /// After an error among these, the image has one undefined opcode in place of the body.
    pub diagnostics: Vec<Diagnostic>,
}

impl SourceMap {
    pub fn method(&self, method: Token) -> Option<&MethodSource> {
        self.methods.get((method.row() as usize).checked_sub(1)?)
    }

    /// Every `//` comment with the position of its text. [`MethodSource::span`] says whose it is.
    pub fn comments(&self) -> impl Iterator<Item = (Pos, &str)> {
        self.comments.iter().map(|range| {
            let text = self.sources.text[range.clone()].trim_start();
            (Pos((range.end - text.len()) as u32), text)
        })
    }

    /// Every fault of the text, in its order.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let of_methods = self.methods.iter().flat_map(|method| &method.diagnostics);
        let mut all: Vec<_> = self.warnings.iter().chain(of_methods).cloned().collect();
        all.sort_by(|a, b| a.location.cmp(&b.location));
        all
    }
}

impl MethodSource {
    /// The position of the instruction that holds `offset`, or else of the method.
    pub fn position(&self, offset: u32) -> Pos {
        let after = self.instructions.partition_point(|&(start, _)| start <= offset);
        after.checked_sub(1).map_or(self.span.start, |index| self.instructions[index].1)
    }

    pub fn first_error(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|diagnostic| diagnostic.is_error())
    }

    pub fn is_broken(&self) -> bool {
        self.first_error().is_some()
    }
}
