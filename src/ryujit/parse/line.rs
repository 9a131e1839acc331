//! One line of a listing as an instruction, if it is one.

use std::borrow::Cow;

use super::dialect::Dialect;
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
    "mfence",
    "lfence",
    "sfence",
    "cpuid",
];
/// Their first operand may be a name, a number or a keyword.
const WITH_ANY_OPERAND: &[&str] = &[
    "call", "jmp", "tail.jmp", "rex.jmp", "bl", "b", "align", "push", "ret", "brk", "dmb", "dc",
    "rep", "prfm",
];

/// What the method so far says of how to read its next line.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting {
    pub dialect: Dialect,
    /// Whether a title or a label has settled the dialect.
    pub is_settled: bool,
    /// The indentation of its latest instruction.
    pub indent: Option<usize>,
}

/// A line of code.
pub(super) struct Code {
    /// Its bytes are as printed, which for ARM64 is not memory order.
    pub instruction: Instruction,
    pub address: Option<u64>,
    pub dialect: Dialect,
    pub indent: usize,
    pub has_remark: bool,
    /// Only its place shows it to be code, so nothing is known to hold after it.
    pub is_opaque: bool,
}

pub(super) fn code(line: &str, setting: Setting) -> Option<Code> {
    let indent = line.len() - line.trim_start().len();
    let mut code = Code {
        instruction: Instruction::default(),
        address: None,
        dialect: setting.dialect,
        indent,
        has_remark: false,
        is_opaque: false,
    };
    let (mnemonic, rest) = first_word(code.read_place(line.trim()));
    let is_in_column = indent > 0 && setting.indent == Some(indent)
        || setting.is_settled && matches!(indent, 7 | 12);
    // A prefix such as APX's `{nf}`, or what a disassembler makes of data.
    let is_odd = mnemonic == "(bad)" || mnemonic.starts_with('{') && mnemonic.ends_with('}');
    if !(is_mnemonic(mnemonic) || is_odd && is_in_column) {
        return None;
    }
    let marker = [rest.find(';'), rest.find("//")].into_iter().flatten().min();
    let (text, remark) = rest.split_at(marker.unwrap_or(rest.len()));
    let text = text.trim_end();
    if !setting.is_settled && code.dialect == Dialect::RyuJit && has_tight_comma(text) {
        code.dialect = Dialect::BenchmarkDotNet;
    }
    let operands =
        if is_odd { vec![Operand::Unknown] } else { operands(mnemonic, text, code.dialect) };
    let instruction = &mut code.instruction;
    instruction.asm = asm::Instruction { mnemonic: mnemonic.into(), operands };

    let has_place = instruction.offset.is_some()
        || code.address.is_some()
        || line.trim_start().starts_with("IN");
    // Source code is indented too, but does not pad its first word.
    let after = if setting.is_settled { " " } else { "  " };
    let is_laid_out = has_place || indent >= 7 && line.contains(&format!("{mnemonic}{after}"));
    let is_sure = code.dialect.is_disassembled() && (has_place || is_in_column)
        || is_plausible(&instruction.asm, text, is_laid_out, line.ends_with(' '));
    let follows_bytes = setting.is_settled && !instruction.bytes.is_empty() && indent >= 7;
    if !is_sure && !is_in_column && !follows_bytes {
        return None;
    }
    code.is_opaque = is_odd || !is_sure;
    code.has_remark = !remark.is_empty();

    let marker = if remark.starts_with(';') { ";" } else { "//" };
    let remark = remark.trim_start_matches([';', '/']).trim();
    instruction.spelling =
        if remark.is_empty() { text.into() } else { format!("{text} {marker} {remark}") };
    instruction.remark = (!remark.is_empty()).then(|| remark.into());
    let is_transfer = instruction.asm.is_call() || instruction.asm.is_jump();
    let in_remark = remark
        .strip_prefix("code for ")
        .or(remark.strip_prefix("Precode of "))
        .or(is_transfer.then_some(remark));
    let symbol =
        instruction.asm.symbol().filter(|_| is_transfer || !code.dialect.is_disassembled());
    let names = symbol.map(|name| &**name).into_iter().chain(in_remark);
    instruction.referent = names.filter_map(name::referent).next();
    Some(code)
}

impl Code {
    /// Reads what may stand before a mnemonic: an id, an offset or an address, and code bytes.
    fn read_place<'a>(&mut self, mut rest: &'a str) -> &'a str {
        let is_hex = |word: &str| word.bytes().all(|it| matches!(it, b'0'..=b'9' | b'A'..=b'F'));
        let (word, after) = first_word(rest);
        // As code, a first byte of 7F is a jump of two bytes.
        let is_address = word.len() >= 12 && word.trim_start_matches('0').starts_with("7F")
            || word.len() >= 7 && self.dialect == Dialect::BenchmarkDotNet;
        if let Some(label) = word.strip_suffix(':').and_then(name::offset_label) {
            self.dialect = Dialect::SharpLab;
            self.instruction.offset = Some(label.0);
            return after;
        } else if word.starts_with("IN") && word.ends_with(':') {
            rest = after;
            let (word, after) = first_word(rest);
            if word.len() == 6 && is_hex(word) {
                self.instruction.offset = u32::from_str_radix(word, 16).ok();
                rest = after;
            }
        } else if is_address && is_hex(word) {
            self.dialect = Dialect::BenchmarkDotNet;
            self.address = u64::from_str_radix(word, 16).ok();
            rest = after;
        }
        loop {
            let (word, after) = first_word(rest);
            if word.is_empty() || word.len() % 2 == 1 || !is_hex(word) {
                return rest;
            }
            let pairs = (0..word.len()).step_by(2).map(|at| &word[at..at + 2]);
            self.instruction.bytes.extend(pairs.flat_map(|pair| u8::from_str_radix(pair, 16)));
            rest = after;
        }
    }
}

fn is_mnemonic(word: &str) -> bool {
    word.starts_with(|it: char| it.is_ascii_lowercase())
        && word.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_'))
}

/// `rsp,28`. RyuJIT always has a space there, and the disassemblers that do not count in hex.
fn has_tight_comma(text: &str) -> bool {
    let Some((first, rest)) = text.split_once(',') else { return false };
    let is_operand =
        first.ends_with(']') && !first.contains(':') || asm::Register::named(first).is_some();
    is_operand && !rest.is_empty() && !rest.starts_with(' ') && !text.contains(['#', '('])
}

fn operands(mnemonic: &str, text: &str, dialect: Dialect) -> Vec<Operand> {
    if !dialect.is_disassembled() {
        return asm::operands(mnemonic, text, SYNTAX);
    }
    // ARM64's numbers have a `#`, and come from another disassembler.
    let is_hex = dialect == Dialect::BenchmarkDotNet && !text.contains('#');
    let syntax = Syntax { radix: if is_hex { 16 } else { 10 }, ..SYNTAX };
    let text = text.strip_prefix("near ptr ").unwrap_or(text);
    // `mov rcx,offset MT_System.Object`: the name may have commas and brackets of its own.
    let named = text.find("offset ").or(text.find("MT_")).or(text.find("MD_"));
    if let Some((before, name)) = named.map(|at| text.split_at(at))
        && before.trim_end().ends_with(',')
    {
        let mut operands = asm::operands(mnemonic, before, syntax);
        operands.push(Operand::Symbol(name.trim_start_matches("offset ").into()));
        return operands;
    }
    // `call qword ptr [Class.Method(Int32)]`
    let cell = text.split_once(" ptr [").and_then(|(_, rest)| rest.strip_suffix(']'));
    if let Some(name) = cell.filter(|it| name::referent(it).is_some()) {
        let anchor = Anchor::Cell(name.into());
        return vec![Operand::Memory(Memory { anchor, ..Memory::default() })];
    }
    asm::operands(mnemonic, &with_ptr(text), syntax)
}

/// Older SharpLab has `dword [ecx]`.
fn with_ptr(text: &str) -> Cow<'_, str> {
    if text.contains("word [") || text.contains("byte [") {
        text.replace("word [", "word ptr [").replace("byte [", "byte ptr [").into()
    } else {
        text.into()
    }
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
