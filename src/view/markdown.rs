//! A listing as Markdown, to paste into an issue.

use super::Section;
use crate::listing::{CommentLevel, Compiler, Listing};
use crate::printable::printable;

impl Listing {
    /// A heading, and each section in a block of code. The machine code is in view, and the rest folded.
    pub(crate) fn to_markdown(&self, sections: &[Section], comments: CommentLevel) -> String {
        let compiler = match self.compiler {
            Compiler::Builtin => "jitview's built-in compiler (not RyuJIT)",
            Compiler::RyuJit => "RyuJIT",
        };
        let mut facts = vec![compiler.to_owned(), self.platform.isa.name().into()];
        facts.extend(self.tier.as_ref().map(|tier| code_span(&tier.title)));
        facts.extend(self.size.map(|size| format!("{size} bytes")));
        let mut markdown = format!("### {}\n\n{}\n", code_span(&self.name), facts.join(", "));
        if let Some(error) = &self.error {
            markdown += &format!("\nNo code: {}\n", code_span(error));
        }

        let has_code = |it: &Section| matches!(it, Section::Asm | Section::Source);
        let code: Vec<_> = sections.iter().copied().filter(has_code).collect();
        if self.error.is_none() && !code.is_empty() {
            markdown += &format!("\n{}", block("asm", &self.to_text(&code, comments)));
        }
        for &section in sections {
            let (title, language) = match section {
                Section::Il => ("IL", "cil"),
                Section::Tree => ("Trees", "text"),
                Section::Ir => ("Interpreter IR", "text"),
                Section::Stubs => ("Stubs", "asm"),
                Section::Frame => ("Frame", "text"),
                Section::Inlinees => ("Inlinees", "text"),
                Section::Asm | Section::Source => continue,
            };
            // The machine code has the explanations.
            let level = if code.is_empty() || comments == CommentLevel::Off {
                comments
            } else {
                CommentLevel::Short
            };
            if self.has(section) {
                let open = if code.is_empty() || self.error.is_some() { " open" } else { "" };
                let block = block(language, &self.to_text(&[section], level));
                markdown += &format!(
                    "\n<details{open}><summary>{title}</summary>\n\n{block}\n</details>\n"
                );
            }
        }
        markdown
    }
}

/// More backticks than any run within the text, so that nothing in it can end the code.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

pub(super) fn code_span(text: &str) -> String {
    let fence = fence(text, 1);
    let space = if text.contains('`') { " " } else { "" };
    format!("{fence}{space}{}{space}{fence}", printable(text))
}

pub(super) fn block(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end())
}
