//! Instructions that hold a distance: branches, `adr` and literal loads.
//!
//! Each is first assembled with a distance of zero, and that word stands for it until the linker
//! knows the real one.

use smallvec::SmallVec;

use super::encode::word;
use crate::target::convention::Reg;

enum Form {
    /// `b` and `bl`: 128 MB either way.
    Always,
    /// `b.cond`: 1 MB.
    OnFlags,
    /// `cbz` and `cbnz`: 1 MB.
    OnZero,
    /// `tbz` and `tbnz`: 32 KB.
    OnBit,
    /// `adr`: 1 MB.
    Address,
    /// `ldr`: 1 MB.
    Literal,
}

impl Form {
    fn of(word: u32) -> Form {
        match word >> 24 & 0x7F {
            0x14 => Form::Always,
            0x54 => Form::OnFlags,
            0x34 | 0x35 => Form::OnZero,
            0x36 | 0x37 => Form::OnBit,
            0x10 => Form::Address,
            _ => Form::Literal,
        }
    }
}

/// `None` if the distance is out of reach.
fn aimed(word: u32, distance: i64) -> Option<u32> {
    let (width, position) = match Form::of(word) {
        Form::Always => (26, 0),
        Form::OnBit => (14, 5),
        _ => (19, 5),
    };
    let (words, reach) = (distance / 4, 1 << (width - 1));
    (-reach..reach)
        .contains(&words)
        .then(|| word | (words as u32 & !(u32::MAX << width)) << position)
}

/// A long jump is the opposite test, hopping over a plain `b`.
pub(super) fn jump(word: u32, distance: i64, long: bool) -> Option<SmallVec<[u8; 8]>> {
    let opposite = match Form::of(word) {
        Form::OnFlags if long => word ^ 1,
        Form::OnZero | Form::OnBit if long => word ^ 1 << 24,
        _ => return Some(SmallVec::from_slice(&aimed(word, distance)?.to_le_bytes())),
    };
    let words = [aimed(opposite, 8)?, aimed(word!(b 0), distance - 4)?];
    Some(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

/// Where [`patch`] finds the distance in the three instructions of a [`far_address`].
pub(super) const FAR_FIELD: u8 = 4;

/// `adrp` counts in pages, and a method may be loaded anywhere in one. So an address beyond the
/// reach of `adr` is this instruction's own plus 24 bits, in two additions.
pub(super) fn far_address(dst: Reg, distance: i64) -> Option<SmallVec<[u8; 12]>> {
    let size = u32::try_from(distance.abs()).ok().filter(|&size| size < 1 << 24)?;
    let (high, low) = (size >> 12, size & 0xFFF);
    let [first, second] = match distance < 0 {
        true => [word!(sub XSP(dst), XSP(dst), high, LSL 12), word!(sub XSP(dst), XSP(dst), low)],
        false => [word!(add XSP(dst), XSP(dst), high, LSL 12), word!(add XSP(dst), XSP(dst), low)],
    };
    Some([word!(adr X(dst), 0), first, second].into_iter().flat_map(u32::to_le_bytes).collect())
}

pub(super) fn patch(bytes: &mut [u8], at: u8, distance: i64) -> Option<()> {
    let word = u32::from_le_bytes(*bytes.first_chunk()?);
    let patched = match at {
        FAR_FIELD => far_address(Reg(word as u8 % 32), distance)?,
        _ => SmallVec::from_slice(&aimed(word, distance)?.to_le_bytes()),
    };
    bytes[..patched.len()].copy_from_slice(&patched);
    Some(())
}
