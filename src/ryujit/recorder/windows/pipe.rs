//! The diagnostic port, as a named pipe.

use std::cell::Cell;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::AsRawHandle;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{env, mem, ptr, thread};

use tempfile::TempDir;
use windows_sys::Win32::Foundation::ERROR_PIPE_CONNECTED;
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_FIRST_PIPE_INSTANCE, PIPE_ACCESS_DUPLEX};
use windows_sys::Win32::System::Pipes::{
    ConnectNamedPipe, CreateNamedPipeW, GetNamedPipeClientProcessId, PIPE_REJECT_REMOTE_CLIENTS,
    PIPE_UNLIMITED_INSTANCES, PeekNamedPipe,
};

use super::{Pid, checked, owned};
use crate::ryujit::RecordError;

/// Enough for a burst of events between two looks.
const BUFFER_BYTES: u32 = 1 << 20;

pub(in crate::ryujit::recorder) struct Listener {
    path: OsString,
    /// There is always one, so that the name cannot pass to another process.
    waiting: Mutex<File>,
    is_shut: AtomicBool,
}

pub(in crate::ryujit::recorder) struct Connection {
    pipe: File,
    patience: Cell<Option<Duration>>,
}

/// A folder for the listings, the port, and what a runtime is to call that.
pub(in crate::ryujit::recorder) fn open_port() -> Result<(TempDir, Listener, OsString), RecordError>
{
    let open = || {
        let folder = tempfile::Builder::new().prefix("jitview-").rand_bytes(16).tempdir()?;
        let name = folder.path().file_name().unwrap_or_default().to_owned();
        let path: OsString = [r"\\.\pipe\".as_ref(), name.as_os_str()].into_iter().collect();
        let waiting = Mutex::new(instance(&path, FILE_FLAG_FIRST_PIPE_INSTANCE)?);
        Ok((folder, Listener { path, waiting, is_shut: AtomicBool::new(false) }, name))
    };
    open().map_err(|cause| RecordError::NoPort { folder: env::temp_dir(), cause })
}

fn instance(path: &OsString, flags: u32) -> io::Result<File> {
    let path: Vec<u16> = path.encode_wide().chain([0]).collect();
    // SAFETY: the name ends with a zero, and no security attributes means the default ones.
    let pipe = unsafe {
        owned(CreateNamedPipeW(
            path.as_ptr(),
            PIPE_ACCESS_DUPLEX | flags,
            PIPE_REJECT_REMOTE_CLIENTS,
            PIPE_UNLIMITED_INSTANCES,
            BUFFER_BYTES,
            BUFFER_BYTES,
            0,
            ptr::null(),
        ))
    };
    pipe.map(File::from)
}

/// Fails with `InvalidInput` once the port is shut.
pub(in crate::ryujit::recorder) fn accept(listener: &Listener) -> io::Result<(Connection, Pid)> {
    let mut waiting = listener.waiting.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the handle is a pipe's, and was not opened for overlapped use.
    let connected = checked(unsafe { ConnectNamedPipe(waiting.as_raw_handle(), ptr::null_mut()) });
    if listener.is_shut.load(Ordering::SeqCst) {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let pipe = mem::replace(&mut *waiting, instance(&listener.path, 0)?);
    match connected {
        // A client that was quicker than the call is connected all the same.
        Err(error) if error.raw_os_error() != Some(ERROR_PIPE_CONNECTED as i32) => {
            return Err(error);
        }
        _ => {}
    }
    let mut pid = 0;
    // SAFETY: it writes only the id.
    checked(unsafe { GetNamedPipeClientProcessId(pipe.as_raw_handle(), &mut pid) })?;
    Ok((Connection { pipe, patience: Cell::new(None) }, Pid(pid)))
}

pub(in crate::ryujit::recorder) fn shut(listener: &Listener) {
    listener.is_shut.store(true, Ordering::SeqCst);
    // Only a client ends the wait for one.
    File::options().read(true).write(true).open(&listener.path).ok();
}

impl Connection {
    pub fn set_read_timeout(&self, patience: Option<Duration>) -> io::Result<()> {
        self.patience.set(patience);
        Ok(())
    }

    /// Whether a read would return at once, as it does on a broken pipe too.
    fn is_ready(&self) -> bool {
        let (mut available, none) = (0, ptr::null_mut());
        // SAFETY: it is given no buffer, and writes only the count.
        let is_open = unsafe {
            PeekNamedPipe(self.pipe.as_raw_handle(), ptr::null_mut(), 0, none, &mut available, none)
        };
        is_open == 0 || available > 0
    }
}

impl Read for Connection {
    /// A pipe has no timeout of its own, so this looks again and again.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = Instant::now();
        while let Some(patience) = self.patience.get().filter(|_| !self.is_ready()) {
            if start.elapsed() > patience {
                return Err(io::ErrorKind::WouldBlock.into());
            }
            thread::sleep(Duration::from_millis(2));
        }
        self.pipe.read(buffer)
    }
}

impl Write for Connection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pipe.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
