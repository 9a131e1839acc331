//! Work on every core, with its results in order.

use std::num::NonZero;
use std::sync::mpsc;
use std::{io, thread};

/// As much as a main thread has on any platform, and more.
const STACK_SIZE: usize = 64 << 20;
/// How far a thread may get ahead of the output, so that one long job stalls no other thread.
const JOBS_AHEAD: usize = 16;

pub(super) fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Does the jobs `0..count`, and gives their results to `take` in that order. Each thread has a
/// `State` of its own, for what cannot be shared.
pub(super) fn in_order<State: Default, Outcome: Send>(
    count: usize,
    threads: usize,
    work: impl Fn(&mut State, usize) -> Outcome + Sync,
    take: impl FnMut(Outcome) -> io::Result<()>,
) -> io::Result<()> {
    let work = &work;
    thread::scope(|scope| {
        // The jobs are dealt out in turn, and taken back in the same turn.
        let mut queues = Vec::new();
        for turn in 0..threads.min(count) {
            let (sender, queue) = mpsc::sync_channel(JOBS_AHEAD);
            queues.push(queue);
            thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, move || {
                let mut state = State::default();
                (turn..count)
                    .step_by(threads)
                    .try_for_each(|job| sender.send(work(&mut state, job)))
            })?;
        }
        queues.iter().cycle().map_while(|queue| queue.recv().ok()).try_for_each(take)
    })
}
