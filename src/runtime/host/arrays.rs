//! Arrays of any type and rank, and blocks of memory.

use super::{Address, Fault, Host, Object, Runtime, Table, Thrown, Type};
use crate::runtime::tables::field_of_handle;
use crate::types::TypeKind;

pub(super) fn find(class: &str, name: &str) -> Option<Host> {
    Some(match (class, name) {
        ("Array", "GetAt") => host!(|rt, array: Object, at: i32| {
            rt.box_value(element_table(array), array.element(at as usize))?
        }),
        ("Array", "SetAt") => host!(|rt, array: Object, at: i32, value: Option<Object>| {
            let (table, element) = (element_table(array), array.element(at as usize));
            match value {
                None => element.fill(0, table.class.value_size),
                Some(_) => rt.unbox_into(element, table, value)?,
            }
        }),
        ("Array", "ClearAt") => leaf!(|array: Object, at: i32, count: i32| -> () {
            array.element(at as usize).fill(0, bytes_in(array, count as usize))
        }),
        ("Array", "MoveAt") => {
            leaf!(|source: Object, from: i32, destination: Object, to: i32, count: i32| -> () {
                move_elements((source, from), (destination, to), count)
            })
        }
        ("Array", "TryMoveInVectors") => {
            leaf!(|source: Option<Object>,
                   from: i32,
                   target: Option<Object>,
                   to: i32,
                   count: i32|
             -> i32 {
                let Some((source, destination)) = source.zip(target) else { return 0 };
                let is_inside = |array: Object, start: i32| {
                    start >= 0 && (0..=array.length() as i32 - start).contains(&count)
                };
                let fits = source.table().is(destination.table())
                    && source.table().class.bounded_rank == 0
                    && is_inside(source, from)
                    && is_inside(destination, to);
                fits.then(|| move_elements((source, from), (destination, to), count))
                    .is_some()
                    .into()
            })
        }
        ("Array", "ElementsFit") => host!(|rt, source: Object, destination: Object| {
            let vector = |array| rt.table(rt.types.vector_of(element_table(array).ty));
            rt.is_assignable(vector(source), vector(destination))
        }),
        ("Array", "Create") => host!(|rt, element: Type, lengths: Object, lower_bounds: Object| {
            let ty = rt
                .types
                .intern(TypeKind::Array { element: element.0.ty, rank: lengths.length() as u32 });
            rt.new_bounded_array(rt.table(ty), lengths.elements(), lower_bounds.elements())?
        }),
        ("Array", "CheckStore") => host!(|rt, array: Object, value: Option<Object>| {
            rt.can_store(array, value)
                .then_some(())
                .ok_or_else(|| rt.fault(Fault::ArrayTypeMismatch))?
        }),
        ("StubHelpers", "ArrayData") => {
            host!(|_, array: Option<Object>| array.map_or(Address(0), |array| array.element(0)))
        }
        ("Buffer", "Memmove") => {
            leaf!(|to: Address, from: Address, size: usize| -> () { to.copy_from(from, size) })
        }
        ("RuntimeHelpers", "InitializeArray") => host!(|rt, array: Object, field: usize| {
            let ((data, available), size) =
                (field_data(rt, field)?, bytes_in(array, array.length()));
            if size > available || !rt.types.gc_slots(element_table(array).ty).is_empty() {
                return Err(rt.fault(Fault::Argument));
            }
            array.element(0).copy_from(data, size)
        }),
        ("RuntimeHelpers", "FieldData") => host!(|rt, field: usize, size: Address| {
            let (data, available) = field_data(rt, field)?;
            size.write(available as i32);
            data
        }),
        _ => return None,
    })
}

fn element_table(array: Object) -> Table {
    array.table().element.unwrap_or(array.table())
}

fn move_elements((source, from): (Object, i32), (destination, to): (Object, i32), count: i32) {
    let size = bytes_in(source, count as usize);
    destination.element(to as usize).copy_from(source.element(from as usize), size);
}

fn bytes_in(array: Object, elements: usize) -> usize {
    elements * array.table().component_size as usize
}

/// The address and the size of a field that was declared with `at`.
fn field_data(runtime: &Runtime, handle: usize) -> Result<(Address, usize), Thrown> {
    let types = runtime.types;
    let field = field_of_handle(handle).filter(|&field| types.field_rva(field).is_some());
    let field = field.ok_or_else(|| runtime.fault(Fault::Argument))?;
    Ok((runtime.static_address(field), types.size_of(types.field(field).ty) as usize))
}
