//! Code with its addresses put out of sight, as `diff` shows it and as checks see it.

use crate::asm;
use crate::explain::Address;

/// `text` is an instruction as its compiler spells it.
pub(super) fn masked(text: &str, address: &Address, mask: &str) -> String {
    let is_boundary = |it: char| !it.is_ascii_alphanumeric();
    let mut start = 0;
    for piece in text.split_inclusive(is_boundary) {
        let word = piece.trim_end_matches(is_boundary);
        // A printer that has no prefix for hexadecimal may have spelled it.
        let is_address = |radix| asm::number(word, radix) == Some(address.written);
        let is_number = word.starts_with(|it: char| it.is_ascii_digit()) || word.len() > 6;
        if is_number && (is_address(10) || is_address(16)) {
            return [&text[..start], mask, &text[start + word.len()..]].concat();
        }
        start += piece.len();
    }
    text.into()
}
