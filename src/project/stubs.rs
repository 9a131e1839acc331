//! The stubs that a method's calls pass through.

use super::{Project, ViewOptions, guarded};
use crate::il::Op;
use crate::listing::{Listing, MethodKey, Route};
use crate::stubs;
use crate::types::MethodId;

impl Project {
    /// What a call to this method passes through.
    pub(crate) fn stubs(&self, key: MethodKey, route: Route, options: &ViewOptions) -> Listing {
        let listing =
            stubs::listing(&self.types, MethodId(key.0), route, options.target, options.system);
        Listing { opt: options.opt, ..listing }
    }

    /// Adds the method's own precode, and the stubs of its calls and of the delegates that it
    /// closes over static methods. They are left out unless asked for.
    pub(crate) fn add_stubs(&self, key: MethodKey, options: &ViewOptions, listing: &mut Listing) {
        if self.is_listing() {
            return;
        }
        let callees = listing.instructions.iter().filter_map(|it| it.callee.as_ref());
        let calls = callees.filter_map(|callee| Some((callee.key, callee.route?)));
        let closed = guarded(|| self.closed_over(key)).unwrap_or_default();
        let closed = closed.into_iter().map(|key| (key, Route::ClosedStatic));
        let mut seen = rustc_hash::FxHashSet::default();
        listing.stubs = std::iter::once((MethodKey(self.method_id(key).0), Route::Direct))
            .chain(calls)
            .chain(closed)
            .filter(|&call| seen.insert(call))
            .map(|(key, route)| self.stubs(key, route, options))
            .collect();
    }

    /// The static methods that take one argument more than the delegates made of them here.
    fn closed_over(&self, key: MethodKey) -> Vec<MethodKey> {
        let (types, analysed) = (&self.types, self.analyze(key));
        let body = analysed.body().filter(|_| std::ptr::eq(analysed.types, types));
        let closed = |pair: &[crate::il::Instruction]| {
            let (&Op::FunctionPointer(method), &Op::NewObject(constructor)) =
                (&pair[0].op, &pair[1].op)
            else {
                return None;
            };
            let invoke = types.methods_named(types.method(constructor).owner, "Invoke").next()?;
            let (takes, gets) = (types.signature(method), types.signature(invoke));
            (!takes.has_this && takes.params.len() == gets.params.len() + 1)
                .then_some(MethodKey(method.0))
        };
        body.iter().flat_map(|body| body.instructions.windows(2)).filter_map(closed).collect()
    }
}
