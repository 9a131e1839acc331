//! `list` and `dump`.

use std::io::{self, BufWriter, Write};

use super::arguments::{
    DumpArguments, DumpStyle, Format, ListArguments, MethodChoice, ViewArguments,
};
use super::{Failure, Reporter, chosen, why_it_failed};
use crate::listing::{CommentLevel, MethodKey};
use crate::printable::printable;
use crate::project::Project;
use crate::view::{JSON_SCHEMA, Section};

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
    let project = arguments.load.load(&arguments.file, reporter)?;
    print(&project, &arguments.choice, &arguments.view, &arguments.style, reporter)
}

/// Each method is printed as soon as it is compiled, so a large assembly needs no more memory.
pub(super) fn print(
    project: &Project,
    choice: &MethodChoice,
    view: &ViewArguments,
    style: &DumpStyle,
    reporter: &mut Reporter,
) -> Result<(), Failure> {
    let keys = with_bodies(project, choice)?;
    let sections = if style.show.is_empty() { Section::DEFAULT } else { &style.show };
    // These are worked out with the comments, whether or not those are printed.
    let explained = [Section::Source, Section::Frame, Section::Inlinees];
    let is_explained = explained.iter().any(|it| sections.contains(it));
    let options = crate::project::ViewOptions {
        phase: style.phase,
        details: sections.contains(&Section::Source),
        ..view.options(
            style.comments != CommentLevel::Off || is_explained,
            project.is_built() && style.phase.is_none(),
        )
    };
    project.expect(&keys, &options)?;
    let (opening, between, closing) = match style.format {
        Format::Text => (String::new(), "\n", ""),
        Format::Json => (format!("{{\"schema\": {JSON_SCHEMA}, \"methods\": [\n"), ",\n", "\n]}\n"),
    };
    let mut out = BufWriter::new(io::stdout().lock());
    out.write_all(opening.as_bytes())?;
    for (index, &key) in keys.iter().enumerate() {
        let mut listing = project.listing(key, &options);
        if sections.contains(&Section::Stubs) {
            project.add_stubs(key, &options, &mut listing);
        }
        if sections.contains(&Section::Ir) {
            project.add_ir(key, &mut listing);
        }
        out.write_all(if index == 0 { "" } else { between }.as_bytes())?;
        let addresses = style.diffable.then(|| project.addresses(key, &listing));
        let hidden = addresses.map(|it| listing.make_diffable(&it)).unwrap_or_default();
        let text = match style.format {
            Format::Text => listing.to_text(sections, style.comments),
            Format::Json => serde_json::to_string(&listing.to_json(sections, style.comments))
                .map_err(io::Error::from)?,
        };
        out.write_all(hidden.mask_in(text).as_bytes())?;
        if let Some(reason) = listing.error() {
            out.flush()?;
            reporter.report(why_it_failed(project, key, reason));
        }
    }
    out.write_all(closing.as_bytes())?;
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
