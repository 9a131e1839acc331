//! What the recorder needs of Linux, besides its keeper, its tap and its samplers.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, PermissionsExt};
pub(super) use std::os::unix::net::{UnixListener as Listener, UnixStream as Connection};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::sync::mpsc::Sender;
use std::{env, io, thread};

pub(super) use rustix::process::Pid;
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;
use tempfile::TempDir;

use super::program::{Launch, Mapping};
use super::{Message, keeper};
use crate::ryujit::RecordError;

pub(super) const NULL_DEVICE: &str = "/dev/null";
pub(super) const RUNTIME_LIBRARY: &str = "libcoreclr.so";

/// From now on these signals no longer end jitview, which has a recording to write first.
pub(super) fn forward_signals(sender: Sender<Message>) -> io::Result<()> {
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(crate::signals::fatal())?;
    let forward = move || {
        for it in &mut signals {
            let is_shared = it.si_code == libc::SI_KERNEL;
            sender.send(Message::Signal { number: it.si_signo, is_shared }).ok();
        }
    };
    thread::Builder::new().name("signals".into()).spawn(forward).map(drop)
}

pub(super) fn signal_of(status: ExitStatus) -> Option<i32> {
    status.signal()
}

/// A folder that only the user can enter, the port in it, and what a runtime is to call that.
pub(super) fn open_port() -> Result<(TempDir, Listener, OsString), RecordError> {
    // A socket's path has room for 107 bytes, and the list of ports has no way to quote.
    let is_usable = |it: &PathBuf| {
        it.is_absolute() && it.to_str().is_some_and(|it| it.len() < 80 && !it.contains([',', ';']))
    };
    let parent = Some(env::temp_dir()).filter(is_usable).unwrap_or("/tmp".into());
    let open = || {
        let mut builder = tempfile::Builder::new();
        builder.prefix("jitview-").permissions(fs::Permissions::from_mode(0o700));
        let folder = builder.tempdir_in(&parent)?;
        let path = folder.path().join(keeper::PORT);
        Ok((folder, Listener::bind(&path)?, path.into()))
    };
    open().map_err(|cause| RecordError::NoPort { folder: parent.clone(), cause })
}

/// Fails with `InvalidInput` once the port is shut.
pub(super) fn accept(listener: &Listener) -> io::Result<(Connection, Pid)> {
    let (connection, _) = listener.accept()?;
    let peer = rustix::net::sockopt::socket_peercred(&connection).map_err(io::Error::other)?;
    Ok((connection, peer.pid))
}

pub(super) fn shut(listener: &Listener) {
    rustix::net::shutdown(listener, rustix::net::Shutdown::Both).ok();
}

pub(super) fn is_alive(pid: Pid) -> bool {
    rustix::process::test_kill_process(pid).is_ok()
}

pub(super) fn descends_from(pid: Pid, ancestor: Pid) -> bool {
    let parent = |pid: &Pid| {
        let status = fs::read(in_proc(*pid, "status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        let line = status.lines().find_map(|it| it.strip_prefix("PPid:"))?;
        Pid::from_raw(line.trim().parse().ok()?)
    };
    std::iter::successors(parent(&pid), parent).any(|it| it == ancestor)
}

pub(super) fn in_proc(pid: Pid, name: &str) -> PathBuf {
    format!("/proc/{}/{name}", pid.as_raw_nonzero()).into()
}

/// By rising address. Empty once the process has ended.
pub(super) fn mappings(pid: Pid) -> Vec<Mapping> {
    let mapping = |line: &str| {
        let mut fields = line.splitn(6, ' ');
        let (start, end) = fields.next()?.split_once('-')?;
        fields.next().filter(|permissions| permissions.contains('x'))?;
        let addresses = u64::from_str_radix(start, 16).ok()?..u64::from_str_radix(end, 16).ok()?;
        Some(Mapping { addresses, file: fields.nth(3).unwrap_or_default().trim().into() })
    };
    let maps = fs::read(in_proc(pid, "maps")).unwrap_or_default();
    String::from_utf8_lossy(&maps).lines().filter_map(mapping).collect()
}

pub(super) fn launch_of(pid: Pid) -> Option<Launch> {
    let line = fs::read(in_proc(pid, "cmdline")).ok()?;
    Some(Launch {
        executable: fs::read_link(in_proc(pid, "exe")).unwrap_or_default(),
        folder: in_proc(pid, "cwd"),
        arguments: line.split(|&it| it == 0).map(|it| OsStr::from_bytes(it).into()).collect(),
    })
}

pub(super) struct MemoryReader(File);

impl MemoryReader {
    pub fn open(pid: Pid) -> io::Result<MemoryReader> {
        File::open(in_proc(pid, "mem")).map(MemoryReader)
    }

    /// Reads fewer bytes if what is mapped ends first.
    pub fn read_at(&self, bytes: &mut [u8], address: u64) -> io::Result<usize> {
        self.0.read_at(bytes, address)
    }
}
