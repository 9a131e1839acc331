//! Operands from text, as compilers and disassemblers print them for x64, x86 and ARM64.

use super::{Anchor, Condition, Index, Label, Memory, Operand, Register, Shift};

/// What differs from one printer to the next.
#[derive(Clone, Copy)]
pub(crate) struct Syntax {
    /// The base of a number that has no `0x` or `h`.
    pub radix: u32,
    /// The label that a word names, if it names one.
    pub label: fn(&str) -> Option<Label>,
}

/// `text` is what follows the mnemonic, without any comment.
pub(crate) fn operands(mnemonic: &str, text: &str, syntax: Syntax) -> Vec<Operand> {
    let is_transfer = matches!(mnemonic, "call" | "jmp" | "tail.jmp" | "rex.jmp" | "bl" | "b");
    let mut operands = Vec::new();
    if is_transfer && !text.trim().is_empty() {
        syntax.push_target(text.trim(), &mut operands);
    } else {
        parts(text).for_each(|part| syntax.push_operand(part, &mut operands));
    }
    operands
}

/// Splits at the commas outside brackets.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let parts = text.split(move |character| {
        depth += i32::from("[({".contains(character)) - i32::from("])}".contains(character));
        character == ',' && depth == 0
    });
    parts.map(str::trim).filter(|part| !part.is_empty())
}

/// `24`, `-0x18`, `18H`, `#24`, and `owner/repo#24`, which GitHub makes of a pasted `#24`.
pub(crate) fn number(text: &str, radix: u32) -> Option<i64> {
    let text = text.rsplit('#').next()?;
    let digits = text.trim_start_matches(['-', '+']);
    let magnitude = match digits.strip_prefix("0x").or(digits.strip_suffix(['H', 'h'])) {
        Some(hex) => u64::from_str_radix(hex, 16).ok()?,
        None => u64::from_str_radix(digits, radix).ok()?,
    } as i64;
    Some(if text.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
}

impl Syntax {
    /// A call's target may be a name with brackets and commas of its own, and may follow a cell.
    fn push_target(self, text: &str, operands: &mut Vec<Operand>) {
        let (place, name) = text.split_at(text.find(']').map_or(text.len(), |end| end + 1));
        let operand = self.operand(place);
        if !matches!(operand, Operand::Unknown | Operand::Keyword(_)) {
            operands.push(operand);
            operands.extend((!name.trim().is_empty()).then(|| Operand::Symbol(name.trim().into())));
            return;
        }
        operands.push(match text.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            Some(name) => {
                Operand::Memory(Memory { anchor: Anchor::Cell(name.into()), ..Memory::default() })
            }
            None => Operand::Symbol(text.into()),
        });
    }

    fn push_operand(self, text: &str, operands: &mut Vec<Operand>) {
        // RyuJIT puts no comma before the shift of an immediate.
        match text.split_once(' ').and_then(|(first, rest)| Some((first, shift(rest)?))) {
            Some((first, (shift, bits))) => {
                operands.extend([self.operand(first), Operand::Shift(shift, bits)]);
            }
            None => operands.push(self.operand(text)),
        }
    }

    fn operand(self, text: &str) -> Operand {
        let text = text.strip_prefix("SHORT ").or(text.strip_prefix("short ")).unwrap_or(text);
        let text = text.trim();
        if let Some(label) = (self.label)(text.trim_matches(['[', ']'])) {
            return Operand::Label(label);
        }
        if let Some(register) = Register::named(text) {
            return Operand::Register(register);
        }
        if let Some(memory) = self.memory(text) {
            return Operand::Memory(memory);
        }
        if let Some(value) = number(text, self.radix) {
            return Operand::Immediate(value);
        }
        if let Some((shift, bits)) = shift(text) {
            return Operand::Shift(shift, bits);
        }
        if let Some(count) = text.strip_suffix(" instr").and_then(|it| it.parse().ok()) {
            return Operand::Skip(count);
        }
        if let Some(value) = text.strip_prefix('#').and_then(|it| it.parse().ok()) {
            return Operand::Float(value);
        }
        match text {
            "xzr" => Operand::Zero { bytes: 8 },
            "wzr" => Operand::Zero { bytes: 4 },
            "edx:eax" => Operand::Accumulator { bytes: 4 },
            "rdx:rax" => Operand::Accumulator { bytes: 8 },
            _ if text.bytes().all(|it| it.is_ascii_lowercase()) => Condition::of_arm64(text)
                .map_or_else(|| Operand::Keyword(text.into()), Operand::Condition),
            // What follows is an arrangement or a mask.
            _ => Register::named(text.split([' ', '.', '{']).next().unwrap_or_default())
                .map_or(Operand::Unknown, Operand::Register),
        }
    }

    fn memory(self, text: &str) -> Option<Memory> {
        let (prefix, rest) = text.split_once('[')?;
        let (inside, after) = rest.split_once(']')?;
        let size = prefix.trim_end().strip_suffix("ptr").map(str::trim_end);
        let bytes = match size {
            None if prefix.is_empty() => None,
            None => return None,
            Some("byte") => Some(1),
            Some("word") => Some(2),
            Some("dword") => Some(4),
            Some("xmmword") => Some(16),
            Some("ymmword") => Some(32),
            Some("zmmword") => Some(64),
            Some(_) => Some(8),
        };
        let mut memory = Memory {
            bytes,
            holds_reference: size == Some("gword"),
            writes_back: after.starts_with('!'),
            ..Memory::default()
        };
        if let Some((_, offset)) = inside.split_once("@RWD") {
            memory.anchor = Anchor::Data(offset.parse().ok()?);
            return Some(memory);
        }
        if inside.contains("reloc") || inside.contains("RELOC") {
            let address = inside.trim_end_matches(')').rsplit(' ').next()?;
            match number(address, self.radix).filter(|_| inside.contains("reloc")) {
                Some(address) => memory.displacement = address,
                None => memory.anchor = Anchor::Hidden,
            }
            return Some(memory);
        }
        // A checked JIT may name the local first: `[V12+0x4 ebp-0x40]`.
        let names_local = inside.starts_with(['V', 'T']) && !inside.contains(':');
        let address = inside.split_once(' ').filter(|_| names_local).map_or(inside, |it| it.1);
        let signed = address.replace("#-", "-").replace('-', "+-");
        for term in signed.split(['+', ',']).map(str::trim).filter(|term| !term.is_empty()) {
            self.add_term(term, &mut memory)?;
        }
        // Beside a register it has 32 bits, which may be printed without their sign.
        if memory.base.is_some() {
            memory.displacement = i64::from(memory.displacement as i32);
        }
        Some(memory)
    }

    fn add_term(self, term: &str, memory: &mut Memory) -> Option<()> {
        if let Some((left, right)) = term.split_once('*') {
            let register = Register::named(left).or(Register::named(right))?;
            let scale = left.parse().or(right.parse()).ok()?;
            memory.index = Some(Index { register, scale, is_signed: false });
        } else if let Some(register) = Register::named(term) {
            match memory.base {
                None => memory.base = Some(register),
                Some(_) => memory.index = Some(Index { register, scale: 1, is_signed: false }),
            }
        } else if let Some((shift, bits)) = shift(term) {
            let index = memory.index.as_mut()?;
            index.scale = 1 << bits.min(4);
            index.is_signed = matches!(shift, Shift::Extend { is_signed: true, .. });
        } else {
            memory.displacement = number(term, self.radix)?;
        }
        Some(())
    }
}

/// `LSL #16`, `sxtw`.
fn shift(text: &str) -> Option<(Shift, u8)> {
    let (name, bits) = text.split_once(' ').unwrap_or((text, "0"));
    let extend = |bytes, is_signed| Shift::Extend { bytes, is_signed };
    let shift = match name.to_ascii_lowercase().as_str() {
        "lsl" => Shift::Left,
        "lsr" => Shift::Right,
        "asr" => Shift::RightSigned,
        "ror" => Shift::Rotate,
        "msl" => Shift::LeftWithOnes,
        "uxtb" => extend(1, false),
        "uxth" => extend(2, false),
        "uxtw" => extend(4, false),
        "uxtx" => extend(8, false),
        "sxtb" => extend(1, true),
        "sxth" => extend(2, true),
        "sxtw" => extend(4, true),
        "sxtx" => extend(8, true),
        _ => return None,
    };
    Some((shift, number(bits.trim(), 10)?.try_into().ok()?))
}
