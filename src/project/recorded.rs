//! A recording as a project. Its keys are those of a file of listings, and each process's
//! assemblies make a project of their own, which gives the listings their IL and their source.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::compile::{Analysed, NoCode};
use super::members::Companion;
use super::open::{InputKind, Opened};
use super::source::CodeSource;
use super::symbols::{HeldSources, Symbols};
use super::{Core, Project, ViewOptions, guarded};
use crate::diagnostic::{Diagnostic, Severity};
use crate::il::{Annotations, Body};
use crate::listing::{Callee, Compiler, Listing, MethodKey};
use crate::metadata::Image;
use crate::ryujit::format::Process;
use crate::ryujit::{BadRecording, Recorded, Recording};
use crate::types::{MethodId, Resolver, Types};
use crate::{explain, jit};

const CORE_LIBRARY: &str = "System.Private.CoreLib";
pub(super) const NO_LISTING: &str =
    "its listing is lost: it was cut short, or mixed with another as threads compiled at once";

/// A recording that has been read.
pub(super) struct Archive {
    recording: Recording,
    /// By key: the index of a process, and of one of its versions.
    places: Vec<(usize, usize)>,
    /// By their files' names.
    images: FxHashMap<String, Arc<Image>>,
}

/// For each process, made when first needed.
#[derive(Default)]
pub(super) struct Processes(OnceCell<Vec<OnceCell<Option<Revived>>>>);

struct Revived {
    project: Project,
    /// The last version of each method.
    keys: FxHashMap<MethodId, MethodKey>,
}

struct Held(FxHashMap<String, Arc<Image>>);

impl Resolver for Held {
    fn find(&self, assembly: &str) -> Option<Arc<Image>> {
        self.0.get(&assembly.to_lowercase()).cloned()
    }
}

impl Archive {
    pub fn read(bytes: &[u8]) -> Result<Archive, BadRecording> {
        let mut recording = Recording::from_bytes(bytes)?;
        let mut places = Vec::new();
        let mut images = FxHashMap::default();
        for (index, process) in recording.run.processes.iter().enumerate() {
            places.extend((0..process.versions.len()).map(|version| (index, version)));
            for name in process.assemblies.iter().map(|it| &it.image) {
                let Some(bytes) =
                    recording.files.get_mut(name).filter(|_| !images.contains_key(name))
                else {
                    continue;
                };
                let damaged = |cause: &dyn ToString| BadRecording::Damaged {
                    member: name.clone(),
                    cause: cause.to_string(),
                };
                let image = Image::parse(std::mem::take(bytes)).map_err(|it| damaged(&it))?;
                images.insert(name.clone(), Arc::new(image));
            }
        }
        Ok(Archive { recording, places, images })
    }

    /// In the order of their keys.
    pub fn versions(&self) -> impl Iterator<Item = Recorded<'_>> {
        self.recording.versions()
    }

    pub fn sample_count(&self) -> u64 {
        self.recording.run.sample_count()
    }

    pub fn warnings(&self, file: &Path) -> Vec<Diagnostic> {
        let warning =
            |gap| Diagnostic::new(Severity::Warning, format!("{}: {gap}", file.display()));
        self.recording.run.gaps.iter().map(warning).collect()
    }

    fn get(&self, key: MethodKey) -> Recorded<'_> {
        let (process, version) = self.places[key.0 as usize];
        let process = &self.recording.run.processes[process];
        Recorded { recording: &self.recording, process, version: &process.versions[version] }
    }

    /// `None` if the process's core library was not kept.
    fn revive(&self, outer: &Opened, process: &Process) -> Option<Revived> {
        let files = &self.recording.files;
        let sources =
            process.sources.iter().map(|(path, file)| (path.clone(), files[file].clone()));
        let sources = Arc::new(sources.collect::<HeldSources>());
        let mut members = Vec::new();
        let mut held = FxHashMap::default();
        for assembly in &process.assemblies {
            let image = self.images[&assembly.image].clone();
            let beside =
                assembly.symbols.as_ref().and_then(|it| image.matching_pdb(files[it].clone()));
            let symbols = Symbols::held(beside.or_else(|| image.embedded_pdb()), sources.clone());
            held.insert(assembly.name.to_lowercase(), image.clone());
            members.push(Companion { image, symbols, is_listed: true });
        }
        let core = members.iter().position(|it| it.image.assembly_name() == CORE_LIBRARY)?;
        let Companion { image, symbols, .. } = members.remove(core);
        let types = Types::new(image.clone(), image.clone(), Box::new(Held(held)));
        let opened = Opened {
            core: Some(Core::Installed),
            companions: members,
            ..Opened::new(
                &outer.name,
                image,
                InputKind::Assembly(symbols),
                outer.assemblies.clone(),
            )
        };
        let project = Project::with_types(Arc::new(opened), types);
        let own = self.versions().zip(0..).filter(|(it, _)| std::ptr::eq(it.process, process));
        let listed = own.filter(|(it, _)| it.version.listing.is_some());
        let keys =
            listed.filter_map(|(it, key)| Some((it.method(&project.types)?, MethodKey(key))));
        Some(Revived { keys: keys.collect(), project })
    }
}

impl CodeSource for Archive {
    fn listing(&self, outer: &Project, key: MethodKey, options: &ViewOptions) -> Listing {
        let recorded = self.get(key);
        if recorded.version.listing.is_none() {
            let mut listing = recorded.code();
            listing.header = vec![recorded.version.title.clone(), NO_LISTING.into()];
            return listing;
        }
        let options = ViewOptions { compiler: Compiler::RyuJit, ..*options };
        let with_il = || {
            let (Revived { project, keys }, own) = outer.revived(key)?;
            let mut listing =
                project.listing_from_il(own, &options, |analysed, body, annotations, _| {
                    from_run(recorded, analysed, body, annotations)
                });
            let in_il =
                listing.il.iter_mut().flat_map(|it| &mut it.instruction).map(|it| &mut it.callee);
            for slot in in_il.chain(listing.instructions.iter_mut().map(|it| &mut it.callee)) {
                *slot = slot.take().and_then(|callee| {
                    let key = *keys.get(&MethodId(callee.key.0))?;
                    Some(Callee::new(key, outer.name(key).clone()))
                });
            }
            listing.error.is_none().then_some(listing)
        };
        let mut listing = guarded(with_il).ok().flatten().unwrap_or_else(|| {
            let mut listing = recorded.listing(&outer.types, None);
            let depth = options.depth().max(explain::Depth::Comments);
            let failure = guarded(|| explain::explain(&mut listing, None, depth)).err();
            Listing { error: failure.map(|it| it.to_string()), ..listing }
        });
        describe(&mut listing, recorded);
        listing
    }
}

pub(super) fn from_run(
    recorded: Recorded,
    analysed: &Analysed,
    body: &Body,
    annotations: &Annotations,
) -> Result<Listing, NoCode> {
    let Listing { blocks, nodes, .. } =
        jit::imported_trees(analysed.types, body, &annotations.local_names);
    Ok(Listing { blocks, nodes, ..recorded.listing(analysed.types, Some(body)) })
}

/// Replaces what is said of a compilation on request with what is true of a run.
pub(super) fn describe(listing: &mut Listing, recorded: Recorded) {
    let Process { name, runtime, .. } = recorded.process;
    listing.header = recorded.code().header;
    listing.header.push(format!("from a run of {name} on .NET {runtime}"));
    listing.header.push(match listing.il.is_empty() {
        true => "its IL is not in the recording".into(),
        false => "RyuJIT links code to IL by statement; the trees are jitview's own import".into(),
    });
    listing.header.extend(listing.run_notices());
    listing.add_profile_to_il();
}

impl Project {
    pub(super) fn archive(&self) -> Option<&Archive> {
        self.listings()?.archive.as_ref()
    }

    /// The project that has a recorded version's IL, and the method's key there.
    pub(super) fn recorded_method(&self, key: MethodKey) -> Option<(&Project, MethodKey)> {
        self.revived(key).map(|(revived, key)| (&revived.project, key))
    }

    fn revived(&self, key: MethodKey) -> Option<(&Revived, MethodKey)> {
        let archive = self.archive()?;
        let recorded = archive.get(key);
        let cells = || archive.recording.run.processes.iter().map(|_| OnceCell::new()).collect();
        let cell = &self.processes.0.get_or_init(cells)[archive.places[key.0 as usize].0];
        let revived =
            cell.get_or_init(|| archive.revive(&self.opened, recorded.process)).as_ref()?;
        Some((revived, MethodKey(recorded.method(&revived.project.types)?.0)))
    }
}
