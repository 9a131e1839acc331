//! All that is wrong with a project's methods: invalid IL, warnings, and checks that fail.

use rustc_hash::FxHashMap;

use super::{Check, first_failure, is_check};
use crate::diagnostic::Diagnostic;
use crate::listing::MethodKey;
use crate::project::{Project, SourceComment, Unread, ViewOptions};
use crate::ryujit::BridgeError;
use crate::target::System;

pub(crate) struct Checker {
    options: ViewOptions,
    /// The checks that have yet to be run, by the method that they stand in.
    comments: FxHashMap<Option<MethodKey>, Vec<SourceComment>>,
    /// By a generic method that has checks: the instances that the input uses.
    instances: FxHashMap<MethodKey, Vec<MethodKey>>,
    /// Why there may be checks that were not read.
    pub unread: Option<Unread>,
    pub passed: usize,
    /// Those for another target or system.
    pub skipped: usize,
    /// Whether any check was held against code.
    pub has_compiled: bool,
}

impl Checker {
    /// `keys` are the methods that will be asked about, in order.
    pub fn new(project: &Project, keys: &[MethodKey], options: ViewOptions) -> Checker {
        let source = project.source_comments(is_check);
        let mut comments = FxHashMap::<_, Vec<_>>::default();
        for comment in source.found {
            comments.entry(comment.method).or_default().push(comment);
        }
        let has_checks = |key: &MethodKey| comments.contains_key(&Some(project.declared(*key)));
        let checked: Vec<_> = keys.iter().copied().filter(has_checks).collect();
        // A generic method's checks hold for each instance that the input uses, if it uses any.
        let mut used = project.used_instances(&checked);
        let mut instances = FxHashMap::<_, Vec<_>>::default();
        for key in checked {
            instances
                .entry(project.declared(key))
                .or_default()
                .extend(used.remove(&key).unwrap_or(vec![key]));
        }
        Checker {
            options,
            comments,
            instances,
            unread: source.unread,
            passed: 0,
            skipped: 0,
            has_compiled: false,
        }
    }

    /// Lets RyuJIT compile in one process all that has checks.
    pub fn prepare(&self, project: &Project, keys: &[MethodKey]) -> Result<(), BridgeError> {
        let instances = keys.iter().filter_map(|&key| self.instances.get(&project.declared(key)));
        project.expect(&Vec::from_iter(instances.flatten().copied()), &self.options)
    }

    pub fn faults_of(&mut self, project: &Project, key: MethodKey) -> Vec<Diagnostic> {
        let mut faults = project.method_diagnostics(key);
        let declared = project.declared(key);
        if let Some(comments) = self.comments.remove(&Some(declared)) {
            let instances = self.instances.remove(&declared).unwrap_or_default();
            let failures = self.run_checks(project, &instances, &comments);
            faults.extend(Vec::from_iter(failures.into_iter().filter(|it| !faults.contains(it))));
        }
        faults
    }

    /// Once every method has been asked about. A check that is never run would look like one that passes.
    pub fn strays(&self) -> Vec<Diagnostic> {
        let error = || Diagnostic::error("this check is not inside a method's body");
        self.comments.values().flatten().map(|stray| stray.place(error())).collect()
    }

    fn run_checks(
        &mut self,
        project: &Project,
        instances: &[MethodKey],
        comments: &[SourceComment],
    ) -> Vec<Diagnostic> {
        let options = &self.options;
        let (mut checks, mut places, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        for comment in comments {
            match Check::parse(&comment.text) {
                Ok(check) if check.applies_to(options.target, options.system) => {
                    checks.push(check);
                    places.push(comment);
                }
                Ok(_) => self.skipped += 1,
                Err(fault) => faults.push(comment.place(*fault)),
            }
        }
        if checks.is_empty() || !faults.is_empty() {
            return faults;
        }
        self.has_compiled = true;
        for &key in instances {
            let listing = project.listing(key, options);
            if let Some(reason) = listing.error() {
                return project.why_it_failed(key, reason);
            }
            let addresses = project.addresses(key, &listing);
            if let Some((index, fault)) = first_failure(&checks, &listing, &addresses) {
                let target = platform_name(options);
                let context =
                    format!("in {} for {target}, --opt {}", listing.name, options.opt.name());
                return vec![places[index].place(fault.with_note(context))];
            }
        }
        self.passed += checks.len();
        Vec::new()
    }
}

/// Linux goes without saying, since scripts read these lines.
pub(crate) fn platform_name(options: &ViewOptions) -> String {
    match options.system {
        System::Linux => options.target.name().into(),
        system => format!("{} {}", system.name(), options.target.name()),
    }
}
