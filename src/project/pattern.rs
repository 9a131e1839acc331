//! The patterns of `-m`: JitDisasm's `Class:Method(signature)`, and the ways people write it.

use rustc_hash::FxHashMap;

use super::spelling;
use crate::metadata::{Primitive, Table};
use crate::types::{Def, MethodId, ModuleId, TypeId, Types};

/// How deeply the type arguments in a pattern may nest.
pub(super) const MAX_DEPTH: usize = 16;

/// What C# and JitDisasm call the primitives, with each one's name in `System`.
pub(super) const KEYWORDS: &[(&str, &str)] = &[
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
    ("char", "Char"),
    ("string", "String"),
    ("object", "Object"),
    ("dynamic", "Object"),
    ("__Canon", "Object"),
    ("System.__Canon", "Object"),
];

/// A name with wildcards, and any type arguments after it.
#[derive(Debug, PartialEq)]
pub(super) struct Part {
    pub name: String,
    pub arguments: Vec<String>,
}

/// One reading of a pattern.
#[derive(Debug, PartialEq)]
pub(super) struct Pattern {
    class: Option<String>,
    method: Part,
    /// From the `(` on.
    signature: Option<String>,
}

/// Whose names a pattern is held against.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    Metadata,
    /// Those too that the methods have in C#.
    Source,
}

/// A list of patterns, indexed so that a long one costs little more for each method than a short.
pub(super) struct Patterns {
    /// Each with the number of the pattern that it is a reading of.
    readings: Vec<(usize, Pattern)>,
    spelling: Spelling,
    /// The readings that spell a method's name out.
    by_name: FxHashMap<String, Vec<usize>>,
    with_wildcards: Vec<usize>,
}

/// The patterns of a list. Since a name may have spaces in it, the whole list is one too.
pub(super) fn items(text: &str) -> Vec<&str> {
    let whole = text.trim().contains(char::is_whitespace).then_some(text.trim());
    let items = split_outside_brackets(text, char::is_whitespace).into_iter().chain(whole);
    items.filter(|item| !item.is_empty()).collect()
}

impl Patterns {
    pub fn new(items: &[&str], spelling: Spelling) -> Patterns {
        let mut readings = Vec::new();
        for (number, item) in items.iter().enumerate() {
            let mut own = Pattern::readings(item);
            // A class's name stands for its methods.
            if spelling == Spelling::Source && !item.contains([':', '(']) {
                own.extend(Pattern::readings(&format!("{item}:*")));
            }
            readings.extend(own.into_iter().map(|it| (number, it)));
        }
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        let mut with_wildcards = Vec::new();
        for (index, (_, reading)) in readings.iter().enumerate() {
            if has_wildcard(&reading.method.name) {
                with_wildcards.push(index);
            } else {
                by_name.entry(reading.method.name.clone()).or_default().push(index);
            }
        }
        Patterns { readings, spelling, by_name, with_wildcards }
    }

    /// The number of each pattern that matches a method, in order, with the instance that it names.
    pub fn select(&self, types: &Types, def: Def) -> Vec<(usize, MethodId)> {
        let name = types.image(def.module).name_of(def.token);
        let aliases = match self.spelling {
            Spelling::Metadata => Vec::new(),
            Spelling::Source => spelling::method_names(types, def),
        };
        let names =
            || [name].into_iter().chain(short_name(name)).chain(aliases.iter().map(|it| &**it));
        let before_brackets = name.match_indices(['<', '[']).map(|(at, _)| &name[..at]);
        let mut candidates = self.with_wildcards.clone();
        for spelling in names().chain(before_brackets) {
            candidates.extend(self.by_name.get(spelling).into_iter().flatten());
        }
        candidates.sort_unstable();
        let mut found = Vec::new();
        for (number, reading) in candidates.into_iter().map(|it| &self.readings[it]) {
            if reading.method.is_literally(name) || names().any(|it| glob(&reading.method.name, it))
            {
                found.extend(reading.instance(types, def, self.spelling).map(|it| (*number, it)));
            }
        }
        found
    }
}

impl Pattern {
    /// Every reading of a list of patterns: `A.B` may be a class and a method, or a method alone.
    pub fn parse(text: &str) -> Vec<Pattern> {
        items(text).into_iter().flat_map(Self::readings).collect()
    }

    fn readings(text: &str) -> Vec<Pattern> {
        let text = text
            .split_once('!')
            .filter(|(assembly, _)| !assembly.contains([':', '(', '[', '<']))
            .map_or(text, |it| it.1);
        let (head, signature) =
            text.find('(').map_or((text, None), |at| (&text[..at], Some(&text[at..])));
        let reading = |class: Option<&str>, method| Pattern {
            class: class.map(|class| class.replace('/', "+")),
            method: Part::parse(method),
            signature: signature.map(str::to_owned),
        };
        if let Some((class, method)) = head.split_once(':') {
            return vec![reading(Some(class), method.trim_start_matches(':'))];
        }
        let dots =
            head.match_indices('.').map(|(at, _)| reading(Some(&head[..at]), &head[at + 1..]));
        dots.take(64).chain([reading(None, head)]).collect()
    }

    /// For a method whose name matches: it at the pattern's type arguments, if the rest does too.
    fn instance(&self, types: &Types, def: Def, spelling: Spelling) -> Option<MethodId> {
        let image = types.image(def.module);
        let owner = Def { token: image.owner_of(def.token), ..def };
        let mut class_arguments = Vec::new();
        if let Some(written) = &self.class {
            let owner_name = types.definition_name(owner);
            if *written != owner_name {
                let class = Part::parse_type(written);
                let is_named = |name: &String| names_type(&class.name, name);
                // A method's name alone must not stand for its local functions, as a class's does.
                let depth = if self.method.name == "*" { 1 } else { 2 };
                let in_source =
                    || spelling::scope_names(types, def).iter().take(depth).any(is_named);
                (is_named(&owner_name) || spelling == Spelling::Source && in_source())
                    .then_some(())?;
                class_arguments = class.arguments;
            }
        }
        let is_literal = self.method.is_literally(image.name_of(def.token));
        let method_arguments = if is_literal { &[][..] } else { &self.method.arguments };
        let open = types.open_method(def);
        let of_class = type_arguments(types, owner, &class_arguments)?;
        let chosen = match (of_class, type_arguments(types, def, method_arguments)?) {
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
        let accepts = |method| self.accepts_signature(types, method, spelling);
        (accepts(open) || accepts(chosen)).then_some(chosen)
    }

    /// The result and `:this` may be left out.
    fn accepts_signature(&self, types: &Types, method: MethodId, spelling: Spelling) -> bool {
        let Some(written) = &self.signature else { return true };
        let full_name = types.method_name(method);
        let actual = full_name.find('(').map_or("", |at| &full_name[at..]).replace(' ', "");
        let wanted = written.replace(' ', "");
        glob(&wanted, &actual)
            || wanted.ends_with(')') && glob(&format!("{wanted}:*"), &actual)
            || spelling == Spelling::Source && spelling::fits_parameters(types, method, written)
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

    /// A type may have arguments at each level, as in `Outer<int>.Inner<string>`.
    pub fn parse_type(text: &str) -> Part {
        let mut whole = Part { name: String::new(), arguments: Vec::new() };
        let mut rest = text;
        for level in split_outside_brackets(text, |it| matches!(it, '.' | '+')) {
            let part = Part::parse(level);
            whole.name += &part.name;
            whole.arguments.extend(part.arguments);
            let mut after = rest[level.len()..].chars();
            whole.name.extend(after.next());
            rest = after.as_str();
        }
        whole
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

pub(super) fn split_outside_brackets(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<&str> {
    let mut depth = 0;
    let separates = |character| {
        depth += i32::from(matches!(character, '<' | '[' | '('))
            - i32::from(matches!(character, '>' | ']' | ')'));
        depth <= 0 && is_separator(character)
    };
    text.split(separates).collect()
}

/// Whether a pattern names a type, with or without its namespace, enclosing types and arity.
pub(super) fn names_type(pattern: &str, full_name: &str) -> bool {
    let without_arity = |part: &'_ str| part.split('`').next().unwrap_or_default().to_owned();
    let plain = full_name.split('+').map(without_arity).collect::<Vec<_>>().join("+");
    [full_name, &plain, &plain.replace('+', ".")].iter().any(|name| {
        let tails = name.match_indices(['.', '+']).map(|(at, _)| &name[at + 1..]);
        tails.chain([*name]).any(|tail| glob(pattern, tail))
    })
}

/// `None` if they do not fit `owner`; `Some(None)` if they leave its parameters open.
fn type_arguments(types: &Types, owner: Def, written: &[String]) -> Option<Option<Vec<TypeId>>> {
    let params: Vec<_> =
        types.image(owner.module).generic_params(owner.token).map(|param| param.name).collect();
    let are_params = written.len() == params.len()
        && written.iter().zip(&params).all(|(it, name)| glob(it, name));
    if written.is_empty() || are_params || written == ["*"] && !params.is_empty() {
        return Some(None);
    }
    (written.len() == params.len()).then_some(())?;
    written
        .iter()
        .map(|name| type_named(types, owner.module, name, 0))
        .collect::<Option<_>>()
        .map(Some)
}

/// `home` is the module of the method that the type is an argument of.
fn type_named(types: &Types, home: ModuleId, text: &str, depth: usize) -> Option<TypeId> {
    (depth < MAX_DEPTH).then_some(())?;
    if let Some(element) = text.strip_suffix("[]") {
        return Some(types.vector_of(type_named(types, home, element, depth + 1)?));
    }
    let primitives = (0..=0x1C).filter_map(Primitive::from_element_type);
    let il_keywords = primitives.map(|primitive| (primitive.il_keyword(), primitive.system_name()));
    if let Some((_, name)) =
        KEYWORDS.iter().copied().chain(il_keywords).find(|&(keyword, _)| keyword == text)
    {
        return Some(types.core_type("System", name));
    }
    let part = Part::parse_type(text);
    let arguments: Vec<_> = part
        .arguments
        .iter()
        .map(|it| type_named(types, home, it, depth + 1))
        .collect::<Option<_>>()?;
    let simple_name = part.name.rsplit(['.', '+']).next()?;
    let likeliest = [home, Types::MAIN, types.core_module()];
    let def = likeliest.into_iter().chain(types.loaded_modules()).find_map(|module| {
        let image = types.image(module);
        let likely = image
            .tokens(Table::TypeDef)
            .filter(|&ty| image.type_def(ty).name.contains(simple_name));
        let fitting = likely.filter(|&ty| image.generic_params(ty).len() == arguments.len());
        fitting.map(|token| Def { module, token }).find(|&def| {
            let names = [types.definition_name(def), spelling::class_name(types, def)];
            names.iter().any(|it| names_type(&part.name, it))
        })
    })?;
    Some(types.named(def, &arguments))
}

/// `*` stands for any text and `?` for any one character.
pub(super) fn glob(pattern: &str, text: &str) -> bool {
    if has_wildcard(pattern) {
        wildmatch::WildMatch::new(pattern).matches(text)
    } else {
        pattern == text
    }
}

fn has_wildcard(pattern: &str) -> bool {
    pattern.contains(['*', '?'])
}
