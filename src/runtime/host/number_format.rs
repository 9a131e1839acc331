//! .NET's standard and custom numeric format strings, in the invariant culture.

/// The most digits that a format may ask for.
const MAX_PRECISION: usize = 1 << 20;
/// More than the exact decimal expansion of any double has.
const EXACT_DIGITS: usize = 770;

/// `0.digits × 10^point`, with no zero at either end of the digits.
#[derive(Clone)]
struct Decimal {
    digits: Vec<u8>,
    point: i64,
    is_negative: bool,
    /// A float keeps its sign when it rounds to zero.
    has_signed_zero: bool,
    /// Whether an exact half goes to the even digit, as in a float's standard formats, or up.
    ties_to_even: bool,
}

impl Decimal {
    /// From Rust's `{:e}`.
    fn parse(scientific: &str, is_float: bool) -> Decimal {
        let (mantissa, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
        let digits = mantissa.bytes().filter(u8::is_ascii_digit).collect();
        let (point, is_negative) = (exponent.parse().unwrap_or(0) + 1, mantissa.starts_with('-'));
        Decimal { digits, point, is_negative, has_signed_zero: is_float, ties_to_even: is_float }
            .rounded(i64::MAX)
    }

    /// To this many significant digits.
    fn rounded(mut self, digits: i64) -> Decimal {
        let goes_up =
            match usize::try_from(digits).ok().and_then(|at| self.digits.split_at_checked(at)) {
                Some((kept, b"5")) if self.ties_to_even => {
                    kept.last().is_some_and(|digit| digit % 2 == 1)
                }
                split => split.is_some_and(|(_, dropped)| dropped >= &b"5"[..]),
            };
        self.digits.truncate(digits.max(0) as usize);
        while self.digits.pop_if(|digit| *digit == if goes_up { b'9' } else { b'0' }).is_some() {}
        match self.digits.last_mut() {
            Some(last) => *last += u8::from(goes_up),
            None if goes_up => (self.digits, self.point) = (vec![b'1'], self.point + 1),
            None => (self.point, self.is_negative) = (0, self.is_negative && self.has_signed_zero),
        }
        self
    }

    fn rounded_to_decimals(self, decimals: usize) -> Decimal {
        let digits = self.point + decimals as i64;
        self.rounded(digits)
    }

    fn scaled(self, power: i64) -> Decimal {
        Decimal { point: self.point + power, ..self }.rounded(i64::MAX)
    }

    fn digits_in(&self, range: std::ops::Range<i64>) -> String {
        let digit = |at| usize::try_from(at).ok().and_then(|at| self.digits.get(at));
        range.map(|at| digit(at).map_or('0', |&digit| digit.into())).collect()
    }

    fn whole(&self, min_digits: usize) -> String {
        self.digits_in((self.point - min_digits as i64).min(0)..self.point)
    }

    fn fraction(&self, digits: usize) -> String {
        self.digits_in(self.point..self.point + digits as i64)
    }

    fn sign(&self) -> &'static str {
        if self.is_negative { "-" } else { "" }
    }

    fn fixed(self, decimals: usize, is_grouped: bool) -> String {
        let number = self.rounded_to_decimals(decimals);
        let whole = if is_grouped { grouped(&number.whole(1)) } else { number.whole(1) };
        let point = if decimals == 0 { "" } else { "." };
        format!("{}{whole}{point}{}", number.sign(), number.fraction(decimals))
    }

    fn scientific(self, decimals: usize, mark: char, exponent_digits: usize) -> String {
        let number = self.rounded(decimals as i64 + 1);
        let exponent = if number.digits.is_empty() { 0 } else { number.point - 1 };
        let mantissa = number.scaled(-exponent).fixed(decimals, false);
        format!("{mantissa}{mark}{exponent:+0width$}", width = exponent_digits + 1)
    }

    /// Plain if the number has at most `width` whole digits and is not tiny; else scientific.
    fn general(self, width: usize, mark: char) -> String {
        let (length, point) = (self.digits.len(), self.point);
        match point > width as i64 || point < -3 {
            true => self.scientific(length - 1, mark, 2),
            false => self.fixed((length as i64 - point).max(0) as usize, false),
        }
    }
}

fn grouped(digits: &str) -> String {
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// The letter and the precision of a standard format, or `None` for a custom one.
fn standard(format: &str) -> Option<(char, Option<usize>)> {
    let mut characters = format.chars();
    let (letter, digits) = (characters.next().unwrap_or('G'), characters.as_str());
    let precision = (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX));
    (letter.is_ascii_alphabetic() && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .then_some((letter, precision))
}

fn exponent_mark(letter: char) -> char {
    if letter.is_ascii_lowercase() { 'e' } else { 'E' }
}

/// `bits` is the width of the two's complement that `X` and `B` show. `None` for a bad format.
pub(super) fn format_integer(value: i128, bits: u32, format: &str) -> Option<String> {
    if format.is_empty() {
        return Some(value.to_string());
    }
    let number = Decimal::parse(&format!("{value:e}"), false);
    let Some((letter, precision)) = standard(format) else { return Some(custom(number, format)) };
    let width = Some(precision.unwrap_or(0)).filter(|&width| width <= MAX_PRECISION)?;
    let raw = value as u64 & u64::MAX >> (64 - bits);
    let padded = |digits: String| "0".repeat(width.saturating_sub(digits.len())) + &digits;
    match letter {
        'D' | 'd' => Some(number.sign().to_owned() + &number.whole(width.max(1))),
        'X' => Some(padded(format!("{raw:X}"))),
        'x' => Some(padded(format!("{raw:x}"))),
        'B' | 'b' => Some(padded(format!("{raw:b}"))),
        'G' | 'g' | 'R' | 'r' if width == 0 => Some(value.to_string()),
        _ => format_exact(number, letter, precision),
    }
}

/// `None` for a bad format.
pub(crate) fn format_float(value: f64, is_single: bool, format: &str) -> Option<String> {
    if !value.is_finite() {
        let infinity = if value < 0.0 { "-Infinity" } else { "Infinity" };
        return Some(if value.is_nan() { "NaN" } else { infinity }.into());
    }
    let exact = || Decimal::parse(&format!("{value:.EXACT_DIGITS$e}"), true);
    let (trusted_digits, most_digits) = if is_single { (7, 9) } else { (15, 17) };
    match standard(format) {
        None => {
            Some(custom(Decimal { ties_to_even: false, ..exact().rounded(trusted_digits) }, format))
        }
        Some((letter @ ('G' | 'g'), None | Some(0)) | (letter @ ('R' | 'r'), _)) => {
            let shortest =
                if is_single { format!("{:e}", value as f32) } else { format!("{value:e}") };
            Some(Decimal::parse(&shortest, true).general(most_digits, exponent_mark(letter)))
        }
        Some((letter, precision)) => format_exact(exact(), letter, precision),
    }
}

/// `plain` is a decimal's own text, which keeps its trailing zeros. `None` for a bad format.
pub(super) fn format_decimal(plain: &str, format: &str) -> Option<String> {
    let whole_digits = plain.bytes().take_while(|&byte| byte != b'.').filter(u8::is_ascii_digit);
    let skipped = plain.bytes().filter(u8::is_ascii_digit).take_while(|&digit| digit == b'0');
    let exponent = whole_digits.count() as i64 - skipped.count() as i64 - 1;
    let sign = if plain.starts_with('-') { "-" } else { "" };
    let digits = plain.trim_start_matches(['-', '0', '.']);
    let number = Decimal::parse(&format!("{sign}{digits}e{exponent}"), false);
    match standard(format) {
        None => Some(custom(number, format)),
        Some(('G' | 'g' | 'R' | 'r', None | Some(0))) => Some(plain.into()),
        Some((letter, precision)) => format_exact(number, letter, precision),
    }
}

/// The standard formats that all numbers share.
fn format_exact(number: Decimal, letter: char, precision: Option<usize>) -> Option<String> {
    let decimals = Some(precision.unwrap_or(2)).filter(|&digits| digits <= MAX_PRECISION)?;
    Some(match letter.to_ascii_uppercase() {
        'F' => number.fixed(decimals, false),
        'N' => number.fixed(decimals, true),
        'P' => number.scaled(2).fixed(decimals, true) + " %",
        'E' => number.scientific(precision.unwrap_or(6), letter, 3),
        'G' | 'R' => number.rounded(decimals as i64).general(decimals, exponent_mark(letter)),
        'C' => {
            let amount = number.fixed(decimals, true);
            amount
                .strip_prefix('-')
                .map_or_else(|| format!("¤{amount}"), |owed| format!("(¤{owed})"))
        }
        _ => return None,
    })
}

/// One character of a custom format.
#[derive(Clone, Copy, PartialEq)]
enum Symbol {
    Special(char),
    Literal(char),
}

const ZERO: Symbol = Symbol::Special('0');

fn is_placeholder(symbol: &Symbol) -> bool {
    matches!(symbol, Symbol::Special('0' | '#'))
}

fn symbols(format: &str) -> Vec<Symbol> {
    let (mut characters, mut symbols) = (format.chars(), Vec::new());
    while let Some(character) = characters.next() {
        match character {
            '\\' => symbols.extend(characters.next().map(Symbol::Literal)),
            '\'' | '"' => symbols
                .extend(characters.by_ref().take_while(|&c| c != character).map(Symbol::Literal)),
            _ => symbols.push(Symbol::Special(character)),
        }
    }
    symbols
}

/// Chooses among the sections for positive numbers, negative ones and zero.
fn custom(number: Decimal, format: &str) -> String {
    let symbols = symbols(format);
    let sections: Vec<_> = symbols.split(|&symbol| symbol == Symbol::Special(';')).collect();
    let section = |index: usize| sections.get(index).copied().filter(|section| !section.is_empty());
    let own = section(1).filter(|_| number.is_negative);
    let (text, rounded) = fill_section(number, own.unwrap_or(sections[0]));
    match sections.len() {
        2.. if rounded.digits.is_empty() => {
            fill_section(rounded, section(2).unwrap_or(sections[0])).0
        }
        _ if own.is_some() || text.is_empty() => text,
        _ => rounded.sign().to_owned() + &text,
    }
}

/// The text without a sign, and the number as it was rounded for it.
fn fill_section(number: Decimal, section: &[Symbol]) -> (String, Decimal) {
    use Symbol::{Literal, Special};
    let is_exponent = |at: &usize| {
        matches!(
            section[*at..],
            [Special('E' | 'e'), ZERO, ..] | [Special('E' | 'e'), Special('+' | '-'), ZERO, ..]
        )
    };
    let (mantissa, exponent_part) =
        section.split_at((0..section.len()).find(is_exponent).unwrap_or(section.len()));
    let point =
        mantissa.iter().position(|&symbol| symbol == Special('.')).unwrap_or(mantissa.len());
    let (before, after) = mantissa.split_at(point);
    let placeholders =
        |symbols: &[Symbol]| symbols.iter().copied().filter(is_placeholder).collect::<Vec<_>>();
    let (whole_places, decimal_places) = (placeholders(before), placeholders(after));
    let count = |symbols: &[Symbol], wanted| {
        symbols.iter().filter(|&&symbol| symbol == Special(wanted)).count() as i64
    };
    // A comma between digits groups them; one after the last divides by a thousand.
    let (among, beyond) =
        before.split_at(before.iter().rposition(is_placeholder).unwrap_or(before.len()));
    let mut number = number.scaled(2 * count(section, '%') - 3 * count(beyond, ','));
    let mut exponent = 0;
    if !exponent_part.is_empty() && !number.digits.is_empty() {
        number = number.rounded((whole_places.len() + decimal_places.len()) as i64);
        exponent = number.point - whole_places.len() as i64;
    }
    let number = number.scaled(-exponent).rounded_to_decimals(decimal_places.len());

    let whole = number.whole(whole_places.iter().skip_while(|&&place| place != ZERO).count());
    let mut whole = if count(among, ',') > 0 { grouped(&whole) } else { whole };
    let mut pieces = Vec::new();
    let first_place = before.iter().position(is_placeholder);
    for (at, &symbol) in before.iter().enumerate().rev() {
        pieces.push(match symbol {
            _ if Some(at) == first_place => std::mem::take(&mut whole),
            Special('0' | '#') => whole.split_off(whole.rfind(|c: char| c != ',').unwrap_or(0)),
            Special(',') => continue,
            Special(character) | Literal(character) => character.into(),
        });
    }
    let mut text: String = pieces.into_iter().rev().collect();
    let required =
        decimal_places.iter().rposition(|&place| place == ZERO).map_or(0, |last| last + 1);
    let significant = (number.digits.len() as i64 - number.point).max(0) as usize;
    let fraction = number.fraction(required.max(significant));
    let mut digits = fraction.chars();
    for (at, &symbol) in after.iter().enumerate() {
        match symbol {
            _ if at == 0 => text.extend(whole.chars().chain((!fraction.is_empty()).then_some('.'))),
            Special('0' | '#') => text.extend(digits.next()),
            Special(',' | '.') => {}
            Special(character) | Literal(character) => text.push(character),
        }
    }
    (text + &fill_exponent(exponent, exponent_part), number)
}

/// `part` is empty, or `E`, perhaps a sign, zeros, and any other text.
fn fill_exponent(exponent: i64, part: &[Symbol]) -> String {
    let text: String = part.iter().map(|&(Symbol::Special(c) | Symbol::Literal(c))| c).collect();
    let Some((mark, rest)) = text.split_at_checked(1) else { return text };
    let sign = if exponent < 0 {
        "-"
    } else if rest.starts_with('+') {
        "+"
    } else {
        ""
    };
    let zeros_on = rest.trim_start_matches(['+', '-']);
    let tail = zeros_on.trim_start_matches('0');
    let digits = exponent.abs().to_string();
    let padding = "0".repeat((zeros_on.len() - tail.len()).saturating_sub(digits.len()));
    format!("{mark}{sign}{padding}{digits}{tail}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_read_as_in_dotnet() {
        for (value, format, text) in [
            (1e16, "", "10000000000000000"),
            (1e17, "", "1E+17"),
            (0.0001, "", "0.0001"),
            (0.00001, "", "1E-05"),
            (2.5, "F0", "2"),
            (0.125, "0.00", "0.13"),
            (999.9999, "N1", "1,000.0"),
            (-0.004, "F2", "-0.00"),
            (1234567.891, "#,##0.##", "1,234,567.89"),
        ] {
            assert_eq!(format_float(value, false, format).unwrap(), text);
        }
    }

    #[test]
    fn integers_read_as_in_dotnet() {
        for (value, format, text) in
            [(-42, "D5", "-00042"), (-42, "X", "FFFFFFD6"), (25, "E0", "3E+001")]
        {
            assert_eq!(format_integer(value, 32, format).unwrap(), text);
        }
        assert_eq!(format_integer(1, 32, "Q"), None);
    }
}
