//! `survey`: compiles every method on all cores, and counts how that went.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::arguments::{SurveyArguments, SurveyFormat};
use super::{Failure, Reporter, opening, threads};
use crate::diagnostic::Diagnostic;
use crate::listing::Compiler;
use crate::printable::{printable, printable_json};
use crate::project::{CompileOutcome, Opened, Project, ViewOptions};
use crate::ryujit::Bridge;
use crate::types::Def;
use crate::view::JSON_SCHEMA;

/// How many methods a thread takes at a time.
const BATCH: usize = 128;

#[derive(Default, Serialize)]
struct Tally {
    schema: u32,
    methods: usize,
    compiled: usize,
    unresolved: usize,
    failures: BTreeMap<String, usize>,
    /// For each reason, the first by name of the methods that failed for it.
    examples: BTreeMap<String, String>,
    seconds: f64,
}

pub(super) fn run(arguments: &SurveyArguments, reporter: &mut Reporter) -> Result<(), Failure> {
    let start = Instant::now();
    let pattern = arguments.choice.pattern();
    let mut inputs = Vec::new();
    let mut are_all_built = true;
    for file in &arguments.files {
        let input = opening::input(file, reporter);
        let opened = input.and_then(|it| opening::open(&it, &arguments.load.options(), reporter));
        if let Some(opened) = reporter.recover(opened) {
            let project = Project::over(opened.clone());
            are_all_built &= project.is_built();
            inputs.push((project.bodies(pattern.as_deref()), opened));
        }
    }
    let options = arguments.view.options(arguments.comments, are_all_built);
    // For RyuJIT each batch costs a process.
    let size = if options.compiler == Compiler::RyuJit { Bridge::BATCH } else { BATCH };
    let batches: Vec<_> = inputs
        .iter()
        .flat_map(|(methods, opened)| methods.chunks(size).map(move |batch| (opened, batch)))
        .collect();
    let mut tally = survey(&batches, &options)?;
    (tally.schema, tally.seconds) = (JSON_SCHEMA, start.elapsed().as_secs_f64());
    let text = match arguments.format {
        SurveyFormat::Text => tally.to_text(),
        SurveyFormat::Json => {
            printable_json(serde_json::to_string(&tally).map_err(io::Error::from)?)
        }
    };
    writeln!(io::stdout(), "{text}")?;
    let failed = tally.methods - tally.compiled - tally.unresolved;
    match pattern {
        Some(pattern) if tally.methods == 0 => {
            Err(Failure::new(format!("no method with a body matches `{pattern}`")))
        }
        _ if failed > 0 => Err(Failure::Faults(vec![Diagnostic::error(format!(
            "{failed} of {} methods did not compile",
            tally.methods
        ))])),
        _ => Ok(()),
    }
}

fn survey(batches: &[(&Arc<Opened>, &[Def])], options: &ViewOptions) -> io::Result<Tally> {
    let style =
        ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} methods, {eta} left");
    let total = batches.iter().map(|(_, batch)| batch.len() as u64).sum();
    let progress = ProgressBar::new(total).with_style(style.map_err(io::Error::other)?);
    let work = |current: &mut Option<(Arc<Opened>, Project)>, index: usize| {
        let (opened, batch) = batches[index];
        current.take_if(|(known, _)| !Arc::ptr_eq(known, opened));
        let (_, project) =
            current.get_or_insert_with(|| (opened.clone(), Project::over(opened.clone())));
        let keys: Vec<_> = batch.iter().map(|&def| project.key_for(def)).collect();
        // If this fails, so does each method, for the same reason.
        project.expect(&keys, options).ok();
        let mut tally = Tally::default();
        for key in keys {
            tally.count(project.compile_outcome(key, options), || project.name(key).to_string());
        }
        tally
    };
    let mut tally = Tally::default();
    threads::in_order(batches.len(), threads::cores(), work, |batch| {
        progress.inc(batch.methods as u64);
        tally.add(batch);
        Ok(())
    })?;
    progress.finish_and_clear();
    Ok(tally)
}

impl Tally {
    fn count(&mut self, outcome: CompileOutcome, name: impl FnOnce() -> String) {
        self.methods += 1;
        match outcome {
            CompileOutcome::Compiled => self.compiled += 1,
            CompileOutcome::Unresolved => self.unresolved += 1,
            CompileOutcome::Failed(reason) => self.add_failures(reason, 1, name()),
        }
    }

    fn add(&mut self, other: Tally) {
        self.methods += other.methods;
        self.compiled += other.compiled;
        self.unresolved += other.unresolved;
        for (reason, example) in other.examples {
            let count = other.failures[&reason];
            self.add_failures(reason, count, example);
        }
    }

    fn add_failures(&mut self, reason: String, count: usize, name: String) {
        let example = self.examples.entry(reason.clone()).or_insert_with(|| name.clone());
        *example = name.min(example.clone());
        *self.failures.entry(reason).or_default() += count;
    }

    fn to_text(&self) -> String {
        let share = |count: usize| 100.0 * count as f64 / self.methods.max(1) as f64;
        let counts = [
            (self.compiled, "compiled"),
            (self.unresolved, "need a reference that was not found"),
            (self.failures.values().sum(), "failed"),
        ];
        let mut lines =
            vec![format!("{:8} methods with a body, in {:.2} s", self.methods, self.seconds)];
        lines
            .extend(counts.map(|(count, what)| format!("{count:8} {what} ({:.2}%)", share(count))));
        let mut failures: Vec<_> = self.failures.iter().collect();
        failures.sort_by_key(|&(_, &count)| std::cmp::Reverse(count));
        for (reason, count) in failures {
            lines.push(format!(
                "\n{count:8} {}\n{:8} such as {}",
                printable(reason),
                "",
                printable(&self.examples[reason])
            ));
        }
        lines.join("\n")
    }
}
