//! The diagnostic port: a socket or pipe that each runtime under the command connects to, and waits on.
//!
//! A connection carries one command. The runtime then makes another, which must be kept open, or it
//! would connect without end.

use std::io::{self, Read, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::host::{self, Connection, Listener, Pid};
use crate::ryujit::events::Cursor;

const MAGIC: &[u8; 14] = b"DOTNET_IPC_V1\0";
const HEADER_SIZE: usize = 20;
const PATIENCE: Duration = Duration::from_secs(30);

/// Each command's set and id.
const STOP_TRACING: [u8; 2] = [2, 1];
const COLLECT_TRACING: [u8; 2] = [2, 3];
const COLLECT_TRACING_WITHOUT_STACKS: [u8; 2] = [2, 4];
const RESUME: [u8; 2] = [4, 1];
const SET_VARIABLE: [u8; 2] = [4, 3];
const PROCESS_INFO: [u8; 2] = [4, 4];

/// The JIT reads only the settings that the process started with, so these hold their places.
pub(super) const IDLE_SETTINGS: [(&str, &str); 2] = [(FILTER, "-"), (OUTPUT, host::NULL_DEVICE)];
pub(super) const FILTER: &str = "DOTNET_JitDisasm";
pub(super) const OUTPUT: &str = "DOTNET_JitStdOutFile";

/// One .NET runtime. It waits until [`Runtime::resume`], which dropping it also does.
pub(super) struct Runtime {
    /// As the kernel gives it, rather than the process.
    pub pid: Pid,
    connections: Receiver<Connection>,
    is_waiting: bool,
}

pub(super) struct ProcessInfo {
    pub entry_assembly: String,
    /// `10.0.12`
    pub version: String,
}

pub(super) struct TraceId(u64);

/// Hands over each runtime as it first connects, until the listener is shut down.
pub(super) fn serve(listener: &Listener, mut welcome: impl FnMut(Runtime)) {
    let mut known = FxHashMap::<[u8; 34], Sender<Connection>>::default();
    loop {
        let (mut connection, pid) = match host::accept(listener) {
            Ok(accepted) => accepted,
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => return,
            // Out of descriptors, say. Whoever is waiting must still be served.
            Err(_) => {
                std::thread::sleep(Duration::from_millis(50));
                continue;
            }
        };
        // A greeting, and a number that is each runtime's own.
        let mut identity = [0; 34];
        connection.set_read_timeout(Some(PATIENCE)).ok();
        let Ok(()) = connection.read_exact(&mut identity) else { continue };
        let sender = known.entry(identity).or_insert_with(|| {
            let (sender, connections) = mpsc::channel();
            welcome(Runtime { pid, connections, is_waiting: true });
            sender
        });
        sender.send(connection).ok();
    }
}

impl Runtime {
    pub fn info(&self) -> io::Result<ProcessInfo> {
        let (reply, _) = self.ask(PROCESS_INFO, &[])?;
        let read = || {
            let cursor = &mut Cursor::new(&reply);
            let _pid_and_cookie = cursor.take(24)?;
            let _command_system_and_machine = (text(cursor)?, text(cursor)?, text(cursor)?);
            let entry_assembly = text(cursor)?;
            let version = text(cursor)?.split(['+', ' ']).next()?.to_owned();
            Some(ProcessInfo { entry_assembly, version })
        };
        read().ok_or(io::ErrorKind::InvalidData.into())
    }

    pub fn set_variable(&self, name: &str, value: &str) -> io::Result<()> {
        self.ask(SET_VARIABLE, &[encoded(name), encoded(value)].concat()).map(drop)
    }

    /// The trace comes on the connection. With `has_rundown` it ends with a list of all the code.
    pub fn start_trace(
        &self,
        providers: &[(&str, u64)],
        has_rundown: bool,
    ) -> io::Result<(TraceId, Connection)> {
        const BUFFER_MEGABYTES: u32 = 256;
        const NETTRACE: u32 = 1;
        const VERBOSE: u32 = 5;
        let mut head = [BUFFER_MEGABYTES, NETTRACE].map(u32::to_le_bytes).concat();
        head.push(has_rundown.into());
        let mut tail = (providers.len() as u32).to_le_bytes().to_vec();
        for (name, keywords) in providers {
            tail.extend(keywords.to_le_bytes());
            tail.extend(VERBOSE.to_le_bytes());
            tail.extend([encoded(name), encoded("")].concat());
        }
        let (reply, trace) = self
            .ask(COLLECT_TRACING_WITHOUT_STACKS, &[&head[..], &[0], &tail].concat())
            .or_else(|_| self.ask(COLLECT_TRACING, &[head, tail].concat()))?;
        let id = Cursor::new(&reply).u64().ok_or(io::ErrorKind::InvalidData)?;
        Ok((TraceId(id), trace))
    }

    /// The reply comes only once the trace has been read to its end, so nothing waits for it. The
    /// connection must stay open until then.
    pub fn stop_trace(&self, id: &TraceId) -> io::Result<Connection> {
        self.send(STOP_TRACING, &id.0.to_le_bytes())
    }

    pub fn resume(&mut self) -> io::Result<()> {
        self.is_waiting = false;
        self.ask(RESUME, &[]).map(drop)
    }

    /// Lets it run unrecorded, and returns when it or the port is gone.
    pub fn pass_over(mut self) {
        self.release();
        self.outlast();
    }

    /// Keeps its connection open until it or the port is gone.
    pub fn outlast(self) {
        while let Ok(mut idle) = self.connections.recv_timeout(PATIENCE) {
            idle.set_read_timeout(None).ok();
            io::copy(&mut idle, &mut io::sink()).ok();
        }
    }

    /// It may have inherited the settings of a process that is being recorded.
    fn release(&mut self) {
        if self.is_waiting {
            IDLE_SETTINGS.iter().try_for_each(|(name, value)| self.set_variable(name, value)).ok();
            self.resume().ok();
        }
    }

    fn send(&self, command: [u8; 2], payload: &[u8]) -> io::Result<Connection> {
        let size = u16::try_from(HEADER_SIZE + payload.len()).map_err(io::Error::other)?;
        let mut connection = self.next_connection()?;
        connection
            .write_all(&[MAGIC, &size.to_le_bytes()[..], &command, &[0, 0], payload].concat())?;
        Ok(connection)
    }

    fn next_connection(&self) -> io::Result<Connection> {
        const STEP: Duration = Duration::from_millis(50);
        for _ in 0..PATIENCE.as_millis() / STEP.as_millis() {
            match self.connections.recv_timeout(STEP) {
                Ok(connection) => return Ok(connection),
                Err(mpsc::RecvTimeoutError::Timeout) if host::is_alive(self.pid) => {}
                Err(_) => return Err(io::Error::other("it ended as it was starting")),
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }

    fn ask(&self, command: [u8; 2], payload: &[u8]) -> io::Result<(Vec<u8>, Connection)> {
        const OK: u8 = 0;
        let mut connection = self.send(command, payload)?;
        let mut header = [0; HEADER_SIZE];
        connection.read_exact(&mut header)?;
        let size = usize::from(u16::from_le_bytes([header[14], header[15]]));
        let mut reply = vec![0; size.saturating_sub(HEADER_SIZE)];
        connection.read_exact(&mut reply)?;
        if header[17] != OK {
            let code = Cursor::new(&reply).u32().unwrap_or_default();
            return Err(io::Error::other(format!("its runtime refused a command (0x{code:08X})")));
        }
        Ok((reply, connection))
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.release();
    }
}

/// A count, and that many units of UTF-16, the last of them zero.
fn encoded(text: &str) -> Vec<u8> {
    let units: Vec<_> = text.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect();
    [&(units.len() as u32 / 2).to_le_bytes()[..], &units].concat()
}

fn text(cursor: &mut Cursor) -> Option<String> {
    if cursor.u32()? == 0 { Some(String::new()) } else { cursor.string() }
}
