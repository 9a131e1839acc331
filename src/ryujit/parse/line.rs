//! One line of a listing as an instruction, if it is one.

use super::name;
use crate::asm::{self, Anchor, Memory, Operand, Syntax};
use crate::listing::Instruction;
use crate::target::Isa;

const SYNTAX: Syntax = Syntax { radix: 10, label: name::label };

const WITHOUT_OPERANDS: &[&str] = &[
    "ret",
    "nop",
    "int3",
    "vzeroupper",
    "cdq",
    "cqo",
    "cdqe",
    "cwde",
    "lock",
    "leave",
    "movsq",
    "movsd",
    "pause",
    "bkpt",
];
/// Their first operand may be a name, a number or a keyword.
const WITH_ANY_OPERAND: &[&str] = &[
    "call", "jmp", "tail.jmp", "rex.jmp", "bl", "b", "align", "push", "ret", "brk", "dmb", "dc",
    "rep", "prfm",
];

/// Its bytes are as printed, which for ARM64 is not memory order.
pub(super) fn instruction(line: &str) -> Option<Instruction> {
    let mut instruction = Instruction::default();
    let mut rest = line.trim();
    let is_hex = |word: &str| word.bytes().all(|it| matches!(it, b'0'..=b'9' | b'A'..=b'F'));
    let (word, after) = first_word(rest);
    let has_id = word.starts_with("IN") && word.ends_with(':');
    if has_id {
        rest = after;
        let (word, after) = first_word(rest);
        if word.len() == 6 && is_hex(word) {
            instruction.offset = u32::from_str_radix(word, 16).ok();
            rest = after;
        }
    }
    let (mut mnemonic, mut rest) = first_word(rest);
    while !mnemonic.is_empty() && mnemonic.len() % 2 == 0 && is_hex(mnemonic) {
        let pairs = (0..mnemonic.len()).step_by(2).map(|at| &mnemonic[at..at + 2]);
        instruction.bytes.extend(pairs.flat_map(|pair| u8::from_str_radix(pair, 16)));
        (mnemonic, rest) = first_word(rest);
    }
    let is_mnemonic = mnemonic.starts_with(|it: char| it.is_ascii_lowercase())
        && mnemonic.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_'));
    if !is_mnemonic {
        return None;
    }
    let marker = [rest.find(';'), rest.find("//")].into_iter().flatten().min();
    let (text, remark) = rest.split_at(marker.unwrap_or(rest.len()));
    let text = text.trim_end();
    instruction.asm = asm::Instruction {
        mnemonic: mnemonic.into(),
        operands: asm::operands(mnemonic, text, SYNTAX),
    };
    let is_laid_out =
        has_id || line.starts_with("       ") && line.contains(&format!("{mnemonic} "));
    if !is_plausible(&instruction.asm, text, is_laid_out, line.ends_with(' ')) {
        return None;
    }

    let marker = if remark.starts_with(';') { ";" } else { "//" };
    let remark = remark.trim_start_matches([';', '/']).trim();
    instruction.spelling =
        if remark.is_empty() { text.into() } else { format!("{text} {marker} {remark}") };
    let is_transfer = instruction.asm.is_call() || instruction.asm.is_jump();
    let in_remark = remark.strip_prefix("code for ").or(is_transfer.then_some(remark));
    let names = instruction.asm.symbol().map(|name| &**name).into_iter().chain(in_remark);
    instruction.referent = names.filter_map(name::referent).next();
    Some(instruction)
}

/// Whether a line is code rather than the program's own words.
fn is_plausible(it: &asm::Instruction, text: &str, is_laid_out: bool, is_padded: bool) -> bool {
    let takes_anything = it.is(WITH_ANY_OPERAND);
    match it.operands.first() {
        None => it.is(WITHOUT_OPERANDS) || is_laid_out && is_padded,
        Some(Operand::Memory(Memory { base: None, bytes: None, anchor, .. }))
            if !matches!(anchor, Anchor::Cell(_)) =>
        {
            is_laid_out || takes_anything
        }
        Some(first) if is_evident(first) && !matches!(first, Operand::Immediate(_)) => true,
        Some(_) if takes_anything => {
            is_laid_out
                || text.contains("CORINFO_HELP_")
                || text.contains(':') && text.contains('(')
        }
        Some(_) => is_laid_out,
    }
}

/// Whether an operand could hardly be a word of English.
fn is_evident(operand: &Operand) -> bool {
    match operand {
        Operand::Memory(memory) => !matches!(memory.anchor, Anchor::Cell(_)),
        Operand::Unknown
        | Operand::Keyword(_)
        | Operand::Symbol(_)
        | Operand::Condition(_)
        | Operand::Shift(..) => false,
        _ => true,
    }
}

/// The instruction set that its registers prove. 32-bit addresses are x86's.
pub(super) fn isa(it: &asm::Instruction) -> Option<Isa> {
    if it.registers().any(asm::Register::is_arm64) || it.is(&["bl"]) {
        return Some(Isa::Arm64);
    }
    let base = it.memory().and_then(|memory| memory.base);
    if it.registers().chain(base).any(|register| register.id.is_integer() && register.bytes == 8) {
        return Some(Isa::X64);
    }
    let pushes = it.is(&["push", "pop"]) && it.register(0).is_some();
    (base.is_some() || pushes).then_some(Isa::X86)
}

/// The instructions after a label, in a fragment whose line breaks were lost in pasting. Each starts
/// at a lower-case word that is no operand and has one after it.
pub(super) fn run_on(line: &str) -> Vec<&str> {
    let is_operand = |word: &str| asm::operands("", word, SYNTAX).first().is_some_and(is_evident);
    let starts_here = |&at: &usize| {
        let (word, rest) = first_word(&line[at..]);
        let next = first_word(rest).0;
        let takes_operand = is_operand(next)
            || next.starts_with("CORINFO_")
            || next.ends_with("word")
            || next == "SHORT"
            || next == "byte";
        let is_name = !word.is_empty()
            && word.bytes().all(|it| it.is_ascii_lowercase())
            && word != "ptr"
            && !is_operand(word);
        is_name
            && (takes_operand || WITHOUT_OPERANDS.contains(&word))
            && !line[..at].trim_end().ends_with(',')
    };
    let spaces = line.match_indices(' ').map(|(at, _)| at + 1);
    let starts: Vec<_> = spaces.filter(starts_here).chain([line.len()]).collect();
    // What a checked JIT prints after a label has `=` in every few words.
    starts.windows(2).map(|pair| &line[pair[0]..pair[1]]).filter(|it| !it.contains('=')).collect()
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}
