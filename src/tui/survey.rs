//! What is found out about the whole input after its first method is on the screen: every fault
//! that `check` would report, and which methods a save changed.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::loader::Methods;
use super::text;
use crate::diagnostic::Diagnostic;
use crate::project::{Project, ViewOptions};
use crate::view::checks::Checker;

/// Of a larger input only the faults of its text are found, and no changes are listed.
const MOST_METHODS: usize = 5000;
/// How many names a message has room for.
const NAMED: usize = 3;

#[derive(Clone, Debug)]
pub(super) struct Fault {
    /// `None` if it is about the whole input.
    pub method: Option<Arc<str>>,
    pub diagnostic: Diagnostic,
}

/// By a method's name: a hash of its IL.
type Fingerprints = FxHashMap<Arc<str>, u64>;

/// It goes a method at a time, so that it can give way to what the user asks for.
pub(super) struct Survey {
    pub load: u64,
    pub options: ViewOptions,
    /// `None` if the input is too large.
    checker: Option<Checker>,
    next: usize,
    faults: Vec<Fault>,
    fingerprints: Fingerprints,
}

pub(super) struct Findings {
    pub load: u64,
    /// By their places.
    pub faults: Vec<Fault>,
    /// `changed Sum; added Max`. `None` unless some method differs from the load before.
    pub changes: Option<String>,
}

impl Survey {
    pub fn new(project: &Project, methods: &Methods, options: ViewOptions) -> Survey {
        let is_small = methods.list.len() <= MOST_METHODS;
        let keys: Vec<_> = methods.list.iter().filter(|_| is_small).map(|it| it.key).collect();
        let checker = is_small.then(|| Checker::new(project, &keys, options));
        Survey {
            load: methods.load,
            options,
            checker,
            next: 0,
            faults: Vec::new(),
            fingerprints: Default::default(),
        }
    }

    /// Looks at one more method. False if none is left.
    pub fn advance(&mut self, project: &Project, methods: &Methods) -> bool {
        let Some((method, checker)) = methods.list.get(self.next).zip(self.checker.as_mut()) else {
            return false;
        };
        self.next += 1;
        let own = |diagnostic| Fault { method: Some(method.name.clone()), diagnostic };
        self.faults.extend(checker.faults_of(project, method.key).into_iter().map(own));
        self.fingerprints.insert(method.name.clone(), project.fingerprint(method.key));
        true
    }

    /// `earlier` is of the latest survey that was finished, and becomes this one's.
    pub fn finish(mut self, project: &Project, earlier: &mut Baseline) -> Findings {
        let strays = self.checker.iter().flat_map(Checker::strays);
        for diagnostic in
            project.diagnostics().into_iter().chain(project.warnings().to_vec()).chain(strays)
        {
            if self.faults.iter().all(|it| it.diagnostic != diagnostic) {
                let method = diagnostic.location.as_ref().and_then(|it| project.method_at(it));
                self.faults
                    .push(Fault { method: method.map(|it| project.name(it).clone()), diagnostic });
            }
        }
        self.faults.sort_by(|a, b| a.diagnostic.location.cmp(&b.diagnostic.location));
        let changes = earlier.as_ref().and_then(|old| describe_changes(old, &self.fingerprints));
        *earlier = Some(self.fingerprints);
        Findings { load: self.load, faults: self.faults, changes }
    }
}

fn describe_changes(old: &Fingerprints, new: &Fingerprints) -> Option<String> {
    let changed = new.iter().filter(|(name, now)| old.get(*name).is_some_and(|it| it != *now));
    let groups: [(&str, Vec<&Arc<str>>); 3] = [
        ("changed", changed.map(|(name, _)| name).collect()),
        ("added", new.keys().filter(|it| !old.contains_key(*it)).collect()),
        ("removed", old.keys().filter(|it| !new.contains_key(*it)).collect()),
    ];
    let mut parts = Vec::new();
    for (verb, mut names) in groups.into_iter().filter(|(_, names)| !names.is_empty()) {
        names.sort();
        // The class and the signature would leave no room for a second name.
        let own = |name: &&Arc<str>| {
            name.split('(')
                .next()
                .unwrap_or_default()
                .rsplit(':')
                .next()
                .unwrap_or_default()
                .to_owned()
        };
        let mut part =
            format!("{verb} {}", Vec::from_iter(names.iter().take(NAMED).map(own)).join(", "));
        if names.len() > NAMED {
            part += &format!(" and {}", text::count(names.len() - NAMED, "other"));
        }
        parts.push(part);
    }
    (!parts.is_empty()).then(|| parts.join("; "))
}

/// What [`Survey::finish`] keeps from one load for the next.
pub(super) type Baseline = Option<Fingerprints>;
