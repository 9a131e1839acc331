//! The basic blocks of machine code, the order to visit them in, and their loops.

use std::ops::{Index, Range};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::listing::{GroupId, Instruction, Listing, Referent};
use crate::target::convention::Reg;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct BlockId(pub u32);

impl BlockId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct LoopId(pub u32);

#[derive(Debug, Default)]
pub(super) struct Block {
    /// Its instructions. Never empty.
    pub span: Range<usize>,
    pub successors: SmallVec<[BlockId; 2]>,
    pub predecessors: SmallVec<[BlockId; 2]>,
    /// How control gets here other than from its predecessors.
    pub entrance: Option<Entrance>,
    /// Its place in [`Blocks::order`].
    pub rank: u32,
    pub innermost_loop: Option<LoopId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entrance {
    Method,
    /// A catch returns this address to the runtime.
    Resumption,
    /// A funclet, or what follows a gap in the text.
    Elsewhere,
}

#[derive(Debug)]
pub(super) struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
    /// Those that are in no inner loop.
    pub blocks: Vec<BlockId>,
    /// 1 for one that is in no other.
    pub depth: u32,
    /// The header of the outermost loop around it, or its own.
    pub outermost_header: BlockId,
    /// Its own place, then those of the loops in it, in an order that has outer loops first.
    nest: Range<u32>,
}

pub(super) struct Blocks {
    all: Vec<Block>,
    /// Each block comes after its predecessors, but for those that close a loop.
    pub order: Vec<BlockId>,
    /// An inner loop comes before the loops around it.
    pub loops: Vec<Loop>,
    by_instruction: Vec<BlockId>,
    /// For each group, the block of the first instruction in it or after it.
    by_group: Vec<Option<BlockId>>,
}

impl Index<BlockId> for Blocks {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.all[id.index()]
    }
}

impl Index<LoopId> for Blocks {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id.0 as usize]
    }
}

impl Blocks {
    pub fn of(listing: &Listing) -> Blocks {
        let mut blocks = Blocks::split(listing);
        blocks.connect(&listing.instructions);
        blocks.find_entrances(listing);
        let descendants = blocks.put_in_order();
        blocks.find_loops(&descendants);
        blocks.number_nests();
        blocks
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// In address order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.all.len() as u32).map(BlockId)
    }

    pub fn loop_ids(&self) -> impl Iterator<Item = LoopId> + use<> {
        (0..self.loops.len() as u32).map(LoopId)
    }

    pub fn holding(&self, at: usize) -> BlockId {
        self.by_instruction[at]
    }

    pub fn starting(&self, group: GroupId) -> Option<BlockId> {
        *self.by_group.get(group.index())?
    }

    /// The block after one in address order.
    pub fn next(&self, block: BlockId) -> Option<BlockId> {
        Some(BlockId(block.0 + 1)).filter(|next| next.index() < self.all.len())
    }

    /// Whether an edge leads back to a block that is visited no later than its source.
    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self[from].rank >= self[to].rank
    }

    /// Innermost first.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self[block].innermost_loop, |&id| self[id].parent)
    }

    pub fn is_in(&self, block: BlockId, id: LoopId) -> bool {
        self[block].innermost_loop.is_some_and(|own| self[id].nest.contains(&self[own].nest.start))
    }

    fn split(listing: &Listing) -> Blocks {
        let code = &listing.instructions;
        let mut all: Vec<Block> = Vec::new();
        let mut by_instruction = Vec::with_capacity(code.len());
        let mut by_group = Vec::with_capacity(listing.groups.len());
        for (at, it) in code.iter().enumerate() {
            let continues = |before: &Instruction| {
                before.group == it.group && goes_on(before) && !before.asm.is_branch()
            };
            match all.last_mut() {
                Some(last) if continues(&code[at - 1]) && !it.follows_gap => last.span.end += 1,
                _ => all.push(Block { span: at..at + 1, ..Block::default() }),
            }
            let id = BlockId(all.len() as u32 - 1);
            by_instruction.push(id);
            by_group.resize(by_group.len().max(it.group.index() + 1), Some(id));
        }
        Blocks { all, order: Vec::new(), loops: Vec::new(), by_instruction, by_group }
    }

    fn connect(&mut self, code: &[Instruction]) {
        for id in self.ids() {
            let end = self[id].span.end;
            let last = &code[end - 1];
            let mut successors = SmallVec::<[BlockId; 2]>::new();
            if goes_on(last) && code.get(end).is_some_and(|next| !next.follows_gap) {
                successors.extend(self.next(id));
            }
            // The target of a call is a finally, which comes back.
            if !last.asm.is_call() {
                successors.extend(last.targets.iter().filter_map(|&group| self.starting(group)));
            }
            successors.dedup();
            successors.iter().for_each(|to| self.all[to.index()].predecessors.push(id));
            self.all[id.index()].successors = successors;
        }
    }

    fn find_entrances(&mut self, listing: &Listing) {
        let code = &listing.instructions;
        // Without its table, a switch may lead to any label.
        let has_blind_switch = code
            .iter()
            .any(|it| it.asm.is(&["jmp"]) && it.asm.register(0).is_some() && it.targets.is_empty());
        for block in &mut self.all {
            let first = &code[block.span.start];
            let is_labelled =
                block.span.start > 0 && code[block.span.start - 1].group != first.group;
            if block.predecessors.is_empty() || first.follows_gap || has_blind_switch && is_labelled
            {
                block.entrance = Some(Entrance::Elsewhere);
            }
        }
        let numbered = (0..).map(GroupId).zip(&listing.groups);
        let groups: FxHashMap<_, _> = numbered.map(|(id, it)| (it.number, id)).collect();
        for (at, it) in code.iter().enumerate() {
            // A P/Invoke and a switch take labels' addresses too, but do not return them.
            let mut rest = code[at + 1..].iter().take(16).map(|it| &it.asm);
            if it.asm.is(&["lea", "adr"])
                && it.asm.register(0).is_some_and(|to| to.id == Reg(0))
                && let Some(&group) = it.asm.label().and_then(|label| groups.get(&Some(label)))
                && let Some(block) = self.starting(group)
                && rest
                    .find(|it| it.is_call() || !it.falls_through())
                    .is_some_and(|it| it.is(&["ret"]))
            {
                self.all[block.index()].entrance = Some(Entrance::Resumption);
            }
        }
        if let Some(first) = self.all.first_mut() {
            let is_start = listing.traits.starts_at_entry && !code[0].follows_gap;
            first.entrance = Some(if is_start { Entrance::Method } else { Entrance::Elsewhere });
        }
    }

    /// Reverse postorder from each entrance in turn. Gives each block's descendants in the search,
    /// itself included, as a range of the numbers that blocks got when first seen.
    fn put_in_order(&mut self) -> Vec<Range<u32>> {
        let mut descendants = vec![0..0; self.all.len()];
        let mut seen = vec![false; self.all.len()];
        let mut count = 0;
        let mut roots: Vec<_> = self.ids().collect();
        roots.sort_by_key(|&id| self[id].entrance.is_none());
        for root in roots {
            if std::mem::replace(&mut seen[root.index()], true) {
                continue;
            }
            // A loop that nothing leads to needs an entrance too.
            self.all[root.index()].entrance.get_or_insert(Entrance::Elsewhere);
            let start = self.order.len();
            descendants[root.index()].start = count;
            count += 1;
            let mut path = vec![(root, self[root].successors.len())];
            while let Some((block, left)) = path.pop() {
                // The last successor goes first, so that the order tends to be that of addresses.
                let Some(left) = left.checked_sub(1) else {
                    descendants[block.index()].end = count;
                    self.order.push(block);
                    continue;
                };
                path.push((block, left));
                let next = self[block].successors[left];
                if !std::mem::replace(&mut seen[next.index()], true) {
                    descendants[next.index()].start = count;
                    count += 1;
                    path.push((next, self[next].successors.len()));
                }
            }
            self.order[start..].reverse();
        }
        for (rank, block) in (0..).zip(&self.order) {
            self.all[block.index()].rank = rank;
        }
        descendants
    }

    /// Havlak's method, which also copes with the loops with two entries that OSR makes: a loop is
    /// the descendants of its header that lead back to it.
    fn find_loops(&mut self, descendants: &[Range<u32>]) {
        // For each loop, one that is known to lie around it, or itself.
        let mut outermost: Vec<LoopId> = Vec::new();
        for header in self.order.clone().into_iter().rev() {
            let below = &descendants[header.index()];
            let is_below = |block: &BlockId| below.contains(&descendants[block.index()].start);
            let mut pending: Vec<_> =
                self[header].predecessors.iter().copied().filter(is_below).collect();
            if pending.is_empty() {
                continue;
            }
            let id = LoopId(self.loops.len() as u32);
            let mut blocks = vec![header];
            outermost.push(id);
            self.all[header.index()].innermost_loop = Some(id);
            while let Some(mut block) = pending.pop() {
                if let Some(own) = self[block].innermost_loop {
                    let mut inner = own;
                    while outermost[inner.0 as usize] != inner {
                        inner = outermost[inner.0 as usize];
                    }
                    outermost[own.0 as usize] = id;
                    if inner == id {
                        continue;
                    }
                    outermost[inner.0 as usize] = id;
                    self.loops[inner.0 as usize].parent = Some(id);
                    block = self[inner].header;
                } else {
                    self.all[block.index()].innermost_loop = Some(id);
                    blocks.push(block);
                }
                pending.extend(self[block].predecessors.iter().copied().filter(is_below));
            }
            blocks.sort_unstable();
            self.loops.push(Loop {
                header,
                parent: None,
                blocks,
                depth: 1,
                outermost_header: header,
                nest: 0..1,
            });
        }
    }

    /// Tangled jumps nest loops thousands deep, so nothing may have to climb through them.
    fn number_nests(&mut self) {
        let mut sizes = vec![1; self.loops.len()];
        for (inner, it) in self.loops.iter().enumerate() {
            if let Some(LoopId(outer)) = it.parent {
                sizes[outer as usize] += sizes[inner];
            }
        }
        // Each nest's end moves up as the loops in it take their places.
        let mut end_of_all = 0;
        for (index, size) in sizes.into_iter().enumerate().rev() {
            let mut end = &mut end_of_all;
            if let Some(outer) = self.loops[index].parent {
                self.loops[index].depth = self[outer].depth + 1;
                self.loops[index].outermost_header = self[outer].outermost_header;
                end = &mut self.loops[outer.0 as usize].nest.end;
            }
            let start = *end;
            *end += size;
            self.loops[index].nest = start..start + 1;
        }
    }
}

/// Whether the next instruction may run after it. Debuggable code has no trap after a throw.
fn goes_on(it: &Instruction) -> bool {
    let never_returns = |name: &str| {
        name.starts_with("THROW")
            || matches!(name, "RETHROW" | "RNGCHKFAIL" | "OVERFLOW" | "FAIL_FAST")
    };
    let throws = matches!(&it.referent, Some(Referent::Helper(name)) if never_returns(name));
    it.asm.falls_through() && !(throws && it.asm.is_call())
}
