//! Nodes, their operators and their types.

use smallvec::SmallVec;

use super::LocalId;
pub(in crate::jit) use crate::il::intrinsics::Function;
use crate::il::intrinsics::{Atomic, Barrier};
use crate::il::{Condition, Relation, StackType};
use crate::listing::{InlineeId, NodeId};
use crate::metadata::Primitive;
use crate::target::{Helper, Symbol};
use crate::types::{FieldId, MethodId, Storage, TypeId, Types};

#[derive(Clone, Debug)]
pub(in crate::jit) struct Node {
    pub op: Op,
    /// A load or a store has the type of the memory, which may be small. Other values are at
    /// least `Int`.
    pub ty: Ty,
    pub operands: SmallVec<[NodeId; 4]>,
    pub flags: Flags,
    /// Of its tree. Kept low, so that walking a tree can recurse.
    pub height: u8,
    pub origin: Origin,
}

const _: () = assert!(size_of::<Node>() <= 80);

/// Where a node came from. It keeps this through every phase.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::jit) struct Origin {
    /// In the method being compiled. For inlined code, the offset of the call.
    pub il_offset: Option<u32>,
    /// An index into [`Graph::inlined`](super::Graph::inlined).
    pub inlinee: Option<InlineeId>,
    /// In the inlinee's IL, if there is one.
    pub inlinee_offset: u32,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(in crate::jit) struct Flags: u8 {
        /// These three are about the node's whole tree. Memory is the heap, statics, and locals
        /// whose address is taken.
        const THROWS = 1;
        const READS = 1 << 1;
        const WRITES = 1 << 2;
        /// An access or a division that is known not to fault where it stands.
        const NON_FAULTING = 1 << 3;
        const VOLATILE = 1 << 4;
        const UNALIGNED = 1 << 5;

        const EFFECTS = Self::THROWS.bits() | Self::READS.bits() | Self::WRITES.bits();
        /// What must happen even if the value is not used.
        const SIDE_EFFECTS = Self::THROWS.bits() | Self::WRITES.bits();
    }
}

impl Flags {
    /// Stricter, for the optimiser: an access may be known not to fault only because of one
    /// before it that may.
    pub fn must_not_pass(self, other: Flags) -> bool {
        let both = self | other;
        self.conflicts_with(other)
            || both.contains(Flags::THROWS)
                && self.intersects(Flags::EFFECTS)
                && other.intersects(Flags::EFFECTS)
    }

    /// Whether two trees with these effects must run in their given order.
    pub fn conflicts_with(self, other: Flags) -> bool {
        let against =
            |a: Flags, b: Flags| a.contains(Flags::WRITES) && b.intersects(Flags::EFFECTS);
        against(self, other) || against(other, self) || (self & other).contains(Flags::THROWS)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) enum Op {
    LclVar(LocalId),
    /// Part of a local, at this offset.
    LclFld(LocalId, u32),
    LclAddr(LocalId, u32),
    /// Storing the integer 0 to a struct zeroes it, here and in the other stores.
    StoreLclVar(LocalId),
    StoreLclFld(LocalId, u32),

    /// An `Int` is held sign-extended.
    Int(i64),
    /// The bits of a double, also for a `Float`.
    Float(u64),
    Handle(Symbol),

    Ind,
    /// `(address, value)`
    StoreInd,
    NullCheck,
    /// Adds the field's offset, without a null check.
    FieldAddr(FieldId, u32),
    /// `(array, index)` with this element size. A `BoundsCheck` has gone before.
    IndexAddr(u32),
    /// Of an array or a string.
    ArrLength,
    /// `(index, length)`
    BoundsCheck,
    LclHeap,
    /// Marks a value as the box that the statements before it made.
    Box,
    /// Runs the type's static constructor if that is still due.
    InitClass(TypeId),
    /// `(address, value)`, then the value expected if it compares. A small result is zero-extended.
    Atomic {
        op: Atomic,
        bytes: u8,
    },
    Barrier(Barrier),

    Binary(Arith),
    Checked {
        op: Arith,
        unsigned: bool,
    },
    Neg,
    Not,
    Cast(Cast),
    CkFinite,
    Intrinsic(Function),
    Compare(Condition),
    /// `(comparison, if true, if false)`. Both values are evaluated.
    Select,

    /// A promoted struct as an argument or a result. Its operands, the fields, are leaves.
    FieldList,

    Call(CallId),
    CatchArg,
    /// A statement that a pass has emptied and is about to drop.
    Nothing,

    JTrue,
    Switch,
    Return,
    /// The end of a filter, with its verdict, or of a finally or fault.
    RetFilt,
    /// The terminator of a block whose exit takes no value.
    Jump(JumpKind),

    /// Made by the back end so that every instruction has an owner: a prolog step, say.
    Step(&'static StepName),
}

/// A name behind a thin pointer, which keeps [`Op`] small.
pub(in crate::jit) type StepName = &'static str;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) enum JumpKind {
    /// No IL instruction asked for it.
    FallThrough,
    Always,
    CallFinally,
    CatchReturn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) enum Arith {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    UDiv,
    UMod,
    And,
    Or,
    Xor,
    Lsh,
    Rsh,
    Rsz,
    /// Always by a constant, from one to the width less one.
    Rol,
    /// The upper half of a 64-bit product.
    MulHi,
    UMulHi,
}

impl Arith {
    pub fn is_commutative(self) -> bool {
        use Arith::*;
        matches!(self, Add | Mul | And | Or | Xor | MulHi | UMulHi)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Arith::Lsh | Arith::Rsh | Arith::Rsz | Arith::Rol)
    }

    pub fn is_division(self) -> bool {
        matches!(self, Arith::Div | Arith::Mod | Arith::UDiv | Arith::UMod)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) struct Cast {
    /// `I8` to `U64`, `F32` or `F64`.
    pub to: Storage,
    pub from_unsigned: bool,
    pub checked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) struct CallId(pub u32);

/// A call node's operands are its arguments, `this` first.
#[derive(Clone, Debug)]
pub(in crate::jit) struct Call {
    pub callee: Callee,
    pub has_this: bool,
    /// The receiver must be checked for null once the arguments are evaluated.
    pub null_check: bool,
    /// A tail call is its block's terminator.
    pub tail: Option<Tail>,
    /// The arguments that are declared narrower than an int, by position.
    pub narrow: Vec<(usize, Ty)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::jit) enum Callee {
    Direct(MethodId),
    Virtual {
        method: MethodId,
        slot: u32,
    },
    Interface(MethodId),
    Delegate(MethodId),
    Helper(Helper),
    /// The last operand is the address. A generic virtual call knows the method.
    Pointer(Option<MethodId>),
    PInvoke(MethodId),
    /// The last operand is the address of a native function.
    NativePointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::jit) enum Tail {
    Explicit,
    Jmp,
    Opportunistic,
}

impl Call {
    /// The type of an argument's parameter, given that of its node.
    pub fn declared(&self, position: usize, ty: Ty) -> Ty {
        self.narrow.iter().find(|it| it.0 == position).map_or(ty, |it| it.1)
    }

    pub fn to(callee: Callee) -> Call {
        Call { callee, has_this: false, null_check: false, tail: None, narrow: Vec::new() }
    }
}

impl Callee {
    pub fn method(self) -> Option<MethodId> {
        match self {
            Callee::Direct(method)
            | Callee::Virtual { method, .. }
            | Callee::Interface(method)
            | Callee::Delegate(method)
            | Callee::PInvoke(method) => Some(method),
            Callee::Pointer(method) => method,
            Callee::Helper(_) | Callee::NativePointer => None,
        }
    }

    pub fn takes_address(self) -> bool {
        matches!(self, Callee::Pointer(_) | Callee::NativePointer)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::jit) enum Ty {
    Void,
    Byte,
    UByte,
    Short,
    UShort,
    Int,
    Long,
    Float,
    Double,
    Ref,
    ByRef,
    /// Sixteen bytes on their way through a vector register.
    Simd16,
    Struct(TypeId),
    /// Plain bytes in the frame.
    Block(u32),
}

impl Ty {
    pub fn of(types: &Types, ty: TypeId) -> Ty {
        match types.storage(ty) {
            Storage::Struct => Ty::Struct(ty),
            storage => Ty::of_storage(storage),
        }
    }

    pub fn of_storage(storage: Storage) -> Ty {
        use Storage::*;
        match storage {
            Void | Struct => Ty::Void,
            I8 => Ty::Byte,
            U8 => Ty::UByte,
            I16 => Ty::Short,
            U16 => Ty::UShort,
            I32 | U32 => Ty::Int,
            I64 | U64 | NativeInt | NativeUInt => Ty::Long,
            F32 => Ty::Float,
            F64 => Ty::Double,
            Ref => Ty::Ref,
            ByRef => Ty::ByRef,
        }
    }

    pub fn of_stack(ty: StackType) -> Ty {
        match ty {
            StackType::Int32 => Ty::Int,
            StackType::Int64 | StackType::NativeInt => Ty::Long,
            StackType::Float32 => Ty::Float,
            StackType::Float64 => Ty::Double,
            StackType::Null | StackType::Object(_) => Ty::Ref,
            StackType::ByRef(_) => Ty::ByRef,
            StackType::Struct(ty) => Ty::Struct(ty),
        }
    }

    /// The storage that a cast to this type names.
    pub fn storage(self) -> Storage {
        match self {
            Ty::Void => Storage::Void,
            Ty::Byte => Storage::I8,
            Ty::UByte => Storage::U8,
            Ty::Short => Storage::I16,
            Ty::UShort => Storage::U16,
            Ty::Int => Storage::I32,
            Ty::Long | Ty::Ref | Ty::ByRef => Storage::I64,
            Ty::Float => Storage::F32,
            Ty::Double => Storage::F64,
            Ty::Simd16 | Ty::Struct(_) | Ty::Block(_) => Storage::Struct,
        }
    }

    /// A type that calling conventions treat the same way.
    pub fn for_convention(self, types: &Types) -> TypeId {
        types.primitive(match self {
            Ty::Struct(ty) => return ty,
            Ty::Void => Primitive::Void,
            Ty::Byte | Ty::UByte => Primitive::Byte,
            Ty::Short | Ty::UShort => Primitive::Int16,
            Ty::Float => Primitive::Single,
            Ty::Double => Primitive::Double,
            Ty::Long | Ty::Ref | Ty::ByRef => Primitive::Int64,
            _ => Primitive::Int32,
        })
    }

    pub fn is_small(self) -> bool {
        matches!(self, Ty::Byte | Ty::UByte | Ty::Short | Ty::UShort)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Ty::Float | Ty::Double)
    }

    pub fn is_number(self) -> bool {
        matches!(self.widened(), Ty::Int | Ty::Long | Ty::Float | Ty::Double)
    }

    pub fn is_gc(self) -> bool {
        matches!(self, Ty::Ref | Ty::ByRef)
    }

    /// Whether it is 64 bits in an integer register.
    pub fn is_wide(self) -> bool {
        matches!(self, Ty::Long | Ty::Ref | Ty::ByRef)
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self, Ty::Struct(_) | Ty::Block(_))
    }

    pub fn in_vector_register(self) -> bool {
        matches!(self, Ty::Float | Ty::Double | Ty::Simd16)
    }

    /// The type of the value once it is loaded.
    pub fn widened(self) -> Ty {
        if self.is_small() { Ty::Int } else { self }
    }

    pub fn size(self, types: &Types) -> u32 {
        match self {
            Ty::Struct(ty) => types.size_of(ty),
            scalar => scalar.scalar_size(),
        }
    }

    pub fn scalar_size(self) -> u32 {
        match self {
            Ty::Block(size) => size,
            Ty::Simd16 => 16,
            scalar => scalar.storage().size().unwrap_or(0),
        }
    }

    pub fn has_references(self, types: &Types) -> bool {
        self.is_gc() || matches!(self, Ty::Struct(ty) if !types.gc_slots(ty).is_empty())
    }

    /// What `value` becomes on a round trip through this type.
    pub fn wrap(self, value: i64) -> i64 {
        match self {
            Ty::Byte => (value as i8).into(),
            Ty::UByte => (value as u8).into(),
            Ty::Short => (value as i16).into(),
            Ty::UShort => (value as u16).into(),
            Ty::Int => (value as i32).into(),
            _ => value,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Ty::Void => "void",
            Ty::Byte => "byte",
            Ty::UByte => "ubyte",
            Ty::Short => "short",
            Ty::UShort => "ushort",
            Ty::Int => "int",
            Ty::Long => "long",
            Ty::Float => "float",
            Ty::Double => "double",
            Ty::Ref => "ref",
            Ty::ByRef => "byref",
            Ty::Simd16 => "simd16",
            Ty::Struct(_) | Ty::Block(_) => "struct",
        }
    }
}

impl Op {
    /// The local that it reads, writes or takes the address of.
    pub fn local(self) -> Option<LocalId> {
        match self {
            Op::LclVar(local)
            | Op::LclFld(local, _)
            | Op::LclAddr(local, _)
            | Op::StoreLclVar(local)
            | Op::StoreLclFld(local, _) => Some(local),
            _ => None,
        }
    }

    pub fn stored_local(self) -> Option<LocalId> {
        match self {
            Op::StoreLclVar(local) | Op::StoreLclFld(local, _) => Some(local),
            _ => None,
        }
    }

    /// Whether its value is the same wherever it is evaluated.
    pub fn is_constant(self) -> bool {
        matches!(self, Op::Int(_) | Op::Float(_) | Op::Handle(_) | Op::LclAddr(..))
    }
}

impl Condition {
    pub(in crate::jit) const fn signed(relation: Relation) -> Condition {
        Condition { relation, unsigned: false }
    }

    pub(in crate::jit) const fn unsigned(relation: Relation) -> Condition {
        Condition { relation, unsigned: true }
    }

    /// True exactly when this is false. For floats that also turns round what NaN does.
    pub(in crate::jit) fn negated(self, of_floats: bool) -> Condition {
        use Relation::*;
        let relation = match self.relation {
            Eq => Ne,
            Ne => Eq,
            Lt => Ge,
            Le => Gt,
            Ge => Lt,
            Gt => Le,
        };
        Condition { relation, unsigned: self.unsigned != of_floats }
    }

    /// The same test with its operands the other way round.
    pub(in crate::jit) fn swapped(self) -> Condition {
        use Relation::*;
        let relation = match self.relation {
            Lt => Gt,
            Le => Ge,
            Ge => Le,
            Gt => Lt,
            symmetric => symmetric,
        };
        Condition { relation, ..self }
    }
}
