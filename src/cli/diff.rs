//! `diff`: the machine code of two inputs, method by method.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use rustc_hash::FxHashMap;

use super::arguments::{LoadArguments, MethodChoice, ViewArguments};
use super::{Failure, Reporter};
use crate::listing::{Listing, MethodKey, Opt, Stage, Tier};
use crate::project::{Project, ViewOptions};
use crate::view::diff::{self, Change, Compared, Report, Side};

#[derive(Args)]
pub(super) struct DiffArguments {
    /// IL text, C#, an assembly, a project, a solution or a RyuJIT listing
    old: PathBuf,
    /// Another; methods are paired by name, signature and tier
    new: PathBuf,
    /// Print only the changes in size
    #[arg(long)]
    summary: bool,
    /// For people, for programs, or for a pull request
    #[arg(long, value_enum, default_value_t)]
    format: DiffFormat,
    #[command(flatten)]
    choice: MethodChoice,
    #[command(flatten)]
    view: ViewArguments,
    #[command(flatten)]
    load: LoadArguments,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum DiffFormat {
    #[default]
    Text,
    Json,
    Markdown,
}

/// What a version of a method is paired by.
struct Identity {
    key: MethodKey,
    name: String,
    tier: Option<Tier>,
    opt: Opt,
}

/// The old version and the new. At least one is there.
struct Pair {
    keys: [Option<MethodKey>; 2],
    has_versions: bool,
}

pub(super) fn run(arguments: &DiffArguments, reporter: &mut Reporter) -> Result<(), Failure> {
    let mut load = |file| arguments.load.load(file, reporter);
    let projects = [load(&arguments.old)?, load(&arguments.new)?];
    // A tier that one side lacks is a difference. If both do, nothing would be compared.
    if let [Some(old), Some(new)] = projects.each_ref().map(Project::no_version) {
        return Err(Failure::Faults(vec![old, new]));
    }
    let pattern = arguments.choice.pattern();
    let options = arguments.view.options(false, projects.iter().any(Project::is_built));
    let [old, new] = projects.each_ref().map(|it| identities(it, pattern.as_deref(), &options));
    let pairs = match (&old[..], &new[..]) {
        // Two fragments have no names to be paired by.
        ([old], [new]) if projects.iter().all(Project::is_listing) => {
            vec![Pair { keys: [Some(old.key), Some(new.key)], has_versions: old.tier != new.tier }]
        }
        _ => paired(&old, &new),
    };
    if let Some(pattern) = pattern.filter(|_| pairs.is_empty()) {
        return Err(Failure::Faults(vec![projects[1].no_match(&pattern)]));
    }
    for (side, project) in projects.iter().enumerate() {
        let keys: Vec<_> = pairs.iter().filter_map(|pair| pair.keys[side]).collect();
        project.expect(&keys, &options)?;
    }

    let mut report = Report::default();
    for pair in &pairs {
        report.add(compare(&projects, pair, &options, reporter));
    }
    if report.has_differences() {
        reporter.fail();
    }
    if arguments.summary {
        report.keep_only_sizes();
    }
    let mut out = BufWriter::new(io::stdout().lock());
    match arguments.format {
        DiffFormat::Text => report.write_text(&mut out)?,
        DiffFormat::Json => report.write_json(&mut out)?,
        DiffFormat::Markdown => report.write_markdown(&mut out)?,
    }
    Ok(out.flush()?)
}

fn compare(
    projects: &[Project; 2],
    pair: &Pair,
    options: &ViewOptions,
    reporter: &mut Reporter,
) -> Change {
    let listings = [0, 1].map(|side| {
        let key = pair.keys[side]?;
        let listing = projects[side].listing(key, options);
        if let Some(reason) = listing.error() {
            reporter.report(projects[side].why_it_failed(key, reason));
        }
        Some(listing)
    });
    let mut hunks = Vec::new();
    if let ([Some(old), Some(new)], [Some(old_key), Some(new_key)]) = (&listings, pair.keys) {
        let [old_project, new_project] = projects;
        hunks = diff::hunks(
            &[
                Compared { listing: old, addresses: &old_project.addresses(old_key, old) },
                Compared { listing: new, addresses: &new_project.addresses(new_key, new) },
            ],
            [&|at| old_project.source_excerpt(old_key, at), &|at| {
                new_project.source_excerpt(new_key, at)
            }],
        );
    }
    let name = listings.iter().flatten().next().map_or("", Listing::name).to_owned();
    let [old, new] = listings.each_ref().map(|it| it.as_ref().map(Side::of));
    Change { name, has_versions: pair.has_versions, old, new, hunks }
}

/// The chosen methods, each generic one followed by the instances of it that the input uses.
fn identities(project: &Project, pattern: Option<&str>, options: &ViewOptions) -> Vec<Identity> {
    let mut keys = pattern.map_or_else(|| project.keys().collect(), |it| project.find(it));
    keys.retain(|&key| project.has_body(key));
    if project.is_listing() {
        let identity = |key| {
            let version = &project.versions(key)?.own;
            let is_optimised = version.tier.as_ref().is_none_or(|it| it.stage.is_optimised());
            let opt = if is_optimised { Opt::Full } else { Opt::Min };
            Some(Identity {
                key,
                name: version.method.to_string(),
                tier: version.tier.clone(),
                opt,
            })
        };
        return keys.into_iter().filter_map(identity).collect();
    }
    let mut instances = project.used_instances(&keys);
    let mut identities = Vec::new();
    for declared in keys {
        let mut used = instances.remove(&declared).unwrap_or_default();
        used.retain(|&it| project.method_id(it) != project.method_id(declared));
        for key in [declared].into_iter().chain(used) {
            let name = project.name(MethodKey(project.method_id(key).0)).to_string();
            identities.push(Identity { key, name, tier: None, opt: options.opt });
        }
    }
    identities
}

/// In the order of the old input, then what only the new one has.
fn paired(old: &[Identity], new: &[Identity]) -> Vec<Pair> {
    let mut namesakes = FxHashMap::<&str, [Vec<usize>; 2]>::default();
    for (side, identities) in [old, new].into_iter().enumerate() {
        for (index, identity) in identities.iter().enumerate() {
            namesakes.entry(&identity.name).or_default()[side].push(index);
        }
    }
    let mut partners = vec![None; old.len()];
    let mut is_paired = vec![false; new.len()];
    for is_match in [Identity::has_same_tier, Identity::has_like_tier] {
        for (identity, partner) in old.iter().zip(&mut partners).filter(|(_, it)| it.is_none()) {
            let mut candidates = namesakes[&*identity.name][1].iter().copied();
            *partner = candidates.find(|&it| !is_paired[it] && is_match(identity, &new[it]));
            if let Some(index) = *partner {
                is_paired[index] = true;
            }
        }
    }

    let has_versions = |identity: &Identity| {
        let [in_old, in_new] = &namesakes[&*identity.name];
        let all = in_old.iter().map(|&it| &old[it]).chain(in_new.iter().map(|&it| &new[it]));
        all.filter(|it| it.tier.is_some()).any(|it| !it.has_same_tier(identity))
    };
    let mut pairs = Vec::new();
    for (identity, partner) in old.iter().zip(partners) {
        let keys = [Some(identity.key), partner.map(|index| new[index].key)];
        pairs.push(Pair { keys, has_versions: has_versions(identity) });
    }
    for (identity, _) in new.iter().zip(is_paired).filter(|&(_, is_paired)| !is_paired) {
        pairs.push(Pair { keys: [None, Some(identity.key)], has_versions: has_versions(identity) });
    }
    pairs
}

impl Identity {
    fn has_same_tier(&self, other: &Identity) -> bool {
        let stage = |it: &Identity| it.tier.as_ref().map(|tier| tier.stage);
        stage(self) == stage(other) && self.has_like_tier(other)
    }

    /// Tier-1 code is like `FullOpts`, and Tier-0 like `MinOpts`. OSR and probes make other code.
    fn has_like_tier(&self, other: &Identity) -> bool {
        let traits = |it: &Identity| {
            let tier = it.tier.as_ref();
            let is_osr = tier.is_some_and(|tier| tier.stage == Stage::Osr);
            (it.opt, is_osr, tier.is_some_and(|tier| tier.is_instrumented))
        };
        traits(self) == traits(other)
    }
}
