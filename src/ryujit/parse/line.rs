//! One line of a listing as an instruction, if it is one.

use super::operand::{self, Isa, Memory, Operand, Register};
use crate::target::convention::arm64;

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

#[derive(Clone, Debug, Default)]
pub(in crate::ryujit) struct Instruction {
    /// The zero-based line of the text.
    pub line: usize,
    pub offset: Option<u32>,
    /// As printed, which for ARM64 is not memory order.
    pub bytes: Vec<u8>,
    pub mnemonic: String,
    /// The operands as printed.
    pub text: String,
    pub operands: Vec<Operand>,
    /// RyuJIT's own comment, without its marker.
    pub remark: String,
    /// An index into its method's groups.
    pub group: usize,
    /// Whether instructions may be missing before it.
    pub follows_gap: bool,
    /// Whether it is one of several on a line.
    pub shares_line: bool,
}

impl Instruction {
    pub(super) fn parse(line: &str) -> Option<Instruction> {
        let mut instruction = Instruction::default();
        let mut rest = line.trim();
        let is_hex = |word: &str| word.bytes().all(|it| matches!(it, b'0'..=b'9' | b'A'..=b'F'));
        let (word, after) = first_word(rest);
        let has_id = word.starts_with("IN") && word.ends_with(':');
        if has_id {
            rest = after;
            let (word, after) = first_word(rest);
            if word.len() == 6 && is_hex(word) {
                (instruction.offset, rest) = (u32::from_str_radix(word, 16).ok(), after);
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
        instruction.remark = remark.trim_start_matches([';', '/']).trim().into();
        instruction.text = text.trim_end().into();
        instruction.operands = operand::operands(text);
        instruction.mnemonic = mnemonic.into();

        let is_laid_out =
            has_id || line.starts_with("       ") && line.contains(&format!("{mnemonic} "));
        let is_plausible = match instruction.operands.first() {
            None => WITHOUT_OPERANDS.contains(&mnemonic) || is_laid_out && line.ends_with(' '),
            Some(Operand::Other | Operand::Immediate(_))
                if WITH_ANY_OPERAND.contains(&mnemonic) =>
            {
                is_laid_out
                    || text.contains("CORINFO_HELP_")
                    || text.contains(':') && text.contains('(')
            }
            // A mask or predicate register, or a jump within a prolog.
            Some(Operand::Other | Operand::Immediate(_)) => {
                is_laid_out && (text.contains(',') || text.contains("instr"))
            }
            Some(Operand::Memory(Memory { base: None, bytes: None, .. })) => {
                is_laid_out || WITH_ANY_OPERAND.contains(&mnemonic)
            }
            Some(_) => true,
        };
        is_plausible.then_some(instruction)
    }

    /// The instruction set that its registers prove. 32-bit addresses are x86's.
    pub(super) fn isa(&self) -> Option<Isa> {
        let names = self.text.split(|it: char| !it.is_ascii_alphanumeric());
        let is_arm = |it: &Register| {
            it.id == arm64::SP
                || it.name.starts_with(['w', 'v', 'q', 'f', 'l'])
                || it.name.starts_with('x') && !it.name.starts_with("xmm")
        };
        if self.registers().any(|it| is_arm(&it)) || self.mnemonic == "bl" {
            return Some(Isa::Arm64);
        }
        let is_wide = |name: &str| {
            matches!(
                name,
                "rax" | "rcx" | "rdx" | "rbx" | "rsp" | "rbp" | "rsi" | "rdi" | "r8" | "r11"
            )
        };
        if names.clone().any(is_wide) {
            return Some(Isa::X64);
        }
        let has_narrow_address = ["[e", " ebp-", " ebp+"].iter().any(|it| self.text.contains(it));
        let pushes_narrow =
            self.is(&["push", "pop"]) && self.register(0).is_some_and(|it| it.bytes == 4);
        (has_narrow_address || pushes_narrow).then_some(Isa::X86)
    }

    pub fn is(&self, mnemonics: &[&str]) -> bool {
        mnemonics.contains(&self.mnemonic.as_str())
    }

    pub fn register(&self, position: usize) -> Option<Register> {
        if let Operand::Register(register) = self.operands.get(position)? {
            Some(*register)
        } else {
            None
        }
    }

    pub fn registers(&self) -> impl Iterator<Item = Register> {
        (0..self.operands.len()).filter_map(|position| self.register(position))
    }

    /// The last operand, if it is a number.
    pub fn immediate(&self) -> Option<i64> {
        if let Operand::Immediate(value) = self.operands.last()? { Some(*value) } else { None }
    }

    pub fn memory(&self) -> Option<&Memory> {
        self.operands
            .iter()
            .find_map(|it| if let Operand::Memory(memory) = it { Some(memory) } else { None })
    }

    pub fn label(&self) -> Option<u32> {
        if let Operand::Label(number) = self.operands.last()? { Some(*number) } else { None }
    }

    pub fn is_call(&self) -> bool {
        self.is(&["call", "bl", "blr"])
    }

    pub fn is_jump(&self) -> bool {
        self.is(&["jmp", "tail.jmp", "rex.jmp", "b", "br", "br_tail"])
    }

    pub fn is_conditional_jump(&self) -> bool {
        const CONDITIONS: &[&str] =
            &["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];
        let condition = self.mnemonic.strip_prefix('b').map(|it| it.trim_start_matches('.'));
        self.mnemonic.starts_with('j') && !self.is_jump()
            || condition.is_some_and(|it| CONDITIONS.contains(&it))
            || self.is(&["cbz", "cbnz", "tbz", "tbnz"])
    }

    pub fn falls_through(&self) -> bool {
        !self.is_jump() && !self.is(&["ret", "int3", "brk", "bkpt", "brk_unix", "brk_windows"])
    }

    /// The method or helper that a call or a jump names, in its operand or in its remark.
    pub fn callee(&self) -> Option<&str> {
        if !self.is_call() && !self.is_jump() {
            return None;
        }
        let written = match self.operands.first()? {
            Operand::Memory(_) => self.text.split_once(']').map_or("", |(_, name)| name),
            Operand::Other => self
                .text
                .strip_prefix('[')
                .and_then(|it| it.strip_suffix(']'))
                .unwrap_or(&self.text),
            _ => "",
        };
        [written, &self.remark].into_iter().find_map(method_in)
    }
}

/// The name in `T:M(int)`, `code for T:M(int)` or `CORINFO_HELP_THROW`.
pub(in crate::ryujit) fn method_in(text: &str) -> Option<&str> {
    let name = text.strip_prefix("code for ").unwrap_or(text).trim();
    let is_method = name.contains(':') && name.contains('(') && !name.starts_with(['\'', '"']);
    (is_method || name.starts_with("CORINFO_HELP_")).then_some(name)
}

/// The instructions after a label, in a fragment whose line breaks were lost in pasting. Each starts
/// at a lower-case word that is no operand and has one after it.
pub(super) fn run_on(line: &str) -> Vec<&str> {
    let is_operand =
        |word: &str| !matches!(operand::operands(word).first(), None | Some(Operand::Other));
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
