//! `list` and `dump`.

use std::io::{self, BufWriter, Write};
use std::num::NonZero;
use std::sync::{Arc, mpsc};
use std::thread;

use super::arguments::{
    DumpArguments, DumpStyle, ListArguments, MethodChoice, TrialArguments, ViewArguments,
};
use super::survey::STACK_SIZE;
use super::{Failure, Reporter, chosen, opening};
use crate::diagnostic::Diagnostic;
use crate::listing::{CommentLevel, MethodKey};
use crate::printable::printable;
use crate::project::{Opened, Project, ViewOptions};
use crate::view::{Format, Output, Section};

/// Each thread loads the types that it meets for itself.
const METHODS_WORTH_A_THREAD: usize = 100;
const BATCH: usize = 16;
/// How far a thread may get ahead of the output, so that one long method stalls no other thread.
const BATCHES_AHEAD: usize = 8;

pub(super) fn list(arguments: &ListArguments, reporter: &mut Reporter) -> Result<(), Failure> {
    let project = arguments.load.load(&arguments.file, reporter)?;
    if !project.parses() {
        reporter.report_errors(project.diagnostics());
    }
    let mut out = BufWriter::new(io::stdout().lock());
    for key in chosen(&project, &arguments.choice)? {
        writeln!(out, "{}", printable(project.name(key)))?;
    }
    Ok(out.flush()?)
}

pub(super) fn run(arguments: &DumpArguments, reporter: &mut Reporter) -> Result<(), Failure> {
    let DumpArguments { file, choice, style, view, trial, load } = arguments;
    let input = opening::input(file, reporter)?;
    let opened = opening::open(&input, &trial.with_arguments(load.options()), reporter)?;
    print(&Project::over(opened), choice, view, trial, style, reporter)
}

/// Each method is printed as soon as it is compiled, so a large assembly needs no more memory.
pub(super) fn print(
    project: &Project,
    choice: &MethodChoice,
    view: &ViewArguments,
    trial: &TrialArguments,
    style: &DumpStyle,
    reporter: &mut Reporter,
) -> Result<(), Failure> {
    let keys = with_bodies(project, choice)?;
    let sections = if style.show.is_empty() { Section::DEFAULT } else { &style.show };
    let is_page = style.format == Format::Html;
    // These are worked out with the comments, whether or not those are printed.
    let explained = [Section::Source, Section::Frame, Section::Inlinees];
    let is_explained = is_page || explained.iter().any(|it| sections.contains(it));
    let options = ViewOptions {
        phase: style.phase,
        details: is_page || sections.contains(&Section::Source),
        ..view.options(
            style.comments != CommentLevel::Off || is_explained,
            project.is_built() && style.phase.is_none(),
        )
    };
    let options = trial.apply(options);
    project.expect(&keys, &options)?;
    let mut output = Output {
        format: style.format,
        title: project.file_name(),
        sections: sections.to_vec(),
        comments: style.comments,
        written: 0,
    };
    let mut out = BufWriter::new(io::stdout().lock());
    let renderer =
        Renderer { output: output.clone(), options, choice, is_diffable: style.diffable };
    let mut write = |method: Rendered| {
        output.write_rendered(&method.text?, &mut out)?;
        if !method.errors.is_empty() {
            out.flush()?;
            reporter.report(method.errors);
        }
        Ok(())
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let threads = cores.min(keys.len() / METHODS_WORTH_A_THREAD);
    match project.for_threads(&options).filter(|_| threads > 1) {
        Some(opened) => renderer.on_threads(opened, threads, write)?,
        None => keys.iter().try_for_each(|&key| write(renderer.render(project, key)))?,
    }
    output.close(&mut out)?;
    Ok(out.flush()?)
}

struct Renderer<'a> {
    output: Output,
    options: ViewOptions,
    choice: &'a MethodChoice,
    is_diffable: bool,
}

struct Rendered {
    text: io::Result<String>,
    errors: Vec<Diagnostic>,
}

impl Renderer<'_> {
    fn render(&self, project: &Project, key: MethodKey) -> Rendered {
        let mut listing = project.listing(key, &self.options);
        if self.output.sections.contains(&Section::Stubs) {
            project.add_stubs(key, &self.options, &mut listing);
        }
        if self.output.sections.contains(&Section::Ir) {
            project.add_ir(key, &mut listing);
        }
        let errors = listing.error.as_ref().map(|reason| project.why_it_failed(key, reason));
        let addresses = self.is_diffable.then(|| project.addresses(key, &listing));
        let hidden = addresses.map(|it| listing.make_diffable(&it)).unwrap_or_default();
        let text = self.output.render(listing).map(|text| hidden.mask_in(text));
        Rendered { text, errors: errors.unwrap_or_default() }
    }

    /// The batches are dealt out in turn, and taken back in the same turn, which keeps their order.
    fn on_threads(
        &self,
        opened: &Arc<Opened>,
        threads: usize,
        mut write: impl FnMut(Rendered) -> io::Result<()>,
    ) -> io::Result<()> {
        thread::scope(|scope| {
            let mut queues = Vec::new();
            for turn in 0..threads {
                let (sender, queue) = mpsc::sync_channel::<Vec<Rendered>>(BATCHES_AHEAD);
                queues.push(queue);
                thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, move || {
                    // A key means something only in its own project. The choice has worked before.
                    let project = Project::over(opened.clone());
                    let keys = with_bodies(&project, self.choice).unwrap_or_default();
                    for batch in keys.chunks(BATCH).skip(turn).step_by(threads) {
                        let batch = batch.iter().map(|&key| self.render(&project, key));
                        if sender.send(batch.collect()).is_err() {
                            break;
                        }
                    }
                })?;
            }
            let batches = queues.iter().cycle().map_while(|queue| queue.recv().ok());
            batches.flatten().try_for_each(&mut write)
        })
    }
}

fn with_bodies(project: &Project, choice: &MethodChoice) -> Result<Vec<MethodKey>, Failure> {
    let chosen = chosen(project, choice)?;
    let keys: Vec<_> = chosen.iter().copied().filter(|&key| project.has_body(key)).collect();
    match chosen.first() {
        Some(&key) if keys.is_empty() && choice.pattern().is_some() => Err(Failure::new(format!(
            "{} has no IL body: it is abstract, native or provided by the runtime",
            project.name(key)
        ))),
        _ => Ok(keys),
    }
}
