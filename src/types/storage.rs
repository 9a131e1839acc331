//! How a value of each type is held in memory.

use super::{TypeId, TypeKind, Types};
use crate::metadata::{Primitive, TypeSig, flags};

/// Enums take their underlying type's storage; `bool` is `U8`, `char` is `U16`, and unmanaged
/// pointers are `NativeUInt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Storage {
    Void,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    NativeInt,
    NativeUInt,
    F32,
    F64,
    Ref,
    ByRef,
    Struct,
}

impl Storage {
    /// In bytes. `None` for a struct, whose size is in its layout.
    pub fn size(self) -> Option<u32> {
        use Storage::*;
        match self {
            Void => Some(0),
            I8 | U8 => Some(1),
            I16 | U16 => Some(2),
            I32 | U32 | F32 => Some(4),
            I64 | U64 | NativeInt | NativeUInt | F64 | Ref | ByRef => Some(8),
            Struct => None,
        }
    }

    /// The values that an integer of this size and signedness can hold.
    pub fn range(self) -> std::ops::RangeInclusive<i128> {
        let count = 1i128 << (8 * self.size().unwrap_or(0));
        if self.is_unsigned() { 0..=count - 1 } else { -count / 2..=count / 2 - 1 }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Storage::F32 | Storage::F64)
    }

    pub fn is_unsigned(self) -> bool {
        use Storage::*;
        matches!(self, U8 | U16 | U32 | U64 | NativeUInt)
    }

    pub fn of(primitive: Primitive) -> Storage {
        use Primitive::*;
        match primitive {
            Void => Storage::Void,
            SByte => Storage::I8,
            Boolean | Byte => Storage::U8,
            Int16 => Storage::I16,
            Char | UInt16 => Storage::U16,
            Int32 => Storage::I32,
            UInt32 => Storage::U32,
            Int64 => Storage::I64,
            UInt64 => Storage::U64,
            IntPtr => Storage::NativeInt,
            UIntPtr => Storage::NativeUInt,
            Single => Storage::F32,
            Double => Storage::F64,
            String | Object => Storage::Ref,
            TypedReference => Storage::Struct,
        }
    }
}

impl Types {
    pub fn storage(&self, ty: TypeId) -> Storage {
        *self.entry(ty).storage.get_or_init(|| match *self.kind(ty) {
            TypeKind::Named { .. } => self.storage_of_named(ty),
            TypeKind::Vector(_) | TypeKind::Array { .. } => Storage::Ref,
            TypeKind::Pointer(_) | TypeKind::FunctionPointer => Storage::NativeUInt,
            TypeKind::ByRef(_) => Storage::ByRef,
            TypeKind::Unresolved { is_value_type: false, .. } => Storage::Ref,
            TypeKind::Unresolved { .. } | TypeKind::Param { .. } | TypeKind::Invalid(_) => {
                Storage::Struct
            }
        })
    }

    fn storage_of_named(&self, ty: TypeId) -> Storage {
        if let Some(primitive) = self.as_primitive(ty) {
            return Storage::of(primitive);
        }
        match self.parent(ty).and_then(|parent| self.core_name(parent)) {
            Some(("System", "Enum")) => self.underlying(ty).map_or(Storage::Struct, Storage::of),
            Some(("System", "ValueType")) if !self.is_system(ty, "Enum") => Storage::Struct,
            _ => Storage::Ref,
        }
    }

    /// The primitive that a primitive or an enum is held as.
    pub fn underlying(&self, ty: TypeId) -> Option<Primitive> {
        if !self.is_enum(ty) {
            return self.as_primitive(ty);
        }
        let def = self.def(ty)?;
        let image = self.image(def.module);
        let mut fields = image.fields_of(def.token).map(|field| image.field(field));
        let value = fields.find(|field| field.flags & flags::field::STATIC == 0)?;
        let signature = TypeSig::decode_field(value.signature).ok()?;
        self.as_primitive(self.resolve_sig(&signature, self.type_context(ty)))
    }
}
