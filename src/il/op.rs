//! Instructions as the importer and the interpreter see them: short and long forms merged, tokens
//! resolved, and branch targets turned into instruction numbers.

use crate::types::{Def, FieldId, MethodId, Signature, Storage, TypeId};

/// An index into [`super::Body::instructions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct InstrId(pub u32);

impl InstrId {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn next(self) -> InstrId {
        InstrId(self.0 + 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Var {
    Arg(u16),
    Local(u16),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Op {
    Nop,
    Break,
    Load(Var),
    Store(Var),
    AddressOf(Var),
    Int32(i32),
    Int64(i64),
    Float32(f32),
    Float64(f64),
    Null,
    /// The token points into the module's `#US` heap.
    String(Def),
    Dup,
    Pop,

    Binary(BinaryOp),
    Negate,
    Not,
    Compare(Condition),
    Convert(Conversion),
    CheckFinite,

    Branch(InstrId),
    /// `brtrue` if the flag is set, else `brfalse`.
    BranchIf(bool, InstrId),
    BranchCompare(Condition, InstrId),
    Switch(Box<[InstrId]>),
    Leave(InstrId),
    Return,
    Throw,
    Rethrow,
    EndFinally,
    EndFilter,

    Call(Call),
    CallIndirect(Box<Signature>),
    NewObject(MethodId),
    Jmp(MethodId),
    FunctionPointer(MethodId),
    VirtualFunctionPointer(MethodId),

    /// `ldind.*` and `ldobj`.
    LoadIndirect(TypeId),
    /// `stind.*` and `stobj`.
    StoreIndirect(TypeId),
    InitObject(TypeId),
    CopyObject(TypeId),
    CopyBlock,
    InitBlock,
    LocalAlloc,
    SizeOf(TypeId),

    /// These three may name a static field; the receiver is then popped and ignored.
    LoadField(FieldId),
    StoreField(FieldId),
    FieldAddress(FieldId),
    LoadStatic(FieldId),
    StoreStatic(FieldId),
    StaticAddress(FieldId),

    /// Each holds the element type; `object` for the `.ref` forms.
    NewArray(TypeId),
    LoadElement(TypeId),
    StoreElement(TypeId),
    ElementAddress(TypeId),
    Length,

    Box(TypeId),
    Unbox(TypeId),
    UnboxAny(TypeId),
    Cast(TypeId),
    IsInstance(TypeId),

    Token(Handle),
    MakeTypedRef(TypeId),
    TypedRefValue(TypeId),
    TypedRefType,
    ArgList,

    /// Only in synthetic bodies: the same eight bytes, taken as this type.
    Reinterpret(TypeId),
    /// Only in synthetic bodies: pops an int32 length and under it an int32 index, and throws
    /// IndexOutOfRangeException unless the index is in range.
    CheckBounds,

    /// Wrong for this reason, which is an error only if the instruction can be reached.
    Invalid(Box<super::Flaw>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Call {
    pub method: MethodId,
    /// `callvirt`, whether or not the method is virtual.
    pub is_virtual: bool,
    /// The types after the `...` at a vararg call site.
    pub extra_arguments: Box<[TypeId]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Handle {
    Type(TypeId),
    Method(MethodId),
    Field(FieldId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    DivUnsigned,
    Rem,
    RemUnsigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    AddChecked { unsigned: bool },
    SubChecked { unsigned: bool },
    MulChecked { unsigned: bool },
}

impl BinaryOp {
    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightUnsigned)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Relation {
    Eq,
    Ne,
    Lt,
    Le,
    Ge,
    Gt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Condition {
    pub relation: Relation,
    /// For floats: also true if either is NaN.
    pub unsigned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Conversion {
    /// `conv.r.un` has `F64`.
    pub to: Storage,
    pub checked: bool,
    /// The `.un` suffix.
    pub from_unsigned: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Prefixes {
    pub tail: bool,
    pub volatile: bool,
    pub unaligned: bool,
    pub readonly: bool,
    /// `no.`, which only permits leaving checks out.
    pub no_checks: bool,
    pub constrained: Option<TypeId>,
}

impl Op {
    pub fn call(method: MethodId) -> Op {
        Op::Call(Call { method, is_virtual: false, extra_arguments: Box::default() })
    }

    pub fn call_virtual(method: MethodId) -> Op {
        Op::Call(Call { method, is_virtual: true, extra_arguments: Box::default() })
    }

    /// Where it may branch to.
    pub fn targets(&self) -> &[InstrId] {
        match self {
            Op::Branch(target)
            | Op::BranchIf(_, target)
            | Op::BranchCompare(_, target)
            | Op::Leave(target) => std::slice::from_ref(target),
            Op::Switch(targets) => targets,
            _ => &[],
        }
    }

    pub(super) fn targets_mut(&mut self) -> &mut [InstrId] {
        match self {
            Op::Branch(target)
            | Op::BranchIf(_, target)
            | Op::BranchCompare(_, target)
            | Op::Leave(target) => std::slice::from_mut(target),
            Op::Switch(targets) => targets,
            _ => &mut [],
        }
    }

    /// Whether the next instruction may run after it.
    pub fn falls_through(&self) -> bool {
        use Op::*;
        !matches!(
            self,
            Branch(_)
                | Leave(_)
                | Return
                | Throw
                | Rethrow
                | EndFinally
                | EndFilter
                | Jmp(_)
                | Invalid(_)
        )
    }

    /// The method that it calls or takes the address of.
    pub fn method(&self) -> Option<MethodId> {
        match *self {
            Op::Call(Call { method, .. })
            | Op::NewObject(method)
            | Op::Jmp(method)
            | Op::FunctionPointer(method)
            | Op::VirtualFunctionPointer(method) => Some(method),
            _ => None,
        }
    }

    pub fn type_operand(&self) -> Option<TypeId> {
        match *self {
            Op::LoadIndirect(ty)
            | Op::StoreIndirect(ty)
            | Op::InitObject(ty)
            | Op::CopyObject(ty)
            | Op::SizeOf(ty)
            | Op::NewArray(ty)
            | Op::LoadElement(ty)
            | Op::StoreElement(ty)
            | Op::ElementAddress(ty)
            | Op::Box(ty)
            | Op::Unbox(ty)
            | Op::UnboxAny(ty)
            | Op::Cast(ty)
            | Op::IsInstance(ty)
            | Op::Token(Handle::Type(ty))
            | Op::MakeTypedRef(ty)
            | Op::TypedRefValue(ty) => Some(ty),
            _ => None,
        }
    }

    pub fn field(&self) -> Option<FieldId> {
        match *self {
            Op::LoadField(field)
            | Op::StoreField(field)
            | Op::FieldAddress(field)
            | Op::LoadStatic(field)
            | Op::StoreStatic(field)
            | Op::StaticAddress(field) => Some(field),
            _ => None,
        }
    }
}
