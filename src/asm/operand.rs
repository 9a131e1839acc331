//! The operands of an instruction.

use std::sync::Arc;

use super::Register;
use crate::target::Isa;
use crate::target::convention::Reg;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operand {
    Register(Register),
    /// ARM64's `v0.4s` and `z0.s`. The register has the size of all the lanes.
    Vector {
        register: Register,
        lane_bytes: u8,
    },
    /// ARM64's `v0.s[1]`.
    Element {
        register: Register,
        lane_bytes: u8,
        index: u8,
    },
    /// ARM64's `{v0.16b, v1.16b}`, or with an index `{v0.s, v1.s}[1]`.
    List {
        first: Register,
        count: u8,
        lane_bytes: u8,
        index: Option<u8>,
    },
    /// AVX-512's `zmm0 {k1}{z}`.
    Masked(Register, Mask),
    /// SVE's `p0/z` and `p0/m`.
    Predicate(Mask),
    /// x64's `edx:eax`, which RyuJIT prints for a wide multiplication or a division.
    Accumulator {
        bytes: u8,
    },
    /// ARM64's `xzr` or `wzr`.
    Zero {
        bytes: u8,
    },
    Immediate(i64),
    Float(f64),
    Memory(Memory),
    Label(Label),
    /// A jump within a prolog, by this many instructions from the next one.
    Skip(i32),
    /// On ARM64, what is done to the operand before it.
    Shift(Shift, u8),
    Condition(Condition),
    /// What is called, or whose address is taken, by name.
    Symbol(Arc<str>),
    /// A word that only its own mnemonic gives a meaning: `ishld`, `nzc`, `movsq`.
    Keyword(Arc<str>),
    /// Not understood. The instruction's text still has it.
    Unknown,
}

impl Operand {
    /// Of a list, the first.
    pub fn register(&self) -> Option<Register> {
        match *self {
            Operand::Register(register)
            | Operand::Vector { register, .. }
            | Operand::Element { register, .. }
            | Operand::List { first: register, .. }
            | Operand::Masked(register, _)
            | Operand::Predicate(Mask { register, .. }) => Some(register),
            _ => None,
        }
    }

    /// Its register, or each of a list's.
    pub fn registers(&self) -> impl Iterator<Item = Register> + use<> {
        let first = self.register();
        let list = if let Operand::List { count, .. } = self { Some(*count) } else { None };
        (0..list.unwrap_or(1)).filter_map(move |place| {
            let first = first?;
            let id = Reg::vector((first.id.number() + place) % 32);
            Some(if list.is_some() { Register::of(Isa::Arm64, id, first.bytes) } else { first })
        })
    }
}

/// Chooses the lanes that an instruction works on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mask {
    pub register: Register,
    /// Whether the other lanes become zero, rather than stay.
    pub zeroes: bool,
}

/// A place in the code, by the number in its name. It need not be in the listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Label(pub u32);

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Memory {
    pub anchor: Anchor,
    pub base: Option<Register>,
    pub index: Option<Index>,
    pub displacement: i64,
    /// The size that a `ptr` prefix gives.
    pub bytes: Option<u8>,
    /// Whether the prefix is `gword`: what is there is an object reference.
    pub holds_reference: bool,
    /// ARM64's `!`.
    pub writes_back: bool,
    /// AVX-512's `{1to8}`: one element is read, for this many lanes.
    pub broadcast: Option<u8>,
    /// Of an AVX-512 store.
    pub mask: Option<Mask>,
    /// SVE's `mul vl`: the displacement counts vectors.
    pub counts_vectors: bool,
    /// `FS` or `GS`, which point at the thread's own data. The anchor is then hidden.
    pub segment: Option<&'static str>,
}

/// What an address counts from, besides its registers.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Anchor {
    #[default]
    Zero,
    /// The data that follows the method's code, at this offset: `RWD16`.
    Data(u32),
    /// A cell that holds the address of what is named: `[Program:Main()]`.
    Cell(Arc<str>),
    /// An address that the listing does not give.
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Index {
    /// If narrower than an address it is widened first, with its sign if `is_signed`.
    pub register: Register,
    pub scale: u8,
    pub is_signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shift {
    Left,
    Right,
    RightSigned,
    Rotate,
    /// Left, filling with ones: `MSL`.
    LeftWithOnes,
    /// Widens the low `bytes`, and then shifts left.
    Extend {
        bytes: u8,
        is_signed: bool,
    },
}

/// What a jump or a selection asks of the flags, named for its meaning after an integer comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Condition {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// Unsigned, as the next three are. On x64 the carry is set; on ARM64 it is clear.
    Below,
    BelowOrEqual,
    Above,
    AboveOrEqual,
    Negative,
    NotNegative,
    Overflow,
    NoOverflow,
    Parity,
    NoParity,
}

impl Condition {
    /// From the end of `jae`, `setne` or `cmovg`.
    pub fn of_x64(suffix: &str) -> Option<Condition> {
        Some(match suffix {
            "e" | "z" => Self::Equal,
            "ne" | "nz" => Self::NotEqual,
            "l" | "nge" => Self::Less,
            "le" | "ng" => Self::LessOrEqual,
            "g" | "nle" => Self::Greater,
            "ge" | "nl" => Self::GreaterOrEqual,
            "b" | "c" | "nae" => Self::Below,
            "be" | "na" => Self::BelowOrEqual,
            "a" | "nbe" => Self::Above,
            "ae" | "nb" | "nc" => Self::AboveOrEqual,
            "s" => Self::Negative,
            "ns" => Self::NotNegative,
            "o" => Self::Overflow,
            "no" => Self::NoOverflow,
            "p" | "pe" => Self::Parity,
            "np" | "po" => Self::NoParity,
            _ => return None,
        })
    }

    pub fn of_arm64(name: &str) -> Option<Condition> {
        Some(match name {
            "eq" => Self::Equal,
            "ne" => Self::NotEqual,
            "lt" => Self::Less,
            "le" => Self::LessOrEqual,
            "gt" => Self::Greater,
            "ge" => Self::GreaterOrEqual,
            "lo" | "cc" => Self::Below,
            "ls" => Self::BelowOrEqual,
            "hi" => Self::Above,
            "hs" | "cs" => Self::AboveOrEqual,
            "mi" => Self::Negative,
            "pl" => Self::NotNegative,
            "vs" => Self::Overflow,
            "vc" => Self::NoOverflow,
            _ => return None,
        })
    }
}
