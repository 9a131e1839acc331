//! Whether one call is inlined: first what forbids it or demands it, and then what it is worth.

use super::Inliner;
use super::candidate::{Inlinee, is_aggressive};
use super::worth::{self, Estimate, Frequency, Site};
use crate::il::RegionKind;
use crate::jit::ir::{BlockId, Graph, Op, Ty};
use crate::jit::opt::first_that_applies;
use crate::listing::NodeId;
use crate::listing::comment::Name;
use crate::types::MethodId;

/// In bytes of IL. On the way to a throw it is half as many.
const ALWAYS_INLINE_SIZE: usize = 16;
/// A callee as small as this may overdraw the budget.
const NEGLIGIBLE_SIZE: usize = 12;
const MAX_DEPTH: usize = 20;

pub(super) enum Decision<'a> {
    Inline(&'a Inlinee, Reason),
    Call(Reason),
    NeverReturns,
}

pub(super) enum Reason {
    Rule(&'static str),
    Estimate(Estimate),
}

impl Reason {
    /// Completes "because ...".
    pub fn words(&self) -> Name {
        match self {
            Reason::Rule(words) => (*words).into(),
            Reason::Estimate(estimate) => estimate.to_string().into(),
        }
    }
}

/// How much more may be inlined into a method.
pub(super) struct Budget {
    /// In RyuJIT's measure of the time that compiling takes.
    time: usize,
    /// Bounds even what is marked to be inlined, which could otherwise grow without end.
    nodes: usize,
}

impl Budget {
    pub fn of(graph: &Graph) -> Budget {
        let time = 60 + 3 * graph.body.code_size as usize;
        Budget { time: 21 * time, nodes: 4000 + 5 * graph.nodes.len() }
    }

    fn time_for(size: usize) -> usize {
        (2 * size).saturating_sub(14)
    }
}

impl<'a> Inliner<'_, 'a> {
    pub(super) fn decide(&mut self, call: NodeId, id: MethodId, block: BlockId) -> Decision<'a> {
        let (graph, types) = (&*self.graph, self.graph.types);
        let refuse = |rule| Decision::Call(Reason::Rule(rule));
        let candidate = self.candidates.of(types, id);
        let (size, inlinee) = match &candidate.inlinee {
            Ok(inlinee) => (candidate.size, inlinee),
            Err(rule) => return refuse(rule),
        };
        let is_marked = is_aggressive(types, id);
        let is_free = size <= NEGLIGIBLE_SIZE
            || is_marked && self.ancestors[1..].iter().all(|&it| is_aggressive(types, it));
        let time = if is_free { 0 } else { Budget::time_for(size) };
        let is_over_budget =
            time > self.budget.time || graph.nodes.len() + size > self.budget.nodes;
        let arguments = graph[call].operands.len();
        let regions = &graph.body.regions;
        let is_in_catch = regions
            .outward(graph[block].region)
            .any(|it| it.kind != RegionKind::Try && regions[it.clause].kind.catches());
        let pins = inlinee.body.locals.iter().any(|it| it.pinned);
        let against_it = [
            (
                is_in_catch && size > 0 && !is_marked,
                "the call is in a catch or a filter, which seldom runs",
            ),
            (
                inlinee.calls_native_code && graph.calls.iter().any(|it| it.tail.is_some()),
                "it calls native code, whose frame would be in the way of this method's tail call",
            ),
            (
                pins && graph.is_protected(block),
                "it pins an object, which a throw here would leave pinned",
            ),
            // As in RyuJIT, the method being compiled may be inlined into itself once.
            (self.ancestors[1..].contains(&id), "it is recursive"),
            (self.ancestors.len() > MAX_DEPTH, "inlining is already 20 calls deep here"),
            (inlinee.body.args.len() != arguments, "the call does not match its signature"),
        ];
        if let Some(rule) = first_that_applies(&against_it) {
            return refuse(rule);
        }
        if !inlinee.returns {
            return Decision::NeverReturns;
        }
        if is_over_budget {
            return refuse("inlining has made this method large enough");
        }

        let is_cold = graph[block].weight == 0.0;
        let always = if is_cold { ALWAYS_INLINE_SIZE / 2 } else { ALWAYS_INLINE_SIZE };
        let for_it = [
            (size == 0, "it is an intrinsic"),
            (is_marked, "it is marked AggressiveInlining"),
            (size <= always, "its IL is no larger than a call"),
        ];
        let reason = match first_that_applies(&for_it) {
            Some(rule) => Reason::Rule(rule),
            None if is_cold => {
                return refuse("this path ends in a throw, so its speed does not matter");
            }
            None => match worth::estimate(types, inlinee, &self.site(call, inlinee, block)) {
                Ok(estimate) if estimate.pays() => Reason::Estimate(estimate),
                Ok(estimate) => return Decision::Call(Reason::Estimate(estimate)),
                Err(rule) => return refuse(rule),
            },
        };
        self.budget.time -= time;
        Decision::Inline(inlinee, reason)
    }

    fn site(&mut self, call: NodeId, inlinee: &Inlinee, block: BlockId) -> Site {
        let (graph, types) = (&*self.graph, self.graph.types);
        let root = graph.method();
        let frequency = if graph[block].weight > 1.0 {
            Frequency::InLoop
        } else if &*types.method(root).name == ".cctor" {
            Frequency::Rare
        } else {
            Frequency::Plain
        };
        let mut site = Site {
            frequency,
            invariants: 0,
            passes_constant: false,
            passes_box: false,
            passes_exact_class: false,
            root,
            local_count: graph.locals.len(),
        };
        let has_this = types.signature(inlinee.body.method).has_this;
        for (index, (&argument, &declared)) in
            graph[call].operands.iter().zip(&inlinee.body.args).enumerate()
        {
            let op = graph[argument].op;
            if op.is_constant() {
                site.invariants |= 1 << index.min(31);
            }
            if has_this && index == 0 {
                continue;
            }
            site.passes_constant |= op.is_constant() && !matches!(op, Op::LclAddr(..));
            site.passes_box |= op == Op::Box;
            if graph[argument].ty == Ty::Ref && !types.is_exact(declared) {
                let exact = self.receivers.class_of(graph, argument);
                site.passes_exact_class |=
                    op == Op::Box || exact.is_some_and(|it| it.class != declared);
            }
        }
        site
    }
}
