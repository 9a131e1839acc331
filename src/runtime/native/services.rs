//! What Rust does when managed code asks for it.

use std::io::{self, Write};

use smallvec::SmallVec;

use super::precodes::{method_desc, or_end};
use super::routines::{Entry, Service};
use super::{Context, Native, layout_of};
use crate::contract::Helper;
use crate::contract::convention::{CallLayout, Returning};
use crate::runtime::tables::method_of_handle;
use crate::runtime::{Address, Fault, HostFunction, Runtime, Thrown};
use crate::stubs::PrecodeKind;
use crate::types::{MethodId, Types};

pub(super) struct HostCall {
    function: HostFunction,
    layout: CallLayout,
}

impl HostCall {
    pub fn new(types: &Types, method: MethodId, function: HostFunction) -> &'static HostCall {
        Box::leak(Box::new(HostCall { function, layout: layout_of(types, method) }))
    }
}

pub(super) fn method_of(method_desc: usize) -> MethodId {
    method_of_handle(method_desc).expect("stubs and compiled code pass a real MethodDesc")
}

impl Native<'_> {
    /// Leaves the context ready to resume, or gives the exception that escapes from it.
    pub(super) fn serve(
        &self,
        runtime: &Runtime,
        context: &Context,
        service: Service,
    ) -> Result<(), Thrown> {
        let method = || method_of(context.secret_param());
        let go_to = |code| context.call(code);
        let outcome = match service {
            Service::Returned => Ok(()),
            Service::HandlerReturned => return self.after_handler(context),
            Service::Helper(Helper::Rethrow) => return self.rethrow(runtime, context),
            Service::Prestub => self.prepare(runtime, method()).map(go_to),
            Service::ResolveInterface => self.resolve_interface(runtime, context).map(go_to),
            Service::ImportNative => self.import(runtime, method()).map(go_to),
            Service::HostCall => self.call_host(runtime, context, method()),
            Service::NullReference => Err(runtime.fault(Fault::NullReference)),
            Service::Helper(helper) => {
                self.help(runtime, context, helper).map(|result| context.result().set(result))
            }
        };
        outcome.or_else(|thrown| self.raise(runtime, context, thrown, false))
    }

    fn call_host(
        &self,
        runtime: &Runtime,
        context: &Context,
        method: MethodId,
    ) -> Result<(), Thrown> {
        let HostCall { function, layout } = self.host_calls.borrow()[&method];
        let places = layout.arguments.iter().map(|passing| context.place_of(&passing.location));
        let result = function(runtime, &places.map(Address::read).collect::<SmallVec<[u64; 8]>>())?;
        if let Returning::Registers(pieces) = &layout.result
            && let Some(piece) = pieces.first()
        {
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
                (PrecodeKind::PInvokeImport, Entry::Service(Service::ImportNative));
            let precode = self.stub_precode(runtime, kind, method_desc(method), import);
            or_end(runtime, self.space.data(precode))
        })
    }

    fn import(&self, runtime: &Runtime, method: MethodId) -> Result<usize, Thrown> {
        let function = runtime.native_function(method).map_err(|(fault, message)| {
            self.thread().abandon_native_call();
            runtime.fault_with(fault, &message)
        })?;
        self.native_cell(runtime, method).write(function);
        Ok(function)
    }
}
