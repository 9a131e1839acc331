//! Portable PDBs: source positions, local names and embedded sources.

use std::io::Read;

use flate2::read::DeflateDecoder;

use super::{BlobReader, Image, Result, Table, Token};

const DEBUG_ENTRY_SIZE: usize = 28;
const CODE_VIEW: u32 = 2;
const EMBEDDED_PDB: u32 = 17;
/// The most that a compressed PDB or source file may unpack to.
const MAX_UNPACKED: u32 = 256 << 20;
/// 0E8A571B-6926-466E-B4AD-8AB04611F5FE
const EMBEDDED_SOURCE: &[u8; 16] =
    b"\x1B\x57\x8A\x0E\x26\x69\x6E\x46\xB4\xAD\x8A\xB0\x46\x11\xF5\xFE";

pub(crate) struct Pdb(Image);

/// Where the IL from `offset` up to the next point came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SequencePoint {
    pub offset: u32,
    pub document: Token,
    /// Zero for code that the compiler made up.
    pub line: u32,
    pub column: u32,
    pub last_line: u32,
}

impl Image {
    fn debug_entries(&self, kind: u32) -> impl Iterator<Item = &[u8]> {
        self.debug_directory().chunks_exact(DEBUG_ENTRY_SIZE).filter_map(move |entry| {
            let mut entry = BlobReader::new(&entry[12..], "debug directory");
            let (found, size, rva) = (entry.u32().ok()?, entry.u32().ok()?, entry.u32().ok()?);
            self.at_rva(rva).get(..size as usize).filter(|_| found == kind)
        })
    }

    pub fn embedded_pdb(&self) -> Option<Pdb> {
        let packed = self.debug_entries(EMBEDDED_PDB).next()?.strip_prefix(b"MPDB")?;
        Pdb::parse(unpack(packed)?)
    }

    /// The PDB in `bytes`, if it is a portable one from the same build as this image.
    pub fn matching_pdb(&self, bytes: Vec<u8>) -> Option<Pdb> {
        let pdb = Pdb::parse(bytes)?;
        // A ReadyToRun image has an entry for the PDB of its native code too, and has that first.
        let mut ids = self.debug_entries(CODE_VIEW).filter_map(|it| it.get(4..20));
        ids.any(|id| pdb.0.pdb_stream().starts_with(id)).then_some(pdb)
    }
}

/// A size, then that many bytes deflated; or a zero, then the bytes as they are.
fn unpack(packed: &[u8]) -> Option<Vec<u8>> {
    let mut reader = BlobReader::new(packed, "compressed data");
    let size = reader.u32().ok().filter(|&size| size <= MAX_UNPACKED)?;
    if size == 0 {
        return Some(reader.rest().to_vec());
    }
    let mut bytes = Vec::new();
    DeflateDecoder::new(reader.rest()).take(size.into()).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

impl Pdb {
    pub fn parse(bytes: Vec<u8>) -> Option<Pdb> {
        Image::parse_bare(bytes).ok().map(Pdb)
    }

    /// By rising offset. Empty if the record is damaged.
    pub fn sequence_points(&self, method: Token) -> Vec<SequencePoint> {
        self.read_sequence_points(method.row()).unwrap_or_default()
    }

    fn read_sequence_points(&self, row: u32) -> Result<Vec<SequencePoint>> {
        let table = Table::MethodDebugInformation;
        let mut reader = BlobReader::new(self.0.blob_cell(table, row, 1), "sequence points");
        let _local_signature = reader.compressed()?;
        let mut document = self.0.token_cell(table, row, 0);
        if document.is_nil() {
            document = Token::new(Table::Document, reader.compressed()?);
        }
        let (mut points, mut offset, mut start) = (Vec::new(), 0u32, None::<(u32, u32)>);
        while reader.peek().is_some() {
            let step = reader.compressed()?;
            if step == 0 && !points.is_empty() {
                document = Token::new(Table::Document, reader.compressed()?);
                continue;
            }
            offset = offset.saturating_add(step);
            // An empty extent marks a hidden point.
            let (lines, columns) = (reader.compressed()?, reader.compressed()?);
            let (line, column) = match start {
                _ if (lines, columns) == (0, 0) => (0, 0),
                None => *start.insert((reader.compressed()?, reader.compressed()?)),
                Some((line, column)) => *start.insert((
                    line.wrapping_add_signed(reader.compressed_signed()?),
                    column.wrapping_add_signed(reader.compressed_signed()?),
                )),
            };
            points.push(SequencePoint {
                offset,
                document,
                line,
                column,
                last_line: line.saturating_add(lines),
            });
        }
        Ok(points)
    }

    /// Each named local of a method, with its slot.
    pub fn local_names(&self, method: Token) -> impl Iterator<Item = (usize, &str)> {
        let (image, variables) = (&self.0, Table::LocalVariable);
        let scopes = image.rows_of(Table::LocalScope, 0, method);
        let rows = scopes.flat_map(move |scope| image.list(Table::LocalScope, scope, 2, variables));
        rows.map(move |row| {
            (image.cell(variables, row, 1) as usize, image.string_cell(variables, row, 2))
        })
    }

    /// The source file's path on the machine that built it.
    pub fn document_path(&self, document: Token) -> String {
        const MAX_PARTS: usize = 256;
        let mut reader =
            BlobReader::new(self.0.blob_cell(Table::Document, document.row(), 0), "name");
        let separator: Vec<u8> = reader.u8().ok().filter(|&byte| byte != 0).into_iter().collect();
        let parts = std::iter::from_fn(|| reader.compressed().ok()).map(|part| self.0.blob(part));
        let parts: Vec<_> = parts.take(MAX_PARTS).filter(|part| part.len() <= 4096).collect();
        String::from_utf8_lossy(&parts.join(&separator[..])).into_owned()
    }

    pub fn embedded_source(&self, document: Token) -> Option<Vec<u8>> {
        let table = Table::CustomDebugInformation;
        let mut rows = self.0.rows_of(table, 0, document);
        let row = rows.find(|&row| self.0.guid_cell(table, row, 1) == Some(EMBEDDED_SOURCE))?;
        unpack(self.0.blob_cell(table, row, 2))
    }

    /// Whether `source` is, by its SHA-256 checksum, the text that was compiled.
    pub fn was_built_from(&self, document: Token, source: &[u8]) -> bool {
        hmac_sha256::Hash::hash(source)[..] == *self.0.blob_cell(Table::Document, document.row(), 2)
    }
}
