//! Calling conventions as data: one table for the compiler, the runtime and the explainer.

pub(crate) use super::passing::{CallLayout, Location, Passing, Piece, Pieces, Returning};
pub(crate) use super::registers::{Reg, RegSet, arm64, x64};
use super::structs::StructRule;
use super::{System, Target};
use crate::types::VectorUnit;

#[derive(Debug, PartialEq)]
pub(crate) struct Convention {
    pub integer_arguments: &'static [Reg],
    pub float_arguments: &'static [Reg],
    /// Whether an argument's position chooses its register, whatever came before it. Each position
    /// then has a stack slot too, and those of the registers are the *shadow space*.
    pub is_positional: bool,
    /// Whether a number on the stack takes only its own size, and not eight bytes.
    pub packs_stack_arguments: bool,
    pub integer_results: &'static [Reg],
    pub float_results: &'static [Reg],
    /// The return buffer's own register. Without one it is an argument after `this`, and comes
    /// back as the result.
    pub return_buffer: Option<Reg>,
    pub callee_saved: RegSet,
    pub stack_pointer: Reg,
    pub frame_pointer: Reg,
    /// Whether profilers walk the stack by frame pointers. If not, a method has one only when it
    /// needs one, and may otherwise use the register for anything.
    pub chains_frames: bool,
    /// How far above the stack pointer the unwind tables can have the frame pointer, if there is
    /// a limit. It matters only after `localloc`, when they cannot go by the stack pointer.
    pub frame_pointer_reach: Option<u32>,
    pub interface_cell: Reg,
    /// The write barrier takes the slot's address and the reference here.
    pub barrier_arguments: [Reg; 2],
    /// The only registers that the write barrier may change.
    pub barrier_clobbers: RegSet,
    /// For [`super::Helper::DispatchTailCall`]: the target, and the size of the stack arguments.
    pub tail_call_arguments: [Reg; 2],
    /// What the built-in compiler lays types out for.
    pub vector_unit: VectorUnit,
    pub(super) structs: StructRule,
}

const FIRST_VECTORS: [Reg; 8] =
    [Reg(32), Reg(33), Reg(34), Reg(35), Reg(36), Reg(37), Reg(38), Reg(39)];

pub(crate) static SYSTEM_V: Convention = {
    use x64::*;
    Convention {
        integer_arguments: &[RDI, RSI, RDX, RCX, Reg(8), Reg(9)],
        float_arguments: &FIRST_VECTORS,
        is_positional: false,
        packs_stack_arguments: false,
        integer_results: &[RAX, RDX],
        float_results: FIRST_VECTORS.split_at(2).0,
        return_buffer: None,
        callee_saved: RegSet::of(&[RBX, RBP]).union(RegSet::span(Reg(12), Reg(15))),
        stack_pointer: RSP,
        frame_pointer: RBP,
        chains_frames: true,
        frame_pointer_reach: None,
        interface_cell: R11,
        barrier_arguments: [RDI, RSI],
        barrier_clobbers: RegSet::of(&[RAX, RCX, RDX, RSI, RDI]).union(RegSet::span(Reg(8), R11)),
        tail_call_arguments: [RAX, Reg(10)],
        vector_unit: VectorUnit::Avx2,
        structs: StructRule::SystemV,
    }
};

pub(crate) static WINDOWS_X64: Convention = {
    use x64::*;
    Convention {
        integer_arguments: &[RCX, RDX, Reg(8), Reg(9)],
        float_arguments: FIRST_VECTORS.split_at(4).0,
        is_positional: true,
        integer_results: &[RAX],
        float_results: FIRST_VECTORS.split_at(1).0,
        callee_saved: SYSTEM_V
            .callee_saved
            .union(RegSet::of(&[RSI, RDI]))
            .union(RegSet::span(Reg::vector(6), Reg::vector(15))),
        chains_frames: false,
        frame_pointer_reach: Some(240),
        barrier_arguments: [RCX, RDX],
        barrier_clobbers: SYSTEM_V.barrier_clobbers.without(RegSet::of(&[RSI, RDI])),
        structs: StructRule::WindowsX64,
        ..SYSTEM_V
    }
};

pub(crate) static AAPCS64: Convention = Convention {
    integer_arguments: &[Reg(0), Reg(1), Reg(2), Reg(3), Reg(4), Reg(5), Reg(6), Reg(7)],
    float_arguments: &FIRST_VECTORS,
    is_positional: false,
    packs_stack_arguments: false,
    integer_results: &[Reg(0), Reg(1)],
    float_results: FIRST_VECTORS.split_at(4).0,
    return_buffer: Some(Reg(8)),
    callee_saved: RegSet::span(Reg(19), arm64::FP)
        .union(RegSet::span(Reg::vector(8), Reg::vector(15))),
    stack_pointer: arm64::SP,
    frame_pointer: arm64::FP,
    chains_frames: true,
    frame_pointer_reach: None,
    interface_cell: Reg(11),
    barrier_arguments: [Reg(14), Reg(15)],
    barrier_clobbers: RegSet::of(&[Reg(12), Reg(14), Reg(15), Reg(16), Reg(17), arm64::LR]),
    tail_call_arguments: [Reg(9), Reg(10)],
    vector_unit: VectorUnit::Neon,
    structs: StructRule::Aapcs64,
};

pub(crate) static APPLE_ARM64: Convention = Convention { packs_stack_arguments: true, ..AAPCS64 };

impl Convention {
    /// Windows follows AAPCS64 on ARM64. It keeps its thread's data in `x18`, which Apple also
    /// reserves and .NET leaves alone on Linux too.
    pub const fn of(target: Target, system: System) -> &'static Convention {
        match (target, system) {
            (Target::X64, System::Linux | System::MacOs) => &SYSTEM_V,
            (Target::X64, System::Windows) => &WINDOWS_X64,
            (Target::Arm64, System::Linux | System::Windows) => &AAPCS64,
            (Target::Arm64, System::MacOs) => &APPLE_ARM64,
        }
    }

    /// What C functions follow in this process.
    pub fn host() -> &'static Convention {
        Convention::of(Target::default(), System::HOST)
    }

    /// The bytes that every caller leaves for the arguments that go in registers.
    pub fn shadow_bytes(&self) -> u32 {
        if self.is_positional { 8 * self.integer_arguments.len() as u32 } else { 0 }
    }

    /// Where the callee may keep the argument that came in a register, from the caller's stack
    /// pointer.
    pub fn shadow_slot(&self, register: Reg) -> Option<u32> {
        let kind = if register.is_vector() { self.float_arguments } else { self.integer_arguments };
        let position = kind.iter().position(|&it| it == register)?;
        self.is_positional.then_some(8 * position as u32)
    }

    /// The first vector register that holds no argument. On x64 it is free in a prolog or a stub.
    pub const fn spare_vector(&self) -> Reg {
        Reg::vector(self.float_arguments.len() as u8)
    }
}
