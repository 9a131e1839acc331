//! Method headers and exception clauses (ECMA-335 II.25.4).

use std::ops::Range;

use super::{BlobReader, Image, MetadataError, Result, Token, flags};

pub(super) mod header {
    pub const FORMAT_MASK: u8 = 0x03;
    pub const TINY: u8 = 0x02;
    pub const FAT: u8 = 0x03;
    pub const MORE_SECTIONS: u16 = 0x08;
    pub const INIT_LOCALS: u16 = 0x10;
    pub const TINY_MAX_STACK: u16 = 8;

    pub const SECTION_CLAUSES: u8 = 0x01;
    pub const SECTION_FAT: u8 = 0x40;
    pub const SECTION_MORE: u8 = 0x80;
}

#[derive(Clone, Debug)]
pub(crate) struct MethodBody<'a> {
    pub code: &'a [u8],
    pub max_stack: u16,
    pub init_locals: bool,
    pub locals: Token,
    /// Inner clauses come before those that enclose them.
    pub clauses: Vec<Clause>,
}

/// An exception clause, in IL offsets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Clause {
    pub kind: ClauseKind,
    pub protected: Range<u32>,
    pub handler: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClauseKind {
    Catch(Token),
    /// The filter runs from this offset up to the handler's start.
    Filter(u32),
    Finally,
    Fault,
}

impl Image {
    /// In a mixed-mode assembly a method's address may also be that of native code.
    pub fn has_il(&self, method: Token) -> bool {
        let row = self.method(method);
        row.rva != 0 && row.impl_flags & flags::method_impl::CODE_TYPE_MASK == 0
    }

    pub fn method_body(&self, rva: u32) -> Result<MethodBody<'_>> {
        let bytes = self.at_rva(rva);
        let mut reader = BlobReader::new(bytes, "method body");
        match reader.peek().map(|first| first & header::FORMAT_MASK) {
            Some(header::TINY) => {
                let size = reader.u8()? >> 2;
                Ok(MethodBody {
                    code: reader.bytes(size.into())?,
                    max_stack: header::TINY_MAX_STACK,
                    init_locals: false,
                    locals: Token::NIL,
                    clauses: Vec::new(),
                })
            }
            Some(header::FAT) => {
                let (flags, max_stack) = (reader.u16()?, reader.u16()?);
                let (size, locals) = (reader.u32()? as usize, Token(reader.u32()?));
                let code = reader.bytes(size)?;
                let mut clauses = Vec::new();
                let mut more = flags & header::MORE_SECTIONS != 0;
                while more {
                    let position = rva as usize + bytes.len() - reader.rest().len();
                    reader.bytes(position.next_multiple_of(4) - position)?;
                    more = read_section(&mut reader, &mut clauses)?;
                }
                let init_locals = flags & header::INIT_LOCALS != 0;
                Ok(MethodBody { code, max_stack, init_locals, locals, clauses })
            }
            _ => Err(MetadataError::Malformed("method header")),
        }
    }
}

/// Returns whether another section follows.
fn read_section(reader: &mut BlobReader, clauses: &mut Vec<Clause>) -> Result<bool> {
    let head = reader.u32()?;
    let kind = head as u8;
    let fat = kind & header::SECTION_FAT != 0;
    let size = if fat { head >> 8 } else { head >> 8 & 0xFF } as usize;
    if kind & header::SECTION_CLAUSES == 0 {
        reader.bytes(size.saturating_sub(4))?;
    } else {
        // Some compilers leave the four header bytes out of the size; division suits both.
        for _ in 0..size / if fat { 24 } else { 12 } {
            clauses.push(read_clause(reader, fat)?);
        }
    }
    Ok(kind & header::SECTION_MORE != 0)
}

fn read_clause(reader: &mut BlobReader, fat: bool) -> Result<Clause> {
    let flags = if fat { reader.u32()? } else { reader.u16()?.into() };
    let mut range = || -> Result<Range<u32>> {
        let (start, length) = match fat {
            true => (reader.u32()?, reader.u32()?),
            false => (reader.u16()?.into(), reader.u8()?.into()),
        };
        Ok(start..start.saturating_add(length))
    };
    let (protected, handler) = (range()?, range()?);
    let extra = reader.u32()?;
    let kind = match flags & 7 {
        0 => ClauseKind::Catch(Token(extra)),
        1 => ClauseKind::Filter(extra),
        2 => ClauseKind::Finally,
        4 => ClauseKind::Fault,
        _ => return Err(MetadataError::Malformed("exception clause")),
    };
    Ok(Clause { kind, protected, handler })
}
