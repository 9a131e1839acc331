//! Operations that are shown by name.

/// An operation that is shown by its name or its symbol. See [`Intrinsic::notation`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Intrinsic {
    pub name: &'static str,
    pub lane: Lane,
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
        Notation::Function(self.name)
    }

    /// What it takes each of an operand's lanes for, or all of a scalar operand.
    pub fn operand_lane(self, _position: usize) -> Lane {
        self.lane
    }

    /// The same for its result.
    pub fn result_lane(self) -> Lane {
        self.lane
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
