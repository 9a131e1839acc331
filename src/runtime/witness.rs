//! Telling a debugger of the runtime's own writes to the program's memory, so that it can undo them.
//!
//! Filling in a new object needs no telling, since nothing referred to that memory before. The
//! witness belongs to the thread because a leaf host function has no runtime to ask.

use std::cell::Cell;

use super::Address;

#[derive(Clone, Copy)]
pub(crate) enum Overwrite {
    /// A variable, a field or an element gets a value.
    Store,
    /// What lay there is dead, and the memory will hold something else.
    Reuse,
}

pub(crate) trait Witness {
    /// These bytes are about to be overwritten.
    ///
    /// # Safety
    /// They can be read.
    unsafe fn before(&self, overwrite: Overwrite, start: Address, size: usize);
}

thread_local! {
    static WITNESS: Cell<Option<&'static dyn Witness>> = const { Cell::new(None) };
}

pub(crate) fn call_witness(witness: &'static dyn Witness) {
    WITNESS.set(Some(witness));
}

/// # Safety
/// As for [`Witness::before`].
#[inline(always)]
pub(super) unsafe fn announce(overwrite: Overwrite, start: Address, size: usize) {
    if let Some(witness) = WITNESS.get() {
        // SAFETY: the caller's promise.
        unsafe { witness.before(overwrite, start, size) }
    }
}

impl Address {
    /// This address, once the witness knows that so many bytes will be stored at it.
    ///
    /// # Safety
    /// They can be read.
    #[inline(always)]
    pub(super) unsafe fn for_storing(self, size: usize) -> Address {
        // SAFETY: the caller's promise.
        unsafe { announce(Overwrite::Store, self, size) };
        self
    }
}
