//! The values of scalar operations.

use std::cmp::Ordering;

use super::build::low_bits;
use super::{Checked, Domain, FloatOp, Op, Relation};

impl Op {
    /// For scalars. Each operand comes with its size. `None` if there is no such value, as for a
    /// division by zero. Which NaN an operation makes is not modelled.
    pub fn evaluate(self, bytes: u8, operands: &[(u64, u8)]) -> Option<u64> {
        let is_scalar = |bytes| matches!(bytes, 1 | 2 | 4 | 8);
        if !is_scalar(bytes) || !operands.iter().all(|&(_, bytes)| is_scalar(bytes)) {
            return None;
        }
        let value = match *operands {
            [only] => self.of_one(bytes, only)?,
            [left, right] => self.of_two(bytes, left, right)?,
            [truth, if_true, if_false] if self == Op::Select => {
                if integer(truth, false) != 0 {
                    if_true.0
                } else {
                    if_false.0
                }
            }
            _ => return None,
        };
        Some(value & low_bits(8 * u32::from(bytes)))
    }

    fn of_one(self, bytes: u8, operand: (u64, u8)) -> Option<u64> {
        let width = 8 * u32::from(bytes);
        let bits = integer(operand, false) as u64;
        Some(match self {
            Op::Neg => bits.wrapping_neg(),
            Op::Not => !bits,
            Op::PopCount => bits.count_ones().into(),
            Op::LeadingZeros => bits.leading_zeros().checked_sub(64 - width)?.into(),
            Op::TrailingZeros => bits.trailing_zeros().min(width).into(),
            Op::ReverseBytes => bits.swap_bytes() >> (64 - width),
            Op::ReverseBits => bits.reverse_bits() >> (64 - width),
            Op::Extend { signed } => integer(operand, signed) as u64,
            Op::Truncate => bits,
            Op::Float(FloatOp::Neg) => bits ^ 1 << (width - 1),
            Op::Float(FloatOp::Abs) => bits & low_bits(width - 1),
            Op::Float(FloatOp::Sqrt) => float_bits(float(operand)?.sqrt(), bytes)?,
            Op::ResizeFloat => float_bits(float(operand)?, bytes)?,
            // By way of a double it would be rounded twice.
            Op::FloatFromInteger { signed } if bytes == 4 => {
                (integer(operand, signed) as f32).to_bits().into()
            }
            Op::FloatFromInteger { signed } => float_bits(integer(operand, signed) as f64, bytes)?,
            Op::IntegerFromFloat { signed, saturates } => {
                let value = float(operand)?;
                let (least, greatest) = range(bytes, signed);
                let whole = value as i128;
                if saturates || (!value.is_nan() && (least..=greatest).contains(&whole)) {
                    whole.clamp(least, greatest) as u64
                } else if signed {
                    least as u64
                } else {
                    // AVX-512's unsigned conversions give all ones.
                    greatest as u64
                }
            }
            _ => return None,
        })
    }

    fn of_two(self, bytes: u8, left: (u64, u8), right: (u64, u8)) -> Option<u64> {
        let width = 8 * u32::from(bytes);
        let bits = integer(left, false) as u64;
        let count = (right.0 % u64::from(width)) as u32;
        Some(match self {
            Op::Add => bits.wrapping_add(right.0),
            Op::Sub => bits.wrapping_sub(right.0),
            Op::Mul => bits.wrapping_mul(right.0),
            Op::MulHigh { signed } => {
                (integer(left, signed).wrapping_mul(integer(right, signed)) >> width) as u64
            }
            Op::Div { signed } | Op::Rem { signed } => {
                let dividend = integer(left, signed);
                let divisor = integer(right, signed);
                let quotient = dividend.checked_div(divisor)?;
                if quotient > range(bytes, signed).1 {
                    return None;
                }
                (if matches!(self, Op::Div { .. }) { quotient } else { dividend % divisor }) as u64
            }
            Op::And => bits & right.0,
            Op::Or => bits | right.0,
            Op::Xor => bits ^ right.0,
            Op::ShiftLeft => bits << count,
            Op::ShiftRight { signed } => (integer(left, signed) >> count) as u64,
            Op::RotateLeft => bits << count | bits >> ((width - count) % width),
            Op::RotateRight => bits >> count | bits << ((width - count) % width),
            Op::Insert { shift, bits: length } => {
                let field = low_bits(length.into()).checked_shl(shift.into())?;
                bits & !field | right.0 << shift & field
            }
            Op::Compare(relation, domain) => {
                let order = match domain {
                    Domain::Signed => Some(integer(left, true).cmp(&integer(right, true))),
                    Domain::Unsigned => Some(integer(left, false).cmp(&integer(right, false))),
                    _ => float(left)?.partial_cmp(&float(right)?),
                };
                order.map_or(domain == Domain::FloatOrUnordered, |it| relation.holds(it)).into()
            }
            Op::Overflows { of, signed } => {
                let operation = match of {
                    Checked::Add => i128::saturating_add,
                    Checked::Sub => i128::saturating_sub,
                    Checked::Mul => i128::saturating_mul,
                };
                let exact = operation(integer(left, signed), integer(right, signed));
                let (least, greatest) = range(left.1, signed);
                (exact < least || exact > greatest).into()
            }
            // A double has digits enough that rounding twice changes none of these.
            Op::Float(FloatOp::Add) => float_bits(float(left)? + float(right)?, bytes)?,
            Op::Float(FloatOp::Sub) => float_bits(float(left)? - float(right)?, bytes)?,
            Op::Float(FloatOp::Mul) => float_bits(float(left)? * float(right)?, bytes)?,
            Op::Float(FloatOp::Div) => float_bits(float(left)? / float(right)?, bytes)?,
            _ => return None,
        })
    }
}

impl Relation {
    fn holds(self, order: Ordering) -> bool {
        match self {
            Relation::Equal => order.is_eq(),
            Relation::NotEqual => order.is_ne(),
            Relation::Less => order.is_lt(),
            Relation::LessOrEqual => order.is_le(),
            Relation::Greater => order.is_gt(),
            Relation::GreaterOrEqual => order.is_ge(),
            Relation::Never => false,
            Relation::Always => true,
        }
    }
}

pub(super) fn integer((bits, bytes): (u64, u8), signed: bool) -> i128 {
    let unused = 64 - 8 * u32::from(bytes);
    if signed {
        ((bits << unused) as i64 >> unused).into()
    } else {
        (bits << unused >> unused).into()
    }
}

/// The least and the greatest integer.
pub(super) fn range(bytes: u8, signed: bool) -> (i128, i128) {
    let count = 1 << (8 * bytes);
    if signed { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
}

pub(super) fn float((bits, bytes): (u64, u8)) -> Option<f64> {
    match bytes {
        4 => Some(f32::from_bits(bits as u32).into()),
        8 => Some(f64::from_bits(bits)),
        _ => None,
    }
}

pub(super) fn float_bits(value: f64, bytes: u8) -> Option<u64> {
    match bytes {
        4 => Some((value as f32).to_bits().into()),
        8 => Some(value.to_bits()),
        _ => None,
    }
}
