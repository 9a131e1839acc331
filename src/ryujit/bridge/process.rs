//! The driver's process. Each is used once, since only its exit flushes the listing and the trace.

use std::io::{self, BufReader, Write};
use std::path::Path;
use std::process::{Command as Program, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, fs, iter, thread};

use rustc_hash::FxHashMap;

use super::failure::BridgeError;
use super::protocol::{self, Address, Answer, Command, Script};
use crate::dotnet::{Installation, Release};
use crate::ilasm::{self, ExternalType};
use crate::listing::{IsaLimit, Opt};
use crate::metadata::{Table, Token};
use crate::ryujit::events::{homes, trace};
use crate::scratch::{self, Scratch};
use crate::signals;

/// One for each optimisation level, so that a comparison of the two is quick too.
const MAX_SPARES: usize = 2;
/// The command line gives the exact version. Only the runtime's native events are wanted, and
/// starting the managed sources of events would take time.
const RUNTIME_CONFIG: &str = r#"{"runtimeOptions": {
    "framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"},
    "configProperties": {"System.Globalization.Invariant": true,
        "System.Diagnostics.Tracing.EventSource.IsSupported": false}}}"#;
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
    "roll_forward",
    "perfmap",
    "dbgenableminidump",
];

/// What has to be decided before a driver starts.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Settings {
    pub opt: Opt,
    pub isa: Option<IsaLimit>,
    /// Whether the framework's ReadyToRun code may be used. A method that has some is not compiled.
    pub uses_precompiled: bool,
}

pub(super) struct Output {
    /// One for each command of the script.
    pub answers: Vec<Answer>,
    pub listings: String,
    pub trace: Vec<u8>,
    /// By the address of the code.
    pub debug_info: FxHashMap<u64, Vec<u8>>,
    pub vector_size: u32,
    /// Why the folder took no more by the end, if it did not.
    pub folder_failure: Option<BridgeError>,
}

/// A script that was not obeyed to its end.
pub(super) struct Stopped {
    pub error: BridgeError,
    /// The command that the driver was at.
    pub during: Option<usize>,
}

impl From<BridgeError> for Stopped {
    fn from(error: BridgeError) -> Self {
        Stopped { error, during: None }
    }
}

/// Drivers that wait for work. `None` unless a [`KeepWarm`] lives.
static SPARES: Mutex<Option<Vec<Driver>>> = Mutex::new(None);

/// While it lives, each use of a driver starts the next, so that the next use need not wait. It is
/// for the life of the program: its end stops every driver, even one that a thread is waiting for.
pub(crate) struct KeepWarm(());

impl KeepWarm {
    pub fn begin() -> KeepWarm {
        *spares() = Some(Vec::new());
        KeepWarm(())
    }
}

impl Drop for KeepWarm {
    fn drop(&mut self) {
        scratch::close();
    }
}

fn spares() -> MutexGuard<'static, Option<Vec<Driver>>> {
    SPARES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `patience` is how long any one answer may take.
pub(super) fn run(
    dotnet: &'static Installation,
    settings: Settings,
    script: &Script,
    patience: Duration,
) -> Result<Output, Stopped> {
    let spare = spares().as_mut().and_then(|all| {
        let index =
            all.iter().position(|it| it.settings == settings && std::ptr::eq(it.dotnet, dotnet))?;
        Some(all.remove(index))
    });
    let obey = |driver: Option<Driver>, release| {
        let driver = driver.map_or_else(|| Driver::start(dotnet, settings), Ok)?;
        driver.obey(script, release, patience)
    };
    let mut output: Result<Output, Stopped> = obey(spare, dotnet.release());
    // If the runtime's memory is not laid out as expected, the listings are still to be had.
    if output.as_ref().is_err_and(|it| it.during == Some(script.count)) {
        output = obey(None, None);
    }
    signals::yield_to_signal();
    if let Some(spares) = spares().as_mut() {
        spares.splice(..0, Driver::start(dotnet, settings).ok());
        spares.truncate(MAX_SPARES);
    }
    output
}

struct Driver {
    dotnet: &'static Installation,
    settings: Settings,
    /// Threads serve both pipes, so that a process that is stuck can block nobody.
    input: Sender<Vec<u8>>,
    answers: Receiver<Answer>,
    /// How many of its answers belong to the warm-up.
    practised: usize,
    folder: Scratch,
}

impl Driver {
    fn start(dotnet: &'static Installation, settings: Settings) -> Result<Driver, BridgeError> {
        let folder = Scratch::new().map_err(folder_failure)?;
        folder.write("driver.dll", image()).map_err(folder_failure)?;
        folder
            .write("driver.runtimeconfig.json", RUNTIME_CONFIG.as_ref())
            .map_err(folder_failure)?;
        folder.write("errors", b"").map_err(folder_failure)?;
        let errors = fs::File::options().write(true).open(folder.path().join("errors"));
        let mut program = program(dotnet, settings, folder.path());
        program.stderr(errors.map_err(folder_failure)?);

        let (input, to_write) = mpsc::channel();
        let (answered, answers) = mpsc::channel();
        let mut spawn = |to_write: Receiver<Vec<u8>>, answered: Sender<Answer>| {
            let (mut stdin, stdout) = folder.spawn(&mut program)?;
            let mut stdout = BufReader::new(stdout);
            let write = move || to_write.iter().try_for_each(|it| stdin.write_all(&it));
            let read = move || {
                iter::from_fn(|| Answer::read(&mut stdout)).try_for_each(|it| answered.send(it))
            };
            thread::Builder::new().name("driver input".into()).spawn(write)?;
            thread::Builder::new().name("driver output".into()).spawn(read)
        };
        let cannot_spawn =
            |cause| BridgeError::CannotSpawn { host: dotnet.host(), cause: Arc::new(cause) };
        spawn(to_write, answered).map_err(cannot_spawn)?;

        let practice = practice(dotnet.release());
        let driver = Driver { dotnet, settings, input, answers, practised: practice.count, folder };
        driver.send(practice);
        Ok(driver)
    }

    /// If the process has died, the lack of an answer tells.
    fn send(&self, script: Script) {
        self.input.send(script.bytes).ok();
    }

    /// With a `release`, it reads the debug info too, as one more command after the script's.
    fn obey(
        self,
        script: &Script,
        release: Option<Release>,
        patience: Duration,
    ) -> Result<Output, Stopped> {
        let asked = script.count;
        let mut script = script.clone();
        if let Some(release) = release {
            let patchpoint_count_offset = homes::patchpoint_count_offset(release);
            script.add(Command::ReadDebugInfo { patchpoint_count_offset });
        }
        let count = script.count;
        self.send(script);

        let description = self.answer(patience).map_err(|error| self.why_not_started(error))?;
        self.check_runtime(&description)?;
        for _ in 1..self.practised {
            self.answer(patience).map_err(|error| self.why_not_started(error))?;
        }
        let mut answers = Vec::new();
        for command in 0..count {
            let stopped = |error| Stopped { error, during: Some(command) };
            answers.push(self.answer(patience).map_err(stopped)?);
        }
        // Until now, a driver whose jitview was killed would have removed its own folder.
        let mut finish = Script::default();
        finish.add(Command::Finish);
        self.send(finish);
        if let Err(RecvTimeoutError::Timeout) = self.answers.recv_timeout(patience) {
            return Err(BridgeError::Hung(patience).into());
        }
        let status = self.status(patience)?;
        if !status.success() {
            return Err(self.crash(status).into());
        }

        let debug_info = answers.drain(asked..).next().map(|it| protocol::debug_info(&it.data));
        Ok(Output {
            answers,
            listings: String::from_utf8_lossy(&self.file("listings")).into_owned(),
            trace: self.file("trace"),
            debug_info: debug_info.unwrap_or_default(),
            vector_size: description.value.unwrap_or_default() as u32,
            folder_failure: self.folder_failure(),
        })
    }

    fn answer(&self, patience: Duration) -> Result<Answer, BridgeError> {
        match self.answers.recv_timeout(patience) {
            Ok(answer) => Ok(answer),
            Err(RecvTimeoutError::Timeout) => Err(BridgeError::Hung(patience)),
            Err(RecvTimeoutError::Disconnected) => Err(self.crash(self.status(patience)?)),
        }
    }

    /// For a process that has closed its output, and so has all but ended.
    fn status(&self, patience: Duration) -> Result<ExitStatus, BridgeError> {
        let start = Instant::now();
        while start.elapsed() < patience {
            if let Some(status) = self.folder.status().map_err(folder_failure)? {
                return Ok(status);
            }
            thread::sleep(Duration::from_micros(100) + start.elapsed() / 10);
        }
        Err(BridgeError::Hung(patience))
    }

    fn crash(&self, status: ExitStatus) -> BridgeError {
        self.folder_failure().unwrap_or(BridgeError::Crashed(status))
    }

    fn why_not_started(&self, error: BridgeError) -> BridgeError {
        let BridgeError::Crashed(status) = error else { return error };
        let errors = String::from_utf8_lossy(&self.file("errors")).into_owned();
        let first_line = errors.lines().find(|it| !it.trim().is_empty());
        let reason = first_line.map_or(status.to_string(), str::to_owned);
        BridgeError::DidNotStart { version: self.dotnet.version.clone(), reason }
    }

    /// The IL was read against this framework, and the listing will bear its name.
    fn check_runtime(&self, description: &Answer) -> Result<(), BridgeError> {
        let core = String::from_utf8_lossy(&description.data);
        let started = Path::new(&*core).parent().and_then(Path::file_name).unwrap_or_default();
        if *started == *self.dotnet.version {
            return Ok(());
        }
        Err(BridgeError::OtherRuntime {
            host: self.dotnet.host(),
            wanted: self.dotnet.version.clone(),
            started: started.to_string_lossy().into_owned(),
        })
    }

    /// More than a block, which a full disk has no room for.
    fn folder_failure(&self) -> Option<BridgeError> {
        self.folder.write("probe", &[1; 1 << 16]).err().map(folder_failure)
    }

    fn file(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.path().join(name)).unwrap_or_default()
    }
}

fn folder_failure(cause: io::Error) -> BridgeError {
    BridgeError::TemporaryFolder { folder: env::temp_dir(), cause: Arc::new(cause) }
}

fn program(dotnet: &Installation, settings: Settings, folder: &Path) -> Program {
    let mut program = Program::new(dotnet.host());
    program.args(["exec", "--fx-version", &dotnet.version, "--roll-forward", "Disable"]);
    program.arg(folder.join("driver.dll")).current_dir(folder);
    for (name, _) in env::vars_os() {
        let lower = name.to_string_lossy().to_lowercase();
        let setting = lower.strip_prefix("dotnet_").or(lower.strip_prefix("complus_"));
        if setting.is_some_and(|it| OVERRIDDEN.iter().any(|start| it.starts_with(start))) {
            program.env_remove(name);
        }
    }
    let flag = |is_on| if is_on { "1" } else { "0" };
    let variables = [
        ("JitDisasm", "*"),
        ("JitDisasmWithCodeBytes", "1"),
        ("RichDebugInfo", "1"),
        ("TieredCompilation", flag(settings.opt == Opt::Min)),
        ("TieredPGO", "0"),
        // No second thread may compile, and mix its listings with ours.
        ("TC_CallCounting", "0"),
        ("ReadyToRun", flag(settings.uses_precompiled)),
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
    // Each takes with it those that build on it. .NET 10 has one switch for AVX-512's parts.
    let forbidden: &[&str] = match settings.isa {
        Some(IsaLimit::Sse4) => &["AVX"],
        Some(IsaLimit::Avx2) => &["AVX512F", "AVX512", "AVX10v1"],
        Some(IsaLimit::Avx512) => &["AVX10v2", "APX"],
        None => &[],
    };
    program.envs(forbidden.iter().map(|it| (format!("DOTNET_Enable{it}"), "0")));
    program.env("DOTNET_JitStdOutFile", folder.join("listings"));
    program.env("DOTNET_EventPipeOutputPath", folder.join("trace"));
    // A signal that kills jitview's whole group must leave the driver to remove its folder.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut program, 0);
    program
}

/// Asks what runtime it is. Then gives each kind of command once, on the driver's own image, so
/// that all their code is ready.
fn practice(release: Option<Release>) -> Script {
    let mut script = Script::default();
    script.add(Command::Describe);
    if release.is_some() {
        script.add(Command::WatchCode);
    }
    script.add(Command::SetInput(image()));
    script.add(Command::LoadAfresh);
    let token = Token::new(Table::MethodDef, 1);
    script.add(Command::Compile { assembly: None, token, of_type: &[], of_method: &[] });
    let class = "Driver, jitview.driver";
    let addresses = [
        Address::Literal(vec![b'a'.into()]),
        Address::MethodTable("Driver[], jitview.driver".into()),
        Address::TypeObject(class.into()),
        Address::InitFlag(class.into()),
        Address::Static { class: class.into(), name: "image".into() },
    ];
    for address in addresses.iter().filter(|it| it.can_be_read_on(release)) {
        script.add(Command::AddressOf(address));
    }
    script
}

fn image() -> &'static [u8] {
    static IMAGE: LazyLock<Vec<u8>> = LazyLock::new(|| assemble(include_str!("driver.il")));
    &IMAGE
}

/// For valid text that needs nothing looked up.
pub(in crate::ryujit) fn assemble(text: &str) -> Vec<u8> {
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
    let assembled = ilasm::assemble(Path::new("driver.il"), text, &SelfContained);
    let (image, map) = assembled.outcome.expect("the text is valid");
    debug_assert_eq!(map.diagnostics(), []);
    image
}
