//! Replaces calls with their callees' bodies, and makes virtual calls direct where it can.

use rustc_hash::FxHashMap;

use super::candidate::{Candidate, first_that_applies, is_aggressive};
use crate::contract::{Helper, Symbol};
use crate::il::{self, Body, Var};
use crate::jit::import::{InlineSite, Variable, import_inlinee};
use crate::jit::ir::{BlockId, CallId, Callee, Exit, Flags, Graph, LocalId, Op, Origin, Ty};
use crate::listing::NodeId;
use crate::listing::comment::OptNote;
use crate::types::{MethodId, TypeId};

/// In bytes of IL. The first is RyuJIT's.
const ALWAYS_INLINE_SIZE: usize = 16;
const SMALL_SIZE: usize = 32;
const MAX_DEPTH: usize = 12;
/// Inlining may add this many nodes, and as many again as the method had several times over.
const BASE_BUDGET: usize = 2000;
const GROWTH: usize = 4;

/// Gives whether anything was inlined.
pub(super) fn run(graph: &mut Graph) -> bool {
    if graph.calls.is_empty() {
        return false;
    }
    let blocks = graph.blocks.len();
    let mut inliner = Inliner {
        budget: BASE_BUDGET + (GROWTH + 1) * graph.nodes.len(),
        ancestors: vec![graph.method()],
        order: Vec::with_capacity(graph.order.len()),
        exact: FxHashMap::default(),
        stores: Vec::new(),
        counted: 0,
        graph,
    };
    for block in std::mem::take(&mut inliner.graph.order) {
        inliner.block(block);
    }
    inliner.graph.order = inliner.order;
    graph.blocks.len() > blocks
}

struct Inliner<'g, 'a> {
    graph: &'g mut Graph<'a>,
    budget: usize,
    /// The method being compiled, then the inlinees around the current statement.
    ancestors: Vec<MethodId>,
    order: Vec<BlockId>,
    /// The locals that only ever hold null or an object of exactly this class.
    exact: FxHashMap<LocalId, TypeId>,
    /// By local, over the first `counted` nodes.
    stores: Vec<u32>,
    counted: usize,
}

enum Decision<'a> {
    Inline(&'a Body, &'static str),
    Call(&'static str),
    NeverReturns,
}

impl<'a> Inliner<'_, 'a> {
    fn block(&mut self, mut block: BlockId) {
        self.order.push(block);
        let exit = self.graph[block].exit.clone();
        let mut statements = std::mem::take(&mut self.graph[block].statements).into_iter();
        while let Some(statement) = statements.next() {
            self.learn_exact_class(statement);
            let Some((node, call, method)) = self.direct_call(statement) else {
                self.graph[block].statements.push(statement);
                continue;
            };
            let name = move |graph: &Graph| graph.types.method_name(method).clone();
            match self.decide(node, method, self.graph[block].weight) {
                Decision::Inline(body, reason) => {
                    self.graph.verdict(node, |graph| OptNote::Inlined {
                        method: name(graph),
                        reason: reason.into(),
                    });
                    block = self.inline(block, statement, (node, call), body);
                }
                Decision::Call(reason) => {
                    self.graph.verdict(node, |graph| OptNote::NotInlined {
                        method: name(graph),
                        reason: reason.into(),
                    });
                    self.graph[block].statements.push(statement);
                }
                Decision::NeverReturns => {
                    let reason = "it never returns, so it is better kept out of the way".into();
                    self.graph
                        .verdict(node, |graph| OptNote::NotInlined { method: name(graph), reason });
                    self.graph[block].statements.push(node);
                    self.graph[block].exit = Exit::Throw;
                    return statements.for_each(|rest| {
                        self.graph.discard(rest, "the call before it never returns", None)
                    });
                }
            }
        }
        self.graph[block].exit = exit;
    }

    fn learn_exact_class(&mut self, statement: NodeId) {
        let graph = &*self.graph;
        let Op::StoreLclVar(local) = graph[statement].op else { return };
        let value = graph.operand(statement, 0);
        let class = match graph[value].op {
            Op::LclVar(source) => self.exact.get(&source).copied(),
            Op::Call(call) if graph[call].callee == Callee::Helper(Helper::NewObject) => {
                match graph[graph.operand(value, 0)].op {
                    Op::Handle(Symbol::Type(class)) => Some(class),
                    _ => None,
                }
            }
            _ => None,
        };
        let Some(class) = class else { return };
        self.stores.resize(graph.locals.len(), 0);
        for node in &graph.nodes[std::mem::replace(&mut self.counted, graph.nodes.len())..] {
            node.op.stored_local().into_iter().for_each(|local| self.stores[local.index()] += 1);
        }
        if self.stores[local.index()] == 1
            && !graph[local].address_taken
            && !graph[local].is_argument()
        {
            self.exact.insert(local, class);
        }
    }

    /// The call that a statement consists of, if it has one known target.
    fn direct_call(&mut self, statement: NodeId) -> Option<(NodeId, CallId, MethodId)> {
        let graph = &mut *self.graph;
        let node = if matches!(graph[statement].op, Op::StoreLclVar(_)) {
            graph.operand(statement, 0)
        } else {
            statement
        };
        let Op::Call(call) = graph[node].op else { return None };
        if let Callee::Virtual { method, .. } | Callee::Interface(method) = graph[call].callee {
            let class = *self.exact.get(&graph.as_local(graph.operand(node, 0))?)?;
            let is_instance = graph.types.is_assignable(class, graph.types.method(method).owner);
            let target = graph
                .types
                .resolve_virtual(class, method)
                .filter(|_| is_instance && !graph.types.is_value_type(class))?;
            (graph[call].callee, graph[call].null_check) = (Callee::Direct(target), true);
            graph.verdict(node, |graph| OptNote::Devirtualised {
                method: graph.types.method_name(target).clone(),
                class: graph.types.name(class).clone(),
            });
        }
        match graph[call].callee {
            Callee::Direct(method) if graph[call].tail.is_none() => Some((node, call, method)),
            _ => None,
        }
    }

    fn decide(&self, call: NodeId, id: MethodId, weight: f32) -> Decision<'a> {
        let (graph, types) = (&*self.graph, self.graph.types);
        let candidate = Candidate::of(types, id);
        let (size, body) = match &candidate.body {
            Ok(body) => (candidate.size, body),
            Err(reason) => return Decision::Call(reason),
        };
        let (arguments, is_aggressive) = (&graph[call].operands, is_aggressive(types, id));
        let against_it = [
            (self.ancestors.contains(&id), "it is recursive"),
            (self.ancestors.len() > MAX_DEPTH, "inlining is already 12 calls deep here"),
            (graph.nodes.len() + size > self.budget, "inlining has made this method large enough"),
            (body.args.len() != arguments.len(), "the call does not match its signature"),
        ];
        let on_structs = |&node: &NodeId| {
            graph[node].ty.is_aggregate() || matches!(graph[node].op, Op::LclAddr(..))
        };
        let for_it = [
            (size == 0, "it is an intrinsic"),
            (is_aggressive, "it is marked AggressiveInlining"),
            (size <= ALWAYS_INLINE_SIZE, "its IL is no larger than a call"),
            (weight > 1.0, "it is called in a loop, and has at most 100 bytes of IL"),
            (
                weight > 0.0 && arguments.iter().chain([&call]).any(on_structs),
                "it works on structs, which can then be kept in registers",
            ),
            (size <= SMALL_SIZE && weight > 0.0, "it has at most 32 bytes of IL"),
        ];
        match (first_that_applies(&against_it), first_that_applies(&for_it)) {
            (Some(reason), _) => Decision::Call(reason),
            _ if !candidate.returns => Decision::NeverReturns,
            (None, Some(reason)) => Decision::Inline(body, reason),
            (None, None) if weight == 0.0 => {
                Decision::Call("this path ends in a throw, so its speed does not matter")
            }
            (None, None) => {
                Decision::Call("it has over 32 bytes of IL and is not called in a loop")
            }
        }
    }

    /// Ends `block` with a jump into the callee's body, and gives the block that follows it.
    fn inline(
        &mut self,
        block: BlockId,
        statement: NodeId,
        (node, call): (NodeId, CallId),
        body: &Body,
    ) -> BlockId {
        let graph = &mut *self.graph;
        let (region, weight) = (graph[block].region, graph[block].weight);
        let [entry, continuation] = [(); 2].map(|()| graph.add_block(region));
        graph.stamp_like(node);
        let mut variables = self.bind_arguments(entry, node, body);
        let graph = &mut *self.graph;
        if graph[call].null_check {
            let receiver = match variables[0] {
                Variable::Local(local) => graph.load_local(local),
                Variable::Leaf(leaf) => graph.copy_tree(leaf),
            };
            let check = graph.add(Op::NullCheck, Ty::Void, &[receiver]);
            graph[entry].statements.push(check);
        }
        let jump = graph.plain_jump();
        graph[block].statements.push(jump);
        graph[block].exit = Exit::Goto(entry);

        graph.origin = Origin { inlinee: Some(body.method), ..graph.origin };
        for declared in &body.locals {
            let local =
                graph.temp(Ty::of(graph.types, declared.ty), "is a local of an inlined method");
            variables.push(Variable::Local(local));
            if body.init_locals {
                let zero = graph.zero_of(graph[local].ty);
                let store = graph.store_local(local, zero);
                graph[entry].statements.push(store);
            }
        }
        let result = graph[statement].op.stored_local();
        let blocks = import_inlinee(
            graph,
            body,
            variables,
            entry,
            InlineSite { result, continuation, region },
        );
        for removed in [node, statement] {
            graph.forget(removed, "the callee was inlined");
        }
        self.ancestors.push(body.method);
        for inlined in blocks {
            self.graph[inlined].weight = weight;
            self.block(inlined);
        }
        self.ancestors.pop();
        self.graph[continuation].weight = weight;
        self.order.push(continuation);
        continuation
    }

    /// Evaluates the arguments in order. One that is steady and never changed needs no temporary.
    fn bind_arguments(&mut self, block: BlockId, call: NodeId, body: &Body) -> Vec<Variable> {
        let graph = &mut *self.graph;
        let arguments = graph[call].operands.clone();
        let bind = |(index, argument): (usize, NodeId)| {
            let this = Var::Arg(index as u16);
            let is_changed = body
                .reachable()
                .any(|(_, it)| it.op == il::Op::Store(this) || it.op == il::Op::AddressOf(this));
            let (node, ty) = (&graph[argument], Ty::of(graph.types, body.args[index]));
            let is_steady = node.op.is_constant()
                || matches!(node.op, Op::LclVar(_)) && !node.flags.contains(Flags::READS);
            if is_steady && !is_changed && (node.ty == ty.widened() || node.op.is_constant()) {
                graph.forget(argument, "the inlined method uses the argument directly");
                return Variable::Leaf(argument);
            }
            let local = graph.temp(ty, "is an argument of an inlined method");
            let store = graph.store_local(local, argument);
            graph[block].statements.push(store);
            Variable::Local(local)
        };
        arguments.into_iter().enumerate().map(bind).collect()
    }
}
