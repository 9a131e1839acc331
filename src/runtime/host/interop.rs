//! Handles, native layouts, and delegates as C functions.

use super::{Fault, Host, Object, Runtime, Thrown, Type};
use crate::runtime::handles::Strength;
use crate::runtime::native_layout::native_layout;

pub(super) fn find(class: &str, name: &str) -> Option<Host> {
    Some(match (class, name) {
        ("GCHandle", "Create") => host!(|rt, target: Option<Object>, is_weak: bool| {
            rt.handles.create(target, if is_weak { Strength::Weak } else { Strength::Strong })
        }),
        ("GCHandle", "Get") => host!(|rt, number: usize| rt.handles.get(number)),
        ("GCHandle", "Set") => {
            host!(|rt, number: usize, target: Option<Object>| rt.handles.set(number, target))
        }
        ("GCHandle", "Destroy") => host!(|rt, number: usize| rt.handles.destroy(number)),
        ("GCHandle", "HasReferences") => host!(|_, object: Object| object.table().has_references()),

        ("Marshal", "NativeOffset") => {
            host!(|rt, ty: Type, field: Option<Object>| native_offset(rt, ty, field)?)
        }
        ("Marshal", "IsBlittable") => host!(|rt, ty: Type| rt.types.is_blittable(ty.0.ty, false)),
        ("StubHelpers", "FunctionPointer") => host!(|rt, delegate: Option<Object>| {
            let Some(delegate) = delegate else { return Ok(0) };
            let pointer = rt.function_pointer(delegate, rt.invoke_method(delegate.table().ty)?);
            pointer.map_err(|(fault, message)| rt.fault_with(fault, &message))?
        }),
        _ => return None,
    })
}

/// Of the field with this name or, without one, of the type's end.
fn native_offset(
    runtime: &Runtime,
    Type(table): Type,
    field: Option<Object>,
) -> Result<usize, Thrown> {
    let types = runtime.types;
    let refuse = |message: String| runtime.fault_with(Fault::Argument, &message);
    let name = runtime.type_name(table.ty);
    let layout = native_layout(types, table.ty).ok_or_else(|| {
        refuse(format!(
            "Type '{name}' cannot be marshaled as an unmanaged structure; no meaningful size or \
            offset can be computed."
        ))
    })?;
    let Some(wanted) = field.map(Object::text) else { return Ok(layout.extent.size as usize) };
    let found = layout.offsets.iter().find(|&&(id, _)| *types.field(id).name == wanted);
    found.map(|&(_, offset)| offset as usize).ok_or_else(|| {
        refuse(format!("Field passed in is not a marshaled member of the type '{name}'."))
    })
}
