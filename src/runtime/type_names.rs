//! Types by the names that reflection uses, such as ``Shop.Cart`1+Line[[!0]][], Shop``.

use crate::types::{Context, TypeId, TypeKind, Types};

/// Deeper type arguments are refused, so that no name can exhaust the stack.
const MAX_DEPTH: usize = 32;

/// `!0` and `!!0` stand for the context's type arguments.
pub(super) fn resolve(types: &Types, name: &str, context: Context) -> Option<TypeId> {
    Resolver { types, context }.qualified(name, 0)
}

struct Resolver<'a> {
    types: &'a Types,
    context: Context<'a>,
}

impl Resolver<'_> {
    /// A name, perhaps followed by an assembly and its version.
    fn qualified(&self, text: &str, depth: usize) -> Option<TypeId> {
        let parts = split_at_commas(text);
        let name = parts[0];
        let assembly = parts.get(1).copied();
        let (base, mut rest) = name.split_at(name.find(['[', '*', '&']).unwrap_or(name.len()));
        let mut ty = self.plain(base, assembly).filter(|_| depth < MAX_DEPTH)?;
        for _ in 0..MAX_DEPTH {
            let Some(first) = rest.chars().next() else { return Some(ty) };
            let length = if first == '[' { closing_bracket(rest)? + 1 } else { first.len_utf8() };
            ty = match first {
                '*' => self.types.intern(TypeKind::Pointer(ty)),
                '&' => self.types.byref_to(ty),
                '[' => self.bracketed(ty, &rest[1..length - 1], depth)?,
                _ => return None,
            };
            rest = &rest[length..];
        }
        None
    }

    fn plain(&self, name: &str, assembly: Option<&str>) -> Option<TypeId> {
        let types = self.types;
        if let Some(index) = name.strip_prefix("!!") {
            return self.context.method_arguments.get(index.parse::<usize>().ok()?).copied();
        }
        if let Some(index) = name.strip_prefix('!') {
            return self.context.type_arguments.get(index.parse::<usize>().ok()?).copied();
        }
        let mut path = name.split('+');
        let outermost = path.next()?;
        let (namespace, outermost) = outermost.rsplit_once('.').unwrap_or(("", outermost));
        let outermost = types.find_type(self.context.module, assembly, namespace, outermost)?;
        let def =
            path.try_fold(outermost, |outer, name| types.find_nested_type(outer, "", name))?;
        Some(types.named(def, &[]))
    }

    /// An array of the type, or an instance of it, by what stands between the brackets.
    fn bracketed(&self, ty: TypeId, inside: &str, depth: usize) -> Option<TypeId> {
        let types = self.types;
        let parts = split_at_commas(inside);
        if inside.is_empty() {
            return Some(types.vector_of(ty));
        }
        if inside == "*" || parts.iter().all(|part| part.is_empty()) {
            let rank = u32::try_from(parts.len()).ok().filter(|&rank| rank <= 32)?;
            return Some(types.intern(TypeKind::Array { element: ty, rank }));
        }
        let mut arguments = Vec::new();
        for part in parts {
            let unwrapped = part.strip_prefix('[').and_then(|part| part.strip_suffix(']'));
            arguments.push(self.qualified(unwrapped.unwrap_or(part), depth + 1)?);
        }
        let def = types.def(ty)?;
        let arity = types.image(def.module).generic_params(def.token).len();
        (arity == arguments.len()).then(|| types.named(def, &arguments))
    }
}

/// Follows how deep in brackets a text is, one character after another.
fn track(depth: &mut isize, character: char) -> isize {
    *depth += isize::from(character == '[') - isize::from(character == ']');
    *depth
}

/// Only at those outside brackets. There is always one part.
fn split_at_commas(text: &str) -> Vec<&str> {
    let mut depth = 0;
    text.split(|character| track(&mut depth, character) == 0 && character == ',')
        .map(str::trim)
        .collect()
}

/// Of the bracket that the text begins with.
fn closing_bracket(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.find(|character| track(&mut depth, character) == 0)
}
