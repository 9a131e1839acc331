//! What a `.jitrec` file holds. docs/recording-format.md is its specification.
//!
//! Users keep these files, so the types here use nothing from the rest of jitview, and change only
//! by gaining fields that an older reader can pass over. Any other change raises [`VERSION`], and
//! leaves a reader for the old one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) const VERSION: u32 = 1;

/// A run of a command, with the files that it names.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Recording {
    pub run: Run,
    /// By their names in the archive.
    pub files: BTreeMap<String, Vec<u8>>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Run {
    /// The command's file name. Its arguments may hold secrets, and are left out.
    pub command: String,
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
    /// What the recording lacks and why, a sentence each.
    pub gaps: Vec<String>,
    /// In the order that they started in.
    pub processes: Vec<Process>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Process {
    /// The entry assembly's simple name.
    pub name: String,
    /// `10.0.12`
    pub runtime: String,
    pub sampling: Option<Sampling>,
    pub assemblies: Vec<Assembly>,
    /// The file for each of the PDBs' paths.
    pub sources: BTreeMap<String, String>,
    /// The file that has the text of every listing.
    pub listings: String,
    pub methods: Vec<Method>,
    /// In the order that their listings began in.
    pub versions: Vec<Version>,
    /// What the addresses in the listings stand for.
    pub addresses: Vec<Address>,
    /// The samples that fell in no version.
    pub elsewhere: Vec<Elsewhere>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sampling {
    /// `perf` or `ptrace`.
    pub sampler: String,
    /// Samples for each second that a thread runs.
    pub hertz: u32,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Assembly {
    pub name: String,
    /// The file that has it, with zeros for any precompiled code.
    pub image: String,
    /// The file that has its portable PDB, unless that is embedded or missing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbols: Option<String>,
}

/// Types are named as reflection prints them: ``System.Collections.Generic.List`1[System.Int32]``.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Method {
    pub class: String,
    pub name: String,
    /// `None` for a dynamic method.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub definition: Option<Definition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Definition {
    pub assembly: String,
    pub token: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub class_arguments: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub method_arguments: Vec<String>,
}

/// What the runtime's probes had gathered when the recording ended.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Profile {
    /// Only some edges have a probe.
    pub edges: Vec<Edge>,
    /// An IL offset, and how often the block there ran.
    pub blocks: Vec<(u32, u64)>,
    pub sites: Vec<Site>,
}

/// Each end is a block's IL offset, or `None` for a block that RyuJIT made.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Edge {
    pub from: Option<u32>,
    pub to: Option<u32>,
    pub count: u64,
}

/// A call or a cast, with the runtime's samples of what came there.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Site {
    pub il_offset: u32,
    /// Those that could not be named included.
    pub samples: u32,
    pub classes: BTreeMap<String, u32>,
    /// An index into the methods, and its samples.
    pub methods: Vec<(u32, u32)>,
}

/// One compilation.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Version {
    /// As in its listing: `App:Total(IShape[]):double (Tier1)`.
    pub title: String,
    /// The start and end of its text. `None` if that was mixed with another's or cut short.
    pub listing: Option<(usize, usize)>,
    /// An index into the methods. `None` if its events were lost, and so is all that follows.
    pub method: Option<u32>,
    pub size: Option<u32>,
    /// Native offsets, rising, each with the IL offset of the statement that starts there.
    pub statements: Vec<(u32, Option<u32>)>,
    /// The runtime's table of variables' homes, as it encodes that, in Base64.
    pub variables: String,
    /// A parent comes before its children.
    pub inlinees: Vec<Inlinee>,
    /// Native offsets, rising, each with an index into the inlinees and an offset in that one's IL.
    pub inlined_code: Vec<(u32, Option<u32>, u32)>,
    pub refusals: Vec<Refusal>,
    /// Native offsets, rising, each with its number of samples.
    pub samples: Vec<(u32, u32)>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inlinee {
    /// An index into the methods.
    pub method: u32,
    /// An index into the inlinees. `None` if the compiled method makes the call.
    pub parent: Option<u32>,
    /// Of the call, if the runtime says.
    pub il_offset: Option<u32>,
}

/// A call that was not inlined.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Refusal {
    pub class: String,
    pub name: String,
    pub reason: String,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Address {
    pub address: u64,
    #[serde(flatten)]
    pub meaning: Meaning,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Meaning {
    MethodTable {
        class: String,
    },
    /// One that never moves.
    Object {
        class: String,
    },
    Literal {
        text: String,
    },
    MethodDesc {
        method: u32,
    },
    EntryPoint {
        method: u32,
    },
    /// A kind that a later jitview added.
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Elsewhere {
    /// A method, a library or a description.
    pub name: String,
    pub samples: u64,
}
