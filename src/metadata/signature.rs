//! Signatures as trees of tokens (ECMA-335 II.23.2), and their decoding.

use super::schema::TYPE_DEF_OR_REF;
use super::{BlobReader, MetadataError, Result, Token};

/// How deeply the types in one signature may nest.
pub(crate) const MAX_SIGNATURE_DEPTH: usize = 128;

/// The types that a signature names with one byte, which is the discriminant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Primitive {
    Void = 0x01,
    Boolean = 0x02,
    Char = 0x03,
    SByte = 0x04,
    Byte = 0x05,
    Int16 = 0x06,
    UInt16 = 0x07,
    Int32 = 0x08,
    UInt32 = 0x09,
    Int64 = 0x0A,
    UInt64 = 0x0B,
    Single = 0x0C,
    Double = 0x0D,
    String = 0x0E,
    TypedReference = 0x16,
    IntPtr = 0x18,
    UIntPtr = 0x19,
    Object = 0x1C,
}

impl Primitive {
    /// Each primitive with its name in the `System` namespace and its IL keyword.
    const NAMES: [(Primitive, &str, &str); 18] = [
        (Self::Void, "Void", "void"),
        (Self::Boolean, "Boolean", "bool"),
        (Self::Char, "Char", "char"),
        (Self::SByte, "SByte", "int8"),
        (Self::Byte, "Byte", "uint8"),
        (Self::Int16, "Int16", "int16"),
        (Self::UInt16, "UInt16", "uint16"),
        (Self::Int32, "Int32", "int32"),
        (Self::UInt32, "UInt32", "uint32"),
        (Self::Int64, "Int64", "int64"),
        (Self::UInt64, "UInt64", "uint64"),
        (Self::Single, "Single", "float32"),
        (Self::Double, "Double", "float64"),
        (Self::String, "String", "string"),
        (Self::TypedReference, "TypedReference", "typedref"),
        (Self::IntPtr, "IntPtr", "native int"),
        (Self::UIntPtr, "UIntPtr", "native uint"),
        (Self::Object, "Object", "object"),
    ];

    pub fn from_element_type(code: u8) -> Option<Primitive> {
        Self::NAMES.iter().map(|names| names.0).find(|&primitive| primitive as u8 == code)
    }

    pub fn from_system_name(name: &str) -> Option<Primitive> {
        Self::NAMES.iter().find(|names| names.1 == name).map(|names| names.0)
    }

    pub fn system_name(self) -> &'static str {
        Self::NAMES.iter().find(|names| names.0 == self).map_or("", |names| names.1)
    }

    pub fn il_keyword(self) -> &'static str {
        Self::NAMES.iter().find(|names| names.0 == self).map_or("", |names| names.2)
    }
}

/// The element types that are not primitives, and the bytes that begin each kind of signature.
pub(crate) mod element {
    pub const POINTER: u8 = 0x0F;
    pub const BY_REF: u8 = 0x10;
    pub const VALUE_TYPE: u8 = 0x11;
    pub const CLASS: u8 = 0x12;
    pub const TYPE_PARAM: u8 = 0x13;
    pub const ARRAY: u8 = 0x14;
    pub const GENERIC_INSTANCE: u8 = 0x15;
    pub const FUNCTION_POINTER: u8 = 0x1B;
    pub const VECTOR: u8 = 0x1D;
    pub const METHOD_PARAM: u8 = 0x1E;
    pub const REQUIRED_MODIFIER: u8 = 0x1F;
    pub const OPTIONAL_MODIFIER: u8 = 0x20;
    pub const SENTINEL: u8 = 0x41;
    pub const PINNED: u8 = 0x45;

    pub const FIELD_SIG: u8 = 0x06;
    pub const LOCALS_SIG: u8 = 0x07;
    pub const TYPE_ARGUMENTS_SIG: u8 = 0x0A;
    pub const GENERIC: u8 = 0x10;
    pub const HAS_THIS: u8 = 0x20;
    pub const EXPLICIT_THIS: u8 = 0x40;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TypeSig {
    Primitive(Primitive),
    /// A class or value type; a generic instance if `arguments` is not empty.
    Named {
        token: Token,
        is_value_type: bool,
        arguments: Vec<TypeSig>,
    },
    /// `T[]`
    Vector(Box<TypeSig>),
    /// `T[,]`, or an array of rank one with bounds.
    Array {
        element: Box<TypeSig>,
        rank: u32,
        sizes: Vec<u32>,
        lower_bounds: Vec<i32>,
    },
    Pointer(Box<TypeSig>),
    ByRef(Box<TypeSig>),
    FunctionPointer(Box<MethodSig>),
    /// `!n`
    TypeParam(u32),
    /// `!!n`
    MethodParam(u32),
    Modified {
        required: bool,
        modifier: Token,
        inner: Box<TypeSig>,
    },
    Pinned(Box<TypeSig>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum CallingConvention {
    #[default]
    Managed = 0,
    Cdecl = 1,
    Stdcall = 2,
    Thiscall = 3,
    Fastcall = 4,
    Vararg = 5,
    Unmanaged = 9,
}

impl CallingConvention {
    pub fn is_unmanaged(self) -> bool {
        !matches!(self, Self::Managed | Self::Vararg)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MethodSig {
    pub has_this: bool,
    pub explicit_this: bool,
    pub convention: CallingConvention,
    pub generic_arity: u32,
    pub result: TypeSig,
    pub params: Vec<TypeSig>,
    /// At a vararg call site, the index of the first extra argument.
    pub sentinel: Option<usize>,
}

impl MethodSig {
    pub fn decode(blob: &[u8]) -> Result<MethodSig> {
        Decoder::new(blob).method()
    }
}

impl TypeSig {
    pub fn decode(blob: &[u8]) -> Result<TypeSig> {
        Decoder::new(blob).ty()
    }

    pub fn is_field_sig(blob: &[u8]) -> bool {
        blob.first() == Some(&element::FIELD_SIG)
    }

    pub fn decode_field(blob: &[u8]) -> Result<TypeSig> {
        Decoder::after(element::FIELD_SIG, blob)?.ty()
    }

    pub fn decode_locals(blob: &[u8]) -> Result<Vec<TypeSig>> {
        Decoder::after(element::LOCALS_SIG, blob)?.counted(Decoder::ty)
    }

    pub fn decode_type_arguments(blob: &[u8]) -> Result<Vec<TypeSig>> {
        Decoder::after(element::TYPE_ARGUMENTS_SIG, blob)?.counted(Decoder::ty)
    }

    pub fn is_pinned(&self) -> bool {
        match self {
            TypeSig::Modified { inner, .. } => inner.is_pinned(),
            other => matches!(other, TypeSig::Pinned(_)),
        }
    }
}

const MALFORMED: MetadataError = MetadataError::Malformed("signature");

struct Decoder<'a> {
    reader: BlobReader<'a>,
    depth: usize,
}

impl<'a> Decoder<'a> {
    fn new(blob: &'a [u8]) -> Self {
        Self { reader: BlobReader::new(blob, "signature"), depth: 0 }
    }

    fn after(lead: u8, blob: &'a [u8]) -> Result<Self> {
        blob.strip_prefix(&[lead]).map(Self::new).ok_or(MALFORMED)
    }

    fn counted<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.reader.compressed()?).map(|_| item(self)).collect()
    }

    fn token(&mut self) -> Result<Token> {
        Ok(TYPE_DEF_OR_REF.decode(self.reader.compressed()?))
    }

    fn method(&mut self) -> Result<MethodSig> {
        use CallingConvention::*;
        let lead = self.reader.u8()?;
        let convention = [Managed, Cdecl, Stdcall, Thiscall, Fastcall, Vararg, Unmanaged]
            .into_iter()
            .find(|&convention| convention as u8 == lead & 0x0F)
            .ok_or(MALFORMED)?;
        let generic_arity =
            if lead & element::GENERIC != 0 { self.reader.compressed()? } else { 0 };
        let count = self.reader.compressed()? as usize;
        let result = self.ty()?;
        let (mut params, mut sentinel) = (Vec::with_capacity(count.min(16)), None);
        for index in 0..count {
            if self.reader.peek() == Some(element::SENTINEL) {
                self.reader.u8()?;
                sentinel = Some(index);
            }
            params.push(self.ty()?);
        }
        Ok(MethodSig {
            has_this: lead & element::HAS_THIS != 0,
            explicit_this: lead & element::EXPLICIT_THIS != 0,
            convention,
            generic_arity,
            result,
            params,
            sentinel,
        })
    }

    fn ty(&mut self) -> Result<TypeSig> {
        if self.depth == MAX_SIGNATURE_DEPTH {
            return Err(MetadataError::Malformed("signature: its types nest too deeply"));
        }
        self.depth += 1;
        let ty = self.ty_at_any_depth();
        self.depth -= 1;
        ty
    }

    fn inner(&mut self) -> Result<Box<TypeSig>> {
        self.ty().map(Box::new)
    }

    fn ty_at_any_depth(&mut self) -> Result<TypeSig> {
        use element::*;
        Ok(match self.reader.u8()? {
            POINTER => TypeSig::Pointer(self.inner()?),
            BY_REF => TypeSig::ByRef(self.inner()?),
            VECTOR => TypeSig::Vector(self.inner()?),
            PINNED => TypeSig::Pinned(self.inner()?),
            TYPE_PARAM => TypeSig::TypeParam(self.reader.compressed()?),
            METHOD_PARAM => TypeSig::MethodParam(self.reader.compressed()?),
            FUNCTION_POINTER => TypeSig::FunctionPointer(Box::new(self.method()?)),
            code @ (VALUE_TYPE | CLASS) => TypeSig::Named {
                is_value_type: code == VALUE_TYPE,
                token: self.token()?,
                arguments: Vec::new(),
            },
            GENERIC_INSTANCE => TypeSig::Named {
                is_value_type: self.reader.u8()? == VALUE_TYPE,
                token: self.token()?,
                arguments: self.counted(Self::ty)?,
            },
            ARRAY => TypeSig::Array {
                element: self.inner()?,
                rank: self.reader.compressed()?,
                sizes: self.counted(|decoder| decoder.reader.compressed())?,
                lower_bounds: self.counted(|decoder| decoder.reader.compressed_signed())?,
            },
            code @ (REQUIRED_MODIFIER | OPTIONAL_MODIFIER) => TypeSig::Modified {
                required: code == REQUIRED_MODIFIER,
                modifier: self.token()?,
                inner: self.inner()?,
            },
            code => TypeSig::Primitive(Primitive::from_element_type(code).ok_or(MALFORMED)?),
        })
    }
}
