//! `check`: the validity of IL, then the file's own disassembly checks.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::arguments::CheckArguments;
use super::{Failure, Reporter, chosen, why_it_failed};
use crate::diagnostic::Diagnostic;
use crate::listing::{Compiler, MethodKey};
use crate::printable::printable;
use crate::project::{Project, SourceComment, Unread, ViewOptions};
use crate::target::System;
use crate::view::checks::{self, Check};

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

/// Linux goes without saying, since scripts read these lines.
fn platform_name(options: &ViewOptions) -> String {
    match options.system {
        System::Linux => options.target.name().into(),
        system => format!("{} {}", system.name(), options.target.name()),
    }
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

    let source = project.source_comments(checks::is_check);
    counts.unread.extend(source.unread.map(|reason| (file.to_owned(), reason)));
    let mut comments = FxHashMap::<_, Vec<_>>::default();
    for comment in source.found {
        comments.entry(comment.method).or_default().push(comment);
    }
    let has_checks = |key: &MethodKey| comments.contains_key(&Some(project.declared(*key)));
    let checked: Vec<_> = keys.iter().copied().filter(has_checks).collect();
    // A generic method's checks hold for each instance that the input uses, if it uses any.
    let mut instances = project.used_instances(&checked);
    let checked: Vec<_> =
        checked.into_iter().flat_map(|key| instances.remove(&key).unwrap_or(vec![key])).collect();
    let options = arguments.view.options(true, project.is_built());
    project.expect(&checked, &options)?;
    for &key in &keys {
        diagnostics.extend(project.method_diagnostics(key));
    }
    for same_method in checked.chunk_by(|&a, &b| project.declared(a) == project.declared(b)) {
        let own = comments.remove(&Some(project.declared(same_method[0]))).unwrap_or_default();
        diagnostics.extend(run_checks(&project, same_method, &own, &options, counts));
    }
    // A check that is never run would look like one that passes.
    let strays = comments.values().flatten().filter(|_| is_whole_file);
    diagnostics.extend(
        strays.map(|stray| {
            stray.place(Diagnostic::error("this check is not inside a method's body"))
        }),
    );

    let mut seen = FxHashSet::default();
    diagnostics.retain(|diagnostic| seen.insert(diagnostic.headline()));
    diagnostics.sort_by(|a, b| a.location.cmp(&b.location));
    Ok(diagnostics)
}

fn run_checks(
    project: &Project,
    instances: &[MethodKey],
    comments: &[SourceComment],
    options: &ViewOptions,
    counts: &mut Counts,
) -> Vec<Diagnostic> {
    let (mut checks, mut places, mut faults) = (Vec::new(), Vec::new(), Vec::new());
    for comment in comments {
        match Check::parse(&comment.text) {
            Ok(check) if check.applies_to(options.target, options.system) => {
                checks.push(check);
                places.push(comment);
            }
            Ok(_) => counts.skipped_checks += 1,
            Err(fault) => faults.push(comment.place(*fault)),
        }
    }
    if checks.is_empty() || !faults.is_empty() {
        return faults;
    }
    if !counts.compilers.contains(&options.compiler) {
        counts.compilers.push(options.compiler);
    }
    for &key in instances {
        let listing = project.listing(key, options);
        if let Some(reason) = listing.error() {
            return why_it_failed(project, key, reason);
        }
        let addresses = project.addresses(key, &listing);
        if let Some((index, fault)) = checks::first_failure(&checks, &listing, &addresses) {
            let target = platform_name(options);
            let context = format!("in {} for {target}, --opt {}", listing.name, options.opt.name());
            return vec![places[index].place(fault.with_note(context))];
        }
    }
    counts.passed_checks += checks.len();
    Vec::new()
}
