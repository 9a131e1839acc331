//! What a method's code may hold the address of, and how to ask the driver for each.
//!
//! Which calls were inlined is known only once the driver is gone, so this covers every call that
//! might be. An answer is true whether or not the code uses it.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::job::qualified_name;
use super::protocol::Address;
use crate::il::{self, Body, Handle, Op};
use crate::metadata::flags::method_impl;
use crate::target::Symbol;
use crate::types::{MethodId, TypeId, Types};

/// RyuJIT inlines no more bytes of IL than this, unless the method asks for it.
const MAX_INLINE_SIZE: usize = 128;
/// How many possible inlinees are read, nearest first.
const MAX_INLINEES: usize = 128;

pub(super) fn of(types: &Types, body: &Body, has_inlinees: bool) -> Vec<(Symbol, Address)> {
    let mut search = Search {
        types,
        symbols: Vec::new(),
        seen_methods: FxHashSet::from_iter([body.method]),
        callees: VecDeque::new(),
    };
    search.read(body);
    let budget = if has_inlinees { MAX_INLINEES } else { 0 };
    for _ in 0..budget {
        let Some(callee) = search.next_inlinee() else { break };
        if let Ok(body) = il::analyze(types, callee) {
            search.read(&body);
        }
    }
    let mut seen = FxHashSet::default();
    let distinct = search.symbols.into_iter().filter(|&it| seen.insert(it));
    distinct.filter_map(|symbol| Some((symbol, address_of(types, symbol)?))).collect()
}

struct Search<'a> {
    types: &'a Types,
    symbols: Vec<Symbol>,
    seen_methods: FxHashSet<MethodId>,
    /// Those that are yet to be read.
    callees: VecDeque<MethodId>,
}

impl Search<'_> {
    fn next_inlinee(&mut self) -> Option<MethodId> {
        std::iter::from_fn(|| self.callees.pop_front()).find(|&it| may_be_inlined(self.types, it))
    }

    fn read(&mut self, body: &Body) {
        let types = self.types;
        for (_, instruction) in body.reachable() {
            match instruction.op {
                Op::String(literal) => self.symbols.push(Symbol::String(literal)),
                Op::Token(Handle::Type(ty)) => {
                    self.symbols.extend([Symbol::Type(ty), Symbol::TypeObject(ty)]);
                }
                Op::LoadStatic(field) | Op::StoreStatic(field) | Op::StaticAddress(field) => {
                    self.symbols.push(Symbol::Static(field));
                    self.add_class(types.field(field).owner);
                }
                Op::NewObject(constructor) => {
                    self.add_class(types.method(constructor).owner);
                    self.add_callee(constructor);
                }
                Op::Call(ref call) => self.add_callee(call.method),
                Op::NewArray(element) => self.symbols.push(Symbol::Type(types.vector_of(element))),
                // Arrays are covariant, so this tests the class of the array or of its elements.
                Op::ElementAddress(ty) if !types.is_value_type(ty) => {
                    self.symbols.extend([ty, types.vector_of(ty)].map(Symbol::Type));
                }
                Op::Box(ty)
                | Op::Unbox(ty)
                | Op::UnboxAny(ty)
                | Op::Cast(ty)
                | Op::IsInstance(ty) => {
                    self.symbols.push(Symbol::Type(ty));
                }
                _ => {}
            }
        }
    }

    fn add_class(&mut self, class: TypeId) {
        self.symbols.push(Symbol::Type(class));
        if self.types.static_constructor(class).is_some() {
            self.symbols.push(Symbol::InitFlag(class));
        }
    }

    fn add_callee(&mut self, callee: MethodId) {
        if !self.seen_methods.insert(callee) {
            return;
        }
        self.callees.push_back(callee);
        // The call may pass its class as the generic context, or check for its static constructor.
        let types = self.types;
        let class = types.method(callee).owner;
        if types.generic_context(callee).is_some_and(|it| it.is_hidden_argument())
            || !types.is_before_field_init(class) && types.static_constructor(class).is_some()
        {
            self.add_class(class);
        }
    }
}

fn may_be_inlined(types: &Types, callee: MethodId) -> bool {
    let has = |flag| types.method(callee).impl_flags & flag != 0;
    let Ok(body) = il::raw_body(types, callee) else { return false };
    !has(method_impl::NO_INLINING)
        && (has(method_impl::AGGRESSIVE_INLINING) || body.code.len() <= MAX_INLINE_SIZE)
}

fn address_of(types: &Types, symbol: Symbol) -> Option<Address> {
    Some(match symbol {
        Symbol::String(def) => Address::Literal(types.image(def.module).user_string(def.token)?),
        Symbol::Type(ty) => Address::MethodTable(qualified_name(types, ty)?),
        Symbol::TypeObject(ty) => Address::TypeObject(qualified_name(types, ty)?),
        Symbol::InitFlag(class) => Address::InitFlag(qualified_name(types, class)?),
        // Data in the image is no variable, and two such fields may share an address.
        Symbol::Static(field) if types.field_rva(field).is_none() => {
            let field = types.field(field);
            Address::Static { class: qualified_name(types, field.owner)?, name: field.name.clone() }
        }
        _ => return None,
    })
}
