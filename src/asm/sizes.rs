//! The sizes of expressions, and whether they fit together.
//!
//! A listing may hold anything, such as `add al, xmm0`. The rules that model instructions take
//! operands as they come, and what they make is thrown away here if it makes no sense.

use super::{Domain, Effect, Expr, Op};

impl Expr {
    /// `None` where its place gives the size: an address's, the result's or an input's.
    pub fn bytes(&self) -> Option<u8> {
        match self {
            Expr::Constant { bytes, .. } | Expr::Load { bytes, .. } | Expr::Apply { bytes, .. } => {
                Some(*bytes)
            }
            Expr::Register(register) => Some(register.bytes),
            Expr::Condition(_) => Some(1),
            Expr::Data(_) | Expr::Label(_) | Expr::Result | Expr::Input(_) => None,
        }
    }

    fn has_size(&self, bytes: u8) -> bool {
        self.bytes().is_none_or(|own| own == bytes)
    }

    fn is_address(&self) -> bool {
        matches!(self.size(), 4 | 8) && self.is_well_sized()
    }

    fn is_well_sized(&self) -> bool {
        if !self.size().is_power_of_two() {
            return false;
        }
        match self {
            Expr::Load { address, .. } => address.is_address(),
            Expr::Register(register) => register.bytes <= 8 || register.id.is_vector(),
            Expr::Apply { op, bytes, operands } => {
                operands.iter().all(Expr::is_well_sized) && op.takes(*bytes, operands)
            }
            _ => true,
        }
    }
}

impl Op {
    fn takes(self, bytes: u8, operands: &[Expr]) -> bool {
        let is_float = |bytes| matches!(bytes, 4 | 8);
        let are_like_result = operands.iter().all(|operand| operand.has_size(bytes));
        let first = operands.first().map_or(0, Expr::size);
        let are_alike = operands.iter().all(|operand| operand.has_size(first));
        match self {
            Op::And | Op::Or | Op::Xor | Op::Not => are_like_result,
            Op::ShiftLeft | Op::ShiftRight { .. } | Op::RotateLeft | Op::RotateRight => {
                bytes <= 8 && first == bytes && operands[1].size() <= 8
            }
            Op::Insert { shift, bits } => {
                let end = u32::from(shift) + u32::from(bits);
                bytes <= 8 && are_like_result && bits > 0 && end <= 8 * u32::from(bytes)
            }
            Op::Extend { .. } => first < bytes && bytes <= 8,
            Op::Truncate => first > bytes,
            Op::Compare(_, Domain::Float | Domain::FloatOrUnordered) => {
                are_alike && is_float(first)
            }
            Op::Compare(..) | Op::Overflows { .. } => are_alike && first <= 8,
            Op::Select => first == 1 && operands[1..].iter().all(|it| it.has_size(bytes)),
            Op::Float(_) => is_float(bytes) && are_like_result,
            Op::FloatFromInteger { .. } | Op::IntegerFromFloat { .. } => {
                is_float(bytes) && is_float(first)
            }
            Op::ResizeFloat => is_float(bytes) && is_float(first) && first != bytes,
            Op::Intrinsic(intrinsic) => intrinsic.takes(bytes, operands),
            Op::Unknown => true,
            _ => bytes <= 8 && are_like_result,
        }
    }
}

impl Effect {
    pub(super) fn is_well_sized(&self) -> bool {
        match self {
            Effect::Set(register, value) => {
                let place = Expr::Register(*register);
                place.is_well_sized() && value.has_size(register.bytes) && value.is_well_sized()
            }
            Effect::Store { address, value } => address.is_address() && value.is_well_sized(),
            Effect::Flags(flags, inputs) => {
                inputs.iter().all(Expr::is_well_sized) && flags.takes(inputs)
            }
            Effect::Test(truth) => truth.has_size(1) && truth.is_well_sized(),
            Effect::Target(address) | Effect::Touch { address, .. } => address.is_address(),
            Effect::Copy { to, from, bytes } => [to, from, bytes].iter().all(|it| it.is_address()),
            Effect::Fill { to, value, count } => {
                to.is_address() && value.is_well_sized() && count.is_address()
            }
            Effect::Order(_) => true,
        }
    }
}
