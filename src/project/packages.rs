//! The packages that an assembly's `.deps.json` names. A library's build leaves them in NuGet's
//! folder, and does not copy them beside it.

use std::collections::BTreeMap;
use std::env;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::files;

#[derive(Deserialize)]
struct Dependencies {
    /// For each framework, the files of each library.
    targets: BTreeMap<String, BTreeMap<String, Assets>>,
    libraries: BTreeMap<String, Library>,
}

#[derive(Deserialize)]
struct Assets {
    #[serde(default)]
    runtime: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
struct Library {
    /// Only a package has one.
    path: Option<PathBuf>,
}

/// Where each of the input's packaged assemblies should be, by its name in lower case.
pub(super) fn of(input: &Path) -> BTreeMap<String, PathBuf> {
    let chosen = env::var_os("NUGET_PACKAGES").filter(|it| !it.is_empty()).map(PathBuf::from);
    let folder = chosen.or_else(|| Some(env::home_dir()?.join(".nuget").join("packages")));
    let json = files::read_regular(&input.with_extension("deps.json")).ok();
    let found = folder.zip(json).and_then(|(folder, json)| parse(&files::decode(&json), &folder));
    found.unwrap_or_default()
}

fn parse(json: &str, packages: &Path) -> Option<BTreeMap<String, PathBuf>> {
    let Dependencies { targets, libraries } = serde_json::from_str(json).ok()?;
    let mut assemblies = BTreeMap::new();
    for (library, assets) in targets.values().flatten() {
        let Some(folder) = libraries.get(library).and_then(|it| it.path.as_ref()) else { continue };
        for file in assets.runtime.keys().map(|it| folder.join(it)) {
            // The paths come from the input, and must not lead out of the packages' folder.
            if file.components().all(|it| matches!(it, Component::Normal(_))) {
                let name = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
                assemblies.insert(name, packages.join(file));
            }
        }
    }
    Some(assemblies)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_packages_count_and_only_inside_their_folder() {
        let json = r#"{
            "targets": {"net": {
                "Own/1.0": {"runtime": {"Own.dll": {}}},
                "Empty/1.0": {},
                "Good/2.0": {"runtime": {"lib/Good.Core.dll": {}, "../../Out.dll": {}, "/Top.dll": {}}}}},
            "libraries": {"Own/1.0": {}, "Empty/1.0": {"path": "e"}, "Good/2.0": {"path": "good/2.0"}}}"#;
        let expected = [("good.core".into(), "cache/good/2.0/lib/Good.Core.dll".into())];
        assert_eq!(parse(json, Path::new("cache")), Some(expected.into()));
    }
}
