//! Projects and solutions, built as the SDK builds them but in a folder of jitview's own.
//!
//! The first build is `dotnet build`, with hooks that write down each project's files and the
//! arguments of its compiler. After a save the compiler server gets those arguments directly, which
//! is several times as fast. Anything else that changes sends the build back to MSBuild.

mod entry;
mod folder;
mod inputs;
mod msbuild;
mod unit;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

pub(super) use self::entry::Entry;
use self::folder::BuildFolder;
pub(crate) use self::inputs::may_join_build;
use self::inputs::{Stamps, Tree};
use self::unit::{Recompiled, Unit};
use super::{LoadFailure, Progress, files};
use crate::diagnostic::Diagnostic;
use crate::dotnet::Sdk;

/// What the last good run of MSBuild said, for each build folder.
static PLANS: Mutex<BTreeMap<PathBuf, Plan>> = Mutex::new(BTreeMap::new());

/// How an input is built.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BuildOptions {
    /// Whether a `.cs` file is built by the SDK, and not compiled alone.
    pub takes_files: bool,
    /// `None` for Release.
    pub configuration: Option<String>,
    /// `None` for the newest that is installed.
    pub framework: Option<String>,
}

pub(super) struct Built {
    /// The one to start comes first.
    pub assemblies: Vec<BuiltAssembly>,
    /// A change to one of these files, or a new source file in one of these folders, outdates it.
    pub watched: Vec<PathBuf>,
}

pub(super) struct BuiltAssembly {
    /// Beside it stands all that it needs to run.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub framework: String,
    /// False if it was built only because another refers to it.
    pub is_asked_for: bool,
}

struct Plan {
    /// Each comes after those that it refers to.
    units: Vec<Unit>,
    /// Of the files that only MSBuild understands.
    settings: Stamps,
    tree: Tree,
    /// The `#:` lines of a file-based app, which are its project file.
    directives: Vec<String>,
}

pub(super) fn build(
    entry: &Entry,
    options: &BuildOptions,
    progress: Progress,
) -> Result<Built, LoadFailure> {
    let refuse = |fault| LoadFailure { diagnostics: vec![fault], files: vec![entry.path.clone()] };
    let sdk = Sdk::find().ok_or_else(|| refuse(super::roslyn::no_sdk(&entry.path, "building")))?;
    let folder = BuildFolder::lock(entry, options, progress).map_err(refuse)?;
    let mut plans = PLANS.lock().unwrap_or_else(PoisonError::into_inner);

    if let Some(plan) = plans.get_mut(folder.path())
        && plan.holds_for(entry)
        && plan.recompile(sdk, progress).map_err(|it| plan.failure(entry, it))? == Recompiled::Yes
    {
        return plan.gather(entry, options).map_err(|it| plan.failure(entry, vec![it]));
    }

    plans.remove(folder.path());
    let (start, directives) = (SystemTime::now(), entry.directives());
    let outcome = msbuild::build(sdk, entry, options, &folder, progress);
    let mut plan = Plan::new(entry, outcome.units, start, directives);
    if !outcome.errors.is_empty() {
        return Err(plan.failure(entry, outcome.errors));
    }
    // Nobody was watching for a save during the first build.
    plan.recompile(sdk, progress).map_err(|it| plan.failure(entry, it))?;
    let built = plan.gather(entry, options).map_err(|it| plan.failure(entry, vec![it]))?;
    plans.insert(folder.path().to_owned(), plan);
    Ok(built)
}

impl Plan {
    /// `start` is when the build that made `units` began.
    fn new(
        entry: &Entry,
        mut units: Vec<Unit>,
        start: SystemTime,
        directives: Vec<String>,
    ) -> Plan {
        for index in 0..units.len() {
            let (earlier, rest) = units.split_at_mut(index);
            rest[0].stamp_inputs(earlier, start);
        }
        for index in 1..=units.len() {
            let (so_far, later) = units.split_at_mut(index);
            so_far[index - 1].drop_unused_output(later);
        }
        let mut settings: Vec<_> = units.iter().flat_map(|it| it.settings.clone()).collect();
        let mut folders = Vec::new();
        if !entry.is_file_based() {
            settings.push(entry.path.clone());
            folders.extend(units.iter().filter_map(|it| it.project.parent()));
        }
        let projects = units.iter().map(|it| &*it.project).chain([&*entry.path]);
        settings.extend(inputs::imported_by(projects));
        settings.retain(|it| !entry.is_file_based() || *it != entry.path);
        // A project may take its files from outside its own folder.
        let outside = units.iter().flat_map(|it| &it.sources).filter_map(|it| it.parent());
        let tree = Tree::read(&folders, outside.filter(|_| !entry.is_file_based()));
        Plan { settings: Stamps::as_of(settings, start), tree, directives, units }
    }

    fn holds_for(&mut self, entry: &Entry) -> bool {
        self.settings.are_current() && self.tree.refresh() && self.directives == entry.directives()
    }

    fn recompile(&mut self, sdk: &Sdk, progress: Progress) -> Result<Recompiled, Vec<Diagnostic>> {
        let outputs: Vec<_> = self.units.iter().map(|it| it.assembly.clone()).collect();
        for unit in &mut self.units {
            if unit.recompile(sdk, &outputs, progress)? == Recompiled::NeedsMsBuild {
                return Ok(Recompiled::NeedsMsBuild);
            }
        }
        Ok(Recompiled::Yes)
    }

    fn watched(&self, entry: &Entry) -> Vec<PathBuf> {
        let sources = self.units.iter().flat_map(|it| &it.sources).cloned();
        // The settings that could be made reach up to the root, where others' files come and go.
        let is_near = |it: &&Path| it.exists() || it.starts_with(entry.folder());
        let settings = self.settings.paths().filter(is_near).map(Path::to_owned);
        sources.chain(settings).chain(self.tree.folders()).collect()
    }

    fn failure(&self, entry: &Entry, diagnostics: Vec<Diagnostic>) -> LoadFailure {
        LoadFailure { diagnostics, files: self.watched(entry) }
    }

    /// Reads the assemblies while the folder is still locked.
    fn gather(&self, entry: &Entry, options: &BuildOptions) -> Result<Built, Diagnostic> {
        let name = entry.shown().display().to_string();
        let start = self.start(entry).ok_or_else(|| {
            Diagnostic::error(format!("{name}: the build made no assembly"))
                .with_note("jitview opens SDK-style C#, F# and Visual Basic projects")
        })?;
        if let Some(wanted) = &options.framework
            && !self.units.iter().any(|it| it.framework.eq_ignore_ascii_case(wanted))
        {
            let error = Diagnostic::error(format!("{name} does not target {wanted}"));
            return Err(error.with_note(format!("it targets {}", start.frameworks())));
        }
        if let Some(file) = entry.member.as_ref().filter(|it| !start.sources.contains(it)) {
            let error = format!("{} is not compiled by {name}", file.display());
            return Err(Diagnostic::error(error).with_note("without --build it is compiled alone"));
        }

        // A project is built twice if the start needs it for another framework than its newest.
        let (used, others): (Vec<_>, Vec<_>) = self.units.iter().partition(|it| start.uses(it));
        let mut members = vec![start];
        for unit in used.into_iter().chain(others.into_iter().filter(|_| entry.is_solution())) {
            if members.iter().all(|it| it.project != unit.project) {
                members.push(unit);
            }
        }
        let mut assemblies = Vec::new();
        for unit in members {
            let path = unit.assembly.clone();
            let bytes = files::read_regular(&path)
                .map_err(|error| Diagnostic::error(format!("{}: {error}", path.display())))?;
            let is_asked_for = entry.is_solution() || assemblies.is_empty();
            let framework = unit.framework.clone();
            assemblies.push(BuiltAssembly { path, bytes, framework, is_asked_for });
        }
        Ok(Built { assemblies, watched: self.watched(entry) })
    }

    /// The project that was named. For a solution, the program that uses most of it.
    fn start(&self, entry: &Entry) -> Option<&Unit> {
        if !entry.is_solution() {
            return self.units.last();
        }
        self.units.iter().max_by_key(|unit| {
            let reach = self.units.iter().filter(|it| unit.uses(it)).count();
            (!unit.is_test, unit.is_program, reach, std::cmp::Reverse(&unit.project))
        })
    }
}
