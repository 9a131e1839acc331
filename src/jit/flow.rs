//! The shape of the control flow: what is reachable, dominators, loops, and how often blocks run.

use smallvec::SmallVec;

use super::ir::{BlockId, Exit, Graph};

/// RyuJIT's guess at how many times a loop runs.
pub(super) const LOOP_WEIGHT: f32 = 8.0;
/// Deeper loops weigh no more, which keeps weights finite.
const MAX_WEIGHED_DEPTH: i32 = 8;
const UNREACHED: u32 = u32::MAX;

/// A snapshot, which any change to an edge makes stale. The method's entry and each handler's are
/// roots: no block dominates them.
pub(super) struct Flow {
    /// The reachable blocks, each after all that dominate it.
    pub reverse_postorder: Vec<BlockId>,
    /// By block, with one entry for each edge.
    pub predecessors: Vec<SmallVec<[BlockId; 2]>>,
    /// Inner loops come before those around them.
    pub loops: Vec<Loop>,
    /// By block: its place in `reverse_postorder`.
    rank: Vec<u32>,
    dominator: Vec<Option<BlockId>>,
    /// By block: the places, in a preorder of the dominator tree, of the blocks that it dominates.
    dominated: Vec<std::ops::Range<u32>>,
    /// By block: the innermost loop that it is in.
    innermost: Vec<Option<usize>>,
}

pub(super) struct Loop {
    pub header: BlockId,
    pub parent: Option<usize>,
}

impl Flow {
    pub fn of(graph: &Graph) -> Flow {
        let count = graph.blocks.len();
        let mut flow = Flow {
            reverse_postorder: reverse_postorder(graph),
            predecessors: vec![SmallVec::new(); count],
            loops: Vec::new(),
            rank: vec![UNREACHED; count],
            dominator: vec![None; count],
            dominated: vec![0..1; count],
            innermost: vec![None; count],
        };
        for (rank, &block) in (0..).zip(&flow.reverse_postorder) {
            flow.rank[block.index()] = rank;
            for successor in graph[block].exit.successors() {
                flow.predecessors[successor.index()].push(block);
            }
        }
        flow.find_dominators();
        flow.number_dominator_tree();
        flow.find_loops();
        flow
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.rank[block.index()] != UNREACHED
    }

    pub fn dominator(&self, block: BlockId) -> Option<BlockId> {
        self.dominator[block.index()]
    }

    /// Every block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.dominated[above.index()].contains(&self.dominated[below.index()].start)
    }

    /// The loops around a block, innermost first.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = usize> {
        std::iter::successors(self.innermost[block.index()], |&inner| self.loops[inner].parent)
    }

    /// Cooper, Harvey and Kennedy's iteration over the reverse postorder.
    fn find_dominators(&mut self) {
        let mut known = vec![false; self.rank.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &self.reverse_postorder {
                let mut before = self.predecessors[block.index()]
                    .iter()
                    .copied()
                    .filter(|before| known[before.index()]);
                let common = before
                    .next()
                    .and_then(|first| before.try_fold(first, |a, b| self.common_dominator(a, b)));
                changed |= std::mem::replace(&mut self.dominator[block.index()], common) != common;
                known[block.index()] = true;
            }
        }
    }

    fn common_dominator(&self, mut a: BlockId, mut b: BlockId) -> Option<BlockId> {
        while a != b {
            let later = if self.rank[a.index()] > self.rank[b.index()] { &mut a } else { &mut b };
            *later = self.dominator(*later)?;
        }
        Some(a)
    }

    fn number_dominator_tree(&mut self) {
        for &block in self.reverse_postorder.iter().rev() {
            if let Some(parent) = self.dominator(block) {
                self.dominated[parent.index()].end += self.dominated[block.index()].end;
            }
        }
        let (mut next_root, mut next_child) = (0, vec![0; self.rank.len()]);
        for &block in &self.reverse_postorder {
            let next = self
                .dominator(block)
                .map_or(&mut next_root, |parent| &mut next_child[parent.index()]);
            let place = *next..*next + self.dominated[block.index()].end;
            *next = place.end;
            next_child[block.index()] = place.start + 1;
            self.dominated[block.index()] = place;
        }
    }

    fn find_loops(&mut self) {
        for &header in self.reverse_postorder.iter().rev() {
            let before = self.predecessors[header.index()].iter().copied();
            let mut pending: Vec<_> =
                before.filter(|&latch| self.dominates(header, latch)).collect();
            if pending.is_empty() {
                continue;
            }
            let id = self.loops.len();
            self.loops.push(Loop { header, parent: None });
            self.innermost[header.index()] = Some(id);
            while let Some(block) = pending.pop() {
                // A block of an inner loop stands for that whole loop.
                let entry = match self.loops_around(block).last() {
                    Some(outermost) if outermost == id => continue,
                    Some(outermost) => {
                        self.loops[outermost].parent = Some(id);
                        self.loops[outermost].header
                    }
                    None => {
                        self.innermost[block.index()] = Some(id);
                        block
                    }
                };
                pending.extend(&self.predecessors[entry.index()]);
            }
        }
    }
}

fn reverse_postorder(graph: &Graph) -> Vec<BlockId> {
    let handlers = graph.order.iter().copied().filter(|&block| graph[block].handles.is_some());
    let (mut seen, mut postorder) =
        (vec![false; graph.blocks.len()], Vec::with_capacity(graph.order.len()));
    for root in std::iter::once(graph.order[0]).chain(handlers) {
        let mut path = vec![(root, graph[root].exit.successors().into_iter())];
        while let Some((block, successors)) = path.last_mut() {
            match successors.find(|next| !std::mem::replace(&mut seen[next.index()], true)) {
                Some(next) => path.push((next, graph[next].exit.successors().into_iter())),
                None => {
                    postorder.push(*block);
                    path.pop();
                }
            }
        }
    }
    postorder.reverse();
    postorder
}

/// Drops what cannot be reached, guesses weights, and puts each funclet after the main body.
pub(super) fn order_blocks(graph: &mut Graph) {
    if graph.order.len() > 1 {
        weigh_and_order(graph, &Flow::of(graph));
    }
}

pub(super) fn weigh_and_order(graph: &mut Graph, flow: &Flow) {
    let (mut order, unreachable): (Vec<BlockId>, Vec<BlockId>) =
        graph.order.iter().partition(|&&block| flow.is_reachable(block));
    for block in unreachable {
        for statement in std::mem::take(&mut graph[block].statements) {
            graph.discard(statement, "nothing leads to it", None);
        }
    }
    for &block in flow.reverse_postorder.iter().rev() {
        let successors = graph[block].exit.successors();
        let only_throws = graph[block].exit == Exit::Throw
            || !successors.is_empty() && successors.iter().all(|&next| graph[next].weight == 0.0);
        let depth = flow.loops_around(block).count() as i32;
        graph[block].weight = if only_throws && block != order[0] {
            0.0
        } else {
            LOOP_WEIGHT.powi(depth.min(MAX_WEIGHED_DEPTH))
        };
    }
    order.sort_by_key(|&block| {
        graph.funclet_of(block).map(|(clause, kind)| {
            (clause, kind == crate::il::RegionKind::Handler, graph[block].handles.is_none())
        })
    });
    graph.order = order;
}
