//! Where referenced assemblies come from: `-r`, the input's folder and packages, then the frameworks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::files;
use crate::dotnet::{CORE_LIBRARY_FILE, Dependencies, Installation};
use crate::metadata::{Image, Table, is_core_library_name};
use crate::types::{Resolver, Types, builtin_core};

/// Each path that was tried, with the assembly found there.
#[derive(Default)]
struct Shelf(Mutex<BTreeMap<PathBuf, Option<Arc<Image>>>>);

/// An installed framework does not change, so its assemblies outlive each load of a project.
static FRAMEWORK_SHELF: Shelf = Shelf(Mutex::new(BTreeMap::new()));

impl Shelf {
    fn get(&self, path: PathBuf) -> Option<Arc<Image>> {
        let mut shelf = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let read = |path: &PathBuf| {
            Some(Arc::new(Image::parse(files::map_or(path, files::read_regular).ok()?).ok()?))
        };
        shelf.entry(path).or_insert_with_key(read).clone()
    }
}

pub(super) struct Assemblies {
    /// The files given with `-r`.
    given: Vec<(PathBuf, Arc<Image>)>,
    /// The folders given with `-r`, then the input's.
    folders: Vec<PathBuf>,
    input: Option<PathBuf>,
    /// The input's packages, by the names of their assemblies.
    packages: OnceLock<BTreeMap<String, PathBuf>>,
    /// The .NET that a project targets, if that is installed.
    targeted: Option<&'static Installation>,
    shelf: Shelf,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BadReference {
    #[error("{}: {}", .0.display(), .1)]
    Unreadable(PathBuf, std::io::Error),
    #[error("{}: {}", .0.display(), .1)]
    Malformed(PathBuf, crate::metadata::MetadataError),
}

impl Assemblies {
    pub fn new(references: &[PathBuf], input: Option<&Path>) -> Result<Assemblies, BadReference> {
        let (mut given, mut folders) = (Vec::new(), Vec::new());
        for path in references {
            if path.is_dir() {
                folders.push(path.clone());
                continue;
            }
            let bytes =
                files::read(path).map_err(|it| BadReference::Unreadable(path.clone(), it))?;
            let image =
                Image::parse(bytes).map_err(|it| BadReference::Malformed(path.clone(), it))?;
            given.push((path.clone(), Arc::new(image)));
        }
        folders.extend(input.and_then(Path::parent).map(Path::to_owned));
        let (packages, targeted, shelf) = Default::default();
        Ok(Assemblies {
            given,
            folders,
            input: input.map(Path::to_owned),
            packages,
            targeted,
            shelf,
        })
    }

    /// Adds one of a build's assemblies, and what stands beside it.
    pub fn add_built(&mut self, path: &Path, image: Arc<Image>) {
        self.folders.extend(path.parent().map(Path::to_owned));
        self.given.push((path.to_owned(), image));
    }

    /// Takes the .NET of a framework such as `net8.0`, if that is installed and can show its code.
    pub fn target(&mut self, framework: &str) {
        let version = framework.strip_prefix("net").and_then(|it| it.split_once('.'));
        let major = version.and_then(|it| it.0.parse().ok()).filter(|&it| it >= 8);
        self.targeted = major.and_then(Installation::of_major_version);
    }

    pub fn dotnet(&self) -> Option<&'static Installation> {
        self.targeted.or_else(Installation::find)
    }

    /// The references that were read, apart from the framework's.
    pub fn files(&self) -> Vec<PathBuf> {
        let shelf = self.shelf.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = shelf.keys().filter(|path| path.exists());
        self.given.iter().map(|(path, _)| path).chain(found).cloned().collect()
    }

    /// The framework that the input brings along, as a self-contained program does, or else the
    /// installed one.
    pub fn framework(&self) -> Option<&Path> {
        self.own_framework().or_else(|| self.dotnet().map(|dotnet| &*dotnet.framework))
    }

    /// An installed framework's folder is named for its version.
    pub fn framework_name(&self) -> String {
        match (self.own_framework(), self.framework().and_then(Path::file_name)) {
            (None, Some(version)) => format!("installed .NET {}", version.display()),
            _ => format!("the {CORE_LIBRARY_FILE} that came with the input"),
        }
    }

    fn own_framework(&self) -> Option<&Path> {
        self.folders
            .iter()
            .find(|folder| folder.join(CORE_LIBRARY_FILE).is_file())
            .map(|folder| &**folder)
    }

    /// The assemblies outside the framework that `main` refers to, directly or not.
    pub fn needed_by(self: &Arc<Self>, main: &Arc<Image>) -> Vec<Arc<Image>> {
        let search =
            Search { assemblies: self.clone(), framework: self.framework().map(Path::to_owned) };
        let (mut found, mut next) = (vec![main.clone()], 0);
        while let Some(image) = found.get(next).cloned() {
            for name in image.tokens(Table::AssemblyRef).map(|it| image.assembly_ref_name(it)) {
                let is_new = !found.iter().any(|it| it.assembly_name().eq_ignore_ascii_case(name));
                let nearby = is_new.then(|| search.nearby(name)).flatten();
                found.extend(nearby.filter(|it| it.assembly_name().eq_ignore_ascii_case(name)));
            }
            next += 1;
        }
        found.split_off(1)
    }

    pub fn types_with_builtin_core(self: &Arc<Self>, main: Option<Arc<Image>>) -> Types {
        let search = Search { assemblies: self.clone(), framework: None };
        Types::new(main.unwrap_or_else(builtin_core), builtin_core(), Box::new(search))
    }

    /// `None` if there is no framework. Without `main`, the core library is the main module.
    pub fn types_with_framework(self: &Arc<Self>, main: Option<Arc<Image>>) -> Option<Types> {
        let search =
            Search { assemblies: self.clone(), framework: Some(self.framework()?.to_owned()) };
        let own_core = main.clone().filter(|main| main.assembly_name() == "System.Private.CoreLib");
        let core = own_core.or_else(|| search.in_framework("System.Private.CoreLib"))?;
        Some(Types::new(main.unwrap_or_else(|| core.clone()), core, Box::new(search)))
    }
}

struct Search {
    assemblies: Arc<Assemblies>,
    /// `None` with the built-in core library, which must not mix with a framework.
    framework: Option<PathBuf>,
}

/// The name comes from the input, and must not lead out of the folders that are searched.
fn is_file_name(assembly: &str) -> bool {
    !assembly.contains(['/', '\\', ':'])
}

impl Search {
    fn in_framework(&self, assembly: &str) -> Option<Arc<Image>> {
        let folder = self.framework.as_ref().filter(|_| is_file_name(assembly))?;
        let is_installed =
            self.assemblies.dotnet().is_some_and(|dotnet| dotnet.framework == *folder);
        let shelf = if is_installed { &FRAMEWORK_SHELF } else { &self.assemblies.shelf };
        shelf.get(folder.join(format!("{assembly}.dll")))
    }

    fn nearby(&self, assembly: &str) -> Option<Arc<Image>> {
        if !is_file_name(assembly) || is_core_library_name(assembly) {
            return None;
        }
        let Assemblies { given, folders, shelf, .. } = &*self.assemblies;
        let named =
            given.iter().find(|(_, image)| image.assembly_name().eq_ignore_ascii_case(assembly));
        let is_part_of_framework = |folder: &&PathBuf| {
            self.framework.as_ref() == Some(*folder)
                || assembly.starts_with("System") && folder.join(CORE_LIBRARY_FILE).is_file()
        };
        named.map(|(_, image)| image.clone()).or_else(|| {
            let folders = folders.iter().filter(|folder| !is_part_of_framework(folder));
            let mut paths = folders.flat_map(|folder| {
                ["dll", "exe"].map(|it| folder.join(format!("{assembly}.{it}")))
            });
            let beside = paths.find_map(|path| shelf.get(path));
            beside
                .or_else(|| self.in_package(assembly))
                .or_else(|| self.in_other_framework(assembly))
        })
    }

    fn in_package(&self, assembly: &str) -> Option<Arc<Image>> {
        let Assemblies { input, packages, shelf, .. } = &*self.assemblies;
        let listed = || {
            let json = files::read_regular(&input.as_ref()?.with_extension("deps.json")).ok()?;
            Some(Dependencies::parse(&json)?.packaged())
        };
        let packages = packages.get_or_init(|| listed().unwrap_or_default());
        let path = Dependencies::package_folder()?.join(packages.get(&assembly.to_lowercase())?);
        // An old library lists packages that have since become part of the framework.
        self.in_framework(assembly).is_none().then(|| shelf.get(path))?
    }

    /// The driver runs without these frameworks, so to the bridge they are references like any other.
    fn in_other_framework(&self, assembly: &str) -> Option<Arc<Image>> {
        // Of this one the main framework has only a stand-in.
        let is_wanted = assembly == "WindowsBase" || self.in_framework(assembly).is_none();
        let dotnet = self.assemblies.dotnet().filter(|_| is_wanted && self.framework.is_some())?;
        let mut folders = dotnet.other_frameworks().into_iter();
        folders.find_map(|it| FRAMEWORK_SHELF.get(it.join(format!("{assembly}.dll"))))
    }
}

impl Resolver for Search {
    fn find(&self, assembly: &str) -> Option<Arc<Image>> {
        self.nearby(assembly).or_else(|| self.in_framework(assembly))
    }

    /// The two facades between them forward nearly every type of the framework.
    fn fallbacks(&self) -> Vec<Arc<Image>> {
        let given = self.assemblies.given.iter().map(|(_, image)| image.clone());
        let given = given.filter(|image| !is_core_library_name(image.assembly_name()));
        given
            .chain(["mscorlib", "netstandard"].into_iter().filter_map(|it| self.in_framework(it)))
            .collect()
    }
}
