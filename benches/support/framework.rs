//! Seeded methods of the installed framework, and their listings.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{folder_from, jitview, output_of};

/// So many methods of each assembly, with its file.
pub fn choose_methods(
    assemblies: &[(&str, usize)],
    random: &mut fastrand::Rng,
) -> Vec<(PathBuf, Vec<String>)> {
    let versions = fs::read_dir(folder_from("DOTNET_ROOT").join("shared/Microsoft.NETCore.App"));
    let framework = versions.unwrap().flatten().last().unwrap().path();
    let choose = |&(assembly, count): &(&str, usize)| {
        let file = framework.join(format!("{assembly}.dll"));
        let listed = output_of(jitview().arg("list").arg(&file));
        // The hardware intrinsics are a third of CoreLib's methods, and have no code.
        let has_code = |name: &&str| !name.contains(' ') && !name.contains("Intrinsics.");
        let names = listed.lines().filter(has_code).map(str::to_owned);
        let names = random.choose_multiple(names, count);
        (file, names)
    };
    assemblies.iter().map(choose).collect()
}

pub fn dump<Method: DeserializeOwned>(
    file: &Path,
    names: &[String],
    options: &[&str],
) -> Vec<Method> {
    let patterns = names.iter().flat_map(|name| ["-m", name]);
    methods_from(
        jitview().arg("dump").arg(file).args(["--show", "asm"]).args(patterns).args(options),
    )
}

/// A chosen method may have no body, so the exit status says nothing.
pub fn methods_from<Method: DeserializeOwned>(command: &mut Command) -> Vec<Method> {
    #[derive(Deserialize)]
    struct Dump<Method> {
        methods: Vec<Method>,
    }
    let output = command.args(["--format", "json", "--comments", "short"]).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(!errors.contains("internal error"), "{errors}");
    serde_json::from_slice::<Dump<Method>>(&output.stdout).expect(&errors).methods
}
