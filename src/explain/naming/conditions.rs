//! Comparisons, and their opposites.

use super::{Named, Namer, Want};
use crate::asm::{Condition, Domain, Relation};
use crate::explain::flow::ValueId;
use crate::explain::source::short_type;
use crate::listing::comment::Name;
use crate::listing::{Belonging, Binary, Runtime, Term, Unary};
use crate::metadata::Primitive;
use crate::target::Symbol;

impl Namer<'_> {
    /// Two values as they are compared: a constant is written as the other's type has it.
    pub fn compared(&self, left: ValueId, right: ValueId, want: Want) -> Option<[Named; 2]> {
        let values = self.values();
        let is_swapped = values.constant(left).is_some() && values.constant(right).is_none();
        let (first, second) = if is_swapped { (right, left) } else { (left, right) };
        let operand = |named| if want == Want::Float { named } else { self.as_integer(named) };
        let first = operand(self.scalar(first, want)?);
        let ty = first.own_type().filter(|_| want != Want::Float);
        let is_unsigned =
            want == Want::Unsigned && !self.storage(&first).is_some_and(|it| it.is_unsigned());
        let second = self.scalar(second, ty.filter(|_| !is_unsigned).map_or(want, Want::Type))?;
        let second = operand(second);
        Some(if is_swapped { [second, first] } else { [first, second] })
    }

    /// The index and the length of a bounds check.
    pub fn bounds(&self, index: Option<ValueId>, length: ValueId) -> Option<[Term; 2]> {
        let index = index.map_or(Some(Term::Integer(0)), |it| Some(self.unwidened(it)?.term))?;
        Some([index, self.unwidened(length)?.term])
    }

    /// The class whose static constructor a flag is for.
    pub fn class_of_flag(&self, flag: ValueId) -> Option<Name> {
        let (address, _) = self.values().loaded_from(self.values().root(flag, 1))?;
        let Symbol::InitFlag(class) = self.study.symbol_of(address)? else { return None };
        Some(short_type(self.types()?, class))
    }

    pub(super) fn comparison(
        &self,
        relation: Relation,
        domain: Domain,
        left: ValueId,
        right: ValueId,
    ) -> Option<Named> {
        let term = match domain {
            Domain::Signed => self.integer_comparison(relation, true, left, right)?,
            Domain::Unsigned => self.integer_comparison(relation, false, left, right)?,
            Domain::Float => self.float_comparison(relation, false, left, right)?,
            Domain::FloatOrUnordered => self.float_comparison(relation, true, left, right)?,
        };
        Some(self.of_type(term, Primitive::Boolean))
    }

    fn integer_comparison(
        &self,
        relation: Relation,
        is_signed: bool,
        left: ValueId,
        right: ValueId,
    ) -> Option<Term> {
        let op = operator(relation)?;
        if !matches!(op, Binary::Equal | Binary::NotEqual) {
            let bytes = self.values()[left].bytes;
            let both =
                self.compared(left, right, if is_signed { Want::Number } else { Want::Unsigned })?;
            let [left, right] = both.map(|it| self.with_sign(it, bytes, is_signed).term);
            return Some(Term::binary(op, left, right));
        }
        let [left, right] = self.compared(left, right, Want::Number)?.map(|it| it.term);
        let equal = match (left, right) {
            (flag, Term::Bool(false)) => negated(flag),
            (flag, Term::Bool(true)) => flag,
            (test, Term::Integer(0)) if is_test(&test) => negated(test),
            (
                Term::Of(Belonging::MethodTable, object),
                class @ Term::Runtime(Runtime::MethodTable(_) | Runtime::GuessedClass),
            )
            | (
                class @ Term::Runtime(Runtime::MethodTable(_) | Runtime::GuessedClass),
                Term::Of(Belonging::MethodTable, object),
            ) => Term::IsExactly { object, class: Box::new(class), is_negated: false },
            (left, right) => Term::binary(Binary::Equal, left, right),
        };
        Some(if op == Binary::Equal { equal } else { negated(equal) })
    }

    /// C#'s operators are false for NaN, but for `!=`.
    fn float_comparison(
        &self,
        relation: Relation,
        or_unordered: bool,
        left: ValueId,
        right: ValueId,
    ) -> Option<Term> {
        let [left, right] = self.compared(left, right, Want::Float)?.map(|it| it.term);
        let not = |term| Term::Unary(Unary::Not, Box::new(term));
        let either_is_nan = || {
            let is_nan = |it: &Term| Term::function("IsNaN", vec![it.clone()]);
            let is_one = left == right || matches!(right, Term::Float { .. });
            if is_one {
                is_nan(&left)
            } else {
                Term::binary(Binary::OrElse, is_nan(&left), is_nan(&right))
            }
        };
        let Some(op) = operator(relation) else {
            return Some(if relation == Relation::Never {
                either_is_nan()
            } else {
                not(either_is_nan())
            });
        };
        // x64 deals with NaN in a branch of its own, just before.
        let before = self.study.code.preceding(self.at).next().map(|it| self.study.code.asm(it));
        let has_no_nan = before.is_some_and(|it| it.branch_condition() == Some(Condition::Parity));
        let plain = Term::binary(op, left.clone(), right.clone());
        Some(match (op, or_unordered) {
            (Binary::Equal | Binary::NotEqual, _) if has_no_nan => plain,
            (Binary::Equal, true) => Term::binary(Binary::OrElse, plain, either_is_nan()),
            (Binary::NotEqual, false) => Term::binary(Binary::AndAlso, plain, not(either_is_nan())),
            (Binary::NotEqual, true) | (_, false) => plain,
            (_, true) => not(Term::binary(opposite(op)?, left, right)),
        })
    }
}

fn operator(relation: Relation) -> Option<Binary> {
    Some(match relation {
        Relation::Equal => Binary::Equal,
        Relation::NotEqual => Binary::NotEqual,
        Relation::Less => Binary::Less,
        Relation::LessOrEqual => Binary::LessOrEqual,
        Relation::Greater => Binary::Greater,
        Relation::GreaterOrEqual => Binary::GreaterOrEqual,
        Relation::Never | Relation::Always => return None,
    })
}

fn opposite(op: Binary) -> Option<Binary> {
    Some(match op {
        Binary::Equal => Binary::NotEqual,
        Binary::NotEqual => Binary::Equal,
        Binary::Less => Binary::GreaterOrEqual,
        Binary::LessOrEqual => Binary::Greater,
        Binary::Greater => Binary::LessOrEqual,
        Binary::GreaterOrEqual => Binary::Less,
        _ => return None,
    })
}

/// Whether a term is true or false by its form.
pub(super) fn is_test(term: &Term) -> bool {
    match term {
        Term::Binary(op, _) => {
            opposite(*op).is_some() || matches!(op, Binary::AndAlso | Binary::OrElse)
        }
        Term::Unary(Unary::Not, _) | Term::IsExactly { .. } | Term::Overflows { .. } => true,
        _ => false,
    }
}

/// An ordering is not turned round, since with floats `!(a < b)` is not `a >= b`.
pub(super) fn negated(term: Term) -> Term {
    match term {
        Term::Unary(Unary::Not, inner) => *inner,
        Term::Binary(Binary::Equal, both) => Term::Binary(Binary::NotEqual, both),
        Term::Binary(Binary::NotEqual, both) => Term::Binary(Binary::Equal, both),
        Term::IsExactly { object, class, is_negated } => {
            Term::IsExactly { object, class, is_negated: !is_negated }
        }
        Term::Overflows { operation, is_negated } => {
            Term::Overflows { operation, is_negated: !is_negated }
        }
        other => Term::Unary(Unary::Not, Box::new(other)),
    }
}
