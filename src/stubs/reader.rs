//! From an entry point to its method, by reading memory alone, as a debugger must.
//!
//! This follows the PrecodeStubs contract of .NET's cDAC. A [`Descriptor`] holds what a runtime
//! publishes about its precodes, and the contract's version decides how they are told apart.

use std::mem::offset_of;

use super::{FixupData, PrecodeKind, Shape, StubData, ThisPtrRetBufData};
use crate::listing::Target;

/// Another process's memory, a dump, or this process's own.
pub(crate) trait Memory {
    /// `None` unless all of it can be read.
    fn bytes(&self, address: u64, length: usize) -> Option<&[u8]>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("there is no version {0} of the PrecodeStubs contract")]
    UnknownVersion(u32),
    #[error("{0:#x} is not aligned as a precode is")]
    Misaligned(u64),
    #[error("the memory at {0:#x} cannot be read")]
    Unreadable(u64),
    #[error("the code at {0:#x} is no precode")]
    NotAPrecode(u64),
    #[error("a precode of type {0:#04x} leads to no method")]
    UnknownType(u8),
    #[error("version 1 of the PrecodeStubs contract cannot read a ThisPtrRetBufPrecode")]
    NotInVersion1,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Precode {
    pub kind: PrecodeKind,
    /// The address of its data.
    pub data: u64,
    pub method_desc: u64,
}

pub(crate) struct Descriptor {
    version: u32,
    page_size: u64,
    stub_code: Vec<u8>,
    fixup_code: Vec<u8>,
}

impl Descriptor {
    /// The version that .NET 10 publishes, and that jitview's own precodes follow.
    pub const CURRENT_VERSION: u32 = 3;

    pub fn new(version: u32, target: Target, page_size: usize) -> Descriptor {
        let [stub_code, fixup_code] =
            [Shape::Stub, Shape::Fixup].map(|shape| shape.code(target, page_size));
        Descriptor { version, page_size: page_size as u64, stub_code, fixup_code }
    }

    /// Before version 3, the two plain kinds went by the first byte of their own code.
    fn type_byte(&self, kind: PrecodeKind) -> u8 {
        match (self.version, kind) {
            (..3, PrecodeKind::Stub) => self.stub_code[0],
            (..3, PrecodeKind::Fixup) => self.fixup_code[0],
            _ => kind.type_byte(),
        }
    }

    /// The cDAC's `GetMethodDescFromStubAddress`.
    pub fn read(&self, memory: &impl Memory, entry_point: u64) -> Result<Precode, ReadError> {
        let word = |base: u64, offset: usize| {
            let address = base.wrapping_add(offset as u64);
            let bytes = memory.bytes(address, 8).and_then(<[u8]>::first_chunk);
            bytes.map(|&bytes| u64::from_le_bytes(bytes)).ok_or(ReadError::Unreadable(address))
        };
        let data = entry_point.wrapping_add(self.page_size);
        let kind = match self.shape(memory, entry_point)? {
            Shape::Fixup => PrecodeKind::Fixup,
            Shape::Stub => self.stub_kind(word(data, offset_of!(StubData, kind))? as u8)?,
        };
        // Version 1 calls this slot MethodDesc, since it never held anything else.
        let secret_param = || word(data, offset_of!(StubData, secret_param));
        let method_desc = match kind {
            PrecodeKind::Fixup => word(data, offset_of!(FixupData, method_desc))?,
            PrecodeKind::Stub | PrecodeKind::PInvokeImport => secret_param()?,
            PrecodeKind::ThisPtrRetBuf if self.version == 1 => Err(ReadError::NotInVersion1)?,
            PrecodeKind::ThisPtrRetBuf => {
                word(secret_param()?, offset_of!(ThisPtrRetBufData, method_desc))?
            }
        };
        Ok(Precode { kind, data, method_desc })
    }

    fn shape(&self, memory: &impl Memory, entry_point: u64) -> Result<Shape, ReadError> {
        if !entry_point.is_multiple_of(8) {
            return Err(ReadError::Misaligned(entry_point));
        }
        for (shape, code) in [(Shape::Stub, &self.stub_code), (Shape::Fixup, &self.fixup_code)] {
            let telling = match self.version {
                1 | 2 => &code[..1],
                3 => code,
                version => return Err(ReadError::UnknownVersion(version)),
            };
            let found = memory.bytes(entry_point, telling.len());
            if found.ok_or(ReadError::Unreadable(entry_point))? == telling {
                return Ok(shape);
            }
        }
        Err(ReadError::NotAPrecode(entry_point))
    }

    fn stub_kind(&self, byte: u8) -> Result<PrecodeKind, ReadError> {
        let kinds = [PrecodeKind::Stub, PrecodeKind::PInvokeImport, PrecodeKind::ThisPtrRetBuf];
        let kind = kinds.into_iter().find(|&kind| self.type_byte(kind) == byte);
        kind.ok_or(ReadError::UnknownType(byte))
    }
}
