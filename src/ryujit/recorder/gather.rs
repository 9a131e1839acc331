//! Turns what was learnt of a process into its part of the recording.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustc_hash::FxHashMap;

use super::program::Mapping;
use super::watch::{Found, Pointee, Watched};
use crate::ryujit::events::journal::Journal;
use crate::ryujit::events::profile::{Kind, Record};
use crate::ryujit::events::trace::Compilation;
use crate::ryujit::recording::format::*;

pub(super) fn add(recording: &mut Recording, watched: Watched, holds_assemblies: bool) {
    let Watched { program, runtime, filter, journal, mut pairing, tally, found, .. } = watched;
    pairing.pair_the_rest(&journal);
    let compilations = journal.compiler.compilations();
    let mut counted = tally.finish();
    let mut methods = Methods::new(&journal);
    let mut versions = Vec::new();
    let mut text = String::new();
    // The runtime makes these only because it is being traced.
    pairing.entries.retain(|it| !it.printed.title.contains(":InvokeStub_EventAttribute."));
    for entry in pairing.entries {
        let mut version = Version::default();
        if let Some(index) = entry.compilation {
            let compilation = &compilations[index];
            if !filter.admits(compilation.definition.as_ref().map(|it| &*it.assembly)) {
                continue;
            }
            version = methods.version(compilation);
            version.samples = counted.in_code.remove(&index).unwrap_or_default();
            let variables = found.variables.get(&index);
            version.variables = variables.map(|it| BASE64_STANDARD.encode(it)).unwrap_or_default();
        }
        version.listing = entry.printed.text.map(|listing| {
            let start = text.len();
            text.extend([listing.trim_end(), "\n\n"]);
            (start, text.len())
        });
        versions.push(Version { title: entry.printed.title, ..version });
    }
    methods.add_profiles(&found);
    let addresses = found.pointees.iter().filter_map(|(&at, it)| methods.address(at, it)).collect();

    let mut elsewhere = BTreeMap::<String, u64>::new();
    for (index, samples) in counted.in_code {
        let Compilation { class, name, .. } = &compilations[index];
        *elsewhere.entry(format!("{class}:{name}")).or_default() +=
            samples.iter().map(|it| u64::from(it.1)).sum::<u64>();
    }
    let mut precompiled: Vec<_> = journal.notes.precompiled.iter().collect();
    precompiled.sort_by_key(|it| it.address);
    for (address, samples) in counted.outside {
        let before = precompiled[..precompiled.partition_point(|it| it.address <= address)].last();
        let name = match before.filter(|it| address - it.address < it.size.into()) {
            Some(it) => format!("{}:{}", it.class, it.name),
            None => file_at(&watched.mappings, address),
        };
        *elsewhere.entry(name).or_default() += u64::from(samples);
    }

    let mut gaps = gaps_in(&versions, &journal);
    if watched.is_memory_forbidden {
        gaps.push("its memory could not be read, so variables and objects go unnamed".into());
    }
    let sampling = watched.sampling.map_err(|it| gaps.push(format!("there are no samples: {it}")));
    let mut process = Process {
        name: program.name,
        runtime,
        sampling: sampling.ok(),
        listings: format!("listings/{}.asm", recording.run.processes.len() + 1),
        methods: methods.all,
        versions,
        addresses,
        elsewhere: elsewhere
            .into_iter()
            .map(|(name, samples)| Elsewhere { name, samples })
            .collect(),
        ..Process::default()
    };
    if holds_assemblies {
        let missing = watched.contents.add_to(&mut process, &mut recording.files, &journal);
        if !missing.is_empty() {
            gaps.push(format!("there is no file of {}, so no IL", missing.join(", ")));
        }
    }
    recording.files.insert(process.listings.clone(), text.into_bytes());
    recording.run.gaps.extend(gaps.iter().map(|gap| format!("{}: {gap}", process.name)));
    recording.run.processes.push(process);
}

fn gaps_in(versions: &[Version], journal: &Journal) -> Vec<String> {
    let mut gaps = Vec::new();
    let all = versions.len();
    if !journal.is_whole() {
        gaps.push(
            "it ended abruptly, so events of its last 0.1 s are missing, and profiles are those \
             of listed methods as they stood up to 0.2 s earlier"
                .into(),
        );
    }
    let mixed = versions.iter().filter(|it| it.listing.is_none()).count();
    if mixed > 0 {
        gaps.push(format!(
            "{mixed} of {all} versions have no code: their listings were cut short, or mixed as \
             threads compiled at once; fewer mix with a narrower -m, or DOTNET_JitDisasmOnlyOptimized=1"
        ));
    }
    let bare = versions.iter().filter(|it| it.listing.is_some() && it.method.is_none()).count();
    if bare > 0 {
        gaps.push(format!("{bare} of {all} versions have no events, so no IL and no samples"));
    }
    gaps
}

fn file_at(mappings: &[Mapping], address: u64) -> String {
    let file = mappings.iter().find(|it| it.addresses.contains(&address)).map(|it| &it.file);
    match file.and_then(|it| it.file_name()).map(|it| it.to_string_lossy()) {
        Some(name) if !name.starts_with("memfd:") => name.into_owned(),
        _ => "stubs and other code without a name".into(),
    }
}

/// The process's table of methods, which has those that something refers to.
struct Methods<'a> {
    journal: &'a Journal,
    /// By MethodDesc.
    names: FxHashMap<u64, (&'a str, &'a str)>,
    /// The runtime may give a freed dynamic method's MethodDesc to another, hence the name.
    indices: FxHashMap<(u64, &'a str), u32>,
    ids: Vec<u64>,
    all: Vec<Method>,
}

impl<'a> Methods<'a> {
    fn new(journal: &'a Journal) -> Self {
        let mut names = FxHashMap::default();
        for it in &journal.notes.precompiled {
            names.insert(it.method_id, (&*it.class, &*it.name));
        }
        for compilation in journal.compiler.compilations() {
            names.insert(compilation.method_id, (&*compilation.class, &*compilation.name));
            for it in &compilation.inlinees.nodes {
                names.entry(it.method_id).or_insert((&it.class, &it.name));
            }
        }
        Methods { journal, names, indices: FxHashMap::default(), ids: Vec::new(), all: Vec::new() }
    }

    fn known(&mut self, id: u64) -> Option<u32> {
        let (class, name) = *self.names.get(&id)?;
        Some(self.index(id, class, name))
    }

    fn index(&mut self, id: u64, class: &str, name: &'a str) -> u32 {
        *self.indices.entry((id, name)).or_insert_with(|| {
            let definition = definition(self.journal, id);
            self.ids.push(id);
            self.all.push(Method {
                class: class.into(),
                name: name.into(),
                definition,
                profile: None,
            });
            self.all.len() as u32 - 1
        })
    }

    fn version(&mut self, compilation: &'a Compilation) -> Version {
        // The runtime's tree has the method itself as its first node.
        let without_root = |node: u32| node.checked_sub(1);
        let tree = &compilation.inlinees;
        let method = self.index(compilation.method_id, &compilation.class, &compilation.name);
        let inlinees = tree.nodes.iter().skip(1).map(|node| Inlinee {
            method: self.index(node.method_id, &node.class, &node.name),
            parent: node.parent.and_then(|it| without_root(it.0)),
            il_offset: node.call_offset,
        });
        let mappings = tree.mappings.iter().filter(|_| tree.nodes.len() > 1);
        let refusals = compilation.inlining.iter().filter_map(|it| {
            let reason = it.refusal.clone()?;
            Some(Refusal { class: it.class.clone(), name: it.name.clone(), reason })
        });
        Version {
            method: Some(method),
            size: Some(compilation.size),
            statements: compilation.map.clone(),
            inlinees: inlinees.collect(),
            inlined_code: mappings
                .map(|it| (it.native_offset, without_root(it.inlinee.0), it.il_offset))
                .collect(),
            refusals: refusals.collect(),
            ..Version::default()
        }
    }

    /// The runtime's own account is final. Memory's may be a moment older.
    fn add_profiles(&mut self, found: &Found) {
        for (index, id) in self.ids.clone().into_iter().enumerate() {
            if let Some(records) = self.journal.notes.profiles.get(&id).or(found.profiles.get(&id))
            {
                self.all[index].profile = Some(self.profile(records));
            }
        }
    }

    fn profile(&mut self, records: &[Record]) -> Profile {
        let mut profile = Profile::default();
        for Record { kind, il_offset, other, values } in records {
            // RyuJIT's own blocks have the top bit set.
            let [from, to] = [il_offset, other].map(|&it| u32::try_from(it).ok());
            let count = values.first().copied().unwrap_or_default();
            if Kind::EDGE_COUNTS.contains(kind) {
                profile.edges.push(Edge { from, to, count });
            } else if Kind::BLOCK_COUNTS.contains(kind) {
                profile.blocks.extend(from.map(|it| (it, count)));
            } else if let (Kind::CLASSES | Kind::METHODS, Some(il_offset)) = (*kind, from) {
                profile.sites.push(self.site(il_offset, *kind, values));
            }
        }
        profile.sites.retain(|it| it.samples > 0);
        profile
    }

    fn site(&mut self, il_offset: u32, kind: Kind, handles: &[u64]) -> Site {
        let mut site = Site { il_offset, ..Site::default() };
        let mut methods = BTreeMap::new();
        for &handle in handles.iter().filter(|&&it| it != 0) {
            site.samples += 1;
            if kind == Kind::METHODS {
                self.known(handle).into_iter().for_each(|it| *methods.entry(it).or_default() += 1);
            } else if let Some(class) = self.journal.type_name(handle) {
                *site.classes.entry(class.into()).or_default() += 1;
            }
        }
        Site { methods: methods.into_iter().collect(), ..site }
    }

    fn address(&mut self, address: u64, pointee: &Pointee) -> Option<Address> {
        let journal = self.journal;
        let meaning = if let Some(class) = journal.type_name(address) {
            Meaning::MethodTable { class: class.into() }
        } else if let Some(method) = self.known(address) {
            Meaning::MethodDesc { method }
        } else if let Some(text) = &pointee.text {
            Meaning::Literal { text: text.clone() }
        } else if let Some(method) = pointee.precode_of.and_then(|it| self.known(it)) {
            Meaning::EntryPoint { method }
        } else {
            Meaning::Object { class: journal.type_name(pointee.method_table?)?.into() }
        };
        Some(Address { address, meaning })
    }
}

fn definition(journal: &Journal, method_id: u64) -> Option<Definition> {
    let row = journal.compiler.definition_of(method_id).filter(|it| it.token.row() != 0)?;
    let instance = journal.compiler.instance(method_id)?;
    let names = |ids: &[u64]| -> Option<Vec<String>> {
        ids.iter().map(|&it| journal.type_name(it).map(String::from)).collect()
    };
    Some(Definition {
        assembly: row.assembly.to_string(),
        token: row.token.0,
        class_arguments: names(instance.of_class)?,
        method_arguments: names(instance.of_method)?,
    })
}
