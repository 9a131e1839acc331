//! A recording's samples, summed for the rows of every pane.

use rustc_hash::FxHashMap;

use super::{Document, Entry, Item, Pane, PerPane};
use crate::listing::comment::ObservedNote;
use crate::listing::{Comment, InlineeId};

impl Document {
    /// Empty if the listing has no samples.
    pub(super) fn sum_samples(&self) -> PerPane<Vec<u64>> {
        let Some(heat) = self.listing.heat().filter(|it| it.sum > 0) else {
            return PerPane::default();
        };
        let mut sums = PerPane::from_fn(|pane| vec![0; self.outlines[pane].rows.len()]);
        let il = self.outlines[Pane::Il].rows.iter().enumerate();
        let il_rows: FxHashMap<_, _> = il
            .filter_map(|(index, row)| Some((self.il_instruction(row.item)?.offset, index)))
            .collect();
        for (index, row) in self.outlines[Pane::Code].rows.iter().enumerate() {
            let Item::Instruction(at) = row.item else { continue };
            let samples = u64::from(heat.samples[at]);
            sums[Pane::Code][index] = samples;
            if let Some(&il) = row.il_offset.and_then(|it| il_rows.get(&it)) {
                sums[Pane::Il][il] += samples;
            }
            if let Some(node) = row.node_row {
                sums[Pane::Tree][node] += samples;
            }
            // A line has the samples of what was inlined there too, but only once.
            let mut lines = self.source_rows_of(row.item).to_vec();
            lines.sort_unstable();
            lines.dedup();
            lines.into_iter().for_each(|line| sums[Pane::Source][line] += samples);
        }
        sums
    }

    pub fn has_heat(&self, pane: Pane) -> bool {
        self.samples[pane].iter().any(|&it| it > 0)
    }

    pub fn samples_in(&self, pane: Pane, rows: std::ops::Range<usize>) -> u64 {
        self.samples[pane].get(rows).map_or(0, |it| it.iter().sum())
    }

    /// Those at a finding, or in all that a verdict says was inlined.
    pub fn samples_of(&self, entry: Entry) -> u64 {
        let listing = &self.listing;
        let verdict = match entry {
            Entry::Finding(it) => {
                return listing.heat().map_or(0, |heat| heat.around(it.instruction));
            }
            Entry::Verdict(verdict) => verdict,
        };
        let Comment::Observed(ObservedNote::Inlined { method }) = &verdict.comment else {
            return 0;
        };
        // Calls that nothing tells apart have one verdict.
        let is_meant = |id: InlineeId| {
            let inlinee = &listing.inlinees[id.index()];
            let outermost = listing.inlinee_chain(Some(id)).last().and_then(|it| it.il_offset);
            (&inlinee.name, inlinee.parent, outermost)
                == (method, verdict.inlinee, verdict.il_offset)
        };
        let sums = listing.samples_of_inlinees().into_iter().zip((0..).map(InlineeId));
        sums.filter(|&(_, id)| is_meant(id)).map(|(samples, _)| samples).sum()
    }

    /// The rows that have samples, hottest first.
    pub fn hot_rows(&self, pane: Pane) -> Vec<usize> {
        let samples = &self.samples[pane];
        let mut rows: Vec<_> = (0..samples.len()).filter(|&it| samples[it] > 0).collect();
        rows.sort_by_key(|&it| std::cmp::Reverse(samples[it]));
        rows
    }

    /// What the profile says of a line of the source.
    pub fn profile_of(&self, item: Item) -> Option<String> {
        let Item::Source(line) = item else { return None };
        let text = &self.listing.source_text;
        self.listing.profile_of_line(&text.excerpts[line.excerpt].file, text.line(line).0)
    }
}
