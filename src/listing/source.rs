//! The source that the IL comes from: its lines, and their text.

use std::sync::Arc;

use super::{Instruction, Listing};

/// The statement of the source that the IL comes from, from an offset on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SourceLine {
    pub il_offset: u32,
    /// The file and the one-based line. `None` for code that the language's compiler made up.
    pub place: Option<(Arc<str>, u32)>,
    pub last_line: u32,
}

/// The source text of a method and of its inlinees. Empty unless it was asked for, and is to be had.
#[derive(Clone, Debug, Default)]
pub(crate) struct SourceText {
    pub is_il: bool,
    /// The method's own come first. No two share a line.
    pub excerpts: Vec<Excerpt>,
    /// By inlinee, as `Listing::sources`.
    pub of_inlinees: Vec<Arc<[SourceLine]>>,
}

/// A run of a file's lines.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Excerpt {
    pub file: Arc<str>,
    pub first_line: u32,
    pub lines: Vec<String>,
    /// The short name of the method that it is there for, if that is an inlinee.
    pub inlinee: Option<Arc<str>>,
}

/// A line of an excerpt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ExcerptLine {
    pub excerpt: usize,
    pub index: usize,
}

/// A file's name without its folders. A PDB may be from another system.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

fn statement_at(lines: &[SourceLine], il_offset: u32) -> Option<&SourceLine> {
    lines[..lines.partition_point(|it| it.il_offset <= il_offset)].last()
}

impl SourceText {
    pub fn find(&self, (file, line): &(Arc<str>, u32)) -> Option<ExcerptLine> {
        self.excerpts.iter().enumerate().find_map(|(excerpt, it)| {
            let index = line.checked_sub(it.first_line)? as usize;
            (index < it.lines.len() && it.file == *file).then_some(ExcerptLine { excerpt, index })
        })
    }

    /// Its number and its text.
    pub fn line(&self, line: ExcerptLine) -> (u32, &str) {
        let excerpt = &self.excerpts[line.excerpt];
        (excerpt.first_line + line.index as u32, &excerpt.lines[line.index])
    }
}

impl Listing {
    /// The file and the line that an IL offset comes from.
    pub(crate) fn source_at(&self, il_offset: u32) -> Option<&(Arc<str>, u32)> {
        statement_at(&self.sources, il_offset)?.place.as_ref()
    }

    /// The lines that an instruction comes from: its own, and then those of the calls that it was
    /// inlined through.
    pub(crate) fn source_lines_of(&self, instruction: &Instruction) -> Vec<ExcerptLine> {
        let mut places = Vec::new();
        let (mut inlinee, mut offset) = (instruction.inlinee, instruction.inlinee_offset);
        while let Some((id, call)) =
            inlinee.and_then(|id| Some((id, self.inlinees.get(id.index())?)))
        {
            let lines = self.source_text.of_inlinees.get(id.index()).zip(offset);
            places.extend(lines.and_then(|(lines, it)| statement_at(lines, it)?.place.as_ref()));
            (inlinee, offset) = (call.parent, call.il_offset);
        }
        places.extend(instruction.il_offset.and_then(|it| self.source_at(it)));
        places.into_iter().filter_map(|it| self.source_text.find(it)).collect()
    }

    /// For each instruction, the line to print above it: where its line is not the last one's.
    pub(crate) fn source_headings(&self) -> Vec<Option<ExcerptLine>> {
        let mut latest = None;
        let heading = |instruction: &Instruction| {
            // Padding before a loop is counted to the loop's first statement.
            let lines = self.source_lines_of(instruction);
            let line = lines.first().copied().filter(|_| !instruction.asm.is(&["align"]))?;
            (latest.replace((line, instruction.group)) != Some((line, instruction.group)))
                .then_some(line)
        };
        self.instructions.iter().map(heading).collect()
    }

    /// `12: sum += a[i];`, with the inlinee's name before it if it is one's.
    pub(crate) fn source_heading(&self, line: ExcerptLine) -> (String, &str) {
        let (number, text) = self.source_text.line(line);
        let place = match &self.source_text.excerpts[line.excerpt].inlinee {
            Some(inlinee) => format!("{inlinee}, {number}:"),
            None => format!("{number}:"),
        };
        (place, text.trim())
    }
}
