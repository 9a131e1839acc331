//! The engine's own machine code: the switch to Rust and back, and the helpers' fast paths.
//!
//! A fast path has no frame and leaves its arguments alone until it is sure to succeed. So it can
//! give up by jumping to its service, and a fault in it is as if its caller had faulted.

/// Adds instructions of the host's architecture.
macro_rules! code {
    ($writer:ident $($instructions:tt)*) => {{
        #[allow(clippy::useless_conversion, reason = "dynasm converts each register number")]
        {
            #[cfg(target_arch = "aarch64")]
            dynasmrt::dynasm!($writer.code; .arch aarch64 $($instructions)*);
            #[cfg(target_arch = "x86_64")]
            dynasmrt::dynasm!($writer.code; .arch x64 $($instructions)*);
        }
    }};
}

#[cfg(target_arch = "aarch64")]
#[path = "arm64.rs"]
mod host;
#[cfg(target_arch = "x86_64")]
#[path = "x64.rs"]
mod host;
mod library;

use std::io;
use std::mem::offset_of;
use std::ops::Range;

use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler};
use rustc_hash::FxHashMap;

use self::library::Library;
use super::dispatch::Cache;
use super::space::{CodeSpace, LARGEST_PAGE};
use super::{Context, HOST, Thread};
use crate::runtime::MethodTable;
use crate::runtime::heap::QUICK_SIZE;
use crate::stubs;
use crate::target::convention::{Convention, Reg};
use crate::target::object::{self, inlined_call_frame};
use crate::target::{Helper, TAIL_CALL_AREA};

/// What managed code asks of Rust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Service {
    /// The method or filter that Rust called has returned.
    Returned,
    /// A catch, finally or fault that an exception started has returned.
    HandlerReturned,
    /// For these three, the secret parameter is a MethodDesc.
    Prestub,
    HostCall,
    ImportNative,
    ResolveInterface,
    NullReference,
    Helper(Helper),
}

impl Service {
    const OWN: [Service; 7] = {
        use Service::*;
        [
            Returned,
            HandlerReturned,
            Prestub,
            HostCall,
            ImportNative,
            ResolveInterface,
            NullReference,
        ]
    };

    /// In the order of their numbers.
    fn all() -> impl Iterator<Item = Service> {
        Self::OWN.into_iter().chain(Helper::ALL.iter().copied().map(Service::Helper))
    }

    pub fn numbered(number: u32) -> Service {
        let helper = || Service::Helper(Helper::ALL[number as usize - Self::OWN.len()]);
        Self::OWN.get(number as usize).copied().unwrap_or_else(helper)
    }

    /// Whether a return leads to it, rather than a call.
    #[cfg(target_arch = "x86_64")]
    fn is_returned_to(self) -> bool {
        matches!(self, Service::Returned | Service::HandlerReturned)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Entry {
    /// See [`super::Context::resume`].
    Resume,
    Service(Service),
    FastPath(Helper),
    /// The dispatchers of an interface call that has seen one class, and several.
    MonomorphicDispatch,
    CachedDispatch,
    SwapWorker,
    TailCallReturn,
}

pub(super) struct Routines {
    range: Range<usize>,
    offsets: FxHashMap<Entry, usize>,
}

impl Routines {
    /// They must be the first code, to find the [`Thread`] where they expect it.
    pub fn install(space: &CodeSpace, convention: &'static Convention) -> io::Result<Routines> {
        let mut writer = Writer {
            convention,
            code: VecAssembler::new(0),
            labels: FxHashMap::default(),
            offsets: FxHashMap::default(),
        };
        writer.code.global_label("start");
        writer.write_all();
        writer.begin(&[Entry::MonomorphicDispatch]);
        writer.code.extend(stubs::dispatch_stub(HOST, convention));
        if convention.return_buffer.is_none() {
            writer.begin(&[Entry::SwapWorker]);
            writer.code.extend(stubs::swap_worker(convention));
        }
        let bytes = writer.code.finalize().map_err(io::Error::other)?;
        let start = space.reserve_code(bytes.len())?;
        space.write_code(start, &bytes)?;
        Ok(Routines { range: start.0..start.0 + bytes.len(), offsets: writer.offsets })
    }

    pub fn address(&self, entry: Entry) -> usize {
        self.range.start + self.offsets[&entry]
    }

    pub fn service(&self, service: Service) -> usize {
        self.address(Entry::Service(service))
    }

    pub fn helper(&self, helper: Helper) -> usize {
        let fast = self.offsets.get(&Entry::FastPath(helper));
        fast.map_or_else(|| self.service(Service::Helper(helper)), |at| self.range.start + at)
    }

    pub fn contains(&self, pc: usize) -> bool {
        self.range.contains(&pc)
    }
}

struct Writer {
    convention: &'static Convention,
    code: VecAssembler<host::Relocation>,
    labels: FxHashMap<Entry, DynamicLabel>,
    offsets: FxHashMap<Entry, usize>,
}

impl Writer {
    fn label(&mut self, entry: Entry) -> DynamicLabel {
        *self.labels.entry(entry).or_insert_with(|| self.code.new_dynamic_label())
    }

    fn bind(&mut self, entry: Entry) {
        let label = self.label(entry);
        self.code.dynamic_label(label);
        self.offsets.insert(entry, self.code.offset().0);
    }

    fn begin(&mut self, entries: &[Entry]) {
        self.code.align(32, 0);
        entries.iter().for_each(|&entry| self.bind(entry));
    }

    /// Begins the fast path of helpers that mean the same, and gives their slow path.
    fn fast_path(&mut self, helpers: &[Helper]) -> DynamicLabel {
        self.begin(&helpers.iter().copied().map(Entry::FastPath).collect::<Vec<_>>());
        self.label(Entry::Service(Service::Helper(helpers[0])))
    }

    fn library(&self) -> Library {
        Library::following(self.convention)
    }

    fn write_all(&mut self) {
        use Helper::*;
        self.switches();
        self.allocation();
        self.class_cast(IsInstanceOfClass, false);
        self.class_cast(CastToClass, true);
        self.cached_cast(&[IsInstanceOfAny, IsInstanceOfInterface, IsInstanceOfArray], false);
        self.cached_cast(&[CastToAny, CastToInterface, CastToArray], true);
        self.object_access();
        self.cached_dispatch();
        self.blocks();
        self.fast_path(&[FloatRemainder]);
        self.jump_far(self.library().float_remainder);
        self.fast_path(&[DoubleRemainder]);
        self.jump_far(self.library().double_remainder);
        self.frames();
    }
}

/// From the routines' start to the [`Thread`].
const THREAD: isize = -(LARGEST_PAGE as isize);
const REQUEST: usize = offset_of!(Thread, request);
const CONTEXT: usize = offset_of!(Thread, context);
const HOST_SP: usize = offset_of!(Thread, host_sp);
const FRAME: usize = offset_of!(Thread, frame);
const RUNS: usize = offset_of!(Thread, allocation_runs);
const CACHE: usize = offset_of!(Thread, cache);

/// From the routines' start to a field of the [`Thread`].
const fn thread(field: usize) -> isize {
    THREAD + field as isize
}

/// Where a [`Context`] keeps a register.
const fn saved(register: Reg) -> i32 {
    Context::offset_of(register) as i32
}

const COMPONENT_SIZE: usize = offset_of!(MethodTable, component_size);
const BASE_SIZE: usize = offset_of!(MethodTable, base_size);
const PARENT: usize = offset_of!(MethodTable, parent);
const ELEMENT: usize = offset_of!(MethodTable, element);
const CELL_METHOD: usize = offset_of!(stubs::InterfaceCell, method_desc);

/// What marks a frame record as an InlinedCallFrame.
const INLINED_CALL_FRAME_ID: i32 = 1;
