//! Instructions that fill, move, load and store the lanes of vectors.

use smallvec::smallvec;

use super::{Arm64, Rule, resized};
use crate::asm::LaneKind::Integer;
use crate::asm::Operation::*;
use crate::asm::build::{broadcast, constant, get_element, load, low_bits, with_element};
use crate::asm::{Effect, Effects, Expr, Lane, Operand, Shift};

pub(super) const RULES: &[(&str, Rule)] = &[
    ("movi", |it| it.gives(it.repeated_immediate(false)?)),
    ("mvni", |it| it.gives(it.repeated_immediate(true)?)),
    ("mov ins umov smov fmov", |it| it.takes(2)?.move_lanes()),
    ("dup", |it| it.takes(2)?.repeat()),
    ("zip1", |it| it.of_two(UnpackLow)),
    ("zip2", |it| it.of_two(UnpackHigh)),
    ("uzp1", |it| it.of_two(UnzipEven)),
    ("uzp2", |it| it.of_two(UnzipOdd)),
    ("trn1", |it| it.of_two(TransposeEven)),
    ("trn2", |it| it.of_two(TransposeOdd)),
    ("rev16", |it| it.reverse_within(2)),
    ("rev32", |it| it.reverse_within(4)),
    ("rev64", |it| it.reverse_within(8)),
    ("ext", |it| {
        let start = constant(1, it.takes(4)?.immediate(3)?);
        it.gives(AlignRight.of(Lane::integer(1), [it.vector(2)?, it.vector(1)?, start]))
    }),
    ("tbl", |it| {
        let tables = it.takes(3)?.operands[1].registers();
        let mut operands: Vec<Expr> = tables.map(|it| Expr::Register(resized(it, 16))).collect();
        operands.first()?;
        operands.insert(1, it.vector(2)?);
        it.gives(Lookup.giving(Lane::integer(1), Lane::integer(1), it.register(0)?.bytes, operands))
    }),
    ("ld1 ld1r st1", |it| it.transfer_list()),
];

impl Arm64<'_> {
    /// The second operand and any shift of it, in each lane of the first.
    pub(super) fn repeated_immediate(self, is_inverted: bool) -> Option<Expr> {
        let lane = self.lane_of(0, Integer)?;
        let bits = self.immediate(1)?;
        let bits = match self.operands[2..] {
            [] => bits,
            [Operand::Shift(Shift::Left, count @ ..32)] => bits << count,
            [Operand::Shift(Shift::LeftWithOnes, count @ ..32)] => {
                bits << count | low_bits(count.into()) as i64
            }
            _ => return None,
        };
        let element = constant(lane.bytes, if is_inverted { !bits } else { bits });
        Some(broadcast(lane, self.register(0)?.bytes, element))
    }

    /// An element, or as much of an integer register as a lane holds.
    fn scalar(self, position: usize, lane: Lane) -> Option<Expr> {
        let value = self.vector(position).or_else(|| self.read(position, lane.bytes))?;
        (value.size() == lane.bytes).then_some(value)
    }

    fn repeat(self) -> Option<Effects> {
        let lane = self.lane(0)?;
        self.gives(broadcast(lane, self.register(0)?.bytes, self.scalar(1, lane)?))
    }

    fn move_lanes(self) -> Option<Effects> {
        let register = self.register(0)?;
        match *self.operands {
            [Operand::Element { lane_bytes, index, .. }, _] if index < 16 / lane_bytes => {
                let lane = self.lane_of(0, Integer)?;
                let whole = resized(register, 16);
                let value = with_element(lane, Expr::Register(whole), index, self.scalar(1, lane)?);
                Some(smallvec![Effect::Set(whole, value)])
            }
            [Operand::Vector { .. }, Operand::Float(_) | Operand::Immediate(_)] => {
                let lane = self.lane(0).filter(|lane| lane.is_float())?;
                self.gives(broadcast(lane, register.bytes, self.float(1, lane.bytes)?))
            }
            [Operand::Vector { .. }, Operand::Element { .. }] => self.repeat(),
            _ => self.gives(self.vector(1)?.extend(register.bytes, self.mnemonic == "smov")),
        }
    }

    fn reverse_within(self, bytes: u8) -> Option<Effects> {
        let lane = self.takes(2)?.lane(0).filter(|lane| lane.bytes < bytes)?;
        let vector = self.vector(1)?;
        self.gives(ReverseWithin.giving(lane, Lane::integer(bytes), vector.size(), [vector]))
    }

    fn transfer_list(self) -> Option<Effects> {
        let list @ Operand::List { index, .. } = self.operands.first()? else { return None };
        let lane = self.lane_of(0, Integer)?;
        if index.is_some_and(|index| index >= 16 / lane.bytes) {
            return None;
        }
        let (start, write_back) = self.access(1)?;
        let mut effects = Effects::new();
        for (place, register) in (0..).zip(list.registers()) {
            let address = start.clone().offset(place * i64::from(register.bytes));
            let old = Expr::Register(register);
            effects.push(match (self.mnemonic, *index) {
                ("st1", None) => Effect::Store { address, value: old },
                ("st1", Some(index)) => {
                    Effect::Store { address, value: get_element(lane, old, index) }
                }
                ("ld1", None) => Effect::Set(register, load(register.bytes, address)),
                (_, None) => Effect::Set(
                    register,
                    broadcast(lane, register.bytes, load(lane.bytes, address)),
                ),
                (_, Some(index)) => {
                    Effect::Set(register, with_element(lane, old, index, load(lane.bytes, address)))
                }
            });
        }
        effects.extend(write_back);
        Some(effects)
    }
}
