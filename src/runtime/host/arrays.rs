//! Arrays of any type and rank, and blocks of memory.

use super::{Address, Fault, HostFunction, Object, Runtime, Table, Thrown, Type};
use crate::contract::object;
use crate::runtime::tables::field_of_handle;
use crate::types::TypeKind;

pub(super) fn find(class: &str, name: &str) -> Option<HostFunction> {
    Some(match (class, name) {
        ("Array", "get_Rank") => host!(|_, array: Object| array.table().class.bounded_rank.max(1)),
        ("Array", "GetLength") => {
            host!(|rt, array: Object, dimension: i32| bounds(rt, array, dimension)?.1)
        }
        ("Array", "GetLowerBound") => {
            host!(|rt, array: Object, dimension: i32| bounds(rt, array, dimension)?.0)
        }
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
        ("Array", "ClearAt") => host!(|_, array: Object, at: i32, count: i32| {
            array.element(at as usize).fill(0, bytes_in(array, count as usize))
        }),
        ("Array", "TryMove") => {
            host!(|rt, source: Object, from: i32, destination: Object, to: i32, count: i32| {
                let vector = |array| rt.table(rt.types.vector_of(element_table(array).ty));
                let fits = source.table().is(destination.table())
                    || rt.is_assignable(vector(source), vector(destination));
                let size = if fits { bytes_in(source, count as usize) } else { 0 };
                destination.element(to as usize).copy_from(source.element(from as usize), size);
                fits
            })
        }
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
            host!(|_, to: Address, from: Address, size: usize| to.copy_from(from, size))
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

fn bytes_in(array: Object, elements: usize) -> usize {
    elements * array.table().component_size as usize
}

/// The lower bound and the length of one dimension.
fn bounds(runtime: &Runtime, array: Object, dimension: i32) -> Result<(i32, i32), Thrown> {
    let rank = array.table().class.bounded_rank;
    let header: &[i32] = array.field(object::ARRAY_ELEMENTS).slice(2 * rank);
    match dimension as usize {
        0 if rank == 0 => Ok((0, array.length() as i32)),
        dimension if dimension < rank => Ok((header[rank + dimension], header[dimension])),
        _ => Err(runtime.fault(Fault::IndexOutOfRange)),
    }
}

/// The address and the size of a field that was declared with `at`.
fn field_data(runtime: &Runtime, handle: usize) -> Result<(Address, usize), Thrown> {
    let types = runtime.types;
    let field = field_of_handle(handle).filter(|&field| types.field_rva(field).is_some());
    let field = field.ok_or_else(|| runtime.fault(Fault::Argument))?;
    Ok((runtime.static_address(field), types.size_of(types.field(field).ty) as usize))
}
