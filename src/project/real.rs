//! Listings from the installed RyuJIT.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::compile::Analysed;
use super::{Project, ViewOptions, guarded};
use crate::il::{Annotations, Body};
use crate::jit;
use crate::listing::{Compiler, Listing, MethodKey, Opt};
use crate::ryujit::{self, Bridge, Compiled, Job, Source};
use crate::types::MethodId;

#[derive(Default)]
pub(super) struct RealJit {
    bridge: OnceCell<Result<Bridge, String>>,
    /// The methods that will be asked for, in order.
    expected: RefCell<Vec<MethodKey>>,
    /// Those that were compiled along with an earlier one.
    ready: RefCell<FxHashMap<(MethodKey, Opt), Result<Compiled, String>>>,
}

impl Project {
    /// Says which listings will be asked for, so that RyuJIT can make many in one process. It fails
    /// if that compiler is chosen and can make none.
    pub(crate) fn expect(&self, keys: &[MethodKey], options: &ViewOptions) -> Result<(), String> {
        if options.compiler == Compiler::RyuJit && !self.is_listing() {
            self.bridge(options)?;
            self.real_jit.expected.replace(keys.to_vec());
        }
        Ok(())
    }

    /// The runtime binds to its own framework, so the IL is read against that one.
    pub(super) fn analyze_for(&self, key: MethodKey, compiler: Compiler) -> Analysed<'_> {
        let installed = (compiler == Compiler::RyuJit).then(|| self.analyze_with_second_core(key));
        installed.flatten().unwrap_or_else(|| self.analyze(key))
    }

    pub(super) fn real_listing(
        &self,
        key: MethodKey,
        analysed: &Analysed,
        body: &Body,
        annotations: &Annotations,
        options: &ViewOptions,
    ) -> Result<Listing, String> {
        let (bridge, types) = (self.bridge(options)?, analysed.types);
        let mut ready = self.real_jit.ready.borrow_mut();
        if !ready.contains_key(&(key, options.opt)) {
            let expected = self.real_jit.expected.borrow();
            let later =
                expected.iter().skip_while(|&&it| it != key).skip(1).take(bridge.batch_size() - 1);
            let others = later.filter_map(|&key| Some((key, guarded(|| self.job(key)).ok()??)));
            let (keys, jobs): (Vec<_>, Vec<_>) =
                [(key, Job::new(types, body)?)].into_iter().chain(others).unzip();
            *ready = keys
                .into_iter()
                .map(|key| (key, options.opt))
                .zip(bridge.compile(&jobs, options.opt))
                .collect();
        }
        let compiled = ready.remove(&(key, options.opt)).ok_or("RyuJIT gave no answer")??;
        let notes = self.source_of(MethodId(key.0)).map_or(&[][..], |source| &source.notes);
        let trees = jit::imported_trees(types, body, &annotations.local_names);
        Ok(ryujit::listing(&compiled, Source { types, body, notes }, trees, options.comments))
    }

    fn job(&self, key: MethodKey) -> Option<Job> {
        if self.source_of(MethodId(key.0)).is_some_and(|it| it.first_error().is_some()) {
            return None;
        }
        let analysed = self.analyze_for(key, Compiler::RyuJit);
        Job::new(analysed.types, analysed.outcome.as_ref().ok()?).ok()
    }

    fn bridge(&self, options: &ViewOptions) -> Result<&Bridge, String> {
        let dotnet = Bridge::installation(options.target)?;
        let image = &self.opened.image;
        let connect = || Bridge::new(dotnet, image, &self.opened.assemblies.needed_by(image));
        self.real_jit.bridge.get_or_init(connect).as_ref().map_err(String::clone)
    }
}
