//! Methods and types as C# spells them, where the compiler gave them other names.

use super::pattern::{KEYWORDS, MAX_DEPTH, Part, glob, names_type, split_outside_brackets};
use crate::types::{Def, MethodId, TypeId, TypeKind, Types};

const ACCESSORS: [&str; 4] = ["get", "set", "add", "remove"];
const MODIFIERS: [&str; 7] = ["ref", "out", "in", "readonly", "scoped", "this", "params"];
const OPERATORS: &[(&str, &str)] = &[
    ("Addition", "+"),
    ("UnaryPlus", "+"),
    ("Subtraction", "-"),
    ("UnaryNegation", "-"),
    ("Division", "/"),
    ("Modulus", "%"),
    ("BitwiseAnd", "&"),
    ("BitwiseOr", "|"),
    ("ExclusiveOr", "^"),
    ("OnesComplement", "~"),
    ("Equality", "=="),
    ("Increment", "++"),
    ("Decrement", "--"),
];

/// A name that the compiler made for a part of a method: `<Parent>g__Local|0_1`, `<Parent>b__0`,
/// or for a state machine `<Parent>d__0`.
pub(super) struct Generated<'a> {
    pub parent: &'a str,
    pub rest: &'a str,
}

impl<'a> Generated<'a> {
    pub fn parse(name: &'a str) -> Option<Generated<'a>> {
        let (parent, rest) = name.strip_prefix('<')?.rsplit_once('>')?;
        Some(Generated { parent, rest })
    }

    pub fn local_function(&self) -> Option<&'a str> {
        Some(self.rest.strip_prefix("g__")?.split_once('|')?.0)
    }

    pub fn is_lambda(&self) -> bool {
        self.rest.starts_with("b__")
    }
}

/// What a method may be called in source, besides its own name.
pub(super) fn method_names(types: &Types, method: Def) -> Vec<String> {
    let image = types.image(method.module);
    let name = image.name_of(method.token);
    if name == "<Main>$" {
        return vec!["Main".into()];
    }
    if name == ".ctor" {
        let class = image.name_of(image.owner_of(method.token));
        return vec![without_file(class.split('`').next().unwrap_or_default()).into()];
    }
    if let Some(local) = Generated::parse(name).and_then(|it| it.local_function()) {
        return vec![local.into()];
    }
    // An explicit implementation has its interface in front.
    let own = name.rsplit('.').next().unwrap_or(name);
    match own.split_once('_') {
        Some(("op", operator)) => {
            let symbols = OPERATORS.iter().filter(|it| it.0 == operator);
            symbols.map(|it| format!("operator{}", it.1)).collect()
        }
        Some((accessor, "Item")) if ACCESSORS.contains(&accessor) => {
            ["Item", "this", "this[]"].map(String::from).into()
        }
        Some((accessor, member)) if ACCESSORS.contains(&accessor) => {
            vec![member.into(), format!("{member}.{accessor}")]
        }
        _ => Vec::new(),
    }
}

/// What may stand before a method's name: its class and, for a local function, its method too.
pub(super) fn scope_names(types: &Types, method: Def) -> Vec<String> {
    let image = types.image(method.module);
    let class = class_name(types, Def { token: image.owner_of(method.token), ..method });
    let generated = Generated::parse(image.name_of(method.token));
    let parent = generated.filter(|it| it.local_function().is_some()).map(|it| it.parent);
    let parent = parent.map(|it| format!("{class}+{}", if it == "<Main>$" { "Main" } else { it }));
    [class].into_iter().chain(parent).collect()
}

/// Like [`Types::definition_name`], without the classes that hold lambdas and their variables.
pub(super) fn class_name(types: &Types, class: Def) -> String {
    let full = types.definition_name(class);
    let parts = full.split('+').filter(|it| !it.starts_with("<>c")).map(|part| {
        let (namespace, name) = part.split_at(part.find('<').unwrap_or(0));
        format!("{namespace}{}", without_file(name))
    });
    parts.collect::<Vec<_>>().join("+")
}

/// A file-local class `C` is `<File>F0123__C`.
fn without_file(name: &str) -> &str {
    let hashed = Generated::parse(name).and_then(|it| it.rest.strip_prefix('F')?.split_once("__"));
    hashed.map_or(name, |it| it.1)
}

/// Whether `(int, ref List<string> names)` describes a method's parameters.
pub(super) fn fits_parameters(types: &Types, method: MethodId, written: &str) -> bool {
    let Some(inside) = written.trim().strip_prefix('(').and_then(|it| it.strip_suffix(')')) else {
        return false;
    };
    let mut written = split_outside_brackets(inside, |it| it == ',');
    written.retain(|it| !it.trim().is_empty());
    // A local function gets the variables that it captures as further parameters.
    let is_captured = |&ty: &TypeId| types.name(ty).contains("<>c__DisplayClass");
    let actual = &types.signature(method).params;
    let actual = &actual[..actual.iter().position(is_captured).unwrap_or(actual.len())];
    written.len() == actual.len()
        && written.iter().zip(actual).all(|(text, &ty)| fits_parameter(types, text, ty, 0))
}

/// The text may have modifiers before the type, and a name after it.
fn fits_parameter(types: &Types, text: &str, ty: TypeId, depth: usize) -> bool {
    let words = split_outside_brackets(text.trim(), char::is_whitespace);
    let is_by_reference = words.iter().any(|it| MODIFIERS[..3].contains(it));
    let name = words.iter().find(|it| !it.is_empty() && !MODIFIERS.contains(it));
    name.is_some_and(|name| match types.kind(ty) {
        TypeKind::ByRef(pointee) if is_by_reference => fits(types, name, *pointee, depth),
        _ => !is_by_reference && fits(types, name, ty, depth),
    })
}

fn fits(types: &Types, text: &str, ty: TypeId, depth: usize) -> bool {
    if depth > MAX_DEPTH {
        return false;
    }
    if text == "*" || *text == **types.name(ty) {
        return true;
    }
    let fits_before = |suffix: &str, part| {
        text.strip_suffix(suffix).is_some_and(|it| fits(types, it, part, depth + 1))
    };
    if text.ends_with('?') {
        let plain = types.nullable_value(ty).or((!types.is_value_type(ty)).then_some(ty));
        return plain.is_some_and(|it| fits_before("?", it));
    }
    let (name, arguments) = match types.kind(ty) {
        TypeKind::Vector(element) => return fits_before("[]", *element),
        TypeKind::Array { element, rank } => {
            let commas = ",".repeat(rank.saturating_sub(1) as usize);
            return fits_before(&format!("[{commas}]"), *element);
        }
        TypeKind::Pointer(pointee) => return fits_before("*", *pointee),
        TypeKind::ByRef(pointee) => return fits_before("&", *pointee),
        TypeKind::Named { def, arguments } => (class_name(types, *def), arguments),
        TypeKind::Unresolved { name, arguments, .. } => (name.to_string(), arguments),
        _ => return glob(text, types.name(ty)),
    };
    let written = match text.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
        Some(tuple) => Part::parse_type(&format!("System.ValueTuple<{tuple}>")),
        None => Part::parse_type(text),
    };
    let keyword = KEYWORDS.iter().find(|it| it.0 == written.name);
    let is_named = match keyword {
        Some((_, system_name)) => types.is_system(ty, system_name),
        None => !text.ends_with('*') && names_type(&written.name, &name),
    };
    let pairs = || written.arguments.iter().zip(arguments);
    is_named
        && written.arguments.len() == arguments.len()
        && pairs().all(|(text, &ty)| fits_parameter(types, text, ty, depth + 1))
}
