//! What an instruction does, in the method's own terms.

use super::comment::{Name, Thrown};
use super::{LaneShape, Term};
use crate::asm::Ordering;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reading {
    /// More than one if it loads a pair, say. They happen at once.
    pub actions: Vec<Action>,
    /// For a vector operation, what it takes its operands for.
    pub lanes: Option<LaneShape>,
    pub ordering: Option<Ordering>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Assign {
        to: Term,
        value: Term,
    },
    /// The value goes to the frame, or comes back from it.
    Spill(Term),
    Reload(Term),
    /// A step of a sequence whose last instruction has this value.
    Toward(Term),
    /// A call whose result is not kept.
    Evaluate(Term),
    /// Calls a constructor.
    Construct {
        object: Option<Term>,
        class: Name,
        arguments: Option<Vec<Term>>,
    },
    /// `bytes` is the offset and the count, if it is only a part.
    Copy {
        to: Term,
        from: Term,
        bytes: Option<(u32, Term)>,
    },
    Fill {
        to: Term,
        value: Term,
        bytes: Term,
    },
    Compare {
        left: Term,
        right: Term,
        only_if: Option<Term>,
    },
    /// Sets the flags by a value.
    Test(Term),
    CheckNull(Term),
    Prefetch(Term),
    Go {
        condition: Option<Term>,
        to: Destination,
    },
    Switch(Option<Term>),
    Return(Option<Term>),
    Throw(Failure),
    Chore(Chore),
}

/// Where a jump leads.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Destination {
    Label(Name),
    Address(Term),
    /// The listing does not have it.
    Unknown,
    Repeat {
        is_outer: bool,
    },
    EnterLoop,
    LeaveLoop,
    SkipLoop,
    FastCopy,
    CheckedCopy,
    Throw(Failure),
    /// Of a guard.
    Hit(Name),
    Miss(Name),
    StaticConstructor,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Failure {
    Check(Thrown),
    Exception(Term),
    Again,
    /// By a call of a method that only throws.
    Through(Name),
    Unknown,
}

/// What needs no expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Chore {
    Nothing,
    Padding,
    NeverReached,
    Break,
    /// Only [`Reading::ordering`] is left to say.
    Fence,
    CountDown,
    ClearUpperVectors,
    RunFinally,
    RunStaticConstructor,
    CountBlock,
    Patchpoint,
    ProbeStack,
}

impl Reading {
    pub fn of(action: Action) -> Reading {
        Reading { actions: vec![action], lanes: None, ordering: None }
    }
}
