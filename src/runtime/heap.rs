//! The collected heap: mark and sweep, with nothing ever moved.
//!
//! One reserved region is cut into blocks. A block holds cells of one size, or is part of one
//! large object, so arithmetic leads from any address to the object around it. That serves
//! conservative stacks, byrefs and pinning alike.
//!
//! Every cell of a block in use begins with zero or with a valid MethodTable, and every pointer is
//! looked up before it is followed. So a stale word may keep garbage, but can do no harm. That in
//! turn lets sweeping wait: allocation looks for a run of unmarked cells, zeroes it, and bumps a
//! pointer through it.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use super::witness::{Overwrite, announce};
use super::{Address, Object, Region};

const BLOCK_SIZE: usize = 32 << 10;
const GRANULE: usize = 16;
/// Up to here, there are cells of every multiple of the granule.
pub(super) const QUICK_SIZE: usize = 256;
const LARGEST_CELL: usize = BLOCK_SIZE / 4 - GRANULE;
const SIZE_CLASSES: usize = LARGEST_CELL / GRANULE + 1;
/// At least this much is allocated between two collections; more, if more than this is live.
const MIN_BUDGET: usize = 8 << 20;
/// Kept back from the program, so that there is room to throw OutOfMemoryException.
const RESERVE: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Free,
    /// Cells of this size.
    Cells(u32),
    /// Part of the object that begins in this block.
    Large(u32),
}

struct Block {
    contents: Contents,
    /// A bit for each cell that the last collection reached.
    marks: [u64; BLOCK_SIZE / GRANULE / 64],
}

impl Block {
    fn is_marked(&self, cell: usize) -> bool {
        self.marks[cell / 64] >> (cell % 64) & 1 != 0
    }
}

/// Zeroed cells that are ready to hand out.
#[derive(Default)]
#[repr(C)]
struct Run {
    next: Cell<usize>,
    end: Cell<usize>,
}

#[derive(Default)]
struct Blocks {
    /// Those beyond these have never been touched.
    used: Vec<Block>,
    /// No block before this one is free.
    first_free: usize,
    /// For each size class, the blocks that have yet to be swept, each with the cell to go on from.
    unswept: Vec<Vec<(usize, usize)>>,
    live_bytes: usize,
    allocated_bytes: usize,
    collections: u32,
}

pub(super) struct Heap {
    region: Region,
    limit: usize,
    runs: [Run; SIZE_CLASSES],
    blocks: RefCell<Blocks>,
}

/// How hard an allocation tries.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// Gives up if a collection is due.
    WithinBudget,
    WithinLimit,
    UsingReserve,
}

/// Larger cells come in steps of an eighth, which bounds the number of partly filled blocks. Each
/// is one granule short of its step, or the same element of many arrays would fall in the same few
/// sets of the processor's cache.
#[inline(always)]
fn cell_size(size: usize) -> usize {
    if size <= QUICK_SIZE {
        return size.next_multiple_of(GRANULE);
    }
    let step = (size + GRANULE).next_power_of_two() / 16;
    (size + GRANULE).next_multiple_of(step) - GRANULE
}

/// Zeroes the memory of dead objects.
///
/// # Safety
/// It lies in the heap's region, and nothing reaches it.
unsafe fn reuse(start: Address, size: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        announce(Overwrite::Reuse, start, size);
        start.fill(0, size);
    }
}

impl Heap {
    pub fn new(limit: usize) -> Option<Heap> {
        let unswept = vec![Vec::new(); SIZE_CLASSES];
        Some(Heap {
            region: Region::new(limit.checked_add(RESERVE)?)?,
            limit,
            runs: std::array::from_fn(|_| Run::default()),
            blocks: RefCell::new(Blocks { unswept, ..Blocks::default() }),
        })
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn collections(&self) -> u32 {
        self.blocks.borrow().collections
    }

    pub fn bytes_in_use(&self) -> usize {
        let blocks = self.blocks.borrow();
        blocks.live_bytes + blocks.allocated_bytes
    }

    pub fn region(&self) -> &Region {
        &self.region
    }

    /// For machine code that allocates as [`Self::allocate_quickly`] does: a cell size's next
    /// cell and its run's end are that many bytes after this.
    pub fn runs_address(&self) -> usize {
        const { assert!(size_of::<Run>() == GRANULE) };
        self.runs.as_ptr() as usize
    }

    /// Zeroed memory, if a cell of this size is ready.
    #[inline(always)]
    pub fn allocate_quickly(&self, size: usize) -> Option<Address> {
        let size = cell_size(size);
        let run = self.runs.get(size / GRANULE)?;
        let cell = run.next.get();
        (cell < run.end.get()).then(|| {
            run.next.set(cell + size);
            Address(cell)
        })
    }

    /// Zeroed memory. The caller stores a MethodTable in it before the next collection.
    pub fn allocate(&self, size: usize, effort: Effort) -> Option<Address> {
        if let Some(cell) = self.allocate_quickly(size) {
            return Some(cell);
        }
        let blocks = &mut *self.blocks.borrow_mut();
        let budget = blocks.live_bytes.max(MIN_BUDGET);
        if effort == Effort::WithinBudget && blocks.allocated_bytes >= budget {
            return None;
        }
        let room = self.limit + if effort == Effort::UsingReserve { RESERVE } else { 0 };
        if size > LARGEST_CELL {
            let count = size.div_ceil(BLOCK_SIZE);
            let start = self.claim(blocks, count, room, |first| Contents::Large(first as u32))?;
            blocks.allocated_bytes += count * BLOCK_SIZE;
            return Some(start);
        }
        let size = cell_size(size);
        let cells = self.sweep(blocks, size).or_else(|| {
            let start = self.claim(blocks, 1, room, |_| Contents::Cells(size as u32))?;
            Some(start.0..start.0 + BLOCK_SIZE / size * size)
        })?;
        blocks.allocated_bytes += cells.len();
        let run = &self.runs[size / GRANULE];
        run.next.set(cells.start + size);
        run.end.set(cells.end);
        Some(Address(cells.start))
    }

    fn block_address(&self, block: usize) -> Address {
        self.region.start().plus(block * BLOCK_SIZE)
    }

    /// The next run of dead cells of this size, zeroed.
    fn sweep(&self, blocks: &mut Blocks, size: usize) -> Option<Range<usize>> {
        let (unswept, cells) = (&mut blocks.unswept[size / GRANULE], BLOCK_SIZE / size);
        loop {
            let (index, from) = unswept.pop()?;
            let block = &blocks.used[index];
            let Some(first) = (from..cells).find(|&cell| !block.is_marked(cell)) else { continue };
            let end = (first..cells).find(|&cell| block.is_marked(cell)).unwrap_or(cells);
            unswept.push((index, end));
            let (start, length) =
                (self.block_address(index).plus(first * size), (end - first) * size);
            // SAFETY: the cells lie in the region, and nothing reaches them.
            unsafe { reuse(start, length) };
            return Some(start.0..start.0 + length);
        }
    }

    /// The first `count` adjacent free blocks that lie within `room` bytes, zeroed.
    fn claim(
        &self,
        blocks: &mut Blocks,
        count: usize,
        room: usize,
        contents: impl Fn(usize) -> Contents,
    ) -> Option<Address> {
        let touched = blocks.used.len();
        let is_free =
            |index: usize| index >= touched || blocks.used[index].contents == Contents::Free;
        blocks.first_free = (blocks.first_free..).find(|&index| is_free(index))?;
        let mut first = blocks.first_free;
        while let Some(taken) = (first..touched.min(first + count)).find(|&index| !is_free(index)) {
            first = taken + 1;
        }
        let end = Some(first + count).filter(|&end| end <= room / BLOCK_SIZE)?;
        let fresh = || Block { contents: Contents::Free, marks: [0; _] };
        blocks.used.resize_with(touched.max(end), fresh);
        blocks.used[first..end].iter_mut().for_each(|block| block.contents = contents(first));
        let start = self.block_address(first);
        // SAFETY: the blocks lie in the region, and were free.
        unsafe { reuse(start, (touched.min(end) - first) * BLOCK_SIZE) };
        Some(start)
    }

    /// The object that an address points into.
    pub fn find(&self, address: Address) -> Option<Object> {
        self.locate(&self.blocks.borrow().used, address).map(|(object, ..)| object)
    }

    /// Whether the collection that has just ended freed this object.
    pub fn was_collected(&self, object: Object) -> bool {
        let blocks = &self.blocks.borrow().used;
        match self.locate(blocks, object.address()) {
            Some((_, block, cell)) => !blocks[block].is_marked(cell),
            None => self.region.contains(object.address(), 1),
        }
    }

    /// The object that an address points into, its block, and its cell there.
    #[inline(always)]
    fn locate(&self, blocks: &[Block], address: Address) -> Option<(Object, usize, usize)> {
        let offset = address.0.wrapping_sub(self.region.start().0);
        let index = offset / BLOCK_SIZE;
        let (index, cell, size) = match blocks.get(index)?.contents {
            Contents::Free => return None,
            Contents::Cells(size) => (index, (offset % BLOCK_SIZE) as u32 / size, size),
            Contents::Large(first) => (first as usize, 0, 0),
        };
        let start = self.block_address(index).plus((cell * size) as usize);
        // SAFETY: the cell is in a block in use, so it begins with zero or is an object.
        let object = unsafe { Object::at(start).filter(|_| start.read::<usize>() != 0) };
        Some((object?, index, cell as usize))
    }

    /// Frees what cannot be reached from the words in `roots`.
    ///
    /// # Safety
    /// Those words can be read, and no object that they do not lead to is used again.
    pub unsafe fn collect(&self, roots: &[Range<usize>]) {
        let blocks = &mut *self.blocks.borrow_mut();
        blocks.used.iter_mut().for_each(|block| block.marks.fill(0));
        // SAFETY: the caller's promise.
        unsafe { self.mark(&mut blocks.used, roots) };
        self.runs.iter().for_each(|run| run.end.set(0));
        blocks.unswept.iter_mut().for_each(Vec::clear);
        (blocks.first_free, blocks.live_bytes, blocks.allocated_bytes) = (0, 0, 0);
        blocks.collections += 1;
        for index in (0..blocks.used.len()).rev() {
            let live_bytes = match blocks.used[index].contents {
                Contents::Free => continue,
                Contents::Large(first) => {
                    usize::from(blocks.used[first as usize].is_marked(0)) * BLOCK_SIZE
                }
                Contents::Cells(size) => {
                    let live: u32 = blocks.used[index].marks.iter().map(|m| m.count_ones()).sum();
                    if live != 0 && live < BLOCK_SIZE as u32 / size {
                        blocks.unswept[size as usize / GRANULE].push((index, 0));
                    }
                    (live * size) as usize
                }
            };
            blocks.live_bytes += live_bytes;
            if live_bytes == 0 {
                blocks.used[index].contents = Contents::Free;
            }
        }
    }

    /// # Safety
    /// The words of `roots` can be read.
    unsafe fn mark(&self, blocks: &mut [Block], roots: &[Range<usize>]) {
        let mut pending = Vec::new();
        let mut reach = |slot: Address, pending: &mut Vec<Object>| {
            // SAFETY: the slot is a root, or a field of an object.
            let word = unsafe { slot.read() };
            if let Some((object, block, cell)) = self.locate(blocks, word)
                && !blocks[block].is_marked(cell)
            {
                blocks[block].marks[cell / 64] |= 1 << (cell % 64);
                pending.push(object);
            }
        };
        for range in roots {
            let words = (range.start.next_multiple_of(8)..range.end.saturating_sub(7)).step_by(8);
            words.for_each(|word| reach(Address(word), &mut pending));
        }
        while let Some(object) = pending.pop() {
            object.visit_references(|slot| reach(slot, &mut pending));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_address_in_a_cell_finds_it_and_a_collection_makes_room_again() {
        let heap = Heap::new(4 * BLOCK_SIZE).unwrap();
        for size in [1, 16, 17, 257, 3000, LARGEST_CELL, LARGEST_CELL + 1, 3 * BLOCK_SIZE] {
            let cells: Vec<_> =
                std::iter::from_fn(|| heap.allocate(size, Effort::WithinLimit)).collect();
            assert!(cells.len() * size <= 4 * BLOCK_SIZE && !cells.is_empty());
            for &cell in &cells {
                assert!((0..size).all(|at| heap.region.read::<u8>(cell.plus(at)) == Some(0)));
                // SAFETY: the cell is this test's, and its false MethodTable is never followed.
                unsafe { cell.fill(0xFF, size) };
                assert_eq!(heap.find(cell.plus(size - 1)).map(Object::address), Some(cell));
            }
            // SAFETY: there are no roots, and the cells are not used again.
            unsafe { heap.collect(&[]) };
            assert_eq!(heap.find(cells[0]), None);
        }
    }
}
