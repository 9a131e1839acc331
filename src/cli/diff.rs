//! `diff`: the machine code of two inputs, method by method.

use std::collections::VecDeque;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use rustc_hash::FxHashMap;

use super::arguments::{LoadArguments, MethodChoice, ViewArguments};
use super::{Failure, Reporter, why_it_failed};
use crate::listing::{Listing, MethodKey};
use crate::printable::printable;
use crate::project::Project;

#[derive(Args)]
pub(super) struct DiffArguments {
    /// IL text, C#, an assembly or a RyuJIT listing
    old: PathBuf,
    /// Another; methods are paired by name and signature
    new: PathBuf,
    /// Print only the changes in size
    #[arg(long)]
    summary: bool,
    #[command(flatten)]
    choice: MethodChoice,
    #[command(flatten)]
    view: ViewArguments,
    #[command(flatten)]
    load: LoadArguments,
}

/// A method that differs. A side that lacks it has no size.
struct Change {
    name: String,
    sizes: [Option<i64>; 2],
}

pub(super) fn run(arguments: &DiffArguments, reporter: &mut Reporter) -> Result<(), Failure> {
    let projects = [arguments.load.load(&arguments.old)?, arguments.load.load(&arguments.new)?];
    let (pattern, options) = (arguments.choice.pattern(), arguments.view.options(true));
    let pairs = paired(&projects, pattern.as_deref());
    if let Some(pattern) = pattern.filter(|_| pairs.is_empty()) {
        return Err(Failure::Faults(vec![projects[1].no_match(&pattern)]));
    }
    for (side, project) in projects.iter().enumerate() {
        let keys: Vec<_> = pairs.iter().filter_map(|pair| pair[side]).collect();
        project.expect(&keys, &options)?;
    }

    let mut out = BufWriter::new(io::stdout().lock());
    let (mut changes, mut totals) = (Vec::new(), [0, 0]);
    for pair in &pairs {
        let listings = [0, 1].map(|side| {
            let (project, key) = (&projects[side], pair[side]?);
            let listing = project.listing(key, &options);
            reporter.report(
                listing
                    .error()
                    .map(|reason| why_it_failed(project, key, reason))
                    .unwrap_or_default(),
            );
            Some(listing)
        });
        let sizes =
            listings.each_ref().map(|it| it.as_ref().map(|it| it.size.map_or(0, i64::from)));
        totals = [0, 1].map(|side| totals[side] + sizes[side].unwrap_or(0));
        let name =
            printable(listings.iter().flatten().next().map_or("", Listing::name)).into_owned();
        if let [Some(old), Some(new)] = &listings {
            let Some(difference) = old.difference(new) else { continue };
            if !arguments.summary {
                writeln!(out, "--- {name}\n+++ {name}\n{difference}")?;
            }
        }
        changes.push(Change { name, sizes });
    }
    if !changes.is_empty() {
        reporter.fail();
    }
    summarise(&mut out, changes, pairs.len(), totals)?;
    Ok(out.flush()?)
}

/// In the order of the old input, then what only the new one has.
fn paired(projects: &[Project; 2], pattern: Option<&str>) -> Vec<[Option<MethodKey>; 2]> {
    let [old, new] = projects.each_ref().map(|project| {
        let keys = pattern.map_or_else(|| project.keys().collect(), |it| project.find(it));
        keys.into_iter().filter(|&key| project.has_body(key)).collect::<Vec<_>>()
    });
    // Two fragments have no names to be paired by.
    if let ([old], [new]) = (&old[..], &new[..])
        && projects.iter().all(Project::is_listing)
    {
        return vec![[Some(*old), Some(*new)]];
    }
    let mut unpaired = FxHashMap::<_, VecDeque<usize>>::default();
    old.iter().enumerate().for_each(|(index, &key)| {
        unpaired.entry(projects[0].name(key)).or_default().push_back(index)
    });
    let mut pairs: Vec<_> = old.iter().map(|&key| [Some(key), None]).collect();
    for key in new {
        match unpaired.get_mut(projects[1].name(key)).and_then(VecDeque::pop_front) {
            Some(index) => pairs[index][1] = Some(key),
            None => pairs.push([None, Some(key)]),
        }
    }
    pairs
}

fn summarise(
    out: &mut impl Write,
    mut changes: Vec<Change>,
    methods: usize,
    [old, new]: [i64; 2],
) -> io::Result<()> {
    let growth = |it: &Change| it.sizes[1].unwrap_or(0) - it.sizes[0].unwrap_or(0);
    changes.sort_by_key(|it| -growth(it));
    if !changes.is_empty() {
        writeln!(out, "{:>7} {:>7} {:>7}  method", "old", "new", "bytes")?;
    }
    for change in &changes {
        let [old, new] = change.sizes.map(|size| size.map_or("-".into(), |it| it.to_string()));
        writeln!(out, "{old:>7} {new:>7} {:>+7}  {}", growth(change), change.name)?;
    }
    let count = |side: usize| changes.iter().filter(|it| it.sizes[side].is_none()).count();
    let (added, removed) = (count(0), count(1));
    let (changed, same) = (changes.len() - added - removed, methods - changes.len());
    writeln!(
        out,
        "{changed} changed, {added} added, {removed} removed, {same} the same; {old} -> {new} bytes ({:+})",
        new - old
    )
}
