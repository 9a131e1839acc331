//! What can be said about inlining a method before any call of it is looked at.

use crate::il::{self, Body};
use crate::metadata::CallingConvention;
use crate::metadata::flags::method_impl;
use crate::types::{MethodId, Types};

/// In bytes of IL, as in RyuJIT.
const MAX_INLINE_SIZE: usize = 100;

pub(super) struct Candidate {
    /// The analysed body, or why the method is never inlined.
    pub body: Result<Body, &'static str>,
    /// In bytes of IL; zero for an intrinsic.
    pub size: usize,
    pub returns: bool,
}

pub(super) fn first_that_applies(reasons: &[(bool, &'static str)]) -> Option<&'static str> {
    reasons.iter().find_map(|&(applies, reason)| applies.then_some(reason))
}

pub(super) fn is_aggressive(types: &Types, method: MethodId) -> bool {
    types.method(method).impl_flags & method_impl::AGGRESSIVE_INLINING != 0
}

impl Candidate {
    /// Worked out once for each method, however many others call it.
    pub fn of(types: &Types, method: MethodId) -> &Candidate {
        let memo = types.method(method).inliner_memo.get_or_init(|| {
            let size = match il::is_synthetic(types, method) {
                true => Some(0),
                false => il::raw_body(types, method).ok().map(|body| body.code.len()),
            };
            let body = inlinable_body(types, method, size);
            let returns =
                body.iter().flat_map(Body::reachable).any(|(_, it)| it.op == il::Op::Return);
            Box::new(Candidate { body, size: size.unwrap_or(0), returns })
        });
        memo.downcast_ref().expect("only the inliner fills this memo")
    }
}

fn inlinable_body(types: &Types, id: MethodId, size: Option<usize>) -> Result<Body, &'static str> {
    let method = types.method(id);
    let has = |flag| method.impl_flags & flag != 0;
    let at_a_glance = [
        (method.is_unresolved(), "no loaded assembly defines it"),
        (size.is_none(), "it has no IL: the runtime or a native library supplies its code"),
        (types.is_system(method.owner, "Console"), "input and output cost far more than a call"),
        (has(method_impl::NO_INLINING), "it is marked NoInlining"),
        (has(method_impl::NO_OPTIMIZATION), "it is marked NoOptimization"),
        (has(method_impl::SYNCHRONIZED), "it is synchronized"),
        (
            size > Some(MAX_INLINE_SIZE) && !is_aggressive(types, id),
            "it has more than 100 bytes of IL",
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
    let in_the_body = [
        (!body.regions.clauses.is_empty(), "it has exception handlers"),
        (contains(|it| it.op == il::Op::LocalAlloc), "it uses localloc"),
        (
            contains(|it| it.prefixes.tail || matches!(it.op, il::Op::Jmp(_))),
            "it makes an explicit tail call",
        ),
        (body.locals.iter().any(|local| local.pinned), "it pins an object"),
        (body.has_unresolved_members(types), "it uses a member that no loaded assembly defines"),
        (
            body.calls_native_code(types),
            "it calls native code, and every caller would pay for that frame",
        ),
    ];
    first_that_applies(&in_the_body).map_or(Ok(body), Err)
}
