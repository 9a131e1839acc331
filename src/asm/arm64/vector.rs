//! AdvSimd's arithmetic, logic and conversions.

use super::{Arm64, Rule, resized};
use crate::asm::LaneKind::{self, Float, Integer, Signed, Unsigned};
use crate::asm::Operation::{self, *};
use crate::asm::build::{broadcast, constant, get_element, negated};
use crate::asm::{Effects, Expr, Lane, Operand, Relation};

pub(super) const RULES: &[(&str, Rule)] = &[
    ("and", |it| it.bitwise(|left, right| left & right)),
    ("orr", |it| it.bitwise(|left, right| if left == right { left } else { left | right })),
    ("bic", |it| it.bitwise(|left, right| left & !right)),
    ("orn", |it| it.bitwise(|left, right| left | !right)),
    ("eor", |it| {
        it.bitwise(
            |left, right| if left == right { constant(left.size(), 0) } else { left ^ right },
        )
    }),
    ("not mvn", |it| it.gives(!it.takes(2)?.vector(1)?)),
    ("bsl", |it| it.select_bits([0, 1, 2])),
    ("bit", |it| it.select_bits([2, 1, 0])),
    ("bif", |it| it.select_bits([2, 0, 1])),
    ("(|f)add", |it| it.of_two(Add)),
    ("(|f)sub", |it| it.of_two(Subtract)),
    ("(|f)mul", |it| it.of_two(Multiply)),
    ("fdiv", |it| it.of_two(Divide)),
    ("(s|u)qadd", |it| it.of_two(AddSaturate)),
    ("(s|u)qsub", |it| it.of_two(SubtractSaturate)),
    ("(s|u)rhadd", |it| it.of_two(Average)),
    ("(s|u|f)abd", |it| it.of_two(AbsoluteDifference)),
    ("(s|u|f)min", |it| it.of_two(Min)),
    ("(s|u|f)max", |it| it.of_two(Max)),
    ("fminnm", |it| it.of_two(MinNumber)),
    ("fmaxnm", |it| it.of_two(MaxNumber)),
    ("(s|u)shl", |it| it.of_two(ShiftEitherWay)),
    ("(|f)neg", |it| it.of_one(Negate, it.lane(0)?)),
    ("abs", |it| it.of_one(Abs, it.lane_of(0, Signed)?)),
    ("fabs", |it| it.of_one(Abs, it.lane(0)?)),
    ("fsqrt", |it| it.of_one(Sqrt, it.lane(0)?)),
    ("frintm", |it| it.of_one(Floor, it.lane(0)?)),
    ("frintp", |it| it.of_one(Ceiling, it.lane(0)?)),
    ("frintz", |it| it.of_one(Truncate, it.lane(0)?)),
    ("frint(n|i|x)", |it| it.of_one(Round, it.lane(0)?)),
    ("frinta", |it| it.of_one(RoundAway, it.lane(0)?)),
    ("cnt", |it| it.of_one(PopCount, it.lane(0)?)),
    ("clz", |it| it.of_one(LeadingZeroCount, it.lane(0)?)),
    ("ml(a|s)", |it| it.accumulate(it.mnemonic == "mls", Multiply.of(it.lane(0)?, it.pair()?))),
    ("fml(a|s)", |it| {
        let lane = it.lane(0)?;
        let [left, right] = it.pair()?;
        let left = if it.mnemonic == "fmls" { negated(lane, left) } else { left };
        it.gives(FusedMultiplyAdd.of(lane, [left, right, it.vector(0)?]))
    }),
    ("cmeq", |it| it.compare_lanes(Relation::Equal, Integer)),
    ("cmgt", |it| it.compare_lanes(Relation::Greater, Signed)),
    ("cmge", |it| it.compare_lanes(Relation::GreaterOrEqual, Signed)),
    ("cmlt", |it| it.compare_lanes(Relation::Less, Signed)),
    ("cmle", |it| it.compare_lanes(Relation::LessOrEqual, Signed)),
    ("cmhi", |it| it.compare_lanes(Relation::Greater, Unsigned)),
    ("cmhs", |it| it.compare_lanes(Relation::GreaterOrEqual, Unsigned)),
    ("fcmeq", |it| it.compare_lanes(Relation::Equal, Float)),
    ("fcmgt", |it| it.compare_lanes(Relation::Greater, Float)),
    ("fcmge", |it| it.compare_lanes(Relation::GreaterOrEqual, Float)),
    ("fcmlt", |it| it.compare_lanes(Relation::Less, Float)),
    ("fcmle", |it| it.compare_lanes(Relation::LessOrEqual, Float)),
    ("cmtst", |it| {
        let [left, right] = it.pair()?;
        let zero = constant(left.size(), 0);
        let common = if left == right { left } else { left & right };
        it.gives(Compare(Relation::NotEqual).of(it.lane(0)?, [common, zero]))
    }),
    ("shl", |it| it.gives(it.shifted(ShiftLeft, it.lane_of(0, Integer)?, it.vector(1)?)?)),
    ("(s|u)shr", |it| it.gives(it.shifted(ShiftRight, it.lane(0)?, it.vector(1)?)?)),
    ("(s|u)sra", |it| it.accumulate(false, it.shifted(ShiftRight, it.lane(0)?, it.vector(1)?)?)),
    ("sli", |it| it.shift_and_insert(ShiftLeft)),
    ("sri", |it| it.shift_and_insert(ShiftRight)),
    ("(|f)addp", |it| it.of_two(AddPairwise).or_else(|| it.across(Sum))),
    ("(s|u|f)minp", |it| it.of_two(MinPairwise).or_else(|| it.across(MinAcross))),
    ("(s|u|f)maxp", |it| it.of_two(MaxPairwise).or_else(|| it.across(MaxAcross))),
    ("addv (s|u)addlv", |it| it.across(Sum)),
    ("(s|u|f)minv", |it| it.across(MinAcross)),
    ("(s|u|f)maxv", |it| it.across(MaxAcross)),
    ("(s|u)addlp", |it| it.gives(it.convert_lanes(AddPairwise, it.lane(1)?, it.lane(0)?)?)),
    ("(s|u)adalp", |it| {
        it.accumulate(false, it.convert_lanes(AddPairwise, it.lane(1)?, it.lane(0)?)?)
    }),
    ("(s|u)xtl(|2) fcvtl(|2)", |it| it.gives(it.takes(2)?.widened(1)?)),
    ("(s|u)shll(|2)", |it| it.gives(it.shifted(ShiftLeft, it.lane(0)?, it.widened(1)?)?)),
    ("(s|u)add(l|w)(|2)", |it| it.gives(it.of_widened(Add)?)),
    ("(s|u)sub(l|w)(|2)", |it| it.gives(it.of_widened(Subtract)?)),
    ("(s|u)mull(|2)", |it| it.gives(it.of_widened(Multiply)?)),
    ("(s|u)mlal(|2)", |it| it.accumulate(false, it.of_widened(Multiply)?)),
    ("(s|u)mlsl(|2)", |it| it.accumulate(true, it.of_widened(Multiply)?)),
    ("xtn(|2) fcvtn(|2)", |it| it.narrow(Narrow, it.lane(0)?, it.takes(2)?.vector(1)?)),
    ("(s|u)qxtn(|2)", |it| it.narrow(NarrowSaturate, it.lane(0)?, it.takes(2)?.vector(1)?)),
    ("sqxtun(|2)", |it| {
        it.narrow(NarrowSaturate, it.lane_of(0, Unsigned)?, it.takes(2)?.vector(1)?)
    }),
    ("shrn(|2)", |it| {
        let shifted = it.shifted(ShiftRight, it.lane_of(1, Unsigned)?, it.vector(1)?)?;
        it.narrow(Narrow, it.lane_of(0, Integer)?, shifted)
    }),
    ("addhn(|2)", |it| {
        let lane = it.takes(3)?.lane_of(1, Unsigned)?;
        let sum = Add.of(lane, [it.vector(1)?, it.vector(2)?]);
        let high = ShiftRight.of(lane, [sum, constant(1, 4 * i64::from(lane.bytes))]);
        it.narrow(Narrow, it.lane(0)?, high)
    }),
    ("(s|u)cvtf", |it| it.gives(it.convert_lanes(Convert, it.lane(1)?, it.lane_of(0, Float)?)?)),
    ("fcvtzs", |it| it.gives(it.convert_lanes(Convert, it.lane(1)?, it.lane_of(0, Signed)?)?)),
    ("fcvtzu", |it| it.gives(it.convert_lanes(Convert, it.lane(1)?, it.lane_of(0, Unsigned)?)?)),
];

impl Arm64<'_> {
    /// An operand's lanes, of the kind that the mnemonic's first letter gives.
    pub(super) fn lane(self, position: usize) -> Option<Lane> {
        let kind = match self.mnemonic.as_bytes() {
            b"sub" | [b'u', b'z', ..] => Integer,
            [b'f', ..] => Float,
            [b's', ..] => Signed,
            [b'u', ..] => Unsigned,
            _ => Integer,
        };
        self.lane_of(position, kind)
    }

    pub(super) fn lane_of(self, position: usize, kind: LaneKind) -> Option<Lane> {
        let bytes = match *self.operands.get(position)? {
            Operand::Vector { lane_bytes, .. }
            | Operand::Element { lane_bytes, .. }
            | Operand::List { lane_bytes, .. } => lane_bytes,
            Operand::Register(register) if register.id.is_vector() => register.bytes,
            _ => return None,
        };
        (bytes <= 8).then_some(Lane { bytes, kind })
    }

    /// All of a vector operand, or one element, or a scalar in a vector register.
    pub(super) fn vector(self, position: usize) -> Option<Expr> {
        let register = self.register(position).filter(|it| it.id.is_vector())?;
        let read = |bytes| Expr::Register(resized(register, bytes));
        match self.operands[position] {
            Operand::Element { lane_bytes, index: 0, .. } => Some(read(lane_bytes)),
            Operand::Element { lane_bytes, index, .. } if index < 16 / lane_bytes => {
                let kind = if self.mnemonic.starts_with('f') { Float } else { Integer };
                // The upper half need not have been set, if the element is in the lower.
                let bytes = if index < 8 / lane_bytes { 8 } else { 16 };
                Some(get_element(self.lane_of(position, kind)?, read(bytes), index))
            }
            Operand::Vector { .. } | Operand::Register(_) => Some(read(register.bytes)),
            _ => None,
        }
    }

    /// The second source, which may be one element for all lanes, or zero.
    fn second(self, bytes: u8) -> Option<Expr> {
        match self.takes(3)?.operands[2] {
            Operand::Immediate(0) | Operand::Float(0.0) => Some(constant(bytes, 0)),
            Operand::Element { .. } => Some(broadcast(self.lane(2)?, bytes, self.vector(2)?)),
            _ => self.vector(2).filter(|it| it.size() == bytes),
        }
    }

    pub(super) fn pair(self) -> Option<[Expr; 2]> {
        let first = self.vector(1)?;
        let second = self.second(first.size())?;
        Some([first, second])
    }

    fn bitwise(self, operation: fn(Expr, Expr) -> Expr) -> Option<Effects> {
        let [left, right] = match self.repeated_immediate(false) {
            Some(immediate) => [self.vector(0)?, immediate],
            None => self.pair()?,
        };
        self.gives(operation(left, right))
    }

    fn select_bits(self, positions: [usize; 3]) -> Option<Effects> {
        let [mask, set, clear] = positions.map(|position| self.vector(position));
        self.takes(3)?.gives(ConditionalSelect.of(self.lane(0)?, [mask?, set?, clear?]))
    }

    fn of_one(self, operation: Operation, lane: Lane) -> Option<Effects> {
        self.takes(2)?.gives(operation.of(lane, [self.vector(1)?]))
    }

    pub(super) fn of_two(self, operation: Operation) -> Option<Effects> {
        self.gives(operation.of(self.lane(0)?, self.pair()?))
    }

    fn accumulate(self, subtracts: bool, term: Expr) -> Option<Effects> {
        let operation = if subtracts { Subtract } else { Add };
        self.gives(operation.of(self.lane(0)?, [self.vector(0)?, term]))
    }

    fn compare_lanes(self, relation: Relation, kind: LaneKind) -> Option<Effects> {
        let lane = self.lane_of(0, kind)?;
        let result = if kind == Float { Lane::integer(lane.bytes) } else { lane };
        self.gives(Compare(relation).giving(lane, result, self.register(0)?.bytes, self.pair()?))
    }

    fn shifted(self, operation: Operation, lane: Lane, value: Expr) -> Option<Expr> {
        Some(match self.takes(3)?.immediate(2)? {
            0 => value,
            count => operation.of(lane, [value, constant(1, count)]),
        })
    }

    fn shift_and_insert(self, operation: Operation) -> Option<Effects> {
        let lane = self.lane_of(0, Unsigned)?;
        let count = u32::try_from(self.immediate(2)?).ok()?;
        let ones = u64::MAX >> (64 - 8 * lane.bytes);
        let replaced =
            if operation == ShiftLeft { ones.checked_shl(count) } else { ones.checked_shr(count) };
        let old = self.vector(0)?;
        let kept = broadcast(lane, old.size(), constant(lane.bytes, !replaced.unwrap_or(0) as i64));
        self.gives(self.shifted(operation, lane, self.vector(1)?)? | old & kept)
    }

    fn across(self, operation: Operation) -> Option<Effects> {
        let result = self.takes(2)?.lane(0)?;
        self.gives(operation.giving(self.lane(1)?, result, result.bytes, [self.vector(1)?]))
    }

    fn convert_lanes(self, operation: Operation, from: Lane, to: Lane) -> Option<Expr> {
        Some(operation.giving(from, to, self.takes(2)?.register(0)?.bytes, [self.vector(1)?]))
    }

    /// A source with lanes as wide as the result's. A mnemonic that ends in 2 takes the upper half.
    fn widened(self, position: usize) -> Option<Expr> {
        let from = self.lane(position)?;
        let to = self.lane(0)?;
        let value = self.vector(position)?;
        Some(match self.operands[position] {
            _ if from == to => value,
            Operand::Element { .. } => broadcast(to, 16, value.extend(to.bytes, to.is_signed())),
            _ if self.mnemonic.ends_with('2') => WidenUpper.giving(from, to, 16, [value]),
            _ => WidenLower.giving(from, to, 16, [value]),
        })
    }

    fn of_widened(self, operation: Operation) -> Option<Expr> {
        Some(operation.of(self.takes(3)?.lane(0)?, [self.widened(1)?, self.widened(2)?]))
    }

    /// A mnemonic that ends in 2 gives the upper half.
    fn narrow(self, operation: Operation, to: Lane, value: Expr) -> Option<Effects> {
        let kind = if operation == NarrowSaturate { self.lane(1)?.kind } else { to.kind };
        let half = operation.giving(self.lane_of(1, kind)?, to, value.size() / 2, [value]);
        if !self.mnemonic.ends_with('2') {
            return self.gives(half);
        }
        let lower = Expr::Register(resized(self.register(0)?, 8));
        self.gives(Create.giving(to, to, 16, [lower, half]))
    }
}
