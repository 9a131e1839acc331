//! A compiled method before it has an address: code, relocations and tables.

use std::ops::Range;

use super::Helper;
use super::convention::Reg;
use crate::types::{Def, FieldId, MethodId, TypeId};

/// An address that only the runtime knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    /// A type's MethodTable, which is also the value in its RuntimeTypeHandle.
    Type(TypeId),
    /// A type's `System.Type` object, which never moves.
    TypeObject(TypeId),
    /// A method's MethodDesc, which is also the value in its RuntimeMethodHandle.
    Method(MethodId),
    /// The value in a RuntimeFieldHandle.
    Field(FieldId),
    /// The address that `ldftn` gives: the method's precode.
    EntryPoint(MethodId),
    /// A cell that holds the address to call: the Target slot of the method's precode.
    CallCell(MethodId),
    /// A cell that holds the dispatcher for an interface method, which finds the cell's address
    /// in the convention's `interface_cell` register.
    InterfaceCell(MethodId),
    /// A cell that holds the native function behind a P/Invoke method.
    NativeCell(MethodId),
    Static(FieldId),
    /// A byte whose lowest bit is set once the type's static constructor has finished.
    InitFlag(TypeId),
    /// The object of a string literal, which never moves.
    String(Def),
    Helper(Helper),
    /// The int32 `g_TrapReturningThreads`.
    TrapReturningThreads,
    /// Not an address: the value, different in each process, that guards `localloc` buffers.
    GsCookie,
    /// The return address of every call that [`Helper::DispatchTailCall`] makes.
    TailCallReturn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Relocation {
    /// Of the first byte to patch.
    pub offset: u32,
    pub kind: RelocationKind,
    pub symbol: Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RelocationKind {
    /// Eight bytes.
    Absolute64,
    /// Four bytes: the distance from the end of the instruction, which is this many bytes after
    /// them. Used for cells, helpers and the trap flag, which must lie within 2 GB of the code.
    Relative32 { trailing: u8 },
    /// An ARM64 `movz` and two `movk`: 48 bits.
    MoveWide48,
    /// An ARM64 `bl`. Used for helpers, which must lie within 128 MB of the code.
    Branch26,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CompiledMethod {
    /// The main body, its funclets, then its constants. Must be loaded at a multiple of 4.
    pub bytes: Vec<u8>,
    /// The code of each loop, with a guess at how often it runs.
    pub loops: Vec<(Range<u32>, f32)>,
    pub relocations: Vec<Relocation>,
    /// The main body first.
    pub frames: Vec<FrameInfo>,
    /// In the order that an exception tries them.
    pub clauses: Vec<NativeClause>,
    /// The offsets, rising, of the instructions that may fault on a null pointer or in a division.
    pub faults: Vec<u32>,
    /// Pairs of a code offset, rising, and the IL offset of the code from there on.
    pub il_map: Vec<(u32, u32)>,
    /// Where the main body's frame may hold references, besides its saved registers: each as a
    /// register and offsets from it. `None` if anywhere, as with `localloc`.
    pub reference_slots: Option<Vec<(Reg, Range<i32>)>>,
    /// The methods that were inlined into it.
    pub inlined: Vec<crate::types::MethodId>,
}

/// How to unwind the main body or a funclet, anywhere between its prolog and its epilog.
///
/// A funclet is called with the frame pointer register set to its method's frame, and the
/// exception in the first argument register. It may change every callee-saved register without
/// saving it, since its method's prolog saved them. A catch returns the address to resume at, with
/// the stack pointer that the enclosing body or funclet had; a filter returns its verdict.
#[derive(Clone, Debug, Default)]
pub(crate) struct FrameInfo {
    pub code: Range<u32>,
    /// The stack pointer, or the frame pointer if the body moves the stack pointer.
    pub base: Reg,
    /// The caller's stack pointer, from `base`.
    pub caller_sp: i32,
    /// Where the return address is, from the caller's stack pointer.
    pub return_address: i32,
    /// Where each saved register is, from the caller's stack pointer.
    pub saved: Vec<(Reg, i32)>,
}

/// A return address belongs to the range that holds the byte before it. The ranges cover only
/// the body or funclet that the try block lies in: an exception that escapes from a handler inside
/// the try block meets this clause when it reaches that handler's parent.
#[derive(Clone, Debug)]
pub(crate) struct NativeClause {
    pub protected: Vec<Range<u32>>,
    /// The IL instructions of the try block. Clauses that share one do not protect each other's
    /// handlers, which their ranges of code alone would not tell.
    pub try_block: Range<u32>,
    pub kind: NativeHandler,
    /// The offset of the handler's funclet.
    pub handler: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NativeHandler {
    Catch(TypeId),
    /// Holds the offset of the filter's funclet.
    Filter(u32),
    /// A finally or a fault: the same thing to an exception.
    Cleanup,
}

impl CompiledMethod {
    /// The bytes as they must be at `address`.
    pub fn bind(&self, address: u64, mut address_of: impl FnMut(Symbol) -> u64) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for relocation in &self.relocations {
            let target = address_of(relocation.symbol);
            let distance = target.wrapping_sub(address + u64::from(relocation.offset));
            let field = &mut bytes[relocation.offset as usize..];
            let mut merge = |word: usize, bits: u32| {
                let patch = field[4 * word..].iter_mut().zip(bits.to_le_bytes());
                patch.for_each(|(byte, bits)| *byte |= bits);
            };
            match relocation.kind {
                RelocationKind::Absolute64 => {
                    merge(0, target as u32);
                    merge(1, (target >> 32) as u32);
                }
                RelocationKind::Relative32 { trailing } => {
                    merge(0, distance.wrapping_sub(4 + u64::from(trailing)) as u32);
                }
                RelocationKind::MoveWide48 => {
                    (0..3).for_each(|part| {
                        merge(part, u32::from((target >> (16 * part)) as u16) << 5)
                    });
                }
                RelocationKind::Branch26 => merge(0, (distance >> 2) as u32 & 0x03FF_FFFF),
            }
        }
        bytes
    }
}
