//! Arithmetic, logic and conversions on vectors.

use smallvec::smallvec;

use super::lanes::letter_bytes;
use super::{Rule, X64};
use crate::asm::LaneKind::{Integer, Signed, Unsigned};
use crate::asm::Operation::{self, *};
use crate::asm::build::{all_ones, constant, flags};
use crate::asm::{Effects, Expr, Flags, Lane};

pub(super) const RULES: &[(&str, Rule)] = &[
    (
        "(|v)mov(aps|ups|apd|upd|dqa|dqu|ntps|ntpd|ntdq|ntdqa) (|v)lddqu vmovdq(a32|a64|u8|u16|u32|u64)",
        |it| it.gives_lanes(it.any_lane(), it.takes(2)?.vector(1, it.vector_bytes()?)?),
    ),
    ("(|v)(andps|andpd|pand) vpand(d|q)", |it| it.bitwise(|left, right| left & right)),
    ("(|v)(andnps|andnpd|pandn) vpandn(d|q)", |it| it.bitwise(|left, right| right & !left)),
    ("(|v)(orps|orpd|por) vpor(d|q)", |it| it.bitwise(|left, right| left | right)),
    ("(|v)(xorps|xorpd|pxor) vpxor(d|q)", |it| {
        it.bitwise(
            |left, right| if left == right { constant(left.size(), 0) } else { left ^ right },
        )
    }),
    ("vpternlog(d|q)", |it| it.ternary_logic()),
    ("(|v)ptest", |it| {
        let bytes = it.takes(2)?.vector_bytes()?;
        let tested = it.vector(0, bytes)?;
        Some(smallvec![if it.are_same(0, 1) {
            flags(Flags::TestVector, [tested, constant(bytes, 0)])
        } else {
            flags(Flags::TestVectors, [tested, it.vector(1, bytes)?])
        }])
    }),
    ("(|v)padd(b|w|d|q) (|v)addp(s|d)", |it| it.of_two(Add, it.any_lane())),
    ("(|v)psub(b|w|d|q) (|v)subp(s|d)", |it| it.of_two(Subtract, it.any_lane())),
    ("(|v)pmull(w|d) vpmullq (|v)mulp(s|d)", |it| it.of_two(Multiply, it.any_lane())),
    ("(|v)divp(s|d)", |it| it.of_two(Divide, it.any_lane())),
    ("(|v)minp(s|d)", |it| it.of_two(MinNative, it.any_lane())),
    ("(|v)maxp(s|d)", |it| it.of_two(MaxNative, it.any_lane())),
    ("(|v)sqrtp(s|d)", |it| it.of_one(Sqrt, it.any_lane())),
    ("(|v)phadd(w|d) (|v)haddp(s|d)", |it| it.of_two(AddPairwise, it.any_lane())),
    ("(|v)padd(|u)s(b|w)", |it| it.of_two(AddSaturate, it.lane_with_sign("us")?)),
    ("(|v)psub(|u)s(b|w)", |it| it.of_two(SubtractSaturate, it.lane_with_sign("us")?)),
    ("(|v)pmin(s|u)(b|w|d) vpmin(s|u)q", |it| it.of_two(Min, it.lane_with_sign("minu")?)),
    ("(|v)pmax(s|u)(b|w|d) vpmax(s|u)q", |it| it.of_two(Max, it.lane_with_sign("maxu")?)),
    ("(|v)pmulh(|u)w", |it| it.of_two(MultiplyHigh, it.lane_with_sign("hu")?)),
    ("(|v)pavg(b|w)", |it| it.of_two(Average, it.lane(Unsigned)?)),
    ("(|v)pabs(b|w|d) vpabsq", |it| it.of_one(Abs, it.lane(Signed)?)),
    ("vplzcnt(d|q)", |it| it.of_one(LeadingZeroCount, it.lane(Unsigned)?)),
    ("vpopcnt(b|w|d|q)", |it| it.of_one(PopCount, it.lane(Unsigned)?)),
    ("(|v)pmuldq", |it| it.combine(MultiplyEven, Lane::signed(4), Lane::signed(8))),
    ("(|v)pmuludq", |it| it.combine(MultiplyEven, Lane::unsigned(4), Lane::unsigned(8))),
    ("(|v)pmaddwd", |it| it.combine(MultiplyAddAdjacent, Lane::signed(2), Lane::signed(4))),
    ("(|v)pmaddubsw", |it| it.combine(MultiplyAddAdjacent, Lane::unsigned(1), Lane::signed(2))),
    ("(|v)psadbw", |it| it.combine(SumAbsoluteDifferences, Lane::unsigned(1), Lane::unsigned(8))),
    ("(|v)pack(ss|us)(wb|dw)", |it| {
        let narrow = it.lane_with_sign("us")?;
        it.combine(Pack, Lane::signed(2 * narrow.bytes), narrow)
    }),
    ("(|v)dpp(s|d)", |it| it.of_two_and_control(DotProduct, it.any_lane())),
    ("(|v)psll(w|d|q)", |it| it.shift_lanes(ShiftLeft, it.lane(Integer)?)),
    ("(|v)psrl(w|d|q)", |it| it.shift_lanes(ShiftRight, it.lane(Unsigned)?)),
    ("(|v)psra(w|d) vpsraq", |it| it.shift_lanes(ShiftRight, it.lane(Signed)?)),
    ("vprol(d|q)", |it| it.shift_lanes(RotateLeft, it.lane(Unsigned)?)),
    ("vpror(d|q)", |it| it.shift_lanes(RotateRight, it.lane(Unsigned)?)),
    ("(|v)pslldq", |it| it.shift_lanes(ShiftBlocksLeft, Lane::integer(1))),
    ("(|v)psrldq", |it| it.shift_lanes(ShiftBlocksRight, Lane::integer(1))),
    ("vpsllv(w|d|q)", |it| it.of_two(ShiftEachLeft, it.lane(Integer)?)),
    ("vpsrlv(w|d|q)", |it| it.of_two(ShiftEachRight, it.lane(Unsigned)?)),
    ("vpsrav(w|d|q)", |it| it.of_two(ShiftEachRight, it.lane(Signed)?)),
    ("(|v)pmov(s|z)x(bw|bd|bq|wd|wq|dq)", |it| {
        let to = it.lane_with_sign("zx")?;
        it.convert(Widen, to.sized(it.source_letter()?), to)
    }),
    ("vpmov(wb|db|dw|qb|qw|qd)", |it| {
        it.convert(Narrow, Lane::integer(it.source_letter()?), it.lane(Integer)?)
    }),
    ("vpmov(s|us)(wb|db|dw|qb|qw|qd)", |it| {
        let to = it.lane_with_sign("us")?;
        it.convert(NarrowSaturate, to.sized(it.source_letter()?), to)
    }),
    ("(|v)cvtps2pd", |it| it.convert(Widen, Lane::float(4), Lane::float(8))),
    ("(|v)cvtpd2ps", |it| it.convert(Narrow, Lane::float(8), Lane::float(4))),
    ("(|v)cvtdq2p(s|d) vcvt(udq|qq|uqq)2p(s|d)", |it| it.convert_as_named(Convert, "cvt")),
    ("(|v)cvttp(s|d)2dq vcvttp(s|d)2(udq|qq|uqq)", |it| it.convert_as_named(ConvertNative, "cvtt")),
];

/// Which rows of a truth table have each of three inputs set.
const COLUMNS: [u8; 3] = [0xF0, 0xCC, 0xAA];

/// The plainest expression that this finds for a truth table. It reads only the inputs that matter.
fn from_truth_table(table: u8, inputs: &[Expr; 3], lane: Lane) -> Expr {
    let bytes = inputs[0].size();
    let of = |table| from_truth_table(table, inputs, lane);
    let is_input = |table| COLUMNS.contains(&table);
    match table {
        0 => return constant(bytes, 0),
        0xFF => return all_ones(bytes),
        _ if is_input(!table) => return !of(!table),
        _ => {}
    }
    // For each input that matters, the tables that remain when it is clear and when it is set.
    let mut splits = Vec::new();
    for (input, column) in inputs.iter().zip(COLUMNS) {
        let distance = column.trailing_zeros();
        let clear = table & !column | (table & !column) << distance;
        let set = table & column | (table & column) >> distance;
        if clear != set {
            splits.push((input.clone(), clear, set));
        }
    }
    let cost = |&(_, clear, set): &(Expr, u8, u8)| match (clear, set) {
        (0, _) | (_, 0xFF) => 0,
        _ if is_input(clear) && (is_input(set) || set == !clear) => 1,
        (_, 0) | (0xFF, _) => 2,
        _ if clear == !set => 3,
        _ => 4,
    };
    let (input, clear, set) = splits.into_iter().min_by_key(cost).expect("an input matters");
    match (clear, set) {
        (0, 0xFF) => input,
        (0, _) => input & of(set),
        (_, 0xFF) => input | of(clear),
        (_, 0) => of(clear) & !input,
        (0xFF, _) => of(set) | !input,
        _ if clear == !set => input ^ of(clear),
        _ => ConditionalSelect.of(lane, [input, of(set), of(clear)]),
    }
}

impl X64<'_> {
    /// Unsigned if the mnemonic has this part, else signed.
    fn lane_with_sign(self, unsigned: &str) -> Option<Lane> {
        self.lane(if self.mnemonic.contains(unsigned) { Unsigned } else { Signed })
    }

    /// The size that the last letter but one gives.
    fn source_letter(self) -> Option<u8> {
        letter_bytes(self.mnemonic.chars().nth_back(1)?)
    }

    fn bitwise(self, operation: fn(Expr, Expr) -> Expr) -> Option<Effects> {
        let [left, right] = self.sources(self.vector_bytes()?)?;
        self.gives_lanes(self.any_lane(), operation(left, right))
    }

    fn ternary_logic(self) -> Option<Effects> {
        let bytes = self.takes(4)?.vector_bytes()?;
        let inputs = [self.vector(0, bytes)?, self.vector(1, bytes)?, self.vector(2, bytes)?];
        let lane = self.any_lane();
        self.gives_lanes(lane, from_truth_table(self.control_byte()?, &inputs, lane))
    }

    pub(super) fn of_one(self, operation: Operation, lane: Lane) -> Option<Effects> {
        self.gives_lanes(
            lane,
            operation.of(lane, [self.takes(2)?.vector(1, self.vector_bytes()?)?]),
        )
    }

    pub(super) fn of_two(self, operation: Operation, lane: Lane) -> Option<Effects> {
        self.combine(operation, lane, lane)
    }

    pub(super) fn of_two_and_control(self, operation: Operation, lane: Lane) -> Option<Effects> {
        let [left, right] = self.without_last()?.sources(self.vector_bytes()?)?;
        self.gives_lanes(lane, operation.of(lane, [left, right, self.control()?]))
    }

    fn combine(self, operation: Operation, lane: Lane, result: Lane) -> Option<Effects> {
        let bytes = self.vector_bytes()?;
        self.gives_lanes(result, operation.giving(lane, result, bytes, self.sources(bytes)?))
    }

    fn shift_lanes(self, operation: Operation, lane: Lane) -> Option<Effects> {
        let first = self.first_source(2)?;
        let count = self.control().or_else(|| self.vector(first + 1, 8))?;
        self.gives_lanes(lane, operation.of(lane, [self.vector(first, self.size(0)?)?, count]))
    }

    /// The side with the wider lanes fills its register.
    fn convert(self, operation: Operation, from: Lane, to: Lane) -> Option<Effects> {
        let count = if to.bytes >= from.bytes {
            self.takes(2)?.size(0)? / to.bytes
        } else {
            let broadcast = self.takes(2)?.memory(1).and_then(|memory| memory.broadcast);
            broadcast.or(self.size(1).map(|bytes| bytes / from.bytes))?
        };
        let source = self.vector_of(1, count.checked_mul(from.bytes)?, || from)?;
        let is_half = self.register(1).is_some_and(|it| it.bytes / 2 == source.size());
        let operation = if operation == Widen && is_half { WidenLower } else { operation };
        self.gives_lanes(to, operation.giving(from, to, count * to.bytes, [source]))
    }

    fn convert_as_named(self, operation: Operation, stem: &str) -> Option<Effects> {
        let lane = |name| match name {
            "ps" => Lane::float(4),
            "pd" => Lane::float(8),
            "dq" => Lane::signed(4),
            "udq" => Lane::unsigned(4),
            "qq" => Lane::signed(8),
            _ => Lane::unsigned(8),
        };
        let (from, to) = self.mnemonic.split_once(stem)?.1.split_once('2')?;
        self.convert(operation, lane(from), lane(to))
    }
}
