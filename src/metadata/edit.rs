//! Small changes to a copy of an image, each of which leaves everything where it was.

use super::{Image, Table, Token};

pub(crate) struct EditableCopy<'a> {
    original: &'a Image,
    bytes: Vec<u8>,
}

impl Image {
    /// `None` if the runtime might see other methods in it than this reader does.
    pub fn editable_copy(&self) -> Option<EditableCopy<'_>> {
        const METHOD_LIST: usize = 5;
        let first_method = |ty: Token| self.cell(Table::TypeDef, ty.row(), METHOD_LIST);
        let is_plain = self.has_plain_streams()
            && self.row_count(Table::MethodPtr) == 0
            && self.tokens(Table::TypeDef).map(first_method).is_sorted();
        is_plain.then(|| EditableCopy { original: self, bytes: self.bytes().to_vec() })
    }
}

impl EditableCopy<'_> {
    /// A cell, as the original has it.
    pub fn get(&self, row: Token, column: usize) -> u32 {
        row.table().map_or(0, |table| self.original.cell(table, row.row(), column))
    }

    pub fn set(&mut self, row: Token, column: usize, value: u32) {
        let Some(table) = row.table().filter(|_| self.original.has_row(row)) else { return };
        let place = self.original.cell_place(table, row.row(), column);
        let width = place.len();
        self.bytes[place].copy_from_slice(&value.to_le_bytes()[..width]);
    }

    /// Puts two bytes in the reserved word that opens the table stream, and returns their address.
    pub fn stow(&mut self, content: [u8; 2]) -> Option<u32> {
        let start = self.original.table_stream_start();
        self.bytes[start..start + 2].copy_from_slice(&content);
        self.original.rva_of(start)
    }

    /// Gives its ReadyToRun code a version that no runtime takes, so that the IL is used.
    pub fn disown_native_code(&mut self) {
        const MAJOR_VERSION: std::ops::Range<usize> = 4..6;
        let header = self.original.native_header().map(|it| &mut self.bytes[it]);
        if let Some(version) = header.and_then(|it| it.get_mut(MAJOR_VERSION)) {
            version.fill(0);
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}
