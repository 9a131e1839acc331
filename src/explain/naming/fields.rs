//! From an offset and a size within a value or an object to the field that is there.

use super::Named;
use crate::explain::source::member_term;
use crate::listing::Term;
use crate::metadata::flags;
use crate::types::{FieldId, Storage, TypeId, Types};

/// Where more fields than this overlap, none is named.
const MAX_UNION: usize = 64;

/// A part of a value, with the innermost field on the way to it.
pub(super) struct Part {
    pub named: Named,
    pub field: Option<FieldId>,
    /// Whether some field on the way is read-only.
    pub is_read_only: bool,
}

/// The field of a class or a struct that has all these bytes, and their offset in it. Padding after
/// a field may come with it. Without a size it is the field that has the first byte.
pub(super) fn field_at(
    types: &Types,
    owner: TypeId,
    offset: u32,
    bytes: Option<u32>,
) -> Option<(FieldId, u32)> {
    types.check_layout(owner).ok()?;
    let end = offset.saturating_add(bytes.unwrap_or(1));
    let touched: Vec<_> = types.fields_touching(owner, offset..end).take(MAX_UNION + 1).collect();
    // Of the members of a union, only one that fits exactly is sure.
    let (field, extent) = match &touched[..] {
        [only @ (_, extent)]
            if extent.start == offset || extent.start < offset && end <= extent.end =>
        {
            only
        }
        all if all.len() > MAX_UNION => return None,
        all => crate::explain::only(all.iter().filter(|(_, extent)| *extent == (offset..end)))?,
    };
    Some((*field, offset - extent.start))
}

/// `bytes` of a value from `offset` on. Without a size it is the largest part that starts there.
pub(super) fn part_of(types: &Types, whole: Named, offset: u32, bytes: Option<u32>) -> Part {
    let mut part = Part { named: whole, field: None, is_read_only: false };
    let mut offset = offset;
    // Bytes of bytes are bytes of the first whole, which is the type that comes with them.
    if let Term::Bytes { of, offset: start, .. } = part.named.term {
        part.named.term = *of;
        offset = offset.saturating_add(start);
    }
    let Some(mut ty) = part.named.ty else { return part.bytes(offset, bytes) };
    let mut bytes = bytes;
    while !(offset == 0 && bytes.is_none_or(|it| it == types.size_of(ty))) {
        let inner =
            field_at(types, ty, offset, bytes).filter(|_| types.storage(ty) == Storage::Struct);
        let Some((field, rest)) = inner else { return part.bytes(offset, bytes) };
        part = part.enter(types, field);
        ty = types.field(field).ty;
        offset = rest;
        bytes = bytes.map(|it| it.min(types.size_of(ty)));
    }
    part
}

/// A field of an object, or a part of one.
pub(super) fn part_of_object(
    types: &Types,
    object: Term,
    class: TypeId,
    offset: u32,
    bytes: Option<u32>,
) -> Option<Part> {
    let (field, rest) = field_at(types, class, offset, bytes)?;
    let outer = Part { named: Named::untyped(object), field: None, is_read_only: false }
        .enter(types, field);
    let size = types.size_of(types.field(field).ty);
    let inner = part_of(types, outer.named, rest, bytes.map(|it| it.min(size)));
    Some(Part {
        named: inner.named,
        field: inner.field.or(outer.field),
        is_read_only: inner.is_read_only || outer.is_read_only,
    })
}

/// A struct that is no more than its one field is used as that field.
pub(super) fn unwrapped(types: &Types, mut named: Named) -> Named {
    while let Some(ty) =
        named.ty.filter(|&it| types.storage(it) == Storage::Struct && types.size_of(it) <= 8)
        && !matches!(named.term, Term::Bytes { .. })
        && let &[field] = &types.layout(ty).fields[..]
        && types.size_of(types.field(field).ty) == types.size_of(ty)
    {
        named = Named::typed(member_term(types, named.term, field), types.field(field).ty);
    }
    named
}

impl Part {
    fn enter(self, types: &Types, field: FieldId) -> Part {
        Part {
            named: Named::typed(member_term(types, self.named.term, field), types.field(field).ty),
            field: Some(field),
            is_read_only: self.is_read_only
                || types.field(field).flags & flags::field::INIT_ONLY != 0,
        }
    }

    fn bytes(mut self, offset: u32, count: Option<u32>) -> Part {
        let of = Box::new(self.named.term);
        self.named.term = match count {
            Some(count) => Term::Bytes { of, offset, count },
            None => {
                self.named.ty = None;
                let start = of.address();
                Term::Memory(Box::new(Term::binary(
                    crate::listing::Binary::Add,
                    start,
                    Term::Integer(offset.into()),
                )))
            }
        };
        self
    }
}
