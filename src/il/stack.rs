//! Types on the evaluation stack (ECMA-335 III.1.1), and stacks that share their lower parts.

use std::sync::Arc;

use crate::types::{Storage, TypeId, TypeKind, Types};

/// As in RyuJIT, and unlike in the standard, float32 and float64 stay apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StackType {
    Int32,
    Int64,
    NativeInt,
    Float32,
    Float64,
    Null,
    /// A reference to this class, or to a box of this value type.
    Object(TypeId),
    /// Holds the type pointed to.
    ByRef(TypeId),
    Struct(TypeId),
}

impl StackType {
    /// What loading a variable of this type pushes.
    pub fn of(types: &Types, ty: TypeId) -> StackType {
        match (types.storage(ty), types.kind(ty)) {
            (_, &TypeKind::ByRef(pointee)) => StackType::ByRef(pointee),
            (Storage::Ref, _) => StackType::Object(ty),
            (storage, _) => StackType::of_number(storage).unwrap_or(StackType::Struct(ty)),
        }
    }

    pub fn of_number(storage: Storage) -> Option<StackType> {
        use Storage::*;
        match storage {
            I8 | U8 | I16 | U16 | I32 | U32 => Some(StackType::Int32),
            I64 | U64 => Some(StackType::Int64),
            NativeInt | NativeUInt => Some(StackType::NativeInt),
            F32 => Some(StackType::Float32),
            F64 => Some(StackType::Float64),
            Void | Ref | ByRef | Struct => None,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, StackType::Int32 | StackType::Int64 | StackType::NativeInt)
    }

    pub fn is_float(self) -> bool {
        matches!(self, StackType::Float32 | StackType::Float64)
    }

    pub fn is_object(self) -> bool {
        matches!(self, StackType::Null | StackType::Object(_))
    }

    pub fn is_struct(self) -> bool {
        matches!(self, StackType::Struct(_))
    }

    /// Whether it lives in an integer register.
    pub fn is_word(self) -> bool {
        !self.is_float() && !self.is_struct()
    }

    pub fn name(self, types: &Types) -> Arc<str> {
        match self {
            StackType::Int32 => "int32".into(),
            StackType::Int64 => "int64".into(),
            StackType::NativeInt => "native int".into(),
            StackType::Float32 => "float32".into(),
            StackType::Float64 => "float64".into(),
            StackType::Null => "null".into(),
            StackType::Object(ty) if types.is_value_type(ty) => {
                format!("boxed {}", types.il_name(ty)).into()
            }
            StackType::Object(ty) | StackType::Struct(ty) => types.il_name(ty).clone(),
            StackType::ByRef(pointee) => format!("{}&", types.il_name(pointee)).into(),
        }
    }

    /// The type where two paths meet, or `None` if they may not.
    pub(super) fn join(self, other: StackType, types: &Types) -> Option<StackType> {
        use StackType::*;
        Some(match (self, other) {
            (a, b) if a == b => a,
            (Float32 | Float64, Float32 | Float64) => Float64,
            (Struct(a), Struct(b)) if types.size_of(a) == types.size_of(b) => self,
            (a, b) if !a.is_word() || !b.is_word() => return None,
            (Object(a), Object(b)) => Object(types.common_base(b, a)),
            (ByRef(_), _) => self,
            (_, ByRef(_)) => other,
            (Object(_), _) | (_, Null) if self != Int32 => self,
            (_, Object(_)) | (Null, _) if other != Int32 => other,
            (Int64, _) | (_, Int64) => Int64,
            _ => NativeInt,
        })
    }
}

/// A stack of types, kept in [`Stacks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stack(u32);

impl Stack {
    pub const EMPTY: Stack = Stack(0);
}

/// Every instruction has a stack, so they are linked lists: a push is one new cell.
#[derive(Debug, Default)]
pub(crate) struct Stacks {
    cells: Vec<StackCell>,
}

#[derive(Debug)]
struct StackCell {
    top: StackType,
    below: Stack,
    depth: u32,
}

impl Stacks {
    fn cell(&self, stack: Stack) -> Option<&StackCell> {
        self.cells.get(stack.0.checked_sub(1)? as usize)
    }

    pub(super) fn reserve(&mut self, pushes: usize) {
        self.cells.reserve(pushes);
    }

    pub fn depth(&self, stack: Stack) -> u32 {
        self.cell(stack).map_or(0, |cell| cell.depth)
    }

    pub fn pop(&self, stack: Stack) -> Option<(StackType, Stack)> {
        self.cell(stack).map(|cell| (cell.top, cell.below))
    }

    pub(super) fn push(&mut self, below: Stack, top: StackType) -> Stack {
        self.cells.push(StackCell { top, below, depth: self.depth(below) + 1 });
        Stack(self.cells.len() as u32)
    }

    pub fn top_down(&self, stack: Stack) -> impl Iterator<Item = StackType> {
        std::iter::successors(self.pop(stack), |&(_, below)| self.pop(below)).map(|(top, _)| top)
    }

    /// Bottom first.
    pub fn to_vec(&self, stack: Stack) -> Vec<StackType> {
        let mut types: Vec<_> = self.top_down(stack).collect();
        types.reverse();
        types
    }
}
