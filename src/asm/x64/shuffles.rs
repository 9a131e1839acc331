//! Instructions that move the lanes of vectors.

use smallvec::smallvec;

use super::lanes::letter_bytes;
use super::{Rule, X64};
use crate::asm::Operation::{self, *};
use crate::asm::build::{broadcast, constant, get_element, get_upper, with_element};
use crate::asm::{Effects, Expr, Lane};
use crate::target::convention::Reg;

const SINGLE: Lane = Lane::float(4);

pub(super) const RULES: &[(&str, Rule)] = &[
    ("vpbroadcast(b|w|d|q) vbroadcasts(s|d)", |it| it.repeat(it.any_lane().bytes)),
    ("vbroadcast(i|f)(128|32x2|32x4|64x2|32x8|64x4)", |it| it.repeat(it.part_bytes()?)),
    ("(|v)movddup", |it| match it.vector_bytes()? {
        16 => {
            it.gives_lanes(Lane::float(8), broadcast(Lane::float(8), 16, it.takes(2)?.read(1, 8)?))
        }
        _ => it.of_one(DuplicateEven, Lane::float(8)),
    }),
    ("(|v)movsldup", |it| it.of_one(DuplicateEven, SINGLE)),
    ("(|v)movshdup", |it| it.of_one(DuplicateOdd, SINGLE)),
    ("(|v)pextr(b|w|d|q) (|v)extractps", |it| {
        let lane = it.takes(3)?.any_lane();
        let index = it.control_byte()? % (16 / lane.bytes);
        Some(smallvec![it.write_integer(get_element(lane, it.vector(1, 16)?, index))?])
    }),
    ("(|v)pinsr(b|w|d|q)", |it| {
        let lane = it.any_lane();
        let first = it.first_source(3)?;
        let index = it.control_byte()? % (16 / lane.bytes);
        let value = it.read(first + 1, lane.bytes)?;
        it.gives_all(with_element(lane, it.vector(first, 16)?, index, value))
    }),
    ("(|v)insertps", |it| it.insert_single()),
    ("vextract(i|f)(128|32x4|64x2|32x8|64x4)", |it| it.extract_part()),
    ("vinsert(i|f)(128|32x4|64x2|32x8|64x4)", |it| it.insert_part()),
    ("(|v)movlhps", |it| it.gives_all(Create.giving(SINGLE, SINGLE, 16, it.sources(8)?))),
    ("(|v)movhlps", |it| {
        let [kept, moved] = it.sources(16)?;
        it.gives_all(WithLower.of(SINGLE, [kept, get_upper(SINGLE, moved)]))
    }),
    ("(|v)movlp(s|d)", |it| it.move_half(false)),
    ("(|v)movhp(s|d)", |it| it.move_half(true)),
    ("(|v)pshufb", |it| it.of_two(ShuffleBytes, Lane::integer(1))),
    ("(|v)pshufd", |it| it.rearrange(Shuffle, it.any_lane())),
    ("vpermilp(s|d)", |it| {
        it.rearrange(Shuffle, it.any_lane())
            .or_else(|| it.of_two(PermuteWithinBlocks, it.any_lane()))
    }),
    ("(|v)pshuflw", |it| it.rearrange(ShuffleLow, Lane::integer(2))),
    ("(|v)pshufhw", |it| it.rearrange(ShuffleHigh, Lane::integer(2))),
    ("(|v)shufp(s|d)", |it| {
        let lane = it.any_lane();
        // This joins a struct that came in two registers, whose upper halves hold nothing.
        if lane.bytes == 8 && it.size(0)? == 16 && it.control_byte()? == 0 {
            return it
                .gives_lanes(lane, Create.giving(lane, lane, 16, it.without_last()?.sources(8)?));
        }
        it.of_two_and_control(ShuffleTwo, lane)
    }),
    ("vperm(b|w|d|ps)", |it| it.permute(&[2, 1])),
    ("vperm(q|pd)", |it| it.rearrange(Permute4x64, it.any_lane()).or_else(|| it.permute(&[2, 1]))),
    ("vpermi2(b|w|d|q|ps|pd)", |it| it.permute(&[1, 0, 2])),
    ("vpermt2(b|w|d|q|ps|pd)", |it| it.permute(&[0, 1, 2])),
    ("vperm2(i|f)128", |it| it.of_two_and_control(Permute2x128, it.any_lane())),
    ("vshuf(i|f)(32x4|64x2)", |it| it.of_two_and_control(Shuffle128, it.any_lane())),
    ("(|v)unpcklp(s|d)", |it| it.of_two(UnpackLow, it.any_lane())),
    ("(|v)unpckhp(s|d)", |it| it.of_two(UnpackHigh, it.any_lane())),
    ("(|v)punpckl(bw|wd|dq|qdq)", |it| it.of_two(UnpackLow, it.unpacked_lane()?)),
    ("(|v)punpckh(bw|wd|dq|qdq)", |it| it.of_two(UnpackHigh, it.unpacked_lane()?)),
    ("(|v)palignr", |it| it.of_two_and_control(AlignRight, Lane::integer(1))),
    ("valign(d|q)", |it| it.of_two_and_control(AlignLanesRight, it.any_lane())),
    ("(|v)blendp(s|d) (|v)pblendw vpblendd", |it| it.of_two_and_control(Blend, it.any_lane())),
    ("(|v)blendvp(s|d) (|v)pblendvb", |it| {
        let bytes = it.vector_bytes()?;
        // The older encoding takes its choices from `xmm0`, which may go unprinted.
        let (rest, choices) = match it.operands.len() {
            2 => (it, it.read_fixed(Reg::vector(0), 16)),
            count => (it.without_last()?, it.vector(count - 1, bytes)?),
        };
        let [clear, set] = rest.sources(bytes)?;
        it.gives_all(BlendVariable.of(it.any_lane(), [clear, set, choices]))
    }),
];

impl X64<'_> {
    /// The size in `vinserti128` or `vextractf32x8`.
    fn part_bytes(self) -> Option<u8> {
        match self.mnemonic.rsplit_once('x').and_then(|(_, count)| count.parse::<u8>().ok()) {
            Some(count) => Some(count * self.any_lane().bytes),
            None => Some(16),
        }
    }

    fn unpacked_lane(self) -> Option<Lane> {
        let letter = self.mnemonic.split_once("punpck")?.1.chars().nth(1)?;
        letter_bytes(letter).map(Lane::integer)
    }

    fn repeat(self, bytes: u8) -> Option<Effects> {
        let lane = self.takes(2)?.any_lane();
        self.gives_lanes(lane, broadcast(lane, self.size(0)?, self.read(1, bytes)?))
    }

    fn insert_single(self) -> Option<Effects> {
        let first = self.first_source(3)?;
        let control = self.control_byte()?;
        let (from, to, zeroed) = (control >> 6, control >> 4 & 3, control & 15);
        let element = if from == 0 || self.memory(first + 1).is_some() {
            self.vector(first + 1, 4)?
        } else {
            get_element(SINGLE, self.vector(first + 1, 16)?, from)
        };
        if zeroed == 15 {
            return self.gives_all(constant(16, 0));
        }
        let keeps_nothing = zeroed == 15 ^ 1 << to;
        if keeps_nothing {
            return self.gives_all(with_element(SINGLE, constant(16, 0), to, element));
        }
        let mut value = self.vector(first, 16)?;
        if zeroed >> to & 1 == 0 {
            value = with_element(SINGLE, value, to, element);
        }
        for index in (0..4).filter(|index| zeroed >> index & 1 != 0) {
            value = with_element(SINGLE, value, index, constant(4, 0));
        }
        self.gives_all(value)
    }

    /// The sizes of the whole and the part, and the part's number.
    fn whole_and_part(self) -> Option<(u8, u8, u8)> {
        let whole = self.vector_bytes()?;
        let part = self.part_bytes().filter(|&part| part < whole)?;
        Some((whole, part, self.control_byte()? % (whole / part)))
    }

    /// The RyuJIT of .NET 10 prints no immediate for these, whichever half it names.
    fn omits_half(self, operands: usize) -> bool {
        self.mnemonic.ends_with("128") && self.operands.len() == operands
    }

    fn extract_part(self) -> Option<Effects> {
        if self.omits_half(2) {
            let lane = self.any_lane();
            return self.gives_lanes(lane, GetHalf.giving(lane, lane, 16, [self.vector(1, 32)?]));
        }
        let (whole, part, index) = self.takes(3)?.whole_and_part()?;
        let lane = self.any_lane();
        let vector = self.vector(1, whole)?;
        let value = match index {
            0 => self.vector(1, part)?,
            _ if whole == 2 * part => get_upper(lane, vector),
            _ => ExtractVector.giving(lane, lane, part, [vector, constant(1, index.into())]),
        };
        self.gives_lanes(lane, value)
    }

    fn insert_part(self) -> Option<Effects> {
        if self.omits_half(3) {
            let lane = self.any_lane();
            return self
                .gives_lanes(lane, WithHalf.of(lane, [self.vector(1, 32)?, self.vector(2, 16)?]));
        }
        let (whole, part, index) = self.takes(4)?.whole_and_part()?;
        let lane = self.any_lane();
        let vector = self.vector(1, whole)?;
        let new = self.vector(2, part)?;
        let value = match index {
            _ if whole != 2 * part => {
                InsertVector.of(lane, [vector, constant(1, index.into()), new])
            }
            0 => WithLower.of(lane, [vector, new]),
            _ => WithUpper.of(lane, [vector, new]),
        };
        self.gives_lanes(lane, value)
    }

    fn move_half(self, is_upper: bool) -> Option<Effects> {
        let lane = self.any_lane();
        if self.memory(0).is_some() {
            let vector = self.takes(2)?.vector(1, 16)?;
            return self.gives_all(if is_upper {
                get_upper(lane, vector)
            } else {
                self.vector(1, 8)?
            });
        }
        let first = self.first_source(2)?;
        let operation = if is_upper { WithUpper } else { WithLower };
        self.gives_all(operation.of(lane, [self.vector(first, 16)?, self.vector(first + 1, 8)?]))
    }

    fn rearrange(self, operation: Operation, lane: Lane) -> Option<Effects> {
        let source = self.takes(3)?.vector(1, self.vector_bytes()?)?;
        self.gives_lanes(lane, operation.of(lane, [source, self.control()?]))
    }

    /// The positions are those of a table, the indices, and any second table.
    fn permute(self, positions: &[usize]) -> Option<Effects> {
        let bytes = self.takes(3)?.vector_bytes()?;
        let lane = self.any_lane();
        let operands: Option<Vec<Expr>> =
            positions.iter().map(|&it| self.vector(it, bytes)).collect();
        self.gives_lanes(lane, Permute.giving(lane, lane, bytes, operands?))
    }
}
