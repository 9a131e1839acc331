//! An opened input: its methods, their listings and its faults. The CLI and the TUI use only this.

#[cfg(test)]
mod against_dotnet;
mod assemblies;
mod build;
mod comments;
mod comparing;
mod compile;
mod csharp;
mod directives;
mod excerpts;
mod faults;
pub(crate) mod files;
mod guard;
mod host;
mod instances;
mod listings;
mod members;
mod messages;
mod methods;
mod notices;
mod open;
mod options;
mod outline;
mod pattern;
mod places;
mod real;
mod recorded;
mod related;
mod roslyn;
mod running;
mod source;
mod spelling;
mod stubs;
mod symbols;
#[cfg(test)]
pub(crate) mod tests;
mod tool;
mod trial;
mod unresolved;
mod versions;

use std::cell::{Cell, OnceCell};
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(crate) use build::{BuildOptions, may_join_build};
pub(crate) use comments::{SourceComment, Unread};
pub(crate) use comparing::SourceExcerpt;
pub(crate) use compile::CompileOutcome;
pub(crate) use guard::{guarded, quieten_guarded_panics};
pub(crate) use notices::Notices;
pub(crate) use open::Opened;
pub use options::{Core, Input, LoadFailure, LoadOptions, MethodSummary, ViewOptions};
pub(crate) use places::{Extent, Place};
pub(crate) use related::Relation;
#[cfg(test)]
pub(crate) use running::BuiltinCompiler;
pub(crate) use versions::{TierChoice, Versions};

use self::open::InputKind;
use crate::diagnostic::{Diagnostic, Location};
use crate::jit;
use crate::listing::MethodKey;
use crate::metadata::Image;
use crate::types::{MethodId, ModuleId, Types};

/// Hears what a build is doing, in a few words.
pub(crate) type Progress<'a> = &'a dyn Fn(&str);

/// IL text, C#, an assembly, or a project or solution, opened for looking at. Nothing here runs the
/// input's code, but a project is built, which runs its build logic as `dotnet build` does.
///
/// References are loaded when a method first needs them. A project stays on the thread that made it.
pub struct Project {
    opened: Arc<Opened>,
    /// A [`MethodKey`] is the number of a method here.
    types: Types,
    /// Those of the input's image and of its companions.
    own_modules: Vec<ModuleId>,
    /// The same input over the installed framework, for IL text that needs it.
    second_core: OnceCell<Option<Types>>,
    /// What the inliner knows of the methods of `types`, and of those of the second core.
    candidates: [jit::Candidates; 2],
    real_jit: real::RealJit,
    /// Of each generic method, those that the input uses.
    instances: OnceCell<FxHashMap<MethodKey, Vec<MethodKey>>>,
    trials: trial::Trials,
    processes: recorded::Processes,
    /// How many warnings have asked for the name that was meant.
    spelling_hints: Cell<usize>,
}

impl Project {
    /// Opens an input. A fault inside a method's body is no failure: see [`Project::diagnostics`].
    pub fn load(input: &Input, options: &LoadOptions) -> Result<Project, LoadFailure> {
        Opened::open(input, options, &|_| ()).map(Project::over)
    }

    /// Any number of projects, on any threads, may stand on one opened input.
    pub(crate) fn over(opened: Arc<Opened>) -> Project {
        let default_core = if opened.symbols().is_none() { Core::Builtin } else { Core::Installed };
        let main = || Some(opened.image.clone());
        let installed = (opened.core.unwrap_or(default_core) == Core::Installed)
            .then(|| opened.assemblies.types_with_framework(main()));
        let types = installed
            .flatten()
            .unwrap_or_else(|| opened.assemblies.types_with_builtin_core(main()));
        Project::with_types(opened, types)
    }

    fn with_types(opened: Arc<Opened>, types: Types) -> Project {
        let companions = opened.companions.iter().map(|it| types.include(it.image.clone()));
        Project {
            own_modules: [Types::MAIN].into_iter().chain(companions).collect(),
            opened,
            types,
            second_core: OnceCell::new(),
            candidates: Default::default(),
            real_jit: real::RealJit::default(),
            trials: trial::Trials::default(),
            processes: recorded::Processes::default(),
            instances: OnceCell::new(),
            spelling_hints: Cell::new(0),
        }
    }

    /// The input's, without its folder.
    pub(crate) fn file_name(&self) -> String {
        self.opened.name.file_name().unwrap_or_default().display().to_string()
    }

    /// Every file read so far that a build or an editor might change, and a project's folders.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        // What a build wrote changes only by building again.
        if self.opened.is_built() {
            return self.opened.files.clone();
        }
        let pdb = self.opened.symbols().and_then(|symbols| symbols.file());
        self.opened.files.iter().cloned().chain(pdb).chain(self.opened.assemblies.files()).collect()
    }

    /// What is compiled or run for a key: the method, or if it is an open generic its default instance.
    pub(crate) fn method_id(&self, key: MethodKey) -> MethodId {
        let method = MethodId(key.0);
        let declared = self.types.method(method);
        let has_arguments =
            !declared.arguments.is_empty() || !self.types.type_arguments(declared.owner).is_empty();
        let open =
            declared.def().filter(|&def| has_arguments && self.types.open_method(def) == method);
        open.map_or(method, |def| self.types.default_instance(def))
    }

    /// The place in IL text, or by the PDB in its language, that an IL offset comes from.
    pub(crate) fn source_location(&self, method: MethodId, il_offset: u32) -> Option<Location> {
        if let Some((symbols, image, token)) = self.symbols_of(method) {
            let location = symbols.location(image, token, il_offset)?;
            let is_built = self.opened.is_built();
            let file = if is_built { files::shown(&location.file) } else { location.file };
            return Some(Location { file, ..location });
        }
        let map = self.opened.source_map()?;
        Some(map.sources.location(map.method(self.own_token(method)?)?.position(il_offset)))
    }

    /// Whether it is a project or a solution, whose code is RyuJIT's unless another is asked for.
    pub(crate) fn is_built(&self) -> bool {
        self.opened.is_built()
    }

    /// Where the input may have been taken for other than it is.
    pub(crate) fn warnings(&self) -> &[Diagnostic] {
        &self.opened.warnings
    }

    /// False if some of the IL text made no sense, even though only methods were lost.
    pub(crate) fn parses(&self) -> bool {
        self.opened.source_map().is_none_or(|map| map.parses)
    }

    /// The image that was made from source text. `None` if the input is an assembly.
    pub(crate) fn built_image(&self) -> Option<&Image> {
        let is_source = matches!(self.opened.kind, InputKind::Il(_) | InputKind::CSharp { .. });
        (is_source || self.opened.is_built()).then_some(&self.opened.image)
    }
}
