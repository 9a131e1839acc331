//! The IL's own expressions as terms, so that a reading can be matched with the IL that it reads as.

use super::{Il, call_term, member_term, static_name};
use crate::il::{BinaryOp, InstrId, Op};
use crate::listing::{Binary, Term, Unary};

const MAX_DEPTH: u32 = 5;

/// Stands for whatever is too deep, or was not followed.
const ANYTHING: Term = Term::Register("");

impl Il<'_> {
    /// The value that an instruction pushes, or the place that it stores to. Unless `is_strict`, a
    /// local without a name stands for anything, since it is often a copy of a variable with one.
    pub fn term_of(&self, id: InstrId, is_strict: bool) -> Term {
        self.term(Some(id), MAX_DEPTH, is_strict)
    }

    fn term(&self, id: Option<InstrId>, depth: u32, is_strict: bool) -> Term {
        let Some((id, depth)) = id.zip(depth.checked_sub(1)) else { return ANYTHING };
        let operand = |position| self.term(self.operand(id, position), depth, is_strict);
        let element = || Term::Element(Box::new(operand(0)), vec![operand(1)]);
        match *self.op(id) {
            Op::Load(var) | Op::Store(var) | Op::AddressOf(var) => self
                .variable(var)
                .filter(|it| it.is_named || is_strict || depth + 1 == MAX_DEPTH)
                .map_or(ANYTHING, |it| Term::Variable(it.name.clone())),
            Op::Int32(value) => Term::Integer(value.into()),
            Op::Int64(value) => Term::Integer(value.into()),
            Op::Convert(_) | Op::LoadIndirect(_) | Op::StoreIndirect(_) | Op::Cast(_) => operand(0),
            Op::Binary(op) => Term::binary(binary(op), operand(0), operand(1)),
            Op::Negate => Term::Unary(Unary::Negate, Box::new(operand(0))),
            Op::Not => Term::Unary(Unary::Complement, Box::new(operand(0))),
            Op::Length => operand(0).member("Length"),
            Op::LoadElement(_) | Op::StoreElement(_) | Op::ElementAddress(_) => element(),
            Op::LoadField(field) | Op::StoreField(field) | Op::FieldAddress(field) => {
                member_term(self.types, operand(0), field)
            }
            Op::LoadStatic(field) | Op::StoreStatic(field) | Op::StaticAddress(field) => {
                Term::Static(static_name(self.types, field))
            }
            Op::Call(ref call) if self.types.signature(call.method).has_this => {
                let count = self.types.signature(call.method).params.len();
                let name = &self.types.method(call.method).name;
                call_term(Some(operand(0)), None, name, Some((1..=count).map(operand).collect()))
            }
            _ => ANYTHING,
        }
    }
}

fn binary(op: BinaryOp) -> Binary {
    match op {
        BinaryOp::Add | BinaryOp::AddChecked { .. } => Binary::Add,
        BinaryOp::Sub | BinaryOp::SubChecked { .. } => Binary::Subtract,
        BinaryOp::Mul | BinaryOp::MulChecked { .. } => Binary::Multiply,
        BinaryOp::Div | BinaryOp::DivUnsigned => Binary::Divide,
        BinaryOp::Rem | BinaryOp::RemUnsigned => Binary::Remainder,
        BinaryOp::And => Binary::And,
        BinaryOp::Or => Binary::Or,
        BinaryOp::Xor => Binary::Xor,
        BinaryOp::ShiftLeft => Binary::ShiftLeft,
        BinaryOp::ShiftRight | BinaryOp::ShiftRightUnsigned => Binary::ShiftRight,
    }
}

/// Without what the IL's terms leave out.
fn bare(term: &Term) -> &Term {
    match term {
        Term::Old(inner) | Term::Cast(_, inner) | Term::AddressOf(inner) | Term::Pointee(inner) => {
            bare(inner)
        }
        _ => term,
    }
}

/// Whether a term of a reading may be this term of the IL: they do the same at the top, and below
/// that they differ nowhere that both know. `is_strict` demands that both know everything.
pub(in crate::explain) fn resembles(read: &Term, written: &Term, is_strict: bool) -> bool {
    let agree = |read: &Term, written: &Term| {
        let is_unknown = |it: &Term| {
            matches!(bare(it), Term::Register(_) | Term::Slot { .. } | Term::Call { .. })
        };
        !is_strict && (is_unknown(read) || is_unknown(written))
            || resembles(read, written, is_strict)
    };
    match (bare(read), bare(written)) {
        (Term::Binary(op, ours), Term::Binary(other, theirs)) => {
            use Binary::*;
            let is_same = op == other || (*op, *other) == (ShiftRightUnsigned, ShiftRight);
            let commutes = matches!(op, Add | Multiply | And | Or | Xor);
            is_same
                && (agree(&ours[0], &theirs[0]) && agree(&ours[1], &theirs[1])
                    || commutes && agree(&ours[0], &theirs[1]) && agree(&ours[1], &theirs[0]))
        }
        (Term::Unary(op, ours), Term::Unary(other, theirs)) => op == other && agree(ours, theirs),
        (Term::Member(ours, name), Term::Member(theirs, other)) => {
            name == other && agree(ours, theirs)
        }
        (Term::Element(ours, index), Term::Element(theirs, other)) => {
            agree(ours, theirs)
                && index.len() == other.len()
                && index.iter().zip(other).all(|(a, b)| agree(a, b))
        }
        (Term::Variable(name), Term::Variable(other))
        | (Term::Static(name), Term::Static(other)) => name == other,
        (Term::Integer(value), Term::Integer(other)) => value == other,
        (Term::Bits(bits), Term::Integer(other)) => *bits as u32 == *other as u32,
        (Term::Char(unit), Term::Integer(other)) => i128::from(*unit) == *other,
        _ => false,
    }
}
