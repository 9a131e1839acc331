//! The optimiser: passes over the trees, each of which records what it decided and why.
//!
//! A pass keeps the invariants of [`super::ir`], and keeps each node's origin.

mod clone;
mod dead_code;
mod finally;
mod fold;
mod hoist;
mod inline;
mod jumps;
mod layout;
mod live_set;
mod local_addresses;
mod null_checks;
mod promote;
mod select;
mod tail_calls;
mod values;

use super::CompileError;
use super::flow::{Flow, order_blocks, weigh_and_order};
use super::ir::{Flags, Graph, JumpKind, Node, Notes, Op, Ty};
use super::locals::LiveAtEdges;
use crate::listing::comment::{Name, OptNote};
use crate::listing::{NodeId, Phase};
use crate::metadata::flags::method_impl;
use crate::target::convention::Convention;

pub(crate) use inline::Candidates;

/// Past these, the passes would take time that grows as the square of the method. RyuJIT gives up
/// much earlier, at 2,000 blocks or locals.
const MAX_LOOP_DEPTH: usize = 64;
const MAX_LOCALS_TIMES_BLOCKS: usize = 50_000_000;

/// Why a method, as imported, is not optimised.
pub(super) fn obstacle(graph: &Graph, flow: Option<Flow>) -> Option<&'static str> {
    let declines =
        graph.types.method(graph.method()).impl_flags & method_impl::NO_OPTIMIZATION != 0;
    let mut loops = flow.iter().flat_map(|flow| &flow.loops);
    first_that_applies(&[
        (declines, "it is marked NoOptimization"),
        (loops.any(|it| it.height > MAX_LOOP_DEPTH), "its loops nest more than 64 deep"),
        (
            flow.as_ref().is_some_and(|flow| flow.is_tangled),
            "its control flow is too tangled to analyse",
        ),
        (
            has_too_much_live(graph),
            "its variables times its branches and calls come to more than 50 million",
        ),
    ])
}

fn first_that_applies(reasons: &[(bool, &'static str)]) -> Option<&'static str> {
    reasons.iter().find_map(|&(applies, reason)| applies.then_some(reason))
}

/// Counts each place where inlining or lowering may yet split a block.
fn has_too_much_live(graph: &Graph) -> bool {
    let Graph { body, nodes, locals, order, .. } = graph;
    if locals.len() * nodes.len() <= MAX_LOCALS_TIMES_BLOCKS {
        return false;
    }
    let may_branch = |node: &&Node| match node.op {
        Op::Binary(op) => op.is_division(),
        Op::Cast(cast) => cast.from_unsigned && node.ty.is_float(),
        op => matches!(op, Op::Call(_) | Op::InitClass(_)),
    };
    let stacks = body.instructions.iter().filter_map(|instruction| instruction.stack);
    let deepest = stacks.map(|stack| body.stacks.depth(stack)).max().unwrap_or(0);
    let variables = body.args.len() + body.locals.len() + deepest as usize;
    variables * (order.len() + nodes.iter().filter(may_branch).count()) > MAX_LOCALS_TIMES_BLOCKS
}

/// Calls `after` at the end of each phase.
pub(super) fn optimise<'a>(
    graph: &mut Graph<'a>,
    candidates: &'a Candidates,
    convention: &Convention,
    mut after: impl FnMut(&Graph, Phase) -> Result<(), CompileError>,
) -> Result<LiveAtEdges, CompileError> {
    let has_inlined = inline::run(graph, candidates);
    finally::clone_finallys(graph);
    jumps::simplify(graph);
    after(graph, Phase::Inline)?;

    promote::run(graph, convention);
    if has_inlined && jumps::thread_tests(graph) {
        jumps::simplify(graph);
    }
    let has_test_in_local = |root: NodeId| {
        matches!(graph[root].op, Op::StoreLclVar(_))
            && matches!(graph[graph.operand(root, 0)].op, Op::Compare(_))
    };
    if has_inlined && graph.statements().any(has_test_in_local) {
        // A test that was in an inlined method has to meet its branch before it can prove anything.
        dead_code::run(graph);
        jumps::simplify(graph);
    }
    if graph.has_handlers() && finally::remove_empty(graph) {
        jumps::simplify(graph);
    }
    after(graph, Phase::Promote)?;

    // Before inversion, while a loop's test still dominates its body and so proves things there.
    let has_loops = values::run(graph);
    jumps::simplify(graph);
    after(graph, Phase::Propagate)?;

    if has_loops {
        dead_code::run(graph);
        if let Some(flow) = jumps::invert_loops(graph) {
            clone::run(graph, &flow);
        }
        hoist::run(graph);
        values::run(graph);
        jumps::simplify(graph);
    }
    after(graph, Phase::Loops)?;

    null_checks::run(graph);
    let live = dead_code::run(graph);
    if graph.locals.iter().any(|local| local.address_taken) {
        graph.find_taken_addresses();
    }
    after(graph, Phase::DeadCode)?;

    jumps::simplify(graph);
    if order_blocks(graph, Flow::of_loops).is_some_and(|flow| select::run(graph, &flow)) {
        jumps::simplify(graph);
        order_blocks(graph, Flow::of_loops);
    }
    tail_calls::run(graph);
    layout::run(graph);
    values::report_kept_checks(graph);
    after(graph, Phase::Layout)?;
    Ok(live)
}

/// Drops what cannot be reached and weighs the rest, then gives the flow.
fn analyse(graph: &mut Graph) -> Flow {
    let flow = Flow::of(graph);
    weigh_and_order(graph, &flow);
    flow
}

impl Graph<'_> {
    /// Records a decision about a node, which may be gone by the time that it is shown.
    pub(super) fn verdict(&mut self, node: NodeId, make: impl FnOnce(&Self) -> OptNote) {
        let is_reported = |notes: &Notes| !notes.unreported.iter().any(|it| it.contains(&node.0));
        if let Some(verdict) = self.notes.as_ref().is_some_and(is_reported).then(|| make(self))
            && let Some(notes) = &mut self.notes
        {
            notes.verdicts.push((node, verdict));
        }
    }

    /// New nodes will come from where this one does.
    fn stamp_like(&mut self, node: NodeId) {
        self.origin = self[node].origin;
    }

    fn plain_jump(&mut self) -> NodeId {
        self.add(Op::Jump(JumpKind::FallThrough), Ty::Void, &[])
    }

    fn size_of_tree(&self, root: NodeId) -> usize {
        1 + self[root].operands.iter().map(|&operand| self.size_of_tree(operand)).sum::<usize>()
    }

    fn is_pure(&self, root: NodeId) -> bool {
        !self[root].flags.intersects(Flags::SIDE_EFFECTS)
    }

    /// Replaces each node of a tree, operands first, by what `change` gives for it.
    fn rewrite(
        &mut self,
        root: NodeId,
        change: &mut impl FnMut(&mut Self, NodeId) -> NodeId,
    ) -> NodeId {
        for index in 0..self[root].operands.len() {
            let operand = self.rewrite(self.operand(root, index), change);
            self[root].operands[index] = operand;
        }
        self.summarise(root);
        change(self, root)
    }

    /// What a verdict calls an expression.
    fn phrase(&self, id: NodeId) -> Name {
        let operand = |index| self.operand(id, index);
        match self[id].op {
            Op::ArrLength => self
                .describe(operand(0))
                .map_or("the length".into(), |array| format!("{array}.Length").into()),
            Op::Ind => match self[operand(0)].op {
                Op::FieldAddr(field, _) | Op::Handle(crate::target::Symbol::Static(field)) => {
                    format!("the load of {}", self.types.field_name(field)).into()
                }
                Op::IndexAddr(_) => "the load of the element".into(),
                _ => "the load".into(),
            },
            Op::IndexAddr(_) => "the element's address".into(),
            Op::BoundsCheck => "the bounds check".into(),
            Op::NullCheck => "the null check".into(),
            Op::InitClass(_) => "the static constructor check".into(),
            Op::Handle(_) | Op::Int(_) | Op::Float(_) => "the constant".into(),
            _ => format!("the {}", self.op_name(id)).into(),
        }
    }
}
