//! A thread with one waiting slot. A newer job replaces the one that waits, so holding a key down
//! costs only the job under way and the latest.

use std::io;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

/// The compiler recurses over trees, whose depth the input decides.
const STACK_BYTES: usize = 64 << 20;

pub(super) struct Worker<Job> {
    slot: Arc<(Mutex<Slot<Job>>, Condvar)>,
}

/// Lets work that can wait see whether a job has come.
pub(super) struct Inbox<Job>(Arc<(Mutex<Slot<Job>>, Condvar)>);

impl<Job> Inbox<Job> {
    pub fn is_empty(&self) -> bool {
        self.0.0.lock().is_ok_and(|slot| matches!(*slot, Slot::Empty))
    }
}

enum Slot<Job> {
    Empty,
    Waiting(Job),
    Closed,
}

impl<Job: Send + 'static> Worker<Job> {
    /// `start` runs on the new thread, so what it makes need not be `Send`.
    pub fn spawn<Work: FnMut(Job)>(
        name: &str,
        start: impl FnOnce(Inbox<Job>) -> Work + Send + 'static,
    ) -> io::Result<Self> {
        let slot = Arc::new((Mutex::new(Slot::Empty), Condvar::new()));
        let (shared, inbox) = (slot.clone(), Inbox(slot.clone()));
        let take = move || {
            let (slot, filled) = &*shared;
            let is_empty = |slot: &mut Slot<Job>| matches!(slot, Slot::Empty);
            let mut slot = filled.wait_while(slot.lock().ok()?, is_empty).ok()?;
            match std::mem::replace(&mut *slot, Slot::Empty) {
                Slot::Waiting(job) => Some(job),
                _ => None,
            }
        };
        let thread = std::thread::Builder::new().name(name.into()).stack_size(STACK_BYTES);
        thread.spawn(move || std::iter::from_fn(take).for_each(start(inbox)))?;
        Ok(Worker { slot })
    }

    pub fn submit(&self, job: Job) {
        self.fill(Slot::Waiting(job));
    }
}

impl<Job> Worker<Job> {
    fn fill(&self, content: Slot<Job>) {
        let (slot, filled) = &*self.slot;
        *slot.lock().unwrap_or_else(PoisonError::into_inner) = content;
        filled.notify_one();
    }
}

impl<Job> Drop for Worker<Job> {
    fn drop(&mut self) {
        self.fill(Slot::Closed);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn only_the_latest_waiting_job_runs() {
        let (started, has_started) = channel();
        let (release, released) = channel::<()>();
        let worker = Worker::spawn("test", |_| {
            move |job: u32| {
                started.send(job).unwrap();
                released.recv().ok();
            }
        })
        .unwrap();
        worker.submit(1);
        assert_eq!(has_started.recv(), Ok(1));
        (2..=9).for_each(|job| worker.submit(job));
        drop(release);
        assert_eq!(has_started.recv(), Ok(9));
        drop(worker);
        assert!(has_started.recv().is_err(), "the thread ends with its worker");
    }
}
