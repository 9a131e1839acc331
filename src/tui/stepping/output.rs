//! The end of what the program has printed.
//!
//! The thread that reads the program writes here directly. A program that prints without end thus
//! costs a bounded buffer and at most one waiting event, and keys still get through.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// At least this much is kept, and at most twice as much.
const KEPT_BYTES: usize = 1 << 20;

#[derive(Clone, Default)]
pub(in crate::tui) struct Output(Arc<Mutex<Buffer>>);

#[derive(Default)]
struct Buffer {
    text: String,
    dropped: u64,
    is_announced: bool,
}

impl Buffer {
    fn up_to(&self, written: u64) -> &str {
        let end = written.saturating_sub(self.dropped).try_into().unwrap_or(usize::MAX);
        &self.text[..self.text.floor_char_boundary(end)]
    }
}

impl Output {
    fn lock(&self) -> MutexGuard<'_, Buffer> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns whether the screen needs telling.
    pub fn append(&self, text: &str) -> bool {
        let mut buffer = self.lock();
        buffer.text.push_str(text);
        if buffer.text.len() > 2 * KEPT_BYTES {
            let cut = buffer.text.floor_char_boundary(buffer.text.len() - KEPT_BYTES);
            buffer.text.drain(..cut);
            buffer.dropped += cut as u64;
        }
        !std::mem::replace(&mut buffer.is_announced, true)
    }

    /// The screen has been told, and wants to hear of the next text.
    pub fn acknowledge(&self) {
        self.lock().is_announced = false;
    }

    /// Gives `read` the lines that are kept of the first `written` bytes, each with where it ends.
    pub fn with_lines<T>(
        &self,
        written: u64,
        read: impl FnOnce(&mut dyn Iterator<Item = (u64, &str)>) -> T,
    ) -> T {
        let buffer = self.lock();
        let mut end = buffer.dropped;
        read(&mut buffer.up_to(written).split_inclusive('\n').map(|line| {
            end += line.len() as u64;
            (end, line)
        }))
    }

    /// The last `length` bytes, or about so many, of the first `written` that were printed.
    pub fn tail(&self, written: u64, length: usize) -> String {
        let buffer = self.lock();
        let text = buffer.up_to(written);
        text[text.floor_char_boundary(text.len().saturating_sub(length))..].to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_is_announced_once_and_only_its_end_is_kept() {
        let output = Output::default();
        let line = "é".repeat(511) + "!\n";
        assert_eq!((0..5000).filter(|_| output.append(&line)).count(), 1);
        assert!(output.lock().text.len() <= 2 * KEPT_BYTES);
        assert_eq!(output.tail(u64::MAX, 4), "é!\n");
        assert_eq!(output.tail(4999 * 1024 + 2, 4), "!\né");
        assert_eq!(output.tail(1024, 4), "");
    }
}
