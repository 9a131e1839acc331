//! Arithmetic, logic and control on integer registers.

use smallvec::smallvec;

use super::{Arm64, Rule};
use crate::asm::build::{
    all_ones, apply, binary, compare, comparison, constant, flags, select, unary, unknown,
};
use crate::asm::{
    Carry, Condition, Domain, Effect, Effects, Expr, Flags, Lane, Op, Operand, Operation, Relation,
    Shift,
};

const LOGICAL_RIGHT: Op = Op::ShiftRight { signed: false };
const SIGNED_RIGHT: Op = Op::ShiftRight { signed: true };

pub(super) const RULES: &[(&str, Rule)] = &[
    ("mov movz", |it| it.gives(it.flexible(1)?)),
    ("mvn movn", |it| it.gives(inverted(it.flexible(1)?))),
    ("movk", |it| it.keep_and_move()),
    ("adr", |it| it.takes(2)?.gives(it.read(1, 8)?)),
    ("adrp", |it| it.takes(2)?.gives(unknown(8))),
    ("add", |it| it.operate(|left, right| if right.is_zero() { left } else { left + right })),
    ("sub", |it| it.operate(|left, right| left - right)),
    ("and", |it| it.operate(|left, right| left & right)),
    ("orr", |it| it.operate(|left, right| if left.is_zero() { right } else { left | right })),
    ("eor", |it| it.operate(|left, right| left ^ right)),
    ("bic", |it| it.operate(|left, right| left & !right)),
    ("orn", |it| it.operate(|left, right| left | !right)),
    ("eon", |it| it.operate(|left, right| left ^ !right)),
    ("neg", |it| it.gives(-it.flexible(1)?)),
    ("adds", |it| it.arithmetic(Op::Add, it.sources(1)?, Flags::Add(Carry::AboveOrEqual))),
    ("subs", |it| it.arithmetic(Op::Sub, it.sources(1)?, Flags::Subtract(Carry::Below))),
    ("negs", |it| {
        let operands = [constant(it.size(0)?, 0), it.flexible(1)?];
        it.arithmetic(Op::Sub, operands, Flags::Subtract(Carry::Below))
    }),
    ("ands", |it| it.common_bits(it.sources(1)?)),
    ("bics", |it| it.sources(1).and_then(|[left, right]| it.common_bits([left, !right]))),
    ("cmp", |it| it.sources(0).map(|[left, right]| smallvec![comparison(left, right)])),
    ("cmn", |it| {
        let [left, right] = it.sources(0)?;
        Some(smallvec![match negated_constant(&right) {
            Some(negated) => comparison(left, negated),
            None => flags(Flags::CompareNegated, [left, right]),
        }])
    }),
    ("tst", |it| Some(smallvec![flags(Flags::TestBits, it.sources(0)?)])),
    ("ccmp", |it| it.compare_if(false, it.read(1, it.size(0)?)?)),
    ("ccmn", |it| it.compare_if(false, negated_constant(&it.read(1, it.size(0)?)?)?)),
    ("lsl lslv", |it| it.shift(Op::ShiftLeft)),
    ("lsr lsrv", |it| it.shift(LOGICAL_RIGHT)),
    ("asr asrv", |it| it.shift(SIGNED_RIGHT)),
    ("ror rorv", |it| it.shift(Op::RotateRight)),
    ("extr", |it| it.extract_from_pair()),
    ("mul madd msub mneg", |it| it.multiply(it.size(0)?, false)),
    ("s(mull|maddl|msubl|mnegl)", |it| it.multiply(4, true)),
    ("u(mull|maddl|msubl|mnegl)", |it| it.multiply(4, false)),
    ("smulh", |it| it.operate(|left, right| binary(Op::MulHigh { signed: true }, left, right))),
    ("umulh", |it| it.operate(|left, right| binary(Op::MulHigh { signed: false }, left, right))),
    ("sdiv", |it| it.operate(|left, right| binary(Op::Div { signed: true }, left, right))),
    ("udiv", |it| it.operate(|left, right| binary(Op::Div { signed: false }, left, right))),
    ("(s|u)xtb", |it| it.widen(1)),
    ("(s|u)xth", |it| it.widen(2)),
    ("(s|u)xtw", |it| it.widen(4)),
    ("clz", |it| it.gives(unary(Op::LeadingZeros, it.takes(2)?.whole(1)?))),
    ("rbit", |it| it.gives(unary(Op::ReverseBits, it.takes(2)?.whole(1)?))),
    ("rev", |it| it.gives(unary(Op::ReverseBytes, it.takes(2)?.whole(1)?))),
    ("rev16", |it| {
        let value = it.takes(2)?.whole(1)?;
        let even = constant(value.size(), 0x00FF_00FF_00FF_00FF);
        let raised = (value.clone() & even.clone()).shifted(Op::ShiftLeft, 8);
        it.gives(raised | value.shifted(LOGICAL_RIGHT, 8) & even)
    }),
    ("crc32(b|h|w|x)", |it| it.checksum(Operation::Crc32)),
    ("crc32c(b|h|w|x)", |it| it.checksum(Operation::Crc32C)),
    ("(s|u)bfx bfxil", |it| it.move_field(it.bit(2)?, 0, it.bit_count(3)?)),
    ("(s|u)bfiz bfi", |it| it.move_field(0, it.bit(2)?, it.bit_count(3)?)),
    ("(|s|u)bfm", |it| {
        let rotation = it.bit(2)?;
        let top = it.bit(3)?;
        if top >= rotation {
            it.move_field(rotation, 0, top - rotation + 1)
        } else {
            it.move_field(0, it.width()? - rotation, top + 1)
        }
    }),
    ("csel fcsel", |it| it.choose(|value| value)),
    ("csinc", |it| it.choose(incremented)),
    ("csinv", |it| it.choose(inverted)),
    ("csneg", |it| it.choose(|value| -value)),
    ("cinc", |it| it.change_if(incremented)),
    ("cinv", |it| it.change_if(inverted)),
    ("cneg", |it| it.change_if(|value| -value)),
    ("cset", |it| it.takes(2)?.gives(it.condition(1)?.extend(it.size(0)?, false))),
    ("csetm", |it| {
        let bytes = it.takes(2)?.size(0)?;
        it.gives(select(it.condition(1)?, all_ones(bytes), constant(bytes, 0)))
    }),
    ("b(|.)(eq|ne|lt|le|gt|ge|lo|cc|ls|hi|hs|cs|mi|pl|vs|vc)", |it| {
        let condition = Condition::of_arm64(it.mnemonic[1..].trim_start_matches('.'))?;
        Some(smallvec![Effect::Test(Expr::Condition(condition))])
    }),
    ("cbz", |it| branch_if(it.whole(0)?, Relation::Equal)),
    ("cbnz", |it| branch_if(it.whole(0)?, Relation::NotEqual)),
    ("tbz", |it| it.branch_on_bit(Relation::Equal, Relation::GreaterOrEqual)),
    ("tbnz", |it| it.branch_on_bit(Relation::NotEqual, Relation::Less)),
    ("br blr br_tail", |it| Some(smallvec![Effect::Target(it.read(0, 8)?)])),
    ("b bl b_tail ret brk bkpt brk_unix brk_windows nop align yield isb", |_| Some(Effects::new())),
];

fn inverted(value: Expr) -> Expr {
    match value {
        Expr::Constant { bytes, bits } => constant(bytes, !bits as i64),
        _ => !value,
    }
}

fn incremented(value: Expr) -> Expr {
    if value.is_zero() { constant(value.size(), 1) } else { value.offset(1) }
}

/// Adding a small constant sets the flags as subtracting its negation does, unless it is zero.
fn negated_constant(value: &Expr) -> Option<Expr> {
    match *value {
        Expr::Constant { bytes, bits: bits @ 1..0x100_0000 } => {
            Some(constant(bytes, -(bits as i64)))
        }
        _ => None,
    }
}

fn branch_if(value: Expr, relation: Relation) -> Option<Effects> {
    let zero = constant(value.size(), 0);
    Some(smallvec![Effect::Test(compare(relation, Domain::Signed, value, zero))])
}

impl Arm64<'_> {
    /// The number of bits in the first operand, if it is no wider than an integer.
    fn width(self) -> Option<u8> {
        self.size(0).filter(|&bytes| bytes <= 8).map(|bytes| 8 * bytes)
    }

    /// An immediate that numbers a bit of the first operand.
    fn bit(self, position: usize) -> Option<u8> {
        let bit = u8::try_from(self.immediate(position)?).ok()?;
        (bit < self.width()?).then_some(bit)
    }

    fn bit_count(self, position: usize) -> Option<u8> {
        u8::try_from(self.immediate(position)?).ok().filter(|count| (1..=64).contains(count))
    }

    /// The last source, with the shift or extension that may follow it.
    fn flexible(self, position: usize) -> Option<Expr> {
        let bytes = self.width()? / 8;
        let (shift, count) = match self.operands.get(position..)? {
            [_] => (Shift::Left, 0),
            [_, Operand::Shift(shift, count)] if *count < 8 * bytes => (*shift, *count),
            _ => return None,
        };
        // yaxpeax spells `w2, UXTW #3` as `w2, lsl #3`.
        let own = self.size(position).unwrap_or(bytes).min(bytes);
        let value = self.read(position, own)?.extend(bytes, false);
        Some(match (shift, &value) {
            (Shift::Left, Expr::Constant { bits, .. }) => constant(bytes, (bits << count) as i64),
            (Shift::Left, _) => value.shifted(Op::ShiftLeft, count),
            (Shift::Right, _) => value.shifted(LOGICAL_RIGHT, count),
            (Shift::RightSigned, _) => value.shifted(SIGNED_RIGHT, count),
            (Shift::Rotate, _) => value.shifted(Op::RotateRight, count),
            (Shift::Extend { bytes: from, is_signed }, _) => {
                let narrow = self.read(position, from.min(bytes))?;
                narrow.extend(bytes, is_signed).shifted(Op::ShiftLeft, count)
            }
            (Shift::LeftWithOnes, _) => return None,
        })
    }

    fn sources(self, first: usize) -> Option<[Expr; 2]> {
        Some([self.read(first, self.size(0)?)?, self.flexible(first + 1)?])
    }

    fn operate(self, operation: fn(Expr, Expr) -> Expr) -> Option<Effects> {
        let [left, right] = self.sources(1)?;
        self.gives(operation(left, right))
    }

    fn arithmetic(self, op: Op, [left, right]: [Expr; 2], kind: Flags) -> Option<Effects> {
        let is_negation = op == Op::Sub && left.is_zero();
        let value =
            if is_negation { -right.clone() } else { binary(op, left.clone(), right.clone()) };
        let mut effects = self.gives(value.clone())?;
        let result = if effects.is_empty() { value } else { Expr::Result };
        effects.push(flags(kind, [left, right, result]));
        Some(effects)
    }

    fn common_bits(self, [left, right]: [Expr; 2]) -> Option<Effects> {
        let mut effects = self.gives(left.clone() & right.clone())?;
        effects.push(if effects.is_empty() {
            flags(Flags::TestBits, [left, right])
        } else {
            flags(Flags::Logic, [Expr::Result])
        });
        Some(effects)
    }

    pub(super) fn compare_if(self, is_float: bool, right: Expr) -> Option<Effects> {
        let nzcv = match &self.takes(4)?.operands[2] {
            Operand::Immediate(bits @ 0..16) => *bits as u8,
            Operand::Keyword(letters) => {
                letters.chars().try_fold(0, |bits, it| Some(bits | 1 << "vczn".find(it)?))?
            }
            _ => return None,
        };
        let inputs = [self.whole(0)?, right, self.condition(3)?];
        Some(smallvec![flags(Flags::Guarded { is_float, nzcv }, inputs)])
    }

    fn keep_and_move(self) -> Option<Effects> {
        let shift = match self.operands {
            [_, _] => 0,
            [_, _, Operand::Shift(Shift::Left, shift)] => *shift,
            _ => return None,
        };
        let part = constant(self.size(0)?, self.immediate(1)?);
        self.gives(binary(Op::Insert { shift, bits: 16 }, self.whole(0)?, part))
    }

    fn shift(self, op: Op) -> Option<Effects> {
        // An `int` is what holds a count, whatever the name that the encoding gives its register.
        self.takes(3)?.gives(binary(op, self.read(1, self.size(0)?)?, self.read(2, 4)?))
    }

    fn extract_from_pair(self) -> Option<Effects> {
        let count = self.takes(4)?.bit(3)?;
        let low = self.whole(2)?;
        if count == 0 || self.operands[1] == self.operands[2] {
            return self.gives(low.shifted(Op::RotateRight, count));
        }
        let high = self.whole(1)?.shifted(Op::ShiftLeft, self.width()? - count);
        self.gives(high | low.shifted(LOGICAL_RIGHT, count))
    }

    fn multiply(self, from: u8, signed: bool) -> Option<Effects> {
        let bytes = self.size(0)?;
        let factor = |position| Some(self.read(position, from)?.extend(bytes, signed));
        let product = factor(1)? * factor(2)?;
        let is = |part| self.mnemonic.contains(part);
        self.gives(match self.operands.len() {
            4 if is("add") => self.read(3, bytes)? + product,
            4 if is("sub") => self.read(3, bytes)? - product,
            3 if is("neg") => -product,
            3 if is("mul") => product,
            _ => return None,
        })
    }

    fn widen(self, from: u8) -> Option<Effects> {
        let signed = self.mnemonic.starts_with('s');
        self.takes(2)?.gives(self.read(1, from)?.extend(self.size(0)?, signed))
    }

    /// Takes `count` bits from bit `from` to bit `to`. One of the two is zero.
    fn move_field(self, from: u8, to: u8, count: u8) -> Option<Effects> {
        let width = self.takes(4)?.width()?;
        let bytes = width / 8;
        let unused = width.checked_sub(from + to + count)?;
        let source = self.read(1, bytes)?;
        if self.mnemonic.starts_with('b') {
            let operands = [self.whole(0)?, source.shifted(LOGICAL_RIGHT, from)];
            return self.gives(apply(Op::Insert { shift: to, bits: count }, bytes, operands));
        }
        let signed = self.mnemonic.starts_with('s');
        let field = if unused == 0 {
            source.shifted(Op::ShiftRight { signed }, from)
        } else if from == 0 && matches!(count, 8 | 16 | 32) {
            self.read(1, count / 8)?.extend(bytes, signed)
        } else if signed {
            source.shifted(Op::ShiftLeft, width - from - count).shifted(SIGNED_RIGHT, width - count)
        } else {
            source.shifted(LOGICAL_RIGHT, from).keep_bits(count)
        };
        self.gives(field.shifted(Op::ShiftLeft, to))
    }

    fn checksum(self, operation: Operation) -> Option<Effects> {
        let lane = Lane::unsigned(1 << "bhwx".find(self.mnemonic.chars().last()?)?);
        let operands = [self.takes(3)?.read(1, 4)?, self.read(2, lane.bytes)?];
        self.gives(
            operation.giving(lane, Lane::unsigned(4), 4, operands).extend(self.size(0)?, false),
        )
    }

    fn choose(self, change: fn(Expr) -> Expr) -> Option<Effects> {
        let bytes = self.takes(4)?.size(0)?;
        self.gives(select(self.condition(3)?, self.read(1, bytes)?, change(self.read(2, bytes)?)))
    }

    fn change_if(self, change: fn(Expr) -> Expr) -> Option<Effects> {
        let value = self.takes(3)?.read(1, self.size(0)?)?;
        self.gives(select(self.condition(2)?, change(value.clone()), value))
    }

    fn branch_on_bit(self, relation: Relation, of_sign: Relation) -> Option<Effects> {
        let bit = u8::try_from(self.immediate(1)?).ok().filter(|&bit| bit < 64)?;
        // The encoding has no size but the bit's, and decoders name the register either way.
        let bytes = if bit < 32 { self.size(0)? } else { 8 };
        let value = self.read(0, bytes)?;
        if u32::from(bit) + 1 == 8 * u32::from(bytes) {
            return branch_if(value, of_sign);
        }
        branch_if(value & constant(bytes, 1 << bit), relation)
    }
}
