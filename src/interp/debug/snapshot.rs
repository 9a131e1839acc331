//! A copy of the innermost frames and of the memory near them, cheap enough to take at every step.
//!
//! Taking one consults no types: any word that points into the program's memory is followed, as
//! the collector would. Only the few that someone looks at are then put into words.

use crate::interp::Interpreter;
use crate::interp::code::{Frame, is_in_filter};
use crate::runtime::{Address, Runtime};

/// How much a snapshot holds.
pub(super) struct Detail {
    frames: usize,
    frames_with_variables: usize,
    /// How many pointers lead at most from a frame to what is copied.
    pub depth: usize,
    pieces: usize,
    piece_size: usize,
}

impl Detail {
    pub const RECORDED: Detail =
        Detail { frames: 32, frames_with_variables: 1, depth: 2, pieces: 24, piece_size: 272 };
    pub const STOPPED: Detail =
        Detail { frames: 256, frames_with_variables: 32, depth: 3, pieces: 2000, piece_size: 2048 };
    pub const TRACED: Detail = Detail { frames: 1, ..Detail::RECORDED };
}

/// A frame is copied up to this many times the size of other pieces.
const FRAME_ALLOWANCE: usize = 16;
/// How much is copied from where a byref points, whose type is not known here.
const BYREF_REACH: usize = 64;

#[derive(Clone, Copy)]
struct Piece {
    address: Address,
    /// Where it is in `bytes`.
    start: usize,
    size: usize,
    is_object: bool,
    has_pointers: bool,
}

#[derive(Default)]
pub(super) struct Snapshot {
    pub step: u64,
    pub output_bytes: u64,
    /// The user's frames, innermost first, each with the address of its variables if those were copied.
    pub frames: Vec<(Frame, Option<Address>)>,
    /// Whether the first of them is the one that is running.
    pub is_running: bool,
    /// How many frames lie beyond those.
    pub omitted: usize,
    pub depth: usize,
    pieces: Vec<Piece>,
    bytes: Vec<u8>,
}

impl Snapshot {
    /// Reuses this one's memory.
    pub fn take(&mut self, runtime: &Runtime, interpreter: &Interpreter, detail: &Detail) {
        self.frames.clear();
        self.pieces.clear();
        self.bytes.clear();
        (self.output_bytes, self.depth, self.omitted) = (runtime.output_bytes(), detail.depth, 0);
        self.is_running = interpreter.top.get().get().code().is_some_and(|code| code.has_steps);
        for at in interpreter.frames() {
            let frame = at.get();
            let Some(code) = frame.code().filter(|code| code.has_steps) else { continue };
            if self.frames.len() == detail.frames {
                self.omitted = (at.0.0 - interpreter.frames.start().0) / size_of::<Frame>() - 1;
                break;
            }
            let variables = (self.frames.len() < detail.frames_with_variables).then(|| {
                let size = (code.frame_size as usize).min(FRAME_ALLOWANCE * detail.piece_size);
                let in_filter = frame.position().is_some_and(|(body, at)| is_in_filter(body, at));
                let variables = if in_filter {
                    frame.fp.plus(code.layout.parent as usize).read()
                } else {
                    frame.fp
                };
                self.copy(frame.fp, size, false, true);
                if in_filter {
                    self.copy(variables, size, false, true);
                }
                variables
            });
            self.frames.push((frame, variables));
        }
        let mut scanned = 0;
        for _ in 0..detail.depth {
            for index in std::mem::replace(&mut scanned, self.pieces.len())..self.pieces.len() {
                let Piece { address, size, is_object, has_pointers, .. } = self.pieces[index];
                for word in (usize::from(is_object)..size / 8).take_while(|_| has_pointers) {
                    self.follow(runtime, interpreter, address.plus(8 * word).read(), detail);
                }
            }
        }
    }

    fn follow(
        &mut self,
        runtime: &Runtime,
        interpreter: &Interpreter,
        address: Address,
        detail: &Detail,
    ) {
        if address.is_null() || self.pieces.len() >= detail.pieces || self.has_object(address) {
            return;
        }
        if let Some(object) = runtime.object_at(address) {
            self.copy(
                address,
                object.size().min(detail.piece_size),
                true,
                object.table().has_references(),
            );
        } else if (runtime.owns(address, BYREF_REACH)
            || interpreter.stack.contains(address, BYREF_REACH)
            || interpreter.localloc.contains(address, BYREF_REACH))
            && self.read(address, BYREF_REACH).is_none()
        {
            self.copy(address, BYREF_REACH, false, true);
        }
    }

    fn copy(&mut self, address: Address, size: usize, is_object: bool, has_pointers: bool) {
        self.pieces.push(Piece { address, start: self.bytes.len(), size, is_object, has_pointers });
        self.bytes.extend_from_slice(address.slice(size));
    }

    /// Whether an object began at this address, and was copied.
    pub fn has_object(&self, address: Address) -> bool {
        self.pieces.iter().any(|piece| piece.is_object && piece.address == address)
    }

    /// The bytes as they were, if they were copied.
    pub fn read(&self, address: Address, size: usize) -> Option<&[u8]> {
        self.pieces.iter().find_map(|piece| {
            let offset = address.0.checked_sub(piece.address.0)?;
            self.bytes[piece.start..][..piece.size].get(offset..offset.checked_add(size)?)
        })
    }
}
