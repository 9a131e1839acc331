//! Reading and writing vector operands, with their masks and broadcasts.

use smallvec::smallvec;

use super::X64;
use crate::asm::build::{broadcast, constant, load};
use crate::asm::{Effect, Effects, Expr, Lane, LaneKind, Mask, Operand, Operation};

/// The size that a letter of a mnemonic stands for.
pub(super) fn letter_bytes(letter: char) -> Option<u8> {
    "bwdq".find(letter).map(|power| 1 << power)
}

pub(super) fn spread_mask(mask: Expr, lane: Lane, bytes: u8) -> Expr {
    let lane = Lane::integer(lane.bytes);
    Operation::MaskToVector.giving(lane, lane, bytes, [mask])
}

impl X64<'_> {
    /// Integers of the size that the mnemonic's last letter gives.
    pub(super) fn lane(self, kind: LaneKind) -> Option<Lane> {
        Some(Lane { bytes: letter_bytes(self.mnemonic.chars().last()?)?, kind })
    }

    /// For instructions that come for floats and for integers. Where nothing gives the size of a
    /// lane, as in `pxor`, it makes no difference.
    pub(super) fn any_lane(self) -> Lane {
        let ends = |endings: &[&str]| endings.iter().any(|ending| self.mnemonic.ends_with(ending));
        let has = |part| self.mnemonic.contains(part);
        // `vpabsd` and `vpcmpd` only end as those of doubles do.
        let is_of_integers = self.mnemonic.trim_start_matches('v').starts_with('p') && !has("perm");
        let is_float = !is_of_integers
            && (ends(&["ps", "pd", "ss", "sd", "f128"]) || has("f32x") || has("f64x"));
        let bytes = if ends(&["b", "u8"]) {
            1
        } else if ends(&["w", "u16"]) {
            2
        } else if ends(&["q"]) || has("64") || is_float && ends(&["d"]) {
            8
        } else {
            4
        };
        if is_float { Lane::float(bytes) } else { Lane::integer(bytes) }
    }

    /// The size of the widest vector register that it names.
    pub(super) fn vector_bytes(self) -> Option<u8> {
        let registers = self.operands.iter().filter_map(Operand::register);
        registers.filter(|it| it.id.is_vector()).map(|it| it.bytes).max()
    }

    /// As [`X64::read`], but for a vector that may have a mask or be broadcast.
    pub(super) fn vector(self, position: usize, bytes: u8) -> Option<Expr> {
        self.vector_of(position, bytes, || self.any_lane())
    }

    /// `lane` gives the kind of what is broadcast.
    pub(super) fn vector_of(
        self,
        position: usize,
        bytes: u8,
        lane: impl Fn() -> Lane,
    ) -> Option<Expr> {
        match self.operands.get(position)? {
            Operand::Memory(memory) => Some(match memory.broadcast {
                None => load(bytes, self.address(memory)),
                Some(count) => {
                    let element = bytes.checked_div(count)?;
                    let lane = lane().sized(element);
                    broadcast(lane, bytes, load(element, self.address(memory)))
                }
            }),
            operand => {
                let register = operand.register().filter(|it| it.id.is_vector())?;
                Some(Expr::Register(self.narrowed(register, bytes)?))
            }
        }
    }

    /// The two sources of an operation.
    pub(super) fn sources(self, bytes: u8) -> Option<[Expr; 2]> {
        let first = self.first_source(2)?;
        Some([self.vector(first, bytes)?, self.vector(first + 1, bytes)?])
    }

    /// The immediate that ends the operands.
    pub(super) fn control_byte(self) -> Option<u8> {
        Some(self.immediate(self.operands.len().checked_sub(1)?)? as u8)
    }

    pub(super) fn control(self) -> Option<Expr> {
        Some(constant(1, self.control_byte()?.into()))
    }

    pub(super) fn without_last(self) -> Option<Self> {
        Some(X64 { operands: self.operands.split_last()?.1, ..self })
    }

    pub(super) fn mask(self) -> Option<Mask> {
        match self.operands.first()? {
            Operand::Masked(_, mask) => Some(*mask),
            Operand::Memory(memory) => memory.mask,
            _ => None,
        }
    }

    /// What the lanes that a mask leaves out become.
    pub(super) fn background(self, bytes: u8) -> Option<Expr> {
        if self.mask()?.zeroes { Some(constant(bytes, 0)) } else { self.vector(0, bytes) }
    }

    /// Gives a value to the first operand, whatever its mask.
    pub(super) fn gives_all(self, value: Expr) -> Option<Effects> {
        Some(smallvec![match self.memory(0) {
            Some(memory) => Effect::Store { address: self.address(memory), value },
            None => {
                let register = self.register(0).filter(|it| it.id.is_vector())?;
                Effect::Set(self.narrowed(register, value.size())?, value)
            }
        }])
    }

    /// Gives a value to the lanes of the first operand that its mask chooses, or to all.
    pub(super) fn gives_lanes(self, lane: Lane, value: Expr) -> Option<Effects> {
        let Some(mask) = self.mask() else { return self.gives_all(value) };
        let bytes = value.size();
        let chosen = spread_mask(Expr::Register(mask.register), lane, bytes);
        self.gives_all(
            Operation::ConditionalSelect.of(lane, [chosen, value, self.background(bytes)?]),
        )
    }
}
