//! Where the contents of arrays and strings begin. No field says so, and the bodies that the
//! runtime provides need it.

/// In a vector, the elements. In any other array, the int32 lengths and then the lower bounds.
pub(crate) const ARRAY_ELEMENTS: i32 = 0x10;

/// Where the elements of an array with bounds begin.
pub(crate) const fn array_elements(rank: u32) -> i32 {
    ARRAY_ELEMENTS + 8 * rank as i32
}

pub(crate) const STRING_CHARS: i32 = 0x0C;
