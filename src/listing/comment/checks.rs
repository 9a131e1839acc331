//! Null, bounds and overflow checks, and the blocks that throw for them.

use super::Name;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum CheckNote {
    /// A load or store that is there anyway. `subject` is the pointer, if it has a name.
    ImplicitNull {
        subject: Option<Name>,
    },
    ExplicitNull {
        subject: Option<Name>,
    },
    Bounds {
        index: Option<Name>,
        array: Option<Name>,
    },
    Overflow {
        operation: &'static str,
        ty: &'static str,
    },
    Range {
        to: &'static str,
    },
    Finite,
    DivisorZero,
    DivisionOverflow,
    /// x64's `div` and `idiv` fault by themselves.
    HardwareDivision {
        signed: bool,
    },
    JumpToThrow(Thrown),
    ThrowBlock(Thrown),
    SwitchRange {
        cases: u32,
    },
    SwitchTable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Thrown {
    IndexOutOfRange,
    Overflow,
    DivideByZero,
}
