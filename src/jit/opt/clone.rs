//! Loop cloning: a counted loop gets a copy without its bounds checks, and tests that choose it.
//!
//! ```text
//! i < n ------------no--> exit
//! a != null --------no--> +
//! n <= a.Length ----no--> + --> the loop as it was
//! the loop, without the checks of a[i]
//! ```
//!
//! It works on inverted loops, where every way into the first block has just passed the test.

use rustc_hash::{FxHashMap, FxHashSet};

use super::values::checked_access;
use crate::il::{Condition, Relation};
use crate::jit::flow::Flow;
use crate::jit::ir::{Arith, BlockId, Exit, Flags, Graph, LocalId, Op, Ty};
use crate::listing::NodeId;
use crate::listing::comment::OptNote;

/// RyuJIT's `JitCloneLoopsSizeLimit`.
const MAX_LOOP_NODES: usize = 400;
/// Keeps a method of very many loops from doubling.
const MAX_CLONES: usize = 32;
/// No array comes nearer than this to `int.MaxValue` elements, so an index stepped by it can't wrap.
const MAX_ARRAY_STEP: i64 = 56;

/// `flow` must have the loops.
pub(super) fn run(graph: &mut Graph, flow: &Flow) {
    if !graph.statements().any(|root| graph[root].op == Op::BoundsCheck) {
        return;
    }
    let mut members = vec![Vec::new(); flow.loops.len()];
    for &block in &graph.order {
        flow.loops_around(block).take(1).for_each(|id| members[id].push(block));
    }
    let innermost = flow.loops.iter().zip(&members).filter(|(it, _)| it.height == 1);
    let loops =
        innermost.filter_map(|(it, blocks)| CountedLoop::at(graph, flow, it.header, blocks));
    let plans = loops.map(|it| (it.avoidable_checks(graph), it));
    let plans: Vec<_> = plans.filter(|(checks, _)| !checks.is_empty()).take(MAX_CLONES).collect();
    for (checks, counted) in plans {
        counted.clone_without(graph, &checks);
    }
}

/// A value that no turn of the loop changes.
#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Constant(i64),
    Local(LocalId),
    LengthOf(LocalId),
}

/// What an edge says of a local: it is below the limit, or at most equal to it.
#[derive(Clone, Copy, PartialEq)]
struct Test {
    counter: LocalId,
    limit: Bound,
    is_inclusive: bool,
}

struct CountedLoop<'b> {
    blocks: &'b [BlockId],
    header: BlockId,
    /// The one block outside that leads in.
    entry: BlockId,
    test: Test,
    step: i64,
    /// The statements from the counter's step to the end of the turn.
    after_step: Vec<NodeId>,
    changed: FxHashSet<LocalId>,
}

impl<'b> CountedLoop<'b> {
    fn at(graph: &Graph, flow: &Flow, header: BlockId, blocks: &'b [BlockId]) -> Option<Self> {
        let &[first, second] = flow.predecessors(header) else { return None };
        let (entry, latch) =
            if flow.dominates(header, first) { (second, first) } else { (first, second) };
        let statements = || blocks.iter().flat_map(|&it| graph[it].statements.iter().copied());
        let is_plain = |&block: &BlockId| graph[block].region.is_none();
        // A copy of the entry, as part of another cloned loop, would lead past this one's tests.
        let may_be_copied = flow.loops_around(entry).any(|id| flow.loops[id].height == 1);
        if may_be_copied
            || !blocks.iter().chain([&entry]).all(is_plain)
            || statements().map(|it| graph.size_of_tree(it)).sum::<usize>() > MAX_LOOP_NODES
        {
            return None;
        }
        let changed = statements().filter_map(|it| graph[it].op.stored_local()).collect();
        let test = test_on_edge(graph, latch, header, &changed)?;
        if test_on_edge(graph, entry, header, &changed) != Some(test) {
            return None;
        }

        let mut stores =
            statements().filter(|&it| graph[it].op.stored_local() == Some(test.counter));
        let (Some(store), None) = (stores.next(), stores.next()) else { return None };
        // Inversion leaves the step in the block before the test, or in the test's own.
        let &stepping = blocks.iter().find(|&&it| graph[it].statements.contains(&store))?;
        let from_step = graph[stepping].statements.iter().skip_while(|&&it| it != store);
        let mut after_step: Vec<_> = from_step.copied().collect();
        if graph[stepping].exit == Exit::Goto(latch) {
            after_step.extend(&graph[latch].statements);
        } else if stepping != latch {
            return None;
        }
        let step = step_of(graph, store, test.counter)?;
        Some(CountedLoop { blocks, header, entry, test, step, after_step, changed })
    }

    /// The checks of the counter itself, each with the length that it is checked against.
    fn avoidable_checks(&self, graph: &Graph) -> Vec<(NodeId, Bound)> {
        let statements = self.blocks.iter().flat_map(|&it| graph[it].statements.iter().copied());
        let checks = statements.filter(|&root| {
            graph[root].op == Op::BoundsCheck
                && graph.as_local(graph.operand(root, 0)) == Some(self.test.counter)
                && !self.after_step.contains(&root)
        });
        let with_length = |check| {
            let length = bound(graph, graph.operand(check, 1), &self.changed)?;
            let most_step = if matches!(length, Bound::LengthOf(_)) { MAX_ARRAY_STEP } else { 1 };
            // A fast copy that can never run is no use, as for `i <= a.Length`.
            let can_pass = match (length, self.test.limit) {
                (Bound::Constant(_), Bound::Constant(_)) => false,
                (length, limit) => !(self.test.is_inclusive && length == limit),
            };
            (self.step <= most_step && can_pass).then_some((check, length))
        };
        checks.filter_map(with_length).collect()
    }

    fn clone_without(&self, graph: &mut Graph, checks: &[(NodeId, Bound)]) {
        let first_new_node = graph.nodes.len() as u32;
        let guard = graph[self.entry].statements[graph[self.entry].statements.len() - 1];
        graph.stamp_like(guard);
        let failures = self.failures(graph, checks);
        let needs_copy = !failures.is_empty();
        if needs_copy {
            let checked_copy = self.copy(graph);
            self.insert_tests(graph, failures, checked_copy);
        }
        // What is decided about the copy is said of the original too, or else is beside the point.
        if let Some(notes) = &mut graph.notes {
            notes.unreported.push(first_new_node..graph.nodes.len() as u32);
        }

        for &(check, _) in checks {
            graph.verdict(check, |graph| {
                let access = checked_access(graph, check);
                if needs_copy {
                    return OptNote::LoopCloned { access };
                }
                let proof =
                    "the index only grows from zero or above, and every way into the loop tests it";
                OptNote::BoundsCheckRemoved { access, proof }
            });
            graph.discard(check, "tests before the loop show that the index is in range", None);
        }
        for &block in self.blocks {
            graph[block].statements.retain(|root| checks.iter().all(|(check, _)| check != root));
        }
    }

    /// Puts a copy at the end of the method, and gives a block that leads into it.
    fn copy(&self, graph: &mut Graph) -> BlockId {
        let copies: FxHashMap<_, _> =
            self.blocks.iter().map(|&block| (block, graph.add_block(None))).collect();
        let way_in = graph.add_block(None);
        let jump = graph.plain_jump();
        graph[way_in].statements.push(jump);
        graph[way_in].exit = Exit::Goto(copies[&self.header]);
        graph.order.push(way_in);
        for &block in self.blocks {
            let mut copy = graph[block].clone();
            copy.statements.iter_mut().for_each(|root| *root = graph.copy_tree(*root));
            copy.exit.retarget(|target| copies.get(&target).copied().unwrap_or(target));
            graph[copies[&block]] = copy;
            graph.order.push(copies[&block]);
        }
        way_in
    }

    /// The comparisons that, if true, rule out the fast copy. A null test comes before its length.
    fn failures(&self, graph: &mut Graph, checks: &[(NodeId, Bound)]) -> Vec<NodeId> {
        let Test { counter, limit, is_inclusive } = self.test;
        let mut failures = Vec::new();
        let mut fails_if = |graph: &mut Graph, left, relation, right| {
            let condition = Condition::signed(relation);
            failures.push(graph.add(Op::Compare(condition), Ty::Int, &[left, right]));
        };
        if !self.starts_at_or_above_zero(graph) {
            let (start, zero) = (graph.load_local(counter), graph.int(Ty::Int, 0));
            fails_if(graph, start, Relation::Lt, zero);
        }
        let mut tested = vec![limit];
        for &(_, length) in checks {
            if tested.contains(&length) {
                continue;
            }
            tested.push(length);
            if let Bound::LengthOf(array) = length {
                let (array, null) = (graph.load_local(array), graph.int(Ty::Ref, 0));
                fails_if(graph, array, Relation::Eq, null);
            }
            let (length, limit) = (length.tree(graph), limit.tree(graph));
            fails_if(graph, length, if is_inclusive { Relation::Le } else { Relation::Lt }, limit);
        }
        failures
    }

    fn starts_at_or_above_zero(&self, graph: &Graph) -> bool {
        let mut before = graph[self.entry].statements.iter().rev();
        let store = before.find(|&&it| graph[it].op.stored_local() == Some(self.test.counter));
        store.is_some_and(|&it| {
            graph[it].op == Op::StoreLclVar(self.test.counter)
                && graph.as_int(graph.operand(it, 0)) >= Some(0)
        })
    }

    fn insert_tests(&self, graph: &mut Graph, failures: Vec<NodeId>, checked_copy: BlockId) {
        let tests: Vec<_> = failures.iter().map(|_| graph.add_block(None)).collect();
        let mut next = self.header;
        for (&block, &failure) in tests.iter().zip(&failures).rev() {
            let branch = graph.add(Op::JTrue, Ty::Void, &[failure]);
            graph[block].statements.push(branch);
            graph[block].exit = Exit::Branch { taken: checked_copy, otherwise: next };
            next = block;
        }
        graph[self.entry].exit.retarget(|target| if target == self.header { next } else { target });
        let place = graph.order.iter().position(|&it| it == self.entry).map_or(0, |it| it + 1);
        graph.order.splice(place..place, tests);
    }
}

impl Bound {
    /// Any array has been tested for null, or its length read, on the way here.
    fn tree(self, graph: &mut Graph) -> NodeId {
        match self {
            Bound::Constant(value) => graph.int(Ty::Int, value),
            Bound::Local(local) => graph.load_local(local),
            Bound::LengthOf(array) => {
                let array = graph.load_local(array);
                graph.add_with(Op::ArrLength, Ty::Int, &[array], Flags::NON_FAULTING)
            }
        }
    }
}

fn bound(graph: &Graph, node: NodeId, changed: &FxHashSet<LocalId>) -> Option<Bound> {
    let steady = |node| {
        graph.as_local(node).filter(|&it| !graph[it].address_taken && !changed.contains(&it))
    };
    match graph[node].op {
        _ if graph[node].ty != Ty::Int => None,
        Op::Int(value) => Some(Bound::Constant(value)),
        Op::ArrLength => {
            let array = steady(graph.operand(node, 0)).filter(|&it| graph[it].ty == Ty::Ref);
            array.map(Bound::LengthOf)
        }
        _ => steady(node).map(Bound::Local),
    }
}

fn test_on_edge(
    graph: &Graph,
    from: BlockId,
    to: BlockId,
    changed: &FxHashSet<LocalId>,
) -> Option<Test> {
    let Exit::Branch { taken, .. } = graph[from].exit else { return None };
    let comparison = graph.operand(*graph[from].statements.last()?, 0);
    let Op::Compare(condition) = graph[comparison].op else { return None };
    let condition = if taken == to { condition } else { condition.negated(false) };
    let [left, right] = [0, 1].map(|index| graph.operand(comparison, index));
    let (counter, limit) = match condition.relation {
        _ if condition.unsigned => return None,
        Relation::Lt | Relation::Le => (left, right),
        Relation::Gt | Relation::Ge => (right, left),
        Relation::Eq | Relation::Ne => return None,
    };
    let is_own_int = |&it: &LocalId| graph[it].ty == Ty::Int && !graph[it].address_taken;
    Some(Test {
        counter: graph.as_local(counter).filter(is_own_int)?,
        limit: bound(graph, limit, changed)?,
        is_inclusive: matches!(condition.relation, Relation::Le | Relation::Ge),
    })
}

/// The constant in `counter = counter + step`, if it is positive.
fn step_of(graph: &Graph, store: NodeId, counter: LocalId) -> Option<i64> {
    let sum = graph.operand(store, 0);
    let adds_to_itself = graph[store].op == Op::StoreLclVar(counter)
        && graph[sum].op == Op::Binary(Arith::Add)
        && graph.as_local(graph.operand(sum, 0)) == Some(counter);
    adds_to_itself.then(|| graph.as_int(graph.operand(sum, 1)))?.filter(|&step| step > 0)
}
