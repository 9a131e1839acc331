//! Terms to values, and values to the bytes of a variable.

use std::cmp::Ordering;
use std::rc::Rc;

use super::{Expression, Location, Mistake, Operator, Route, Sort, Term};
use crate::debug::memory::{Contents, Elements, Memory, Place, integer_of};
use crate::interp::Activation;
use crate::metadata::Primitive;
use crate::runtime::Address;
use crate::types::{Storage, TypeId, Types};

#[derive(Clone, Debug, PartialEq)]
pub(in crate::debug) enum Scalar {
    Bool(bool),
    /// Wide enough for any of the program's, so arithmetic on them does not wrap.
    Integer(i128),
    Single(f32),
    Double(f64),
    /// A literal.
    Text(Rc<[u16]>),
    Reference(Address),
}

impl Scalar {
    /// For any type but a struct.
    pub(super) fn of_bits(types: &Types, ty: TypeId, bits: u64) -> Scalar {
        match types.storage(ty) {
            Storage::Ref => Scalar::Reference(Address(bits as usize)),
            Storage::F32 => Scalar::Single(f32::from_bits(bits as u32)),
            Storage::F64 => Scalar::Double(f64::from_bits(bits)),
            Storage::U8 if types.as_primitive(ty) == Some(Primitive::Boolean) => {
                Scalar::Bool(bits != 0)
            }
            storage => Scalar::Integer(integer_of(bits, storage)),
        }
    }

    fn float(&self) -> Option<f64> {
        match *self {
            Scalar::Integer(number) => Some(number as f64),
            Scalar::Single(number) => Some(number.into()),
            Scalar::Double(number) => Some(number),
            _ => None,
        }
    }
}

impl Operator {
    fn compares(self) -> bool {
        use Operator::*;
        matches!(self, Equal | Unequal | Less | AtMost | Greater | AtLeast)
    }

    /// Whether this comparison holds of operands in that order. `None` is for those that have none.
    fn accepts(self, order: Option<Ordering>) -> bool {
        match self {
            Operator::Unequal => order != Some(Ordering::Equal),
            Operator::Less => order.is_some_and(Ordering::is_lt),
            Operator::AtMost => order.is_some_and(Ordering::is_le),
            Operator::Greater => order.is_some_and(Ordering::is_gt),
            Operator::AtLeast => order.is_some_and(Ordering::is_ge),
            _ => order.is_some_and(Ordering::is_eq),
        }
    }
}

pub(in crate::debug) struct Evaluator<'a, 'i, 'r> {
    pub memory: Memory<'a, 'i, 'r>,
    /// Of the method that the expression was read for.
    pub call: &'a Activation,
    pub hits: u64,
}

impl Evaluator<'_, '_, '_> {
    pub fn holds(&self, condition: &Expression) -> Result<bool, Mistake> {
        self.truth(&condition.terms[0])
    }

    /// Of the element at these indices.
    pub fn number_in(&self, elements: &Elements, indices: &Expression) -> Result<usize, Mistake> {
        self.number_at(elements, &indices.terms)
    }

    /// The value as a slot of a frame would hold it for this type. Memory takes its low bytes.
    pub fn bits_for(&self, ty: TypeId, value: &Expression) -> Result<u64, Mistake> {
        let (types, runtime) = (self.memory.types(), self.memory.runtime);
        let (storage, value) = (types.storage(ty), self.term(&value.terms[0])?);
        let is_bool = types.as_primitive(ty) == Some(Primitive::Boolean);
        let takes = |from| storage == Storage::Ref && types.is_assignable(from, ty);
        let unfit = |value: String| Err(Mistake::Unfit { value, ty: types.il_name(ty).clone() });
        match (value.float(), storage, value) {
            (Some(number), Storage::F32, _) => Ok((number as f32).to_bits().into()),
            (Some(number), Storage::F64, _) => Ok(number.to_bits()),
            (_, _, Scalar::Bool(truth)) if is_bool => Ok(truth.into()),
            (_, Storage::Ref | Storage::ByRef | Storage::Struct, Scalar::Integer(number)) => {
                unfit(number.to_string())
            }
            (_, _, Scalar::Integer(number)) if is_bool || !storage.range().contains(&number) => {
                unfit(number.to_string())
            }
            // An int32 is sign-extended in its slot, signed or not.
            (_, Storage::U32, Scalar::Integer(number)) => Ok(number as i32 as u64),
            (_, _, Scalar::Integer(number)) => Ok(number as u64),
            // A literal lies outside the heap, so making one never collects.
            (_, _, Scalar::Text(units)) if takes(types.primitive(Primitive::String)) => {
                Ok(runtime.intern(units.to_vec()).address().0 as u64)
            }
            (_, Storage::Ref, Scalar::Reference(Address(0))) => Ok(0),
            (_, _, Scalar::Reference(object)) => match self.memory.table_of(object) {
                Some(table) if takes(table.ty) => Ok(object.0 as u64),
                Some(table) => unfit(format!("an object of type {}", types.il_name(table.ty))),
                None => unfit("null".into()),
            },
            (_, _, Scalar::Text(_)) => unfit("a string".into()),
            (_, _, Scalar::Bool(truth)) => unfit(truth.to_string()),
            (number, ..) => unfit(format!("{:?}", number.unwrap_or_default())),
        }
    }

    /// Bools and integers have functions of their own, since a condition in a loop is mostly those.
    fn truth(&self, term: &Term) -> Result<bool, Mistake> {
        use Operator::*;
        Ok(match term {
            Term::Not(inner) => !self.truth(inner)?,
            Term::Binary(operator, Some(Sort::Integer), operands) => {
                operator.accepts(Some(self.integer(&operands.0)?.cmp(&self.integer(&operands.1)?)))
            }
            Term::Binary(operator, Some(Sort::Bool), operands) => {
                match (operator, self.truth(&operands.0)?) {
                    (Or, true) => true,
                    (And, false) => false,
                    (Or | BitOr, left) => left | self.truth(&operands.1)?,
                    (And | BitAnd, left) => left & self.truth(&operands.1)?,
                    (_, left) => (left == self.truth(&operands.1)?) == (*operator == Equal),
                }
            }
            _ => self.term(term)? == Scalar::Bool(true),
        })
    }

    #[inline(always)]
    fn integer(&self, term: &Term) -> Result<i128, Mistake> {
        match term {
            &Term::Constant(Scalar::Integer(number)) => Ok(number),
            Term::Load(location, storage) => {
                Ok(integer_of(self.bits(location, *storage)?, *storage))
            }
            _ => self.work_out_integer(term),
        }
    }

    fn work_out_integer(&self, term: &Term) -> Result<i128, Mistake> {
        use Operator::*;
        let (operator, a, b) = match term {
            Term::Length(location) => return Ok(self.elements(location)?.count as i128),
            Term::Binary(operator, _, operands) => {
                (operator, self.integer(&operands.0)?, self.integer(&operands.1)?)
            }
            _ => return Ok(self.hits.into()),
        };
        Ok(match operator {
            Divide | Remainder if b == 0 => return Err(Mistake::DivideByZero),
            Add => a.wrapping_add(b),
            Subtract => a.wrapping_sub(b),
            Multiply => a.wrapping_mul(b),
            Divide => a.wrapping_div(b),
            Remainder => a.wrapping_rem(b),
            BitOr => a | b,
            BitXor => a ^ b,
            BitAnd => a & b,
            ShiftLeft => a.wrapping_shl(b as u32),
            _ => a.wrapping_shr(b as u32),
        })
    }

    #[inline(always)]
    fn bits(&self, location: &Location, storage: Storage) -> Result<u64, Mistake> {
        let address = match location.route {
            Route::Variable(var) => self.call.address_of(var),
            _ => self.address(location)?,
        };
        let bits = self.memory.bits(address, storage.size().unwrap_or(0) as usize);
        bits.map_or_else(|| Err(Mistake::Unreadable), Ok)
    }

    fn term(&self, term: &Term) -> Result<Scalar, Mistake> {
        Ok(match term {
            Term::Constant(value) => value.clone(),
            Term::Load(location, storage) => {
                Scalar::of_bits(self.memory.types(), location.ty, self.bits(location, *storage)?)
            }
            Term::Not(_) | Term::Binary(_, Some(Sort::Bool), _) => Scalar::Bool(self.truth(term)?),
            Term::Binary(operator, Some(Sort::Integer), _) if operator.compares() => {
                Scalar::Bool(self.truth(term)?)
            }
            Term::Hits | Term::Length(_) | Term::Binary(_, Some(Sort::Integer), _) => {
                Scalar::Integer(self.integer(term)?)
            }
            Term::Binary(operator, _, operands) => {
                self.apply(*operator, self.term(&operands.0)?, self.term(&operands.1)?)
            }
        })
    }

    /// To floats, or to references.
    fn apply(&self, operator: Operator, left: Scalar, right: Scalar) -> Scalar {
        use Operator::*;
        if let Some((mut a, mut b)) = left.float().zip(right.float()) {
            // So that `x == 0.1` holds for the float32 that is shown as 0.1.
            let is_single = [&left, &right].iter().any(|it| matches!(it, Scalar::Single(_)));
            if is_single {
                (a, b) = ((a as f32).into(), (b as f32).into());
            }
            let number = match operator {
                Add => a + b,
                Subtract => a - b,
                Multiply => a * b,
                Divide => a / b,
                Remainder => a % b,
                _ => return Scalar::Bool(operator.accepts(a.partial_cmp(&b))),
            };
            return if is_single { Scalar::Single(number as f32) } else { Scalar::Double(number) };
        }
        let texts = || self.text(&left).zip(self.text(&right));
        let are_equal = left == right || texts().is_some_and(|(a, b)| a == b);
        Scalar::Bool(operator.accepts(are_equal.then_some(Ordering::Equal)))
    }

    fn text(&self, value: &Scalar) -> Option<Rc<[u16]>> {
        match value {
            Scalar::Text(units) => Some(units.clone()),
            &Scalar::Reference(object) => match self.memory.object(object)? {
                Contents::Text(text) => Some(self.memory.units(&text, 0..text.count).into()),
                _ => None,
            },
            _ => None,
        }
    }

    fn address(&self, location: &Location) -> Result<Address, Mistake> {
        let types = self.memory.types();
        let follow = |outer| match self.memory.pointer(self.address(outer)?) {
            Some(pointer) if pointer.is_null() => Err(Mistake::Null),
            pointer => pointer.ok_or(Mistake::Unreadable),
        };
        Ok(match &location.route {
            &Route::Variable(var) => self.call.address_of(var),
            &Route::Static(field) => self.memory.runtime.static_address(field),
            Route::Target(outer) => follow(outer)?,
            Route::Field(outer, field) => {
                let is_inline = types.is_value_type(outer.ty);
                let start = if is_inline { self.address(outer)? } else { follow(outer)? };
                start.plus(types.field_offset(*field) as usize)
            }
            Route::Element(outer, indices) => {
                let elements = self.elements(outer)?;
                elements.get(self.number_at(&elements, indices)?).address
            }
        })
    }

    fn elements(&self, location: &Location) -> Result<Elements, Mistake> {
        match self.memory.contents(Place { ty: location.ty, address: self.address(location)? }) {
            Some(Contents::Elements(elements) | Contents::Text(elements)) => Ok(elements),
            Some(Contents::Null) => Err(Mistake::Null),
            _ => Err(Mistake::Unreadable),
        }
    }

    fn number_at(&self, elements: &Elements, terms: &[Term]) -> Result<usize, Mistake> {
        let indices = terms.iter().map(|term| self.integer(term)).collect::<Result<Vec<_>, _>>()?;
        elements.number_of(&indices).ok_or_else(|| {
            let extent = match elements.count.checked_sub(1) {
                Some(last) => {
                    format!("they go from {} to {}", elements.name_of(0), elements.name_of(last))
                }
                None => "there are none".into(),
            };
            Mistake::Index(format!("{indices:?}: {extent}"))
        })
    }
}
