//! A job around the command, which sees that nothing waits on a dead port.
//!
//! Every process under the command inherits the port, and a runtime that finds nobody listening
//! there waits for ever. So they all end with the recording, or with jitview if that is killed.

#![allow(unsafe_code)]

use std::ffi::OsString;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex};
use std::{fs, io, mem, ptr};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, IsProcessInJob, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_SUSPENDED, PROCESS_QUERY_INFORMATION, ResumeThread, THREAD_SUSPEND_RESUME,
};

use super::Orphaned;
use super::host::process::open_thread;
use super::host::{Pid, checked, owned};

/// The command and all that it starts.
#[derive(Clone)]
pub(super) struct Family(Arc<OwnedHandle>);

impl Family {
    fn new() -> io::Result<Family> {
        // SAFETY: it may be given neither attributes nor a name.
        let job = unsafe { owned(CreateJobObjectW(ptr::null(), ptr::null())) }?;
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (class, size) = (JobObjectExtendedLimitInformation, mem::size_of_val(&limits) as u32);
        // SAFETY: the structure is the one for that class.
        checked(unsafe {
            SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size)
        })?;
        Ok(Family(Arc::new(job)))
    }

    pub fn has(&self, pid: Pid) -> bool {
        let mut is_inside = 0;
        if let Ok(process) = pid.open(PROCESS_QUERY_INFORMATION) {
            // SAFETY: it writes only the answer.
            unsafe {
                IsProcessInJob(process.as_raw_handle(), self.0.as_raw_handle(), &mut is_inside)
            };
        }
        is_inside != 0
    }

    /// Lets a suspended process run, as one of the family.
    fn adopt(&self, child: &Child) -> io::Result<()> {
        // SAFETY: it takes no pointer.
        checked(unsafe {
            AssignProcessToJobObject(self.0.as_raw_handle(), child.as_raw_handle())
        })?;
        for id in Pid(child.id()).threads()? {
            // SAFETY: likewise.
            unsafe { ResumeThread(open_thread(id, THREAD_SUSPEND_RESUME)?.as_raw_handle()) };
        }
        Ok(())
    }
}

pub(super) struct Keeper {
    family: Family,
    command: Arc<Mutex<Child>>,
    folder: PathBuf,
}

impl Keeper {
    /// The keeper removes `folder`. `prepare` sets the command's environment and streams. The inner
    /// error is the command's own failure to start.
    pub fn start(
        folder: &Path,
        command: &[OsString],
        _: Orphaned,
        prepare: impl FnOnce(&mut Command),
    ) -> io::Result<io::Result<Keeper>> {
        let family = Family::new()?;
        let mut program = Command::new(&command[0]);
        program.args(&command[1..]).creation_flags(CREATE_SUSPENDED);
        prepare(&mut program);
        let mut child = match program.spawn() {
            Ok(child) => child,
            Err(error) => return Ok(Err(error)),
        };
        family.adopt(&child).inspect_err(|_| drop(child.kill()))?;
        Ok(Ok(Keeper { family, command: Arc::new(Mutex::new(child)), folder: folder.to_owned() }))
    }

    pub fn family(&self) -> Family {
        self.family.clone()
    }

    /// What waits for the command to end.
    pub fn ending(&self) -> io::Result<impl FnOnce() -> Option<ExitStatus> + use<>> {
        let command = self.command.clone();
        Ok(move || command.lock().ok()?.wait().ok())
    }

    /// The console's are the only signals here, and it has sent them to the command.
    pub fn pass_on(&self, _: i32, _: &[Pid]) {}
}

impl Drop for Keeper {
    fn drop(&mut self) {
        // SAFETY: it takes no pointer.
        unsafe { TerminateJobObject(self.family.0.as_raw_handle(), 1) };
        // A process keeps its listings open until it has ended.
        self.command.lock().map(|mut command| command.wait()).ok();
        fs::remove_dir_all(&self.folder).ok();
    }
}

/// A job needs no process to keep it.
pub(crate) fn keep(_: &[OsString]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
