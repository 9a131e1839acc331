//! Operands from text, as compilers and disassemblers print them for x64, x86 and ARM64.

use super::{Anchor, Condition, Index, Label, Mask, Memory, Operand, Register, Shift};
use crate::target::Isa;

/// What differs from one printer to the next.
#[derive(Clone, Copy)]
pub(crate) struct Syntax {
    /// The base of a number that has no `0x` or `h`.
    pub radix: u32,
    /// The label that a word names, if it names one.
    pub label: fn(&str) -> Option<Label>,
}

/// What precedes `ptr`. The other such words, `gword` and `bword`, are for pointers.
pub(super) const SIZES: [(&str, u8); 7] = [
    ("byte", 1),
    ("word", 2),
    ("dword", 4),
    ("qword", 8),
    ("xmmword", 16),
    ("ymmword", 32),
    ("zmmword", 64),
];

pub(super) const SHIFTS: [(&str, Shift); 13] = [
    ("LSL", Shift::Left),
    ("LSR", Shift::Right),
    ("ASR", Shift::RightSigned),
    ("ROR", Shift::Rotate),
    ("MSL", Shift::LeftWithOnes),
    ("UXTB", Shift::Extend { bytes: 1, is_signed: false }),
    ("UXTH", Shift::Extend { bytes: 2, is_signed: false }),
    ("UXTW", Shift::Extend { bytes: 4, is_signed: false }),
    ("UXTX", Shift::Extend { bytes: 8, is_signed: false }),
    ("SXTB", Shift::Extend { bytes: 1, is_signed: true }),
    ("SXTH", Shift::Extend { bytes: 2, is_signed: true }),
    ("SXTW", Shift::Extend { bytes: 4, is_signed: true }),
    ("SXTX", Shift::Extend { bytes: 8, is_signed: true }),
];

/// `text` is what follows the mnemonic, without any comment.
pub(crate) fn operands(mnemonic: &str, text: &str, syntax: Syntax) -> Vec<Operand> {
    let is_transfer = matches!(mnemonic, "call" | "jmp" | "tail.jmp" | "rex.jmp" | "bl" | "b");
    let mut operands = Vec::new();
    if is_transfer && !text.trim().is_empty() {
        syntax.push_target(text.trim(), &mut operands);
    } else if is_prefix(mnemonic) && !text.trim().is_empty() {
        let (prefixed, rest) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
        operands.push(Operand::Keyword(prefixed.into()));
        parts(rest).for_each(|part| syntax.push_operand(part, &mut operands));
    } else {
        parts(text).for_each(|part| syntax.push_operand(part, &mut operands));
    }
    operands
}

/// The instruction that follows it on its line becomes a keyword and further operands.
pub(super) fn is_prefix(mnemonic: &str) -> bool {
    matches!(mnemonic, "lock" | "rep" | "repe" | "repz" | "repne" | "repnz")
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
    let text = match text.rsplit_once('#') {
        Some((before, _)) if before.contains(' ') => return None,
        Some((_, text)) => text,
        None => text,
    };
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
        // A rounding mode, or the flags of APX's `ccmp`, may follow an operand without a comma.
        let is_option = |option: &&str| option.ends_with("sae}") || option.starts_with("{dfv");
        if let Some(option) = text.rfind('{').map(|start| &text[start..]).filter(is_option) {
            let before = text[..text.len() - option.len()].trim();
            operands.extend((!before.is_empty()).then(|| self.operand(before)));
            operands.push(Operand::Keyword(option.into()));
            return;
        }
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
        if let Some(count) = skip(text) {
            return Operand::Skip(count);
        }
        if let Some(value) = text.strip_prefix('#').and_then(|it| it.parse().ok()) {
            return Operand::Float(value);
        }
        // `align [4 bytes for IG03]`.
        if let Some(bytes) = between(text, "[", ' ').filter(|_| text.contains(" bytes")) {
            return bytes.parse().map_or(Operand::Unknown, Operand::Immediate);
        }
        // Such as `ish`, `pldl1keep`, `tpidr_el0` and `mul #2`.
        let is_word = text.starts_with(|it: char| it.is_ascii_lowercase())
            && text.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'_')
            || text.starts_with("mul ");
        match text {
            "xzr" => Operand::Zero { bytes: 8 },
            "wzr" => Operand::Zero { bytes: 4 },
            "edx:eax" => Operand::Accumulator { bytes: 4 },
            "rdx:rax" => Operand::Accumulator { bytes: 8 },
            _ if is_word => Condition::of_arm64(text)
                .map_or_else(|| Operand::Keyword(text.into()), Operand::Condition),
            _ => decorated_register(text).unwrap_or(Operand::Unknown),
        }
    }

    fn memory(self, text: &str) -> Option<Memory> {
        let (prefix, rest) = text.split_once('[')?;
        let (inside, after) = rest.split_once(']')?;
        let segment = ["FS", "GS"].into_iter().find(|name| {
            prefix.strip_suffix(':').is_some_and(|it| it.to_ascii_uppercase().ends_with(name))
        });
        let prefix = &prefix[..prefix.len() - segment.map_or(0, |name| name.len() + 1)];
        let size = prefix.trim_end().strip_suffix("ptr").map(str::trim_end);
        let bytes = match size {
            None if prefix.is_empty() => None,
            None => return None,
            Some(size) => Some(SIZES.iter().find(|(name, _)| *name == size).map_or(8, |it| it.1)),
        };
        let mut memory = Memory {
            bytes,
            holds_reference: size == Some("gword"),
            writes_back: after.starts_with('!'),
            broadcast: between(after, "{1to", '}').and_then(|count| count.parse().ok()),
            mask: mask(after),
            segment,
            anchor: if segment.is_some() { Anchor::Hidden } else { Anchor::Zero },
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
            // ARM64 adds the low bits of the address to a register that holds its page.
            memory.base = inside.split_once(',').and_then(|(base, _)| Register::named(base));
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
        if term == "xzr" {
            return Some(());
        }
        if term.eq_ignore_ascii_case("mul vl") {
            memory.counts_vectors = true;
        } else if let Some((left, right)) = term.split_once('*') {
            let register = Register::named(left).or(Register::named(right))?;
            let scale = left.parse().or(right.parse()).ok()?;
            memory.index = Some(Index { register, scale, is_signed: false });
        } else if let Some(register) =
            Register::named(term).or_else(|| decorated_register(term)?.register())
        {
            match memory.base {
                None => memory.base = Some(register),
                Some(_) => memory.index = Some(Index { register, scale: 1, is_signed: false }),
            }
        } else if let Some((shift, bits)) = shift(term) {
            let index = memory.index.as_mut()?;
            index.scale = 1u8.checked_shl(bits.into())?;
            if matches!(shift, Shift::Extend { bytes: 4, .. }) && index.register.id.is_integer() {
                index.register = Register::of(Isa::Arm64, index.register.id, 4);
            }
            index.is_signed = matches!(shift, Shift::Extend { is_signed: true, .. });
        } else {
            memory.displacement = memory.displacement.wrapping_add(number(term, self.radix)?);
        }
        Some(())
    }
}

fn between<'a>(text: &'a str, open: &str, close: char) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

/// `{k1}{z}`.
fn mask(text: &str) -> Option<Mask> {
    let register = Register::named(between(text, "{", '}')?)?;
    Some(Mask { register, zeroes: text.contains("{z}") })
}

/// A register with a mask, an arrangement or an index, or a list of such.
fn decorated_register(text: &str) -> Option<Operand> {
    if let Some(list) = text.strip_prefix('{') {
        return register_list(list);
    }
    let (name, decoration) = text.split_at(text.find([' ', '.', '{', '/'])?);
    let register = Register::named(name).filter(|it| !it.id.is_integer())?;
    if let Some(kind) = decoration.strip_prefix('/') {
        return Some(Operand::Predicate(Mask { register, zeroes: kind == "z" }));
    }
    let Some(arrangement) = decoration.strip_prefix('.') else {
        return Some(Operand::Masked(register, mask(decoration)?));
    };
    let (count, rest) = arrangement.split_at(arrangement.find(|it: char| !it.is_ascii_digit())?);
    let (letter, index) = rest.split_at_checked(1)?;
    let lane_bytes = 1 << "bhsdq".find(letter)?;
    let bytes = match count {
        "" => register.bytes,
        _ => count
            .parse::<u8>()
            .ok()?
            .checked_mul(lane_bytes)
            .filter(|bytes| matches!(bytes, 2 | 4 | 8 | 16))?,
    };
    if index.is_empty() {
        return Some(Operand::Vector { register: Register { bytes, ..register }, lane_bytes });
    }
    // The dot products' `v0.4b[1]` is the second group of four bytes.
    let lane_bytes = if count.is_empty() || bytes > 4 { lane_bytes } else { bytes };
    Some(Operand::Element { register, lane_bytes, index: between(index, "[", ']')?.parse().ok()? })
}

/// What follows the `{` of `{v0.16b, v1.16b}`, `{ z0.s - z3.s }` or `{v0.s}[1]`.
fn register_list(text: &str) -> Option<Operand> {
    let (members, after) = text.split_once('}')?;
    let member = |text: &str| match text.trim() {
        text if text.starts_with('{') => None,
        text => decorated_register(text),
    };
    let Operand::Vector { register: first, lane_bytes } =
        member(members.split([',', '-']).next()?)?
    else {
        return None;
    };
    let last = member(members.rsplit([',', '-']).next()?)?.register()?;
    // The numbers wrap around.
    let count = last.id.number().wrapping_sub(first.id.number()) % 32 + 1;
    let index = between(after, "[", ']').and_then(|index| index.parse().ok());
    (count <= 4).then_some(Operand::List { first, count, lane_bytes, index })
}

/// `pc-16 (-4 instructions)`, or with the distance from the instruction itself `pc-0xC` and `$-0xc`.
fn skip(text: &str) -> Option<i32> {
    if let Some(count) = text.strip_suffix(" instr") {
        return count.parse().ok();
    }
    let distance = text.strip_prefix("pc").or(text.strip_prefix('$'))?;
    match between(distance, "(", ' ') {
        Some(count) => count.parse().ok(),
        None => (number(distance, 10)? / 4 - 1).try_into().ok(),
    }
}

/// `LSL #16`, `sxtw`.
fn shift(text: &str) -> Option<(Shift, u8)> {
    let (name, bits) = text.split_once(' ').unwrap_or((text, "0"));
    let (_, shift) = *SHIFTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some((shift, number(bits.trim(), 10)?.try_into().ok()?))
}
