//! Which variables are live at the edges of which blocks. Serves locals and registers alike.
//!
//! Each variable is followed backward from its uses until a definition stops it, so the cost is
//! the size of the answer, not blocks times variables.

use smallvec::SmallVec;

pub(super) type Edges = Vec<SmallVec<[u32; 2]>>;
pub(super) type Variables = SmallVec<[u32; 6]>;

/// Collects uses and definitions, block after block, each block's in their order.
pub(super) struct Liveness {
    /// The last block that each variable was seen in, and defined in.
    seen_in: Vec<[u32; 2]>,
    /// `(variable, is a use, block)`: uses before any definition, and definitions.
    events: Vec<(u32, bool, u32)>,
    is_exposed: Vec<bool>,
}

pub(super) struct LiveSets {
    pub live_in: Vec<Variables>,
    pub live_out: Vec<Variables>,
}

const NONE: u32 = u32::MAX;

impl Liveness {
    pub fn new(variables: usize) -> Liveness {
        Liveness {
            seen_in: vec![[NONE; 2]; variables],
            events: Vec::new(),
            is_exposed: vec![false; variables],
        }
    }

    pub fn used(&mut self, variable: u32, block: u32) {
        if std::mem::replace(&mut self.seen_in[variable as usize][0], block) != block {
            self.is_exposed[variable as usize] = true;
            self.events.push((variable, true, block));
        }
    }

    pub fn defined(&mut self, variable: u32, block: u32) {
        if std::mem::replace(&mut self.seen_in[variable as usize], [block; 2])[1] != block {
            self.events.push((variable, false, block));
        }
    }

    pub fn solve(mut self, predecessors: &Edges) -> LiveSets {
        let count = predecessors.len();
        let mut sets = LiveSets {
            live_in: vec![Variables::new(); count],
            live_out: vec![Variables::new(); count],
        };
        self.events.retain(|event| self.is_exposed[event.0 as usize]);
        self.events.sort_unstable();
        let mut defines = vec![NONE; count];
        let mut pending = Vec::new();
        for (variable, is_use, block) in self.events {
            if !is_use {
                defines[block as usize] = variable;
                continue;
            }
            pending.push(block as usize);
            while let Some(block) = pending.pop() {
                if sets.live_in[block].last() == Some(&variable) {
                    continue;
                }
                sets.live_in[block].push(variable);
                for before in predecessors[block].iter().map(|&before| before as usize) {
                    if sets.live_out[before].last() != Some(&variable) {
                        sets.live_out[before].push(variable);
                        if defines[before] != variable {
                            pending.push(before);
                        }
                    }
                }
            }
        }
        sets
    }
}
