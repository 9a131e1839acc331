//! Replaces calls with their callees' bodies, and makes virtual calls direct where it can.

mod candidate;
mod decide;
mod receivers;
mod signs;
mod size;
mod worth;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use self::candidate::Inlinee;
use self::decide::{Budget, Decision};
use self::receivers::{Exact, Receivers};
use super::fold::holds;
use super::jumps;
use crate::il::Var;
use crate::jit::import::{InlineSite, Variable, Variables, import_inlinee};
use crate::jit::ir::{BlockId, CallId, Callee, Exit, Flags, Graph, LocalId, Op, Ty};
use crate::listing::NodeId;
use crate::listing::comment::{InMemory, OptNote};
use crate::types::MethodId;

pub(crate) use candidate::Candidates;

/// Gives whether anything was inlined.
pub(super) fn run<'a>(graph: &mut Graph<'a>, candidates: &'a Candidates) -> bool {
    if graph.calls.is_empty() {
        return false;
    }
    let mut inliner = Inliner {
        budget: Budget::of(graph),
        ancestors: smallvec![graph.method()],
        order: Vec::with_capacity(2 * graph.order.len() + 4),
        receivers: Receivers::default(),
        scratch: None,
        has_inlined: false,
        entries: Vec::with_capacity(graph.blocks.capacity()),
        constants: FxHashMap::default(),
        graph,
        candidates,
    };
    let blocks = std::mem::take(&mut inliner.graph.order);
    // A method's first block is never weighed as cold, but its calls are if it ends in a throw.
    let (first, weight) = (blocks[0], inliner.graph[blocks[0]].weight);
    if inliner.graph[first].exit == Exit::Throw {
        inliner.graph[first].weight = 0.0;
    }
    inliner.blocks(&blocks);
    inliner.graph[first].weight = weight;
    inliner.graph.order = inliner.order;
    inliner.has_inlined
}

struct Inliner<'g, 'a> {
    graph: &'g mut Graph<'a>,
    candidates: &'a Candidates,
    budget: Budget,
    /// The method being compiled, then the inlinees around the current statement.
    ancestors: SmallVec<[MethodId; 16]>,
    order: Vec<BlockId>,
    receivers: Receivers,
    /// Takes the statements of an inlinee without branches, on their way into the caller's block.
    scratch: Option<BlockId>,
    has_inlined: bool,
    /// By block: how many edges still lead to it.
    entries: Vec<u32>,
    /// The temporaries that hold an inlined call's constant result.
    constants: FxHashMap<LocalId, i64>,
}

impl<'a> Inliner<'_, 'a> {
    /// The blocks of one body, its entry first. Nothing is inlined into one that is ruled out.
    fn blocks(&mut self, blocks: &[BlockId]) {
        self.entries.resize(self.graph.blocks.len(), 0);
        for next in blocks.iter().flat_map(|&block| self.graph[block].exit.successors()) {
            self.entries[next.index()] += 1;
        }
        for &block in blocks {
            let exit = std::mem::replace(&mut self.graph[block].exit, Exit::Throw);
            let statements = self.take_statements(block);
            exit.successors().for_each(|next| self.entries[next.index()] -= 1);
            let is_entry = block == blocks[0] || self.graph[block].handles.is_some();
            if !is_entry && self.entries[block.index()] == 0 {
                statements
                    .iter()
                    .for_each(|&it| self.graph.discard(it, "nothing leads to it", None));
                continue;
            }
            self.order.push(block);
            if let Some(last) = self.append(block, &statements) {
                self.graph[last].exit = exit;
                self.settle_branch(last);
                self.graph[last].exit.successors().for_each(|next| self.entries[next.index()] += 1);
            }
        }
    }

    /// Leaves the block its room, which is about to be filled again.
    fn take_statements(&mut self, block: BlockId) -> SmallVec<[NodeId; 16]> {
        let statements = SmallVec::from_slice(&self.graph[block].statements);
        self.graph[block].statements.clear();
        statements
    }

    /// Makes a jump of a branch that only compares constants.
    fn settle_branch(&mut self, block: BlockId) {
        let graph = &mut *self.graph;
        let (Exit::Branch { .. }, Some(&jump)) =
            (&graph[block].exit, graph[block].statements.last())
        else {
            return;
        };
        let test = graph.operand(jump, 0);
        let value = |&node: &NodeId| {
            graph.as_int(node).or_else(|| self.constants.get(&graph.as_local(node)?).copied())
        };
        if let (Op::Compare(condition), [left, right]) = (graph[test].op, &graph[test].operands[..])
            && let Some(a) = value(left)
            && let Some(b) = value(right)
        {
            let outcome = Op::Int(holds(condition, graph[*left].ty, a, b).into());
            graph.make_constant(test, outcome, "its value is known here");
            jumps::fold_exit(graph, block);
        }
    }

    /// Adds statements to a block, inlining as it goes. Gives the block where they end, unless one
    /// never returns.
    fn append(&mut self, mut block: BlockId, statements: &[NodeId]) -> Option<BlockId> {
        for (index, &statement) in statements.iter().enumerate() {
            let Some((node, call, method)) = self.direct_call(statement) else {
                self.graph[block].statements.push(statement);
                continue;
            };
            let name = move |graph: &Graph| graph.types.method_name(method).clone();
            let next = match self.decide(node, method, block) {
                Decision::Inline(inlinee, reason) => {
                    self.graph.verdict(node, |graph| OptNote::Inlined {
                        method: name(graph),
                        reason: reason.words(),
                    });
                    self.inline(block, statement, (node, call), inlinee)
                }
                Decision::Call(reason) => {
                    self.graph.verdict(node, |graph| OptNote::NotInlined {
                        method: name(graph),
                        reason: reason.words(),
                    });
                    self.graph[block].statements.push(statement);
                    Some(block)
                }
                Decision::NeverReturns => {
                    let reason = "it never returns, so it is better kept out of the way".into();
                    self.graph
                        .verdict(node, |graph| OptNote::NotInlined { method: name(graph), reason });
                    self.graph[block].statements.push(node);
                    self.graph[block].exit = Exit::Throw;
                    None
                }
            };
            let Some(next) = next else {
                for &rest in &statements[index + 1..] {
                    self.graph.discard(rest, "the call before it never returns", None);
                }
                return None;
            };
            block = next;
        }
        Some(block)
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
            let Exact { class, is_declared } =
                self.receivers.class_of(graph, graph.operand(node, 0))?;
            let is_instance = graph.types.is_assignable(class, graph.types.method(method).owner);
            let target = graph
                .types
                .resolve_virtual(class, method)
                .filter(|_| is_instance && !graph.types.is_value_type(class))?;
            (graph[call].callee, graph[call].null_check) = (Callee::Direct(target), true);
            graph.verdict(node, |graph| OptNote::Devirtualised {
                method: graph.types.method_name(target).clone(),
                class: graph.types.name(class).clone(),
                is_declared,
            });
        }
        match graph[call].callee {
            Callee::Direct(method) if graph[call].tail.is_none() => Some((node, call, method)),
            _ => None,
        }
    }

    /// Puts the callee's body after what `block` holds so far, and gives the block where it ends.
    fn inline(
        &mut self,
        block: BlockId,
        statement: NodeId,
        (node, call): (NodeId, CallId),
        inlinee: &Inlinee,
    ) -> Option<BlockId> {
        self.has_inlined = true;
        let (graph, body) = (&mut *self.graph, &inlinee.body);
        let (region, weight) = (graph[block].region, graph[block].weight);
        let (entry, continuation) = match inlinee.is_straight {
            true => (*self.scratch.get_or_insert_with(|| graph.add_block(None)), None),
            false => (graph.add_block(region), Some(graph.add_block(region))),
        };
        graph[entry].region = region;
        graph.stamp_like(node);
        let mut variables = self.bind_arguments(entry, node, inlinee);
        let graph = &mut *self.graph;
        if graph[call].null_check {
            let receiver = match variables[0] {
                Variable::Local(local) => graph.load_local(local),
                Variable::Leaf(leaf) => graph.copy_tree(leaf),
            };
            let check = graph.add(Op::NullCheck, Ty::Void, &[receiver]);
            graph[entry].statements.push(check);
        }
        if continuation.is_some() {
            let jump = graph.plain_jump();
            graph[block].statements.push(jump);
            graph[block].exit = Exit::Goto(entry);
        }

        graph.begin_inlinee(node, body.method);
        for ((index, variable), &ty) in (0..).zip(&variables).zip(&body.args) {
            if let Variable::Local(local) = *variable {
                graph.note_inlined_variable(local, Var::Arg(index), ty);
            }
        }
        for (index, declared) in (0..).zip(&body.locals) {
            let local =
                graph.temp(Ty::of(graph.types, declared.ty), "is a local of an inlined method");
            graph.note_inlined_variable(local, Var::Local(index), declared.ty);
            graph[local].in_memory = declared.pinned.then_some(InMemory::Pinned);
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
        let end = if let Some(continuation) = continuation {
            self.weigh(&blocks, continuation, weight);
            self.blocks(&blocks);
            let end = (self.entries[continuation.index()] > 0).then_some(continuation);
            self.order.extend(end);
            end
        } else {
            let statements = self.take_statements(entry);
            self.note_constant_result(result, statements.last().copied());
            self.append(block, &statements)
        };
        self.ancestors.pop();
        end
    }

    /// An inlinee's blocks run as often as its call did, but for those that can only end in a throw.
    fn weigh(&mut self, blocks: &[BlockId], continuation: BlockId, weight: f32) {
        let graph = &mut *self.graph;
        blocks.iter().chain([&continuation]).for_each(|&it| graph[it].weight = weight);
        for &block in blocks.iter().rev() {
            if graph[block].exit.successors().all(|next| graph[next].weight == 0.0) {
                graph[block].weight = 0.0;
            }
        }
    }

    fn note_constant_result(&mut self, result: Option<LocalId>, store: Option<NodeId>) {
        if let Some((result, store)) = result.zip(store)
            && self.graph[result].is_single_def
            && self.graph[store].op == Op::StoreLclVar(result)
            && let Some(constant) = self.graph.as_int(self.graph.operand(store, 0))
        {
            self.constants.insert(result, constant);
        }
    }

    /// Evaluates the arguments in order. One that is steady and never changed needs no temporary.
    fn bind_arguments(&mut self, block: BlockId, call: NodeId, inlinee: &Inlinee) -> Variables {
        let graph = &mut *self.graph;
        let bind = |index: usize| {
            let (argument, is_changed) =
                (graph.operand(call, index), inlinee.changes_argument[index]);
            let (node, ty) = (&graph[argument], Ty::of(graph.types, inlinee.body.args[index]));
            let is_steady = node.op.is_constant()
                || matches!(node.op, Op::LclVar(_)) && !node.flags.contains(Flags::READS);
            if is_steady && !is_changed && (node.ty == ty.widened() || node.op.is_constant()) {
                graph.forget(argument, "the inlined method uses the argument directly");
                return Variable::Leaf(argument);
            }
            let local = graph.temp(ty, "is an argument of an inlined method");
            graph[local].is_single_def = !is_changed && !ty.is_aggregate();
            let store = graph.store_local(local, argument);
            graph[block].statements.push(store);
            Variable::Local(local)
        };
        (0..inlinee.body.args.len()).map(bind).collect()
    }
}
