//! The patterns of `-m`: JitDisasm's `Class:Method(signature)`, and the ways people write it.

use rustc_hash::FxHashMap;

use crate::metadata::{Primitive, Table, Token};
use crate::types::{Def, MethodId, TypeId, Types};

/// How deeply the type arguments in a pattern may nest.
const MAX_DEPTH: usize = 16;

/// What C# and JitDisasm call the primitives, with each one's name in `System`.
const KEYWORDS: &[(&str, &str)] = &[
    ("sbyte", "SByte"),
    ("byte", "Byte"),
    ("ubyte", "Byte"),
    ("short", "Int16"),
    ("ushort", "UInt16"),
    ("int", "Int32"),
    ("uint", "UInt32"),
    ("long", "Int64"),
    ("ulong", "UInt64"),
    ("float", "Single"),
    ("double", "Double"),
    ("nint", "IntPtr"),
    ("nuint", "UIntPtr"),
    ("decimal", "Decimal"),
    ("bool", "Boolean"),
    ("__Canon", "Object"),
    ("System.__Canon", "Object"),
];

/// A name with wildcards, and any type arguments after it.
#[derive(Debug, PartialEq)]
struct Part {
    name: String,
    arguments: Vec<String>,
}

/// One reading of a pattern.
#[derive(Debug, PartialEq)]
pub(super) struct Pattern {
    class: Option<Part>,
    method: Part,
    /// From the `(` on.
    signature: Option<String>,
}

/// A list of patterns, indexed so that a long one costs little more for each method than a short.
pub(super) struct Patterns {
    readings: Vec<Pattern>,
    /// The readings that spell a method's name out.
    by_name: FxHashMap<String, Vec<usize>>,
    with_wildcards: Vec<usize>,
}

impl Patterns {
    pub fn parse(text: &str) -> Patterns {
        let readings = Pattern::parse(text);
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        let mut with_wildcards = Vec::new();
        for (index, reading) in readings.iter().enumerate() {
            if has_wildcard(&reading.method.name) {
                with_wildcards.push(index);
            } else {
                by_name.entry(reading.method.name.clone()).or_default().push(index);
            }
        }
        Patterns { readings, by_name, with_wildcards }
    }

    /// The method of the main module at `token`, as the first pattern that matches it has it.
    pub fn select(&self, types: &Types, token: Token) -> Option<MethodId> {
        let name = types.image(Types::MAIN).name_of(token);
        let before_brackets = name.match_indices(['<', '[']).map(|(at, _)| &name[..at]);
        let mut candidates = self.with_wildcards.clone();
        for spelling in [name].into_iter().chain(short_name(name)).chain(before_brackets) {
            candidates.extend(self.by_name.get(spelling).into_iter().flatten());
        }
        candidates.sort_unstable();
        candidates.into_iter().find_map(|index| self.readings[index].select(types, token))
    }
}

impl Pattern {
    /// Every reading of a list of patterns: `A.B` may be a class and a method, or a method alone.
    pub fn parse(text: &str) -> Vec<Pattern> {
        let whole = text.trim().contains(char::is_whitespace).then_some(text.trim());
        let items = split_outside_brackets(text, char::is_whitespace).into_iter().chain(whole);
        items.filter(|item| !item.is_empty()).flat_map(Self::readings).collect()
    }

    fn readings(text: &str) -> Vec<Pattern> {
        let text = text
            .split_once('!')
            .filter(|(assembly, _)| !assembly.contains([':', '(', '[', '<']))
            .map_or(text, |it| it.1);
        let (head, signature) =
            text.find('(').map_or((text, None), |at| (&text[..at], Some(&text[at..])));
        let reading = |class: Option<&str>, method| Pattern {
            class: class.map(|class| Part::parse(&class.replace('/', "+"))),
            method: Part::parse(method),
            signature: signature.map(|signature| signature.replace(' ', "")),
        };
        if let Some((class, method)) = head.split_once(':') {
            return vec![reading(Some(class), method.trim_start_matches(':'))];
        }
        let dots =
            head.match_indices('.').map(|(at, _)| reading(Some(&head[..at]), &head[at + 1..]));
        dots.take(64).chain([reading(None, head)]).collect()
    }

    /// The method of the main module at `token`, at the pattern's type arguments, if it matches.
    pub fn select(&self, types: &Types, token: Token) -> Option<MethodId> {
        let (image, def) = (types.image(Types::MAIN), Def { module: Types::MAIN, token });
        let name = image.name_of(token);
        let is_literal = self.method.is_literally(name);
        if !is_literal
            && ![name].into_iter().chain(short_name(name)).any(|name| glob(&self.method.name, name))
        {
            return None;
        }
        let owner = Def { token: image.owner_of(token), ..def };
        let mut class_arguments = &[][..];
        if let Some(class) = &self.class {
            let owner_name = types.definition_name(owner);
            if !class.is_literally(&owner_name) {
                names_type(&class.name, &owner_name).then_some(())?;
                class_arguments = &class.arguments;
            }
        }
        let method_arguments = if is_literal { &[][..] } else { &self.method.arguments };
        let (open, of_class) =
            (types.open_method(def), type_arguments(types, owner.token, class_arguments)?);
        let chosen = match (of_class, type_arguments(types, token, method_arguments)?) {
            (None, None) => open,
            (of_class, of_method) => {
                let default = types.method(types.default_instance(def));
                let of_class =
                    of_class.unwrap_or_else(|| types.type_arguments(default.owner).to_vec());
                types.instance(
                    def,
                    &of_class,
                    &of_method.unwrap_or_else(|| default.arguments.to_vec()),
                )
            }
        };
        [open, chosen]
            .iter()
            .any(|&method| self.accepts_signature(types.method_name(method)))
            .then_some(chosen)
    }

    /// The result and `:this` may be left out.
    fn accepts_signature(&self, full_name: &str) -> bool {
        let Some(wanted) = &self.signature else { return true };
        let actual = full_name.find('(').map_or("", |at| &full_name[at..]).replace(' ', "");
        glob(wanted, &actual) || wanted.ends_with(')') && glob(&format!("{wanted}:*"), &actual)
    }

    /// The part that says most about which method is meant.
    pub fn method_name(&self) -> &str {
        &self.method.name
    }
}

impl Part {
    /// A bracket at the start of a name is part of it, as in `<Module>` and `C+<Run>d__0`.
    fn parse(text: &str) -> Part {
        let mut depth = 0;
        let opening = text.char_indices().rev().find(|&(_, character)| {
            depth += i32::from(matches!(character, '>' | ']'))
                - i32::from(matches!(character, '<' | '['));
            depth <= 0
        });
        match opening {
            Some((at, '<' | '['))
                if at > 0 && at + 2 < text.len() && !text[..at].ends_with('+') =>
            {
                let inside = split_outside_brackets(&text[at + 1..text.len() - 1], |it| it == ',');
                Part {
                    name: text[..at].into(),
                    arguments: inside.iter().map(|it| it.trim().into()).collect(),
                }
            }
            _ => Part { name: text.into(), arguments: Vec::new() },
        }
    }

    /// Some names really end in brackets.
    fn is_literally(&self, name: &str) -> bool {
        let rest = name.strip_prefix(&self.name).filter(|rest| rest.starts_with(['<', '[']));
        rest.and_then(|rest| rest.get(1..rest.len() - 1))
            .is_some_and(|inside| inside == self.arguments.join(","))
    }
}

/// An explicit implementation is also known by its last part.
fn short_name(name: &str) -> Option<&str> {
    name.rsplit_once('.').map(|it| it.1).filter(|_| !name.starts_with('.'))
}

fn split_outside_brackets(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<&str> {
    let mut depth = 0;
    let separates = |character| {
        depth += i32::from(matches!(character, '<' | '[' | '('))
            - i32::from(matches!(character, '>' | ']' | ')'));
        depth <= 0 && is_separator(character)
    };
    text.split(separates).collect()
}

/// Whether a pattern names a type, with or without its namespace, enclosing types and arity.
fn names_type(pattern: &str, full_name: &str) -> bool {
    let without_arity = |part: &'_ str| part.split('`').next().unwrap_or_default().to_owned();
    let plain = full_name.split('+').map(without_arity).collect::<Vec<_>>().join("+");
    [full_name, &plain, &plain.replace('+', ".")].iter().any(|name| {
        let tails = name.match_indices(['.', '+']).map(|(at, _)| &name[at + 1..]);
        tails.chain([*name]).any(|tail| glob(pattern, tail))
    })
}

/// `None` if they do not fit `owner`; `Some(None)` if they leave its parameters open.
fn type_arguments(types: &Types, owner: Token, written: &[String]) -> Option<Option<Vec<TypeId>>> {
    let params: Vec<_> =
        types.image(Types::MAIN).generic_params(owner).map(|param| param.name).collect();
    let are_params = written.len() == params.len()
        && written.iter().zip(&params).all(|(it, name)| glob(it, name));
    if written.is_empty() || are_params || written == ["*"] && !params.is_empty() {
        return Some(None);
    }
    (written.len() == params.len()).then_some(())?;
    written.iter().map(|name| type_named(types, name, 0)).collect::<Option<_>>().map(Some)
}

fn type_named(types: &Types, text: &str, depth: usize) -> Option<TypeId> {
    (depth < MAX_DEPTH).then_some(())?;
    if let Some(element) = text.strip_suffix("[]") {
        return Some(types.vector_of(type_named(types, element, depth + 1)?));
    }
    let primitives = (0..=0x1C).filter_map(Primitive::from_element_type);
    let il_keywords = primitives.map(|primitive| (primitive.il_keyword(), primitive.system_name()));
    if let Some((_, name)) =
        KEYWORDS.iter().copied().chain(il_keywords).find(|&(keyword, _)| keyword == text)
    {
        return Some(types.core_type("System", name));
    }
    let part = Part::parse(text);
    let arguments: Vec<_> =
        part.arguments.iter().map(|it| type_named(types, it, depth + 1)).collect::<Option<_>>()?;
    let simple_name = part.name.rsplit(['.', '+']).next()?;
    let def = [Types::MAIN, types.core_module()].into_iter().find_map(|module| {
        let image = types.image(module);
        let likely = image
            .tokens(Table::TypeDef)
            .filter(|&ty| image.type_def(ty).name.starts_with(simple_name));
        let fitting = likely.filter(|&ty| image.generic_params(ty).len() == arguments.len());
        fitting
            .map(|token| Def { module, token })
            .find(|&def| names_type(&part.name, &types.definition_name(def)))
    })?;
    Some(types.named(def, &arguments))
}

/// `*` stands for any text and `?` for any one character.
fn glob(pattern: &str, text: &str) -> bool {
    if has_wildcard(pattern) {
        wildmatch::WildMatch::new(pattern).matches(text)
    } else {
        pattern == text
    }
}

fn has_wildcard(pattern: &str) -> bool {
    pattern.contains(['*', '?'])
}
