//! Finds the types and methods that a recording names.

use std::sync::Arc;

use super::format::{Method, Process};
use crate::metadata::{Table, Token};
use crate::ryujit::parse::without_arguments;
use crate::types::{Def, MethodId, ModuleId, TypeId, TypeKind, Types};

/// Deeper than any type that a runtime loads.
const MAX_DEPTH: u32 = 64;

pub(crate) struct Names<'a> {
    types: &'a Types,
    process: &'a Process,
}

impl<'a> Names<'a> {
    pub fn new(types: &'a Types, process: &'a Process) -> Self {
        Names { types, process }
    }

    fn module(&self, assembly: &str) -> Option<ModuleId> {
        let global = self.types.find_type(Types::MAIN, Some(assembly), "", "<Module>")?;
        (self.types.image(global.module).assembly_name() == assembly).then_some(global.module)
    }

    /// At the instance that was compiled, which has `__Canon` for each class.
    pub fn method(&self, index: u32) -> Option<MethodId> {
        let definition = self.process.methods[index as usize].definition.as_ref()?;
        let module = self.module(&definition.assembly)?;
        let image = self.types.image(module);
        let token = Token(definition.token);
        if token.table() != Some(Table::MethodDef) || !image.has_row(token) {
            return None;
        }
        let arguments = |names: &[String], owner| {
            let all: Vec<_> = names.iter().map(|it| self.class(it)).collect::<Option<_>>()?;
            (all.len() == image.generic_params(owner).len()).then_some(all)
        };
        let of_class = arguments(&definition.class_arguments, image.owner_of(token))?;
        let of_method = arguments(&definition.method_arguments, token)?;
        Some(self.types.instance(Def { module, token }, &of_class, &of_method))
    }

    /// `Class:Name`
    pub fn method_title(&self, index: u32) -> Arc<str> {
        let Method { class, name, .. } = &self.process.methods[index as usize];
        format!("{}:{name}", without_arguments(class)).into()
    }

    /// As listings spell it, if it can be found.
    pub fn class_title(&self, name: &str) -> Arc<str> {
        self.class(name).map_or_else(|| name.into(), |it| self.types.name(it).clone())
    }

    /// From reflection's spelling, which does not say which assembly has it.
    pub fn class(&self, name: &str) -> Option<TypeId> {
        let mut rest = name;
        self.read_type(&mut rest, 0).filter(|_| rest.is_empty())
    }

    fn read_type(&self, rest: &mut &str, depth: u32) -> Option<TypeId> {
        let types = self.types;
        let def = self.definition(&read_path(rest)).filter(|_| depth < MAX_DEPTH)?;
        let mut arguments = Vec::new();
        for index in 0..types.image(def.module).generic_params(def.token).len() {
            *rest = rest.strip_prefix(if index == 0 { '[' } else { ',' })?;
            arguments.push(self.read_type(rest, depth + 1)?);
        }
        if !arguments.is_empty() {
            *rest = rest.strip_prefix(']')?;
        }
        let mut ty = types.named(def, &arguments);
        loop {
            if let Some(after) = rest.strip_prefix('*') {
                *rest = after;
                ty = types.intern(TypeKind::Pointer(ty));
            } else if let Some((bounds, after)) =
                rest.strip_prefix('[').and_then(|it| it.split_once(']'))
            {
                *rest = after;
                let rank = bounds.split(',').count() as u32;
                ty = match bounds {
                    "" => types.vector_of(ty),
                    _ => types.intern(TypeKind::Array { element: ty, rank }),
                };
            } else {
                return Some(ty);
            }
        }
    }

    /// `None` if two assemblies define it.
    fn definition(&self, path: &[String]) -> Option<Def> {
        let types = self.types;
        let split = |name| str::rsplit_once(name, '.').unwrap_or(("", name));
        let (namespace, name) = split(path.first()?);
        let find = |assembly: Option<&str>| {
            let outer = types.find_type(Types::MAIN, assembly, namespace, name)?;
            path[1..].iter().try_fold(outer, |outer, name| {
                let dotted = || types.find_nested_type(outer, split(name).0, split(name).1);
                types.find_nested_type(outer, "", name).or_else(dotted)
            })
        };
        let definitions = self.process.methods.iter().flat_map(|it| &it.definition);
        let mut assemblies: Vec<_> = self.process.assemblies.iter().map(|it| &*it.name).collect();
        if assemblies.is_empty() {
            assemblies.extend(definitions.map(|it| &*it.assembly));
        }
        let mut found = assemblies.into_iter().map(Some).chain([None]).filter_map(find);
        let first = found.next()?;
        found.all(|it| it == first).then_some(first)
    }
}

/// The names of a type and of those that enclose it, outermost first.
fn read_path(rest: &mut &str) -> Vec<String> {
    let mut path = Vec::new();
    let mut name = String::new();
    let mut characters = rest.chars();
    loop {
        *rest = characters.as_str();
        match characters.next() {
            None | Some('[' | ']' | ',' | '*') => break,
            Some('+') => path.push(std::mem::take(&mut name)),
            Some('\\') => name.extend(characters.next()),
            Some(other) => name.push(other),
        }
    }
    path.push(name);
    path
}
