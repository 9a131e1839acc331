//! Telling whether the files that a build read have changed, come or gone.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::project::files::{self, has_extension};

/// Of the files that the SDK takes into a project merely because they are in its folder.
const GLOBBED: &[&str] = &["cs", "vb", "resx", "razor", "cshtml", "xaml", "axaml", "proto"];
const OUTPUT_FOLDERS: &[&str] = &["bin", "obj", "node_modules"];
/// The SDK looks for these in a project's folder and in all above it.
const INHERITED: &[&str] = &[
    "Directory.Build.props",
    "Directory.Build.targets",
    "Directory.Build.rsp",
    "Directory.Packages.props",
    "global.json",
    "nuget.config",
    "NuGet.config",
    "NuGet.Config",
];
/// A project that stands in a home folder is not worth a walk through all of that.
const MAX_FOLDERS: usize = 4000;

/// Whether the coming or going of something in a project's folder may change the project. That of
/// an editor's temporary files does not.
pub(crate) fn may_join_build(path: &Path) -> bool {
    is_globbed(path) || may_hold_source(path) && path.is_dir()
}

fn is_globbed(file: &Path) -> bool {
    has_extension(file, GLOBBED) && !is_hidden(file)
}

fn may_hold_source(folder: &Path) -> bool {
    !is_hidden(folder) && OUTPUT_FOLDERS.iter().all(|it| !folder.ends_with(it))
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."))
}

#[derive(Clone, Copy, PartialEq)]
enum Stamp {
    Missing,
    Present {
        modified: SystemTime,
        size: u64,
    },
    /// It was saved during the build, which may have read it before or after.
    Unsure,
}

impl Stamp {
    fn of(path: &Path) -> Stamp {
        let found = fs::metadata(path).and_then(|it| Ok((it.modified()?, it.len())));
        found.map_or(Stamp::Missing, |(modified, size)| Stamp::Present { modified, size })
    }
}

/// Files as they were when a build read them.
#[derive(Default, PartialEq)]
pub(super) struct Stamps(BTreeMap<PathBuf, Stamp>);

impl Stamps {
    /// For a build that began at `start` and has ended.
    pub fn as_of(paths: impl IntoIterator<Item = PathBuf>, start: SystemTime) -> Stamps {
        let mut stamps = Stamps::default();
        stamps.extend(paths);
        let during = start..SystemTime::now();
        for stamp in stamps.0.values_mut() {
            if matches!(stamp, Stamp::Present { modified, .. } if during.contains(modified)) {
                *stamp = Stamp::Unsure;
            }
        }
        stamps
    }

    /// Adds files as they are now.
    pub fn extend(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        for path in paths {
            self.0.entry(path).or_insert_with_key(|path| Stamp::of(path));
        }
    }

    /// The same files as they are now.
    pub fn renewed(&self) -> Stamps {
        Stamps(self.0.keys().map(|path| (path.clone(), Stamp::of(path))).collect())
    }

    pub fn are_current(&self) -> bool {
        self.0.iter().all(|(path, &stamp)| Stamp::of(path) == stamp)
    }

    pub fn has_lost_a_file(&self) -> bool {
        self.0.iter().any(|(path, &stamp)| stamp != Stamp::Missing && !path.exists())
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(|it| &**it)
    }
}

/// The folders of some projects, and the files in them that a glob would find.
pub(super) struct Tree {
    roots: Vec<PathBuf>,
    /// Other folders, whose subfolders do not count.
    leaves: Vec<PathBuf>,
    folders: BTreeSet<PathBuf>,
    files: BTreeSet<PathBuf>,
}

impl Tree {
    pub fn read<'a>(roots: &[&Path], leaves: impl IntoIterator<Item = &'a Path>) -> Tree {
        let roots: Vec<_> = roots.iter().map(|&it| it.to_owned()).collect();
        let (mut folders, mut files) = (BTreeSet::new(), BTreeSet::new());
        let mut pending = roots.clone();
        while let Some(folder) = pending.pop().filter(|_| folders.len() < MAX_FOLDERS) {
            if folders.insert(folder.clone()) {
                let (subfolders, inside) = entries_of(&folder);
                pending.extend(subfolders);
                files.extend(inside);
            }
        }
        let mut others = Vec::new();
        for leaf in leaves {
            if folders.insert(leaf.to_owned()) {
                files.extend(entries_of(leaf).1);
                others.push(leaf.to_owned());
            }
        }
        files.retain(|it| is_globbed(it));
        Tree { roots, leaves: others, folders, files }
    }

    /// Reads it again, and says whether its files are the same.
    pub fn refresh(&mut self) -> bool {
        let roots: Vec<_> = self.roots.iter().map(|it| &**it).collect();
        let now = Tree::read(&roots, self.leaves.iter().map(|it| &**it));
        std::mem::replace(self, now).files == self.files
    }

    pub fn folders(&self) -> impl Iterator<Item = PathBuf> {
        self.folders.iter().cloned()
    }
}

/// The subfolders that may hold source, and the files, each in order. No link is followed.
pub(super) fn entries_of(folder: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (mut folders, mut files) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if !entry.file_type().is_ok_and(|it| it.is_dir()) {
            files.push(path);
        } else if may_hold_source(&path) {
            folders.push(path);
        }
    }
    folders.sort();
    files.sort();
    (folders, files)
}

/// The projects, and the files that they inherit or import, whether or not those exist.
///
/// MSBuild names its imports only in a log that takes long to write. So they are found in the text,
/// which misses one whose path depends on a property of the user's.
pub(super) fn imported_by<'a>(projects: impl Iterator<Item = &'a Path>) -> BTreeSet<PathBuf> {
    let mut pending = Vec::new();
    for project in projects {
        pending.push(project.to_owned());
        for folder in project.ancestors().skip(1) {
            pending.extend(INHERITED.iter().map(|name| folder.join(name)));
        }
    }
    let mut found = BTreeSet::new();
    while let Some(file) = pending.pop() {
        if !found.insert(file.clone()) {
            continue;
        }
        let text = files::decode(&files::read_regular(&file).unwrap_or_default());
        for import in imports_in(&text) {
            pending.extend(files::resolved(&file.with_file_name(import)));
        }
    }
    found
}

/// The paths of `<Import Project="..."/>`, relative to the file.
fn imports_in(text: &str) -> impl Iterator<Item = String> {
    text.split("<Import ").skip(1).filter_map(|element| {
        let value = element.split_once("Project=")?.1;
        let path = value.get(1..)?.split(value.chars().next()?).next()?;
        let path = path.replace("$(MSBuildThisFileDirectory)", "./");
        Some(path.replace("$(MSBuildProjectDirectory)", ".").replace('\\', "/"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_changes_with_its_source_files_and_not_with_output_or_an_editors_files() {
        let root = tempfile::tempdir().unwrap();
        let outdates = |name: &str| {
            let mut tree = Tree::read(&[root.path()], []);
            let file = root.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
            !tree.refresh()
        };
        for name in ["A.cs", "new/deep/B.cs", "Text.resx"] {
            assert!(outdates(name), "{name}");
        }
        for name in ["A.cs", "A.cs~", ".#A.cs", "4913", "obj/G.cs", ".git/X.cs", "docs/a.md"] {
            assert!(!outdates(name), "{name}");
        }
    }

    #[test]
    fn imports_are_followed_from_file_to_file() {
        let root = tempfile::tempdir().unwrap();
        let root = files::resolved(root.path()).unwrap();
        fs::create_dir(root.join("App")).unwrap();
        fs::write(root.join("App/A.csproj"), r#"<Import Project="..\one.props" />"#).unwrap();
        let one = "<Import Label='x' Project='$(MSBuildThisFileDirectory)two.props'/>";
        fs::write(root.join("one.props"), one).unwrap();
        fs::write(root.join("two.props"), r#"<Import Project="App/../one.props"/>"#).unwrap();
        let found = imported_by([&*root.join("App/A.csproj")].into_iter());
        for name in ["one.props", "two.props", "Directory.Build.props"] {
            assert!(found.contains(&root.join(name)), "{name}");
        }
    }
}
