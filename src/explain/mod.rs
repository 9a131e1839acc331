//! Explains machine code, whoever made it: each instruction's role and reading, what each group is,
//! and what costs time.
//!
//! ```text
//! blocks -> flow -> roles -> structure -\
//!                                        +-> naming -> readings, findings, frame, comments, links
//! the IL, if there is any -> source ----/
//! ```
//!
//! Each pass states facts as typed values, and `words` spells them when they are shown. What a
//! compiler says of its own code outranks what is inferred here, and what is not sure is left unsaid.

mod addresses;
#[cfg(test)]
mod against_record;
mod blocks;
mod code;
mod commentary;
mod findings;
mod flow;
mod frame;
mod link;
mod naming;
mod profile;
mod readings;
mod roles;
mod source;
mod structure;
mod systems;
mod words;

pub(crate) use self::addresses::{Address, Addresses, DIFFABLE_ADDRESS};
pub(crate) use self::source::Source;
pub(crate) use self::words::glossary;

use self::code::Code;
use self::findings::Finder;
use self::frame::{Geometry, Holdings};
use self::link::Matches;
use self::naming::Study;
use self::readings::Reader;
use self::roles::{CheckKind, HelperKind, Roles};
use self::source::Il;
use self::structure::Structure;
use crate::listing::{Callee, Comment, Compiler, Listing, MethodKey, Reading};

/// Explaining takes about 2 KB for each, so a longer method is left as it is.
const MAX_INSTRUCTIONS: usize = 200_000;

/// What is worked out for one instruction.
#[derive(Default)]
struct Account {
    comments: Vec<Comment>,
    callee: Option<Callee>,
    sp: Option<i32>,
}

/// How much is worked out. Each has all of the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Depth {
    /// Only the links from RyuJIT's code to its IL.
    Links,
    /// Readings, comments, findings and the frame.
    Comments,
    /// What each register holds at each instruction, which takes as long again.
    Registers,
}

pub(crate) fn explain(listing: &mut Listing, source: Option<Source>, depth: Depth) {
    let has_comments = depth >= Depth::Comments;
    let is_real = listing.compiler == Compiler::RyuJit;
    if listing.traits.is_mixed || !(has_comments || is_real && source.is_some()) {
        return;
    }
    if listing.instructions.len() > MAX_INSTRUCTIONS {
        let notice = format!("no readings, since it has over {MAX_INSTRUCTIONS} instructions");
        return listing.header.push(notice);
    }
    let il = source.map(|it| Il::of(it, listing));
    let code = Code::of(listing);
    let roles = Roles::of(&code);
    let structure = Structure::of(&code, &roles);
    let study = Study::new(&code, &roles, il.as_ref());
    let is_read = readings::values_read(&code);
    let mut finder = Finder::new(&code, &structure);
    let mut matches = il.as_ref().filter(|_| is_real).map(Matches::new);
    let mut accounts: Vec<_> = code.all().map(|_| Account::default()).collect();
    let mut readings: Vec<Option<Reading>> = vec![None; accounts.len()];
    let geometry = Geometry::of(&code, &roles);
    let mut holdings = (depth == Depth::Registers).then(|| Holdings::new(&code));
    study.walk(|namer| {
        let account = &mut accounts[namer.at];
        readings[namer.at] = Reader { namer, structure: &structure, is_read: &is_read }.read();
        account.sp = geometry.stack_pointer_after(namer.at);
        if let Some(reading) = &readings[namer.at] {
            finder.look_at(namer, reading);
            matches.iter_mut().for_each(|it| it.look_at(namer, &structure, reading));
        }
        if is_real && has_comments {
            account.comments = commentary::comments(namer);
        }
        let callee = study.callees.get(&namer.at).zip(namer.types());
        account.callee =
            callee.map(|(&it, types)| Callee::new(MethodKey(it.0), types.method_name(it).clone()));
        holdings.iter_mut().for_each(|it| it.look_at(namer, &is_read));
    });
    let stack = has_comments.then(|| frame::stack(&study, &geometry, &readings));
    let findings = finder.finish();
    let captions = structure.captions();
    let locals = il.as_ref().filter(|_| is_real).map(|il| link::locals(&code, il));
    let needs_constructors = listing.run.is_none() && waits_for_constructors(&roles, il.as_ref());
    let has_folded_statics = has_comments && profile::has_folded_statics(&code, &roles);
    let quick_ways = profile::quick_ways(&code, &roles);
    let parts = roles.parts;

    listing.stack = stack.unwrap_or_default();
    listing.holdings = holdings.map(Holdings::finish).unwrap_or_default();
    for (at, (instruction, account)) in listing.instructions.iter_mut().zip(accounts).enumerate() {
        instruction.part = parts[at];
        instruction.sp = account.sp;
        instruction.reading = readings[at].take().filter(|_| has_comments);
        instruction.comments.extend(account.comments);
        instruction.callee = instruction.callee.take().or(account.callee);
    }
    if has_comments {
        listing.findings = findings;
        profile::sort_findings_by_heat(listing);
        listing
            .groups
            .iter_mut()
            .zip(captions)
            .for_each(|(group, caption)| group.caption = caption);
    }
    if let Some((il, matches)) = il.zip(matches) {
        listing.locals = locals.unwrap_or_default();
        link::apply(listing, &il, &matches, has_comments);
        profile::link_quick_ways(listing, &il, &quick_ways);
        if has_folded_statics {
            profile::add_folded_statics(listing, &il);
        }
        if needs_constructors {
            let notice = "no static constructor has run, so checks for them remain and static readonly fields are not folded";
            listing.header.push(notice.into());
            listing.header.push("--run shows the code that a running program has".into());
        }
    }
    listing.instructions.iter_mut().for_each(|it| commentary::limit(&mut it.comments));
}

/// Whether the code would be otherwise if static constructors had run.
fn waits_for_constructors(roles: &Roles, il: Option<&Il>) -> bool {
    let Some(il) = il else { return false };
    let runs_one = |&at: &usize| {
        matches!(roles.helper(at), Some(HelperKind::Statics { runs_constructor: true, .. }))
    };
    let has_constructor = |field| {
        let field = il.types.field(field);
        field.is_static() && il.types.static_constructor(field.owner).is_some()
    };
    roles.checks.values().any(|it| matches!(it.kind, CheckKind::StaticInit { .. }))
        || roles.calls.keys().any(runs_one)
        || il.body.reachable().filter_map(|(_, it)| it.op.field()).any(has_constructor)
}

/// The one item, if there is just one.
fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
