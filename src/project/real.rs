//! Listings from the installed RyuJIT.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::compile::{Analysed, NoCode};
use super::instances::UnmetConstraints;
use super::source::CodeSource;
use super::{Project, ViewOptions, guarded};
use crate::il::{Annotations, Body};
use crate::jit;
use crate::listing::{Compiler, Listing, MethodKey, Opt};
use crate::ryujit::{Bridge, BridgeError, Job, Outcome};
use crate::types::{MethodId, Types, VectorUnit};

#[derive(Default)]
pub(super) struct RealJit {
    bridge: OnceCell<Result<Bridge, BridgeError>>,
    /// The methods that will be asked for, in order.
    expected: RefCell<Vec<MethodKey>>,
    /// Those that were compiled along with an earlier one.
    ready: RefCell<FxHashMap<(MethodKey, Opt), Outcome>>,
}

impl CodeSource for RealJit {
    fn expect(
        &self,
        project: &Project,
        keys: &[MethodKey],
        options: &ViewOptions,
    ) -> Result<(), BridgeError> {
        project.bridge(options)?;
        self.expected.replace(keys.to_vec());
        Ok(())
    }

    fn listing(&self, project: &Project, key: MethodKey, options: &ViewOptions) -> Listing {
        project.listing_from_il(key, options, |analysed, body, annotations, _| {
            if let Some(unmet) = UnmetConstraints::of(analysed).filter(|it| it.has_no_code) {
                return Err(NoCode::UnmetConstraints { advice: unmet.advice });
            }
            if analysed.types.runtime_async_result(analysed.method).is_some() {
                return Err(NoCode::RuntimeAsync);
            }
            Ok(project.real_listing(key, analysed, body, annotations, options)?)
        })
    }
}

impl Project {
    /// The runtime binds to its own framework, so the IL is read against that one.
    pub(super) fn analyze_for(&self, key: MethodKey, compiler: Compiler) -> Analysed<'_> {
        let installed = (compiler == Compiler::RyuJit).then(|| self.analyze_with_second_core(key));
        installed.flatten().unwrap_or_else(|| self.analyze(key))
    }

    fn real_listing(
        &self,
        key: MethodKey,
        analysed: &Analysed,
        body: &Body,
        annotations: &Annotations,
        options: &ViewOptions,
    ) -> Result<Listing, BridgeError> {
        let types = analysed.types;
        let ready = self.real_jit.ready.borrow_mut().remove(&(key, options.opt));
        let compiled = match ready {
            Some(outcome) => outcome?,
            None => self.compile_with_later_ones(key, self.job(types, body, options)?, options)?,
        };
        types.lay_out_for(VectorUnit::of_host(compiled.vector_size));
        let Listing { blocks, nodes, .. } =
            jit::imported_trees(types, body, &annotations.local_names);
        Ok(Listing { blocks, nodes, ..compiled.into_listing(types, body) })
    }

    fn compile_with_later_ones(&self, key: MethodKey, job: Job, options: &ViewOptions) -> Outcome {
        let bridge = self.bridge(options)?;
        let mut jobs = vec![job];
        let mut later = Vec::new();
        let expected = self.real_jit.expected.borrow();
        for &other in expected.iter().skip_while(|&&it| it != key).skip(1).take(Bridge::BATCH - 1) {
            if let Ok(Some(job)) = guarded(|| self.later_job(other, options)) {
                jobs.push(job);
                later.push((other, options.opt));
            }
        }
        let mut outcomes = bridge.compile(&jobs, options.opt);
        self.real_jit.ready.replace(later.into_iter().zip(outcomes.drain(1..)).collect());
        outcomes.remove(0)
    }

    fn job(&self, types: &Types, body: &Body, options: &ViewOptions) -> Result<Job, BridgeError> {
        let has_inlinees = options.comments && options.opt == Opt::Full;
        Job::new(self.bridge(options)?, types, body, has_inlinees)
    }

    fn later_job(&self, key: MethodKey, options: &ViewOptions) -> Option<Job> {
        if self.source_of(MethodId(key.0)).is_some_and(|it| it.first_error().is_some()) {
            return None;
        }
        let analysed = self.analyze_for(key, Compiler::RyuJit);
        self.job(analysed.types, analysed.outcome.as_ref().ok()?, options).ok()
    }

    fn bridge(&self, options: &ViewOptions) -> Result<&Bridge, BridgeError> {
        let dotnet = Bridge::installation(options.target)?;
        let image = &self.opened.image;
        let connect =
            || Bridge::new(dotnet, image.clone(), &self.opened.assemblies.needed_by(image));
        self.real_jit.bridge.get_or_init(connect).as_ref().map_err(BridgeError::clone)
    }
}
