//! From a type's metadata to its [`Layout`].

use super::arrange::{self, Arranged, Demands, Member};
use super::vectors::Vector;
use super::{Arrangement, GcSlot, Layout, POINTER_SIZE};
use crate::metadata::{BlobReader, flags};
use crate::types::{Def, FieldId, Storage, TypeError, TypeId, TypeKind, Types};

/// CoreCLR's limit on a field's offset.
const MAX_SIZE: u64 = (1 << 27) - 8;
/// Each reference in a type is listed, and a few lines of IL can declare millions.
pub(in crate::types) const MAX_REFERENCES: usize = 1 << 16;
/// The alignment of the widest vector, which is as good as no limit.
const DEFAULT_PACK: u32 = 64;

impl Types {
    pub(super) fn build_layout(&self, ty: TypeId) -> Result<Layout, TypeError> {
        match self.kind(ty) {
            TypeKind::Named { def, .. } => Builder::new(self, ty, *def)?.build(),
            TypeKind::Unresolved { name, assembly, is_value_type: true, .. } => {
                Err(TypeError::UnknownValueType { name: name.clone(), assembly: assembly.clone() })
            }
            TypeKind::Param { .. } => Err(TypeError::UnboundParameter(self.name(ty).clone())),
            TypeKind::Invalid(error) => Err(TypeError::clone(error)),
            _ => Ok(Layout::scalar(POINTER_SIZE)),
        }
    }
}

struct Builder<'a> {
    types: &'a Types,
    ty: TypeId,
    def: Def,
    is_value_type: bool,
    /// The base class, unless that is `Object` or `ValueType`.
    base: Option<(TypeId, &'a Layout)>,
    /// The instance fields that the type itself declares.
    fields: Vec<FieldId>,
}

impl<'a> Builder<'a> {
    fn new(types: &'a Types, ty: TypeId, def: Def) -> Result<Self, TypeError> {
        let is_value_type = types.is_value_type(ty);
        let mut base = None;
        if !is_value_type && let Some(parent) = types.parent(ty) {
            types.check_layout(parent)?;
            base = (parent != types.object()).then(|| (parent, types.layout(parent)));
        }
        let image = types.image(def.module);
        let mut fields = Vec::new();
        for token in image.fields_of(def.token) {
            if image.field(token).flags & flags::field::STATIC == 0 {
                let field = types.field_of(ty, token);
                types.check(types.field(field).ty)?;
                fields.push(field);
            }
        }
        Ok(Builder { types, ty, def, is_value_type, base, fields })
    }

    fn build(&self) -> Result<Layout, TypeError> {
        let types = self.types;
        let members: Vec<_> = self.fields.iter().map(|&field| self.member(field)).collect();
        let mut demands = self.demands();
        let arrangement = self.arrangement(&members);
        let Arranged { offsets, size, mut align, is_aligned_by_size } = match arrangement {
            Arrangement::Sequential => arrange::sequentially(&members, &demands),
            Arrangement::Explicit => arrange::explicitly(&members, &demands),
            Arrangement::Automatic => {
                if self.starts_on_a_word() {
                    demands.start = demands.start.next_multiple_of(POINTER_SIZE.into());
                }
                arrange::automatically(&members, &demands)
            }
        };
        let is_padded = size == 0 && (self.is_value_type || arrangement == Arrangement::Sequential);
        let mut stride = size + u64::from(is_padded);
        if types.as_vector(self.ty) == Some(Vector::Variable) {
            stride = stride.max(types.vector_unit.get().width().into());
        }
        let repeats = self.inline_array_length();
        let header = if self.is_value_type { 0 } else { POINTER_SIZE };
        let total = stride.saturating_mul(repeats.into()).saturating_add(header.into());
        if total > MAX_SIZE {
            return Err(TypeError::TooLarge(types.name(self.ty).clone()));
        }
        if is_aligned_by_size {
            align = total.min(POINTER_SIZE.into());
        }

        let mut layout = self.base.map(|(_, base)| base.clone()).unwrap_or_default();
        layout.extents.take();
        for (&field, offset) in self.fields.iter().zip(offsets) {
            let offset = header + offset as u32;
            types.field(field).position.set(Some(layout.fields.len() as u32));
            layout.fields.push(field);
            layout.offsets.push(offset);
            self.add_references(&mut layout.gc_slots, field, offset, repeats, stride as u32)?;
        }
        layout.gc_slots.sort_unstable();
        layout.gc_slots.dedup();
        layout.size = total as u32;
        layout.align = types.imposed_alignment(self.ty).unwrap_or(align as u32);
        layout.arrangement = arrangement;
        layout.repeats = repeats;
        layout.is_padded = is_padded;
        layout.is_custom = arrangement == Arrangement::Explicit
            || repeats > 1
            || arrangement == Arrangement::Sequential && self.declares_room(&demands)
            || types.is_simd(self.ty)
            || self.field_types().any(|ty| types.has_custom_layout(ty));
        layout.depends_on_other_modules = self.depends_on_other_modules();
        Ok(layout)
    }

    fn field_types(&self) -> impl Iterator<Item = TypeId> {
        self.fields.iter().map(|&field| self.types.field(field).ty)
    }

    fn member(&self, field: FieldId) -> Member {
        let types = self.types;
        let field = types.field(field);
        let has_objects = has_objects(types.gc_slots(field.ty));
        let declared = field.def.and_then(|def| types.image(def.module).field_offset(def.token));
        Member {
            storage: types.storage(field.ty),
            size: types.size_of(field.ty).into(),
            // The collector aligns objects only to a word, so more would be in vain.
            align: if has_objects { POINTER_SIZE } else { types.align_of(field.ty) }.into(),
            has_objects,
            declared_offset: declared.map(u64::from),
        }
    }

    fn demands(&self) -> Demands {
        let (pack, declared_size) = self.types.image(self.def.module).class_layout(self.def.token);
        let base = self.base.map(|(_, base)| base);
        let arranged_base = base.filter(|base| base.arrangement != Arrangement::Automatic);
        let base_size = base.map_or(0, |base| base.size.saturating_sub(POINTER_SIZE)).into();
        Demands {
            is_value_type: self.is_value_type,
            start: if base.is_some_and(|base| base.is_padded) { 0 } else { base_size },
            base_size,
            base_align: arranged_base.map_or(1, |base| base.align).into(),
            pack: if pack == 0 { DEFAULT_PACK } else { pack }.into(),
            declared_size: declared_size.into(),
        }
    }

    fn arrangement(&self, members: &[Member]) -> Arrangement {
        let flags = self.types.entry(self.ty).flags;
        if flags & flags::type_def::EXPLICIT_LAYOUT != 0 {
            return Arrangement::Explicit;
        }
        let is_asked_for = flags & flags::type_def::SEQUENTIAL_LAYOUT != 0;
        let is_possible = !members.iter().any(|member| member.has_objects)
            && self.base.is_none_or(|(_, base)| base.arrangement == Arrangement::Sequential);
        if is_asked_for && is_possible { Arrangement::Sequential } else { Arrangement::Automatic }
    }

    /// Whether the declared size may give it bytes that are in no field. C# declares one byte for
    /// every empty struct.
    fn declares_room(&self, demands: &Demands) -> bool {
        demands.declared_size > u64::from(self.fields.is_empty())
    }

    /// Precompiled code must stay right when another assembly is updated, so it does not use the
    /// gap at the end of a base class whose size that could change. The JIT has to agree with it.
    fn starts_on_a_word(&self) -> bool {
        self.types.image(self.def.module).has_native_code()
            && self.base.is_some_and(|(base, _)| self.may_change_apart(base))
    }

    fn depends_on_other_modules(&self) -> bool {
        let structs = self.field_types().filter(|&ty| self.types.storage(ty) == Storage::Struct);
        let base = self.base.map(|(base, _)| base);
        structs.chain(base).any(|part| self.may_change_apart(part))
    }

    /// Whether the layout of `part` could change while this type's module stays the same.
    fn may_change_apart(&self, part: TypeId) -> bool {
        self.types.def(part).is_none_or(|def| def.module != self.def.module)
            || self.types.layout(part).depends_on_other_modules
    }

    fn inline_array_length(&self) -> u32 {
        if !self.is_value_type {
            return 1;
        }
        let image = self.types.image(self.def.module);
        let value = image.attribute(self.def.token, "InlineArrayAttribute");
        let length = value.and_then(|blob| BlobReader::new(blob.get(2..)?, "attribute").u32().ok());
        length.unwrap_or(1).max(1)
    }

    /// Lists the references in a field that stands `repeats` times, `stride` bytes apart.
    fn add_references(
        &self,
        all: &mut Vec<GcSlot>,
        field: FieldId,
        offset: u32,
        repeats: u32,
        stride: u32,
    ) -> Result<(), TypeError> {
        let slots = self.types.gc_slots(self.types.field(field).ty);
        if all.len() + slots.len().saturating_mul(repeats as usize) > MAX_REFERENCES {
            return Err(TypeError::TooManyReferences(self.types.name(self.ty).clone()));
        }
        for slot in slots {
            let moved = |index| GcSlot { offset: offset + index * stride + slot.offset, ..*slot };
            all.extend((0..repeats).map(moved));
        }
        Ok(())
    }
}

fn has_objects(slots: &[GcSlot]) -> bool {
    slots.iter().any(|slot| !slot.is_byref)
}
