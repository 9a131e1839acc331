//! The record of a run that a debugger follows: a ring of the bytes that the run has overwritten.
//!
//! An entry is some words of old contents and then a trailer, which says where they belong. So the
//! journal is read from its end. Exchanging an entry's contents with memory undoes it, and doing so
//! again redoes it, which is how [`super::past`] moves through time.
//!
//! Three things need no entry, and that keeps recording cheap: filling in a new object or a new
//! frame, whose memory was saved when its last owner died; the core library's own variables; and
//! the evaluation stack within a [`Segment`](super::code::Segment), which is worked out again.
//!
//! The `unsafe` functions here require that the memory which they are told of can be read.

#![allow(unsafe_op_in_unsafe_fn, reason = "see the module's comment")]

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::code::{Frame, FrameRef};
use crate::runtime::{Address, Overwrite, Region, Witness};

/// The oldest chunk is given up when the newest is full. No entry spans two.
const CHUNK_SIZE: usize = 256 << 10;
const CHUNKS: usize = 256;
/// The most that one entry saves, and the most that a handler saves without help.
const LARGEST_PIECE: usize = 4096;
const LARGEST_QUICK_PIECE: usize = 256;
/// A chunk is full when less than this is left, so that one test of room serves any entry.
const SLACK: usize = LARGEST_PIECE + 64;
const WORD: usize = size_of::<u64>();

/// The low three bits of a trailer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// The program stored there.
    Store,
    /// The object or the frame that lay there has died.
    Reuse,
    /// Neither: the bytes are kept since what overwrites them later is not recorded.
    Keep,
    /// The debugger's user stored there.
    Edit,
    /// A call has ended. It holds the [`exit_words`].
    Exit,
    /// A segment has begun. It holds the segment's slots.
    Segment,
}

const KIND_BITS: u32 = 3;
const ADDRESS_SHIFT: u32 = 16;

/// The low half of a segment's trailer. The high half is that of its frame's [`FrameRef`].
pub(super) fn segment_tag(id: u32) -> u32 {
    id << KIND_BITS | Kind::Segment as u32
}

pub(super) fn segment_of_tag(tag: u32) -> u32 {
    tag >> KIND_BITS
}

/// What tells a frame's callers apart from those of whatever takes its place.
#[inline(always)]
pub(super) fn exit_words(frame: FrameRef) -> [Address; 3] {
    use std::mem::offset_of;
    [
        frame.caller().address().plus(offset_of!(Frame, pc)),
        frame.address().plus(offset_of!(Frame, fp)),
        frame.address().plus(offset_of!(Frame, function)),
    ]
}

/// An entry, known by its last word.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub end: Address,
    trailer: u64,
}

impl Entry {
    pub fn kind(self) -> Kind {
        use Kind::*;
        [Store, Reuse, Keep, Edit, Exit, Segment][self.trailer as usize & ((1 << KIND_BITS) - 1)]
    }

    /// For any kind but a segment.
    pub fn address(self) -> Address {
        Address((self.trailer >> ADDRESS_SHIFT) as usize)
    }

    /// For any kind but a segment.
    pub fn size(self) -> usize {
        usize::from(self.trailer as u16 >> KIND_BITS)
    }

    /// A segment's id, and the low half of its frame's address.
    pub fn segment(self) -> (u32, u32) {
        (segment_of_tag(self.trailer as u32), (self.trailer >> 32) as u32)
    }

    /// Where the entry begins, if it holds this many bytes.
    pub fn start(self, size: usize) -> Address {
        Address(self.end.0 - WORD - size.next_multiple_of(WORD))
    }
}

/// Makes the interpreter report every step. Any thread may.
#[derive(Default)]
pub(crate) struct Attention {
    is_wanted: AtomicBool,
    /// [`Journal::full`], or zero while attention is wanted. So a segment makes one test for both.
    limit: AtomicUsize,
}

impl Attention {
    pub fn call(&self) {
        self.is_wanted.store(true, Ordering::SeqCst);
        self.limit.store(0, Ordering::SeqCst);
    }

    pub(super) fn is_wanted(&self) -> bool {
        self.is_wanted.load(Ordering::SeqCst)
    }
}

#[derive(Clone, Copy, Default)]
struct Chunk {
    /// Of its last entry, once it is full.
    end: Address,
    /// How many steps had begun before it.
    steps: u64,
}

pub(super) struct Journal {
    next: Cell<Address>,
    /// Once `next` is past this, a new chunk is due.
    full: Cell<Address>,
    /// How many steps have begun, counting all of the segment that is running.
    pub steps: Cell<u64>,
    pub attention: Attention,
    /// Attention is called when a frame that is no deeper than this ends.
    pub alarm: Cell<FrameRef>,
    /// The caller of the last frame whose exit was saved.
    returned_to: Cell<FrameRef>,
    /// The start and the end of one range that covers all of `watched`.
    hull: Cell<(Address, Address)>,
    /// Attention is called when any of these is stored to.
    watched: RefCell<Vec<Range<Address>>>,
    memory: Region,
    chunks: RefCell<Vec<Chunk>>,
    oldest: Cell<usize>,
}

pub(super) fn overlaps(range: &Range<Address>, start: Address, size: usize) -> bool {
    start < range.end && range.start < start.plus(size)
}

impl Journal {
    pub fn new(bottom: FrameRef) -> Journal {
        let memory = Region::of_fixed_size(CHUNKS * CHUNK_SIZE);
        let journal = Journal {
            next: Cell::default(),
            full: Cell::default(),
            steps: Cell::new(0),
            attention: Attention::default(),
            alarm: Cell::new(bottom),
            returned_to: Cell::new(bottom),
            hull: Cell::default(),
            watched: RefCell::default(),
            chunks: RefCell::new(vec![Chunk::default(); CHUNKS]),
            oldest: Cell::new(0),
            memory,
        };
        journal.go_on_at(journal.memory.start());
        journal
    }

    /// The earliest step that can be looked at.
    pub fn first_step(&self) -> u64 {
        self.chunks.borrow()[self.oldest.get()].steps
    }

    pub fn end(&self) -> Address {
        self.next.get()
    }

    /// The entry that ends at or before this place, which is where one begins or ends.
    pub fn entry_before(&self, mut place: Address) -> Option<Entry> {
        while place == self.chunk_start(self.chunk_at(place)) {
            let chunk = Some(self.chunk_at(place)).filter(|&chunk| chunk != self.oldest.get())?;
            place = self.chunks.borrow()[(chunk + CHUNKS - 1) % CHUNKS].end;
        }
        Some(Entry { end: place, trailer: self.memory.read(Address(place.0 - WORD))? })
    }

    /// Makes this place the end: what follows it is forgotten.
    pub fn go_on_at(&self, place: Address) {
        self.next.set(place);
        self.full.set(self.chunk_start(self.chunk_at(place)).plus(CHUNK_SIZE - SLACK));
        self.renew_limit();
    }

    pub fn release_attention(&self) {
        if self.attention.is_wanted() {
            self.attention.is_wanted.store(false, Ordering::SeqCst);
            self.renew_limit();
        }
    }

    fn renew_limit(&self) {
        // In this order, a call from another thread cannot be lost.
        self.attention.limit.store(self.full.get().0, Ordering::SeqCst);
        if self.attention.is_wanted() {
            self.attention.call();
        }
    }

    fn chunk_at(&self, place: Address) -> usize {
        (place.0 - self.memory.start().0) / CHUNK_SIZE
    }

    fn chunk_start(&self, chunk: usize) -> Address {
        self.memory.start().plus(chunk * CHUNK_SIZE)
    }

    /// Makes room for any one entry.
    pub fn make_room(&self) {
        if self.has_room() {
            return;
        }
        let (mut chunks, last) = (self.chunks.borrow_mut(), self.chunk_at(self.next.get()));
        let fresh = (last + 1) % CHUNKS;
        chunks[last].end = self.next.get();
        chunks[fresh].steps = self.steps.get();
        if fresh == self.oldest.get() {
            self.oldest.set((fresh + 1) % CHUNKS);
        }
        self.go_on_at(self.chunk_start(fresh));
    }

    #[inline(always)]
    fn has_room(&self) -> bool {
        self.next.get() <= self.full.get()
    }

    pub fn watch(&self, ranges: Vec<Range<Address>>) {
        let start = ranges.iter().map(|range| range.start).min();
        let end = ranges.iter().map(|range| range.end).max();
        self.hull.set(start.zip(end).unwrap_or_default());
        self.watched.replace(ranges);
    }

    pub fn is_watched(&self, start: Address, size: usize) -> bool {
        self.may_be_watched(start, size)
            && self.watched.borrow().iter().any(|range| overlaps(range, start, size))
    }

    #[inline(always)]
    fn may_be_watched(&self, start: Address, size: usize) -> bool {
        let (low, high) = self.hull.get();
        overlaps(&(low..high), start, size)
    }

    /// Whether a segment may be recorded without more ado. `margin` is large at a breakpoint.
    #[inline(always)]
    pub fn is_clear(&self, margin: usize) -> bool {
        self.next.get().0 + margin <= self.attention.limit.load(Ordering::Relaxed)
    }

    /// There must be room.
    #[inline(always)]
    pub unsafe fn begin_segment(
        &self,
        tag: u32,
        steps: u32,
        frame: FrameRef,
        slots: impl Iterator<Item = Address>,
    ) {
        let mut place = self.next.get();
        for slot in slots {
            place.write(slot.read::<u64>());
            place = place.plus(WORD);
        }
        place.write((frame.address().0 as u64) << 32 | u64::from(tag));
        self.next.set(place.plus(WORD));
        self.steps.set(self.steps.get() + u64::from(steps));
    }

    /// Ends an entry whose contents have been written at `place`.
    #[inline(always)]
    unsafe fn close(&self, place: Address, kind: Kind, address: Address, size: usize) {
        let trailer = place.plus((size + WORD - 1) & !(WORD - 1));
        trailer.write(address.0 << ADDRESS_SHIFT | size << KIND_BITS | kind as usize);
        self.next.set(trailer.plus(WORD));
    }

    /// [`Self::save`], if that takes no call.
    #[inline(always)]
    pub unsafe fn save_quickly(&self, kind: Kind, start: Address, size: usize) -> bool {
        /// A part at a time, since a load that spans two recent stores waits for both.
        #[inline(always)]
        unsafe fn copy<T: Copy>(to: Address, from: Address, size: usize) {
            let mut done = 0;
            while done < size {
                // Keeps the compiler from making a call of the loop.
                std::sync::atomic::compiler_fence(Ordering::SeqCst);
                to.plus(done).write(from.plus(done).read::<T>());
                done += size_of::<T>();
            }
        }
        if !self.has_room() || self.may_be_watched(start, size) {
            return false;
        }
        let place = self.next.get();
        if size == 8 {
            place.write(start.read::<u64>());
        } else if size == 4 {
            place.write(start.read::<u32>());
        } else if size > LARGEST_QUICK_PIECE {
            return false;
        } else if size.is_multiple_of(8) {
            copy::<u64>(place, start, size);
        } else if size.is_multiple_of(4) {
            copy::<u32>(place, start, size);
        } else {
            copy::<u8>(place, start, size);
        }
        self.close(place, kind, start, size);
        true
    }

    pub unsafe fn save(&self, kind: Kind, start: Address, size: usize) {
        if self.is_watched(start, size) {
            match kind {
                Kind::Store => self.attention.call(),
                Kind::Reuse => {
                    let mut ranges = self.watched.take();
                    ranges.retain(|range| !overlaps(range, start, size));
                    self.watch(ranges);
                }
                _ => {}
            }
        }
        for offset in (0..size).step_by(LARGEST_PIECE) {
            self.make_room();
            let (piece, size) = (start.plus(offset), LARGEST_PIECE.min(size - offset));
            self.next.get().copy_from(piece, size);
            self.close(self.next.get(), kind, piece, size);
        }
    }

    /// For the innermost frame. Each exit that is saved leads to a caller that had steps above it.
    #[inline(always)]
    pub fn has_had_steps_above(&self, frame: FrameRef) -> bool {
        frame <= self.returned_to.get()
    }

    /// [`Self::save_exit`], if that takes no call.
    #[inline(always)]
    pub unsafe fn save_exit_quickly(&self, frame: FrameRef, fp: Address, size: usize) -> bool {
        // The slack has room for both entries.
        let is_saved = frame > self.alarm.get()
            && if size == 0 { self.has_room() } else { self.save_quickly(Kind::Reuse, fp, size) };
        if is_saved {
            self.write_exit(frame);
        }
        is_saved
    }

    /// For a frame that is about to end, with the first `size` bytes of its memory.
    pub unsafe fn save_exit(&self, frame: FrameRef, size: usize) {
        if frame <= self.alarm.get() {
            self.attention.call();
        }
        self.save(Kind::Reuse, frame.get().fp, size);
        self.make_room();
        self.write_exit(frame);
    }

    #[inline(always)]
    unsafe fn write_exit(&self, frame: FrameRef) {
        let (place, words) = (self.next.get(), exit_words(frame));
        for (index, word) in words.into_iter().enumerate() {
            place.plus(index * WORD).write(word.read::<u64>());
        }
        self.close(place, Kind::Exit, frame.address(), size_of_val(&words));
        self.returned_to.set(frame.caller());
    }
}

impl Witness for Journal {
    unsafe fn before(&self, overwrite: Overwrite, start: Address, size: usize) {
        let kind = match overwrite {
            Overwrite::Store => Kind::Store,
            Overwrite::Reuse => Kind::Reuse,
        };
        self.save(kind, start, size);
    }
}
