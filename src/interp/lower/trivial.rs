//! Expanding, where they are called, the methods that only move values to and from fields of
//! `this`: most constructors and properties. Nothing in them can fail but a null `this`.

use super::memory::Memory;
use super::stack::Value;
use super::{Lowerer, Recording, is_users};
use crate::il::{self, Op, StackType, Var};
use crate::interp::code::stack_size;
use crate::interp::ir::Ir;
use crate::target::Symbol;
use crate::types::{FieldId, MethodId, Storage, TypeId, Types};

/// A longer body is not even analysed.
const MAX_IL_SIZE: usize = 64;
/// How many base constructors are looked through.
const MAX_DEPTH: u32 = 4;

enum Trivial {
    Getter(FieldId),
    /// Each field gets the parameter of this index.
    Stores(Vec<(FieldId, usize)>),
}

fn classify(types: &Types, method: MethodId, depth: u32) -> Option<Trivial> {
    const THIS: Op = Op::Load(Var::Arg(0));
    let (signature, owner) = (types.signature(method), types.method(method).owner);
    let may_initialize =
        types.static_constructor(owner).is_some() && !types.is_before_field_init(owner);
    if !signature.has_this
        || may_initialize
        || il::raw_body(types, method).ok()?.code.len() > MAX_IL_SIZE
    {
        return None;
    }
    let body = il::analyze(types, method).ok().filter(|body| body.regions.clauses.is_empty())?;
    let ops: Vec<_> =
        body.instructions.into_iter().map(|at| at.op).filter(|op| *op != Op::Nop).collect();
    let holds = |field: FieldId, ty: TypeId| {
        let field = types.field(field);
        field.def.is_some() && !field.is_static() && field.ty == ty
    };
    let (mut rest, mut stores) = (&ops[..], Vec::new());
    loop {
        rest = match *rest {
            [THIS, Op::LoadField(field), Op::Return]
                if ops.len() == 3 && holds(field, signature.result) =>
            {
                return Some(Trivial::Getter(field));
            }
            [Op::Return] => return Some(Trivial::Stores(stores)),
            [THIS, Op::Load(Var::Arg(index @ 1..)), Op::StoreField(field), ref rest @ ..]
                if holds(field, signature.params[usize::from(index) - 1]) =>
            {
                stores.push((field, usize::from(index) - 1));
                rest
            }
            [THIS, Op::Call(ref call), ref rest @ ..] if !call.is_virtual => {
                let inner = classify(types, call.method, depth.checked_sub(1)?)?;
                matches!(inner, Trivial::Stores(stores) if stores.is_empty()).then_some(rest)?
            }
            _ => return None,
        };
    }
}

impl Lowerer<'_> {
    fn trivial(&self, method: MethodId) -> Option<Trivial> {
        let makes_steps = self.recording != Recording::Off && is_users(self.types, method);
        let is_allowed = !makes_steps && self.instruction().prefixes.constrained.is_none();
        is_allowed.then(|| classify(self.types, method, MAX_DEPTH))?
    }

    /// Pops a method's parameters, which no store to memory will then change.
    fn pop_parameters(&mut self, method: MethodId) -> Vec<Value> {
        self.settle_exposed();
        self.stack.split_off(self.stack.len() - self.types.signature(method).params.len())
    }

    fn store_fields(&mut self, this: Memory, stores: &[(FieldId, usize)], parameters: &[Value]) {
        for &(field, parameter) in stores {
            self.last_result = None;
            self.store(
                this.plus(self.types.field_offset(field)),
                self.types.field(field).ty,
                parameters[parameter],
            );
        }
    }

    /// For a call that needs no dispatch.
    pub(super) fn expand_trivial_call(&mut self, method: MethodId, checks_null: bool) -> bool {
        match self.trivial(method) {
            Some(Trivial::Getter(field)) => {
                self.pop_parameters(method);
                self.load_through(self.types.field_offset(field), self.types.field(field).ty);
            }
            Some(Trivial::Stores(stores)) if !(checks_null && stores.is_empty()) => {
                let (parameters, this) = (self.pop_parameters(method), self.pop());
                let this = self.memory_at(this, 0);
                self.store_fields(this, &stores, &parameters);
            }
            _ => return false,
        }
        true
    }

    /// Builds the object or the struct above the arguments, and moves it down.
    pub(super) fn expand_trivial_constructor(&mut self, constructor: MethodId) -> bool {
        let (types, owner) = (self.types, self.types.method(constructor).owner);
        let is_expandable = matches!(types.storage(owner), Storage::Ref | Storage::Struct);
        let Some(Trivial::Stores(stores)) = self.trivial(constructor).filter(|_| is_expandable)
        else {
            return false;
        };
        let built = Value::at_home(StackType::of(types, owner), self.top());
        let (parameters, size) = (self.pop_parameters(constructor), stack_size(types, built.ty));
        self.reserve(built.home + size);
        let this = if built.ty.is_struct() {
            if !self.cover(owner, &stores) {
                self.emit(Ir::zero_vt, &[built.home, size]);
            }
            Memory::Frame(built.home)
        } else {
            self.emit_linked(Ir::newobj, &[built.home], Symbol::Type(owner));
            Memory::Pointer(built.home, 0)
        };
        self.store_fields(this, &stores, &parameters);
        if !stores.is_empty() {
            self.last_result = None;
        }
        self.copy_to(self.top(), built);
        self.push_result();
        true
    }

    /// Whether the stores, in their order, write every byte of a struct.
    fn cover(&self, owner: TypeId, stores: &[(FieldId, usize)]) -> bool {
        let extend = |end, &(field, _): &(FieldId, usize)| {
            (self.types.field_offset(field) == end)
                .then(|| end + self.types.size_of(self.types.field(field).ty))
        };
        stores.iter().try_fold(0, extend) == Some(self.types.size_of(owner))
    }
}
