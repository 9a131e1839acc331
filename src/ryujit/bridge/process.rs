//! The driver's process. Each is used once, since only its exit flushes the listing and the trace.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command as Program, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError, RwLock, mpsc};
use std::time::Duration;
use std::{env, fs, thread};

use tempfile::TempDir;

use super::protocol::{self, Command, Script};
use super::trace;
use crate::dotnet::Installation;
use crate::ilasm::{self, ExternalType};
use crate::listing::Opt;
use crate::metadata::{Table, Token};

const TIME_LIMIT: Duration = Duration::from_secs(120);
/// One for each optimisation level, so that a comparison of the two is quick too.
const MAX_SPARES: usize = 2;
const RUNTIME_CONFIG: &str = r#"{"runtimeOptions": {"rollForward": "LatestMajor",
    "framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"},
    "configProperties": {"System.Globalization.Invariant": true}}}"#;
/// The user's own values of these would upset the driver. Others, such as `EnableAVX2`, pass.
const OVERRIDDEN: &[&str] = &[
    "jitdisasm",
    "jitstdout",
    "tiered",
    "tc_",
    "readytorun",
    "eventpipe",
    "startup_hooks",
    "additional_deps",
    "perfmap",
    "dbgenableminidump",
];

/// What has to be decided before a driver starts.
#[derive(Clone, PartialEq)]
pub(super) struct Settings {
    pub opt: Opt,
    pub precompiled: Precompiled,
}

/// Which ReadyToRun code the runtime may use. It never compiles a method that has such code.
#[derive(Clone, PartialEq)]
pub(super) enum Precompiled {
    All,
    AllBut(String),
    None,
}

pub(super) struct Output {
    pub answers: Vec<Result<u64, String>>,
    pub listings: String,
    pub trace: Vec<u8>,
}

/// Drivers that wait for work. `None` unless a [`KeepWarm`] lives.
static SPARES: Mutex<Option<Vec<Driver>>> = Mutex::new(None);
/// Shared by those who are using a driver.
static IN_USE: RwLock<()> = RwLock::new(());

/// While it lives, each use of a driver starts the next, so that the next use need not wait.
pub(crate) struct KeepWarm(());

impl KeepWarm {
    pub fn begin() -> KeepWarm {
        *spares() = Some(Vec::new());
        KeepWarm(())
    }
}

impl Drop for KeepWarm {
    fn drop(&mut self) {
        let _none_in_use = IN_USE.write();
        *spares() = None;
    }
}

fn spares() -> std::sync::MutexGuard<'static, Option<Vec<Driver>>> {
    SPARES.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn run(
    dotnet: &Installation,
    settings: &Settings,
    mut script: Script,
) -> Result<Output, String> {
    let _in_use = IN_USE.read();
    let spare = spares()
        .as_mut()
        .and_then(|all| Some(all.remove(all.iter().position(|it| it.settings == *settings)?)));
    let cannot_start = |error| format!("cannot start {}: {error}", dotnet.host().display());
    let driver = spare.map_or_else(|| Driver::start(dotnet, settings), Ok).map_err(cannot_start)?;
    script.add(Command::Finish);
    let output = driver.finish(&script);
    if let Some(spares) = spares().as_mut() {
        spares.splice(..0, Driver::start(dotnet, settings).ok());
        spares.truncate(MAX_SPARES);
    }
    output
}

struct Driver {
    process: Child,
    settings: Settings,
    /// How many of its answers belong to the warm-up.
    practised: usize,
    folder: TempDir,
}

impl Driver {
    fn start(dotnet: &Installation, settings: &Settings) -> io::Result<Driver> {
        let folder = tempfile::Builder::new().prefix("jitview-").tempdir()?;
        let path = |name| folder.path().join(name);
        fs::write(path("driver.dll"), image())?;
        fs::write(path("driver.runtimeconfig.json"), RUNTIME_CONFIG)?;

        let mut program = Program::new(dotnet.host());
        for (name, _) in env::vars_os() {
            let lower = name.to_string_lossy().to_lowercase();
            let setting = lower.strip_prefix("dotnet_").or(lower.strip_prefix("complus_"));
            if setting.is_some_and(|it| OVERRIDDEN.iter().any(|start| it.starts_with(start))) {
                program.env_remove(name);
            }
        }
        let (excluded, is_any_precompiled) = match &settings.precompiled {
            Precompiled::AllBut(assembly) => (assembly.as_str(), true),
            other => ("", *other == Precompiled::All),
        };
        let flag = |is_on| if is_on { "1" } else { "0" };
        let variables = [
            ("JitDisasm", "*"),
            ("JitDisasmWithCodeBytes", "1"),
            ("TieredCompilation", flag(settings.opt == Opt::Min)),
            ("TieredPGO", "0"),
            // No second thread may compile, and mix its listings with ours.
            ("TC_CallCounting", "0"),
            ("ReadyToRun", flag(is_any_precompiled)),
            ("ReadyToRunExcludeList", excluded),
            ("EnableEventPipe", "1"),
            ("EventPipeConfig", trace::CONFIGURATION),
            ("EventPipeRundown", "0"),
            ("EventPipeOutputStreaming", "0"),
            ("EventPipeEnableStackwalk", "0"),
            // These would make sockets and pipes outside the folder.
            ("EnableDiagnostics_IPC", "0"),
            ("EnableDiagnostics_Debugger", "0"),
            ("EnableDiagnostics_Profiler", "0"),
        ];
        program.envs(variables.map(|(name, value)| (format!("DOTNET_{name}"), value)));
        program
            .env("DOTNET_JitStdOutFile", path("listings"))
            .env("DOTNET_EventPipeOutputPath", path("trace"));
        program.arg(path("driver.dll")).current_dir(folder.path());
        program
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(fs::File::create(path("errors"))?);
        // A signal for jitview's group must not end it: it cleans up when its input closes.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut program, 0);

        let practice = practice();
        let mut driver = Driver {
            process: program.spawn()?,
            settings: settings.clone(),
            practised: practice.count,
            folder,
        };
        // If it has died already, `finish` says why.
        driver.process.stdin.as_mut().map(|input| input.write_all(&practice.bytes));
        Ok(driver)
    }

    fn finish(mut self, script: &Script) -> Result<Output, String> {
        let (input, output) = (self.process.stdin.take(), self.process.stdout.take());
        let (sender, receiver) = mpsc::channel();
        let replies = thread::scope(|scope| {
            scope.spawn(|| input.map(|mut input| input.write_all(&script.bytes)));
            scope.spawn(move || {
                let mut replies = Vec::new();
                output.map(|mut output| output.read_to_end(&mut replies));
                sender.send(replies)
            });
            receiver.recv_timeout(TIME_LIMIT).inspect_err(|_| _ = self.process.kill())
        });
        let replies =
            replies.map_err(|_| format!("RyuJIT did not finish in {} s", TIME_LIMIT.as_secs()))?;
        let status = self.process.wait().map_err(|error| error.to_string())?;
        let read = |name| fs::read(self.folder.path().join(name)).unwrap_or_default();
        let mut answers = protocol::answers(&replies);
        if answers.is_empty() {
            let errors = read("errors");
            let reason = String::from_utf8_lossy(&errors)
                .lines()
                .find(|it| !it.is_empty())
                .map_or(status.to_string(), str::to_owned);
            return Err(format!(
                "the installed .NET could not start, and version 8 or later is needed: {reason}"
            ));
        }
        if !status.success() || answers.len() != self.practised + script.count - 1 {
            return Err(format!("the .NET runtime crashed while compiling it ({status})"));
        }
        answers.drain(..self.practised);
        Ok(Output {
            answers,
            listings: String::from_utf8_lossy(&read("listings")).into_owned(),
            trace: read("trace"),
        })
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

/// Every kind of command once, on the driver's own image, so that all their code is ready.
fn practice() -> Script {
    let mut script = Script::default();
    let commands = [
        Command::ForgetImages,
        Command::AddImage(image()),
        Command::LoadAfresh,
        Command::Compile { token: Token::new(Table::MethodDef, 1), of_type: &[], of_method: &[] },
        Command::AddressOfLiteral(Token(0x7000_0001)),
        Command::AddressOfType("Driver[], jitview.driver"),
    ];
    commands.into_iter().for_each(|command| _ = script.add(command));
    script
}

pub(super) fn image() -> &'static [u8] {
    struct SelfContained;
    impl ilasm::Host for SelfContained {
        fn read_include(&self, _: &Path) -> io::Result<String> {
            Err(io::ErrorKind::NotFound.into())
        }

        fn find_type(&self, _: Option<&str>, _: &[&str]) -> Option<ExternalType> {
            None
        }

        fn is_instance_method(&self, _: &[&str], _: &str, _: usize) -> bool {
            false
        }
    }
    static IMAGE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let assembled =
            ilasm::assemble(Path::new("driver.il"), include_str!("driver.il"), &SelfContained);
        let (image, map) = assembled.outcome.expect("the driver's text is valid");
        debug_assert_eq!(map.diagnostics(), []);
        image
    });
    &IMAGE
}
