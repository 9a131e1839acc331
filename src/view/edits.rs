//! The shortest way from one list of rows to another.

use std::hash::Hash;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp};

/// Once `patience` has run out, it settles for a coarser answer.
pub(super) fn edits<Row: Hash + Eq>(old: &[Row], new: &[Row], patience: Duration) -> Vec<DiffOp> {
    // Numbers compare faster than rows, and the algorithm is then compiled only once.
    let mut numbers = FxHashMap::default();
    let [old, new] = [old, new].map(|rows| {
        let number = |row| {
            let next = numbers.len();
            *numbers.entry(row).or_insert(next)
        };
        rows.iter().map(number).collect::<Vec<usize>>()
    });
    let deadline = Some(Instant::now() + patience);
    similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline)
}
