//! Hearing of a memory fault, as a vectored exception.
//!
//! A filter for unhandled exceptions would not do. The system reaches that by unwinding, and there
//! are no tables for the code that calls a native function or that one calls back.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use windows_sys::Win32::Foundation::{EXCEPTION_ACCESS_VIOLATION, EXCEPTION_ILLEGAL_INSTRUCTION};
use windows_sys::Win32::System::Diagnostics::Debug::{
    AddVectoredExceptionHandler, EXCEPTION_CONTINUE_SEARCH, EXCEPTION_POINTERS,
    RemoveVectoredExceptionHandler,
};

use crate::runtime::Runtime;

static RUNTIME: AtomicPtr<()> = AtomicPtr::new(ptr::null_mut());

pub struct Handler(*mut c_void);

impl Handler {
    pub fn install(runtime: &Runtime) -> Handler {
        RUNTIME.store(ptr::from_ref(runtime).cast_mut().cast(), Ordering::SeqCst);
        // SAFETY: the function has the signature that the system calls it with.
        Handler(unsafe { AddVectoredExceptionHandler(0, Some(on_exception)) })
    }
}

impl Drop for Handler {
    fn drop(&mut self) {
        // SAFETY: the system gave this handle.
        unsafe { RemoveVectoredExceptionHandler(self.0) };
    }
}

unsafe extern "system" fn on_exception(pointers: *mut EXCEPTION_POINTERS) -> i32 {
    // SAFETY: the handler is installed only while the runtime lives, and the system fills the record.
    let (runtime, record) = unsafe {
        (&*RUNTIME.load(Ordering::SeqCst).cast::<Runtime>(), &*(*pointers).ExceptionRecord)
    };
    match record.ExceptionCode {
        // The first word says whether it read or wrote, and the second where.
        EXCEPTION_ACCESS_VIOLATION => runtime.wild_pointer(record.ExceptionInformation[1]),
        EXCEPTION_ILLEGAL_INSTRUCTION => runtime.wild_pointer(record.ExceptionAddress as usize),
        _ => EXCEPTION_CONTINUE_SEARCH,
    }
}
