//! A value as the expression that made it.

use super::fields::unwrapped;
use super::{Named, Namer, Want};
use crate::explain::flow::{Access, Kind, ValueId};
use crate::explain::roles::Meaning;
use crate::listing::comment::Funclet;
use crate::listing::{Runtime, Term};

impl Namer<'_> {
    /// What a value's use shows it to be.
    pub(super) fn meaning(&self, value: ValueId) -> Option<Named> {
        let values = self.values();
        let origin = values.origin(value);
        let counts_down = |join| self.study.inductions.get(&join).is_some_and(|it| it.counts_down);
        if counts_down(origin) || self.is_count_down(origin) {
            return Some(Named::untyped(Term::Runtime(Runtime::TurnsLeft)));
        }
        let names = &self.study.roles.slot_names;
        let mut stored =
            self.scope.slots.iter().filter(|it| !names.is_empty() && it.value == value);
        if let Some(name) = stored.find_map(|it| names.get(&it.slot)) {
            return Some(Named::untyped(Term::Runtime(name.clone())));
        }
        let meaning = self.study.roles.meanings.get(&origin)?;
        let owner = |it| self.deeper(|| self.name(it, Want::Number)).map(|it| it.term);
        let term = match meaning {
            // The compiler may know the constant's own name.
            _ if values
                .constant(value)
                .is_some_and(|it| self.study.statics.symbol_at(it).is_some()) =>
            {
                return None;
            }
            Meaning::Thing(Runtime::InitFlag(None)) => {
                Term::Runtime(Runtime::InitFlag(self.class_of_flag(value)))
            }
            Meaning::Thing(thing) => Term::Runtime(thing.clone()),
            Meaning::Of(what, of) => Term::Of(*what, Box::new(owner(*of)?)),
            Meaning::Field(of, name) => owner(*of)?.member(*name),
            Meaning::ResultOf(call) => return self.deeper(|| self.call(*call)),
        };
        Some(Named::untyped(term))
    }

    /// Whether it is the next value of what a loop counts down.
    pub fn is_count_down(&self, value: ValueId) -> bool {
        let Some((_, &[before, _])) = self.values().operation(value) else { return false };
        let induction = self.study.inductions.get(&self.values().origin(before));
        induction.is_some_and(|it| it.counts_down && it.next == value)
    }

    pub(super) fn expand(&self, value: ValueId, want: Want) -> Option<Named> {
        let values = self.values();
        let bytes = values[value].bytes;
        if let Some(idiom) = self.study.idioms.results.get(&value) {
            return self.deeper(|| self.idiom(*idiom, bytes));
        }
        self.deeper(|| match &values[value].kind {
            &Kind::Constant(bits) => Some(self.constant(bits, bytes, want)),
            Kind::Stack(_) | Kind::Data(_) => self.address(value),
            Kind::Label(label) => {
                let group =
                    self.study.code.listing.groups.iter().find(|it| it.number == Some(*label))?;
                Some(Named::untyped(Term::Runtime(Runtime::Label(group.name.as_str().into()))))
            }
            &Kind::Load { address, memory } => self.loaded(Access { address, value }, memory, want),
            Kind::Apply(op, operands) => self.applied(value, *op, operands, want),
            &Kind::Widened(inner) => self.name(inner, want),
            &Kind::Result(register) => self.call_result(values.maker(value)?, register),
            Kind::Join(_) if self.study.inductions.contains_key(&value) => self.sum(value),
            &Kind::Join(block) => self.choice(value, block, want),
            Kind::Incoming(_) => {
                let funclet = &self.study.roles.funclets[self.study.roles.funclet_of(self.at)?].1;
                (*funclet != Funclet::Finally)
                    .then(|| Named::untyped(Term::Runtime(Runtime::Exception)))
            }
            Kind::Opaque if bytes == 1 => Some(Named::untyped(Term::Runtime(Runtime::Flags))),
            Kind::Opaque | Kind::Entry(_) | Kind::Flags(..) | Kind::Write { .. } => None,
        })
    }

    /// The bytes of a value that was loaded from the method's data.
    pub(super) fn data_of(&self, value: ValueId) -> Option<&[u8]> {
        let values = self.values();
        let Kind::Load { address, .. } = values[value].kind else { return None };
        let Kind::Data(offset) = values[address].kind else { return None };
        self.study.code.listing.data.item(offset)?.bytes.get(..values[value].bytes.into())
    }

    pub(super) fn loaded(&self, load: Access, memory: ValueId, want: Want) -> Option<Named> {
        let values = self.values();
        let bytes = values[load.value].bytes;
        if let Some(data) = self.data_of(load.value) {
            // RyuJIT keeps no scalar but a float there.
            return Some(self.decoded(
                data,
                if want == Want::Number && bytes <= 8 { Want::Float } else { want },
            ));
        }
        let is_own = self.is_made_here(load.value);
        if let Some(place) = self.study.roles.places.get(&self.at).filter(|_| is_own) {
            return Some(Named::untyped(place.clone()));
        }
        let place = self.place(load.address, Some(bytes))?;
        let is_stale = match values.slot(load.address) {
            _ if is_own || place.never_changes => false,
            Some(slot) => {
                !self.scope.slots.iter().any(|it| it.slot == slot && it.value == load.value)
            }
            None => self.may_have_changed(load, memory),
        };
        let named = place.named;
        Some(if is_stale {
            Named { ty: named.own_type(), term: Term::Old(Box::new(named.term)) }
        } else {
            named
        })
    }

    /// A value as an operand of arithmetic, where a struct with one field is that field.
    pub(super) fn scalar(&self, value: ValueId, want: Want) -> Option<Named> {
        let named = self.name(value, want)?;
        let is_place = !matches!(named.term, Term::Register(_) | Term::Slot { .. });
        Some(match self.types().filter(|_| is_place) {
            Some(types) => unwrapped(types, named),
            None => named,
        })
    }

    /// The value that a sequence leads to, if this is one of its steps.
    pub fn goal_of(&self, value: ValueId) -> Option<Term> {
        let goal = *self.study.idioms.steps.get(&self.values().origin(value))?;
        let named = self.expand(goal, Want::Number)?;
        Some(named.term)
    }
}
