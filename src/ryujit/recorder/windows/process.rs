//! Another process: its memory, its modules, its threads and how it was started.

use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::{io, mem, ptr, slice};

use windows_sys::Wdk::System::Threading::{NtQueryInformationProcess, ProcessBasicInformation};
use windows_sys::Win32::Foundation::{LocalFree, WAIT_TIMEOUT};
use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, MODULEENTRY32W, Module32FirstW, Module32NextW, TH32CS_SNAPMODULE,
    TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::Threading::{
    OpenProcess, OpenThread, PROCESS_BASIC_INFORMATION, PROCESS_QUERY_INFORMATION,
    PROCESS_SYNCHRONIZE, PROCESS_VM_READ, WaitForSingleObject,
};
use windows_sys::Win32::UI::Shell::CommandLineToArgvW;

use super::owned;
use crate::ryujit::recorder::program::{Launch, Mapping};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ryujit::recorder) struct Pid(pub u32);

impl Pid {
    pub fn open(self, access: u32) -> io::Result<OwnedHandle> {
        // SAFETY: it takes no pointer.
        unsafe { owned(OpenProcess(access, 0, self.0)) }
    }

    /// The ids of its threads.
    pub fn threads(self) -> io::Result<Vec<u32>> {
        // SAFETY: it takes no pointer.
        let snapshot = unsafe { owned(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0)) }?;
        let mut entry =
            THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
        let mut threads = Vec::new();
        // SAFETY: the entry says its own size.
        let mut found = unsafe { Thread32First(snapshot.as_raw_handle(), &mut entry) };
        while found != 0 {
            threads.extend((entry.th32OwnerProcessID == self.0).then_some(entry.th32ThreadID));
            // SAFETY: likewise.
            found = unsafe { Thread32Next(snapshot.as_raw_handle(), &mut entry) };
        }
        Ok(threads)
    }
}

pub(in crate::ryujit::recorder) fn open_thread(id: u32, access: u32) -> io::Result<OwnedHandle> {
    // SAFETY: it takes no pointer.
    unsafe { owned(OpenThread(access, 0, id)) }
}

pub(in crate::ryujit::recorder) fn is_alive(pid: Pid) -> bool {
    // SAFETY: it takes no pointer.
    let is_running =
        |it: OwnedHandle| unsafe { WaitForSingleObject(it.as_raw_handle(), 0) == WAIT_TIMEOUT };
    pid.open(PROCESS_SYNCHRONIZE).is_ok_and(is_running)
}

/// Its modules. Empty once the process has ended.
pub(in crate::ryujit::recorder) fn mappings(pid: Pid) -> Vec<Mapping> {
    // SAFETY: it takes no pointer.
    let Ok(snapshot) = (unsafe { owned(CreateToolhelp32Snapshot(TH32CS_SNAPMODULE, pid.0)) })
    else {
        return Vec::new();
    };
    let mut entry =
        MODULEENTRY32W { dwSize: size_of::<MODULEENTRY32W>() as u32, ..Default::default() };
    let mut mappings = Vec::new();
    // SAFETY: the entry says its own size.
    let mut found = unsafe { Module32FirstW(snapshot.as_raw_handle(), &mut entry) };
    while found != 0 {
        let start = entry.modBaseAddr as u64;
        let addresses = start..start + u64::from(entry.modBaseSize);
        let path = entry.szExePath.split(|&unit| unit == 0).next().unwrap_or_default();
        mappings.push(Mapping { addresses, file: OsString::from_wide(path).into() });
        // SAFETY: likewise.
        found = unsafe { Module32NextW(snapshot.as_raw_handle(), &mut entry) };
    }
    mappings
}

pub(in crate::ryujit::recorder) struct MemoryReader(OwnedHandle);

impl MemoryReader {
    pub fn open(pid: Pid) -> io::Result<MemoryReader> {
        pid.open(PROCESS_VM_READ | PROCESS_QUERY_INFORMATION).map(MemoryReader)
    }

    /// Reads fewer bytes if what is mapped ends first. The system would read none, so this goes by
    /// pages.
    pub fn read_at(&self, bytes: &mut [u8], address: u64) -> io::Result<usize> {
        const PAGE: usize = 1 << 12;
        let mut count = 0;
        while count < bytes.len() {
            let from = (address as usize).wrapping_add(count);
            let length = (PAGE - from % PAGE).min(bytes.len() - count);
            let to = bytes[count..].as_mut_ptr().cast();
            // SAFETY: the buffer has room, and the system checks the other process's address.
            let is_read = unsafe {
                ReadProcessMemory(self.0.as_raw_handle(), from as _, to, length, ptr::null_mut())
            };
            match is_read {
                0 if count == 0 => return Err(io::Error::last_os_error()),
                0 => break,
                _ => count += length,
            }
        }
        Ok(count)
    }

    fn word(&self, address: u64) -> Option<u64> {
        let mut bytes = [0; 8];
        self.read_at(&mut bytes, address).ok().map(|_| u64::from_le_bytes(bytes))
    }

    /// The text of the `UNICODE_STRING` at an address: its length in bytes, and then a pointer.
    fn text(&self, address: u64) -> Option<Vec<u16>> {
        let mut bytes = vec![0; usize::from(self.word(address)? as u16)];
        self.read_at(&mut bytes, self.word(address + 8)?).ok()?;
        Some(bytes.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit)).collect())
    }
}

/// No function gives another process's folder, so this reads its environment block.
pub(in crate::ryujit::recorder) fn launch_of(pid: Pid) -> Option<Launch> {
    const PARAMETERS: u64 = 0x20;
    const FOLDER: u64 = 0x38;
    const EXECUTABLE: u64 = 0x60;
    const COMMAND_LINE: u64 = 0x70;
    let memory = MemoryReader::open(pid).ok()?;
    let mut basics = PROCESS_BASIC_INFORMATION::default();
    let (process, size) = (memory.0.as_raw_handle(), mem::size_of_val(&basics) as u32);
    // SAFETY: the structure is the one for that class. If the call fails, its pointer stays null.
    unsafe {
        let to = (&raw mut basics).cast();
        NtQueryInformationProcess(process, ProcessBasicInformation, to, size, ptr::null_mut());
    }
    let parameters = memory.word(basics.PebBaseAddress as u64 + PARAMETERS)?;
    let path = |field| Some(OsString::from_wide(&memory.text(parameters + field)?).into());
    let arguments = split(memory.text(parameters + COMMAND_LINE)?);
    Some(Launch { executable: path(EXECUTABLE)?, folder: path(FOLDER)?, arguments })
}

fn split(mut line: Vec<u16>) -> Vec<OsString> {
    line.push(0);
    let mut count = 0;
    // SAFETY: the line ends with a zero. The result is so many strings that do too, in one block.
    unsafe {
        let words = CommandLineToArgvW(line.as_ptr(), &mut count);
        if words.is_null() {
            return Vec::new();
        }
        let text =
            |&word: &*mut u16| OsString::from_wide(slice::from_raw_parts(word, libc::wcslen(word)));
        let arguments = slice::from_raw_parts(words, count as usize).iter().map(text).collect();
        LocalFree(words.cast());
        arguments
    }
}
