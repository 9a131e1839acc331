//! Sizes and field offsets, by CoreCLR's rules for 64-bit targets.

use std::cmp::Reverse;

use super::{Def, FieldId, MAX_NESTING, Storage, TypeError, TypeId, TypeKind, Types};
use crate::metadata::{BlobReader, Primitive, flags};

const POINTER_SIZE: u32 = 8;
/// CoreCLR's limit on a field's offset.
const MAX_SIZE: u64 = (1 << 27) - 8;
/// Each reference in a type is listed, and a few lines of IL can declare millions.
const MAX_REFERENCES: usize = 1 << 16;

/// For a value type, of the bare value. For a class, of the object from its MethodTable pointer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// A class's is not rounded up, since a derived class may use the gap.
    pub size: u32,
    pub align: u32,
    /// The instance fields, inherited ones first.
    pub fields: Vec<FieldId>,
    /// By rising offset.
    pub gc_slots: Vec<GcSlot>,
    /// How many times the fields stand: more than once only in an inline array.
    repeats: u32,
    /// See [`Types::has_custom_layout`].
    is_custom: bool,
    error: Option<TypeError>,
}

/// Eight bytes that hold an object reference, or a byref.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct GcSlot {
    pub offset: u32,
    pub is_byref: bool,
}

impl Layout {
    fn scalar(size: u32) -> Layout {
        Layout { size, align: size.max(1), ..Layout::default() }
    }

    fn failed(error: TypeError) -> Layout {
        Layout { error: Some(error), ..Layout::scalar(POINTER_SIZE) }
    }
}

struct Member {
    field: FieldId,
    storage: Storage,
    size: u64,
    align: u64,
}

impl Types {
    /// Whether variables of this type can exist: whether its size is known.
    pub fn check(&self, ty: TypeId) -> Result<(), TypeError> {
        match self.storage(ty) {
            Storage::Struct => self.check_layout(ty),
            _ => Ok(()),
        }
    }

    /// Whether this type's fields can be laid out.
    pub fn check_layout(&self, ty: TypeId) -> Result<(), TypeError> {
        self.layout(ty).error.clone().map_or(Ok(()), Err)
    }

    /// The size of a variable of this type.
    pub fn size_of(&self, ty: TypeId) -> u32 {
        self.storage(ty).size().unwrap_or_else(|| self.layout(ty).size)
    }

    pub fn align_of(&self, ty: TypeId) -> u32 {
        self.storage(ty).size().unwrap_or_else(|| self.layout(ty).align).max(1)
    }

    /// The references in a variable of this type.
    pub fn gc_slots(&self, ty: TypeId) -> &[GcSlot] {
        match self.storage(ty) {
            Storage::Ref => &[GcSlot { offset: 0, is_byref: false }],
            Storage::ByRef => &[GcSlot { offset: 0, is_byref: true }],
            Storage::Struct => &self.layout(ty).gc_slots,
            _ => &[],
        }
    }

    /// From the start of the object, or of the value. A field that no assembly defines is taken
    /// to be the first.
    pub fn field_offset(&self, id: FieldId) -> u32 {
        let field = self.field(id);
        self.layout(field.owner);
        let first = if self.is_value_type(field.owner) { 0 } else { POINTER_SIZE };
        field.offset.get().unwrap_or(first)
    }

    /// Calls `visit` with the offset of each field of a value, at any depth, that is no struct.
    pub fn visit_scalars(&self, ty: TypeId, base: u32, visit: &mut impl FnMut(u32, TypeId)) {
        if self.storage(ty) != Storage::Struct {
            return visit(base, ty);
        }
        let layout = self.layout(ty);
        for &field in &layout.fields {
            let field_type = self.field(field).ty;
            for index in 0..layout.repeats {
                let offset = self.field_offset(field) + index * self.size_of(field_type);
                self.visit_scalars(field_type, base + offset, visit);
            }
        }
    }

    /// Whether a struct, or one inside it, has bytes that belong to no field or to several.
    pub fn has_custom_layout(&self, ty: TypeId) -> bool {
        self.storage(ty) == Storage::Struct && self.layout(ty).is_custom
    }

    /// Whether C sees the same bytes. It has a wider `bool`, and usually a narrower `char`.
    pub fn is_blittable(&self, ty: TypeId, has_wide_chars: bool) -> bool {
        match self.as_primitive(ty) {
            Some(Primitive::Boolean) => false,
            Some(Primitive::Char) => has_wide_chars,
            _ if self.check(ty).is_err() || !self.gc_slots(ty).is_empty() => false,
            _ if self.storage(ty) != Storage::Struct => true,
            _ => {
                let mut inside: Vec<_> =
                    self.layout(ty).fields.iter().map(|&it| self.field(it).ty).collect();
                inside.sort_unstable();
                inside.dedup();
                inside.into_iter().all(|ty| self.is_blittable(ty, has_wide_chars))
            }
        }
    }

    /// A failed layout is an empty one; [`Types::check_layout`] has the reason.
    pub fn layout(&self, ty: TypeId) -> &Layout {
        let cyclic = || {
            let name = self
                .def(ty)
                .map_or_else(|| self.name(ty).to_string(), |def| self.definition_name(def));
            Layout::failed(TypeError::invalid(format!(
                "{name} contains or extends itself, or nests more than {MAX_NESTING} deep"
            )))
        };
        let compute = || self.lay_out(ty).unwrap_or_else(Layout::failed);
        self.nested_once(&self.entry(ty).layout, compute, cyclic)
    }

    fn lay_out(&self, ty: TypeId) -> Result<Layout, TypeError> {
        match self.kind(ty) {
            TypeKind::Named { def, .. } => self.lay_out_fields(ty, *def),
            TypeKind::Unresolved { name, assembly, is_value_type: true, .. } => {
                Err(TypeError::UnknownValueType { name: name.clone(), assembly: assembly.clone() })
            }
            TypeKind::Param { .. } => Err(TypeError::invalid(format!(
                "no generic parameter {} is in scope",
                self.name(ty)
            ))),
            TypeKind::Invalid(reason) => Err(TypeError::Invalid(reason.clone())),
            _ => Ok(Layout::scalar(POINTER_SIZE)),
        }
    }

    fn lay_out_fields(&self, ty: TypeId, def: Def) -> Result<Layout, TypeError> {
        let image = self.image(def.module);
        let is_value = self.is_value_type(ty);
        let mut layout = match self.parent(ty) {
            _ if is_value => Layout::scalar(0),
            Some(parent) => self.check_layout(parent).map(|()| self.layout(parent).clone())?,
            None => Layout::scalar(POINTER_SIZE),
        };
        let (pack, declared_size) = image.class_layout(def.token);
        let mut members = self.members_of(ty, def)?;
        let has_references =
            members.iter().any(|m| !self.gc_slots(self.field(m.field).ty).is_empty());
        let flags = self.entry(ty).flags;
        let explicit = flags & flags::type_def::EXPLICIT_LAYOUT != 0;
        // References make CoreCLR ignore `sequential`. The core's own classes may insist.
        let sequential = flags & flags::type_def::SEQUENTIAL_LAYOUT != 0
            && (!has_references || !is_value && def.module == self.core_module());
        if (explicit || sequential) && pack != 0 && !has_references {
            members.iter_mut().for_each(|member| member.align = member.align.min(pack.into()));
        }
        let start = u64::from(layout.size);
        if !explicit && !sequential {
            order_automatically(&mut members, start);
        }
        let mut end = start;
        for member in &members {
            let field = self.field(member.field);
            let declared =
                field.def.filter(|_| explicit).and_then(|def| image.field_offset(def.token));
            let offset =
                declared.map_or(end.next_multiple_of(member.align), |at| start + u64::from(at));
            end = end.max(offset + member.size);
            self.limit_size(ty, end)?;
            field.offset.set(Some(offset as u32));
            layout.align = layout.align.max(member.align as u32);
            let slots = self.gc_slots(field.ty).iter();
            self.limit_references(ty, layout.gc_slots.len() + slots.len())?;
            layout.gc_slots.extend(slots.map(|slot| slot.moved_by(offset as u32)));
        }
        members.sort_by_key(|member| self.field(member.field).def.map(|def| def.token));
        layout.fields.extend(members.iter().map(|member| member.field));
        if is_value {
            end = end.max(1).next_multiple_of(layout.align.into());
        }
        if explicit || sequential || members.is_empty() {
            end = end.max(start + u64::from(declared_size));
        }
        let repeats = if is_value { self.inline_array_length(def) } else { 1 };
        layout.size = self.limit_size(ty, end * u64::from(repeats))?;
        let first = std::mem::take(&mut layout.gc_slots);
        self.limit_references(ty, first.len().saturating_mul(repeats as usize))?;
        for index in 0..if first.is_empty() { 0 } else { repeats } {
            layout.gc_slots.extend(first.iter().map(|slot| slot.moved_by(index * end as u32)));
        }
        layout.gc_slots.sort_unstable();
        layout.gc_slots.dedup();
        layout.repeats = repeats;
        layout.is_custom = explicit
            || repeats > 1
            || if members.is_empty() { layout.size > 1 } else { declared_size > 0 }
            || members.iter().any(|member| self.has_custom_layout(self.field(member.field).ty));
        Ok(layout)
    }

    fn members_of(&self, ty: TypeId, def: Def) -> Result<Vec<Member>, TypeError> {
        let image = self.image(def.module);
        let tokens = image.fields_of(def.token);
        let instance = tokens.filter(|&token| image.field(token).flags & flags::field::STATIC == 0);
        let member = |token| {
            let field = self.field_of(ty, token);
            let field_type = self.field(field).ty;
            self.check(field_type)?;
            let (size, align) = (self.size_of(field_type).into(), self.align_of(field_type).into());
            Ok(Member { field, storage: self.storage(field_type), size, align })
        };
        instance.map(member).collect()
    }

    fn limit_size(&self, ty: TypeId, size: u64) -> Result<u32, TypeError> {
        match size <= MAX_SIZE {
            true => Ok(size as u32),
            false => Err(TypeError::invalid(format!("{} is larger than 128 MB", self.name(ty)))),
        }
    }

    fn limit_references(&self, ty: TypeId, count: usize) -> Result<(), TypeError> {
        let refusal = || format!("{} holds more than {MAX_REFERENCES} references", self.name(ty));
        if count <= MAX_REFERENCES { Ok(()) } else { Err(TypeError::invalid(refusal())) }
    }

    fn inline_array_length(&self, def: Def) -> u32 {
        let value = self.image(def.module).attribute(def.token, "InlineArrayAttribute");
        let length = value.and_then(|blob| BlobReader::new(blob.get(2..)?, "attribute").u32().ok());
        length.unwrap_or(1).max(1)
    }
}

impl GcSlot {
    fn moved_by(self, distance: u32) -> GcSlot {
        GcSlot { offset: self.offset + distance, ..self }
    }
}

/// References first, then the other scalars by falling size, then structs. Small fields move to
/// the front if the base class left a gap that they can fill.
fn order_automatically(members: &mut [Member], mut start: u64) {
    members.sort_by_key(|member| match member.storage {
        Storage::Struct => (2, Reverse(0)),
        storage => (u8::from(storage != Storage::Ref), Reverse(member.size)),
    });
    for placed in 0..members.len() {
        let gap = start.next_multiple_of(POINTER_SIZE.into()) - start;
        let fits = |member: &Member| {
            member.storage != Storage::Struct
                && member.size <= gap
                && start.is_multiple_of(member.align)
        };
        let Some(filler) = members[placed..].iter().position(fits) else { break };
        members[placed..=placed + filler].rotate_right(1);
        start += members[placed].size;
    }
}
