//! The x64 back end, with AVX and BMI2 as on any processor since 2013.

mod assembler;
mod atomics;
mod common;
mod expand;
mod frame;
mod print;

use smallvec::SmallVec;

use super::backend::{Backend, Constraints, PrintContext, Printed, Traits};
use super::emit::Emitter;
use super::frame::{Frame, Place};
use super::ir::{Arith, Ty};
use super::machine::{Address, Base, Inst, Manner, Overflow};
use crate::target::convention::x64::{RAX, RDX};
use crate::target::convention::{Convention, Reg, RegSet};
use crate::target::{System, Target};

pub(super) struct X64(Traits);

/// The kind of an unconditional jump. The others are their condition codes.
const ALWAYS: u32 = 16;

/// Volatile registers first, and among them those that need no REX prefix. The callee-saved come
/// in RyuJIT's order.
const UNIX_ORDER: [Reg; 30] = then_vectors(&[0, 1, 2, 6, 7, 8, 9, 10, 11, 3, 15, 14, 13, 12]);
const WINDOWS_ORDER: [Reg; 31] = then_vectors(&[0, 1, 2, 8, 10, 9, 11, 3, 6, 7, 5, 14, 15, 13, 12]);

const fn then_vectors<const COUNT: usize>(integers: &[u8]) -> [Reg; COUNT] {
    let mut order = [Reg(0); COUNT];
    let mut index = 0;
    while index < COUNT {
        order[index] = if index < integers.len() {
            Reg(integers[index])
        } else {
            Reg::vector((index - integers.len()) as u8)
        };
        index += 1;
    }
    order
}

impl X64 {
    pub fn on(system: System) -> &'static X64 {
        static LINUX: X64 = X64::new(System::Linux, "generic X64 + VEX on Unix", &UNIX_ORDER);
        static MAC_OS: X64 = X64::new(System::MacOs, "generic X64 + VEX on Apple", &UNIX_ORDER);
        static WINDOWS: X64 =
            X64::new(System::Windows, "generic X64 + VEX on Windows", &WINDOWS_ORDER);
        match system {
            System::Linux => &LINUX,
            System::MacOs => &MAC_OS,
            System::Windows => &WINDOWS,
        }
    }

    const fn new(system: System, description: &'static str, order: &'static [Reg]) -> X64 {
        X64(Traits {
            target: Target::X64,
            convention: Convention::of(Target::X64, system),
            description,
            allocation_order: order,
            counts_bits_in_vectors: false,
            memory_operands: true,
            shifted_operands: false,
            paired_accesses: false,
            weak_memory: false,
            division_faults: true,
            full_conversions: false,
            names_calls_in_comments: false,
            always_has_frame_pointer: false,
            return_address: Address {
                base: Base::Incoming,
                index: None,
                offset: -8,
                may_fault: false,
                manner: Manner::Plain,
            },
        })
    }
}

/// Whether the operation is one of those that work in `rdx:rax`, and which holds its result.
fn fixed_result(op: Arith, ty: Ty, overflow: Option<Overflow>) -> Option<Reg> {
    match op {
        _ if ty.is_float() => None,
        Arith::Div | Arith::UDiv => Some(RAX),
        Arith::Mul if overflow.is_some_and(|overflow| overflow.unsigned) => Some(RAX),
        Arith::Mod | Arith::UMod | Arith::MulHi | Arith::UMulHi => Some(RDX),
        _ => None,
    }
}

impl Backend for X64 {
    fn traits(&self) -> &Traits {
        &self.0
    }

    fn constraints(&self, inst: &Inst) -> Constraints {
        match *inst {
            Inst::Binary { op, ty, overflow, right, .. } => match fixed_result(op, ty, overflow) {
                Some(result) => Constraints {
                    clobbers: RegSet::of(&[RAX, RDX]),
                    late_uses: true,
                    first_hint: Some(RAX),
                    result_hint: Some(result),
                    two_address: false,
                },
                None => Constraints {
                    late_uses: !ty.is_float()
                        && (op == Arith::Sub || matches!(right, super::machine::Operand::Mem(_))),
                    two_address: true,
                    ..Constraints::default()
                },
            },
            Inst::Atomic { comparand: Some(_), .. } => Constraints {
                clobbers: RegSet::of(&[RAX]),
                late_uses: true,
                result_hint: Some(RAX),
                ..Constraints::default()
            },
            Inst::Atomic { .. } => Constraints { late_uses: true, ..Constraints::default() },
            Inst::Unary { .. } | Inst::Select { .. } | Inst::LocalAlloc { .. } => {
                Constraints { two_address: true, ..Constraints::default() }
            }
            _ => Constraints::default(),
        }
    }

    fn emit(&self, emitter: &mut Emitter) {
        let mut assembler = assembler::Assembler::new(emitter);
        while let Some(inst) = assembler.emitter.next_inst() {
            assembler.expand(inst);
        }
    }

    fn encode_jump(&self, kind: u32, distance: i64, long: bool) -> Option<SmallVec<[u8; 8]>> {
        let opcode: &[u8] = match (kind, long) {
            (ALWAYS, false) => &[0xEB],
            (ALWAYS, true) => &[0xE9],
            (_, false) => &[0x70 | kind as u8],
            (_, true) => &[0x0F, 0x80 | kind as u8],
        };
        let mut bytes = SmallVec::from_slice(opcode);
        match long {
            true => {
                bytes.extend(i32::try_from(distance - opcode.len() as i64 - 4).ok()?.to_le_bytes())
            }
            false => bytes.push(i8::try_from(distance - 2).ok()? as u8),
        }
        Some(bytes)
    }

    /// The field is the instruction's last four bytes, and counts from its end.
    fn patch_relative(&self, instruction: &mut [u8], at: u8, distance: i64) -> bool {
        let field = &mut instruction[usize::from(at)..][..4];
        i32::try_from(distance - i64::from(at) - 4)
            .map(|value| field.copy_from_slice(&value.to_le_bytes()))
            .is_ok()
    }

    fn print(&self, bytes: &[u8], address: u64, context: &PrintContext) -> Printed {
        print::instruction(bytes, address, context)
    }

    fn register_name(&self, register: Reg, ty: Ty) -> &'static str {
        print::register_name(assembler::register(register, ty.widened()))
    }

    fn locate(&self, frame: &Frame, place: Place) -> (Reg, i32) {
        frame::Geometry::of(frame).locate(place)
    }
}
