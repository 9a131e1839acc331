//! The command line. Each subcommand has a file; this one starts them and ends the process.

mod annotate;
mod arguments;
mod assemble;
mod check;
mod demo;
mod diff;
mod dump;
mod manual;
mod opening;
mod record;
mod report;
mod run;
mod survey;
mod threads;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::Parser;

use self::arguments::{Arguments, Command, DumpStyle, InspectorArguments, MethodChoice};
use self::report::Reporter;
use crate::diagnostic::Diagnostic;
use crate::listing::MethodKey;
use crate::project::{self, Input, LoadFailure, Project};
use crate::ryujit::BridgeError;
use crate::tui;

/// Why a command stopped early.
enum Failure {
    Faults(Vec<Diagnostic>),
    Output(io::Error),
}

impl Failure {
    fn new(message: impl Into<String>) -> Self {
        Failure::Faults(vec![Diagnostic::error(message)])
    }
}

impl From<LoadFailure> for Failure {
    fn from(failure: LoadFailure) -> Self {
        Failure::Faults(failure.diagnostics)
    }
}

impl From<BridgeError> for Failure {
    fn from(error: BridgeError) -> Self {
        Failure::new(error.to_string())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Failure::Output(error)
    }
}

/// Runs the `jitview` program with the process's arguments.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    project::quieten_guarded_panics();
    crate::signals::allow_handling();
    let mut reporter = Reporter::new(arguments.color);
    let outcome = match arguments.command {
        None => {
            let input = opening::input(&arguments.file.unwrap_or_default(), &mut reporter);
            input.and_then(|input| inspect(input, arguments.inspector, Vec::new(), &mut reporter))
        }
        Some(Command::Demo(demo)) => {
            let name = demo.name.as_deref();
            inspect(demo::input(name), demo.inspector, demo::lessons(name), &mut reporter)
        }
        Some(Command::List(list)) => dump::list(&list, &mut reporter),
        Some(Command::Dump(dump)) => dump::run(&dump, &mut reporter),
        Some(Command::Run(run)) => run::run(&run, &mut reporter),
        Some(Command::Record(record)) => return record::run(record, &mut reporter),
        Some(Command::Keeper { arguments }) => {
            crate::ryujit::keep(&arguments).map_err(|error| Failure::new(error.to_string()))
        }
        Some(Command::DebugChild) => crate::debug::serve().map_err(Failure::from),
        Some(Command::Check(check)) => check::run(&check, &mut reporter),
        Some(Command::Assemble(assemble)) => assemble::run(&assemble, &mut reporter),
        Some(Command::Annotate(annotate)) => annotate::run(&annotate, &mut reporter),
        Some(Command::Diff(diff)) => diff::run(&diff, &mut reporter),
        Some(Command::Completions { shell }) => manual::completions(shell),
        Some(Command::Man) => manual::man(),
        Some(Command::Survey(survey)) => survey::run(&survey, &mut reporter),
    };
    reporter.recover(outcome);
    ExitCode::from(u8::from(reporter.has_failed()))
}

/// The inspector or, where there is no terminal to draw on, what `dump` prints.
fn inspect(
    input: Input,
    arguments: InspectorArguments,
    lessons: Vec<tui::Lesson>,
    reporter: &mut Reporter,
) -> Result<(), Failure> {
    let load_options = arguments.trial.with_arguments(arguments.load.options());
    if io::stdout().is_terminal() {
        // A broken file is worth waiting for, but a name that leads nowhere is a slip.
        input.check_name(&load_options).map_err(|fault| Failure::Faults(vec![fault]))?;
        let prefers_ryujit = input.is_csharp() || input.is_built(&load_options);
        let launch = tui::Launch {
            input,
            load_options,
            view_options: arguments.trial.apply(arguments.view.options(true, prefers_ryujit)),
            target_is_given: arguments.view.target.is_some(),
            compiler_is_given: arguments.view.compiler.is_some() || arguments.view.isa.is_some(),
            method: arguments.choice.pattern(),
            theme: arguments.theme,
            polls: arguments.poll,
            lessons,
            color: reporter.uses_color(&io::stdout()),
        };
        let _drivers = crate::ryujit::KeepWarm::begin();
        return tui::run(launch).map_err(|error| Failure::new(error.to_string()));
    }
    let project = Project::over(opening::open(&input, &load_options, reporter)?);
    let InspectorArguments { choice, view, trial, .. } = &arguments;
    dump::print(&project, choice, view, trial, &DumpStyle::default(), reporter)
}

/// The methods that `-m` chooses, or all. A pattern that matches nothing is a fault.
fn chosen(project: &Project, choice: &MethodChoice) -> Result<Vec<MethodKey>, Failure> {
    if let Some(error) = project.no_version() {
        return Err(Failure::Faults(vec![error]));
    }
    let Some(pattern) = choice.pattern() else { return Ok(project.keys().collect()) };
    let found = project.find(&pattern);
    if found.is_empty() {
        return Err(Failure::Faults(vec![project.no_match(&pattern)]));
    }
    Ok(found)
}
