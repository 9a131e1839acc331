//! The program's memory as typed values. Reads only what the program owns, and runs none of its code.
//!
//! It may be the memory of an earlier step, of which the heap's own tables know nothing. So an object
//! is whatever begins with the address of a MethodTable.

use std::ops::Range;

use crate::interp::Interpreter;
use crate::runtime::{Address, Runtime, Table};
use crate::target::object::{ARRAY_ELEMENTS, ARRAY_LENGTH, BOX_VALUE};
use crate::types::{FieldId, Storage, TypeId, TypeKind, Types};

/// Objects begin at multiples of this.
const OBJECT_ALIGNMENT: usize = 16;

/// A variable, a field or an element.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Place {
    pub ty: TypeId,
    pub address: Address,
}

/// Values of one type that lie side by side: those of an array, a string, a span or a list.
#[derive(Clone)]
pub(super) struct Elements {
    pub first: Place,
    pub size: usize,
    pub count: usize,
    /// Each dimension's lower bound and length.
    pub bounds: Vec<(i64, usize)>,
}

/// What a value is made of, or leads to.
pub(super) enum Contents {
    /// A number, a `bool`, a `char` or an enum.
    Number(Place),
    Null,
    /// The fields of this type, at their offsets from this address.
    Fields(Place),
    Elements(Elements),
    Text(Elements),
    /// What a byref or a pointer leads to.
    Target(Place),
}

#[derive(Clone, Copy)]
pub(super) struct Memory<'a, 'i, 'r> {
    pub runtime: &'a Runtime<'r>,
    pub interpreter: &'a Interpreter<'i>,
}

/// The element type of the core library's `List<T>`, `Span<T>` or `ReadOnlySpan<T>`, and the names
/// of the fields that say where the elements are and how many.
pub(super) fn collection(types: &Types, ty: TypeId) -> Option<(TypeId, [&'static str; 2])> {
    let fields = match types.core_name(ty)? {
        ("System.Collections.Generic", "List`1") => ["_items", "_size"],
        ("System", "Span`1" | "ReadOnlySpan`1") => ["_reference", "_length"],
        _ => return None,
    };
    Some((*types.type_arguments(ty).first()?, fields))
}

/// The name in the source of a field that a compiler made for a property or a captured variable.
pub(super) fn field_name(types: &Types, field: FieldId) -> &str {
    let name = &*types.field(field).name;
    let inner = name.strip_prefix('<').and_then(|rest| rest.split_once('>'));
    inner.map(|(inner, _)| inner).filter(|inner| !inner.is_empty()).unwrap_or(name)
}

/// The low bytes of `bits` as a number of this kind.
pub(super) fn integer_of(bits: u64, storage: Storage) -> i128 {
    let unused = 64 - 8 * storage.size().unwrap_or(8).max(1);
    if storage.is_unsigned() {
        (bits << unused >> unused).into()
    } else {
        ((bits << unused) as i64 >> unused).into()
    }
}

impl Place {
    pub fn field(self, types: &Types, field: FieldId) -> Place {
        let address = self.address.plus(types.field_offset(field) as usize);
        Place { ty: types.field(field).ty, address }
    }

    pub fn bytes(self, types: &Types) -> Range<Address> {
        self.address..self.address.plus(types.size_of(self.ty) as usize)
    }
}

impl Elements {
    fn new(types: &Types, ty: TypeId, address: Address, count: usize) -> Elements {
        let (first, size) = (Place { ty, address }, types.size_of(ty) as usize);
        Elements { first, size, count, bounds: vec![(0, count)] }
    }

    /// `number` counts from zero, in the order of memory.
    pub fn get(&self, number: usize) -> Place {
        Place { address: self.first.address.plus(number * self.size), ..self.first }
    }

    /// Of the element at these indices, if there is one.
    pub fn number_of(&self, indices: &[i128]) -> Option<usize> {
        if indices.len() != self.bounds.len() {
            return None;
        }
        let mut number = 0;
        for (&index, &(low, length)) in indices.iter().zip(&self.bounds) {
            let index = usize::try_from(index.checked_sub(low.into())?).ok()?;
            number = number * length + Some(index).filter(|&index| index < length)?;
        }
        Some(number)
    }

    /// `[2]` or `[1,0]`.
    pub fn name_of(&self, mut number: usize) -> String {
        let mut indices = Vec::new();
        for &(low, length) in self.bounds.iter().rev() {
            indices.insert(0, (low + (number % length.max(1)) as i64).to_string());
            number /= length.max(1);
        }
        format!("[{}]", indices.join(","))
    }
}

impl<'r> Memory<'_, '_, 'r> {
    pub fn types(&self) -> &'r Types {
        self.runtime.types
    }

    pub fn bytes(&self, range: &Range<Address>) -> Option<Vec<u8>> {
        let mut bytes = vec![0; range.end.0 - range.start.0];
        self.interpreter.read(self.runtime, range.start, &mut bytes).then_some(bytes)
    }

    /// One, two, four or eight bytes, zero-extended.
    pub fn bits(&self, address: Address, size: usize) -> Option<u64> {
        // Each of a size that is known here, so that it is one load.
        match size {
            4 => self.array(address).map(|bytes| u32::from_le_bytes(bytes).into()),
            8 => self.array(address).map(u64::from_le_bytes),
            2 => self.array(address).map(|bytes| u16::from_le_bytes(bytes).into()),
            1 => self.array(address).map(|[byte]| byte.into()),
            _ => None,
        }
    }

    fn array<const SIZE: usize>(&self, address: Address) -> Option<[u8; SIZE]> {
        let mut bytes = [0; SIZE];
        self.interpreter.read(self.runtime, address, &mut bytes).then_some(bytes)
    }

    pub fn pointer(&self, address: Address) -> Option<Address> {
        Some(Address(self.bits(address, size_of::<Address>())? as usize))
    }

    fn length(&self, address: Address) -> Option<usize> {
        Some((self.bits(address, 4)? as i32).max(0) as usize)
    }

    /// Of the object that begins here, if one does.
    pub fn table_of(&self, object: Address) -> Option<Table> {
        self.runtime.table_at(self.pointer(object).filter(|table| !table.is_null())?)
    }

    /// `None` if it lies in native memory, or is a reference to no object.
    pub fn contents(&self, place: Place) -> Option<Contents> {
        let types = self.types();
        let target = match (types.storage(place.ty), types.kind(place.ty)) {
            (Storage::Ref, _) => None,
            (_, &(TypeKind::ByRef(ty) | TypeKind::Pointer(ty))) => Some(ty),
            (Storage::Struct, _) => return self.record(place),
            _ => return Some(Contents::Number(place)),
        };
        match (self.pointer(place.address)?, target) {
            (Address(0), _) => Some(Contents::Null),
            (address, Some(ty)) => Some(Contents::Target(Place { ty, address })),
            (object, None) => self.object(object),
        }
    }

    pub fn object(&self, object: Address) -> Option<Contents> {
        let (types, table) = (self.types(), self.table_of(object)?);
        if table.class.is_value_type {
            return self.contents(Place { ty: table.ty, address: object.plus(BOX_VALUE as usize) });
        }
        if table.component_size == 0 {
            return self.record(Place { ty: table.ty, address: object });
        }
        let first = object.plus(table.base_size as usize);
        let count = self.length(object.plus(ARRAY_LENGTH as usize))?;
        let Some(element) = table.element else {
            let unit = types.primitive(crate::metadata::Primitive::Char);
            return Some(Contents::Text(Elements::new(types, unit, first, count)));
        };
        let (mut elements, rank) =
            (Elements::new(types, element.ty, first, count), table.class.bounded_rank);
        if rank > 0 {
            // The lengths come first, and then the lower bounds.
            let header = |index: usize| object.plus(ARRAY_ELEMENTS as usize + 4 * index);
            let bound = |dimension| {
                let low = self.bits(header(rank + dimension), 4)? as i32;
                Some((low.into(), self.length(header(dimension))?))
            };
            elements.bounds = (0..rank).map(bound).collect::<Option<_>>()?;
        }
        Some(Contents::Elements(elements))
    }

    /// A struct, or an object with fields.
    fn record(&self, place: Place) -> Option<Contents> {
        let types = self.types();
        if types.is_value_type(place.ty)
            && let Some((element, count)) =
                types.as_buffer(place.ty).filter(|&(_, count)| count > 1)
        {
            let elements = Elements::new(types, element, place.address, count as usize);
            return Some(Contents::Elements(elements));
        }
        let Some((element, [start, count])) = collection(types, place.ty) else {
            return Some(Contents::Fields(place));
        };
        let field = |name| Some(place.field(types, types.fields_named(place.ty, name).next()?));
        let mut first = self.pointer(field(start)?.address)?;
        if !types.is_value_type(place.ty) {
            first = first.plus(ARRAY_ELEMENTS as usize);
        }
        let count = self.length(field(count)?.address)?;
        Some(Contents::Elements(Elements::new(types, element, first, count)))
    }

    /// Of a string, as far as they can be read.
    pub fn units(&self, text: &Elements, numbers: Range<usize>) -> Vec<u16> {
        let numbers = numbers.start..numbers.end.min(text.count);
        numbers.map_while(|number| Some(self.bits(text.get(number).address, 2)? as u16)).collect()
    }

    /// The start of the object that this address points into, or just past.
    pub fn object_around(&self, address: Address) -> Option<Address> {
        let holds_it = |&object: &Address| {
            let size = self.table_of(object).and_then(|table| {
                let count = self.length(object.plus(ARRAY_LENGTH as usize))?;
                Some(table.base_size as usize + count * table.component_size as usize)
            });
            size.is_some_and(|size| address <= object.plus(size))
        };
        let known = self.runtime.object_around(address).map(|object| object.address());
        known.filter(holds_it).or_else(|| {
            // Its block has been put to another use since, or it is a literal.
            let starts = (0..=address.0 / OBJECT_ALIGNMENT).rev();
            let starts = starts.map(|index| Address(index * OBJECT_ALIGNMENT));
            let mut owned = starts.take_while(|&start| self.runtime.owns(start, 1));
            owned.find(|&start| self.table_of(start).is_some()).filter(holds_it)
        })
    }
}
