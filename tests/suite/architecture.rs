//! The order of the modules: each uses only those beneath it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{files_under, in_checkout};

/// From the ground up.
const ORDER: &[&str] = &[
    "printable",
    "diagnostic",
    "signals",
    "scratch",
    "dotnet",
    "metadata",
    "types",
    "il",
    "ilasm",
    "target",
    "asm",
    "listing",
    "jit",
    "stubs",
    "runtime",
    "interp",
    "ryujit",
    "explain",
    "project",
    "debug",
    "view",
    "tui",
    "cli",
];

/// What a module must not use, though it is beneath it.
const UNKNOWN_TO: &[(&str, &[&str])] = &[
    ("asm", &["metadata", "types", "il", "ilasm"]),
    ("ryujit", &["jit", "stubs", "runtime", "interp"]),
    ("explain", &["jit", "stubs", "runtime", "interp", "ryujit"]),
    ("view", &["jit", "runtime", "interp"]),
    ("tui", &["jit", "runtime", "interp"]),
];

/// The crate's roots, and what only fuzzers build.
const OUTSIDE: &[&str] = &["lib", "main", "fuzzing"];

#[test]
fn a_module_uses_only_those_beneath_it() {
    let root = in_checkout("src");
    let files = files_under(&root, "rs");
    let sources: Vec<_> =
        files.iter().map(|it| Source::of(&fs::read_to_string(it).unwrap())).collect();
    let mut test_only = Vec::new();
    for (file, source) in files.iter().zip(&sources) {
        test_only.extend(source.test_modules.iter().map(|name| module_path(file).join(name)));
    }

    let rank = |name: &str| ORDER.iter().position(|it| *it == name);
    let mut complaints = Vec::new();
    let mut use_count = 0;
    for (file, source) in files.iter().zip(&sources) {
        let path = module_path(file);
        let relative = path.strip_prefix(&root).unwrap();
        let module = relative.iter().next().unwrap().to_str().unwrap();
        if OUTSIDE.contains(&module) || test_only.iter().any(|it| path.starts_with(it)) {
            continue;
        }
        let own_rank = rank(module).unwrap_or_else(|| panic!("`{module}` has no place in ORDER"));
        for used in modules_used(&source.code, relative.iter().count()) {
            use_count += 1;
            let is_barred = UNKNOWN_TO.iter().any(|(it, all)| *it == module && all.contains(&used));
            // What is no module is an export of the root, which would hide where it is from.
            if is_barred || rank(used).is_none_or(|it| it > own_rank) {
                complaints.push(format!("{} uses crate::{used}", file.display()));
            }
        }
    }
    assert!(use_count > 500, "only {use_count} paths were read");
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn paths_are_read_in_every_form_and_test_code_is_left_out() {
    let source = Source::of(
        "use crate::{a, b::{c, d},\n    e::F};\n// crate::no\n#[cfg(test)]\nmod checks;\n\
        #[cfg(test)]\nmod tests {\n    use crate::no;\n}\nfn f() { super::super::g::h(super::no) }\n",
    );
    assert_eq!(modules_used(&source.code, 2), ["a", "b", "e", "g"]);
    assert_eq!(source.test_modules, ["checks"]);
}

/// A file without its comments and its test-only items.
struct Source {
    code: String,
    /// Those that are in files of their own.
    test_modules: Vec<String>,
}

impl Source {
    /// It relies on rustfmt: an item ends at the indent at which it began.
    fn of(text: &str) -> Source {
        let indent = |line: &str| line.len() - line.trim_start().len();
        let mut source = Source { code: String::new(), test_modules: Vec::new() };
        let mut lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        while let Some(line) = lines.next() {
            if !["#[cfg(test)]", "#[cfg(all(test,"].iter().any(|it| line.trim().starts_with(it)) {
                source.code.extend([line, "\n"]);
                continue;
            }
            let last = lines.find(|it| indent(it) == indent(line) && it.ends_with([';', '}', ',']));
            let name = last.and_then(|it| it.split_once("mod ")?.1.strip_suffix(';'));
            source.test_modules.extend(name.map(String::from));
        }
        source
    }
}

fn module_path(file: &Path) -> PathBuf {
    if file.ends_with("mod.rs") { file.parent().unwrap().into() } else { file.with_extension("") }
}

/// The first name of each path from the crate's root, in a module that is `depth` below that.
fn modules_used(code: &str, depth: usize) -> Vec<&str> {
    let mut used = Vec::new();
    for root in ["crate::".to_owned(), "super::".repeat(depth)] {
        for (start, _) in code.match_indices(&root) {
            let path = &code[start + root.len()..];
            if !path.starts_with('{') {
                used.push(first_name(path));
                continue;
            }
            let mut nesting = 0;
            for (index, character) in path.char_indices() {
                nesting += i32::from(character == '{') - i32::from(character == '}');
                match (nesting, character) {
                    (0, _) => break,
                    (1, '{' | ',') => used.push(first_name(&path[index + 1..])),
                    _ => {}
                }
            }
        }
    }
    used.retain(|name| !name.is_empty());
    used
}

fn first_name(path: &str) -> &str {
    path.trim_start().split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap()
}
