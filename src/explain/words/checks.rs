//! Null, bounds and overflow checks, and the blocks that throw for them.

use crate::listing::comment::*;

impl Thrown {
    pub(super) fn exception(self) -> &'static str {
        match self {
            Thrown::IndexOutOfRange => "IndexOutOfRangeException",
            Thrown::Overflow => "OverflowException",
            Thrown::DivideByZero => "DivideByZeroException",
        }
    }
}

impl CheckNote {
    pub(super) fn kind(&self) -> CommentKind {
        match self {
            Self::ImplicitNull { .. } | Self::ExplicitNull { .. } => CommentKind::NullCheck,
            Self::Bounds { .. }
            | Self::SwitchRange { .. }
            | Self::JumpToThrow(Thrown::IndexOutOfRange)
            | Self::ThrowBlock(Thrown::IndexOutOfRange) => CommentKind::BoundsCheck,
            Self::SwitchTable => CommentKind::Handle,
            _ => CommentKind::OverflowCheck,
        }
    }

    pub(super) fn text(&self) -> String {
        let of = |subject: &Option<Name>| {
            subject.as_ref().map_or(String::new(), |name| format!(" of {name}"))
        };
        match self {
            Self::ImplicitNull { subject } => format!(
                "implicit null check{}\nIt costs nothing: nothing is mapped near address 0, so with \
                 a null pointer this access faults, and the runtime turns the fault into \
                 NullReferenceException.",
                of(subject)
            ),
            Self::ExplicitNull { subject } => format!(
                "null check{}\nThe IL must throw NullReferenceException here, and no other access \
                 is sure to fault in time. This reads memory only so as to fault; the value is ignored.",
                of(subject)
            ),
            Self::Bounds { index, array } => format!(
                "bounds check: {} < {}\nOne unsigned comparison covers both ends, because a \
                 negative index looks like a huge one.",
                index.as_deref().unwrap_or("index"),
                array.as_ref().map_or("length".into(), |array| format!("{array}.Length"))
            ),
            Self::Overflow { operation, ty } => format!(
                "checked {operation} of {ty}\nThe processor's flags say whether the true result fits."
            ),
            Self::Range { to } => format!("checked conversion: does the value fit {to}?"),
            Self::Finite => "ckfinite: is the value finite?\n\
                Infinities and NaNs are the values whose exponent bits are all ones."
                .into(),
            Self::DivisorZero => "is the divisor zero?\n\
                ARM64's division gives 0 instead of faulting, so the code has to test."
                .into(),
            Self::DivisionOverflow => "is this MinValue divided by -1?\n\
                That is the one quotient that does not fit."
                .into(),
            Self::HardwareDivision { signed } => format!(
                "division, checked by the processor\nIt faults on a zero divisor, which the runtime \
                 turns into DivideByZeroException{}.",
                if *signed { ", and on MinValue / -1, which becomes OverflowException" } else { "" }
            ),
            Self::JumpToThrow(thrown) => format!("if the check fails, throw {}", thrown.exception()),
            Self::ThrowBlock(thrown) => format!(
                "throw {}\nOne block serves all such checks in the same exception region. It lies \
                 out of the way, so that the usual path runs straight through.",
                thrown.exception()
            ),
            Self::SwitchTable => "the switch's jump table\nEach entry is the distance from the start of the method's body to one case.".into(),
            Self::SwitchRange { cases } => format!(
                "switch: is the value one of the {cases} cases?\nThe comparison is unsigned, so a \
                 negative value goes to the default too."
            ),
        }
    }
}
