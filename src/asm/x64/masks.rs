//! Comparisons of vectors, and AVX-512's mask registers.

use smallvec::smallvec;

use super::lanes::{letter_bytes, spread_mask};
use super::{Rule, X64};
use crate::asm::LaneKind::{Integer, Signed, Unsigned};
use crate::asm::Operation::{self, *};
use crate::asm::build::{all_ones, binary, constant, flags};
use crate::asm::{Effect, Effects, Expr, Flags, Lane, Op, Relation};

pub(super) const RULES: &[(&str, Rule)] = &[
    ("(|v)pcmp(eq|gt)(b|w|d|q) vpcmp(|lt|le|neq|nlt|nle|ge|false)(b|w|d|q)", |it| {
        it.compare_integers(it.lane(Signed)?)
    }),
    ("vpcmp(|eq|lt|le|neq|nlt|nle|ge|gt|false)u(b|w|d|q)", |it| it.compare_integers(it.lane(Unsigned)?)),
    (
        "(|v)cmp(|eq|lt|le|unord|neq|nlt|nle|ord)(s|p)(s|d)
         vcmp(eq_uq|nge|ngt|false|neq_oq|ge|gt|true|eq_os|lt_oq|le_oq|unord_s)(s|p)(s|d)
         vcmp(neq_us|nlt_uq|nle_uq|ord_s|eq_us|nge_uq|ngt_uq|false_os|neq_os|ge_oq|gt_oq|true_us)(s|p)(s|d)",
        |it| it.compare_floats(),
    ),
    ("vptestm(b|w|d|q)", |it| it.test_lanes(Relation::NotEqual)),
    ("vptestnm(b|w|d|q)", |it| it.test_lanes(Relation::Equal)),
    ("(|v)pmovmskb (|v)movmskp(s|d)", |it| {
        let vector = it.takes(2)?.vector(1, it.size(1)?)?;
        let bits = ExtractMostSignificantBits.giving(it.any_lane(), Lane::unsigned(4), 4, [vector]);
        Some(smallvec![it.write_integer(bits)?])
    }),
    ("vpmov(b|w|d|q)2m", |it| {
        let lane = Lane::integer(letter_bytes(it.mnemonic.chars().nth_back(2)?)?);
        it.gives_comparison(lane, it.takes(2)?.vector(1, it.vector_bytes()?)?)
    }),
    ("vpmovm2(b|w|d|q)", |it| {
        it.gives_all(spread_mask(it.takes(2)?.read(1, 8)?, it.lane(Integer)?, it.size(0)?))
    }),
    ("vpblendm(b|w|d|q) vblendmp(s|d)", |it| {
        let bytes = it.vector_bytes()?;
        let [clear, set] = it.sources(bytes)?;
        let Some(mask) = it.mask() else { return it.gives_all(set) };
        let clear = if mask.zeroes { constant(bytes, 0) } else { clear };
        let chosen = spread_mask(Expr::Register(mask.register), it.any_lane(), bytes);
        it.gives_all(ConditionalSelect.of(it.any_lane(), [chosen, set, clear]))
    }),
    ("vpcompress(b|w|d|q) vcompressp(s|d)", |it| it.by_mask(Compress)),
    ("vpexpand(b|w|d|q) vexpandp(s|d)", |it| it.by_mask(Expand)),
    ("kmov(b|w|d|q)", |it| it.gives_mask(it.takes(2)?.mask_bits(1)?)),
    ("knot(b|w|d|q)", |it| it.gives_mask(!it.takes(2)?.mask_bits(1)?)),
    ("kand(b|w|d|q)", |it| it.of_masks(|left, right| left & right)),
    ("kandn(b|w|d|q)", |it| it.of_masks(|left, right| right & !left)),
    ("kor(b|w|d|q)", |it| it.of_masks(|left, right| left | right)),
    ("kadd(b|w|d|q)", |it| it.of_masks(|left, right| left + right)),
    ("kxor(b|w|d|q)", |it| {
        it.of_masks(|left, right| if left == right { constant(left.size(), 0) } else { left ^ right })
    }),
    ("kxnor(b|w|d|q)", |it| {
        it.of_masks(|left, right| if left == right { all_ones(left.size()) } else { !(left ^ right) })
    }),
    ("kshiftl(b|w|d|q)", |it| it.shift_mask(Op::ShiftLeft)),
    ("kshiftr(b|w|d|q)", |it| it.shift_mask(Op::ShiftRight { signed: false })),
    ("kortest(b|w|d|q)", |it| {
        let first = it.takes(2)?.mask_bits(0)?;
        let zero = constant(first.size(), 0);
        let union = if it.are_same(0, 1) { first } else { first | it.mask_bits(1)? };
        Some(smallvec![flags(Flags::TestMask, [union, zero])])
    }),
    ("ktest(b|w|d|q)", |it| {
        Some(smallvec![flags(Flags::TestVectors, [it.takes(2)?.mask_bits(0)?, it.mask_bits(1)?])])
    }),
];

/// By their immediates. The second sixteen differ from the first only in the faults that they report.
const FLOAT_PREDICATES: &str = "eq lt le unord neq nlt nle ord eq_uq nge ngt false neq_oq ge gt true \
    eq_os lt_oq le_oq unord_s neq_us nlt_uq nle_uq ord_s eq_us nge_uq ngt_uq false_os neq_os ge_oq \
    gt_oq true_us";

impl X64<'_> {
    fn compare_integers(self, lane: Lane) -> Option<Effects> {
        let name = self.mnemonic[..self.mnemonic.len() - 1].split_once("pcmp")?.1;
        let name = name.trim_end_matches('u');
        let (it, name) = if name.is_empty() {
            let names = ["eq", "lt", "le", "never", "neq", "ge", "gt", "true"];
            (self.without_last()?, names[usize::from(self.control_byte()? % 8)])
        } else {
            (self, name)
        };
        let bytes = it.vector_bytes()?;
        let sources = it.sources(bytes)?;
        let ordered = |relation| Compare(relation).of(lane, sources.clone());
        let unordered = |relation| Compare(relation).of(Lane::integer(lane.bytes), sources.clone());
        let lanes = match name {
            "never" => constant(bytes, 0),
            "true" => all_ones(bytes),
            "eq" if sources[0] == sources[1] => all_ones(bytes),
            "eq" => unordered(Relation::Equal),
            // The RyuJIT of .NET 10 prints `false` for `neq`. No compiler has a use for a true `false`.
            "neq" | "false" => unordered(Relation::NotEqual),
            "lt" => ordered(Relation::Less),
            "le" => ordered(Relation::LessOrEqual),
            "ge" | "nlt" => ordered(Relation::GreaterOrEqual),
            _ => ordered(Relation::Greater),
        };
        it.gives_comparison(lane, lanes)
    }

    fn compare_floats(self) -> Option<Effects> {
        let name = self.mnemonic[..self.mnemonic.len() - 2].split_once("cmp")?.1;
        let (it, predicate) = if name.is_empty() {
            (self.without_last()?, usize::from(self.control_byte()?))
        } else {
            (self, FLOAT_PREDICATES.split(' ').position(|known| known == name)?)
        };
        let (lane, bytes) = it.float_shape()?;
        let sources = it.sources(bytes)?;
        let is = |relation| {
            Compare(relation).giving(lane, Lane::integer(lane.bytes), bytes, sources.clone())
        };
        let lanes = match predicate % 16 {
            0 => is(Relation::Equal),
            1 => is(Relation::Less),
            2 => is(Relation::LessOrEqual),
            3 => is(Relation::Never),
            4 => is(Relation::NotEqual),
            5 => !is(Relation::Less),
            6 => !is(Relation::LessOrEqual),
            7 => is(Relation::Always),
            8 => is(Relation::Equal) | is(Relation::Never),
            9 => !is(Relation::GreaterOrEqual),
            10 => !is(Relation::Greater),
            11 => constant(bytes, 0),
            12 => is(Relation::Less) | is(Relation::Greater),
            13 => is(Relation::GreaterOrEqual),
            14 => is(Relation::Greater),
            _ => all_ones(bytes),
        };
        it.gives_comparison(lane, lanes)
    }

    fn test_lanes(self, relation: Relation) -> Option<Effects> {
        let bytes = self.vector_bytes()?;
        let [left, right] = self.sources(bytes)?;
        let common = if left == right { left } else { left & right };
        let lane = self.lane(Integer)?;
        self.gives_comparison(lane, Compare(relation).of(lane, [common, constant(bytes, 0)]))
    }

    /// A mask register gets a bit for each lane.
    fn gives_comparison(self, lane: Lane, lanes: Expr) -> Option<Effects> {
        let register = self.register(0)?;
        if register.id.is_vector() {
            return self.gives_all(lanes);
        }
        let lane = Lane::integer(lane.bytes);
        let bits = ExtractMostSignificantBits.giving(lane, Lane::unsigned(8), 8, [lanes]);
        let bits = match self.mask() {
            Some(mask) => bits & Expr::Register(mask.register),
            None => bits,
        };
        Some(smallvec![Effect::Set(register, bits)])
    }

    /// In memory these touch only as many lanes as the mask has bits, which no effect can say.
    fn by_mask(self, operation: Operation) -> Option<Effects> {
        let bytes = self.takes(2)?.register(0).and(self.register(1))?.bytes;
        let mask = Expr::Register(self.mask()?.register);
        let operands = [self.background(bytes)?, mask, self.vector(1, bytes)?];
        self.gives_all(operation.of(self.any_lane(), operands))
    }

    fn mask_bits(self, position: usize) -> Option<Expr> {
        self.read(position, self.lane(Integer)?.bytes)
    }

    /// The rest of a mask register becomes zero.
    fn gives_mask(self, bits: Expr) -> Option<Effects> {
        Some(smallvec![match self.register(0) {
            Some(mask) if !mask.id.is_integer() => Effect::Set(mask, bits.extend(8, false)),
            _ => self.write_integer(bits)?,
        }])
    }

    /// Stores a value, or zero-extends it into the first operand, whatever size its name has.
    pub(super) fn write_integer(self, value: Expr) -> Option<Effect> {
        let Some(register) = self.register(0) else { return self.write(0, value) };
        let bytes = value.size().max(4);
        let set = Effect::Set(self.fixed(register.id, bytes), value.extend(bytes, false));
        register.id.is_integer().then_some(set)
    }

    fn of_masks(self, operation: fn(Expr, Expr) -> Expr) -> Option<Effects> {
        self.takes(3)?.gives_mask(operation(self.mask_bits(1)?, self.mask_bits(2)?))
    }

    fn shift_mask(self, op: Op) -> Option<Effects> {
        let bits = self.takes(3)?.mask_bits(1)?;
        if self.control_byte()? >= 8 * bits.size() {
            return self.gives_mask(constant(8, 0));
        }
        self.gives_mask(binary(op, bits, self.control()?))
    }
}
