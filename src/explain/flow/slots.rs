//! What the stack holds.

use std::collections::BTreeMap;

use super::{Anchor, Slot, ValueId};

/// Enough for any method's working set, and it bounds the work in a huge one.
const MAX_TRACKED: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::explain) struct Stored {
    pub slot: Slot,
    pub bytes: u8,
    pub value: ValueId,
}

impl Stored {
    fn overlaps(&self, slot: Slot, bytes: i64) -> bool {
        slot.above(self.slot).is_some_and(|gap| gap < i64::from(self.bytes) && -gap < bytes)
    }
}

/// The oldest comes first. Two overlap only if one was read from within the other.
#[derive(Clone, Debug, Default)]
pub(in crate::explain) struct Slots(pub(super) Vec<Stored>);

impl Slots {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Stored> {
        self.0.iter()
    }

    /// What has all of these bytes in it.
    pub(super) fn covering(&self, slot: Slot, bytes: u8) -> Option<Stored> {
        let covers = |it: &&Stored| {
            let room = i64::from(it.bytes) - i64::from(bytes);
            slot.above(it.slot).is_some_and(|gap| (0..=room).contains(&gap))
        };
        let covering = || self.0.iter().filter(covers);
        covering().find(|it| it.slot == slot).or(covering().next()).copied()
    }

    pub(super) fn store(&mut self, stored: Stored) {
        self.forget(stored.slot, stored.bytes.into());
        self.remember(stored);
    }

    pub(super) fn remember(&mut self, stored: Stored) {
        if self.0.len() == MAX_TRACKED {
            self.0.remove(0);
        }
        self.0.push(stored);
    }

    pub(super) fn forget(&mut self, slot: Slot, bytes: i64) {
        self.0.retain(|it| !it.overlaps(slot, bytes));
    }
}

/// The part of the stack that a callee, or a store through a pointer, may change. Nothing says
/// where a local ends, so it is everything from the lowest address that the code takes.
#[derive(Default)]
pub(super) struct Exposure(BTreeMap<Anchor, i64>);

impl Exposure {
    /// Says whether that is news.
    pub fn add(&mut self, slot: Slot) -> bool {
        let is_new = !self.contains(slot);
        if is_new {
            self.0.insert(slot.anchor, slot.offset);
        }
        is_new
    }

    pub fn contains(&self, slot: Slot) -> bool {
        self.0.get(&slot.anchor).is_some_and(|&lowest| slot.offset >= lowest)
    }
}
