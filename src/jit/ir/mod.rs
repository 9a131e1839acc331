//! The compiler's intermediate form: basic blocks of statement trees, with RyuJIT's node names.
//!
//! Operands are evaluated left to right. Statements are flat: a store, a check or a jump is always
//! the root of its tree, so a local never changes in the middle of one. Calls may nest. A block's
//! last statement is its terminator, and [`Exit`] says where that leads.

mod block;
mod by_node;
mod describe;
mod local;
mod node;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) use block::{Block, BlockId, Exit};
pub(super) use by_node::ByNode;
pub(super) use local::{Local, LocalId, Role};
pub(super) use node::*;

use crate::il::{Body, Var};
use crate::listing::comment::OptNote;
use crate::listing::{Comment, InlinedVariable, InlineeId, NodeId};
use crate::types::{MethodId, TypeId, Types};

/// One method while it is compiled.
pub(super) struct Graph<'a> {
    pub types: &'a Types,
    pub body: &'a Body,
    /// Never shrinks: a node that is taken out of the trees keeps its id.
    pub nodes: Vec<Node>,
    pub locals: Vec<Local>,
    pub blocks: Vec<Block>,
    /// The reachable blocks, in the order of the code. The entry is first.
    pub order: Vec<BlockId>,
    pub calls: Vec<Call>,
    /// Stamped on each new node.
    pub origin: Origin,
    /// A method for each call that was inlined.
    pub inlined: Vec<MethodId>,
    /// Whether it was told that an instruction set is missing, which .NET might have.
    pub asks_for_hardware: bool,
    /// `None` when comments are off.
    pub notes: Option<Notes>,
}

/// The side tables that explain the trees.
#[derive(Default)]
pub(super) struct Notes {
    pub comments: FxHashMap<NodeId, SmallVec<[Comment; 1]>>,
    pub removals: ByNode<Removal>,
    pub verdicts: Vec<(NodeId, OptNote)>,
    /// Why each bounds check could not be removed at the first try, which has the most facts.
    pub kept_checks: FxHashMap<NodeId, &'static str>,
    /// The ids of the nodes that get no verdicts: a cloned loop's tests and its checked copy.
    pub unreported: Vec<std::ops::Range<u32>>,
    /// One for each of [`Graph::inlined`].
    pub inlined: Vec<InlinedCall>,
    /// The temporaries that stand for inlinees' variables, by rising id.
    pub inlined_variables: Vec<(LocalId, InlinedVariable)>,
}

#[derive(Clone, Copy)]
pub(super) struct InlinedCall {
    pub node: NodeId,
    /// In its caller's IL.
    pub il_offset: Option<u32>,
}

impl Notes {
    fn new(instructions: usize) -> Notes {
        Notes {
            comments: FxHashMap::with_capacity_and_hasher(instructions / 2, Default::default()),
            verdicts: Vec::with_capacity(instructions / 2),
            ..Notes::default()
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Removal {
    pub reason: &'static str,
    pub successor: Option<NodeId>,
}

macro_rules! tables {
    ($($field:ident[$id:ty] -> $item:ty;)*) => {$(
        impl std::ops::Index<$id> for Graph<'_> {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for Graph<'_> {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0 as usize]
            }
        }
    )*};
}

tables! {
    nodes[NodeId] -> Node;
    locals[LocalId] -> Local;
    blocks[BlockId] -> Block;
    calls[CallId] -> Call;
}

impl<'a> Graph<'a> {
    pub fn new(types: &'a Types, body: &'a Body, comments: bool) -> Self {
        Graph {
            types,
            body,
            nodes: Vec::with_capacity(
                2 * body.instructions.len() + (8 * body.instructions.len()).min(4096) + 64,
            ),
            locals: Vec::with_capacity(
                body.args.len() + body.locals.len() + body.instructions.len() / 2 + 16,
            ),
            blocks: Vec::with_capacity(body.instructions.len().min(1024) / 2 + 8),
            order: Vec::new(),
            calls: Vec::with_capacity(body.instructions.len() + 8),
            origin: Origin::default(),
            inlined: Vec::new(),
            asks_for_hardware: false,
            notes: comments.then(|| Notes::new(body.instructions.len())),
        }
    }

    pub fn method(&self) -> MethodId {
        self.body.method
    }

    /// The method that a node was inlined from.
    pub fn inlinee_of(&self, node: NodeId) -> Option<MethodId> {
        Some(self.inlined[self[node].origin.inlinee?.index()])
    }

    /// Where a node is in the IL that has it, which may be an inlinee's.
    pub fn own_il_offset(&self, node: NodeId) -> Option<u32> {
        let origin = self[node].origin;
        if origin.inlinee.is_some() { Some(origin.inlinee_offset) } else { origin.il_offset }
    }

    /// Makes the nodes to come those of a new inlinee, in place of `call`.
    pub fn begin_inlinee(&mut self, call: NodeId, method: MethodId) {
        self.origin.inlinee = Some(InlineeId(self.inlined.len() as u32));
        self.origin.inlinee_offset = 0;
        self.inlined.push(method);
        let il_offset = self.own_il_offset(call);
        if let Some(notes) = &mut self.notes {
            notes.inlined.push(InlinedCall { node: call, il_offset });
        }
    }

    /// Says that a temporary stands for a variable of the inlinee that is being imported.
    pub fn note_inlined_variable(&mut self, local: LocalId, var: Var, ty: TypeId) {
        let may_change = !self[local].is_single_def;
        if let Some((notes, inlinee)) = self.notes.as_mut().zip(self.origin.inlinee) {
            notes.inlined_variables.push((local, InlinedVariable { inlinee, var, ty, may_change }));
        }
    }

    pub fn add(&mut self, op: Op, ty: Ty, operands: &[NodeId]) -> NodeId {
        self.add_with(op, ty, operands, Flags::empty())
    }

    pub fn add_with(&mut self, op: Op, ty: Ty, operands: &[NodeId], flags: Flags) -> NodeId {
        self.push_node(op, ty, operands, flags)
    }

    /// Inlined into the makers of the commonest nodes, where most of it folds away.
    #[inline(always)]
    fn push_node(&mut self, op: Op, ty: Ty, operands: &[NodeId], flags: Flags) -> NodeId {
        let (flags, height) = self.summary(op, ty, operands, flags);
        // A copy whose length is known needs no call.
        let operands = match *operands {
            [] => SmallVec::new(),
            [first] => SmallVec::from_buf_and_len([first; 4], 1),
            [first, second] => SmallVec::from_buf_and_len([first, second, first, first], 2),
            _ => SmallVec::from_slice(operands),
        };
        self.nodes.push(Node { op, ty, operands, flags, height, origin: self.origin });
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// Works out a node's effects and height again from its operands'.
    pub fn summarise(&mut self, id: NodeId) {
        let node = &self[id];
        let summary = self.summary(node.op, node.ty, &node.operands, node.flags);
        let node = &mut self[id];
        (node.flags, node.height) = summary;
    }

    #[inline(always)]
    fn summary(&self, op: Op, ty: Ty, operands: &[NodeId], given: Flags) -> (Flags, u8) {
        let (mut flags, mut height) = (self.effects_of(op, ty, given), 0);
        for &operand in operands {
            flags |= self[operand].flags & Flags::EFFECTS;
            height = height.max(self[operand].height);
        }
        ((given - Flags::EFFECTS) | flags, height.saturating_add(1))
    }

    /// What the node does itself, leaving its operands aside.
    pub fn own_effects(&self, id: NodeId) -> Flags {
        self.effects_of(self[id].op, self[id].ty, self[id].flags)
    }

    #[inline(always)]
    fn effects_of(&self, op: Op, ty: Ty, given: Flags) -> Flags {
        let when = |condition, flags| if condition { flags } else { Flags::empty() };
        let faults = when(!given.contains(Flags::NON_FAULTING), Flags::THROWS);
        match op {
            Op::LclVar(local) | Op::LclFld(local, _) => {
                when(self[local].address_taken, Flags::READS)
            }
            Op::StoreLclVar(local) | Op::StoreLclFld(local, _) => {
                when(self[local].address_taken, Flags::WRITES)
            }
            Op::Ind if given.contains(Flags::VOLATILE) => Flags::READS | Flags::WRITES | faults,
            Op::Ind => Flags::READS | faults,
            Op::StoreInd => Flags::WRITES | faults,
            Op::ArrLength => faults,
            Op::Binary(Arith::Div | Arith::Mod | Arith::UDiv | Arith::UMod) if !ty.is_float() => {
                faults
            }
            Op::NullCheck | Op::BoundsCheck | Op::CkFinite | Op::Checked { .. } => Flags::THROWS,
            Op::Cast(cast) => when(cast.checked, Flags::THROWS),
            Op::Call(_) | Op::InitClass(_) | Op::LclHeap | Op::Atomic { .. } => Flags::EFFECTS,
            Op::Barrier(_) => Flags::READS | Flags::WRITES,
            _ => Flags::empty(),
        }
    }

    pub fn operand(&self, id: NodeId, index: usize) -> NodeId {
        self[id].operands[index]
    }

    pub fn int(&mut self, ty: Ty, value: i64) -> NodeId {
        self.push_node(Op::Int(ty.wrap(value)), ty, &[], Flags::empty())
    }

    pub fn float(&mut self, ty: Ty, value: f64) -> NodeId {
        self.add(Op::Float(value.to_bits()), ty, &[])
    }

    pub fn as_int(&self, id: NodeId) -> Option<i64> {
        match self[id].op {
            Op::Int(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_local(&self, id: NodeId) -> Option<LocalId> {
        match self[id].op {
            Op::LclVar(local) => Some(local),
            _ => None,
        }
    }

    pub fn as_call(&self, id: NodeId) -> Option<&Call> {
        match self[id].op {
            Op::Call(call) => Some(&self[call]),
            _ => None,
        }
    }

    pub fn load_local(&mut self, local: LocalId) -> NodeId {
        self.push_node(Op::LclVar(local), self[local].ty.widened(), &[], Flags::empty())
    }

    pub fn store_local(&mut self, local: LocalId, value: NodeId) -> NodeId {
        self.push_node(Op::StoreLclVar(local), self[local].ty.widened(), &[value], Flags::empty())
    }

    pub fn call(&mut self, call: Call, ty: Ty, arguments: &[NodeId]) -> NodeId {
        self.calls.push(call);
        self.add(Op::Call(CallId(self.calls.len() as u32 - 1)), ty, arguments)
    }

    /// A node that owns instructions which no tree asks for, such as a prolog's.
    #[inline]
    pub fn step(&mut self, name: &'static StepName, ty: Ty, operands: &[NodeId]) -> NodeId {
        self.push_node(Op::Step(name), ty, operands, Flags::empty())
    }

    /// A copy of a tree, with its comments, that comes from where the original does.
    pub fn copy_tree(&mut self, id: NodeId) -> NodeId {
        let mut node = Node { operands: SmallVec::from_slice(&self[id].operands), ..self[id] };
        for operand in &mut node.operands {
            *operand = self.copy_tree(*operand);
        }
        if let Op::Call(call) = &mut node.op {
            self.calls.push(self[*call].clone());
            *call = CallId(self.calls.len() as u32 - 1);
        }
        let copy = NodeId(self.nodes.len() as u32);
        self.nodes.push(node);
        if let Some(notes) = &mut self.notes
            && let Some(comments) = notes.comments.get(&id).cloned()
        {
            notes.comments.insert(copy, comments);
        }
        copy
    }

    /// Calls `visit` on each node of a tree, in the order of evaluation.
    pub fn walk(&self, root: NodeId, visit: &mut impl FnMut(NodeId, &Node)) {
        let node = &self[root];
        for &operand in &node.operands {
            // Half of all nodes are leaves, which are not worth a call.
            match &self[operand] {
                leaf if leaf.operands.is_empty() => visit(operand, leaf),
                _ => self.walk(operand, visit),
            }
        }
        visit(root, node);
    }

    pub fn any(&self, root: NodeId, test: &impl Fn(&Node) -> bool) -> bool {
        test(&self[root]) || self[root].operands.iter().any(|&operand| self.any(operand, test))
    }

    pub fn same_tree(&self, a: NodeId, b: NodeId) -> bool {
        let (a, b) = (&self[a], &self[b]);
        (a.op, a.ty) == (b.op, b.ty)
            && a.operands.iter().zip(&b.operands).all(|(&a, &b)| self.same_tree(a, b))
    }

    pub fn statements(&self) -> impl Iterator<Item = NodeId> {
        self.order.iter().flat_map(|&block| self[block].statements.iter().copied())
    }

    /// Attaches a comment. `make` does not run when comments are off.
    pub fn note<C: Into<Comment>>(
        &mut self,
        node: NodeId,
        make: impl FnOnce(&Self) -> C,
    ) -> NodeId {
        if let Some(comment) = self.notes.is_some().then(|| make(self).into())
            && let Some(notes) = &mut self.notes
        {
            notes.comments.entry(node).or_default().push(comment);
        }
        node
    }

    /// Records why `old` leaves the trees, and moves its comments to the node that does its work.
    pub fn replace(&mut self, old: NodeId, new: NodeId, reason: &'static str) -> NodeId {
        if let Some(notes) = &mut self.notes {
            notes.removals.insert(old, Removal { reason, successor: Some(new) });
            if let Some(comments) = notes.comments.remove(&old) {
                notes.comments.entry(new).or_default().extend(comments);
            }
        }
        new
    }

    /// Records why one node leaves the trees, while its operands may stay.
    pub fn forget(&mut self, node: NodeId, reason: &'static str) {
        if let Some(notes) = &mut self.notes {
            notes.removals.insert(node, Removal { reason, successor: None });
        }
    }

    /// Records why a whole tree is dropped. Its comments go with it.
    pub fn discard(&mut self, root: NodeId, reason: &'static str, successor: Option<NodeId>) {
        let Some(mut notes) = self.notes.take() else { return };
        self.walk(root, &mut |id, _| {
            notes.removals.insert(id, Removal { reason, successor });
        });
        self.notes = Some(notes);
    }
}
