//! Arrays of any type and rank.

use super::pointers::element_table;
use super::{Address, Fault, Host, Object, Type};
use crate::types::TypeKind;

pub(super) fn find(class: &str, name: &str) -> Option<Host> {
    Some(match (class, name) {
        ("Array", "ClearAt") => leaf!(|array: Object, at: i32, count: i32| -> () {
            array.clear_elements(at as usize, count as usize)
        }),
        ("Array", "MoveAt") => {
            leaf!(|source: Object, from: i32, destination: Object, to: i32, count: i32| -> () {
                destination.copy_elements(to as usize, source, from as usize, count as usize)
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
                if fits {
                    destination.copy_elements(to as usize, source, from as usize, count as usize);
                }
                fits.into()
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
            rt.new_bounded_array(rt.table(ty), &lengths.to_vec(), &lower_bounds.to_vec())?
        }),
        ("Array", "CheckStore") => host!(|rt, array: Object, value: Option<Object>| {
            rt.can_store(array, value)
                .then_some(())
                .ok_or_else(|| rt.fault(Fault::ArrayTypeMismatch))?
        }),
        ("StubHelpers", "ArrayData") => {
            host!(|_, array: Option<Object>| array.map_or(Address(0), |array| array.element(0)))
        }
        _ => return None,
    })
}
