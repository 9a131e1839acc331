//! Which types an object can be cast to (ECMA-335 I.8.7).

use std::cell::Cell;

use super::{Storage, TypeId, TypeKind, Types};
use crate::metadata::{Primitive, flags};

/// Variance can recurse without end on types that implement ever larger instances.
const MAX_CAST_STEPS: u32 = 256;
/// Such types, which .NET refuses to load, also have interfaces without end.
const MAX_INTERFACES: usize = 512;

impl Types {
    pub(super) fn declared_interfaces(&self, ty: TypeId) -> impl Iterator<Item = TypeId> {
        let tokens = self.def(ty).map(|def| self.image(def.module).interfaces_of(def.token));
        let of_vectors: &[&str] = match self.kind(ty) {
            TypeKind::Vector(_) => &["IList`1", "IReadOnlyList`1", "IEnumerable`1"],
            _ => &[],
        };
        let of_vectors = of_vectors.iter().filter_map(move |name| {
            let def = self.find_core_type("System.Collections.Generic", name)?;
            Some(self.named(def, &[self.element(ty)?]))
        });
        let declared = tokens.into_iter().flatten();
        declared.map(move |token| self.resolve_type(token, self.type_context(ty))).chain(of_vectors)
    }

    /// Every interface that `ty` implements, through base classes and other interfaces too.
    pub fn interfaces(&self, ty: TypeId) -> &[TypeId] {
        let compute = || {
            let mut all =
                self.parent(ty).map_or(&[][..], |parent| self.interfaces(parent)).to_vec();
            for declared in self.declared_interfaces(ty) {
                if all.len() >= MAX_INTERFACES {
                    break;
                }
                for &interface in std::iter::once(&declared).chain(self.interfaces(declared)) {
                    if all.len() < MAX_INTERFACES && !all.contains(&interface) {
                        all.push(interface);
                    }
                }
            }
            all.into()
        };
        self.nested_once::<Box<[TypeId]>>(&self.entry(ty).interfaces, compute, Box::default)
    }

    /// Whether an object of type `from` (boxed, if a value type) is an instance of `to`.
    pub fn is_assignable(&self, from: TypeId, to: TypeId) -> bool {
        self.assignable_within(from, to, &Cell::new(MAX_CAST_STEPS))
    }

    fn assignable_within(&self, from: TypeId, to: TypeId, steps: &Cell<u32>) -> bool {
        if from == to || to == self.object() {
            return true;
        }
        if steps.replace(steps.get().saturating_sub(1)) == 0 {
            return false;
        }
        match (self.kind(from), self.kind(to)) {
            (&TypeKind::Vector(from), &TypeKind::Vector(to))
            | (&TypeKind::Vector(from), &TypeKind::Array { element: to, rank: 1 }) => {
                self.elements_compatible(from, to, steps)
            }
            (
                &TypeKind::Array { element: from, rank },
                &TypeKind::Array { element: to, rank: other },
            ) => rank == other && self.elements_compatible(from, to, steps),
            (&TypeKind::Vector(element), TypeKind::Named { def, arguments })
                if arguments.len() == 1 =>
            {
                self.interfaces(from).iter().any(|&interface| self.def(interface) == Some(*def))
                    && self.elements_compatible(element, arguments[0], steps)
            }
            _ if self.is_interface(to) => (std::iter::once(&from).chain(self.interfaces(from)))
                .any(|&interface| self.matches_by_variance(interface, to, steps)),
            _ => self.ancestry(from).any(|base| self.matches_by_variance(base, to, steps)),
        }
    }

    fn elements_compatible(&self, from: TypeId, to: TypeId, steps: &Cell<u32>) -> bool {
        // Integers of one size are interchangeable, but not with `bool` or `char`.
        let integer_kind = |ty| match self.underlying(ty)? {
            Primitive::SByte | Primitive::Byte => Some(Primitive::Byte),
            Primitive::Int16 | Primitive::UInt16 => Some(Primitive::Int16),
            Primitive::Int32 | Primitive::UInt32 => Some(Primitive::Int32),
            Primitive::Int64 | Primitive::UInt64 => Some(Primitive::Int64),
            Primitive::IntPtr | Primitive::UIntPtr => Some(Primitive::IntPtr),
            other => Some(other),
        };
        match self.storage(from) {
            Storage::Ref => self.assignable_within(from, to, steps),
            _ => {
                from == to || integer_kind(from).is_some_and(|kind| integer_kind(to) == Some(kind))
            }
        }
    }

    fn matches_by_variance(&self, from: TypeId, to: TypeId, steps: &Cell<u32>) -> bool {
        if from == to {
            return true;
        }
        let Some(def) = self.def(to).filter(|&def| self.def(from) == Some(def)) else {
            return false;
        };
        let converts = |from, to| {
            self.storage(from) == Storage::Ref && self.assignable_within(from, to, steps)
        };
        let pairs = self.type_arguments(from).iter().zip(self.type_arguments(to));
        let params = self.image(def.module).generic_params(def.token);
        params.zip(pairs).all(|(param, (&from, &to))| {
            from == to
                || param.flags & flags::generic_param::COVARIANT != 0 && converts(from, to)
                || param.flags & flags::generic_param::CONTRAVARIANT != 0 && converts(to, from)
        })
    }

    /// Whether a variable of this type can only hold null or an object of exactly this type.
    pub fn is_exact(&self, ty: TypeId) -> bool {
        match self.element(ty) {
            Some(element) => {
                matches!(self.kind(ty), TypeKind::Vector(_))
                    && matches!(self.storage(element), Storage::Ref | Storage::Struct)
                    && self.is_exact(element)
            }
            None if self.is_delegate(ty) => self.type_arguments(ty).is_empty(),
            None => self.is_sealed(ty) && !self.is_interface(ty),
        }
    }

    /// The nearest type that objects of both types are instances of, for a join of two paths.
    pub fn common_base(&self, a: TypeId, b: TypeId) -> TypeId {
        if self.is_assignable(a, b) {
            return b;
        }
        self.ancestry(a).find(|&base| self.is_assignable(b, base)).unwrap_or_else(|| self.object())
    }
}
