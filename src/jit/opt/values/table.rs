//! The value numbers, and what is known about them at the current point of the dominator tree.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::facts::Fact;
use crate::il::Condition;
use crate::jit::ir::{BlockId, Graph, LocalId, Op, Ty};
use crate::listing::NodeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Value(u32);

impl Value {
    /// This and the values that were made after it.
    pub fn onward(self) -> impl Iterator<Item = Value> {
        (self.0..).map(Value)
    }
}

/// An operation on values. Equal keys give equal values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(Op, Ty, [Option<Value>; 2]);

impl Key {
    pub fn new(op: Op, ty: Ty, operands: &[Value]) -> Key {
        Key(op, ty, [operands.first().copied(), operands.get(1).copied()])
    }
}

/// What holds for a value wherever it exists.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Meaning {
    Opaque,
    Constant(Op, Ty),
    Phi(SmallVec<[Value; 4]>),
    /// Holds why.
    NonNull(&'static str),
    /// The address of a field in what this points at.
    Inside(Value),
    /// Of an array or a string.
    Length,
    /// An int32 from zero up to this.
    UpTo(i64),
    /// An int32 from zero up to, but not including, this one taken as unsigned.
    RemainderOf(Value),
    /// An int32 plus a constant, which is known not to wrap round.
    Offset(Value, i64),
    /// An int32 made 64 bits wide.
    Widened(Value),
    Comparison(Condition, Value, Value),
}

impl Meaning {
    pub fn of_type(ty: Ty) -> Meaning {
        match ty {
            Ty::UByte => Meaning::UpTo(0xFF),
            Ty::UShort => Meaning::UpTo(0xFFFF),
            _ => Meaning::Opaque,
        }
    }
}

/// A tree that gives a value and could be moved ahead of its statement.
#[derive(Clone, Copy)]
pub(super) struct First {
    pub node: NodeId,
    pub block: BlockId,
    pub weight: f32,
    /// How many calls had been passed.
    pub calls: u32,
}

pub(super) struct Entry {
    pub meaning: Meaning,
    pub facts: SmallVec<[Fact; 2]>,
    holder: Option<LocalId>,
    first: Option<First>,
}

enum Undo {
    Variable(usize, Value),
    Holder(Value, Option<LocalId>),
    First(Value, Option<First>),
    Key(Key),
    Fact(Value),
}

pub(super) struct Table {
    entries: Vec<Entry>,
    variables: Vec<Value>,
    numbers: FxHashMap<Key, Value>,
    constants: FxHashMap<(Op, Ty), Value>,
    branches: FxHashMap<BlockId, Value>,
    /// By node: whether it has left the trees.
    withdrawn: Vec<bool>,
    log: Vec<Undo>,
}

impl std::ops::Index<Value> for Table {
    type Output = Entry;

    fn index(&self, value: Value) -> &Entry {
        &self.entries[value.0 as usize]
    }
}

impl Table {
    pub fn new(variables: usize, nodes: usize) -> Table {
        let (constants, branches, withdrawn) = Default::default();
        let (entries, log) = (Vec::with_capacity(variables + nodes), Vec::with_capacity(nodes));
        let numbers = FxHashMap::with_capacity_and_hasher(nodes.min(256) / 4, Default::default());
        let mut table =
            Table { entries, variables: Vec::new(), numbers, constants, branches, withdrawn, log };
        table.variables = (0..variables).map(|_| table.fresh(Meaning::Opaque)).collect();
        table
    }

    fn entry(&mut self, value: Value) -> &mut Entry {
        &mut self.entries[value.0 as usize]
    }

    pub fn mark(&self) -> usize {
        self.log.len()
    }

    pub fn undo_to(&mut self, mark: usize) {
        while self.log.len() > mark
            && let Some(undo) = self.log.pop()
        {
            match undo {
                Undo::Variable(variable, value) => self.variables[variable] = value,
                Undo::Holder(value, holder) => self.entry(value).holder = holder,
                Undo::First(value, first) => self.entry(value).first = first,
                Undo::Key(key) => _ = self.numbers.remove(&key),
                Undo::Fact(value) => _ = self.entry(value).facts.pop(),
            }
        }
    }

    pub fn fresh(&mut self, meaning: Meaning) -> Value {
        self.entries.push(Entry { meaning, facts: SmallVec::new(), holder: None, first: None });
        Value(self.entries.len() as u32 - 1)
    }

    /// Gives the first.
    pub fn fresh_phis(&mut self, count: usize) -> Value {
        let first = Value(self.entries.len() as u32);
        (0..count).for_each(|_| _ = self.fresh(Meaning::Phi(SmallVec::new())));
        first
    }

    pub fn constant(&mut self, op: Op, ty: Ty) -> Value {
        let ty = if ty.is_wide() { Ty::Long } else { ty };
        self.constants.get(&(op, ty)).copied().unwrap_or_else(|| {
            let value = self.fresh(Meaning::Constant(op, ty));
            self.constants.insert((op, ty), value);
            value
        })
    }

    pub fn as_constant(&self, value: Value) -> Option<Op> {
        match self[value].meaning {
            Meaning::Constant(op, _) => Some(op),
            _ => None,
        }
    }

    pub fn as_int(&self, value: Value) -> Option<i64> {
        match self[value].meaning {
            Meaning::Constant(Op::Int(constant), _) => Some(constant),
            _ => None,
        }
    }

    /// The int32 that a 64-bit value was made from.
    pub fn narrowed(&mut self, value: Value) -> Option<Value> {
        match self[value].meaning {
            Meaning::Widened(narrow) => Some(narrow),
            Meaning::Constant(op @ Op::Int(0..=0x7FFF_FFFF), _) => Some(self.constant(op, Ty::Int)),
            _ => None,
        }
    }

    pub fn look_up(&self, key: &Key) -> Option<Value> {
        self.numbers.get(key).copied()
    }

    pub fn number(&mut self, key: Key, meaning: Meaning) -> Value {
        self.look_up(&key).unwrap_or_else(|| {
            let value = self.fresh(meaning);
            self.remember(key, value);
            value
        })
    }

    /// The key must be new.
    pub fn remember(&mut self, key: Key, value: Value) {
        self.numbers.insert(key, value);
        self.log.push(Undo::Key(key));
    }

    pub fn current(&self, variable: usize) -> Value {
        self.variables[variable]
    }

    pub fn assign(&mut self, variable: usize, value: Value) {
        self.log.push(Undo::Variable(
            variable,
            std::mem::replace(&mut self.variables[variable], value),
        ));
    }

    /// A local that holds the value now.
    pub fn holder(&self, value: Value) -> Option<LocalId> {
        self[value].holder.filter(|local| self.current(local.index()) == value)
    }

    pub fn set_holder(&mut self, value: Value, local: LocalId) {
        let old = self.entry(value).holder.replace(local);
        self.log.push(Undo::Holder(value, old));
    }

    pub fn first(&self, value: Value) -> Option<First> {
        self[value].first.filter(|first| self.withdrawn.get(first.node.0 as usize) != Some(&true))
    }

    pub fn offer(&mut self, value: Value, first: First) {
        // One from outside the loop is the better one to keep.
        if self
            .first(value)
            .is_none_or(|known| known.calls != first.calls && known.weight >= first.weight)
        {
            let old = self.entry(value).first.replace(first);
            self.log.push(Undo::First(value, old));
        }
    }

    /// The tree's nodes can no longer lend their values.
    pub fn withdraw(&mut self, graph: &Graph, root: NodeId) {
        self.withdrawn.resize(graph.nodes.len(), false);
        graph.walk(root, &mut |node, _| self.withdrawn[node.0 as usize] = true);
    }

    pub fn add_fact(&mut self, value: Value, fact: Fact) {
        self.entry(value).facts.push(fact);
        self.log.push(Undo::Fact(value));
    }

    pub fn add_phi_input(&mut self, phi: Value, input: Value) {
        if let Meaning::Phi(inputs) = &mut self.entry(phi).meaning {
            inputs.push(input);
        }
    }

    pub fn note_branch(&mut self, block: BlockId, condition: Value) {
        self.branches.insert(block, condition);
    }

    /// The comparison of integers that ends a block.
    pub fn branch_of(&self, block: BlockId) -> Option<(Condition, Value, Value)> {
        match self[*self.branches.get(&block)?].meaning {
            Meaning::Comparison(condition, left, right) => Some((condition, left, right)),
            _ => None,
        }
    }
}
