//! How often each block ran, from the few edges that the runtime counts.
//!
//! RyuJIT leaves out the edges of a spanning tree, since they follow from the rest: as much flows
//! out of a block as into it. For that it joins each return to the method's entry, and each way out
//! of a handler to the handler's.

use rustc_hash::FxHashMap;

use super::format::Profile;
use crate::il::{Body, HandlerKind, InstrId, Op};

/// The node before the first block.
const ENTRY: usize = 0;

struct Edge {
    from: usize,
    to: usize,
    count: Option<i128>,
    kind: EdgeKind,
}

#[derive(Clone, Copy, PartialEq)]
enum EdgeKind {
    Branch,
    Exit,
    /// RyuJIT takes it never to happen, unless the method has no other way out.
    Throw,
}

struct Graph {
    /// Each node's IL offset. A handler, like the method, has a node before its first block.
    offsets: Vec<Option<u32>>,
    edges: Vec<Edge>,
}

/// By rising IL offset. It is empty if the profile does not fit the IL's flow.
pub(super) fn of_blocks(profile: &Profile, body: &Body) -> Vec<(u32, Option<u64>)> {
    let mut graph = Graph::of(body);
    let mut counts = Vec::new();
    if !profile.blocks.is_empty() {
        let counted = FxHashMap::from_iter(profile.blocks.iter().copied());
        counts.extend(graph.offsets.iter().flatten().map(|it| (*it, counted.get(it).copied())));
    } else if !profile.edges.is_empty() && graph.place(profile).is_some() {
        counts = graph.solve();
    }
    counts.sort_unstable();
    counts
}

impl Graph {
    fn of(body: &Body) -> Graph {
        let mut graph = Graph { offsets: vec![None], edges: Vec::new() };
        let mut nodes = FxHashMap::default();
        for (id, instruction) in body.reachable().filter(|(id, it)| it.starts_block || id.0 == 0) {
            nodes.insert(id, graph.offsets.len());
            graph.offsets.push(Some(instruction.start));
        }
        let mut entries = vec![(InstrId(0), ENTRY)];
        let mut handlers = Vec::new();
        for clause in &body.regions.clauses {
            let filter = match clause.kind {
                HandlerKind::Filter(start) => Some(start..clause.handler.start),
                _ => None,
            };
            for span in filter.into_iter().chain([clause.handler.clone()]) {
                entries.push((span.start, graph.offsets.len()));
                handlers.push((span, graph.offsets.len()));
                graph.offsets.push(None);
            }
        }
        let mut add = |from, to: Option<&usize>, kind| {
            graph.edges.extend(to.map(|&to| Edge { from, to, count: None, kind }));
        };
        for (first, entry) in entries {
            add(entry, nodes.get(&first), EdgeKind::Branch);
        }
        let mut block = ENTRY;
        for (id, instruction) in body.reachable() {
            block = nodes.get(&id).copied().unwrap_or(block);
            // Inner clauses come first.
            let handler = handlers.iter().find(|(span, _)| span.contains(&id));
            let entry = Some(handler.map_or(&ENTRY, |(_, entry)| entry));
            match instruction.op {
                Op::Return | Op::Jmp(_) | Op::EndFinally | Op::EndFilter => {
                    add(block, entry, EdgeKind::Exit);
                }
                Op::Leave(target) if handler.is_some_and(|(span, _)| !span.contains(&target)) => {
                    add(block, entry, EdgeKind::Exit);
                }
                Op::Throw | Op::Rethrow => add(block, entry, EdgeKind::Throw),
                ref op => {
                    let mut targets = op.targets().to_vec();
                    targets.extend(op.falls_through().then(|| id.next()));
                    targets.sort_unstable();
                    targets.dedup();
                    targets.iter().for_each(|it| add(block, nodes.get(it), EdgeKind::Branch));
                }
            }
        }
        graph
    }

    /// `None` if a counted edge is not in the graph.
    fn place(&mut self, profile: &Profile) -> Option<()> {
        let mut leaving = FxHashMap::<Option<u32>, Vec<usize>>::default();
        for (index, edge) in self.edges.iter().enumerate() {
            leaving.entry(self.offsets[edge.from]).or_default().push(index);
        }
        for counted in &profile.edges {
            let index = leaving.get(&counted.from)?.iter().copied().find(|&index| {
                let edge = &self.edges[index];
                edge.kind != EdgeKind::Branch || self.offsets[edge.to] == counted.to
            })?;
            self.edges[index].count = Some(counted.count.into());
        }
        Some(())
    }

    fn solve(mut self) -> Vec<(u32, Option<u64>)> {
        let mut touching = vec![Vec::new(); self.offsets.len()];
        let mut is_uncounted = vec![false; self.offsets.len()];
        for (index, edge) in self.edges.iter_mut().enumerate() {
            if edge.kind == EdgeKind::Throw && edge.count.is_none() {
                edge.count = Some(0);
                is_uncounted[edge.from] = true;
            }
            // A block that loops to itself is in balance whatever that edge's count.
            if edge.from != edge.to {
                touching[edge.from].push(index);
                touching[edge.to].push(index);
            }
        }
        let mut pending: Vec<_> = (0..self.offsets.len()).collect();
        while let Some(node) = pending.pop() {
            let edges = || touching[node].iter().map(|&it| (it, &self.edges[it]));
            let mut unknown = edges().filter(|(_, edge)| edge.count.is_none());
            let (Some((index, edge)), None) = (unknown.next(), unknown.next()) else { continue };
            let inward = |edge: &Edge| if edge.to == node { 1 } else { -1 };
            let surplus: i128 = edges().map(|(_, it)| inward(it) * it.count.unwrap_or(0)).sum();
            // Large counts are approximate, and a call may leave for OSR code or never end.
            let count = (-surplus * inward(edge)).max(0);
            pending.extend([edge.from, edge.to]);
            self.edges[index].count = Some(count);
        }

        let mut sums = vec![Some(0); self.offsets.len()];
        for edge in &self.edges {
            sums[edge.from] = sums[edge.from].zip(edge.count).map(|(sum, count)| sum + count);
        }
        let count = |node: usize| {
            let sum = sums[node].filter(|_| !is_uncounted[node]);
            Some((self.offsets[node]?, sum.and_then(|it| it.try_into().ok())))
        };
        (0..self.offsets.len()).filter_map(count).collect()
    }
}
