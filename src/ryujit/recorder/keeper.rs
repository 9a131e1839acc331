//! A small process between jitview and the command, which sees that nothing waits on a dead port.
//!
//! Every process under the command inherits the port, and a runtime that finds nobody listening
//! there waits for ever. So the keeper adopts the command's orphans, and lives until the last of
//! them ends. If jitview goes first, even by `SIGKILL`, the keeper takes the port over and lets
//! each newcomer run.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, RawFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::{Arc, Mutex};
use std::{env, thread};

use rustix::io::{Errno, FdFlags, fcntl_setfd};
use rustix::process::{self as system, Pid, Signal, WaitOptions};

use super::{Orphaned, host, port};
use crate::ryujit::KEEPER_SUBCOMMAND;

pub(super) const PORT: &str = "port";

/// The command and all that it starts: the descendants of the keeper with this id.
pub(super) struct Family(Pid);

impl Family {
    pub fn has(&self, pid: Pid) -> bool {
        host::descends_from(pid, self.0)
    }
}

/// jitview's side.
pub(super) struct Keeper {
    pid: Pid,
    command: Pid,
    channel: UnixStream,
}

impl Keeper {
    /// The keeper removes `folder`. `prepare` sets the command's environment and streams. The inner
    /// error is the command's own failure to start.
    pub fn start(
        folder: &Path,
        command: &[OsString],
        orphaned: Orphaned,
        prepare: impl FnOnce(&mut Command),
    ) -> io::Result<io::Result<Keeper>> {
        let (mut channel, theirs) = UnixStream::pair()?;
        let descriptor = theirs.as_raw_fd();
        let mut keeper = Command::new("/proc/self/exe");
        keeper.arg0("jitview").args([KEEPER_SUBCOMMAND, "--", &descriptor.to_string()]);
        keeper.arg(if orphaned == Orphaned::IsKilled { "kill" } else { "leave" });
        keeper.arg(folder).args(command);
        prepare(&mut keeper);
        #[allow(unsafe_code)]
        // SAFETY: the closure makes one system call, on a descriptor that `theirs` keeps open.
        unsafe {
            keeper.pre_exec(move || {
                Ok(fcntl_setfd(BorrowedFd::borrow_raw(descriptor), FdFlags::empty())?)
            });
        }
        let mut keeper = keeper.spawn()?;
        drop(theirs);
        let pid = Pid::from_child(&keeper);
        thread::Builder::new().name("keeper".into()).spawn(move || keeper.wait())?;
        let answer = receive(&mut channel)?;
        Ok(match Pid::from_raw(answer.max(0)) {
            Some(command) => Ok(Keeper { pid, command, channel }),
            None => Err(io::Error::from_raw_os_error(-answer)),
        })
    }

    pub fn family(&self) -> Family {
        Family(self.pid)
    }

    /// `dotnet run` leaves Ctrl-C to its program, so the programs get the signal too.
    pub fn pass_on(&self, number: i32, programs: &[Pid]) {
        let Some(signal) = Signal::from_named_raw(number) else { return };
        let command = Some(self.command).filter(|it| !programs.contains(it));
        for pid in programs.iter().copied().chain(command) {
            if self.family().has(pid) {
                system::kill_process(pid, signal).ok();
            }
        }
    }

    /// What waits for the command to end. It gives `None` if the keeper was killed.
    pub fn ending(&self) -> io::Result<impl FnOnce() -> Option<ExitStatus> + use<>> {
        let mut channel = self.channel.try_clone()?;
        Ok(move || receive(&mut channel).ok().map(ExitStatus::from_raw))
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.channel.shutdown(std::net::Shutdown::Write).ok();
    }
}

/// The keeper says two numbers: the command's id or a negated error, and then its status.
fn receive(channel: &mut UnixStream) -> io::Result<i32> {
    let mut number = [0; 4];
    channel.read_exact(&mut number)?;
    Ok(i32::from_ne_bytes(number))
}

/// The keeper's own `main`, for the arguments that [`Keeper::start`] gives it.
pub(crate) fn keep(arguments: &[OsString]) -> io::Result<()> {
    let misuse = || io::Error::other("only jitview itself runs this command");
    let [descriptor, orphaned, folder, program, arguments @ ..] = arguments else {
        return Err(misuse());
    };
    let descriptor: RawFd =
        descriptor.to_str().and_then(|it| it.parse().ok()).ok_or_else(misuse)?;
    let folder = PathBuf::from(folder);
    if descriptor < 3 || !folder.join(PORT).exists() {
        return Err(misuse());
    }
    #[allow(unsafe_code)]
    // SAFETY: jitview passed this descriptor down for the keeper, and nothing else here uses it.
    let mut channel = unsafe { UnixStream::from_raw_fd(descriptor) };
    fcntl_setfd(&channel, FdFlags::CLOEXEC)?;
    system::set_child_subreaper(Some(system::getpid()))?;
    // Ctrl-C is for the command. A handler, unlike ignoring the signal, is not inherited.
    for signal in crate::signals::fatal() {
        signal_hook::flag::register(signal, Arc::default())?;
    }

    let is_killed = orphaned == "kill";
    let started = start(Command::new(program).args(arguments), is_killed);
    let answer = match &started {
        Ok(command) => command.as_raw_nonzero().get(),
        Err(error) => -error.raw_os_error().unwrap_or(Errno::INVAL.raw_os_error()),
    };
    channel.write_all(&answer.to_ne_bytes()).ok();
    // Whoever reads the command's output must not wait for the keeper.
    let null = File::options().read(true).write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdin(&null)?;
    rustix::stdio::dup2_stdout(&null)?;
    rustix::stdio::dup2_stderr(&null)?;

    // `None` once it is removed.
    let folder = Arc::new(Mutex::new(Some(folder)));
    if let Ok(command) = started {
        let (mut watched, folder) = (channel.try_clone()?, folder.clone());
        thread::spawn(move || {
            io::copy(&mut watched, &mut io::sink()).ok();
            if is_killed {
                system::kill_process_group(command, Signal::KILL).ok();
            }
            let listener = folder.lock().ok().and_then(|it| take_over(it.as_ref()?).ok());
            if let Some(listener) = listener {
                port::serve(&listener, |runtime| drop(thread::spawn(|| runtime.pass_over())));
            }
        });
        reap(command, &mut channel);
        if is_killed {
            remove_default_port(command);
        }
    }
    folder.lock().ok().and_then(|mut it| it.take()).map_or(Ok(()), fs::remove_dir_all)
}

fn start(command: &mut Command, has_own_group: bool) -> io::Result<Pid> {
    if has_own_group {
        command.process_group(0);
    }
    #[allow(unsafe_code)]
    // SAFETY: the closure makes one system call.
    unsafe {
        // With the keeper killed too, ending is better than waiting for ever.
        command.pre_exec(|| Ok(system::set_parent_process_death_signal(Some(Signal::TERM))?));
    }
    command.spawn().map(|child| Pid::from_child(&child))
}

/// Returns when no descendant is left.
fn reap(command: Pid, channel: &mut UnixStream) {
    loop {
        match system::wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid == command => {
                channel.write_all(&status.as_raw().to_ne_bytes()).ok();
            }
            Ok(_) | Err(Errno::INTR) => {}
            Err(_) => return,
        }
    }
}

fn take_over(folder: &Path) -> io::Result<UnixListener> {
    for entry in fs::read_dir(folder)?.flatten().filter(|it| it.path().is_symlink()) {
        disconnect(&entry.path()).ok();
    }
    fs::remove_file(folder.join(PORT))?;
    UnixListener::bind(folder.join(PORT))
}

/// The JIT opens its output when it first needs it. By then the terminal that the link led to could
/// be somebody else's, and without the link it would print among the program's own output.
pub(super) fn disconnect(link: &Path) -> io::Result<()> {
    let spare = link.with_extension("new");
    std::os::unix::fs::symlink("/dev/null", &spare)?;
    fs::rename(spare, link)
}

/// A runtime that is killed leaves its own socket behind.
fn remove_default_port(runtime: Pid) {
    let start = format!("dotnet-diagnostic-{}-", runtime.as_raw_nonzero());
    for entry in fs::read_dir(env::temp_dir()).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(&start) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
