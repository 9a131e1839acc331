//! The width and the sign of a number: where C# would need a cast, and where it would not.

use super::fields::part_of;
use super::{Named, Namer, Want};
use crate::asm::Op;
use crate::explain::flow::{Access, Kind, ValueId};
use crate::listing::Term;
use crate::metadata::Primitive;
use crate::types::{Storage, TypeId};

/// The C# name of an integer.
pub(super) fn integer_type(bytes: u8, is_signed: bool) -> (&'static str, Primitive) {
    match (bytes, is_signed) {
        (1, true) => ("sbyte", Primitive::SByte),
        (1, false) => ("byte", Primitive::Byte),
        (2, true) => ("short", Primitive::Int16),
        (2, false) => ("ushort", Primitive::UInt16),
        (4, true) => ("int", Primitive::Int32),
        (4, false) => ("uint", Primitive::UInt32),
        (_, true) => ("long", Primitive::Int64),
        (_, false) => ("ulong", Primitive::UInt64),
    }
}

pub(super) fn float_type(bytes: u8) -> (&'static str, Primitive) {
    if bytes == 4 { ("float", Primitive::Single) } else { ("double", Primitive::Double) }
}

impl Namer<'_> {
    /// An operation on integers that is given a float works on its bits, and not on its value.
    pub(super) fn as_integer(&self, named: Named) -> Named {
        let primitive = match self.storage(&named) {
            Some(Storage::F32) => Primitive::UInt32,
            Some(Storage::F64) => Primitive::UInt64,
            _ => return named,
        };
        self.of_type(Term::function("bits", vec![named.term]), primitive)
    }

    /// The same as `scalar`, where it does not matter that it was widened: as an index, say.
    pub(super) fn unwidened(&self, value: ValueId) -> Option<Named> {
        match self.values().operation(value) {
            Some((Op::Extend { .. }, &[inner]))
                if self.values()[inner].bytes >= 4 && self.variable(value).is_none() =>
            {
                let named = self.scalar(inner, Want::Number).filter(|it| it.term.registers() == 0);
                named.or_else(|| self.scalar(value, Want::Number))
            }
            _ => self.scalar(value, Want::Number),
        }
    }

    pub(super) fn storage(&self, named: &Named) -> Option<Storage> {
        Some(self.types()?.storage(named.own_type()?))
    }

    pub(super) fn is_integer(&self, named: &Named) -> bool {
        let is_pointer = |ty| self.types().is_some_and(|types| types.underlying(ty).is_none());
        self.storage(named).is_some_and(|it| !it.is_float())
            && !named.own_type().is_some_and(is_pointer)
    }

    pub(super) fn of_type(&self, term: Term, primitive: Primitive) -> Named {
        Named { term, ty: self.types().map(|types| types.primitive(primitive)) }
    }

    pub(super) fn cast(&self, named: Named, (name, primitive): (&'static str, Primitive)) -> Named {
        self.of_type(Term::Cast(name.into(), Box::new(named.term)), primitive)
    }

    /// With a cast if the operation takes it with another sign than its type has. With no type, it
    /// is taken as signed.
    pub(super) fn with_sign(&self, named: Named, bytes: u8, is_signed: bool) -> Named {
        let named = self.as_integer(named);
        let is_never_negative =
            matches!(named.term, Term::Integer(0..) | Term::Bits(_) | Term::Char(_))
                || named.term.measured().is_some();
        let fits = match self.storage(&named) {
            _ if is_never_negative => true,
            Some(_) if !self.is_integer(&named) => true,
            Some(storage) if storage.is_unsigned() => {
                !is_signed || storage.size() < Some(bytes.into())
            }
            _ => is_signed,
        };
        if fits { named } else { self.cast(named, integer_type(bytes, is_signed)) }
    }

    /// With its widening spelled out, for an operation that would otherwise seem to overflow.
    pub(super) fn as_wide(&self, value: ValueId) -> Option<Named> {
        let named = self.as_integer(self.scalar(value, Want::Number)?);
        let is_widened = self.values()[value].bytes == 8
            && self.storage(&named).is_some_and(|it| it.size() < Some(8));
        let is_signed = !self.storage(&named).is_some_and(Storage::is_unsigned);
        Some(if is_widened { self.cast(named, integer_type(8, is_signed)) } else { named })
    }

    /// C# widens without a word, so a widening shows only where it is all that an instruction does,
    /// or where it takes a number with another sign than its type has.
    pub(super) fn extended(
        &self,
        value: ValueId,
        inner: ValueId,
        is_signed: bool,
        want: Want,
    ) -> Option<Named> {
        let values = self.values();
        let (from, to) = (values[inner].bytes, values[value].bytes);
        if let Some(bits) = values.constant(value).filter(|_| self.variable(inner).is_none()) {
            return Some(self.constant(bits, to, want));
        }
        let named = self.made_or_named(inner, if to > 8 { Want::Number } else { want })?;
        if to > 8
            || super::conditions::is_test(&named.term)
            || self.storage(&named) == Some(Storage::Struct)
        {
            return Some(named);
        }
        let named = match named.term {
            // `(byte)x` is already the cast that an unsigned widening would add.
            Term::Cast(_, narrowed)
                if matches!(values.operation(inner), Some((Op::Truncate, _))) =>
            {
                self.cast(Named::untyped(*narrowed), integer_type(from, is_signed))
            }
            Term::Register(_) if from >= 4 && !is_signed => {
                return self.holder(value).map(Named::untyped).or(Some(named));
            }
            _ if from < 4 && named.own_type().is_none() => {
                self.cast(named, integer_type(from, is_signed))
            }
            _ => self.with_sign(named, from, is_signed),
        };
        let is_whole_point =
            self.depth.get() == 1 && from == 4 && is_signed && self.is_made_here(value);
        Some(if is_whole_point { self.cast(named, integer_type(to, true)) } else { named })
    }

    pub(super) fn truncated(&self, whole: ValueId, bytes: u8, want: Want) -> Option<Named> {
        let values = self.values();
        if let Some(bits) = values.constant(whole) {
            return Some(self.constant(
                bits & u64::MAX >> (64 - 8 * u32::from(bytes.min(8))),
                bytes,
                want,
            ));
        }
        if let Kind::Load { address, memory } = values[whole].kind
            && let Kind::Data(_) = values[address].kind
        {
            let item = self.loaded(Access { address, value: whole }, memory, want);
            return item.filter(|it| matches!(it.term, Term::EveryLane(_)));
        }
        let named = self.variable_within(whole).or_else(|| self.name(whole, want))?;
        let is_unsized = !matches!(values[whole].kind, Kind::Apply(..) | Kind::Load { .. });
        let size = match named.term {
            Term::Bytes { count, .. } if count < bytes.into() => Some(count),
            _ => self.types().zip(named.own_type()).map(|(types, ty)| types.size_of(ty)),
        };
        match self.types() {
            // The register has a name of its own at this size.
            _ if matches!(named.term, Term::Register(_) | Term::Slot { .. }) => None,
            _ if size.is_some_and(|size| size <= bytes.into())
                || super::conditions::is_test(&named.term) =>
            {
                Some(named)
            }
            Some(types)
                if self.storage(&named) == Some(Storage::Struct)
                    || matches!(named.term, Term::Bytes { .. }) =>
            {
                Some(part_of(types, named, 0, Some(bytes.into())).named)
            }
            _ if is_unsized && size.is_none() => Some(named),
            _ if values[whole].bytes > 8 => {
                let name = if bytes > 8 { "GetLower" } else { "ToScalar" };
                Some(Named::untyped(Term::function(name, vec![named.term])))
            }
            _ => Some(self.cast(named, integer_type(bytes, bytes == 4))),
        }
    }

    /// The type of the arithmetic on a value of this type: small integers become ints.
    pub(super) fn promoted(&self, ty: Option<TypeId>) -> Option<TypeId> {
        let types = self.types()?;
        let primitive = types.underlying(ty?)?;
        Some(types.primitive(if types.size_of(ty?) < 4 { Primitive::Int32 } else { primitive }))
    }
}
