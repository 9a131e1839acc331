//! Which variable holds which value, at one point in the code.
//!
//! A home says so only while the variable is live, but its value is often used for longer: through
//! a copy, or within another expression. So a name lingers until the IL may have changed the
//! variable, and from then on the value is only what the variable once was.

use std::ops::Range;

use super::Piece;
use crate::explain::blocks::LoopId;
use crate::explain::flow::{Slots, ValueId};
use crate::explain::source::{Il, StatementId};
use crate::listing::Variable;
use crate::types::TypeId;

const MAX_BINDINGS: usize = 48;
const MAX_CLASSES: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Binding {
    pub piece: Piece,
    pub value: ValueId,
    pub standing: Standing,
    /// The statement that gave the variable this value, and the last in which it was seen to have it.
    born: Option<StatementId>,
    seen: Option<StatementId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Standing {
    AtHome,
    /// The compiler reports no home for a counter that it widened, but it steps as this value does.
    Counts(LoopId),
    Lingering,
    Old,
}

#[derive(Clone, Default)]
pub(in crate::explain) struct Scope {
    pub slots: Slots,
    pub(super) bindings: Vec<Binding>,
    /// Objects whose exact class every path here has tested or made. A value type is its box.
    classes: Vec<(ValueId, TypeId)>,
    /// Of the last instruction that had one.
    statement: Option<StatementId>,
}

impl Scope {
    /// Keeps what both paths know.
    pub fn meet(&mut self, other: &Scope) {
        self.classes.retain(|it| other.classes.contains(it));
        self.bindings.retain_mut(|ours| {
            let is_same = |it: &&Binding| it.piece == ours.piece && it.value == ours.value;
            let Some(theirs) = other.bindings.iter().find(is_same) else { return false };
            if theirs.standing == Standing::Old {
                ours.standing = Standing::Old;
            }
            ours.seen = ours.seen.min(theirs.seen);
            true
        });
    }

    pub fn class_of(&self, object: ValueId) -> Option<TypeId> {
        self.classes.iter().rev().find(|(it, _)| *it == object).map(|&(_, class)| class)
    }

    pub fn learn_class(&mut self, object: ValueId, class: TypeId) {
        if self.classes.len() == MAX_CLASSES {
            self.classes.remove(0);
        }
        self.classes.push((object, class));
    }

    /// `is_same` says whether another value is this one at another size.
    pub(super) fn bind(
        &mut self,
        piece: Piece,
        value: ValueId,
        standing: Standing,
        is_same: impl Fn(ValueId) -> bool,
    ) {
        let overlaps = |it: &Piece| {
            it.variable == piece.variable
                && it.offset < piece.offset + piece.bytes
                && piece.offset < it.offset + it.bytes
        };
        let mut is_known = false;
        for binding in self.bindings.iter_mut().filter(|it| overlaps(&it.piece)) {
            if binding.piece == piece && is_same(binding.value) {
                (binding.standing, binding.seen) = (standing, self.statement);
                is_known = true;
            } else if binding.piece.is_address == piece.is_address && !is_same(binding.value) {
                binding.standing = Standing::Old;
            }
        }
        if is_known {
            return;
        }
        if self.bindings.len() == MAX_BINDINGS {
            let least = self.bindings.iter().position(|it| it.standing == Standing::Old);
            self.bindings.remove(least.unwrap_or(0));
        }
        self.bindings.push(Binding {
            piece,
            value,
            standing,
            born: self.statement,
            seen: self.statement,
        });
    }

    /// Call before binding the homes of the next instruction.
    pub(super) fn leave_homes(&mut self) {
        for binding in self.bindings.iter_mut().filter(|it| it.standing == Standing::AtHome) {
            binding.standing = Standing::Lingering;
        }
    }

    /// Call after binding the homes of an instruction, with its statement.
    pub(super) fn reach(&mut self, il: &Il, statement: Option<StatementId>) {
        let Some(now) = statement.filter(|_| statement != self.statement) else { return };
        self.statement = statement;
        for binding in &mut self.bindings {
            if binding.standing == Standing::AtHome {
                binding.seen = statement;
            }
        }
        self.age(|binding| {
            let passed = binding.seen.unwrap_or(StatementId(0))..now;
            changes(il, binding, passed, binding.born)
        });
    }

    /// At a loop's header, with the statements that the loop may have.
    pub(super) fn enter_loop(&mut self, il: &Il, statements: Range<StatementId>) {
        self.leave_homes();
        self.age(|binding| changes(il, binding, statements.clone(), None));
    }

    /// After a call or a store through a pointer.
    pub(super) fn forget_exposed(&mut self, is_exposed: impl Fn(Variable) -> bool) {
        self.age(|binding| !binding.piece.is_address && is_exposed(binding.piece.variable));
    }

    /// The pieces that hold a value now.
    pub(super) fn pieces_holding(&self, is_value: impl Fn(Piece, ValueId) -> bool) -> Vec<Piece> {
        let current = self.bindings.iter().filter(|it| it.standing != Standing::Old);
        current.filter(|it| is_value(it.piece, it.value)).map(|it| it.piece).collect()
    }

    pub(super) fn keep_counters_of(&mut self, is_around: impl Fn(LoopId) -> bool) {
        for binding in &mut self.bindings {
            if matches!(binding.standing, Standing::Counts(id) if !is_around(id)) {
                (binding.standing, binding.seen) = (Standing::Lingering, self.statement);
            }
        }
    }

    fn age(&mut self, may_have_changed: impl Fn(&Binding) -> bool) {
        for binding in self.bindings.iter_mut().filter(|it| it.standing == Standing::Lingering) {
            if may_have_changed(binding) {
                binding.standing = Standing::Old;
            }
        }
    }
}

fn changes(
    il: &Il,
    binding: &Binding,
    range: Range<StatementId>,
    except: Option<StatementId>,
) -> bool {
    match binding.piece.variable {
        Variable::Il(var) => !binding.piece.is_address && il.changes_within(var, range, except),
        _ => false,
    }
}
