//! Code with its addresses put out of sight, as `diff` and `--diffable` show it and checks see it.

use rustc_hash::FxHashSet;

use crate::asm;
use crate::explain::{Address, Addresses, DIFFABLE_ADDRESS};
use crate::listing::Listing;

/// `text` is an instruction as its compiler spells it.
pub(super) fn masked(text: &str, address: &Address, mask: &str) -> String {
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

/// The addresses that were taken out of a listing's code. Its readings may still spell them.
#[derive(Default)]
pub(crate) struct Hidden(FxHashSet<String>);

impl Listing {
    /// Masks the addresses, and drops the code bytes and the offsets of groups.
    pub(crate) fn make_diffable(&mut self, addresses: &Addresses) -> Hidden {
        let mut hidden = Hidden::default();
        for (index, instruction) in self.instructions.iter_mut().enumerate() {
            instruction.bytes.clear();
            if let Some(address) = addresses.held.get(&index) {
                instruction.spelling = masked(&instruction.spelling, address, &mask());
                hidden.0.insert(format!("0x{:X}", address.value));
                // A GS cookie may be small enough to read in decimal.
                hidden.0.extend((address.value > 0xFFFF).then(|| address.value.to_string()));
            }
        }
        self.groups.iter_mut().for_each(|group| group.offset = None);
        hidden
    }
}

impl Hidden {
    /// `text` is the listing as it would be printed.
    pub fn mask_in(&self, text: String) -> String {
        if self.0.is_empty() {
            return text;
        }
        let mut result = String::with_capacity(text.len());
        for piece in text.split_inclusive(is_boundary) {
            let word = piece.trim_end_matches(is_boundary);
            if self.0.contains(word) {
                result.extend([&mask(), &piece[word.len()..]]);
            } else {
                result += piece;
            }
        }
        result
    }
}

fn mask() -> String {
    format!("0x{DIFFABLE_ADDRESS:X}")
}

fn is_boundary(character: char) -> bool {
    !character.is_ascii_alphanumeric()
}
