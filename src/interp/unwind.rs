//! Exceptions, in two passes.
//!
//! The first pass looks for a handler and changes no frame: a filter runs in a frame of its own on
//! top of the stack, reaching its method's variables through a pointer. The second pass pops
//! frames, and stops at each finally or fault on the way. What remains to be done is then kept in
//! that clause's slots, with a continuation of zero, which tells `br_cont` to come back here. An
//! exception that escapes the handler simply abandons those slots.
//!
//! The functions here have the contract of [`super::dispatch`].

#![allow(unsafe_op_in_unsafe_fn, reason = "see `dispatch`")]

use super::code::{Frame, FrameLayout, FrameRef, Pc};
use super::journal::Kind;
use super::{Event, Interpreter};
use crate::il::{Body, ClauseId, HandlerKind, InstrId, RegionKind};
use crate::runtime::{Address, Object, Runtime, Thrown};

/// The `pc` and `fp` to go on with, or the exception that leaves the run.
type Resumption = Result<(Pc, Address), Thrown>;

#[derive(Clone, Copy)]
#[repr(C)]
struct Unwinding {
    exception: Object,
    handler: Option<(FrameRef, ClauseId)>,
}

const _: () = assert!(
    size_of::<Unwinding>() as u32 + FrameLayout::CLAUSE_EXCEPTION <= FrameLayout::CLAUSE_SIZE
);

/// The clauses that protect an instruction, innermost first. Nothing escapes a filter.
fn clauses_around(body: &Body, instruction: InstrId) -> impl Iterator<Item = ClauseId> {
    let regions = body.regions.outward(body[instruction].region);
    let reached = regions.take_while(|region| region.kind != RegionKind::Filter);
    reached.filter(|region| region.kind == RegionKind::Try).map(|region| region.clause)
}

impl Interpreter<'_> {
    /// Throws from the innermost frame.
    #[cold]
    pub(super) unsafe fn raise(
        &self,
        runtime: &Runtime,
        thrown: Thrown,
        is_rethrow: bool,
    ) -> Resumption {
        let Thrown(exception) = thrown;
        let handler = runtime.holding(exception, || {
            self.notify(runtime, Event::Thrown(exception));
            let (mut trace, mut handler) = (Vec::new(), None);
            for frame in self.frames() {
                let Some(description) = frame.get().describe() else { break };
                trace.push(description);
                handler = self
                    .find_handler(runtime, frame.get(), exception)
                    .map(|clause| (frame, clause));
                if handler.is_some() {
                    break;
                }
            }
            runtime.record_trace(exception, &trace, is_rethrow);
            handler
        });
        // As in .NET, an exception that ends the process runs no finally.
        if handler.is_none() && self.would_end_the_process(runtime) {
            self.notify(runtime, Event::Unhandled(exception));
            let abandoned = self.frames().take_while(|frame| frame.get().function.is_some());
            abandoned.for_each(|frame| self.save_exit(frame));
            return Err(thrown);
        }
        self.unwind(Unwinding { exception, handler }, None)
    }

    /// Whether an exception that leaves the innermost call from Rust has nowhere to go: that is the
    /// entry point, or a callback from native code.
    fn would_end_the_process(&self, runtime: &Runtime) -> bool {
        let mut functions = self.frames().map(|frame| self.frames.get(frame).function);
        let entered = functions.by_ref().map_while(|function| function).last();
        entered.is_some_and(|function| runtime.is_called_by_native_code(function.method))
            || functions.next().is_none()
    }

    unsafe fn find_handler(
        &self,
        runtime: &Runtime,
        frame: Frame,
        exception: Object,
    ) -> Option<ClauseId> {
        let (body, instruction) = frame.position()?;
        clauses_around(body, instruction).find(|&clause| match body.regions[clause].kind {
            HandlerKind::Catch(ty) => runtime.is_assignable(exception.table(), runtime.table(ty)),
            HandlerKind::Filter(start) => {
                self.run_filter(runtime, frame, start, exception) == Some(true)
            }
            HandlerKind::Finally | HandlerKind::Fault => false,
        })
    }

    /// `None` if the filter throws, which declines the exception.
    unsafe fn run_filter(
        &self,
        runtime: &Runtime,
        frame: Frame,
        start: InstrId,
        exception: Object,
    ) -> Option<bool> {
        let code = frame.code()?;
        let set_up = |fp: Address| {
            fp.copy_from(frame.fp, code.layout.stack as usize);
            fp.plus(code.layout.parent as usize).write(frame.fp);
            fp.plus(code.layout.stack as usize).write(exception);
            if let Some(mark) = code.layout.localloc_mark {
                fp.plus(mark as usize).write(self.localloc_top.get());
            }
            Some(code.pc_of(start))
        };
        Some(self.enter(runtime, frame.function?, set_up).ok()?.read::<i32>() == 1)
    }

    /// For the `br_cont` at `pc`, which ends a handler that the second pass ran.
    #[cold]
    pub(super) unsafe fn resume_unwinding(&self, pc: Pc, fp: Address) -> Resumption {
        let unwinding = fp.plus(pc.number(1) + FrameLayout::CLAUSE_EXCEPTION as usize).read();
        self.unwind(unwinding, Some(pc.operand(2)))
    }

    /// `finished` is the clause of the innermost frame that has just run, if one has.
    unsafe fn unwind(&self, unwinding: Unwinding, mut finished: Option<ClauseId>) -> Resumption {
        loop {
            let top = self.top.get();
            let Frame { fp, .. } = top.get();
            let code = top.get().code().ok_or(Thrown(unwinding.exception))?;
            let remaining: Vec<_> = match (finished.take(), code.body.as_deref()) {
                (Some(finished), Some(body)) => {
                    let around = clauses_around(body, body.regions[finished].protected.start);
                    around.skip_while(|&clause| clause != finished).skip(1).collect()
                }
                _ => top
                    .get()
                    .position()
                    .into_iter()
                    .flat_map(|(body, at)| clauses_around(body, at))
                    .collect(),
            };
            for (body, id) in
                remaining.into_iter().filter_map(|id| Some((code.body.as_deref()?, id)))
            {
                let clause = &body.regions[id];
                if !clause.kind.catches() || unwinding.handler == Some((top, id)) {
                    // A constructor that threw may have had a byref into the evaluation stack.
                    let stack = code.layout.stack as usize;
                    self.save(Kind::Keep, fp.plus(stack), code.frame_size as usize - stack);
                    let slots = fp.plus(code.layout.clause(id) as usize);
                    slots.write(Address(0));
                    slots.plus(FrameLayout::CLAUSE_EXCEPTION as usize).write(unwinding);
                    fp.plus(code.layout.stack as usize).write(unwinding.exception);
                    return Ok((code.pc_of(clause.handler.start), fp));
                }
            }
            if let Some(mark) = code.layout.localloc_mark {
                self.localloc_top.set(fp.plus(mark as usize).read());
            }
            self.save_exit(top);
            self.top.set(top.caller());
        }
    }
}
