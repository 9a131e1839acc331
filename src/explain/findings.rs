//! What costs time in the code that is there.

use rustc_hash::FxHashSet;

use super::code::Code;
use super::flow::{Access, Anchor, Done, Kind, Slot};
use super::naming::{Namer, Reached, Want};
use super::roles::{CallKind, CheckKind, HelperKind};
use super::source::{Il, StatementId};
use super::structure::Structure;
use crate::asm::{self, Op, Ordering};
use crate::il::{self, InstrId};
use crate::listing::{Action, Belonging, Cost, Dispatch, Finding, Part, Reading, Runtime, Term};
use crate::metadata::flags;
use crate::types::Storage;

/// How many of the latest findings a new one is compared with, to see if it repeats one.
const MEMORY: usize = 32;

pub(super) struct Finder<'a> {
    code: &'a Code<'a>,
    structure: &'a Structure<'a>,
    found: Vec<Finding>,
    /// The slots that some instruction reads, with how many bytes.
    reloaded: FxHashSet<(Slot, u8)>,
}

impl<'a> Finder<'a> {
    pub fn new(code: &'a Code<'a>, structure: &'a Structure<'a>) -> Self {
        let loads = code.all().flat_map(|at| &code.step(at).loads);
        let reloaded = loads
            .filter_map(|it| Some((code.values().slot(it.address)?, code.values()[it.value].bytes)))
            .collect();
        Finder { code, structure, found: Vec::new(), reloaded }
    }

    /// Loops first, the innermost first, and in each what is always paid before what seldom is.
    pub fn finish(mut self) -> Vec<Finding> {
        self.found.sort_by_key(|it| {
            (it.depth == 0, it.only.is_some(), std::cmp::Reverse(it.depth), it.instruction)
        });
        self.found
    }

    pub fn look_at(&mut self, namer: &Namer, reading: &Reading) {
        let at = namer.at;
        let roles = namer.study.roles;
        // What a throw costs is lost in the throw.
        if self.structure.throws(at) || roles.parts[at] == Part::Prolog {
            return;
        }
        let first = reading.actions.first();
        let (to, value) = match first {
            Some(Action::Assign { to, value }) => (Some(to), Some(value)),
            Some(Action::Evaluate(call) | Action::Return(Some(call))) => (None, Some(call)),
            _ => (None, None),
        };
        let cost = match (roles.checks.get(&at).map(|it| it.kind), roles.calls.get(&at)) {
            (Some(CheckKind::Bounds { index, length }), _) => namer
                .bounds(index, length)
                .map(|[index, bounds]| Cost::BoundsCheck { index, bounds }),
            (Some(CheckKind::StaticInit { flag }), _) => {
                Some(Cost::StaticCheck(namer.class_of_flag(flag)))
            }
            (_, Some(&kind)) => self.cost_of_call(namer, kind, first, to, value),
            _ => self.cost_of_operation(namer, reading, to, value),
        };
        cost.into_iter().for_each(|cost| self.add(at, cost));
        // A box is made first and filled afterwards.
        if let Some((Term::Of(Belonging::Contents, _), value)) = to.zip(value)
            && let Some(Finding { cost: Cost::Box { value: unknown @ None, .. }, .. }) =
                self.found.last_mut()
        {
            *unknown = Some(value.clone());
        }
    }

    fn add(&mut self, at: usize, cost: Cost) {
        let blocks = &self.code.blocks;
        let in_loop = |at| blocks[blocks.holding(at)].innermost_loop;
        // A copy and a spill take several instructions.
        let repeats = |it: &Finding| match cost {
            Cost::StructCopy { .. } => {
                it.cost == cost && blocks.holding(it.instruction) == blocks.holding(at)
            }
            Cost::Spill(_) => it.cost == cost && in_loop(it.instruction) == in_loop(at),
            _ => false,
        };
        if !self.found.iter().rev().take(MEMORY).any(repeats) {
            let finding = Finding {
                cost,
                instruction: at,
                depth: self.structure.depth(at),
                only: self.structure.seldom(at),
            };
            self.found.push(finding);
        }
    }

    fn cost_of_call(
        &self,
        namer: &Namer,
        kind: CallKind,
        action: Option<&Action>,
        to: Option<&Term>,
        value: Option<&Term>,
    ) -> Option<Cost> {
        let at = namer.at;
        let call = || match action? {
            Action::Construct { class, arguments, .. } => Some(Term::Call {
                receiver: None,
                name: format!("new {class}").into(),
                arguments: arguments.clone(),
            }),
            _ => value.cloned(),
        };
        let dispatch = |by| Some(Cost::Dispatch { call: call()?, by });
        match kind {
            CallKind::Finally => None,
            CallKind::Direct | CallKind::ThroughCell | CallKind::Native => call().map(Cost::Call),
            CallKind::Virtual { .. } => dispatch(Dispatch::Virtual),
            CallKind::Interface => dispatch(Dispatch::Interface),
            CallKind::Delegate(_) => dispatch(Dispatch::Delegate),
            CallKind::Pointer => dispatch(Dispatch::Pointer),
            CallKind::Helper(HelperKind::NewObject | HelperKind::NewArray | HelperKind::Box) => {
                match value? {
                    Term::New { ty, is_box: true, .. } => {
                        Some(Cost::Box { ty: ty.clone(), value: None })
                    }
                    object => Some(Cost::Allocation(object.clone())),
                }
            }
            CallKind::Helper(
                HelperKind::Cast | HelperKind::TypeTest | HelperKind::ElementAddress,
            ) => call().map(Cost::Cast),
            CallKind::Helper(HelperKind::Unbox) => call().map(Cost::Cast),
            CallKind::Helper(HelperKind::ArrayStore) => to.cloned().map(Cost::CovariantStore),
            CallKind::Helper(HelperKind::Barrier { .. }) => match action? {
                Action::Assign { to, .. } | Action::Copy { to, .. } => {
                    Some(Cost::WriteBarrier(to.clone()))
                }
                _ => None,
            },
            CallKind::Helper(HelperKind::Copy) => self.block_copy(namer, action?),
            // Where a test comes first, that is the finding.
            CallKind::Helper(HelperKind::Statics {
                runs_constructor: true,
                is_per_thread: false,
            }) => {
                let block = self.code.blocks.holding(at);
                let is_tested =
                    |&from: &_| namer.study.roles.checks.contains_key(&self.code.last_of(from));
                (!self.code.blocks[block].predecessors.iter().any(is_tested))
                    .then_some(Cost::StaticCheck(None))
            }
            CallKind::Helper(_) => None,
        }
    }

    fn cost_of_operation(
        &self,
        namer: &Namer,
        reading: &Reading,
        to: Option<&Term>,
        value: Option<&Term>,
    ) -> Option<Cost> {
        let at = namer.at;
        let values = self.code.values();
        let step = self.code.step(at);
        let is_locked = at > 0
            && self.code.asm(at - 1).is(&["lock"])
            && self.code.asm(at - 1).operands.is_empty();
        match reading.ordering {
            _ if is_locked => return Some(Cost::MemoryBarrier(to.cloned())),
            Some(Ordering::Atomic) => return to.map(|it| Cost::MemoryBarrier(Some(it.clone()))),
            Some(_) if step.done.len() == 1 => return Some(Cost::MemoryBarrier(None)),
            _ => {}
        }
        let divides = |&(_, made): &(asm::Register, _)| {
            matches!(values.operation(made), Some((Op::Div { .. } | Op::Rem { .. }, _)))
                && namer.is_made_here(made)
        };
        if step.set().as_ref().is_some_and(divides) {
            return value.cloned().map(Cost::Division);
        }
        if step.done.iter().any(|it| matches!(it, Done::Copy { .. })) {
            return self.block_copy(namer, reading.actions.first()?);
        }
        step.store()
            .and_then(|it| self.struct_copy(namer, it))
            .or_else(|| self.spill(namer, step.access()?, value))
    }

    fn block_copy(&self, namer: &Namer, action: &Action) -> Option<Cost> {
        let Action::Copy { from, bytes, .. } = action else { return None };
        let Some((_, Term::Integer(count))) = bytes else { return None };
        let is_defensive = is_defensive(namer);
        Some(Cost::StructCopy {
            from: from.clone(),
            bytes: u32::try_from(*count).ok(),
            is_defensive,
        })
    }

    /// A store of a vector register that was only loaded, where that is no vector.
    fn struct_copy(&self, namer: &Namer, store: Access) -> Option<Cost> {
        let values = self.code.values();
        let bytes = values[store.value].bytes;
        let Kind::Load { address, .. } = values[values.origin(store.value)].kind else {
            return None;
        };
        let source = namer.place(address, Some(bytes)).filter(|_| bytes >= 16)?.named;
        let is_in_frame = [address, store.address].iter().any(|&it| values.slot(it).is_some());
        let size = match namer.types().zip(source.ty) {
            Some((types, ty)) => {
                let is_vector =
                    types.core_name(ty).is_some_and(|(_, name)| name.starts_with("Vector"));
                (types.storage(ty) == Storage::Struct && !is_vector)
                    .then(|| Some(types.size_of(ty)))?
            }
            None => is_in_frame.then_some(None)?,
        };
        let from = match source.term {
            Term::Bytes { of, .. } => *of,
            Term::Slot { .. } | Term::Memory(_) => Term::Runtime(Runtime::Temporary),
            whole => whole,
        };
        Some(Cost::StructCopy { from, bytes: size, is_defensive: is_defensive(namer) })
    }

    /// In optimised code, a number or a reference that goes through the frame.
    fn spill(&self, namer: &Namer, access: Access, value: Option<&Term>) -> Option<Cost> {
        let code = self.code;
        let at = namer.at;
        let is_argument = |slot: &Slot| slot.anchor == Anchor::Entry && slot.offset >= 0;
        let slot = code
            .values()
            .slot(access.address)
            .filter(|it| code.is_optimised() && !is_argument(it))?;
        let is_store = code.step(at).store().is_some();
        let is_plain =
            namer.study.roles.steps[at].is_none() && namer.study.roles.parts[at] == Part::Body;
        let place = namer
            .place(access.address, Some(code.values()[access.value].bytes))
            .filter(|_| is_plain)?;
        match (&place.named.term, place.reached) {
            (Term::Variable(_), Some(Reached::Variable)) => {
                let is_struct = namer
                    .types()
                    .zip(place.named.ty)
                    .is_some_and(|(types, ty)| types.storage(ty) == Storage::Struct);
                (!is_struct && (is_store || self.structure.depth(at) > 0))
                    .then_some(Cost::Spill(place.named.term))
            }
            (Term::Slot { .. }, _)
                if is_store
                    && self.reloaded.contains(&(slot, code.values()[access.value].bytes))
                    && code.values().slot(access.value).is_none()
                    && !code.flow.is_exposed(slot) =>
            {
                let named = || namer.name(access.value, Want::Number).map(|it| it.term);
                value
                    .cloned()
                    .or_else(named)
                    .filter(|_| code.values().constant(access.value).is_none())
                    .map(Cost::Spill)
            }
            _ => None,
        }
    }
}

/// C# copies a read-only struct to a local of its own before it calls a method that might change it.
fn is_defensive(namer: &Namer) -> bool {
    let Some((il, statement)) = namer.study.il.zip(namer.study.statement_of(namer.at)) else {
        return false;
    };
    let copies =
        |statement: StatementId| il.instructions_of(statement).any(|it| is_defensive_store(il, it));
    copies(statement)
}

fn is_defensive_store(il: &Il, id: InstrId) -> bool {
    let &il::Op::Store(var) = il.op(id) else { return false };
    let is_read_only = match il.operand(id, 0).map(|it| il.op(it)) {
        Some(&il::Op::LoadField(field) | &il::Op::LoadStatic(field)) => {
            il.types.field(field).flags & flags::field::INIT_ONLY != 0
        }
        Some(il::Op::LoadIndirect(_)) => true,
        _ => false,
    };
    let is_then_addressed =
        il.body.instructions.get(id.index() + 1).is_some_and(|it| it.op == il::Op::AddressOf(var));
    is_read_only && is_then_addressed && il.variable(var).is_some_and(|it| !it.is_named)
}
