//! Addresses, and the blocks of memory that the runtime owns.
//!
//! An [`Address`] is only a number, and going through one is `unsafe`. Safe code reads memory
//! through a [`Region`], which checks its bounds, or an [`Object`](super::Object), which checks its
//! type's layout.
//!
//! IL may hold any pointer, so no check could make running it safe. Whoever makes a
//! [`Runtime`](super::Runtime) vouches for the program as for native code, and a reason that says
//! "the program's" rests on that. A wild pointer faults, and [`super::ending`] reports it.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::{ptr, slice};

use crate::target::object;

/// A type that may be made of whatever bytes are found in memory.
///
/// # Safety
/// Every pattern of bits is a value of it.
pub(crate) unsafe trait Plain: Copy {}

macro_rules! plain {
    ($($ty:ty),*) => {$(
        // SAFETY: numbers, and structs of numbers.
        unsafe impl Plain for $ty {}
    )*};
}

plain!(u8, u16, i32, u32, u64, usize, [usize; 2], f32, f64, i64, Address, super::StackFrame);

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

    /// # Safety
    /// A valid `T` lies here. It need not be aligned.
    #[inline(always)]
    pub unsafe fn read<T: Copy>(self) -> T {
        // SAFETY: the caller's promise.
        unsafe { (self.0 as *const T).read_unaligned() }
    }

    /// # Safety
    /// The bytes may be written, and whoever reads them next can take this value.
    #[inline(always)]
    pub unsafe fn write<T: Copy>(self, value: T) {
        // SAFETY: the caller's promise.
        unsafe { (self.0 as *mut T).write_unaligned(value) }
    }

    /// # Safety
    /// As for [`Self::write`], and `source` can be read. The two may overlap.
    #[inline(always)]
    pub unsafe fn copy_from(self, source: Address, size: usize) {
        // SAFETY: the caller's promise.
        unsafe { ptr::copy(source.0 as *const u8, self.0 as *mut u8, size) }
    }

    /// # Safety
    /// As for [`Self::write`].
    #[inline(always)]
    pub unsafe fn fill(self, byte: u8, size: usize) {
        // SAFETY: the caller's promise.
        unsafe { ptr::write_bytes(self.0 as *mut u8, byte, size) }
    }

    /// # Safety
    /// So many valid and aligned values lie here, and do not change while the slice is in use.
    pub unsafe fn slice<'a, T>(self, length: usize) -> &'a [T] {
        if length == 0 {
            return &[];
        }
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts(self.0 as *const T, length) }
    }

    /// # Safety
    /// As for [`Self::write`].
    pub unsafe fn write_slice<T: Copy>(self, values: &[T]) {
        // SAFETY: the caller's promise, and the source is a slice.
        unsafe { self.copy_from(Address(values.as_ptr() as usize), size_of_val(values)) }
    }
}

/// Zeroed memory at a fixed address, whose pages the system supplies as they are first touched.
/// It is never freed, so that objects and MethodTables cannot outlast their memory.
pub(crate) struct Region {
    start: Address,
    size: usize,
}

#[cfg(not(windows))]
use alloc::alloc_zeroed as allocate_zeroed;

/// From the top of the address space. Lower down, the collector could take a program's ordinary
/// numbers for references.
#[cfg(windows)]
unsafe fn allocate_zeroed(layout: Layout) -> *mut u8 {
    const COMMIT_RESERVE_TOP_DOWN: u32 = 0x1000 | 0x2000 | 0x10_0000;
    const READ_WRITE: u32 = 4;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn VirtualAlloc(address: usize, size: usize, kind: u32, protection: u32) -> *mut u8;
    }
    // SAFETY: with no address given, it touches no memory that is in use.
    unsafe { VirtualAlloc(0, layout.size(), COMMIT_RESERVE_TOP_DOWN, READ_WRITE) }
}

impl Region {
    pub fn new(size: usize) -> Option<Region> {
        let layout = Layout::from_size_align(size.max(1), 16).ok()?;
        // SAFETY: the size is not zero.
        let start = Address(unsafe { allocate_zeroed(layout) } as usize);
        (start.0 != 0).then_some(Region { start, size })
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
        self.start.plus(self.size)
    }

    pub fn contains(&self, address: Address, size: usize) -> bool {
        self.start <= address && address.0.saturating_add(size) <= self.end().0
    }

    /// `None` unless it lies in the region.
    #[inline(always)]
    pub fn read<T: Plain>(&self, address: Address) -> Option<T> {
        // SAFETY: it lies in the region, and any bytes will do.
        self.contains(address, size_of::<T>()).then(|| unsafe { address.read() })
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

    pub fn contains(&self, start: Address, size: usize) -> bool {
        self.chunks.borrow().iter().any(|chunk| chunk.contains(start, size))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_gives_its_own_bytes_and_no_others() {
        let region = Region::of_fixed_size(64);
        let last = region.start().plus(56);
        assert_eq!(region.read::<u64>(last), Some(0));
        let before = Address(region.start().0 - 1);
        for outside in [Address(0), before, last.plus(1), region.end(), Address(usize::MAX - 3)] {
            assert_eq!(region.read::<u64>(outside), None);
            assert!(!region.contains(outside, 8));
        }
        assert!(!region.contains(region.start(), usize::MAX));
    }
}
