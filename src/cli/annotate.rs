//! `annotate`: a filter that explains listings of the real RyuJIT.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;

use super::arguments::{COMMENT_LEVELS, Format, input, one_of};
use super::{Failure, Reporter};
use crate::diagnostic::{Diagnostic, Severity};
use crate::listing::CommentLevel;
use crate::project::{Input, files};
use crate::view::{self, JSON_SCHEMA, Section};
use crate::{explain, ryujit};

#[derive(Args)]
pub(super) struct AnnotateArguments {
    /// Text that holds what DOTNET_JitDisasm printed [default: standard input]
    #[arg(default_value = "-", hide_default_value = true)]
    listing: PathBuf,
    /// The same lines with comments, or the methods as JSON
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// No comments, their labels, or their explanations too [default: short for text, full for JSON]
    #[arg(long, value_name = "LEVEL", value_parser = one_of(COMMENT_LEVELS))]
    comments: Option<CommentLevel>,
}

pub(super) fn run(arguments: &AnnotateArguments, reporter: &mut Reporter) -> Result<(), Failure> {
    let input = input(&arguments.listing)?;
    let name = input.name().to_owned();
    let text = match input {
        Input::Text { text, .. } => text,
        Input::File(path) => files::decode(
            &files::read(&path)
                .map_err(|error| Failure::new(format!("{}: {error}", path.display())))?,
        ),
    };
    let mut found = ryujit::listings_in(&text);
    found.iter_mut().for_each(|it| explain::explain(&mut it.listing, None, true));
    reporter.report(ryujit::warnings(&found, &name));
    if found.is_empty() {
        let warning = Diagnostic::new(
            Severity::Warning,
            format!("{}: found no RyuJIT listing", name.display()),
        );
        reporter.report([
            warning.with_note("run the program with DOTNET_JitDisasm set to a method's name")
        ]);
    }
    let mut out = BufWriter::new(io::stdout().lock());
    if arguments.format == Format::Text {
        out.write_all(
            view::annotated(&text, &found, arguments.comments.unwrap_or(CommentLevel::Short))
                .as_bytes(),
        )?;
        return Ok(out.flush()?);
    }
    write!(out, "{{\"schema\": {JSON_SCHEMA}, \"methods\": [")?;
    for (index, listing) in found.iter().map(|it| &it.listing).enumerate() {
        out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
        let method = listing.to_json(Section::DEFAULT, arguments.comments.unwrap_or_default());
        serde_json::to_writer(&mut out, &method).map_err(io::Error::from)?;
    }
    out.write_all(b"\n]}\n")?;
    Ok(out.flush()?)
}
