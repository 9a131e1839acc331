//! What a target must supply. Everything else in the compiler is the same for all targets.

use smallvec::SmallVec;

use super::emit::{Descriptor, Emitter};
use super::frame::Frame;
use super::ir::Ty;
use super::machine::{Address, Inst};
use crate::asm;
use crate::listing::Target;
use crate::target::System;
use crate::target::convention::{Convention, Reg, RegSet};

pub(super) trait Backend: Sync {
    fn traits(&self) -> &Traits;

    /// What a step's expansion needs beyond its named registers.
    fn constraints(&self, inst: &Inst) -> Constraints;

    /// Expands every step that [`Emitter::next_inst`] gives.
    fn emit(&self, emitter: &mut Emitter);

    /// The jump that was passed to [`Emitter::jump`], over `distance` bytes from its own start.
    /// `None` if the short form does not reach. The size may not depend on the distance.
    fn encode_jump(&self, kind: u32, distance: i64, long: bool) -> Option<SmallVec<[u8; 8]>>;

    /// Makes an instruction refer to what lies `distance` bytes from its own start. `at` is the
    /// place in it that was passed to [`Emitter::refer`]. False if that is out of reach.
    fn patch_relative(&self, instruction: &mut [u8], at: u8, distance: i64) -> bool;

    /// Decodes the first instruction in `bytes`, and spells it as RyuJIT does.
    fn print(&self, bytes: &[u8], address: u64, context: &PrintContext) -> Printed;

    fn register_name(&self, register: Reg, ty: Ty) -> &'static str;

    /// The base register and offset through which the code reaches a place in the frame.
    fn locate(&self, frame: &Frame, place: super::frame::Place) -> (Reg, i32);
}

pub(super) struct Traits {
    pub target: Target,
    pub convention: &'static Convention,
    /// For the header: `generic X64 + VEX on Unix`.
    pub description: &'static str,
    /// The registers that the allocator may use, the best first.
    pub allocation_order: &'static [Reg],
    /// Whether only a vector register can have its ones counted.
    pub counts_bits_in_vectors: bool,
    /// Whether arithmetic and comparisons can read memory.
    pub memory_operands: bool,
    /// Whether a sum or a logical operation can shift its second operand.
    pub shifted_operands: bool,
    /// Whether one instruction can load or store two registers.
    pub paired_accesses: bool,
    /// Whether other processors may see loads and stores out of order, so that `volatile.` costs.
    pub weak_memory: bool,
    /// Whether dividing by zero, or MinValue by -1, faults.
    pub division_faults: bool,
    /// Whether conversions between floats and integers do what .NET asks, unsigned ones too.
    pub full_conversions: bool,
    /// Whether a call's target is named `code for ...`, since its instruction cannot name it.
    pub names_calls_in_comments: bool,
    pub always_has_frame_pointer: bool,
    /// Where the return address is, in a frame that has a frame pointer.
    pub return_address: Address,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Constraints {
    /// Overwritten between reading the first operand and writing the result.
    pub clobbers: RegSet,
    /// The other operands are still read after that, and after the result's register is written.
    pub late_uses: bool,
    /// Where the first operand and the result would best be.
    pub first_hint: Option<Reg>,
    pub result_hint: Option<Reg>,
    /// The result is best in the first operand's register.
    pub two_address: bool,
}

/// What an instruction's bytes cannot say.
pub(super) struct PrintContext<'a> {
    pub descriptor: &'a Descriptor,
    /// The label, data item or helper that it refers to.
    pub referent: Option<&'a str>,
    /// The same as an operand, for which `Operand::Memory` has only its anchor.
    pub operand: Option<asm::Operand>,
    /// The method that it calls.
    pub callee: Option<&'a str>,
}

pub(super) struct Printed {
    pub length: usize,
    pub asm: asm::Instruction,
    /// Its operands, as RyuJIT would spell them.
    pub spelling: String,
}

pub(super) fn for_target(target: Target, system: System) -> &'static dyn Backend {
    match target {
        Target::X64 => super::x64::X64::on(system),
        Target::Arm64 => super::arm64::Arm64::on(system),
    }
}
