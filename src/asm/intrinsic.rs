//! Operations that are shown by name, in the terms of .NET's vector types.

use super::build::apply;
use super::{Expr, Op, Relation};

/// An operation that is shown by its name or its symbol. See [`Intrinsic::notation`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Intrinsic {
    pub operation: Operation,
    /// Of the first operand.
    lane: Lane,
    result: Lane,
    is_scalar: bool,
}

/// An operation "by blocks" works on each 16 bytes of a wider vector apart, as most of AVX's do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    // Lane by lane.
    Add,
    Subtract,
    Multiply,
    Divide,
    AddSaturate,
    SubtractSaturate,
    MultiplyHigh,
    /// Rounds up.
    Average,
    AbsoluteDifference,
    /// Of floats, these two give NaN if either is, and put -0 before 0.
    Min,
    Max,
    /// These two give the second operand unless the first is less, or greater.
    MinNative,
    MaxNative,
    /// These two prefer a number to NaN.
    MinNumber,
    MaxNumber,
    /// All ones or zero. Of floats as in C#: only `!=` and `Never` hold for a NaN.
    Compare(Relation),
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceiling,
    Truncate,
    Round,
    RoundAway,
    FusedMultiplyAdd,
    PopCount,
    LeadingZeroCount,
    /// In these four, one count serves all lanes, and a shift by too much leaves no bits.
    ShiftLeft,
    ShiftRight,
    RotateLeft,
    RotateRight,
    /// These two have a count for each lane.
    ShiftEachLeft,
    ShiftEachRight,
    /// Left by each lane's low byte, or right if that is negative.
    ShiftEitherWay,
    /// AVX-512's minimum or maximum, with an immediate that says which and what sign it gets.
    Range,
    /// AVX-512's choice, by the class of the second operand, from a table in the third.
    Fixup,

    // To lanes of another type, as many as the result has.
    /// From floats, toward zero and saturating.
    Convert,
    /// The same, but what is out of range gives what [`Op::IntegerFromFloat`] says.
    ConvertNative,
    Widen,
    /// Its operand is the part of a register that is widened.
    WidenLower,
    WidenUpper,
    Narrow,
    NarrowSaturate,
    /// Narrows two operands into one, by blocks.
    Pack,

    // Of several lanes.
    Sum,
    MinAcross,
    MaxAcross,
    /// These three take the pairs of the first operand and then any second's, by blocks.
    AddPairwise,
    MinPairwise,
    MaxPairwise,
    /// Sums the products of each pair of lanes. Of bytes, the first operand's are unsigned.
    MultiplyAddAdjacent,
    /// The whole products of the even lanes.
    MultiplyEven,
    SumAbsoluteDifferences,
    /// By blocks. An immediate chooses the lanes to multiply and those that get the sum.
    DotProduct,
    ExtractMostSignificantBits,
    /// Each bit of a mask register becomes a lane of ones or zeros. So it undoes the one above,
    /// if that was of a comparison.
    MaskToVector,

    // Moving lanes.
    /// Repeats a scalar or a narrower vector.
    Broadcast,
    /// Of a vector and an index. With a vector for an element, these are `ExtractVector` and
    /// `InsertVector`.
    GetElement,
    WithElement,
    ExtractVector,
    InsertVector,
    GetUpper,
    WithLower,
    WithUpper,
    /// These two are for a listing that does not say which half.
    GetHalf,
    WithHalf,
    /// Of a lower and an upper half.
    Create,
    /// Bit by bit: the second operand where the first has a one, else the third.
    ConditionalSelect,
    /// The second operand's lane where the third's has its top bit, else the first's.
    BlendVariable,
    /// The same by the bits of an immediate.
    Blend,
    /// By blocks. An index with its top bit gives zero.
    ShuffleBytes,
    /// Indices into one or more tables: the second operand into the first and any others. One
    /// beyond them gives zero.
    Lookup,
    /// The same, but indices wrap around.
    Permute,
    /// By blocks, with one table. Of doubles, the second bit of each index is the one that counts.
    PermuteWithinBlocks,
    /// By blocks, with an immediate for the indices.
    Shuffle,
    /// The same, with the lower half from the first operand and the upper from the second.
    ShuffleTwo,
    ShuffleLow,
    ShuffleHigh,
    Permute4x64,
    Permute2x128,
    Shuffle128,
    /// These two are by blocks.
    UnpackLow,
    UnpackHigh,
    UnzipEven,
    UnzipOdd,
    TransposeEven,
    TransposeOdd,
    DuplicateEven,
    DuplicateOdd,
    /// Reverses the lanes within each of the result's.
    ReverseWithin,
    /// By blocks: the bytes of the second operand and then the first, from an immediate onward.
    AlignRight,
    /// The same by lanes, of whole vectors.
    AlignLanesRight,
    ShiftBlocksLeft,
    ShiftBlocksRight,
    /// Gathers the lanes of the third operand that a mask chooses, over the first's.
    Compress,
    /// The reverse.
    Expand,

    // Of integers.
    ParallelBitExtract,
    ParallelBitDeposit,
    ZeroHighBits,
    BitFieldExtract,
    Crc32,
    Crc32C,
}

/// How an intrinsic is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notation {
    /// Between its two operands: `+`, `==`, `>>>`.
    Infix(&'static str),
    /// As a call: `Shuffle`, `Math.Floor`.
    Function(&'static str),
}

impl Intrinsic {
    pub fn notation(self) -> Notation {
        use Notation::{Function, Infix};
        use Operation::*;
        let math = |scalar: &'static str| {
            let name = scalar.split_once('.').map_or(scalar, |(_, name)| name);
            Function(if self.is_scalar { scalar } else { name })
        };
        match self.operation {
            Add => Infix("+"),
            Subtract => Infix("-"),
            Multiply => Infix("*"),
            Divide => Infix("/"),
            Compare(Relation::Equal) => Infix("=="),
            Compare(Relation::NotEqual) => Infix("!="),
            Compare(Relation::Less) => Infix("<"),
            Compare(Relation::LessOrEqual) => Infix("<="),
            Compare(Relation::Greater) => Infix(">"),
            Compare(Relation::GreaterOrEqual) => Infix(">="),
            Compare(Relation::Never) => Function("CompareUnordered"),
            Compare(Relation::Always) => Function("CompareOrdered"),
            ShiftLeft | ShiftEachLeft => Infix("<<"),
            ShiftRight | ShiftEachRight if self.lane.is_signed() => Infix(">>"),
            ShiftRight | ShiftEachRight => Infix(">>>"),
            ShiftEitherWay if self.lane.is_signed() => Function("ShiftArithmetic"),
            ShiftEitherWay => Function("ShiftLogical"),
            Min => math("Math.Min"),
            Max => math("Math.Max"),
            Abs => math("Math.Abs"),
            Sqrt => math("Math.Sqrt"),
            Floor => math("Math.Floor"),
            Ceiling => math("Math.Ceiling"),
            Truncate => math("Math.Truncate"),
            Round => math("Math.Round"),
            FusedMultiplyAdd => math("Math.FusedMultiplyAdd"),
            GetHalf => Function("ExtractVector128"),
            WithHalf => Function("InsertVector128"),
            RoundAway => Function("RoundAwayFromZero"),
            Convert => Function(self.result.conversion().trim_end_matches("Native")),
            ConvertNative => Function(self.result.conversion()),
            NarrowSaturate => Function("NarrowWithSaturation"),
            Pack if self.result.is_signed() => Function("PackSignedSaturate"),
            Pack => Function("PackUnsignedSaturate"),
            MaskToVector => Function("ConvertMaskToVector"),
            ShuffleBytes | Shuffle | ShuffleTwo => Function("Shuffle"),
            Lookup => Function("VectorTableLookup"),
            Permute => Function("Shuffle"),
            PermuteWithinBlocks => Function("PermuteVar"),
            Shuffle128 => Function("Shuffle4x128"),
            DuplicateEven => Function("DuplicateEvenIndexed"),
            DuplicateOdd => Function("DuplicateOddIndexed"),
            ReverseWithin => Function(match self.lane.bytes {
                1 => "ReverseElement8",
                2 => "ReverseElement16",
                _ => "ReverseElement32",
            }),
            AlignLanesRight if self.lane.bytes == 4 => Function("AlignRight32"),
            AlignLanesRight => Function("AlignRight64"),
            ShiftBlocksLeft => Function("ShiftLeftLogical128BitLane"),
            ShiftBlocksRight => Function("ShiftRightLogical128BitLane"),
            AddSaturate => Function("AddSaturate"),
            SubtractSaturate => Function("SubtractSaturate"),
            MultiplyHigh => Function("MultiplyHigh"),
            Average => Function("Average"),
            AbsoluteDifference => Function("AbsoluteDifference"),
            MinNative => Function("MinNative"),
            MaxNative => Function("MaxNative"),
            MinNumber => Function("MinNumber"),
            MaxNumber => Function("MaxNumber"),
            Negate => Function("Negate"),
            PopCount => Function("PopCount"),
            LeadingZeroCount => Function("LeadingZeroCount"),
            RotateLeft => Function("RotateLeft"),
            RotateRight => Function("RotateRight"),
            Range => Function("Range"),
            Fixup => Function("Fixup"),
            Widen => Function("Widen"),
            WidenLower => Function("WidenLower"),
            WidenUpper => Function("WidenUpper"),
            Narrow => Function("Narrow"),
            Sum => Function("Sum"),
            MinAcross => Function("MinAcross"),
            MaxAcross => Function("MaxAcross"),
            AddPairwise => Function("AddPairwise"),
            MinPairwise => Function("MinPairwise"),
            MaxPairwise => Function("MaxPairwise"),
            MultiplyAddAdjacent => Function("MultiplyAddAdjacent"),
            MultiplyEven => Function("MultiplyEven"),
            SumAbsoluteDifferences => Function("SumAbsoluteDifferences"),
            DotProduct => Function("DotProduct"),
            ExtractMostSignificantBits => Function("ExtractMostSignificantBits"),
            Broadcast => Function("Broadcast"),
            GetElement => Function("GetElement"),
            WithElement => Function("WithElement"),
            ExtractVector => Function("ExtractVector"),
            InsertVector => Function("InsertVector"),
            GetUpper => Function("GetUpper"),
            WithLower => Function("WithLower"),
            WithUpper => Function("WithUpper"),
            Create => Function("Create"),
            ConditionalSelect => Function("ConditionalSelect"),
            BlendVariable => Function("BlendVariable"),
            Blend => Function("Blend"),
            ShuffleLow => Function("ShuffleLow"),
            ShuffleHigh => Function("ShuffleHigh"),
            Permute4x64 => Function("Permute4x64"),
            Permute2x128 => Function("Permute2x128"),
            UnpackLow => Function("UnpackLow"),
            UnpackHigh => Function("UnpackHigh"),
            UnzipEven => Function("UnzipEven"),
            UnzipOdd => Function("UnzipOdd"),
            TransposeEven => Function("TransposeEven"),
            TransposeOdd => Function("TransposeOdd"),
            AlignRight => Function("AlignRight"),
            Compress => Function("Compress"),
            Expand => Function("Expand"),
            ParallelBitExtract => Function("ParallelBitExtract"),
            ParallelBitDeposit => Function("ParallelBitDeposit"),
            ZeroHighBits => Function("ZeroHighBits"),
            BitFieldExtract => Function("BitFieldExtract"),
            Crc32 => Function("Crc32"),
            Crc32C => Function("Crc32C"),
        }
    }

    /// What it takes each of an operand's lanes for, or all of a scalar operand. A scalar may be
    /// narrower than its lane: an immediate has one byte.
    pub fn operand_lane(self, position: usize) -> Lane {
        use Operation::*;
        let lane = self.lane;
        match (self.operation, position) {
            (GetElement | WithElement | ExtractVector | InsertVector, 1) => Lane::signed(4),
            (ShiftLeft | ShiftRight | RotateLeft | RotateRight, 1)
            | (ShiftBlocksLeft | ShiftBlocksRight | ShuffleLow | ShuffleHigh | Permute4x64, 1)
            | (Range | DotProduct | Blend | Permute2x128 | ShuffleTwo | Shuffle128, 2)
            | (AlignRight | AlignLanesRight, 2)
            | (Shuffle | Compress | Expand, 1)
            | (MaskToVector, 0) => Lane::unsigned(8),
            (ShiftEachLeft | ShiftEachRight | ShuffleBytes | Lookup | Permute, 1)
            | (PermuteWithinBlocks, 1)
            | (Fixup | BlendVariable, 2)
            | (ConditionalSelect, 0) => Lane::unsigned(lane.bytes),
            (ShiftEitherWay | MultiplyAddAdjacent, 1) => Lane::signed(lane.bytes),
            (Crc32 | Crc32C, 0) => Lane::unsigned(4),
            _ => lane,
        }
    }

    /// The same for its result.
    pub fn result_lane(self) -> Lane {
        self.result
    }

    /// Whether the sizes are whole numbers of lanes that exist, and agree where they must.
    pub(super) fn takes(self, bytes: u8, operands: &[Expr]) -> bool {
        use Operation::*;
        let first = operands.first().map_or(0, Expr::size);
        let lanes = bytes / self.result.bytes.max(1);
        let fits = match self.operation {
            Convert | ConvertNative | Widen | WidenLower | Narrow | NarrowSaturate => {
                first / self.lane.bytes.max(1) == lanes
            }
            Broadcast => first <= bytes,
            Create => first == bytes / 2 && operands[1].size() == first,
            GetUpper | GetHalf | ExtractVector => first > bytes,
            Sum | MinAcross | MaxAcross | GetElement => first >= self.lane.bytes,
            ExtractMostSignificantBits | MaskToVector | Lookup | Crc32 | Crc32C => true,
            WithElement | InsertVector | WithLower | WithUpper | WithHalf | Compress | Expand => {
                first == bytes
            }
            // All but a count or an immediate, which ends the list and is no vector.
            _ => operands.iter().enumerate().all(|(position, operand)| {
                let is_last = position > 0 && position + 1 == operands.len();
                operand.size() == bytes || is_last && operand.size() <= 8
            }),
        };
        fits && lanes > 0 && self.lane.exists() && self.result.exists()
    }
}

impl Operation {
    /// With a result like its first operand.
    pub(super) fn of<const N: usize>(self, lane: Lane, operands: [Expr; N]) -> Expr {
        self.giving(lane, lane, operands[0].size(), operands)
    }

    pub(super) fn giving(
        self,
        lane: Lane,
        result: Lane,
        bytes: u8,
        operands: impl Into<Vec<Expr>>,
    ) -> Expr {
        let intrinsic =
            Intrinsic { operation: self, lane, result, is_scalar: bytes == result.bytes };
        apply(Op::Intrinsic(intrinsic), bytes, operands)
    }
}

/// A type of number, as one element of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lane {
    pub bytes: u8,
    pub kind: LaneKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LaneKind {
    /// The operation does not care about the sign.
    Integer,
    Signed,
    Unsigned,
    Float,
}
impl Lane {
    pub const fn integer(bytes: u8) -> Lane {
        Lane { bytes, kind: LaneKind::Integer }
    }

    pub const fn signed(bytes: u8) -> Lane {
        Lane { bytes, kind: LaneKind::Signed }
    }

    pub const fn unsigned(bytes: u8) -> Lane {
        Lane { bytes, kind: LaneKind::Unsigned }
    }

    pub const fn float(bytes: u8) -> Lane {
        Lane { bytes, kind: LaneKind::Float }
    }

    pub fn is_signed(self) -> bool {
        self.kind == LaneKind::Signed
    }

    pub fn is_float(self) -> bool {
        self.kind == LaneKind::Float
    }

    pub(super) fn sized(self, bytes: u8) -> Lane {
        Lane { bytes, ..self }
    }

    fn exists(self) -> bool {
        matches!(self.bytes, 4 | 8) || matches!(self.bytes, 1 | 2) && !self.is_float()
    }

    fn conversion(self) -> &'static str {
        match (self.kind, self.bytes) {
            (LaneKind::Float, 4) => "ConvertToSingle",
            (LaneKind::Float, _) => "ConvertToDouble",
            (LaneKind::Unsigned, 4) => "ConvertToUInt32Native",
            (LaneKind::Unsigned, _) => "ConvertToUInt64Native",
            (_, 4) => "ConvertToInt32Native",
            _ => "ConvertToInt64Native",
        }
    }
}
