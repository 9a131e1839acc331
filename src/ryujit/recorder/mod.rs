//! Records what the runtimes under a command compile, and where they spend their time.
//!
//! ```text
//! jitview -> keeper -> the command -> ... -> a runtime, which connects to the port and waits
//!                                              |- listings -> tap -> unmix -> pairing -\
//!                                              |- events -> journal, memory -----------+-> gather
//!                                              \- samples -> tally --------------------/
//! ```
//!
//! Each runtime has a thread here. Only the keeper's descendants are read, sampled or signalled.

mod contents;
mod gather;
#[cfg_attr(not(windows), path = "linux.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod host;
#[cfg_attr(windows, path = "windows/keeper.rs")]
mod keeper;
mod memory;
mod pairing;
mod port;
mod program;
#[cfg_attr(windows, path = "windows/sampler.rs")]
mod sampler;
mod selection;
mod tally;
#[cfg_attr(windows, path = "windows/tap.rs")]
mod tap;
mod unmix;
mod watch;

use std::ffi::OsString;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;
use std::{env, fs, thread};

pub(crate) use self::keeper::keep;

use self::host::{Listener, Pid};
use self::keeper::{Family, Keeper};
use self::selection::Selection;
use self::watch::{Orders, Watched};
use super::plan::{Plan, RecordError, SamplerChoice, Trial, Tried};
use super::recording::format::Recording;

/// A user who interrupts this often has a command that does not end.
const MAX_INTERRUPTS: u32 = 3;

/// Build servers would outlive the recording, and keep the keeper alive with them.
const NO_BUILD_SERVERS: [(&str, &str); 3] = [
    ("MSBUILDDISABLENODEREUSE", "1"),
    ("DOTNET_CLI_USE_MSBUILD_SERVER", "0"),
    ("UseSharedCompilation", "false"),
];
const TEST_HOST_PATIENCE: &str = "VSTEST_TESTHOST_SHUTDOWN_TIMEOUT";
const LISTING_SETTINGS: [(&str, &str); 5] = [
    ("DOTNET_JitDisasmWithCodeBytes", "1"),
    ("DOTNET_JitDisasmDiffable", "0"),
    ("DOTNET_JitDisasmTesting", "0"),
    ("DOTNET_JitDisasmSummary", "0"),
    ("DOTNET_RichDebugInfo", "1"),
];

/// What happens to the command if jitview goes first. On Windows it is always killed.
#[derive(Clone, Copy, PartialEq)]
enum Orphaned {
    RunsOn,
    IsKilled,
}

enum Message {
    /// `None` if nobody is left to say how.
    CommandEnded(Option<ExitStatus>),
    /// `is_shared` if it came from the terminal, which sent it to the command too.
    Signal {
        number: i32,
        is_shared: bool,
    },
    Began(Pid),
    /// Why a program could not be recorded, if it could not.
    Finished(Pid, Result<Box<Watched>, String>),
}

/// Runs a command to its end. The recording has no processes if that started no .NET program.
pub(crate) fn record(plan: &Plan) -> Result<Recording, RecordError> {
    let (sender, messages) = mpsc::channel();
    host::forward_signals(sender.clone())?;
    let orders = Orders {
        command: plan.command.clone(),
        selection: Selection::of_patterns(&plan.patterns),
        sampler: plan.sampler,
        awaited: Vec::new(),
    };
    let mut session = Session::start(orders, Orphaned::RunsOn, sender, |_| {})?;
    let mut interrupts = 0;
    while session.ending.is_none() && interrupts < MAX_INTERRUPTS {
        let Ok(message) = messages.recv() else { break };
        interrupts += u32::from(matches!(message, Message::Signal { .. }));
        session.handle(message);
    }
    Ok(session.finish(&messages, true))
}

/// Runs a program until the methods have their final code, it ends, or patience does. Then kills it.
pub(crate) fn try_out(trial: &Trial) -> Result<Tried, RecordError> {
    const MAX_ERRORS: u64 = 1 << 12;
    // There a listing stays in the program's buffer until it exits, so killing it would lose that.
    if cfg!(windows) {
        return Err(RecordError::NoTrial);
    }
    let (sender, messages) = mpsc::channel();
    let orders = Orders {
        command: trial.command.clone(),
        selection: Selection::of_methods(&trial.methods),
        sampler: SamplerChoice::None,
        awaited: trial.methods.clone(),
    };
    let mut errors = tempfile::tempfile()?;
    let stream = errors.try_clone()?;
    let mut session = Session::start(orders, Orphaned::IsKilled, sender, |command| {
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(stream);
        // The runtime otherwise waits for start-up to be over before it counts calls.
        command.env("DOTNET_TC_CallCountingDelayMs", "0");
        // A runtime that is killed would leave the debugger's pipes behind.
        command.env("DOTNET_EnableDiagnostics_Debugger", "0");
    })?;
    let deadline = Instant::now() + trial.patience;
    while session.ending.is_none() && !session.watched.iter().any(|it| it.has_awaited_code) {
        let patience = deadline.saturating_duration_since(Instant::now());
        let Ok(message) = messages.recv_timeout(patience) else { break };
        session.handle(message);
    }
    let recording = session.finish(&messages, false);
    let mut text = Vec::new();
    errors.rewind().and_then(|()| errors.take(MAX_ERRORS).read_to_end(&mut text)).ok();
    Ok(Tried { recording, errors: String::from_utf8_lossy(&text).into_owned() })
}

/// What the threads of a session have in common.
struct Shared {
    orders: Orders,
    folder: PathBuf,
    family: Family,
    is_over: AtomicBool,
}

struct Session {
    shared: Arc<Shared>,
    keeper: Keeper,
    listener: Arc<Listener>,
    /// The programs that are being recorded.
    running: Vec<Pid>,
    watched: Vec<Watched>,
    failures: Vec<String>,
    ending: Option<Option<ExitStatus>>,
}

impl Session {
    fn start(
        orders: Orders,
        orphaned: Orphaned,
        sender: Sender<Message>,
        prepare: impl FnOnce(&mut Command),
    ) -> Result<Session, RecordError> {
        let (folder, listener, address) = host::open_port()?;
        let started = Keeper::start(folder.path(), &orders.command, orphaned, |command| {
            command.envs(NO_BUILD_SERVERS).envs(LISTING_SETTINGS).envs(port::IDLE_SETTINGS);
            command.env(PORTS, with_users_ports(address));
            // `dotnet test` otherwise kills its host before that has sent its last events.
            if env::var_os(TEST_HOST_PATIENCE).is_none() {
                command.env(TEST_HOST_PATIENCE, "5000");
            }
            prepare(command);
        })?;
        let program = orders.command[0].clone();
        let keeper = started.map_err(|cause| RecordError::CannotRun { program, cause })?;
        let is_over = AtomicBool::new(false);
        let shared =
            Arc::new(Shared { orders, folder: folder.keep(), family: keeper.family(), is_over });
        let listener = Arc::new(listener);

        let (ending, ended) = (keeper.ending()?, sender.clone());
        let wait = move || drop(ended.send(Message::CommandEnded(ending())));
        thread::Builder::new().name("command".into()).spawn(wait)?;
        let (port, common) = (listener.clone(), shared.clone());
        thread::Builder::new().name("port".into()).spawn(move || {
            port::serve(&port, |runtime| {
                let (shared, sender) = (common.clone(), sender.clone());
                let welcome = move || watch::welcome(runtime, &shared, &sender);
                thread::Builder::new().name("runtime".into()).spawn(welcome).ok();
            });
        })?;
        let (running, watched, failures) = Default::default();
        Ok(Session { shared, keeper, listener, running, watched, failures, ending: None })
    }

    fn handle(&mut self, message: Message) {
        match message {
            Message::CommandEnded(status) => self.ending = Some(status),
            Message::Signal { number, is_shared } if !is_shared => {
                self.keeper.pass_on(number, &self.running)
            }
            Message::Signal { .. } => {}
            Message::Began(pid) => self.running.push(pid),
            Message::Finished(pid, outcome) => {
                self.running.retain(|&it| it != pid);
                match outcome {
                    Ok(watched) => self.watched.push(*watched),
                    Err(reason) => self.failures.push(reason),
                }
            }
        }
    }

    fn finish(mut self, messages: &Receiver<Message>, holds_assemblies: bool) -> Recording {
        self.shared.is_over.store(true, Ordering::SeqCst);
        while let Ok(message) = if self.running.is_empty() {
            messages.try_recv().map_err(drop)
        } else {
            messages.recv().map_err(drop)
        } {
            self.handle(message);
        }
        host::shut(&self.listener);
        drop(self.keeper);
        if self.ending == Some(None) {
            fs::remove_dir_all(&self.shared.folder).ok();
        }

        let status = self.ending.flatten();
        let mut recording = Recording::default();
        let command = Path::new(&self.shared.orders.command[0]);
        recording.run.command = command.file_name().unwrap_or_default().to_string_lossy().into();
        recording.run.exit_code = status.and_then(|it| it.code());
        recording.run.signal = status.and_then(host::signal_of);
        recording.run.gaps = self.failures;
        self.watched.sort_by_key(|it| it.started_at);
        for watched in self.watched {
            gather::add(&mut recording, watched, holds_assemblies);
        }
        recording
    }
}

const PORTS: &str = "DOTNET_DiagnosticPorts";

fn with_users_ports(mut ports: OsString) -> OsString {
    if let Some(others) = env::var_os(PORTS) {
        ports.extend([";".into(), others]);
    }
    ports
}
