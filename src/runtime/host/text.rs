//! Strings and characters.

use std::hash::BuildHasher;

use super::{Address, Host, Object, Runtime, Thrown, collation};
use crate::metadata::Primitive;

pub(super) fn find(class: &str, name: &str, first: Option<Primitive>) -> Option<Host> {
    Some(match (class, name) {
        ("String", "Allocate") => {
            host!(|rt, length: i32| rt.new_array(rt.string_table(), length.into())?)
        }
        ("String", "Create") => host!(|rt, first: Address, length: i32| {
            let string = rt.new_array(rt.string_table(), length.into())?;
            // SAFETY: the two are a span's, which the caller keeps alive.
            string.set_numbers::<u16>(0, unsafe { first.slice(string.length()) });
            string
        }),
        ("String", "Intern") => host!(|rt, text: Object| rt.intern(text.to_vec())),
        ("String", "Hash") => leaf!(|first: Address, length: i32| -> i32 {
            // SAFETY: the two are a span's.
            rustc_hash::FxBuildHasher.hash_one(unsafe { first.slice::<u16>(length as usize) })
                as i32
        }),
        ("String", "Equals") => leaf!(|a: Option<Object>, b: Option<Object>| -> i32 {
            (a == b || a.as_ref().map(units) == b.as_ref().map(units)).into()
        }),
        ("String", "CompareOrdinal") => leaf!(|a: Option<Object>, b: Option<Object>| -> i32 {
            match (a, b) {
                (Some(a), Some(b)) => compare(units(&a), units(&b)),
                _ => i32::from(a.is_some()) - i32::from(b.is_some()),
            }
        }),
        ("String", "Collate") => host!(|_, a: Object, b: Object, ignore_case: bool| {
            collation::compare(&a.text(), &b.text(), ignore_case) as i32
        }),
        ("String", "Concat") if first == Some(Primitive::String) => {
            host!(|rt, a: Option<Object>, b: Option<Object>| concatenate(rt, &[a, b])?)
        }
        ("String", "Concat") => host!(|rt, parts: Object| {
            // SAFETY: it is a string[], which the caller keeps alive, and no managed code runs.
            concatenate(rt, unsafe { parts.element(0).slice(parts.length()) })?
        }),
        ("String", "Find") => leaf!(|text: Object, wanted: Object, start: i32| -> i32 {
            find_text(&units(&text)[start as usize..], units(&wanted))
                .map_or(-1, |at| start + at as i32)
        }),
        ("String", "FindUnit") => leaf!(|first: Address, length: i32, unit: u16| -> i32 {
            // SAFETY: the two are a span's.
            find_unit(unsafe { first.slice(length as usize) }, unit).map_or(-1, |at| at as i32)
        }),
        ("String", "ToUpper") => host!(|rt, text: Object| map_units(rt, text, to_upper)?),
        ("String", "ToLower") => host!(|rt, text: Object| map_units(rt, text, to_lower)?),

        ("Char", "UnicodeIsLetter") => {
            leaf!(|unit: u16| -> i32 { character(unit).is_alphabetic().into() })
        }
        ("Char", "UnicodeIsWhiteSpace") => {
            leaf!(|unit: u16| -> i32 { character(unit).is_whitespace().into() })
        }
        ("Char", "UnicodeIsUpper") => {
            leaf!(|unit: u16| -> i32 { character(unit).is_uppercase().into() })
        }
        ("Char", "UnicodeIsLower") => {
            leaf!(|unit: u16| -> i32 { character(unit).is_lowercase().into() })
        }
        ("Char", "UnicodeToUpper") => leaf!(|unit: u16| -> i32 { to_upper(unit).into() }),
        ("Char", "UnicodeToLower") => leaf!(|unit: u16| -> i32 { to_lower(unit).into() }),

        ("StubHelpers", "ToUtf8") => host!(|rt, text: Option<Object>| {
            let encode = |text: String| {
                let array = rt.new_array(rt.vector_table(Primitive::Byte), text.len() as i64 + 1);
                array.inspect(|array| array.set_numbers(0, text.as_bytes()))
            };
            text.map(Object::text).map(encode).transpose()?
        }),
        _ => return None,
    })
}

fn units(string: &Object) -> &[u16] {
    assert!(string.table().component_size == 2);
    // SAFETY: its elements are of this size. Nothing in this module runs managed code, which alone
    // could change them, and the caller of a host function keeps its arguments alive.
    unsafe { string.element(0).slice(string.length()) }
}

/// The difference of the first units that differ, or else of the lengths.
fn compare(a: &[u16], b: &[u16]) -> i32 {
    let differing = a.iter().zip(b).find(|(a, b)| a != b);
    differing.map_or(a.len() as i32 - b.len() as i32, |(&a, &b)| i32::from(a) - i32::from(b))
}

fn concatenate(runtime: &Runtime, parts: &[Option<Object>]) -> Result<Object, Thrown> {
    let length: usize = parts.iter().flatten().map(|part| part.length()).sum();
    let whole = runtime.new_array(runtime.string_table(), length.min(i32::MAX as usize) as i64)?;
    parts.iter().flatten().fold(0, |at, part| {
        whole.set_numbers(at, units(part));
        at + part.length()
    });
    Ok(whole)
}

fn map_units(runtime: &Runtime, text: Object, map: impl Fn(u16) -> u16) -> Result<Object, Thrown> {
    runtime.new_string(&units(&text).iter().copied().map(map).collect::<Vec<_>>())
}

fn character(unit: u16) -> char {
    char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER)
}

fn to_upper(unit: u16) -> u16 {
    as_ascii(unit)
        .map_or_else(|| recase(unit, char::to_uppercase), |it| it.to_ascii_uppercase().into())
}

fn to_lower(unit: u16) -> u16 {
    as_ascii(unit)
        .map_or_else(|| recase(unit, char::to_lowercase), |it| it.to_ascii_lowercase().into())
}

fn as_ascii(unit: u16) -> Option<u8> {
    u8::try_from(unit).ok().filter(u8::is_ascii)
}

/// .NET changes case one unit for one, so `ß` stays.
fn recase<I: ExactSizeIterator<Item = char>>(unit: u16, map: fn(char) -> I) -> u16 {
    let mapped = char::from_u32(unit.into()).map(map).filter(|mapped| mapped.len() == 1);
    mapped.and_then(|mut mapped| u16::try_from(mapped.next()?).ok()).unwrap_or(unit)
}

/// So many units are tested without a branch, which the Rust compiler turns into vector code.
const LANES: usize = 16;

fn find_unit(text: &[u16], unit: u16) -> Option<usize> {
    let lacks = |chunk: &&[u16; LANES]| chunk.iter().fold(true, |lacks, &it| lacks & (it != unit));
    let skipped = LANES * text.as_chunks().0.iter().take_while(lacks).count();
    Some(skipped + text[skipped..].iter().position(|&it| it == unit)?)
}

/// Looks for the first and the last unit together, which rules out most places.
fn find_text(text: &[u16], wanted: &[u16]) -> Option<usize> {
    let (Some(&first), Some(&last)) = (wanted.first(), wanted.last()) else { return Some(0) };
    let ends = text.get(wanted.len() - 1..)?;
    let may_match = |starts: &[u16; LANES], ends: &[u16; LANES]| {
        starts.iter().zip(ends).fold(false, |may, (&a, &z)| may | (a == first) & (z == last))
    };
    let search = |mut places: std::ops::Range<usize>| {
        places.find(|&at| text[at] == first && ends[at] == last && text[at..].starts_with(wanted))
    };
    let chunks = text.as_chunks().0.iter().zip(ends.as_chunks().0).enumerate();
    chunks
        .filter(|(_, (starts, ends))| may_match(starts, ends))
        .find_map(|(index, _)| search(LANES * index..LANES * (index + 1)))
        .or_else(|| search(ends.len() / LANES * LANES..ends.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_the_first_match_on_either_side_of_a_chunks_edge() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [text, wanted] = [random.usize(..4 * LANES), random.usize(1..5)].map(|length| {
                (0..length).map(|_| random.u16(..20) / 8 * 0x100).collect::<Vec<_>>()
            });
            let expected = text.windows(wanted.len()).position(|part| part == wanted);
            assert_eq!(find_text(&text, &wanted), expected);
            let rare: Vec<_> = text.iter().map(|_| random.u16(..40)).collect();
            assert_eq!(find_unit(&rare, 7), rare.iter().position(|&unit| unit == 7));
        }
    }
}
