//! Checks and guards, each told by what it compares and by where its failure leads.

use super::{CallKind, HelperKind, Meaning, Roles};
use crate::asm::{Anchor, Domain, Op, Relation};
use crate::explain::blocks::BlockId;
use crate::explain::code::Code;
use crate::explain::flow::{Done, Kind, ValueId};
use crate::listing::comment::{CheckNote, ObservedNote, Thrown};
use crate::listing::{Belonging, Part, Runtime, Stage};

#[derive(Clone, Copy, Debug)]
pub(in crate::explain) struct Check {
    pub kind: CheckKind,
    pub fails_if_taken: bool,
    /// The instruction that sets the flags for it, unless the branch makes its own test.
    pub compare: Option<usize>,
    /// Where a failure leads.
    pub failure: Option<BlockId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::explain) enum CheckKind {
    /// The index is `None` for 0, which needs only a length that is not 0.
    Bounds { index: Option<ValueId>, length: ValueId },
    /// For an overflow or a zero divisor.
    Arithmetic(Thrown),
    /// It fails if the static constructor has yet to run.
    StaticInit { flag: ValueId },
    /// It fails unless the object's class is exactly the one at this address.
    Class { object: ValueId, class: ValueId, guess: Option<Guess> },
    /// It fails unless a delegate's target is the guessed one, at this address.
    Delegate { method: ValueId },
}

/// What a guess from the profile saves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::explain) enum Guess {
    Call,
    Cast,
}

impl Check {
    pub fn is_guard(&self) -> bool {
        matches!(self.kind, CheckKind::Class { guess: Some(_), .. } | CheckKind::Delegate { .. })
    }
}

pub(super) fn recognise(code: &Code, roles: &mut Roles) {
    // Backwards, since the failure of one guard may lead to the next.
    for at in code.all().rev() {
        let it = code.asm(at);
        if roles.parts[at] != Part::Body {
            continue;
        } else if it.is_branch() {
            let check = [true, false].into_iter().find_map(|taken| check(code, at, taken, roles));
            roles.checks.extend(check.map(|check| (at, check)));
        } else if let Some(pointer) = null_check(code, at) {
            roles.null_checks.insert(at, pointer);
        } else if it.is(&["div", "idiv"]) {
            roles.step(at, CheckNote::HardwareDivision { signed: it.is(&["idiv"]) });
        } else if it.is(&["lea", "adr"]) && is_jump_table(code, at) {
            roles.step(at, CheckNote::SwitchTable);
        } else if it.padding().is_some_and(|bytes| bytes > 0) {
            roles.step(at, ObservedNote::LoopAlignment);
        }
    }
}

/// A comparison as it reads when a branch is taken or, if not `taken`, when it is not.
pub(in crate::explain) fn comparison(
    code: &Code,
    branch: usize,
    taken: bool,
) -> Option<(Relation, Domain, ValueId, ValueId)> {
    let (Op::Compare(relation, domain), &[left, right]) =
        code.values().operation(code.step(branch).test()?)?
    else {
        return None;
    };
    let opposite = match relation {
        Relation::Equal => Relation::NotEqual,
        Relation::NotEqual => Relation::Equal,
        Relation::Less => Relation::GreaterOrEqual,
        Relation::LessOrEqual => Relation::Greater,
        Relation::Greater => Relation::LessOrEqual,
        Relation::GreaterOrEqual => Relation::Less,
        Relation::Never | Relation::Always => return None,
    };
    let is_integer = matches!(domain, Domain::Signed | Domain::Unsigned);
    is_integer.then_some((if taken { relation } else { opposite }, domain, left, right))
}

/// The check that a branch is, supposing that it fails in this way.
fn check(code: &Code, branch: usize, fails_if_taken: bool, roles: &mut Roles) -> Option<Check> {
    let values = code.values();
    let failure = code.ways_from(branch)[usize::from(!fails_if_taken)];
    let call = failure.and_then(|block| code.first_call_in(block));
    let failing = comparison(code, branch, fails_if_taken);
    let is_zero = |it| values.constant(it) == Some(0);
    let kind = match (call.and_then(|it| failure_of(code, it, failure?, roles)), failing) {
        (Some(Thrown::IndexOutOfRange), Some(failing)) => match failing {
            (Relation::GreaterOrEqual, Domain::Unsigned, index, length)
            | (Relation::LessOrEqual, Domain::Unsigned, length, index) => {
                CheckKind::Bounds { index: Some(index), length }
            }
            (Relation::Equal, _, length, zero) if is_zero(zero) => {
                CheckKind::Bounds { index: None, length }
            }
            _ => return None,
        },
        (Some(Thrown::IndexOutOfRange), None) => return None,
        (Some(thrown), _) => CheckKind::Arithmetic(thrown),
        (None, Some((Relation::Equal, _, bit, zero))) if is_zero(zero) => {
            let runs = HelperKind::Statics { is_per_thread: false, runs_constructor: true };
            let flag = lowest_bit_of(code, bit)
                .filter(|_| call.and_then(|it| roles.helper(it)) == Some(runs))?;
            roles.mean(code, flag, Meaning::Thing(Runtime::InitFlag(None)));
            CheckKind::StaticInit { flag }
        }
        (None, Some((Relation::NotEqual, _, left, right))) => {
            let mut orders = [(left, right), (right, left)].into_iter();
            orders.find_map(|(loaded, constant)| guard(code, loaded, constant, failure, roles))?
        }
        _ => return None,
    };
    Some(Check { kind, fails_if_taken, compare: code.flag_setter(branch), failure })
}

/// What a call throws, if its block does nothing else.
fn failure_of(code: &Code, call: usize, block: BlockId, roles: &Roles) -> Option<Thrown> {
    let only_finds_callee = |at: usize| {
        code.step(at)
            .set()
            .is_some_and(|(_, it)| roles.meanings.contains_key(&code.values().origin(it)))
            || code.asm(at).is(&["movz", "movk", "adrp", "add", "ldr"])
    };
    if code.blocks.holding(call) != block
        || !(code.blocks[block].span.start..call).all(only_finds_callee)
    {
        return None;
    }
    match roles.helper(call) {
        Some(HelperKind::Fail(thrown)) => Some(thrown),
        Some(_) => None,
        None => {
            let method = code.method(call).filter(|it| &*it.class == "System.ThrowHelper")?;
            let is_for_index = matches!(
                &*method.name,
                "ThrowIndexOutOfRangeException"
                    | "ThrowArgumentOutOfRange_IndexMustBeLessException"
            );
            is_for_index.then_some(Thrown::IndexOutOfRange)
        }
    }
}

/// `flag`, from `flag & 1`.
fn lowest_bit_of(code: &Code, value: ValueId) -> Option<ValueId> {
    let values = code.values();
    let (Op::And, &[flag, mask]) = values.operation(value)? else { return None };
    (values.constant(mask) == Some(1) && values.loaded_from(values.root(flag, 1)).is_some())
        .then_some(flag)
}

fn guard(
    code: &Code,
    loaded: ValueId,
    constant: ValueId,
    miss: Option<BlockId>,
    roles: &mut Roles,
) -> Option<CheckKind> {
    let values = code.values();
    let (object, offset) =
        values.loaded_from(loaded).filter(|&(it, _)| values.slot(it).is_none())?;
    // No address is as low as this.
    values
        .constant(constant)
        .filter(|&it| it > 0xFFFF && i64::from(values[loaded].bytes) == code.word())?;
    let call = miss.and_then(|block| code.first_call_in(block));
    let kind = call.and_then(|it| roles.calls.get(&it).copied());
    if offset == 3 * code.word() && kind == Some(CallKind::Delegate(object)) {
        roles.mean(code, loaded, Meaning::Field(object, "_methodPtr"));
        roles.mean(code, constant, Meaning::Thing(Runtime::GuessedMethod));
        return Some(CheckKind::Delegate { method: constant });
    }
    let is_given = |position| {
        call.and_then(|it| code.argument(it, position)).map(|it| values.origin(it)) == Some(object)
    };
    let next_guard = miss.and_then(|block| roles.checks.get(&code.last_of(block)));
    let guess = match (kind, next_guard.map(|it| it.kind)) {
        _ if offset != 0 => return None,
        (Some(CallKind::Virtual { .. } | CallKind::Interface), _) if is_given(0) || is_given(1) => {
            Some(Guess::Call)
        }
        (Some(CallKind::Helper(HelperKind::Cast | HelperKind::TypeTest)), _) if is_given(1) => {
            let wanted =
                call.and_then(|it| code.argument(it, 0)).and_then(|it| values.constant(it));
            let has_profile = code.is_at(Stage::Tier1) || code.is_at(Stage::Osr);
            (has_profile && wanted != values.constant(constant)).then_some(Guess::Cast)
        }
        (Some(CallKind::Helper(HelperKind::Unbox)), _) if is_given(1) => None,
        (_, Some(CheckKind::Class { object: same, guess, .. })) if same == object => guess,
        // Whether it is an object at all is left to whoever knows the types.
        _ => return Some(CheckKind::Class { object, class: constant, guess: None }),
    };
    roles.mean(code, loaded, Meaning::Of(Belonging::MethodTable, object));
    let class = if guess.is_some() { Runtime::GuessedClass } else { Runtime::MethodTable(None) };
    roles.mean(code, constant, Meaning::Thing(class));
    Some(CheckKind::Class { object, class: constant, guess })
}

/// Whether the only way to a call is a test of an object's MethodTable.
pub(super) fn is_reached_by_test_of(code: &Code, call: usize, object: Option<ValueId>) -> bool {
    let tests_it = |&from: &BlockId| {
        comparison(code, code.last_of(from), true).is_some_and(|(_, _, left, right)| {
            [left, right].into_iter().any(|it| code.values().loaded_from(it) == object.zip(Some(0)))
        })
    };
    object.is_some() && code.blocks[code.blocks.holding(call)].predecessors.iter().all(tests_it)
}

/// The pointer, for a read whose result nothing uses: a load to the zero register, or a comparison
/// of memory with its own address whose flags are not tested.
fn null_check(code: &Code, at: usize) -> Option<ValueId> {
    let values = code.values();
    let step = code.step(at);
    let address = match step.done[..] {
        [Done::Touch { address, may_fault: true }] => address,
        [Done::Flags(flags)] if code.asm(at).is(&["cmp"]) => {
            let loaded = step.loads.first()?;
            let Kind::Flags(_, inputs) = &values[flags].kind else { return None };
            let is_own_address = values.root(*inputs.get(1)?, 1) == values.root(loaded.address, 1);
            let is_tested = code.instructions.get(at + 1).is_some_and(|next| {
                next.asm.is_branch()
                    || ["set", "cmov"].iter().any(|it| next.asm.mnemonic.starts_with(it))
            });
            (is_own_address && values[loaded.value].bytes <= 4 && !is_tested)
                .then_some(loaded.address)?
        }
        _ => return None,
    };
    // A small offset is within the page that faults, so the pointer is what is checked.
    let pointer = match values.operation(address) {
        Some((Op::Add, &[base, offset])) if values.maker(address) == Some(at) => {
            values.constant(offset).map(|_| base)?
        }
        _ => address,
    };
    values.slot(address).is_none().then_some(pointer)
}

fn is_jump_table(code: &Code, at: usize) -> bool {
    let Some(&Anchor::Data(offset)) = code.asm(at).memory().map(|it| &it.anchor) else {
        return false;
    };
    code.listing.data.item(offset).is_some_and(|item| !item.cases.is_empty())
}
