//! Values as variables.

use std::iter::successors;

use super::fields::part_of;
use super::induction::distance;
use super::scope::Standing;
use super::{Named, Namer, Piece};
use crate::explain::flow::{Kind, ValueId};
use crate::listing::{Binary, InlineeId, Runtime, Term, Variable};
use crate::target::convention::Reg;

/// How well a variable names a value. The greatest wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    is_whole: bool,
    is_named: bool,
    is_read_at_home: bool,
    is_at_home: bool,
}

impl Namer<'_> {
    /// The best of the variables that hold a value now.
    pub(super) fn variable(&self, value: ValueId) -> Option<Named> {
        let mut known = self.variables.borrow_mut();
        let best = || self.best_variable(value, |it| !self.is_parameter(it));
        self.piece((*known.entry(value).or_insert_with(best))?, self.values()[value].bytes)
    }

    /// An inlinee's parameter that holds a value.
    pub(super) fn parameter(&self, value: ValueId) -> Option<Named> {
        if self.study.code.listing.inlined_variables.is_empty() {
            return None;
        }
        let piece = self.best_variable(value, |it| self.is_parameter(it))?;
        self.piece(piece, self.values()[value].bytes)
    }

    fn is_parameter(&self, variable: Variable) -> bool {
        self.study.il.and_then(|il| il.inlined(variable)).is_some_and(|it| !it.may_change)
    }

    fn is_in_scope(&self, variable: Variable) -> bool {
        let Some(only_in) = self.study.il.and_then(|il| il.inlined(variable)?.only_in) else {
            return true;
        };
        let listing = self.study.code.listing;
        let parent = |id: &InlineeId| listing.inlinees.get(id.index())?.parent;
        successors(listing.instructions[self.at].inlinee, parent).any(|it| it == only_in)
    }

    fn best_variable(&self, value: ValueId, admits: impl Fn(Variable) -> bool) -> Option<Piece> {
        let il = self.study.il?;
        let values = self.values();
        let step = self.study.code.step(self.at);
        // A constant outlives its variable's claim to it: `i = 0` says nothing of a later zero.
        let is_constant =
            values.constant(value).is_some_and(|it| it <= 0xFFFF || values[value].bytes < 8);
        let mut best: Option<(Fit, Piece)> = None;
        let mut consider = |piece: Piece, is_at_home: bool, is_read_at_home: bool| {
            let is_named = match piece.variable {
                other if !admits(other) || !self.is_in_scope(other) => return,
                // Nothing says where an inlinee changes its variable, so only its home is sure.
                Variable::Inlined(_) if !is_at_home && !self.is_parameter(piece.variable) => return,
                Variable::Inlined(_) => false,
                Variable::Il(var) => il.variable(var).is_some_and(|it| it.is_named),
                // What a temporary was given says more than its number does.
                Variable::Temporary(_) if values.maker(value).is_some() && !is_read_at_home => {
                    return;
                }
                Variable::Temporary(_) => false,
                _ => true,
            };
            let is_whole = piece.bytes >= values[value].bytes.min(4).into();
            let fit = Fit { is_whole, is_named, is_read_at_home, is_at_home };
            if (is_at_home || !is_constant) && best.as_ref().is_none_or(|(best, _)| fit > *best) {
                best = Some((fit, piece));
            }
        };
        for binding in self.scope.bindings.iter().filter(|it| it.standing != Standing::Old) {
            if self.is_held(value, binding.value, binding.piece) {
                let mut homes = self.study.homes.in_registers(self.at).iter();
                let is_read = |&(home, piece): &(Reg, Piece)| {
                    piece == binding.piece && step.registers_read.iter().any(|it| it.id == home)
                };
                consider(
                    binding.piece,
                    binding.standing != Standing::Lingering,
                    homes.any(is_read),
                );
            }
        }
        let root = values.root(value, 1);
        for stored in self.scope.slots.iter().filter(|it| values.root(it.value, 1) == root) {
            let Some((home, offset)) = self.study.homes.in_slot(stored.slot) else { continue };
            let piece = home.part(offset, stored.bytes);
            let is_read = step.loads.iter().any(|it| values.slot(it.address) == Some(stored.slot));
            if (is_read || home.is_current(self.at)) && self.is_held(value, stored.value, piece) {
                consider(piece, true, is_read);
            }
        }
        best.map(|(_, piece)| piece)
    }

    /// Whether `value` is all or the first bytes of a piece that has the value `held`.
    fn is_held(&self, value: ValueId, held: ValueId, piece: Piece) -> bool {
        let values = self.values();
        let bytes = values[value].bytes;
        let size = piece.bytes.clamp(1, 64) as u8;
        let common = bytes.min(size);
        let root = values.root(value, common);
        if root != values.root(held, common) {
            return false;
        }
        if bytes <= size {
            return bytes == size || self.is_struct(piece);
        }
        // More is read than the variable has. That is still the variable if nothing says how wide
        // the value really is, or if it is a small integer, which registers hold as an int.
        let is_unsized =
            !matches!(values[root].kind, Kind::Apply(..) | Kind::Load { .. } | Kind::Constant(_));
        values.narrowest(value, size) >= bytes
            && values.narrowest(held, size) >= bytes
            && (is_unsized || bytes == 4)
    }

    fn is_struct(&self, piece: Piece) -> bool {
        let whole = self.whole(piece.variable).and_then(|it| it.ty).zip(self.types());
        !piece.is_address
            && whole.is_some_and(|(ty, types)| types.storage(ty) == crate::types::Storage::Struct)
    }

    pub(super) fn whole(&self, variable: Variable) -> Option<Named> {
        let il = self.study.il?;
        Some(match variable {
            Variable::Il(var) => {
                let facts = il.variable(var)?;
                Named::typed(Term::Variable(facts.name.clone()), facts.ty)
            }
            Variable::ReturnBuffer => Named::typed(
                Term::Runtime(Runtime::ReturnBuffer),
                il.types.byref_to(il.body.result),
            ),
            Variable::GenericContext => Named::untyped(Term::Runtime(Runtime::GenericContext)),
            Variable::Temporary(number) => {
                let name = format!("temp{}", number + 1).into();
                Named::typed(
                    Term::Variable(name),
                    *self.study.homes.temporaries.get(number as usize)?,
                )
            }
            Variable::Inlined(_) => {
                let facts = il.inlined(variable)?;
                Named::typed(Term::Variable(facts.name.clone()), facts.ty)
            }
            Variable::VarargsHandle => return None,
        })
    }

    /// The first `bytes` of a piece of a variable, or all of the piece if it has fewer.
    pub fn piece(&self, piece: Piece, bytes: u8) -> Option<Named> {
        let types = self.types()?;
        let whole = self.whole(piece.variable)?;
        if piece.is_address {
            return Some(Named {
                term: whole.term.address(),
                ty: whole.ty.map(|it| types.byref_to(it)),
            });
        }
        if !self.is_struct(piece) {
            return Some(whole);
        }
        Some(part_of(types, whole, piece.offset, Some(piece.bytes.min(bytes.into()))).named)
    }

    /// All of a piece, however large.
    pub(super) fn all_of(&self, piece: Piece) -> Option<Named> {
        if self.is_struct(piece) {
            let whole = self.whole(piece.variable)?;
            return Some(part_of(self.types()?, whole, piece.offset, Some(piece.bytes)).named);
        }
        self.piece(piece, 8)
    }

    /// The variable that a register with this value holds, at whichever width, and that width.
    pub fn variable_in(&self, value: ValueId) -> Option<(u8, Term)> {
        let own = self.variable(value).or_else(|| self.parameter(value))?;
        let size = own.own_type().zip(self.types()).map(|(ty, types)| types.size_of(ty));
        let bytes = self.values()[value].bytes;
        Some((size.map_or(bytes, |it| it.clamp(4, bytes.max(4).into()) as u8), own.term))
    }

    /// `i - 1`, for the value that `i` had before it stepped.
    pub(super) fn stepped_variable(&self, value: ValueId) -> Option<Named> {
        let bytes = self.values()[value].bytes;
        self.old_pieces(value).find_map(|piece| {
            let is_now =
                |it: &&super::scope::Binding| it.piece == piece && it.standing != Standing::Old;
            let now = self.scope.bindings.iter().find(is_now)?;
            let step = distance(self.values(), now.value, value)?;
            let named = self.piece(piece, bytes).filter(|it| self.is_integer(it))?;
            let op = if step < 0 { Binary::Add } else { Binary::Subtract };
            Some(Named {
                term: Term::binary(op, named.term, Term::Integer(step.unsigned_abs().into())),
                ..named
            })
        })
    }

    pub(super) fn old_variable(&self, value: ValueId) -> Option<Named> {
        let named = self.piece(self.old_pieces(value).last()?, self.values()[value].bytes)?;
        Some(Named { ty: named.own_type(), term: Term::Old(Box::new(named.term)) })
    }

    fn old_pieces(&self, value: ValueId) -> impl Iterator<Item = Piece> {
        let old = self.scope.bindings.iter().filter(|it| it.standing == Standing::Old);
        let held = old.filter(move |it| self.is_held(value, it.value, it.piece));
        held.map(|it| it.piece).filter(|it| self.is_in_scope(it.variable))
    }

    /// The variable that this instruction gives a value, by writing a register.
    pub fn assigned(&self, register: Reg, value: ValueId) -> Option<Piece> {
        let il = self.study.il?;
        let homes =
            |at| self.study.homes.in_registers(at).iter().filter(|(home, _)| *home == register);
        let fit = |&&(_, piece): &&(Reg, Piece)| {
            let is_named = matches!(piece.variable, Variable::Il(var) if il.variable(var).is_some_and(|it| it.is_named));
            (is_named, !homes(self.at).any(|(_, it)| *it == piece))
        };
        let reported = homes(self.at + 1).max_by_key(fit).map(|&(_, piece)| piece);
        reported.or_else(|| self.study.counter_stepped_to(value))
    }

    /// A variable that is all that matters of a wider value: an int in a whole register, say.
    pub(super) fn variable_within(&self, whole: ValueId) -> Option<Named> {
        self.variable(whole).or_else(|| self.stepped_variable(whole))
    }
}
