//! `check`: the validity of IL, then the file's own disassembly checks.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::arguments::CheckArguments;
use super::{Failure, Reporter, chosen};
use crate::diagnostic::Diagnostic;
use crate::listing::Compiler;
use crate::printable::printable;
use crate::project::Unread;
use crate::target::System;
use crate::view::checks::{Checker, platform_name};

#[derive(Default)]
struct Counts {
    methods: usize,
    passed_checks: usize,
    /// Those for another target or system.
    skipped_checks: usize,
    /// Those whose code a check was held against.
    compilers: Vec<Compiler>,
    /// The assemblies whose source could not be read, or not all of it.
    unread: Vec<(PathBuf, Unread)>,
}

pub(super) fn run(arguments: &CheckArguments, reporter: &mut Reporter) -> Result<(), Failure> {
    let mut counts = Counts::default();
    for file in &arguments.files {
        let outcome = check_file(file, arguments, &mut counts, reporter);
        let diagnostics = reporter.recover(outcome);
        reporter.report(diagnostics.into_iter().flatten());
    }
    let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let (errors, warnings) =
        (counted(reporter.errors(), "error"), counted(reporter.warnings(), "warning"));
    let mut summary =
        format!("checked {}: {errors}, {warnings}", counted(counts.methods, "method"));
    let options = arguments.view.options(true, false);
    if counts.passed_checks > 0 {
        let target = platform_name(&options);
        summary +=
            &format!("; {} passed on {target}", counted(counts.passed_checks, "disassembly check"));
    }
    if counts.skipped_checks > 0 {
        let skipped = counted(counts.skipped_checks, "check");
        let or_system = if options.system == System::Linux { "" } else { " or --os" };
        summary += &format!("; {skipped} skipped as for another --target{or_system}");
    }
    for compiler in counts.compilers {
        summary += match compiler {
            Compiler::Builtin => "; compiled by the built-in compiler",
            Compiler::RyuJit => "; compiled by RyuJIT",
        };
    }
    // Checks that were never read would look like checks that pass.
    for (file, reason) in &counts.unread {
        let file = file.display();
        let lead = match reason {
            Unread::NoPdb => format!("no disassembly check was read from {file}"),
            _ => format!("no disassembly check was read from some source of {file}"),
        };
        writeln!(io::stderr(), "note: {}", printable(&format!("{lead}: {reason}"))).ok();
    }
    Ok(writeln!(io::stdout(), "{summary}")?)
}

fn check_file(
    file: &Path,
    arguments: &CheckArguments,
    counts: &mut Counts,
    reporter: &mut Reporter,
) -> Result<Vec<Diagnostic>, Failure> {
    let project = arguments.load.load(file, reporter)?;
    let mut keys = chosen(&project, &arguments.choice)?;
    keys.retain(|&key| project.has_body(key));
    counts.methods += keys.len();
    let is_whole_file = arguments.choice.pattern().is_none();
    let mut diagnostics = if is_whole_file { project.diagnostics() } else { Vec::new() };

    let options = arguments.view.options(true, project.is_built());
    let mut checker = Checker::new(&project, &keys, options);
    checker.prepare(&project, &keys)?;
    for &key in &keys {
        diagnostics.extend(checker.faults_of(&project, key));
    }
    if is_whole_file {
        diagnostics.extend(checker.strays());
    }
    counts.passed_checks += checker.passed;
    counts.skipped_checks += checker.skipped;
    counts.unread.extend(checker.unread.map(|reason| (file.to_owned(), reason)));
    if checker.has_compiled && !counts.compilers.contains(&options.compiler) {
        counts.compilers.push(options.compiler);
    }

    let mut seen = FxHashSet::default();
    diagnostics.retain(|diagnostic| seen.insert(diagnostic.headline()));
    diagnostics.sort_by(|a, b| a.location.cmp(&b.location));
    Ok(diagnostics)
}
