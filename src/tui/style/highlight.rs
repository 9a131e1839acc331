//! The grammars that give scopes to a line of source, of IL, of a tree or of machine code.
//!
//! No construct spans lines, so any line is highlighted without reading those above it.

use std::sync::LazyLock;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{
    ParseState, Scope, ScopeStack, SyntaxDefinition, SyntaxSet, SyntaxSetBuilder,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::tui) enum Grammar {
    Il,
    Tree,
    Assembly,
    Ir,
    Source,
}

/// In the order of [`Grammar`].
static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(|| {
    let mut builder = SyntaxSetBuilder::new();
    for source in [
        include_str!("grammars/il.sublime-syntax"),
        include_str!("grammars/tree.sublime-syntax"),
        include_str!("grammars/assembly.sublime-syntax"),
        include_str!("grammars/ir.sublime-syntax"),
        include_str!("grammars/source.sublime-syntax"),
    ] {
        let grammar = SyntaxDefinition::load_from_str(source, false, None);
        builder.add(grammar.expect("an embedded grammar"));
    }
    builder.build()
});

/// What lies beyond this many bytes of a line stays plain.
const HIGHLIGHTED_BYTES: usize = 400;

impl Grammar {
    pub(super) fn highlight(self, text: &str, style: impl Fn(&[Scope]) -> Style) -> Line<'static> {
        let (head, tail) = text.split_at(text.floor_char_boundary(HIGHLIGHTED_BYTES));
        let mut parser = ParseState::new(&GRAMMARS.syntaxes()[self as usize]);
        let steps = parser.parse_line(head, &GRAMMARS).unwrap_or_default();
        let mut stack = ScopeStack::new();
        let mut line = Line::default();
        for (piece, step) in ScopeRegionIterator::new(&steps, head) {
            // A step that fails leaves the scopes as they were, which costs only a colour.
            stack.apply(step).ok();
            if !piece.is_empty() {
                line.push_span(Span::styled(piece.to_owned(), style(stack.as_slice())));
            }
        }
        line.push_span(tail.to_owned());
        line
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    /// Each piece of `text` that has a scope, with the scope.
    fn scopes(grammar: Grammar, text: &str) -> String {
        let stacks = RefCell::new(Vec::new());
        let line = grammar.highlight(text, |stack| {
            stacks.borrow_mut().push(stack.get(1).copied());
            Style::new()
        });
        assert_eq!(line.to_string(), text);
        let pieces = line.spans.iter().zip(stacks.into_inner());
        let scoped = pieces.filter_map(|(span, scope)| Some(format!("{span}={}", scope?)));
        scoped.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_grammar_finds_its_parts() {
        assert_eq!(
            scopes(Grammar::Il, r#"IL_0001: ldstr "a // b" // c"#),
            r#"IL_0001:=comment.label ldstr=keyword.other "a // b"=string.quoted // c=comment.block"#
        );
        assert_eq!(
            scopes(Grammar::Tree, "LCL_VAR int V01 loc0"),
            "LCL_VAR=keyword.other int=storage.type V01=variable.parameter"
        );
        assert_eq!(
            scopes(Grammar::Assembly, "ldr     w0, [x1, #0x08]"),
            "ldr=keyword.other w0=variable.parameter x1=variable.parameter #0x08=constant.numeric"
        );
    }
}
