//! A copy of the innermost frames and of the memory near them, cheap enough to take at every step.
//!
//! Taking one consults no types: any word that points into the program's memory is followed, as
//! the collector would. Only the few that someone looks at are then put into words.

use crate::interp::{Activation, Interpreter};
use crate::runtime::{Address, Runtime, Table};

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
const WORD: usize = size_of::<usize>();

#[derive(Clone, Copy)]
struct Piece {
    address: Address,
    /// Where it is in `bytes`.
    start: usize,
    size: usize,
    /// If it is an object, its type.
    table: Option<Table>,
}

#[derive(Default)]
pub(super) struct Snapshot {
    pub step: u64,
    pub output_bytes: u64,
    /// The user's calls, innermost first.
    pub frames: Vec<Activation>,
    /// How many of those had their variables copied.
    pub frames_with_variables: usize,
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
        self.output_bytes = runtime.output_bytes();
        self.frames_with_variables = detail.frames_with_variables;
        self.depth = detail.depth;
        self.is_running = interpreter.running().is_some();
        let mut calls = interpreter.activations();
        for call in calls.by_ref().take(detail.frames) {
            if self.frames.len() < detail.frames_with_variables {
                let size = call.frame_size().min(FRAME_ALLOWANCE * detail.piece_size);
                self.copy(runtime, interpreter, call.start, size, None);
                if call.variables != call.start {
                    self.copy(runtime, interpreter, call.variables, size, None);
                }
            }
            self.frames.push(call);
        }
        self.omitted = calls.next().map_or(0, |call| call.depth);

        // Breadth first, so that what is nearest to the frames is copied before room runs out.
        let mut scanned = 0;
        for _ in 0..detail.depth {
            let level = scanned..self.pieces.len();
            scanned = level.end;
            for index in level {
                let piece = self.pieces[index];
                if piece.table.is_some_and(|table| !table.has_references()) {
                    continue;
                }
                // An object's first word is its MethodTable.
                for word in usize::from(piece.table.is_some())..piece.size / WORD {
                    let bytes = self.bytes[piece.start + WORD * word..].as_chunks().0[0];
                    self.follow(runtime, interpreter, Address(usize::from_ne_bytes(bytes)), detail);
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
        if address.is_null() || self.pieces.len() >= detail.pieces {
            return;
        }
        if let Some(object) = runtime.object_at(address) {
            if self.type_of(address).is_none() {
                let size = object.size().min(detail.piece_size);
                self.copy(runtime, interpreter, address, size, Some(object.table()));
            }
        } else if self.read(address, BYREF_REACH).is_none() {
            self.copy(runtime, interpreter, address, BYREF_REACH, None);
        }
    }

    /// Does nothing if the address is not in the program's memory.
    fn copy(
        &mut self,
        runtime: &Runtime,
        interpreter: &Interpreter,
        address: Address,
        size: usize,
        table: Option<Table>,
    ) {
        let start = self.bytes.len();
        if interpreter.copy_memory(runtime, address, size, &mut self.bytes) {
            self.pieces.push(Piece { address, start, size, table });
        }
    }

    /// The type of the object that began at this address, if one did and was copied.
    pub fn type_of(&self, address: Address) -> Option<Table> {
        self.pieces.iter().filter(|piece| piece.address == address).find_map(|piece| piece.table)
    }

    /// The bytes as they were, if they were copied.
    pub fn read(&self, address: Address, size: usize) -> Option<&[u8]> {
        self.pieces.iter().find_map(|piece| {
            let offset = address.0.checked_sub(piece.address.0)?;
            self.bytes[piece.start..][..piece.size].get(offset..offset.checked_add(size)?)
        })
    }
}
