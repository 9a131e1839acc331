//! Has an installed .NET compile methods, and gathers what it says about them.
//!
//! None of the user's code runs: methods are prepared and never called, the driver loads only
//! [disarmed](disarm) copies, and it opens no native library.
//!
//! A listing should not depend on what else was asked for, yet RyuJIT calls a method that has code
//! already by another instruction. A load context for each method would settle that, but at a cost
//! of methods times the size of the assembly. So the methods are dealt among as many contexts as a
//! budget allows, and one that turns out to have met an earlier one's traces is compiled again.

mod constants;
mod disarm;
mod failure;
mod job;
mod process;
mod protocol;
mod results;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

pub(crate) use failure::BridgeError;
pub(crate) use job::Job;
pub(crate) use process::KeepWarm;
#[cfg(test)]
pub(super) use process::assemble;

use self::disarm::disarmed;
use self::process::{Settings, Stopped};
use self::protocol::{Command, Script};
use self::results::Results;
use super::events::trace::Compilation;
use crate::dotnet::{CORE_LIBRARY_FILE, Installation};
use crate::listing::{IsaLimit, Listing, Opt, Target};
use crate::metadata::Image;
use crate::target::Symbol;

/// How many bytes of assemblies one driver may load beyond its first copy of them.
const CONTEXT_BUDGET: usize = 16 << 20;
/// How long one method may take.
const PATIENCE: Duration = Duration::from_secs(60);

/// Whose a method is.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    /// These two are compiled from copies, afresh in each context.
    Input,
    Reference,
    /// A process has one copy of it, and may have compiled the method for its own use.
    Framework,
}

/// What RyuJIT made of a [`Job`].
pub(crate) struct Compiled {
    pub(super) listing: Listing,
    pub(super) events: Compilation,
    pub(super) symbols: Vec<(u64, Symbol)>,
    /// The version of the runtime.
    pub(super) runtime: String,
    /// The size of `Vector<T>` in the process that compiled it, in bytes.
    pub vector_size: u32,
}

pub(crate) type Outcome = Result<Compiled, BridgeError>;

/// The installed runtime, with the assemblies that it is to compile from.
pub(crate) struct Bridge {
    dotnet: &'static Installation,
    input: Arc<Image>,
    references: Vec<Arc<Image>>,
    /// `None` if the input is the runtime's own core library, of which there is only ever one.
    copies: Option<Copies>,
    context_budget: usize,
    patience: Duration,
}

struct Copies {
    input: Vec<u8>,
    references: Vec<Vec<u8>>,
}

/// A job in a script.
struct Asked<'a> {
    /// Among the jobs that [`Bridge::compile`] was given.
    index: usize,
    job: &'a Job,
    /// The answers to the loading of its context, and to its compiling.
    load: usize,
    answer: usize,
    /// The answers that give the addresses of its constants.
    addresses: Vec<(usize, Symbol)>,
}

impl Bridge {
    /// How many jobs are worth giving [`Bridge::compile`] at once.
    pub const BATCH: usize = 1000;

    /// Fails if the real JIT cannot be asked for this target.
    pub fn installation(
        target: Target,
        system: crate::target::System,
    ) -> Result<&'static Installation, BridgeError> {
        let dotnet = Installation::find().ok_or(BridgeError::NotInstalled)?;
        if dotnet.major_version() < 8 {
            return Err(BridgeError::TooOld(dotnet.version.clone()));
        }
        if target != Target::default() {
            return Err(BridgeError::OtherTarget(target));
        }
        if system != crate::target::System::HOST {
            return Err(BridgeError::OtherSystem(system));
        }
        Ok(dotnet)
    }

    /// `references` are those that the framework does not have.
    pub fn new(
        dotnet: &'static Installation,
        input: Arc<Image>,
        references: &[Arc<Image>],
    ) -> Result<Bridge, BridgeError> {
        let copies = if input.assembly_name() == "System.Private.CoreLib" {
            let installed = dotnet.framework.join(CORE_LIBRARY_FILE);
            if dotnet.framework_file(&installed) != Some(input.bytes()) {
                return Err(BridgeError::ForeignCore(installed));
            }
            None
        } else {
            let references = references.iter().map(|it| disarmed(it, &[], dotnet.release()));
            let references = references.collect::<Result<_, _>>()?;
            Some(Copies { input: disarmed(&input, &[], dotnet.release())?, references })
        };
        Ok(Bridge {
            dotnet,
            input,
            references: references.to_vec(),
            copies,
            context_budget: CONTEXT_BUDGET,
            patience: PATIENCE,
        })
    }

    fn owner_of_input(&self) -> Owner {
        if self.copies.is_some() { Owner::Input } else { Owner::Framework }
    }

    /// A token means nothing in another build of the assembly, so the runtime must have this one.
    fn owner_of(&self, image: &Image) -> Result<Owner, BridgeError> {
        if self.references.iter().any(|it| it.bytes() == image.bytes()) {
            return Ok(Owner::Reference);
        }
        let name = image.assembly_name();
        let installed = self.dotnet.framework.join(format!("{name}.dll"));
        if self.dotnet.framework_file(&installed) == Some(image.bytes()) {
            return Ok(Owner::Framework);
        }
        Err(BridgeError::NotInstalledAssembly(name.into()))
    }

    /// One outcome for each job. A crash or a hang costs only the method that caused it.
    pub fn compile(&self, jobs: &[Job], opt: Opt, isa: Option<IsaLimit>) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        // The framework's methods need a process that ignores their precompiled code.
        let (framework, copied) =
            jobs.iter().enumerate().partition(|(_, job)| job.owner == Owner::Framework);
        let mut pending: Vec<Vec<_>> = vec![framework, copied];
        while let Some(round) = pending.pop() {
            if !round.is_empty() {
                pending.extend(self.run_round(&round, opt, isa, &mut outcomes));
            }
        }
        outcomes.sort_by_key(|&(index, _)| index);
        outcomes.into_iter().map(|(_, outcome)| outcome).collect()
    }

    /// Settles at least one of the jobs, in one process, and returns rounds for the others.
    fn run_round<'a>(
        &self,
        round: &[(usize, &'a Job)],
        opt: Opt,
        isa: Option<IsaLimit>,
        outcomes: &mut Vec<(usize, Outcome)>,
    ) -> Vec<Vec<(usize, &'a Job)>> {
        let mut fail_all = |error: BridgeError| {
            outcomes.extend(round.iter().map(|&(index, _)| (index, Err(error.clone()))));
            Vec::new()
        };
        let (script, asked) = match self.script(round) {
            Ok(planned) => planned,
            Err(error) => return fail_all(error),
        };
        let settings =
            Settings { opt, isa, uses_precompiled: round[0].1.owner != Owner::Framework };
        let as_round = |asked: &[Asked<'a>]| asked.iter().map(|it| (it.index, it.job)).collect();
        match process::run(self.dotnet, settings, &script, self.patience) {
            Ok(output) => {
                let mut again = Vec::new();
                let results = Results::new(self, output);
                for (asked, outcome) in asked.iter().zip(results.outcomes(&asked)) {
                    match outcome {
                        Some(outcome) => outcomes.push((asked.index, outcome)),
                        None => again.push((asked.index, asked.job)),
                    }
                }
                // Callers then come before the callees that they met.
                again.reverse();
                vec![again]
            }
            Err(Stopped { error, during }) => {
                let is_at_work = |it: &Asked| {
                    let mut own = it.addresses.iter().map(|&(answer, _)| answer).chain([it.answer]);
                    own.any(|answer| Some(answer) == during)
                };
                let Some(culprit) = asked.iter().position(is_at_work) else {
                    return fail_all(error);
                };
                outcomes.push((asked[culprit].index, Err(error)));
                vec![as_round(&asked[..culprit]), as_round(&asked[culprit + 1..])]
            }
        }
    }

    fn script<'a>(
        &self,
        round: &[(usize, &'a Job)],
    ) -> Result<(Script, Vec<Asked<'a>>), BridgeError> {
        let mut script = Script::default();
        let mut asked = Vec::new();
        let Some(copies) = &self.copies else {
            let load = script.add(Command::UseCore);
            asked.extend(self.ask(&mut script, load, round.iter().copied()));
            return Ok((script, asked));
        };
        let mut size = copies.input.len();
        for reference in &copies.references {
            script.add(Command::AddReference(reference));
            size += reference.len();
        }
        let mut deal = |input: &[u8], jobs: &[(usize, &'a Job)]| {
            script.add(Command::SetInput(input));
            let contexts = (1 + self.context_budget / size).min(jobs.len());
            for first in 0..contexts {
                let load = script.add(Command::LoadAfresh);
                let own = jobs[first..].iter().step_by(contexts);
                asked.extend(self.ask(&mut script, load, own.copied()));
            }
        };
        let (initializers, others): (Vec<_>, Vec<_>) =
            round.iter().partition(|(_, job)| job.is_initializer);
        if !others.is_empty() {
            deal(&copies.input, &others);
        }
        if !initializers.is_empty() {
            let shown: Vec<_> = initializers.iter().map(|(_, job)| job.definition.token).collect();
            deal(&disarmed(&self.input, &shown, self.dotnet.release())?, &initializers);
        }
        Ok((script, asked))
    }

    /// The jobs of one context. Addresses are asked for last, so that loading their types changes
    /// no code, and only once for all.
    fn ask<'a>(
        &self,
        script: &mut Script,
        load: usize,
        jobs: impl Iterator<Item = (usize, &'a Job)>,
    ) -> Vec<Asked<'a>> {
        let mut asked = Vec::new();
        for (index, job) in jobs {
            let Job { definition, owner, of_type, of_method, .. } = job;
            let assembly = Some(&*definition.assembly).filter(|_| *owner != Owner::Input);
            let token = definition.token;
            let answer = script.add(Command::Compile { assembly, token, of_type, of_method });
            asked.push(Asked { index, job, load, answer, addresses: Vec::new() });
        }
        let release = self.dotnet.release();
        let mut answers = FxHashMap::default();
        for Asked { job, addresses, .. } in &mut asked {
            for (symbol, address) in job.constants.iter().filter(|it| it.1.can_be_read_on(release))
            {
                let ask = || script.add(Command::AddressOf(address));
                addresses.push((*answers.entry(address).or_insert_with(ask), *symbol));
            }
        }
        asked
    }
}
