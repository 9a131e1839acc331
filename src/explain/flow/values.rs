//! The values that machine code makes, as a graph.
//!
//! Each result of an instruction is a value of its own, and a copy is the same value. So a fact
//! about a value holds wherever the allocator moves it, and two equal constants can have different
//! names.

use std::ops::Index;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::asm::{Flags, Label, Op};
use crate::explain::blocks::BlockId;
use crate::target::convention::Reg;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::explain) struct ValueId(u32);

impl ValueId {
    /// What a place holds if nothing may read it: a register after a call, say.
    pub const NONE: ValueId = ValueId(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub(in crate::explain) type Operands = SmallVec<[ValueId; 3]>;

#[derive(Debug)]
pub(in crate::explain) struct Value {
    pub kind: Kind,
    pub bytes: u8,
    /// The instruction that made it. For a constant made in parts, the first.
    pub maker: Option<u32>,
}

#[derive(Debug, PartialEq)]
pub(in crate::explain) enum Kind {
    Opaque,
    /// What this register held when the method was entered.
    Entry(Reg),
    /// What this register held when code was entered from elsewhere.
    Incoming(Reg),
    Constant(u64),
    /// An address in the stack.
    Stack(Slot),
    /// The address of the method's data at this offset.
    Data(u32),
    Label(Label),
    /// `memory` is the last write before it.
    Load {
        address: ValueId,
        memory: ValueId,
    },
    Apply(Op, Operands),
    /// A narrower value, with bytes above it that are not known.
    Widened(ValueId),
    /// What its maker, a call, left in this register.
    Result(Reg),
    Flags(Flags, Operands),
    /// The state of memory after its maker, which may have written to it.
    Write {
        previous: ValueId,
    },
    /// Whichever value the path to this block brought. See [`Values::inputs`].
    Join(BlockId),
}

/// A place in the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::explain) struct Slot {
    pub anchor: Anchor,
    pub offset: i64,
}

impl Slot {
    pub fn plus(self, bytes: i64) -> Slot {
        Slot { offset: self.offset.wrapping_add(bytes), ..self }
    }

    /// How far above `start` it is, if both count from the same place.
    pub fn above(self, start: Slot) -> Option<i64> {
        (self.anchor == start.anchor).then(|| self.offset.wrapping_sub(start.offset))
    }
}

/// What a slot's offset counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::explain) enum Anchor {
    /// The stack pointer when the method was entered.
    Entry,
    /// The frame pointer, where the text does not show it being set.
    FramePointer,
    /// The stack pointer at this instruction, since it is not known how it got there.
    StackAt(u32),
}

pub(in crate::explain) struct Values {
    all: Vec<Value>,
    /// Changes of size are made once, so that they keep a value's identity.
    resized: FxHashMap<(ValueId, u8, Resize), ValueId>,
    inputs: FxHashMap<ValueId, SmallVec<[(BlockId, ValueId); 2]>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Resize {
    Truncate,
    Extend { signed: bool },
    Widen,
}

impl Index<ValueId> for Values {
    type Output = Value;

    fn index(&self, id: ValueId) -> &Value {
        &self.all[id.index()]
    }
}

impl Values {
    pub(super) fn new() -> Values {
        let none = Value { kind: Kind::Opaque, bytes: 8, maker: None };
        Values { all: vec![none], resized: FxHashMap::default(), inputs: FxHashMap::default() }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = ValueId> + use<> {
        (1..self.all.len() as u32).map(ValueId)
    }

    pub(super) fn add(&mut self, kind: Kind, bytes: u8, maker: Option<usize>) -> ValueId {
        self.all.push(Value { kind, bytes, maker: maker.map(|at| at as u32) });
        ValueId(self.all.len() as u32 - 1)
    }

    /// Its low bytes.
    pub(super) fn truncate(&mut self, value: ValueId, bytes: u8) -> ValueId {
        if self[value].bytes <= bytes {
            return value;
        }
        match self.resizing(value) {
            Some((_, inner)) if self[inner].bytes >= bytes => self.truncate(inner, bytes),
            Some((how, inner)) => self.resize(inner, bytes, how),
            None => self.resize(value, bytes, Resize::Truncate),
        }
    }

    pub(super) fn resize(&mut self, value: ValueId, bytes: u8, how: Resize) -> ValueId {
        if self[value].bytes == bytes {
            return value;
        }
        if let Some(&known) = self.resized.get(&(value, bytes, how)) {
            return known;
        }
        let kind = match how {
            Resize::Truncate => Kind::Apply(Op::Truncate, smallvec![value]),
            Resize::Extend { signed } => Kind::Apply(Op::Extend { signed }, smallvec![value]),
            Resize::Widen => Kind::Widened(value),
        };
        let made = self.add(kind, bytes, None);
        self.resized.insert((value, bytes, how), made);
        made
    }

    fn resizing(&self, value: ValueId) -> Option<(Resize, ValueId)> {
        match &self[value].kind {
            Kind::Apply(Op::Truncate, operands) => Some((Resize::Truncate, operands[0])),
            &Kind::Apply(Op::Extend { signed }, ref operands) => {
                Some((Resize::Extend { signed }, operands[0]))
            }
            &Kind::Widened(inner) => Some((Resize::Widen, inner)),
            _ => None,
        }
    }

    /// The first value that has the same low `bytes`, looking through changes of size.
    pub fn root(&self, mut value: ValueId, bytes: u8) -> ValueId {
        while let Some((_, inner)) = self.resizing(value)
            && self[inner].bytes.min(self[value].bytes) >= bytes
        {
            value = inner;
        }
        value
    }

    /// Whether reading a register that was written with `held` gives `value`, which is wider.
    pub fn widens(&self, value: ValueId, held: ValueId) -> bool {
        match self.resizing(value) {
            Some((Resize::Extend { signed: false }, inner)) => {
                inner == held && self[held].bytes == 4
            }
            Some((Resize::Widen, inner)) => inner == held,
            _ => false,
        }
    }

    /// The fewest bytes that a value has had on its way from its [root](Self::root) at `bytes`.
    pub fn narrowest(&self, mut value: ValueId, bytes: u8) -> u8 {
        let root = self.root(value, bytes);
        let mut least = self[root].bytes;
        while value != root
            && let Some((_, inner)) = self.resizing(value)
        {
            least = least.min(self[value].bytes);
            value = inner;
        }
        least
    }

    /// The root of anything that a register may hold: nothing there is narrower than an int.
    pub fn origin(&self, value: ValueId) -> ValueId {
        self.root(value, 4)
    }

    pub fn maker(&self, value: ValueId) -> Option<usize> {
        self[self.origin(value)].maker.map(|at| at as usize)
    }

    /// Zero-extended.
    pub fn constant(&self, value: ValueId) -> Option<u64> {
        match &self[value].kind {
            Kind::Constant(bits) => Some(*bits),
            Kind::Apply(op @ (Op::Truncate | Op::Extend { .. }), operands) => {
                let inner = (self.constant(operands[0])?, self[operands[0]].bytes.min(8));
                op.evaluate(self[value].bytes.min(8), &[inner])
            }
            _ => None,
        }
    }

    pub fn signed_constant(&self, value: ValueId) -> Option<i64> {
        Some(sign_extended(self.constant(value)?, self[value].bytes))
    }

    pub fn slot(&self, address: ValueId) -> Option<Slot> {
        match self[address].kind {
            Kind::Stack(slot) => Some(slot),
            _ => None,
        }
    }

    pub fn operation(&self, value: ValueId) -> Option<(Op, &[ValueId])> {
        match &self[value].kind {
            Kind::Apply(op, operands) => Some((*op, operands)),
            _ => None,
        }
    }

    /// An address as a value and a constant that is added to it.
    pub fn displaced(&self, address: ValueId) -> (ValueId, i64) {
        if let Some((Op::Add, &[base, displacement])) = self.operation(address)
            && let Some(displacement) = self.signed_constant(displacement)
        {
            return (self.origin(base), displacement);
        }
        (self.origin(address), 0)
    }

    /// The same, through any number of additions.
    pub fn fully_displaced(&self, address: ValueId) -> (ValueId, i64) {
        let (mut base, mut offset) = self.displaced(address);
        for _ in 0..8 {
            let (inner, more) = self.displaced(base);
            (base, offset) = (inner, offset.wrapping_add(more));
        }
        (base, offset)
    }

    /// For a value that was loaded, the pointer and the offset that it was loaded from.
    pub fn loaded_from(&self, value: ValueId) -> Option<(ValueId, i64)> {
        match self[self.origin(value)].kind {
            Kind::Load { address, .. } => Some(self.displaced(address)),
            _ => None,
        }
    }

    /// For a join, each predecessor with what it brings.
    pub fn inputs(&self, join: ValueId) -> &[(BlockId, ValueId)] {
        self.inputs.get(&join).map_or(&[], |inputs| inputs)
    }

    pub(super) fn set_inputs(&mut self, join: ValueId, inputs: SmallVec<[(BlockId, ValueId); 2]>) {
        self.inputs.insert(join, inputs);
    }

    /// Whether paths that bring these two bring the same.
    pub(super) fn agree(&self, a: ValueId, b: ValueId) -> bool {
        let is_plain = matches!(self[a].kind, Kind::Constant(_) | Kind::Stack(_));
        a == b || is_plain && self[a].kind == self[b].kind && self[a].bytes == self[b].bytes
    }

    /// A value that one path spills and reloads comes back narrower, and so seems to differ. If
    /// that is all that a join joins, it becomes that value.
    pub(super) fn dissolve(&mut self, join: ValueId) -> bool {
        let mut source = None;
        let mut bytes = self[join].bytes;
        for &(_, input) in self.inputs(join) {
            let origin = self.origin(input);
            if origin != join && *source.get_or_insert(origin) != origin {
                return false;
            }
            let steps = std::iter::successors(Some(input), |&it| Some(self.resizing(it)?.1));
            let on_the_way = steps.take_while(|&it| it != origin).chain([origin]);
            bytes = on_the_way.map(|it| self[it].bytes).fold(bytes, u8::min);
        }
        let Some(source) = source.filter(|&it| it != ValueId::NONE) else { return false };
        let narrow = self.truncate(source, bytes);
        self.all[join.index()].kind = Kind::Widened(narrow);
        self.inputs.remove(&join);
        true
    }
}

pub(in crate::explain) fn sign_extended(bits: u64, bytes: u8) -> i64 {
    let unused = 64 - 8 * u32::from(bytes.clamp(1, 8));
    (bits as i64) << unused >> unused
}
