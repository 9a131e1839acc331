//! An assembly's `.deps.json`, which says where each of its libraries came from.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Deserialize)]
pub(crate) struct Dependencies {
    /// For each framework, the files of each library.
    targets: BTreeMap<String, BTreeMap<String, Assets>>,
    libraries: BTreeMap<String, Library>,
}

#[derive(Deserialize)]
struct Assets {
    #[serde(default)]
    runtime: BTreeMap<PathBuf, IgnoredAny>,
}

#[derive(Deserialize)]
struct Library {
    #[serde(default, rename = "type")]
    kind: String,
    /// Only a package has one.
    path: Option<PathBuf>,
}

impl Dependencies {
    pub fn parse(json: &[u8]) -> Option<Dependencies> {
        serde_json::from_str(&encoding_rs::UTF_8.decode(json).0).ok()
    }

    /// Where NuGet keeps packages. A library's build leaves them there, and copies none beside it.
    pub fn package_folder() -> Option<PathBuf> {
        let chosen = env::var_os("NUGET_PACKAGES").filter(|it| !it.is_empty()).map(PathBuf::from);
        chosen.or_else(|| Some(env::home_dir()?.join(".nuget").join("packages")))
    }

    /// Where each packaged assembly should be under that folder, by its name in lower case.
    pub fn packaged(&self) -> BTreeMap<String, PathBuf> {
        let paths = self.files().filter_map(|(it, file)| Some(it.path.as_ref()?.join(file)));
        // The paths come from the input, and must not lead out of the packages' folder.
        let inside =
            paths.filter(|it| it.components().all(|it| matches!(it, Component::Normal(_))));
        inside.map(|path| (assembly_name(&path).to_lowercase(), path)).collect()
    }

    /// The names of the assemblies that are neither a package's nor the framework's.
    pub fn own_assemblies(&self) -> BTreeSet<String> {
        let own = self.files().filter(|(it, _)| matches!(&*it.kind, "project" | "reference"));
        own.map(|(_, file)| assembly_name(file)).collect()
    }

    fn files(&self) -> impl Iterator<Item = (&Library, &PathBuf)> {
        let libraries = self.targets.values().flatten();
        let known = libraries.filter_map(|(name, it)| Some((self.libraries.get(name)?, it)));
        known.flat_map(|(library, assets)| assets.runtime.keys().map(move |file| (library, file)))
    }
}

fn assembly_name(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packages_are_told_from_own_assemblies_and_stay_inside_their_folder() {
        let json = br#"{
            "targets": {"net": {
                "Own/1.0": {"runtime": {"Own.dll": {}}},
                "Empty/1.0": {},
                "Good/2.0": {"runtime": {"lib/Good.Core.dll": {}, "../../Out.dll": {}, "/Top.dll": {}}}}},
            "libraries": {
                "Own/1.0": {"type": "project"},
                "Empty/1.0": {"path": "e"},
                "Good/2.0": {"type": "package", "path": "good/2.0"}}}"#;
        let dependencies = Dependencies::parse(json).unwrap();
        let packaged = [("good.core".into(), "good/2.0/lib/Good.Core.dll".into())];
        assert_eq!(dependencies.packaged(), packaged.into());
        assert_eq!(dependencies.own_assemblies(), ["Own".into()].into());
    }
}
