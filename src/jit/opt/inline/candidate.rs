//! What can be said about inlining a method before any call of it is looked at.

use std::cell::OnceCell;

use elsa::FrozenMap;
use rustc_hash::FxBuildHasher;

use super::signs::Signs;
use crate::il::intrinsics::{self, Placeholder};
use crate::il::{self, Body, Var};
use crate::jit::opt::first_that_applies;
use crate::metadata::CallingConvention;
use crate::metadata::flags::method_impl;
use crate::types::{MethodId, Storage, Types};

/// In bytes of IL: RyuJIT's `JitExtDefaultPolicyMaxIL`.
const MAX_INLINE_SIZE: usize = 128;

pub(super) struct Candidate {
    /// Or why the method is never inlined.
    pub inlinee: Result<Inlinee, &'static str>,
    /// In bytes of IL; zero for an intrinsic.
    pub size: usize,
}

pub(super) struct Inlinee {
    pub body: Body,
    pub returns: bool,
    pub calls_native_code: bool,
    pub blocks: u32,
    /// Its estimated size, and its signs at a call with no constant argument. Few callees need them.
    pub measures: OnceCell<(i32, Signs)>,
    /// Whether it runs from its first instruction to a `ret` with no branch.
    pub is_straight: bool,
    /// By argument: whether it is stored to, or has its address taken.
    pub changes_argument: Vec<bool>,
}

impl Inlinee {
    fn new(types: &Types, body: Body) -> Inlinee {
        let (mut returns, mut blocks, mut is_straight) = (false, 1, true);
        let mut changes_argument = vec![false; body.args.len()];
        for (id, instruction) in body.reachable() {
            is_straight &=
                instruction.op.targets().is_empty() && (id.0 == 0 || !instruction.starts_block);
            blocks += u32::from(id.0 > 0 && instruction.starts_block);
            match instruction.op {
                il::Op::Return => returns = true,
                il::Op::Store(Var::Arg(index)) | il::Op::AddressOf(Var::Arg(index)) => {
                    changes_argument[usize::from(index)] = true;
                }
                _ => {}
            }
        }
        is_straight &= returns;
        let calls_native_code = body.calls_native_code(types);
        Inlinee {
            body,
            returns,
            calls_native_code,
            blocks,
            measures: OnceCell::new(),
            is_straight,
            changes_argument,
        }
    }
}

pub(super) fn is_aggressive(types: &Types, method: MethodId) -> bool {
    types.method(method).impl_flags & method_impl::AGGRESSIVE_INLINING != 0
}

/// The methods that the inliner has looked at. Each is read once, however many others call it.
/// It goes by their ids, so it serves one [`Types`].
#[derive(Default)]
pub(crate) struct Candidates(FrozenMap<MethodId, Box<Candidate>, FxBuildHasher>);

impl Candidates {
    pub(super) fn of(&self, types: &Types, method: MethodId) -> &Candidate {
        if let Some(known) = self.0.get(&method) {
            return known;
        }
        let size = if il::is_synthetic(types, method) {
            Some(0)
        } else {
            il::raw_body(types, method).ok().map(|body| body.code.len())
        };
        let inlinee = inlinable_body(types, method, size).map(|it| Inlinee::new(types, it));
        self.0.insert(method, Box::new(Candidate { inlinee, size: size.unwrap_or(0) }))
    }
}

fn inlinable_body(types: &Types, id: MethodId, size: Option<usize>) -> Result<Body, &'static str> {
    let method = types.method(id);
    let has = |flag| method.impl_flags & flag != 0;
    match intrinsics::placeholder(types, id) {
        Some(Placeholder::Hardware) => {
            return Err("it is a hardware intrinsic, which only RyuJIT turns into an instruction");
        }
        Some(Placeholder::Runtime) => {
            return Err("it is an intrinsic that only .NET expands, and its IL is a placeholder");
        }
        Some(Placeholder::Reference) => {
            return Err("it is in a reference assembly, whose IL is a placeholder");
        }
        None => {}
    }
    let at_a_glance = [
        (method.is_unresolved(), "no loaded assembly defines it"),
        (size.is_none(), "it has no IL: the runtime or a native library supplies its code"),
        (
            &*method.name == "GetType" && method.owner == types.object(),
            "it is an intrinsic that RyuJIT leaves as a call",
        ),
        (has(method_impl::NO_INLINING), "it is marked NoInlining"),
        (has(method_impl::NO_OPTIMIZATION), "it is marked NoOptimization"),
        (has(method_impl::SYNCHRONIZED), "it is synchronized"),
        (has(method_impl::ASYNC), "it is a runtime-async method"),
        (
            size > Some(MAX_INLINE_SIZE) && !is_aggressive(types, id),
            "it has more than 128 bytes of IL",
        ),
        (
            types.signature(id).convention == CallingConvention::Vararg,
            "it takes variable arguments",
        ),
    ];
    first_that_applies(&at_a_glance).map_or(Ok(()), Err)?;
    let body =
        il::analyze(types, id).map_err(|_| "its IL is invalid, or needs a type that is missing")?;
    let contains = |test: fn(&il::Instruction) -> bool| body.reachable().any(|(_, it)| test(it));
    let loads_static_struct = |op: &il::Op| matches!(*op, il::Op::LoadStatic(it) if types.storage(types.field(it).ty) == Storage::Struct);
    let in_the_body = [
        (!body.regions.clauses.is_empty(), "it has exception handlers"),
        (body.uses_local_alloc(), "it uses localloc"),
        (
            contains(|it| it.prefixes.tail || matches!(it.op, il::Op::Jmp(_))),
            "it makes an explicit tail call",
        ),
        (body.has_unresolved_members(types), "it uses a member that no loaded assembly defines"),
        (
            contains(
                |it| matches!(&it.op, il::Op::CallIndirect(it) if it.convention.is_unmanaged()),
            ),
            "it calls native code through a pointer",
        ),
        (
            !is_aggressive(types, id)
                && body.reachable().any(|(_, it)| loads_static_struct(&it.op)),
            "it reads a static struct, which takes much code to reach",
        ),
    ];
    first_that_applies(&in_the_body).map_or(Ok(body), Err)
}
