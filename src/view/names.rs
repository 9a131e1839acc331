//! Shorter forms of a line, for when it does not fit. A method's own name is the last thing to go.

use std::borrow::Cow;

use crate::printable::width;

/// The least shortened form that takes at most `columns`, or else the shortest.
pub(crate) fn shortened(text: &str, columns: usize) -> Cow<'_, str> {
    // A string literal or a quoted name is the user's, and stays as it is.
    let (code, quoted) = text.split_at(text.find(['"', '\'']).unwrap_or(text.len()));
    let steps = [without_padding, without_namespaces, without_sizes, without_parameters];
    let mut code = Cow::from(code);
    for shorten in steps {
        if width(&code) + width(quoted) <= columns {
            break;
        }
        code = shorten(&code).into();
    }
    match code {
        Cow::Borrowed(_) => text.into(),
        Cow::Owned(code) => (code + quoted).into(),
    }
}

/// Keeps the padding after the first word, which lines up the operands of a column.
fn without_padding(text: &str) -> String {
    let first_word = text.find(' ').unwrap_or(text.len());
    let operands = text.len() - text[first_word..].trim_start().len();
    let mut rest: Vec<char> = text[operands..].chars().collect();
    rest.dedup_by(|a, b| (*a, *b) == (' ', ' '));
    text[..operands].to_owned() + &String::from_iter(rest)
}

/// `[System.Console]System.Console::Write` becomes `Console::Write`.
fn without_namespaces(text: &str) -> String {
    let is_part = |it: char| it.is_alphanumeric() || matches!(it, '_' | '.');
    let starts_name = |text: &str| text.starts_with(|it: char| it.is_uppercase() || it == '<');
    let mut short = String::new();
    let mut rest = text;
    while let Some(start) = rest.find(is_part) {
        let (before, from_word) = rest.split_at(start);
        let (word, after) =
            from_word.split_at(from_word.find(|it| !is_part(it)).unwrap_or(from_word.len()));
        rest = after;
        let is_assembly = before.ends_with('[')
            && starts_name(word)
            && after.strip_prefix(']').is_some_and(starts_name);
        if is_assembly {
            short += &before[..before.len() - 1];
            rest = &after[1..];
            continue;
        }
        short += before;
        // `ldc.i4.1`, `0.5` and `.ctor` have dots too.
        short += match word.rsplit_once('.') {
            Some((_, name)) if starts_name(word) && (starts_name(name) || name.is_empty()) => name,
            _ => word,
        };
    }
    short + rest
}

/// `dword ptr [rax]` becomes `[rax]`.
fn without_sizes(text: &str) -> String {
    let mut short =
        text.replace("SHORT G_M000_", "").replace("G_M000_", "").replace("[reloc ", "[");
    while let Some(end) = short.find(" ptr [") {
        let start = short[..end].rfind(' ').map_or(0, |space| space + 1);
        short.replace_range(start..end + " ptr ".len(), "");
    }
    short
}

/// `Sum(int[],int):int` becomes `Sum(…)`.
fn without_parameters(text: &str) -> String {
    let Some((before, rest)) = text.split_once('(').filter(|(before, _)| !before.ends_with(' '))
    else {
        return text.into();
    };
    let Some((parameters, after)) = rest.rsplit_once(')') else { return text.into() };
    let closing = if after.ends_with(']') && before.contains('[') { "]" } else { "" };
    format!("{before}({}){closing}", if parameters.is_empty() { "" } else { "…" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_loses_its_namespace_before_its_method() {
        let call = "call    [System.Collections.Generic.List`1[int]:Add(System.String,int):this]";
        assert_eq!(shortened(call, 100), call);
        assert_eq!(shortened(call, 50), "call    [List`1[int]:Add(String,int):this]");
        assert_eq!(shortened(call, 10), "call    [List`1[int]:Add(…)]");
        let il = "IL_0001: call       void [System.Console]System.Console::.ctor(int32)";
        assert_eq!(shortened(il, 42), "IL_0001: call void Console::.ctor(int32)");
    }

    #[test]
    fn numbers_opcodes_and_strings_stay() {
        for text in ["IL_0001: ldc.r8 0.5", "IL_0001: ldstr \"A.B  (c)\"", "IL_0001: ldc.i4.1"] {
            assert_eq!(shortened(text, 0), text);
        }
        assert_eq!(shortened("mov     eax, word  ptr [rdi+0x08]", 0), "mov     eax, [rdi+0x08]");
    }
}
