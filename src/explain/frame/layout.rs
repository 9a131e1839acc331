//! Stretches of a frame that never overlap: each claim gets only the bytes that are still free.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::listing::{FrameSlot, Holds};

#[derive(Default)]
pub(super) struct Layout {
    /// By where it starts: where it ends, and what it is.
    taken: BTreeMap<i32, (i32, Holds)>,
}

impl Layout {
    /// The stretches within `bytes` that nothing has claimed, from the lowest.
    pub fn gaps(&self, bytes: Range<i32>) -> Vec<Range<i32>> {
        if bytes.is_empty() {
            return Vec::new();
        }
        let below = self.taken.range(..bytes.start).next_back();
        let mut free_from = below.map_or(bytes.start, |(_, &(end, _))| end.max(bytes.start));
        let mut gaps = Vec::new();
        for (&start, &(end, _)) in self.taken.range(bytes.clone()) {
            gaps.push(free_from..start);
            free_from = end;
        }
        gaps.push(free_from..bytes.end);
        gaps.retain(|gap| !gap.is_empty());
        gaps
    }

    pub fn claim(&mut self, bytes: Range<i32>, holds: Holds) {
        for gap in self.gaps(bytes) {
            self.taken.insert(gap.start, (gap.end, holds.clone()));
        }
    }

    /// What ends just where `offset` starts.
    pub fn ending_at(&self, offset: i32) -> Option<&Holds> {
        let (_, (end, holds)) = self.taken.range(..offset).next_back()?;
        (*end == offset).then_some(holds)
    }

    pub fn starting_at(&self, offset: i32) -> Option<&Holds> {
        self.taken.get(&offset).map(|(_, holds)| holds)
    }

    /// Gives the bytes of a gap to what ends at its start.
    pub fn extend_over(&mut self, gap: Range<i32>) {
        if let Some((_, (end, _))) = self.taken.range_mut(..gap.start).next_back() {
            *end = gap.end;
        }
    }

    /// Where the highest claim ends.
    pub fn top(&self) -> Option<i32> {
        self.taken.last_key_value().map(|(_, &(end, _))| end)
    }

    /// From the highest address down.
    pub fn into_slots(self) -> Vec<FrameSlot> {
        let slot = |(offset, (end, holds)): (i32, (i32, Holds))| FrameSlot {
            offset,
            size: end.abs_diff(offset),
            holds,
            filled_from: 0,
        };
        self.taken.into_iter().rev().map(slot).collect()
    }
}
