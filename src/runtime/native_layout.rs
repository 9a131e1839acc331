//! A type as C would see it once marshalled, for `Marshal.SizeOf` and `OffsetOf`.

use crate::metadata::{BlobReader, Primitive, flags};
use crate::types::{FieldId, Storage, TypeId, Types};

/// The types that `marshal(...)` names (ECMA-335 II.23.4).
pub(super) mod native {
    pub const I1: u8 = 0x03;
    pub const U1: u8 = 0x04;
    pub const I2: u8 = 0x05;
    pub const U2: u8 = 0x06;
    pub const LPSTR: u8 = 0x14;
    pub const LPWSTR: u8 = 0x15;
    pub const BYVALTSTR: u8 = 0x17;
    pub const BYVALARRAY: u8 = 0x1E;
    pub const LPUTF8STR: u8 = 0x30;
}

const UNICODE_CLASS: u32 = 0x1_0000;
const STRING_FORMAT_MASK: u32 = 0x3_0000;
/// A class may hold itself, and its fields are laid out in place.
const MAX_DEPTH: u32 = 16;

#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub size: u32,
    align: u32,
}

impl Extent {
    fn scalar(size: u32) -> Extent {
        Extent { size, align: size }
    }

    fn times(self, count: u32) -> Option<Extent> {
        Some(Extent { size: self.size.checked_mul(count)?, ..self })
    }
}

pub(super) struct NativeLayout {
    pub extent: Extent,
    pub offsets: Vec<(FieldId, u32)>,
}

/// `None` if the type has automatic layout, or a field that cannot be marshalled.
pub(super) fn native_layout(types: &Types, ty: TypeId) -> Option<NativeLayout> {
    lay_out(types, ty, 0)
}

fn lay_out(types: &Types, ty: TypeId, depth: u32) -> Option<NativeLayout> {
    let def = types.def(ty).filter(|_| depth < MAX_DEPTH && types.check_layout(ty).is_ok())?;
    let image = types.image(def.module);
    let type_flags = image.type_def(def.token).flags;
    let is_explicit = type_flags & flags::type_def::EXPLICIT_LAYOUT != 0;
    if !is_explicit && type_flags & flags::type_def::SEQUENTIAL_LAYOUT == 0 {
        return None;
    }
    let is_unicode = type_flags & STRING_FORMAT_MASK == UNICODE_CLASS;
    let (pack, least_size) = image.class_layout(def.token);
    let mut layout = match types
        .parent(ty)
        .filter(|&parent| parent != types.object() && !types.is_value_type(ty))
    {
        Some(parent) => lay_out(types, parent, depth + 1)?,
        None => NativeLayout { extent: Extent { size: 0, align: 1 }, offsets: Vec::new() },
    };
    let inherited = layout.extent.size;
    let Extent { mut size, mut align } = layout.extent;
    for id in types.fields(ty).filter(|&id| !types.field(id).is_static()) {
        let field = types.field(id);
        let token = field.def?.token;
        let extent = field_extent(
            types,
            field.ty,
            image.marshalling(token).unwrap_or_default(),
            is_unicode,
            depth,
        )?;
        let field_align = if pack == 0 { extent.align } else { extent.align.min(pack) };
        let offset = if is_explicit {
            inherited.checked_add(image.field_offset(token)?)?
        } else {
            size.checked_next_multiple_of(field_align)?
        };
        layout.offsets.push((id, offset));
        size = size.max(offset.checked_add(extent.size)?);
        align = align.max(field_align);
    }
    if let Some(blob) = image.attribute(def.token, "InlineArrayAttribute") {
        size = size.checked_mul(BlobReader::new(blob.get(2..)?, "an attribute").u32().ok()?)?;
    }
    // A size that is given is not rounded up.
    size = match least_size {
        0 => size.max(1).checked_next_multiple_of(align)?,
        _ => size.max(inherited.checked_add(least_size)?),
    };
    layout.extent = Extent { size, align };
    Some(layout)
}

/// `marshalling` is the blob of the field's `marshal(...)`, or empty.
fn field_extent(
    types: &Types,
    ty: TypeId,
    marshalling: &[u8],
    is_unicode: bool,
    depth: u32,
) -> Option<Extent> {
    let character = Extent::scalar(if is_unicode { 2 } else { 1 });
    let mut reader = BlobReader::new(marshalling, "a marshalling descriptor");
    match (types.as_primitive(ty), reader.u8().ok()) {
        (Some(Primitive::Boolean | Primitive::Char), Some(native::I1 | native::U1)) => {
            Some(Extent::scalar(1))
        }
        (Some(Primitive::Char), Some(native::I2 | native::U2)) => Some(Extent::scalar(2)),
        (Some(Primitive::Boolean), _) => Some(Extent::scalar(4)),
        (Some(Primitive::Char), _) => Some(character),
        (Some(Primitive::String), Some(native::BYVALTSTR)) => {
            character.times(reader.compressed().ok()?)
        }
        (_, Some(native::BYVALARRAY)) => {
            let count = reader.compressed().ok()?;
            field_extent(types, types.element(ty)?, reader.rest(), is_unicode, depth + 1)?
                .times(count)
        }
        (Some(Primitive::String), _) => Some(Extent::scalar(8)),
        _ if types.is_delegate(ty) => Some(Extent::scalar(8)),
        _ if matches!(types.storage(ty), Storage::Struct | Storage::Ref) => {
            Some(lay_out(types, ty, depth + 1)?.extent)
        }
        _ => types.storage(ty).size().map(Extent::scalar),
    }
}
