//! The list of all that the keys can do, which can be searched and run.

use super::keys::{Binding, Keymap};

#[derive(Default)]
pub(super) struct Palette {
    pub query: String,
    pub cursor: usize,
}

impl Palette {
    /// In the table's order. Each word must be in the help, the section, the name or the keys.
    pub fn matches<'k>(&self, keymap: &'k Keymap) -> Vec<&'k Binding> {
        let has = |binding: &Binding, word: &str| {
            let lowered = word.to_lowercase();
            let texts = [binding.help, binding.section, binding.name];
            texts.iter().any(|text| text.to_lowercase().contains(&lowered))
                || binding.keys.iter().any(|key| key.to_string() == word)
        };
        let is_match =
            |binding: &&Binding| self.query.split_whitespace().all(|it| has(binding, it));
        keymap.bindings.iter().filter(is_match).collect()
    }
}
