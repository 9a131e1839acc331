//! Instruction words, assembled by dynasm. It panics on an immediate that does not fit, so each
//! function here that takes an arbitrary one tests it first and may give `None`.

use dynasmrt::aarch64::{
    encode_floating_point_immediate, encode_logical_immediate_32bit, encode_logical_immediate_64bit,
};

use crate::jit::ir::{Arith, Ty};
use crate::target::convention::Reg;

/// Reads as zero. It shares its number with `sp`; the instruction decides which is meant.
pub(super) const ZR: Reg = Reg(31);

/// What `dynasm!` writes one instruction into.
pub(super) struct Word(pub u32);

impl Word {
    pub fn push_u32(&mut self, word: u32) {
        self.0 = word;
    }

    pub fn extend(&mut self, bytes: &[u8; 4]) {
        self.0 = u32::from_le_bytes(*bytes);
    }
}

/// How `dynasm!` reads a register that is chosen at run time.
impl From<Reg> for u8 {
    fn from(reg: Reg) -> u8 {
        reg.number()
    }
}

macro_rules! word {
    ($($instruction:tt)*) => {{
        let mut word = $crate::jit::arm64::encode::Word(0);
        dynasmrt::dynasm!(word; .arch aarch64; $($instruction)*);
        word.0
    }};
}

/// An instruction on the `w` or the `x` registers, by the size of a type.
macro_rules! integer {
    ($ty:expr; $name:ident $($reg:expr),* $(; $($rest:tt)*)?) => {
        match $ty.is_wide() {
            true => word!($name $(X($reg)),* $(, $($rest)*)?),
            false => word!($name $(W($reg)),* $(, $($rest)*)?),
        }
    };
}

/// An instruction on the `s` or the `d` registers, by the size of a type.
macro_rules! float {
    ($ty:expr; $name:ident $($reg:expr),* $(; $($rest:tt)*)?) => {
        match $ty.scalar_size() {
            8 => word!($name $(D($reg)),* $(, $($rest)*)?),
            _ => word!($name $(S($reg)),* $(, $($rest)*)?),
        }
    };
}

pub(super) use {float, integer, word};

/// A condition code, by its encoding. The lowest bit negates it.
#[derive(Clone, Copy)]
pub(super) enum Cond {
    Eq = 0x0,
    Ne = 0x1,
    Hs = 0x2,
    Lo = 0x3,
    Vs = 0x6,
    Hi = 0x8,
    Ls = 0x9,
    Ge = 0xA,
    Lt = 0xB,
    Gt = 0xC,
    Le = 0xD,
}

// dynasm takes conditions only as keywords. `eq` is zero, so another can be merged into it.
impl Cond {
    pub fn branch(self) -> u32 {
        word!(b.eq 0) | self as u32
    }

    pub fn select(self, ty: Ty, dst: Reg, if_true: Reg, if_false: Reg) -> u32 {
        integer!(ty; csel dst, if_true, if_false; eq) | (self as u32) << 12
    }

    pub fn set(self, dst: Reg) -> u32 {
        word!(csinc W(dst), wzr, wzr, eq) | (self as u32 ^ 1) << 12
    }
}

/// The bits that a register of this type holds.
pub(super) fn bits_of(ty: Ty, value: i64) -> u64 {
    if ty.is_wide() { value as u64 } else { (value as u32).into() }
}

/// Adds or subtracts twelve bits, perhaps shifted left by twelve. Register 31 is `sp` here, except
/// as the result of an instruction that sets the flags.
pub(super) fn add_immediate(ty: Ty, dst: Reg, src: Reg, value: i64, flags: bool) -> Option<u32> {
    let (amount, shift) = match value.unsigned_abs() {
        small @ ..0x1000 => (small as u32, 0),
        large @ ..0x100_0000 if large % 0x1000 == 0 => ((large >> 12) as u32, 12),
        _ => return None,
    };
    Some(match (ty.is_wide(), value < 0, flags) {
        (true, false, false) => word!(add XSP(dst), XSP(src), amount, LSL shift),
        (true, true, false) => word!(sub XSP(dst), XSP(src), amount, LSL shift),
        (true, false, true) => word!(adds X(dst), XSP(src), amount, LSL shift),
        (true, true, true) => word!(subs X(dst), XSP(src), amount, LSL shift),
        (false, false, false) => word!(add WSP(dst), WSP(src), amount, LSL shift),
        (false, true, false) => word!(sub WSP(dst), WSP(src), amount, LSL shift),
        (false, false, true) => word!(adds W(dst), WSP(src), amount, LSL shift),
        (false, true, true) => word!(subs W(dst), WSP(src), amount, LSL shift),
    })
}

/// Like [`add_immediate`]. Subtracting zero sets the carry flag where adding it would not.
pub(super) fn sub_immediate(ty: Ty, dst: Reg, src: Reg, value: i64, flags: bool) -> Option<u32> {
    const SUBTRACTS: u32 = 1 << 30;
    add_immediate(ty, dst, src, value, flags).map(|word| word ^ SUBTRACTS)
}

/// A logical instruction takes a repeating run of ones.
fn as_mask(ty: Ty, value: i64) -> Option<(u32, u64)> {
    let encoding = match ty.is_wide() {
        true => encode_logical_immediate_64bit(value as u64),
        false => encode_logical_immediate_32bit(value as u32),
    };
    encoding.map(|_| (value as u32, value as u64))
}

pub(super) fn logical_immediate(op: Arith, ty: Ty, dst: Reg, src: Reg, value: i64) -> Option<u32> {
    let (narrow, wide) = as_mask(ty, value)?;
    Some(match (op, ty.is_wide()) {
        (Arith::And, true) => word!(and XSP(dst), X(src), wide),
        (Arith::And, false) => word!(and WSP(dst), W(src), narrow),
        (Arith::Or, true) => word!(orr XSP(dst), X(src), wide),
        (Arith::Or, false) => word!(orr WSP(dst), W(src), narrow),
        (_, true) => word!(eor XSP(dst), X(src), wide),
        (_, false) => word!(eor WSP(dst), W(src), narrow),
    })
}

pub(super) fn test_immediate(ty: Ty, src: Reg, value: i64) -> Option<u32> {
    let (narrow, wide) = as_mask(ty, value)?;
    Some(if ty.is_wide() { word!(tst X(src), wide) } else { word!(tst W(src), narrow) })
}

/// `fmov` takes a sign, three bits of exponent and four of fraction.
pub(super) fn float_immediate(ty: Ty, dst: Reg, bits: u64) -> Option<u32> {
    let exact =
        if ty == Ty::Float { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
    let value = exact as f32;
    encode_floating_point_immediate(value).filter(|_| f64::from(value) == exact)?;
    Some(float!(ty; fmov dst; value))
}

/// The fewest instructions that make an integer, sixteen bits at a time if need be.
pub(super) fn constant(ty: Ty, dst: Reg, value: i64) -> smallvec::SmallVec<[u32; 4]> {
    let bits = bits_of(ty, value);
    let shifts = (0..8 * ty.widened().scalar_size()).step_by(16);
    let parts = shifts.map(|shift| (shift, u32::from((bits >> shift) as u16)));
    let count = |filler| parts.clone().filter(|&(_, part)| part != filler).count();
    let filler = if count(0xFFFF) < count(0) { 0xFFFF } else { 0 };
    let single = match count(filler) {
        0 if filler == 0 => Some(integer!(ty; mov dst, ZR)),
        0 => Some(integer!(ty; movn dst; 0)),
        1 => None,
        _ => logical_immediate(Arith::Or, ty, dst, ZR, value),
    };
    let piece = |(index, (shift, part)): (usize, (u32, u32))| match (index, filler) {
        (0, 0) => integer!(ty; movz dst; part, LSL shift),
        (0, _) => integer!(ty; movn dst; part ^ 0xFFFF, LSL shift),
        _ => integer!(ty; movk dst; part, LSL shift),
    };
    match single {
        Some(word) => smallvec::smallvec![word],
        None => parts.filter(|&(_, part)| part != filler).enumerate().map(piece).collect(),
    }
}

/// An address that a load or a store can take.
#[derive(Clone, Copy)]
pub(super) enum Mode {
    /// Twelve bits, in units of the access's size.
    Scaled(Reg, u32),
    /// Nine bits, signed.
    Unscaled(Reg, i32),
    /// The index is shifted by nothing, or by just enough to scale it to the access's size.
    Indexed(Reg, Reg, u32),
}

impl Mode {
    pub fn offset(ty: Ty, base: Reg, offset: i32) -> Option<Mode> {
        let size = ty.scalar_size() as i32;
        match offset {
            0.. if offset % size == 0 && offset / size < 0x1000 => {
                Some(Mode::Scaled(base, offset as u32))
            }
            -256..256 => Some(Mode::Unscaled(base, offset)),
            _ => None,
        }
    }
}

macro_rules! access {
    ($mode:expr, $name:ident $unscaled:ident $class:ident($reg:expr)) => {
        match $mode {
            Mode::Scaled(base, offset) => word!($name $class($reg), [XSP(base), offset]),
            Mode::Unscaled(base, offset) => word!($unscaled $class($reg), [XSP(base), offset]),
            Mode::Indexed(base, index, 0) => word!($name $class($reg), [XSP(base), X(index)]),
            Mode::Indexed(base, index, shift) => {
                word!($name $class($reg), [XSP(base), X(index), LSL shift])
            }
        }
    };
}

pub(super) fn load(ty: Ty, dst: Reg, mode: Mode) -> u32 {
    match (dst.is_vector(), ty.scalar_size(), ty) {
        (_, _, Ty::Byte) => access!(mode, ldrsb ldursb W(dst)),
        (_, _, Ty::Short) => access!(mode, ldrsh ldursh W(dst)),
        (_, 1, _) => access!(mode, ldrb ldurb W(dst)),
        (_, 2, _) => access!(mode, ldrh ldurh W(dst)),
        (false, 4, _) => access!(mode, ldr ldur W(dst)),
        (false, ..) => access!(mode, ldr ldur X(dst)),
        (true, 4, _) => access!(mode, ldr ldur S(dst)),
        (true, 8, _) => access!(mode, ldr ldur D(dst)),
        (true, ..) => access!(mode, ldr ldur Q(dst)),
    }
}

pub(super) fn store(ty: Ty, src: Reg, mode: Mode) -> u32 {
    match (src.is_vector(), ty.scalar_size()) {
        (_, 1) => access!(mode, strb sturb W(src)),
        (_, 2) => access!(mode, strh sturh W(src)),
        (false, 4) => access!(mode, str stur W(src)),
        (false, _) => access!(mode, str stur X(src)),
        (true, 4) => access!(mode, str stur S(src)),
        (true, 8) => access!(mode, str stur D(src)),
        (true, _) => access!(mode, str stur Q(src)),
    }
}
