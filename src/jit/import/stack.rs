//! The stack of waiting trees, and keeping their effects in order.

use super::{Importer, Variable};
use crate::il::Var;
use crate::jit::ir::{Flags, Graph, LocalId, Op, Role, Ty};
use crate::listing::NodeId;

/// A taller tree is cut, so that every later phase may recurse over trees.
const MAX_HEIGHT: u8 = 40;
/// Deeper entries go straight to temporaries, so that a store need not search the whole stack.
const MAX_PENDING: usize = 64;

pub(super) const STACK_SLOT: &str = "carries the IL stack into the next block";

impl Importer<'_, '_> {
    pub(super) fn push(&mut self, node: NodeId) {
        self.stack.push(node);
        let unwieldy = self.graph[node].height > MAX_HEIGHT;
        if unwieldy || self.stack.len() > MAX_PENDING && !self.graph[node].op.is_constant() {
            self.spill(self.stack.len() - 1, "cuts a very large expression");
        }
    }

    pub(super) fn push_with(&mut self, make: impl FnOnce(&mut Graph) -> NodeId) {
        let node = make(self.graph);
        self.push(node);
    }

    /// The analysis has ruled out underflow.
    pub(super) fn pop(&mut self) -> NodeId {
        self.settled = self.settled.min(self.stack.len() - 1);
        self.stack.pop().expect("validated IL does not underflow")
    }

    pub(super) fn pop_as(&mut self, ty: Ty) -> NodeId {
        let node = self.pop();
        self.coerce(node, ty)
    }

    /// Pops a value that is used as an address.
    pub(super) fn pop_address(&mut self) -> NodeId {
        self.pop_as(Ty::Long)
    }

    /// Adds a statement after whatever on the stack must come before it.
    pub(super) fn append(&mut self, statement: NodeId) {
        let mut effects = self.graph[statement].flags;
        if let Some(local) = self.graph[statement].op.stored_local() {
            self.spill_uses_of(local);
            // A handler can tell whether the store came before a throw.
            if self.graph.is_protected(self.block) {
                effects |= Flags::THROWS;
            }
        }
        let mut waiting = self.stack[self.settled..].iter();
        if waiting.any(|&node| self.graph[node].flags.conflicts_with(effects)) {
            self.spill_effects(self.stack.len());
        }
        self.graph[self.block].statements.push(statement);
    }

    /// Evaluates every entry below `depth` that has an effect.
    pub(super) fn spill_effects(&mut self, depth: usize) {
        for index in self.settled..depth {
            if self.graph[self.stack[index]].flags.intersects(Flags::EFFECTS) {
                self.store_entry(index, "keeps side effects in order");
            }
        }
        self.settled = self.settled.max(depth);
    }

    fn spill_uses_of(&mut self, local: LocalId) {
        if matches!(self.graph[local].role, Role::Temp(_)) && !self.is_variable(local) {
            return;
        }
        for index in 0..self.stack.len().min(MAX_PENDING) {
            let reads = |node: &crate::jit::ir::Node| {
                node.op.local() == Some(local) && !node.op.is_constant()
            };
            if self.graph.any(self.stack[index], &reads) {
                self.spill(index, "keeps a local's old value");
            }
        }
    }

    fn is_variable(&self, local: LocalId) -> bool {
        let holds =
            |variable: &Variable| matches!(*variable, Variable::Local(held) if held == local);
        self.inline.is_some() && self.variables.iter().any(holds)
    }

    /// Evaluates one entry into a temporary now.
    pub(super) fn spill(&mut self, index: usize, purpose: &'static str) -> LocalId {
        if self.graph[self.stack[index]].flags.intersects(Flags::EFFECTS) {
            self.spill_effects(index);
        }
        self.store_entry(index, purpose)
    }

    fn store_entry(&mut self, index: usize, purpose: &'static str) -> LocalId {
        let value = self.stack[index];
        let origin =
            std::mem::replace(&mut self.graph.origin, self.graph.nodes[value.0 as usize].origin);
        let temp = self.graph.single_def_temp(self.graph[value].ty.widened(), purpose);
        if self.graph.notes.is_some() && self.graph[value].op == Op::Ind {
            self.graph[temp].name = self.graph.describe(value);
        }
        let store = self.graph.store_local(temp, value);
        self.graph[self.block].statements.push(store);
        self.stack[index] = self.graph.load_local(temp);
        self.graph.origin = origin;
        temp
    }

    /// Makes the entry `depth` places below the top cheap and safe to evaluate twice.
    pub(super) fn stabilise(&mut self, depth: usize, purpose: &'static str) -> NodeId {
        let index = self.stack.len() - 1 - depth;
        let node = &self.graph[self.stack[index]];
        let is_leaf = node.op.is_constant() || matches!(node.op, Op::LclVar(_));
        if !is_leaf || node.flags.intersects(Flags::EFFECTS) {
            self.spill(index, purpose);
        }
        self.stack[index]
    }

    /// Another use of a stabilised entry, which belongs to the current instruction.
    pub(super) fn reuse(&mut self, leaf: NodeId) -> NodeId {
        let copy = self.graph.copy_tree(leaf);
        self.graph[copy].origin = self.graph.origin;
        copy
    }

    /// Takes so many entries off the top, evaluated, to reach the one under them.
    pub(super) fn set_aside(&mut self, count: usize) -> Vec<NodeId> {
        self.spill_effects(self.stack.len());
        let entries = self.stack.split_off(self.stack.len() - count);
        self.settled = self.stack.len();
        entries
    }

    /// Pops a struct into a local, so that it has an address.
    pub(super) fn pop_to_local(&mut self, purpose: &'static str) -> LocalId {
        let local = self.spill(self.stack.len() - 1, purpose);
        let load = self.pop();
        self.graph.discard(load, "only the local's address is needed", None);
        local
    }

    pub(super) fn dup(&mut self) {
        const PURPOSE: &str = "holds the value of a dup";
        let top = self.stack.len() - 1;
        // A slot is overwritten at the end of the block, while a copy above it may still wait.
        let local = self.graph.as_local(self.stack[top]);
        if local.is_some_and(|local| self.graph[local].role == Role::Temp(STACK_SLOT)) {
            self.spill(top, PURPOSE);
        }
        let leaf = self.stabilise(0, PURPOSE);
        let copy = self.reuse(leaf);
        self.push(copy);
    }

    pub(super) fn pop_unused(&mut self) {
        let node = self.pop();
        let tree = &self.graph[node];
        if !tree.flags.intersects(Flags::SIDE_EFFECTS) {
            return self.graph.discard(node, "its value is popped unused", None);
        }
        let statement = match tree.op {
            Op::Call(_) => node,
            _ => {
                let temp =
                    self.graph.temp(tree.ty.widened(), "takes a value that is only evaluated");
                self.graph.store_local(temp, node)
            }
        };
        self.append(statement);
    }

    pub(super) fn load_variable(&mut self, var: Var) {
        let node = match self.variable(var) {
            Variable::Local(local) => self.graph.load_local(local),
            Variable::Leaf(leaf) => self.reuse(leaf),
        };
        self.push(node);
    }

    /// A variable that is stored to, or whose address is taken, is never a leaf.
    fn local_of(&self, var: Var) -> LocalId {
        match self.variable(var) {
            Variable::Local(local) => local,
            Variable::Leaf(_) => unreachable!("the inliner gives a changed argument a local"),
        }
    }

    pub(super) fn store_variable(&mut self, var: Var) {
        let local = self.local_of(var);
        let value = self.pop_as(self.graph[local].ty);
        let store = self.graph.store_local(local, value);
        self.append(store);
    }

    pub(super) fn variable_address(&mut self, var: Var) {
        let address = self.local_address(self.local_of(var));
        self.push(address);
    }

    pub(super) fn local_address(&mut self, local: LocalId) -> NodeId {
        self.graph[local].address_taken = true;
        self.graph.add(Op::LclAddr(local, 0), Ty::ByRef, &[])
    }
}
