//! What the addresses in the code stand for.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::explain::code::Code;
use crate::explain::flow::{Kind, ValueId};
use crate::explain::only;
use crate::explain::roles::{CallKind, HelperKind, Meaning, Roles};
use crate::explain::source::{Il, StatementId};
use crate::il::Op;
use crate::listing::{Compiler, Part};
use crate::target::Symbol;
use crate::types::FieldId;

/// A fixed address, or an offset from what a helper gave.
type Address = (Option<ValueId>, i64);

#[derive(Default)]
pub(super) struct Statics {
    /// By address.
    symbols: Vec<(u64, Symbol)>,
    /// `None` where two statements disagree.
    inferred: FxHashMap<Address, Option<FieldId>>,
    /// The calls of the system's function that finds a thread's storage.
    thread_calls: FxHashSet<usize>,
}

impl Statics {
    pub fn of(code: &Code, roles: &Roles, il: Option<&Il>) -> Statics {
        let mut statics = Statics { symbols: code.listing.symbols.clone(), ..Statics::default() };
        statics.symbols.sort_by_key(|&(address, _)| address);
        if let Some(il) = il.filter(|_| code.listing.compiler == Compiler::RyuJit) {
            statics.thread_calls = roles
                .calls
                .keys()
                .copied()
                .filter(|&at| is_thread_call(code, roles, il, at))
                .collect();
            statics.infer(code, roles, il);
        }
        statics
    }

    pub fn symbol_at(&self, address: u64) -> Option<Symbol> {
        self.symbol_below(address).filter(|&(_, distance)| distance == 0).map(|(symbol, _)| symbol)
    }

    /// The nearest symbol that is not above an address, and how far below it is.
    pub fn symbol_below(&self, address: u64) -> Option<(Symbol, u64)> {
        let count = self.symbols.partition_point(|&(it, _)| it <= address);
        self.symbols[..count].last().map(|&(start, symbol)| (symbol, address - start))
    }

    pub fn finds_thread_storage(&self, call: usize) -> bool {
        self.thread_calls.contains(&call)
    }

    pub fn inferred_at(&self, base: Option<ValueId>, offset: i64) -> Option<FieldId> {
        *self.inferred.get(&(base, offset))?
    }

    /// Where the runtime does not give a static's address, it goes by the statement: one static
    /// field, nothing else that could reach a fixed address, and one such address of that size.
    fn infer(&mut self, code: &Code, roles: &Roles, il: &Il) {
        let values = code.values();
        let mut accesses = FxHashMap::<StatementId, FxHashSet<(Address, u8)>>::default();
        for at in code.all().filter(|&at| {
            roles.parts[at] == Part::Body && !roles.calls.contains_key(&at)
                || code.step(at).store().is_some()
        }) {
            let it = &code.instructions[at];
            let Some(statement) =
                it.il_offset.filter(|_| it.inlinee.is_none()).and_then(|it| il.statement_at(it))
            else {
                continue;
            };
            let step = code.step(at);
            for access in step.loads.iter().copied().chain(step.stores()) {
                let is_runtimes =
                    roles.meanings.contains_key(&access.value) || roles.places.contains_key(&at);
                if let Some(address) =
                    self.address_of(code, roles, access.address).filter(|_| !is_runtimes)
                {
                    accesses
                        .entry(statement)
                        .or_default()
                        .insert((address, values[access.value].bytes));
                }
            }
        }
        for (statement, mut accesses) in accesses {
            let Some(field) = only_static(il, statement) else { continue };
            // The quick way to a thread's statics reads the runtime's tables in the thread's storage.
            let is_after_quick_way = |&((base, _), _): &(Address, u8)| {
                base.is_some_and(|it| joins_thread_statics(code, roles, it))
            };
            if accesses.iter().any(is_after_quick_way) {
                accesses.retain(is_after_quick_way);
            }
            let size = il.types.size_of(il.types.field(field).ty);
            if let Some((address, bytes)) = only(accesses.into_iter())
                && u32::from(bytes) == size
            {
                let known = self.inferred.entry(address).or_insert(Some(field));
                *known = known.filter(|&it| it == field);
            }
        }
    }

    fn address_of(&self, code: &Code, roles: &Roles, address: ValueId) -> Option<Address> {
        let (base, offset) = code.values().fully_displaced(address);
        if let Some(fixed) = code.values().constant(base) {
            return Some((None, offset.wrapping_add_unsigned(fixed)));
        }
        let gives_statics = |call| {
            matches!(roles.helper(call), Some(HelperKind::Statics { .. }))
                || self.finds_thread_storage(call)
        };
        (giver(code, roles, base).is_some_and(gives_statics)
            || joins_thread_statics(code, roles, base))
        .then_some((Some(base), offset))
    }
}

/// The instruction that made a value, or the call that returned it.
fn giver(code: &Code, roles: &Roles, value: ValueId) -> Option<usize> {
    match roles.meanings.get(&value) {
        Some(Meaning::ResultOf(call)) => Some(*call),
        _ => code.values().maker(value),
    }
}

/// Whether a value is a thread's statics, found by the quick way or else by the helper.
fn joins_thread_statics(code: &Code, roles: &Roles, value: ValueId) -> bool {
    let values = code.values();
    let is_from_helper = |&(_, input): &(_, ValueId)| {
        let helper = giver(code, roles, values.origin(input)).and_then(|call| roles.helper(call));
        matches!(helper, Some(HelperKind::Statics { is_per_thread: true, .. }))
    };
    matches!(values[value].kind, Kind::Join(_))
        && matches!(values.inputs(value), [one, other] if is_from_helper(one) != is_from_helper(other))
}

/// On Linux RyuJIT calls `__tls_get_addr` by its address. It is the one call without a name in a
/// statement that has a thread static and makes no native call.
fn is_thread_call(code: &Code, roles: &Roles, il: &Il, at: usize) -> bool {
    let is_fixed =
        |value: Option<ValueId>| value.is_some_and(|it| code.values().constant(it).is_some());
    let is_bare = roles.calls[&at] == CallKind::Direct && code.step(at).callee.is_none();
    let is_per_thread = |field| il.types.is_thread_static(field);
    let has_thread_static = |statement| {
        il.instructions_of(statement).filter_map(|it| il.op(it).field()).any(is_per_thread)
    };
    is_bare
        && is_fixed(code.step(at).target())
        && is_fixed(code.argument(at, 0))
        && code.instructions[at]
            .il_offset
            .and_then(|it| il.statement_at(it))
            .is_some_and(has_thread_static)
        && !il.body.calls_native_code(il.types)
}

fn only_static(il: &Il, statement: StatementId) -> Option<FieldId> {
    let mut found = None;
    for id in il.instructions_of(statement) {
        match *il.op(id) {
            Op::LoadStatic(field) | Op::StoreStatic(field)
                if *found.get_or_insert(field) == field => {}
            Op::LoadStatic(_)
            | Op::StoreStatic(_)
            | Op::StaticAddress(_)
            | Op::LoadIndirect(_)
            | Op::StoreIndirect(_)
            | Op::String(_)
            | Op::Token(_)
            | Op::Int64(_) => return None,
            ref op if op.method().is_some() => return None,
            _ => {}
        }
    }
    // RyuJIT may fold a read-only field to its object's address, and read from that instead.
    found.filter(|&it| il.types.field(it).flags & crate::metadata::flags::field::INIT_ONLY == 0)
}
