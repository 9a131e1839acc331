//! Types and members under the short names that the source gives them.

use crate::listing::Term;
use crate::listing::comment::Name;
use crate::metadata::Primitive;
use crate::types::{FieldId, TypeId, TypeKind, Types};

/// `List<int>`, `Node[]`, `string`.
pub(in crate::explain) fn short_type(types: &Types, ty: TypeId) -> Name {
    match (types.as_primitive(ty), types.kind(ty)) {
        (Some(Primitive::String), _) => "string".into(),
        (Some(Primitive::Object), _) => "object".into(),
        (None, TypeKind::Named { def, arguments }) => {
            let name = short_class(&types.definition_name(*def)).to_owned();
            // Deeper than this, arguments only hide the name.
            let is_simple = |&it: &TypeId| types.type_arguments(it).is_empty();
            if arguments.is_empty() || !arguments.iter().all(is_simple) {
                return name.into();
            }
            let arguments: Vec<_> = arguments.iter().map(|&it| short_type(types, it)).collect();
            format!("{name}<{}>", arguments.join(", ")).into()
        }
        (None, TypeKind::Vector(element)) => format!("{}[]", short_type(types, *element)).into(),
        _ => types.name(ty).clone(),
    }
}

/// `Enumerator`, from ``System.Collections.Generic.List`1+Enumerator``.
fn short_class(full: &str) -> &str {
    let innermost = full.rsplit(['+', '.']).next().unwrap_or(full);
    innermost.split('`').next().unwrap_or(innermost)
}

/// A field as the source knows it: C# hides properties' storage, and captured or hoisted variables,
/// under names such as `<Count>k__BackingField` and `<i>5__1`.
pub(in crate::explain) fn field_name(types: &Types, id: FieldId) -> Name {
    let field = types.field(id);
    let owner = types.core_name(field.owner).map(|(_, name)| name);
    match (owner, &*field.name) {
        (Some("Span`1" | "ReadOnlySpan`1"), "_length") | (Some("String"), "_stringLength") => {
            "Length".into()
        }
        (Some("List`1"), "_size") => "Count".into(),
        (_, name) => match name.strip_prefix('<').and_then(|it| it.split_once('>')) {
            Some((own, _)) if !own.is_empty() => own.into(),
            _ => field.name.clone(),
        },
    }
}

/// `Settings.Limit`
pub(in crate::explain) fn static_name(types: &Types, field: FieldId) -> Name {
    match &*short_type(types, types.field(field).owner) {
        "<Module>" => field_name(types, field),
        owner => format!("{owner}.{}", field_name(types, field)).into(),
    }
}

/// `of.name`
pub(in crate::explain) fn member_term(types: &Types, of: Term, field: FieldId) -> Term {
    of.member(field_name(types, field))
}

/// A call as C# writes it, where a getter is a property or an indexer. `class` is given for a static
/// method of another class.
pub(in crate::explain) fn call_term(
    receiver: Option<Term>,
    class: Option<&str>,
    name: &str,
    arguments: Option<Vec<Term>>,
) -> Term {
    // A local function is `<Outer>g__Name|0_1`.
    let local = name.split_once(">g__").and_then(|(_, rest)| rest.split('|').next());
    let name = local.or(name.rsplit('.').next().filter(|_| !name.starts_with('.'))).unwrap_or(name);
    let qualified = |name: &str| match class.map(short_class).filter(|&it| it != "<Module>") {
        Some(class) => Name::from(format!("{class}.{name}")),
        None => name.into(),
    };
    match (receiver, name.strip_prefix("get_"), arguments) {
        (Some(receiver), Some("Item" | "Chars"), Some(indices)) if !indices.is_empty() => {
            let collection = if let Term::AddressOf(place) = receiver { *place } else { receiver };
            Term::Element(Box::new(collection), indices)
        }
        (Some(receiver), Some(property), Some(none)) if none.is_empty() => {
            receiver.member(property)
        }
        (None, Some(property), Some(none)) if none.is_empty() => Term::Static(qualified(property)),
        (receiver, _, arguments) => {
            Term::Call { receiver: receiver.map(Box::new), name: qualified(name), arguments }
        }
    }
}
