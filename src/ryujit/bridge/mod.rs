//! Has an installed .NET compile methods, and gathers what it says about them.
//!
//! None of the user's code runs: methods are prepared and never called, the driver loads only
//! [disarmed](disarm) copies, and it opens no native library.
//!
//! A listing should not depend on what else was asked for, yet RyuJIT calls a method that has code
//! already by another instruction. A load context for each method would settle that, but at a cost
//! of methods times the size of the assembly. So the methods are dealt among as many contexts as a
//! budget allows, and one that turns out to have met an earlier one's traces is compiled again.

mod cursor;
mod disarm;
mod failure;
mod homes;
mod inlinees;
mod job;
mod nettrace;
mod process;
mod protocol;
mod results;
#[cfg(test)]
mod tests;
mod trace;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use failure::BridgeError;
pub(super) use inlinees::{InlineTree, Inlinee};
pub(crate) use job::Job;
pub(crate) use process::KeepWarm;
pub(super) use trace::Compilation;

use self::disarm::disarmed;
use self::process::{Settings, Stopped};
use self::protocol::{Command, Script};
use self::results::Results;
use crate::dotnet::{CORE_LIBRARY_FILE, Installation};
use crate::listing::{Listing, Opt, Target};
use crate::metadata::Image;
use crate::types::{Def, TypeId};

/// How many bytes of assemblies one driver may load beyond its first copy of them.
const CONTEXT_BUDGET: usize = 16 << 20;
/// How long one method may take.
const PATIENCE: Duration = Duration::from_secs(60);

/// What an address in the code stands for.
#[derive(Clone, Copy)]
pub(super) enum Constant {
    Literal(Def),
    Type(TypeId),
}

/// What RyuJIT made of a [`Job`].
pub(crate) struct Compiled {
    pub(super) listing: Listing,
    pub(super) events: Compilation,
    pub(super) constants: Vec<(u64, Constant)>,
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
    /// The answers to the loading of its context, and to its own first command.
    load: usize,
    answer: usize,
}

impl Bridge {
    /// How many jobs are worth giving [`Bridge::compile`] at once.
    pub const BATCH: usize = 1000;

    /// Fails if the real JIT cannot be asked for this target.
    pub fn installation(target: Target) -> Result<&'static Installation, BridgeError> {
        let dotnet = Installation::find().ok_or(BridgeError::NotInstalled)?;
        if dotnet.major_version() < 8 {
            return Err(BridgeError::TooOld(dotnet.version.clone()));
        }
        if target != Target::default() {
            return Err(BridgeError::OtherTarget(target));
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
        Ok(Bridge { dotnet, input, copies, context_budget: CONTEXT_BUDGET, patience: PATIENCE })
    }

    /// One outcome for each job. A crash or a hang costs only the method that caused it.
    pub fn compile(&self, jobs: &[Job], opt: Opt) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        let mut pending: Vec<Vec<_>> = vec![jobs.iter().enumerate().collect()];
        while let Some(round) = pending.pop() {
            if !round.is_empty() {
                pending.extend(self.run_round(&round, opt, &mut outcomes));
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
        let settings = Settings { opt, uses_precompiled: self.copies.is_some() };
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
                    let length = 1 + it.job.literals.len() + it.job.types.len();
                    during.is_some_and(|command| (it.answer..it.answer + length).contains(&command))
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
            asked.extend(round.iter().map(|&job| ask(&mut script, load, job)));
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
                asked.extend(own.map(|&job| ask(&mut script, load, job)));
            }
        };
        let (initializers, others): (Vec<_>, Vec<_>) =
            round.iter().partition(|(_, job)| job.is_initializer);
        if !others.is_empty() {
            deal(&copies.input, &others);
        }
        if !initializers.is_empty() {
            let shown: Vec<_> = initializers.iter().map(|(_, job)| job.token).collect();
            deal(&disarmed(&self.input, &shown, self.dotnet.release())?, &initializers);
        }
        Ok((script, asked))
    }
}

fn ask<'a>(script: &mut Script, load: usize, (index, job): (usize, &'a Job)) -> Asked<'a> {
    let Job { token, of_type, of_method, .. } = job;
    let answer = script.add(Command::Compile { token: *token, of_type, of_method });
    for literal in &job.literals {
        script.add(Command::AddressOfLiteral(literal.token));
    }
    for (_, name) in &job.types {
        script.add(Command::AddressOfType(name));
    }
    Asked { index, job, load, answer }
}

/// Reads `bytes` as each kind of record that comes from a runtime.
#[cfg(any(test, fuzzing))]
pub(crate) fn read_every_way(bytes: &[u8]) {
    use crate::dotnet::Release;

    for release in [Release::Net8, Release::Net10] {
        for compilation in trace::read(bytes, Some(release)).compilations {
            assert!(compilation.map.is_sorted());
        }
        let homes = homes::decode(bytes, release, Target::X64, 2);
        assert!(homes.iter().all(|it| it.range.start <= it.range.end));
        let tree = inlinees::decode(bytes, release).unwrap_or_default();
        assert!(tree.mappings.iter().all(|it| (it.inlinee.0 as usize) < tree.nodes.len()));
    }
}
