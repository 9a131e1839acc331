//! Exceptions, in two passes.
//!
//! The first pass looks for a catch and changes no frame; it calls each filter as Rust calls any
//! method, below all that is on the stack. The second pass drops frames, and starts each finally
//! or fault on the way, and then the catch. What remains to be done is kept on the stack, just
//! above the handler's funclet. An exception that escapes from the handler simply drops that too.

use super::frames::Activation;
use super::routines::Service;
use super::{Context, Frame, Native};
use crate::runtime::{Address, Fault, Object, Runtime, Thrown};
use crate::target::{NativeClause, NativeHandler};

/// A clause of the method or funclet that has this stack pointer.
#[derive(Clone, Copy, PartialEq)]
struct ClauseAt {
    sp: usize,
    index: usize,
}

impl ClauseAt {
    /// For an exception that Rust will receive.
    const NOWHERE: ClauseAt = ClauseAt { sp: 0, index: 0 };
}

/// All plain words, since a walk after a fault may read one from anywhere on the stack.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct RunningHandler {
    pub owner: Frame,
    clause: usize,
    exception: Address,
    catch: ClauseAt,
}

impl RunningHandler {
    fn is_catch(&self) -> bool {
        self.catch == ClauseAt { sp: self.owner.sp, index: self.clause }
    }

    fn thrown(&self, runtime: &Runtime) -> Thrown {
        let exception = runtime.object_at(self.exception);
        Thrown(
            exception.unwrap_or_else(|| runtime.fatal("The stack was overwritten in a handler.")),
        )
    }
}

impl Activation {
    /// The clauses around it, innermost first, from an index on. Those of a running handler's own
    /// try block, and of blocks inside that, do not protect the handler.
    fn clauses(&self, from: usize) -> impl Iterator<Item = (ClauseAt, &NativeClause)> {
        let (clauses, offset) = (&self.code.compiled.clauses, self.offset());
        let left = self.running.map(|handler| &clauses[handler.clause].try_block);
        let from = self.running.map_or(from, |handler| handler.clause + 1);
        let applies = move |(_, clause): &(usize, &NativeClause)| {
            Some(&clause.try_block) != left
                && clause.protected.iter().any(|range| range.contains(&offset))
        };
        let found = clauses.iter().enumerate().skip(from).filter(applies);
        found.map(|(index, clause)| (ClauseAt { sp: self.frame.sp, index }, clause))
    }
}

impl Native<'_> {
    /// Throws from a context's innermost frame. Fails if the exception escapes to Rust.
    pub(super) fn raise(
        &self,
        runtime: &Runtime,
        context: &Context,
        thrown: Thrown,
        is_rethrow: bool,
    ) -> Result<(), Thrown> {
        let Thrown(exception) = thrown;
        let mut walk = self.walk(context.frame());
        let mut leaves_callback = false;
        let catch = runtime.holding(exception, || {
            let mut trace = Vec::new();
            let mut catch = None;
            for activation in walk.by_ref() {
                trace.extend(activation.describe());
                let takes = |clause| self.takes(runtime, &activation, clause, exception);
                catch = activation.clauses(0).find(|&(_, clause)| takes(clause)).map(|(at, _)| at);
                leaves_callback = activation.code.is_callback && !activation.is_funclet();
                if catch.is_some() || leaves_callback {
                    break;
                }
            }
            runtime.record_trace(exception, &trace, is_rethrow);
            catch
        });
        match catch {
            None if leaves_callback => runtime.end(runtime.unhandled(thrown)),
            None if !walk.is_complete() => {
                let exception = runtime.summarize_exception(exception);
                runtime.fatal(&format!("An exception cannot pass through native code: {exception}"))
            }
            // As in .NET, an exception that ends the process runs no finally.
            None if self.contexts.borrow().len() == 1 => Err(thrown),
            _ => self.unwind(context, thrown, catch.unwrap_or(ClauseAt::NOWHERE), 0),
        }
    }

    fn takes(
        &self,
        runtime: &Runtime,
        owner: &Activation,
        clause: &NativeClause,
        exception: Object,
    ) -> bool {
        match clause.kind {
            NativeHandler::Cleanup => false,
            NativeHandler::Catch(ty) => runtime.is_assignable(exception.table(), runtime.table(ty)),
            NativeHandler::Filter(offset) => {
                let context = self.new_context(0);
                context.set_frame(Frame { fp: owner.frame.fp, ..context.frame() });
                context.argument(0).set(exception.address().0);
                let filter = owner.code.start + offset as usize;
                // SAFETY: a filter takes its method's frame and the exception.
                let outcome = unsafe { self.run(runtime, &context, filter) };
                // A filter that throws declines.
                outcome.is_ok() && context.result().get() as i32 == 1
            }
        }
    }

    /// Starts the next handler. In the innermost frame, clauses before `from` have had their turn.
    fn unwind(
        &self,
        context: &Context,
        thrown: Thrown,
        catch: ClauseAt,
        mut from: usize,
    ) -> Result<(), Thrown> {
        for activation in self.walk(context.frame()) {
            let mut clauses = activation.clauses(std::mem::take(&mut from));
            let next = clauses.find(|&(at, it)| at == catch || it.kind == NativeHandler::Cleanup);
            let Some((at, clause)) = next else {
                activation.restore_saved_registers(&self.stack, context);
                continue;
            };
            let (owner, exception) = (activation.frame, thrown.0.address());
            let sp = (owner.sp - size_of::<RunningHandler>()) & !15;
            self.stack.write(sp, RunningHandler { owner, clause: at.index, exception, catch });
            let pc = self.routines.service(Service::HandlerReturned);
            context.set_frame(Frame { pc, sp, fp: owner.fp });
            context.argument(0).set(exception.0);
            context.call(&self.stack, activation.code.start + clause.handler as usize);
            return Ok(());
        }
        Err(thrown)
    }

    pub(super) fn after_handler(&self, runtime: &Runtime, context: &Context) -> Result<(), Thrown> {
        let handler = self.stack.read::<RunningHandler>(context.frame().sp);
        let handler = handler.expect("a handler returns to its record");
        if handler.is_catch() {
            context.set_frame(Frame { pc: context.result().get(), ..handler.owner });
            return Ok(());
        }
        context.set_frame(handler.owner);
        self.unwind(context, handler.thrown(runtime), handler.catch, handler.clause + 1)
    }

    pub(super) fn rethrow(&self, runtime: &Runtime, context: &Context) -> Result<(), Thrown> {
        let mut handlers = self.walk(context.frame()).filter_map(|activation| activation.running);
        let stray = || runtime.fault_with(Fault::InvalidProgram, "rethrow is outside a catch.");
        let thrown =
            handlers.find(RunningHandler::is_catch).map_or_else(stray, |it| it.thrown(runtime));
        self.raise(runtime, context, thrown, true)
    }
}
