//! Mathematics, and numbers to and from text.

use std::str::FromStr;

use super::number_format::{format_decimal, format_float, format_integer};
use super::{Fault, Host, Object, Out, Plain, Runtime, Thrown};
use crate::metadata::Primitive;

/// The members of the core library's `Number.Parsed`.
#[derive(Clone, Copy)]
enum Parsed {
    Done,
    Malformed,
    OutOfRange,
}

pub(super) fn find(class: &str, name: &str, first: Option<Primitive>) -> Option<Host> {
    macro_rules! unary {
        ($($name:literal $function:ident)*) => {
            match name {
                $($name => leaf!(|x: f64| -> f64 { x.$function() }),)*
                _ => return None,
            }
        };
    }
    Some(match (class, name) {
        ("MathF", "Sqrt") => leaf!(|x: f32| -> f32 { x.sqrt() }),
        ("MathF", "FusedMultiplyAdd") => leaf!(|x: f32, y: f32, z: f32| -> f32 { x.mul_add(y, z) }),
        ("Math", "Abs") if first == Some(Primitive::Single) => leaf!(|x: f32| -> f32 { x.abs() }),
        ("Math", "Atan2") => leaf!(|y: f64, x: f64| -> f64 { y.atan2(x) }),
        ("Math", "Pow") => leaf!(|x: f64, y: f64| -> f64 { x.powf(y) }),
        ("Math", "FusedMultiplyAdd") => leaf!(|x: f64, y: f64, z: f64| -> f64 { x.mul_add(y, z) }),
        ("Math", _) => unary! {
            "Abs" abs "Sqrt" sqrt "Cbrt" cbrt "Exp" exp "Log" ln "Log2" log2 "Log10" log10
            "Sin" sin "Cos" cos "Tan" tan "Asin" asin "Acos" acos "Atan" atan
            "Sinh" sinh "Cosh" cosh "Tanh" tanh "Asinh" asinh "Acosh" acosh "Atanh" atanh
            "Floor" floor "Ceiling" ceil "Truncate" trunc "Round" round_ties_even
        },

        ("Number", "FormatSigned") => host!(|rt, value: i64, format: Option<Object>, bits: i32| {
            match format {
                None => plain_integer(rt, value)?,
                _ => formatted(rt, format, |it| format_integer(value.into(), bits as u32, it))?,
            }
        }),
        ("Number", "FormatUnsigned") => host!(|rt, value: u64, format: Option<Object>| {
            match format {
                None => plain_integer(rt, value)?,
                _ => formatted(rt, format, |it| format_integer(value.into(), 64, it))?,
            }
        }),
        ("Number", "FormatSingle") => host!(|rt, value: f32, format: Option<Object>| {
            formatted(rt, format, |format| format_float(value.into(), true, format))?
        }),
        ("Number", "FormatDouble") => host!(|rt, value: f64, format: Option<Object>| {
            formatted(rt, format, |format| format_float(value, false, format))?
        }),
        ("Decimal", "Format") => host!(|rt, plain: Object, format: Option<Object>| {
            formatted(rt, format, |format| format_decimal(&plain.text(), format))?
        }),
        ("Number", "TryParseSingle") => {
            host!(|_, text: Option<Object>, result: Out<f32>| parse_float(text, result))
        }
        ("Number", "TryParseDouble") => {
            host!(|_, text: Option<Object>, result: Out<f64>| parse_float(text, result))
        }
        ("Number", "ParseInteger") => {
            host!(|_, text: Option<Object>, min: i64, max: u64, result: Out<i64>| {
                let (outcome, value) =
                    parse_integer(&text.map(Object::text).unwrap_or_default(), min, max);
                result.set(value);
                outcome as i32
            })
        }
        _ => return None,
    })
}

/// The usual case, without the general formatter's allocations.
fn plain_integer(runtime: &Runtime, value: impl itoa::Integer) -> Result<Object, Thrown> {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(value);
    // The longest is u64::MAX, or i64::MIN with its sign.
    let mut units = [0; 20];
    for (unit, digit) in units.iter_mut().zip(digits.bytes()) {
        *unit = digit.into();
    }
    runtime.new_string(&units[..digits.len()])
}

fn formatted(
    runtime: &Runtime,
    format: Option<Object>,
    apply: impl Fn(&str) -> Option<String>,
) -> Result<Object, Thrown> {
    let text = apply(&format.map(Object::text).unwrap_or_default());
    runtime.string_from(&text.ok_or_else(|| runtime.fault(Fault::Format))?)
}

fn parse_integer(text: &str, min: i64, max: u64) -> (Parsed, i64) {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    match text.trim().parse::<i128>() {
        Ok(value) if (min.into()..=max.into()).contains(&value) => (Parsed::Done, value as i64),
        Err(error) if !matches!(error.kind(), PosOverflow | NegOverflow) => (Parsed::Malformed, 0),
        _ => (Parsed::OutOfRange, 0),
    }
}

fn parse_float<T: FromStr + Plain + Default>(text: Option<Object>, result: Out<T>) -> bool {
    let parsed = text.and_then(|text| text.text().trim().replace(',', "").parse::<T>().ok());
    result.set(parsed.unwrap_or_default());
    parsed.is_some()
}
