//! Listings from the installed RyuJIT.

use std::cell::RefCell;

use elsa::FrozenMap;
use rustc_hash::FxHashMap;

use super::compile::{Analysed, NoCode};
use super::instances::UnmetConstraints;
use super::source::CodeSource;
use super::{Project, ViewOptions, guarded};
use crate::il::{Annotations, Body};
use crate::jit;
use crate::listing::{Compiler, IsaLimit, Listing, MethodKey, Opt};
use crate::ryujit::{Bridge, BridgeError, Job, Outcome};
use crate::types::{MethodId, ModuleId, Types, VectorUnit};

/// All that RyuJIT's code for a method depends on.
type Asked = (MethodKey, Opt, Option<IsaLimit>);

#[derive(Default)]
pub(super) struct RealJit {
    /// One for each of the user's assemblies, made when first needed.
    bridges: FrozenMap<ModuleId, Box<Result<Bridge, BridgeError>>>,
    /// The methods that will be asked for, in order.
    expected: RefCell<Vec<MethodKey>>,
    /// Those that were compiled along with an earlier one.
    ready: RefCell<FxHashMap<Asked, Outcome>>,
}

impl CodeSource for RealJit {
    fn expect(
        &self,
        project: &Project,
        keys: &[MethodKey],
        options: &ViewOptions,
    ) -> Result<(), BridgeError> {
        project.bridge(Types::MAIN, options)?;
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
        let ready = self.real_jit.ready.borrow_mut().remove(&(key, options.opt, options.isa));
        let compiled = match ready {
            Some(outcome) => outcome?,
            None => {
                self.compile_with_later_ones(key, self.job(key, types, body, options)?, options)?
            }
        };
        types.lay_out_for(VectorUnit::of_host(compiled.vector_size));
        let Listing { blocks, nodes, .. } =
            jit::imported_trees(types, body, &annotations.local_names);
        Ok(Listing { blocks, nodes, ..compiled.into_listing(types, body) })
    }

    fn compile_with_later_ones(&self, key: MethodKey, job: Job, options: &ViewOptions) -> Outcome {
        let home = self.home_of(key);
        let bridge = self.bridge(home, options)?;
        let mut jobs = vec![job];
        let mut later = Vec::new();
        let expected = self.real_jit.expected.borrow();
        let following = expected.iter().skip_while(|&&it| it != key).skip(1);
        for &other in following.take_while(|&&it| self.home_of(it) == home).take(Bridge::BATCH - 1)
        {
            if let Ok(Some(job)) = guarded(|| self.later_job(other, options)) {
                jobs.push(job);
                later.push((other, options.opt, options.isa));
            }
        }
        let mut outcomes = bridge.compile(&jobs, options.opt, options.isa);
        self.real_jit.ready.replace(later.into_iter().zip(outcomes.drain(1..)).collect());
        outcomes.remove(0)
    }

    fn job(
        &self,
        key: MethodKey,
        types: &Types,
        body: &Body,
        options: &ViewOptions,
    ) -> Result<Job, BridgeError> {
        let has_inlinees = options.comments && options.opt == Opt::Full;
        Job::new(self.bridge(self.home_of(key), options)?, types, body, has_inlinees)
    }

    fn later_job(&self, key: MethodKey, options: &ViewOptions) -> Option<Job> {
        if self.source_of(MethodId(key.0)).is_some_and(|it| it.first_error().is_some()) {
            return None;
        }
        let analysed = self.analyze_for(key, Compiler::RyuJit);
        self.job(key, analysed.types, analysed.outcome.as_ref().ok()?, options).ok()
    }

    /// The assembly that the runtime is to load as its input, with all that it refers to. For an
    /// instance that may be the one of a type argument.
    fn home_of(&self, key: MethodKey) -> ModuleId {
        let Some(def) = self.own_def(MethodId(key.0)) else { return Types::MAIN };
        let method = self.types.method(MethodId(key.0));
        let mut pending = [self.types.type_arguments(method.owner), &method.arguments].concat();
        while let Some(ty) = pending.pop() {
            pending.extend(
                self.types.type_arguments(ty).iter().copied().chain(self.types.element(ty)),
            );
            let module = self.types.def(ty).map(|it| it.module);
            if let Some(other) =
                module.filter(|it| *it != def.module && self.own_modules.contains(it))
            {
                return other;
            }
        }
        def.module
    }

    fn bridge(&self, home: ModuleId, options: &ViewOptions) -> Result<&Bridge, BridgeError> {
        let assemblies = &self.opened.assemblies;
        let newest = Bridge::installation(options.target, options.system)?;
        let bridges = &self.real_jit.bridges;
        let bridge = bridges.get(&home).unwrap_or_else(|| {
            let member = self.members().find(|it| it.module == home);
            let image = member.map_or(&self.opened.image, |it| it.image);
            let dotnet = assemblies.dotnet().unwrap_or(newest);
            let bridge = Bridge::new(dotnet, image.clone(), &assemblies.needed_by(image));
            bridges.insert(home, Box::new(bridge))
        });
        bridge.as_ref().map_err(BridgeError::clone)
    }
}
