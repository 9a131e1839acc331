//! What the things on a row are: its opcode, its node, or its mnemonic and its registers.

use super::document::{Document, Item};
use crate::explain::glossary::{about_mnemonic, about_node, about_opcode, about_register};

pub(crate) struct Definition {
    pub term: String,
    pub words: String,
}

impl Document {
    pub fn definitions(&self, item: Item) -> Vec<Definition> {
        let listing = &self.listing;
        let define = |term: &str, words: Option<&str>| {
            words.map(|words| Definition { term: term.into(), words: words.into() })
        };
        if let Some(instruction) = self.il_instruction(item) {
            return Vec::from_iter(define(instruction.opcode, about_opcode(instruction.opcode)));
        }
        if let Some(node) = self.node(item) {
            return Vec::from_iter(define(node.op, about_node(node.op)));
        }
        let Some(asm) = self.instruction(item).map(|it| &it.asm) else { return Vec::new() };
        let mut all = Vec::from_iter(define(
            &asm.mnemonic,
            about_mnemonic(listing.platform.isa, &asm.mnemonic),
        ));
        let has_frame_pointer = listing.stack.steps.iter().any(|it| it.frame_pointer.is_some())
            || listing.traits.has_frame_pointer == Some(true);
        let address = asm
            .memory()
            .into_iter()
            .flat_map(|it| it.base.into_iter().chain(it.index.map(|it| it.register)));
        for register in asm.registers().chain(address) {
            if all.iter().all(|it| it.term != register.name) {
                let words = about_register(listing.platform, register, has_frame_pointer);
                all.push(Definition { term: register.name.into(), words });
            }
        }
        all
    }
}
