//! `run`: executes the entry point, or one method, and ends the process as the program does.

use std::path::PathBuf;
use std::rc::Rc;

use clap::{Args, ValueEnum};

use super::arguments::{self, LoadArguments, MethodChoice};
use super::{Failure, Reporter, opening};
use crate::debug::tracing_interpreter;
use crate::interp::Interpreter;
use crate::listing::Opt;
use crate::project::{Core, LoadOptions, Project};
use crate::runtime::{DEFAULT_HEAP_LIMIT, Engine, StartError};
use crate::target::System;

#[derive(Args)]
pub(super) struct RunArguments {
    /// IL text, C#, an assembly, a project or a solution; - reads IL from standard input
    file: PathBuf,
    #[command(flatten)]
    choice: MethodChoice,
    /// What executes the code
    #[arg(long, value_enum, default_value_t)]
    engine: EngineChoice,
    /// How hard the compiler works for --engine jit
    #[arg(long, default_value = "full", value_parser = arguments::one_of(arguments::OPTS))]
    opt: Opt,
    /// Whose conventions the code follows for --engine jit [default: the host's]
    #[arg(long, value_parser = arguments::one_of(arguments::SYSTEMS))]
    os: Option<System>,
    /// Have the built-in compiler check its own trees and register allocation
    #[arg(long)]
    verify: bool,
    /// Print each IL instruction and the stack before it, on standard error
    #[arg(long)]
    trace: bool,
    /// The most memory that objects may take
    #[arg(long, value_name = "MB", default_value_t = DEFAULT_HEAP_LIMIT)]
    heap_limit: usize,
    #[command(flatten)]
    load: LoadArguments,
    /// The program's arguments or, with -m, the method's: numbers, strings, arrays such as [1,2,3]
    #[arg(last = true, value_name = "ARGS")]
    words: Vec<String>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum EngineChoice {
    /// The interpreter
    #[default]
    Interp,
    /// The machine code that dump shows, on Linux x64 and ARM64
    Jit,
}

impl From<StartError> for Failure {
    fn from(error: StartError) -> Failure {
        Failure::new(error.to_string())
    }
}

/// Returns only if the program could not be started.
pub(super) fn run(arguments: &RunArguments, reporter: &mut Reporter) -> Result<(), Failure> {
    if arguments.load.core == Some(Core::Installed) {
        return Err(Failure::new(
            "programs run only on the built-in core library; leave out --core",
        ));
    }
    let input = opening::input(&arguments.file, reporter)?;
    let options = LoadOptions { core: Some(Core::Builtin), ..arguments.load.options() };
    let project = Project::over(opening::open(&input, &options, reporter)?);
    if !project.parses() {
        reporter.report_errors(project.diagnostics());
    }
    let start = project.method_to_start(arguments.choice.pattern().as_deref());
    let (method, start) = start.map_err(|fault| Failure::Faults(vec![fault]))?;
    let engine: Rc<dyn Engine> = match arguments.engine {
        EngineChoice::Interp if arguments.trace => Rc::new(tracing_interpreter(&project)),
        EngineChoice::Interp => Rc::new(Interpreter::new()),
        EngineChoice::Jit if arguments.trace => {
            return Err(Failure::new("only the interpreter can trace; leave out --engine jit"));
        }
        EngineChoice::Jit => Project::native_engine(
            arguments.os.unwrap_or_default(),
            arguments.opt,
            arguments.verify,
        )?,
    };
    #[allow(unsafe_code)]
    // SAFETY: to run the program is what this command is for.
    let runtime = unsafe { project.runtime(engine, arguments.heap_limit) }?;
    let ending = runtime.catching_faults(|| runtime.launch(method, start, &arguments.words));
    runtime.end(ending?)
}
