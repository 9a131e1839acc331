//! The rows of the source pane, what they link to, and the colour bands of statements.

use super::outline::{Item, Outline, Row};
use super::{Document, Pane, PerPane};
use crate::listing::{ExcerptLine, Listing};

/// Which rows of the source pane the rest comes from.
#[derive(Debug, Default)]
pub(super) struct SourceRows {
    /// By excerpt: the row of its first line.
    starts: Vec<usize>,
    /// By instruction: its own line, and then those of the calls that it was inlined through.
    pub of_instructions: Vec<Vec<usize>>,
    /// By instruction: the line to show above it.
    pub headings: Vec<Option<ExcerptLine>>,
}

impl SourceRows {
    pub fn new(listing: &Listing) -> (SourceRows, Vec<Row>) {
        let mut source = SourceRows::default();
        let mut rows = Vec::new();
        for (excerpt, lines) in listing.source_text.excerpts.iter().enumerate() {
            // The pane's own heading names the first.
            rows.extend((excerpt > 0).then(|| Row::new(Item::Excerpt(excerpt), 0)));
            source.starts.push(rows.len());
            let row = |index| Row::new(Item::Source(ExcerptLine { excerpt, index }), 0);
            rows.extend((0..lines.lines.len()).map(row));
        }
        if !rows.is_empty() {
            let rows_of =
                |it| listing.source_lines_of(it).into_iter().map(|line| source.row(line)).collect();
            source.of_instructions = listing.instructions.iter().map(rows_of).collect();
            source.headings = listing.source_headings();
        }
        (source, rows)
    }

    fn row(&self, line: ExcerptLine) -> usize {
        self.starts[line.excerpt] + line.index
    }

    /// Gives the rows of every pane their line and their band.
    pub fn link(&self, listing: &Listing, outlines: &mut PerPane<Outline>) {
        let line_at =
            |offset| Some(self.row(listing.source_text.find(listing.source_at(offset)?)?));
        for pane in [Pane::Il, Pane::Tree, Pane::Ir, Pane::Code] {
            for row in &mut outlines[pane].rows {
                row.source_row = row.il_offset.and_then(line_at);
            }
        }
        let with_il: Vec<_> =
            outlines[Pane::Il].rows.iter().filter_map(|it| it.source_row).collect();
        let lines = &mut outlines[Pane::Source].rows;
        for &row in with_il.iter().chain(self.of_instructions.iter().flatten()) {
            lines[row].source_row = Some(row);
        }
        // The further lines of a statement stand for its first.
        for statement in &listing.sources {
            let Some(line) = statement.place.as_ref().and_then(|it| listing.source_text.find(it))
            else {
                continue;
            };
            let first = self.row(line);
            let more = statement.last_line.saturating_sub(listing.source_text.line(line).0);
            let is_same_excerpt = |it: &&mut Row| matches!(it.item, Item::Source(_));
            for row in lines[first..].iter_mut().take(more as usize + 1).take_while(is_same_excerpt)
            {
                row.source_row.get_or_insert(first);
            }
        }
        if listing.source_text.is_il || lines.is_empty() {
            band_by_statement(listing, outlines);
        } else {
            self.band_by_line(outlines);
        }
    }

    fn band_by_line(&self, outlines: &mut PerPane<Outline>) {
        let mut count = 0;
        let mut bands = Vec::new();
        for (index, row) in outlines[Pane::Source].rows.iter().enumerate() {
            count += usize::from(row.source_row == Some(index));
            bands.push(count);
        }
        for pane in Pane::ALL {
            for row in &mut outlines[pane].rows {
                let innermost = match row.item {
                    Item::Instruction(at) => self.of_instructions[at].first().copied(),
                    _ => None,
                };
                row.band = innermost.or(row.source_row).map(|line| bands[line]);
            }
        }
    }
}

/// A statement is the IL from one empty stack to the next.
fn band_by_statement(listing: &Listing, outlines: &mut PerPane<Outline>) {
    let instructions = listing.il.iter().filter_map(|line| line.instruction.as_ref());
    let first = instructions.filter(|it| it.stack.as_ref().is_some_and(Vec::is_empty));
    let starts: Vec<_> = first.map(|it| it.offset).collect();
    for pane in Pane::ALL {
        for row in &mut outlines[pane].rows {
            row.band = row.il_offset.map(|offset| starts.partition_point(|&it| it <= offset));
        }
    }
}

impl Document {
    /// Whether there is source other than the IL itself.
    pub fn has_source(&self) -> bool {
        !self.listing.source_text.is_il && !self.listing.source_text.excerpts.is_empty()
    }

    /// The line to show above an instruction, where source lines stand among the machine code.
    pub fn source_heading(&self, instruction: usize) -> Option<ExcerptLine> {
        *self.source_rows.headings.get(instruction)?
    }

    /// The rows of the source pane that an instruction comes from, innermost first.
    pub fn source_rows_of(&self, item: Item) -> &[usize] {
        let Item::Instruction(at) = item else { return &[] };
        self.source_rows.of_instructions.get(at).map_or(&[], |rows| rows)
    }

    /// The file and the line that a row comes from.
    pub fn place_of(&self, row: &Row) -> Option<(&str, u32)> {
        let innermost = self.source_rows_of(row.item).first();
        let item = innermost.map_or(row.item, |&it| self.outlines[Pane::Source].rows[it].item);
        if let Item::Source(line) = item {
            let text = &self.listing.source_text;
            return Some((&text.excerpts[line.excerpt].file, text.line(line).0));
        }
        let (file, line) = self.listing.source_at(row.il_offset?)?;
        Some((file, *line))
    }

    /// The row of the source pane that shows a line of a file.
    pub fn source_row_at(&self, file: &str, line: u32) -> Option<usize> {
        Some(self.source_rows.row(self.listing.source_text.find(&(file.into(), line))?))
    }
}
