//! Bytes into lines, which end in LF, CR LF or CR.

/// No listing has a longer line, so a longer one is passed on in pieces.
const LONGEST_LINE: usize = 1 << 18;

/// A line with its ending, or part of a very long one.
pub(crate) struct Piece {
    /// Zero-based.
    pub line: usize,
    pub bytes: Vec<u8>,
    pub is_whole: bool,
}

impl Piece {
    /// Without its ending.
    pub fn content(&self) -> &[u8] {
        let bytes = self.bytes.strip_suffix(b"\n").unwrap_or(&self.bytes);
        bytes.strip_suffix(b"\r").unwrap_or(bytes)
    }
}

#[derive(Default)]
pub(crate) struct Splitter {
    line: usize,
    unfinished: Vec<u8>,
    is_in_long_line: bool,
}

impl Splitter {
    /// The lines of a whole text.
    pub fn all(mut bytes: &[u8]) -> impl Iterator<Item = Piece> {
        let mut splitter = Splitter::default();
        std::iter::from_fn(move || splitter.next(&mut bytes).or_else(|| splitter.finish()))
    }

    /// Takes from the front of `bytes` until it has a piece. `None` once they are used up.
    pub fn next(&mut self, bytes: &mut &[u8]) -> Option<Piece> {
        while let Some(&first) = bytes.first() {
            // Only the byte after a CR tells whether it was the whole ending.
            if self.unfinished.ends_with(b"\r") && first != b'\n' {
                return self.finish();
            }
            let room = &bytes[..bytes.len().min(LONGEST_LINE + 1 - self.unfinished.len())];
            let ending = room.iter().position(|&it| it == b'\n' || it == b'\r');
            let (taken, rest) = bytes.split_at(ending.map_or(room.len(), |at| at + 1));
            self.unfinished.extend_from_slice(taken);
            *bytes = rest;
            if taken.ends_with(b"\n") {
                return self.finish();
            }
            if self.unfinished.len() > LONGEST_LINE {
                self.is_in_long_line = true;
                let bytes = std::mem::take(&mut self.unfinished);
                return Some(Piece { line: self.line, bytes, is_whole: false });
            }
        }
        None
    }

    /// What there is of the next piece.
    pub fn unfinished(&self) -> &[u8] {
        &self.unfinished
    }

    /// Ends the line where it stands.
    pub fn finish(&mut self) -> Option<Piece> {
        if self.unfinished.is_empty() {
            return None;
        }
        let is_whole = !std::mem::take(&mut self.is_in_long_line);
        self.line += 1;
        Some(Piece { line: self.line - 1, bytes: std::mem::take(&mut self.unfinished), is_whole })
    }
}
