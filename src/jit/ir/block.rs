//! Basic blocks and the edges between them.

use std::ops::Range;

use super::Graph;
use crate::il::{ClauseId, RegionId, RegionKind};
use crate::listing::NodeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::jit) struct BlockId(pub u32);

impl BlockId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub(in crate::jit) struct Block {
    pub statements: Vec<NodeId>,
    pub exit: Exit,
    /// The innermost exception region, of the method being compiled, that it lies in.
    pub region: Option<RegionId>,
    /// The handler or filter that it is the entry of.
    pub handles: Option<(ClauseId, RegionKind)>,
    /// How often it runs for each call of the method, as a guess.
    pub weight: f32,
    pub il: Option<Range<u32>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::jit) enum Exit {
    Goto(BlockId),
    Branch {
        taken: BlockId,
        otherwise: BlockId,
    },
    Switch {
        cases: Vec<BlockId>,
        default: BlockId,
    },
    /// By a `RETURN` or a tail call.
    Return,
    Throw,
    /// `next` runs when the finally returns.
    CallFinally {
        clause: ClauseId,
        next: BlockId,
    },
    /// The end of a catch funclet. The runtime resumes at the block.
    CatchReturn(BlockId),
    /// The end of a filter, a finally or a fault.
    FuncletReturn,
}

impl Exit {
    /// A block appears once for each edge to it. Handlers are not successors.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> {
        let (cases, mut first, mut second): (&[BlockId], _, _) = match *self {
            Exit::Goto(next) | Exit::CallFinally { next, .. } | Exit::CatchReturn(next) => {
                (&[], Some(next), None)
            }
            Exit::Branch { taken, otherwise } => (&[], Some(taken), Some(otherwise)),
            Exit::Switch { ref cases, default } => (cases, Some(default), None),
            Exit::Return | Exit::Throw | Exit::FuncletReturn => (&[], None, None),
        };
        let mut cases = cases.iter().copied();
        std::iter::from_fn(move || {
            cases.next().or_else(|| std::mem::replace(&mut first, second.take()))
        })
    }

    pub fn leads_nowhere(&self) -> bool {
        matches!(self, Exit::Return | Exit::Throw | Exit::FuncletReturn)
    }

    pub fn retarget(&mut self, mut new_target: impl FnMut(BlockId) -> BlockId) {
        let mut update = |target: &mut BlockId| *target = new_target(*target);
        match self {
            Exit::Goto(next) | Exit::CallFinally { next, .. } | Exit::CatchReturn(next) => {
                update(next)
            }
            Exit::Branch { taken, otherwise } => [taken, otherwise].into_iter().for_each(update),
            Exit::Switch { cases, default } => cases.iter_mut().chain([default]).for_each(update),
            Exit::Return | Exit::Throw | Exit::FuncletReturn => {}
        }
    }
}

impl Graph<'_> {
    /// The caller gives it statements, an exit and a place in the order.
    pub fn add_block(&mut self, region: Option<RegionId>) -> BlockId {
        let (statements, handles, il) = (Vec::with_capacity(8), None, None);
        self.blocks.push(Block { statements, exit: Exit::Throw, region, handles, weight: 1.0, il });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Takes the other blocks out of the order, and their statements with them.
    pub fn keep_blocks(&mut self, is_reachable: impl Fn(BlockId) -> bool) {
        let mut order = std::mem::take(&mut self.order);
        for block in order.extract_if(.., |block| !is_reachable(*block)) {
            for statement in std::mem::take(&mut self[block].statements) {
                self.discard(statement, "nothing leads to it", None);
            }
        }
        self.order = order;
    }

    /// The handler or filter whose funclet holds the block; `None` for the main body.
    pub fn funclet_of(&self, block: BlockId) -> Option<(ClauseId, RegionKind)> {
        let handler = self.body.regions.enclosing_handler(self[block].region)?;
        Some((handler.clause, handler.kind))
    }

    /// Whether any funclet is left.
    pub fn has_handlers(&self) -> bool {
        !self.body.regions.clauses.is_empty()
            && self.order.iter().any(|&block| self[block].handles.is_some())
    }

    /// Whether an exception in the block may be handled in this method.
    pub fn is_protected(&self, block: BlockId) -> bool {
        let mut around = self.body.regions.outward(self[block].region);
        around.any(|region| region.kind != RegionKind::Handler)
    }
}
