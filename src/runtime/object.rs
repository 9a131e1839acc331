//! References to objects. Making one from an address is `unsafe`; using one is not, because each
//! access is checked against the layout in its MethodTable.

use std::num::NonZeroUsize;

use super::memory::Plain;
use super::{Address, Table};
use crate::target::object;

/// A reference that is not null. It keeps nothing alive: see [`Runtime::holding`](super::Runtime::holding).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Object(NonZeroUsize);

impl Object {
    /// # Safety
    /// The address is zero, or an object begins there.
    #[inline(always)]
    pub unsafe fn at(address: Address) -> Option<Object> {
        NonZeroUsize::new(address.0).map(Object)
    }

    /// `length` is for a string or an array.
    ///
    /// # Safety
    /// The memory is zeroed, belongs to nothing else, and has room for the object.
    #[inline(always)]
    pub(super) unsafe fn create(memory: Address, table: Table, length: usize) -> Object {
        // SAFETY: the caller's promise. Memory is never at zero.
        unsafe {
            memory.write(table);
            if length != 0 {
                memory.plus(object::ARRAY_LENGTH as usize).write(length as u32);
            }
            Object(NonZeroUsize::new_unchecked(memory.0))
        }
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
        // SAFETY: every object begins with its MethodTable.
        unsafe { self.address().read() }
    }

    /// A box's value.
    #[inline(always)]
    pub fn value(self) -> Address {
        self.field(object::BOX_VALUE)
    }

    /// Of a string, or of an array in all its dimensions. It means nothing for other objects.
    #[inline(always)]
    pub fn length(self) -> usize {
        // SAFETY: no object is given less than sixteen bytes.
        unsafe { self.field(object::ARRAY_LENGTH).read::<u32>() as usize }
    }

    /// Of a string or any array, counted from zero in the order of memory.
    #[inline(always)]
    pub fn element(self, index: usize) -> Address {
        let table = self.table();
        self.address().plus(table.base_size as usize + index * table.component_size as usize)
    }

    pub fn size(self) -> usize {
        match self.table().component_size {
            0 => self.table().base_size as usize,
            _ => self.element(self.length()).0 - self.address().0,
        }
    }

    /// A field that is a number.
    pub fn number<T: Plain>(self, offset: i32) -> T {
        assert!(offset >= 0 && offset as usize + size_of::<T>() <= self.size());
        // SAFETY: it lies in the object, and any bytes will do.
        unsafe { self.field(offset).read() }
    }

    /// A field that is a reference.
    pub fn reference(self, offset: i32) -> Option<Object> {
        assert!(self.table().has_reference_at(offset));
        // SAFETY: the layout says that a reference lies there.
        unsafe { self.field(offset).read() }
    }

    pub fn set_reference(self, offset: i32, value: Option<Object>) {
        assert!(self.table().has_reference_at(offset));
        // SAFETY: as in `reference`.
        unsafe { self.field(offset).for_storing(size_of_val(&value)).write(value) }
    }

    /// Where these elements begin. They must exist.
    #[inline(always)]
    fn elements_at(self, start: usize, count: usize) -> Address {
        assert!(self.table().component_size != 0);
        assert!(start <= self.length() && count <= self.length() - start);
        self.element(start)
    }

    /// The same, for elements that are numbers of this type's size.
    #[inline(always)]
    fn numbers_at<T: Plain>(self, start: usize, count: usize) -> Address {
        let table = self.table();
        assert!(table.component_size as usize == size_of::<T>() && !table.has_references());
        self.elements_at(start, count)
    }

    /// A copy of a string's units, or of an array's numbers.
    pub fn to_vec<T: Plain>(self) -> Vec<T> {
        let length = self.length();
        // SAFETY: the elements exist and are aligned to their size. The slice is used at once.
        unsafe { self.numbers_at::<T>(0, length).slice(length) }.to_vec()
    }

    /// A string's text.
    pub fn text(self) -> String {
        String::from_utf16_lossy(&self.to_vec())
    }

    #[inline(always)]
    pub fn set_numbers<T: Plain>(self, start: usize, values: &[T]) {
        // SAFETY: the elements exist, and hold no references.
        unsafe { self.numbers_at::<T>(start, values.len()).write_slice(values) }
    }

    /// Does not check the value's type.
    pub fn set_element(self, index: usize, value: Option<Object>) {
        assert!(self.table().element.is_some_and(|element| element.is_reference()));
        // SAFETY: the element exists, and is a reference.
        unsafe { self.elements_at(index, 1).write(value) }
    }

    pub fn clear_elements(self, start: usize, count: usize) {
        let size = count * self.table().component_size as usize;
        // SAFETY: the elements exist, and zero is a value of every type.
        unsafe { self.elements_at(start, count).for_storing(size).fill(0, size) }
    }

    /// The two may be one array.
    #[inline]
    pub fn copy_elements(self, to: usize, source: Object, from: usize, count: usize) {
        assert!(self.table().has_elements_like(source.table()));
        let size = count * self.table().component_size as usize;
        let (to, from) = (self.elements_at(to, count), source.elements_at(from, count));
        // SAFETY: both ranges exist, and have their references in the same places.
        unsafe { to.for_storing(size).copy_from(from, size) }
    }
}
