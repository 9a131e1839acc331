//! Shorthand for writing expressions. Nothing here checks sizes: `sizes` does, afterwards.

use super::{Anchor, Domain, Effect, Expr, Flags, Lane, Memory, Op, Operation, Register, Relation};
use crate::target::Isa;

pub(super) fn apply(op: Op, bytes: u8, operands: impl Into<Vec<Expr>>) -> Expr {
    Expr::Apply { op, bytes, operands: operands.into() }
}

/// With the size of its first operand.
pub(super) fn binary(op: Op, left: Expr, right: Expr) -> Expr {
    let bytes = left.bytes().or(right.bytes()).unwrap_or(8);
    apply(op, bytes, [left, right])
}

pub(super) fn unary(op: Op, operand: Expr) -> Expr {
    apply(op, operand.size(), [operand])
}

/// The lowest `count` bits, set.
pub(super) fn low_bits(count: u32) -> u64 {
    u64::MAX.checked_shl(count).map_or(u64::MAX, |high| !high)
}

pub(super) fn constant(bytes: u8, value: i64) -> Expr {
    Expr::Constant { bytes, bits: value as u64 & low_bits(8 * u32::from(bytes)) }
}

pub(super) fn all_ones(bytes: u8) -> Expr {
    if bytes <= 8 { constant(bytes, -1) } else { !constant(bytes, 0) }
}

pub(super) fn load(bytes: u8, address: Expr) -> Expr {
    Expr::Load { bytes, address: Box::new(address) }
}

pub(super) fn unknown(bytes: u8) -> Expr {
    apply(Op::Unknown, bytes, [])
}

pub(super) fn compare(relation: Relation, domain: Domain, left: Expr, right: Expr) -> Expr {
    apply(Op::Compare(relation, domain), 1, [left, right])
}

pub(super) fn equal(left: Expr, right: Expr) -> Expr {
    compare(Relation::Equal, Domain::Signed, left, right)
}

pub(super) fn is_false(truth: Expr) -> Expr {
    equal(truth, constant(1, 0))
}

pub(super) fn select(truth: Expr, if_true: Expr, if_false: Expr) -> Expr {
    apply(Op::Select, if_true.size(), [truth, if_true, if_false])
}

pub(super) fn flags<const N: usize>(flags: Flags, inputs: [Expr; N]) -> Effect {
    Effect::Flags(flags, inputs.into_iter().collect())
}

pub(super) fn broadcast(lane: Lane, bytes: u8, value: Expr) -> Expr {
    match value {
        _ if value.size() == bytes => value,
        Expr::Constant { bits: 0, .. } => constant(bytes, 0),
        _ if value == all_ones(value.size()) => all_ones(bytes),
        _ => Operation::Broadcast.giving(lane, lane, bytes, [value]),
    }
}

pub(super) fn get_element(lane: Lane, vector: Expr, index: u8) -> Expr {
    Operation::GetElement.giving(lane, lane, lane.bytes, [vector, constant(1, index.into())])
}

pub(super) fn with_element(lane: Lane, vector: Expr, index: u8, value: Expr) -> Expr {
    Operation::WithElement.of(lane, [vector, constant(1, index.into()), value])
}

pub(super) fn get_upper(lane: Lane, vector: Expr) -> Expr {
    Operation::GetUpper.giving(lane, lane, vector.size() / 2, [vector])
}

/// Of a scalar or of each lane.
pub(super) fn negated(lane: Lane, value: Expr) -> Expr {
    if lane.is_float() && value.size() == lane.bytes {
        return unary(Op::Float(super::FloatOp::Neg), value);
    }
    Operation::Negate.of(lane, [value])
}

/// The flags of `cmp`.
pub(super) fn comparison(left: Expr, right: Expr) -> Effect {
    let kind = if right.is_zero() { Flags::CompareWithZero } else { Flags::Compare };
    flags(kind, [left, right])
}

/// The address, worked out in `bytes`.
pub(super) fn address(isa: Isa, memory: &Memory, bytes: u8) -> Expr {
    let term = |register: Register, signed| {
        // A gather has a vector of them.
        if !register.id.is_integer() {
            return apply(Op::Unknown, bytes, [Expr::Register(register)]);
        }
        if register.bytes > bytes {
            return Expr::Register(Register::of(isa, register.id, bytes));
        }
        Expr::Register(register).extend(bytes, signed)
    };
    let anchor = match memory.anchor {
        Anchor::Zero => None,
        Anchor::Data(offset) => Some(Expr::Data(offset)),
        Anchor::Cell(_) | Anchor::Hidden => Some(unknown(bytes)),
    };
    let base = memory.base.map(|base| term(base, false));
    let index = memory.index.map(|index| match index.scale {
        1 => term(index.register, index.is_signed),
        scale => term(index.register, index.is_signed) * constant(bytes, scale.into()),
    });
    let displacement = match memory.displacement {
        0 => None,
        _ if memory.counts_vectors => Some(unknown(bytes)),
        displacement => Some(constant(bytes, displacement)),
    };
    let terms = [anchor, base, index, displacement].into_iter().flatten();
    terms.reduce(|sum, term| sum + term).unwrap_or(constant(bytes, 0))
}

impl Expr {
    pub(super) fn size(&self) -> u8 {
        self.bytes().unwrap_or(8)
    }

    pub(super) fn is_zero(&self) -> bool {
        matches!(self, Expr::Constant { bits: 0, .. })
    }

    /// To `bytes`, which may be its own size.
    pub(super) fn extend(self, bytes: u8, signed: bool) -> Expr {
        match self {
            _ if self.bytes().is_none_or(|own| own == bytes) => self,
            Expr::Constant { bits: 0, .. } => constant(bytes, 0),
            _ => apply(Op::Extend { signed }, bytes, [self]),
        }
    }

    pub(super) fn truncate(self, bytes: u8) -> Expr {
        if self.size() == bytes { self } else { apply(Op::Truncate, bytes, [self]) }
    }

    /// Applies a shift or a rotation, unless it is by nothing.
    pub(super) fn shifted(self, op: Op, count: u8) -> Expr {
        if count == 0 { self } else { binary(op, self, constant(1, count.into())) }
    }

    /// Adds a constant, unless it is zero.
    pub(super) fn offset(self, by: i64) -> Expr {
        let by = constant(self.size(), by);
        if by.is_zero() { self } else { self + by }
    }

    /// Keeps the lowest `count` bits.
    pub(super) fn keep_bits(self, count: u8) -> Expr {
        let mask = constant(self.size(), low_bits(count.into()) as i64);
        self & mask
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident,)*) => {$(
        impl std::ops::$name for Expr {
            type Output = Expr;

            fn $method(self, right: Expr) -> Expr {
                binary(Op::$op, self, right)
            }
        }
    )*};
}

operators! {
    Add add Add,
    Sub sub Sub,
    Mul mul Mul,
    BitAnd bitand And,
    BitOr bitor Or,
    BitXor bitxor Xor,
}

impl std::ops::Not for Expr {
    type Output = Expr;

    fn not(self) -> Expr {
        unary(Op::Not, self)
    }
}

impl std::ops::Neg for Expr {
    type Output = Expr;

    fn neg(self) -> Expr {
        unary(Op::Neg, self)
    }
}
