//! The order of strings in the invariant culture, for ASCII and the accented letters of Latin-1.
//!
//! Letters decide first, then accents, then case, with lower case before upper. Any other
//! character sorts after `z`, by its code.

use std::cmp::Ordering;

/// What sorts before the digits, in order.
const MARKS: &str = "\t\n\x0B\x0C\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

/// Each letter, then its accented forms in order.
const ACCENTED: [&str; 8] = ["aáàâåäã", "cç", "eéèêë", "iíìîï", "nñ", "oóòôöõø", "uúùûü", "yýÿ"];

struct Weights {
    letter: u32,
    accent: usize,
    is_upper: bool,
}

pub(super) fn compare(a: &str, b: &str, ignore_case: bool) -> Ordering {
    let by = |level: fn(Weights) -> usize| weights(a).map(level).cmp(weights(b).map(level));
    by(|weights| weights.letter as usize).then_with(|| by(|weights| weights.accent)).then_with(
        || if ignore_case { Ordering::Equal } else { by(|weights| weights.is_upper.into()) },
    )
}

/// Control characters other than white space have none.
fn weights(text: &str) -> impl Iterator<Item = Weights> {
    text.chars().filter(|&c| !c.is_control() || MARKS.contains(c)).map(|c| {
        let lower = c.to_lowercase().next().unwrap_or(c);
        let in_family = |family: &&str| {
            Some((family.chars().next()?, family.chars().position(|form| form == lower)?))
        };
        let accented = if c.is_ascii() { None } else { ACCENTED.iter().find_map(in_family) };
        let (base, accent) = accented.unwrap_or((lower, 0));
        let letter = MARKS.find(base).unwrap_or(MARKS.len() + base as usize) as u32;
        Weights { letter, accent, is_upper: lower != c }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letters_decide_before_accents_and_accents_before_case() {
        let sorted = ["", " z", "_a", "1", "a", "A", "á", "ab", "aB", "Ab", "B", "éa", "Ez", "z"];
        assert!(sorted.is_sorted_by(|a, b| compare(a, b, false).is_lt()));
        assert!(compare("abc", "ABC", true).is_eq());
    }
}
