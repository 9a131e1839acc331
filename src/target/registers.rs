//! Machine registers by number, and sets of them.

/// A machine register: 0 to 31 are integer registers, by their encoding, and 32 to 63 vector.
/// From 64 come the masks of AVX-512 and the predicates of SVE, which only listings have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Reg(pub u8);

impl Reg {
    pub const COUNT: usize = 80;

    pub const fn vector(number: u8) -> Reg {
        Reg(32 + number)
    }

    pub const fn mask(number: u8) -> Reg {
        Reg(64 + number)
    }

    pub const fn is_integer(self) -> bool {
        self.0 < 32
    }

    pub const fn is_vector(self) -> bool {
        self.0 / 32 == 1
    }

    /// Its encoding within its own register file.
    pub const fn number(self) -> u8 {
        self.0 % 32
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegSet(pub u64);

impl RegSet {
    pub const EMPTY: RegSet = RegSet(0);
    pub const ALL: RegSet = RegSet(u64::MAX);

    pub const fn of(regs: &[Reg]) -> RegSet {
        match regs {
            [] => RegSet::EMPTY,
            [first, rest @ ..] => RegSet(1 << first.0 | RegSet::of(rest).0),
        }
    }

    /// Both ends included.
    pub const fn span(first: Reg, last: Reg) -> RegSet {
        RegSet(u64::MAX >> (63 - last.0) & u64::MAX << first.0)
    }

    pub const fn union(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }

    pub const fn without(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
    }

    pub const fn intersection(self, other: RegSet) -> RegSet {
        RegSet(self.0 & other.0)
    }

    pub const fn contains(self, reg: Reg) -> bool {
        reg.0 < 64 && self.0 >> reg.0 & 1 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn insert(&mut self, reg: Reg) {
        self.0 |= 1 << reg.0;
    }

    /// By rising number.
    pub fn iter(self) -> impl Iterator<Item = Reg> + Clone {
        let without_lowest = |&bits: &u64| Some(bits & bits.wrapping_sub(1));
        let remaining = std::iter::successors(Some(self.0), without_lowest);
        remaining.take_while(|&bits| bits != 0).map(|bits| Reg(bits.trailing_zeros() as u8))
    }
}

pub(crate) mod x64 {
    use super::Reg;

    pub const RAX: Reg = Reg(0);
    pub const RCX: Reg = Reg(1);
    pub const RDX: Reg = Reg(2);
    pub const RBX: Reg = Reg(3);
    pub const RSP: Reg = Reg(4);
    pub const RBP: Reg = Reg(5);
    pub const RSI: Reg = Reg(6);
    pub const RDI: Reg = Reg(7);
    pub const R11: Reg = Reg(11);
}

pub(crate) mod arm64 {
    use super::Reg;

    pub const FP: Reg = Reg(29);
    pub const LR: Reg = Reg(30);
    pub const SP: Reg = Reg(31);
}
