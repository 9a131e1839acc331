//! `list` and `dump`.

use std::io::{self, BufWriter, Write};

use super::arguments::{
    DumpArguments, DumpStyle, ListArguments, MethodChoice, TrialArguments, ViewArguments,
};
use super::{Failure, Reporter, chosen, opening};
use crate::listing::{CommentLevel, MethodKey};
use crate::printable::printable;
use crate::project::Project;
use crate::view::{Format, Output, Section};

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
    let options = crate::project::ViewOptions {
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
    for &key in &keys {
        let mut listing = project.listing(key, &options);
        if sections.contains(&Section::Stubs) {
            project.add_stubs(key, &options, &mut listing);
        }
        if sections.contains(&Section::Ir) {
            project.add_ir(key, &mut listing);
        }
        let error = listing.error.clone();
        output.write(listing, &mut out)?;
        if let Some(reason) = error {
            out.flush()?;
            reporter.report(project.why_it_failed(key, &reason));
        }
    }
    output.close(&mut out)?;
    Ok(out.flush()?)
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
