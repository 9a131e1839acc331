//! `check`: the validity of IL.

use std::io::{self, Write};
use std::path::Path;

use super::arguments::CheckArguments;
use super::{Failure, Reporter, chosen};

pub(super) fn run(arguments: &CheckArguments, reporter: &mut Reporter) -> Result<(), Failure> {
    let mut methods = 0;
    for file in &arguments.files {
        let outcome = check_file(file, arguments, reporter);
        methods += reporter.recover(outcome).unwrap_or(0);
    }
    let counts =
        [(methods, "method"), (reporter.errors(), "error"), (reporter.warnings(), "warning")];
    let [methods, errors, warnings] =
        counts.map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
    Ok(writeln!(io::stdout(), "checked {methods}: {errors}, {warnings}")?)
}

/// Returns how many methods it checked.
fn check_file(
    file: &Path,
    arguments: &CheckArguments,
    reporter: &mut Reporter,
) -> Result<usize, Failure> {
    let project = arguments.load.load(file)?;
    let mut keys = chosen(&project, &arguments.choice)?;
    keys.retain(|&key| project.has_body(key));
    let mut diagnostics =
        if arguments.choice.pattern().is_none() { project.diagnostics() } else { Vec::new() };
    diagnostics.extend(keys.iter().flat_map(|&key| project.method_diagnostics(key)));
    diagnostics.sort_by(|a, b| (&a.location, &a.message).cmp(&(&b.location, &b.message)));
    diagnostics.dedup();
    reporter.report(diagnostics);
    Ok(keys.len())
}
