//! Handing out precodes, and retargeting them.

use std::cell::RefCell;
use std::io;
use std::iter::StepBy;
use std::mem::offset_of;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::routines::{Entry, Service};
use super::{HOST, Native, space};
use crate::runtime::tables::{handle, method_of_handle};
use crate::runtime::{Address, Runtime};
use crate::stubs::reader::Descriptor;
use crate::stubs::{
    CODE_PAGE_SIZE, FixupData, PRECODE_SIZE, PrecodeKind, Shape, StubData, ThisPtrRetBufData,
};
use crate::types::MethodId;

pub(super) struct Precodes {
    page_size: usize,
    descriptor: Descriptor,
    /// By [`Shape`]: the precodes that are still free on its newest page.
    free: RefCell<[StepBy<Range<usize>>; 2]>,
    entry_points: RefCell<FxHashMap<MethodId, Address>>,
    swapping: RefCell<FxHashMap<MethodId, Address>>,
    /// For each FixupPrecode, the other places that should lead straight to its method's code.
    slots: RefCell<FxHashMap<Address, Vec<Address>>>,
}

impl Precodes {
    pub fn new() -> Precodes {
        let page_size = CODE_PAGE_SIZE.max(space::page_size());
        Precodes {
            page_size,
            descriptor: Descriptor::new(Descriptor::CURRENT_VERSION, HOST, page_size),
            free: RefCell::new([(0..0).step_by(1), (0..0).step_by(1)]),
            entry_points: RefCell::default(),
            swapping: RefCell::default(),
            slots: RefCell::default(),
        }
    }
}

pub(super) fn method_desc(method: MethodId) -> u64 {
    handle(method.0) as u64
}

/// The program cannot go on without the memory that it asked for.
pub(super) fn or_end<T>(runtime: &Runtime, outcome: io::Result<T>) -> T {
    outcome.unwrap_or_else(|error| runtime.fatal(&format!("No memory for native code: {error}.")))
}

impl Native<'_> {
    fn new_precode(&self, shape: Shape) -> io::Result<Address> {
        let (free, size) =
            (&mut self.precodes.free.borrow_mut()[shape as usize], self.precodes.page_size);
        if let Some(precode) = free.next() {
            return Ok(Address(precode));
        }
        let page = self.space.pages(2 * size)?;
        self.space.write_code(page, &shape.page(HOST, size))?;
        *free = (page.0 + PRECODE_SIZE..page.0 + size - size % PRECODE_SIZE).step_by(PRECODE_SIZE);
        Ok(page)
    }

    fn data_of(&self, precode: Address) -> Address {
        precode.plus(self.precodes.page_size)
    }

    /// A method's entry point for life.
    pub(super) fn fixup_precode(&self, runtime: &Runtime, method: MethodId) -> Address {
        if let Some(&precode) = self.precodes.entry_points.borrow().get(&method) {
            return precode;
        }
        let precode = or_end(runtime, self.new_precode(Shape::Fixup));
        let prestub = self.routines.service(Service::Prestub) as u64;
        let data = FixupData::new(HOST, precode.0 as u64, method_desc(method), prestub);
        self.space.store(self.data_of(precode), data);
        self.precodes.entry_points.borrow_mut().insert(method, precode);
        precode
    }

    /// A FixupPrecode's Target, which direct calls read for themselves.
    pub(super) fn target_slot(&self, precode: Address) -> Address {
        self.data_of(precode).plus(offset_of!(FixupData, target))
    }

    /// `None` while a FixupPrecode still leads to the prestub.
    pub(super) fn code_behind(&self, precode: Address) -> Option<usize> {
        let target: usize = self.space.load(self.target_slot(precode));
        Some(target).filter(|target| !(precode.0..precode.0 + PRECODE_SIZE).contains(target))
    }

    pub(super) fn retarget(&self, precode: Address, code: usize) {
        let slots = self.precodes.slots.borrow_mut().remove(&precode).unwrap_or_default();
        self.space.store(self.target_slot(precode), code);
        for slot in slots {
            // SAFETY: what was promised to `track_slot`.
            unsafe { slot.write(code) };
        }
    }

    /// Makes a slot lead to a FixupPrecode's method, and to its code as soon as it has some.
    ///
    /// # Safety
    /// The slot is a word that lasts as long as the engine, and is used for nothing else.
    pub(super) unsafe fn track_slot(&self, slot: Address, precode: Address) {
        let target = self.code_behind(precode).unwrap_or_else(|| {
            self.precodes.slots.borrow_mut().entry(precode).or_default().push(slot);
            precode.0
        });
        // SAFETY: the caller's promise.
        unsafe { slot.write(target) };
    }

    pub(super) fn stub_precode(
        &self,
        runtime: &Runtime,
        kind: PrecodeKind,
        secret_param: u64,
        target: usize,
    ) -> Address {
        let precode = or_end(runtime, self.new_precode(Shape::Stub));
        self.space.store(self.data_of(precode), StubData::new(kind, secret_param, target as u64));
        precode
    }

    /// The ThisPtrRetBufPrecode in front of a method.
    pub(super) fn swapping_precode(&self, runtime: &Runtime, method: MethodId) -> Address {
        *self.precodes.swapping.borrow_mut().entry(method).or_insert_with(|| {
            let data = ThisPtrRetBufData { target: 0, method_desc: method_desc(method) };
            let data = or_end(runtime, self.space.data(data));
            let target = data.plus(offset_of!(ThisPtrRetBufData, target));
            // SAFETY: the word was allocated above.
            unsafe { self.track_slot(target, self.fixup_precode(runtime, method)) };
            let worker = self.routines.address(Entry::SwapWorker);
            self.stub_precode(runtime, PrecodeKind::ThisPtrRetBuf, data.0 as u64, worker)
        })
    }

    pub(super) fn method_behind(&self, entry_point: usize) -> Option<MethodId> {
        let precode = self.precodes.descriptor.read(&self.space, entry_point as u64).ok()?;
        method_of_handle(precode.method_desc as usize)
    }
}
