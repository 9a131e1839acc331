//! Running the binary, and finding what the opt-in tests need.

use std::ffi::OsStr;
use std::fmt::Debug;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs, thread};

/// What a finished process left.
#[derive(Debug)]
pub struct Outcome {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// The binary under test, ready for arguments.
pub fn jitview() -> Command {
    Command::new(env!("CARGO_BIN_EXE_jitview"))
}

/// The binary as built for ARM64, under qemu. `.ci/arm64` builds it.
pub fn jitview_under_qemu() -> Command {
    let binary =
        env::var_os("JITVIEW_ARM64").expect("this test needs JITVIEW_ARM64: see .ci/arm64");
    let mut command = Command::new("qemu-aarch64");
    command.args(["-L", "/usr/aarch64-linux-gnu"]).arg(binary);
    command
}

/// A number from the environment.
pub fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|value| value.parse().expect(name))
}

pub fn run(command: &mut Command) -> Outcome {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    Outcome {
        status: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// The standard output of a command that must exit with 0.
#[track_caller]
pub fn stdout_of(command: &mut Command) -> String {
    let outcome = run(command);
    assert_eq!(outcome.status, Some(0), "{command:?}\n{}", outcome.stderr);
    outcome.stdout
}

/// A path in the checkout.
pub fn in_checkout(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// A path in the shared test material.
pub fn shared(relative: &str) -> PathBuf {
    folder_from("JITVIEW_SHARED").join(relative)
}

/// One conformance program in `JITVIEW_STRIDE`, by default a tenth, for the slowest tests.
pub fn conformance_sample() -> Vec<PathBuf> {
    let stride = setting("JITVIEW_STRIDE").unwrap_or(10) as usize;
    files_under(&shared("conformance"), "il").into_iter().step_by(stride).collect()
}

pub fn dotnet_root() -> PathBuf {
    folder_from("DOTNET_ROOT")
}

/// The installed `dotnet`, ready for arguments.
pub fn dotnet() -> Command {
    Command::new(dotnet_root().join("dotnet"))
}

fn folder_from(variable: &str) -> PathBuf {
    let folder = env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_dir());
    folder.unwrap_or_else(|| panic!("this test needs {variable} to name a folder"))
}

/// The files with an extension anywhere under a folder, sorted. There must be some.
pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension() == Some(OsStr::new(extension)) {
            files.push(path);
        }
    }
    assert!(!files.is_empty(), "no .{extension} file under {}", folder.display());
    files.sort();
    files
}

/// Runs `check` over the files on all cores, then fails with every complaint that it returned.
#[track_caller]
pub fn check_each(files: &[PathBuf], check: impl Fn(&Path) -> Result<(), String> + Sync) {
    check_all(files, |file| check(file));
}

/// Like [`check_each`], for cases of any kind.
#[track_caller]
pub fn check_all<T: Debug + Sync>(cases: &[T], check: impl Fn(&T) -> Result<(), String> + Sync) {
    let (queue, complaints) = (Mutex::new(cases.iter()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            scope.spawn(|| {
                while let Some(case) = next() {
                    if let Err(complaint) = check(case) {
                        complaints.lock().unwrap().push(format!("{case:?}: {complaint}"));
                    }
                }
            });
        }
    });
    let complaints = complaints.into_inner().unwrap();
    let (failed, all) = (complaints.len(), cases.len());
    assert!(failed == 0, "{failed} of {all} failed:\n{}", complaints.join("\n"));
}

/// A temporary folder of inputs.
pub struct Folder(tempfile::TempDir);

impl Folder {
    /// Each file's name and text.
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        for (name, text) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The binary under test, to run in this folder.
    pub fn jitview(&self) -> Command {
        let mut command = jitview();
        command.current_dir(self.0.path()).env("JITVIEW_CACHE", self.path(".cache"));
        command
    }
}
