//! Between the IL offsets that a program goes by and the rows of each pane.

use crate::view::document::{Document, Pane};

/// The row of a pane that stands for the instruction that runs next.
pub(in crate::tui) fn row_at(document: &Document, pane: Pane, offset: u32) -> Option<usize> {
    match pane {
        Pane::Il => document.il_row(offset),
        Pane::Source => document.outlines[Pane::Il].rows[document.il_row(offset)?].source_row,
        // Most IL instructions have no IR of their own, and are part of the next that has.
        Pane::Ir => document.outlines[pane].rows.iter().position(|it| it.il_offset >= Some(offset)),
        Pane::Tree | Pane::Code => None,
    }
}

/// The offsets of the IL instructions that a row of the IL or of the source shows.
pub(in crate::tui) fn instructions_of(document: &Document, pane: Pane, row: usize) -> Vec<u32> {
    let il = &document.outlines[Pane::Il].rows;
    let offset_of = |row: usize| Some(document.il_instruction(il[row].item)?.offset);
    match pane {
        Pane::Il => offset_of(row).into_iter().collect(),
        Pane::Source => (0..il.len())
            .filter(|&it| il[it].source_row == Some(row))
            .filter_map(offset_of)
            .collect(),
        _ => Vec::new(),
    }
}
