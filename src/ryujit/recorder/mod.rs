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
mod keeper;
mod memory;
mod pairing;
mod port;
mod program;
mod sampler;
mod selection;
mod tally;
mod tap;
mod unmix;
mod watch;

use std::ffi::OsString;
use std::io::{self, Read, Seek};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;
use std::{env, fs, thread};

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use tempfile::TempDir;

pub(crate) use self::keeper::keep;

use self::keeper::{Keeper, Orphaned};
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
    forward_signals(sender.clone())?;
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

/// From now on these signals no longer end jitview, which has a recording to write first.
fn forward_signals(sender: Sender<Message>) -> io::Result<()> {
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(crate::signals::fatal())?;
    let forward = move || {
        for it in &mut signals {
            let is_shared = it.si_code == libc::SI_KERNEL;
            sender.send(Message::Signal { number: it.si_signo, is_shared }).ok();
        }
    };
    thread::Builder::new().name("signals".into()).spawn(forward).map(drop)
}

/// What the threads of a session have in common.
struct Shared {
    orders: Orders,
    folder: PathBuf,
    keeper: Pid,
    is_over: AtomicBool,
}

struct Session {
    shared: Arc<Shared>,
    keeper: Keeper,
    listener: Arc<UnixListener>,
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
        let (folder, listener) = open_port()?;
        let started = Keeper::start(folder.path(), &orders.command, orphaned, |command| {
            command.envs(NO_BUILD_SERVERS).envs(LISTING_SETTINGS).envs(port::IDLE_SETTINGS);
            command.env(PORTS, with_users_ports(&folder.path().join(keeper::PORT)));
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
            Arc::new(Shared { orders, folder: folder.keep(), keeper: keeper.pid, is_over });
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
            Message::Signal { number, is_shared } if !is_shared => self.pass_on(number),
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

    /// `dotnet run` leaves Ctrl-C to its program, so the programs get the signal too.
    fn pass_on(&self, number: i32) {
        let Some(signal) = Signal::from_named_raw(number) else { return };
        let command = Some(self.keeper.command).filter(|it| !self.running.contains(it));
        for pid in self.running.iter().copied().chain(command) {
            if program::descends_from(pid, self.keeper.pid) {
                kill_process(pid, signal).ok();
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
        rustix::net::shutdown(&*self.listener, rustix::net::Shutdown::Both).ok();
        drop(self.keeper);
        if self.ending == Some(None) {
            fs::remove_dir_all(&self.shared.folder).ok();
        }

        let status = self.ending.flatten();
        let mut recording = Recording::default();
        let command = Path::new(&self.shared.orders.command[0]);
        recording.run.command = command.file_name().unwrap_or_default().to_string_lossy().into();
        recording.run.exit_code = status.and_then(|it| it.code());
        recording.run.signal = status.and_then(|it| it.signal());
        recording.run.gaps = self.failures;
        self.watched.sort_by_key(|it| it.started_at);
        for watched in self.watched {
            gather::add(&mut recording, watched, holds_assemblies);
        }
        recording
    }
}

const PORTS: &str = "DOTNET_DiagnosticPorts";

fn with_users_ports(port: &Path) -> OsString {
    let mut ports = OsString::from(port);
    if let Some(others) = env::var_os(PORTS) {
        ports.extend([";".into(), others]);
    }
    ports
}

/// In a folder that only the user can enter.
fn open_port() -> Result<(TempDir, UnixListener), RecordError> {
    // A socket's path has room for 107 bytes, and the list of ports has no way to quote.
    let is_usable = |it: &PathBuf| {
        it.is_absolute() && it.to_str().is_some_and(|it| it.len() < 80 && !it.contains([',', ';']))
    };
    let parent = Some(env::temp_dir()).filter(is_usable).unwrap_or("/tmp".into());
    let open = || {
        let mut builder = tempfile::Builder::new();
        builder.prefix("jitview-").permissions(fs::Permissions::from_mode(0o700));
        let folder = builder.tempdir_in(&parent)?;
        let listener = UnixListener::bind(folder.path().join(keeper::PORT))?;
        Ok((folder, listener))
    };
    open().map_err(|cause| RecordError::NoPort { folder: parent.clone(), cause })
}
