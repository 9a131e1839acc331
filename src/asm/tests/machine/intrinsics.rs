//! The values of intrinsics, by the lanes that they declare. So a wrong lane is found too.

use super::model::bits;
use crate::asm::Operation::*;
use crate::asm::evaluate::{float, float_bits, integer, range};
use crate::asm::{Domain, FloatOp, Intrinsic, Lane, LaneKind, Op, Relation};

pub fn evaluate(intrinsic: Intrinsic, bytes: u8, operands: &[Vec<u8>]) -> Option<Vec<u8>> {
    let result = intrinsic.result_lane();
    let mut lanes = Vec::new();
    for (position, operand) in operands.iter().enumerate() {
        lanes.push(
            operand.chunks(intrinsic.operand_lane(position).bytes.into()).map(bits).collect(),
        );
    }
    let it = Lanes {
        intrinsic,
        lane: intrinsic.operand_lane(0),
        result,
        count: usize::from(bytes / result.bytes),
        operands: lanes,
    };
    let mut value = Vec::with_capacity(bytes.into());
    for index in 0..it.count {
        let lane = it.moved(index).or_else(|| it.gathered(index)).or_else(|| it.computed(index))?;
        value.extend_from_slice(&lane.to_le_bytes()[..result.bytes.into()]);
    }
    Some(value)
}

struct Lanes {
    intrinsic: Intrinsic,
    lane: Lane,
    result: Lane,
    /// Of the result's lanes.
    count: usize,
    operands: Vec<Vec<u64>>,
}

fn saturated(value: i128, lane: Lane) -> u64 {
    let (least, greatest) = range(lane.bytes, is_signed(lane));
    value.clamp(least, greatest) as u64
}

/// For operations that depend on it.
fn is_signed(lane: Lane) -> bool {
    assert!(matches!(lane.kind, LaneKind::Signed | LaneKind::Unsigned), "{lane:?} has no sign");
    lane.is_signed()
}

impl Lanes {
    fn number(&self, operand: usize, index: usize) -> i128 {
        let lane = self.intrinsic.operand_lane(operand);
        integer((self.operands[operand][index], lane.bytes), is_signed(lane))
    }

    fn float(&self, bits: u64) -> f64 {
        float((bits, self.lane.bytes)).unwrap()
    }

    fn is_signalling(&self, bits: u64) -> bool {
        self.float(bits).is_nan() && bits >> if self.lane.bytes == 4 { 22 } else { 51 } & 1 == 0
    }

    fn scalar(&self, op: Op, operands: &[u64]) -> u64 {
        let bytes = self.lane.bytes;
        let sized = [(operands[0], bytes), (operands[operands.len() - 1], bytes)];
        op.evaluate(self.result.bytes, &sized[..operands.len()]).unwrap()
    }

    fn arithmetic(&self, integers: Op, floats: FloatOp, operands: &[u64]) -> u64 {
        self.scalar(if self.lane.is_float() { Op::Float(floats) } else { integers }, operands)
    }

    fn add(&self, left: u64, right: u64) -> u64 {
        self.arithmetic(Op::Add, FloatOp::Add, &[left, right])
    }

    fn extreme(&self, wants_least: bool, left: u64, right: u64) -> u64 {
        let is_less = match self.lane.kind {
            LaneKind::Float if self.float(left).is_nan() => return left,
            LaneKind::Float if self.float(right).is_nan() => return right,
            LaneKind::Float => self.float(left).total_cmp(&self.float(right)).is_lt(),
            _ => self.compare(Relation::Less, left, right),
        };
        if is_less == wants_least { left } else { right }
    }

    fn extreme_number(&self, wants_least: bool, left: u64, right: u64) -> u64 {
        let is_quiet = |bits| self.float(bits).is_nan() && !self.is_signalling(bits);
        match (is_quiet(left), is_quiet(right)) {
            (_, true) => left,
            (true, _) => right,
            _ => self.extreme(wants_least, left, right),
        }
    }

    fn compare(&self, relation: Relation, left: u64, right: u64) -> bool {
        let domain = match relation {
            Relation::NotEqual | Relation::Never if self.lane.is_float() => {
                Domain::FloatOrUnordered
            }
            _ if self.lane.is_float() => Domain::Float,
            Relation::Equal | Relation::NotEqual => Domain::Signed,
            _ if is_signed(self.lane) => Domain::Signed,
            _ => Domain::Unsigned,
        };
        self.scalar(Op::Compare(relation, domain), &[left, right]) == 1
    }

    /// The operations that only move lanes.
    fn moved(&self, index: usize) -> Option<u64> {
        let all = &self.operands;
        let first = &all[0];
        let last = &all[all.len() - 1];
        let count = self.count;
        let control = last[0] as usize;
        let size = usize::from(self.result.bytes);
        let block = count.min(16 / size);
        let within = index % block;
        let start = index - within;
        let field =
            |number: usize, width: usize| control >> (number * width % 8) & ((1 << width) - 1);
        let chosen = || start + if size == 4 { field(within, 2) } else { field(index, 1) };
        let replaced =
            |from: usize| last.get(index.wrapping_sub(from)).copied().unwrap_or(first[index]);
        let table = |at: usize| {
            let tables = all.iter().enumerate().filter(|(position, _)| *position != 1);
            tables
                .map(|(_, table)| table)
                .nth(at / first.len())
                .map_or(0, |it| it[at % first.len()])
        };
        let aligned = |start: usize, length: usize, at: usize| match at / length {
            part @ (0 | 1) => all[1 - part][start + at % length],
            _ => 0,
        };
        let is_chosen = |lane: &usize| all[1][0] >> lane & 1 != 0;
        Some(match self.intrinsic.operation {
            Broadcast => first[index % first.len()],
            GetElement | ExtractVector => first[control * count + index],
            WithElement | InsertVector => replaced(all[1][0] as usize * last.len()),
            GetUpper => first[count + index],
            WithLower => replaced(0),
            WithUpper => replaced(count / 2),
            Create => all[index / first.len()][index % first.len()],
            ConditionalSelect => first[index] & all[1][index] | !first[index] & last[index],
            BlendVariable => all[(last[index] >> (8 * size - 1)) as usize][index],
            Blend => all[field(index, 1)][index],
            ShuffleBytes if last[index] >= 0x80 => 0,
            ShuffleBytes => first[start + last[index] as usize % 16],
            Lookup => table(all[1][index] as usize),
            Permute => table(all[1][index] as usize % (count * (all.len() - 1))),
            PermuteWithinBlocks => first[start + (last[index] as usize >> (size / 8)) % block],
            Shuffle => first[chosen()],
            ShuffleTwo => all[2 * within / block][chosen()],
            ShuffleLow if within < 4 => first[start + field(within, 2)],
            ShuffleHigh if within >= 4 => first[start + 4 + field(within, 2)],
            ShuffleLow | ShuffleHigh => first[index],
            Permute4x64 => first[index / 4 * 4 + field(index, 2)],
            Permute2x128 => match field(index / block, 4) {
                8.. => 0,
                part => all[part / 2 % 2][part % 2 * block + within],
            },
            Shuffle128 => {
                all[2 * index / count][field(index / block, count / block / 2) * block + within]
            }
            UnpackLow => all[index % 2][start + within / 2],
            UnpackHigh => all[index % 2][start + (block + within) / 2],
            UnzipEven => all[2 * index / count][2 * index % count],
            UnzipOdd => all[2 * index / count][2 * index % count + 1],
            TransposeEven => all[index % 2][index & !1],
            TransposeOdd => all[index % 2][index | 1],
            DuplicateEven => first[index & !1],
            DuplicateOdd => first[index | 1],
            ReverseWithin => {
                let parts = first.chunks(first.len() / count).nth(index)?;
                parts.iter().fold(0, |whole, part| whole << (8 * self.lane.bytes) | part)
            }
            AlignRight => aligned(start, block, within + control),
            AlignLanesRight => aligned(0, count, index + control % count),
            ShiftBlocksLeft => within.checked_sub(control).map_or(0, |from| first[start + from]),
            ShiftBlocksRight if within + control < block => first[index + control],
            ShiftBlocksRight => 0,
            Compress => (0..count).filter(is_chosen).nth(index).map_or(first[index], |it| last[it]),
            Expand if is_chosen(&index) => last[(0..index).filter(is_chosen).count()],
            Expand => first[index],
            MaskToVector => (first[0] >> index & 1).wrapping_neg(),
            _ => return None,
        })
    }

    /// The operations whose lanes depend on others than their own.
    fn gathered(&self, index: usize) -> Option<u64> {
        let all = &self.operands;
        let first = &all[0];
        let block = self.count.min(16 / usize::from(self.result.bytes));
        let within = index % block;
        let start = index - within;
        let pair = || {
            let at = start + 2 * within % block;
            [all[2 * within / block][at], all[2 * within / block][at + 1]]
        };
        let product = |at| self.number(0, at) * self.number(1, at);
        let is_widening = self.result.bytes > self.lane.bytes;
        Some(match self.intrinsic.operation {
            Pack => saturated(
                self.number(2 * within / block, start / 2 + within % (block / 2)),
                self.result,
            ),
            Sum if is_widening => {
                (0..first.len()).map(|at| self.number(0, at)).sum::<i128>() as u64
            }
            Sum => first.iter().copied().reduce(|left, right| self.add(left, right))?,
            MinAcross => {
                first.iter().copied().reduce(|left, right| self.extreme(true, left, right))?
            }
            MaxAcross => {
                first.iter().copied().reduce(|left, right| self.extreme(false, left, right))?
            }
            AddPairwise if is_widening => {
                (self.number(0, 2 * index) + self.number(0, 2 * index + 1)) as u64
            }
            AddPairwise => self.add(pair()[0], pair()[1]),
            MinPairwise => self.extreme(true, pair()[0], pair()[1]),
            MaxPairwise => self.extreme(false, pair()[0], pair()[1]),
            MultiplyAddAdjacent => {
                let sum = product(2 * index) + product(2 * index + 1);
                if self.lane.bytes == 1 { saturated(sum, self.result) } else { sum as u64 }
            }
            MultiplyEven => product(2 * index) as u64,
            SumAbsoluteDifferences => {
                (8 * index..8 * index + 8).map(|at| first[at].abs_diff(all[1][at])).sum()
            }
            DotProduct if all[2][0] >> within & 1 == 0 => 0,
            DotProduct => {
                let term = |at: usize| match all[2][0] >> (4 + at) & 1 {
                    0 => 0,
                    _ => self
                        .scalar(Op::Float(FloatOp::Mul), &[first[start + at], all[1][start + at]]),
                };
                let low = self.add(term(0), term(1));
                if block == 2 { low } else { self.add(low, self.add(term(2), term(3))) }
            }
            ExtractMostSignificantBits => first
                .iter()
                .rev()
                .fold(0, |mask, lane| mask << 1 | lane >> (8 * self.lane.bytes - 1)),
            _ => return None,
        })
    }

    /// The operations that work lane by lane.
    fn computed(&self, index: usize) -> Option<u64> {
        let operation = self.intrinsic.operation;
        let lane = self.lane;
        let at = if operation == WidenUpper { self.count + index } else { index };
        // A count or an immediate serves every lane.
        let operand = |position: usize| {
            self.operands.get(position).map_or(0, |lanes| lanes[at.min(lanes.len() - 1)])
        };
        let [left, right, third] = [operand(0), operand(1), operand(2)];
        let number = |position| self.number(position, at);
        let width = 8 * u64::from(lane.bytes);
        let sign = 1 << (width - 1);
        let rounded = |round: fn(f64) -> f64| float_bits(round(self.float(left)), lane.bytes);
        let shifted_left = |count: u64| if count < width { left << count } else { 0 };
        let shifted_right = |count: u64| (number(0) >> count.min(64)) as u64;
        let below = |count: u64| crate::asm::build::low_bits(count as u32 & 0xFF);
        let ones = (0..64).filter(|bit| right >> bit & 1 != 0).enumerate();
        let checksum = |polynomial: u64| {
            let bits = 0..8 * self.intrinsic.operand_lane(1).bytes;
            bits.fold(left, |sum, bit| sum >> 1 ^ (((sum ^ right >> bit) & 1) * polynomial))
        };
        Some(match operation {
            Add => self.add(left, right),
            Subtract => self.arithmetic(Op::Sub, FloatOp::Sub, &[left, right]),
            Multiply => self.arithmetic(Op::Mul, FloatOp::Mul, &[left, right]),
            Divide => self.scalar(Op::Float(FloatOp::Div), &[left, right]),
            AddSaturate => saturated(number(0) + number(1), lane),
            SubtractSaturate => saturated(number(0) - number(1), lane),
            MultiplyHigh => ((number(0) * number(1)) >> width) as u64,
            Average => ((number(0) + number(1) + 1) >> 1) as u64,
            AbsoluteDifference if lane.is_float() => {
                self.scalar(Op::Float(FloatOp::Sub), &[left, right]) & !sign
            }
            AbsoluteDifference => number(0).abs_diff(number(1)) as u64,
            Min | Max => self.extreme(operation == Min, left, right),
            MinNumber | MaxNumber => self.extreme_number(operation == MinNumber, left, right),
            MinNative if self.compare(Relation::Less, left, right) => left,
            MaxNative if self.compare(Relation::Greater, left, right) => left,
            MinNative | MaxNative => right,
            Compare(relation) => u64::from(self.compare(relation, left, right)).wrapping_neg(),
            Negate => self.arithmetic(Op::Neg, FloatOp::Neg, &[left]),
            Abs if lane.is_float() => left & !sign,
            Abs => number(0).unsigned_abs() as u64,
            Sqrt => rounded(f64::sqrt)?,
            Floor => rounded(f64::floor)?,
            Ceiling => rounded(f64::ceil)?,
            Truncate => rounded(f64::trunc)?,
            Round => rounded(f64::round_ties_even)?,
            RoundAway => rounded(f64::round)?,
            FusedMultiplyAdd if lane.bytes == 4 => {
                let [left, right, third] = [left, right, third].map(|it| f32::from_bits(it as u32));
                left.mul_add(right, third).to_bits().into()
            }
            FusedMultiplyAdd => {
                self.float(left).mul_add(self.float(right), self.float(third)).to_bits()
            }
            PopCount => self.scalar(Op::PopCount, &[left]),
            LeadingZeroCount => self.scalar(Op::LeadingZeros, &[left]),
            ShiftLeft | ShiftEachLeft => shifted_left(right),
            ShiftRight | ShiftEachRight => shifted_right(right),
            ShiftEitherWay if right as i8 >= 0 => shifted_left(right & 0xFF),
            ShiftEitherWay => shifted_right((right as i8).unsigned_abs().into()),
            RotateLeft => self.scalar(Op::RotateLeft, &[left, right]),
            RotateRight => self.scalar(Op::RotateRight, &[left, right]),
            Range => self.range(left, right, third),
            Fixup => self.fixup(left, right, third)?,
            Convert | ConvertNative if lane.is_float() => {
                let saturates = operation == Convert;
                self.scalar(
                    Op::IntegerFromFloat { signed: is_signed(self.result), saturates },
                    &[left],
                )
            }
            Convert => self.scalar(Op::FloatFromInteger { signed: is_signed(lane) }, &[left]),
            Widen | WidenLower | WidenUpper | Narrow if lane.is_float() => {
                self.scalar(Op::ResizeFloat, &[left])
            }
            Widen | WidenLower | WidenUpper => number(0) as u64,
            Narrow => left,
            NarrowSaturate => saturated(number(0), self.result),
            ParallelBitExtract => ones.map(|(to, from)| (left >> from & 1) << to).sum(),
            ParallelBitDeposit => ones.map(|(from, to)| (left >> from & 1) << to).sum(),
            ZeroHighBits => left & below(right),
            BitFieldExtract => {
                left.checked_shr(right as u32 & 0xFF).unwrap_or(0) & below(right >> 8)
            }
            Crc32 => checksum(0xEDB8_8320),
            Crc32C => checksum(0x82F6_3B78),
            _ => panic!("{operation:?} has no evaluation"),
        })
    }

    fn range(&self, left: u64, right: u64, control: u64) -> u64 {
        let sign = 1 << (8 * self.lane.bytes - 1);
        let wants_least = control & 1 == 0;
        let value = if control & 2 == 0 || left & !sign == right & !sign {
            self.extreme_number(wants_least, left, right)
        } else if self.extreme_number(wants_least, left & !sign, right & !sign) == left & !sign {
            left
        } else {
            right
        };
        value & !sign | [left, value, 0, sign][control as usize >> 2 & 3] & sign
    }

    fn fixup(&self, old: u64, source: u64, table: u64) -> Option<u64> {
        let value = self.float(source);
        let class = match value {
            _ if value.is_nan() => self.is_signalling(source).into(),
            0.0 => 2,
            1.0 => 3,
            f64::NEG_INFINITY => 4,
            f64::INFINITY => 5,
            ..0.0 => 6,
            _ => 7,
        };
        let greatest = if self.lane.bytes == 4 { f32::MAX.into() } else { f64::MAX };
        let infinity = f64::INFINITY;
        let by_sign = if source >> (8 * self.lane.bytes - 1) == 0 { infinity } else { -infinity };
        #[rustfmt::skip]
        let answers = [
            -infinity, infinity, by_sign, -0.0, 0.0, -1.0, 1.0, 0.5, 90.0,
            std::f64::consts::FRAC_PI_2, greatest, -greatest,
        ];
        match (table >> (4 * class) & 15) as usize {
            0 => Some(old),
            1 => Some(source),
            2 | 3 => float_bits(f64::NAN, self.lane.bytes),
            answer => float_bits(answers[answer - 4], self.lane.bytes),
        }
    }
}
