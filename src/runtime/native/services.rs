//! What Rust does when managed code asks for it.

use std::io::{self, Write};

use super::precodes::{method_desc, or_end};
use super::routines::Service;
use super::{Context, Native};
use crate::runtime::host::MAX_HOST_ARGUMENTS;
use crate::runtime::tables::method_of_handle;
use crate::runtime::{Address, Fault, HostFunction, Runtime, Thrown};
use crate::stubs::PrecodeKind;
use crate::target::Helper;
use crate::target::convention::{CallLayout, Location, Piece, Returning};
use crate::types::MethodId;

pub(super) struct HostCall {
    function: HostFunction,
    arguments: Vec<Location>,
    result: Option<Piece>,
}

impl HostCall {
    pub fn new(layout: CallLayout, function: HostFunction) -> &'static HostCall {
        let arguments = layout.arguments.into_iter().map(|it| it.location).collect();
        let result = match &layout.result {
            Returning::Registers(pieces) => pieces.first().copied(),
            Returning::Buffer(_) => None,
        };
        Box::leak(Box::new(HostCall { function, arguments, result }))
    }
}

pub(super) fn method_of(method_desc: usize) -> MethodId {
    method_of_handle(method_desc).expect("stubs and compiled code pass a real MethodDesc")
}

impl Native<'_> {
    /// Leaves the context ready to resume, or gives the exception that escapes from it.
    ///
    /// # Safety
    /// The context holds the arguments that this service takes.
    pub(super) unsafe fn serve(
        &self,
        runtime: &Runtime,
        context: &Context,
        service: Service,
    ) -> Result<(), Thrown> {
        let method = || method_of(context.secret_param());
        let go_to = |code| context.call(&self.stack, code);
        let outcome = match service {
            Service::Returned => Ok(()),
            Service::HandlerReturned => return self.after_handler(runtime, context),
            Service::Helper(Helper::Rethrow) => return self.rethrow(runtime, context),
            Service::Prestub => self.prepare(runtime, method()).map(go_to),
            Service::ResolveInterface => {
                // SAFETY: the caller's promise.
                unsafe { self.resolve_interface(runtime, context) }.map(go_to)
            }
            Service::ImportNative => self.import(runtime, method()).map(go_to),
            // SAFETY: the caller's promise.
            Service::HostCall => unsafe { self.call_host(runtime, context, method()) },
            Service::NullReference => Err(runtime.fault(Fault::NullReference)),
            Service::Helper(helper) => {
                // SAFETY: the caller's promise.
                unsafe { self.help(runtime, context, helper) }
                    .map(|result| context.result().set(result))
            }
        };
        outcome.or_else(|thrown| self.raise(runtime, context, thrown, false))
    }

    /// # Safety
    /// The context holds the method's arguments.
    unsafe fn call_host(
        &self,
        runtime: &Runtime,
        context: &Context,
        method: MethodId,
    ) -> Result<(), Thrown> {
        let (call, mut slots) = (self.host_calls.borrow()[&method], [0; MAX_HOST_ARGUMENTS]);
        for (slot, location) in slots.iter_mut().zip(&call.arguments) {
            *slot = context.passed(&self.stack, location) as u64;
        }
        // SAFETY: the caller's promise.
        let result = unsafe { (call.function)(runtime, &slots) }?;
        if let Some(piece) = call.result {
            context[piece.reg].set(if piece.size <= 4 {
                result as u32 as usize
            } else {
                result as usize
            });
        }
        self.keep_output_in_order();
        Ok(())
    }

    /// Compiled code calls native code without telling us, so nothing may wait in our buffer.
    pub(super) fn keep_output_in_order(&self) {
        if self.calls_native_code.get() {
            let _ = io::stdout().flush();
        }
    }

    /// Until its first call, the cell holds a precode that finds the native function.
    pub(super) fn native_cell(&self, runtime: &Runtime, method: MethodId) -> Address {
        *self.native_cells.borrow_mut().entry(method).or_insert_with(|| {
            let (kind, import) =
                (PrecodeKind::PInvokeImport, self.routines.service(Service::ImportNative));
            let precode = self.stub_precode(runtime, kind, method_desc(method), import);
            or_end(runtime, self.space.data(precode))
        })
    }

    fn import(&self, runtime: &Runtime, method: MethodId) -> Result<usize, Thrown> {
        let function = runtime.native_function(method).map_err(|(fault, message)| {
            self.thread().abandon_native_call(&self.stack);
            runtime.fault_with(fault, &message)
        })?;
        self.space.store(self.native_cell(runtime, method), function);
        Ok(function)
    }
}
