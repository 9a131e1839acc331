//! Opening an image: headers are read at once, rows and heaps only when asked for.
//!
//! An index that points outside its table or heap reads as zero or empty, so a damaged row costs
//! the method that uses it and not the file.

use std::borrow::Cow;
use std::ffi::CStr;
use std::ops::Range;
use std::sync::OnceLock;

use object::LittleEndian;
use object::read::pe::{ImageNtHeaders, PeFile};
use object::{FileKind, pe};

use super::schema::{Column, Sizes};
use super::{BlobReader, MetadataError, Result, Table, Token};

const METADATA_SIGNATURE: u32 = u32::from_le_bytes(*b"BSJB");
const MAX_COLUMNS: usize = 9;
const PDB_ID_AND_ENTRY_POINT: usize = 24;

pub(crate) struct Image {
    bytes: Cow<'static, [u8]>,
    sections: Vec<Section>,
    entry_point: Token,
    /// The address of the ReadyToRun header, or zero.
    native_header: u32,
    /// The address and size of the debug directory.
    debug: (u32, u32),
    strings: Range<usize>,
    user_strings: Range<usize>,
    blobs: Range<usize>,
    guids: Range<usize>,
    /// The `#Pdb` stream, which only a portable PDB has.
    pdb: Range<usize>,
    table_stream: Range<usize>,
    /// Whether a stream comes twice, or is one that changes how the runtime reads the tables.
    has_odd_stream: bool,
    tables: Box<[TableLayout; 64]>,
    /// The inliner asks for each callee.
    is_reference: OnceLock<bool>,
}

struct Section {
    rva: u32,
    file: Range<usize>,
}

#[derive(Clone, Copy, Default)]
struct TableLayout {
    start: usize,
    rows: u32,
    row_size: u8,
    /// Each column's offset in the row, then the row's end.
    offsets: [u8; MAX_COLUMNS + 1],
}

impl Image {
    pub fn parse(bytes: impl Into<Cow<'static, [u8]>>) -> Result<Image> {
        let bytes = bytes.into();
        let (sections, cli_rva, debug) = match FileKind::parse(&*bytes) {
            Ok(FileKind::Pe32) => read_pe::<pe::ImageNtHeaders32>(&bytes)?,
            Ok(FileKind::Pe64) => read_pe::<pe::ImageNtHeaders64>(&bytes)?,
            _ => return Err(MetadataError::NotPe("its headers are missing or cut short".into())),
        };
        let mut image = Image { sections, debug, ..Image::unread(bytes) };
        let mut cli = BlobReader::new(image.at_rva(cli_rva), "CLI header");
        cli.bytes(8)?;
        let (metadata_rva, _size, _flags) = (cli.u32()?, cli.u32()?, cli.u32()?);
        let entry_point = Token(cli.u32()?);
        // Five other directories come first.
        image.native_header = cli.bytes(40).and_then(|_| cli.u32()).unwrap_or(0);
        image.entry_point = entry_point;
        let root = image.file_range(metadata_rva).ok_or(MetadataError::Truncated("metadata"))?;
        image.read_streams(root.start)?;
        if image.reorders_members() {
            return Err(MetadataError::PointerTables);
        }
        Ok(image)
    }

    /// Whether a table of pointers stands between the types and their members, and changes which
    /// belong to which.
    fn reorders_members(&self) -> bool {
        let tables = [
            (Table::FieldPtr, Table::Field),
            (Table::MethodPtr, Table::MethodDef),
            (Table::ParamPtr, Table::Param),
        ];
        tables.into_iter().any(|(pointers, members)| {
            let count = self.row_count(pointers);
            let is_in_order = (1..=count).all(|row| self.cell(pointers, row, 0) == row);
            count > 0 && (count != self.row_count(members) || !is_in_order)
        })
    }

    /// Metadata with no PE file around it: a portable PDB.
    pub(super) fn parse_bare(bytes: Vec<u8>) -> Result<Image> {
        let mut image = Image::unread(bytes.into());
        image.read_streams(0)?;
        Ok(image)
    }

    fn unread(bytes: Cow<'static, [u8]>) -> Image {
        Image {
            bytes,
            sections: Vec::new(),
            entry_point: Token::NIL,
            native_header: 0,
            debug: (0, 0),
            strings: 0..0,
            user_strings: 0..0,
            blobs: 0..0,
            guids: 0..0,
            pdb: 0..0,
            table_stream: 0..0,
            has_odd_stream: false,
            is_reference: OnceLock::new(),
            tables: Box::new([TableLayout::default(); 64]),
        }
    }

    pub fn is_reference_assembly(&self) -> bool {
        let mark = || self.attribute(Token::new(Table::Assembly, 1), "ReferenceAssemblyAttribute");
        *self.is_reference.get_or_init(|| mark().is_some())
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Whether it has ReadyToRun code.
    pub fn has_native_code(&self) -> bool {
        self.native_header != 0
    }

    /// From the ReadyToRun header, if it has one, to the end of that section.
    pub(super) fn native_header(&self) -> Option<Range<usize>> {
        self.file_range(self.native_header).filter(|_| self.native_header != 0)
    }

    pub(super) fn table_stream_start(&self) -> usize {
        self.table_stream.start
    }

    pub(super) fn has_plain_streams(&self) -> bool {
        let Image { strings, table_stream, .. } = self;
        let are_apart = strings.end <= table_stream.start || table_stream.end <= strings.start;
        are_apart && !self.has_odd_stream
    }

    pub(super) fn debug_directory(&self) -> &[u8] {
        self.at_rva(self.debug.0).get(..self.debug.1 as usize).unwrap_or_default()
    }

    pub(super) fn pdb_stream(&self) -> &[u8] {
        &self.bytes[self.pdb.clone()]
    }

    fn read_streams(&mut self, root: usize) -> Result<()> {
        let mut header = BlobReader::new(&self.bytes[root..], "metadata");
        if header.u32()? != METADATA_SIGNATURE {
            return Err(MetadataError::Malformed("metadata signature"));
        }
        header.bytes(8)?;
        let version_length = header.u32()? as usize;
        header.bytes(version_length)?;
        let (_flags, stream_count) = (header.u16()?, header.u16()?);
        let mut tables = None;
        for _ in 0..stream_count {
            let start = root + header.u32()? as usize;
            let range = start..start + header.u32()? as usize;
            if range.end > self.bytes.len() {
                return Err(MetadataError::Truncated("metadata"));
            }
            let name = until_nul(header.rest());
            header.bytes((name.len() + 1).next_multiple_of(4))?;
            self.has_odd_stream |= match name {
                b"#~" | b"#-" => tables.is_some(),
                b"#Strings" => !self.strings.is_empty(),
                b"#US" | b"#Blob" | b"#GUID" => false,
                // The runtime compares names without regard to case.
                _ => [&b"#JTD"[..], b"#Schema", b"#Strings"]
                    .iter()
                    .any(|it| name.eq_ignore_ascii_case(it)),
            };
            match name {
                b"#~" | b"#-" => tables = Some(range),
                b"#Strings" => self.strings = range,
                b"#US" => self.user_strings = range,
                b"#Blob" => self.blobs = range,
                b"#GUID" => self.guids = range,
                b"#Pdb" => self.pdb = range,
                _ => {}
            }
        }
        self.locate_tables(tables.ok_or(MetadataError::Malformed("metadata: it has no tables"))?)
    }

    fn locate_tables(&mut self, stream: Range<usize>) -> Result<()> {
        const HAS_EXTRA_DATA: u8 = 0x40;
        let mut header = BlobReader::new(&self.bytes[stream.clone()], "table stream");
        header.bytes(6)?;
        let mut sizes = Sizes { rows: [0; 64], wide_heaps: header.u8()? };
        let (_reserved, present, _sorted) = (header.u8()?, header.u64()?, header.u64()?);
        for number in (0..64).filter(|number| present >> number & 1 != 0) {
            sizes.rows[number] = header.u32()?;
        }
        if sizes.wide_heaps & HAS_EXTRA_DATA != 0 {
            header.u32()?;
        }
        let own_rows = sizes.rows;
        // A PDB's columns are as wide as the tables of its assembly require.
        if let Some(counts) = self.pdb_stream().get(PDB_ID_AND_ENTRY_POINT..) {
            let mut counts = BlobReader::new(counts, "PDB header");
            let referenced = counts.u64()?;
            for number in (0..64).filter(|number| referenced >> number & 1 != 0) {
                sizes.rows[number] = counts.u32()?;
            }
        }
        let mut start = stream.end - header.rest().len();
        for &table in Table::ALL {
            let rows = own_rows[table as usize];
            let mut layout = TableLayout { start, rows, ..TableLayout::default() };
            for (index, &column) in table.columns().iter().enumerate() {
                layout.row_size += sizes.width(column) as u8;
                layout.offsets[index + 1] = layout.row_size;
            }
            start += rows as usize * usize::from(layout.row_size);
            self.tables[table as usize] = layout;
        }
        if start > stream.end {
            return Err(MetadataError::Truncated("table stream"));
        }
        self.table_stream = stream;
        Ok(())
    }

    pub fn entry_point(&self) -> Option<Token> {
        Some(self.entry_point).filter(|token| token.table() == Some(Table::MethodDef))
    }

    /// The file's bytes from `rva` to the end of its section.
    pub fn at_rva(&self, rva: u32) -> &[u8] {
        self.file_range(rva).map_or(&[], |range| &self.bytes[range])
    }

    fn file_range(&self, rva: u32) -> Option<Range<usize>> {
        self.sections.iter().find_map(|section| {
            let start = section.file.start + rva.checked_sub(section.rva)? as usize;
            (start < section.file.end).then_some(start..section.file.end)
        })
    }

    pub(super) fn rva_of(&self, file_offset: usize) -> Option<u32> {
        let section = self.sections.iter().find(|it| it.file.contains(&file_offset))?;
        section.rva.checked_add((file_offset - section.file.start).try_into().ok()?)
    }

    pub fn row_count(&self, table: Table) -> u32 {
        self.tables[table as usize].rows
    }

    pub fn has_row(&self, token: Token) -> bool {
        token.table().is_some_and(|table| (1..=self.row_count(table)).contains(&token.row()))
    }

    #[inline]
    pub(super) fn cell(&self, table: Table, row: u32, column: usize) -> u32 {
        if row == 0 || row > self.row_count(table) {
            return 0;
        }
        match self.bytes[self.cell_place(table, row, column)] {
            [a, b] => u32::from_le_bytes([a, b, 0, 0]),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
            _ => 0,
        }
    }

    /// Where in the file a cell is. The table must have the row.
    #[inline]
    pub(super) fn cell_place(&self, table: Table, row: u32, column: usize) -> Range<usize> {
        let layout = &self.tables[table as usize];
        let start = layout.start + (row as usize - 1) * usize::from(layout.row_size);
        start + usize::from(layout.offsets[column])..start + usize::from(layout.offsets[column + 1])
    }

    pub(super) fn token_cell(&self, table: Table, row: u32, column: usize) -> Token {
        let value = self.cell(table, row, column);
        match table.columns()[column] {
            Column::Coded(coded) => coded.decode(value),
            Column::Row(target) => Token::new(target, value),
            _ => Token::NIL,
        }
    }

    pub(super) fn string_cell(&self, table: Table, row: u32, column: usize) -> &str {
        let name = until_nul(self.heap(&self.strings, self.cell(table, row, column)));
        std::str::from_utf8(name).unwrap_or("\u{FFFD}")
    }

    pub(super) fn string_cell_is(&self, table: Table, row: u32, column: usize, text: &str) -> bool {
        let rest = self.heap(&self.strings, self.cell(table, row, column));
        rest.get(text.len()) == Some(&0) && rest.starts_with(text.as_bytes())
    }

    pub(super) fn blob_cell(&self, table: Table, row: u32, column: usize) -> &[u8] {
        self.blob(self.cell(table, row, column))
    }

    pub(super) fn blob(&self, index: u32) -> &[u8] {
        sized(self.heap(&self.blobs, index)).unwrap_or_default()
    }

    pub(super) fn guid_cell(&self, table: Table, row: u32, column: usize) -> Option<&[u8; 16]> {
        let index = self.cell(table, row, column).checked_sub(1)?;
        self.bytes[self.guids.clone()].as_chunks().0.get(index as usize)
    }

    /// The UTF-16 text of an `ldstr` operand.
    pub fn user_string(&self, token: Token) -> Option<Vec<u16>> {
        let (units, _flag) = self.user_string_bytes(token)?.as_chunks();
        Some(units.iter().map(|&unit| u16::from_le_bytes(unit)).collect())
    }

    pub fn user_string_bytes(&self, token: Token) -> Option<&[u8]> {
        sized(self.heap(&self.user_strings, token.row()))
            .filter(|_| token.0 >> 24 == Token::USER_STRING)
    }

    fn heap(&self, heap: &Range<usize>, index: u32) -> &[u8] {
        self.bytes[heap.clone()].get(index as usize..).unwrap_or_default()
    }

    /// The rows of a table, sorted on `column`, in which that column refers to `owner`.
    pub(super) fn rows_of(&self, table: Table, column: usize, owner: Token) -> Range<u32> {
        let key = match table.columns()[column] {
            Column::Coded(coded) => coded.encode(owner),
            _ => owner.row(),
        };
        let first = self.first_row_above(table, column, key.saturating_sub(1));
        let end = (first..).find(|&row| self.cell(table, row, column) != key.max(1));
        first..end.unwrap_or(first)
    }

    /// The first row whose `column` exceeds `key`, or one past the last row.
    pub(super) fn first_row_above(&self, table: Table, column: usize, key: u32) -> u32 {
        let (mut low, mut high) = (1, self.row_count(table) + 1);
        while low < high {
            let middle = low.midpoint(high);
            if self.cell(table, middle, column) <= key {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    /// The run of `members` that a row owns: from its list column up to the next row's.
    pub(super) fn list(&self, table: Table, row: u32, column: usize, members: Table) -> Range<u32> {
        let limit = self.row_count(members) + 1;
        let end =
            if row < self.row_count(table) { self.cell(table, row + 1, column) } else { limit };
        self.cell(table, row, column).max(1)..end.min(limit)
    }
}

/// The sections, the address of the CLI header, and the place of the debug directory.
fn read_pe<Headers: ImageNtHeaders>(bytes: &[u8]) -> Result<(Vec<Section>, u32, (u32, u32))> {
    let file =
        PeFile::<Headers>::parse(bytes).map_err(|error| MetadataError::NotPe(error.to_string()))?;
    let cli = file.data_directory(pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR);
    let cli_rva = cli.ok_or(MetadataError::Native)?.virtual_address.get(LittleEndian);
    let sections = file.section_table().iter().map(|header| {
        let start = header.pointer_to_raw_data.get(LittleEndian) as usize;
        let end = start + header.size_of_raw_data.get(LittleEndian) as usize;
        match end <= bytes.len() {
            true => Ok(Section { rva: header.virtual_address.get(LittleEndian), file: start..end }),
            false => Err(MetadataError::Truncated("file")),
        }
    });
    let debug = file.data_directory(pe::IMAGE_DIRECTORY_ENTRY_DEBUG);
    let debug = debug.map(|directory| directory.address_range()).unwrap_or_default();
    Ok((sections.collect::<Result<_>>()?, cli_rva, debug))
}

fn until_nul(bytes: &[u8]) -> &[u8] {
    CStr::from_bytes_until_nul(bytes).map_or(bytes, CStr::to_bytes)
}

fn sized(bytes: &[u8]) -> Option<&[u8]> {
    let mut reader = BlobReader::new(bytes, "blob");
    let length = reader.compressed().ok()?;
    reader.bytes(length as usize).ok()
}
