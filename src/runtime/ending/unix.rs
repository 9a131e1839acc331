//! Hearing of a memory fault, as a signal.

use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::runtime::{Region, Runtime};

const STACK_SIZE: usize = 1 << 20;
const SIGNALS: [libc::c_int; 3] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL];

static RUNTIME: AtomicPtr<()> = AtomicPtr::new(ptr::null_mut());

pub struct Handler(());

impl Handler {
    pub fn install(runtime: &Runtime) -> Handler {
        RUNTIME.store(ptr::from_ref(runtime).cast_mut().cast(), Ordering::SeqCst);
        let stack = Region::of_fixed_size(STACK_SIZE).start();
        // SAFETY: both structures are valid when zeroed, and the stack is never freed.
        unsafe {
            let mut alternate: libc::stack_t = std::mem::zeroed();
            (alternate.ss_sp, alternate.ss_size) = (stack.0 as _, STACK_SIZE);
            libc::sigaltstack(&alternate, ptr::null_mut());
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_fault as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
            for signal in SIGNALS {
                libc::sigaction(signal, &action, ptr::null_mut());
            }
        }
        Handler(())
    }
}

impl Drop for Handler {
    fn drop(&mut self) {
        for signal in SIGNALS {
            // SAFETY: the default action is always valid.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
    }
}

/// Does more than a signal handler safely may, but the process is lost in any case.
extern "C" fn on_fault(_: libc::c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    // SAFETY: the handler is installed only while the runtime lives, and the kernel fills `info`.
    let (runtime, address) =
        unsafe { (&*RUNTIME.load(Ordering::SeqCst).cast::<Runtime>(), (*info).si_addr()) };
    runtime.wild_pointer(address as usize)
}
