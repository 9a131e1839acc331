//! Compares the machine code of two listings, leaving out what changes from run to run: addresses,
//! alignment and the numbers of labels.

mod lines;
mod report;

use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::Serialize;
use similar::{ChangeTag, DiffOp};

pub(crate) use self::report::{Change, Report, Side};

use self::lines::{Depth, Line, lines};
use super::edits::edits;
use crate::asm::Label;
use crate::explain::Addresses;
use crate::listing::Listing;
use crate::project::SourceExcerpt;

const CONTEXT: usize = 3;
/// After this long the comparison settles for a coarser answer.
const PATIENCE: Duration = Duration::from_secs(1);

/// One of the two things that are compared.
pub(crate) struct Compared<'a> {
    pub listing: &'a Listing,
    pub addresses: &'a Addresses,
}

/// Lines that differ, with a few around them.
#[derive(Serialize)]
pub(crate) struct Hunk {
    /// Where it starts among the new code's lines, from 1.
    line: usize,
    source: Option<SourceExcerpt>,
    lines: Vec<HunkLine>,
}

#[derive(Serialize)]
struct HunkLine {
    kind: LineKind,
    text: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum LineKind {
    Same,
    Removed,
    Added,
}

/// Where an IL offset of one side comes from.
pub(crate) type SourceOf<'a> = &'a dyn Fn(u32) -> Option<SourceExcerpt>;

/// Empty if the code is the same. Each pair is the old and then the new.
pub(crate) fn hunks(versions: &[Compared; 2], sources: [SourceOf; 2]) -> Vec<Hunk> {
    let [old, new] = versions.each_ref().map(|it| it.listing);
    let depths: &[Depth] = match (old.il.is_empty(), new.il.is_empty()) {
        _ if old.compiler != new.compiler => &[Depth::Presence],
        (true, true) => &[Depth::Meaning],
        // One more address would renumber all the rest, so that is only a last resort.
        (false, false) => &[Depth::Meaning, Depth::Candidates],
        _ => &[Depth::Presence],
    };
    for &depth in depths {
        let [old, new] = versions.each_ref().map(|it| lines(it, depth));
        let groups = similar::group_diff_ops(steps(&old, &new), CONTEXT);
        if !groups.is_empty() {
            return groups.iter().map(|steps| hunk(steps, &old, &new, sources)).collect();
        }
    }
    Vec::new()
}

/// The code is first lined up with all labels alike. That tells which old label is which new one,
/// and so which jumps lead elsewhere than they did.
fn steps(old: &[Line], new: &[Line]) -> Vec<DiffOp> {
    let [old_keys, new_keys] =
        [old, new].map(|lines| lines.iter().map(|it| &it.key).collect::<Vec<_>>());
    // A label goes by the place of its line. The new side's places are counted on from the old's.
    let old_places = label_places(old, 0);
    let mut new_places = label_places(new, old.len());
    for step in edits(&old_keys, &new_keys, PATIENCE) {
        let DiffOp::Equal { old_index, new_index, len } = step else { continue };
        for (place, line) in (old_index..).zip(&new[new_index..new_index + len]) {
            new_places.extend(line.label.filter(|_| line.is_label).map(|label| (label, place)));
        }
    }
    let [old_keys, new_keys] = [(old, old_places), (new, new_places)].map(|(lines, places)| {
        let place = |line: &Line| places.get(&line.label?).copied();
        lines.iter().map(|line| (&line.key, place(line))).collect::<Vec<_>>()
    });
    edits(&old_keys, &new_keys, PATIENCE)
}

fn label_places(lines: &[Line], first: usize) -> FxHashMap<Label, usize> {
    let labels = lines.iter().zip(first..).filter(|(line, _)| line.is_label);
    labels.filter_map(|(line, place)| Some((line.label?, place))).collect()
}

fn hunk(steps: &[DiffOp], old: &[Line], new: &[Line], sources: [SourceOf; 2]) -> Hunk {
    let mut lines = Vec::new();
    let mut removed = Vec::new();
    let mut added = Vec::new();
    let mut add = |tag: ChangeTag, run: &[Line]| {
        let offsets = run.iter().filter_map(|it| it.il_offset);
        let kind = match tag {
            ChangeTag::Equal => LineKind::Same,
            ChangeTag::Delete => {
                removed.extend(offsets);
                LineKind::Removed
            }
            ChangeTag::Insert => {
                added.extend(offsets);
                LineKind::Added
            }
        };
        lines.extend(run.iter().map(|it| HunkLine { kind, text: it.text.clone() }));
    };
    for step in steps {
        if matches!(step, DiffOp::Equal { .. }) {
            add(ChangeTag::Equal, &new[step.new_range()]);
        } else {
            add(ChangeTag::Delete, &old[step.old_range()]);
            add(ChangeTag::Insert, &new[step.new_range()]);
        }
    }
    // A change in a prolog or in data has no source of its own, and takes that of the code near it.
    // RyuJIT may link none of a short method's code.
    let [old_source, new_source] = sources;
    let mut near = steps.iter().flat_map(|it| &new[it.new_range()]).filter_map(|it| it.il_offset);
    let source = (added.into_iter().find_map(new_source))
        .or_else(|| removed.into_iter().find_map(old_source))
        .or_else(|| near.find_map(new_source))
        .or_else(|| new_source(0));
    Hunk { line: steps[0].new_range().start + 1, source, lines }
}
