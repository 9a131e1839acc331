//! The slow side of the inspector: it owns the project, and turns requests into documents.

use std::path::PathBuf;
use std::sync::Arc;

use super::stepping::Breakpoints;
use super::survey::{Baseline, Findings, Survey};
use crate::debug::check_condition;
use crate::diagnostic::Diagnostic;
use crate::listing::{Compiler, MethodKey, Opt, Target};
use crate::project::{
    Input, LoadOptions, MethodSummary, Notices, Opened, Project, TierChoice, ViewOptions, guarded,
};
use crate::target::System;
use crate::target::convention::Convention;
use crate::view::document::{Changes, Comparison, Document, MethodRef, Rival};

/// All that the screen wants to show. It is complete, so a newer request can replace an older one.
#[derive(Clone)]
pub(super) struct Request {
    pub serial: u64,
    /// Counts the saves. The files are read again when it rises.
    pub load: u64,
    /// The same for the theme's file.
    pub theme_load: u64,
    /// `None` until a first method has been shown.
    pub method: Option<MethodRef>,
    /// Whether an async method or an iterator stands for the method that holds its real body.
    pub wants_real_body: bool,
    pub wants_related: bool,
    pub options: ViewOptions,
    pub rival: Option<Rival>,
    pub breakpoints: Breakpoints,
    pub shown: Option<Arc<Document>>,
    pub before_save: Option<Arc<Document>>,
}

#[derive(Default)]
pub(super) struct Response {
    pub serial: u64,
    /// Whether the same request will be answered again, with all the methods.
    pub is_preview: bool,
    pub methods: Methods,
    /// `None` leaves the last good view on the screen.
    pub document: Option<(Arc<Document>, Arrival)>,
    pub notices: Notices,
    /// The method's lambdas, instances and so on, if they were wanted.
    pub related: Option<Methods>,
    pub comparison: Option<Comparison>,
    /// Those of the request, moved with their instructions.
    pub breakpoints: Breakpoints,
    /// What is wrong with the file or with the method.
    pub problems: Vec<Diagnostic>,
}

/// How a document relates to the one on the screen.
pub(super) enum Arrival {
    Unchanged,
    Saved(Box<Changes>),
    Recompiled,
    OtherMethod,
}

/// The methods that have a body, in one load of the project.
#[derive(Clone, Default)]
pub(super) struct Methods {
    pub load: u64,
    pub list: Arc<[MethodSummary]>,
}

impl Methods {
    pub fn get(&self, index: usize) -> Option<MethodRef> {
        let method = self.list.get(index)?;
        Some(MethodRef { name: method.name.clone(), key: method.key, load: self.load, stubs: None })
    }

    /// Whether a list has a row for it. In a recording one version stands for its method.
    pub fn is_leading(&self, index: usize) -> bool {
        self.list.get(index).is_some_and(|it| it.versions.as_ref().is_none_or(|it| it.is_leading))
    }

    /// The version that stands for this one.
    pub fn leader_of(&self, index: usize) -> usize {
        let Some(versions) = self.list[index].versions.as_ref().filter(|it| !it.is_leading) else {
            return index;
        };
        let leads = |&it: &usize| self.is_leading(it) && versions.all.contains(&self.list[it].key);
        (0..self.list.len()).find(leads).unwrap_or(index)
    }

    pub fn position(&self, method: &MethodRef) -> Option<usize> {
        match method.load == self.load {
            true => self.list.iter().position(|it| it.key == method.key),
            false => self.list.iter().position(|it| it.name == method.name),
        }
    }
}

pub(super) struct Loader {
    input: Input,
    options: LoadOptions,
    /// Chooses the first method to show.
    pattern: Option<String>,
    /// The latest load that was tried.
    tried: Option<u64>,
    /// The latest load that worked.
    project: Option<(Project, Methods)>,
    /// Whether the project's methods have yet to be listed.
    is_unlisted: bool,
    failure: Vec<Diagnostic>,
    failure_files: Vec<PathBuf>,
    /// The one that is under way.
    survey: Option<Survey>,
    /// The load and the options of the latest that was finished.
    surveyed: Option<(u64, ViewOptions)>,
    baseline: Baseline,
    /// Hears what a build is doing.
    pub progress: Box<dyn Fn(&str)>,
}

impl Loader {
    pub fn new(input: Input, options: LoadOptions, pattern: Option<String>) -> Loader {
        let (failure, failure_files) = Default::default();
        Loader {
            input,
            // Keys step through the versions.
            options: LoadOptions { tier: options.tier.or(Some(TierChoice::All)), ..options },
            pattern,
            tried: None,
            project: None,
            is_unlisted: false,
            failure,
            failure_files,
            survey: None,
            surveyed: None,
            baseline: None,
            progress: Box::new(|_| ()),
        }
    }

    /// The files that the view depends on.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = self.failure_files.clone();
        files.extend(self.project.iter().flat_map(|(project, _)| project.files()));
        if let Input::File(path) = &self.input {
            files.push(path.clone());
        }
        files
    }

    /// The first screen of a large assembly, ahead of its list of methods.
    pub fn preview(&mut self, request: &Request) -> Option<Response> {
        const MANY: u32 = 5000;
        if self.tried.is_some() || self.pattern.is_some() {
            return None;
        }
        self.tried = Some(request.load);
        let first = guarded(|| self.open(request.load)?.0.first_of_many(MANY)).ok().flatten();
        let preview = first.map(|first| {
            self.project
                .iter_mut()
                .for_each(|(_, methods)| methods.list = Arc::new([first.clone()]));
            Response { is_preview: true, ..self.serve(request) }
        });
        self.is_unlisted = true;
        preview
    }

    /// A panic costs this one request.
    pub fn serve(&mut self, request: &Request) -> Response {
        let (serial, breakpoints) = (request.serial, request.breakpoints.clone());
        let mut response = Response { serial, breakpoints, ..Response::default() };
        if let Err(reason) = guarded(|| self.fill(request, &mut response)) {
            response.problems.push(Diagnostic::error(reason.to_string()));
        }
        response
    }

    /// Goes on with the survey while `has_time` says so. It gives its findings once.
    pub fn survey(
        &mut self,
        options: ViewOptions,
        has_time: impl Fn() -> bool,
    ) -> Option<Findings> {
        let (project, methods) = self.project.as_ref()?;
        let subject =
            (methods.load, ViewOptions { phase: None, details: false, runs: false, ..options });
        if self.surveyed == Some(subject) {
            return None;
        }
        let begun = self.survey.take().filter(|it| (it.load, it.options) == subject);
        let work = || {
            let mut survey = begun.unwrap_or_else(|| Survey::new(project, methods, subject.1));
            while has_time() {
                if !survey.advance(project, methods) {
                    self.surveyed = Some(subject);
                    return Some(survey.finish(project, &mut self.baseline));
                }
            }
            self.survey = Some(survey);
            None
        };
        guarded(work).ok().flatten()
    }

    fn fill(&mut self, request: &Request, response: &mut Response) {
        if self.tried.replace(request.load) != Some(request.load) {
            self.is_unlisted = self.open(request.load).is_some();
        }
        if let (true, Some((project, methods))) =
            (std::mem::take(&mut self.is_unlisted), &mut self.project)
        {
            methods.list = project.methods().into_iter().filter(|it| it.has_body).collect();
        }
        response.problems = self.failure.clone();
        let Some((project, methods)) = &self.project else { return };
        response.methods = methods.clone();

        response.breakpoints.check(|method, condition| {
            match find_again(project, methods, method) {
                Ok(method) => check_condition(project, method.key, condition),
                Err(_) => Ok(()),
            }
        });
        response.breakpoints.carry_over(|old| {
            let new = find_again(project, methods, old).ok().filter(|new| new != old)?;
            // Only the IL matters here, and the built-in compiler is the quick one.
            Some(document_of(project, new, &ViewOptions::default()))
                .filter(|it| it.listing.error.is_none())
        });

        let method = match &request.method {
            Some(method) => find_again(project, methods, method),
            None => first_method(project, methods, self.pattern.as_deref()),
        };
        let method = match method {
            Ok(method) => match project.real_body(method.key).filter(|_| request.wants_real_body) {
                Some(key) => MethodRef { name: project.name(key).clone(), key, ..method },
                None => method,
            },
            Err(problem) => {
                response.problems.extend(errors(project.diagnostics()));
                return response.problems.push(problem);
            }
        };

        let compile = |options: &ViewOptions| document_of(project, method.clone(), options);
        let shown = request.shown.as_ref().filter(|it| Some(&it.method) == request.method.as_ref());
        let shown = shown.filter(|it| !request.wants_real_body || it.method == method);
        let same_options = shown.filter(|it| it.options == request.options);
        let unchanged = same_options.filter(|it| it.method == method);
        let document = unchanged.cloned().unwrap_or_else(|| compile(&request.options));

        if document.listing.error.is_some() {
            let faults = errors(project.method_diagnostics(method.key));
            let was_good = shown.is_some_and(|it| it.listing.error.is_none());
            let broken_by_save = was_good && !faults.is_empty();
            response.problems.extend(faults);
            if broken_by_save {
                return;
            }
        }

        let arrival = match same_options {
            Some(_) if unchanged.is_some() => Arrival::Unchanged,
            Some(old) if old.listing.error.is_none() => {
                Arrival::Saved(Box::new(Changes::between(old, &document)))
            }
            _ if shown.is_some() => Arrival::Recompiled,
            _ => Arrival::OtherMethod,
        };
        let before_save = match &arrival {
            Arrival::Saved(changes) if changes.any => shown,
            Arrival::Saved(_) | Arrival::Unchanged => request.before_save.as_ref(),
            _ => None,
        };
        response.comparison = request.rival.map(|rival| {
            let mut options = request.options;
            match rival {
                Rival::OtherOpt => options.opt = other_opt(options.opt),
                Rival::OtherTarget => {
                    options.target = other_target(options.target);
                    options.prefer(options.compiler);
                }
                Rival::OtherSystem => options.system = unlike_system(&options),
                Rival::OtherCompiler => options.compiler = other_compiler(options.compiler),
                Rival::Version(place) => {
                    let key = project.versions(method.key).and_then(|it| it.all.get(place));
                    let key = *key.unwrap_or(&method.key);
                    let other =
                        MethodRef { name: project.name(key).clone(), key, ..method.clone() };
                    let other = document_of(project, other, &options);
                    return Comparison::new(rival, [other, document.clone()]);
                }
                Rival::BeforeSave => {
                    let before = before_save.unwrap_or(&document);
                    return Comparison::new(rival, [before.clone(), document.clone()]);
                }
            }
            Comparison::new(rival, [compile(&options), document.clone()])
        });
        response.notices = project.notices(method.key, &request.options);
        let related = || Methods { load: methods.load, list: project.related(method.key).into() };
        response.related = request.wants_related.then(related);
        response.document = Some((document, arrival));
    }

    /// A load that fails leaves the last good project in place.
    fn open(&mut self, load: u64) -> Option<&(Project, Methods)> {
        match Opened::open(&self.input, &self.options, &self.progress).map(Project::over) {
            Ok(project) => {
                (self.failure, self.failure_files) = Default::default();
                Some(self.project.insert((project, Methods { load, list: Arc::default() })))
            }
            Err(failure) => {
                (self.failure, self.failure_files) = (errors(failure.diagnostics), failure.files);
                None
            }
        }
    }
}

fn document_of(project: &Project, method: MethodRef, options: &ViewOptions) -> Arc<Document> {
    if let Some(route) = method.stubs {
        return Arc::new(Document::new(
            project.stubs(method.key, route, options),
            method,
            *options,
        ));
    }
    let mut listing = project.listing(method.key, options);
    project.add_ir(method.key, &mut listing);
    Arc::new(Document::new(listing, method, *options))
}

pub(super) fn other_opt(opt: Opt) -> Opt {
    if opt == Opt::Full { Opt::Min } else { Opt::Full }
}

pub(super) fn other_compiler(compiler: Compiler) -> Compiler {
    if compiler == Compiler::Builtin { Compiler::RyuJit } else { Compiler::Builtin }
}

pub(super) fn next_system(system: System) -> System {
    match system {
        System::Linux => System::Windows,
        System::Windows => System::MacOs,
        System::MacOs => System::Linux,
    }
}

/// On each target two systems share a convention, and a comparison of those would show nothing.
fn unlike_system(options: &ViewOptions) -> System {
    let convention = |system| Convention::of(options.target, system);
    let next = next_system(options.system);
    let mut others = [System::HOST, System::Linux, next, next_system(next)].into_iter();
    others.find(|&it| convention(it) != convention(options.system)).unwrap_or(next)
}

pub(super) fn other_target(target: Target) -> Target {
    if target == Target::X64 { Target::Arm64 } else { Target::X64 }
}

fn errors(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.retain(Diagnostic::is_error);
    diagnostics
}

/// The first match of `pattern`; without one, the entry point or else the first method.
fn first_method(
    project: &Project,
    methods: &Methods,
    pattern: Option<&str>,
) -> Result<MethodRef, Diagnostic> {
    if let Some(error) = project.no_version() {
        return Err(error);
    }
    match pattern {
        Some(pattern) => find(project, methods, pattern).ok_or_else(|| project.no_match(pattern)),
        None => {
            let entry_point = methods.list.iter().position(|it| it.is_entry_point);
            let first = entry_point.or((0..methods.list.len()).find(|&it| methods.is_leading(it)));
            first
                .and_then(|it| methods.get(it))
                .ok_or_else(|| Diagnostic::error("there is no method with a body to show"))
        }
    }
}

fn find(project: &Project, methods: &Methods, pattern: &str) -> Option<MethodRef> {
    let mut keys = project.find(pattern);
    keys.sort_by_key(|&key| project.versions(key).is_some_and(|it| !it.is_leading));
    let listed = |key: &MethodKey| methods.get(methods.list.iter().position(|it| it.key == *key)?);
    // An instance of a generic method is in no list. The pattern is what finds it again.
    let unlisted = || {
        Some(MethodRef {
            name: pattern.into(),
            key: *keys.first()?,
            load: methods.load,
            stubs: None,
        })
    };
    keys.iter().find_map(listed).or_else(unlisted)
}

/// Follows a method across a reload, even if the save changed its signature.
fn find_again(
    project: &Project,
    methods: &Methods,
    old: &MethodRef,
) -> Result<MethodRef, Diagnostic> {
    if old.load == methods.load {
        return Ok(old.clone());
    }
    let bare_name = |name: &str| name.split('(').next().map(str::to_owned);
    let wanted = bare_name(&old.name);
    let index = methods
        .position(old)
        .or_else(|| methods.list.iter().position(|it| bare_name(&it.name) == wanted));
    index
        .and_then(|index| methods.get(index))
        .or_else(|| find(project, methods, &old.name))
        .or_else(|| methods.get(0).filter(|_| methods.list.len() == 1))
        .ok_or_else(|| Diagnostic::error(format!("{} is no longer there", old.name)))
}
