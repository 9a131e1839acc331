//! Tiered compilation: the code that gathers a profile, and the guesses that are made from one.

use super::Name;
use crate::listing::Share;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ProfileNote {
    Count,
    Sample,
    Patchpoint {
        il_offset: Option<u32>,
    },
    ClassGuard {
        class: Option<Guessed>,
        is_for_cast: bool,
    },
    DelegateGuard {
        method: Option<Guessed>,
    },
    /// A `static readonly` field.
    Folded {
        field: Name,
        is_object: bool,
    },
    CloneTest {
        for_class: bool,
    },
}

/// A class or a method that a guard tests for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Guessed {
    pub name: Name,
    /// In the profile, if that is known.
    pub share: Option<Share>,
}
