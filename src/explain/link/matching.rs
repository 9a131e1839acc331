//! Finds the IL instruction that a machine instruction reads as.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::explain::flow::Access;
use crate::explain::naming::{Namer, Reached};
use crate::explain::only;
use crate::explain::roles::{CheckKind, HelperKind};
use crate::explain::source::{Il, StatementId, resembles};
use crate::explain::structure::Structure;
use crate::il::{InstrId, Op};
use crate::listing::{Action, Reading, Seldom, Term};

/// In a method with more accesses than this, a check is matched only within its statement.
const MAX_ACCESSES: usize = 200;

#[derive(Clone, Copy)]
pub(super) struct Match {
    pub il: InstrId,
    /// Whether it is the bounds check of that instruction, rather than its work.
    pub is_check: bool,
}

/// A bounds check that is left in the code.
pub(super) struct LeftCheck {
    /// The accesses that it may be for. Empty if none is known.
    pub accesses: Vec<InstrId>,
    /// Whether it is surely for no access of the method's own IL.
    pub is_foreign: bool,
    pub statement: Option<StatementId>,
    pub is_in_checked_copy: bool,
}

pub(in crate::explain) struct Matches {
    by_instruction: BTreeMap<usize, Match>,
    by_il: FxHashMap<InstrId, Vec<usize>>,
    /// The IL's accesses to elements of arrays, spans and strings.
    pub(super) accesses: Vec<InstrId>,
    pub(super) checks: Vec<LeftCheck>,
    /// The IL's calls, by callee.
    sites: FxHashMap<crate::types::MethodId, Vec<InstrId>>,
}

impl Matches {
    pub fn new(il: &Il) -> Matches {
        let mut sites = FxHashMap::<_, Vec<_>>::default();
        for (id, instruction) in il.body.reachable() {
            if matches!(instruction.op, Op::Call(_) | Op::NewObject(_) | Op::Jmp(_)) {
                instruction
                    .op
                    .method()
                    .into_iter()
                    .for_each(|it| sites.entry(it).or_default().push(id));
            }
        }
        let accesses =
            il.body.reachable().map(|(id, _)| id).filter(|&id| is_access(il, id)).collect();
        Matches {
            by_instruction: BTreeMap::new(),
            by_il: FxHashMap::default(),
            accesses,
            checks: Vec::new(),
            sites,
        }
    }

    pub(super) fn of_instruction(&self, at: usize) -> Option<Match> {
        self.by_instruction.get(&at).copied()
    }

    pub(super) fn instructions_of(&self, il: InstrId) -> impl Iterator<Item = usize> {
        self.by_il.get(&il).into_iter().flatten().copied()
    }

    fn record(&mut self, at: usize, found: Match) {
        self.by_instruction.insert(at, found);
        self.by_il.entry(found.il).or_default().push(at);
    }

    pub fn look_at(&mut self, namer: &Namer, structure: &Structure, reading: &Reading) {
        let Some(il) = namer.study.il else { return };
        let at = namer.at;
        let roles = namer.study.roles;
        let statement = namer.study.statement_of(at);
        let is_inlined = namer.study.code.instructions[at].inlinee.is_some();
        let bounds = roles.checks.get(&at).filter(|it| matches!(it.kind, CheckKind::Bounds { .. }));
        let is_helper_check =
            matches!(roles.helper(at), Some(HelperKind::ArrayStore | HelperKind::ElementAddress));
        if bounds.is_some() || is_helper_check {
            let access = reading.actions.first().and_then(checked_access);
            let mut check = self.check(il, access.as_ref(), statement, is_inlined);
            check.is_in_checked_copy = structure.seldom(at) == Some(Seldom::CheckedCopy);
            if let [only] = check.accesses[..] {
                let instructions = bounds.and_then(|it| it.compare).into_iter().chain([at]);
                instructions
                    .for_each(|at| self.record(at, Match { il: only, is_check: !is_helper_check }));
            }
            return self.checks.push(check);
        }
        // The tests that choose between a loop's copies are the compiler's own, and in no IL.
        let block = namer.study.code.blocks.holding(at);
        if roles.clones.iter().any(|it| it.tests.contains(&block)) {
            return;
        }
        let found = match namer.study.callees.get(&at) {
            Some(callee) => self.call(il, self.sites.get(callee), statement, is_inlined, namer),
            None if is_inlined => None,
            None => statement.and_then(|it| operation(namer, il, it, reading.actions.first()?)),
        };
        if let Some(il) = found {
            self.record(at, Match { il, is_check: false });
        }
    }

    /// A call is the IL's call of that method, if the statement has just one, or the whole body has
    /// and no inlinee may have made another.
    fn call(
        &self,
        il: &Il,
        sites: Option<&Vec<InstrId>>,
        statement: Option<StatementId>,
        is_inlined: bool,
        namer: &Namer,
    ) -> Option<InstrId> {
        let sites = sites.filter(|_| !is_inlined)?;
        let name = &namer.study.code.method(namer.at)?.name;
        let is_alone =
            namer.study.code.listing.inlining.iter().filter(|it| it.name == *name).count() <= 1;
        let nearby = only(sites.iter().filter(|&&it| Some(il.statement_of(it)) == statement));
        nearby.or_else(|| only(sites.iter()).filter(|_| is_alone)).copied()
    }

    fn check(
        &self,
        il: &Il,
        access: Option<&Term>,
        statement: Option<StatementId>,
        is_inlined: bool,
    ) -> LeftCheck {
        let is_here = |id: &InstrId| Some(il.statement_of(*id)) == statement;
        let own: Vec<_> = statement
            .iter()
            .flat_map(|&it| il.instructions_of(it))
            .filter(|&it| is_access(il, it))
            .collect();
        let all = if self.accesses.len() <= MAX_ACCESSES { &self.accesses } else { &own };
        let like = |among: &[InstrId], is_strict: bool| -> Vec<InstrId> {
            let is_like = |&id: &InstrId| {
                access.map_or(!is_strict, |it| resembles(it, &il.term_of(id, is_strict), is_strict))
            };
            among.iter().copied().filter(is_like).collect()
        };
        let mut accesses = like(all, true);
        if accesses.iter().any(is_here) {
            accesses.retain(is_here);
        }
        // An inlinee's check is of a field that the IL here never names, or is reported as its own.
        let is_of_field = matches!(access, Some(Term::Element(of, _)) if matches!(**of, Term::Member(..) | Term::Old(_)));
        let is_foreign = is_inlined || is_of_field && like(all, false).is_empty();
        let has_other_calls = statement.is_some_and(|it| {
            il.instructions_of(it).any(|id| il.op(id).method().is_some() && !is_access(il, id))
        });
        if is_foreign {
            accesses.clear();
        } else if accesses.is_empty()
            && (access.is_some_and(|it| it.registers() == 0) || !has_other_calls)
        {
            accesses = like(&own, false);
        }
        LeftCheck { accesses, is_foreign, statement, is_in_checked_copy: false }
    }
}

/// `collection[index]`, from the reading of a check.
fn checked_access(action: &Action) -> Option<Term> {
    match action {
        Action::Go { condition: Some(Term::IsWithin { index, bounds, .. }), .. } => {
            let collection = bounds.measured().cloned().unwrap_or(Term::Register(""));
            Some(Term::Element(Box::new(collection), vec![(**index).clone()]))
        }
        Action::Assign { to: element @ Term::Element(..), .. } => Some(element.clone()),
        Action::Assign { value: Term::AddressOf(element), .. } => Some((**element).clone()),
        _ => None,
    }
}

fn is_access(il: &Il, id: InstrId) -> bool {
    match il.op(id) {
        Op::LoadElement(_) | Op::StoreElement(_) | Op::ElementAddress(_) => true,
        Op::Call(call) => {
            let method = il.types.method(call.method);
            let is_indexed = |name| il.types.is_system(method.owner, name);
            matches!(&*method.name, "get_Item" | "get_Chars")
                && ["Span`1", "ReadOnlySpan`1", "String"].into_iter().any(is_indexed)
        }
        _ => false,
    }
}

fn operation(namer: &Namer, il: &Il, statement: StatementId, action: &Action) -> Option<InstrId> {
    let code = namer.study.code;
    let step = code.step(namer.at);
    let is_store = |op: &Op| {
        matches!(
            op,
            Op::Store(_)
                | Op::StoreField(_)
                | Op::StoreStatic(_)
                | Op::StoreElement(_)
                | Op::StoreIndirect(_)
        )
    };
    let is_of_class =
        |ty| code.argument(namer.at, 0).and_then(|it| namer.study.class_at(it)) == Some(ty);
    // An optimiser regroups a chain of one operator, so a part of it may look like another.
    let is_regrouped = |op: &Op| {
        matches!(op, Op::Binary(_))
            && il.instructions_of(statement).take(64).filter(|&it| il.op(it) == op).count() > 1
    };
    let is_it = |id: InstrId, is_strict: bool| {
        let op = il.op(id);
        let reads_as = |term: &Term| resembles(term, &il.term_of(id, is_strict), is_strict);
        let has_operand = |position, term: &Term| {
            il.operand(id, position)
                .is_some_and(|it| resembles(term, &il.term_of(it, is_strict), is_strict))
        };
        match (namer.study.roles.helper(namer.at), action, op) {
            (Some(HelperKind::NewObject), _, Op::NewObject(it)) => {
                is_of_class(il.types.method(*it).owner)
            }
            (Some(HelperKind::NewArray), _, Op::NewArray(element)) => {
                is_of_class(il.types.vector_of(*element))
            }
            (Some(HelperKind::NewObject | HelperKind::Box), _, Op::Box(ty))
            | (Some(HelperKind::Cast), _, Op::Cast(ty))
            | (Some(HelperKind::TypeTest), _, Op::IsInstance(ty))
            | (Some(HelperKind::Unbox), _, Op::Unbox(ty) | Op::UnboxAny(ty)) => is_of_class(*ty),
            (Some(HelperKind::Throw), _, Op::Throw) => true,
            (_, Action::Assign { value: Term::Text(_), .. }, Op::String(literal)) => {
                step.set().and_then(|(_, it)| namer.study.symbol_of(it))
                    == Some(crate::target::Symbol::String(*literal))
            }
            (_, Action::Assign { to, .. }, _) if step.store().is_some() => {
                is_store(op) && reads_as(to)
            }
            (_, Action::Assign { to: to @ Term::Variable(_), value }, Op::Store(_))
                if is_leaf(value) =>
            {
                reads_as(to)
            }
            (_, Action::Assign { .. }, _) if step.loads.is_empty() && code.is_move(namer.at) => {
                false
            }
            (_, Action::Assign { value, .. } | Action::Toward(value), _) => {
                let is_passive = matches!(op, Op::Convert(_) | Op::Cast(_) | Op::LoadIndirect(_));
                !is_store(op)
                    && !is_passive
                    && may_be_work_of(namer, value, op)
                    && reads_as(value)
                    && (!is_regrouped(op) || resembles(value, &il.term_of(id, true), true))
            }
            (_, Action::Compare { left, right, .. }, Op::BranchCompare(..) | Op::Compare(_)) => {
                has_operand(0, left) && has_operand(1, right)
                    || has_operand(0, right) && has_operand(1, left)
            }
            _ => false,
        }
    };
    // A loop's step is often counted to the statement before it, so a sure match may lie next door.
    let next = StatementId(statement.0 + 1);
    let is_step = |&it: &InstrId| matches!(il.op(it), Op::Binary(_)) && is_it(it, true);
    let next_door = || il.instructions_of(next).filter(is_step);
    let mut here = il.instructions_of(statement).take(64).filter(|&it| is_it(it, false)).peekable();
    if here.peek().is_none() && (next.0 as usize) < il.statement_count() {
        return only(next_door().take(64));
    }
    only(here)
}

/// Whether an instruction that gives this value is the kind that an IL operation turns into.
fn may_be_work_of(namer: &Namer, value: &Term, op: &Op) -> bool {
    let step = namer.study.code.step(namer.at);
    let is_reload = |load: &Access| {
        let place = || namer.place(load.address, Some(namer.values()[load.value].bytes));
        namer.values().slot(load.address).is_some()
            && place().is_none_or(|it| it.reached != Some(Reached::Variable))
    };
    match value {
        // Zero is also false, null and every default.
        Term::Cast(..) | Term::Integer(0) => false,
        Term::AddressOf(_) => matches!(
            op,
            Op::AddressOf(_) | Op::FieldAddress(_) | Op::ElementAddress(_) | Op::StaticAddress(_)
        ),
        _ if namer.study.code.is_move(namer.at) && step.loads.iter().any(is_reload) => false,
        Term::Variable(_) | Term::Member(..) | Term::Element(..) => !step.loads.is_empty(),
        _ => true,
    }
}

/// Whether an assignment of it to a variable is no more than the IL's store.
fn is_leaf(value: &Term) -> bool {
    let mut parts = 0;
    value.for_each_part(|_| parts += 1);
    parts == 0 && !matches!(value, Term::Static(_))
}
