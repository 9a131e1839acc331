//! What a run adds to the explanation: whom a guard guessed, what was folded, and what is hot.

use std::cmp::Reverse;
use std::sync::Arc;

use super::code::Code;
use super::flow::ValueId;
use super::only;
use super::roles::{CheckKind, HelperKind, Roles};
use super::source::Il;
use crate::il::{self, Body, Op};
use crate::listing::comment::{Guessed, ProfileNote};
use crate::listing::{InlineeId, LinkBasis, Listing, Part, Pointee, Site, Stage, Verdict};
use crate::metadata::flags::field::INIT_ONLY;
use crate::types::{FieldId, Types};

/// The class or the method at the address that a guard compares with, and its share of the samples.
pub(super) fn guessed(
    code: &Code,
    il: Option<&Il>,
    at: usize,
    address: ValueId,
) -> Option<Guessed> {
    let run = code.listing.run.as_ref()?;
    let (Pointee::MethodTable(name) | Pointee::EntryPoint(name)) =
        run.pointees.get(&code.values().constant(address)?)?
    else {
        return None;
    };
    let guard = &code.instructions[at];
    let statement = |offset: Option<u32>| il?.statement_at(offset?);
    let is_in_statement = |site: &&Site| {
        let outermost = code.listing.inlinee_chain(site.inlinee).last();
        let offset = outermost.map_or(Some(site.il_offset), |it| it.il_offset);
        statement(offset).is_none_or(|it| Some(it) == statement(guard.il_offset))
    };
    // Nothing says which call a guard is for, and one before a loop is not even in its statement.
    // So the share is given only if all the calls that it may be for agree.
    let mut sites: Vec<_> = run.sites.iter().filter(|it| it.share_of(name).is_some()).collect();
    if sites.iter().any(is_in_statement) {
        sites.retain(is_in_statement);
    }
    let share = sites.first().and_then(|it| it.share_of(name));
    let share = share.filter(|_| sites.iter().all(|it| it.share_of(name) == share));
    Some(Guessed { name: name.clone(), share })
}

/// The code that only a right guess leads to.
pub(super) struct QuickWay {
    branch: usize,
    guessed: Arc<str>,
    instructions: Vec<usize>,
}

pub(super) fn quick_ways(code: &Code, roles: &Roles) -> Vec<QuickWay> {
    let mut ways = Vec::new();
    for (&branch, check) in roles.checks.iter().filter(|(_, check)| check.is_guard()) {
        let (CheckKind::Class { class: address, .. } | CheckKind::Delegate { method: address }) =
            check.kind
        else {
            continue;
        };
        let Some(Guessed { name, .. }) = guessed(code, None, branch, address) else { continue };
        let guard = code.blocks.holding(branch);
        let mut reached = Vec::new();
        let mut pending: Vec<_> = code.blocks[guard]
            .successors
            .iter()
            .copied()
            .filter(|&it| Some(it) != check.failure)
            .collect();
        while let Some(id) = pending.pop() {
            let block = &code.blocks[id];
            let is_known =
                |from: &_| reached.contains(from) || *from == guard && reached.is_empty();
            if id != guard && !reached.contains(&id) && block.predecessors.iter().all(is_known) {
                reached.push(id);
                pending.extend(&block.successors);
            }
        }
        let instructions = reached.into_iter().flat_map(|it| code.blocks[it].span.clone());
        let instructions = instructions.filter(|&it| roles.parts[it] == Part::Body).collect();
        ways.push(QuickWay { branch, guessed: name, instructions });
    }
    // An inner guard comes first, and claims its own code.
    ways.sort_by_key(|it| (it.instructions.len(), it.branch));
    ways
}

/// RyuJIT often counts the body of a guessed callee to no statement at all, though it may be the
/// hottest code there is. It goes to the call, and to the inlinee if just one fits.
pub(super) fn link_quick_ways(listing: &mut Listing, il: &Il, ways: &[QuickWay]) {
    for QuickWay { branch, guessed, instructions } in ways {
        let guard = &listing.instructions[*branch];
        let (node, il_offset) = (guard.node, guard.il_offset);
        let Some(statement) = il_offset.and_then(|it| il.statement_at(it)) else { continue };
        let is_callee = |&id: &InlineeId| {
            let rest = listing.inlinees[id.index()].name.strip_prefix(&**guessed);
            let call = listing.inlinee_chain(Some(id)).last().and_then(|it| it.il_offset);
            rest.is_some_and(|it| it.starts_with([':', '(']))
                && call.and_then(|it| il.statement_at(it)) == Some(statement)
        };
        let inlinee = only((0..listing.inlinees.len() as u32).map(InlineeId).filter(is_callee));
        let call = listing.inlinee_chain(inlinee).last().and_then(|it| it.il_offset);
        for &at in instructions {
            let instruction = &mut listing.instructions[at];
            if instruction.il_offset.is_none() {
                instruction.il_offset = call.or(il_offset);
                instruction.node = node;
                instruction.inlinee = inlinee;
                instruction.link = LinkBasis::Inferred;
            }
        }
    }
}

/// Whether RyuJIT found every class ready, and so could read their `static readonly` fields.
pub(super) fn has_folded_statics(code: &Code, roles: &Roles) -> bool {
    let finds_statics = |&at: &usize| matches!(roles.helper(at), Some(HelperKind::Statics { .. }));
    code.listing.run.is_some()
        && (code.is_at(Stage::Tier1) || code.is_at(Stage::Osr))
        && !roles.checks.values().any(|it| matches!(it.kind, CheckKind::StaticInit { .. }))
        && !roles.calls.keys().any(finds_statics)
}

pub(super) fn add_folded_statics(listing: &mut Listing, il: &Il) {
    let types = il.types;
    // Its own fields are still being set.
    if &*types.method(il.body.method).name == ".cctor" {
        return;
    }
    let mut found = Vec::new();
    for (offset, field) in folded_in(listing, types, il.body) {
        found.push((Some(offset), None, field));
    }
    for (inlinee, id) in listing.inlinees.iter().zip((0..).map(InlineeId)) {
        let Some(Ok(body)) = inlinee.method.map(|it| il::analyze(types, it)) else { continue };
        let offset = listing.inlinee_chain(Some(id)).last().and_then(|it| it.il_offset);
        found.extend(
            folded_in(listing, types, &body).into_iter().map(|it| (offset, Some(id), it.1)),
        );
    }
    for (il_offset, inlinee, id) in found {
        let is_object = !types.is_value_type(types.field(id).ty);
        let note = ProfileNote::Folded { field: types.field_name(id).clone(), is_object };
        let statement = |offset: Option<u32>| il.statement_at(offset?);
        let mut code = listing.instructions.iter_mut();
        let first = code
            .find(|it| statement(it.il_offset).is_some_and(|it| Some(it) == statement(il_offset)));
        if let Some(first) = first.filter(|_| inlinee.is_none()) {
            first.comments.push(note.clone().into());
        }
        let place = listing.verdicts.partition_point(|it| {
            it.il_offset.unwrap_or(u32::MAX) <= il_offset.unwrap_or(u32::MAX)
        });
        listing
            .verdicts
            .insert(place, Verdict { comment: note.into(), node: None, il_offset, inlinee });
    }
}

/// Each with the offset of its first load. A number is always folded, and an object if it never moves.
fn folded_in(listing: &Listing, types: &Types, body: &Body) -> Vec<(u32, FieldId)> {
    let is_folded = |id: FieldId| {
        let field = types.field(id);
        let is_per_thread = field.def.is_none() || types.is_thread_static(id);
        let is_number = types.is_value_type(field.ty) && types.underlying(field.ty).is_some();
        let mut pointees = listing.run.iter().flat_map(|it| it.pointees.values());
        let is_named =
            pointees.any(|it| matches!(*it, Pointee::Object { field, .. } if field == Some(id)));
        field.flags & INIT_ONLY != 0 && !is_per_thread && (is_number || is_named)
    };
    let mut found: Vec<(u32, FieldId)> = Vec::new();
    for (_, instruction) in body.reachable() {
        if let Op::LoadStatic(field) = instruction.op
            && is_folded(field)
            && found.iter().all(|it| it.1 != field)
        {
            found.push((instruction.offset, field));
        }
    }
    found
}

/// Those with as many samples keep their order.
pub(super) fn sort_findings_by_heat(listing: &mut Listing) {
    let mut findings = std::mem::take(&mut listing.findings);
    if let Some(heat) = listing.heat() {
        findings.sort_by_key(|it| Reverse(heat.around(it.instruction)));
    }
    listing.findings = findings;
}
