//! Operands as RyuJIT has printed them since .NET 6, for x64, x86 and ARM64.

use crate::target::convention::{Reg, arm64};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ryujit) enum Isa {
    X64,
    X86,
    Arm64,
}

impl Isa {
    /// The size of a pointer.
    pub fn word(self) -> i64 {
        if self == Isa::X86 { 4 } else { 8 }
    }
}

/// A register at one of its widths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ryujit) struct Register {
    pub id: Reg,
    pub bytes: u8,
    pub name: &'static str,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::ryujit) enum Operand {
    Register(Register),
    /// ARM64's `xzr` or `wzr`, with its size.
    Zero(u8),
    Immediate(i64),
    Memory(Memory),
    /// The number of an instruction group.
    Label(u32),
    /// A shift, a condition, a callee's name, or anything else.
    Other,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::ryujit) struct Memory {
    pub base: Option<Reg>,
    pub index: Option<Reg>,
    pub scale: u32,
    pub displacement: i64,
    /// The size that a `ptr` prefix gives.
    pub bytes: Option<u8>,
    /// ARM64's `!`.
    pub writes_back: bool,
    /// The label of the method's own data: `RWD00`.
    pub data: Option<String>,
}

const GENERAL: [[&str; 4]; 16] = [
    ["rax", "eax", "ax", "al"],
    ["rcx", "ecx", "cx", "cl"],
    ["rdx", "edx", "dx", "dl"],
    ["rbx", "ebx", "bx", "bl"],
    ["rsp", "esp", "sp", "spl"],
    ["rbp", "ebp", "bp", "bpl"],
    ["rsi", "esi", "si", "sil"],
    ["rdi", "edi", "di", "dil"],
    ["r8", "r8d", "r8w", "r8b"],
    ["r9", "r9d", "r9w", "r9b"],
    ["r10", "r10d", "r10w", "r10b"],
    ["r11", "r11d", "r11w", "r11b"],
    ["r12", "r12d", "r12w", "r12b"],
    ["r13", "r13d", "r13w", "r13b"],
    ["r14", "r14d", "r14w", "r14b"],
    ["r15", "r15d", "r15w", "r15b"],
];

/// The two families share no name but `sp`, which RyuJIT prints only for ARM64.
fn register(name: &str) -> Option<Register> {
    use std::sync::LazyLock;
    static NAMES: LazyLock<rustc_hash::FxHashMap<String, (Reg, u8)>> = LazyLock::new(|| {
        let mut names = rustc_hash::FxHashMap::default();
        for (number, widths) in (0..).zip(GENERAL) {
            names.extend(
                widths
                    .iter()
                    .zip([8, 4, 2, 1])
                    .map(|(&it, bytes)| (it.into(), (Reg(number), bytes))),
            );
        }
        let vectors = [
            ("xmm", 16),
            ("ymm", 32),
            ("zmm", 64),
            ("v", 16),
            ("q", 16),
            ("d", 8),
            ("s", 4),
            ("h", 2),
            ("b", 1),
        ];
        for number in 0..32 {
            names.extend(
                vectors.map(|(it, bytes)| (format!("{it}{number}"), (Reg::vector(number), bytes))),
            );
            names.extend(
                [("x", 8), ("w", 4)]
                    .map(|(it, bytes)| (format!("{it}{number}"), (Reg(number), bytes))),
            );
        }
        let special = [
            ("fp", arm64::FP),
            ("lr", arm64::LR),
            ("sp", arm64::SP),
            ("xip0", Reg(16)),
            ("xip1", Reg(17)),
            ("xpr", Reg(18)),
        ];
        names.extend(special.map(|(it, id)| (it.into(), (id, 8))));
        names.extend(
            [("wip0", 16), ("wip1", 17), ("wpr", 18)].map(|(it, id)| (it.into(), (Reg(id), 4))),
        );
        names
    });
    let (name, &(id, bytes)) = NAMES.get_key_value(name)?;
    Some(Register { id, bytes, name })
}

/// `24`, `-0x18`, `18H`, `#24`, and `owner/repo#24`, which GitHub makes of a pasted `#24`.
pub(in crate::ryujit) fn number(text: &str) -> Option<i64> {
    let text = text.rsplit('#').next()?;
    let digits = text.trim_start_matches(['-', '+']);
    let magnitude = match digits.strip_prefix("0x").or(digits.strip_suffix('H')) {
        Some(hex) => u64::from_str_radix(hex, 16).ok()?,
        None => digits.parse().ok()?,
    } as i64;
    Some(if text.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
}

/// The group that `G_M25381_IG04` names.
pub(in crate::ryujit) fn label(text: &str) -> Option<u32> {
    let (method, group) = text.strip_prefix("G_M")?.split_once("_IG")?;
    method.parse::<u32>().ok().and(group.parse().ok())
}

/// Splits at the commas outside brackets.
pub(super) fn operands(text: &str) -> Vec<Operand> {
    let mut depth = 0;
    let parts = text.split(|character| {
        depth += i32::from("[({".contains(character)) - i32::from("])}".contains(character));
        character == ',' && depth == 0
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).map(operand).collect()
}

fn operand(text: &str) -> Operand {
    let text = text.strip_prefix("SHORT ").unwrap_or(text);
    if let Some(memory) = memory(text) {
        return memory
            .data
            .as_deref()
            .and_then(label)
            .map_or(Operand::Memory(memory), Operand::Label);
    }
    // What follows is a shift, an arrangement or a mask.
    let word = text.trim_start_matches('{').split([' ', '.', '{', '}']).next().unwrap_or_default();
    match word {
        "xzr" => Operand::Zero(8),
        "wzr" => Operand::Zero(4),
        _ => (register(word).map(Operand::Register))
            .or_else(|| label(word).map(Operand::Label))
            .or_else(|| number(word).map(Operand::Immediate))
            .unwrap_or(Operand::Other),
    }
}

fn memory(text: &str) -> Option<Memory> {
    let (prefix, rest) = text.split_once('[')?;
    let (inside, after) = rest.split_once(']')?;
    let bytes = match prefix.trim_end().strip_suffix("ptr").map(str::trim_end) {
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
    let mut memory =
        Memory { bytes, scale: 1, writes_back: after.starts_with('!'), ..Memory::default() };
    if inside.contains("reloc") || inside.contains('@') || inside.starts_with("G_M") {
        let name = inside.rsplit(['@', ' ']).next().filter(|it| it.starts_with(['R', 'G']));
        return Some(Memory { data: name.map(str::to_owned), ..memory });
    }
    // A checked JIT may name the local first: `[V12+0x4 ebp-0x40]`.
    let names_local = inside.starts_with(['V', 'T']) && !inside.contains(':');
    let address =
        inside.split_once(' ').filter(|_| names_local).map_or(inside, |(_, address)| address);
    let signed = address.replace("#-", "-").replace('-', "+-");
    for term in signed.split(['+', ',']).map(str::trim).filter(|term| !term.is_empty()) {
        let (scale, name) = term.split_once('*').map_or((None, term), |(a, b)| (a.parse().ok(), b));
        match register(name) {
            Some(base) if memory.base.is_none() && scale.is_none() => memory.base = Some(base.id),
            Some(index) => (memory.index, memory.scale) = (Some(index.id), scale.unwrap_or(1)),
            None if term.starts_with(['L', 'U', 'S']) && memory.index.is_some() => {
                memory.scale = 1 << number(term).unwrap_or(0).clamp(0, 4);
            }
            None => memory.displacement = i64::from(number(term)? as i32),
        }
    }
    Some(memory)
}
