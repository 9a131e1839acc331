//! The shape of the control flow: what is reachable, dominators, loops, and how often blocks run.

use std::ops::Range;

use super::ir::{BlockId, Exit, Graph};

/// RyuJIT's guess at how many times a loop runs.
pub(super) const LOOP_WEIGHT: f32 = 8.0;
/// Deeper loops weigh no more, which keeps weights finite.
const MAX_WEIGHED_DEPTH: usize = 8;
/// How many steps up the dominator tree its making may take.
const EFFORT: usize = 20_000_000;
const EFFORT_PER_BLOCK: usize = 100;

/// A snapshot, which any change to an edge makes stale. The method's entry and each handler's are
/// roots: no block dominates them.
pub(super) struct Flow {
    /// The reachable blocks, each after all that dominate it.
    pub reverse_postorder: Vec<BlockId>,
    /// Inner loops come before those around them.
    pub loops: Vec<Loop>,
    /// Whether finding dominators took too long. Some blocks were then left without one.
    pub is_tangled: bool,
    /// By block.
    places: Vec<Place>,
    /// The blocks' predecessors, end to end.
    edges: Vec<BlockId>,
}

#[derive(Clone, Default)]
struct Place {
    /// In `edges`.
    predecessors: Range<u32>,
    /// In `reverse_postorder`, counted from one. Zero if nothing leads to the block.
    rank: u32,
    dominator: Option<BlockId>,
    /// The places, in a preorder of the dominator tree, of the blocks that it dominates.
    dominated: Range<u32>,
    /// The innermost loop that it is in.
    innermost: Option<u32>,
}

pub(super) struct Loop {
    pub header: BlockId,
    pub parent: Option<usize>,
    /// One if no loop is inside it.
    pub height: usize,
}

impl Flow {
    pub fn of(graph: &Graph) -> Flow {
        Flow::new(graph, true)
    }

    /// Finds dominators only if it needs them to find loops.
    pub fn of_loops(graph: &Graph) -> Flow {
        Flow::new(graph, false)
    }

    fn new(graph: &Graph, wants_dominators: bool) -> Flow {
        let mut flow = Flow {
            reverse_postorder: reverse_postorder(graph),
            loops: Vec::new(),
            is_tangled: false,
            places: vec![Place::default(); graph.blocks.len()],
            edges: Vec::new(),
        };
        let has_cycle = flow.find_predecessors(graph);
        if wants_dominators || has_cycle {
            flow.find_dominators(has_cycle);
        }
        if has_cycle {
            flow.find_loops();
        }
        flow
    }

    /// Ranks the blocks too, and gives whether an edge leads back.
    fn find_predecessors(&mut self, graph: &Graph) -> bool {
        let (mut has_cycle, mut edges) = (false, 0);
        for (rank, &block) in (1..).zip(&self.reverse_postorder) {
            self.places[block.index()].rank = rank;
            for successor in graph[block].exit.successors() {
                let successor = &mut self.places[successor.index()];
                successor.predecessors.end += 1;
                has_cycle |= successor.rank != 0;
            }
        }
        for block in &self.reverse_postorder {
            let room = &mut self.places[block.index()].predecessors;
            edges += std::mem::replace(room, edges..edges).end;
        }
        self.edges = vec![BlockId(0); edges as usize];
        for &block in &self.reverse_postorder {
            for successor in graph[block].exit.successors() {
                let filled = &mut self.places[successor.index()].predecessors.end;
                self.edges[*filled as usize] = block;
                *filled += 1;
            }
        }
        has_cycle
    }

    /// Cooper, Harvey and Kennedy's iteration. Its first round is final unless a loop can be
    /// entered in the middle.
    fn find_dominators(&mut self, has_cycle: bool) {
        let mut effort = EFFORT_PER_BLOCK * self.reverse_postorder.len() + EFFORT;
        self.refine_dominators(true, &mut effort);
        self.number_dominator_tree();
        let has_side_entry = |&block: &BlockId| {
            let mut before = self.predecessors(block).iter();
            before.any(|&it| self.rank(it) >= self.rank(block) && !self.dominates(block, it))
        };
        if has_cycle && self.reverse_postorder.iter().any(has_side_entry) {
            while self.refine_dominators(false, &mut effort) {}
            self.places.iter_mut().for_each(|place| place.dominated = 0..0);
            self.number_dominator_tree();
        }
        self.is_tangled = effort == 0;
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.places[block.index()].rank != 0
    }

    /// A block appears once for each edge from it.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        let Range { start, end } = self.places[block.index()].predecessors;
        &self.edges[start as usize..end as usize]
    }

    pub fn dominator(&self, block: BlockId) -> Option<BlockId> {
        self.places[block.index()].dominator
    }

    /// Every block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.places[above.index()].dominated.contains(&self.places[below.index()].dominated.start)
    }

    /// The loops around a block, innermost first.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = usize> {
        let innermost = self.places[block.index()].innermost.map(|id| id as usize);
        std::iter::successors(innermost, |&inner| self.loops[inner].parent)
    }

    fn rank(&self, block: BlockId) -> u32 {
        self.places[block.index()].rank
    }

    /// Gives whether anything changed. The first round knows nothing of the blocks still to come.
    fn refine_dominators(&mut self, is_first: bool, effort: &mut usize) -> bool {
        let mut changed = false;
        for &block in &self.reverse_postorder {
            // The deepest first, so that a chain of branches to one place is climbed once.
            let is_known = |&before: &BlockId| !is_first || self.rank(before) < self.rank(block);
            let mut before = self.predecessors(block).iter().copied().rev().filter(is_known);
            let common = before.next().and_then(|first| {
                before.try_fold(first, |a, b| self.common_dominator(a, b, effort))
            });
            changed |=
                std::mem::replace(&mut self.places[block.index()].dominator, common) != common;
        }
        changed
    }

    fn common_dominator(
        &self,
        mut a: BlockId,
        mut b: BlockId,
        effort: &mut usize,
    ) -> Option<BlockId> {
        while a != b {
            *effort = effort.checked_sub(1)?;
            let later = if self.rank(a) > self.rank(b) { &mut a } else { &mut b };
            *later = self.dominator(*later)?;
        }
        Some(a)
    }

    /// Each range is first made within its parent's, children from the last to the first, and then
    /// moved to where the parent's lies.
    fn number_dominator_tree(&mut self) {
        let mut in_roots = 0;
        for &block in self.reverse_postorder.iter().rev() {
            let size = self.places[block.index()].dominated.end + 1;
            let taken = match self.dominator(block) {
                Some(parent) => &mut self.places[parent.index()].dominated.end,
                None => &mut in_roots,
            };
            *taken += size;
            self.places[block.index()].dominated = *taken - size..*taken;
        }
        for &block in &self.reverse_postorder {
            let base =
                self.dominator(block).map_or(0, |it| self.places[it.index()].dominated.start + 1);
            let place = &mut self.places[block.index()].dominated;
            *place = base + place.start..base + place.end;
        }
    }

    fn find_loops(&mut self) {
        // By loop: a loop around it, or else itself. Following this leads to the outermost so far.
        let mut outer: Vec<usize> = Vec::new();
        for &header in self.reverse_postorder.iter().rev() {
            let before = self.predecessors(header).iter().copied();
            let mut pending: Vec<_> =
                before.filter(|&latch| self.dominates(header, latch)).collect();
            if pending.is_empty() {
                continue;
            }
            let id = self.loops.len();
            self.loops.push(Loop { header, parent: None, height: 1 });
            outer.push(id);
            self.places[header.index()].innermost = Some(id as u32);
            while let Some(block) = pending.pop() {
                // A block of an inner loop stands for that whole loop.
                let outermost = self.loops_around(block).next().map(|mut inner| {
                    while outer[inner] != inner {
                        outer[inner] = outer[outer[inner]];
                        inner = outer[inner];
                    }
                    inner
                });
                let entry = match outermost {
                    Some(outermost) if outermost == id => continue,
                    Some(outermost) => {
                        (self.loops[outermost].parent, outer[outermost]) = (Some(id), id);
                        self.loops[id].height =
                            self.loops[id].height.max(self.loops[outermost].height + 1);
                        self.loops[outermost].header
                    }
                    None => {
                        self.places[block.index()].innermost = Some(id as u32);
                        block
                    }
                };
                pending.extend(self.predecessors(entry));
            }
        }
    }
}

/// The reachable blocks in reverse postorder, for a pass that needs no more of the [`Flow`].
pub(super) struct Ranked {
    pub blocks: Vec<BlockId>,
    /// By block: its place in `blocks`.
    ranks: Vec<u32>,
}

impl Ranked {
    pub fn of(graph: &Graph) -> Ranked {
        let (blocks, mut ranks) = (reverse_postorder(graph), vec![0; graph.blocks.len()]);
        (0..).zip(&blocks).for_each(|(rank, block)| ranks[block.index()] = rank);
        Ranked { blocks, ranks }
    }

    pub fn rank(&self, block: BlockId) -> usize {
        self.ranks[block.index()] as usize
    }

    pub fn has_cycle(&self, graph: &Graph) -> bool {
        let mut ranked = self.blocks.iter().enumerate();
        ranked.any(|(rank, &it)| graph[it].exit.successors().any(|next| self.rank(next) <= rank))
    }
}

fn reverse_postorder(graph: &Graph) -> Vec<BlockId> {
    if let [only] = graph.order[..] {
        return vec![only];
    }
    let handlers = graph.order.iter().copied().filter(|&block| graph[block].handles.is_some());
    let (mut seen, mut postorder) =
        (vec![false; graph.blocks.len()], Vec::with_capacity(graph.order.len()));
    let mut path = Vec::with_capacity(graph.order.len());
    for root in std::iter::once(graph.order[0]).chain(handlers) {
        path.push((root, graph[root].exit.successors()));
        while let Some((block, successors)) = path.last_mut() {
            match successors.find(|next| !std::mem::replace(&mut seen[next.index()], true)) {
                Some(next) => path.push((next, graph[next].exit.successors())),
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
/// Gives the flow as `find` does, unless there is only one block.
pub(super) fn order_blocks(graph: &mut Graph, find: fn(&Graph) -> Flow) -> Option<Flow> {
    let flow = (graph.order.len() > 1).then(|| find(graph))?;
    weigh_and_order(graph, &flow);
    Some(flow)
}

pub(super) fn weigh_and_order(graph: &mut Graph, flow: &Flow) {
    graph.keep_blocks(|block| flow.is_reachable(block));
    let mut order = std::mem::take(&mut graph.order);
    for &block in flow.reverse_postorder.iter().rev() {
        let exit = &graph[block].exit;
        let only_throws = matches!(exit, Exit::Throw)
            || !exit.leads_nowhere() && exit.successors().all(|next| graph[next].weight == 0.0);
        graph[block].weight = if only_throws && block != order[0] {
            0.0
        } else {
            flow.loops_around(block).take(MAX_WEIGHED_DEPTH).map(|_| LOOP_WEIGHT).product()
        };
    }
    if !graph.body.regions.clauses.is_empty() {
        order.sort_by_key(|&block| {
            graph.funclet_of(block).map(|(clause, kind)| {
                (clause, kind == crate::il::RegionKind::Handler, graph[block].handles.is_none())
            })
        });
    }
    graph.order = order;
}
