//! The value numbers, and what is known about them at the current point of the dominator tree.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::facts::Fact;
use crate::il::Condition;
use crate::jit::ir::{BlockId, Graph, LocalId, Op, Ty};
use crate::jit::lists::Lists;
use crate::listing::NodeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Value(u32);

impl Value {
    /// The value that was made so many after this one.
    pub fn plus(self, count: u32) -> Value {
        Value(self.0 + count)
    }
}

/// An operation on values. Equal keys give equal values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key([Value; 2], Op, Ty);

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Key([first, second], op, _) = self;
        state.write_u64(u64::from(first.0) << 32 | u64::from(second.0));
        op.hash(state);
    }
}

impl Key {
    pub fn new(op: Op, ty: Ty, operands: &[Value]) -> Key {
        const ABSENT: Value = Value(u32::MAX);
        Key([0, 1].map(|index| operands.get(index).copied().unwrap_or(ABSENT)), op, ty)
    }
}

/// What holds for a value wherever it exists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Opaque,
    Constant(Op),
    /// Holds its number, for [`Table::phi_inputs`].
    Phi(u32),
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
    /// The same, except that it may wrap round.
    WrappingOffset(Value, i64),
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

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub meaning: Meaning,
    /// In [`Table::facts`].
    latest_fact: Option<u32>,
    holder: Option<LocalId>,
    first: Option<First>,
}

impl Entry {
    const fn new(meaning: Meaning) -> Entry {
        Entry { meaning, latest_fact: None, holder: None, first: None }
    }
}

pub(super) struct Scope {
    block: BlockId,
    /// The length of the log.
    mark: usize,
}

enum Undo {
    Variable(u32, Value),
    Holder(Value, Option<LocalId>),
    First(Value, Option<First>),
    Fact(Value),
}

pub(super) struct Table {
    entries: Vec<Entry>,
    variables: Vec<Value>,
    /// Each holds only while the block that added it is open.
    numbers: FxHashMap<Key, (Value, BlockId)>,
    block: BlockId,
    /// By block: whether it is the current one or dominates it.
    is_open: Vec<bool>,
    constants: FxHashMap<(Op, Ty), Value>,
    /// Each with the one before it about the same value.
    facts: Vec<(Fact, Option<u32>)>,
    phi_inputs: Lists<Value>,
    /// By block.
    branches: Vec<Option<Value>>,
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
    pub fn new(variables: usize, nodes: usize, blocks: usize) -> Table {
        let mut entries = Vec::with_capacity(variables + nodes);
        entries.resize(variables, Entry::new(Meaning::Opaque));
        Table {
            entries,
            variables: (0..variables as u32).map(Value).collect(),
            numbers: FxHashMap::with_capacity_and_hasher(nodes / 8, Default::default()),
            block: BlockId(0),
            is_open: vec![false; blocks],
            constants: FxHashMap::with_capacity_and_hasher(nodes.min(512) / 16, Default::default()),
            facts: Vec::with_capacity(nodes / 4),
            phi_inputs: Lists::new(0),
            branches: vec![None; blocks],
            withdrawn: Vec::new(),
            log: Vec::with_capacity(nodes),
        }
    }

    fn entry(&mut self, value: Value) -> &mut Entry {
        &mut self.entries[value.0 as usize]
    }

    pub fn enter(&mut self, block: BlockId) -> Scope {
        (self.block, self.is_open[block.index()]) = (block, true);
        Scope { block, mark: self.log.len() }
    }

    /// Forgets what was learnt since the scope was entered.
    pub fn leave(&mut self, Scope { block, mark }: Scope) {
        self.is_open[block.index()] = false;
        while self.log.len() > mark
            && let Some(undo) = self.log.pop()
        {
            match undo {
                Undo::Variable(variable, value) => self.variables[variable as usize] = value,
                Undo::Holder(value, holder) => self.entry(value).holder = holder,
                Undo::First(value, first) => self.entry(value).first = first,
                Undo::Fact(value) => {
                    self.entry(value).latest_fact =
                        self.facts.pop().and_then(|(_, earlier)| earlier);
                }
            }
        }
    }

    pub fn fresh(&mut self, meaning: Meaning) -> Value {
        self.entries.push(Entry::new(meaning));
        Value(self.entries.len() as u32 - 1)
    }

    /// Gives the first.
    pub fn fresh_phis(&mut self, count: u32) -> Value {
        let first = Value(self.entries.len() as u32);
        self.entries.extend((0..count).map(|number| Entry::new(Meaning::Phi(number))));
        self.phi_inputs = Lists::new(count as usize);
        first
    }

    pub fn constant(&mut self, op: Op, ty: Ty) -> Value {
        let ty = if ty.is_wide() { Ty::Long } else { ty };
        self.constants.get(&(op, ty)).copied().unwrap_or_else(|| {
            let value = self.fresh(Meaning::Constant(op));
            self.constants.insert((op, ty), value);
            value
        })
    }

    pub fn as_constant(&self, value: Value) -> Option<Op> {
        match self[value].meaning {
            Meaning::Constant(op) => Some(op),
            _ => None,
        }
    }

    pub fn as_int(&self, value: Value) -> Option<i64> {
        match self[value].meaning {
            Meaning::Constant(Op::Int(constant)) => Some(constant),
            _ => None,
        }
    }

    /// The int32 that a 64-bit value was made from.
    pub fn narrowed(&mut self, value: Value) -> Option<Value> {
        match self[value].meaning {
            Meaning::Widened(narrow) => Some(narrow),
            Meaning::Constant(op @ Op::Int(0..=0x7FFF_FFFF)) => Some(self.constant(op, Ty::Int)),
            _ => None,
        }
    }

    pub fn look_up(&self, key: &Key) -> Option<Value> {
        self.numbers.get(key).filter(|(_, block)| self.is_open[block.index()]).map(|known| known.0)
    }

    pub fn number(&mut self, key: Key, meaning: Meaning) -> Value {
        let new = (Value(self.entries.len() as u32), self.block);
        let known = self.numbers.entry(key).or_insert(new);
        if *known != new && self.is_open[known.1.index()] {
            return known.0;
        }
        *known = new;
        self.fresh(meaning)
    }

    /// The key must be new.
    pub fn remember(&mut self, key: Key, value: Value) {
        self.numbers.insert(key, (value, self.block));
    }

    pub fn current(&self, variable: usize) -> Value {
        self.variables[variable]
    }

    pub fn assign(&mut self, variable: usize, value: Value) {
        self.log.push(Undo::Variable(
            variable as u32,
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
        let index = self.facts.len() as u32;
        let earlier = self.entry(value).latest_fact.replace(index);
        self.facts.push((fact, earlier));
        self.log.push(Undo::Fact(value));
    }

    /// From the latest to the first.
    pub fn all_facts(&self, value: Value) -> impl Iterator<Item = Fact> {
        let mut next = self[value].latest_fact;
        std::iter::from_fn(move || {
            let (fact, earlier) = self.facts[next? as usize];
            next = earlier;
            Some(fact)
        })
    }

    pub fn phi_inputs(&self, number: u32) -> Vec<Value> {
        self.phi_inputs.iter(number as usize).copied().collect()
    }

    pub fn add_phi_input(&mut self, phi: Value, input: Value) {
        if let Meaning::Phi(number) = self[phi].meaning {
            self.phi_inputs.push(number as usize, input);
        }
    }

    pub fn note_branch(&mut self, block: BlockId, condition: Value) {
        self.branches[block.index()] = Some(condition);
    }

    /// The comparison of integers that ends a block.
    pub fn branch_of(&self, block: BlockId) -> Option<(Condition, Value, Value)> {
        match self[self.branches[block.index()]?].meaning {
            Meaning::Comparison(condition, left, right) => Some((condition, left, right)),
            _ => None,
        }
    }
}
