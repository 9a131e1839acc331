//! Spells decoded instructions as RyuJIT's listings do.
//!
//! The decoder chooses the aliases. Its registers, numbers and shifts are then respelled.

use std::sync::LazyLock;

use yaxpeax_arch::{Decoder, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Instruction, Opcode, Operand};

use crate::asm;
use crate::jit::backend::Printed;
use crate::jit::ir::Ty;
use crate::target::convention::Reg;

/// The decoder's name for a register, and RyuJIT's.
const RENAMED: [(&str, &str); 7] = [
    ("x16", "xip0"),
    ("w16", "wip0"),
    ("x17", "xip1"),
    ("w17", "wip1"),
    ("x29", "fp"),
    ("x30", "lr"),
    ("x31", "sp"),
];

const SEPARATORS: [char; 4] = [' ', ',', '[', ']'];

fn with_ryujits_registers(operands: &str) -> String {
    let tokens = operands.split_inclusive(SEPARATORS).flat_map(|token| {
        let word = token.trim_end_matches(SEPARATORS);
        [renamed(word), &token[word.len()..]]
    });
    tokens.collect()
}

fn renamed(name: &str) -> &str {
    RENAMED.iter().find(|(plain, _)| *plain == name).map_or(name, |(_, own)| own)
}

pub(super) fn register_name(register: Reg, ty: Ty) -> &'static str {
    static NAMES: LazyLock<[[String; 32]; 5]> = LazyLock::new(|| {
        ['w', 'x', 's', 'd', 'q']
            .map(|class| std::array::from_fn(|number| format!("{class}{number}")))
    });
    let class = match (register.is_vector(), ty.widened().scalar_size()) {
        (false, ..8) => 0,
        (false, _) => 1,
        (true, ..8) => 2,
        (true, 8) => 3,
        (true, _) => 4,
    };
    renamed(&NAMES[class][usize::from(register.number())])
}

/// `referent` names what a relative operand reaches. `is_address` says that a `movz` begins one.
pub(super) fn instruction(
    bytes: &[u8],
    referent: Option<(&str, &asm::Operand)>,
    is_address: bool,
) -> Printed {
    let decoded = InstDecoder::default().decode(&mut U8Reader::new(bytes));
    let decoded = decoded.unwrap_or_else(|error| panic!("{bytes:02X?} is no instruction: {error}"));
    let text = wide_move(&decoded, is_address).unwrap_or_else(|| decoded.to_string());
    let (mnemonic, operands) = text.split_once(' ').unwrap_or((&text, "lr"));
    // The decoder gives its operands as text, with `$` for a distance from the instruction.
    let operands = &with_ryujits_registers(operands);
    let mut typed = asm::operands(mnemonic, operands, asm::Syntax { radix: 10, label: |_| None });
    if let Some((last, (_, operand))) =
        typed.last_mut().zip(referent).filter(|_| operands.contains('$'))
    {
        *last = operand.clone();
    }
    let referent = referent.map(|(name, _)| name);
    let reads_place = mnemonic == "adr" || mnemonic == "ldr";
    let mut in_address = false;
    let respelled = operands.split_inclusive(SEPARATORS).map(|token| {
        let word = token.trim_end_matches(SEPARATORS);
        let spelled = match (word.split_at_checked(1), referent) {
            (Some(("$", _)), Some(name)) if name.starts_with("RWD") => format!("[@{name}]"),
            (Some(("$", _)), Some(name)) if reads_place => format!("[{name}]"),
            (Some(("$", _)), Some(name)) => name.into(),
            (Some(("$", distance)), None) => format!("pc{distance}"),
            (Some(("#", number)), _) => immediate(number, in_address),
            _ if matches!(word, "lsl" | "lsr" | "asr" | "sxtw" | "uxtw" | "uxtx") => {
                word.to_uppercase()
            }
            _ => word.into(),
        };
        in_address |= token.ends_with('[');
        spelled + &token[word.len()..]
    });
    let mnemonic = mnemonic.replace("b.", "b").replace("ldur", "ldr").replace("stur", "str");
    Printed {
        length: 4,
        asm: asm::Instruction { mnemonic, operands: typed },
        spelling: respelled.collect(),
    }
}

/// RyuJIT shows the sixteen bits that such a move holds, not the value that it makes.
fn wide_move(decoded: &Instruction, is_address: bool) -> Option<String> {
    let [dst, Operand::ImmShift(part, shift), ..] = decoded.operands else { return None };
    let mnemonic = match decoded.opcode {
        Opcode::MOVZ if shift == 0 && !is_address => "mov",
        Opcode::MOVZ => "movz",
        Opcode::MOVN => "movn",
        Opcode::MOVK => "movk",
        _ => return None,
    };
    let shift = if shift == 0 { String::new() } else { format!(" lsl #{shift}") };
    Some(format!("{mnemonic} {dst}, #{part:#x}{shift}"))
}

/// Small numbers are decimal, except as offsets.
fn immediate(number: &str, is_offset: bool) -> String {
    let (sign, digits) = number.split_at(usize::from(number.starts_with('-')));
    match digits.strip_prefix("0x").map(|digits| u64::from_str_radix(digits, 16)) {
        Some(Ok(small @ ..1000)) if !is_offset => format!("#{sign}{small}"),
        Some(Ok(value)) => format!("#{sign}0x{value:02X}"),
        _ => format!("#{number}"),
    }
}
