//! Memory from the system: for code and the data near it, and for the managed stack.
//!
//! No page is ever writable and executable at once. A page of code is made writable only while a
//! method is added to it, when no managed code is running.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::{io, ptr};

use libc::{PROT_EXEC, PROT_NONE, PROT_READ, PROT_WRITE};

use super::context::Thread;
use super::exceptions::RunningHandler;
use crate::runtime::Address;
use crate::runtime::memory::Plain;
use crate::stubs::InterfaceCell;
use crate::stubs::reader::Memory;

/// No host has larger pages.
pub(super) const LARGEST_PAGE: usize = 64 << 10;
/// Within the reach of an ARM64 `bl`.
const SPACE_SIZE: usize = 127 << 20;
/// Twice what .NET gives its main thread.
const STACK_SIZE: usize = 16 << 20;
const GUARD_SIZE: usize = 1 << 20;
/// How many bytes of code a processor fetches at once.
pub(super) const CODE_LINE: usize = 64;

// SAFETY: it is made of whole words that are numbers or addresses.
unsafe impl Plain for InterfaceCell {}
// SAFETY: as above.
unsafe impl Plain for RunningHandler {}

pub(super) fn page_size() -> usize {
    // SAFETY: it only reads a setting.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Addresses that are ours, and at first can be neither read nor written.
struct Mapping(Range<usize>);

impl Mapping {
    fn reserve(size: usize) -> io::Result<Mapping> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new mapping, wherever the system likes.
        match unsafe { libc::mmap(ptr::null_mut(), size, PROT_NONE, flags, -1, 0) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(Mapping(start as usize..start as usize + size)),
        }
    }

    /// Applies to every page that the range touches.
    fn protect(&self, range: Range<usize>, access: libc::c_int) -> io::Result<()> {
        assert!(self.0.start <= range.start && range.end <= self.0.end);
        let start = range.start - range.start % page_size();
        // SAFETY: the pages are this mapping's own.
        match unsafe { libc::mprotect(start as _, range.end - start, access) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: `reserve` made it, and the engine that ran in it is gone.
        unsafe { libc::munmap(self.0.start as _, self.0.len()) };
    }
}

/// Begins with the [`Thread`]. Code grows upward after it; data and precodes grow down from the end.
pub(super) struct CodeSpace {
    mapping: Mapping,
    code_end: Cell<usize>,
    pages_start: Cell<usize>,
    spare_data: RefCell<Range<usize>>,
}

impl CodeSpace {
    pub fn new() -> io::Result<CodeSpace> {
        let mapping = Mapping::reserve(SPACE_SIZE)?;
        let Range { start, end } = mapping.0;
        mapping.protect(start..start + LARGEST_PAGE, PROT_READ | PROT_WRITE)?;
        Ok(CodeSpace {
            mapping,
            code_end: Cell::new(start + LARGEST_PAGE),
            pages_start: Cell::new(end),
            spare_data: RefCell::default(),
        })
    }

    /// [`LARGEST_PAGE`] bytes before the first code.
    pub fn thread(&self) -> &Thread {
        // SAFETY: `new` made the page writable, and a Thread is cells of integers, valid when zero.
        unsafe { &*(self.mapping.0.start as *const Thread) }
    }

    fn check_room(&self, size: usize) -> io::Result<()> {
        match self.code_end.get() + size + LARGEST_PAGE <= self.pages_start.get() {
            true => Ok(()),
            false => Err(io::Error::other(format!("all {} MB are in use", SPACE_SIZE >> 20))),
        }
    }

    /// Room for code at the start of a line, to be filled by [`Self::write_code`].
    pub fn reserve_code(&self, size: usize) -> io::Result<Address> {
        self.check_room(size)?;
        let start = self.code_end.get();
        self.code_end.set((start + size).next_multiple_of(CODE_LINE));
        Ok(Address(start))
    }

    pub fn write_code(&self, at: Address, bytes: &[u8]) -> io::Result<()> {
        let range = at.0..at.0 + bytes.len();
        self.mapping.protect(range.clone(), PROT_READ | PROT_WRITE)?;
        // SAFETY: `protect` has checked that the range is this mapping's, and made it writable.
        unsafe { at.write_slice(bytes) };
        self.mapping.protect(range, PROT_READ | PROT_EXEC)?;
        // SAFETY: the same range, which can be read.
        dynasmrt::cache_control::synchronize_icache(unsafe { at.slice(bytes.len()) });
        Ok(())
    }

    /// Zeroed and writable. `size` is a multiple of the page size.
    pub fn pages(&self, size: usize) -> io::Result<Address> {
        self.check_room(size)?;
        let end = self.pages_start.get();
        self.mapping.protect(end - size..end, PROT_READ | PROT_WRITE)?;
        self.pages_start.set(end - size);
        Ok(Address(end - size))
    }

    /// A place for a small value, which any code can reach.
    pub fn data<T: Copy>(&self, value: T) -> io::Result<Address> {
        let (mut spare, size) = (self.spare_data.borrow_mut(), size_of::<T>().next_multiple_of(8));
        if spare.len() < size {
            let Address(start) = self.pages(LARGEST_PAGE)?;
            *spare = start..start + LARGEST_PAGE;
        }
        let place = Address(spare.start);
        spare.start += size;
        self.store(place, value);
        Ok(place)
    }

    /// Whether these bytes lie among the data and the precodes.
    fn has_data(&self, Address(start): Address, size: usize) -> bool {
        self.pages_start.get() <= start && start.saturating_add(size) <= self.mapping.0.end
    }

    pub fn load<T: Plain>(&self, place: Address) -> T {
        assert!(self.has_data(place, size_of::<T>()));
        // SAFETY: those pages can be read, and any bytes will do.
        unsafe { place.read() }
    }

    pub fn store<T: Copy>(&self, place: Address, value: T) {
        assert!(self.has_data(place, size_of::<T>()));
        // SAFETY: those pages hold nothing of Rust's, and only `Context::resume` acts on them.
        unsafe { place.write(value) }
    }
}

/// The precodes and their data.
impl Memory for CodeSpace {
    fn bytes(&self, address: u64, length: usize) -> Option<&[u8]> {
        let start = Address(address as usize);
        // SAFETY: those pages can be read, and nothing is stored while a precode is being read.
        self.has_data(start, length).then(|| unsafe { start.slice(length) })
    }
}

/// Managed code's stack, above a guard that turns an overflow into a fault.
pub(super) struct Stack(Mapping);

impl Stack {
    pub fn new() -> io::Result<Stack> {
        let stack = Stack(Mapping::reserve(GUARD_SIZE + STACK_SIZE + LARGEST_PAGE)?);
        stack.0.protect(stack.guard().end..stack.top(), PROT_READ | PROT_WRITE)?;
        Ok(stack)
    }

    /// A page above it stops a buffer's overrun.
    pub fn top(&self) -> usize {
        self.0.0.end - LARGEST_PAGE
    }

    pub fn guard(&self) -> Range<usize> {
        self.0.0.start..self.0.0.start + GUARD_SIZE
    }

    /// The guard counts too.
    pub fn contains(&self, address: usize) -> bool {
        self.0.0.contains(&address)
    }

    /// `None` unless it lies in the stack.
    pub fn read<T: Plain>(&self, address: usize) -> Option<T> {
        let readable = self.guard().end..=self.top() - size_of::<T>();
        // SAFETY: it lies in the stack, and any bytes will do.
        readable.contains(&address).then(|| unsafe { Address(address).read() })
    }

    /// In the guard this faults, which is reported as an overflow.
    pub fn write<T: Copy>(&self, address: usize, value: T) {
        assert!((self.guard().start..=self.top() - size_of::<T>()).contains(&address));
        // SAFETY: the stack holds nothing of Rust's, and only `Context::resume` acts on it.
        unsafe { Address(address).write(value) }
    }
}
