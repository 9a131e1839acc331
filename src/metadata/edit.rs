//! Small changes to a copy of an image, each of which leaves everything where it was.

use object::pe;
use object::read::pe::PeFile64;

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

    /// The same to any reader of IL, with zeros where a ReadyToRun image has its machine code and
    /// that code's tables. Those are two thirds of it.
    pub fn without_native_code(&self) -> Vec<u8> {
        let stripped = self.has_native_code().then(|| self.only_managed_parts()).flatten();
        stripped.unwrap_or_else(|| self.bytes().to_vec())
    }

    fn only_managed_parts(&self) -> Option<Vec<u8>> {
        /// Room for the last body's clauses, and for the last field's data.
        const SLACK: u32 = 1 << 16;
        const CLI_HEADER_SIZE: u32 = 72;
        const DEBUG_ENTRY_SIZE: usize = 28;
        let bytes = self.bytes();
        let file = PeFile64::parse(bytes).ok()?;
        let word =
            |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
        let directory = |index| file.data_directory(index).map(|it| it.address_range());

        // Each is an address and a size.
        let cli = directory(pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR)?.0;
        let metadata = (word(self.at_rva(cli), 8)?, word(self.at_rva(cli), 12)?);
        let mut parts = vec![(cli, CLI_HEADER_SIZE), metadata];
        parts.extend(directory(pe::IMAGE_DIRECTORY_ENTRY_DEBUG));
        for entry in self.debug_directory().chunks_exact(DEBUG_ENTRY_SIZE) {
            parts.push((word(entry, 20)?, word(entry, 16)?));
        }
        let with_il = self.tokens(Table::MethodDef).filter(|&it| self.has_il(it));
        let bodies: Vec<_> = with_il.map(|it| self.method_rva(it)).collect();
        let data: Vec<_> = self.tokens(Table::Field).filter_map(|it| self.field_rva(it)).collect();
        for starts in [bodies, data] {
            if let Some((&first, &last)) = starts.iter().min().zip(starts.iter().max()) {
                let code = self.method_body(last).map_or(0, |it| it.code.len() as u32);
                parts.push((first, (last - first).saturating_add(code).saturating_add(SLACK)));
            }
        }

        let mut copy = vec![0; bytes.len()];
        let headers = file.nt_headers().optional_header.size_of_headers.get(object::LittleEndian);
        copy.get_mut(..headers as usize)?.copy_from_slice(&bytes[..headers as usize]);
        for (rva, size) in parts {
            let part = self.at_rva(rva);
            let part = &part[..part.len().min(size as usize)];
            if let Some(start) = part.first().and_then(|it| bytes.element_offset(it)) {
                copy[start..start + part.len()].copy_from_slice(part);
            }
        }
        Some(copy)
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
