//! Calls: helpers and what they are given, and each load of a dispatch.

use super::{Meaning, Roles};
use crate::asm::Anchor;
use crate::explain::code::Code;
use crate::explain::flow::{Kind, ValueId};
use crate::listing::comment::{CallNote, Name, ObjectNote, ObservedNote, Thrown};
use crate::listing::{Belonging, Runtime, Stage};
use crate::target::Isa;
use crate::target::object::{SLOTS_PER_CHUNK, vtable_offsets};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::explain) enum CallKind {
    Direct,
    /// To a known method, through a cell that the runtime can retarget.
    ThroughCell,
    Virtual {
        receiver: ValueId,
        slot: Option<u32>,
    },
    Interface,
    Delegate(ValueId),
    /// To an address that the code worked out.
    Pointer,
    Native,
    Finally,
    Helper(HelperKind),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::explain) enum HelperKind {
    NewObject,
    NewArray,
    Box,
    Cast,
    TypeTest,
    Unbox,
    Barrier {
        is_checked: bool,
    },
    /// Of a struct's references, or of all its bytes.
    Copy,
    Zero,
    Fill,
    ArrayStore,
    ElementAddress,
    Statics {
        is_per_thread: bool,
        runs_constructor: bool,
    },
    GenericLookup,
    StringLiteral,
    TypeObject,
    Throw,
    Rethrow,
    Fail(Thrown),
    CountBlock,
    /// Of a class, a delegate or a value.
    Sample,
    Patchpoint,
    Other,
}

impl HelperKind {
    /// `name` is without `CORINFO_HELP_`.
    fn of(name: &str) -> HelperKind {
        let starts = |prefix| name.starts_with(prefix);
        match name {
            "BOX" | "BOX_NULLABLE" => Self::Box,
            "UNBOX" | "UNBOX_TYPETEST" => Self::Unbox,
            "ASSIGN_REF" => Self::Barrier { is_checked: false },
            "CHECKED_ASSIGN_REF" | "ASSIGN_BYREF" => Self::Barrier { is_checked: true },
            "BULK_WRITEBARRIER" | "MEMCPY" => Self::Copy,
            "MEMZERO" => Self::Zero,
            "MEMSET" => Self::Fill,
            "ARRADDR_ST" => Self::ArrayStore,
            "LDELEMA_REF" => Self::ElementAddress,
            "THROW" | "THROWEXACT" => Self::Throw,
            "RETHROW" => Self::Rethrow,
            "RNGCHKFAIL" => Self::Fail(Thrown::IndexOutOfRange),
            "OVERFLOW" => Self::Fail(Thrown::Overflow),
            "THROWDIVZERO" => Self::Fail(Thrown::DivideByZero),
            "TYPEHANDLE_TO_RUNTIMETYPE" => Self::TypeObject,
            "PATCHPOINT" => Self::Patchpoint,
            "ISINSTANCEOF_EXCEPTION" => Self::Other,
            _ if starts("NEWARR_1") => Self::NewArray,
            _ if starts("NEWSFAST") || starts("NEWFAST") => Self::NewObject,
            _ if starts("CHKCAST") => Self::Cast,
            _ if starts("ISINSTANCEOF") => Self::TypeTest,
            _ if starts("RUNTIMEHANDLE_") => Self::GenericLookup,
            _ if starts("STRCNS") => Self::StringLiteral,
            _ if starts("COUNTPROFILE") => Self::CountBlock,
            _ if name.contains("PROFILE") => Self::Sample,
            _ if name.contains("STATIC_BASE") || starts("CLASSINIT") || name == "INITCLASS" => {
                let is_per_thread = name.contains("THREAD");
                Self::Statics { is_per_thread, runs_constructor: !name.contains("NOCTOR") }
            }
            _ => Self::Other,
        }
    }

    pub fn gives_pointer(self) -> bool {
        use HelperKind::*;
        matches!(
            self,
            NewObject
                | NewArray
                | Box
                | Cast
                | TypeTest
                | ElementAddress
                | GenericLookup
                | StringLiteral
                | TypeObject
        )
    }

    /// What its first argument is the MethodTable of, if it is one.
    fn type_argument(self) -> Option<&'static str> {
        Some(match self {
            Self::NewArray => "the array to allocate",
            Self::NewObject => "the object to allocate",
            Self::Cast => "the type to cast to",
            Self::TypeTest => "the type to test for",
            Self::Box => "the value to box",
            Self::Unbox => "the value to unbox",
            _ => return None,
        })
    }
}

impl Roles {
    pub fn helper(&self, at: usize) -> Option<HelperKind> {
        match self.calls.get(&at)? {
            CallKind::Helper(kind) => Some(*kind),
            _ => None,
        }
    }
}

pub(super) fn recognise(code: &Code, roles: &mut Roles) {
    for at in code.all() {
        // A jump is a call if it ends an epilog.
        let known = roles.calls.get(&at).copied();
        let kind = match code.helper(at) {
            _ if !code.asm(at).is_call() && known.is_none() => continue,
            _ if known == Some(CallKind::Native) => {
                name_cell(code, at, roles);
                continue;
            }
            _ if code.asm(at).label().is_some() => CallKind::Finally,
            Some(name) => {
                name_cell(code, at, roles);
                recognise_helper(code, at, HelperKind::of(name), roles)
            }
            None => recognise_dispatch(code, at, roles),
        };
        roles.calls.insert(at, kind);
    }
    recognise_slow_paths(code, roles);
}

fn recognise_helper(code: &Code, at: usize, kind: HelperKind, roles: &mut Roles) -> CallKind {
    let constant =
        |position| code.argument(at, position).filter(|&it| code.values().constant(it).is_some());
    let first_register = code.platform.integer_arguments().first();
    if let Some((table, purpose)) = constant(0).zip(kind.type_argument()) {
        roles.mean(code, table, Meaning::Thing(Runtime::MethodTable(None)));
        let setter = first_register.and_then(|&register| code.setter(at, register));
        if let Some(setter) = setter.filter(|&it| code.values().maker(table) == Some(it)) {
            roles.step(setter, ObservedNote::TypeHandle { purpose });
        }
    }
    match kind {
        HelperKind::Barrier { .. } if code.helper(at) != Some("ASSIGN_BYREF") => {
            let registers = code.platform.barrier_arguments().into_iter().flatten();
            for (register, note) in
                registers.zip([ObjectNote::BarrierSlot, ObjectNote::BarrierValue])
            {
                code.setter(at, register).into_iter().for_each(|it| roles.step(it, note.clone()));
            }
        }
        HelperKind::CountBlock | HelperKind::Sample => {
            let record = constant(usize::from(kind == HelperKind::Sample));
            record
                .into_iter()
                .for_each(|it| roles.mean(code, it, Meaning::Thing(Runtime::ProfileCounter)));
        }
        HelperKind::Patchpoint => {
            let counter = code.argument(at, 0).and_then(|it| code.values().slot(it));
            roles.slot_names.extend(counter.map(|slot| (slot, Runtime::PatchpointCounter)));
        }
        HelperKind::Statics { is_per_thread: false, .. } if !code.is_at(Stage::MinOpts) => {
            constant(0)
                .into_iter()
                .for_each(|it| roles.mean(code, it, Meaning::Thing(Runtime::StaticsOwner)));
        }
        _ => {}
    }
    CallKind::Helper(kind)
}

fn short_name(code: &Code, at: usize) -> Option<Name> {
    code.method(at).map(|it| it.name.clone()).or(code.helper(at).map(Name::from))
}

/// Where a call's target is a constant, or is loaded from one, says so of both.
fn name_cell(code: &Code, at: usize, roles: &mut Roles) -> bool {
    let values = code.values();
    let Some(target) = code.step(at).target() else { return false };
    let cell = values
        .loaded_from(target)
        .filter(|&(cell, offset)| offset == 0 && values.constant(cell).is_some());
    if let Some((cell, _)) = cell {
        roles.mean(code, cell, Meaning::Thing(Runtime::Cell(short_name(code, at))));
    }
    if cell.is_some() || values.constant(target).is_some() {
        roles.mean(code, target, Meaning::Thing(Runtime::EntryPoint(short_name(code, at))));
    }
    cell.is_some()
}

fn recognise_dispatch(code: &Code, at: usize, roles: &mut Roles) -> CallKind {
    let values = code.values();
    let method = code.method(at);
    let full_name = || method.map_or("a method".into(), |it| it.full.clone());
    let is_named_cell =
        code.asm(at).memory().is_some_and(|it| matches!(it.anchor, Anchor::Cell(_)));
    let Some(target) = code.step(at).target().filter(|_| !is_named_cell) else {
        return if is_named_cell { CallKind::ThroughCell } else { CallKind::Direct };
    };
    // On ARM64 a load of its own fetches the target.
    let load = values.maker(target).filter(|&it| it != at);
    let may_have_this = method.is_none_or(|it| it.has_this);
    if let Some((base, offset)) = values.loaded_from(target) {
        if let Some((table, chunk_offset, receiver)) = chunk_of(code, base)
            && (0..i64::from(SLOTS_PER_CHUNK) * code.word()).contains(&offset)
            && (method.is_some_and(|it| it.has_this)
                || code.argument(at, 0).map(|it| values.origin(it)) == Some(receiver))
        {
            let first_chunk = i64::from(vtable_offsets(0).0);
            let is_usual = code.listing.traits.is_for_release_runtime && code.word() == 8;
            let slot = is_usual.then(|| (chunk_offset - first_chunk + offset / 8) as u32);
            values
                .maker(table)
                .into_iter()
                .for_each(|it| roles.step(it, CallNote::LoadMethodTable));
            match (values.maker(base), slot) {
                (Some(it), Some(slot)) => roles.step(it, CallNote::LoadChunk { slot }),
                (Some(it), None) => roles.step(it, ObservedNote::LoadChunk),
                _ => {}
            }
            if let Some((load, slot)) = load.zip(slot) {
                roles.step(load, CallNote::LoadSlot { method: full_name(), slot });
            }
            roles.mean(code, table, Meaning::Of(Belonging::MethodTable, receiver));
            roles.mean(code, base, Meaning::Of(Belonging::VtableChunk, receiver));
            roles.mean(code, target, Meaning::Of(Belonging::Override, receiver));
            return CallKind::Virtual { receiver, slot };
        }
        if offset == 0 && may_have_this && is_dispatch_cell(code, at, base) {
            let setter = code.platform.interface_cell().and_then(|it| code.setter(at, it));
            setter
                .into_iter()
                .for_each(|it| roles.step(it, CallNote::InterfaceCell { method: full_name() }));
            if values.constant(base).is_some() {
                roles.mean(code, base, Meaning::Thing(Runtime::DispatchCell(short_name(code, at))));
            }
            roles.mean(code, target, Meaning::Thing(Runtime::DispatchStub));
            return CallKind::Interface;
        }
        let receiver =
            code.argument(at, 0).filter(|&it| values.loaded_from(it) == Some((base, code.word())));
        if offset == 3 * code.word()
            && method.map_or(receiver.is_some(), |it| &*it.name == "Invoke")
        {
            if let Some(receiver) = receiver {
                values
                    .maker(receiver)
                    .into_iter()
                    .for_each(|it| roles.step(it, CallNote::DelegateTarget));
                roles.mean(code, receiver, Meaning::Field(base, "_target"));
            }
            load.into_iter().for_each(|it| roles.step(it, CallNote::DelegateMethod));
            roles.mean(code, target, Meaning::Field(base, "_methodPtr"));
            return CallKind::Delegate(base);
        }
    }
    if name_cell(code, at, roles) {
        let load = load.filter(|_| method.is_some());
        load.into_iter().for_each(|it| roles.step(it, CallNote::LoadCell { method: full_name() }));
        return CallKind::ThroughCell;
    }
    let is_known = values.constant(target).is_some() || method.is_some() || is_hidden(code, target);
    if is_known { CallKind::Direct } else { CallKind::Pointer }
}

/// Whether it is, or is loaded from, an address that the listing leaves out.
fn is_hidden(code: &Code, value: ValueId) -> bool {
    let values = code.values();
    let address = values.loaded_from(value).map_or(value, |(base, _)| base);
    let Some((op, operands)) = values.operation(address) else { return false };
    op == crate::asm::Op::Unknown || operands.iter().any(|&it| is_hidden(code, it))
}

/// Precompiled code makes every call through this register, so there it proves nothing. It is told
/// by its header, or by the relocations that it has for addresses.
fn is_dispatch_cell(code: &Code, call: usize, cell: ValueId) -> bool {
    let passed = code.platform.interface_cell().map(|register| code.flow.origin(call, register));
    passed == Some(cell) && !code.listing.traits.is_precompiled && !is_hidden(code, cell)
}

/// If a value was loaded from well inside what the first word of an object points at: that word,
/// the offset, and the object.
fn chunk_of(code: &Code, chunk: ValueId) -> Option<(ValueId, i64, ValueId)> {
    let values = code.values();
    let lowest = if code.isa() == Isa::X86 { 0x28 } else { vtable_offsets(0).0.into() };
    let (table, offset) = values.loaded_from(chunk).filter(|&(_, offset)| offset >= lowest)?;
    let (object, _) = values
        .loaded_from(table)
        .filter(|&(it, offset)| offset == 0 && values.slot(it).is_none())?;
    let is_reference = code.asm(values.maker(chunk)?).memory().is_some_and(|it| it.holds_reference);
    (!is_reference).then_some((table, offset, object))
}

/// Casts, statics and generic look-ups try a quick way first, and call their helper only if that
/// fails. Where the ways meet, the value is the helper's.
fn recognise_slow_paths(code: &Code, roles: &mut Roles) {
    let values = code.values();
    for join in values.ids().filter(|&it| values.inputs(it).len() > 1) {
        let inputs = || values.inputs(join).iter().map(|&(_, input)| values.origin(input));
        let is_result =
            |&it: &ValueId| values[it].kind == Kind::Result(code.platform.integer_results()[0]);
        let mut results = inputs().filter(is_result).filter_map(|it| values.maker(it));
        let Some((call, kind)) = results.find_map(|call| Some((call, roles.helper(call)?))) else {
            continue;
        };
        let others = || inputs().filter(|&it| values.maker(it) != Some(call));
        let object = code.argument(call, 1).map(|it| values.origin(it));
        let is_same = match kind {
            HelperKind::Cast | HelperKind::TypeTest => {
                let is_object = |it| Some(it) == object;
                let is_tested = super::checks::is_reached_by_test_of(code, call, object);
                is_tested && others().all(|it| is_object(it) || values.constant(it) == Some(0))
            }
            HelperKind::GenericLookup => others().all(|it| values.loaded_from(it).is_some()),
            HelperKind::Statics { is_per_thread, .. } => is_per_thread,
            _ => false,
        };
        if is_same && code.blocks[code.blocks.holding(call)].span.len() <= 12 {
            roles.mean(code, join, Meaning::ResultOf(call));
        }
    }
}
