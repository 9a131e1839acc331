//! Answers the assembler's questions about the world, loading assemblies only if it asks.

use std::cell::{OnceCell, RefCell};
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::assemblies::Assemblies;
use super::files;
use crate::diagnostic::Diagnostic;
use crate::ilasm::{ExternalType, Host};
use crate::types::{Def, Types};

pub(super) struct AssemblerHost<'a> {
    assemblies: &'a Arc<Assemblies>,
    builtin: OnceCell<Types>,
    installed: OnceCell<Option<Types>>,
    /// About the encoding of includes.
    pub warnings: RefCell<Vec<Diagnostic>>,
}

impl<'a> AssemblerHost<'a> {
    pub fn new(assemblies: &'a Arc<Assemblies>) -> Self {
        let (builtin, installed, warnings) = Default::default();
        Self { assemblies, builtin, installed, warnings }
    }

    /// Asks about a type among the references and the built-in core library and, if that gives no
    /// answer, in the installed framework.
    fn ask<T>(
        &self,
        assembly: Option<&str>,
        path: &[&str],
        question: impl Fn(&Types, Def) -> Option<T>,
    ) -> Option<T> {
        let answer = |types: &Types| {
            let (namespace, name) = path[0].rsplit_once('.').unwrap_or(("", path[0]));
            let outermost = types.find_type(Types::MAIN, assembly, namespace, name)?;
            let nested = |outer, name: &&str| types.find_nested_type(outer, "", name);
            question(types, path[1..].iter().try_fold(outermost, nested)?)
        };
        let may_be_in_framework =
            path[0].starts_with("System.") || path[0].starts_with("Microsoft.");
        let installed =
            || self.installed.get_or_init(|| self.assemblies.types_with_framework(None)).as_ref();
        answer(self.builtin.get_or_init(|| self.assemblies.types_with_builtin_core(None)))
            .or_else(|| may_be_in_framework.then(installed).flatten().and_then(answer))
    }
}

impl Host for AssemblerHost<'_> {
    fn read_include(&self, path: &Path) -> io::Result<String> {
        let (text, warning) = files::decode_saved(path, &files::read_regular(path)?);
        if files::is_binary(&text) {
            return Err(io::Error::other(format!("it is {}", files::NOT_TEXT)));
        }
        self.warnings.borrow_mut().extend(warning);
        Ok(text)
    }

    fn find_type(&self, assembly: Option<&str>, path: &[&str]) -> Option<ExternalType> {
        self.ask(assembly, path, |types, def| {
            let is_base_of_values =
                |ty| types.is_system(ty, "ValueType") || types.is_system(ty, "Enum");
            let (ty, is_elsewhere) = (types.named(def, &[]), def.module != types.core_module());
            Some(ExternalType {
                assembly: is_elsewhere.then(|| types.image(def.module).assembly_name().to_owned()),
                is_value_type: !is_base_of_values(ty)
                    && types.parent(ty).is_some_and(is_base_of_values),
            })
        })
    }

    fn is_instance_method(&self, path: &[&str], name: &str, parameters: usize) -> bool {
        let answer = self.ask(None, path, |types, def| {
            let signatures = types
                .methods_named(types.named(def, &[]), name)
                .map(|method| types.signature(method));
            signatures
                .filter(|it| it.params.len() == parameters)
                .map(|it| it.has_this)
                .reduce(|a, b| a && b)
        });
        answer == Some(true)
    }
}
