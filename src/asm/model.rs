//! The meaning of instructions: effects, and the expressions in them.
//!
//! Every value has a size in bytes and no type. Whether it is signed or a float is the operation's
//! business, as it is the processor's.

use smallvec::SmallVec;

use super::{Condition, Flags, Intrinsic, Label, Register};

pub(crate) type Effects = SmallVec<[Effect; 2]>;

/// Where control goes is [`super::Instruction::control`]; what a callee does is not here at all.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Effect {
    /// The value has the register's size. Above it, an integer register of four bytes gets zeros;
    /// of a narrower one or a vector register, the model says nothing. So a scalar float sets four
    /// or eight bytes, though its register is named `xmm0`.
    Set(Register, Expr),
    Store {
        address: Expr,
        value: Expr,
    },
    /// The inputs are what [`Flags::condition`] speaks of, in order.
    Flags(Flags, SmallVec<[Expr; 2]>),
    /// Of a branch: a truth value, for whether it is taken.
    Test(Expr),
    /// Of a call or a jump that names no label or symbol: the address that it goes to.
    Target(Expr),
    /// `rep movs` and its like. They also set the registers that they step.
    Copy {
        to: Expr,
        from: Expr,
        bytes: Expr,
    },
    /// `rep stos` and `dc zva`: `count` times the value.
    Fill {
        to: Expr,
        value: Expr,
        count: Expr,
    },
    /// Reads or prefetches, and keeps nothing.
    Touch {
        address: Expr,
        may_fault: bool,
    },
    /// A barrier, or the ordering that comes with the instruction's other effects.
    Order(Ordering),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ordering {
    /// No later access may pass it.
    Acquire,
    /// It may pass no earlier access.
    Release,
    Full,
    /// Its load and its store are one indivisible step. x64's `lock` makes the next instruction so.
    Atomic,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    /// Zero-extended to `bytes`, which may be a vector's size.
    Constant {
        bytes: u8,
        bits: u64,
    },
    /// Its low bytes.
    Register(Register),
    Load {
        bytes: u8,
        address: Box<Expr>,
    },
    /// The address of the method's data at this offset.
    Data(u32),
    /// The address of a place in the code.
    Label(Label),
    /// A truth value: one byte, 0 or 1.
    Condition(Condition),
    /// Within [`Effect::Flags`]: the value of the instruction's first `Set` or `Store`.
    Result,
    /// Within what [`Flags::condition`] gives: one of the flags' inputs.
    Input(u8),
    Apply {
        op: Op,
        bytes: u8,
        operands: Vec<Expr>,
    },
}

/// Operands have the result's size unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op {
    Add,
    Sub,
    Mul,
    /// The upper half of the product.
    MulHigh {
        signed: bool,
    },
    /// x64's division of a register pair is given as one of its lower half: compilers make the
    /// upper half its extension.
    Div {
        signed: bool,
    },
    Rem {
        signed: bool,
    },
    Neg,
    /// These four take vectors too.
    And,
    Or,
    Xor,
    Not,
    /// The count has any size, and is taken modulo the result's bits, as C# takes it.
    ShiftLeft,
    ShiftRight {
        signed: bool,
    },
    RotateLeft,
    RotateRight,
    PopCount,
    LeadingZeros,
    TrailingZeros,
    ReverseBytes,
    ReverseBits,
    /// The first operand, with the low `bits` of the second put in at `shift`.
    Insert {
        shift: u8,
        bits: u8,
    },
    /// From a narrower operand.
    Extend {
        signed: bool,
    },
    /// The low bytes of a wider operand.
    Truncate,
    /// A truth value, of two operands of one size.
    Compare(Relation, Domain),
    /// A truth value: whether the exact result of the two operands does not fit their size.
    Overflows {
        of: Checked,
        signed: bool,
    },
    /// A truth value, and then the results for true and for false.
    Select,
    /// Of floats of four or eight bytes.
    Float(FloatOp),
    /// The operand has its own size, in these three.
    FloatFromInteger {
        signed: bool,
    },
    /// Toward zero. Out of range it saturates, with 0 for NaN, or else gives the least integer.
    IntegerFromFloat {
        signed: bool,
        saturates: bool,
    },
    ResizeFloat,
    /// What is left of the vector operations, and the scalar ones that C# has no operator for.
    Intrinsic(Intrinsic),
    /// Depends on its operands, in a way that is not modelled.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// Never true of two numbers, so with [`Domain::FloatOrUnordered`] it finds a NaN.
    Never,
    /// Always true of two numbers, so with [`Domain::Float`] it finds that neither is NaN.
    Always,
}

/// How a comparison takes its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    Signed,
    Unsigned,
    /// False if either is NaN.
    Float,
    /// True if either is NaN.
    FloatOrUnordered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Checked {
    Add,
    Sub,
    Mul,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Neg,
    Abs,
    Sqrt,
}
