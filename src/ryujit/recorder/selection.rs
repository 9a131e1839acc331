//! Which methods are listed: from the user's patterns to the JIT's own filter.

use std::collections::BTreeSet;
use std::fs;

use wildmatch::WildMatch;

use super::program::{Program, read_assembly};
use crate::metadata::{Image, Table};
use crate::ryujit::plan::Awaited;

/// A dynamic method that is given an owner goes by that class, as compiled regular expressions do.
const DYNAMIC: [&str; 2] = ["*dynamicClass*:*", "*.CompiledRegexRunner:*"];
/// The filter must fit in one message to the runtime.
const MAX_FILTER_LENGTH: usize = 30_000;

#[derive(Default)]
pub(super) struct Selection {
    has_own_assemblies: bool,
    /// A pattern for assemblies' names, and the JIT's patterns for methods within them.
    scoped: Vec<(String, Vec<String>)>,
    /// The JIT's patterns.
    unscoped: Vec<String>,
}

/// A selection as it applies to one program.
pub(super) struct Filter {
    /// For `DOTNET_JitDisasm`.
    pub text: String,
    /// If the text may let through more than was asked for, the assemblies that were.
    assemblies: Option<Vec<WildMatch>>,
}

impl Selection {
    pub fn of_patterns(patterns: &[String]) -> Selection {
        let mut selection = Selection::default();
        let mut words = patterns.iter().flat_map(|it| without_signatures(it)).peekable();
        selection.has_own_assemblies = words.peek().is_none();
        for word in words {
            match (word.as_str(), word.split_once('!')) {
                ("@user", _) => selection.has_own_assemblies = true,
                ("@dynamic", _) => selection.unscoped.extend(DYNAMIC.map(String::from)),
                (_, Some((assembly, rest))) => {
                    selection.scoped.push((assembly.into(), spellings(rest)));
                }
                (_, None) => selection.unscoped.extend(spellings(&word)),
            }
        }
        selection
    }

    pub fn of_methods(methods: &[Awaited]) -> Selection {
        let pattern = |it: &Awaited| format!("{}:{}", literal(&it.class), literal(&it.name));
        Selection { unscoped: methods.iter().map(pattern).collect(), ..Selection::default() }
    }

    /// Before .NET 10 the JIT's patterns cannot name an assembly, so its classes stand for it.
    pub fn filter(&self, program: &Program, knows_assemblies: bool) -> Filter {
        let mut scoped = self.scoped.clone();
        if self.has_own_assemblies {
            scoped.extend(program.own_assemblies().into_iter().map(|it| (it, vec!["*".into()])));
        }
        let mut patterns: BTreeSet<String> = self.unscoped.iter().cloned().collect();
        for (assembly, methods) in &scoped {
            if knows_assemblies {
                patterns.extend(methods.iter().map(|it| format!("{}!{it}", literal(assembly))));
            } else if *methods == ["*"] {
                patterns.extend(classes_of(program, assembly));
            } else {
                patterns.extend(methods.iter().cloned());
            }
        }
        let text = Vec::from_iter(patterns).join(" ");
        let assemblies = scoped.iter().map(|it| WildMatch::new_case_insensitive(&it.0));
        Filter {
            text: if text.len() > MAX_FILTER_LENGTH { "*".into() } else { text },
            assemblies: self.unscoped.is_empty().then(|| assemblies.collect()),
        }
    }
}

impl Filter {
    /// `None` is for a dynamic method.
    pub fn admits(&self, assembly: Option<&str>) -> bool {
        let Some(wanted) = &self.assemblies else { return true };
        assembly.is_some_and(|assembly| wanted.iter().any(|it| it.matches(assembly)))
    }
}

/// The words of a pattern. The JIT spells types in its own way, so every overload and every
/// instance is recorded.
fn without_signatures(pattern: &str) -> Vec<String> {
    let mut depth = 0;
    let mut is_in_signature = false;
    let mut kept = String::new();
    for character in pattern.chars() {
        depth += i32::from("([".contains(character));
        is_in_signature |= character == '(' && !kept.is_empty() && !kept.ends_with(' ');
        is_in_signature &= character != ' ' || depth > 0;
        if depth == 0 && !is_in_signature {
            kept.push(character);
        }
        depth -= i32::from(")]".contains(character));
    }
    kept.split_whitespace().map(String::from).collect()
}

/// The JIT wants a class with its namespace and its number of type parameters.
fn spellings(pattern: &str) -> Vec<String> {
    let in_class = |class: &str, method: &str| {
        let mut all = Vec::new();
        for outer in ["", "*.", "*+"] {
            all.extend(["", "`?"].map(|arity| format!("{outer}{class}{arity}:{method}")));
        }
        all
    };
    let pattern = pattern.replace("::", ":");
    if let Some((class, method)) = pattern.split_once(':') {
        return in_class(if class.is_empty() { "*" } else { class }, method);
    }
    let mut all = vec![pattern.clone()];
    if let Some(dot) = pattern.rfind("..").or(pattern.rfind('.')).filter(|&it| it > 0) {
        all.extend(in_class(&pattern[..dot], &pattern[dot + 1..]));
        all.push(format!("{pattern}:*"));
    }
    all
}

/// The JIT's patterns have no way to quote.
fn literal(name: &str) -> String {
    name.replace([' ', '(', ')', '[', ']', ':', '!', '"'], "?")
}

/// Everything, if no file is found for it.
fn classes_of(program: &Program, assembly: &str) -> Vec<String> {
    let wanted = WildMatch::new_case_insensitive(&format!("{assembly}.dll"));
    let files = program.folders().flat_map(fs::read_dir).flatten().flatten();
    let files = files.filter(|it| wanted.matches(&it.file_name().to_string_lossy()));
    let images: Vec<_> = files.filter_map(|it| read_assembly(&it.path())).collect();
    if images.is_empty() { vec!["*".into()] } else { images.iter().flat_map(classes_in).collect() }
}

fn classes_in(image: &Image) -> BTreeSet<String> {
    let mut patterns = BTreeSet::new();
    for class in image.tokens(Table::TypeDef).filter(|&it| image.enclosing_type(it).is_none()) {
        let row = image.type_def(class);
        let (namespace, name) = (literal(row.namespace), literal(row.name));
        // Compilers put a few attributes in the framework's namespaces, which have much else in them.
        let is_shared = ["System", "Microsoft"].iter().any(|it| namespace.starts_with(it));
        if namespace.is_empty() || is_shared {
            let dot = if namespace.is_empty() { "" } else { "." };
            patterns.extend(["", "+*"].map(|nested| format!("{namespace}{dot}{name}{nested}:*")));
        } else {
            patterns.insert(format!("{namespace}.*:*"));
        }
    }
    patterns
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As the JIT matches a method, by `Class:Method` or by its name alone.
    fn lists(pattern: &str, method: &str) -> bool {
        let name = method.split_once(':').unwrap().1;
        let matches =
            |it: &String| WildMatch::new(it).matches(if it.contains(':') { method } else { name });
        Selection::of_patterns(&[pattern.into()]).unscoped.iter().any(matches)
    }

    #[test]
    fn a_method_may_be_named_as_for_any_other_command() {
        let add = "System.Collections.Generic.List`1:Add";
        for pattern in [
            "Add",
            "List:Add",
            "List.Add",
            "List::A*",
            "System.Collections.*",
            "List`1[int]:Add(int, long):this",
            "Other Add",
            "*",
        ] {
            assert!(lists(pattern, add), "{pattern}");
        }
        for pattern in ["AddRange", "SortedList:Add", "ist:Add", "System.Text.*", "@dynamic"] {
            assert!(!lists(pattern, add), "{pattern}");
        }
        assert!(lists("Inner..ctor", "Outer+Inner:.ctor"));
        assert!(lists("@dynamic", "(dynamicClass):lambda_method1"));
    }
}
