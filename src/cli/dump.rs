//! `list` and `dump`.

use std::io::{self, BufWriter, Write};

use super::arguments::{
    DumpArguments, DumpStyle, ListArguments, MethodChoice, TrialArguments, ViewArguments,
};
use super::{Failure, Reporter, chosen, opening, threads};
use crate::diagnostic::Diagnostic;
use crate::listing::{CommentLevel, MethodKey};
use crate::printable::printable;
use crate::project::{Project, ViewOptions};
use crate::view::{Format, Output, Section};

/// Each thread loads the types that it meets for itself.
const METHODS_WORTH_A_THREAD: usize = 100;
const BATCH: usize = 16;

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
    let renderer = Renderer { output: output.clone(), options, is_diffable: style.diffable };
    let mut write = |method: Rendered| {
        output.write_rendered(&method.text?, &mut out)?;
        if !method.errors.is_empty() {
            out.flush()?;
            reporter.report(method.errors);
        }
        Ok(())
    };
    let threads = threads::cores().min(keys.len() / METHODS_WORTH_A_THREAD);
    match project.for_threads(&options).filter(|_| threads > 1) {
        Some(opened) => {
            let render = |own: &mut Option<_>, batch: usize| -> Vec<Rendered> {
                // A key means something only in its own project. The choice has worked before.
                let (project, keys) = own.get_or_insert_with(|| {
                    let project = Project::over(opened.clone());
                    let keys = with_bodies(&project, choice).unwrap_or_default();
                    (project, keys)
                });
                let keys = keys.chunks(BATCH).nth(batch).unwrap_or_default();
                keys.iter().map(|&key| renderer.render(project, key)).collect()
            };
            let take = |batch: Vec<Rendered>| batch.into_iter().try_for_each(&mut write);
            threads::in_order(keys.len().div_ceil(BATCH), threads, render, take)?
        }
        None => keys.iter().try_for_each(|&key| write(renderer.render(project, key)))?,
    }
    output.close(&mut out)?;
    Ok(out.flush()?)
}

struct Renderer {
    output: Output,
    options: ViewOptions,
    is_diffable: bool,
}

struct Rendered {
    text: io::Result<String>,
    errors: Vec<Diagnostic>,
}

impl Renderer {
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
