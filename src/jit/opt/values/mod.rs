//! Value numbering, and all that follows from it: constant and copy propagation, common
//! subexpressions, folded branches, and the removal of null and bounds checks.
//!
//! The pass walks the dominator tree, giving each computed value a number; two trees with the same
//! number are sure to be equal. Where paths that gave a local different values meet, it gets a
//! fresh number, a phi. That is SSA form, without rewriting the locals. Memory is one more such
//! variable, so a load is the same value until anything is stored. What a block learns holds in the
//! blocks that it dominates, and is undone on the way back up.

mod facts;
mod phis;
mod ranges;
mod table;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::facts::Fact;
use self::table::{Key, Meaning, Scope, Table, Value};
use super::analyse;
use crate::il::{Condition, Relation};
use crate::jit::flow::Flow;
use crate::jit::ir::{Arith, BlockId, Callee, Exit, Flags, Graph, LocalId, Op, Ty};
use crate::jit::lists::Lists;
use crate::listing::NodeId;
use crate::listing::comment::OptNote;
use crate::target::{Helper, Symbol};

pub(super) use ranges::{checked_access, report_kept_checks};

/// Gives whether the method has loops.
pub(super) fn run(graph: &mut Graph) -> bool {
    let flow = analyse(graph);
    let phis = phis::place(graph, &flow);
    let mut numbering = Numbering {
        table: Table::new(graph.locals.len() + 1, graph.nodes.len(), graph.blocks.len()),
        memory: graph.locals.len(),
        tracked: phis.tracked,
        block: graph.order[0],
        earlier: Flags::empty(),
        calls: 0,
        shared: FxHashMap::default(),
        checks: Vec::new(),
        graph,
    };
    numbering.walk(&flow, &phis);
    let Numbering { table, shared, checks, .. } = numbering;
    extract_shared(graph, &shared);
    ranges::remove_checks(graph, &table, checks);
    !flow.loops.is_empty()
}

struct Numbering<'g, 'a> {
    graph: &'g mut Graph<'a>,
    table: Table,
    /// The variable that stands for memory. The others are the locals.
    memory: usize,
    /// Locals from this one on, such as the temporaries made during this pass, are not followed.
    tracked: usize,
    block: BlockId,
    /// The effects of the current statement so far.
    earlier: Flags,
    /// How many calls have been passed.
    calls: u32,
    /// First occurrences that a temporary must keep for later ones.
    shared: FxHashMap<NodeId, (LocalId, BlockId)>,
    checks: Vec<ranges::Check>,
}

enum Visit {
    Enter(BlockId),
    Leave(Scope),
}

impl Numbering<'_, '_> {
    fn walk(&mut self, flow: &Flow, phis: &phis::Phis) {
        let mut children = Lists::new(self.graph.blocks.len());
        let mut pending = Vec::with_capacity(self.graph.order.len() + 1);
        let first_phi = self.table.fresh_phis(phis.count);
        let phis_at = |block: BlockId| {
            let numbered = phis.at(block).iter();
            numbered.map(move |&(variable, number)| (variable as usize, first_phi.plus(number)))
        };
        for &block in &flow.reverse_postorder {
            match flow.dominator(block) {
                Some(parent) => children.push(parent.index(), block),
                None => pending.push(Visit::Enter(block)),
            }
        }
        pending.reverse();
        let mut unvisited = flow.reverse_postorder.len();
        while let Some(visit) = pending.pop() {
            let block = match visit {
                Visit::Enter(block) => block,
                // Only the checks will look at the table again.
                Visit::Leave(_) if unvisited == 0 && self.checks.is_empty() => break,
                Visit::Leave(scope) => {
                    self.table.leave(scope);
                    continue;
                }
            };
            pending.push(Visit::Leave(self.table.enter(block)));
            pending.extend(children.iter(block.index()).copied().map(Visit::Enter));
            (self.block, unvisited) = (block, unvisited - 1);
            if block == self.graph.order[0] {
                self.enter_method();
            }
            for (variable, phi) in phis_at(block) {
                self.assign(variable, phi);
            }
            if let [before] = flow.predecessors(block)[..] {
                self.learn_from_branch(before);
            }
            self.statements();
            if matches!(self.graph[block].exit, Exit::CallFinally { .. }) {
                phis.changed_by_handlers
                    .iter()
                    .for_each(|&variable| self.forget(variable as usize));
            }
            for next in self.graph[block].exit.successors() {
                for (variable, phi) in phis_at(next) {
                    let input = self.table.current(variable);
                    self.table.add_phi_input(phi, input);
                }
            }
        }
    }

    /// What `.locals init` promises, and what callers do: they widen small arguments.
    fn enter_method(&mut self) {
        for local in self.graph.local_ids() {
            let ty = self.graph[local].ty.widened();
            if self.graph[local].starts_zero && !ty.is_aggregate() {
                let zero =
                    self.table.constant(if ty.is_float() { Op::Float(0) } else { Op::Int(0) }, ty);
                self.table.assign(local.index(), zero);
            } else if self.graph[local].is_argument() && self.graph[local].ty.is_small() {
                let small = self.table.fresh(Meaning::of_type(self.graph[local].ty));
                self.table.assign(local.index(), small);
            }
        }
    }

    fn assign(&mut self, variable: usize, value: Value) {
        self.table.assign(variable, value);
        if variable != self.memory && self.table.holder(value).is_none() {
            self.table.set_holder(value, LocalId(variable as u32));
        }
    }

    fn forget(&mut self, variable: usize) {
        let unknown = self.table.fresh(Meaning::Opaque);
        self.assign(variable, unknown);
    }

    fn is_tracked(&self, local: LocalId) -> bool {
        let info = &self.graph[local];
        local.index() < self.tracked && !info.address_taken && info.in_memory.is_none()
    }

    fn learn_from_branch(&mut self, before: BlockId) {
        if let Exit::Branch { taken, .. } = self.graph[before].exit
            && let Some((condition, left, right)) = self.table.branch_of(before)
        {
            self.table.learn(
                if taken == self.block { condition } else { condition.negated(false) },
                left,
                right,
            );
        }
    }

    fn statements(&mut self) {
        let mut statements = std::mem::take(&mut self.graph[self.block].statements);
        statements.retain(|&statement| {
            self.earlier = Flags::empty();
            self.statement(statement)
        });
        self.graph[self.block].statements = statements;
    }

    /// Whether the statement is still needed.
    fn statement(&mut self, root: NodeId) -> bool {
        let operands = self.operands(root);
        match self.graph[root].op {
            Op::StoreLclVar(local)
                if self.is_tracked(local) && !self.graph[local].ty.is_aggregate() =>
            {
                self.assign(local.index(), operands[0]);
            }
            Op::StoreLclVar(local) | Op::StoreLclFld(local, _) if self.is_tracked(local) => {
                self.forget(local.index())
            }
            Op::NullCheck => {
                if let Some(proof) = self
                    .table
                    .non_null_proof(operands[0])
                    .filter(|_| self.graph.is_pure(self.graph.operand(root, 0)))
                {
                    self.graph.verdict(root, |graph| OptNote::NullCheckRemoved {
                        subject: graph.describe(graph.operand(root, 0)),
                        proof,
                    });
                    return self.drop_statement(root, "the pointer is known not to be null");
                }
                self.table.dereferenced(operands[0]);
            }
            Op::BoundsCheck => {
                self.checks.push(ranges::Check::here(
                    &self.table,
                    self.block,
                    root,
                    operands[0],
                    operands[1],
                ));
                self.table.learn(Condition::unsigned(Relation::Lt), operands[0], operands[1]);
            }
            Op::InitClass(class) => {
                let key = Key::new(Op::InitClass(class), Ty::Void, &[]);
                if self.table.look_up(&key).is_some() {
                    self.graph.verdict(root, |graph| OptNote::ClassCheckRemoved {
                        class: graph.types.name(class).clone(),
                    });
                    return self.drop_statement(root, "an earlier check covers it");
                }
                self.table.number(key, Meaning::Opaque);
            }
            Op::StoreInd => {
                self.dereference(root, operands[0]);
                self.forget(self.memory);
                let ty = self.graph[root].ty;
                if !ty.is_small()
                    && !ty.is_aggregate()
                    && ty == self.graph[self.graph.operand(root, 1)].ty
                {
                    let memory = self.table.current(self.memory);
                    self.table.remember(Key::new(Op::Ind, ty, &[operands[0], memory]), operands[1]);
                }
                return true;
            }
            Op::Call(_) => _ = self.call(root, &operands),
            Op::JTrue => self.table.note_branch(self.block, operands[0]),
            _ => {}
        }
        if self.graph.own_effects(root).contains(Flags::WRITES) {
            self.forget(self.memory);
        }
        true
    }

    fn drop_statement(&mut self, root: NodeId, reason: &'static str) -> bool {
        self.table.withdraw(self.graph, root);
        self.graph.discard(root, reason, None);
        false
    }

    fn operands(&mut self, node: NodeId) -> SmallVec<[Value; 4]> {
        let mut values = SmallVec::new();
        for index in 0..self.graph[node].operands.len() {
            let (operand, value) = self.tree(self.graph.operand(node, index));
            self.graph[node].operands[index] = operand;
            values.push(value);
        }
        self.graph.summarise(node);
        values
    }

    /// Numbers a tree, and gives what stands in its place.
    fn tree(&mut self, node: NodeId) -> (NodeId, Value) {
        match self.graph[node].op {
            Op::LclVar(local) => self.read(node, local),
            op @ (Op::Int(_) | Op::Float(_)) => {
                (node, self.table.constant(op, self.graph[node].ty))
            }
            _ => self.operation(node),
        }
    }

    fn operation(&mut self, node: NodeId) -> (NodeId, Value) {
        let before = self.earlier;
        let operands = self.operands(node);
        self.drop_sign(node, &operands);
        let value = self.number(node, &operands);
        self.earlier |= self.graph.own_effects(node);
        let folded = self.fold(node, value);
        if let Op::Int(_) | Op::Float(_) = self.graph[folded].op {
            return (folded, self.table.constant(self.graph[folded].op, self.graph[folded].ty));
        }
        if folded != node {
            return (folded, value);
        }
        (self.share(node, value, before), value)
    }

    /// Unsigned division by a constant is cheaper, and the same where nothing is negative.
    fn drop_sign(&mut self, node: NodeId, operands: &[Value]) {
        let unsigned = match (self.graph[node].op, self.graph[node].ty) {
            (Op::Binary(Arith::Div), Ty::Int) => Arith::UDiv,
            (Op::Binary(Arith::Mod), Ty::Int) => Arith::UMod,
            _ => return,
        };
        if self.table.as_int(operands[1]) > Some(0) && self.table.range(operands[0]).0 >= 0 {
            self.graph[node].op = Op::Binary(unsigned);
        }
    }

    fn fold(&mut self, node: NodeId, value: Value) -> NodeId {
        let operands @ [first, _] = match self.graph[node].operands[..] {
            _ if matches!(self.graph[node].op, Op::Call(_)) => return node,
            [only] => [only, only],
            [first, second] => [first, second],
            _ => return node,
        };
        let first_op = self.graph[first].op;
        let known = self.table.as_constant(value).filter(|_| self.graph.is_pure(node));
        let folded = match known {
            Some(constant) => self.graph.make_constant(node, constant, "its value is known here"),
            None => self.graph.fold(node),
        };
        // What was folded away can no longer lend its value to a later tree.
        let remaining = &self.graph[node].operands;
        if folded != node
            || [remaining.first(), remaining.last()] != operands.each_ref().map(Some)
            || self.graph[first].op != first_op
        {
            operands.into_iter().for_each(|operand| self.table.withdraw(self.graph, operand));
        }
        folded
    }

    fn read(&mut self, node: NodeId, local: LocalId) -> (NodeId, Value) {
        self.earlier |= self.graph[node].flags;
        if !self.is_tracked(local) {
            return (node, self.table.fresh(Meaning::Opaque));
        }
        let value = self.table.current(local.index());
        self.assign_holder(value, local);
        let ty = self.graph[node].ty;
        match self.table.as_constant(value) {
            Some(constant) if !ty.is_aggregate() => {
                _ = self.graph.make_constant(node, constant, "")
            }
            _ => self.graph[node].op = Op::LclVar(self.holder_of(value, ty).unwrap_or(local)),
        }
        (node, value)
    }

    fn assign_holder(&mut self, value: Value, local: LocalId) {
        if self.table.holder(value).is_none() {
            self.table.set_holder(value, local);
        }
    }

    fn holder_of(&self, value: Value, ty: Ty) -> Option<LocalId> {
        self.table.holder(value).filter(|&local| self.graph[local].ty.widened() == ty.widened())
    }

    fn number(&mut self, node: NodeId, operands: &[Value]) -> Value {
        let (op, ty) = (self.graph[node].op, self.graph[node].ty);
        let (key, meaning) = match op {
            Op::Call(_) => {
                let result = self.call(node, operands);
                self.forget(self.memory);
                return result;
            }
            Op::Box => return operands[0],
            Op::Handle(_) | Op::LclAddr(..) => {
                (Key::new(op, ty, &[]), Meaning::NonNull("it is a fixed address"))
            }
            Op::LclFld(local, _) if self.is_tracked(local) => {
                (Key::new(op, ty, &[self.table.current(local.index())]), Meaning::Opaque)
            }
            Op::Ind if !self.graph[node].flags.contains(Flags::VOLATILE) => {
                self.dereference(node, operands[0]);
                (
                    Key::new(op, ty, &[operands[0], self.table.current(self.memory)]),
                    Meaning::of_type(ty),
                )
            }
            Op::ArrLength => {
                self.dereference(node, operands[0]);
                if let Some(length) = self.literal_length(self.graph.operand(node, 0)) {
                    return self.table.constant(Op::Int(length as i64), ty);
                }
                (Key::new(op, ty, operands), Meaning::Length)
            }
            Op::FieldAddr(..) => (Key::new(op, ty, operands), Meaning::Inside(operands[0])),
            Op::IndexAddr(_) => {
                (Key::new(op, ty, operands), Meaning::NonNull("it points into an array"))
            }
            Op::Compare(condition) if !self.graph[self.graph.operand(node, 0)].ty.is_float() => {
                let (left, right) =
                    self.table.narrow_zero_test(condition, operands[0], operands[1]);
                let is_int = self.graph[self.graph.operand(node, 0)].ty.widened() == Ty::Int;
                let by_range =
                    || is_int.then(|| self.table.decide_by_range(condition, left, right))?;
                match self.table.decide(condition, left, right).or_else(by_range) {
                    Some(outcome) => return self.table.constant(Op::Int(outcome.into()), ty),
                    None => {
                        (Key::new(op, ty, operands), Meaning::Comparison(condition, left, right))
                    }
                }
            }
            Op::Binary(arith) => (
                Key::new(op, ty, operands),
                self.table.meaning_of(arith, ty, operands[0], operands[1]),
            ),
            Op::Cast(cast) => {
                let widens = ty == Ty::Long
                    && self.graph[self.graph.operand(node, 0)].ty.widened() == Ty::Int
                    && !cast.checked;
                let meaning = if widens {
                    Meaning::Widened(operands[0])
                } else {
                    Meaning::of_type(Ty::of_storage(cast.to))
                };
                (Key::new(op, ty, operands), meaning)
            }
            Op::Checked { .. } | Op::Neg | Op::Not | Op::Intrinsic(_) => {
                (Key::new(op, ty, operands), Meaning::Opaque)
            }
            _ => {
                if self.graph.own_effects(node).contains(Flags::WRITES) {
                    self.forget(self.memory);
                }
                return self.table.fresh(Meaning::Opaque);
            }
        };
        self.table.number(key, meaning)
    }

    fn literal_length(&self, string: NodeId) -> Option<usize> {
        let Op::Handle(Symbol::String(literal)) = self.graph[string].op else { return None };
        Some(self.graph.types.image(literal.module).user_string(literal.token)?.len())
    }

    /// The access cannot fault if the pointer is known not to be null, and afterwards it is.
    fn dereference(&mut self, access: NodeId, pointer: Value) {
        if self.table.non_null_proof(pointer).is_some() {
            self.graph[access].flags |= Flags::NON_FAULTING;
            self.graph.summarise(access);
        } else if !self.graph[access].ty.is_aggregate() {
            // A struct is read only when its user is ready, which may be after other accesses.
            self.table.dereferenced(pointer);
        }
    }

    fn call(&mut self, node: NodeId, arguments: &[Value]) -> Value {
        let Op::Call(call) = self.graph[node].op else { unreachable!("only calls come here") };
        self.calls += 1;
        if self.graph[call].null_check
            && let Some(proof) = self.table.non_null_proof(arguments[0])
        {
            self.graph[call].null_check = false;
            self.graph.verdict(node, |graph| OptNote::NullCheckRemoved {
                subject: graph.describe(graph.operand(node, 0)),
                proof,
            });
        }
        let (callee, allocated) =
            (self.graph[call].callee, Meaning::NonNull("it was just allocated"));
        if self.graph[call].null_check
            || matches!(callee, Callee::Virtual { .. } | Callee::Interface(_) | Callee::Delegate(_))
        {
            self.table.dereferenced(arguments[0]);
        }
        match callee {
            Callee::Helper(Helper::NewValueArray | Helper::NewReferenceArray) => {
                let array = self.table.fresh(allocated);
                if let Some(length) = self.table.narrowed(arguments[1]) {
                    self.table.remember(Key::new(Op::ArrLength, Ty::Int, &[array]), length);
                    self.table.add_fact(length, Fact::IsLength);
                }
                array
            }
            Callee::Helper(Helper::NewObject | Helper::NewMultiArray) => {
                self.table.fresh(allocated)
            }
            Callee::Helper(Helper::Unbox | Helper::ElementAddress) => {
                self.table.fresh(Meaning::NonNull("it points into an object"))
            }
            Callee::Helper(Helper::ThreadStaticAddress) => {
                self.table.fresh(Meaning::NonNull("it is the address of a static"))
            }
            _ => self.table.fresh(Meaning::of_type(self.graph[node].ty)),
        }
    }

    /// Reuses an earlier evaluation of the value, or offers this one to later trees. `before` are
    /// the effects of what the statement evaluates ahead of the tree.
    fn share(&mut self, node: NodeId, value: Value, before: Flags) -> NodeId {
        let (op, ty, flags) = (self.graph[node].op, self.graph[node].ty, self.graph[node].flags);
        // These cost nothing inside an address mode or a comparison.
        let is_cheap = match op {
            Op::Handle(Symbol::Static(_)) | Op::Ind | Op::Checked { .. } | Op::Intrinsic(_) => {
                false
            }
            Op::Binary(arith) => ty.is_gc() || arith == Arith::Add && self.graph[node].height <= 2,
            Op::Cast(_) => !ty.is_float(),
            Op::ArrLength | Op::IndexAddr(_) | Op::Neg | Op::Not | Op::LclFld(..) => true,
            _ => return node,
        };
        if ty.is_aggregate() || flags.contains(Flags::WRITES) {
            return node;
        }
        let weight = self.graph[self.block].weight;
        let holder = self.holder_of(value, ty).or_else(|| {
            let first = self
                .table
                .first(value)
                .filter(|first| self.graph[first.node].ty.widened() == ty.widened())?;
            // Keeping a value across a call takes a saved register or a spill.
            let is_dear = matches!(op, Op::Binary(arith) if arith.is_division());
            let pays = if is_cheap {
                weight > first.weight && op == Op::ArrLength
            } else {
                first.calls == self.calls || is_dear
            };
            let mut temp =
                || self.graph.single_def_temp(ty.widened(), "holds a common subexpression");
            pays.then(|| self.shared.entry(first.node).or_insert_with(|| (temp(), first.block)).0)
        });
        let Some(holder) = holder else {
            if !before.must_not_pass(flags) {
                self.table.offer(
                    value,
                    table::First { node, block: self.block, weight, calls: self.calls },
                );
            }
            return node;
        };
        if !is_cheap && !matches!(op, Op::Handle(_)) {
            self.graph.verdict(node, |graph| OptNote::Shared {
                what: graph.phrase(node),
                holder: graph.short_name(holder),
            });
        }
        self.graph.stamp_like(node);
        let read = self.graph.load_local(holder);
        self.table.withdraw(self.graph, node);
        self.graph.discard(node, "the same value was worked out earlier", Some(read));
        read
    }
}

/// Moves each shared first occurrence into a statement of its own, just before the one it was in.
fn extract_shared(graph: &mut Graph, shared: &FxHashMap<NodeId, (LocalId, BlockId)>) {
    let mut blocks: Vec<_> = shared.values().map(|&(_, block)| block).collect();
    blocks.sort_unstable();
    blocks.dedup();
    for block in blocks {
        let mut output = Vec::with_capacity(graph[block].statements.len() + 2);
        for root in std::mem::take(&mut graph[block].statements) {
            graph.rewrite(root, &mut |graph, node| {
                let Some(&(temp, _)) = shared.get(&node) else { return node };
                graph.stamp_like(node);
                output.push(graph.store_local(temp, node));
                graph.load_local(temp)
            });
            output.push(root);
        }
        graph[block].statements = output;
    }
}
