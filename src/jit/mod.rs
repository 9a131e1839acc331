//! The compiler: from analysed IL to machine code, with the reason for each instruction.
//!
//! ```text
//! import -> optimise -> order blocks -> lower -> allocate -> emit -> link -> report
//!  trees      trees        trees        steps     steps   descriptors bytes  listing
//! ```
//!
//! It never sees run-time state: addresses are left as symbols. It knows nothing of files or of
//! the terminal.

mod arm64;
mod backend;
mod emit;
mod error;
mod fallback;
mod flow;
mod frame;
mod import;
mod ir;
mod lists;
mod liveness;
mod locals;
mod lower;
mod machine;
mod opt;
mod regalloc;
mod report;
#[cfg(test)]
mod tests;
mod verify;
mod x64;

use crate::il::Body;
use crate::listing::{Listing, Opt, Phase, Target};
use crate::target::convention::RegSet;
use crate::target::{CompiledMethod, Platform, System};
use crate::types::Types;

pub(crate) use error::CompileError;
pub(crate) use opt::Candidates;
pub(crate) use report::{disassemble, method_name};

#[derive(Clone, Copy, Default)]
pub(crate) struct Request<'a> {
    pub target: Target,
    pub system: System,
    pub opt: Opt,
    /// Whether to fill the side tables. The code is the same either way.
    pub comments: bool,
    /// The phase whose trees the listing shows, if not the last.
    pub phase: Option<Phase>,
    /// The source's names for the IL locals.
    pub local_names: &'a [Option<String>],
    /// The user's comments, each with the IL offset that it is about.
    pub notes: &'a [(u32, String)],
    /// Whether to check the trees after each phase, and the allocation. A debug build always does.
    pub verify: bool,
    /// Registers that the allocator must do without, so that tests can force spills.
    pub withheld: RegSet,
}

impl Request<'_> {
    fn platform(&self) -> Platform {
        Platform::new(self.target, self.system)
    }
}

/// The code and tables that a runtime needs. They are the ones that [`listing`] shows.
pub(crate) fn compile(
    types: &Types,
    candidates: &Candidates,
    body: &Body,
    request: &Request,
) -> Result<CompiledMethod, CompileError> {
    let Compilation { graph, linked, .. } = Compilation::run(types, candidates, body, request)?;
    Ok(CompiledMethod { inlined: graph.inlined, ..linked.method })
}

/// Everything in a listing but its IL lines.
pub(crate) fn listing(
    types: &Types,
    candidates: &Candidates,
    body: &Body,
    request: &Request,
) -> Result<Listing, CompileError> {
    Ok(report::listing(Compilation::run(types, candidates, body, request)?, request))
}

/// A listing with only the trees, as the importer makes them, to show beside another compiler's code.
pub(crate) fn imported_trees(
    types: &Types,
    body: &Body,
    local_names: &[Option<String>],
) -> Listing {
    let mut graph = ir::Graph::new(types, body, false);
    import::import(&mut graph, Opt::Min, local_names);
    flow::order_blocks(&mut graph, flow::Flow::of_loops);
    report::snapshot(&graph)
}

/// `vec![T::default(); count]`, without the clones, which for a `SmallVec` cost ten times as much.
fn defaults<T: Default>(count: usize) -> Vec<T> {
    std::iter::repeat_with(T::default).take(count).collect()
}

/// What each phase left behind.
struct Compilation<'a> {
    backend: &'static dyn backend::Backend,
    /// What was used, and why if that is less than was asked for.
    opt: Opt,
    why_unoptimised: Option<&'static str>,
    snapshots: Option<report::Snapshots>,
    graph: ir::Graph<'a>,
    usage: locals::Usage,
    code: machine::Code,
    fates: lower::Fates,
    allocation: regalloc::Allocation,
    frame: frame::Frame,
    linked: emit::Linked,
}

impl<'a> Compilation<'a> {
    fn run(
        types: &'a Types,
        candidates: &'a Candidates,
        body: &'a Body,
        request: &Request,
    ) -> Result<Self, CompileError> {
        if types.runtime_async_result(body.method).is_some() {
            return Err(CompileError::RuntimeAsync);
        }
        let backend = backend::for_target(request.target, request.system);
        types.lay_out_for(backend.traits().convention.vector_unit);
        let verifies = request.verify || cfg!(debug_assertions);
        let import = |opt| {
            let mut graph = ir::Graph::new(types, body, request.comments);
            import::import(&mut graph, opt, request.local_names);
            let flow = flow::order_blocks(&mut graph, flow::Flow::of);
            (graph, flow)
        };
        let (mut graph, flow) = import(request.opt);
        let why_unoptimised = opt::obstacle(&graph, flow).filter(|_| request.opt == Opt::Full);
        let mut opt = request.opt;
        if why_unoptimised.is_some() {
            (graph, opt) = (import(Opt::Min).0, Opt::Min);
        }
        let mut snapshots =
            request.phase.map(|phase| report::Snapshots::new(phase, Phase::all(opt)));
        let mut after = |graph: &ir::Graph, phase| {
            snapshots.iter_mut().for_each(|snapshots| snapshots.after(graph, phase));
            if verifies { verify::verify(graph, phase) } else { Ok(()) }
        };
        graph.find_taken_addresses();
        after(&graph, Phase::Import)?;
        let live = (opt == Opt::Full)
            .then(|| opt::optimise(&mut graph, candidates, backend.traits().convention, after))
            .transpose()?;
        let usage = locals::classify(&mut graph, live);
        let (mut code, fates) = lower::lower(&mut graph, backend, &usage, opt);
        let frame_pointer = code.frame_pointer.map(|_| backend.traits().convention.frame_pointer);
        let allowed =
            RegSet::ALL.without(request.withheld).without(RegSet::of(frame_pointer.as_slice()));
        let allocation = regalloc::allocate(&graph, &mut code, backend, allowed, verifies)?;
        let frame = frame::Frame::new(&code, allocation.used, backend.traits())?;
        let linked = emit::emit(&mut graph, &code, &frame, &allocation, backend)?;
        Ok(Compilation {
            backend,
            opt,
            why_unoptimised,
            snapshots,
            graph,
            usage,
            code,
            fates,
            allocation,
            frame,
            linked,
        })
    }
}
