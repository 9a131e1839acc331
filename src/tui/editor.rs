//! Opens the user's editor at a line.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

#[derive(Debug, thiserror::Error)]
pub(super) enum EditorError {
    #[error("set VISUAL or EDITOR to the editor that you use")]
    NotSet,
    #[error("cannot read the editor's command `{0}`: a quote is not closed")]
    Unreadable(String),
    #[error("{} is not a file on this machine", .0.display())]
    NoFile(PathBuf),
    #[error("cannot start {program}: {cause}")]
    NotStarted { program: String, cause: io::Error },
    #[error("{program} ended with {status}")]
    Failed { program: String, status: ExitStatus },
}

/// No shell sees the file's name.
pub(super) fn command(file: &Path, line: u32) -> Result<Command, EditorError> {
    // A relative name could be taken for an option.
    let whole = std::path::absolute(file).ok().filter(|it| it.is_file());
    let file = whole.ok_or_else(|| EditorError::NoFile(file.into()))?;
    let setting = |name| std::env::var(name).ok().filter(|it| !it.trim().is_empty());
    let editor = setting("VISUAL").or_else(|| setting("EDITOR")).ok_or(EditorError::NotSet)?;
    // A program's path may have spaces, and on Windows backslashes, without quotes.
    let words = if Path::new(&editor).is_file() {
        Some(vec![editor.clone()])
    } else {
        shlex::split(&editor)
    };
    let Some([program, options @ ..]) = words.as_deref() else {
        return Err(EditorError::Unreadable(editor));
    };
    let mut command = Command::new(program);
    command.args(options).args(place(Path::new(program), &file, line));
    Ok(command)
}

pub(super) fn run(mut command: Command) -> Result<(), EditorError> {
    let program = command.get_program().display().to_string();
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(EditorError::Failed { program, status }),
        Err(cause) => Err(EditorError::NotStarted { program, cause }),
    }
}

fn place(program: &Path, file: &Path, line: u32) -> Vec<OsString> {
    let mut with_line = file.as_os_str().to_owned();
    with_line.push(format!(":{line}"));
    let name = program.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    match name.as_str() {
        "code" | "code-insiders" | "codium" | "cursor" => vec!["--goto".into(), with_line],
        "subl" | "zed" | "hx" | "helix" => vec![with_line],
        "rider" | "rider64" | "idea" | "kate" => {
            vec!["--line".into(), line.to_string().into(), file.into()]
        }
        "notepad" => vec![file.into()],
        _ => vec![format!("+{line}").into(), file.into()],
    }
}
