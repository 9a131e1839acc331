//! Giving a method code at its first call: compiling it, binding its symbols and placing it.

use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;
use std::sync::LazyLock;

use super::Native;
use super::precodes::{method_desc, or_end};
use super::routines::{Entry, Service};
use super::services::HostCall;
use super::space::CODE_LINE;
use crate::runtime::{Engine, Fault, Host, Implementation, Runtime, Thrown};
use crate::stubs::PrecodeKind;
use crate::target::{CompiledMethod, Helper, Symbol};
use crate::types::MethodId;

/// It fits the 48 bits that ARM64 code loads.
static GS_COOKIE: LazyLock<usize> =
    LazyLock::new(|| RandomState::new().hash_one(()) as usize >> 16);

/// A compiled method in its place.
pub(super) struct Code {
    pub method: MethodId,
    pub start: usize,
    pub compiled: CompiledMethod,
    /// Whether no exception may leave it.
    pub is_callback: bool,
}

impl Native<'_> {
    /// The code to run for a method. Fails with what a call to it should throw.
    pub(super) fn prepare(&self, runtime: &Runtime, method: MethodId) -> Result<usize, Thrown> {
        let precode = self.fixup_precode(runtime, method);
        if let Some(code) = self.code_behind(precode) {
            return Ok(code);
        }
        let code = match runtime.implementation(method) {
            Implementation::Throws(fault, message) => Err(runtime.fault_with(fault, &message))?,
            Implementation::Host(Host { function, leaf }) => {
                let call = HostCall::new(self.layout_of(runtime.types, method), function);
                self.host_calls.borrow_mut().insert(method, call);
                let leaf = leaf.filter(|_| self.can_call_native_code());
                let target =
                    leaf.map_or(self.routines.service(Service::HostCall), <*const ()>::addr);
                self.stub_precode(runtime, PrecodeKind::Stub, method_desc(method), target).0
            }
            Implementation::Il(body) => {
                runtime.initialize_modules(&body)?;
                let compiled = self.compiler.compile(runtime.types, &body).map_err(|reason| {
                    let name = runtime.types.method_name(method);
                    let message = format!("{name} cannot be compiled: {reason}");
                    runtime.fault_with(Fault::InvalidProgram, &message)
                })?;
                runtime.initialize_modules_of_inlinees(&compiled.inlined)?;
                // An initializer may have called this very method.
                if let Some(code) = self.code_behind(precode) {
                    return Ok(code);
                }
                self.place(runtime, method, compiled)
            }
        };
        self.retarget(precode, code);
        Ok(code)
    }

    fn place(&self, runtime: &Runtime, method: MethodId, compiled: CompiledMethod) -> usize {
        let padding = padding_for_loops(&compiled);
        let room = or_end(runtime, self.space.reserve_code(padding + compiled.bytes.len()));
        let start = room.plus(padding);
        let bytes = compiled.bind(start.0 as u64, |symbol| self.bind(runtime, symbol) as u64);
        or_end(runtime, self.space.write_code(start, &bytes));
        let is_callback = runtime.is_called_by_native_code(method);
        self.code.borrow_mut().push(Rc::new(Code {
            method,
            start: start.0,
            compiled,
            is_callback,
        }));
        start.0
    }

    fn bind(&self, runtime: &Runtime, symbol: Symbol) -> usize {
        if matches!(symbol, Symbol::NativeCell(_) | Symbol::Helper(Helper::InitPInvokeFrame)) {
            self.calls_native_code.set(true);
            self.keep_output_in_order();
        }
        match symbol {
            Symbol::CallCell(method) => self.target_slot(self.fixup_precode(runtime, method)).0,
            Symbol::InterfaceCell(method) => self.new_interface_cell(runtime, method).0,
            Symbol::NativeCell(method) => self.native_cell(runtime, method).0,
            Symbol::Helper(helper) => self.routines.helper(helper),
            Symbol::TrapReturningThreads => self.thread().trap_returning_threads.as_ptr() as usize,
            Symbol::GsCookie => *GS_COOKIE,
            Symbol::TailCallReturn => self.routines.address(Entry::TailCallReturn),
            shared => runtime.address_of(shared).expect("the runtime knows all other symbols"),
        }
    }

    /// The method whose code holds this address.
    pub(super) fn code_at(&self, address: usize) -> Option<Rc<Code>> {
        let all = self.code.borrow();
        let code = &all[all.partition_point(|code| code.start <= address).checked_sub(1)?];
        (address - code.start < code.compiled.bytes.len()).then(|| code.clone())
    }
}

/// How far into a line a method should start, so that its loops span as few lines as they can.
/// RyuJIT pads inside the method, but here the bytes must be those that `dump` shows.
fn padding_for_loops(method: &CompiledMethod) -> usize {
    let cost = |padding: usize| -> f32 {
        let line = |offset: u32| (padding + offset as usize) / CODE_LINE;
        let spans = method.loops.iter();
        spans.map(|(code, weight)| weight * (line(code.end - 1) - line(code.start)) as f32).sum()
    };
    (0..CODE_LINE).step_by(4).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0)
}
