//! What must be done before a signal such as Ctrl-C ends the program.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{io, thread};

static IS_ALLOWED: AtomicBool = AtomicBool::new(false);
static ACTIONS: Mutex<Vec<fn()>> = Mutex::new(Vec::new());

/// Only the program calls this: a user of the library keeps its signals.
pub(crate) fn allow_handling() {
    IS_ALLOWED.store(true, Ordering::SeqCst);
}

/// The actions run in the order that they were given, and then the signal has its usual effect.
pub(crate) fn before_dying(action: fn()) {
    let mut actions = actions();
    if IS_ALLOWED.load(Ordering::SeqCst) && (!actions.is_empty() || listen().is_ok()) {
        actions.push(action);
    }
}

/// Returns at once, unless a signal is ending the program. An action may make other threads fail,
/// and they are not to report that, or to exit first.
pub(crate) fn yield_to_signal() {
    drop(actions());
}

fn actions() -> MutexGuard<'static, Vec<fn()>> {
    ACTIONS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn die_of(signal: c_int) {
    let actions = actions();
    actions.iter().for_each(|action| action());
    signal_hook::low_level::emulate_default_handler(signal).ok();
}

/// The signals by which a user ends a program.
#[cfg(unix)]
pub(crate) fn fatal() -> impl Iterator<Item = c_int> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    // Under `nohup`, say, a signal that is ignored stays so.
    let is_ignored = |signal| {
        #[allow(unsafe_code)]
        // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut current);
            current.sa_sigaction == libc::SIG_IGN
        }
    };
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(move |&it| !is_ignored(it))
}

#[cfg(unix)]
fn listen() -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new(fatal())?;
    let wait = move || signals.forever().for_each(die_of);
    thread::Builder::new().name("signals".into()).spawn(wait).map(drop)
}

#[cfg(not(unix))]
fn listen() -> io::Result<()> {
    on_interrupt(die_of)
}

/// From now on Ctrl-C does only this. Here signal-hook can only set a flag.
#[cfg(not(unix))]
pub(crate) fn on_interrupt(react: impl Fn(c_int) + Send + 'static) -> io::Result<()> {
    use signal_hook::consts::SIGINT;

    let has_come = std::sync::Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGINT, has_come.clone())?;
    let wait = move || {
        loop {
            thread::sleep(std::time::Duration::from_millis(50));
            if has_come.swap(false, Ordering::SeqCst) {
                react(SIGINT);
            }
        }
    };
    thread::Builder::new().name("signals".into()).spawn(wait).map(drop)
}
