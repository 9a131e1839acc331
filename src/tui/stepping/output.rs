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

    /// The last `length` bytes, or about so many, of the first `written` that were printed.
    pub fn tail(&self, written: u64, length: usize) -> String {
        let Buffer { text, dropped, .. } = &*self.lock();
        let end = written.saturating_sub(*dropped).try_into().unwrap_or(usize::MAX);
        let end = text.floor_char_boundary(end);
        text[text.floor_char_boundary(end.saturating_sub(length))..end].to_owned()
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
