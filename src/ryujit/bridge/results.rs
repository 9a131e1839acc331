//! Joins a driver's answers, events and listings, and finds each job's among them.
//!
//! Names are spelt differently by each version of the JIT, so a job is known by its token and by
//! the time at which it was compiled.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::disarm::INITIALIZER;
use super::failure::BridgeError;
use super::process::Output;
use super::{Asked, Bridge, Compiled, Job, Outcome, Owner};
use crate::listing::{Listing, Target};
use crate::metadata::Token;
use crate::ryujit::events::homes;
use crate::ryujit::events::inlinees::Definition;
use crate::ryujit::events::trace::{self, Compilation};
use crate::ryujit::parse;

pub(super) struct Results<'a> {
    bridge: &'a Bridge,
    output: Output,
    is_trace_whole: bool,
    /// By the time at which they were finished.
    compilations: Vec<Compilation>,
    /// One for each of the compilations.
    listings: Vec<Option<Listing>>,
    /// The compilations of each method.
    of_row: FxHashMap<Definition, Vec<usize>>,
}

/// What the jobs so far have left in a load context, that may change a later one's code.
#[derive(Default)]
struct Leftovers {
    load: usize,
    rows: FxHashSet<Token>,
    /// Classes and names, as events spell them.
    names: FxHashSet<(String, String)>,
    has_initialized_class: bool,
}

impl<'a> Results<'a> {
    pub fn new(bridge: &'a Bridge, output: Output) -> Self {
        let trace = trace::read(&output.trace, bridge.dotnet.release());
        let mut compilations = trace.compilations;
        compilations.sort_by_key(|it| it.finished_at);
        let listings = listings_for(
            &compilations,
            parse::listings_in(&output.listings).into_iter().map(|it| it.listing).collect(),
        );
        let mut of_row = FxHashMap::<_, Vec<_>>::default();
        for (index, compilation) in compilations.iter().enumerate() {
            if let Some(definition) = &compilation.definition {
                of_row.entry(definition.clone()).or_default().push(index);
            }
        }
        Results { bridge, output, is_trace_whole: trace.is_whole, compilations, listings, of_row }
    }

    /// `None` for a job that must be compiled again, which the first of a context never is.
    pub fn outcomes(&self, asked: &[Asked]) -> Vec<Option<Outcome>> {
        let mut leftovers = Leftovers::default();
        let mut outcomes = Vec::new();
        for asked in asked {
            if asked.load != leftovers.load {
                leftovers = Leftovers { load: asked.load, ..Leftovers::default() };
            }
            let found = self.find(asked);
            let compilation = found.as_ref().ok().map(|&it| &self.compilations[it]);
            let is_affected =
                asked.job.owner != Owner::Framework && leftovers.affect(asked.job, compilation);
            leftovers.add(asked.job, &self.compilations[self.compiled_for(asked)]);
            let outcome = || self.compiled(asked, found?);
            outcomes.push((!is_affected).then(outcome));
        }
        outcomes
    }

    /// The compilations that were finished while the driver obeyed this job's command.
    fn compiled_for(&self, asked: &Asked) -> Range<usize> {
        let until = |answer: usize| {
            let time = self.output.answers[answer].time;
            self.compilations.partition_point(|it| it.finished_at <= time)
        };
        let end = until(asked.answer);
        until(asked.answer - 1).min(end)..end
    }

    fn find(&self, asked: &Asked) -> Result<usize, BridgeError> {
        let answers = &self.output.answers;
        answers[asked.load].value.clone().map_err(|it| BridgeError::CannotLoad(it.message))?;
        let handle =
            answers[asked.answer].value.clone().map_err(|it| BridgeError::Rejected(it.message))?;
        let during = self.compiled_for(asked);
        let mut candidates = self.of_row.get(&asked.job.definition).into_iter().flatten().copied();
        // The handle may be a stub's: one that unboxes, or that leads to code that instances share.
        let is_same = |&index: &usize| {
            let compilation = &self.compilations[index];
            compilation.method_id == handle
                || compilation.type_arguments == asked.job.shared_arguments
        };
        let found = if asked.job.owner == Owner::Framework {
            // The runtime may have needed the method before it was asked for.
            let now = candidates.clone().filter(is_same).rfind(|it| during.contains(it));
            now.or_else(|| candidates.find(is_same))
        } else {
            candidates.rfind(|it| during.contains(it))
        };
        match found {
            Some(index) => Ok(index),
            None if self.is_trace_whole => Err(BridgeError::ProvidedByRuntime),
            None => Err(self.explain(BridgeError::UnreadableTrace)),
        }
    }

    /// The runtime says nothing when it cannot write its files.
    fn explain(&self, symptom: BridgeError) -> BridgeError {
        self.output.folder_failure.clone().unwrap_or(symptom)
    }

    fn compiled(&self, asked: &Asked, index: usize) -> Outcome {
        let job = asked.job;
        let method = self.listings[index].clone();
        let mut method = method.ok_or_else(|| self.explain(BridgeError::UnreadableListing))?;
        let mut events = self.compilations[index].clone();
        if job.is_initializer && events.name != INITIALIZER {
            restore_name(&mut method, &mut events);
        }
        let info = self.output.debug_info.get(&events.address);
        if let Some((info, release)) = info.zip(self.bridge.dotnet.release()) {
            events.homes = homes::decode(info, release, Target::default(), job.arguments);
        }

        let mut symbols = Vec::new();
        for &(answer, symbol) in &asked.addresses {
            if let Ok(address @ 1..) = self.output.answers[answer].value {
                symbols.push((address, symbol));
            }
        }
        let runtime = self.bridge.dotnet.version.clone();
        Ok(Compiled {
            listing: method,
            events,
            symbols,
            runtime,
            vector_size: self.output.vector_size,
        })
    }
}

impl Leftovers {
    /// The calls of its inlinees are known only from the events, and those of unoptimised code only
    /// from the IL.
    fn affect(&self, job: &Job, compilation: Option<&Compilation>) -> bool {
        let mut calls = compilation.iter().flat_map(|it| &it.inlining);
        let is_optimised = calls.clone().next().is_some();
        self.has_initialized_class
            || self.rows.contains(&job.definition.token) && compilation.is_none()
            || !is_optimised && job.callees.iter().any(|it| self.rows.contains(it))
            || calls.any(|it| {
                it.refusal.is_some() && self.names.contains(&(it.class.clone(), it.name.clone()))
            })
    }

    fn add(&mut self, job: &Job, compilations: &[Compilation]) {
        self.rows.insert(job.definition.token);
        for compilation in compilations {
            self.names.insert((compilation.class.clone(), compilation.name.clone()));
            // An empty initializer ran, so its class's fields would now be folded to zero.
            self.has_initialized_class |= compilation.name == INITIALIZER && !job.is_initializer;
        }
    }
}

/// Listings and events come in the same order, and agree on each method's size and simple name.
fn listings_for(compilations: &[Compilation], methods: Vec<Listing>) -> Vec<Option<Listing>> {
    let mut waiting = FxHashMap::<u32, VecDeque<usize>>::default();
    for (index, compilation) in compilations.iter().enumerate() {
        waiting.entry(compilation.size).or_default().push_back(index);
    }
    let mut listings = vec![None; compilations.len()];
    for method in methods {
        let Some(of_size) = method.size.and_then(|it| waiting.get_mut(&it)) else { continue };
        let is_same = |&it: &usize| method.name.contains(&format!(":{}", compilations[it].name));
        if let Some(index) = of_size.iter().position(is_same).and_then(|it| of_size.remove(it)) {
            listings[index] = Some(method).filter(|it| !it.traits.is_mixed);
        }
    }
    listings
}

/// Of an initializer that had to lose its dot.
fn restore_name(method: &mut Listing, events: &mut Compilation) {
    for text in method.header.iter_mut().take(1).chain([&mut method.name]) {
        *text = text.replace(":cctor(", ":.cctor(");
    }
    events.name = INITIALIZER.into();
}
