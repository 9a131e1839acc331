//! From the name that RyuJIT prints for a callee to the method that it is.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Il;
use crate::il::{self, Body};
use crate::listing::{Listing, MethodName};
use crate::types::{MethodId, Types};

type ByName = FxHashMap<Arc<str>, Vec<MethodId>>;

pub(in crate::explain) struct Callees<'a> {
    types: &'a Types,
    body: &'a Body,
    listing: &'a Listing,
    /// What the method and its inlinees call.
    called: OnceCell<ByName>,
}

impl<'a> Callees<'a> {
    pub fn new(il: &Il<'a>, listing: &'a Listing) -> Self {
        Callees { types: il.types, body: il.body, listing, called: OnceCell::new() }
    }

    /// `None` unless exactly one method can be meant.
    pub fn find(&self, name: &MethodName) -> Option<MethodId> {
        if name.id.is_some() {
            return name.id;
        }
        let called = self.called.get_or_init(|| self.gather()).get(&name.name);
        let called: Vec<_> =
            called.into_iter().flatten().copied().filter(|&it| self.fits(it, name)).collect();
        let candidates = if called.is_empty() { self.declared(name) } else { called };
        // Each version of .NET spells some types in its own way, so spelling only breaks ties.
        let spelled =
            || candidates.iter().copied().find(|&it| *self.types.method_name(it) == name.full);
        if candidates.len() == 1 { Some(candidates[0]) } else { spelled() }
    }

    fn fits(&self, id: MethodId, name: &MethodName) -> bool {
        let signature = self.types.signature(id);
        let owner = self.types.def(self.types.method(id).owner);
        signature.params.len() == name.parameter_count
            && signature.has_this == name.has_this
            && owner.is_some_and(|it| self.types.definition_name(it) == *name.class)
    }

    fn gather(&self) -> ByName {
        let mut called = ByName::default();
        let mut seen = FxHashSet::default();
        let mut add = |body: &Body| {
            let methods = body.reachable().filter_map(|(_, it)| it.op.method());
            for method in methods.filter(|&it| seen.insert(it)) {
                called.entry(self.types.method(method).name.clone()).or_default().push(method);
            }
        };
        add(self.body);
        let inlinees: FxHashSet<_> =
            self.listing.inlinees.iter().filter_map(|it| it.method).collect();
        inlinees.into_iter().flat_map(|it| il::analyze(self.types, it)).for_each(|body| add(&body));
        called
    }

    /// A call that was devirtualised, or that RyuJIT made itself, is in nobody's IL.
    fn declared(&self, name: &MethodName) -> Vec<MethodId> {
        let mut path = name.class.split('+');
        let outermost = path.next().unwrap_or_default();
        let (namespace, class) = outermost.rsplit_once('.').unwrap_or(("", outermost));
        let found = self.types.find_type(Types::MAIN, None, namespace, class);
        let def = found.and_then(|outer| {
            path.try_fold(outer, |it, nested| self.types.find_nested_type(it, "", nested))
        });
        let is_generic = name.full.split('(').next().is_some_and(|it| it.contains('['));
        let Some(def) = def.filter(|_| !is_generic) else { return Vec::new() };
        let methods = self.types.methods_named(self.types.named(def, &[]), &name.name);
        methods.filter(|&it| self.fits(it, name)).collect()
    }
}
