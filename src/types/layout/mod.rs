//! Sizes and field offsets, by CoreCLR's rules for 64-bit targets.

mod arrange;
mod build;
mod extents;
mod vectors;

pub(super) use build::MAX_REFERENCES;
pub(crate) use vectors::VectorUnit;

use std::cell::OnceCell;

use self::extents::Extent;
use super::{FieldId, Storage, TypeError, TypeId, Types};
use crate::metadata::{Primitive, flags};

const POINTER_SIZE: u32 = 8;

/// For a value type, of the bare value. For a class, of the object from its MethodTable pointer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// A class's is not rounded up, since a derived class may use the gap.
    pub size: u32,
    pub align: u32,
    /// The instance fields, inherited ones first.
    pub fields: Vec<FieldId>,
    /// One for each of `fields`.
    offsets: Vec<u32>,
    /// The same by rising offset, once something has asked.
    extents: OnceCell<Vec<Extent>>,
    /// By rising offset.
    pub gc_slots: Vec<GcSlot>,
    /// The one that was used, which may not be the one that the type asked for.
    arrangement: Arrangement,
    /// How many times the fields stand: more than once only in an inline array.
    repeats: u32,
    /// Whether it has one byte only because it would otherwise have none.
    is_padded: bool,
    /// See [`Types::has_custom_layout`].
    is_custom: bool,
    /// Whether a base class or a struct inside it, at any depth, is another module's.
    depends_on_other_modules: bool,
    error: Option<TypeError>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Arrangement {
    #[default]
    Automatic,
    Sequential,
    Explicit,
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
        let offsets = &self.layout(field.owner).offsets;
        match field.position.get().and_then(|position| offsets.get(position as usize)) {
            Some(&offset) => offset,
            None if self.is_value_type(field.owner) => 0,
            None => POINTER_SIZE,
        }
    }

    /// The element type and the length, if the runtime takes a struct for an array. It knows a
    /// fixed buffer only by its shape: one field, at the start, whose size divides the struct's.
    pub fn as_buffer(&self, ty: TypeId) -> Option<(TypeId, u32)> {
        use flags::type_def::{EXPLICIT_LAYOUT, SEQUENTIAL_LAYOUT};
        let layout = self.layout(ty);
        let (&[field], [0]) = (&layout.fields[..], &layout.offsets[..]) else { return None };
        let element = self.field(field).ty;
        let element_size = self.size_of(element).max(1);
        let is_fixed_buffer = self.entry(ty).flags & (SEQUENTIAL_LAYOUT | EXPLICIT_LAYOUT) != 0
            && self.is_value_type(element)
            && layout.size.is_multiple_of(element_size);
        (layout.repeats > 1 || is_fixed_buffer).then_some((element, layout.size / element_size))
    }

    /// Whether a struct, or one inside it, has bytes that belong to no field or to several, or is
    /// a vector. Its fields then do not tell all that is in it.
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
            // .NET and C do not pass these alike.
            _ if self.is_simd(ty) => false,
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
            Layout::failed(TypeError::ContainsItself(name.into()))
        };
        let cell = &self.entry(ty).layouts[self.vector_unit.get() as usize];
        let compute = || Box::new(self.build_layout(ty).unwrap_or_else(Layout::failed));
        self.nested_once::<Box<Layout>>(cell, compute, || Box::new(cyclic()))
    }
}
