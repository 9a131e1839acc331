//! What each condition means, given what set the flags.

use super::build::{apply, compare, constant, is_false};
use super::{Checked, Condition, Domain, Expr, Op, Relation};

/// What set the flags. Each variant says what its inputs are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Flags {
    /// `cmp`: the two operands.
    Compare,
    /// `test r, r` and `cmp r, 0`: the operand and zero.
    CompareWithZero,
    /// ARM64's `cmn`: the two operands.
    CompareNegated,
    /// `ucomisd` and `fcmp`: the two operands.
    CompareFloats(Family),
    /// ARM64's `ccmp` and `fccmp`: the two operands, and a truth value. If that is false, the flags
    /// are `nzcv` instead.
    Guarded {
        is_float: bool,
        nzcv: u8,
    },
    /// `test` and `tst`: the two operands.
    TestBits,
    /// `bt`: the value and the bit's number.
    TestBit,
    /// `ptest` and `ktest`: the two operands.
    TestVectors,
    /// `ptest` of a register with itself: the register and zero.
    TestVector,
    /// `kortest`: the masks' union, and zero.
    TestMask,
    /// The two operands and the result, in these two.
    Add(Carry),
    Subtract(Carry),
    /// The two operands.
    Multiply {
        signed: bool,
    },
    /// The result, of an operation that clears the overflow flag.
    Logic,
    /// The result, of which only the sign and whether it is zero are known.
    ZeroAndSign,
    /// A value, of which only whether it is zero is known.
    Zero,
    /// No condition has a known meaning.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    X64,
    Arm64,
}

/// The condition that holds when an unsigned result does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Carry {
    Below,
    /// After an addition on ARM64.
    AboveOrEqual,
    /// `inc` and `dec` leave the flag as it was.
    Kept,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FlagsPurpose {
    /// Compares its first two inputs; or the first with the second negated, as `cmn` does. With
    /// `is_guarded` it does so only if its third input is true.
    Compare { is_float: bool, is_negated: bool, is_guarded: bool },
    /// Looks at the bits that its first two inputs have in common.
    CommonBits,
    /// Looks at the bit of its first input that the second numbers.
    OneBit,
}

const FIRST: Expr = Expr::Input(0);
const SECOND: Expr = Expr::Input(1);
const THIRD: Expr = Expr::Input(2);

impl Flags {
    /// The truth value that a condition stands for, over [`Expr::Input`]s that have `bytes`. Only a
    /// guard has another size.
    pub fn condition(self, condition: Condition, bytes: u8) -> Option<Expr> {
        use Condition::*;
        let of_both = |op| apply(op, bytes, [FIRST, SECOND]);
        let against_zero = |value| against_zero(condition, value, bytes);
        // For those that answer a second question in the carry.
        let carry_if_zero = |value| {
            let relation = if condition == Below { Relation::Equal } else { Relation::NotEqual };
            Some(compare(relation, Domain::Signed, value, constant(bytes, 0)))
        };
        match (self, condition) {
            (Flags::CompareFloats(family), _) => floats(condition, family),
            (Flags::Guarded { is_float, nzcv }, _) => {
                let own =
                    if is_float { Flags::CompareFloats(Family::Arm64) } else { Flags::Compare };
                let own = own.condition(condition, bytes)?;
                Some(if holds_on_arm64(condition, nzcv)? {
                    apply(Op::Or, 1, [is_false(THIRD), own])
                } else {
                    apply(Op::And, 1, [THIRD, own])
                })
            }

            (Flags::CompareWithZero, Negative) => operands(Less),
            (Flags::CompareWithZero, NotNegative) => operands(GreaterOrEqual),
            (Flags::Compare, Negative | NotNegative) => against_zero(of_both(Op::Sub)),
            (Flags::Subtract(_), Equal | NotEqual | Negative | NotNegative) => against_zero(THIRD),
            (Flags::Compare | Flags::Subtract(_), Overflow | NoOverflow) => {
                Some(overflows(Checked::Sub, true, condition == Overflow))
            }
            (Flags::Subtract(Carry::Kept), Below | BelowOrEqual | Above | AboveOrEqual) => None,
            (Flags::Compare | Flags::CompareWithZero | Flags::Subtract(_), _) => {
                operands(condition)
            }

            (Flags::Add(carry), _) => sum(condition, carry, THIRD, bytes),
            (Flags::CompareNegated, _) => {
                sum(condition, Carry::AboveOrEqual, of_both(Op::Add), bytes)
            }
            (Flags::Multiply { signed }, Overflow | Below | NoOverflow | AboveOrEqual) => {
                Some(overflows(Checked::Mul, signed, matches!(condition, Overflow | Below)))
            }

            (Flags::TestBits, _) | (Flags::TestVectors, Equal | NotEqual) => {
                against_zero(of_both(Op::And))
            }
            (Flags::TestVectors, Below | AboveOrEqual) => {
                carry_if_zero(apply(Op::And, bytes, [apply(Op::Not, bytes, [FIRST]), SECOND]))
            }
            (Flags::TestMask | Flags::TestVector, Equal | NotEqual) => operands(condition),
            (Flags::TestMask, Below | AboveOrEqual) => {
                carry_if_zero(apply(Op::Not, bytes, [FIRST]))
            }
            (Flags::TestBit, Below | AboveOrEqual) => {
                let bit = of_both(Op::ShiftRight { signed: false }).keep_bits(1);
                self::against_zero(if condition == Below { NotEqual } else { Equal }, bit, bytes)
            }
            (Flags::Logic, _)
            | (Flags::ZeroAndSign, Equal | NotEqual | Negative | NotNegative)
            | (Flags::Zero, Equal | NotEqual) => against_zero(FIRST),
            _ => None,
        }
    }

    /// What an instruction that only sets the flags can be said to do.
    pub fn purpose(self) -> Option<FlagsPurpose> {
        let compare = |is_float, is_negated, is_guarded| {
            Some(FlagsPurpose::Compare { is_float, is_negated, is_guarded })
        };
        match self {
            Flags::Compare | Flags::CompareWithZero | Flags::TestMask | Flags::TestVector => {
                compare(false, false, false)
            }
            Flags::CompareNegated => compare(false, true, false),
            Flags::CompareFloats(_) => compare(true, false, false),
            Flags::Guarded { is_float, .. } => compare(is_float, false, true),
            Flags::TestBits | Flags::TestVectors => Some(FlagsPurpose::CommonBits),
            Flags::TestBit => Some(FlagsPurpose::OneBit),
            _ => None,
        }
    }

    /// Whether the inputs have sizes that [`Flags::condition`] can speak of.
    pub(super) fn takes(self, inputs: &[Expr]) -> bool {
        let mut sizes = inputs.iter().take(2).filter_map(Expr::bytes);
        let Some(bytes) = sizes.next() else { return true };
        let are_alike = sizes.all(|other| other == bytes);
        match self {
            Flags::Unknown => true,
            Flags::TestVectors | Flags::TestVector => are_alike,
            Flags::CompareFloats(_) | Flags::Guarded { .. } => are_alike && matches!(bytes, 4 | 8),
            _ => are_alike && bytes <= 8,
        }
    }
}

fn relation(condition: Condition) -> Option<(Relation, Domain)> {
    Some(match condition {
        Condition::Equal => (Relation::Equal, Domain::Signed),
        Condition::NotEqual => (Relation::NotEqual, Domain::Signed),
        Condition::Less => (Relation::Less, Domain::Signed),
        Condition::LessOrEqual => (Relation::LessOrEqual, Domain::Signed),
        Condition::Greater => (Relation::Greater, Domain::Signed),
        Condition::GreaterOrEqual => (Relation::GreaterOrEqual, Domain::Signed),
        Condition::Below => (Relation::Less, Domain::Unsigned),
        Condition::BelowOrEqual => (Relation::LessOrEqual, Domain::Unsigned),
        Condition::Above => (Relation::Greater, Domain::Unsigned),
        Condition::AboveOrEqual => (Relation::GreaterOrEqual, Domain::Unsigned),
        _ => return None,
    })
}

fn operands(condition: Condition) -> Option<Expr> {
    let (relation, domain) = relation(condition)?;
    Some(compare(relation, domain, FIRST, SECOND))
}

/// The signed conditions, where there was no overflow.
fn against_zero(condition: Condition, value: Expr, bytes: u8) -> Option<Expr> {
    let (relation, domain) = relation(match condition {
        Condition::Negative => Condition::Less,
        Condition::NotNegative => Condition::GreaterOrEqual,
        other => other,
    })?;
    (domain == Domain::Signed).then(|| compare(relation, domain, value, constant(bytes, 0)))
}

fn overflows(of: Checked, signed: bool, expected: bool) -> Expr {
    let truth = apply(Op::Overflows { of, signed }, 1, [FIRST, SECOND]);
    if expected { truth } else { is_false(truth) }
}

fn sum(condition: Condition, carry: Carry, result: Expr, bytes: u8) -> Option<Expr> {
    use Condition::*;
    match condition {
        Equal | NotEqual | Negative | NotNegative => against_zero(condition, result, bytes),
        Overflow | NoOverflow => Some(overflows(Checked::Add, true, condition == Overflow)),
        Below | AboveOrEqual if carry != Carry::Kept => {
            Some(overflows(Checked::Add, false, (condition == Below) == (carry == Carry::Below)))
        }
        // These speak of the exact sum, which a wider one holds.
        Less | LessOrEqual | Greater | GreaterOrEqual if bytes < 8 => {
            let wide = |input| apply(Op::Extend { signed: true }, 8, [input]);
            against_zero(condition, wide(FIRST) + wide(SECOND), 8)
        }
        // If it overflows, the exact sum has the sign of its operands.
        Less | GreaterOrEqual => {
            let overflowed = overflows(Checked::Add, true, true);
            against_zero(condition, apply(Op::Select, bytes, [overflowed, FIRST, result]), bytes)
        }
        _ => None,
    }
}

/// For a NaN, x64 sets the flags of "equal" and "below", and parity. ARM64 sets those of "above"
/// and "less", and overflow.
fn floats(condition: Condition, family: Family) -> Option<Expr> {
    use Domain::{Float, FloatOrUnordered};
    let (relation, domain) = match (family, condition) {
        (Family::X64, Condition::Equal) => (Relation::Equal, FloatOrUnordered),
        (Family::X64, Condition::NotEqual) => (Relation::NotEqual, Float),
        (Family::X64, Condition::Below) => (Relation::Less, FloatOrUnordered),
        (Family::X64, Condition::BelowOrEqual) => (Relation::LessOrEqual, FloatOrUnordered),
        (Family::X64, Condition::Above) => (Relation::Greater, Float),
        (Family::X64, Condition::AboveOrEqual) => (Relation::GreaterOrEqual, Float),
        (Family::X64, Condition::Parity) => (Relation::Never, FloatOrUnordered),
        (Family::X64, Condition::NoParity) => (Relation::Always, Float),
        (Family::X64, _) | (_, Condition::Parity | Condition::NoParity) => return None,
        (_, Condition::Equal) => (Relation::Equal, Float),
        (_, Condition::NotEqual) => (Relation::NotEqual, FloatOrUnordered),
        (_, Condition::Below | Condition::Negative) => (Relation::Less, Float),
        (_, Condition::BelowOrEqual) => (Relation::LessOrEqual, Float),
        (_, Condition::Greater) => (Relation::Greater, Float),
        (_, Condition::GreaterOrEqual) => (Relation::GreaterOrEqual, Float),
        (_, Condition::Less) => (Relation::Less, FloatOrUnordered),
        (_, Condition::LessOrEqual) => (Relation::LessOrEqual, FloatOrUnordered),
        (_, Condition::Above) => (Relation::Greater, FloatOrUnordered),
        (_, Condition::AboveOrEqual | Condition::NotNegative) => {
            (Relation::GreaterOrEqual, FloatOrUnordered)
        }
        (_, Condition::Overflow) => (Relation::Never, FloatOrUnordered),
        (_, Condition::NoOverflow) => (Relation::Always, Float),
    };
    Some(compare(relation, domain, FIRST, SECOND))
}

pub(super) fn holds_on_arm64(condition: Condition, nzcv: u8) -> Option<bool> {
    let [negative, zero, carry, overflow] = [8, 4, 2, 1].map(|bit| nzcv & bit != 0);
    Some(match condition {
        Condition::Equal => zero,
        Condition::NotEqual => !zero,
        Condition::Less => negative != overflow,
        Condition::LessOrEqual => zero || negative != overflow,
        Condition::Greater => !zero && negative == overflow,
        Condition::GreaterOrEqual => negative == overflow,
        Condition::Below => !carry,
        Condition::BelowOrEqual => zero || !carry,
        Condition::Above => !zero && carry,
        Condition::AboveOrEqual => carry,
        Condition::Negative => negative,
        Condition::NotNegative => !negative,
        Condition::Overflow => overflow,
        Condition::NoOverflow => !overflow,
        Condition::Parity | Condition::NoParity => return None,
    })
}
