//! Which method each line and each `//` comment of a C# file stands in.
//!
//! A PDB gives the places of a method's statements, not of its braces, and a statement's place
//! takes in any lambda inside it. So the text is cut into bodies by its braces and arrows, and each
//! body goes to the method that has the first statement directly in it.

use crate::metadata::{SequencePoint, Token};

/// A line and a column in UTF-16 units, from 1, as a PDB counts them.
type Position = (u32, u32);

const END: Position = (u32::MAX, u32::MAX);

/// What stands before a block that is only a statement, or before the parentheses before one.
const STATEMENT_WORDS: &[&str] = &[
    "{",
    "}",
    ";",
    ":",
    "try",
    "catch",
    "when",
    "finally",
    "if",
    "else",
    "do",
    "while",
    "for",
    "foreach",
    "switch",
    "using",
    "lock",
    "fixed",
    "checked",
    "unchecked",
    "unsafe",
];

pub(super) struct Comment<'a> {
    pub line: u32,
    /// Where in its line the slashes are, in bytes.
    pub start: usize,
    /// Without the slashes.
    pub text: &'a str,
    pub method: Option<Token>,
}

/// A word, a mark or a literal.
struct Word<'a> {
    text: &'a str,
    at: Position,
}

struct Body {
    /// At the word before its brace or arrow, so that it takes in a comment between the two.
    start: Position,
    /// At its brace or arrow.
    opening: Position,
    end: Position,
    /// A type or a namespace, which no method owns.
    is_declaration: bool,
    method: Option<Token>,
}

/// `points` are the file's statements, each with its method.
pub(super) fn comments<'a>(text: &'a str, points: &[(SequencePoint, Token)]) -> Vec<Comment<'a>> {
    let (words, comments) = scan(text);
    let bodies = bodies(&words, points);
    let with_method = |(at, comment): (Position, Comment<'a>)| {
        let around = bodies.iter().filter(|it| it.start < at && at <= it.end);
        let innermost = around.max_by_key(|it| it.opening).and_then(|it| it.method);
        Comment { method: innermost.or_else(|| statement_on(points, at.0)), ..comment }
    };
    comments.into_iter().map(with_method).collect()
}

/// The innermost method that has some of a line, which may be of its attributes or its signature.
pub(super) fn method_at(text: &str, points: &[(SequencePoint, Token)], line: u32) -> Option<Token> {
    let (words, _) = scan(text);
    let mut bodies = bodies(&words, points);
    // Top-level statements have no braces, and reach only from the first of them to the last.
    if let Some(file) = bodies.iter_mut().find(|it| it.opening == (0, 0)) {
        let own = || points.iter().filter(|it| Some(it.1) == file.method).map(|it| it.0);
        let (first, last) = (own().map(|it| it.line).min(), own().map(|it| it.last_line).max());
        (file.opening, file.end) = ((first.unwrap_or(0), 0), (last.unwrap_or(0), 0));
    }
    let around = bodies.iter().filter(|it| (it.opening.0..=it.end.0).contains(&line));
    let innermost = around.max_by_key(|it| it.opening).filter(|it| !it.is_declaration);
    let rest = &words[words.partition_point(|it| it.at.0 < line)..];
    let next_mark = rest.iter().find(|it| matches!(it.text, "{" | "}" | ";" | "=>"));
    let headed = next_mark.and_then(|mark| bodies.iter().find(|it| it.opening == mark.at));
    let statement = statement_on(points, line);
    // Inside a method, a line before a body may be a statement that goes on to a lambda.
    let is_header = statement.is_none() && rest.first().is_some_and(|it| it.at.0 == line);
    let headed = headed.filter(|it| is_header && it.opening.0 > line).and_then(|it| it.method);
    headed.or(innermost.and_then(|it| it.method)).or(statement)
}

fn statement_on(points: &[(SequencePoint, Token)], line: u32) -> Option<Token> {
    let holding = points.iter().filter(|(it, _)| (it.line..=it.last_line).contains(&line));
    holding.min_by_key(|(it, _)| (it.line, it.column)).map(|it| it.1)
}

/// The bodies of methods, and the declarations around them.
fn bodies(words: &[Word], points: &[(SequencePoint, Token)]) -> Vec<Body> {
    let mut blocks = blocks(words);
    let mut expressions = Vec::new();
    let mut points = points.to_vec();
    points.sort_by_key(|(point, _)| (point.line, point.column));
    for &(point, method) in &points {
        let at = (point.line, point.column);
        let index = words.partition_point(|word| word.at < at);
        if let [.., before, arrow] = &words[..index]
            && arrow.text == "=>"
            && words.get(index).is_some_and(|it| it.text != "{")
        {
            expressions.push(Body {
                start: before.at,
                opening: arrow.at,
                end: end_of_expression(&words[index..], point.last_line),
                is_declaration: false,
                method: Some(method),
            });
        } else if let Some(block) = blocks.iter_mut().rfind(|it| it.opening <= at && at <= it.end)
            && !block.is_declaration
        {
            block.method.get_or_insert(method);
        }
    }
    // Braces that have no statements, such as an initializer's, are part of what is around them.
    blocks.retain(|it| it.is_declaration || it.method.is_some());
    blocks.extend(expressions);
    blocks
}

/// The file itself, for top-level statements, and then the braces that may be a body, in order.
fn blocks(words: &[Word]) -> Vec<Body> {
    let body = |start, opening, is_declaration| Body {
        start,
        opening,
        end: END,
        is_declaration,
        method: None,
    };
    let mut blocks = vec![body((0, 0), (0, 0), false)];
    let mut open = Vec::new();
    let mut parentheses = Vec::new();
    // The word before the parentheses that closed last, and where the present header starts.
    let mut caller = "";
    let mut header = 0;
    for (index, word) in words.iter().enumerate() {
        let before = &words[index.saturating_sub(1)];
        match word.text {
            "(" => parentheses.push(before.text),
            ")" => caller = parentheses.pop().unwrap_or_default(),
            "{" if STATEMENT_WORDS.contains(if before.text == ")" {
                &caller
            } else {
                &before.text
            }) =>
            {
                open.push(None);
            }
            "{" => {
                open.push(Some(blocks.len()));
                blocks.push(body(before.at, word.at, declares_type(&words[header..index])));
            }
            "}" => {
                if let Some(block) = open.pop().flatten() {
                    blocks[block].end = word.at;
                }
            }
            _ => {}
        }
        if matches!(word.text, "{" | "}" | ";") {
            header = index + 1;
        }
    }
    blocks
}

fn declares_type(header: &[Word]) -> bool {
    // A constraint may say `class` too, and a variable may be called `record`.
    let mut pairs = header.windows(2).take_while(|pair| !matches!(pair[0].text, "where" | "="));
    pairs.any(|pair| {
        matches!(pair[0].text, "class" | "struct" | "interface" | "record" | "namespace")
            && pair[1].text.starts_with(is_in_word)
    })
}

/// After a `;` it takes in the rest of the line.
fn end_of_expression(words: &[Word], last_line: u32) -> Position {
    let mut depth = 0;
    for word in words {
        match word.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth > 0 => depth -= 1,
            ")" | "]" | "}" => return word.at,
            ";" if depth == 0 => return (word.at.0, u32::MAX),
            // An earlier comma is between type arguments.
            "," if depth == 0 && word.at.0 >= last_line => return word.at,
            _ => {}
        }
    }
    END
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn scan(text: &str) -> (Vec<Word<'_>>, Vec<(Position, Comment<'_>)>) {
    let mut words = Vec::new();
    let mut comments = Vec::new();
    let mut at = (1, 1);
    let mut line_start = 0;
    let mut offset = 0;
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        let rest_of_line = || rest.lines().next().unwrap_or_default();
        let length = if rest.starts_with("//") {
            let text = &rest_of_line()[2..];
            let comment = Comment { line: at.0, start: offset - line_start, text, method: None };
            comments.push((at, comment));
            2 + text.len()
        } else if let Some(inside) = rest.strip_prefix("/*") {
            inside.find("*/").map_or(rest.len(), |end| end + 4)
        } else if first == '#' {
            rest_of_line().len()
        } else if first.is_whitespace() {
            first.len_utf8()
        } else {
            let length = match first {
                '"' | '\'' => {
                    let before = text[..offset].trim_end_matches('$');
                    literal_length(rest, first, before.ends_with('@'))
                }
                _ if rest.starts_with("=>") => 2,
                _ if is_in_word(first) => rest.find(|it| !is_in_word(it)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            words.push(Word { text: &rest[..length], at });
            length
        };
        for (index, character) in rest[..length].char_indices() {
            at.1 += character.len_utf16() as u32;
            if character == '\n' {
                at = (at.0 + 1, 1);
                line_start = offset + index + 1;
            }
        }
        offset += length;
    }
    (words, comments)
}

/// Quotes in an interpolation's holes come in pairs, so such a string passes for several.
fn literal_length(text: &str, quote: char, is_verbatim: bool) -> usize {
    let quotes = &text[..text.len() - text.trim_start_matches('"').len()];
    if quotes.len() >= 3 && !is_verbatim {
        return text[quotes.len()..].find(quotes).map_or(text.len(), |end| end + 2 * quotes.len());
    }
    let mut characters = text.char_indices().skip(1);
    while let Some((index, character)) = characters.next() {
        let is_doubled = || text[index + 1..].starts_with(quote);
        match character {
            '\\' if !is_verbatim => _ = characters.next(),
            '"' if is_verbatim && is_doubled() => _ = characters.next(),
            '\n' if !is_verbatim => return index,
            _ if character == quote => return index + 1,
            _ => {}
        }
    }
    text.len()
}
