//! The host functions that go through a pointer or an index that nothing here can check.

use super::{Address, Fault, Host, Object, Runtime, Table, Thrown, Type};
use crate::metadata::Primitive;
use crate::runtime::MethodTable;
use crate::runtime::tables::field_of_handle;
use crate::types::Storage;

pub(super) fn find(class: &str, name: &str) -> Option<Host> {
    Some(match (class, name) {
        ("Buffer", "Memmove") => leaf!(|to: Address, from: Address, size: usize| -> () {
            // SAFETY: the ranges are the program's.
            unsafe { to.for_storing(size).copy_from(from, size) }
        }),
        ("Marshal", "ReAllocHGlobal") => host!(|rt, old: usize, size: usize| {
            // SAFETY: the pointer is the program's. It is C's heap because native code may free it.
            let memory = unsafe { libc::realloc(old as _, size.max(1)) };
            if memory.is_null() {
                return Err(rt.fault_with(Fault::OutOfMemory, "Insufficient native memory."));
            }
            memory as usize
        }),
        ("Marshal", "FreeHGlobal") => host!(|_, memory: usize| {
            // SAFETY: the pointer is the program's.
            unsafe { libc::free(memory as _) }
        }),
        ("Marshal", "PtrToStringUTF8") => host!(|_, text: Address| (!text.is_null()).then(|| {
            // SAFETY: the pointer is the program's.
            unsafe { std::ffi::CStr::from_ptr(text.0 as _) }.to_string_lossy().into_owned()
        })),
        ("UTF8Encoding", "Decode") => host!(|_, first: Address, length: i32| {
            // SAFETY: the two are a span's.
            let bytes = unsafe { first.slice(length as usize) };
            Some(String::from_utf8_lossy(bytes).into_owned())
        }),

        ("Array", "GetAt") => host!(|rt, array: Object, at: i32| {
            // SAFETY: the core library has checked the index.
            unsafe { rt.box_value(element_table(array), array.element(at as usize)) }?
        }),
        ("Array", "SetAt") => host!(|rt, array: Object, at: i32, value: Option<Object>| {
            let (element, table) = (array.element(at as usize), element_table(array));
            match value {
                None => array.clear_elements(at as usize, 1),
                // SAFETY: the core library has checked the index.
                Some(_) => unsafe {
                    rt.unbox_into(element.for_storing(table.class.value_size), table, value)
                }?,
            }
        }),
        ("RuntimeHelpers", "InitializeArray") => host!(|rt, array: Object, field: usize| {
            let (data, available) = field_data(rt, field)?;
            let size = array.length() * array.table().component_size as usize;
            if size > available || array.table().has_references() {
                return Err(rt.fault(Fault::Argument));
            }
            // SAFETY: the field is large enough, and the array holds only numbers.
            unsafe { array.element(0).for_storing(size).copy_from(data, size) }
        }),
        ("RuntimeHelpers", "FieldData") => host!(|rt, field: usize, size: super::Out<i32>| {
            let (data, available) = field_data(rt, field)?;
            size.set(available as i32);
            data
        }),

        ("RuntimeHelpers", "Box") => host!(|rt, value: Address, table: Table| {
            // SAFETY: the byref is the program's.
            unsafe { rt.box_value(table, value) }?
        }),
        ("ValueType", "BoxField") => host!(|rt, boxed: Object, index: i32| {
            let field = rt.types.layout(boxed.table().ty).fields[index as usize];
            let mut ty = rt.types.field(field).ty;
            // A pointer has no box of its own.
            if rt.types.storage(ty) == Storage::NativeUInt {
                ty = rt.types.primitive(Primitive::UIntPtr);
            }
            let place = boxed.value().plus(rt.types.field_offset(field) as usize);
            // SAFETY: the box's own layout puts that field there.
            unsafe { rt.box_value(rt.table(ty), place) }?
        }),
        ("Enum", "ToObject") => host!(|rt, ty: Type, bits: u64| {
            let is_number = ty.0.class.is_value_type && ty.0.class.value_size <= size_of::<u64>();
            if !is_number || rt.types.underlying(ty.0.ty).is_none() {
                return Err(rt.fault(Fault::Argument));
            }
            // SAFETY: the type is a number that fits in these bits.
            unsafe { rt.box_value(ty.0, Address::of(&mut { bits })) }?
        }),
        ("Type", "FromMethodTable") => host!(|_, handle: usize| {
            // SAFETY: it is the value of a RuntimeTypeHandle.
            (handle != 0).then(|| Type(unsafe { MethodTable::at(handle) }))
        }),
        ("Delegate", "Construct") => {
            host!(|rt, delegate: Object, target: Option<Object>, code: usize| {
                // SAFETY: it is an instance method of Delegate.
                unsafe { rt.construct_delegate(delegate, target, code) }?
            })
        }
        _ => return None,
    })
}

pub(super) fn element_table(array: Object) -> Table {
    array.table().element.unwrap_or(array.table())
}

/// The address and the size of a field that was declared with `at`.
fn field_data(runtime: &Runtime, handle: usize) -> Result<(Address, usize), Thrown> {
    let types = runtime.types;
    let field = field_of_handle(handle).filter(|&field| types.field_rva(field).is_some());
    let field = field.ok_or_else(|| runtime.fault(Fault::Argument))?;
    Ok((runtime.static_address(field), types.size_of(types.field(field).ty) as usize))
}
