//! What RyuJIT decided about each call and each access to an element.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Matches, Nodes};
use crate::explain::only;
use crate::explain::source::Il;
use crate::il::InstrId;
use crate::listing::comment::{AccessVerdict, ObservedNote};
use crate::listing::{InlineeId, InliningDecision, Listing, Opt, Referent, Verdict};

/// A verdict, and the instructions that it is about.
struct Placed {
    note: ObservedNote,
    il_offset: Option<u32>,
    inlinee: Option<InlineeId>,
    /// The inlinee that it is the verdict on.
    subject: Option<InlineeId>,
    instructions: Vec<usize>,
}

pub(super) fn add(listing: &mut Listing, il: &Il, matches: &Matches, nodes: &Nodes) {
    let mut all = inlined(listing);
    all.extend(not_inlined(listing, il));
    all.extend(matches.accesses.iter().map(|&id| access(listing, il, matches, id)));
    all.sort_by_cached_key(|it| (it.il_offset.unwrap_or(u32::MAX), place_in_tree(listing, it)));
    all.dedup_by(|a, b| {
        a.instructions.is_empty()
            && (a.il_offset, a.inlinee, &a.note) == (b.il_offset, b.inlinee, &b.note)
    });
    for Placed { note, il_offset, inlinee, instructions, .. } in all {
        instructions
            .iter()
            .for_each(|&at| listing.instructions[at].comments.push(note.clone().into()));
        let is_check = matches!(note, ObservedNote::ElementAccess { .. });
        let node = il_offset.and_then(|it| nodes.best(&listing.nodes, it, is_check));
        // RyuJIT may give only the start of the statement, where an argument's node is.
        let is_its_own = |&node: &usize| is_check || listing.nodes[node].op == "CALL";
        if let Some(node) = node.filter(|_| inlinee.is_none()).filter(is_its_own) {
            listing.nodes[node].comments.push(note.clone().into());
        }
        let node = node.map(|it| listing.nodes[it].id);
        listing.verdicts.push(Verdict { comment: note.into(), node, il_offset, inlinee });
    }
}

/// The offset in the method's own IL of the call that an inlinee came in by.
fn outermost_offset(listing: &Listing, id: Option<InlineeId>) -> Option<u32> {
    listing.inlinee_chain(id).last()?.il_offset
}

/// Sorts an inlinee just before all that happened within it.
fn place_in_tree(listing: &Listing, verdict: &Placed) -> Vec<InlineeId> {
    let parent = |it: &InlineeId| listing.inlinees[it.index()].parent;
    let mut path: Vec<_> = std::iter::successors(verdict.inlinee, parent).collect();
    path.reverse();
    path.push(verdict.subject.unwrap_or(InlineeId(u32::MAX)));
    path
}

fn inlined(listing: &Listing) -> Vec<Placed> {
    let place = |id: InlineeId| {
        let inlinee = &listing.inlinees[id.index()];
        Placed {
            note: ObservedNote::Inlined { method: inlinee.name.clone() },
            il_offset: outermost_offset(listing, Some(id)),
            inlinee: inlinee.parent,
            subject: Some(id),
            instructions: Vec::new(),
        }
    };
    (0..listing.inlinees.len() as u32).map(InlineeId).map(place).collect()
}

/// A refusal goes on each call of that name that is left. If none is left, it was not the last word.
fn not_inlined(listing: &Listing, il: &Il) -> Vec<Placed> {
    let mut refusals = FxHashMap::<&str, Vec<&InliningDecision>>::default();
    for decision in listing.inlining.iter().filter(|it| it.refusal.is_some()) {
        refusals.entry(&decision.name).or_default().push(decision);
    }
    let mut placed = Vec::new();
    let mut called = FxHashSet::default();
    let mut has_unnamed_call = false;
    for (at, it) in listing
        .instructions
        .iter()
        .enumerate()
        .filter(|(_, it)| it.asm.is_call() || it.asm.is_jump())
    {
        has_unnamed_call |= it.asm.is_call() && it.referent.is_none() && it.targets.is_empty();
        let Some(Referent::Method(callee)) = &it.referent else { continue };
        called.insert(&*callee.name);
        let decisions =
            refusals.get(&*callee.name).into_iter().flatten().filter(|it| it.class == callee.class);
        let mut reasons: Vec<_> = decisions.filter_map(|it| it.refusal.clone()).collect();
        reasons.dedup();
        // Which of two reasons is this call's is not known.
        let Some(reason) = only(reasons.into_iter()) else { continue };
        placed.push(Placed {
            note: ObservedNote::NotInlined { method: callee.full.clone(), reason },
            il_offset: outermost_offset(listing, it.inlinee).or(it.il_offset),
            inlinee: it.inlinee,
            subject: None,
            // That a dispatch was not inlined goes without saying.
            instructions: Some(at)
                .filter(|_| it.asm.symbol().is_some() && it.asm.operands.len() == 1)
                .into_iter()
                .collect(),
        });
    }
    if !has_unnamed_call {
        placed.extend(no_call_left(listing, il, |name| !called.contains(name)));
    }
    placed
}

/// The refusals of calls that are gone. Those of an inlinee's calls have no IL offset.
fn no_call_left(listing: &Listing, il: &Il, is_gone: impl Fn(&str) -> bool) -> Vec<Placed> {
    let place = |method, il_offset| Placed {
        note: ObservedNote::NoCallLeft { method },
        il_offset,
        inlinee: None,
        subject: None,
        instructions: Vec::new(),
    };
    let is_refused = |it: &&InliningDecision| it.refusal.is_some() && is_gone(&it.name);
    let gone: Vec<_> = listing.inlining.iter().filter(is_refused).collect();
    let names: FxHashSet<&str> = gone.iter().map(|it| &*it.name).collect();
    let mut told = FxHashSet::default();
    let mut placed = Vec::new();
    for (_, instruction) in il.body.reachable() {
        let Some(id) = instruction.op.method() else { continue };
        let name = &*il.types.method(id).name;
        if names.contains(name) && !listing.inlinees.iter().any(|it| it.method == Some(id)) {
            told.insert(name);
            placed.push(place(il.types.method_name(id).clone(), Some(instruction.offset)));
        }
    }
    for decision in gone.into_iter().filter(|it| told.insert(&it.name)) {
        placed.push(place(format!("{}:{}", decision.class, decision.name).into(), None));
    }
    placed
}

fn access(listing: &Listing, il: &Il, matches: &Matches, id: InstrId) -> Placed {
    let own: Vec<_> = matches.checks.iter().filter(|it| it.accesses.contains(&id)).collect();
    let sure: Vec<_> = own.iter().filter(|it| it.accesses.len() == 1).collect();
    let mut stray =
        matches.checks.iter().filter(|it| it.accesses.is_empty() && !it.is_foreign).peekable();
    let verdict = match own.first() {
        _ if listing.opt == Opt::Min && !matches.checks.is_empty() => AccessVerdict::Checked,
        Some(_) if own.iter().all(|it| it.is_in_checked_copy) && !sure.is_empty() => {
            AccessVerdict::SlowCopyOnly
        }
        Some(_) if !sure.is_empty() => AccessVerdict::Checked,
        Some(first)
            if own.len() >= first.accesses.len() && own.iter().all(|it| !it.is_in_checked_copy) =>
        {
            AccessVerdict::Checked
        }
        Some(first) => AccessVerdict::Shared {
            checks: own.len() as u32,
            accesses: first.accesses.len() as u32,
        },
        None if stray.peek().is_none() => AccessVerdict::Unchecked,
        None if stray.any(|it| it.statement.is_none_or(|it| it == il.statement_of(id))) => {
            AccessVerdict::Unknown
        }
        None => AccessVerdict::LikelyUnchecked,
    };
    let term = il.term_of(id, true);
    let note = ObservedNote::ElementAccess {
        access: (term.registers() == 0).then(|| term.to_string().into()),
        verdict,
    };
    // Beside a check the verdict would only repeat it.
    let is_work = |&at: &usize| matches.of_instruction(at).is_some_and(|it| !it.is_check);
    let instructions =
        matches.instructions_of(id).filter(is_work).filter(|_| verdict == AccessVerdict::Unchecked);
    Placed {
        note,
        il_offset: Some(il.body[id].offset),
        inlinee: None,
        subject: None,
        instructions: instructions.collect(),
    }
}
