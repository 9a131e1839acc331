//! Which variables are live at the edges of which blocks. Serves locals and registers alike.
//!
//! Variables are followed backward from their uses until definitions stop them, 64 at a time, so
//! the cost follows the size of the answer, not blocks times variables.

use std::collections::BinaryHeap;

use super::lists::Lists;

/// By block: the blocks that lead to it.
pub(super) type Edges = Lists<u32>;

const NONE: u32 = u32::MAX;
const GROUP: u32 = u64::BITS;

/// Collects uses and definitions, block after block, each block's in their order.
pub(super) struct Liveness {
    variables: Vec<Variable>,
    /// Uses before any definition in their block, and definitions.
    events: Vec<Event>,
    /// The variables that some block uses before it defines them. No other is ever live.
    exposed: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Variable {
    last_seen_in: u32,
    last_defined_in: u32,
    /// Its place in `exposed`.
    number: u32,
}

struct Event {
    variable: u32,
    block: u32,
    is_use: bool,
}

pub(super) struct LiveSets {
    exposed: Vec<u32>,
    /// By block, for only the groups that touch it.
    words: Lists<Word>,
}

/// One block's bits for one group of exposed variables.
#[derive(Clone, Copy, Default)]
struct Word {
    group: u32,
    is_pending: bool,
    defined: u64,
    live_in: u64,
    live_out: u64,
}

impl Liveness {
    pub fn new(variables: usize) -> Liveness {
        let unseen = Variable { last_seen_in: NONE, last_defined_in: NONE, number: NONE };
        Liveness {
            variables: vec![unseen; variables],
            events: Vec::with_capacity(2 * variables),
            exposed: Vec::with_capacity(variables.min(GROUP as usize)),
        }
    }

    pub fn used(&mut self, variable: u32, block: u32) {
        let known = &mut self.variables[variable as usize];
        if std::mem::replace(&mut known.last_seen_in, block) != block {
            if known.number == NONE {
                known.number = self.exposed.len() as u32;
                self.exposed.push(variable);
            }
            self.events.push(Event { variable, block, is_use: true });
        }
    }

    pub fn defined(&mut self, variable: u32, block: u32) {
        let known = &mut self.variables[variable as usize];
        known.last_seen_in = block;
        if std::mem::replace(&mut known.last_defined_in, block) != block {
            self.events.push(Event { variable, block, is_use: false });
        }
    }

    pub fn solve(self, predecessors: &Edges) -> LiveSets {
        let Liveness { variables, mut events, exposed } = self;
        let mut sets = LiveSets { exposed, words: Lists::new(predecessors.count()) };
        let number = |event: &Event| variables[event.variable as usize].number;
        events.retain(|event| number(event) != NONE);
        if sets.exposed.len() > GROUP as usize {
            events.sort_by_key(|event| number(event) / GROUP);
        }
        // Later blocks go first, so that most are visited once.
        let mut pending = BinaryHeap::with_capacity(predecessors.count());
        for events in events.chunk_by(|a, b| number(a) / GROUP == number(b) / GROUP) {
            let group = number(&events[0]) / GROUP;
            for event in events {
                let (word, bit) = (sets.word(event.block, group), 1 << (number(event) % GROUP));
                if !event.is_use {
                    word.defined |= bit;
                } else if word.enliven(bit) && predecessors.latest(event.block as usize).is_some() {
                    pending.push(event.block);
                }
            }
            while let Some(block) = pending.pop() {
                let word = sets.word(block, group);
                word.is_pending = false;
                let live = word.live_in;
                for &before in predecessors.iter(block as usize) {
                    let word = sets.word(before, group);
                    word.live_out |= live;
                    if word.enliven(live & !word.defined) {
                        pending.push(before);
                    }
                }
            }
        }
        sets
    }
}

impl Word {
    /// Makes variables live on entry. Gives whether the block must now be queued.
    fn enliven(&mut self, bits: u64) -> bool {
        let is_news = bits & !self.live_in != 0;
        self.live_in |= bits;
        is_news && !std::mem::replace(&mut self.is_pending, true)
    }
}

impl LiveSets {
    /// Groups are solved one after another, so the current one is a block's latest.
    #[inline]
    fn word(&mut self, block: u32, group: u32) -> &mut Word {
        let block = block as usize;
        if self.words.latest(block).is_none_or(|word| word.group != group) {
            self.words.push(block, Word { group, ..Word::default() });
        }
        self.words.latest_mut(block).expect("one was just added")
    }

    /// The variables that are live into some block.
    pub fn exposed(&self) -> impl Iterator<Item = usize> {
        self.exposed.iter().map(|&variable| variable as usize)
    }

    pub fn each_live_in(&self, block: usize, visit: impl FnMut(usize)) {
        self.each(block, |word| word.live_in, visit);
    }

    pub fn each_live_out(&self, block: usize, visit: impl FnMut(usize)) {
        self.each(block, |word| word.live_out, visit);
    }

    fn each(&self, block: usize, side: impl Fn(&Word) -> u64, mut visit: impl FnMut(usize)) {
        for word in self.words.iter(block) {
            let mut bits = side(word);
            while bits != 0 {
                visit(self.exposed[(word.group * GROUP + bits.trailing_zeros()) as usize] as usize);
                bits &= bits - 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Against the textbook iteration, on random graphs with several groups of variables.
    #[test]
    fn agrees_with_iteration_to_a_fixed_point() {
        const BLOCKS: usize = 12;
        const VARIABLES: usize = 150;
        for seed in 0..20 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut liveness = Liveness::new(VARIABLES);
            let [mut live_in, mut live_out, mut defined] = [[[false; VARIABLES]; BLOCKS]; 3];
            let mut predecessors = Edges::new(BLOCKS);
            for block in 0..BLOCKS {
                let edges = random.usize(..3);
                (0..edges).for_each(|_| predecessors.push(block, random.u32(..BLOCKS as u32)));
                for _ in 0..40 {
                    let variable = random.usize(..VARIABLES);
                    if random.bool() {
                        liveness.defined(variable as u32, block as u32);
                        defined[block][variable] = true;
                    } else {
                        liveness.used(variable as u32, block as u32);
                        live_in[block][variable] |= !defined[block][variable];
                    }
                }
            }
            for block in (0..BLOCKS).cycle().take(BLOCKS * BLOCKS) {
                for before in predecessors.iter(block).map(|&before| before as usize) {
                    for variable in 0..VARIABLES {
                        let is_live = live_in[block][variable];
                        live_out[before][variable] |= is_live;
                        live_in[before][variable] |= is_live && !defined[before][variable];
                    }
                }
            }
            let sets = liveness.solve(&predecessors);
            for block in 0..BLOCKS {
                let [mut found_in, mut found_out] = [[false; VARIABLES]; 2];
                sets.each_live_in(block, |variable| found_in[variable] = true);
                sets.each_live_out(block, |variable| found_out[variable] = true);
                assert_eq!((found_in, found_out), (live_in[block], live_out[block]), "seed {seed}");
            }
        }
    }
}
