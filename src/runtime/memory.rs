//! The managed program's memory, as the runtime reads and writes it.
//!
//! IL may hold any pointer, so no check here could make an access safe. The addresses are the
//! running program's, and are trusted as native code would trust them: a wild one faults, and
//! [`super::ending`] turns the fault into a message. Nothing else in jitview uses these types.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;
use std::ops::Range;
use std::{ptr, slice};

use super::Table;
use crate::target::object;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub(crate) struct Address(pub usize);

impl Address {
    pub fn of<T: ?Sized>(value: &mut T) -> Address {
        Address(ptr::from_mut(value).cast::<u8>() as usize)
    }

    /// A null pointer, or a small offset from one.
    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.0 < object::NULL_AREA as usize
    }

    #[inline(always)]
    pub fn plus(self, bytes: usize) -> Address {
        Address(self.0.wrapping_add(bytes))
    }

    #[inline(always)]
    pub fn read<T: Copy>(self) -> T {
        // SAFETY: the program's own address; see the module's comment.
        unsafe { (self.0 as *const T).read_unaligned() }
    }

    #[inline(always)]
    pub fn write<T: Copy>(self, value: T) {
        // SAFETY: as in `read`.
        unsafe { (self.0 as *mut T).write_unaligned(value) }
    }

    /// The two may overlap.
    #[inline(always)]
    pub fn copy_from(self, source: Address, size: usize) {
        // SAFETY: as in `read`.
        unsafe { ptr::copy(source.0 as *const u8, self.0 as *mut u8, size) }
    }

    #[inline(always)]
    pub fn fill(self, byte: u8, size: usize) {
        // SAFETY: as in `read`.
        unsafe { ptr::write_bytes(self.0 as *mut u8, byte, size) }
    }

    /// Good until managed code runs, or the collector.
    pub fn slice<'a, T>(self, length: usize) -> &'a [T] {
        if length == 0 {
            return &[];
        }
        // SAFETY: as in `read`. Callers pass the elements of objects and frames, which are aligned.
        unsafe { slice::from_raw_parts(self.0 as *const T, length) }
    }

    pub fn write_slice<T: Copy>(self, values: &[T]) {
        self.copy_from(Address(values.as_ptr() as usize), size_of_val(values));
    }
}

/// A reference that is not null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Object(NonZeroUsize);

impl Object {
    #[inline(always)]
    pub fn at(address: Address) -> Option<Object> {
        NonZeroUsize::new(address.0).map(Object)
    }

    /// Makes an object of zeroed memory.
    #[inline(always)]
    pub(super) fn create(memory: Address, table: Table) -> Object {
        memory.write(table);
        Object(NonZeroUsize::new(memory.0).unwrap_or(NonZeroUsize::MAX))
    }

    #[inline(always)]
    pub fn address(self) -> Address {
        Address(self.0.get())
    }

    #[inline(always)]
    pub fn field(self, offset: i32) -> Address {
        self.address().plus(offset as usize)
    }

    #[inline(always)]
    pub fn table(self) -> Table {
        self.address().read()
    }

    /// A box's value.
    #[inline(always)]
    pub fn value(self) -> Address {
        self.field(object::BOX_VALUE)
    }

    /// Of a string, or of an array in all its dimensions.
    #[inline(always)]
    pub fn length(self) -> usize {
        self.field(object::ARRAY_LENGTH).read::<u32>() as usize
    }

    /// Of a string or any array, counted from zero in the order of memory.
    pub fn element(self, index: usize) -> Address {
        let table = self.table();
        self.address().plus(table.base_size as usize + index * table.component_size as usize)
    }

    /// Of a string or any array. Good until managed code runs.
    pub fn elements<'a, T>(self) -> &'a [T] {
        self.element(0).slice(self.length())
    }

    /// A string's text.
    pub fn text(self) -> String {
        String::from_utf16_lossy(self.elements())
    }

    pub fn size(self) -> usize {
        match self.table().component_size {
            0 => self.table().base_size as usize,
            _ => self.element(self.length()).0 - self.address().0,
        }
    }
}

/// Zeroed memory at a fixed address, whose pages the system supplies as they are first touched.
pub(crate) struct Region {
    start: Address,
    layout: Layout,
}

impl Region {
    pub fn new(size: usize) -> Option<Region> {
        let layout = Layout::from_size_align(size.max(1), 16).ok()?;
        // SAFETY: the size is not zero.
        let start = Address(unsafe { alloc::alloc_zeroed(layout) } as usize);
        (start.0 != 0).then(|| Region { start, layout })
    }

    /// For sizes that the user does not choose, where failure is like that of any allocation.
    pub fn of_fixed_size(size: usize) -> Region {
        Region::new(size).unwrap_or_else(|| alloc::handle_alloc_error(Layout::new::<u8>()))
    }

    #[inline(always)]
    pub fn start(&self) -> Address {
        self.start
    }

    #[inline(always)]
    pub fn end(&self) -> Address {
        self.start.plus(self.layout.size())
    }

    pub fn contains(&self, address: Address, size: usize) -> bool {
        self.start <= address && address.0.saturating_add(size) <= self.end().0
    }

    /// The pointer that is stored at this address, if that lies in the region.
    pub fn word(&self, address: Address) -> Option<Address> {
        self.contains(address, size_of::<Address>()).then(|| address.read())
    }

    /// Appends these bytes to `copy`, if they lie in the region.
    pub fn copy_out(&self, start: Address, size: usize, copy: &mut Vec<u8>) -> bool {
        let is_inside = self.contains(start, size);
        if is_inside {
            copy.extend_from_slice(start.slice(size));
        }
        is_inside
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.start.0 as *mut u8, self.layout) }
    }
}

/// Zeroed memory that is never collected: MethodTables, statics and literals.
#[derive(Default)]
pub(super) struct Arena {
    chunks: RefCell<Vec<Region>>,
    free: Cell<Range<usize>>,
}

impl Arena {
    const CHUNK_SIZE: usize = 1 << 20;

    pub fn allocate(&self, size: usize) -> Address {
        let (size, mut free) = (size.max(1).next_multiple_of(16), self.free.take());
        if free.len() < size {
            let chunk = Region::of_fixed_size(size.max(Self::CHUNK_SIZE));
            free = chunk.start().0..chunk.end().0;
            self.chunks.borrow_mut().push(chunk);
        }
        self.free.set(free.start + size..free.end);
        Address(free.start)
    }

    pub fn contains(&self, address: Address, size: usize) -> bool {
        self.chunks.borrow().iter().any(|chunk| chunk.contains(address, size))
    }

    /// As [`Region::copy_out`].
    pub fn copy_out(&self, start: Address, size: usize, copy: &mut Vec<u8>) -> bool {
        self.chunks.borrow().iter().any(|chunk| chunk.copy_out(start, size, copy))
    }
}
