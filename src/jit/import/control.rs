//! Blocks and the jumps between them, into handlers and out of protected regions.

use super::Importer;
use super::stack::STACK_SLOT;
use crate::il::{ClauseId, Condition, HandlerKind, InstrId, RegionId, RegionKind, Relation};
use crate::jit::ir::{BlockId, Exit, JumpKind, LocalId, Op, Ty};
use crate::listing::NodeId;
use crate::listing::comment::HandlerNote;
use crate::target::Helper;

impl Importer<'_, '_> {
    fn region_of(&self, id: InstrId) -> Option<RegionId> {
        self.inline.map_or(self.body[id].region, |site| site.region)
    }

    fn block_at(&mut self, id: InstrId) -> BlockId {
        let region = self.region_of(id);
        if self.blocks.is_empty() {
            self.blocks.resize(self.body.instructions.len(), None);
        }
        *self.blocks[id.index()].get_or_insert_with(|| self.graph.add_block(region))
    }

    fn enter(&mut self, block: BlockId) {
        self.placed.push(block);
        (self.block, self.closed) = (block, false);
    }

    /// The entry of the method or of a funclet runs once, so it is a block of its own if a branch
    /// leads to the same instruction.
    pub(super) fn start_block(&mut self, is_target: bool) {
        let id = self.at;
        let is_entry = self.start_funclet() || id == InstrId(0);
        if is_entry && !is_target && self.graph[self.block].region == self.region_of(id) {
            return;
        }
        if !self.closed {
            self.jump(id, JumpKind::FallThrough);
        }
        let block = self.block_at(id);
        self.enter(block);
        self.stamp(self.current().offset);
        self.stack.clear();
        for (depth, ty) in self.body.stack_before(id).into_iter().enumerate() {
            let slot = self.slot(depth, Ty::of_stack(ty));
            self.stack.push(self.graph.load_local(slot));
        }
        self.settled = self.stack.len();
    }

    fn start_funclet(&mut self) -> bool {
        let regions = &self.body.regions;
        let outward = std::iter::successors(self.current().region, |&id| regions[id].parent);
        let mut starting = outward.take_while(|&id| regions[id].range.start == self.at);
        let Some(id) = starting.find(|&id| regions[id].kind != RegionKind::Try) else {
            return false;
        };
        let entry = self.graph.add_block(Some(id));
        self.graph[entry].handles = Some((regions[id].clause, regions[id].kind));
        self.enter(entry);
        self.stamp(self.current().offset);
        self.stack.clear();
        self.settled = 0;
        if regions[regions[id].clause].kind.catches() {
            self.push_with(|graph| graph.add(Op::CatchArg, Ty::Ref, &[]));
            let exception = self.spill(0, "holds the exception object");
            self.graph[exception].name = Some("exception".into());
        }
        true
    }

    fn slot(&mut self, depth: usize, ty: Ty) -> LocalId {
        *self.slots.entry((depth, ty)).or_insert_with(|| self.graph.temp(ty, STACK_SLOT))
    }

    /// Stores the stack where the successors look for it, each at the type that it merged to.
    ///
    /// An entry can only read slots at or above its own depth, so rising order is safe.
    fn hand_over_stack(&mut self, successors: &[InstrId]) {
        if self.stack.is_empty() {
            return;
        }
        let stacks: Vec<_> = successors.iter().map(|&id| self.body.stack_before(id)).collect();
        for (depth, mut value) in std::mem::take(&mut self.stack).into_iter().enumerate() {
            let mut wanted: Vec<_> = Vec::new();
            for ty in stacks.iter().map(|stack| Ty::of_stack(stack[depth])) {
                if !wanted.contains(&ty) {
                    wanted.push(ty);
                }
            }
            if wanted.len() > 1 {
                self.stack = vec![value];
                self.settled = 0;
                self.spill(0, "goes to successors that merge it differently");
                value = self.pop();
            }
            for &ty in &wanted {
                let slot = self.slot(depth, ty);
                if self.graph.as_local(value) == Some(slot) {
                    self.graph.discard(value, "the value stays where the last block left it", None);
                    continue;
                }
                let source = if wanted.len() > 1 { self.reuse(value) } else { value };
                let converted = self.coerce(source, ty);
                let store = self.graph.store_local(slot, converted);
                self.graph[self.block].statements.push(store);
            }
        }
        self.settled = 0;
    }

    pub(super) fn jump(&mut self, target: InstrId, kind: JumpKind) {
        self.hand_over_stack(&[target]);
        let target = self.block_at(target);
        self.close_with(kind, Exit::Goto(target));
    }

    fn close_with(&mut self, kind: JumpKind, exit: Exit) -> NodeId {
        let jump = self.graph.add(Op::Jump(kind), Ty::Void, &[]);
        self.close(jump, exit);
        jump
    }

    pub(super) fn branch_if(&mut self, when: bool, target: InstrId) {
        let value = self.pop();
        let comparison = match self.graph[value].op {
            Op::Compare(condition) if !when => {
                let of_floats = self.graph[self.graph.operand(value, 0)].ty.is_float();
                self.graph[value].op = Op::Compare(condition.negated(of_floats));
                value
            }
            Op::Compare(_) => value,
            _ => {
                let zero = self.graph.int(self.graph[value].ty.widened(), 0);
                let relation = if when { Relation::Ne } else { Relation::Eq };
                self.graph.add(Op::Compare(Condition::signed(relation)), Ty::Int, &[value, zero])
            }
        };
        self.branch(comparison, target);
    }

    pub(super) fn branch(&mut self, comparison: NodeId, target: InstrId) {
        self.hand_over_stack(&[target, self.at.next()]);
        let exit =
            Exit::Branch { taken: self.block_at(target), otherwise: self.block_at(self.at.next()) };
        let jump = self.graph.add(Op::JTrue, Ty::Void, &[comparison]);
        self.close(jump, exit);
    }

    pub(super) fn switch(&mut self, targets: &[InstrId]) {
        let value = self.pop();
        self.hand_over_stack(&[targets, &[self.at.next()]].concat());
        let cases = targets.iter().map(|&target| self.block_at(target)).collect();
        let exit = Exit::Switch { cases, default: self.block_at(self.at.next()) };
        let switch = self.graph.add(Op::Switch, Ty::Void, &[value]);
        self.close(switch, exit);
    }

    fn empty_stack(&mut self) {
        self.spill_effects(self.stack.len());
        while !self.stack.is_empty() {
            self.pop_unused();
        }
    }

    /// Each catch that is left returns to the runtime, and each finally on the way is called from
    /// a block just outside its try.
    pub(super) fn leave(&mut self, target: InstrId) {
        self.empty_stack();
        let regions = &self.body.regions;
        let mut in_try = false;
        for region in regions.exited(self.current().region, target) {
            let mut outside = || self.graph.add_block(region.parent);
            if region.kind == RegionKind::Handler {
                let resume = outside();
                self.close_with(JumpKind::CatchReturn, Exit::CatchReturn(resume));
                self.enter(resume);
            } else if regions[region.clause].kind == HandlerKind::Finally {
                let (caller, next) = (outside(), outside());
                self.call_finally(region.clause, caller, next);
            }
            in_try = region.kind == RegionKind::Try
                && regions[region.clause].kind != HandlerKind::Finally;
        }
        let target = self.block_at(target);
        let jump = self.close_with(JumpKind::Always, Exit::Goto(target));
        if in_try {
            self.graph.note(jump, |_| HandlerNote::Leave);
        }
    }

    fn call_finally(&mut self, clause: ClauseId, caller: BlockId, next: BlockId) {
        self.close_with(JumpKind::FallThrough, Exit::Goto(caller));
        self.enter(caller);
        self.close_with(JumpKind::CallFinally, Exit::CallFinally { clause, next });
        self.enter(next);
    }

    pub(super) fn ret(&mut self) {
        let ty = Ty::of(self.types, self.body.result);
        let value = (ty != Ty::Void).then(|| self.pop_as(ty));
        let Some(site) = self.inline else {
            let node = self.graph.add(Op::Return, ty.widened(), value.as_slice());
            return self.close(node, Exit::Return);
        };
        match (value, site.result) {
            (Some(value), Some(result)) => {
                let store = self.graph.store_local(result, value);
                self.append(store);
            }
            (Some(value), None) => {
                self.push(value);
                self.pop_unused();
            }
            (None, _) => {}
        }
        if let Some(continuation) = site.continuation {
            self.close_with(JumpKind::FallThrough, Exit::Goto(continuation));
        }
    }

    pub(super) fn throw(&mut self, again: bool) {
        let exception = (!again).then(|| self.pop_address());
        self.empty_stack();
        let helper = if again { Helper::Rethrow } else { Helper::Throw };
        let call = self.helper(helper, Ty::Void, exception.as_slice());
        self.graph.note(call, |_| if again { HandlerNote::Rethrow } else { HandlerNote::Throw });
        self.close(call, Exit::Throw);
    }

    pub(super) fn end_funclet(&mut self, has_verdict: bool) {
        let verdict = has_verdict.then(|| self.pop());
        self.empty_stack();
        let ty = if has_verdict { Ty::Int } else { Ty::Void };
        let node = self.graph.add(Op::RetFilt, ty, verdict.as_slice());
        self.close(node, Exit::FuncletReturn);
    }
}
