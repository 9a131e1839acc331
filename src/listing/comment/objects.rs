//! Objects and types: handles, strings, statics, fields, allocation, barriers and casts.

use super::Name;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ObjectNote {
    Handle {
        kind: HandleKind,
        name: Name,
    },
    String {
        text: Name,
    },
    Static {
        field: Name,
    },
    /// A read or a write of it.
    StaticData {
        field: Name,
    },
    ThreadStatic {
        field: Name,
    },
    Thread(super::ThreadNote),
    InitCheck {
        class: Name,
        before_field_init: bool,
    },
    InitCall {
        class: Name,
    },
    /// `in_object` is false for a field of a value type.
    Field {
        field: Name,
        offset: i32,
        in_object: bool,
    },
    /// The ordering of a `volatile.` access, by the access itself or by a barrier.
    Fence {
        after_load: bool,
    },
    UnknownField {
        field: Name,
    },
    Length {
        of_string: bool,
    },
    Element {
        size: u32,
    },
    BoxedValue {
        ty: Name,
    },
    NewObject {
        class: Name,
        bytes: Option<u32>,
    },
    NewArray {
        array: Name,
    },
    Box {
        ty: Name,
    },
    Barrier {
        checked: bool,
    },
    BarrierSlot,
    BarrierValue,
    BulkBarrier {
        ty: Name,
    },
    NoBarrier {
        because: &'static str,
    },
    ArrayStore,
    ElementAddress {
        element: Name,
    },
    Cast {
        ty: Name,
        throws: bool,
    },
    ExactCast {
        ty: Name,
        step: ExactCastStep,
    },
    Unbox {
        ty: Name,
    },
    UnboxInLine {
        ty: Name,
        step: UnboxStep,
    },
    TypedRefValue {
        ty: Name,
    },
    Conversion(ConversionStep),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HandleKind {
    Type,
    TypeObject,
    Method,
    Field,
    EntryPoint,
    VarargCookie,
}

/// Parts of numeric conversions whose x64 instructions do not speak for themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ConversionStep {
    Truncate,
    UpperHalf,
    SaturateHigh,
    SaturateLow,
    Halve,
    Double,
    Index,
    Dividend,
    RoundDown,
    RoundUp,
    RoundTowardZero,
    RoundToNearest,
}

/// Parts of a cast or a type test that needs no helper, because nothing derives from the type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExactCastStep {
    Null,
    Compare { throws: bool },
    GiveNull,
    Throw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnboxStep {
    Compare,
    OtherType,
}
