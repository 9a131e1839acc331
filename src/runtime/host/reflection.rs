//! What the core library asks about objects, types, enums and delegates.

use super::{Fault, Host, Object, Runtime, Table, Thrown, Type};
use crate::metadata::Primitive;
use crate::target::object::BOX_VALUE;
use crate::types::{Storage, TypeId, TypeKind};

pub(super) fn find(class: &str, name: &str) -> Option<Host> {
    Some(match (class, name) {
        ("Object", "KnownType") => leaf!(|object: Option<Object>| -> Option<Object> {
            object?.table().class.type_object.get().copied()
        }),
        ("Object", "MakeType") => host!(|_, object: Object| Some(Type(object.table()))),
        ("Object", "MemberwiseClone") => host!(|rt, object: Object| rt.clone_object(object)?),
        ("ValueType", "FieldCount") => {
            host!(|rt, boxed: Object| rt.types.layout(boxed.table().ty).fields.len())
        }

        // Objects never move, so the address will do.
        ("RuntimeHelpers", "GetHashCode") => {
            host!(|_, object: usize| (((object >> 4) as u32).wrapping_mul(0x9E37_79B1) >> 6) as i32)
        }
        ("RuntimeHelpers", "GetUninitializedObject") => host!(|rt, ty: Type| {
            let is_nullable = ty.0.class.nullable.is_some();
            (!is_nullable).then(|| rt.new_object(ty.0)).transpose()?
        }),
        ("RuntimeHelpers", "SizeOf") => host!(|_, table: Table| table.class.value_size),
        ("RuntimeHelpers", "RunClassConstructor") => {
            host!(|rt, table: Table| rt.initialize(table)?)
        }
        ("Activator", "DefaultConstructor") => host!(|rt, ty: Type| default_constructor(rt, ty.0)?),

        ("Type", "ToString") => host!(|rt, ty: Type| Some(rt.type_name(ty.0.ty))),
        ("Type", "get_Name") => host!(|rt, ty: Type| Some(split_name(rt, ty.0).1)),
        ("Type", "get_Namespace") => host!(|rt, ty: Type| split_name(rt, ty.0).0),
        ("Type", "get_BaseType") => host!(|_, ty: Type| ty.0.parent.map(Type)),
        ("Type", "GetElementType") => host!(|_, ty: Type| ty.0.element.map(Type)),
        ("Type", "GenericArgument") => host!(|rt, ty: Type, index: i32| {
            let argument = rt.types.type_arguments(ty.0.ty).get(index as usize);
            argument.map(|&argument| Type(rt.table(argument)))
        }),
        ("Type", "WithArgument") => host!(|rt, ty: Type, argument: Type| {
            let instance = rt.types.def(ty.0.ty).map(|def| rt.types.named(def, &[argument.0.ty]));
            instance.map(|instance| Type(rt.table(instance)))
        }),
        ("Type", "get_IsValueType") => host!(|_, ty: Type| ty.0.class.is_value_type),
        ("Type", "get_IsInterface") => host!(|rt, ty: Type| rt.types.is_interface(ty.0.ty)),
        ("Type", "MakeArrayType") => {
            host!(|rt, ty: Type| Some(Type(rt.table(rt.types.vector_of(ty.0.ty)))))
        }
        ("Type", "get_BoundedRank") => host!(|_, ty: Type| ty.0.class.bounded_rank),
        ("Type", "get_IsPointer") => {
            host!(|rt, ty: Type| matches!(rt.types.kind(ty.0.ty), TypeKind::Pointer(_)))
        }
        ("Type", "get_IsByRef") => {
            host!(|rt, ty: Type| matches!(rt.types.kind(ty.0.ty), TypeKind::ByRef(_)))
        }
        ("Type", "get_IsAbstract") => host!(|rt, ty: Type| rt.types.is_abstract(ty.0.ty)),
        ("Type", "get_IsSealed") => host!(|rt, ty: Type| rt.types.is_sealed(ty.0.ty)),
        ("Type", "get_IsPrimitive") => host!(|rt, ty: Type| {
            let is_scalar = !matches!(
                rt.types.storage(ty.0.ty),
                Storage::Ref | Storage::Struct | Storage::Void
            );
            is_scalar && rt.types.as_primitive(ty.0.ty).is_some()
        }),
        ("Type", "IsAssignableFrom") => host!(|rt, to: Type, from: Option<Type>| {
            from.is_some_and(|from| rt.is_assignable(from.0, to.0))
        }),

        ("Enum", "get_Bits") => host!(|rt, boxed: Object| {
            let table = boxed.table();
            let bytes: [u8; 8] = std::array::from_fn(|at| {
                if at < table.class.value_size { boxed.number(BOX_VALUE + at as i32) } else { 0 }
            });
            widen(&bytes[..table.class.value_size], rt.types.storage(table.ty))
        }),
        ("Enum", "GetUnderlyingType") => host!(|rt, ty: Type| {
            let underlying = rt.types.underlying(require_enum(rt, ty)?);
            underlying.map(|primitive| Type(rt.table(rt.types.primitive(primitive))))
        }),
        ("Enum", "IsFlags") => host!(|rt, ty: Type| rt.types.def(ty.0.ty).is_some_and(|def| {
            rt.types.image(def.module).attribute(def.token, "FlagsAttribute").is_some()
        })),
        ("Enum", "GetBits") => host!(|rt, ty: Type| {
            let members = rt.enum_members(require_enum(rt, ty)?);
            let values: Vec<u64> = members.iter().map(|&(bits, _)| bits).collect();
            let array = rt.new_array(rt.vector_table(Primitive::UInt64), values.len() as i64)?;
            array.set_numbers(0, &values);
            array
        }),
        ("Enum", "GetNames") => host!(|rt, ty: Type| {
            let members = rt.enum_members(require_enum(rt, ty)?);
            let array = rt.new_array(rt.vector_table(Primitive::String), members.len() as i64)?;
            for (index, (_, name)) in members.iter().enumerate() {
                array.set_element(index, Some(rt.intern(name.encode_utf16().collect())));
            }
            array
        }),

        ("Delegate", "MulticastStub") => {
            host!(|rt, delegate: Object| rt.multicast_entry_point(delegate)?)
        }
        ("Exception", "get_StackTrace") => host!(|rt, exception: Object| {
            Some(rt.format_trace(&rt.trace_of(exception))).filter(|trace| !trace.is_empty())
        }),
        _ => return None,
    })
}

fn default_constructor(runtime: &Runtime, table: Table) -> Result<usize, Thrown> {
    let types = runtime.types;
    let mut constructors = types.methods_named(table.ty, ".ctor");
    match constructors.find(|&method| types.signature(method).params.is_empty()) {
        Some(method) if !types.is_abstract(table.ty) => Ok(runtime.entry_point_for_objects(method)),
        None if table.class.is_value_type => Ok(0),
        _ => {
            let name = runtime.type_name(table.ty);
            let message = format!("No parameterless constructor defined for type '{name}'.");
            Err(runtime.fault_with(Fault::MissingMethod, &message))
        }
    }
}

/// The namespace, and the name without it, enclosing types or type arguments.
fn split_name(runtime: &Runtime, table: Table) -> (Option<String>, String) {
    let full = runtime.type_name(table.ty);
    if let Some(element) = table.element {
        let (namespace, name) = split_name(runtime, element);
        return (namespace, name + &full[runtime.type_name(element.ty).len()..]);
    }
    let full = full.split('[').next().unwrap_or_default();
    let outermost = full.split('+').next().unwrap_or_default();
    let namespace = outermost.rsplit_once('.').map(|(namespace, _)| namespace.to_owned());
    (namespace, full.rsplit(['.', '+']).next().unwrap_or_default().to_owned())
}

fn require_enum(runtime: &Runtime, Type(table): Type) -> Result<TypeId, Thrown> {
    let wrong = || runtime.fault_with(Fault::Argument, "Type provided must be an Enum.");
    Some(table.ty).filter(|&ty| runtime.types.is_enum(ty)).ok_or_else(wrong)
}

/// A little-endian integer, extended as its type would be.
fn widen(bytes: &[u8], storage: Storage) -> u64 {
    let is_negative = !storage.is_unsigned() && bytes.last().is_some_and(|&top| top >= 0x80);
    let start = if is_negative { u64::MAX } else { 0 };
    bytes.iter().rev().fold(start, |bits, &byte| bits << 8 | u64::from(byte))
}

impl Runtime<'_> {
    /// The widened value and the name of each member of an enum, by rising unsigned value.
    pub fn enum_members(&self, ty: TypeId) -> Vec<(u64, &str)> {
        let types = self.types;
        let member = |id| {
            let (field, def) = (types.field(id), types.field(id).def?);
            let bytes = types.image(def.module).constant(def.token)?;
            Some((widen(bytes, types.storage(ty)), &*field.name))
        };
        let mut members: Vec<_> = types.fields(ty).filter_map(member).collect();
        members.sort_by_key(|&(bits, _)| bits);
        members
    }
}
