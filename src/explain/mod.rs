//! Explains machine code, whoever made it: each instruction's role and reading, what each group is,
//! and what costs time.
//!
//! ```text
//! blocks -> flow -> roles -> structure -\
//!                                        +-> naming -> readings, findings, comments, links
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
mod link;
mod naming;
mod readings;
mod roles;
mod source;
mod structure;
mod words;

pub(crate) use self::addresses::{Address, Addresses, DIFFABLE_ADDRESS};
pub(crate) use self::source::Source;

use self::code::Code;
use self::findings::Finder;
use self::flow::{Anchor, Done};
use self::link::Matches;
use self::naming::Study;
use self::readings::Reader;
use self::roles::{CheckKind, HelperKind, Roles};
use self::source::Il;
use self::structure::Structure;
use crate::listing::{Callee, Comment, Compiler, Listing, MethodKey, Reading};

/// What is worked out for one instruction.
#[derive(Default)]
struct Account {
    reading: Option<Reading>,
    comments: Vec<Comment>,
    callee: Option<Callee>,
    sp: Option<i32>,
}

/// Without `has_comments` it only links RyuJIT's code to its IL.
pub(crate) fn explain(listing: &mut Listing, source: Option<Source>, has_comments: bool) {
    let is_real = listing.compiler == Compiler::RyuJit;
    if listing.traits.is_mixed || !(has_comments || is_real && source.is_some()) {
        return;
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
    study.walk(|namer| {
        let account = &mut accounts[namer.at];
        account.reading = Reader { namer, structure: &structure, is_read: &is_read }.read();
        account.sp = stack_pointer_after(&code, namer.at);
        if let Some(reading) = &account.reading {
            finder.look_at(namer, reading);
            matches.iter_mut().for_each(|it| it.look_at(namer, &structure, reading));
        }
        if is_real && has_comments {
            account.comments = commentary::comments(namer);
        }
        let callee = study.callees.get(&namer.at).zip(namer.types());
        account.callee =
            callee.map(|(&it, types)| Callee::new(MethodKey(it.0), types.method_name(it).clone()));
    });
    let findings = finder.finish();
    let captions = structure.captions();
    let locals = il.as_ref().filter(|_| is_real).map(|il| link::locals(&code, il));
    let needs_constructors = waits_for_constructors(&roles, il.as_ref());
    let parts = roles.parts;

    for ((instruction, account), part) in listing.instructions.iter_mut().zip(accounts).zip(parts) {
        instruction.part = part;
        instruction.sp = account.sp;
        instruction.reading = account.reading.filter(|_| has_comments);
        instruction.comments.extend(account.comments);
        instruction.callee = instruction.callee.take().or(account.callee);
    }
    if has_comments {
        listing.findings = findings;
        listing
            .groups
            .iter_mut()
            .zip(captions)
            .for_each(|(group, caption)| group.caption = caption);
    }
    if let Some((il, matches)) = il.zip(matches) {
        listing.locals = locals.unwrap_or_default();
        link::apply(listing, &il, &matches, has_comments);
        if needs_constructors {
            let notice = "no static constructor has run, so checks for them remain and static readonly fields are not folded";
            listing.header.push(notice.into());
        }
    }
    listing.instructions.iter_mut().for_each(|it| commentary::limit(&mut it.comments));
}

fn stack_pointer_after(code: &Code, at: usize) -> Option<i32> {
    let stack = code.platform.stack_pointer();
    let set = code.step(at).done.iter().find_map(|done| match *done {
        Done::Set(register, value) if register.id == stack => Some(value),
        _ => None,
    });
    let slot = code.values().slot(set.unwrap_or(code.flow.value(at, stack)))?;
    (slot.anchor == Anchor::Entry).then(|| slot.offset.try_into().ok())?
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
