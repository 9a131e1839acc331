//! What the runtime's events say of each compilation.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cursor::Cursor;
use super::inlinees::{self, Definition, InlineTree, is_il_offset};
use super::nettrace::{self, Event};
use crate::dotnet::Release;
use crate::listing::Home;
use crate::metadata::Token;

/// At the verbose level: the loader, the JIT, its inlining, IL maps, types and methods' details;
/// and rich debug info.
pub(crate) const CONFIGURATION: &str = "Microsoft-Windows-DotNETRuntime:0x40000A1018:5,Microsoft-Windows-DotNETRuntimePrivate:0x40000:5";
pub(super) const RUNTIME: &str = "Microsoft-Windows-DotNETRuntime";
pub(super) const PRIVATE: &str = "Microsoft-Windows-DotNETRuntimePrivate";

const TYPES: u32 = 15;
const METHOD_DETAILS: u32 = 72;
const METHOD_LOADED: u32 = 143;
const JITTING_STARTED: u32 = 145;
pub(super) const MODULE_LOADED: u32 = 152;
const ASSEMBLY_LOADED: u32 = 154;
const INLINING_SUCCEEDED: u32 = 185;
const RICH_DEBUG_INFO: u32 = 189;
const IL_TO_NATIVE_MAP: u32 = 190;
const INLINING_FAILED: u32 = 192;

const IS_DYNAMIC: u32 = 1;

/// The runtime cuts a map off at this many entries.
const MAX_MAP_ENTRIES: usize = 7000;
/// Bounds the work for a type that a damaged trace makes an argument of itself.
const MAX_TYPE_ARGUMENTS: usize = 256;
/// What RyuJIT says of a callee that it has once found it can never inline.
const REMEMBERED_REFUSAL: &str = "noinline per IL/cached result";

pub(crate) struct Trace {
    /// In the order that each thread finished them.
    pub compilations: Vec<Compilation>,
    /// If not, the compilations are those before the damage.
    pub is_whole: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Compilation {
    pub method_id: u64,
    /// `None` for a stub or a dynamic method.
    pub definition: Option<Definition>,
    /// As reflection spells it.
    pub class: String,
    pub name: String,
    /// The class's and then the method's, as rows of types, each followed by its own arguments.
    pub type_arguments: Vec<Token>,
    pub address: u64,
    pub size: u32,
    pub finished_at: u64,
    /// The event's.
    flags: u32,
    pub inlining: Vec<Inlining>,
    /// Native offsets, each with the IL offset of the statement that starts there, if one does.
    /// Empty if the runtime gave only part of the map.
    pub map: Vec<(u32, Option<u32>)>,
    /// Empty on an unknown runtime.
    pub inlinees: InlineTree,
    /// No event has these: they are added from the process's memory. Empty on an unknown runtime.
    pub homes: Vec<Home>,
}

/// The call may be in the method's own IL or in an inlinee's: the event does not say.
#[derive(Clone, Debug)]
pub(crate) struct Inlining {
    /// The callee's class, as reflection spells it.
    pub class: String,
    pub name: String,
    /// RyuJIT's reason. `None` if the call was inlined.
    pub refusal: Option<String>,
}

/// `release` is the runtime that wrote the trace, if it is a known one.
pub(crate) fn read(trace: &[u8], release: Option<Release>) -> Trace {
    let mut reader = Reader::new(release);
    let is_whole = nettrace::read(trace, |event| _ = reader.event(&event));
    let mut compilations = std::mem::take(&mut reader.finished);
    // The details of inlinees come after their tree.
    for node in compilations.iter_mut().flat_map(|it| &mut it.inlinees.nodes) {
        node.definition = reader.definition_of(node.method_id);
    }
    Trace { compilations, is_whole }
}

#[derive(Default)]
pub(crate) struct Reader {
    release: Option<Release>,
    threads: FxHashMap<u64, Thread>,
    finished: Vec<Compilation>,
    /// Each module's assembly, and each assembly's simple name.
    modules: FxHashMap<u64, u64>,
    assemblies: FxHashMap<u64, Arc<str>>,
    types: FxHashMap<u64, TypeDetails>,
    methods: FxHashMap<u64, MethodDetails>,
    /// Why a callee can never be inlined, by its class, name and signature.
    lasting_refusals: FxHashMap<[String; 3], String>,
}

#[derive(Default)]
struct Thread {
    /// The compilations under way. One may cause another.
    started: Vec<Compilation>,
    /// The index of the last that it finished, which the maps that follow are about.
    finished: Option<usize>,
    rich_chunks: Vec<u8>,
}

/// The type arguments of a method's class and its own, as MethodTables.
pub(crate) struct Instance<'a> {
    pub of_class: &'a [u64],
    pub of_method: &'a [u64],
}

struct TypeDetails {
    /// Empty unless names were asked for.
    name: String,
    module: u64,
    token: Token,
    arguments: Vec<u64>,
}

struct MethodDetails {
    owner: u64,
    token: Token,
    arguments: Vec<u64>,
}

impl Reader {
    pub fn new(release: Option<Release>) -> Reader {
        Reader { release, ..Reader::default() }
    }

    /// The latest may be yet to get their maps and trees.
    pub fn compilations(&self) -> &[Compilation] {
        &self.finished
    }

    pub fn assembly_of(&self, module: u64) -> Option<&Arc<str>> {
        self.assemblies.get(self.modules.get(&module)?)
    }

    pub fn type_name(&self, id: u64) -> Option<&str> {
        self.types.get(&id).map(|it| &*it.name).filter(|it| !it.is_empty())
    }

    pub fn instance(&self, method_id: u64) -> Option<Instance<'_>> {
        let method = self.methods.get(&method_id)?;
        let of_class = &self.types.get(&method.owner)?.arguments;
        Some(Instance { of_class, of_method: &method.arguments })
    }

    pub fn event(&mut self, event: &Event) -> Option<()> {
        let payload = &mut Cursor::new(event.payload);
        match (event.provider, event.number) {
            (RUNTIME, MODULE_LOADED) => _ = self.modules.insert(payload.u64()?, payload.u64()?),
            (RUNTIME, ASSEMBLY_LOADED) => self.assembly(payload)?,
            (RUNTIME, TYPES) => self.types(payload)?,
            (RUNTIME, METHOD_DETAILS) => self.method_details(payload)?,
            (RUNTIME, JITTING_STARTED) => {
                let started = Compilation { method_id: payload.u64()?, ..Compilation::default() };
                self.threads.entry(event.thread).or_default().started.push(started);
            }
            (RUNTIME, INLINING_SUCCEEDED | INLINING_FAILED) => self.inlining(event, payload)?,
            (RUNTIME, METHOD_LOADED) => self.finish(event, payload)?,
            (RUNTIME, IL_TO_NATIVE_MAP) => self.map(event, payload)?,
            (PRIVATE, RICH_DEBUG_INFO) => self.rich_chunk(event, payload)?,
            _ => {}
        }
        Some(())
    }

    fn assembly(&mut self, payload: &mut Cursor) -> Option<()> {
        let id = payload.u64()?;
        let _domain_binding_and_flags = payload.take(20)?;
        let full_name = payload.string()?;
        let (name, _) = full_name.rsplit_once(", Version=")?;
        // A name that holds a comma or a quote is escaped, and may be quoted.
        self.assemblies.insert(id, name.trim_matches('"').replace('\\', "").into());
        Some(())
    }

    fn types(&mut self, payload: &mut Cursor) -> Option<()> {
        let count = payload.u32()?;
        let _instance = payload.u16()?;
        for _ in 0..count {
            let id = payload.u64()?;
            let module = payload.u64()?;
            let token = Token(payload.u32()?);
            let _flags_and_element_type = payload.take(5)?;
            let name = payload.string()?;
            let arguments = (0..payload.u32()?).map(|_| payload.u64()).collect::<Option<_>>()?;
            self.types.insert(id, TypeDetails { name, module, token, arguments });
        }
        Some(())
    }

    fn method_details(&mut self, payload: &mut Cursor) -> Option<()> {
        let id = payload.u64()?;
        let owner = payload.u64()?;
        let token = Token(payload.u32()?);
        let count = payload.u32()?;
        // For a generic instance this is not the module that defines it.
        let _loader_module = payload.u64()?;
        let arguments = (0..count).map(|_| payload.u64()).collect::<Option<_>>()?;
        self.methods.insert(id, MethodDetails { owner, token, arguments });
        Some(())
    }

    fn inlining(&mut self, event: &Event, payload: &mut Cursor) -> Option<()> {
        // The class, name and signature of the root, and of the inliner.
        payload.skip_strings(6)?;
        let callee = [payload.string()?, payload.string()?, payload.string()?];
        let mut refusal = None;
        if event.number == INLINING_FAILED {
            let is_lasting = payload.u32()? != 0;
            let mut reason = payload.string()?;
            if reason == REMEMBERED_REFUSAL {
                reason = self.lasting_refusals.get(&callee).cloned().unwrap_or(reason);
            } else if is_lasting {
                self.lasting_refusals.insert(callee.clone(), reason.clone());
            }
            refusal = Some(reason);
        }
        let [class, name, _] = callee;
        let compilation = self.threads.get_mut(&event.thread)?.started.last_mut()?;
        compilation.inlining.push(Inlining { class, name, refusal });
        Some(())
    }

    fn finish(&mut self, event: &Event, payload: &mut Cursor) -> Option<()> {
        let method_id = payload.u64()?;
        let module = payload.u64()?;
        let address = payload.u64()?;
        let size = payload.u32()?;
        let token = Token(payload.u32()?);
        let flags = payload.u32()?;
        let class = payload.string()?;
        let name = payload.string()?;

        let thread = self.threads.get_mut(&event.thread)?;
        // Those that began after it have failed.
        let own = thread.started.iter().rposition(|it| it.method_id == method_id)?;
        let started = thread.started.drain(own..).next()?;
        thread.finished = Some(self.finished.len());
        self.finished.push(Compilation {
            definition: self.definition(module, token).filter(|_| flags & IS_DYNAMIC == 0),
            class,
            name,
            type_arguments: self.type_arguments(method_id).unwrap_or_default(),
            address,
            size,
            finished_at: event.time,
            flags,
            ..started
        });
        Some(())
    }

    fn definition(&self, module: u64, token: Token) -> Option<Definition> {
        Some(Definition { assembly: self.assembly_of(module)?.clone(), token })
    }

    pub fn definition_of(&self, method_id: u64) -> Option<Definition> {
        let method = self.methods.get(&method_id)?;
        self.definition(self.types.get(&method.owner)?.module, method.token)
    }

    fn type_arguments(&self, method_id: u64) -> Option<Vec<Token>> {
        let Instance { of_class, of_method } = self.instance(method_id)?;
        let mut pending: Vec<_> = of_class.iter().chain(of_method).rev().collect();
        let mut tokens = Vec::new();
        while let Some(id) = pending.pop() {
            let details = self.types.get(id).filter(|_| tokens.len() < MAX_TYPE_ARGUMENTS)?;
            tokens.push(details.token);
            pending.extend(details.arguments.iter().rev());
        }
        Some(tokens)
    }

    fn just_finished(&mut self, event: &Event, method_id: u64) -> Option<&mut Compilation> {
        let index = self.threads.get(&event.thread)?.finished?;
        Some(&mut self.finished[index]).filter(|it| it.method_id == method_id)
    }

    fn map(&mut self, event: &Event, payload: &mut Cursor) -> Option<()> {
        let method_id = payload.u64()?;
        let _version_and_extent = payload.take(9)?;
        let count = payload.u16().map(usize::from).filter(|&it| it < MAX_MAP_ENTRIES)?;
        let mut il_offsets = Cursor::new(payload.take(4 * count)?);
        let mut map = Vec::new();
        for _ in 0..count {
            map.push((payload.u32()?, il_offsets.u32().filter(|&it| is_il_offset(it))));
        }
        map.sort_unstable();
        self.just_finished(event, method_id)?.map = map;
        Some(())
    }

    fn rich_chunk(&mut self, event: &Event, payload: &mut Cursor) -> Option<()> {
        const IS_LAST: u32 = 1 << 31;
        let release = self.release?;
        let _instance = payload.u16()?;
        let method_id = payload.u64()?;
        let _versions = payload.take(16)?;
        let index = payload.u32()?;
        let chunks = &mut self.threads.get_mut(&event.thread)?.rich_chunks;
        if index & !IS_LAST == 0 {
            chunks.clear();
        }
        chunks.extend(payload.sized()?);
        if index & IS_LAST == 0 {
            return Some(());
        }
        let tree = inlinees::decode(&std::mem::take(chunks), release)?;
        self.just_finished(event, method_id)?.adopt(tree);
        Some(())
    }
}

impl Compilation {
    pub fn is_dynamic(&self) -> bool {
        self.flags & IS_DYNAMIC != 0
    }

    /// Whether no later tier will replace it.
    pub fn is_final(&self) -> bool {
        const MIN_OPTS: u32 = 1;
        const FULL_OPTS: u32 = 2;
        const TIER_1: u32 = 4;
        matches!(self.flags >> 7 & 7, MIN_OPTS | FULL_OPTS | TIER_1)
    }

    /// Names the nodes: there is one for each call that was inlined, in the same order.
    fn adopt(&mut self, mut tree: InlineTree) {
        let inlined = self.inlining.iter().filter(|it| it.refusal.is_none());
        if 1 + inlined.clone().count() != tree.nodes.len() {
            return;
        }
        let names = inlined.map(|it| (&it.class, &it.name));
        let names = [(&self.class, &self.name)].into_iter().chain(names);
        for (node, (class, name)) in tree.nodes.iter_mut().zip(names) {
            node.class = class.clone();
            node.name = name.clone();
        }
        self.inlinees = tree;
    }
}
