//! Finds the rule that models a mnemonic.

use rustc_hash::FxHashMap;

/// Each rule comes with its mnemonics, as [`expand`] takes them, between spaces.
pub(super) fn by_mnemonic<Rule: Copy>(groups: &[&[(&str, Rule)]]) -> FxHashMap<String, Rule> {
    let mut table = FxHashMap::default();
    for &(patterns, rule) in groups.iter().copied().flatten() {
        for mnemonic in patterns.split_whitespace().flat_map(expand) {
            debug_assert!(!table.contains_key(&mnemonic), "{mnemonic} has two rules");
            table.insert(mnemonic, rule);
        }
    }
    table
}

/// `(|v)padd(b|w)` stands for `paddb`, `paddw`, `vpaddb` and `vpaddw`.
pub(crate) fn expand(pattern: &str) -> Vec<String> {
    let Some((before, rest)) = pattern.split_once('(') else { return vec![pattern.into()] };
    let (choices, after) = rest.split_once(')').expect("the pattern closes its parentheses");
    let endings = expand(after);
    let mut all = Vec::new();
    for choice in choices.split('|') {
        all.extend(endings.iter().map(|ending| [before, choice, ending].concat()));
    }
    all
}
