//! A bug in jitview that one method runs into costs only that method.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};

thread_local! {
    /// `Some` while this thread is inside [`guarded`]: the place of its panic, if it has one.
    static PLACE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// A panic that [`guarded`] caught.
#[derive(Debug, thiserror::Error)]
#[error("internal error in jitview{place}: {cause}")]
pub(crate) struct InternalError {
    place: String,
    cause: String,
}

/// Runs `work`, and turns a panic into a reason for the user.
pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, InternalError> {
    let outer = PLACE.replace(Some(String::new()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    let place = PLACE.replace(outer).unwrap_or_default();
    outcome.map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        InternalError { place, cause: cause.into() }
    })
}

/// Stops the panics that [`guarded`] reports from also being printed. Others print as before.
pub(crate) fn quieten_guarded_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(|at| format!(" at {}:{}", at.file(), at.line()));
        let recorded =
            PLACE.with_borrow_mut(|slot| slot.as_mut().map(|it| *it = place.unwrap_or_default()));
        if recorded.is_none() {
            print(panic);
        }
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_reason() {
        let outcome = guarded::<()>(|| panic!("register {} is taken", 3));
        let reason = outcome.unwrap_err().to_string();
        assert_eq!(reason, "internal error in jitview: register 3 is taken");
    }
}
