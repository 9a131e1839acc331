//! Turning the processor's faults into exceptions, or into a last message.
//!
//! Compiled code does not test for null, or on x64 for a zero divisor. When it faults, the handler
//! only makes it look as if the instruction had called a routine that throws, and returns.

use std::cell::Cell;
use std::{mem, ptr};

use libc::{SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, c_int};

use super::routines::Service;
use super::{Frame, Native};
use crate::runtime::ending::access_violation;
use crate::runtime::{Address, Region, Runtime, StackFrame};
use host::Registers;

const SIGNALS: [c_int; 5] = [SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP];
const ALTERNATE_STACK_SIZE: usize = 1 << 20;
/// How far above the stack pointer to look for the caller of code that has no usable frame.
const SEARCH_BYTES: usize = 64 << 10;

thread_local! {
    /// The addresses of the engine and the runtime that are running on this thread.
    static RUNNING: Cell<Option<(usize, usize)>> = const { Cell::new(None) };
    static ALTERNATE_STACK: Region = Region::of_fixed_size(ALTERNATE_STACK_SIZE);
}

/// Handles this thread's faults, on a stack of its own, for as long as it lives.
pub(super) struct Handler {
    previous_stack: libc::stack_t,
}

impl Handler {
    pub fn new(native: &Native, runtime: &Runtime) -> Handler {
        RUNNING.set(Some((ptr::from_ref(native) as usize, ptr::from_ref(runtime) as usize)));
        let stack = ALTERNATE_STACK.with(Region::start);
        let alternate =
            libc::stack_t { ss_sp: stack.0 as _, ss_flags: 0, ss_size: ALTERNATE_STACK_SIZE };
        let mut previous_stack = alternate;
        // SAFETY: the action is valid when zeroed, and the stack is never freed.
        unsafe {
            libc::sigaltstack(&alternate, &mut previous_stack);
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = on_signal as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            for signal in SIGNALS {
                libc::sigaction(signal, &action, ptr::null_mut());
            }
        }
        Handler { previous_stack }
    }
}

impl Drop for Handler {
    fn drop(&mut self) {
        RUNNING.set(None);
        // SAFETY: the system gave these settings.
        unsafe { libc::sigaltstack(&self.previous_stack, ptr::null_mut()) };
    }
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, state: *mut libc::ucontext_t) {
    // SAFETY: the kernel fills `info` and `state`, and RUNNING is set only while both referents live.
    unsafe {
        let Some((native, runtime)) = RUNNING.get() else {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
            return;
        };
        let (native, runtime) = (&*(native as *const Native), &*(runtime as *const Runtime));
        let (address, registers) = ((*info).si_addr() as usize, &mut (*state).uc_mcontext);
        native.on_fault(runtime, signal, address, Registers(registers));
    }
}

impl Native<'_> {
    fn on_fault(&self, runtime: &Runtime, signal: c_int, address: usize, mut registers: Registers) {
        let Frame { pc, sp, .. } = registers.frame();
        if self.stack.contains(sp) {
            let is_null = signal == SIGSEGV && Address(address).is_null();
            let is_expected = self.code_at(pc).is_some_and(|code| {
                code.compiled.faults.binary_search(&((pc - code.start) as u32)).is_ok()
            });
            let throw = |service| self.routines.service(service);
            match signal {
                _ if is_null && is_expected => {
                    return registers.call(&self.stack, throw(Service::NullReference));
                }
                // A fast path, or a call to a null function pointer: the caller's call is complete.
                _ if is_null && (self.routines.contains(pc) || pc == address) => {
                    return registers.jump(throw(Service::NullReference));
                }
                #[cfg(target_arch = "x86_64")]
                SIGFPE if is_expected => {
                    // SAFETY: the method's table says that a division lies there.
                    let failure = unsafe { registers.division_failure() };
                    return registers.call(&self.stack, throw(Service::Helper(failure)));
                }
                _ => *self.wreck.borrow_mut() = Some(self.trace_after_fault(&registers)),
            }
        }
        // What follows is more than a signal handler safely may do, but the process is lost anyway.
        match signal {
            SIGSEGV if self.stack.guard().contains(&address) => runtime.stack_overflow(),
            SIGSEGV | SIGBUS => runtime.fatal(&access_violation(address)),
            SIGFPE => runtime.fatal("Native code divided by zero."),
            _ => runtime.fatal(&format!("The bytes at {pc:#x} are no code that may run.")),
        }
    }

    /// The fault may be in a prolog, a routine or a C library, which no table describes. Then the
    /// caller is the first guess from which a walk gets all the way out.
    fn trace_after_fault(&self, registers: &Registers) -> Vec<StackFrame> {
        let stopped = Frame { pc: registers.frame().pc + 1, ..registers.frame() };
        let slots = (stopped.sp..stopped.sp + SEARCH_BYTES).step_by(8);
        let guesses = slots.filter_map(|sp| registers.caller_if_at(&self.stack, sp));
        let known =
            self.thread().native_caller(&self.stack).filter(|_| self.code_at(stopped.pc).is_none());
        let walked = known.into_iter().chain([stopped]).chain(guesses).find_map(|start| {
            let mut walk = self.walk(start);
            let trace: Vec<_> = walk.by_ref().filter_map(|it| it.describe()).collect();
            walk.is_complete().then_some((start, trace))
        });
        let (start, trace) = walked.unzip();
        let unwalked = self.code_at(stopped.pc).filter(|_| start != Some(stopped));
        let contexts = self.contexts.borrow();
        let outer = self.trace_of_contexts(&contexts[..contexts.len().saturating_sub(1)]);
        let innermost = unwalked.map(|code| StackFrame::new(code.method, None));
        innermost.into_iter().chain(trace.unwrap_or_default()).chain(outer).collect()
    }
}

#[cfg(target_arch = "x86_64")]
mod host {
    use iced_x86::{Decoder, DecoderOptions, OpKind, Register};
    use libc::*;

    use crate::runtime::Address;
    use crate::runtime::native::{Frame, Stack};
    use crate::target::Helper;

    const LONGEST_INSTRUCTION: usize = 15;
    /// Where the kernel keeps each register, by its encoding.
    const SLOTS: [c_int; 16] = [
        REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI, REG_R8, REG_R9,
        REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
    ];

    pub struct Registers<'a>(pub &'a mut mcontext_t);

    impl Registers<'_> {
        fn get(&self, slot: c_int) -> usize {
            self.0.gregs[slot as usize] as usize
        }

        pub fn frame(&self) -> Frame {
            Frame { pc: self.get(REG_RIP), sp: self.get(REG_RSP), fp: self.get(REG_RBP) }
        }

        pub fn jump(&mut self, code: usize) {
            self.0.gregs[REG_RIP as usize] = code as _;
        }

        pub fn call(&mut self, stack: &Stack, code: usize) {
            self.0.gregs[REG_RSP as usize] -= 8;
            stack.write(self.get(REG_RSP), self.get(REG_RIP) + 1);
            self.jump(code);
        }

        /// The caller, if this is its stack pointer.
        pub fn caller_if_at(&self, stack: &Stack, sp: usize) -> Option<Frame> {
            Some(Frame { pc: stack.read(sp - 8)?, sp, fp: self.get(REG_RBP) })
        }

        /// A zero divisor and `MinValue / -1` raise the same signal, so this reads the divisor.
        ///
        /// # Safety
        /// The registers are those of a division that has just faulted.
        pub unsafe fn division_failure(&self) -> Helper {
            let (pc, value) =
                (self.get(REG_RIP), |register: Register| self.get(SLOTS[register.number()]));
            // SAFETY: it is in a method, and the rest of that or its epilog follows.
            let bytes = unsafe { Address(pc).slice(LONGEST_INSTRUCTION) };
            let division = Decoder::with_ip(64, bytes, pc as u64, DecoderOptions::NONE).decode();
            let mut divisor = 0usize;
            if division.op0_kind() == OpKind::Register {
                let register = division.op0_register();
                divisor = value(register) << (64 - 8 * register.size());
            } else {
                let part =
                    |it: Register, _, _| Some(if it.is_gpr() { value(it) as u64 } else { 0 });
                let place = Address(division.virtual_address(0, 0, part).unwrap_or(0) as usize);
                // SAFETY: the processor has just read this operand, of at most eight bytes.
                unsafe {
                    Address::of(&mut divisor).copy_from(place, division.memory_size().size())
                };
            }
            if divisor == 0 { Helper::DivideByZero } else { Helper::Overflow }
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod host {
    use crate::runtime::native::{Frame, Stack};

    pub struct Registers<'a>(pub &'a mut libc::mcontext_t);

    impl Registers<'_> {
        pub fn frame(&self) -> Frame {
            Frame { pc: self.0.pc as usize, sp: self.0.sp as usize, fp: self.0.regs[29] as usize }
        }

        pub fn jump(&mut self, code: usize) {
            self.0.pc = code as u64;
        }

        /// Every method has saved its link register.
        pub fn call(&mut self, _: &Stack, code: usize) {
            self.0.regs[30] = self.0.pc + 1;
            self.jump(code);
        }

        /// The caller, if this is its stack pointer.
        pub fn caller_if_at(&self, _: &Stack, sp: usize) -> Option<Frame> {
            Some(Frame { pc: self.0.regs[30] as usize, sp, ..self.frame() })
        }
    }
}
