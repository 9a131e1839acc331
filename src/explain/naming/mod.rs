//! Gives each value the best term that is sure at a point in the code.
//!
//! In order, that is: a variable that holds it, what the runtime calls it, the expression that made
//! it, the place where it was just stored, what a variable once held, and a register or slot that
//! holds it. The parts of an expression are named at the same point, so `values[i]` becomes
//! `values[i - 1]` once `i` has stepped. Types come with names, so an offset is a field only by
//! the type that its base has here.

mod calls;
mod conditions;
mod constants;
mod expressions;
mod fields;
mod homes;
mod idioms;
mod induction;
mod linear;
mod operators;
mod places;
mod scope;
mod selections;
mod staleness;
mod statics;
mod study;
mod temporaries;
mod variables;
mod vectors;
mod widths;

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

pub(super) use self::homes::{Piece, layout_of};
pub(super) use self::places::Reached;
pub(super) use self::scope::Scope;
pub(super) use self::study::Study;

use super::flow::{Slot, ValueId, Values};
use crate::asm::{Lane, Register};
use crate::listing::{Runtime, Term};
use crate::types::{TypeId, Types};

/// An operand that would be longer is given by its register.
const MAX_WIDTH: usize = 44;
const MAX_DEPTH: u32 = 10;
/// How many values one expression may look at.
const FUEL: u32 = 160;

#[derive(Clone, Debug)]
pub(super) struct Named {
    pub term: Term,
    /// For [`Term::Bytes`], that of the whole.
    pub ty: Option<TypeId>,
}

impl Named {
    fn typed(term: Term, ty: TypeId) -> Named {
        Named { term, ty: Some(ty) }
    }

    fn untyped(term: Term) -> Named {
        Named { term, ty: None }
    }

    /// Its own type, if that is known.
    pub fn own_type(&self) -> Option<TypeId> {
        self.ty.filter(|_| !matches!(self.term, Term::Bytes { .. }))
    }
}

/// What a value is used as, which decides how a constant is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Want {
    Number,
    Unsigned,
    Bits,
    Float,
    Lanes(Lane),
    Type(TypeId),
}

/// Names values as they stand just before one instruction.
pub(super) struct Namer<'a> {
    pub study: &'a Study<'a>,
    scope: &'a Scope,
    pub at: usize,
    /// The instruction before which memory is taken: this one, or a call whose arguments are named.
    memory_at: Cell<usize>,
    /// The longest that an operand may be.
    room: Cell<usize>,
    depth: Cell<u32>,
    fuel: Cell<u32>,
    /// Whether some part of an expression lay too deep to be named.
    has_given_up: Cell<bool>,
    has_lost: Cell<bool>,
    /// The answers of [`Namer::variable`], which is asked about a value many times over.
    variables: RefCell<FxHashMap<ValueId, Option<Piece>>>,
}

impl<'a> Namer<'a> {
    pub fn new(study: &'a Study<'a>, scope: &'a Scope, at: usize) -> Self {
        Namer {
            study,
            scope,
            at,
            memory_at: Cell::new(at),
            room: Cell::new(MAX_WIDTH),
            depth: Cell::new(0),
            fuel: Cell::new(FUEL),
            has_given_up: Cell::new(false),
            has_lost: Cell::new(false),
            variables: RefCell::default(),
        }
    }

    pub fn values(&self) -> &'a Values {
        self.study.code.values()
    }

    pub fn types(&self) -> Option<&'a Types> {
        self.study.il.map(|il| il.types)
    }

    /// Whether this instruction works the value out, rather than finding it somewhere.
    pub fn is_made_here(&self, value: ValueId) -> bool {
        let made = &self.values()[value];
        match self.values().operation(value) {
            // Changes of size have no maker, since they are shared.
            Some(_) if made.maker.is_none() => self.holder(value).is_none(),
            _ => made.maker == Some(self.at as u32),
        }
    }

    /// `None` if nothing holds it, or what it was made from, any more.
    pub fn name(&self, value: ValueId, want: Want) -> Option<Named> {
        if let Some(named) = self.variable(value).or_else(|| self.meaning(value)) {
            return Some(named);
        }
        // A field or an element that was passed says more than the parameter's name. A sum does not.
        if self.is_arithmetic(value)
            && let Some(named) = self.parameter(value)
        {
            return Some(named);
        }
        let expanded = self.expand_unless_unwieldy(value, want);
        let is_plain = |it: &Named| {
            it.term.count(&|it| matches!(it, Term::Register(_) | Term::Slot { .. } | Term::Old(_)))
                == 0
        };
        let is_short = |it: &Named| it.term.width() <= self.room.get();
        // An address in the frame says more than the register that it is in.
        if self.values().slot(value).is_some() && expanded.is_some() {
            return expanded;
        }
        if expanded.as_ref().is_some_and(|it| is_plain(it) && is_short(it)) {
            return expanded;
        }
        let stored = self.lately_stored(value).and_then(|store| {
            self.deeper(|| self.place(store.address, Some(self.values()[value].bytes)))
                .map(|it| it.named)
        });
        let is_good = |it: &Named| it.term.registers() == 0 && is_short(it);
        let variable = || self.stepped_variable(value).or_else(|| self.parameter(value));
        if let Some(named) = stored.filter(is_good).or_else(variable) {
            return Some(named);
        }
        if expanded.as_ref().is_some_and(is_good) {
            return expanded;
        }
        let ty = expanded.as_ref().and_then(Named::own_type).or(self.study.type_of(value));
        let held = || Some(Named { term: self.holder(value)?, ty });
        self.old_variable(value).or_else(held).or(expanded)
    }

    /// Without this, each line of a long chain of arithmetic would take all of the chain apart.
    fn expand_unless_unwieldy(&self, value: ValueId, want: Want) -> Option<Named> {
        // An instruction's own operand must have some term, and a branch's test is in no register.
        let may_skip = || self.depth.get() > 0 || self.holder(value).is_some();
        if self.study.unwieldy[value.index()].get() && may_skip() {
            self.has_given_up.set(true);
            return None;
        }
        self.expand(value, want)
    }

    /// The expression for what this instruction works out. Notes if it is too deep to be spelled.
    fn expand_own(&self, value: ValueId, want: Want) -> Option<Named> {
        let expanded = self.expand(value, want);
        let is_spelled = expanded.as_ref().is_some_and(|it| it.term.registers() == 0);
        if self.has_given_up.get() && !is_spelled && self.is_arithmetic(value) {
            self.study.unwieldy[value.index()].set(true);
        }
        expanded
    }

    fn is_arithmetic(&self, value: ValueId) -> bool {
        self.values().operation(value).is_some_and(|(_, operands)| operands.len() > 1)
    }

    /// The same for an operand of this instruction. If the flow lost it, there is no reading.
    pub fn operand(&self, value: ValueId, want: Want) -> Named {
        self.name(value, want).unwrap_or_else(|| self.lost())
    }

    /// What this instruction makes a value from or, if it only moves the value, its name.
    pub fn result(&self, value: ValueId, want: Want) -> Named {
        self.made_or_named(value, want).unwrap_or_else(|| self.lost())
    }

    fn made_or_named(&self, value: ValueId, want: Want) -> Option<Named> {
        if let Some(thing) = self.study.roles.things.get(&self.at) {
            return Some(Named::untyped(Term::Runtime(thing.clone())));
        }
        let own = || self.meaning(value).or_else(|| self.expand_own(value, want));
        self.is_made_here(value).then(own).flatten().or_else(|| self.name(value, want))
    }

    /// Stands in for an operand that has no term.
    pub fn lost(&self) -> Named {
        self.has_lost.set(true);
        Named::untyped(Term::Runtime(Runtime::Temporary))
    }

    /// Runs `read`, and drops its result if any operand had no term.
    pub fn unless_lost<T>(&self, read: impl FnOnce() -> Option<T>) -> Option<T> {
        self.has_lost.set(false);
        read().filter(|_| !self.has_lost.get())
    }

    /// Runs `read` with only the shortest expressions as operands.
    pub fn tersely<T>(&self, read: impl FnOnce() -> T) -> T {
        let room = self.room.replace(MAX_WIDTH / 3);
        let result = read();
        self.room.set(room);
        result
    }

    /// Runs `name` one level down, unless that is too far.
    fn deeper<T>(&self, name: impl FnOnce() -> Option<T>) -> Option<T> {
        let fuel = if self.depth.get() == 0 { FUEL } else { self.fuel.get() };
        self.fuel.set(fuel.saturating_sub(1));
        if fuel == 0 || self.depth.get() == MAX_DEPTH {
            self.has_given_up.set(true);
            return None;
        }
        self.depth.set(self.depth.get() + 1);
        let named = name();
        self.depth.set(self.depth.get() - 1);
        named
    }

    /// A register that holds a value, best one that the instruction reads, or else a slot.
    fn holder(&self, value: ValueId) -> Option<Term> {
        let values = self.values();
        let flow = &self.study.code.flow;
        let bytes = values[value].bytes;
        let root = values.root(value, bytes);
        // A register that was written with fewer bytes than are read holds those too.
        let holds = |held: ValueId| values.root(held, bytes) == root || values.widens(value, held);
        let step = self.study.code.step(self.at);
        let mut own_slots = step
            .loads
            .iter()
            .filter(|it| it.value == value)
            .filter_map(|it| values.slot(it.address));
        if let Some(slot) = own_slots.next() {
            return self.slot_term(slot);
        }
        let read = step.registers_read.iter();
        let mut read = read.filter(|it| holds(flow.value(self.at, it.id)));
        if let Some(register) = read.clone().find(|it| it.bytes == bytes).or(read.next()) {
            let name = if register.id.is_integer() && bytes >= 4 {
                Register::of(self.study.code.isa(), register.id, bytes).name
            } else {
                register.name
            };
            return Some(Term::Register(name));
        }
        if let Some((id, _)) = flow.registers(self.at).find(|&(_, held)| holds(held)) {
            return Some(Term::Register(Register::of(self.study.code.isa(), id, bytes).name));
        }
        let stored = self.scope.slots.iter().find(|it| it.bytes >= bytes && holds(it.value))?;
        self.slot_term(stored.slot)
    }

    /// A slot as an offset from the frame pointer or the stack pointer.
    fn slot_term(&self, slot: Slot) -> Option<Term> {
        let code = self.study.code;
        let own = code.asm(self.at).memory().and_then(|it| it.base).map(|it| it.id);
        let own = own.filter(|&it| code.is_frame_register(it));
        let mut bases = [own, code.flow.frame_pointer, Some(code.platform.stack_pointer())]
            .into_iter()
            .flatten();
        bases.find_map(|base| {
            let offset = slot.above(self.values().slot(code.flow.value(self.at, base))?)?;
            Some(Term::Slot {
                base: Register::of(code.isa(), base, code.isa().word()).name,
                offset,
            })
        })
    }
}
