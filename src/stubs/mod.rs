//! The stubs between a call and its method: their code and data, for both targets on any host.
//!
//! No stub is written for one method. Each finds what it needs in data, so its code never changes
//! and its page is never writable while it can run. The native engine runs these bytes, and the
//! stub view shows them.

mod code;
mod image;
pub(crate) mod reader;
#[cfg(test)]
mod tests;
mod view;

pub(crate) use code::{dispatch_stub, swap_worker};
pub(crate) use view::listing;

use crate::listing::Target;

/// Of a precode's code, and of its data.
pub(crate) const PRECODE_SIZE: usize = 24;
/// A precode's data is this far after its code, unless the host's pages are larger.
pub(crate) const CODE_PAGE_SIZE: usize = 16 << 10;

/// Which of the two kinds of code page a precode is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Fixup,
    Stub,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PrecodeKind {
    Fixup,
    Stub,
    /// A StubPrecode that finds a P/Invoke's native function at its first call.
    PInvokeImport,
    /// A StubPrecode whose secret parameter is a [`ThisPtrRetBufData`].
    ThisPtrRetBuf,
}

impl PrecodeKind {
    /// As .NET 10 numbers them.
    pub fn type_byte(self) -> u8 {
        match self {
            PrecodeKind::Fixup => 2,
            PrecodeKind::Stub => 3,
            PrecodeKind::PInvokeImport => 5,
            PrecodeKind::ThisPtrRetBuf => 8,
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct FixupData {
    /// The precode's own second half, until the method has code.
    pub target: u64,
    pub method_desc: u64,
    pub fixup_thunk: u64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct StubData {
    pub secret_param: u64,
    pub target: u64,
    /// Only its lowest byte counts.
    pub kind: u64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct ThisPtrRetBufData {
    pub target: u64,
    pub method_desc: u64,
}

/// What one interface call site has learned.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct InterfaceCell {
    /// What the site calls.
    pub dispatcher: u64,
    /// The first class that came by, and its code.
    pub method_table: u64,
    pub target: u64,
    /// The interface's method.
    pub method_desc: u64,
    /// Where [`dispatch_stub`] goes for any other class.
    pub resolver: u64,
}

impl FixupData {
    /// For the precode at `address`, before its method's first call.
    pub fn new(target: Target, address: u64, method_desc: u64, fixup_thunk: u64) -> FixupData {
        let first_half = match target {
            Target::X64 => 6,
            Target::Arm64 => 8,
        };
        FixupData { target: address + first_half, method_desc, fixup_thunk }
    }
}

impl StubData {
    pub fn new(kind: PrecodeKind, secret_param: u64, target: u64) -> StubData {
        StubData { secret_param, target, kind: kind.type_byte().into() }
    }
}

impl Shape {
    /// The instructions of one precode, without padding.
    pub fn code(self, target: Target, page_size: usize) -> Vec<u8> {
        code::precode(self, target, page_size as isize)
    }

    /// A whole page of identical precodes, padded with instructions that trap.
    pub fn page(self, target: Target, page_size: usize) -> Vec<u8> {
        let trap = if target == Target::X64 { 0xCC } else { 0 };
        let mut one = self.code(target, page_size);
        one.resize(PRECODE_SIZE, trap);
        let mut page = one.repeat(page_size / PRECODE_SIZE);
        page.resize(page_size, trap);
        page
    }
}
