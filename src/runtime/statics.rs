//! Static fields, and running static constructors.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::handles::Strength;
use super::{Address, Object, Runtime, Table, Thrown};
use crate::metadata;
use crate::types::{FieldId, ModuleId};

#[derive(Clone, Copy)]
pub(super) enum Initializer {
    NotStarted,
    Started,
    /// With this TypeInitializationException.
    Failed(Object),
}

#[derive(Default)]
pub(super) struct Statics {
    addresses: RefCell<FxHashMap<FieldId, Address>>,
    /// The writable copy of each module's data, as the address that RVA zero would have.
    data: RefCell<FxHashMap<ModuleId, Address>>,
    roots: RefCell<Vec<Range<usize>>>,
}

impl Statics {
    pub fn roots(&self) -> Vec<Range<usize>> {
        self.roots.borrow().clone()
    }
}

impl Runtime<'_> {
    /// It never changes. A struct is stored in place, not in a box.
    pub fn static_address(&self, id: FieldId) -> Address {
        let (types, field) = (self.types, self.types.field(id));
        if let Some((def, rva)) = field.def.zip(types.field_rva(id))
            && !types.image(def.module).at_rva(rva).is_empty()
        {
            return self.module_data(def.module).plus(rva as usize);
        }
        if !self.statics.addresses.borrow().contains_key(&id) {
            self.allocate_statics(id);
        }
        self.statics.addresses.borrow()[&id]
    }

    /// Lays out a field and the other statics of its class side by side, by falling alignment, as
    /// programs written for CoreCLR may take for granted.
    fn allocate_statics(&self, wanted: FieldId) {
        let (types, addresses) = (self.types, &mut *self.statics.addresses.borrow_mut());
        let has_storage =
            |id: &FieldId| types.field(*id).is_static() && !types.field(*id).is_literal();
        let mut fields: Vec<_> =
            types.fields(types.field(wanted).owner).filter(has_storage).collect();
        if !fields.contains(&wanted) {
            fields = vec![wanted];
        }
        fields.sort_by_key(|&id| Reverse(types.align_of(types.field(id).ty)));
        let size = |ty| types.size_of(ty).next_multiple_of(types.align_of(ty)) as usize;
        let mut next =
            self.permanent.allocate(fields.iter().map(|&id| size(types.field(id).ty)).sum());
        for id in fields {
            let (start, ty) = (next, types.field(id).ty);
            next = start.plus(size(ty));
            addresses.insert(id, start);
            if !types.gc_slots(ty).is_empty() {
                self.statics.roots.borrow_mut().push(start.0..next.0);
            }
        }
    }

    /// Copied as a whole, because fields may overlap and programs step from one to the next.
    fn module_data(&self, module: ModuleId) -> Address {
        *self.statics.data.borrow_mut().entry(module).or_insert_with(|| {
            let image = self.types.image(module);
            let rvas =
                image.tokens(metadata::Table::Field).filter_map(|field| image.field_rva(field));
            let mut tails: Vec<_> = rvas.map(|rva| (rva as usize, image.at_rva(rva))).collect();
            tails.retain(|(_, tail)| !tail.is_empty());
            tails.sort_by_key(|&(rva, _)| rva);
            tails.dedup_by_key(|(rva, tail)| *rva + tail.len());
            let start = tails.first().map_or(0, |&(rva, _)| rva & !15);
            let end = tails.iter().map(|(rva, tail)| rva + tail.len()).max().unwrap_or(0);
            let base = self.permanent.allocate(end - start).plus(start.wrapping_neg());
            for (rva, tail) in tails {
                // SAFETY: it lies between `start` and `end`.
                unsafe { base.plus(rva).write_slice(tail) };
            }
            base
        })
    }

    /// Runs the static constructor, unless it has run or is running.
    pub fn initialize(&self, table: Table) -> Result<(), Thrown> {
        let class = table.class;
        match (class.initializer.get(), self.types.static_constructor(table.ty)) {
            (Initializer::Failed(failure), _) => Err(Thrown(failure)),
            (Initializer::NotStarted, Some(constructor)) => {
                class.initializer.set(Initializer::Started);
                // SAFETY: a static constructor has no parameters, or else the fault is the program's.
                let outcome = unsafe { self.engine.call(self, constructor, &[], &mut [0]) };
                class.initialized.set(outcome.is_ok());
                outcome.map_err(|Thrown(inner)| {
                    let failure = self.type_initialization_failure(table, inner);
                    self.handles.create(Some(failure.0), Strength::Strong);
                    class.initializer.set(Initializer::Failed(failure.0));
                    failure
                })
            }
            _ => Ok(()),
        }
    }
}
