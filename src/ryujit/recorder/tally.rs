//! Counts samples by the compilation that they fell in.
//!
//! Events lag behind samples, and a dynamic method's address may go to another once it is freed. So
//! a sample keeps its time until every event from before it has surely come.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

const EVENT_LAG_NANOSECONDS: u64 = 5_000_000_000;

#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// By the sampler's `now`, which is the events' clock too.
    pub time: u64,
    pub address: u64,
}

#[derive(Default)]
pub(super) struct Tally {
    recent: Vec<Sample>,
    by_address: BTreeMap<u64, u32>,
    /// By its start: the end of a compilation's code, and its number.
    code: BTreeMap<u64, (u64, usize)>,
    counted: Counted,
}

#[derive(Default)]
pub(super) struct Counted {
    /// By a compilation's number: offsets, rising, and their samples.
    pub in_code: FxHashMap<usize, Vec<(u32, u32)>>,
    /// By address.
    pub outside: BTreeMap<u64, u32>,
}

impl Tally {
    pub fn add_samples(&mut self, samples: Vec<Sample>) {
        self.recent.extend(samples);
    }

    /// Forgets the times of old samples.
    pub fn compact(&mut self, now: u64) {
        self.settle(now.saturating_sub(EVENT_LAG_NANOSECONDS), 0..u64::MAX);
    }

    pub fn add_code(&mut self, number: usize, addresses: Range<u64>, time: u64) {
        while let Some((&start, &(end, old))) = self.code.range(..addresses.end).next_back()
            && end > addresses.start
        {
            self.code.remove(&start);
            self.settle(time, start..end);
            self.count(old, start..end);
        }
        self.code.insert(addresses.start, (addresses.end, number));
    }

    pub fn finish(mut self) -> Counted {
        self.settle(u64::MAX, 0..u64::MAX);
        for (start, (end, number)) in std::mem::take(&mut self.code) {
            self.count(number, start..end);
        }
        Counted { outside: self.by_address, ..self.counted }
    }

    fn settle(&mut self, before: u64, addresses: Range<u64>) {
        let is_due = |it: &mut Sample| it.time < before && addresses.contains(&it.address);
        for sample in self.recent.extract_if(.., is_due) {
            *self.by_address.entry(sample.address).or_default() += 1;
        }
    }

    fn count(&mut self, number: usize, addresses: Range<u64>) {
        let start = addresses.start;
        for (address, count) in self.by_address.extract_if(addresses, |_, _| true) {
            self.counted.in_code.entry(number).or_default().push(((address - start) as u32, count));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_at_a_reused_address_go_to_the_code_of_their_time() {
        let mut tally = Tally::default();
        let samples = [(5, 104), (6, 104), (20, 104), (21, 300)];
        tally.add_samples(samples.map(|(time, address)| Sample { time, address }).into());
        tally.add_code(0, 100..110, 1);
        tally.add_code(1, 96..120, 10);
        let counted = tally.finish();
        assert_eq!(counted.in_code[&0], [(4, 2)]);
        assert_eq!(counted.in_code[&1], [(8, 1)]);
        assert_eq!(counted.outside, BTreeMap::from([(300, 1)]));
    }
}
