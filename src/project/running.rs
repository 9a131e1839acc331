//! What running a project needs from it, and the IR that the interpreter would run.

use std::error::Error;
use std::path::{MAIN_SEPARATOR, Path};
use std::rc::Rc;

use super::{Core, Input, LoadFailure, LoadOptions, Project, files, guarded};
use crate::diagnostic::{Diagnostic, Location};
use crate::il::Body;
use crate::ilasm::MethodSource;
use crate::listing::{Listing, MethodKey, Opt};
use crate::runtime::{Compiler, Engine, Runtime, Sources, Start, StartError};
use crate::target::{CompiledMethod, System};
use crate::types::{MethodId, Types};
use crate::{interp, jit};

/// How many of a pattern's matches are named when it has too many.
const MAX_CANDIDATES: usize = 10;

impl Project {
    /// Opens an input over the built-in core library, the only one that programs run on.
    pub(crate) fn load_to_run(
        input: &Input,
        options: &LoadOptions,
    ) -> Result<Project, LoadFailure> {
        Project::load(input, &LoadOptions { core: Some(Core::Builtin), ..options.clone() })
    }

    /// The one method that a pattern matches or, without a pattern, the entry point.
    pub(crate) fn method_to_start(
        &self,
        pattern: Option<&str>,
    ) -> Result<(MethodId, Start), Diagnostic> {
        if self.is_listing() {
            return Err(Diagnostic::error("a listing has no IL, so there is nothing to run"));
        }
        let Some(pattern) = pattern else {
            let advice =
                "there is no entry point: mark a method with .entrypoint, or choose one with -m";
            let token = self.opened.image.entry_point().ok_or_else(|| Diagnostic::error(advice))?;
            return Ok((self.method_id(self.key_of(token)), Start::Program));
        };
        let exact = self.keys().find(|&key| **self.name(key) == *pattern);
        match exact.map_or_else(|| self.find(pattern), |key| vec![key])[..] {
            [] => Err(self.no_match(pattern)),
            [key] => Ok((self.method_id(key), Start::Method)),
            ref several => {
                let count = several.len();
                let mut fault =
                    Diagnostic::error(format!("`{pattern}` matches {count} methods; choose one"));
                fault.notes.extend(
                    several.iter().take(MAX_CANDIDATES).map(|&key| self.name(key).to_string()),
                );
                Err(fault)
            }
        }
    }

    /// The engine that runs the built-in compiler's code, if this host has one.
    pub(crate) fn native_engine(
        system: System,
        opt: Opt,
        verify: bool,
    ) -> Result<Rc<dyn Engine>, StartError> {
        crate::runtime::native_engine(BuiltinCompiler::new(jit::Request {
            system,
            opt,
            verify,
            ..jit::Request::default()
        }))
    }

    /// `heap_limit` is in megabytes.
    ///
    /// # Safety
    /// As for [`Runtime::new`]: the user has asked by name for this program to be run.
    #[allow(unsafe_code)]
    pub(crate) unsafe fn runtime<'a>(
        &'a self,
        engine: Rc<dyn Engine + 'a>,
        heap_limit: usize,
    ) -> Result<Runtime<'a>, StartError> {
        // SAFETY: the caller's promise.
        unsafe { Runtime::new(&self.types, engine, self, heap_limit) }
    }

    /// Adds the interpreter's IR to this method's listing. It is left out unless asked for.
    pub(crate) fn add_ir(&self, key: MethodKey, listing: &mut Listing) {
        if self.is_listing() {
            return;
        }
        let lower = || {
            let analysed = self.analyze(key);
            Some(interp::ir_lines(analysed.types, analysed.outcome.ok()?))
        };
        listing.ir = guarded(lower).ok().flatten().unwrap_or_default();
    }
}

/// The built-in compiler, asked in the same way for every method.
pub(crate) struct BuiltinCompiler {
    request: jit::Request<'static>,
    candidates: jit::Candidates,
}

impl BuiltinCompiler {
    pub fn new(request: jit::Request<'static>) -> BuiltinCompiler {
        BuiltinCompiler { request, candidates: jit::Candidates::default() }
    }
}

impl Compiler for BuiltinCompiler {
    fn system(&self) -> System {
        self.request.system
    }

    fn compile(&self, types: &Types, body: &Body) -> Result<CompiledMethod, Box<dyn Error>> {
        Ok(guarded(|| jit::compile(types, &self.candidates, body, &self.request))??)
    }
}

impl Sources for Project {
    fn location(&self, method: MethodId, il_offset: u32) -> Option<Location> {
        self.source_location(method, il_offset)
    }

    fn text_error(&self, method: MethodId) -> Option<&Diagnostic> {
        self.source_of(method).and_then(MethodSource::first_error)
    }

    fn command_for_dotnet(&self) -> Option<String> {
        let input = &self.opened.name;
        if self.opened.is_built() {
            let option = if files::has_extension(input, &["cs"]) { "" } else { "--project " };
            let is_runnable = self.opened.focus.is_none()
                && self.opened.image.entry_point().is_some()
                && files::has_extension(input, &["cs", "csproj", "fsproj", "vbproj"]);
            return is_runnable
                .then(|| format!("dotnet run -c Release {option}{}", shell_word(input)));
        }
        let references = self.opened.assemblies.files();
        // `dotnet` wants an entry point, and looks for references only beside the program.
        let folder = |file: &Path| Some(std::path::absolute(file).ok()?.parent()?.to_owned());
        let is_together = references.iter().all(|file| folder(file) == folder(input));
        if self.opened.image.entry_point().is_none() || !input.is_file() || !is_together {
            return None;
        }
        if self.built_image().is_none() {
            let has_configuration = input.with_extension("runtimeconfig.json").is_file();
            return has_configuration.then(|| format!("dotnet {}", shell_word(input)));
        }
        let output = shell_word(&input.with_extension("dll"));
        let mut command = format!("jitview assemble {} -o {output}", shell_word(input));
        for reference in &references {
            command += &format!(" -r {}", shell_word(reference));
        }
        Some(format!("{command} && dotnet {output}"))
    }
}

/// A path as one word of a shell's command, and not an option.
pub(super) fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = if text.starts_with('-') { format!("./{text}") } else { text.into_owned() };
    let is_plain = |c: char| c.is_alphanumeric() || "._-/:".contains(c) || c == MAIN_SEPARATOR;
    if text.chars().all(is_plain) { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
