//! The assemblies, symbols and sources that a recording carries, so that it opens anywhere.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::program::{Program, read_assembly, read_regular};
use crate::metadata::{Image, Table, Token};
use crate::ryujit::events::journal::Journal;
use crate::ryujit::recording::format::{Assembly, Process};

const CORE_LIBRARY: &str = "System.Private.CoreLib";

/// The program's own files, read as it loads them, since a build may replace them before it ends.
#[derive(Default)]
pub(super) struct Contents {
    read: FxHashMap<PathBuf, Loaded>,
    modules_seen: usize,
}

struct Loaded {
    image: Image,
    symbols: Option<Vec<u8>>,
}

impl Loaded {
    fn read(path: &Path) -> Option<Loaded> {
        Some(Loaded {
            image: read_assembly(path)?,
            symbols: read_regular(&path.with_extension("pdb")),
        })
    }
}

impl Contents {
    pub fn keep_up(&mut self, modules: &[(u64, PathBuf)], program: &Program) {
        let new = &modules[std::mem::replace(&mut self.modules_seen, modules.len())..];
        for (_, path) in new.iter().filter(|(_, path)| !program.is_in_framework(path)) {
            self.read.extend(Loaded::read(path).map(|it| (path.clone(), it)));
        }
    }

    /// Adds the assemblies of the process's methods, and those that they refer to and it loaded.
    /// Returns the names of those that have methods and no file.
    pub fn add_to(
        mut self,
        process: &mut Process,
        files: &mut BTreeMap<String, Vec<u8>>,
        journal: &Journal,
    ) -> Vec<String> {
        let mut paths = BTreeMap::new();
        for (module, path) in &journal.notes.modules {
            if let Some(name) = journal.compiler.assembly_of(*module) {
                paths.entry(name.to_string()).or_insert(path);
            }
        }
        let mut tokens = BTreeMap::<&str, BTreeSet<Token>>::new();
        for definition in process.methods.iter().flat_map(|it| &it.definition) {
            tokens.entry(&definition.assembly).or_default().insert(Token(definition.token));
        }
        let mut pending: Vec<String> = tokens.keys().map(|&it| it.into()).collect();
        pending.push(CORE_LIBRARY.into());
        while let Some(name) = pending.pop() {
            let Some(path) = paths.remove(&name) else { continue };
            let loaded = self.read.remove(path).or_else(|| Loaded::read(path));
            let Some(Loaded { image, symbols }) = loaded else { continue };
            let references = image.tokens(Table::AssemblyRef);
            pending.extend(references.map(|it| image.assembly_ref_name(it).to_owned()));

            let methods = tokens.remove(name.as_str()).unwrap_or_default();
            let beside = symbols.clone().and_then(|it| image.matching_pdb(it));
            let symbols = symbols.filter(|_| beside.is_some() && !methods.is_empty());
            if let Some(pdb) = beside.or_else(|| image.embedded_pdb()) {
                let points = methods.iter().flat_map(|&it| pdb.sequence_points(it));
                for document in points.map(|it| it.document).collect::<BTreeSet<_>>() {
                    let source = pdb.document_path(document);
                    let text = read_regular(Path::new(&source));
                    if let Some(text) = text.filter(|it| pdb.was_built_from(document, it)) {
                        let file = add_file(files, "sources", Path::new(&source), text);
                        process.sources.insert(source, file);
                    }
                }
            }
            process.assemblies.push(Assembly {
                name,
                image: add_file(files, "assemblies", path, image.without_native_code()),
                symbols: symbols
                    .map(|it| add_file(files, "assemblies", &path.with_extension("pdb"), it)),
            });
        }
        tokens.into_keys().map(String::from).collect()
    }
}

/// Returns its name in the archive. Processes that have a file in common share it.
fn add_file(
    files: &mut BTreeMap<String, Vec<u8>>,
    folder: &str,
    path: &Path,
    content: Vec<u8>,
) -> String {
    let file = path.file_name().unwrap_or_default().to_string_lossy().replace('\\', "_");
    let mut name = format!("{folder}/{file}");
    let mut number = 1;
    while files.get(&name).is_some_and(|other| *other != content) {
        number += 1;
        name = format!("{folder}/{number}/{file}");
    }
    files.insert(name.clone(), content);
    name
}
