//! The command line's grammar and help.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, ValueHint};

use super::{Failure, Reporter, demo, opening};
use crate::listing::{CommentLevel, Compiler, IsaLimit, Opt, Phase, Target};
use crate::project::{BuildOptions, Core, LoadOptions, Project, TierChoice, ViewOptions};
use crate::target::System;
use crate::view::{Format, Section};

const EXAMPLES: &str = "\
Examples:
  jitview demo                               Take the tour
  jitview method.il                          Inspect IL text; save the file to see the change
  jitview Program.cs -m Sum                  Inspect one method of a C# file
  jitview App.csproj -m Parser.cs:40         Build a project, and inspect the method at a line
  jitview dump App.dll -m 'Parser:Read*'     Print listings
  jitview dump a.il --target arm64 --show asm
  jitview record -- dotnet run -c Release    Keep the Tier-1 code, profile and heat of a run
  jitview check a.il                         Find invalid IL and run disassembly checks

Looking at a file never runs it. `run`, `record`, --run and stepping do, with your rights.
Opening a project, a solution or a folder, or --build, runs its build logic, as `dotnet build` does.

Exit status: 0; 1 for a fault in the input; 2 for a wrong call.";

/// See the machine code that .NET IL becomes, and why each instruction is there.
#[derive(Parser)]
#[command(name = "jitview", version, after_help = EXAMPLES)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true
)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// IL text, C#, an assembly, a project or a solution to inspect; - reads IL from standard input
    #[arg(required = true, value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub inspector: InspectorArguments,
    /// Whether to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value_t)]
    pub color: ColorChoice,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Take a tour of how a JIT builds frames and calls, in the inspector
    #[command(after_help = "Example:\n  jitview demo pinvoke")]
    Demo(DemoArguments),
    /// Print the methods, one a line
    #[command(after_help = "Example:\n  jitview list App.dll -m 'Parser:*'")]
    List(ListArguments),
    /// Print listings as text, JSON, HTML or Markdown
    #[command(after_help = "Examples:\n  jitview dump a.il -m Sum --show asm --comments short\n  \
        jitview dump App.dll -m 'List<int>:Add' --format json")]
    Dump(DumpArguments),
    /// Run the entry point, or one method
    #[command(
        after_help = "Examples:\n  jitview run a.il\n  jitview run a.il -m Sum --trace -- [1,2,3]\n\n\
        Exit status: the program's; 134 after an unhandled exception, a fault or a stack overflow."
    )]
    Run(super::run::RunArguments),
    /// Run a command, and keep the code that .NET makes for it, with its profile and its heat
    #[command(after_help = super::record::HELP)]
    Record(super::record::RecordArguments),
    /// Report invalid IL, then run the file's own disassembly checks
    #[command(after_help = "Example:\n  jitview check tests/*.il --target arm64")]
    Check(CheckArguments),
    /// Write IL text as an assembly that .NET runs
    #[command(after_help = "Example:\n  jitview assemble a.il -o a.dll && dotnet a.dll")]
    Assemble(AssembleArguments),
    /// Compile every method, and group the failures by reason
    #[command(after_help = "Example:\n  jitview survey bin/Release/net10.0/*.dll --format json")]
    Survey(SurveyArguments),
    /// Explain listings of the real RyuJIT, keeping every line
    #[command(
        after_help = "Examples:\n  DOTNET_JitDisasm=Sum dotnet App.dll | jitview annotate\n  \
        jitview annotate listing.asm --comments full"
    )]
    Annotate(super::annotate::AnnotateArguments),
    /// Compare the machine code of two inputs, method by method
    #[command(
        after_help = "Example:\n  jitview diff old/App.dll new/App.dll --compiler ryujit\n\n\
        Exit status: 0 if the code is the same, and 1 if it differs."
    )]
    Diff(super::diff::DiffArguments),
    /// Print a script that completes jitview's arguments in a shell
    #[command(after_help = "Examples:\n  \
        jitview completions bash > ~/.local/share/bash-completion/completions/jitview\n  \
        jitview completions fish > ~/.config/fish/completions/jitview.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = "Example:\n  jitview man | man -l -")]
    Man,
    /// Run a program for the inspector to step through
    #[command(name = crate::debug::SUBCOMMAND, hide = true)]
    DebugChild,
    /// Start a command that is being recorded, and outlast it
    #[command(name = crate::ryujit::KEEPER_SUBCOMMAND, hide = true)]
    Keeper { arguments: Vec<OsString> },
}

#[derive(Args)]
pub(super) struct InspectorArguments {
    #[command(flatten)]
    pub choice: MethodChoice,
    #[command(flatten)]
    pub view: ViewArguments,
    #[command(flatten)]
    pub trial: TrialArguments,
    #[command(flatten)]
    pub load: LoadArguments,
    /// A built-in theme's name, or a .tmTheme file
    #[arg(long, value_hint = ValueHint::FilePath)]
    pub theme: Option<PathBuf>,
    /// Notice saves by polling, for a file system that sends no events
    #[arg(long)]
    pub poll: bool,
}

#[derive(Args)]
pub(super) struct DemoArguments {
    /// The lessons on one sample [default: all of them]
    #[arg(value_parser = demo::names())]
    pub name: Option<String>,
    #[command(flatten)]
    pub inspector: InspectorArguments,
}

#[derive(Args)]
pub(super) struct ListArguments {
    /// IL text, C#, an assembly, a project or a solution; - reads IL from standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub choice: MethodChoice,
    #[command(flatten)]
    pub load: LoadArguments,
}

#[derive(Args)]
pub(super) struct DumpArguments {
    /// IL text, C#, an assembly, a project or a solution; - reads IL from standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub choice: MethodChoice,
    #[command(flatten)]
    pub style: DumpStyle,
    #[command(flatten)]
    pub trial: TrialArguments,
    #[command(flatten)]
    pub view: ViewArguments,
    #[command(flatten)]
    pub load: LoadArguments,
}

#[derive(Args, Default)]
pub(super) struct DumpStyle {
    /// The sections to print, with commas between them [default: il,tree,asm]
    #[arg(long, value_name = "SECTIONS", value_delimiter = ',', value_parser = one_of(SECTIONS))]
    pub show: Vec<Section>,
    /// For people, for programs, as one page with linked panes, or for an issue
    #[arg(long, default_value = "text", value_parser = one_of(FORMATS))]
    pub format: Format,
    /// No comments, their labels, or their explanations too
    #[arg(long, value_name = "LEVEL", default_value = "full", value_parser = one_of(COMMENT_LEVELS))]
    pub comments: CommentLevel,
    /// Show the trees as this phase of the compiler left them, with * on what it changed
    #[arg(long, value_parser = phases())]
    pub phase: Option<Phase>,
    /// Print the same on every run: addresses as 0xD1FFAB1E, and no code bytes
    #[arg(long)]
    pub diffable: bool,
}

#[derive(Args)]
pub(super) struct CheckArguments {
    /// IL text, C#, assemblies, projects or solutions; - reads IL from standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub choice: MethodChoice,
    #[command(flatten)]
    pub view: ViewArguments,
    #[command(flatten)]
    pub load: LoadArguments,
}

#[derive(Args)]
pub(super) struct AssembleArguments {
    /// IL text, C# or a project; - reads IL from standard input
    pub file: PathBuf,
    /// The assembly to write
    #[arg(short, long, value_name = "OUT.dll")]
    pub output: PathBuf,
    #[command(flatten)]
    pub load: LoadArguments,
}

#[derive(Args)]
pub(super) struct SurveyArguments {
    /// Assemblies, projects, solutions, IL text or C#
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// For people or for programs
    #[arg(long, value_enum, default_value_t)]
    pub format: SurveyFormat,
    /// Also gather the comments, to test them or to measure their cost
    #[arg(long)]
    pub comments: bool,
    #[command(flatten)]
    pub choice: MethodChoice,
    #[command(flatten)]
    pub view: ViewArguments,
    #[command(flatten)]
    pub load: LoadArguments,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(super) enum SurveyFormat {
    #[default]
    Text,
    Json,
}

#[derive(Args)]
pub(super) struct MethodChoice {
    /// Which methods: Class:Method or a bare name, with * and ? as wildcards; or FILE:LINE
    #[arg(short, long, value_name = "PATTERN")]
    pub method: Vec<String>,
}

#[derive(Args)]
pub(super) struct ViewArguments {
    /// The instruction set [default: the host's]
    #[arg(long, value_parser = one_of(&[("x64", Target::X64), ("arm64", Target::Arm64)]))]
    pub target: Option<Target>,
    /// Whose conventions the built-in compiler follows [default: the host's]
    #[arg(long, value_parser = one_of(SYSTEMS))]
    pub os: Option<System>,
    /// Locals in the frame, as at Tier-0, or optimised code
    #[arg(long, default_value = "full", value_parser = one_of(OPTS))]
    pub opt: Opt,
    /// Who makes the machine code [default: ryujit for a project, and for C# in the inspector]
    #[arg(long, value_parser = one_of(COMPILERS))]
    pub compiler: Option<Compiler>,
    /// The most that RyuJIT may use on x64; it chooses that compiler [default: all that the processor has]
    #[arg(long, value_parser = one_of(ISA_LIMITS))]
    pub isa: Option<IsaLimit>,
    /// Have the built-in compiler check its own trees and register allocation
    #[arg(long)]
    pub verify: bool,
}

#[derive(Args)]
pub(super) struct TrialArguments {
    /// Run the program until the chosen methods reach Tier-1, and show that code
    #[arg(long, conflicts_with_all = ["target", "os", "opt", "isa", "verify"])]
    run: bool,
    /// The program's arguments, for --run
    #[arg(last = true, requires = "run", value_name = "ARGS")]
    arguments: Vec<OsString>,
}

#[derive(Args)]
pub(super) struct LoadArguments {
    /// An assembly, or a folder of them, that the input refers to
    #[arg(short, long = "reference", value_name = "PATH")]
    pub references: Vec<PathBuf>,
    /// The core library [default: builtin for IL text, else installed if there is one]
    #[arg(long, value_parser = one_of(&[("builtin", Core::Builtin), ("installed", Core::Installed)]))]
    pub core: Option<Core>,
    /// Compile a .cs file as the SDK would: in its project, or as a file-based app
    #[arg(long)]
    pub build: bool,
    /// The configuration that a project is built in [default: Release]
    #[arg(short, long, value_name = "NAME")]
    pub configuration: Option<String>,
    /// The framework that a project is built for [default: the newest that is installed]
    #[arg(short, long, value_name = "NAME")]
    pub framework: Option<String>,
    #[command(flatten)]
    pub versions: TierArgument,
}

#[derive(Args)]
pub(super) struct TierArgument {
    /// Which versions of each method in a listing or a recording [default: all, or last for a recording]
    #[arg(long, value_parser = one_of(TIERS))]
    pub tier: Option<TierChoice>,
}

const TIERS: &[(&str, TierChoice)] = &[
    ("tier0", TierChoice::Tier0),
    ("instrumented", TierChoice::Instrumented),
    ("osr", TierChoice::Osr),
    ("tier1", TierChoice::Tier1),
    ("last", TierChoice::Last),
    ("all", TierChoice::All),
];
pub(super) const SYSTEMS: &[(&str, System)] =
    &[("linux", System::Linux), ("windows", System::Windows), ("macos", System::MacOs)];
pub(super) const OPTS: &[(&str, Opt)] = &[("min", Opt::Min), ("full", Opt::Full)];
const SECTIONS: &[(&str, Section)] = &[
    ("il", Section::Il),
    ("tree", Section::Tree),
    ("ir", Section::Ir),
    ("asm", Section::Asm),
    ("stubs", Section::Stubs),
    ("source", Section::Source),
    ("frame", Section::Frame),
    ("inlinees", Section::Inlinees),
];
pub(super) const FORMATS: &[(&str, Format)] = &[
    ("text", Format::Text),
    ("json", Format::Json),
    ("html", Format::Html),
    ("markdown", Format::Markdown),
];
const COMPILERS: &[(&str, Compiler)] =
    &[("builtin", Compiler::Builtin), ("ryujit", Compiler::RyuJit)];
const ISA_LIMITS: &[(&str, IsaLimit)] =
    &[("sse4", IsaLimit::Sse4), ("avx2", IsaLimit::Avx2), ("avx512", IsaLimit::Avx512)];
pub(super) const COMMENT_LEVELS: &[(&str, CommentLevel)] =
    &[("off", CommentLevel::Off), ("short", CommentLevel::Short), ("full", CommentLevel::Full)];

fn phases() -> impl TypedValueParser<Value = Phase> {
    let all = || Phase::all(Opt::Full).iter().copied();
    PossibleValuesParser::new(all().map(Phase::name))
        .try_map(move |given| all().find(|phase| phase.name() == given).ok_or("unknown value"))
}

/// A parser for the library's own enums, which keeps clap out of their public traits.
pub(super) fn one_of<T: Copy + Send + Sync>(
    values: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().map(|&(name, _)| name)).try_map(|given| {
        values
            .iter()
            .find(|(name, _)| *name == given)
            .map(|&(_, value)| value)
            .ok_or("unknown value")
    })
}

impl MethodChoice {
    /// All the patterns as one list.
    pub fn pattern(&self) -> Option<String> {
        (!self.method.is_empty()).then(|| self.method.join(" "))
    }
}

impl ViewArguments {
    /// `prefers_ryujit` is the input's default.
    pub fn options(&self, comments: bool, prefers_ryujit: bool) -> ViewOptions {
        let (target, system) = (self.target.unwrap_or_default(), self.os.unwrap_or_default());
        let mut options = ViewOptions {
            target,
            system,
            opt: self.opt,
            compiler: self.compiler.unwrap_or_default(),
            isa: self.isa,
            comments,
            phase: None,
            verify: self.verify,
            details: false,
            runs: false,
        };
        if self.compiler.is_none() && (prefers_ryujit || self.isa.is_some()) {
            options.prefer(Compiler::RyuJit);
        }
        options
    }
}

impl TrialArguments {
    pub fn apply(&self, options: ViewOptions) -> ViewOptions {
        if self.run {
            ViewOptions { compiler: Compiler::RyuJit, runs: true, ..options }
        } else {
            options
        }
    }

    pub fn with_arguments(&self, options: LoadOptions) -> LoadOptions {
        LoadOptions { arguments: self.arguments.clone(), ..options }
    }
}

impl LoadArguments {
    pub fn options(&self) -> LoadOptions {
        LoadOptions {
            references: self.references.clone(),
            core: self.core,
            tier: self.versions.tier,
            arguments: Vec::new(),
            build: BuildOptions {
                takes_files: self.build,
                configuration: self.configuration.clone(),
                framework: self.framework.clone(),
            },
        }
    }

    pub fn load(&self, file: &Path, reporter: &mut Reporter) -> Result<Project, Failure> {
        let input = opening::input(file, reporter)?;
        opening::open(&input, &self.options(), reporter).map(Project::over)
    }
}
