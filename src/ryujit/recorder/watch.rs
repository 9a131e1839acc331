//! Follows one runtime from its start to its end.
//!
//! Memory is gone when the process is, and a crash sends no profile. So what a listing needs from
//! memory is read as soon as its events come, and the profiles are read again and again.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{self, Read};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::contents::Contents;
use super::host::{self, Connection};
use super::memory::{Memory, ProfilePlace};
use super::pairing::Pairing;
use super::port::{self, ProcessInfo, Runtime, TraceId};
use super::program::{self, Mapping, Program};
use super::sampler::{self, NoSampler, Sampler};
use super::selection::{Filter, Selection};
use super::tally::Tally;
use super::tap::Tap;
use super::{Message, Shared};
use crate::dotnet::Release;
use crate::listing::{Listing, Referent};
use crate::ryujit::events::journal::{Journal, PROVIDERS};
use crate::ryujit::events::profile::Record;
use crate::ryujit::plan::{Awaited, SamplerChoice};
use crate::ryujit::recording::format::Sampling;

const TICK: Duration = Duration::from_millis(25);
/// How often the profiles and the map of memory are read.
const SURVEY_PERIOD: Duration = Duration::from_millis(200);
/// How long a runtime may be silent after it was asked to end its trace.
const STOP_PATIENCE: Duration = Duration::from_secs(3);

pub(super) struct Orders {
    pub command: Vec<OsString>,
    pub selection: Selection,
    pub sampler: SamplerChoice,
    /// If there are any, watching ends when they have their final code.
    pub awaited: Vec<Awaited>,
}

/// All that was learnt of a process.
pub(super) struct Watched {
    pub program: Program,
    pub runtime: String,
    pub started_at: u64,
    pub filter: Filter,
    pub journal: Journal,
    pub pairing: Pairing,
    pub tally: Tally,
    pub sampling: Result<Sampling, NoSampler>,
    pub mappings: Vec<Mapping>,
    pub contents: Contents,
    pub found: Found,
    pub is_memory_forbidden: bool,
    pub has_awaited_code: bool,
}

/// What was read from memory.
#[derive(Default)]
pub(super) struct Found {
    /// By compilation.
    pub variables: FxHashMap<usize, Vec<u8>>,
    /// For each number in the listings that may be an address.
    pub pointees: BTreeMap<u64, Pointee>,
    /// By MethodDesc.
    pub profiles: FxHashMap<u64, Vec<Record>>,
    profile_places: FxHashMap<u64, ProfilePlace>,
}

/// Each is a guess, until the events confirm it.
pub(super) struct Pointee {
    pub method_table: Option<u64>,
    pub text: Option<String>,
    pub precode_of: Option<u64>,
}

/// Records a runtime if it is one of the command's programs, and otherwise lets it run.
pub(super) fn welcome(mut runtime: Runtime, shared: &Shared, messages: &Sender<Message>) {
    let pid = runtime.pid;
    let is_program =
        |info: &ProcessInfo| !program::is_tool(&info.entry_assembly, &shared.orders.command);
    let is_ours = shared.family.has(pid);
    let info = is_ours.then(|| runtime.info());
    let Some(info) = info.filter(|it| it.as_ref().map_or(true, is_program)) else {
        return runtime.pass_over();
    };
    messages.send(Message::Began(pid)).ok();
    let name = info.as_ref().map_or("a .NET process".into(), |it| it.entry_assembly.clone());
    let work =
        std::panic::AssertUnwindSafe(|| Ok(Watch::start(&mut runtime, info?, shared)?.run()));
    // The session waits for this message, whatever happens.
    let outcome = std::panic::catch_unwind(work)
        .unwrap_or_else(|_| Err(io::Error::other("jitview's recorder failed")));
    let outcome = outcome.map_err(|error| format!("{name} was not recorded: {error}"));
    messages.send(Message::Finished(pid, outcome.map(Box::new))).ok();
    runtime.pass_over();
}

struct Watch<'a> {
    runtime: &'a Runtime,
    shared: &'a Shared,
    release: Option<Release>,
    trace: (TraceId, Connection),
    tap: Option<Tap>,
    sampler: Option<Sampler>,
    memory: Memory,
    /// How many of the journal's compilations have been dealt with.
    compilations_seen: usize,
    awaited: Vec<&'a Awaited>,
    watched: Watched,
}

impl<'a> Watch<'a> {
    fn start(runtime: &'a mut Runtime, info: ProcessInfo, shared: &'a Shared) -> io::Result<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let ProcessInfo { entry_assembly, version } = info;
        let major = version.split('.').next().and_then(|it| it.parse().ok()).unwrap_or(0_u32);
        if major < 8 {
            return Err(io::Error::other(format!(
                "it runs on .NET {version}, and 8 is the oldest that can be"
            )));
        }
        let orders = &shared.orders;
        let program = Program::of(runtime.pid, entry_assembly);
        let filter = orders.selection.filter(&program, major >= 10);
        let link = shared.folder.join(COUNT.fetch_add(1, Ordering::Relaxed).to_string());
        let tap = Tap::open(&link)
            .map_err(|it| io::Error::other(format!("its listings have nowhere to go: {it}")))?;
        runtime.set_variable(port::OUTPUT, &link.to_string_lossy())?;
        runtime.set_variable(port::FILTER, &filter.text)?;
        // A long rundown also holds an exiting process back until its last methods have been read.
        let trace = runtime.start_trace(&PROVIDERS, orders.awaited.is_empty())?;
        trace.1.set_read_timeout(Some(TICK))?;
        let memory = Memory::of(runtime.pid);
        let (sampling, sampler) = match Sampler::start(runtime.pid, orders.sampler) {
            Ok(sampler) => (Ok(sampler.description()), Some(sampler)),
            Err(reason) => (Err(reason), None),
        };
        runtime.resume()?;
        let release = Release::of(&version);
        let watched = Watched {
            program,
            runtime: version,
            started_at: sampler::now(),
            filter,
            journal: Journal::new(release),
            pairing: Pairing::default(),
            tally: Tally::default(),
            sampling,
            mappings: Vec::new(),
            contents: Contents::default(),
            found: Found::default(),
            is_memory_forbidden: memory.is_forbidden(),
            has_awaited_code: false,
        };
        let awaited = orders.awaited.iter().collect();
        let tap = Some(tap);
        Ok(Watch {
            runtime,
            shared,
            release,
            trace,
            tap,
            sampler,
            memory,
            compilations_seen: 0,
            awaited,
            watched,
        })
    }

    fn run(mut self) -> Watched {
        let mut buffer = vec![0; 1 << 16];
        let mut next_survey = Instant::now();
        let mut last_heard = Instant::now();
        let mut stop = None;
        while !self.watched.journal.is_whole() {
            match self.trace.1.read(&mut buffer) {
                Ok(0) => break,
                Ok(count) => {
                    self.watched.journal.read(&buffer[..count]);
                    last_heard = Instant::now();
                }
                Err(error)
                    if matches!(
                        error.kind(),
                        io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted
                    ) => {}
                Err(_) => break,
            }
            self.catch_up();
            if Instant::now() >= next_survey {
                let start = Instant::now();
                self.survey();
                // With very many profiles, it takes a small share of one processor and no more.
                next_survey = start + SURVEY_PERIOD.max(start.elapsed() * 50);
            }
            let is_over =
                self.watched.has_awaited_code || self.shared.is_over.load(Ordering::SeqCst);
            if is_over && stop.is_none() {
                stop = Some(self.runtime.stop_trace(&self.trace.0));
                last_heard = Instant::now();
            }
            if stop.is_some() && last_heard.elapsed() > STOP_PATIENCE {
                break;
            }
        }
        for printed in self.tap.take().into_iter().flat_map(Tap::close) {
            self.watched.pairing.add(printed);
        }
        self.pair();
        self.watched.pairing.close();
        self.pair();
        self.catch_up();
        self.survey();
        self.watched
    }

    fn catch_up(&mut self) {
        let Watched { journal, pairing, tally, contents, program, has_awaited_code, .. } =
            &mut self.watched;
        if let Some(sampler) = &mut self.sampler {
            tally.add_samples(sampler.take());
        }
        self.tap.iter_mut().flat_map(Tap::take).for_each(|it| pairing.add(it));
        if self.shared.orders.awaited.is_empty() {
            contents.keep_up(&journal.notes.modules, program);
        }
        let compilations = journal.compiler.compilations();
        let seen = std::mem::replace(&mut self.compilations_seen, compilations.len());
        for (index, it) in compilations.iter().enumerate().skip(seen) {
            tally.add_code(index, it.address..it.address + u64::from(it.size), it.finished_at);
            let is_own = |awaited: &&Awaited| it.definition.as_ref() == Some(&awaited.definition);
            if it.is_final() && self.awaited.iter().any(is_own) {
                self.awaited.retain(|it| !is_own(it));
                *has_awaited_code = self.awaited.is_empty();
            }
        }
        if seen < compilations.len() {
            self.pair();
        }
    }

    fn pair(&mut self) {
        for (compilation, listing) in self.watched.pairing.pair(&self.watched.journal, &self.memory)
        {
            self.read_memory_for(compilation, &listing);
        }
    }

    fn read_memory_for(&mut self, index: usize, listing: &Listing) {
        let Watched { journal, found, .. } = &mut self.watched;
        let memory = &self.memory;
        let compilation = &journal.compiler.compilations()[index];
        if let Some(variables) = self.release.and_then(|it| memory.variables(compilation, it)) {
            found.variables.insert(index, variables);
        }
        let addresses =
            listing.numbers().into_iter().filter(|it| (1 << 32..1 << 48).contains(&it.value));
        let mut probes = BTreeSet::new();
        for number in addresses {
            let address = number.value;
            found.pointees.entry(address).or_insert_with(|| {
                let method_table = memory.word(address);
                let is_string =
                    method_table.and_then(|it| journal.type_name(it)) == Some("System.String");
                let text = is_string.then(|| memory.string(address)).flatten();
                Pointee { method_table, text, precode_of: memory.method_of_precode(address) }
            });
            if is_for_probe(listing, number.instructions.start) {
                probes.insert(address);
            }
        }
        let method = compilation.method_id;
        if !found.profile_places.contains_key(&method) {
            // A probe's other argument may be an address too.
            let place = probes.into_iter().take(4).find_map(|it| memory.find_profile(method, it));
            found.profile_places.extend(place.map(|it| (method, it)));
        }
    }

    fn survey(&mut self) {
        let Watched { found, tally, mappings, .. } = &mut self.watched;
        for (&method, &place) in &found.profile_places {
            found.profiles.extend(self.memory.profile(place).map(|it| (method, it)));
        }
        tally.compact(sampler::now());
        let latest = host::mappings(self.runtime.pid);
        // A process that is ending gives part of its map, or none.
        if latest.len() >= mappings.len() {
            *mappings = latest;
        }
    }
}

/// Whether the next call is of a helper that adds to the profile.
fn is_for_probe(listing: &Listing, at: usize) -> bool {
    let call =
        listing.instructions[at..].iter().find(|it| it.referent.is_some() || it.asm.is_call());
    let referent = call.and_then(|it| it.referent.as_ref());
    matches!(referent, Some(Referent::Helper(name)) if name.contains("PROFILE"))
}
