//! Names for people: as JitDisasm spells them, and as IL does.

use std::sync::Arc;

use super::{Def, FieldId, MAX_NESTING, MethodId, Storage, TypeId, TypeKind, Types};
use crate::metadata::Primitive;

/// A generic instance repeats the names of its parts, so a longer name is cut.
const MAX_NAME_BYTES: usize = 4096;

pub(super) fn qualified(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.into() } else { format!("{namespace}.{name}") }
}

fn jit_keyword(primitive: Primitive) -> Option<&'static str> {
    use Primitive::*;
    Some(match primitive {
        Void => "void",
        Boolean => "bool",
        Char => "char",
        SByte => "sbyte",
        Byte => "byte",
        Int16 => "short",
        UInt16 => "ushort",
        Int32 => "int",
        UInt32 => "uint",
        Int64 => "long",
        UInt64 => "ulong",
        Single => "float",
        Double => "double",
        IntPtr => "nint",
        UIntPtr => "nuint",
        String | Object | TypedReference => return None,
    })
}

impl Types {
    /// The name of a definition, with `+` after each enclosing type.
    pub fn definition_name(&self, def: Def) -> String {
        let image = self.image(def.module);
        let outward = std::iter::successors(Some(def.token), |&ty| image.enclosing_type(ty));
        let rows = outward.take(MAX_NESTING as usize).map(|ty| image.type_def(ty));
        let mut names: Vec<_> = rows.map(|row| qualified(row.namespace, row.name)).collect();
        names.reverse();
        names.join("+")
    }

    /// As JitDisasm spells it: `int[]`, `System.String`, ``System.Func`1[Triple]``.
    pub fn name(&self, ty: TypeId) -> &Arc<str> {
        self.entry(ty).name.get_or_init(|| match self.as_primitive(ty).and_then(jit_keyword) {
            Some(keyword) => keyword.into(),
            None => self.compose(ty, ["[", "]"], |part| self.name(part)).into(),
        })
    }

    /// As IL spells it, without scopes: `int32[]`, `string`, ``System.Func`1<Triple>``.
    pub fn il_name(&self, ty: TypeId) -> &Arc<str> {
        self.entry(ty).il_name.get_or_init(|| match self.as_primitive(ty) {
            Some(primitive) => primitive.il_keyword().into(),
            None => self.compose(ty, ["<", ">"], |part| self.il_name(part)).into(),
        })
    }

    fn compose<'a>(
        &self,
        ty: TypeId,
        [open, close]: [&str; 2],
        part: impl Fn(TypeId) -> &'a str,
    ) -> String {
        let instance = |name: String, arguments: &[TypeId]| match arguments {
            [] => name,
            _ => name + open + &joined(arguments, &part) + close,
        };
        match self.kind(ty) {
            TypeKind::Named { def, arguments } => instance(self.definition_name(*def), arguments),
            TypeKind::Unresolved { name, arguments, .. } => instance(name.to_string(), arguments),
            TypeKind::Vector(element) => format!("{}[]", part(*element)),
            TypeKind::Array { element, rank: 1 } => format!("{}[*]", part(*element)),
            TypeKind::Array { element, rank } => {
                format!("{}[{}]", part(*element), ",".repeat(*rank as usize - 1))
            }
            TypeKind::Pointer(pointee) => format!("{}*", part(*pointee)),
            TypeKind::ByRef(pointee) => format!("{}&", part(*pointee)),
            TypeKind::FunctionPointer => "method*".into(),
            TypeKind::Param { name: Some(name), .. } => name.to_string(),
            TypeKind::Param { of_method: true, index, .. } => format!("!!{index}"),
            TypeKind::Param { index, .. } => format!("!{index}"),
            TypeKind::Invalid(_) => "<invalid>".into(),
        }
    }

    /// In a signature RyuJIT sees no pointee, and an enum's underlying type.
    fn name_in_signature(&self, ty: TypeId) -> &str {
        match self.kind(ty) {
            TypeKind::ByRef(_) => "byref",
            TypeKind::Pointer(_) | TypeKind::FunctionPointer => "ptr",
            _ => self.underlying(ty).and_then(jit_keyword).unwrap_or_else(|| self.name(ty)),
        }
    }

    /// The class in front of a member's name, where primitives keep their full names.
    pub fn owner_name(&self, ty: TypeId) -> String {
        match self.as_primitive(ty) {
            Some(primitive) => qualified("System", primitive.system_name()),
            None => self.name(ty).to_string(),
        }
    }

    /// As JitDisasm spells it: `Animal:Speak(int):int:this`.
    pub fn method_name(&self, id: MethodId) -> &Arc<str> {
        let method = self.method(id);
        method.full_name.get_or_init(|| {
            let signature = self.signature(id);
            let mut name = String::with_capacity(256);
            name.extend([&self.owner_name(method.owner), ":", &method.name]);
            if !method.arguments.is_empty() {
                name.extend(["[", &joined(&method.arguments, |ty| self.name(ty)), "]"]);
            }
            name.extend(["(", &joined(&signature.params, |ty| self.name_in_signature(ty)), ")"]);
            if self.storage(signature.result) != Storage::Void {
                name.extend([":", self.name_in_signature(signature.result)]);
            }
            if signature.has_this {
                name += ":this";
            }
            name.into()
        })
    }

    /// `Animal:Legs`
    pub fn field_name(&self, field: FieldId) -> &Arc<str> {
        let field = self.field(field);
        field
            .full_name
            .get_or_init(|| format!("{}:{}", self.owner_name(field.owner), field.name).into())
    }
}

fn joined<'a>(types: &[TypeId], name: impl Fn(TypeId) -> &'a str) -> String {
    let mut text = String::with_capacity(64 * types.len().min(8));
    for (index, &ty) in types.iter().enumerate() {
        text.extend([if index == 0 { "" } else { "," }, name(ty)]);
        if text.len() > MAX_NAME_BYTES {
            text.truncate(text.floor_char_boundary(MAX_NAME_BYTES));
            return text + "...";
        }
    }
    text
}
