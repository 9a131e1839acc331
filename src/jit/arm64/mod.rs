//! The ARM64 back end, for ARMv8.0.
//!
//! The allocator never gets `x16` and `x17`, which hold an immediate or an address that does not
//! fit its instruction, nor `x18`, which belongs to the platform.

mod accesses;
mod assembler;
mod atomics;
mod encode;
mod expand;
mod flags;
mod frame;
mod geometry;
mod print;
mod relative;
#[cfg(test)]
mod tests;

use smallvec::SmallVec;

use super::backend::{Backend, Constraints, PrintContext, Printed, Traits};
use super::emit::Emitter;
use super::frame::{Frame, Place};
use super::ir::Ty;
use super::machine::{Address, Base, Inst, Manner, VReg};
use crate::target::convention::arm64::FP;
use crate::target::convention::{Convention, Reg};
use crate::target::{System, Target};

pub(super) struct Arm64(Traits);

/// Volatile registers first. As in RyuJIT, floats start at `v16`, clear of the arguments.
const ALLOCATION_ORDER: [Reg; 58] = {
    let mut order = [Reg(0); 58];
    let mut index = 0;
    while index < order.len() as u8 {
        order[index as usize] = match index {
            0..16 => Reg(index),
            16..26 => Reg(index + 3),
            _ => Reg::vector((index - 26 + 16) % 32),
        };
        index += 1;
    }
    order
};

impl Arm64 {
    pub fn on(system: System) -> &'static Arm64 {
        static LINUX: Arm64 = Arm64::new(System::Linux, "generic ARM64 on Unix");
        static MAC_OS: Arm64 = Arm64::new(System::MacOs, "generic ARM64 on Apple");
        static WINDOWS: Arm64 = Arm64::new(System::Windows, "generic ARM64 on Windows");
        match system {
            System::Linux => &LINUX,
            System::MacOs => &MAC_OS,
            System::Windows => &WINDOWS,
        }
    }

    const fn new(system: System, description: &'static str) -> Arm64 {
        let frame_record = Base::Reg(VReg(FP.0 as u32));
        Arm64(Traits {
            target: Target::Arm64,
            convention: Convention::of(Target::Arm64, system),
            description,
            allocation_order: &ALLOCATION_ORDER,
            counts_bits_in_vectors: true,
            memory_operands: false,
            shifted_operands: true,
            paired_accesses: true,
            weak_memory: true,
            division_faults: false,
            full_conversions: true,
            names_calls_in_comments: true,
            always_has_frame_pointer: true,
            return_address: Address {
                base: frame_record,
                index: None,
                offset: 8,
                may_fault: false,
                manner: Manner::Plain,
            },
        })
    }
}

impl Backend for Arm64 {
    fn traits(&self) -> &Traits {
        &self.0
    }

    fn constraints(&self, inst: &Inst) -> Constraints {
        let two_address = matches!(inst, Inst::LocalAlloc { .. });
        let late_uses = matches!(inst, Inst::Atomic { .. });
        Constraints { two_address, late_uses, ..Constraints::default() }
    }

    fn emit(&self, emitter: &mut Emitter) {
        let mut assembler = assembler::Assembler::new(emitter);
        while let Some(inst) = assembler.next_inst() {
            assembler.expand(inst);
        }
    }

    /// A jump's kind is its instruction, with a distance of zero.
    fn encode_jump(&self, kind: u32, distance: i64, long: bool) -> Option<SmallVec<[u8; 8]>> {
        relative::jump(kind, distance, long)
    }

    fn patch_relative(&self, instruction: &mut [u8], at: u8, distance: i64) -> bool {
        relative::patch(instruction, at, distance).is_some()
    }

    fn print(&self, bytes: &[u8], _address: u64, context: &PrintContext) -> Printed {
        let is_address = matches!(context.descriptor.fixup, super::emit::Fixup::Symbol { .. });
        // Of the instructions that share a descriptor, the first refers only to its neighbours.
        print::instruction(
            bytes,
            context.referent.zip(context.operand.as_ref()).filter(|_| bytes.len() == 4),
            is_address,
        )
    }

    fn register_name(&self, register: Reg, ty: Ty) -> &'static str {
        print::register_name(register, ty)
    }

    fn locate(&self, frame: &Frame, place: Place) -> (Reg, i32) {
        geometry::Geometry::of(frame).locate(place)
    }
}
