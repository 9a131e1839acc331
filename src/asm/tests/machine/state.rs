//! The registers and memory that a form starts from and leaves, as the driver has them.

use fastrand::Rng;

use crate::target::Isa;
use crate::target::convention::Reg;

// Offsets in a state.
pub const FORM: usize = 0;
pub const SIGNAL: usize = 8;
pub const TAKEN: usize = 16;
pub const FLAGS: usize = 24;
pub const INTEGERS: usize = 32;
pub const MASKS: usize = INTEGERS + 32 * 8;
pub const VECTORS: usize = MASKS + 4 * 8;
pub const MEMORY: usize = VECTORS + 4 * 64;
pub const SIZE: usize = MEMORY + 256;

/// Where the driver puts the memory while a form runs.
pub const MEMORY_ADDRESS: u64 = 0x1000_0000;

pub fn offset_of(register: Reg) -> usize {
    let number = usize::from(register.number());
    assert!(register.is_integer() || number < 4, "forms have four vectors and four masks");
    match register {
        _ if register.is_integer() => INTEGERS + 8 * number,
        _ if register.is_vector() => VECTORS + 64 * number,
        _ => MASKS + 8 * number,
    }
}

pub fn word(state: &[u8], offset: usize) -> u64 {
    u64::from_le_bytes(state[offset..offset + 8].try_into().unwrap())
}

pub fn set_word(state: &mut [u8], offset: usize, value: u64) {
    state[offset..offset + 8].copy_from_slice(&value.to_le_bytes());
}

/// One lane that is likely to be at an edge.
fn lane(random: &mut Rng, bytes: usize, is_float: bool) -> u64 {
    let top = 1 << (8 * bytes - 1);
    if is_float {
        let edges =
            [0.0, 0.5, 1.0, 1.5, 2.5, 2147483648.0, 4294967296.0, 1e19, f64::INFINITY, f64::NAN];
        let size = if random.bool() { random.choice(edges).unwrap() } else { random.f64() * 300.0 };
        let value = if random.bool() { size } else { -size };
        return if bytes == 4 { (value as f32).to_bits().into() } else { value.to_bits() };
    }
    match random.u8(..4) {
        0 => random.choice([0, 1, u64::MAX, top, top - 1]).unwrap(),
        1 => random.i64(-8..70) as u64,
        _ => random.u64(..),
    }
}

/// Its lanes come from a few values, so that operands are often equal. The forms' files say which
/// registers hold addresses and indices.
pub fn seeded(isa: Isa, seed: u64) -> Vec<u8> {
    const STYLES: [(usize, bool); 7] =
        [(1, false), (4, true), (2, false), (8, true), (4, false), (8, false), (8, false)];
    let mut random = Rng::with_seed(seed);
    let (bytes, is_float) = STYLES[seed as usize % STYLES.len()];
    let variety = random.choice([2, 4, 8, 64]).unwrap();
    let palette: Vec<u64> = (0..variety).map(|_| lane(&mut random, bytes, is_float)).collect();
    let mut state = vec![0; SIZE];
    for lane in state[INTEGERS..].chunks_mut(bytes) {
        lane.copy_from_slice(&random.choice(&palette).unwrap().to_le_bytes()[..bytes]);
    }
    for mask in state[MASKS..VECTORS].chunks_mut(8).filter(|_| !seed.is_multiple_of(4)) {
        random.fill(mask);
    }
    let (flags, fixed) = if isa == Isa::Arm64 {
        let garbage = random.u64(..) << 32;
        let fixed = [
            (4, MEMORY_ADDRESS + 128),
            (31, MEMORY_ADDRESS + 128),
            (5, random.u64(..4)),
            (6, garbage | u64::from(random.i32(-4..4) as u32)),
            (7, garbage | random.u64(..4)),
        ];
        (random.u64(..16) << 28, fixed)
    } else {
        let fixed = [
            (6, MEMORY_ADDRESS + 64),
            (7, MEMORY_ADDRESS + 192),
            (4, MEMORY_ADDRESS + 32),
            (5, MEMORY_ADDRESS + 48),
            (3, random.u64(..4)),
        ];
        // Overflow, sign, zero, parity and carry, and those that are always set.
        (random.u64(..) & 0x8C5 | 0x202, fixed)
    };
    set_word(&mut state, FLAGS, flags);
    for (register, value) in fixed {
        set_word(&mut state, offset_of(Reg(register)), value);
    }
    state
}
