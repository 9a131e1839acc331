//! MethodTables, and the virtual and interface dispatch that goes through them.

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::statics::Initializer;
use super::{Address, Fault, Object, Runtime, Thrown};
use crate::metadata::Primitive;
use crate::target::object;
use crate::types::{FieldId, MethodId, Storage, TypeId, TypeKind};

pub(crate) type Table = &'static MethodTable;

/// As large as CoreCLR's, with the fields that both have in the same places. The pointers to the
/// vtable's chunks follow it. The core library's `Array` reads the first two fields.
#[repr(C)]
pub(crate) struct MethodTable {
    /// The size of an element of a string or an array; otherwise zero.
    pub component_size: u32,
    /// The size of an object, or where its elements begin.
    pub base_size: u32,
    pub ty: TypeId,
    virtual_count: u16,
    interface_count: u16,
    pub parent: Option<Table>,
    _module: usize,
    pub class: &'static Class,
    _ee_class: usize,
    pub element: Option<Table>,
    _interface_map: usize,
}

const _: () = assert!(size_of::<MethodTable>() == object::vtable_offsets(0).0 as usize);

/// What only the runtime reads.
pub(crate) struct Class {
    /// Whether the static constructor has finished, or there is none.
    pub initialized: Cell<bool>,
    pub(super) initializer: Cell<Initializer>,
    /// The offsets of the references in an object, or in one element of an array.
    references: Box<[u32]>,
    /// The size of a variable of the type.
    pub value_size: usize,
    pub is_value_type: bool,
    is_reference: bool,
    /// Whether only the type and those derived from it can be cast to it.
    pub(super) is_plain_class: bool,
    /// For `Nullable<T>`: `T`, and where its value is.
    pub(super) nullable: Option<(Table, usize)>,
    /// Zero unless it is an array that stores its bounds.
    pub bounded_rank: usize,
    pub(super) type_object: OnceCell<Object>,
}

impl MethodTable {
    #[inline(always)]
    pub fn address(&self) -> usize {
        std::ptr::from_ref(self) as usize
    }

    #[inline(always)]
    pub fn is(&self, other: &MethodTable) -> bool {
        std::ptr::eq(self, other)
    }

    pub fn has_references(&self) -> bool {
        !self.class.references.is_empty()
    }

    /// Whether an object that is no array has a reference at this offset.
    pub(super) fn has_reference_at(&self, offset: i32) -> bool {
        self.component_size == 0 && self.class.references.contains(&(offset as u32))
    }

    /// Whether a variable of the type is a reference.
    pub(super) fn is_reference(&self) -> bool {
        self.class.is_reference
    }

    /// Whether two kinds of array have elements of one size, with references in the same places.
    pub(super) fn has_elements_like(&self, other: &MethodTable) -> bool {
        self.is(other)
            || self.component_size == other.component_size
                && self.class.references == other.class.references
    }

    /// The table that a RuntimeTypeHandle or a helper's argument holds.
    ///
    /// # Safety
    /// The address came from [`Self::address`].
    #[inline(always)]
    pub unsafe fn at(address: usize) -> Table {
        // SAFETY: the caller's promise, and tables are never freed.
        unsafe { &*(address as *const MethodTable) }
    }
}

impl Object {
    /// Calls `visit` with each slot that holds a reference.
    #[inline(always)]
    pub fn visit_references(self, mut visit: impl FnMut(Address)) {
        let table = self.table();
        let offsets = &table.class.references;
        let mut visit_in =
            |base: Address| offsets.iter().for_each(|&at| visit(base.plus(at as usize)));
        if table.component_size == 0 {
            visit_in(self.address());
        } else if !offsets.is_empty() {
            (0..self.length()).for_each(|index| visit_in(self.element(index)));
        }
    }
}

#[derive(Default)]
pub(super) struct Tables {
    by_type: RefCell<FxHashMap<TypeId, Table>>,
    by_address: RefCell<FxHashMap<Address, Table>>,
    dispatch: RefCell<FxHashMap<(TypeId, MethodId), usize>>,
    string: OnceCell<Table>,
}

/// A method's or field's handle stands for its id. Nothing reads memory through it.
pub(super) fn handle(id: u32) -> usize {
    (id as usize + 1) << 3
}

pub(super) fn method_of_handle(handle: usize) -> Option<MethodId> {
    field_of_handle(handle).map(|FieldId(id)| MethodId(id))
}

pub(super) fn field_of_handle(handle: usize) -> Option<FieldId> {
    Some(FieldId((handle >> 3).checked_sub(1)? as u32))
}

impl Runtime<'_> {
    pub fn table(&self, ty: TypeId) -> Table {
        if let Some(table) = self.tables.by_type.borrow().get(&ty) {
            return table;
        }
        let table = self.build_table(ty);
        self.tables.by_type.borrow_mut().insert(ty, table);
        self.tables.by_address.borrow_mut().insert(Address(table.address()), table);
        table
    }

    /// The MethodTable that lies at this address, if one does.
    pub fn table_at(&self, address: Address) -> Option<Table> {
        self.tables.by_address.borrow().get(&address).copied()
    }

    pub(super) fn string_table(&self) -> Table {
        self.tables.string.get_or_init(|| self.table(self.types.primitive(Primitive::String)))
    }

    pub(super) fn vector_table(&self, element: Primitive) -> Table {
        self.table(self.types.vector_of(self.types.primitive(element)))
    }

    fn build_table(&self, ty: TypeId) -> Table {
        let types = self.types;
        let class = Box::leak(Box::new(self.build_class(ty)));
        let element = types.element(ty).map(|element| self.table(element));
        let (base_size, component_size) = match element {
            Some(element) => {
                (object::array_elements(class.bounded_rank as u32), element.class.value_size)
            }
            None if types.as_primitive(ty) == Some(Primitive::String) => (object::STRING_CHARS, 2),
            None if class.is_value_type => (object::BOX_VALUE + class.value_size as i32, 0),
            None => (types.layout(ty).size as i32, 0),
        };
        // A type that extends itself has no layout.
        let parent = types.parent(ty).filter(|_| types.check_layout(ty).is_ok());
        let slots = &types.vtable(ty).slots;
        let table = MethodTable {
            component_size: component_size as u32,
            base_size: base_size as u32,
            ty,
            virtual_count: slots.len() as u16,
            interface_count: types.interfaces(ty).len() as u16,
            parent: parent.map(|parent| self.table(parent)),
            _module: 0,
            class,
            _ee_class: 0,
            element,
            _interface_map: 0,
        };
        let chunks = slots.len().div_ceil(object::SLOTS_PER_CHUNK as usize);
        let first_slot = size_of::<MethodTable>() + 8 * chunks;
        let memory = self.permanent.allocate(first_slot + 8 * slots.len());
        // SAFETY: the arena has just given room for the table, aligned.
        unsafe { (memory.0 as *mut MethodTable).write(table) };
        for (slot, &method) in (0..).zip(slots).filter(|_| !types.is_abstract(ty)) {
            let (cell, (chunk, offset)) =
                (first_slot + 8 * slot as usize, object::vtable_offsets(slot));
            let entry_point = self.entry_point_for_objects(method);
            // SAFETY: the chunks' pointers and the slots lie in what was allocated above.
            unsafe {
                memory.plus(chunk as usize).write(memory.plus(cell - offset as usize));
                self.engine.fill_vtable_slot(memory.plus(cell), entry_point);
            }
        }
        // SAFETY: it was written above.
        unsafe { MethodTable::at(memory.0) }
    }

    fn build_class(&self, ty: TypeId) -> Class {
        let types = self.types;
        let is_value_type = types.is_value_type(ty);
        let (slots, base) = match types.element(ty) {
            Some(element) => (types.gc_slots(element), 0),
            None if is_value_type => (types.gc_slots(ty), object::BOX_VALUE as u32),
            None => (&types.layout(ty).gc_slots[..], 0),
        };
        let nullable = types.nullable_value(ty).zip(types.layout(ty).fields.last());
        Class {
            initialized: Cell::new(types.static_constructor(ty).is_none()),
            initializer: Cell::new(Initializer::NotStarted),
            references: slots.iter().map(|slot| base + slot.offset).collect(),
            value_size: types.size_of(ty) as usize,
            is_value_type,
            is_reference: types.storage(ty) == Storage::Ref,
            is_plain_class: types.def(ty).is_some()
                && !(is_value_type || types.is_interface(ty) || types.is_delegate(ty)),
            nullable: nullable
                .map(|(value, &field)| (self.table(value), types.field_offset(field) as usize)),
            bounded_rank: match *types.kind(ty) {
                TypeKind::Array { rank, .. } => rank as usize,
                _ => 0,
            },
            type_object: OnceCell::new(),
        }
    }

    /// The entry point that a virtual, generic virtual or interface call reaches on an object.
    pub fn resolve_virtual(&self, object: Object, method: MethodId) -> Result<usize, Thrown> {
        let key = (object.table().ty, method);
        if let Some(&entry_point) = self.tables.dispatch.borrow().get(&key) {
            return Ok(entry_point);
        }
        let target = self.types.resolve_virtual(key.0, method).ok_or_else(|| {
            let (ty, method) = (self.type_name(key.0), self.types.method_name(method));
            self.fault_with(
                Fault::EntryPointNotFound,
                &format!("{ty} does not implement {method}."),
            )
        })?;
        let entry_point = self.entry_point_for_objects(target);
        self.tables.dispatch.borrow_mut().insert(key, entry_point);
        Ok(entry_point)
    }

    /// The `System.Type` for a table.
    pub(super) fn type_object(&self, table: Table) -> Object {
        *table.class.type_object.get_or_init(|| {
            let runtime_type = self.table(self.types.core_type("System", "RuntimeType"));
            let object = self.allocate_frozen(runtime_type, 0);
            // SAFETY: a Type's one field is its MethodTable.
            unsafe { object.value().write(table) };
            object
        })
    }

    /// As `Type.ToString` spells it.
    pub fn type_name(&self, ty: TypeId) -> String {
        let types = self.types;
        match *types.kind(ty) {
            TypeKind::Named { def, ref arguments } if !arguments.is_empty() => {
                let arguments: Vec<_> = arguments.iter().map(|&ty| self.type_name(ty)).collect();
                format!("{}[{}]", types.definition_name(def), arguments.join(","))
            }
            TypeKind::Named { def, .. } => types.definition_name(def),
            TypeKind::Vector(element) => self.type_name(element) + "[]",
            TypeKind::Array { element, rank: 0 | 1 } => self.type_name(element) + "[*]",
            TypeKind::Array { element, rank } => {
                format!("{}[{}]", self.type_name(element), ",".repeat(rank as usize - 1))
            }
            TypeKind::Pointer(pointee) => self.type_name(pointee) + "*",
            TypeKind::ByRef(pointee) => self.type_name(pointee) + "&",
            _ => types.name(ty).to_string(),
        }
    }

    /// Where an object keeps a field that the core library's class `System.<class>` declares.
    pub(super) fn core_offset(&self, class: &str, name: &str) -> i32 {
        self.types.field_offset(self.core_field_id(class, name)) as i32
    }

    pub(super) fn core_field_id(&self, class: &str, name: &str) -> FieldId {
        let field = self.types.fields_named(self.types.core_type("System", class), name).next();
        field.unwrap_or_else(|| self.fatal(&format!("The core library lacks {class}.{name}.")))
    }

    pub(super) fn core_method(&self, namespace: &str, class: &str, name: &str) -> MethodId {
        let method = self.types.methods_named(self.types.core_type(namespace, class), name).next();
        method.unwrap_or_else(|| self.fatal(&format!("The core library lacks {class}.{name}.")))
    }
}
