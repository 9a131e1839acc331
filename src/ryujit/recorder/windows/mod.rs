//! What the recorder needs of Windows.

#![allow(unsafe_code)]

mod pipe;
pub(super) mod process;

use std::io;
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use std::process::ExitStatus;
use std::sync::mpsc::Sender;

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::core::BOOL;

pub(super) use self::pipe::{Connection, Listener, accept, open_port, shut};
pub(super) use self::process::{MemoryReader, Pid, is_alive, launch_of, mappings};
use super::Message;

pub(super) const NULL_DEVICE: &str = "NUL";
pub(super) const RUNTIME_LIBRARY: &str = "coreclr.dll";

/// From now on Ctrl-C no longer ends jitview. The console sends it to the command too.
pub(super) fn forward_signals(sender: Sender<Message>) -> io::Result<()> {
    crate::signals::on_interrupt(move |number| {
        sender.send(Message::Signal { number, is_shared: true }).ok();
    })
}

pub(super) fn signal_of(_: ExitStatus) -> Option<i32> {
    None
}

/// For what a function of the system has just returned.
pub(super) fn checked(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
/// A function of the system has just returned it, for the caller to close.
pub(super) unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
