//! The members of the core library that are more than their IL.
//!
//! One table names them, for the built-in core library and an installed one alike. A row leads to a
//! replacement body in [`bodies`], which every engine and the inliner get free, or to an expansion
//! that an engine makes at the call, or to both. An engine that has no expansion makes the call.
//!
//! What the table leaves out may still have IL that must not be believed: see [`placeholder`].

pub(super) mod bodies;
mod placeholders;

pub(crate) use placeholders::{Placeholder, is_marked, placeholder};

use super::Relation;
use crate::types::{FieldId, MethodId, TypeId, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intrinsic {
    // Unsafe.
    Reinterpret,
    AddElements,
    SubtractElements,
    AddBytes,
    SubtractBytes,
    ByteOffset,
    SizeOf,
    CompareAddresses(Relation),
    NullRef,
    IsNullRef,
    Read,
    Write,
    Copy,
    CopyBlock,
    InitBlock,
    SkipInit,
    Unbox,

    // RuntimeHelpers and MemoryMarshal.
    HasReferences,
    IsBitwiseEquatable,
    EnumEquals,
    EnumCompareTo,
    MethodTable,
    ArrayData,

    // Arrays, strings and spans.
    /// These three are `GetLength`, `GetLowerBound` and `GetUpperBound`.
    DimensionLength,
    LowerBound,
    UpperBound,
    StringLength,
    StringChar,
    SpanLength,
    SpanItem,

    // Numbers.
    Function(Function),
    Log2,
    MultiplyAdd,
    IsLittleEndian,
    HasFlag,

    // Threads.
    VolatileRead,
    VolatileWrite,
    Atomic(Atomic),
    /// Unlike [`Atomic::Add`], these give the new value.
    AtomicSum,
    AtomicStep(i8),
    Barrier(Barrier),

    // Types and their comparers.
    TypeFromHandle,
    CompareTypes(Relation),
    IsValueType,
    IsEnum,
    IsPrimitive,
    DefaultComparer,
    /// What the default comparer leaves to this method of the element type.
    ComparerCall(&'static str),

    /// `IsSupported` of an instruction set, or `IsHardwareAccelerated`. The answer is no.
    HasHardware,
}

/// A function of one number that processors have an instruction for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Function {
    Sqrt,
    Abs,
    Floor,
    Ceiling,
    Truncate,
    /// To the nearest whole number, and from halfway to the even one.
    Round,
    /// These three count the bits of an integer, and give one as wide.
    PopCount,
    LeadingZeroCount,
    TrailingZeroCount,
}

/// Each changes an integer in memory in one indivisible step, and gives what was there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Atomic {
    Exchange,
    Add,
    CompareExchange,
}

/// Which earlier accesses must be complete before later ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Barrier {
    Full,
    /// Earlier loads, before any later access.
    Read,
    /// Any earlier access, before later stores.
    Write,
}

const COMPILER_SERVICES: &str = "System.Runtime.CompilerServices";

/// The table. A row stands for every overload, so those who act on it check the signature.
fn look_up(namespace: &str, class: &str, member: &str) -> Option<Intrinsic> {
    use self::{Atomic as A, Barrier as B, Function as F};
    use Intrinsic::*;
    Some(match (namespace, class) {
        (COMPILER_SERVICES, "Unsafe") => match member {
            "As" | "AsRef" | "AsPointer" => Reinterpret,
            "Add" => AddElements,
            "Subtract" => SubtractElements,
            "AddByteOffset" => AddBytes,
            "SubtractByteOffset" => SubtractBytes,
            "ByteOffset" => ByteOffset,
            "SizeOf" => SizeOf,
            "AreSame" => CompareAddresses(Relation::Eq),
            "IsAddressLessThan" => CompareAddresses(Relation::Lt),
            "IsAddressGreaterThan" => CompareAddresses(Relation::Gt),
            "NullRef" => NullRef,
            "IsNullRef" => IsNullRef,
            "ReadUnaligned" => Read,
            "WriteUnaligned" => Write,
            "Copy" => Copy,
            "CopyBlock" | "CopyBlockUnaligned" => CopyBlock,
            "InitBlock" | "InitBlockUnaligned" => InitBlock,
            "SkipInit" => SkipInit,
            "Unbox" => Unbox,
            _ => return None,
        },
        (COMPILER_SERVICES, "RuntimeHelpers") => match member {
            "IsReferenceOrContainsReferences" => HasReferences,
            "IsBitwiseEquatable" => IsBitwiseEquatable,
            "EnumEquals" => EnumEquals,
            "EnumCompareTo" => EnumCompareTo,
            "GetMethodTable" => MethodTable,
            _ => return None,
        },
        ("System.Threading", "Volatile") => match member {
            "Read" => VolatileRead,
            "Write" => VolatileWrite,
            "ReadBarrier" => Barrier(B::Read),
            "WriteBarrier" => Barrier(B::Write),
            _ => return None,
        },
        ("System.Threading", "Interlocked") => match member {
            "Exchange" => Atomic(A::Exchange),
            "CompareExchange" => Atomic(A::CompareExchange),
            "ExchangeAdd" => Atomic(A::Add),
            "Add" => AtomicSum,
            "Increment" => AtomicStep(1),
            "Decrement" => AtomicStep(-1),
            "MemoryBarrier" => Barrier(B::Full),
            _ => return None,
        },
        ("System", "Math" | "MathF") => match member {
            "Sqrt" => Function(F::Sqrt),
            "Abs" => Function(F::Abs),
            "Floor" => Function(F::Floor),
            "Ceiling" => Function(F::Ceiling),
            "Truncate" => Function(F::Truncate),
            "Round" => Function(F::Round),
            _ => return None,
        },
        ("System.Numerics", "BitOperations") => match member {
            "PopCount" => Function(F::PopCount),
            "LeadingZeroCount" => Function(F::LeadingZeroCount),
            "TrailingZeroCount" => Function(F::TrailingZeroCount),
            "Log2" => Log2,
            _ => return None,
        },
        ("System", "Type") => match member {
            "GetTypeFromHandle" => TypeFromHandle,
            "op_Equality" => CompareTypes(Relation::Eq),
            "op_Inequality" => CompareTypes(Relation::Ne),
            "get_IsValueType" => IsValueType,
            "get_IsEnum" => IsEnum,
            "get_IsPrimitive" => IsPrimitive,
            _ => return None,
        },
        ("System.Collections.Generic", "EqualityComparer`1" | "Comparer`1") => match member {
            "get_Default" => DefaultComparer,
            "Equals" => ComparerCall("Equals"),
            "GetHashCode" => ComparerCall("GetHashCode"),
            "Compare" => ComparerCall("CompareTo"),
            _ => return None,
        },
        ("System", _) => match (class, member) {
            ("String", "get_Length" | "_stringLength") => StringLength,
            ("Array", "GetLength") => DimensionLength,
            ("Array", "GetLowerBound") => LowerBound,
            ("Array", "GetUpperBound") => UpperBound,
            ("String", "get_Chars") => StringChar,
            ("Span`1" | "ReadOnlySpan`1", "get_Length") => SpanLength,
            ("Span`1" | "ReadOnlySpan`1", "get_Item") => SpanItem,
            ("Single" | "Double", "MultiplyAddEstimate") => MultiplyAdd,
            ("BitConverter", "IsLittleEndian") => IsLittleEndian,
            ("Enum", "HasFlag") => HasFlag,
            _ => return None,
        },
        ("System.Runtime.InteropServices", "MemoryMarshal")
            if member == "GetArrayDataReference" =>
        {
            ArrayData
        }
        _ if member == "get_IsHardwareAccelerated" && is_vector_class(namespace, class) => {
            HasHardware
        }
        _ => return None,
    })
}

impl Intrinsic {
    pub fn of(types: &Types, method: MethodId) -> Option<Intrinsic> {
        let method = types.method(method);
        let (namespace, class) = types.core_name(method.owner)?;
        if method.is_unresolved() {
            return None;
        }
        // `Vector128<T>.IsSupported` asks about `T`, and has real IL.
        if &*method.name == "get_IsSupported" && is_instruction_set(types, method.owner) {
            return Some(Intrinsic::HasHardware);
        }
        look_up(namespace, class, &method.name)
    }

    pub fn of_field(types: &Types, field: FieldId) -> Option<Intrinsic> {
        let field = types.field(field);
        let (namespace, class) = types.core_name(field.owner)?;
        look_up(namespace, class, &field.name)
    }
}

/// Whether RyuJIT keeps values of this type in vector registers, or it is a class of their methods.
pub(crate) fn is_vector(types: &Types, ty: TypeId) -> bool {
    types.core_name(ty).is_some_and(|(namespace, class)| is_vector_class(namespace, class))
}

fn is_vector_class(namespace: &str, class: &str) -> bool {
    match namespace {
        "System.Runtime.Intrinsics" => class.starts_with("Vector"),
        "System.Numerics" => {
            class.starts_with("Vector") || matches!(class, "Matrix4x4" | "Plane" | "Quaternion")
        }
        _ => false,
    }
}

/// Whether it is a class such as `Sse2`, `Sse2.X64` or `AdvSimd`.
pub(crate) fn is_instruction_set(types: &Types, ty: TypeId) -> bool {
    let Some(def) = types.def(ty).filter(|def| def.module == types.core_module()) else {
        return false;
    };
    let image = types.image(def.module);
    // They nest at most two deep, as `Avx10v1.V512.X64` does.
    let mut outward =
        std::iter::successors(Some(def.token), |&ty| image.enclosing_type(ty)).take(3);
    outward.any(|ty| image.type_def(ty).namespace.starts_with("System.Runtime.Intrinsics."))
}
