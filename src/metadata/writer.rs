//! Builds an image from rows, heaps, method bodies and static data.

use std::hash::BuildHasher;

use object::pe;
use object::write::pe::{NtHeaders, Writer};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::encode::push_compressed;
use super::schema::{Column, Sizes};
use super::{MethodBody, Table, Token};

const SECTION_ALIGNMENT: u32 = 0x2000;
const FILE_ALIGNMENT: u32 = 0x200;
const CLI_HEADER_SIZE: usize = 72;
/// A token has 24 bits for the string's place.
const MAX_USER_STRING_HEAP: u32 = 0x00FF_FFFF;

/// The tables that readers search by bisection, with the column that orders each.
const SORTED: [(Table, usize); 13] = [
    (Table::InterfaceImpl, 0),
    (Table::Constant, 1),
    (Table::CustomAttribute, 0),
    (Table::FieldMarshal, 0),
    (Table::ClassLayout, 2),
    (Table::FieldLayout, 1),
    (Table::MethodSemantics, 2),
    (Table::MethodImpl, 0),
    (Table::ImplMap, 1),
    (Table::FieldRva, 1),
    (Table::NestedClass, 0),
    (Table::GenericParam, 2),
    (Table::GenericParamConstraint, 0),
];

/// The value of one column of a row.
#[derive(Clone, Copy)]
pub(crate) enum Cell<'a> {
    Number(u32),
    Text(&'a str),
    Blob(&'a [u8]),
    Ref(Token),
}

type Row = SmallVec<[u32; 6]>;

/// Rows may be added in any order, except that `InterfaceImpl`, `GenericParam` and
/// `GenericParamConstraint` rows must come sorted if their tokens are to stay good.
pub(crate) struct ImageBuilder {
    tables: [Vec<Row>; 64],
    interned: FxHashMap<(Table, Row), Token>,
    strings: Heap,
    blobs: Heap,
    user_strings: Heap,
    /// The CLI header's place, then the method bodies.
    text: Vec<u8>,
    /// Writable static data. The first column of a `FieldRva` row is an offset into it.
    pub data: Vec<u8>,
    pub entry_point: Token,
}

struct Heap {
    bytes: Vec<u8>,
    known: FxHashMap<Box<[u8]>, u32>,
}

impl Heap {
    fn new() -> Self {
        Self { bytes: vec![0], known: [(Box::default(), 0)].into_iter().collect() }
    }

    fn add(&mut self, content: &[u8], write: impl FnOnce(&mut Vec<u8>)) -> u32 {
        if let Some(&index) = self.known.get(content) {
            return index;
        }
        let index = self.bytes.len() as u32;
        write(&mut self.bytes);
        self.known.insert(content.into(), index);
        index
    }

    fn add_sized(&mut self, content: &[u8]) -> u32 {
        self.add(content, |bytes| {
            push_compressed(bytes, content.len() as u32);
            bytes.extend(content);
        })
    }
}

impl ImageBuilder {
    pub fn new(module_name: &str) -> Self {
        let mut builder = Self {
            tables: std::array::from_fn(|_| Vec::new()),
            interned: FxHashMap::default(),
            strings: Heap::new(),
            blobs: Heap::new(),
            user_strings: Heap::new(),
            text: vec![0; CLI_HEADER_SIZE],
            data: Vec::new(),
            entry_point: Token::NIL,
        };
        let (none, first_guid) = (Cell::Number(0), Cell::Number(1));
        builder.add(Table::Module, &[none, Cell::Text(module_name), first_guid, none, none]);
        builder
    }

    /// The token that the next row of `table` will get.
    pub fn next(&self, table: Table) -> Token {
        Token::new(table, self.tables[table as usize].len() as u32 + 1)
    }

    pub fn add(&mut self, table: Table, cells: &[Cell]) -> Token {
        let (token, row) = (self.next(table), self.row(table, cells));
        self.tables[table as usize].push(row);
        token
    }

    /// Adds the row unless an equal one was interned before.
    pub fn intern(&mut self, table: Table, cells: &[Cell]) -> Token {
        let (next, row) = (self.next(table), self.row(table, cells));
        *self.interned.entry((table, row)).or_insert_with_key(|(_, row)| {
            self.tables[table as usize].push(row.clone());
            next
        })
    }

    fn row(&mut self, table: Table, cells: &[Cell]) -> Row {
        debug_assert_eq!(cells.len(), table.columns().len(), "{table:?}");
        let encode = |(cell, column): (&Cell, &Column)| match (*cell, *column) {
            (Cell::Number(number), _) => number,
            (Cell::Blob(blob), _) => self.blobs.add_sized(blob),
            (Cell::Text(text), _) => {
                self.strings.add(text.as_bytes(), |bytes| bytes.extend(text.bytes().chain([0])))
            }
            (Cell::Ref(token), Column::Coded(coded)) if !token.is_nil() => coded.encode(token),
            (Cell::Ref(token), _) => token.row(),
        };
        cells.iter().zip(table.columns()).map(encode).collect()
    }

    /// The operand for an `ldstr`, or `None` if the heap is full.
    pub fn user_string(&mut self, text: &[u16]) -> Option<Token> {
        let is_special = |&unit: &u16| matches!(unit, 1..=8 | 0x0E..=0x1F | 0x27 | 0x2D | 0x7F..);
        let mut bytes: Vec<u8> = text.iter().flat_map(|unit| unit.to_le_bytes()).collect();
        bytes.push(text.iter().any(is_special).into());
        let index = self.user_strings.add_sized(&bytes);
        (index <= MAX_USER_STRING_HEAP).then_some(Token(Token::USER_STRING << 24 | index))
    }

    pub fn set_body(&mut self, method: Token, body: &MethodBody) {
        pad(&mut self.text);
        self.tables[Table::MethodDef as usize][method.row() as usize - 1][0] =
            self.text.len() as u32;
        body.push(&mut self.text);
    }

    /// A PE file for any CPU. Static data comes first, so that every address is known before
    /// the tables are written.
    pub fn finish(mut self) -> Vec<u8> {
        let mut file = Vec::new();
        let mut writer = Writer::new(false, SECTION_ALIGNMENT, FILE_ALIGNMENT, &mut file);
        writer.reserve_dos_header_and_stub();
        writer.reserve_nt_headers(pe::IMAGE_NUMBEROF_DIRECTORY_ENTRIES);
        let data_size = self.data.len() as u32;
        writer.reserve_section_headers(1 + u16::from(data_size > 0));
        let data_rva = writer.virtual_len();
        let data = (data_size > 0).then(|| writer.reserve_data_section(data_size, data_size));
        self.finish_text(data_rva, writer.virtual_len());
        let text = writer.reserve_text_section(self.text.len() as u32);
        let directory = pe::IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR;
        writer.set_data_directory(directory, text.virtual_address, CLI_HEADER_SIZE as u32);

        writer.write_dos_header_and_stub().expect("a vector grows as needed");
        writer.write_nt_headers(nt_headers(self.entry_point.is_nil()));
        writer.write_section_headers();
        if let Some(data) = data {
            writer.write_section(data.file_offset, &self.data);
        }
        writer.write_section(text.file_offset, &self.text);
        file
    }

    /// Appends the metadata to the bodies, and fills in the CLI header before them.
    fn finish_text(&mut self, data_rva: u32, text_rva: u32) {
        const RUNTIME_2_5: u32 = 5 << 16 | 2;
        const IL_ONLY: u32 = 1;
        self.tables[Table::FieldRva as usize].iter_mut().for_each(|row| row[0] += data_rva);
        for row in self.tables[Table::MethodDef as usize].iter_mut().filter(|row| row[0] != 0) {
            row[0] += text_rva;
        }
        let metadata = self.metadata();
        pad(&mut self.text);
        let (rva, size) = (text_rva + self.text.len() as u32, metadata.len() as u32);
        let header = [CLI_HEADER_SIZE as u32, RUNTIME_2_5, rva, size, IL_ONLY, self.entry_point.0];
        self.text[..24].copy_from_slice(header.map(u32::to_le_bytes).as_flattened());
        self.text.extend(metadata);
    }

    fn metadata(&mut self) -> Vec<u8> {
        let tables = self.table_stream();
        // The module's id depends on its content alone, so equal text gives an equal file.
        let halves = [(&tables, &self.strings.bytes), (&self.text, &self.user_strings.bytes)];
        let module_id = halves.map(|half| FxBuildHasher.hash_one(half).to_le_bytes());
        let streams: [(&str, &[u8]); 5] = [
            ("#~", &tables),
            ("#Strings", &self.strings.bytes),
            ("#US", &self.user_strings.bytes),
            ("#GUID", module_id.as_flattened()),
            ("#Blob", &self.blobs.bytes),
        ];
        let mut out = b"BSJB\x01\0\x01\0\0\0\0\0\x0C\0\0\0v4.0.30319\0\0\0\0".to_vec();
        out.extend((streams.len() as u16).to_le_bytes());
        let header_size = |(name, _): &(&str, _)| 8 + (name.len() + 1).next_multiple_of(4);
        let mut offset = out.len() + streams.iter().map(header_size).sum::<usize>();
        for (name, content) in streams {
            let size = content.len().next_multiple_of(4);
            out.extend([offset as u32, size as u32].map(u32::to_le_bytes).as_flattened());
            out.extend(name.bytes().chain([0]));
            pad(&mut out);
            offset += size;
        }
        for (_, content) in streams {
            out.extend(content);
            pad(&mut out);
        }
        out
    }

    fn table_stream(&mut self) -> Vec<u8> {
        let mut sorted = 0u64;
        for (table, column) in SORTED {
            self.tables[table as usize].sort_by_key(|row| row[column]);
            sorted |= 1 << table as u64;
        }
        let is_wide = |heap: &Heap| u8::from(heap.bytes.len() > 0xFFFF);
        let sizes = Sizes {
            rows: std::array::from_fn(|table| self.tables[table].len() as u32),
            wide_heaps: is_wide(&self.strings) | is_wide(&self.blobs) << 2,
        };
        let present =
            sizes.rows.iter().rev().fold(0, |bits, &rows| bits << 1 | u64::from(rows > 0));
        let mut out = vec![0, 0, 0, 0, 2, 0, sizes.wide_heaps, 1];
        out.extend([present, sorted].map(u64::to_le_bytes).as_flattened());
        out.extend(sizes.rows.iter().filter(|&&rows| rows > 0).flat_map(|rows| rows.to_le_bytes()));
        for &table in Table::ALL {
            let widths: Vec<_> =
                table.columns().iter().map(|&column| sizes.width(column)).collect();
            for row in &self.tables[table as usize] {
                for (value, &width) in row.iter().zip(&widths) {
                    out.extend(&value.to_le_bytes()[..width]);
                }
            }
        }
        out
    }
}

fn pad(bytes: &mut Vec<u8>) {
    bytes.resize(bytes.len().next_multiple_of(4), 0);
}

fn nt_headers(is_library: bool) -> NtHeaders {
    let executable = pe::IMAGE_FILE_EXECUTABLE_IMAGE | pe::IMAGE_FILE_LARGE_ADDRESS_AWARE;
    NtHeaders {
        machine: pe::IMAGE_FILE_MACHINE_I386,
        time_date_stamp: 0,
        characteristics: if is_library { executable | pe::IMAGE_FILE_DLL } else { executable },
        major_linker_version: 11,
        minor_linker_version: 0,
        address_of_entry_point: 0,
        image_base: 0x40_0000,
        major_operating_system_version: 4,
        minor_operating_system_version: 0,
        major_image_version: 0,
        minor_image_version: 0,
        major_subsystem_version: 4,
        minor_subsystem_version: 0,
        subsystem: pe::IMAGE_SUBSYSTEM_WINDOWS_CUI,
        dll_characteristics: pe::IMAGE_DLLCHARACTERISTICS_DYNAMIC_BASE
            | pe::IMAGE_DLLCHARACTERISTICS_NX_COMPAT
            | pe::IMAGE_DLLCHARACTERISTICS_NO_SEH,
        size_of_stack_reserve: 0x10_0000,
        size_of_stack_commit: 0x1000,
        size_of_heap_reserve: 0x10_0000,
        size_of_heap_commit: 0x1000,
    }
}
