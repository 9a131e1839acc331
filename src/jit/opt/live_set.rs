//! The locals that are live at one point of a backward sweep, and at the blocks that it has passed.

use std::ops::Range;

use crate::jit::ir::{BlockId, Graph, LocalId};

/// Each operation costs only as much as the words that have a bit set.
pub(super) struct LiveSet {
    words: Vec<u64>,
    /// The indexes of the words that are not zero, and perhaps of others.
    in_use: Vec<u32>,
    /// The passed blocks' words, end to end, each with its index.
    saved: Vec<(u32, u64)>,
    /// By block: its part of `saved`.
    live_in: Vec<Option<Range<u32>>>,
}

fn place(local: LocalId) -> (u32, u64) {
    (local.0 / u64::BITS, 1 << (local.0 % u64::BITS))
}

impl LiveSet {
    pub fn new(graph: &Graph) -> LiveSet {
        LiveSet {
            words: vec![0; graph.locals.len().div_ceil(u64::BITS as usize)],
            in_use: Vec::new(),
            saved: Vec::with_capacity(graph.order.len()),
            live_in: vec![None; graph.blocks.len()],
        }
    }

    pub fn contains(&self, local: LocalId) -> bool {
        let (index, bit) = place(local);
        self.words[index as usize] & bit != 0
    }

    /// Gives whether it is new.
    pub fn insert(&mut self, local: LocalId) -> bool {
        let (index, bit) = place(local);
        self.set_bits(index, bit) & bit == 0
    }

    pub fn remove(&mut self, local: LocalId) {
        let (index, bit) = place(local);
        self.words[index as usize] &= !bit;
    }

    /// Gives the word as it was.
    fn set_bits(&mut self, index: u32, bits: u64) -> u64 {
        let old = self.words[index as usize];
        if old == 0 {
            self.in_use.push(index);
        }
        self.words[index as usize] = old | bits;
        old
    }

    /// Keeps the set as what is live into the block, and starts afresh.
    pub fn pass(&mut self, block: BlockId) {
        let start = self.saved.len() as u32;
        while let Some(index) = self.in_use.pop() {
            let bits = std::mem::take(&mut self.words[index as usize]);
            if bits != 0 {
                self.saved.push((index, bits));
            }
        }
        self.live_in[block.index()] = Some(start..self.saved.len() as u32);
    }

    /// Adds what is live into the block. Gives false if that has not been passed yet.
    pub fn add_live_in(&mut self, block: BlockId) -> bool {
        let Some(saved) = self.live_in[block.index()].clone() else { return false };
        for at in saved {
            let (index, bits) = self.saved[at as usize];
            self.set_bits(index, bits);
        }
        true
    }
}
