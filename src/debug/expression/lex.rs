//! Text to tokens.

use super::{Mistake, Scalar};

/// The longer of two that begin alike comes first.
const SIGNS: [&str; 25] = [
    "||", "&&", "==", "!=", "<=", ">=", "<<", ">>", "|", "^", "&", "<", ">", "+", "-", "*", "/",
    "%", "!", "(", ")", "[", "]", ".", ",",
];

#[derive(Clone, PartialEq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    Literal(Scalar),
    Sign(&'static str),
}

/// Each with the text that it was read from.
pub(super) fn tokens(text: &str) -> Result<Vec<(Token<'_>, &str)>, Mistake> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let (token, length) = if first.is_ascii_digit() {
            number(rest)?
        } else if is_in_name(first) {
            let length = rest.find(|it| !is_in_name(it)).unwrap_or(rest.len());
            (Token::Name(&rest[..length]), length)
        } else if first == '"' || first == '\'' {
            quoted(rest, first)?
        } else if let Some(sign) = SIGNS.into_iter().find(|sign| rest.starts_with(sign)) {
            (Token::Sign(sign), sign.len())
        } else if first == '=' {
            return Err(Mistake::Assignment);
        } else {
            return Err(Mistake::Syntax {
                wanted: "a value or an operator",
                found: format!("`{first}`"),
            });
        };
        tokens.push((token, &rest[..length]));
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

fn number(text: &str) -> Result<(Token<'static>, usize), Mistake> {
    let is_hex = text.starts_with("0x") || text.starts_with("0X");
    let continues = |(at, character): &(usize, char)| match character {
        '+' | '-' => !is_hex && text[..*at].ends_with(['e', 'E']),
        &other => other == '.' || is_in_name(other),
    };
    let length = text.char_indices().find(|it| !continues(it)).map_or(text.len(), |(at, _)| at);
    let word = text[..length].to_lowercase().replace('_', "");
    let digits = word.trim_end_matches(['u', 'l']);
    let integer = match digits.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => digits.parse().ok(),
    };
    let float = || word.trim_end_matches(['f', 'd']).parse().ok().map(Scalar::Double);
    let value = integer.map(|number| Scalar::Integer(number.into())).or_else(float);
    let value = value.ok_or_else(|| Mistake::Number(text[..length].into()))?;
    Ok((Token::Literal(value), length))
}

fn quoted(text: &str, quote: char) -> Result<(Token<'static>, usize), Mistake> {
    let (mut units, mut characters) = (Vec::new(), text[1..].chars());
    loop {
        let character = match characters.next().ok_or(Mistake::OpenQuote)? {
            '\\' => match characters.next().ok_or(Mistake::OpenQuote)? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                '0' => '\0',
                'u' => {
                    let digits: String = characters.by_ref().take(4).collect();
                    units.push(u16::from_str_radix(&digits, 16).map_err(|_| Mistake::Escape('u'))?);
                    continue;
                }
                itself @ ('\\' | '"' | '\'') => itself,
                other => return Err(Mistake::Escape(other)),
            },
            end if end == quote => break,
            plain => plain,
        };
        units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    }
    let value = match (quote, &units[..]) {
        ('"', _) => Scalar::Text(units.into()),
        (_, &[unit]) => Scalar::Integer(unit.into()),
        _ => return Err(Mistake::Character),
    };
    Ok((Token::Literal(value), text.len() - characters.as_str().len()))
}
