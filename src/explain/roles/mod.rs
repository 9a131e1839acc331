//! What each instruction is there for, as far as the code's own shape proves it.
//!
//! Each file recognises one family of sequences, and states what it finds as facts: this is the
//! prolog, that branch is a bounds check of this index, that call is virtual. Nothing here knows
//! the IL or its names. Where the text proves nothing, nothing is said.

mod calls;
mod checks;
mod clones;
mod cookie;
mod epilog;
mod pinvoke;
mod prolog;
#[cfg(test)]
mod tests;
mod zeroing;

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

pub(super) use self::calls::{CallKind, HelperKind};
pub(super) use self::checks::{Check, CheckKind, Guess, comparison};
pub(super) use self::clones::{ClonedLoop, loop_after};

use super::code::Code;
use super::flow::{Slot, ValueId};
use crate::listing::comment::Funclet;
use crate::listing::{Belonging, Comment, Part, Runtime, Term};

#[derive(Default)]
pub(super) struct Roles {
    /// By instruction.
    pub parts: Vec<Part>,
    /// By instruction: the step that it is of a sequence, where its shape says all there is to say.
    pub steps: Vec<Option<Comment>>,
    /// In address order, each with its prolog.
    pub funclets: Vec<(Range<usize>, Funclet)>,
    /// The instructions of the prolog that move an argument to its home, with the argument.
    pub homings: FxHashMap<usize, ValueId>,
    /// By the call or the jump.
    pub calls: BTreeMap<usize, CallKind>,
    /// By the branch.
    pub checks: BTreeMap<usize, Check>,
    pub clones: Vec<ClonedLoop>,
    /// The instructions that read only so as to fault on null, with the pointer.
    pub null_checks: FxHashMap<usize, ValueId>,
    /// By a value's origin.
    pub meanings: FxHashMap<ValueId, Meaning>,
    /// What the runtime keeps at the address that an instruction reads or writes.
    pub places: FxHashMap<usize, Term>,
    /// What the runtime means by the value that an instruction moves.
    pub things: FxHashMap<usize, Runtime>,
    pub slot_names: FxHashMap<Slot, Runtime>,
}

/// What a value is, where its use shows that.
#[derive(Clone, Debug)]
pub(super) enum Meaning {
    Thing(Runtime),
    Of(Belonging, ValueId),
    Field(ValueId, &'static str),
    /// It is what this call gives, though a quicker path may have found it.
    ResultOf(usize),
}

impl Roles {
    pub fn of(code: &Code) -> Roles {
        let count = code.instructions.len();
        let mut roles =
            Roles { parts: vec![Part::Body; count], steps: vec![None; count], ..Roles::default() };
        // From the most certain to the least: an instruction keeps the first step that it is given.
        cookie::recognise(code, &mut roles);
        prolog::recognise(code, &mut roles);
        epilog::recognise(code, &mut roles);
        pinvoke::recognise(code, &mut roles);
        calls::recognise(code, &mut roles);
        checks::recognise(code, &mut roles);
        clones::recognise(code, &mut roles);
        roles
    }

    fn step(&mut self, at: usize, step: impl Into<Comment>) {
        self.steps[at].get_or_insert_with(|| step.into());
    }

    fn mean(&mut self, code: &Code, value: ValueId, meaning: Meaning) {
        self.meanings.entry(code.values().origin(value)).or_insert(meaning);
    }

    /// The funclet that an instruction is in, as an index.
    pub fn funclet_of(&self, at: usize) -> Option<usize> {
        self.funclets.partition_point(|(prolog, _)| prolog.start <= at).checked_sub(1)
    }
}
