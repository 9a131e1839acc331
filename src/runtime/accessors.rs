//! The bodies of `[UnsafeAccessor]` methods, which reach a member whatever its accessibility.

use super::exceptions::Refusal;
use super::stubs::argument;
use super::{Fault, type_names};
use crate::il::{BodyBuilder, Op};
use crate::metadata::BlobReader;
use crate::types::{Def, FieldId, MethodId, Storage, TypeId, TypeKind, Types};

/// In the order of `UnsafeAccessorKind`.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Constructor,
    Method,
    StaticMethod,
    Field,
    StaticField,
}

/// An accessor, with the types that `[UnsafeAccessorType]` names in place of those declared.
struct Accessor<'a> {
    types: &'a Types,
    id: MethodId,
    kind: Kind,
    /// Of the member.
    name: &'a str,
    params: Vec<TypeId>,
    result: TypeId,
}

/// `None` unless the method is an accessor.
pub(super) fn body_of(types: &Types, id: MethodId) -> Result<Option<BodyBuilder<'_>>, Refusal> {
    let Some(def) = types.method(id).def() else { return Ok(None) };
    let Some(blob) = types.image(def.module).attribute(def.token, "UnsafeAccessorAttribute") else {
        return Ok(None);
    };
    let (kind, name) = read_attribute(blob).ok_or_else(misused)?;
    let signature = types.signature(id);
    if signature.has_this || kind == Kind::Constructor && name.is_some_and(|name| !name.is_empty())
    {
        return Err(misused());
    }
    let mut params = Vec::new();
    for (sequence, &declared) in (1..).zip(&signature.params) {
        params.push(real_type(types, id, def, sequence, declared)?);
    }
    let result = real_type(types, id, def, 0, signature.result)?;
    let name = name.unwrap_or(&types.method(id).name);
    let accessor = Accessor { types, id, kind, name, params, result };
    let mut builder = BodyBuilder::new(types, id);
    builder.emit(accessor.instructions()?).emit([Op::Return]);
    Ok(Some(builder))
}

fn misused() -> Refusal {
    (Fault::BadImageFormat, "Invalid usage of UnsafeAccessorAttribute.".into())
}

/// The constructor's argument, and the property `Name` if it is set (ECMA-335 II.23.3).
fn read_attribute(blob: &[u8]) -> Option<(Kind, Option<&str>)> {
    use Kind::*;
    let mut reader = BlobReader::new(blob.get(2..)?, "an attribute");
    let kinds = [Constructor, Method, StaticMethod, Field, StaticField];
    let kind = *kinds.get(reader.u32().ok()? as usize)?;
    if reader.u16().ok()? == 0 {
        return Some((kind, None));
    }
    // That it is a property, that it is a string, and its own name.
    reader.bytes(2).ok()?;
    read_string(&mut reader)?;
    Some((kind, read_string(&mut reader)))
}

/// `None` for null too.
fn read_string<'a>(reader: &mut BlobReader<'a>) -> Option<&'a str> {
    let length = reader.compressed().ok()?;
    str::from_utf8(reader.bytes(length as usize).ok()?).ok()
}

/// The type of a parameter, counted from 1, or else of the result.
fn real_type(
    types: &Types,
    id: MethodId,
    def: Def,
    sequence: u32,
    declared: TypeId,
) -> Result<TypeId, Refusal> {
    let image = types.image(def.module);
    let row = image.parameter(def.token, sequence);
    let Some(blob) = row.and_then(|row| image.attribute(row, "UnsafeAccessorTypeAttribute")) else {
        return Ok(declared);
    };
    let mut reader = BlobReader::new(blob.get(2..).unwrap_or_default(), "an attribute");
    let name = read_string(&mut reader).unwrap_or_default();
    let named = type_names::resolve(types, name, types.method_context(id))
        .ok_or_else(|| (Fault::TypeLoad, format!("Could not resolve type '{name}'.")))?;
    if types.is_value_type(named) {
        let message = "ValueTypes are not supported with UnsafeAccessorTypeAttribute.";
        return Err((Fault::NotSupported, message.into()));
    }
    let is_reference = |ty| types.storage(ty) == Storage::Ref;
    let fits = match (types.kind(declared), types.kind(named)) {
        (TypeKind::Pointer(_), TypeKind::Pointer(_)) => true,
        (&TypeKind::ByRef(outer), &TypeKind::ByRef(inner)) => {
            sequence != 0 && outer == types.object() && is_reference(inner)
        }
        _ => declared == types.object() && is_reference(named),
    };
    let unsupported =
        || (Fault::NotSupported, "Invalid usage of UnsafeAccessorTypeAttribute.".into());
    fits.then_some(named).ok_or_else(unsupported)
}

impl Accessor<'_> {
    fn instructions(&self) -> Result<Vec<Op>, Refusal> {
        let owner = self.owner().ok_or_else(misused)?;
        // A static member's first argument only names the type.
        let is_static = matches!(self.kind, Kind::StaticMethod | Kind::StaticField);
        let declared = &self.types.signature(self.id).params;
        let mut ops = Vec::new();
        for (index, &ty) in self.params.iter().enumerate().skip(usize::from(is_static)) {
            ops.push(argument(index));
            if ty != declared[index] {
                let is_object = self.types.storage(ty) == Storage::Ref;
                ops.push(if is_object { Op::Cast(ty) } else { Op::Reinterpret(ty) });
            }
        }
        ops.push(match self.kind {
            Kind::Constructor => Op::NewObject(self.method(owner, ".ctor", &self.params)?),
            Kind::Method if !self.types.is_value_type(owner) => {
                Op::call_virtual(self.method(owner, self.name, &self.params[1..])?)
            }
            Kind::Method | Kind::StaticMethod => {
                Op::call(self.method(owner, self.name, &self.params[1..])?)
            }
            Kind::Field => Op::FieldAddress(self.field(owner)?),
            Kind::StaticField => Op::StaticAddress(self.field(owner)?),
        });
        Ok(ops)
    }

    /// The type that declares the member. `None` if the signature does not suit the kind.
    fn owner(&self) -> Option<TypeId> {
        let types = self.types;
        let owner = match (self.kind, self.params.first()) {
            (Kind::Constructor, _) => self.result,
            (_, None) => return None,
            (kind, Some(&first)) => match *types.kind(first) {
                TypeKind::ByRef(pointee) => pointee,
                _ if types.is_value_type(first) && matches!(kind, Kind::Method | Kind::Field) => {
                    return None;
                }
                _ => first,
            },
        };
        (types.def(owner).is_some() && types.storage(owner) != Storage::Void).then_some(owner)
    }

    /// As in .NET, base classes are not searched.
    fn method(&self, owner: TypeId, name: &str, params: &[TypeId]) -> Result<MethodId, Refusal> {
        let types = self.types;
        let arguments = &types.method(self.id).arguments;
        let mut matches = Vec::new();
        for mut candidate in types.methods_named(owner, name) {
            let Some(def) = types.method(candidate).def() else { continue };
            if types.image(def.module).generic_params(def.token).len() != arguments.len() {
                continue;
            }
            if !arguments.is_empty() {
                candidate = types.instantiate(candidate, arguments);
            }
            let signature = types.signature(candidate);
            if signature.has_this == (self.kind != Kind::StaticMethod)
                && signature.params == params
                && (self.kind == Kind::Constructor || signature.result == self.result)
            {
                matches.push(candidate);
            }
        }
        // `M(T)` and `M(int)` are alike once T is int, and then the declarations decide.
        let ours = self.generic_positions(self.id, params.len());
        let alike =
            matches.iter().find(|&&method| self.generic_positions(method, params.len()) == ours);
        alike.or(matches.first()).copied().ok_or_else(|| {
            (
                Fault::MissingMethod,
                format!("Method not found: '{}.{name}'.", self.owner_name(owner)),
            )
        })
    }

    /// Which of a method's last parameters are declared with a generic parameter in their types.
    fn generic_positions(&self, method: MethodId, count: usize) -> Vec<bool> {
        let types = self.types;
        let open = types.method(method).def().map_or(method, |def| types.open_method(def));
        let params = types.signature(open).params.iter().rev().take(count);
        params.map(|&ty| mentions_parameter(types, ty)).collect()
    }

    fn field(&self, owner: TypeId) -> Result<FieldId, Refusal> {
        let types = self.types;
        let (&TypeKind::ByRef(ty), 1) = (types.kind(self.result), self.params.len()) else {
            return Err(misused());
        };
        let fits = |&id: &FieldId| {
            let field = types.field(id);
            field.ty == ty
                && field.is_static() == (self.kind == Kind::StaticField)
                && !field.is_literal()
        };
        types.fields_named(owner, self.name).find(fits).ok_or_else(|| {
            (
                Fault::MissingField,
                format!("Field not found: '{}.{}'.", self.owner_name(owner), self.name),
            )
        })
    }

    fn owner_name(&self, owner: TypeId) -> String {
        self.types.def(owner).map(|def| self.types.definition_name(def)).unwrap_or_default()
    }
}

fn mentions_parameter(types: &Types, ty: TypeId) -> bool {
    match *types.kind(ty) {
        TypeKind::Param { .. } => true,
        TypeKind::ByRef(inner) | TypeKind::Pointer(inner) => mentions_parameter(types, inner),
        _ => {
            let mut parts = types.type_arguments(ty).iter().copied().chain(types.element(ty));
            parts.any(|part| mentions_parameter(types, part))
        }
    }
}
