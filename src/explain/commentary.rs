//! Comments for code whose compiler wrote none, from its roles and its names. They are the built-in
//! compiler's own, wherever the text proves as much as that compiler knows.

use super::flow::ValueId;
use super::naming::{Namer, Reached, Want};
use super::roles::{CallKind, Check, CheckKind, Guess, HelperKind};
use crate::asm;
use crate::listing::comment::{
    CallNote, CheckNote, ExactCastStep, Guessed, HandleKind, HandlerNote, Name, ObjectNote,
    ObservedNote, PInvokeStep, ProfileNote, PrologStep, Thrown, UnboxStep,
};
use crate::listing::{Comment, CommentKind, HELPER_PREFIX, Part, Runtime, Term};
use crate::target::{Isa, Symbol};

/// More than this on one instruction is more than anyone reads.
const MAX_COMMENTS: usize = 4;

/// Drops what is over the limit, the user's own aside. The most telling come first.
pub(super) fn limit(comments: &mut Vec<Comment>) {
    let mut count = 0;
    comments.retain(|comment| {
        count += usize::from(comment.kind() != CommentKind::User);
        count <= MAX_COMMENTS || comment.kind() == CommentKind::User
    });
}

pub(super) fn comments(namer: &Namer) -> Vec<Comment> {
    let at = namer.at;
    let roles = namer.study.roles;
    let mut comments: Vec<Comment> = Vec::new();
    let funclet = roles.funclet_of(at).map(|index| &roles.funclets[index]);
    if let Some((_, kind)) = funclet.filter(|(prolog, _)| prolog.start == at) {
        comments.push(HandlerNote::Funclet { kind: kind.clone(), protected: None }.into());
    }
    let is_jump = namer.study.code.asm(at).is_jump();
    comments
        .extend((is_jump && roles.calls.contains_key(&at)).then(|| ObservedNote::TailCall.into()));
    let own = symbol(namer)
        .or_else(|| roles.steps[at].clone())
        .or_else(|| homing(namer, *roles.homings.get(&at)?))
        .or_else(|| call(namer, *roles.calls.get(&at)?))
        .or_else(|| check(namer))
        .or_else(|| null_check(namer, *roles.null_checks.get(&at)?));
    let is_check = own.as_ref().is_some_and(|it| matches!(it, Comment::Check(_)));
    comments.extend(own);
    comments.extend(super::systems::note(namer.study.code, roles, at).map(Comment::from));
    comments.extend(access(namer).filter(|_| !is_check && roles.parts[at] == Part::Body));
    comments
}

/// A term as a comment names it, if it is more than a register.
fn named(term: Term) -> Option<Name> {
    (term.registers() == 0).then(|| term.to_string().into())
}

fn symbol(namer: &Namer) -> Option<Comment> {
    let code = namer.study.code;
    let types = namer.types()?;
    // The last part of an ARM64 constant has its value, but the first shows its comment.
    let parts = code.run_from(namer.at + 1).take_while(|&it| code.asm(it).is(&["movk"]));
    let (_, value) = code.step(parts.last().unwrap_or(namer.at)).set()?;
    let note = match namer
        .study
        .symbol_of(value)
        .filter(|_| code.values().maker(value) == Some(namer.at))?
    {
        Symbol::Type(ty) => {
            ObjectNote::Handle { kind: HandleKind::Type, name: types.name(ty).clone() }
        }
        Symbol::TypeObject(ty) => {
            ObjectNote::Handle { kind: HandleKind::TypeObject, name: types.name(ty).clone() }
        }
        Symbol::Static(field) => ObjectNote::Static { field: types.field_name(field).clone() },
        Symbol::String(def) => {
            let units = types.image(def.module).user_string(def.token).unwrap_or_default();
            ObjectNote::String { text: String::from_utf16_lossy(&units).into() }
        }
        _ => return None,
    };
    Some(note.into())
}

fn homing(namer: &Namer, value: ValueId) -> Option<Comment> {
    let step = namer.study.code.step(namer.at);
    let from =
        step.registers_read.iter().find(|it| !namer.study.code.is_frame_register(it.id))?.name;
    let to_frame = step.store().is_some();
    Some(match namer.operand(value, Want::Number).term {
        Term::Runtime(Runtime::GenericContext) if to_frame => {
            ObservedNote::StoreGenericContext.into()
        }
        term => PrologStep::HomeArgument { argument: named(term), from, to_frame }.into(),
    })
}

fn null_check(namer: &Namer, pointer: ValueId) -> Option<Comment> {
    Some(
        CheckNote::ExplicitNull { subject: named(namer.operand(pointer, Want::Number).term) }
            .into(),
    )
}

fn call(namer: &Namer, kind: CallKind) -> Option<Comment> {
    let code = namer.study.code;
    let at = namer.at;
    let name = code.method(at).map(|it| it.full.clone());
    let method = || name.clone().unwrap_or_else(|| "a method that is not named".into());
    let is_named_elsewhere = code.isa() == Isa::Arm64 && code.instructions[at].referent.is_none();
    let note = match kind {
        CallKind::Helper(kind) => return helper(namer, kind),
        CallKind::Finally => return Some(HandlerNote::CallFinally.into()),
        CallKind::Native => {
            let row = namer
                .study
                .callees
                .get(&at)
                .zip(namer.types())
                .and_then(|(&it, types)| types.pinvoke(it));
            let import = row.map(|row| (row.library.into(), row.entry_point.into()));
            return Some(PInvokeStep::Call { import }.into());
        }
        CallKind::Direct | CallKind::ThroughCell if is_named_elsewhere => {
            CallNote::CodeFor { method: name? }
        }
        CallKind::ThroughCell if code.asm(at).is_call() => name.and(Some(CallNote::Direct))?,
        CallKind::Virtual { slot, .. } => CallNote::Virtual { method: method(), slot },
        CallKind::Interface => CallNote::Interface { method: method() },
        CallKind::Delegate(_) => {
            CallNote::Delegate { method: name.unwrap_or_else(|| "Invoke".into()) }
        }
        CallKind::Direct | CallKind::ThroughCell | CallKind::Pointer => return None,
    };
    Some(note.into())
}

fn helper(namer: &Namer, kind: HelperKind) -> Option<Comment> {
    let code = namer.study.code;
    let class =
        code.argument(namer.at, 0).and_then(|it| namer.study.class_at(it)).zip(namer.types());
    let is_value = class.is_some_and(|(class, types)| types.is_value_type(class));
    let note = match (kind, class.map(|(class, types)| types.name(class).clone())) {
        (HelperKind::Throw, _) => return Some(HandlerNote::Throw.into()),
        (HelperKind::Rethrow, _) => return Some(HandlerNote::Rethrow.into()),
        (HelperKind::CountBlock, _) => return Some(ProfileNote::Count.into()),
        (HelperKind::Sample, _) => return Some(ProfileNote::Sample.into()),
        (HelperKind::Patchpoint, _) => {
            let offset = code.argument(namer.at, 1).and_then(|it| code.values().constant(it));
            return Some(ProfileNote::Patchpoint { il_offset: offset.map(|it| it as u32) }.into());
        }
        (HelperKind::Fail(thrown), _)
            if code.preceding(namer.at).all(|it| !code.asm(it).is_branch()) =>
        {
            return Some(CheckNote::ThrowBlock(thrown).into());
        }
        (HelperKind::ArrayStore, _) => ObjectNote::ArrayStore,
        (HelperKind::Barrier { is_checked }, _)
            if code.helper(namer.at) != Some("ASSIGN_BYREF") =>
        {
            ObjectNote::Barrier { checked: is_checked }
        }
        (HelperKind::NewObject | HelperKind::Box, Some(ty)) if is_value => ObjectNote::Box { ty },
        (HelperKind::NewObject, Some(class)) => ObjectNote::NewObject { class, bytes: None },
        (HelperKind::NewArray, Some(array)) => ObjectNote::NewArray { array },
        (HelperKind::Cast, Some(ty)) => ObjectNote::Cast { ty, throws: true },
        (HelperKind::TypeTest, Some(ty)) => ObjectNote::Cast { ty, throws: false },
        (HelperKind::Unbox, Some(ty)) => ObjectNote::Unbox { ty },
        _ => {
            return Some(
                CallNote::helper(&format!("{HELPER_PREFIX}{}", code.helper(namer.at)?)).into(),
            );
        }
    };
    Some(note.into())
}

/// For a check's branch, or the comparison before it.
fn check(namer: &Namer) -> Option<Comment> {
    let code = namer.study.code;
    let at = namer.at;
    let branch = code.last_of(code.blocks.holding(at));
    if let Some(clone) = namer
        .study
        .roles
        .clones
        .iter()
        .find(|it| it.tests.first() == Some(&code.blocks.holding(at)))
    {
        return (at == branch)
            .then(|| ProfileNote::CloneTest { for_class: clone.for_class }.into());
    }
    let check = namer.study.roles.checks.get(&branch)?;
    let thrown = match check.kind {
        CheckKind::Bounds { .. } => Some(Thrown::IndexOutOfRange),
        CheckKind::Arithmetic(thrown) => Some(thrown),
        _ => None,
    };
    let is_helper = check
        .failure
        .and_then(|it| code.first_call_in(it))
        .is_some_and(|it| code.helper(it).is_some());
    match thrown.filter(|_| at == branch && check.fails_if_taken && is_helper) {
        Some(thrown) => Some(CheckNote::JumpToThrow(thrown).into()),
        None if check.compare.unwrap_or(branch) == at => comparison(namer, check, code.asm(branch)),
        None => None,
    }
}

fn comparison(namer: &Namer, check: &Check, branch: &asm::Instruction) -> Option<Comment> {
    let test = namer.study.code.asm(namer.at);
    let guessed =
        |address| super::profile::guessed(namer.study.code, namer.study.il, namer.at, address);
    Some(match check.kind {
        CheckKind::Bounds { index, length } => {
            let [index, bounds] = namer.bounds(index, length)?;
            let is_length = !matches!(&bounds, Term::Member(_, name) if &**name == "Count");
            let array = bounds.measured().filter(|_| is_length).cloned().and_then(named);
            CheckNote::Bounds { index: named(index), array }.into()
        }
        CheckKind::Arithmetic(Thrown::DivideByZero) if test.is(&["cmp"]) => {
            CheckNote::DivisorZero.into()
        }
        CheckKind::Arithmetic(Thrown::Overflow) => checked_arithmetic(test, branch)?.into(),
        CheckKind::Arithmetic(_) => return None,
        CheckKind::StaticInit { .. } => ObservedNote::InitCheck.into(),
        CheckKind::Class { class, guess: Some(guess), .. } => {
            let known = namer.study.class_at(class).zip(namer.types());
            let known =
                known.map(|(it, types)| Guessed { name: types.name(it).clone(), share: None });
            ProfileNote::ClassGuard {
                class: guessed(class).or(known),
                is_for_cast: guess == Guess::Cast,
            }
            .into()
        }
        CheckKind::Class { class, guess: None, .. } => {
            let (types, ty) = namer
                .types()
                .zip(namer.study.class_at(class))
                .filter(|(types, ty)| types.is_exact(*ty))?;
            let call = check.failure.and_then(|it| namer.study.code.first_call_in(it));
            let throws = call.and_then(|it| namer.study.roles.helper(it)) == Some(HelperKind::Cast);
            if call.and_then(|it| namer.study.roles.helper(it)) == Some(HelperKind::Unbox) {
                return Some(
                    ObjectNote::UnboxInLine {
                        ty: types.name(ty).clone(),
                        step: UnboxStep::Compare,
                    }
                    .into(),
                );
            }
            ObjectNote::ExactCast {
                ty: types.name(ty).clone(),
                step: ExactCastStep::Compare { throws },
            }
            .into()
        }
        CheckKind::Delegate { method } => {
            ProfileNote::DelegateGuard { method: guessed(method) }.into()
        }
    })
}

fn checked_arithmetic(test: &asm::Instruction, branch: &asm::Instruction) -> Option<CheckNote> {
    let operation = match test.mnemonic.as_str() {
        "add" | "adds" => "addition",
        "sub" | "subs" => "subtraction",
        "imul" | "mul" => "multiplication",
        _ => return None,
    };
    let is_signed = branch.is(&["jo", "jno", "bvs"]) && !test.is(&["mul"]);
    let bytes = test.register(0).map(|it| it.bytes).or(test.memory().and_then(|it| it.bytes))?;
    let ty = match (bytes, is_signed) {
        (4, true) => "int",
        (4, false) => "uint",
        (8, true) => "long",
        (8, false) => "ulong",
        _ => return None,
    };
    Some(CheckNote::Overflow { operation, ty })
}

/// The field, length or element that the instruction reads or writes.
fn access(namer: &Namer) -> Option<Comment> {
    let code = namer.study.code;
    let types = namer.types()?;
    let access = code.step(namer.at).access().filter(|_| !code.asm(namer.at).is_call())?;
    let note = match namer.place(access.address, Some(code.values()[access.value].bytes))?.reached?
    {
        Reached::Field { field, offset, in_object } => ObjectNote::Field {
            field: types.field_name(field).clone(),
            offset: offset as i32,
            in_object,
        },
        Reached::Length { of_string } => ObjectNote::Length { of_string },
        Reached::Element(size) => ObjectNote::Element { size },
        Reached::Static(field) => ObjectNote::StaticData { field: types.field_name(field).clone() },
        Reached::Variable => return None,
    };
    Some(note.into())
}
