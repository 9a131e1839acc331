//! Layout and calling conventions, held against the installed .NET 10 by asking it.

#[cfg(target_arch = "x86_64")]
mod calls;
mod layouts;
mod random_types;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;

use super::{Core, Input, LoadOptions, Project};
use crate::dotnet::Installation;
use crate::types::VectorUnit;

const RUNTIME_CONFIG: &str =
    r#"{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"}}}"#;

fn dotnet() -> &'static Installation {
    let found = Installation::find().filter(|it| it.major_version() == 10);
    found.expect("this test needs DOTNET_ROOT to name a .NET 10 SDK")
}

/// `JITVIEW_SEED` chooses other random cases than the usual ones.
fn random() -> fastrand::Rng {
    fastrand::Rng::with_seed(std::env::var("JITVIEW_SEED").map_or(1, |it| it.parse().unwrap()))
}

#[track_caller]
fn open(input: &Input) -> Project {
    let options = LoadOptions { core: Some(Core::Installed), ..LoadOptions::default() };
    Project::load(input, &options).unwrap_or_else(|failure| panic!("{failure}"))
}

/// Assembles IL text into a folder.
fn assemble(text: String, folder: &Path) -> (Project, PathBuf) {
    let project = open(&Input::Text { name: "Random.il".into(), text });
    assert_eq!(project.diagnostics().iter().find(|it| it.is_error()), None);
    let path = folder.join("Random.dll");
    fs::write(&path, project.opened.image.bytes()).unwrap();
    (project, path)
}

/// What `Probe.cs` says of each assembly, and the vector unit that it ran with.
fn probe<T: DeserializeOwned>(
    question: &str,
    assemblies: &[PathBuf],
    settings: &[(&str, &str)],
) -> (Vec<Vec<T>>, VectorUnit) {
    probe_on(Command::new(dotnet().host()), question, assemblies, settings)
}

/// The same, with a command that is another `dotnet`.
fn probe_on<T: DeserializeOwned>(
    mut command: Command,
    question: &str,
    assemblies: &[PathBuf],
    settings: &[(&str, &str)],
) -> (Vec<Vec<T>>, VectorUnit) {
    static IMAGE: OnceLock<Vec<u8>> = OnceLock::new();
    let image = IMAGE.get_or_init(|| {
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/src/project/against_dotnet/Probe.cs");
        open(&Input::File(source.into())).opened.image.bytes().to_vec()
    });
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("Probe.dll");
    fs::write(&program, image).unwrap();
    fs::write(program.with_extension("runtimeconfig.json"), RUNTIME_CONFIG).unwrap();

    command.arg(program).arg(question).args(assemblies).envs(settings.iter().copied());
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout).unwrap();
    let mut lines = printed.lines();
    let unit = VectorUnit::of_host(lines.next().unwrap().parse().unwrap());
    // Wine reports a crash there, and exits with 0.
    let errors = String::from_utf8_lossy(&output.stderr);
    let read = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{line}\n{errors}"));
    (lines.map(read).collect(), unit)
}

#[track_caller]
fn assert_none(differences: &[String]) {
    let first = &differences[..differences.len().min(12)];
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), first.join("\n"));
}
