//! Offsets into objects and runtime structures, as on 64-bit CoreCLR 10.

pub(crate) use crate::types::object::{ARRAY_ELEMENTS, STRING_CHARS, array_elements};

/// Every object begins with its MethodTable pointer; a box's value comes next.
pub(crate) const BOX_VALUE: i32 = 8;

/// A string's length is here too.
pub(crate) const ARRAY_LENGTH: i32 = 8;

pub(crate) const DELEGATE_TARGET: i32 = 8;
pub(crate) const DELEGATE_METHOD_PTR: i32 = 0x18;

/// A TypedReference is the value's address, then its type's MethodTable.
pub(crate) const TYPED_REFERENCE_TYPE: i32 = 8;

const VTABLE_CHUNKS: i32 = 0x40;
pub(crate) const SLOTS_PER_CHUNK: u32 = 8;

/// The offset in the MethodTable of the pointer to a slot's chunk, and the offset in that chunk.
pub(crate) const fn vtable_offsets(slot: u32) -> (i32, i32) {
    (VTABLE_CHUNKS + 8 * (slot / SLOTS_PER_CHUNK) as i32, 8 * (slot % SLOTS_PER_CHUNK) as i32)
}

/// An access this close to a null pointer faults, so it needs no test of its own.
pub(crate) const NULL_AREA: i64 = 0x1000;

/// The record that a method links into its thread while it calls native code.
pub(crate) mod inlined_call_frame {
    pub const NEXT: i32 = 0x08;
    pub const DATUM: i32 = 0x10;
    pub const CALL_SITE_SP: i32 = 0x18;
    pub const CALLER_RETURN_ADDRESS: i32 = 0x20;
    pub const CALLEE_SAVED_FP: i32 = 0x28;
    pub const SIZE: u32 = 0x38;
}

pub(crate) mod thread {
    pub const PREEMPTIVE_GC_DISABLED: i32 = 0x04;
    pub const FRAME: i32 = 0x08;
}
