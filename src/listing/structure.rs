//! What the parts of a method's code are for, and what in it costs time.

use serde::Serialize;

use super::Term;
use super::comment::{Funclet, Name};
use crate::asm::Lane;

/// Of the method or of a funclet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Part {
    Prolog,
    #[default]
    Body,
    Epilog,
}

/// So many lanes of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LaneShape {
    pub lane: Lane,
    pub count: u8,
}

/// What a group is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Caption {
    Prolog,
    /// The prolog of code that takes over from a running Tier-0 frame.
    OsrEntry,
    Body,
    Epilog,
    /// `depth` is 1 for an outermost loop. It is resumed after an inner loop or other code.
    Loop {
        depth: u32,
        copy: Option<LoopCopy>,
        is_resumed: bool,
    },
    /// The tests that choose between the copies of a cloned loop.
    CloneTests {
        for_class: bool,
    },
    /// What runs when a guess from the profile is wrong.
    GuardMiss,
    /// Code that is out of the way, after the method's return.
    Cold,
    Throw,
    Handler(Funclet),
    /// Where the method goes on after a catch.
    Resumption,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LoopCopy {
    Fast,
    Checked,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Finding {
    pub cost: Cost,
    /// An index into the listing's instructions.
    pub instruction: usize,
    /// How many loops lie around it.
    pub depth: u32,
    /// Why it may not be paid on every turn or call.
    pub only: Option<Seldom>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Seldom {
    CheckedCopy,
    GuardMiss,
    /// A quick test in line comes first.
    SlowPath,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cost {
    BoundsCheck {
        index: Term,
        bounds: Term,
    },
    Box {
        ty: Option<Name>,
        value: Option<Term>,
    },
    Allocation(Term),
    /// A defensive copy is of a read-only struct, made so that a method can be called on it.
    StructCopy {
        from: Term,
        bytes: Option<u32>,
        is_defensive: bool,
    },
    Spill(Term),
    Call(Term),
    Dispatch {
        call: Term,
        by: Dispatch,
    },
    Cast(Term),
    /// A store into an array of references, whose helper checks the index and the type.
    CovariantStore(Term),
    Division(Term),
    WriteBarrier(Term),
    /// A fence or an atomic operation.
    MemoryBarrier(Option<Term>),
    StaticCheck(Option<Name>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dispatch {
    Virtual,
    Interface,
    Delegate,
    Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FindingKind {
    BoundsCheck,
    Box,
    Alloc,
    StructCopy,
    Spill,
    Call,
    Dispatch,
    Cast,
    Division,
    Barrier,
    StaticCheck,
}

impl Cost {
    pub fn kind(&self) -> FindingKind {
        match self {
            Cost::BoundsCheck { .. } => FindingKind::BoundsCheck,
            Cost::Box { .. } => FindingKind::Box,
            Cost::Allocation(_) => FindingKind::Alloc,
            Cost::StructCopy { .. } => FindingKind::StructCopy,
            Cost::Spill(_) => FindingKind::Spill,
            Cost::Call(_) => FindingKind::Call,
            Cost::Dispatch { .. } => FindingKind::Dispatch,
            Cost::Cast(_) | Cost::CovariantStore(_) => FindingKind::Cast,
            Cost::Division(_) => FindingKind::Division,
            Cost::WriteBarrier(_) | Cost::MemoryBarrier(_) => FindingKind::Barrier,
            Cost::StaticCheck(_) => FindingKind::StaticCheck,
        }
    }
}
