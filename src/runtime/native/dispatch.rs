//! Interface calls, and the cache that they share with casts.
//!
//! A call site's cell first leads to the runtime. Then it remembers the class that it saw, and
//! tests for that alone. Once a second class has come by, it looks each one up in the cache.

use std::cell::Cell;

use super::precodes::{method_desc, or_end};
use super::routines::{Entry, Service};
use super::services::method_of;
use super::{Context, Native};
use crate::runtime::{Address, Fault, Object, Runtime, Table, Thrown};
use crate::stubs::InterfaceCell;
use crate::types::MethodId;

/// An object's MethodTable, a key and an answer, padded to a power of two. For a MethodDesc the
/// answer is the code to call; for a MethodTable, whether the object can be cast to it.
type Line = Cell<[usize; 4]>;

/// A newer answer replaces an older one that hashes alike.
pub(super) struct Cache(Box<[Line]>);

impl Cache {
    const LINES: usize = 2048;
    pub const OFFSET_MASK: usize = (Self::LINES - 1) * size_of::<Line>();

    pub fn new() -> Cache {
        Cache(vec![Line::default(); Self::LINES].into())
    }

    pub fn address(&self) -> usize {
        self.0.as_ptr() as usize
    }

    /// The routines hash in the same way.
    fn insert(&self, table: Table, key: usize, answer: usize) {
        let offset = (2 * (table.address() + 4 * key)) & Self::OFFSET_MASK;
        self.0[offset / size_of::<Line>()].set([table.address(), key, answer, 0]);
    }
}

impl Native<'_> {
    pub(super) fn new_interface_cell(&self, runtime: &Runtime, method: MethodId) -> Address {
        let resolver = self.routines.service(Service::ResolveInterface) as u64;
        let cell = InterfaceCell {
            dispatcher: resolver,
            method_table: 0,
            target: 0,
            method_desc: method_desc(method),
            resolver,
        };
        or_end(runtime, self.space.data(cell))
    }

    /// The code that the interface call in this context reaches.
    ///
    /// # Safety
    /// The first argument in the context is a reference.
    pub(super) unsafe fn resolve_interface(
        &self,
        runtime: &Runtime,
        context: &Context,
    ) -> Result<usize, Thrown> {
        let place = Address(context[self.convention.interface_cell].get());
        let mut cell: InterfaceCell = self.space.load(place);
        // SAFETY: the caller's promise.
        let object = unsafe { Object::at(Address(context.argument(0).get())) };
        let object = object.ok_or_else(|| runtime.fault(Fault::NullReference))?;
        let entry_point = runtime.resolve_virtual(object, method_of(cell.method_desc as usize))?;
        let target = self.method_behind(entry_point).expect("an entry point is a precode");
        let code = self.prepare(runtime, target)?;
        let dispatcher = if cell.method_table == 0 {
            (cell.method_table, cell.target) = (object.table().address() as u64, code as u64);
            Entry::MonomorphicDispatch
        } else {
            self.cache.insert(object.table(), cell.method_desc as usize, code);
            Entry::CachedDispatch
        };
        cell.dispatcher = self.routines.address(dispatcher) as u64;
        self.space.store(place, cell);
        Ok(code)
    }

    /// Lets the fast paths decide this cast from now on.
    pub(super) fn remember_cast(&self, runtime: &Runtime, object: Option<Object>, to: Table) {
        if let Some(from) = object.map(Object::table) {
            self.cache.insert(from, to.address(), runtime.is_assignable(from, to).into());
        }
    }
}
