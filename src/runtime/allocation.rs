//! Making objects, strings, arrays and boxes, and collecting when that is due.

use super::heap::Effort;
use super::{Address, Fault, Object, Runtime, Table, Thrown};
use crate::target::object;
use crate::types::TypeKind;

/// .NET's limit on the elements of an array.
const MAX_LENGTH: usize = 0x7FFF_FFC7;
/// Room for a string's final zero, which also keeps a byref to an array's end inside it.
pub(super) const END_PADDING: usize = 2;

impl Runtime<'_> {
    /// Runs `work` with an object kept alive. Rust's own variables keep nothing alive.
    pub fn holding<T>(&self, object: Object, work: impl FnOnce() -> T) -> T {
        self.held.borrow_mut().push(object);
        let result = work();
        self.held.borrow_mut().pop();
        result
    }

    pub fn collect(&self) {
        self.collect_without(&[]);
    }

    /// `ignored` are words of the engine's roots, by rising address.
    fn collect_without(&self, ignored: &[usize]) {
        let mut held = self.handles.strong_targets();
        held.extend(self.held.borrow().iter());
        let held = held.as_ptr_range();
        let mut roots = self.statics.roots();
        roots.push(held.start as usize..held.end as usize);
        self.engine.visit_roots(&mut |range| {
            let mut start = range.start;
            for &word in ignored.iter().filter(|word| range.contains(word)) {
                roots.push(start..word);
                start = word + size_of::<usize>();
            }
            roots.push(start..range.end);
        });
        // SAFETY: the roots are statics, `held` and the engine's stacks, and nothing runs meanwhile.
        unsafe { self.heap.collect(&roots) };
        self.handles.clear_dead(|object| self.heap.was_collected(object));
    }

    /// `length` is for a string or an array.
    #[inline(always)]
    fn allocate(&self, table: Table, length: usize) -> Result<Object, Thrown> {
        let size = size_with_elements(table, length);
        let memory = match self.heap.allocate_quickly(size) {
            Some(memory) => memory,
            None => self.allocate_slowly(size)?,
        };
        // SAFETY: the heap has just given this much.
        Ok(unsafe { Object::create(memory, table, length) })
    }

    #[inline(never)]
    fn allocate_slowly(&self, size: usize) -> Result<Address, Thrown> {
        let memory = self.heap.allocate(size, Effort::WithinBudget).or_else(|| {
            self.collect();
            self.heap.allocate(size, Effort::WithinLimit)
        });
        // Padding, or a number that has not been set yet, holds what was there before, which may be
        // all that keeps a large object. Telling such words from references takes a walk of the stack.
        let memory = memory.or_else(|| {
            self.collect_without(&self.engine.words_without_references());
            self.heap.allocate(size, Effort::WithinLimit)
        });
        memory.ok_or_else(|| self.fault_with(Fault::OutOfMemory, &self.heap_full_message()))
    }

    fn heap_full_message(&self) -> String {
        let limit = self.heap.limit() >> 20;
        format!("The heap is limited to {limit} MB; --heap-limit raises that.")
    }

    /// For what an exception is made of, which must be had even when the heap is full.
    /// `length` is for a string or a vector.
    pub(super) fn allocate_surely(&self, table: Table, length: usize) -> Object {
        let size = size_with_elements(table, length);
        let memory = self.heap.allocate(size, Effort::WithinBudget).or_else(|| {
            self.collect();
            self.heap.allocate(size, Effort::UsingReserve)
        });
        let memory = memory.unwrap_or_else(|| self.fatal(&self.heap_full_message()));
        // SAFETY: the heap has just given this much.
        unsafe { Object::create(memory, table, length) }
    }

    /// An object outside the heap, so making it never collects. It must not refer to the heap.
    pub(super) fn allocate_frozen(&self, table: Table, length: usize) -> Object {
        let memory = self.permanent.allocate(size_with_elements(table, length));
        // SAFETY: the arena has just given this much.
        let object = unsafe { Object::create(memory, table, length) };
        self.frozen.borrow_mut().insert(memory, object);
        object
    }

    /// For a value type, an empty box.
    #[inline(always)]
    pub fn new_object(&self, table: Table) -> Result<Object, Thrown> {
        self.allocate(table, 0)
    }

    /// The same, if that needs no more than bumping a pointer.
    #[inline(always)]
    pub fn new_object_quickly(&self, table: Table) -> Option<Object> {
        let memory = self.heap.allocate_quickly(table.base_size as usize)?;
        // SAFETY: the heap has just given this much.
        Some(unsafe { Object::create(memory, table, 0) })
    }

    /// A vector or a string, or an array whose bounds the caller fills in.
    pub fn new_array(&self, table: Table, length: i64) -> Result<Object, Thrown> {
        match usize::try_from(length) {
            Ok(length @ ..=MAX_LENGTH) => self.allocate(table, length),
            Ok(..=0x7FFF_FFFF) => Err(self.fault(Fault::OutOfMemory)),
            _ => Err(self.fault(Fault::Overflow)),
        }
    }

    /// What `newobj` does with an array type's constructor. The arguments are a length for each
    /// dimension, or a lower bound and a length for each, or the lengths of nested vectors.
    pub fn construct_array(&self, table: Table, arguments: &[i32]) -> Result<Object, Thrown> {
        let rank = table.class.bounded_rank;
        match (arguments, table.element) {
            (&[length], _) if rank == 0 => self.new_array(table, length.into()),
            (&[length, ref inner @ ..], Some(element))
                if rank == 0 && element.element.is_some() =>
            {
                let array = self.new_array(table, length.into())?;
                let fill = |index| {
                    self.construct_array(element, inner)
                        .map(|row| array.set_element(index, Some(row)))
                };
                self.holding(array, || (0..array.length()).try_for_each(fill)).map(|()| array)
            }
            _ if rank != 0 && arguments.len() == rank => {
                self.new_bounded_array(table, arguments, &vec![0; rank])
            }
            _ if rank != 0 && arguments.len() == 2 * rank => {
                let pairs = arguments.chunks(2).map(|pair| (pair[0], pair[1]));
                let (lower_bounds, lengths): (Vec<_>, Vec<_>) = pairs.unzip();
                self.new_bounded_array(table, &lengths, &lower_bounds)
            }
            _ => {
                let (ty, count) = (self.type_name(table.ty), arguments.len());
                let message = format!("{ty} has no constructor with {count} parameters.");
                Err(self.fault_with(Fault::MissingMethod, &message))
            }
        }
    }

    pub(super) fn new_bounded_array(
        &self,
        table: Table,
        lengths: &[i32],
        lower_bounds: &[i32],
    ) -> Result<Object, Thrown> {
        if let (&[length], [0], Some(element)) = (lengths, lower_bounds, table.element) {
            let vector = self.types.intern(TypeKind::Vector(element.ty));
            return self.new_array(self.table(vector), length.into());
        }
        if lengths.iter().any(|&length| length < 0) {
            return Err(self.fault(Fault::Overflow));
        }
        let overruns =
            |(&length, &low): (&i32, &i32)| length > 0 && low.checked_add(length - 1).is_none();
        if lengths.iter().zip(lower_bounds).any(overruns) {
            return Err(self.fault(Fault::ArgumentOutOfRange));
        }
        let total = lengths.iter().fold(1, |total: i32, &length| total.saturating_mul(length));
        let array = self.new_array(table, total.into())?;
        let rank = table.class.bounded_rank;
        assert!(lengths.len() == rank && lower_bounds.len() == rank);
        // SAFETY: the header has room for a length and a lower bound in each dimension.
        unsafe {
            array.field(object::ARRAY_ELEMENTS).write_slice(&[lengths, lower_bounds].concat())
        };
        Ok(array)
    }

    pub(super) fn new_string(&self, units: &[u16]) -> Result<Object, Thrown> {
        let string = self.new_array(self.string_table(), units.len() as i64)?;
        string.set_numbers(0, units);
        Ok(string)
    }

    pub(super) fn string_from(&self, text: &str) -> Result<Object, Thrown> {
        self.new_string(&text.encode_utf16().collect::<Vec<_>>())
    }

    /// The one object for a literal. Making it never collects.
    pub fn intern(&self, units: Vec<u16>) -> Object {
        let table = self.string_table();
        *self.literals.borrow_mut().entry(units).or_insert_with_key(|units| {
            let string = self.allocate_frozen(table, units.len());
            string.set_numbers(0, units);
            string
        })
    }

    /// Boxes the variable at `value`. One of a reference type is its own box.
    ///
    /// # Safety
    /// A value of the type lies there.
    pub unsafe fn box_value(&self, table: Table, value: Address) -> Result<Option<Object>, Thrown> {
        // SAFETY: the caller's promise. A Nullable begins with its flag, and a box fits its value.
        unsafe {
            match table.class.nullable {
                _ if !table.class.is_value_type => Ok(value.read()),
                Some(_) if value.read::<u8>() == 0 => Ok(None),
                Some((inner, offset)) => self.box_value(inner, value.plus(offset)),
                None => {
                    let boxed = self.new_object(table)?;
                    boxed.value().copy_from(value, table.class.value_size);
                    Ok(Some(boxed))
                }
            }
        }
    }

    pub(super) fn clone_object(&self, original: Object) -> Result<Object, Thrown> {
        let table = original.table();
        let length = if table.component_size == 0 { 0 } else { original.length() };
        let copy = self.allocate(table, length)?;
        // SAFETY: the two have one type and one length.
        unsafe { copy.address().copy_from(original.address(), original.size()) };
        Ok(copy)
    }
}

#[inline(always)]
fn size_with_elements(table: Table, length: usize) -> usize {
    let elements = match table.component_size as usize {
        0 => 0,
        size => length * size + END_PADDING,
    };
    table.base_size as usize + elements
}
