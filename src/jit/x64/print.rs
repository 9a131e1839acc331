//! Spells decoded instructions as RyuJIT's listings do.

use std::fmt::Write;

use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};

use crate::asm;
use crate::jit::backend::{PrintContext, Printed};
use crate::jit::emit::{Fixup, Marks, Referent};
use crate::jit::ir::Ty;
use crate::target::Symbol;

pub(super) fn register_name(register: Register) -> &'static str {
    #[rustfmt::skip]
    const NAMES: [[&str; 16]; 6] = [
        ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"],
        ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w"],
        ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d", "r15d"],
        ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"],
        ["xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"],
        ["ymm0", "ymm1", "ymm2", "ymm3", "ymm4", "ymm5", "ymm6", "ymm7", "ymm8", "ymm9", "ymm10", "ymm11", "ymm12", "ymm13", "ymm14", "ymm15"],
    ];
    NAMES[register.size().trailing_zeros() as usize][register.full_register().number()]
}

pub(super) fn instruction(bytes: &[u8], address: u64, context: &PrintContext) -> Printed {
    let decoded = Decoder::with_ip(64, bytes, address, DecoderOptions::NONE).decode();
    let mut mnemonic = format!("{:?}", decoded.mnemonic()).to_lowercase();
    if context.descriptor.marks.contains(Marks::TAIL_CALL) {
        mnemonic.insert_str(0, "tail.");
    }
    let mut operands: Vec<_> =
        (0..decoded.op_count()).map(|index| operand(&decoded, index, context)).collect();
    let works_in_accumulator = matches!(
        decoded.mnemonic(),
        Mnemonic::Div | Mnemonic::Idiv | Mnemonic::Mul | Mnemonic::Imul
    );
    let mut typed: Vec<_> =
        (0..decoded.op_count()).map(|index| typed(&decoded, index, context)).collect();
    if works_in_accumulator && operands.len() == 1 {
        let bytes = decoded.op0_register().size().max(decoded.memory_size().size()) as u8;
        operands.insert(0, if bytes == 8 { "rdx:rax" } else { "edx:eax" }.into());
        typed.insert(0, asm::Operand::Accumulator { bytes });
    }
    let mut spelling = operands.join(", ");
    if decoded.has_lock_prefix() {
        spelling = format!("{mnemonic} {spelling}");
        typed.insert(
            0,
            asm::Operand::Keyword(std::mem::replace(&mut mnemonic, "lock".into()).into()),
        );
    }
    Printed { length: decoded.len(), asm: asm::Instruction { mnemonic, operands: typed }, spelling }
}

fn typed(instruction: &Instruction, index: u32, context: &PrintContext) -> asm::Operand {
    let register = |it: Register| asm::Register::named(register_name(it));
    let referent = || context.operand.clone().unwrap_or(asm::Operand::Unknown);
    match instruction.op_kind(index) {
        OpKind::Register => register(instruction.op_register(index))
            .map_or(asm::Operand::Unknown, asm::Operand::Register),
        OpKind::NearBranch64 => referent(),
        OpKind::Memory => {
            let bytes = Some(instruction.memory_size().size() as u8).filter(|&it| it > 0);
            let holds_reference = context.descriptor.memory_type == Ty::Ref && bytes == Some(8);
            let mut memory = asm::Memory { bytes, holds_reference, ..asm::Memory::default() };
            memory.displacement = instruction.memory_displacement64() as i64;
            match (instruction.is_ip_rel_memory_operand(), referent()) {
                (true, asm::Operand::Memory(named)) => {
                    (memory.anchor, memory.displacement) = (named.anchor, 0)
                }
                (true, label @ asm::Operand::Label(_)) => return label,
                (true, _) => {}
                (false, _) => {
                    let present = |it| (it != Register::None).then(|| register(it)).flatten();
                    let scale = instruction.memory_index_scale() as u8;
                    memory.base = present(instruction.memory_base());
                    memory.index = present(instruction.memory_index()).map(|register| asm::Index {
                        register,
                        scale,
                        is_signed: false,
                    });
                }
            }
            asm::Operand::Memory(memory)
        }
        OpKind::Immediate32 => asm::Operand::Immediate((instruction.immediate32() as i32).into()),
        _ => asm::Operand::Immediate(instruction.immediate(index) as i64),
    }
}

fn operand(instruction: &Instruction, index: u32, context: &PrintContext) -> String {
    let referent = context.referent.unwrap_or_default();
    match instruction.op_kind(index) {
        OpKind::Register => register_name(instruction.op_register(index)).into(),
        OpKind::NearBranch64 if instruction.len() == 2 => format!("SHORT {referent}"),
        OpKind::NearBranch64 => referent.into(),
        OpKind::Memory => memory(instruction, context),
        OpKind::Immediate32 => immediate((instruction.immediate32() as i32).into(), 32),
        OpKind::Immediate8to32 => immediate(instruction.immediate8to32().into(), 32),
        _ => immediate(instruction.immediate(index) as i64, 64),
    }
}

fn immediate(value: i64, bits: u32) -> String {
    match value {
        -999..=999 => value.to_string(),
        -0xFF_FFFF..=-1000 => format!("-0x{:X}", -value),
        _ => format!("0x{:X}", value as u64 & u64::MAX >> (64 - bits)),
    }
}

fn memory(instruction: &Instruction, context: &PrintContext) -> String {
    let (descriptor, callee) = (context.descriptor, context.callee.unwrap_or_default());
    let referent = context.referent.unwrap_or_default();
    let place = match descriptor.fixup {
        Fixup::Relative { target: Referent::Label(_), .. } => return referent.into(),
        Fixup::Relative { .. } => format!("[reloc @{referent}]"),
        Fixup::Symbol { symbol: Symbol::CallCell(_) | Symbol::NativeCell(_), .. } => {
            return format!("[{callee}]");
        }
        _ if instruction.is_ip_rel_memory_operand() => {
            format!("[(reloc {:#x})]", instruction.ip_rel_memory_address())
        }
        _ => address_mode(instruction),
    };
    let size = match (descriptor.memory_type, instruction.memory_size().size()) {
        _ if descriptor.marks.contains(Marks::CALL) => return place + callee,
        (Ty::Ref, 8) => "gword",
        (Ty::ByRef, 0 | 8) => "bword",
        (_, 0) => return place,
        (_, 1) => "byte ",
        (_, 2) => "word ",
        (_, 4) => "dword",
        (_, 8) => "qword",
        (_, 16) => "xmmword",
        _ => "ymmword",
    };
    format!("{size} ptr {place}")
}

fn address_mode(instruction: &Instruction) -> String {
    let mut text = format!("[{}", register_name(instruction.memory_base()));
    // Writing to a string cannot fail.
    let _ = match (instruction.memory_index(), instruction.memory_index_scale()) {
        (Register::None, _) => Ok(()),
        (index, 1) => write!(text, "+{}", register_name(index)),
        (index, scale) => write!(text, "+{scale}*{}", register_name(index)),
    };
    let _ = match instruction.memory_displacement64() as i64 {
        0 => write!(text, "]"),
        below @ ..0 => write!(text, "-0x{:02X}]", -below),
        above => write!(text, "+0x{above:02X}]"),
    };
    text
}
